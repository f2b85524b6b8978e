"""Which services a command means, and which of them are the user's own servers."""

from collections.abc import Iterable

from highstreet.stack.home import StackHome
from highstreet.stack.service import Service
from highstreet.stack.services import SERVICES
from highstreet_core.errors import UserError

SERVICE_NAMES = tuple(kind.name for kind in SERVICES)


def check_names(names: Iterable[str]) -> None:
    for name in names:
        if name not in SERVICE_NAMES:
            raise UserError(f"there is no service {name!r}: choose from {', '.join(SERVICE_NAMES)}")


def all_services(home: StackHome) -> list[Service]:
    return [kind(home) for kind in SERVICES]


def local_services(home: StackHome) -> list[Service]:
    return [service for service in all_services(home) if not is_external(service)]


def is_external(service: Service) -> bool:
    """Whether the user has given it an address, other than the one that it has in the local stack."""
    name, own = service.address_setting, service.home.settings
    return name is not None and getattr(own, name) is not None and own.require(name) != service.provides()[name]


def services_to_start(home: StackHome, names: Iterable[str]) -> list[Service]:
    """The local services among those named and those that they need. No name means all but the optional."""
    wanted = set(names) or {kind.name for kind in SERVICES if not kind.optional}
    for service in reversed(local_services(home)):
        if service.name in wanted:
            wanted.update(service.needs)
    return [service for service in local_services(home) if service.name in wanted]
