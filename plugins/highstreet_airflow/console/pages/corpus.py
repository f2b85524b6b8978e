"""The crawled pages that the classifier is least certain of, for an analyst to correct."""

from typing import Annotated, get_args

from fastapi import APIRouter, Form, HTTPException, Request
from fastapi.responses import Response

from highstreet_airflow.console.rendering import redirect, render
from highstreet_airflow.console.visit import database
from highstreet_core.offers import PageClass
from highstreet_ml.pages.corpus import Corpus

router = APIRouter()


@router.get("/corpus")
def show_corpus(request: Request, shop: str = "") -> Response:
    corpus = Corpus(database())
    return render(
        request,
        "corpus.html",
        uncertain=corpus.least_certain(shop=shop or None),
        corrected=corpus.corrected(),
        counts=corpus.counts(),
        shops=corpus.shops(),
        shop=shop,
        classes=get_args(PageClass),
    )


@router.get("/corpus/{page}/screenshot")
def show_screenshot(page: str) -> Response:
    if jpeg := Corpus(database()).screenshot(page):
        return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
    raise HTTPException(404, "There is no such screenshot.")


@router.post("/corpus/{page}")
def correct(
    request: Request, page: str, label: Annotated[PageClass, Form()], shop: Annotated[str, Form()] = ""
) -> Response:
    Corpus(database()).correct(page, label, by=request.state.user_name)
    return redirect(request, "/corpus", shop=shop, done="saved")
