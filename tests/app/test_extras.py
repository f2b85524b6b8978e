import pytest

from highstreet.extras import advise_on_missing


@pytest.mark.parametrize(
    ("module", "extra"),
    [
        ("granian.rsgi", "collector"),
        ("duckdb", "pipeline"),
        ("sklearn", "crawl"),
        ("torch", "train"),
        ("psutil", "stack"),
    ],
)
def test_the_smallest_extra_is_named(module, extra):
    assert f"[{extra}]" in advise_on_missing(module)


def test_a_command_without_its_extra_says_what_to_install(cli, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['rapidfuzz'] = None\n")

    result = cli("match", "pairs.csv", env={"PYTHONPATH": str(tmp_path)}, check=False)

    assert (
        result.stderr == "highstreet: this needs rapidfuzz: install Highstreet with the extra [crawl], or with [all]\n"
    )
