"""JSON as shops write it: with comments, stray commas, raw line breaks or several values in a row."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from html import unescape
from typing import Any

_decode = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False).raw_decode
_START = re.compile(r"\{|\[\s*\{")
_STRING = r'"(?:[^"\\]|\\.)*+"'
_NOISE = re.compile(rf"({_STRING})|/\*.*?(?:\*/|\Z)|//[^\n]*|,(?=\s*+[,\]}}])", re.S)
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_VALUE_WITH_QUOTES = re.compile(r'("\s*:\s*")(.{0,1000}?)("(?=\s*+(?:,\s*+"[@\w:-]+"\s*:|[}\]]|"[@\w]+"\s*:)))', re.S)
_MISSING_COMMA = re.compile(r'(["\d}\]])(\s*\n\s*"[@\w]+"\s*:)')
_MISSING_VALUE = re.compile(r'("\s*:)\s*(?=,\s*"|\})')
_MAX_REPAIR_CHARS = 300_000


def json_at(text: str, start: int) -> Any:
    """The JSON value that begins at `start`, with fractions as Decimal; None where there is none."""
    try:
        return _decode(text, start)[0]
    except (ValueError, ArithmeticError, RecursionError):
        return None


def json_values(text: str) -> Iterator[Any]:
    """The objects and lists in a script, repaired where they need it."""
    position = 0
    repairs = iter((_tidy, _mend) if len(text) <= _MAX_REPAIR_CHARS else ())
    while start := _START.search(text, position):
        try:
            value, position = _decode(text, start.start())
        except (ValueError, ArithmeticError, RecursionError):
            if (repair := next(repairs, None)) is None:
                return
            text, position = repair(text[start.start() :]), 0
        else:
            yield value


def _tidy(text: str) -> str:
    text = _BAD_ESCAPE.sub(r"\1", text if '"' in text else unescape(text))
    text = _MISSING_VALUE.sub(r"\1null", _MISSING_COMMA.sub(r"\1,\2", text))
    return _NOISE.sub(r"\1", text) if text.replace('\\"', "").count('"') % 2 == 0 else text


def _mend(text: str) -> str:
    """Escapes the quotes that a template left bare, as in `"name": "A 24" monitor"`."""
    escaped = _VALUE_WITH_QUOTES.sub(lambda found: found[1] + re.sub(r'(?<!\\)"', r"\"", found[2]) + found[3], text)
    return _NOISE.sub(r"\1", escaped)
