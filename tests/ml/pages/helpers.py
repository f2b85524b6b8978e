"""Small simulated shops whose right labels are known."""

import json

from highstreet_core.mongo import open_database
from highstreet_crawler.reading.page import parse_page
from highstreet_ml.pages.corpus import Corpus
from highstreet_ml.pages.examples import Example
from highstreet_ml.pages.features.views import views_of
from highstreet_ml.pages.registry import Trial

PROSE = (
    "<p>" + "We have made these by hand in the same workshop for many years, and we mend what we sell. " * 3 + "</p>"
)
MENU = '<nav><a href="/">Home</a><a href="/help">Help</a></nav>'


def page(body, url="https://shop.example/x", title="Shop", head="", language="en"):
    return parse_page(url, f'<html lang="{language}"><title>{title}</title>{head}<body>{MENU}{body}</body></html>')


def markup(name):
    product = {"@type": "Product", "name": name, "offers": {"@type": "Offer", "price": "20", "priceCurrency": "EUR"}}
    return f'<script type="application/ld+json">{json.dumps(product)}</script>'


def product_body(name, price="€20.00", buy="Add to cart"):
    form = f'<form><input type="number" name="quantity"><button>{buy}</button></form>'
    return f'<main><img src="/a.jpg" alt="{name}"><h1>{name}</h1><p>{price}</p>{form}{PROSE}</main>'


def cards(count, price="€{}.00"):
    card = '<li><a href="/products/mug-{0}"><img src="/a.jpg">Stoneware mug {0}</a><b>{1}</b></li>'
    return f"<ul>{''.join(card.format(number, price.format(10 + number)) for number in range(count))}</ul>"


def odd_shop(origin, pages_per_class=6):
    """Its catalogs are essays with bare links, which the default model takes for articles."""
    for number in range(pages_per_class):
        name = f"Stoneware mug {number}"
        links = "".join(f'<dd class="wares"><a href="/products/mug-{at}">Mug</a></dd>' for at in range(4 + number))
        essay = f'<h1>Our wares</h1>{PROSE * 3}<dl class="wares-index">{"<dt>Ware</dt>" * 9}{links}</dl>'
        yield page(product_body(name), f"{origin}/products/mug-{number}", name), "product"
        yield page(essay, f"{origin}/wares/part-{number}", "Our wares"), "catalog"
        yield page(f"<h1>Returns</h1>{PROSE * (1 + number)}", f"{origin}/help/topic-{number}", "Returns"), "other"


def fill_corpus(settings, shops=4, classes=("product", "catalog", "other")):
    corpus = Corpus(open_database(settings))
    for number in range(shops):
        for own, label in odd_shop(f"https://www.pottery{number}.com"):
            if label in classes:
                corpus.add(own, label=label, labelled_by="links")
    return corpus


def odd_examples(views, shops=4):
    return [
        Example(label, views_of(own, views), f"shop{number}", "de" if number == 0 else "en")
        for number in range(shops)
        for own, label in odd_shop("https://shop.example")
    ]


def trial(macro_f1, against):
    pages = {"training_pages": 50, "held_out_pages": 20, "held_out_shops": ["pottery"]}
    return Trial(
        corpus_fingerprint="", device="CPU", macro_f1=macro_f1, previous_version=against, previous_macro_f1=0.8, **pages
    )


def save_index(folder, shops=4):
    """Saved pages and their index."""
    lines = []
    for number in range(shops):
        for at, (own, label) in enumerate(odd_shop(f"https://pottery{number}.com")):
            html = own.html.replace('lang="en"', 'lang="de"') if number == 0 else own.html
            (folder / f"{number}-{at}.html").write_text(html, encoding="utf-8")
            lines.append(json.dumps({"file": f"{number}-{at}.html", "url": own.url, "class": label}))
    (folder / "index.jsonl").write_text("\n".join(lines))
    return folder / "index.jsonl"
