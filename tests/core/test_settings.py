import re
from pathlib import Path

import pytest

from highstreet_core.errors import UserError
from highstreet_core.settings import Settings, load_settings


def test_the_manual_lists_every_setting_and_no_other():
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()

    listed = set(re.findall(r"^\| `HIGHSTREET_(\w+)`", manual, re.MULTILINE))

    assert listed == {name.upper() for name in Settings.model_fields}


def test_the_environment_wins_over_the_local_stack(tmp_path, monkeypatch):
    (tmp_path / "local-stack.env").write_text(
        "HIGHSTREET_KAFKA_BOOTSTRAP='local:1'\nHIGHSTREET_NEO4J_URI='bolt://local'"
    )
    monkeypatch.setenv("HIGHSTREET_HOME", str(tmp_path))
    monkeypatch.setenv("HIGHSTREET_KAFKA_BOOTSTRAP", "team:9092")
    monkeypatch.setenv("HIGHSTREET_NEO4J_URI", "")

    assert (load_settings().kafka_bootstrap, load_settings().neo4j_uri) == ("team:9092", "bolt://local")
    assert load_settings(local_stack=False).neo4j_uri is None


def test_relative_folders_become_absolute_and_addresses_stay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    settings = Settings(home="home", lake_uri="my lake", warehouse_uri="s3://bucket/warehouse")

    assert settings.home == tmp_path / "home"
    assert (settings.lake, settings.warehouse) == (str(tmp_path / "my lake"), "s3://bucket/warehouse")


@pytest.mark.parametrize(
    ("name", "value"), [("first_port", "80"), ("batch_events", "many"), ("crawl_networks", "10/8")]
)
def test_a_bad_value_names_its_setting(monkeypatch, name, value):
    monkeypatch.setenv(f"HIGHSTREET_{name.upper()}", value)

    with pytest.raises(UserError, match=name):
        load_settings()
