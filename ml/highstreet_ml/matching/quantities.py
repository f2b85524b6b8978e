"""How much of a product a price buys: how many pieces, and what volume or weight."""

import re
from decimal import Decimal
from typing import NamedTuple

from highstreet_ml.matching.listings import fold

_PIECES = r"packs?|pk|pcs?|pieces?|count|ct|pairs?|units?|stuck|stk|stuks|pezzi|unidades|szt|er[ -]?(?:pack|set)"
_PACK = re.compile(
    rf"""\b(?:pack|set|box|case|lot|packung|confezione|paquete)\ (?:of|de|mit|da|van)\ (\d+)\b
    | (?<![\w.,])(\d+)[ -]?(?:{_PIECES})\b
    | (?<![\w.,])(\d+)\ ?[x×]\ ?(?=\d+(?:[.,]\d+)?\ ?(?:ml|cl|l|g|kg|oz)\b)
    | (?<!\ \d\ )(?<!\ \d\d\ )(?<!\ \d\d\d\ )(?<=\ )[x×](\d{{1,2}})$""",
    re.VERBOSE,
)
_UNITS = {
    "ml": ("ml", "1"), "cl": ("ml", "10"), "l": ("ml", "1000"), "liter": ("ml", "1000"), "litre": ("ml", "1000"),
    "fl oz": ("ml", "29.5735"), "g": ("g", "1"), "kg": ("g", "1000"), "oz": ("g", "28.3495"), "lb": ("g", "453.592"),
}  # fmt: skip
_AMOUNT = re.compile(rf"(?<![\w.,])(?![2-6]g\b)(\d+(?:[.,]\d+)?) ?({'|'.join(_UNITS)})s?\b")  # 5G is a network
_QUANTITY_OPTION = re.compile(r"quantit|qty|pack|count|menge|anzahl|auflage|stuck|cantidad|aantal")


class Amount(NamedTuple):
    value: Decimal
    unit: str  # ml or g


def split_pack(title: str) -> tuple[str, int | None]:
    """The folded title without its pack size, and that size."""
    text = fold(title)
    if (found := _PACK.search(text)) and (size := int(next(filter(None, found.groups()))[:9])):
        return f"{text[: found.start()]} {text[found.end() :]}".strip(), size
    return text, None


def pack_of_option(name: str, value: str) -> int | None:
    digits = re.sub(r"(?<=\d)[., ](?=\d{3}\b)", "", value.strip())
    if _QUANTITY_OPTION.search(fold(name)) and digits.isdecimal():
        return int(digits[:9]) or None
    return split_pack(digits)[1]


def amount_in(text: str) -> Amount | None:
    """Rounded to three digits, so that 12 oz equals 340 g."""
    if not (found := _AMOUNT.search(fold(text))):
        return None
    unit, factor = _UNITS[found[2]]
    number = re.sub(r"(?<=[1-9])[.,](?=\d{3}$)", "", found[1]) if factor == "1" else found[1]
    value = Decimal(f"{Decimal(number.replace(',', '.')) * Decimal(factor):.3g}")
    return Amount(value, unit) if value else None
