import asyncio

import httpx
from fastapi import FastAPI

from highstreet_airflow.console.forms import MAX_FIELDS, Form


def test_a_form_past_the_limit_is_refused_whole():
    app = FastAPI()

    @app.post("/")
    def count(form: Form) -> int:
        return len(form.all("row"))

    def post(fields):
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app))
        return asyncio.run(client.post("http://console/", data={"row": ["x"] * fields}))

    assert (post(MAX_FIELDS).json(), post(MAX_FIELDS + 1).status_code) == (MAX_FIELDS, 400)
