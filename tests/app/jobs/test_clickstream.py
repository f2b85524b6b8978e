import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from highstreet.jobs import clickstream, graph_steps
from highstreet.jobs.check import check
from highstreet.jobs.lag import pipeline_lag
from highstreet.jobs.ledger import STATES, Ledger
from highstreet.jobs.stores import open_stores
from highstreet_core.errors import UserError
from highstreet_core.site_yaml import read_site
from highstreet_graph.removal import erase_site
from highstreet_ingestion.records import Record
from highstreet_ingestion.topic import send_events, send_records
from highstreet_warehouse.reports import Request, run_report
from highstreet_warehouse.warehouse import Warehouse
from tests.app.jobs.helpers import LABELS, figures, history, labelled_site
from tests.graph.helpers import query, read_graph, site


@pytest.fixture
def clean_run(pipeline, driver, site_name):
    """Gives the graph and the figures of the history loaded in one batch, as another site."""

    def run(**config):
        name = f"{site_name}-clean"
        pipeline.sites.save(site(name, **config))
        send_events(pipeline.settings, history(name))
        clickstream.process(pipeline)
        return read_graph(driver, name), figures(pipeline.settings, name)

    return run


def test_a_real_shops_day_gives_the_expected_figures_however_often_it_is_imported(
    real_data, settings, cli, driver, site_name, tmp_path
):
    folder = real_data / "clickstream"
    expected = json.loads((folder / "expected.json").read_text())
    config = tmp_path / "site.yaml"
    config.write_text((folder / "site.yaml").read_text().replace("site: merch", f"site: {site_name}"))
    cli("config", "load", config, settings=settings)

    def report(name, goal=None):
        return run_report(Warehouse(settings.warehouse), name, Request(site=site_name, goal=goal))

    def like(rows, wanted):
        return [pytest.approx({key: row[key] for key in wanted[0]}, abs=0.01) for row in rows]

    for _ in range(2):
        cli("events", "import", folder / "events.csv", "--site", site_name, settings=settings)
        cli("events", "process", settings=settings)

        summary = json.loads(
            cli("report", "summary", "--site", site_name, "--format", "json", settings=settings).stdout
        )
        assert summary.items() >= expected["summary"].items()
        links = query(driver, "MATCH (:Event {site: $site})-[:NEXT]->() RETURN count(*)", site=site_name)
        assert links == [(expected["next_relationships"],)]
        for name in ("audience", "flow"):
            assert like(report(name), expected[name]) == expected[name]
        for goal in read_site(config).goals:
            funnel, paths = expected["goals"][goal]["funnel"], expected["goals"][goal]["paths"]
            assert like(report("funnel", goal), funnel) == funnel
            assert like(report("paths", goal)[:10], paths) == paths


def test_a_step_that_dies_before_the_ledger_hears_of_it_is_rerun_without_harm(
    pipeline, driver, site_name, clean_run, monkeypatch
):
    wanted = clean_run(**LABELS)
    pipeline.sites.save(labelled_site(site_name))
    send_events(pipeline.settings, history(site_name))
    clickstream.land(pipeline)

    for state in STATES[1:]:
        with monkeypatch.context() as patch:
            patch.setattr(Ledger, "advance", lambda *_: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                clickstream.advance(pipeline, state)
        assert pipeline_lag(pipeline.settings).unfinished_batches == 1
        clickstream.advance(pipeline, state)

    assert (read_graph(driver, site_name), figures(pipeline.settings, site_name)) == wanted
    assert pipeline_lag(pipeline.settings)[:4] == (0, 0, 0, 0)


def test_a_batch_starts_over_when_the_graph_is_wiped_under_it(pipeline, driver, site_name, clean_run):
    wanted = clean_run(**LABELS)
    pipeline.sites.save(labelled_site(site_name))
    clickstream.process(pipeline)
    send_events(pipeline.settings, history(site_name))
    clickstream.land(pipeline)

    for state in STATES[1:-1]:
        clickstream.advance(pipeline, state)
        with pipeline.writer.held():
            erase_site(pipeline.graph, site_name)
        with pytest.raises(UserError, match="wiped"):
            (clickstream.advance if state == "pages_loaded" else clickstream.catch_up)(pipeline)
    clickstream.process(pipeline)

    assert (read_graph(driver, site_name), figures(pipeline.settings, site_name)) == wanted


def test_two_processes_share_a_backlog_of_small_batches_with_a_bad_record_in_it(pipeline, driver, site_name, clean_run):
    wanted = clean_run(**LABELS)
    small = pipeline.settings.model_copy(update={"batch_events": 30})
    pipeline.sites.save(labelled_site(site_name))
    events = history(site_name)
    send_events(small, events[::-2])
    send_records(small, [Record(b"key", b"not JSON")])
    send_events(small, events[::2] + events[:20])

    def process(_):
        with open_stores(small) as stores:
            clickstream.process(stores)

    with ThreadPoolExecutor() as pool:
        list(pool.map(process, range(2)))

    assert (read_graph(driver, site_name), figures(small, site_name)) == wanted
    sizes = [len(pipeline.lake.read_batch(number)) for number in range(2, pipeline.lake.last_batch() + 1)]
    assert (sum(sizes), max(sizes) < 40) == (140, True)
    assert pipeline.lake.read_rejects()["count"].to_pylist() == [1]
    assert check(pipeline, everything=True) >= 240


def test_relabelling_gives_the_graph_and_figures_of_a_fresh_load(pipeline, driver, site_name, clean_run):
    changed = {
        "page_labels": {"BASKET": "/basket", "OFFER": ["/p/2", "/help"], "PRODUCT": "/p/*"},
        "tags": {"SALE": "/p/*"},
        "goals": {"look": ["SALE", {"page": "OFFER", "click": "div.a > a"}]},
    }
    wanted = clean_run(**changed)
    pipeline.sites.save(labelled_site(site_name))
    events = history(site_name)
    send_events(pipeline.settings, events[:80])
    clickstream.process(pipeline)
    send_events(pipeline.settings, events[80:])
    clickstream.land(pipeline)
    clickstream.advance(pipeline, "pages_loaded")

    pipeline.sites.save(site(site_name, **changed | {"goals": {}}))
    clickstream.process(pipeline)
    pipeline.sites.save(site(site_name, **changed))
    clickstream.process(pipeline)

    assert (read_graph(driver, site_name), figures(pipeline.settings, site_name)) == wanted
    assert pipeline.applied.outdated() == []


def test_a_batch_keeps_the_version_that_it_started_with(pipeline, site_name):
    pipeline.sites.save(labelled_site(site_name))
    send_events(pipeline.settings, history(site_name))
    clickstream.land(pipeline)
    clickstream.advance(pipeline, "linked")
    pipeline.sites.save(site(site_name, page_labels={"ANY": "/**"}))
    with pipeline.writer.held():
        graph_steps.finish_batches(pipeline)

    labels = {row["label"] for row in figures(pipeline.settings, site_name)["audience"]}
    assert labels == {"HOME", "PRODUCT", "BASKET", "SALE", "UNMAPPED"}
    assert pipeline.applied.outdated() == [site_name]


def test_a_wrong_password_is_one_line(settings, cli):
    result = cli("events", "process", settings=settings, env={"HIGHSTREET_NEO4J_PASSWORD": "wrong"}, check=False)

    assert (result.returncode, result.stderr.count("\n"), "Neo4j refused the login" in result.stderr) == (1, 1, True)
