"""The one error that is shown to people instead of a traceback."""

from pydantic import ValidationError


class UserError(Exception):
    """Something the user can put right. The message is one line that names the cause."""


def describe_invalid(error: ValidationError) -> str:
    """Pydantic's findings on one line, each with its place."""
    findings = []
    for finding in error.errors():
        place = ".".join(str(part) for part in finding["loc"])
        cause = "unknown key" if finding["type"] == "extra_forbidden" else finding["msg"]
        cause = cause.removeprefix("Value error, ")
        findings.append(f"{place}: {cause}" if place else cause)
    return "; ".join(findings)
