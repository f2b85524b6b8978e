"""Doubtful pairs of an own product and a rival's, for an analyst to decide."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form
from fastapi.responses import Response

from highstreet_airflow.console.rendering import redirect
from highstreet_airflow.console.visit import Visit, database
from highstreet_ml.matching.reviews import Reviews

router = APIRouter()
_DECISIONS = {"same": True, "different": False, "undo": None}


@router.get("/sites/{site}/matches")
def show_matches(visit: Visit) -> Response:
    reviews, name = Reviews(database()), visit.site.site
    waiting, decided = reviews.waiting(name), reviews.decided(name)
    return visit.render("matches.html", waiting=waiting, count=reviews.count_waiting(name), decided=decided)


@router.post("/sites/{site}/matches/{review}")
def decide(visit: Visit, review: str, decision: Annotated[Literal["same", "different", "undo"], Form()]) -> Response:
    Reviews(database()).decide(visit.site.site, review, _DECISIONS[decision], visit.request.state.user_name)
    return redirect(visit.request, f"/sites/{visit.site.site}/matches", done="saved")
