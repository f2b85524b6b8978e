import pytest

from highstreet_core.errors import UserError
from highstreet_ml.pages.labelled import read_labelled


def read(tmp_path, text, default_label=None, encoding="utf-8"):
    (tmp_path / "pages.csv").write_text(text, encoding=encoding)
    return [(own.url, own.label, own.shop) for own in read_labelled(tmp_path / "pages.csv", default_label)]


def test_a_list_as_a_spreadsheet_saves_it(tmp_path):
    text = "Our pages\n\nAddress;Label\nwww.pottery.com/mugs; Catalogue \n;\nhttp://pottery.de/tasse;PRODUCT\n"

    assert read(tmp_path, text, encoding="utf-16") == [
        ("https://www.pottery.com/mugs", "catalog", "pottery"),
        ("http://pottery.de/tasse", "product", "pottery"),
    ]


@pytest.mark.parametrize("heading", ["url\n", ""])
def test_a_bare_list_of_addresses_takes_the_given_class(tmp_path, heading):
    text = f"{heading}https://pottery.com/a?size=1,2\n\nhttps://pottery.com/b\n"

    assert read(tmp_path, text, "product") == [
        ("https://pottery.com/a?size=1,2", "product", "pottery"),
        ("https://pottery.com/b", "product", "pottery"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("url,class\nhttps://a.com/,product\nhttps://a.com/b,basket\n", "line 3: 'basket' is not a class"),
        ("url,class\nftp://a.com/,product\n", "line 2: 'ftp://a.com/' is not an http or https address"),
        ("url,class\n,product\n", "line 2: '' is not an http"),
        ("url\nhttps://a.com/\n", "line 2: it has no class"),
        ("url,class\n", "lists no page"),
    ],
)
def test_a_bad_list_is_refused_with_its_line(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("heading", ["url,class\n", ""])
def test_a_list_past_the_row_limit_is_refused(tmp_path, monkeypatch, heading):
    monkeypatch.setattr("highstreet_ml.pages.labelled.MAX_ROWS", 2)

    assert len(read(tmp_path, heading + "https://a.com/\n" * 2, "other")) == 2
    with pytest.raises(UserError, match="over 2 rows"):
        read(tmp_path, heading + "https://a.com/\n" * 3, "other")
