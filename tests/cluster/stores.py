"""A team's own stores, each configured by hand as its makers describe. Only the programs come from the local stack.

Each function starts one on a machine and returns how to reach it.
"""

import json
import secrets
import shutil
from contextlib import suppress
from urllib.parse import quote

import neo4j
import pyarrow.fs
from kafka import KafkaAdminClient
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType
from kafka.errors import KafkaError
from pymongo import MongoClient

from highstreet.stack.programs import install_conda, install_jars, install_java
from highstreet_core.settings import Settings
from tests.cluster.machine import next_port

PASSWORD = f"{secrets.token_hex(12)}@/"  # with characters that an address must escape
BUCKET = "shop-data"
_QUICK_JAVA = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")

_KAFKA = """\
process.roles=broker,controller
node.id=1
listeners=SASL_SSL://127.0.0.1:{port},PLAINTEXT://127.0.0.1:{admin_port},CONTROLLER://127.0.0.1:{controller_port}
listener.security.protocol.map=SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
controller.listener.names=CONTROLLER
controller.quorum.voters=1@127.0.0.1:{controller_port}
log.dirs=data
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
ssl.keystore.type=PEM
ssl.keystore.location=server.pem
sasl.enabled.mechanisms=SCRAM-SHA-512
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS
"""
# Those of `highstreet` are the ones that docs/own-servers.md asks for.
_ACLS = [
    *(("highstreet", ResourceType.TOPIC, "highstreet.hits", name) for name in ("READ", "WRITE", "CREATE", "DELETE")),
    ("highstreet", ResourceType.GROUP, "highstreet.hits.lake", "READ"),
    *(("highstreet", ResourceType.TOPIC, "alone", name) for name in ("READ", "WRITE", "CREATE")),
    ("reader", ResourceType.TOPIC, "highstreet.hits", "READ"),
]

_NEO4J = """\
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.tls_level=REQUIRED
server.http.enabled=false
server.directories.import=import
server.memory.pagecache.size=64m
initial.dbms.default_database=usage
dbms.ssl.policy.bolt.enabled=true
dbms.ssl.policy.bolt.base_directory=tls
dbms.ssl.policy.bolt.client_auth=NONE
dbms.usage_report.enabled=false
db.tx_log.preallocate=false
"""


def start_kafka(machine, certificates):
    port, admin_port, controller_port = next_port(), next_port(), next_port()
    machine.write("server.pem", certificates.server_key + certificates.server)
    machine.write("server.properties", _KAFKA.format(port=port, admin_port=admin_port, controller_port=controller_port))
    java = [install_java(Settings()), *_QUICK_JAVA, "-Xmx384m", "-cp", install_jars(Settings(), "kafka")]
    users = [f"--add-scram=SCRAM-SHA-512=[name={user},password={PASSWORD}]" for user in ("highstreet", "reader")]
    machine.run(*java, "kafka.tools.StorageTool", "format", "-t", "a" * 21 + "A", "-c", "server.properties", *users)
    machine.start(*java, "kafka.Kafka", "server.properties")
    machine.wait_for_port(admin_port)
    machine.wait_until(lambda: _grant_acls(admin_port))
    return f"127.0.0.1:{port}"


def _grant_acls(port):
    acls = [
        ACL(f"User:{user}", "*", ACLOperation[operation], ACLPermissionType.ALLOW, ResourcePattern(kind, name))
        for user, kind, name, operation in _ACLS
    ]
    with suppress(KafkaError), KafkaAdminClient(bootstrap_servers=f"127.0.0.1:{port}") as admin:
        return not admin.create_acls(acls)["failed"]


def start_neo4j(machine, certificates):
    port = next_port()
    machine.write("conf/neo4j.conf", _NEO4J.format(port=port))
    machine.write("tls/private.key", certificates.server_key)
    machine.write("tls/public.crt", certificates.server)
    machine.environment |= {"NEO4J_HOME": str(machine.folder), "NEO4J_CONF": str(machine.folder / "conf")}
    opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")]
    java = [install_java(Settings()), *_QUICK_JAVA, "-Xmx768m", *opens, "-cp", install_jars(Settings(), "neo4j")]
    machine.run(*java, "org.neo4j.cli.AdminTool", "dbms", "set-initial-password", PASSWORD)
    machine.start(*java, "org.neo4j.server.CommunityEntryPoint", f"--home-dir={machine.folder}", "--config-dir=conf")
    machine.wait_until(lambda: _neo4j_answers(port))
    return port


def _neo4j_answers(port):
    with (
        suppress(neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError),
        neo4j.GraphDatabase.driver(f"bolt+ssc://127.0.0.1:{port}", auth=("neo4j", PASSWORD)) as driver,
        driver.session() as session,
    ):
        return session.run("RETURN true").single()[0]


def start_mongodb(machine):
    port, mongod = next_port(), install_conda(Settings(), "mongodb", "mongodb=8") / "bin/mongod"
    options = ["--auth", "--quiet", "--nounixsocket", "--wiredTigerCacheSizeGB=0.25", "--bind_ip=127.0.0.1"]
    machine.start(mongod, "--dbpath=tmp", f"--port={port}", *options)
    with MongoClient("127.0.0.1", port, serverSelectionTimeoutMS=300_000) as client:
        client.admin.command("createUser", "root", pwd=PASSWORD, roles=["root"])
    with MongoClient("127.0.0.1", port, username="root", password=PASSWORD) as client:
        for user, role in (("highstreet", "readWrite"), ("reader", "read")):
            roles = [{"role": role, "db": name} for name in ("shops", "alone")]
            client.admin.command("createUser", user, pwd=PASSWORD, roles=roles)
    return port


def start_postgresql(machine, settings, user):
    """Returns its address without a scheme or a database. It has the databases `airflow` and `superset`."""
    port, programs = next_port(), install_conda(settings, "postgresql", "postgresql") / "bin"
    machine.write("password", PASSWORD)
    for path in (machine.folder, machine.folder / "tmp") if user else ():
        shutil.chown(path, user)
    machine.environment |= {"PGPASSWORD": PASSWORD, "PGHOST": "127.0.0.1", "PGPORT": str(port), "PGUSER": "team"}
    login = ["--username=team", "--pwfile=password", "--auth=scram-sha-256"]
    machine.run(programs / "initdb", "--pgdata=data", "--encoding=UTF8", "--locale=C", "--no-sync", *login)
    machine.start(programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-k", "", "-F")
    machine.wait_until(lambda: "ready to accept connections" in machine.log())
    for name in ("airflow", "superset"):
        machine.run(programs / "createdb", name)
    return f"team:{quote(PASSWORD, safe='')}@127.0.0.1:{port}"


def start_redis(machine):
    port, server = next_port(), install_conda(Settings(), "redis", "redis-server") / "bin/redis-server"
    machine.start(server, machine.write("redis.conf", f"bind 127.0.0.1\nport {port}\nrequirepass {PASSWORD}\n"))
    machine.wait_for_port(port)
    return f"redis://:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/0"


def start_seaweedfs(machine):
    """Returns the AWS_ variables of a user who may use one bucket. The user `reader` may only read it."""
    port, weed = next_port(), install_conda(Settings(), "seaweedfs", "seaweedfs") / "bin/weed"
    reading = [f"Read:{BUCKET}", f"List:{BUCKET}"]
    rights = {"admin": ["Admin"], "highstreet": [*reading, f"Write:{BUCKET}"], "reader": reading}
    identities = [
        {"name": name, "credentials": [{"accessKey": name, "secretKey": PASSWORD}], "actions": actions}
        for name, actions in rights.items()
    ]
    parts = ("master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc")
    options = [f"-{part}={next_port()}" for part in (*parts, "s3.port.grpc")]
    options += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=tmp", "-master.telemetry=false", "-master.raftHashicorp"]
    options += ["-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=100MiB"]
    options += ["-s3", f"-s3.port={port}", "-s3.port.iceberg=0"]
    options += [f"-s3.config={machine.write('s3.json', json.dumps({'identities': identities}))}"]
    machine.start(weed, "server", *options)
    machine.wait_for_port(port)
    place = {"endpoint_override": f"http://127.0.0.1:{port}", "region": "us-east-1"}
    admin = pyarrow.fs.S3FileSystem(access_key="admin", secret_key=PASSWORD, allow_bucket_creation=True, **place)
    admin.create_dir(BUCKET)
    return {
        "AWS_ENDPOINT_URL": place["endpoint_override"],
        "AWS_ACCESS_KEY_ID": "highstreet",
        "AWS_SECRET_ACCESS_KEY": PASSWORD,
    }
