"""Trains the shipped model on files of labelled pairs: `python -m highstreet_ml.matching.training FILE...`."""

import hashlib
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import precision_recall_fscore_support

from highstreet_ml.matching.features import pair_features
from highstreet_ml.matching.listings import Listing, split_listing
from highstreet_ml.matching.model import (
    DEFAULT_MODEL_FILE,
    THRESHOLD,
    WORD_BUCKETS,
    PairModel,
    rarity_from,
    word_bucket,
)
from highstreet_ml.matching.pairs import PairFile
from highstreet_ml.matching.scoring import score_pairs
from highstreet_ml.trees import flatten_trees

_LEARNING_RATE = 0.05
_RAREST_COUNT = 3  # below this a word is as rare as one never seen, or training would meet no such word


class LabelledPair(NamedTuple):
    left: Listing
    right: Listing
    same: bool

    @property
    def is_set_aside(self) -> bool:
        """A fixed fifth of all pairs is never trained on."""
        return hashlib.sha256(f"{self.left.title}\n{self.right.title}".encode()).digest()[0] % 5 == 0


def read_labelled(path: Path) -> list[LabelledPair]:
    return [LabelledPair(left, right, row["same"] == "1") for row, left, right in PairFile(path)]


def unrelated_pairs(pairs: Sequence[LabelledPair]) -> list[LabelledPair]:
    """The labelled pairs were all chosen for looking alike. These teach the model what unlike and short titles mean."""
    chance = random.Random(0)
    drawn = ((chance.choice(pairs).left, chance.choice(pairs).right) for _ in range(len(pairs) // 8))
    return [
        LabelledPair(left, Listing(" ".join(right.title.split()[-chance.choice((1, 2, 4, 99)) :])), False)
        for left, right in drawn
        if len(set(left.title.split()) & set(right.title.split())) <= 1
    ]


def train(labelled: Sequence[LabelledPair]) -> PairModel:
    pairs = [*labelled, *unrelated_pairs(labelled)]
    parts = {listing: split_listing(listing) for pair in pairs for listing in pair[:2]}
    titles = {own.text: own.words for own in parts.values()}
    counts = np.bincount([word_bucket(word) for words in titles.values() for word in words], minlength=WORD_BUCKETS)
    rarities = np.log(len(titles) / counts.clip(min=_RAREST_COUNT)).astype(np.float16)
    rarity = rarity_from(rarities)
    boosted = GradientBoostingClassifier(
        n_estimators=300,
        learning_rate=_LEARNING_RATE,
        max_depth=6,
        max_features=0.2,
        min_samples_leaf=10,
        subsample=0.8,
        init="zero",
        random_state=0,
    )
    boosted.fit([pair_features(parts[a], parts[b], rarity) for a, b, _ in pairs], [pair.same for pair in pairs])
    trees = [(tree.tree_, _LEARNING_RATE * tree.tree_.value[:, 0] * [0, 1]) for (tree,) in boosted.estimators_]
    return PairModel(rarities, flatten_trees(trees, is_boosted=True))


def measure(model: PairModel, pairs: Sequence[LabelledPair]) -> dict[str, float]:
    called = [scored.score >= THRESHOLD for scored in score_pairs(model, [pair[:2] for pair in pairs])]
    *figures, _ = precision_recall_fscore_support([pair.same for pair in pairs], called, average="binary")
    return dict(zip(("precision", "recall", "F1"), figures, strict=True))


def main(paths: Sequence[Path]) -> None:
    files = {path.name: read_labelled(path) for path in paths}
    model = train([pair for pairs in files.values() for pair in pairs if not pair.is_set_aside])
    model.save(DEFAULT_MODEL_FILE)
    for name, pairs in files.items():
        aside = [pair for pair in pairs if pair.is_set_aside]
        figures = ", ".join(f"{figure} {value:.3f}" for figure, value in measure(model, aside).items())
        print(f"{name}: {len(aside):,} pairs set aside, {sum(pair.same for pair in aside)} the same: {figures}")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
