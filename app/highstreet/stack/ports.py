"""A home's servers listen on one block of loopback ports."""

import socket
from enum import IntEnum

from highstreet_core.errors import UserError

BLOCK_SIZE = 20
# Below the ports that systems lend to outgoing connections, and above those that browsers refuse.
_BLOCKS = range(17_000, 32_000, BLOCK_SIZE)


class Port(IntEnum):
    """Offsets from the block's first port."""

    COLLECTOR = 0
    AIRFLOW = 1
    SUPERSET = 2
    NEO4J_HTTP = 3
    NEO4J_BOLT = 4
    KAFKA = 5
    KAFKA_CONTROLLER = 6
    MONGODB = 7
    SUPERVISOR = 8
    DEMO_SHOPS = 10


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def require_free(port: int, user: str) -> None:
    if not is_free(port):
        raise UserError(
            f"port {port}, which {user} needs, is taken: stop what listens there, "
            "or run `highstreet down` and set HIGHSTREET_FIRST_PORT to move the stack"
        )


def find_free_block(start: int) -> int:
    """The first port of a block that is wholly free. Any number will do as the place to start."""
    for step in range(len(_BLOCKS)):
        first = _BLOCKS[(start + step) % len(_BLOCKS)]
        if all(is_free(port) for port in range(first, first + BLOCK_SIZE)):
            return first
    raise UserError(f"no block of {BLOCK_SIZE} loopback ports is free: set HIGHSTREET_FIRST_PORT")
