import subprocess
import sys
import threading
import time

import pytest

from highstreet_core.errors import UserError
from highstreet_core.lock import Lock
from highstreet_core.mongo import open_database

HOLD_FOR_EVER = """
import time
from highstreet_core.lock import Lock
from highstreet_core.mongo import open_database
from highstreet_core.settings import load_settings
with Lock(open_database(load_settings()), "test").held():
    print("held", flush=True)
    time.sleep(120)
"""


def test_holders_never_overlap_and_a_waiter_gets_its_turn(settings):
    database, turns = open_database(settings), []

    def work(name):
        for _ in range(3):
            with Lock(database, "test").held():
                turns.append(name)
                while len(turns) == 1 and not database.locks.find_one({"waiter": {"$ne": None}}):
                    time.sleep(0.01)
                turns.append(name)

    threads = [threading.Thread(target=work, args=(name,)) for name in "ab"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert turns[::2] == turns[1::2]
    assert (len(turns), set(turns[:4])) == (12, {"a", "b"})


def test_a_killed_holder_gives_the_lock_up(settings):
    command = [sys.executable, "-c", HOLD_FOR_EVER]
    with subprocess.Popen(command, env=settings.as_environment(), stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout.readline() == "held\n"
        holder.kill()
    lock = Lock(open_database(settings), "test", dead_after_s=0.5)

    with lock.held():
        lock.check()


def test_a_holder_that_was_replaced_finds_out(settings):
    database = open_database(settings)
    slow = Lock(database, "test")

    with slow.held(), Lock(database, "test", dead_after_s=0.1).held(), pytest.raises(UserError, match="was lost"):
        slow.check()
