"""How long a warm `highstreet up` takes, and what the idle stack costs.

It restarts the stack of HIGHSTREET_HOME and leaves it up. With --running it only measures the stack as it is.
"""

import argparse
import time
from collections import Counter
from contextlib import suppress

import psutil

from highstreet import stack
from highstreet.stack.home import stack_folder
from highstreet.stack.processes import find_processes
from highstreet_core.settings import Settings, load_settings

MIB = 2**20


def time_restart(settings: Settings) -> None:
    stack.up(settings)
    for name, action in (("down", stack.down), ("warm up", stack.up)):
        began = time.monotonic()
        action(settings)
        print(f"{name}: {time.monotonic() - began:.1f} s")


def cpu_seconds(settings: Settings) -> Counter[str]:
    """Includes children that have ended, such as Airflow's tasks."""
    seconds: Counter[str] = Counter()
    for process, name in find_processes(stack_folder(settings)).items():
        with suppress(psutil.NoSuchProcess):
            seconds[name] += sum(process.cpu_times()[:4])
    return seconds


def measure_idle(settings: Settings, duration_s: float) -> None:
    """PSS divides a shared page among its users; RSS counts it again for each forked worker."""
    before = cpu_seconds(settings)
    time.sleep(duration_s)
    cpu = cpu_seconds(settings) - before
    pss: Counter[str] = Counter()
    rss: Counter[str] = Counter()
    for process, name in find_processes(stack_folder(settings)).items():
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            pss[name] += memory.pss
            rss[name] += memory.rss
    print(f"{'process':<24}{'PSS MiB':>9}{'RSS MiB':>9}{'% of a core':>13}")
    rows = [(name, pss[name], rss[name], cpu[name]) for name in sorted(pss)]
    for name, pss_bytes, rss_bytes, cpu_s in [*rows, ("all", pss.total(), rss.total(), cpu.total())]:
        print(f"{name:<24}{pss_bytes / MIB:>9.0f}{rss_bytes / MIB:>9.0f}{100 * cpu_s / duration_s:>13.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--running", action="store_true", help="do not restart the stack")
    parser.add_argument("--idle-seconds", type=float, default=60, help="a minute holds one idle micro-batch")
    arguments = parser.parse_args()
    settings = load_settings(local_stack=False)
    if not arguments.running:
        time_restart(settings)
    measure_idle(settings, arguments.idle_seconds)


if __name__ == "__main__":
    main()
