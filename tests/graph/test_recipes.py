import re
from pathlib import Path

from tests.graph.helpers import event, load, query, site

RECIPES = re.findall(r"```cypher\n(.*?)```", (Path(__file__).parents[2] / "docs/graph.md").read_text(), re.DOTALL)


def test_every_recipe_in_the_manual_gives_the_right_answer(pipeline, driver, site_name):
    steps = [("/p/1", None), ("/p/1", "body > form.buy > button"), ("/basket", None), ("/help", None)]
    events = [event(site_name, second, *step) for second, step in enumerate(steps, start=1)]
    events.append(event(site_name, 0, "/p/2", user="bob"))
    load(pipeline, site(site_name, page_labels={"PRODUCT": "/p/*", "BASKET": "/basket"}), events)

    session, *answers = (query(driver, recipe, site=site_name) for recipe in RECIPES)

    assert sorted(path.nodes[1]["id"] for (path,) in session) == ["e1", "e2", "e3", "e4"]
    assert answers == [
        [("BASKET", 1)],
        [("PRODUCT", "form.buy button", 1)],
        [("shop.example/p/1", 1)],
        [("shop.example/help", 1)],
    ]
