"""The usage figures as reports. Their definitions are the macros in `sql/`, which the dashboards share."""

import logging
from collections import defaultdict
from typing import Any

from highstreet_core.errors import UserError
from highstreet_warehouse.reports import Report, Request, Row, check_choice
from highstreet_warehouse.scope import Scope, in_zone
from highstreet_warehouse.usage.periods import compared_periods
from highstreet_warehouse.warehouse import Warehouse

log = logging.getLogger(__name__)

_SCOPE = "$site, $since, $until, $devices"
_TIME_GROUPS = {
    "hour": "strftime(local_time, '%Y-%m-%d %H:00')",
    **{unit: f"date_trunc('{unit}', local_time)::DATE::VARCHAR" for unit in ("day", "week", "month")},
}
_GROUPS = _TIME_GROUPS | {column: column for column in ("device", "source", "medium", "campaign")}
_TRAFFIC = """
    coalesce(sum(events), 0)::BIGINT AS events, count(DISTINCT "user") AS users,
    count_sessions(session, split) AS sessions,
    count_sessions(if(bounce, session, NULL), split) / nullif(sessions, 0) AS bounce_rate
"""
_BY_TYPE = f"""
    SELECT type, count(*) AS events, count(DISTINCT "user") AS users, count(DISTINCT session) AS sessions
    FROM in_scope('usage_events', {_SCOPE}) GROUP BY type ORDER BY events DESC, type
"""


def _summary(warehouse: Warehouse, scope: Scope, request: Request) -> list[Row] | Row:
    _site(warehouse, scope)
    check_choice("by", request.by, [*_GROUPS, "type"])
    if request.by == "type":
        return _rows(warehouse, _BY_TYPE, scope)
    group = _GROUPS[request.by] if request.by else "NULL"
    revenue: defaultdict[str | None, Row] = defaultdict(dict)
    sql = f"SELECT {group} AS key, currency, sum(revenue) AS amount FROM revenue_figure({_SCOPE}) GROUP BY ALL"
    for row in _rows(warehouse, f"{sql} ORDER BY ALL", scope):
        revenue[row["key"]][row["currency"]] = row["amount"]
    if not request.by:
        return _rows(warehouse, f"SELECT {_TRAFFIC} FROM traffic_figure({_SCOPE})", scope)[0] | _money(revenue[None])
    order = "1" if request.by in _TIME_GROUPS else "sessions DESC, 1"
    sql = f'SELECT {group} AS "{request.by}", {_TRAFFIC} FROM traffic_figure({_SCOPE}) GROUP BY 1 ORDER BY {order}'
    return [row | _money(revenue[row[request.by]]) for row in _rows(warehouse, sql, scope)]


def _money(by_currency: Row) -> Row:
    """Several currencies have no total."""
    total = sum(by_currency.values()) if len(by_currency) <= 1 else None
    return {"revenue": total, "revenue_by_currency": by_currency}


def _audience(warehouse: Warehouse, scope: Scope, request: Request) -> list[Row]:
    site = _site(warehouse, scope)
    check_choice("page", request.page, site["page_types"] + site["tags"])
    sql = f"SELECT label, users, active_users, views FROM audience_figure({_SCOPE}) ORDER BY users DESC, label"
    return [row for row in _rows(warehouse, sql, scope) if request.page in (None, row["label"])]


def _elements(warehouse: Warehouse, scope: Scope, request: Request) -> list[Row]:
    check_choice("page", request.page, _site(warehouse, scope)["page_types"])
    check_choice("by", request.by, ["rank"])
    rows = (
        f"SELECT * EXCLUDE (number) FROM element_counts({_SCOPE})" if request.by else f"FROM elements_figure({_SCOPE})"
    )
    sql = f"FROM ({rows}) WHERE $page IS NULL OR page_type = $page ORDER BY events DESC, COLUMNS(*)"
    return _rows(warehouse, sql, scope, page=request.page)


def _flow(warehouse: Warehouse, scope: Scope, request: Request) -> list[Row]:
    check_choice("page", request.page, _site(warehouse, scope)["page_types"])
    sql = f"FROM flow_figure({_SCOPE}) WHERE $page IS NULL OR source = $page ORDER BY moves DESC, source, target"
    return _rows(warehouse, sql, scope, page=request.page)


def _exits(warehouse: Warehouse, scope: Scope, request: Request) -> list[Row]:
    check_choice("page", request.page, _site(warehouse, scope)["page_types"])
    sql = f"FROM exits_figure({_SCOPE}) WHERE $page IS NULL OR page_type = $page ORDER BY exits DESC, COLUMNS(*)"
    return _rows(warehouse, sql, scope, page=request.page)


def _funnel(warehouse: Warehouse, scope: Scope, request: Request) -> list[Row]:
    sql = f"SELECT goal, point, sessions FROM funnel_figure({_SCOPE})"
    return _goal_rows(warehouse, sql, "place", scope, request)


def _paths(warehouse: Warehouse, scope: Scope, request: Request) -> list[Row]:
    return _goal_rows(warehouse, f"FROM paths_figure({_SCOPE})", "users DESC, path", scope, request)


def _distance(warehouse: Warehouse, scope: Scope, request: Request) -> list[Row]:
    check_choice("page", request.page, _site(warehouse, scope)["page_types"])
    rows = _goal_rows(warehouse, f"FROM distance_figure({_SCOPE})", "median_events_left, page_type", scope, request)
    return [row for row in rows if request.page in (None, row["page_type"])]


def _comparison(warehouse: Warehouse, scope: Scope, request: Request) -> list[Row]:
    check_choice("goal", request.goal, [goal["name"] for goal in _site(warehouse, scope)["goals"]])
    period, versus = compared_periods(warehouse, scope)
    if period.since and (start := in_zone(request.versus, scope.zone)):
        period, versus = compared_periods(warehouse, scope, period.since - start)
    log.info("%s to %s, versus %s to %s", period.since, period.until, versus.since, versus.until)
    sql = f"""
        SELECT * EXCLUDE (place) FROM comparison_figure({_SCOPE}, $versus_since, $versus_until)
        WHERE coalesce(goal = $goal, true) ORDER BY figure DESC, goal, place, count DESC, item
    """
    return _rows(warehouse, sql, period, versus_since=versus.since, versus_until=versus.until, goal=request.goal)


def _goal_rows(warehouse: Warehouse, select: str, order: str, scope: Scope, request: Request) -> list[Row]:
    """One goal's rows, or else every goal's with its name."""
    goals = [goal["name"] for goal in _site(warehouse, scope)["goals"]]
    if not goals:
        raise UserError(f"site {scope.site} has no goals: add them to its configuration")
    check_choice("goal", request.goal, goals)
    sql = f"{select} WHERE $goal IS NULL OR goal = $goal ORDER BY goal, {order}"
    rows = _rows(warehouse, sql, scope, goal=request.goal)
    return [{key: value for key, value in row.items() if key != "goal"} for row in rows] if request.goal else rows


def _site(warehouse: Warehouse, scope: Scope) -> Row:
    sites: dict[str, Row] = {row["site"]: row for row in warehouse.table("sites").read().to_pylist()}
    if scope.site not in sites:
        known = f"it has {', '.join(sorted(sites))}" if sites else "it is empty"
        raise UserError(
            f"no site {scope.site!r} in the warehouse ({known}); a new one needs `highstreet events process`"
        )
    return sites[scope.site]


def _rows(warehouse: Warehouse, sql: str, scope: Scope, **values: Any) -> list[Row]:
    rows: list[Row] = warehouse.query(sql, scope.values() | values).to_pylist()
    return rows


REPORTS = (
    Report("summary", _summary, ("device", "by")),
    Report("audience", _audience, ("device", "page")),
    Report("elements", _elements, ("device", "page", "by")),
    Report("flow", _flow, ("device", "page")),
    Report("exits", _exits, ("device", "page")),
    Report("funnel", _funnel, ("device", "goal")),
    Report("paths", _paths, ("device", "goal")),
    Report("distance", _distance, ("device", "goal", "page")),
    Report("comparison", _comparison, ("device", "goal", "versus")),
)
