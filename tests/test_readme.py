"""The README's commands, as they are written there."""

import os
import re
import subprocess
import sys
from pathlib import Path

import openpyxl

from highstreet.demo.rivals import ServerShop
from highstreet.demo.server import Server
from highstreet_core.settings import Settings

ROOT = Path(__file__).parents[1]
DEMO, OWN_SHOP, PRICES = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)


def run(script, folder=ROOT, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path} | variables
    result = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_make_demo_installs_and_then_runs_the_demo():
    """A dry run, since the demo takes minutes. `python -m benchmarks.install` runs it."""
    steps = run(DEMO, MAKEFLAGS="--dry-run --always-make --no-print-directory").splitlines()

    assert steps[-1] == ".venv/bin/highstreet demo"
    assert any("--requirements requirements.txt" in step for step in steps)


def test_a_shop_gets_from_its_file_to_its_funnel(stack):
    printed = run(OWN_SHOP, **Settings(home=stack.home).as_environment())

    assert f'<script async src="{stack.collector_url}/tracker.js?site=shop"' in printed
    assert re.search(r"PRODUCT\D+3\b.*BASKET\D+2\b.*purchase\D+1\b", printed, re.DOTALL)
    assert len(re.findall(r"^\w+ +ok ", printed, re.MULTILINE)) == 7


def test_a_rivals_prices_reach_a_spreadsheet(tmp_path):
    """The rival is a simulated one on loopback, which may be hurried."""
    shop = ServerShop(size=1)
    assert "https://rival.example" in PRICES
    with Server(shop) as server:
        run(PRICES.replace("https://rival.example", f"{server.url} --rate 1000 --max-pages 30"), tmp_path)

    sheet = openpyxl.load_workbook(tmp_path / "prices.xlsx").active
    assert sheet.max_row - 1 == sum(map(len, shop.truth().values()))
