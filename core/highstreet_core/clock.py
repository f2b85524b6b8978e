"""The time as events and records carry it."""

import time


def now_ms() -> int:
    """Since the epoch."""
    return time.time_ns() // 1_000_000
