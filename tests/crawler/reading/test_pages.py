import gzip
import json

import pytest

from highstreet_core.errors import UserError
from highstreet_crawler.reading.page import MAX_DEPTH, MAX_SIZE_BYTES, UnreadablePage, parse_page
from highstreet_crawler.reading.product import read_product
from highstreet_crawler.reading.saved import read_index
from tests.crawler.reading.helpers import URL, json_ld, offer


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<title>Чайник</title><p>".encode("cp1251"), "text/html; charset=windows-1251"),
        ('<meta charset="koi8-r"><title>Чайник</title>'.encode("koi8-r"), None),
        ('<meta charset="koi8-r"><title>Чайник</title>'.encode(), None),
        ("<title>Чайник</title><p>".encode("utf-16"), None),
    ],
    ids=["header", "meta", "saved as UTF-8", "byte order mark"],
)
def test_encodings(body, content_type):
    assert parse_page(URL, body, content_type).title == "Чайник"


@pytest.mark.parametrize(
    ("body", "content_type", "reason"),
    [
        (b"<p>" + b"x" * MAX_SIZE_BYTES, None, "too large"),
        (b"<p>x", "application/pdf", "not HTML"),
        (b'{"html": "<p>x</p>"}', None, "not HTML"),
        (bytes(range(256)), None, "not HTML"),
        (b"", None, "not HTML"),
        ("<p>Чайник за 5 рублей".encode("cp1251"), "text/html; charset=utf-8", "wrongly encoded"),
        (b"<div>" * 500_000, None, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unreadable_pages(body, content_type, reason):
    with pytest.raises(UnreadablePage, match=reason):
        parse_page(URL, body, content_type)


def test_a_page_just_within_the_depth_limit_is_read():
    page = parse_page(URL, "<div>" * (MAX_DEPTH - 5) + "<h1>Teapot</h1><p>$35</p>")
    assert read_product(page).offer.price == 35


@pytest.mark.parametrize(("gap_chars", "sku"), [(49_000, "TP-100"), (51_000, None)])
def test_a_code_is_seen_up_to_50000_characters_from_the_title(gap_chars, sku):
    page = parse_page(URL, f"<h1>Teapot</h1><p>{'tea ' * (gap_chars // 4)}</p><p>SKU: TP-100</p>")
    assert read_product(page).offer.sku == sku


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no pages"), ("file,url\n", "line 1"), ('\n{"url": "x"}\n', "line 2: `file`")]
)
def test_a_bad_index_names_its_line(tmp_path, text, cause):
    (tmp_path / "index.jsonl").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_index(tmp_path / "index.jsonl")


@pytest.fixture
def index(tmp_path):
    markup = json_ld(offers=[offer("10.50", name="S", sku="T1"), offer(12, name="L", sku="T2")])
    page = f"<title>Blue Teapot</title>{markup}<h1>Blue Teapot</h1><p>$10.50</p><button>Add to cart</button>".encode()
    files = {"a.html": page, "cut.html.gz": gzip.compress(page)[:40], "b.html.gz": gzip.compress(page)}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    lines = (json.dumps({"file": name, "url": URL}) for name in [*files, "absent.html"])
    (tmp_path / "index.jsonl").write_text("\r\n".join(lines), "utf-8-sig")
    return tmp_path / "index.jsonl"


def test_extract_prints_a_line_for_every_page(cli, index):
    lines = [json.loads(line) for line in cli("pages", "extract", index).stdout.splitlines()]
    good = (10.5, "USD", "T1", "InStock", False)
    fields = [(*(line[key] for key in ("price", "currency", "sku", "availability")), "error" in line) for line in lines]
    assert fields == [good, (None, None, None, None, True)] * 2
    assert [(each["options"], each["price"]) for each in lines[2]["variants"]] == [
        ({"Variant": "S"}, 10.5),
        ({"Variant": "L"}, 12),
    ]


def test_classify_prints_a_line_for_every_page(cli, index):
    lines = [json.loads(line) for line in cli("pages", "classify", index).stdout.splitlines()]
    assert [(line["file"], line["class"]) for line in lines] == [
        ("a.html", "product"), ("cut.html.gz", None), ("b.html.gz", "product"), ("absent.html", None),
    ]  # fmt: skip
