import pytest

from highstreet.stack.steps import last_complaint, migrate_once


@pytest.mark.parametrize(
    ("log", "complaint"),
    [
        ("Exception: no start\n\tat a\nCaused by: outer\n\tat b\nCaused by: disk full\n\tat c\n", "disk full"),
        ("[INFO] BUILD FAILURE\n[ERROR] Could not transfer a jar\n[ERROR] Re-run Maven\n", "Could not transfer a jar"),
        ("Traceback:\n  File x\n    raise OSError\nOSError: no space\nbye\n", "OSError: no space"),
        ("[ERROR] No plugin:\n[ERROR] \tPKIX path\n[ERROR] Help\n", "No plugin: [ERROR] PKIX path"),
        ("one\ntwo\n\n", "two"),
        ("", "it printed nothing"),
    ],
)
def test_the_cause_is_found_in_a_log(tmp_path, log, complaint):
    (tmp_path / "log").write_text(log)

    assert last_complaint(tmp_path / "log") == complaint


def test_a_database_is_migrated_once_a_version_and_only_an_unused_one_is_discarded(tmp_path):
    database = tmp_path / "server.db"

    def migrate(version, *, interrupted=False):
        def append():
            with database.open("a") as file:
                file.write(version)
            if interrupted:
                raise InterruptedError

        migrate_once(database, version, append)

    with pytest.raises(InterruptedError):
        migrate("1", interrupted=True)
    migrate("1")
    migrate("1")
    assert database.read_text() == "1"

    with pytest.raises(InterruptedError):
        migrate("2", interrupted=True)
    migrate("2")
    database.with_suffix(".version").unlink()
    migrate("3")
    assert database.read_text() == "1223"
