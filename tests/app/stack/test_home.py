"""What `up` decides before it starts anything."""

import json
import socket

import pytest

from highstreet import stack
from highstreet.stack.home import new_home, stack_folder
from highstreet.stack.ports import BLOCK_SIZE
from highstreet.stack.processes import find_processes
from highstreet.stack.selection import services_to_start
from highstreet_core.errors import UserError
from highstreet_core.settings import Settings, with_local_stack

OWN_MONGODB = "mongodb://team:hunter2@mongo.invalid/?tls=true"


def names_to_start(settings, *names):
    return [service.name for service in services_to_start(new_home(settings), names)]


def record_addresses(settings):
    """Asking only for a server of the user's own starts nothing."""
    return stack.up(Settings(home=settings.home, mongo_uri=OWN_MONGODB), ["mongodb"])


def test_up_starts_what_is_named_and_what_that_needs(own_home):
    assert names_to_start(own_home) == ["kafka", "neo4j", "mongodb", "collector", "airflow", "superset"]
    assert names_to_start(own_home, "collector") == ["kafka", "mongodb", "collector"]
    assert names_to_start(own_home, "demo-shops") == ["demo-shops"]


def test_a_server_of_the_users_own_is_not_run_and_its_password_is_not_shown(own_home):
    settings = record_addresses(own_home)

    assert find_processes(stack_folder(own_home)) == {}
    assert names_to_start(settings, "collector") == ["kafka", "collector"]
    assert stack.ServiceStatus("mongodb", "external", "mongodb://mongo.invalid/") in stack.status(settings)
    assert "MONGO" not in own_home.local_stack_file.read_text()


def test_an_awkward_path_comes_back_from_the_settings_file(own_home):
    assert record_addresses(own_home).neo4j_import_folder == stack_folder(own_home) / "neo4j/import"


def test_local_passwords_and_folders_do_not_apply_to_a_server_of_the_users_own(own_home):
    local = record_addresses(own_home)

    settings = with_local_stack(Settings(home=own_home.home, neo4j_uri="neo4j://graph.invalid"))

    assert (settings.neo4j_password, settings.neo4j_import_folder) == (None, None)
    assert settings.airflow_password == local.airflow_password


def test_settings_pass_to_another_process_unchanged(own_home, monkeypatch):
    settings = Settings(**record_addresses(own_home).model_dump() | {"crawl_networks": ["10.0.0.0/8"]})
    for name, value in settings.as_environment().items():
        monkeypatch.setenv(name, value)

    assert Settings().model_dump() == settings.model_dump()


def test_a_password_without_an_address_is_refused(own_home):
    with pytest.raises(UserError, match=r"HIGHSTREET_NEO4J_PASSWORD is set.*HIGHSTREET_NEO4J_URI"):
        stack.up(Settings(home=own_home.home, neo4j_password="mine"), ["mongodb"])


def test_homes_differ_in_their_passwords_and_keep_them(own_home, tmp_path):
    first, other = record_addresses(own_home), record_addresses(Settings(home=tmp_path / "other"))

    assert record_addresses(own_home) == first
    assert len({login.password for settings in (first, other) for login in stack.logins(settings)}) == 10


def test_a_new_home_avoids_ports_in_use(own_home):
    preferred = new_home(own_home).first_port
    with socket.create_server(("127.0.0.1", preferred + 3)):
        assert abs(new_home(own_home).first_port - preferred) >= BLOCK_SIZE


@pytest.mark.parametrize(
    ("content", "message"),
    [(json.dumps({"format": 99}), "has format 99"), ("{", "is damaged"), ("[]", "is damaged")],
)
def test_an_unreadable_home_is_refused_and_left_alone(own_home, content, message):
    file = stack_folder(own_home) / "stack.json"
    file.parent.mkdir(parents=True)
    file.write_text(content)

    with pytest.raises(UserError, match=message):
        stack.up(own_home, ["mongodb"])

    assert file.read_text() == content


def test_commands_before_the_first_up_change_nothing(own_home):
    stack.down(own_home)

    assert {(service.state, service.url) for service in stack.status(own_home)} == {("stopped", None)}
    with pytest.raises(UserError, match="there is no local stack"):
        stack.log_files(own_home, "kafka")
    with pytest.raises(UserError, match="there is no service 'mongo': choose from kafka, neo4j, mongodb"):
        stack.up(own_home, ["mongo"])
    assert not own_home.home.exists()


def test_a_home_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(UserError, match="HIGHSTREET_HOME"):
        stack.up(Settings(home=tmp_path / "file"))
