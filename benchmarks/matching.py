"""Matches two simulated catalogues by title alone, and counts the true pairs that blocking loses, on real sets too."""

import argparse
import os
import random
import resource
import string
import time
from decimal import Decimal
from pathlib import Path

from highstreet_ml.matching.blocking import find_candidates
from highstreet_ml.matching.catalogues import match_catalogues, parts_of
from highstreet_ml.matching.listings import COLOURS, Listing, split_listing
from highstreet_ml.matching.model import load_model
from highstreet_ml.matching.training import read_labelled
from highstreet_ml.matching.variants import ShopProduct


def simulate(size):
    """Families of five near twins. The rival drops, adds and shuffles words, and omits a third of the model numbers."""
    chance = random.Random(1)

    def words(count):
        return ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))) for _ in range(count)]

    brands, nouns, adjectives, colours = words(300), words(400), words(3_000), list(COLOURS)[::5]
    weights = [1 / (rank + 5) for rank in range(len(adjectives))]
    own, rivals = [], []
    for key in range(size):
        if key % 5 == 0:
            brand, noun, series = chance.choice(brands), chance.choice(nouns), words(1)[0][:3]
            family = chance.choices(adjectives, weights, k=3)
        number, price = chance.randrange(100, 9_999), Decimal(chance.randrange(10, 900))
        described = [*family, *chance.choices(adjectives, weights, k=2), chance.choice(colours), noun]
        theirs = chance.sample(described, len(described) - chance.randint(0, 2)) + chance.choices(adjectives, weights)
        theirs += [f"{series}{number}"] * (chance.random() > 1 / 3)
        own.append(Listing(" ".join([brand, f"{series}-{number}", *described]), brand, price=price))
        rivals.append(Listing(" ".join([brand, *theirs]), price=price * Decimal(chance.uniform(0.8, 1.2))))
    return (
        [ShopProduct(key, "own", "", listing, ()) for key, listing in enumerate(own)],
        [ShopProduct(size + key, "rival", "", listing, ()) for key, listing in enumerate(rivals)],
    )


def report_real_losses(folder):
    for path in sorted(folder.glob("matching/*.csv")):
        pairs = read_labelled(path)
        own, rivals = (list(dict.fromkeys(pair[side] for pair in pairs)) for side in (0, 1))
        found = find_candidates(list(map(split_listing, own)), list(map(split_listing, rivals)))
        true = {pair[:2] for pair in pairs if pair.same}
        lost = true - {(own[at], rivals[other]) for at, other in found}
        print(
            f"{path.stem}, {len(own):,} against {len(rivals):,}: blocking loses {len(lost)} of {len(true):,} true pairs"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=50_000)
    size = parser.parse_args().size
    own, rivals = simulate(size)
    started = time.perf_counter()
    sure, doubtful = match_catalogues(load_model(), own, rivals, {})
    spent_s, peak_mib = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{size:,} against {size:,}: {spent_s:.0f} s ({time.process_time():.0f} s of CPU), peak {peak_mib:,.0f} MiB")
    for name, matches in (("sure", sure), ("for review", doubtful)):
        print(f"{name}: {len(matches):,}, of which {sum(m.rival.key != size + m.own.key for m in matches):,} are wrong")
    candidates = list(find_candidates(list(map(parts_of, own)), list(map(parts_of, rivals))))
    kept = sum(at == other for at, other in candidates)
    print(f"blocking compares {len(candidates):,} pairs and loses {size - kept:,} of {size:,} true pairs")
    if folder := os.environ.get("HIGHSTREET_REAL_DATA"):
        report_real_losses(Path(folder))
    else:
        print("The real sets are skipped: HIGHSTREET_REAL_DATA is not set.")


if __name__ == "__main__":
    main()
