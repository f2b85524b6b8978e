"""The shops whose prices a site follows."""

from pydantic import Field, field_validator

from highstreet_core.addresses import is_web_address
from highstreet_core.config_model import ConfigModel, Name, Texts

SELECTOR_FIELDS = ("name", "price", "list_price", "availability", "sku", "gtin", "mpn", "brand", "image")


class Shop(ConfigModel):
    """A shop to crawl: a rival, or the site's own."""

    name: Name
    seeds: Texts = Field(min_length=1)
    keywords: Texts = []  # keep only products whose title has one of these
    options: dict[str, Texts] = {}  # preselected values by option name, walked first
    inputs: dict[str, Texts] = {}  # values for input boxes, by label
    selectors: dict[str, str] = {}  # CSS overrides by field name
    watchlist: Texts = []  # product pages to price every hour
    market: str | None = None
    max_pages: int = Field(default=5_000, ge=1)
    max_combinations: int = Field(default=1_000, ge=1)
    requests_per_second: float = Field(default=1.0, gt=0)
    page_timeout_s: float = Field(default=30, gt=0)

    @field_validator("seeds", "watchlist")
    @classmethod
    def _are_web_addresses(cls, urls: list[str]) -> list[str]:
        for url in urls:
            if not is_web_address(url):
                raise ValueError(f"{url!r} is not an http or https address")
        return urls

    @field_validator("selectors")
    @classmethod
    def _name_fields(cls, selectors: dict[str, str]) -> dict[str, str]:
        if unknown := [field for field in selectors if field not in SELECTOR_FIELDS]:
            raise ValueError(f"{unknown[0]!r} is not one of {', '.join(SELECTOR_FIELDS)}")
        return selectors
