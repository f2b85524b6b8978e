"""Installs packages from conda-forge: `python conda_forge.py PREFIX CACHE CHANNEL SPEC...`.

It is a process of its own because rattler's threads can crash the interpreter as it exits.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, cache: Path, channel: str, specs: list[str]) -> None:
    records = await rattler.solve(
        [channel],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=cache / "packages", execute_link_scripts=False, show_progress=False
    )


if __name__ == "__main__":
    try:
        asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4:]))
    except Exception as error:
        print("error:", *str(error).split(), flush=True)
        os._exit(1)
    os._exit(0)
