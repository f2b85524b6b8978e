"""Finds the few listings worth comparing with each one, without looking at all pairs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import TfidfTransformer

from highstreet_ml.matching.listings import Parts

CANDIDATES = 8
_MAX_LISTINGS_PER_TERM = 400  # a commoner term pairs nothing, which is what bounds the work
_ROWS_AT_ONCE = 2_000


def find_candidates(own: Sequence[Parts], rivals: Sequence[Parts]) -> Iterator[tuple[int, int]]:
    """Pairs of positions: for each rival listing, the own ones with which it shares most of its rarer terms."""
    if not own or not rivals:
        return
    counts = FeatureHasher(2**22, input_type="string", alternate_sign=False).transform(map(_terms, [*own, *rivals]))
    weights = TfidfTransformer().fit_transform(counts).astype(np.float32)
    index = weights[: len(own)]
    index.data[np.bincount(index.indices)[index.indices] > _MAX_LISTINGS_PER_TERM] = 0
    index.eliminate_zeros()
    index = index.T.tocsr()
    for start in range(0, len(rivals), _ROWS_AT_ONCE):
        shared = weights[len(own) + start : len(own) + start + _ROWS_AT_ONCE] @ index
        for row, (first, end) in enumerate(pairwise(shared.indptr)):
            if end > first:
                best = np.argpartition(-shared.data[first:end], min(CANDIDATES, end - first) - 1)[:CANDIDATES]
                yield from ((int(shared.indices[first + place]), start + row) for place in best)


def _terms(parts: Parts) -> set[str]:
    """Words; neighbours, for titles of common words only; model numbers and their stretches, however they are spelt."""
    stretches = (f"#{code[at : at + 4]}" for code in parts.codes for at in range(len(code) - 3))
    neighbours = (" ".join(sorted(pair)) for pair in pairwise(parts.words))
    return {parts.brand, *parts.words, *parts.codes, *stretches, *neighbours} - {""}
