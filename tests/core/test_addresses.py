import pytest
from hypothesis import given
from hypothesis import strategies as st

from highstreet_core.addresses import Address, parse_address


@pytest.mark.parametrize(
    "url",
    [
        "https://shop.example/a/b?x=1&y=2",
        "http://SHOP.example:80//a///b/?y=2&x=1#reviews",
        "https://shop.example/%61/b?x=%31&y=2&utm_source=mail&gclid=abc&UTM_Medium=x",
        "shop.example/a/b?x=1&y=2#/cart",
    ],
)
def test_spellings_of_one_page(url):
    assert str(parse_address(url)) == "shop.example/a/b?x=1&y=2"


def test_pages_that_differ():
    paths = ["/a/b", "/A/b", "/a%2Fb", "/a%252Fb", "/a+b", "/a%20b", "/a/b?x", ":8080/a/b", "/%E9", "/%E8"]

    assert len({str(parse_address(f"https://shop.example{path}")) for path in paths}) == len(paths)


def test_hash_mode_keeps_routes_but_not_anchors():
    cart, reviews = (parse_address(f"https://shop.example/{end}", hash_mode=True) for end in ("#/cart?a=1", "#reviews"))

    assert (cart.segments, cart.query, str(reviews)) == (("cart",), (("a", "1"),), "shop.example/")


WORDS = st.text(min_size=1, max_size=6)


@given(st.lists(WORDS, max_size=3), st.lists(st.tuples(WORDS.map("p".__add__), WORDS), max_size=3), st.lists(WORDS))
def test_the_canonical_text_reads_back(path, query, route):
    address = Address("shop.example", None, tuple(path), tuple(sorted(query)), tuple(route))

    assert parse_address(str(address), hash_mode=True) == address
