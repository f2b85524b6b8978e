"""The flag's error rate, in simulations of many shops whose truth is known."""

from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import fisher_exact, norm

from highstreet_warehouse.opportunities import tables
from highstreet_warehouse.warehouse import Warehouse

FIRST_DAY, DAYS, CHANGE_DAY, PRODUCTS, UNDERCUT = date(2025, 3, 1), 14, 7, 40, 20


def simulate(tmp_path, shops, factor_after):
    """The flagged products, and the first, of each shop. Goals are judged apart, so each goal stands for a shop."""
    chance = np.random.default_rng(7)
    goal, product, day = (grid.ravel() for grid in np.indices((shops, PRODUCTS, DAYS)))
    sessions = chance.poisson(chance.uniform(5, 80, PRODUCTS)[product]) + 1
    sessions[product == 0] = 150
    rates = chance.uniform(0.03, 0.15, PRODUCTS)
    rates[0] = 0.1
    converted = chance.binomial(sessions, rates[product] * np.where(day >= CHANGE_DAY, factor_after[product], 1))
    days = {
        "site": ["s"] * len(day),
        "goal": goal.astype(str),
        "own_product": product,
        "day": np.datetime64(FIRST_DAY) + day,
        "device": ["desktop"] * len(day),
        "views": sessions,
        "sessions": sessions,
        "converted": converted,
    }
    rows = {
        tables.GOALS: [{"goal": str(shop)} for shop in range(shops)],
        tables.OWN_PRODUCTS: [{"own_product": number, "name": str(number)} for number in range(PRODUCTS)],
        tables.GAPS: [
            {"own_product": number, "day": FIRST_DAY + timedelta(offset), "price": 20, "rival_price": theirs}
            | {"gap": 20 / theirs - 1, "variant_name": ""}
            for number in range(PRODUCTS)
            for offset, theirs in ((0, 22), (CHANGE_DAY, 16 if number < UNDERCUT else 23))
        ],
    }
    warehouse = Warehouse(str(tmp_path))
    warehouse.table(tables.DAYS.name).append(pa.table(days))
    for spec, own in rows.items():
        warehouse.table(spec.name).append(pa.Table.from_pylist([row | {"site": "s"} for row in own], spec.schema))
    sql = """SELECT list(product) FILTER (flagged) AS flagged, arg_min(product, place) AS first
        FROM opportunities_figure('s') GROUP BY goal"""
    return warehouse.query(sql).to_pylist()


@pytest.mark.parametrize("shop_wide_factor", [1, 0.6])
def test_with_no_effect_planted_at_most_one_list_in_twenty_has_a_flag(tmp_path, shop_wide_factor):
    lists = simulate(tmp_path, 400, np.full(PRODUCTS, shop_wide_factor))

    assert len(lists) == 400
    assert sum(bool(one["flagged"]) for one in lists) <= 0.05 * 400


def test_a_planted_undercut_that_lowers_conversion_comes_first(tmp_path):
    lists = simulate(tmp_path, 100, np.r_[0.4, np.ones(PRODUCTS - 1)])

    assert sum(one["first"] == "0" and "0" in (one["flagged"] or ()) for one in lists) >= 95


def test_the_list_for_one_goal_is_its_part_of_the_list_for_all(tmp_path):
    simulate(tmp_path, 3, np.r_[0.4, np.ones(PRODUCTS - 1)])
    one, part = (
        Warehouse(str(tmp_path)).query(f"SELECT goal, product, flagged, at_stake FROM {rows} ORDER BY place")
        for rows in ("opportunities_figure('s', goals := ['1'])", "opportunities_figure('s') WHERE goal = '1'")
    )

    assert one.num_rows == PRODUCTS
    assert one == part


@pytest.mark.parametrize(
    ("rival_prices", "undercut_since", "changed_on", "got_dearer"),
    [
        ([22, 16, 15], 1, 1, True),
        ([16, 22, 16, 17], 2, 2, True),
        ([22, None, 16], 2, 2, True),
        ([16, 15, 15], 0, 1, True),
        ([16, 15, 17], 0, 2, False),
        ([16, 16], 0, None, False),
        ([22, 16, 23], None, 2, False),
    ],
)
def test_the_change_is_where_the_undercut_began_or_else_the_rivals_last(
    tmp_path, rival_prices, undercut_since, changed_on, got_dearer
):
    gaps = [
        {"site": "s", "own_product": 1, "day": FIRST_DAY + timedelta(offset), "variant_name": ""}
        | {"rival_price": theirs, "gap": theirs and 20 / theirs - 1}
        for offset, theirs in enumerate(rival_prices)
    ]
    sql = "SELECT undercut_since - $first AS since, changed_on - $first AS changed, got_dearer FROM latest_gaps('s')"

    found = Warehouse(str(tmp_path)).query(
        sql, {"first": FIRST_DAY}, price_gaps=pa.Table.from_pylist(gaps, tables.GAPS.schema)
    )

    assert found.to_pylist() == [{"since": undercut_since, "changed": changed_on, "got_dearer": got_dearer}]


def test_the_statistics_agree_with_scipy(tmp_path):
    sql = "SELECT chance_of_drop(30, 200, 9, 150) AS fisher, normal_tail(-2.5) AS low, normal_tail(0.7) AS high"

    assert Warehouse(str(tmp_path)).query(sql).to_pylist()[0] == pytest.approx(
        {"fisher": fisher_exact([[9, 141], [30, 170]], "less").pvalue, "low": norm.cdf(-2.5), "high": norm.cdf(0.7)},
        abs=2e-5,
    )
