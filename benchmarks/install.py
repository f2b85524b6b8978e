"""Installs Highstreet outside the checkout, from a wheel or with pip from a git URL, and runs `highstreet demo`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_UV = (sys.executable, "-m", "uv", "--quiet", "--system-certs")


def build_wheel(folder):
    subprocess.run([*_UV, "build", "--wheel", "--out-dir", folder, ROOT], check=True)
    [wheel] = Path(folder).glob("*.whl")
    return wheel


def install_with_uv(requirement, folder, *options):
    """At the pinned versions. Returns the folder of the new environment's programs."""
    subprocess.run([*_UV, "venv", "--python", sys.executable, folder], check=True)
    pinned = ["--constraints", ROOT / "requirements.txt"]
    subprocess.run([*_UV, "pip", "install", "--python", folder, *pinned, *options, requirement], check=True)
    return folder / "bin"


def install_with_pip(requirement, folder):
    """At whatever versions pip chooses, as for a user who knows nothing of requirements.txt."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", requirement], check=True)
    return folder / "bin"


def run_demo(programs, folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    place = {"cwd": folder, "env": environment | {"HIGHSTREET_HOME": str(folder / "home")}}
    try:
        subprocess.run([programs / "highstreet", "demo"], check=True, **place)
        subprocess.run([programs / "highstreet", "doctor"], check=True, **place)
    finally:
        subprocess.run([programs / "highstreet", "down"], check=True, **place)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=["wheel", "git"], help="git installs the last commit")
    parser.add_argument("--extra", default="all")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="highstreet-install-") as name:
        folder, started = Path(name), time.perf_counter()
        if options.source == "wheel":
            wheel = f"{build_wheel(folder / 'dist')}[{options.extra}]"
            programs = install_with_uv(wheel, folder / "environment", "--compile-bytecode")
        else:
            url = ROOT.as_uri().replace("//", "//localhost", 1)  # older pips want a host
            programs = install_with_pip(f"highstreet[{options.extra}] @ git+{url}", folder / "environment")
        installed = time.perf_counter()
        run_demo(programs, folder)
    print(f"installed in {installed - started:.0f} s; the demo ran in {time.perf_counter() - installed:.0f} s")


if __name__ == "__main__":
    main()
