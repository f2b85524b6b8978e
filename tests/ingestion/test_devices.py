import asyncio
import csv
import gzip

import pytest

from highstreet_ingestion.collector.device_cache import MAX_WAITING_AGENTS, DeviceCache
from highstreet_ingestion.devices import device_of

CHROME = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0"


@pytest.mark.parametrize(
    ("user_agent", "device"),
    [
        (f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {CHROME} Safari/537.36", "desktop"),
        (f"Mozilla/5.0 (Linux; Android 10; K) {CHROME} Mobile Safari/537.36", "mobile"),
        (f"Mozilla/5.0 (Linux; Android 10; K) {CHROME} Safari/537.36", "tablet"),
        (f"Mozilla/5.0 (Linux; Android 11; CUBOT NOTE 20) {CHROME} Mobile Safari/537.36", "mobile"),
        ("Mozilla/5.0 (iPad; CPU OS 17_4 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1", "tablet"),
        (f"Mozilla/5.0 (Linux; Android 6.0.1) {CHROME} Mobile Safari/537.36 (compatible; Googlebot/2.1)", "bot"),
        ("Mozilla", "desktop"),
        ("", "desktop"),
    ],
)
def test_common_agents(user_agent, device):
    assert device_of(user_agent) == device


def test_real_agents(real_data):
    with gzip.open(real_data / "user-agents.csv.gz", "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))

    assert sum(device_of(row["user_agent"]) == row["device"] for row in rows) / len(rows) >= 0.93


def test_a_flood_of_new_agents_is_guessed_and_parsed_when_it_comes_again():
    """Only the parser knows that this agent is a bot."""
    agents = [f"Pingdom.com_bot_version_1.{number}" for number in range(MAX_WAITING_AGENTS + 1)]

    async def flood():
        cache = DeviceCache()
        return await asyncio.gather(*map(cache.find, agents)), await cache.find(agents[-1])

    assert asyncio.run(flood()) == (["bot"] * MAX_WAITING_AGENTS + ["desktop"], "bot")
