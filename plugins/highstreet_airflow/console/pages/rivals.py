"""The shops whose prices a site follows: its rivals, and its own."""

from dataclasses import dataclass

from fastapi import APIRouter
from fastapi.responses import Response

from highstreet_airflow.console.forms import Fields, Form, Rows, from_rows, lines, to_rows
from highstreet_airflow.console.visit import Visit
from highstreet_core.errors import UserError
from highstreet_core.shops import Shop

router = APIRouter()
_LISTS = ("seeds", "keywords", "watchlist")
_NUMBERS = ("max_pages", "max_combinations", "requests_per_second")
_TABLES = ("options", "inputs")


@dataclass(frozen=True)
class ShopForm:
    saved_as: str  # the shop's name in the saved version; empty for a new one
    is_own: bool
    texts: dict[str, str]
    rows: dict[str, Rows]
    is_open: bool = False


@router.get("/sites/{site}/rivals")
def show_rivals(visit: Visit) -> Response:
    return visit.render("rivals.html", shops=_saved_forms(visit))


@router.post("/sites/{site}/rivals")
def save_shop(visit: Visit, form: Form) -> Response:
    """Adds, changes or removes one shop. Keys that the form does not show stay as they are."""
    texts = {name: form[name] for name in ("name", *_LISTS, *_NUMBERS)}
    typed = ShopForm(form["saved_as"], bool(form["is_own"]), texts, {name: form.rows(name) for name in _TABLES}, True)
    try:
        shops = {shop.name: shop.model_dump(mode="json") for shop in visit.site.shops}
        shop = None if form["remove"] else shops.get(typed.saved_as, {}) | _read_shop(form)
        if typed.is_own:
            changed = visit.changed(own_shop=shop)
        else:
            rivals = {rival.name: shops[rival.name] for rival in visit.site.rivals} | {typed.saved_as: shop}
            changed = visit.changed(rivals=[rival for rival in rivals.values() if rival])
        return visit.save(changed, form.based_on, "/rivals")
    except UserError as error:
        edited = (typed.saved_as, typed.is_own)
        forms = [typed if (saved.saved_as, saved.is_own) == edited else saved for saved in _saved_forms(visit)]
        return visit.render("rivals.html", error, shops=forms, based_on=form["based_on"])


def _read_shop(form: Fields) -> dict[str, object]:
    return {
        "name": form["name"],
        **{name: lines(form[name]) for name in _LISTS},
        **{name: form[name] or Shop.model_fields[name].default for name in _NUMBERS},
        **{name: from_rows(form.rows(name)) for name in _TABLES},
    }


def _saved_forms(visit: Visit) -> list[ShopForm]:
    rivals = [_form_of(rival, is_own=False) for rival in (*visit.site.rivals, None)]
    return [*rivals, _form_of(visit.site.own_shop, is_own=True)]


def _form_of(shop: Shop | None, *, is_own: bool) -> ShopForm:
    shop = shop or Shop.model_construct(name="", seeds=[])
    texts = {name: "\n".join(getattr(shop, name)) for name in _LISTS}
    texts |= {name: str(getattr(shop, name)) for name in ("name", *_NUMBERS)}
    return ShopForm(shop.name, is_own, texts, {name: to_rows(getattr(shop, name)) for name in _TABLES})
