"""What the graph exports for one site. Keys are those of `highstreet_core.keys`."""

import msgspec
import pyarrow as pa

from highstreet_core.events import Element

# Facts. A session's order is by clock_ms, counter and id, as in its NEXT chain.
EVENTS = pa.schema(
    [
        ("key", pa.int64()),
        ("id", pa.string()),
        ("user", pa.int64()),
        ("session", pa.int64()),
        ("time", pa.timestamp("us", tz="UTC")),
        ("clock_ms", pa.int64()),
        ("counter", pa.int64()),
        ("type", pa.string()),
        ("device", pa.string()),
        ("page", pa.int64()),
        ("element", pa.int64()),
        ("signature", pa.int64()),  # of the element and its ancestors; the same on every page
        ("rank", pa.int32()),
        ("x", pa.int32()),
        ("y", pa.int32()),
        ("target_left", pa.int32()),
        ("target_top", pa.int32()),
        ("width", pa.int32()),
        ("height", pa.int32()),
        ("viewport_width", pa.int32()),
        ("viewport_height", pa.int32()),
        ("scroll_percent", pa.int32()),
        ("dead", pa.bool_()),
        ("name", pa.string()),
        ("value", pa.decimal128(18, 4)),
        ("currency", pa.string()),
        ("sku", pa.string()),
        ("referrer", pa.string()),
        ("utm_source", pa.string()),
        ("utm_medium", pa.string()),
        ("utm_campaign", pa.string()),
        ("utm_term", pa.string()),
        ("utm_content", pa.string()),
    ]
)

PAGES = pa.schema(
    [
        ("page", pa.int64()),
        ("address", pa.string()),
        ("page_type", pa.string()),
        ("tags", pa.list_(pa.string())),
    ]
)

# One row for each page type and signature that was an event's target.
SIGNATURES = pa.schema(
    [
        ("page_type", pa.string()),
        ("signature", pa.int64()),
        ("chain", pa.string()),  # JSON: a list of `Element` signatures, target first, as `Selector.matches` takes it
        ("label", pa.int64()),  # changes when groups join
        ("selector", pa.string()),  # the label in full, from body down
        ("title", pa.string()),  # the end of the selector, short enough for a chart
    ]
)
read_chain = msgspec.json.Decoder(list[Element]).decode
