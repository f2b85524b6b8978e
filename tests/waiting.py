import time


def wait_until(condition, timeout_s=30, every_s=0.02):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {timeout_s} s in vain"
        time.sleep(every_s)
    return result
