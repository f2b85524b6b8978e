import contextlib
import re

from hypothesis import given
from hypothesis import strategies as st

from highstreet_core.addresses import parse_address
from highstreet_core.patterns import Pattern, SegmentList

LISTS = {"L": SegmentList(["a", "re:b+"])}
AS_EXPRESSION = {"a": "/a", "c": "/c", "*": "/[^/]+", "**": "(/[^/]+)*", "{L}": "/(a|b+)", "{!L}": "/c"}


@given(
    st.lists(st.sampled_from(list(AS_EXPRESSION)), max_size=5), st.lists(st.sampled_from(["a", "bb", "c"]), max_size=5)
)
def test_matching_agrees_with_a_regular_expression(pieces, segments):
    path = "".join(f"/{segment}" for segment in segments)
    wanted = re.fullmatch("".join(AS_EXPRESSION[piece] for piece in pieces), path)

    assert Pattern("/" + "/".join(pieces), LISTS).matches(parse_address(f"shop.example{path}")) == bool(wanted)


@given(st.text("/*{}!?=&#.:aL% ", max_size=12))
def test_any_text_is_a_pattern_or_is_refused(text):
    with contextlib.suppress(ValueError):
        assert Pattern(text, LISTS).matches(parse_address("shop.example/a")) in (True, False)


def test_many_double_stars_do_not_backtrack():
    assert not Pattern("/**/a" * 60 + "/b", LISTS).matches(parse_address("shop.example" + "/a" * 300))
