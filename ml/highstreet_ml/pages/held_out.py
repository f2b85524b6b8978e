"""The shops that no model trains on, so that models can be compared. A shop's role never changes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from highstreet_core.mongo import MongoDatabase
from highstreet_ml.pages.examples import CLASSES, Example
from highstreet_ml.pages.model import shop_key

HELD_OUT_SHARE = 0.25


class ShopRoles:
    def __init__(self, database: MongoDatabase) -> None:
        self._roles = database.page_shop_roles

    def propose(self, examples: Sequence[Example], is_known: Callable[[str], bool]) -> set[str]:
        """The held-out shops, topped up to a quarter from new shops that are not `is_known` to a model already.

        Shops with every class go first. Nothing is stored.
        """
        labels: dict[str, Counter[str]] = defaultdict(Counter)
        for example in examples:
            labels[example.shop][example.label] += 1
        roles = {role["_id"]: role["is_held_out"] for role in self._roles.find()}
        held_out = {shop for shop in labels if roles.get(shop)}
        new = [shop for shop in labels if shop not in roles and not is_known(shop)]
        new.sort(key=lambda shop: (-min(min(labels[shop][label] for label in CLASSES), 3), shop_key(shop)))
        wanted = max(1, int(HELD_OUT_SHARE * len(labels)))
        return held_out | set(new[: max(wanted - len(held_out), 0)])

    def fix(self, shops: set[str], held_out: set[str]) -> None:
        for shop in shops:
            self._roles.update_one({"_id": shop}, {"$setOnInsert": {"is_held_out": shop in held_out}}, upsert=True)
