import json
import subprocess
import sys
from io import BytesIO

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier

from highstreet_core.errors import UserError
from highstreet_crawler.classifier import likeliest
from highstreet_ml.pages.ensemble import ENSEMBLE_VIEWS, fit_ensemble
from highstreet_ml.pages.model import DEFAULT_MODEL_FILE, load_model, model_from_bytes
from highstreet_ml.trees import flatten_trees
from tests.ml.pages.helpers import PROSE, cards, odd_examples, page, product_body

CART = """<h1>Your basket</h1><table><tr><td><a href="/products/mug"><img src="/a.jpg">Stoneware mug</a></td>
<td><input type="number" name="qty"></td><td>€20.00</td></tr></table><p>Subtotal <b>€20.00</b></p>
<button>Check out</button>"""
LOGIN = '<h1>Sign in</h1><form><input name="email"><input type="password"><button>Sign in</button></form>'


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("/blue-mug", product_body("Blue mug") + cards(4), "product"),
        ("/sininen-muki", product_body("Sininen muki", "20,00 €", "Lisää ostoskoriin"), "product"),
        ("/a/1234", product_body("青いマグ", "2,000円", "カートに入れる"), "product"),
        ("/mugs", f"<h1>Mugs</h1>{cards(12)}", "catalog"),
        ("/hrnky", f"<h1>Hrnky</h1>{cards(12, '{} Kč')}", "catalog"),
        ("/basket", CART, "other"),
        ("/my/start", LOGIN, "other"),
        ("/delivery", f"<h1>Delivery</h1><p>Orders over €50 ship free; the rest cost €4.90.</p>{PROSE}", "other"),
        ("/blog/how-we-glaze", f"<h1>How we glaze</h1><time>2 May 2024</time>{PROSE * 8}", "other"),
    ],
)
def test_the_default_knows_a_plain_shop_without_markup(path, body, expected):
    probabilities = load_model().classify(page(body, f"https://shop.example{path}"))

    assert likeliest(probabilities) == expected
    assert sum(probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/products/blue-mug", "product"),
        ("/produkt/blaue-tasse-1234.html", "product"),
        ("/collections/mugs", "catalog"),
        ("/kategorie/tassen?page=2", "catalog"),
        ("/blog/2024/how-we-glaze", "other"),
        ("/hilfe/versand", "other"),
    ],
)
def test_the_default_orders_links_by_address(path, expected):
    assert likeliest(load_model().score_address(f"https://shop.example{path}")) == expected


def test_an_address_that_is_none_still_gets_a_score():
    assert sum(load_model().score_address("http://[").values()) == pytest.approx(1)


def test_the_default_is_small_and_holds_numbers_only():
    arrays = np.load(DEFAULT_MODEL_FILE, allow_pickle=False)

    assert DEFAULT_MODEL_FILE.stat().st_size < 10_000_000
    assert {arrays[name].dtype.kind for name in arrays} <= set("biuf")


def test_classifying_imports_no_training_library():
    code = """
import sys
from highstreet_crawler.reading.page import parse_page
from highstreet_ml.pages.model import load_model
load_model().classify(parse_page("https://shop.example/", "<p>Hello"))
print(sorted({"nltk", "pymongo", "sklearn", "torch"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_flattened_trees_agree_with_scikit_learn():
    measures = np.random.default_rng(0).normal(size=(90, 4))
    fitted = GradientBoostingClassifier(n_estimators=5, init="zero").fit(measures, np.arange(90) % 3)
    trees = [
        (tree.tree_, fitted.learning_rate * tree.tree_.value[:, 0] * own_class)
        for stage in fitted.estimators_
        for tree, own_class in zip(stage, np.eye(3), strict=True)
    ]

    probabilities = flatten_trees(trees, is_boosted=True).probabilities(measures)

    assert probabilities == pytest.approx(fitted.predict_proba(measures), abs=1e-6)


def test_training_is_repeatable_and_the_file_keeps_the_model():
    examples = odd_examples(ENSEMBLE_VIEWS)
    views = [example.views for example in examples]
    model = fit_ensemble(examples)

    restored = model_from_bytes(model.to_bytes(), "the model")

    assert fit_ensemble(examples).to_bytes() == model.to_bytes()
    assert (restored.predict(views) == model.predict(views)).all()
    assert (restored.was_trained_on("shop1"), restored.was_trained_on("shop9")) == (True, False)


def changed(**entries):
    arrays = dict(np.load(DEFAULT_MODEL_FILE))
    manifest = json.loads(arrays["manifest"].tobytes()) | entries
    file = BytesIO()
    np.savez(file, **arrays | {"manifest": np.frombuffer(json.dumps(manifest).encode(), np.uint8)})
    return file.getvalue()


def pickled():
    file = BytesIO()
    np.savez(file, manifest=np.array([{}], object))
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "not a page model"),
        (lambda: DEFAULT_MODEL_FILE.read_bytes()[:5_000], "not a page model"),
        (pickled, "not a page model"),
        (lambda: changed(format=99), "upgrade Highstreet"),
        (lambda: changed(features=0), "train it again"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(make, cause):
    with pytest.raises(UserError, match=cause):
        model_from_bytes(make(), "the file")
