"""The trained model that says how likely two listings are the same product. Its file holds numbers only."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from highstreet_core.formats import check_format
from highstreet_ml.matching.features import Rarity, pair_features
from highstreet_ml.matching.listings import Parts
from highstreet_ml.trees import Trees

FORMAT_VERSION = 1
DEFAULT_MODEL_FILE = Path(__file__).with_name("default_model.npz")
THRESHOLD = 0.4  # the best F1 in cross-validation
WORD_BUCKETS = 2**17
_PAIRS_AT_ONCE = 2_000


def word_bucket(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace")) % WORD_BUCKETS


def rarity_from(rarities: NDArray[np.float16]) -> Rarity:
    values: list[float] = rarities.tolist()
    return lru_cache(maxsize=WORD_BUCKETS)(lambda word: values[word_bucket(word)])


@dataclass(frozen=True)
class PairModel:
    """Words are weighted by their rarity in the training titles, so a pair's score does not depend on other pairs."""

    rarities: NDArray[np.float16]  # by word bucket
    trees: Trees

    def score(self, pairs: Sequence[tuple[Parts, Parts]]) -> list[float]:
        scores: list[float] = []
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            rows = [pair_features(a, b, self._rarity) for a, b in pairs[start : start + _PAIRS_AT_ONCE]]
            scores += self.trees.probabilities(rows)[:, 1].tolist()
        return scores

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, format=FORMAT_VERSION, rarities=self.rarities, **vars(self.trees))

    @cached_property
    def _rarity(self) -> Rarity:
        return rarity_from(self.rarities)


@cache
def load_model(path: Path = DEFAULT_MODEL_FILE) -> PairModel:
    with np.load(path, allow_pickle=False) as arrays:
        check_format(str(path), int(arrays["format"]), FORMAT_VERSION)
        return PairModel(arrays["rarities"], Trees(**{field.name: arrays[field.name] for field in fields(Trees)}))
