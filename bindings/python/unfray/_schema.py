"""Compiling a schema once, however often it is passed."""

import json
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any

from ._native import Schema

_MOST = 256
# By identity, with a copy that shows whether the dict has been changed since.
_recent: dict[int, tuple[Any, Schema]] = {}


def compiled(schema: Any) -> Schema:
    """The compiled form of a JSON Schema or of a type."""
    if not isinstance(schema, dict | bool):
        return _of_type(schema)
    known = _recent.get(id(schema))
    if known is None or known[0] != schema:
        if len(_recent) >= _MOST:
            _recent.clear()
        text = json.dumps(schema)
        known = _recent[id(schema)] = (json.loads(text), _of_json(text))
    return known[1]


def item_converter(schema: Any, path: str) -> Callable[[Any], Any] | None:
    """What makes instances of the items of the list at `path`, if `schema` is a type."""
    return None if isinstance(schema, dict | bool | None) else _item_converter(schema, path)


@lru_cache(_MOST)
def _item_converter(annotation: Any, path: str) -> Callable[[Any], Any]:
    from ._types import describe, part

    return describe(reduce(part, [*filter(None, path.split(".")), "0"], annotation))[1]


@lru_cache(_MOST)
def _of_json(text: str) -> Schema:
    return Schema(text, None)


@lru_cache(_MOST)
def _of_type(annotation: Any) -> Schema:
    from ._types import describe

    schema, convert = describe(annotation)
    return Schema(json.dumps(schema), convert)
