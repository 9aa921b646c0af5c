"""What a caller's type has against a value, with the path to the part at fault."""

import json
from typing import Any

from ._errors import InvalidError

Step = str | int
_MOST_FAULTS = 5


class Objection(Exception):
    """Passes up through the converters, each of which puts its step in front of the paths."""

    def __init__(self, cause: Exception, faults: list[tuple[list[Step], str]]) -> None:
        self.cause, self.faults = cause, faults

    def to_error(self) -> InvalidError:
        said = [f"at ${''.join(map(_written, path))}: {what}" for path, what in self.faults]
        more = [f"and {len(said) - _MOST_FAULTS} more"] * (len(said) > _MOST_FAULTS)
        return InvalidError("; ".join(said[:_MOST_FAULTS] + more))


def objection(error: Exception, *steps: Step) -> Objection:
    """`error`, which came from the part of a value at `steps`."""
    if not isinstance(error, Objection):
        # The message of a KeyError, say, means nothing without the name.
        is_meant = isinstance(error, ValueError | AssertionError) and str(error)
        error = Objection(error, [([], str(error) if is_meant else repr(error))])
    for path, _ in error.faults:
        path[:0] = steps
    return error


def excerpt(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 50 else f"{text[:48]}…"


def _written(step: Step) -> str:
    if isinstance(step, str) and step.replace("_", "a").isalnum() and len(step) < 64:
        return f".{step}"
    return f"[{excerpt(step)}]"
