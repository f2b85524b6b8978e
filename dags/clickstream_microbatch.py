"""### Clickstream micro-batch

Every minute: lands Kafka's new records in the lake, loads their pages, elements and events into Neo4j, each with its
labels, links the events by NEXT, and exports them to the warehouse. With nothing to do, all after `land` is skipped.

A batch is a range of Kafka offsets, not of time, and a ledger in MongoDB holds how far it has got. Every task works on
the oldest unfinished batch and does whatever that batch still lacks.

| When | Do |
|---|---|
| A task failed | Put the cause right. The next run goes on with the same batch; clearing the task is safe too. |
| The dashboards lag | See `highstreet status`. `catch_up` works off a backlog in bounded batches. |
| Events are missing | See the rejects by reason on the *Pipeline health* dashboard. |
| Past days need loading again | Backfill `clickstream_replay`, not this DAG. |

`highstreet events process` runs the same steps and is safe beside this DAG.
"""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

from airflow.sdk import AssetAlias, chain, dag, task

from highstreet_airflow.connections import task_stores
from highstreet_airflow.dag_assets import SITE_CHANGED
from highstreet_airflow.defaults import dag_defaults

if TYPE_CHECKING:
    from highstreet.jobs.ledger import State

STEPS: dict[str, "State"] = {
    "load_pages": "pages_loaded",
    "load_elements": "elements_loaded",
    "load_events": "events_loaded",
    "link_next": "linked",
    "export": "exported",
}
CATCH_UP_BUDGET_S = 600
# Through an alias a task can announce an asset on some runs and not on others.
MAYBE_SITE_CHANGED = AssetAlias("highstreet_site_maybe_changed")


@dag(
    **dag_defaults(tags=["clickstream"], task_timeout=timedelta(minutes=30), retry_delay=timedelta(seconds=10)),
    schedule="* * * * *",
    doc_md=__doc__,
)
def clickstream_microbatch() -> None:
    @task.short_circuit(outlets=[MAYBE_SITE_CHANGED], priority_weight=100)
    def land(outlet_events: Any = None) -> bool:
        from highstreet.jobs import clickstream

        with task_stores() as stores:
            if stores.applied.outdated():
                outlet_events[MAYBE_SITE_CHANGED].add(SITE_CHANGED)
            return clickstream.land(stores) is not None

    @task(priority_weight=100)
    def advance(to: "State") -> None:
        from highstreet.jobs import clickstream

        with task_stores() as stores:
            clickstream.advance(stores, to)

    @task(priority_weight=100)
    def catch_up() -> None:
        from highstreet.jobs import clickstream

        with task_stores() as stores:
            clickstream.catch_up(stores, CATCH_UP_BUDGET_S)

    chain(land(), *(advance.override(task_id=name)(state) for name, state in STEPS.items()), catch_up())


clickstream_microbatch()
