"""The shop's routes. A basket lives in the shopper's cookie, so the server keeps nothing."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from urllib.parse import parse_qsl

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from highstreet.demo.catalogue import CURRENCY, Item, Variant, own_items, picture, slugify
from highstreet.demo.server import Request, Response
from highstreet_core.site_yaml import read_site
from highstreet_core.sites import Site
from highstreet_ingestion.collector.snippet import script_tag

_FOLDER = Path(__file__).parent


def demo_site(name: str = "demo") -> Site:
    """The shop's hosts, labels and goals."""
    return read_site(_FOLDER / "site.yaml").model_copy(update={"site": name})


def category_path(category: str) -> str:
    return f"/shop/{slugify(category)}"


def product_path(item: Item) -> str:
    return f"{category_path(item.category)}/{item.slug}"


@dataclass(frozen=True)
class Line:
    item: Item
    variant: Variant
    quantity: int

    @property
    def total(self) -> Decimal:
        return self.variant.price * self.quantity


class DemoShop:
    """An app for `highstreet.demo.server.Server`."""

    def __init__(self, collector_url: str, site: str = "demo") -> None:
        self._items = own_items()
        self._products = {product_path(item): item for item in self._items}
        self._categories = {category_path(item.category): item.category for item in self._items}
        self._variants = {variant.sku: (item, variant) for item in self._items for variant in item.variants}
        self._files = {f"/images/{item.slug}.svg": ("image/svg+xml", picture(item)) for item in self._items}
        self._files["/shop.css"] = ("text/css", (_FOLDER / "shop.css").read_text(encoding="utf-8"))
        self._templates = Environment(
            loader=FileSystemLoader(_FOLDER / "templates"), autoescape=True, undefined=StrictUndefined
        )
        self._templates.globals |= {
            "tracker": script_tag(demo_site(site), collector_url),
            "categories": self._categories,
            "currency": CURRENCY,
            "category_path": category_path,
            "product_path": product_path,
        }

    def __call__(self, request: Request) -> Response:
        if request.method == "POST":
            return self._submit(request)
        if request.path in self._files:
            content_type, body = self._files[request.path]
            return Response(body, content_type=content_type, headers={"Cache-Control": "max-age=600"})
        if item := self._products.get(request.path):
            related = [other for other in self._items if other.category == item.category and other != item]
            markup = _product_markup(item, request.origin)
            return self._page(request, "product", item=item, items=related[:4], markup=markup)
        if category := self._categories.get(request.path):
            items = [item for item in self._items if item.category == category]
            return self._page(request, "listing", heading=category, items=items)
        return self._other_page(request)

    def _other_page(self, request: Request) -> Response:
        match request.path:
            case "/":
                return self._page(request, "home", items=self._items[:8])
            case "/search":
                query = request.query.get("q", "")
                words = query.lower().split()
                found = [item for item in self._items if all(word in item.title.lower() for word in words)]
                return self._page(request, "listing", heading=f"Results for “{query}”", items=found)
            case "/basket" | "/checkout" | "/register" | "/help":
                return self._page(request, request.path[1:])
            case "/thank-you":
                response = self._page(request, "thank-you", order=self._lines(request, "order"))
                response.headers |= _cookie("order", [])  # so that a reload is no second purchase
                return response
        response = self._page(request, "listing", heading="Page not found", items=[])
        response.status = 404
        return response

    def _submit(self, request: Request) -> Response:
        form = dict(parse_qsl(request.body.decode(errors="replace")))
        basket = self._skus(request, "basket")
        if request.path == "/basket/add":
            added = [
                sku
                for sku, (item, variant) in self._variants.items()
                if item.sku == form.get("product") and variant.options.items() <= form.items()
            ]
            return _redirect("/basket", _cookie("basket", basket + added))
        if request.path == "/basket/remove":
            return _redirect("/basket", _cookie("basket", [sku for sku in basket if sku != form.get("sku")]))
        if request.path == "/checkout":
            # Header names ignore case, which lets one dict hold two cookies.
            return _redirect("/thank-you", _cookie("order", basket) | _cookie("basket", [], header="set-cookie"))
        return _redirect("/", {})

    def _page(self, request: Request, template: str, **values: object) -> Response:
        basket = self._lines(request, "basket")
        return Response(self._templates.get_template(f"{template}.html").render(basket=basket, **values))

    def _skus(self, request: Request, cookie: str) -> list[str]:
        found = re.search(rf"(?:^|; ){cookie}=([^;]*)", request.headers.get("cookie", ""))
        return [sku for sku in found[1].split(".") if sku in self._variants] if found else []

    def _lines(self, request: Request, cookie: str) -> list[Line]:
        return [Line(*self._variants[sku], count) for sku, count in Counter(self._skus(request, cookie)).items()]


def _cookie(name: str, skus: list[str], header: str = "Set-Cookie") -> dict[str, str]:
    return {header: f"{name}={'.'.join(skus)}; Path=/; SameSite=Lax"}


def _redirect(path: str, headers: dict[str, str]) -> Response:
    return Response(status=303, headers={"Location": path} | headers)


def _product_markup(item: Item, origin: str) -> dict[str, object]:
    """schema.org's Product, or a ProductGroup where there are variants."""
    shared: dict[str, object] = {
        "@context": "https://schema.org",
        "name": item.title,
        "description": item.description,
        "brand": {"@type": "Brand", "name": item.brand},
        "sku": item.sku,
        "mpn": item.mpn,
        "category": item.category,
        "image": f"{origin}/images/{item.slug}.svg",
        "url": origin + product_path(item),
    }
    variants = [_variant_markup(item, variant) for variant in item.variants]
    if not item.kind.options:
        return shared | variants[0]
    return shared | {"@type": "ProductGroup", "productGroupID": item.sku, "hasVariant": variants}


def _variant_markup(item: Item, variant: Variant) -> dict[str, object]:
    return {
        "@type": "Product",
        "name": ", ".join([item.title, *variant.options.values()]),
        "sku": variant.sku,
        "gtin13": variant.gtin,
        "additionalProperty": [
            {"@type": "PropertyValue", "name": name, "value": value} for name, value in variant.options.items()
        ],
        "offers": {
            "@type": "Offer",
            "price": str(variant.price),
            "priceCurrency": CURRENCY,
            "availability": "https://schema.org/InStock",
        },
    }
