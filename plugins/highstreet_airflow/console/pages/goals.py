"""Goals, each written as its points, one a line."""

from fastapi import APIRouter
from fastapi.responses import Response

from highstreet_airflow.console.forms import Form, from_rows, to_rows
from highstreet_airflow.console.visit import Visit, warehouse
from highstreet_core.errors import UserError
from highstreet_core.patterns import UNMAPPED
from highstreet_core.sites import Site

router = APIRouter()
_ELEMENTS_SHOWN = 30


@router.get("/sites/{site}/goals")
def show_goals(visit: Visit) -> Response:
    return visit.render("goals.html", rows=to_rows(visit.site.goals), elements=_clicked_elements(visit.site))


@router.post("/sites/{site}/goals")
def save_goals(visit: Visit, form: Form) -> Response:
    rows = form.rows("goals")
    try:
        goals = {name: [_read_point(line, visit.site) for line in lines] for name, lines in from_rows(rows).items()}
        return visit.save(visit.changed(goals=goals), form.based_on, "/goals")
    except UserError as error:
        elements = _clicked_elements(visit.site)
        return visit.render("goals.html", error, rows=rows, elements=elements, based_on=form["based_on"])


def _read_point(line: str, site: Site) -> str | dict[str, str]:
    """`BASKET`, `PRODUCT: button#buy` or `event: purchase`. A label's name and a selector may hold colons too."""
    labels = [UNMAPPED, *site.page_labels, *site.tags]
    if line in labels or ":" not in line:
        return line
    if line.startswith("event:"):
        return {"event": line.removeprefix("event:")}
    page = max((label for label in labels if line.startswith(f"{label}:")), key=len, default=line.partition(":")[0])
    return {"page": page, "click": line[len(page) + 1 :].strip()}


def _clicked_elements(site: Site) -> list[dict[str, object]]:
    sql = "FROM clicked_elements($site) LIMIT $most"
    return warehouse().query(sql, {"site": site.site, "most": _ELEMENTS_SHOWN}).to_pylist()  # type: ignore[no-any-return]
