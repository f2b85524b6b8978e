"""The tracker as browsers get it."""

import gzip
from functools import cache

from rjsmin import jsmin

from highstreet_core.assets import asset_folder


@cache
def minified_tracker() -> bytes:
    source = (asset_folder("ingestion/tracker") / "tracker.js").read_text(encoding="utf-8")
    return str(jsmin(source)).encode()


@cache
def gzipped_tracker() -> bytes:
    return gzip.compress(minified_tracker(), compresslevel=9, mtime=0)
