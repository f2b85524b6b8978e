"""A whole team's installation on loopback, none of it started by the local stack."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import pytest

from highstreet_core.chromium import find_chromium
from highstreet_core.settings import Settings
from tests.cluster import stores
from tests.cluster.applications import Airflow, start_superset
from tests.cluster.certificates import make_certificates
from tests.cluster.machine import Machine
from tests.cluster.stores import BUCKET, PASSWORD

WORKERS = {"worker-1": "default,crawl", "worker-2": "default,gpu"}
_TABLES = {"HIGHSTREET_LAKE_URI": f"s3://{BUCKET}/lake", "HIGHSTREET_WAREHOUSE_URI": f"s3://{BUCKET}/warehouse"}
# PostgreSQL refuses to run as root, and another user cannot read root's cache.
_POSTGRESQL_USER = "nobody" if os.geteuid() == 0 else None


class Cluster(NamedTuple):
    settings: Settings  # of an operator's own machine
    machines: dict[str, Machine]


@contextmanager
def run_cluster():
    with ExitStack() as running:
        root = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="highstreet-cluster-")))
        root.chmod(0o755)
        patch = running.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        names = ("kafka", "neo4j", "mongodb", "redis", "seaweedfs", "airflow", "superset", "operator", *WORKERS)
        machines = {name: Machine(root / name) for name in names}
        machines["postgresql"] = Machine(root / "postgresql", _POSTGRESQL_USER)
        for machine in machines.values():
            running.callback(machine.switch_off)
        with ThreadPoolExecutor(max_workers=len(machines)) as pool:
            settings, s3 = _start(pool, machines, root)
        for name, value in s3.items():
            patch.setenv(name, value)
        yield Cluster(settings, machines)


def _start(pool, machines, root):
    certificates = make_certificates()
    programs = Settings(cache=root / "programs") if _POSTGRESQL_USER else Settings()
    postgresql = pool.submit(stores.start_postgresql, machines["postgresql"], programs, _POSTGRESQL_USER)
    seaweedfs = pool.submit(stores.start_seaweedfs, machines["seaweedfs"])
    redis = pool.submit(stores.start_redis, machines["redis"])
    kafka = pool.submit(stores.start_kafka, machines["kafka"], certificates)
    neo4j = pool.submit(stores.start_neo4j, machines["neo4j"], certificates)
    mongodb = pool.submit(stores.start_mongodb, machines["mongodb"])
    s3 = seaweedfs.result()
    machines["superset"].environment |= s3 | _TABLES | {"AWS_ACCESS_KEY_ID": "reader"}
    superset = pool.submit(start_superset, machines["superset"], postgresql.result())
    for name in ("airflow", "operator", *WORKERS):
        authority = machines[name].write("authority.pem", certificates.authority)
        files = {"HIGHSTREET_KAFKA_CA_FILE": authority, "HIGHSTREET_NEO4J_CA_FILE": authority}
        machines[name].environment |= _TABLES | files | {"HIGHSTREET_CHROMIUM": str(find_chromium(Settings()))}
    airflow = Airflow(redis.result(), postgresql.result())
    airflow.migrate(machines["airflow"])
    for name, queues in WORKERS.items():
        airflow.start_worker(machines[name], queues)
    airflow.start_servers(machines["airflow"], _connections(kafka.result(), neo4j.result(), mongodb.result(), s3))
    authority = machines["operator"].folder / "authority.pem"
    settings = Settings(
        home=machines["operator"].folder / "highstreet",
        kafka_bootstrap=kafka.result(), kafka_user="highstreet", kafka_password=PASSWORD, kafka_ca_file=authority,
        neo4j_uri=f"bolt+s://127.0.0.1:{neo4j.result()}", neo4j_password=PASSWORD, neo4j_ca_file=authority,
        neo4j_database="usage",
        mongo_uri=f"mongodb://highstreet:{quote(PASSWORD, safe='')}@127.0.0.1:{mongodb.result()}",
        mongo_database="shops",
        airflow_url=airflow.url, airflow_password=PASSWORD,
        superset_url=f"http://127.0.0.1:{superset.result()}", superset_password=PASSWORD,
        lake_uri=_TABLES["HIGHSTREET_LAKE_URI"], warehouse_uri=_TABLES["HIGHSTREET_WAREHOUSE_URI"],
    )  # fmt: skip
    return settings, s3


def _connections(kafka, neo4j_port, mongodb_port, s3):
    login = {"login": "highstreet", "password": PASSWORD}
    kafka_extra = {"bootstrap.servers": kafka, "sasl.username": "highstreet", "sasl.password": PASSWORD}
    neo4j = {"login": "neo4j", "port": neo4j_port, "schema": "usage", "extra": {"certs_trusted_ca": True}}
    mongo = {"port": mongodb_port, "schema": "shops", "extra": {"authSource": "admin"}}
    return {
        "highstreet_kafka": {"conn_type": "kafka", "extra": kafka_extra | {"security.protocol": "sasl_ssl"}},
        "highstreet_neo4j": {"conn_type": "neo4j", "host": "127.0.0.1", **login, **neo4j},
        "highstreet_mongo": {"conn_type": "mongo", "host": "127.0.0.1", **login, **mongo},
        "highstreet_s3": {"conn_type": "aws", **login, "extra": {"endpoint_url": s3["AWS_ENDPOINT_URL"]}},
    }
