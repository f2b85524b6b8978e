"""What a page lets a shopper do: buy, choose, sort, filter, turn the page, log in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import log1p

from selectolax.lexbor import LexborHTMLParser

from highstreet_ml.pages.features.outline import Block, Outline

KINDS = (
    "buy", "quantity", "select", "radio", "checkbox", "button", "password", "writing", "sort", "paging", "results",
    "stock", "article_number", "date", "total",
)  # fmt: skip

_MAX_LABEL_CHARS = 45
_LABELS = {
    "buy": re.compile(
        r"add (?:\w+ ){0,2}(?:cart|bag|basket|trolley)|^buy\b|pre-?order|^order now|in den (?:waren|einkaufs)|kaufen"
        r"|bestellen|au panier|acheter|commander|al carr|a la cesta|ao carr|comprar|acquista|in (?:de )?winkel"
        r"|do koszyka|kup teraz|do košík|[uv] košaric|kosárba|[îi]n co[sșş]\b|i (?:varu|handle|indkøbs)?k[ou]r[gv]"
        r"|^(?:köp|køb|kjøp)\b|ostoskoriin|ostukorvi|groz[aā]|krepšel|sepete|в корзину|купит|до кошика|в кошик|количка"
        r"|στο καλάθι|カートに|购物车|購物車|立即[购購]|장바구니|구매하기|للسلة|إلى السلة|לסל|keranjang|vào giỏ"
    ),
    "sort": re.compile(
        r"^(?:sort|order by|trier|tri\b|ord[ei]na|(?:se)?řadit|sırala|järjestä|filt(?:er|r[eoiy])|фильтр|refine)"
        r"|low to high|high to low|rendezés|сорт[иу][рв]|ταξινόμ|並び|排序|정렬|aufsteigend|prix croissant"
    ),
    "results": re.compile(
        r"^(?:\w+ )?\(?\d[\d,.]* (?:[a-z]+ )?(?:r[eé]sult|produ[kic]t|prodott|items|styles|arti[kc]|ergebn|treff|товар)"
        r"|\d ?[-–] ?\d+ (?:of|von|sur|de|di|van|z|из) \d|(?:load|show) more (?:prod|res)"
    ),
    "stock": re.compile(
        r"(?:in|of|en) stock|sold out|(?:auf|i|på) lager|lieferbar|disponib[il]|op voorraad|skladem|dostępny"
        r"|[îi]n stoc|в наличии|в наявності|在庫|有货"
    ),
    "article_number": re.compile(
        r"^(?:(?:sku|ean|upc|isbn|gtin|mpn|asin|r[ée]f|kod)\b|art(?:ikel|\.)[ -]?n|c[oó]di(?:go|ce)|артикул|код товар"
        r"|(?:item|model|product|part|article|style) ?(?:#|n[ou]|code|id)|商品(?:番号|编号|編號)|상품번호)"
    ),
    "date": re.compile(r"20\d\d-\d\d-\d|\d[./]\d\d?[./]20\d\d|\d\w{0,2}, 20\d\d|\d\.? \D{3,10} 20\d\d|min read"),
    "total": re.compile(r"^(?:(?:sub-?|sous-|order |grand )?tota+l|(?:zwischen|gesamt)summe|razem|итого|合[計计])"),
}
_BUY_NAMES = re.compile(
    r"add.{0,5}(?:cart|basket|bag|trolley)|(?:cart|basket)[/_-]?add|(?:to|in)[_-]?(?:cart|basket)|\batc\b"
    r"|buy.?(?:now|button|btn|box)|(?:btn|button).?buy|product-form"
)
_QUANTITY_NAMES = re.compile(r"qty|quantit|menge|anzahl|cantidad")
_SORT_NAMES = re.compile(r"sort(?!iment)|order_?by")
_PAGING = re.compile(r"[?&;](?:page|p|pg|paged|seite|start|offset|pagina)=\d{1,3}\b|/(?:page|seite|pagina)[/-]?\d")
_CART_LINK = "a:is({})".format(
    ",".join(f'[href*="{word}" i]' for word in ("cart", "basket", "checkout", "/bag", "warenkorb", "panier", "carri"))
)
_SALES_TALK = re.compile(
    r"\b(?:buy|shop|order|sale|prices?|shipping|delivery|selection|kaufen|bestellen|versand|achet\w+|prix|livraison"
    r"|compra\w*|precio|envío|acquista|prezzo|kopen|kup|cena|купить|цена)\b"
)
_CONTROL_TAGS = frozenset({"a", "button", "form", "input", "select", "textarea", "time"})


def shop_signals(tree: LexborHTMLParser, summary: str) -> dict[str, float]:
    """Whether the page belongs to a shop at all, and whether its title and description invite to buy."""
    return {
        "has_cart": float(tree.css_first(_CART_LINK) is not None),
        "sales_talk": log1p(len(_SALES_TALK.findall(summary.lower()))),
    }


def find_controls(outline: Outline) -> dict[str, list[int]]:
    """The blocks of each kind of control or label, in document order."""
    found = defaultdict(set)
    for index, block in enumerate(outline.blocks):
        if block.tag in _CONTROL_TAGS:
            for kind in _kinds_of_block(block):
                found[kind].add(index)
    for text in outline.texts:
        if 1 < len(text.text) <= _MAX_LABEL_CHARS:
            for kind in _kinds_of_label(text.text):
                found[kind].add(text.block)
    return {kind: sorted(found[kind]) for kind in KINDS}


def _kinds_of_block(block: Block) -> Iterator[str]:
    type_ = block.get("type").lower()
    yield from _kinds_of_control(block.tag, type_, f"{block.names} {block.get('name')} {block.get('action')}"[:800])
    if type_ == "submit":
        yield from _kinds_of_label(block.get("value")[:_MAX_LABEL_CHARS])
    if _PAGING.search(block.get("href")):
        yield "paging"


@lru_cache(maxsize=8_192)
def _kinds_of_label(text: str) -> tuple[str, ...]:
    text = text.lower()
    return tuple(kind for kind, pattern in _LABELS.items() if pattern.search(text))


@lru_cache(maxsize=8_192)
def _kinds_of_control(tag: str, type_: str, names: str) -> tuple[str, ...]:
    names = names.lower()
    is_field = tag in ("input", "select") and type_ != "hidden"
    tests = {
        "buy": _BUY_NAMES.search(names),
        "quantity": is_field and (_QUANTITY_NAMES.search(names) or (type_ == "number" and "price" not in names)),
        "select": tag == "select",
        "radio": type_ == "radio",
        "checkbox": type_ == "checkbox",
        "button": tag == "button" or type_ == "submit",
        "password": type_ == "password",
        "writing": tag == "textarea",
        "sort": _SORT_NAMES.search(names),
        "date": tag == "time",
    }
    return tuple(kind for kind, holds in tests.items() if holds)
