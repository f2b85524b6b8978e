import pytest

from highstreet_core.chromium import find_chromium
from highstreet_core.errors import UserError
from highstreet_core.settings import Settings


def program(path, status=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\nexit {status}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    """Nothing on PATH, and a Python whose Playwright cannot download."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr("sys.executable", str(program(tmp_path / "python", status=1)))
    return Settings(cache=tmp_path / "cache", chromium=None)


def test_the_setting_wins_over_path_and_path_over_a_download(bare_machine, tmp_path):
    downloaded = program(bare_machine.cache / "browsers/shell-1/linux/chrome-headless-shell")
    assert find_chromium(bare_machine) == downloaded

    on_path = program(tmp_path / "bin/google-chrome")
    assert find_chromium(bare_machine) == on_path

    named = program(tmp_path / "my browser")
    assert find_chromium(Settings(chromium=named)) == named


def test_a_setting_that_names_no_program_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"HIGHSTREET_CHROMIUM is .*missing"):
        find_chromium(Settings(chromium=tmp_path / "missing"))


def test_a_download_that_does_not_start_is_no_chromium(bare_machine):
    program(bare_machine.cache / "browsers/shell-1/linux/chrome-headless-shell", status=127)

    with pytest.raises(UserError, match="apt-get install chromium"):
        find_chromium(bare_machine)


def test_only_root_gets_the_systems_package(bare_machine, tmp_path, monkeypatch):
    packaged = program(tmp_path / "package/chromium")
    program(tmp_path / "bin/apt-get").write_text(
        f'#!/bin/sh\n[ "$1" = install ] && /bin/cp {packaged} {tmp_path}/bin\n'
    )

    monkeypatch.setattr("os.geteuid", lambda: 1000)
    with pytest.raises(UserError, match="no Chromium was found"):
        find_chromium(bare_machine)

    monkeypatch.setattr("os.geteuid", lambda: 0)
    assert find_chromium(bare_machine) == tmp_path / "bin/chromium"
