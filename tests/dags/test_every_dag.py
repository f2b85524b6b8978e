"""What must hold for every DAG, checked in a process of its own so that its imports can be seen."""

import json
import os
import subprocess
import sys

import pytest

from highstreet_core.assets import asset_folder

NAMES = sorted(path.stem for path in asset_folder("dags").glob("*.py"))
HEAVY = ["deltalake", "duckdb", "kafka", "neo4j", "playwright", "pyarrow", "pymongo", "scrapy", "sklearn", "torch"]
DESCRIBE = """
import json, sys
from airflow.dag_processing.dagbag import DagBag
before = set(sys.modules)
bag = DagBag(sys.argv[1])
dags = {
    name: {
        "runbook": dag.doc_md,
        "catchup": dag.catchup,
        "tasks": [
            {"timeout": bool(task.execution_timeout), "alerts": len(task.on_failure_callback), "pool": task.pool}
            for task in dag.tasks
        ],
    }
    for name, dag in bag.dags.items()
}
print(json.dumps({"errors": bag.import_errors, "dags": dags, "imported": sorted(set(sys.modules) - before)}))
"""


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    own = {"AIRFLOW_HOME": str(tmp_path_factory.mktemp("airflow")), "HIGHSTREET_FAILURE_EMAIL": "team@shop.example"}
    command = [sys.executable, "-c", DESCRIBE, asset_folder("dags")]
    result = subprocess.run(command, env=os.environ | own, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1])


def test_each_file_holds_the_dag_of_its_name_and_parses_without_heavy_imports(parsed):
    assert parsed["errors"] == {}
    assert sorted(parsed["dags"]) == NAMES
    assert set(HEAVY) & set(parsed["imported"]) == set()


@pytest.mark.parametrize("name", NAMES)
def test_the_shared_defaults_apply(parsed, name):
    dag = parsed["dags"][name]

    assert len(dag["runbook"]) > 300
    assert not dag["catchup"]
    assert {(task["timeout"], task["alerts"]) for task in dag["tasks"]} == {(True, 1)}


@pytest.mark.parametrize("name", ["competitor_crawl", "variant_prices", "classifier_retrain"])
def test_heavy_work_is_in_the_pool_that_leaves_slots_for_the_micro_batch(parsed, name):
    assert "highstreet_heavy" in {task["pool"] for task in parsed["dags"][name]["tasks"]}
