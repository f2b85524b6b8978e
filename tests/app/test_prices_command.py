import csv
import json
import signal
import subprocess
import sys

import openpyxl
import pytest

from highstreet.demo.server import Response, Server
from tests.crawler.variants.shop import fixture_shop

MUG = Response("<h1>Mug</h1><p class=price>£6.00</p>")


@pytest.fixture
def server():
    with Server(lambda request: MUG if request.path.startswith("/mug") else fixture_shop(request)) as running:
        yield running


def test_variants_go_to_the_file_and_a_failure_to_the_status(cli, server, tmp_path):
    urls = [f"{server.url}/p/input_boxes", f"{server.url}/p/missing"]
    choices = ["--input", "quantity=2", "--option", "Bag=Full", "--budget", "1", "--rate", "inf"]
    result = cli("prices", *urls, *choices, "-o", tmp_path / "out.csv", check=False)

    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [(row["Bag"], row["Quantity"], row["price"]) for row in csv.DictReader(file)] == [
            ("Full", "2", "100.00")
        ]
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{urls[1]}: gone" in result.stderr
    assert "1 variant of up to 2 (Postcode was left at AB1" in result.stderr


def test_without_a_file_json_lines_are_printed(cli, server):
    row = json.loads(cli("prices", f"{server.url}/mug", "--rate", "inf").stdout)

    assert (row["name"], row["price"], row["currency"]) == ("Mug", 6, "GBP")


def test_a_terminated_run_keeps_what_it_has(server, tmp_path):
    urls = [f"{server.url}/mug{number}" for number in range(100)]
    command = [sys.executable, "-m", "highstreet", "prices", *urls, "--rate", "2", "-o", tmp_path / "out.xlsx"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "1 variant" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.stderr.read()

    assert process.returncode != 0
    assert 2 <= openpyxl.load_workbook(tmp_path / "out.xlsx").active.max_row < 100


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["shop.example/mug"], "is not an http or https address"),
        (["--option", "Size"], "is not of the form NAME=VALUE"),
        (["--rate", "0"], "--rate"),
        (["-o", "/no/such/folder/out.xlsx"], "there is no folder"),
    ],
)
def test_a_mistake_is_one_line_before_any_request(cli, server, arguments, cause):
    result = cli("prices", f"{server.url}/mug", *arguments, check=False)

    [line] = result.stderr.splitlines()
    assert (result.returncode, cause in line, list(server.requests)) == (1, True, [])
