import pytest

from highstreet_core.errors import UserError
from highstreet_core.mongo import open_database
from highstreet_ml.pages.corpus import Corpus
from tests.ml.pages.helpers import page


@pytest.fixture
def corpus(settings):
    return Corpus(open_database(settings))


def at(path, body=""):
    return page(body, f"https://www.pottery.com{path}")


def chances(product, catalog):
    return {"product": product, "catalog": catalog, "other": 1 - product - catalog}


def test_an_analyst_wins_over_an_import_and_that_over_the_rules(corpus):
    page_id = corpus.add(at("/a"), label="other", labelled_by="neither")
    corpus.add(at("/a?utm_source=mail"), label="catalog", labelled_by="import")
    corpus.add(at("/a"), label="other", labelled_by="neither")
    assert corpus.counts() == {"catalog": 1}

    corpus.correct(page_id, "product", by="ada")
    corpus.add(at("/a"), label="catalog", labelled_by="import")
    corpus.add(at("/a"))

    assert [(own.id, own.label, own.corrected_by) for own in corpus.corrected()] == [(page_id, "product", "ada")]
    assert [(own.label, own.is_rule_labelled) for own in corpus.examples([])] == [("product", False)]


def test_review_starts_where_the_model_contradicts_a_rule_and_then_where_it_is_unsure(corpus):
    corpus.add(at("/sure"), label="product", labelled_by="markup", probabilities=chances(0.9, 0.05))
    corpus.add(at("/unsure"), probabilities=chances(0.4, 0.35))
    corpus.add(at("/contradicted"), label="catalog", labelled_by="links", probabilities=chances(0.9, 0.05))
    corpus.correct(corpus.add(at("/done"), probabilities=chances(0.34, 0.33)), "other", by="ada")

    assert [own.url.rpartition("/")[2] for own in corpus.least_certain()] == ["contradicted", "unsure", "sure"]
    assert (corpus.shops(), corpus.least_certain(shop="other")) == (["pottery"], [])


def test_a_prediction_is_not_a_label(corpus):
    corpus.add(at("/a"), probabilities=chances(0.99, 0.01))

    assert (corpus.counts(), list(corpus.examples([]))) == ({None: 1}, [])


def test_trimming_spares_what_people_labelled(corpus):
    corpus.add(at("/imported"), label="other", labelled_by="import")
    for number in range(5):
        corpus.add(at(f"/{number}"), label="other", labelled_by="neither")

    corpus.trim("pottery", keep=2)

    assert (corpus.counts(), len(corpus.least_certain())) == ({"other": 3}, 2)


def test_the_fingerprint_follows_content_and_labels_only(corpus):
    prints = []
    for label, body in [("other", "a"), ("other", "a"), ("other", "b"), ("catalog", "b")]:
        corpus.add(at("/a", body), label=label, labelled_by="links")
        prints.append(corpus.fingerprint())

    assert [prints.index(own) for own in prints] == [0, 0, 2, 3]


def test_a_correction_needs_a_known_page_and_class(corpus):
    with pytest.raises(UserError, match="no page 'nothing'"):
        corpus.correct("nothing", "other", by="ada")
    with pytest.raises(UserError, match="'basket' is not a class"):
        corpus.correct(corpus.add(at("/a")), "basket", by="ada")
