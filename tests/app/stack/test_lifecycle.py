"""`up` and `down`, on a second home that runs MongoDB alone."""

import json
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from pymongo import MongoClient
from pymongo.errors import OperationFailure

from highstreet import stack
from highstreet.stack.home import read_home, stack_folder
from highstreet.stack.ports import Port, find_free_block
from highstreet.stack.processes import find_processes, marks
from highstreet_core.errors import UserError
from tests.waiting import wait_until

SLEEP = [sys.executable, "-c", "import time; time.sleep(600)"]


def running(settings):
    return {name: process for process, name in find_processes(stack_folder(settings)).items()}


def mongodb_state(settings):
    return next(service.state for service in stack.status(settings) if service.name == "mongodb")


def notes(settings):
    return MongoClient(settings.require("mongo_uri"), journal=True).test.notes


def test_two_ups_at_once_start_one_private_server_and_down_leaves_no_process(own_home, cli):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: cli("up", "mongodb", settings=own_home), range(2)))

    assert sorted("mongodb: starting" in result.stderr for result in results) == [False, True]
    assert [result.stdout for result in results] == ["", ""]
    assert own_home.local_stack_file.stat().st_mode & 0o777 == 0o600
    report = json.loads(cli("status", "--format", "json", settings=own_home).stdout)
    assert {service["name"]: service["state"] for service in report["services"]} == {
        **dict.fromkeys(["kafka", "neo4j", "collector", "airflow", "superset"], "stopped"),
        "mongodb": "running",
    }
    assert report["lag"] is None
    login = next(login for login in stack.logins(own_home) if login.service == "mongodb")
    with MongoClient(login.url) as visitor, pytest.raises(OperationFailure, match="requires authentication"):
        visitor.test.notes.find_one()
    with MongoClient(login.url, username=login.user, password=login.password) as owner:
        assert owner.test.notes.find_one() is None
    assert len(cli("logs", "mongodb", "-n", "3", settings=own_home).stdout.splitlines()) == 3

    processes = running(own_home)
    cli("down", settings=own_home)

    assert set(processes) == {"supervisor", "mongodb"}
    assert running(own_home) == {}


def test_a_crashed_service_restarts_with_its_data_and_without_its_orphans(own_home):
    settings = stack.up(own_home, ["mongodb"])
    notes(settings).insert_one({"_id": "kept"})
    crashed = running(own_home)["mongodb"]
    worker = subprocess.Popen(SLEEP, env=marks(stack_folder(own_home), "mongodb"))

    crashed.kill()

    wait_until(lambda: not crashed.is_running() and mongodb_state(own_home) == "running", timeout_s=120, every_s=0.2)
    assert worker.poll() is not None
    assert list(notes(settings).find()) == [{"_id": "kept"}]


def test_a_killed_supervisors_services_are_taken_over_by_up_and_ended_by_down(own_home):
    stack.up(own_home, ["mongodb"])
    first = running(own_home)
    first["supervisor"].kill()
    wait_until(lambda: mongodb_state(own_home) == "unsupervised", timeout_s=120, every_s=0.2)

    stack.up(own_home, ["mongodb"])

    second = running(own_home)
    assert mongodb_state(own_home) == "running"
    assert second["mongodb"] != first["mongodb"]

    second["supervisor"].kill()
    stack.down(own_home)

    assert running(own_home) == {}


def test_down_ends_unmarked_children_and_spares_other_homes(own_home, tmp_path):
    stack_folder(own_home).mkdir(parents=True)
    script = f"import subprocess; child = subprocess.Popen({SLEEP!r}, env={{}}); print(child.pid); child.wait()"
    parent = subprocess.Popen(
        [sys.executable, "-uc", script], env=marks(stack_folder(own_home), "task"), stdout=subprocess.PIPE
    )
    child = psutil.Process(int(parent.stdout.readline()))
    neighbour = subprocess.Popen(SLEEP, env=marks(tmp_path / "other/stack", "task"))

    stack.down(own_home)

    spared = neighbour.poll() is None
    neighbour.kill()
    assert spared
    assert parent.poll() is not None
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE


def test_one_service_stops_alone_and_the_stack_moves_only_when_down(own_home):
    notes(stack.up(own_home, ["mongodb"])).insert_one({"_id": "kept"})
    moved = own_home.model_copy(update={"first_port": find_free_block(0)})

    stack.down(own_home, ["mongodb"])

    assert set(running(own_home)) == {"supervisor"}
    with pytest.raises(UserError, match="run `highstreet down` before moving it"):
        stack.up(moved, ["mongodb"])

    stack.down(own_home)
    settings = stack.up(moved, ["mongodb"])

    assert settings.require("mongo_uri").endswith(f":{moved.first_port + Port.MONGODB}")
    assert read_home(own_home).first_port == moved.first_port
    assert list(notes(settings).find()) == [{"_id": "kept"}]


def test_a_taken_port_is_named_and_running_again_continues(own_home):
    settings = own_home.model_copy(update={"first_port": find_free_block(1)})
    port = settings.first_port + Port.MONGODB

    with socket.create_server(("127.0.0.1", port)), pytest.raises(UserError, match=f"port {port}, which mongodb needs"):
        stack.up(settings, ["mongodb"])
    stack.up(settings, ["mongodb"])

    assert mongodb_state(settings) == "running"


def test_a_failed_download_is_one_line_and_is_not_taken_for_an_installation(own_home, tmp_path):
    mirror = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "nothing"))
    threading.Thread(target=mirror.serve_forever, daemon=True).start()
    channel = f"http://127.0.0.1:{mirror.server_port}/conda-forge"
    settings = own_home.model_copy(update={"cache": tmp_path / "cache", "conda_channel": channel})

    for _ in range(2):
        with pytest.raises(UserError, match=r"^the download of mongodb failed: [^\n]*127\.0\.0\.1[^\n]*$"):
            stack.up(settings, ["mongodb"])
    mirror.shutdown()


def test_a_service_that_cannot_start_is_reported_with_its_cause_and_stopped(own_home):
    data = stack_folder(own_home) / "mongodb/data"
    data.mkdir(parents=True)
    (data / "storage.bson").write_text("not BSON")

    with pytest.raises(UserError, match=r"^mongodb keeps exiting: .*storage engine metadata"):
        stack.up(own_home, ["mongodb"])

    assert set(running(own_home)) == {"supervisor"}
