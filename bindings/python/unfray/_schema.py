"""Compiling a schema once, however often it is passed."""

import json
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any, NoReturn

from ._native import Schema

_MOST = 256
# By identity, with a copy that shows whether the dict has been changed since.
_recent: dict[int, tuple[Any, Schema]] = {}


def compiled(schema: Any) -> Schema:
    """The compiled form of a JSON Schema or of a type."""
    if not isinstance(schema, dict | bool):
        return _of_type(schema) if _is_hashable(schema) else _of_type.__wrapped__(schema)
    known = _recent.get(id(schema))
    if known is None or known[0] != schema:
        if len(_recent) >= _MOST:
            _recent.clear()
        text = json.dumps(schema, default=_refuse)
        known = _recent[id(schema)] = (json.loads(text), _of_json(text))
    return known[1]


def item_converter(schema: Any, path: tuple[str, ...]) -> Callable[[Any], Any] | None:
    """What makes instances of the items of the list at `path`, if `schema` is a type."""
    if isinstance(schema, dict | bool | None):
        return None
    return (_item_converter if _is_hashable(schema) else _item_converter.__wrapped__)(schema, path)


def _is_hashable(annotation: Any) -> bool:
    try:
        hash(annotation)
    except TypeError:
        return False
    return True


def _refuse(part: Any) -> NoReturn:
    raise TypeError(
        f"a dict is read as a JSON Schema, which cannot hold {part!r}; to describe an object with "
        "types, use a TypedDict, a dataclass or a pydantic model"
    )


@lru_cache(_MOST)
def _item_converter(annotation: Any, path: tuple[str, ...]) -> Callable[[Any], Any]:
    from ._types import Describer, part

    return Describer().root(reduce(part, [*path, "0"], annotation))[1]


@lru_cache(_MOST)
def _of_json(text: str) -> Schema:
    return Schema(text)


@lru_cache(_MOST)
def _of_type(annotation: Any) -> Schema:
    from ._types import Describer

    describer = Describer()
    plain, convert = describer.root(annotation)
    if not describer.has_pydantic:
        return Schema(json.dumps(plain), convert)
    opener = Describer(is_open=True)
    opened, convert = opener.root(annotation)
    return Schema(
        json.dumps(plain), convert, json.dumps(opened), opener.is_unguided, opener.has_decimal
    )
