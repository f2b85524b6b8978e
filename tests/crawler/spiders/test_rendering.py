"""Pages that need a browser."""

import io

from PIL import Image

from highstreet_crawler.classifier import PriceCountClassifier
from highstreet_crawler.spiders import crawl_shop
from tests.crawler.shops import asked, cards, crawl, found, html, links, make_shop, products, reasons, serve


def test_menus_are_hovered_lists_scrolled_and_only_pages_that_need_it_rendered(tmp_path):
    stock = list(products(9))
    menu = f"""<nav><ul><li onmouseenter='setTimeout(() => this.innerHTML = `{links("/tall", "/more")}`, 30)'>Shop"""
    tall = f"""<div id=list>{cards(*stock[:3])}</div><div style="height: 3000px"></div><script>
        onscroll = () => {{ if (scrollY > 2000) list.innerHTML = `{cards(*stock[3:6])}` }}</script>"""
    more = f"""{cards(*stock[:3])}<button onclick='this.outerHTML = `{cards(*stock[6:])}`'>Load more</button>
        <script>fetch("/cart/add", {{method: "POST"}}); setInterval(() => fetch("/poll"), 100)</script>"""
    pages = {path: page + "<script>1</script>" for path, page in products(9).items()}
    pages |= {
        "/": html(f"<p>Welcome to our little shop{menu}<script>1</script>"),
        "/tall": html(tall),
        "/more": html(more),
    }
    with serve(pages) as server:
        result = crawl(server, tmp_path)
    assert (result.status, found(result), result.counts.rendered) == ("complete", stock, 3)
    assert "/cart/add" not in asked(server)


def test_a_page_that_hangs_the_browser_costs_only_itself(tmp_path):
    pages = {
        "/": html(links("/spin", "/late")),
        "/spin": html("<script>while (true);</script>"),
        "/late": html(f"<script>setTimeout(() => document.body.innerHTML = `{cards(*products(3))}`, 700)</script>"),
    }
    with serve(products(3) | pages) as server:
        result = crawl(server, tmp_path, page_timeout_s=4)
    assert (found(result), reasons(result)) == (list(products(3)), {"/spin": "timed out after 4 s"})


def test_the_sample_is_bounded_holds_every_class_and_has_full_page_screenshots(tmp_path):
    notes = [f"/note-{number}" for number in range(6)]
    pages = products(8) | {"/": html(cards(*products(8)) + links(*notes) + "<div style='height: 2000px'></div>")}
    with serve(pages | {"*": html("Words")}) as server:
        result = crawl_shop(make_shop(server.url), PriceCountClassifier(), tmp_path, sample_pages=6, screenshots=3)
    kinds = sorted(page.url.removeprefix(server.url)[:5] for page in result.sample)
    assert kinds == ["/", "/note", "/note", "/prod", "/prod"]
    assert sum(page.screenshot() is not None for page in result.sample) == 3
    assert len(list((tmp_path / "sample").iterdir())) == 5 + 3
    home = next(page for page in result.sample if page.url == f"{server.url}/")
    assert (home.html(), len(home.links)) == (pages["/"], 14)
    assert Image.open(io.BytesIO(home.screenshot())).height > 2000
