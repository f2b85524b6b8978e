"""How Highstreet behaves on other people's sites. Everything that fetches a shop's page goes through `Manners`."""

from highstreet_crawler.manners.chromium import launch_options
from highstreet_crawler.manners.errors import Blocked, Disallowed, Gone, Refused, Skipped, Unreachable
from highstreet_crawler.manners.manners import Manners
from highstreet_crawler.manners.rules import USER_AGENT

__all__ = [
    "USER_AGENT", "Blocked", "Disallowed", "Gone", "Manners", "Refused", "Skipped", "Unreachable", "launch_options",
]  # fmt: skip
