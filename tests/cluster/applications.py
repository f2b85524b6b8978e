"""A team's own Airflow, with Celery workers, and its own Superset, each set up as docs/own-servers.md says."""

import json
import secrets
import sys
from contextlib import suppress
from pathlib import Path

import httpx
from cryptography.fernet import Fernet

from highstreet.stack.programs import install_python
from highstreet_core.assets import asset_folder
from highstreet_core.settings import Settings
from tests.cluster.machine import next_port
from tests.cluster.stores import PASSWORD

_AIRFLOW = (sys.executable, "-m", "airflow")
_ROOT = Path(__file__).parents[2]

_SUPERSET_CONFIG = """\
SECRET_KEY = {key!r}
SQLALCHEMY_DATABASE_URI = {database!r}

from highstreet_superset import MACROS

FEATURE_FLAGS = {{"ENABLE_TEMPLATE_PROCESSING": True}}
JINJA_CONTEXT_ADDONS = MACROS
"""


class Airflow:
    """Only the API server knows the connections, and only it, the scheduler and the DAG processor the database."""

    def __init__(self, redis_url, postgresql):
        port = next_port()
        self.url = f"http://127.0.0.1:{port}"
        self._database = {"database.sql_alchemy_conn": f"postgresql+psycopg2://{postgresql}/airflow"}
        bundle = {
            "name": "highstreet",
            "classpath": "airflow.dag_processing.bundles.local.LocalDagBundle",
            "kwargs": {"path": str(asset_folder("dags"))},
        }
        self._options = {
            "api.host": "127.0.0.1",
            "api.port": str(port),
            "api_auth.jwt_secret": secrets.token_hex(32),
            "celery.broker_url": redis_url,
            "celery.result_backend": redis_url,
            "core.dagbag_import_timeout": "120",
            "core.execution_api_server_url": f"{self.url}/execution/",
            "core.executor": "CeleryExecutor",
            "core.fernet_key": Fernet.generate_key().decode(),
            "core.load_examples": "False",
            "dag_processor.dag_bundle_config_list": json.dumps([bundle]),
            "dag_processor.min_file_process_interval": "600",
            "scheduler.scheduler_idle_sleep_time": "0.3",
            "workers.execution_api_timeout": "30",
        }

    def migrate(self, machine):
        self._configure(machine, self._database)
        machine.run(*_AIRFLOW, "db", "migrate")

    def start_servers(self, machine, connections):
        secrets_file = machine.write("connections.json", json.dumps(connections))
        own = {
            "core.simple_auth_manager_passwords_file": machine.write("users.json", json.dumps({"admin": PASSWORD})),
            "core.simple_auth_manager_users": "admin:admin",
            "secrets.backend": "airflow.secrets.local_filesystem.LocalFilesystemBackend",
            "secrets.backend_kwargs": json.dumps({"connections_file_path": secrets_file}),
        }
        self._configure(machine, own)
        for command in (["api-server"], ["scheduler", "--skip-serve-logs"], ["dag-processor"]):
            machine.start(*_AIRFLOW, *command)
        machine.wait_until(lambda: _answers(f"{self.url}/api/v2/monitor/health"))

    def start_worker(self, machine, queues):
        self._configure(machine, {})
        name = f"--celery-hostname={machine.folder.name}"
        options = ["--concurrency=1", "--skip-serve-logs", "--without-mingle", "--without-gossip"]
        machine.start(*_AIRFLOW, "celery", "worker", name, f"--queues={queues}", *options)

    def _configure(self, machine, own):
        machine.environment["AIRFLOW_HOME"] = str(machine.folder / "airflow")
        for option, value in (self._options | own).items():
            machine.environment[f"AIRFLOW__{option.upper().replace('.', '__')}"] = value


def start_superset(machine, postgresql):
    port = next_port()
    python = install_python(Settings(), "superset", asset_folder("superset") / "requirements.txt")
    config = _SUPERSET_CONFIG.format(key=secrets.token_hex(32), database=f"postgresql://{postgresql}/superset")
    machine.environment |= {
        "PYTHONPATH": ":".join(str(_ROOT / folder) for folder in ("core", "plugins", "warehouse")),
        "SUPERSET_CONFIG_PATH": machine.write("superset_config.py", config),
        "ADMIN_USER": "admin",
        "ADMIN_PASSWORD": PASSWORD,
    }
    machine.run(python, "-P", asset_folder("superset") / "prepare_database.py")
    options = [f"--bind=127.0.0.1:{port}", "--threads=4", "--timeout=300", "--no-control-socket"]
    machine.start(python, "-P", "-m", "gunicorn", *options, "superset.app:create_app()")
    machine.wait_until(lambda: _answers(f"http://127.0.0.1:{port}/health"))
    return port


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False, timeout=30).is_success
