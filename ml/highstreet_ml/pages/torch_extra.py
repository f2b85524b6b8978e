"""Whether networks can be trained here."""

from importlib.util import find_spec


def missing_for_networks() -> str | None:
    """What to tell the user if they cannot. It imports nothing."""
    missing = [name for name in ("torch", "pytorch_lightning", "onnx") if find_spec(name) is None]
    return f"training a network needs {missing[0]}: install highstreet[train]" if missing else None
