"""Driving a stream from an iterable of deltas."""

from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ._errors import InvalidError
from ._native import Stream

# Text, UTF-8, an event of a provider's stream, or None.
Delta = object


@dataclass(slots=True)
class Update:
    """A stream's state after a delta that changed it, or after its end."""

    value: Any
    """The live value, which later deltas edit in place; when `done`, what `finish` gives."""
    reset: bool
    """Something that showed before was taken back."""
    items: list[Any]
    """The items that have just finished, if the stream was given a path."""
    done: bool


def follow(
    stream: Stream[Any], deltas: Iterable[Delta], finish_reason: str | None
) -> Iterator[Update]:
    for delta in deltas:
        if update := _fed(stream, delta):
            yield update
    yield Update(stream.finish(finish_reason), False, _items(stream), True)


async def afollow(
    stream: Stream[Any], deltas: AsyncIterable[Delta], finish_reason: str | None
) -> AsyncIterator[Update]:
    async for delta in deltas:
        if update := _fed(stream, delta):
            yield update
    yield Update(stream.finish(finish_reason), False, _items(stream), True)


def _fed(stream: Stream[Any], delta: Delta) -> Update | None:
    # A closer finishes an item without changing the value.
    changed, items = stream.feed(delta), _items(stream)
    return Update(stream.value, stream.reset, items, False) if changed or items else None


def _items(stream: Stream[Any]) -> list[Any]:
    # A later candidate may still replace a refused item; if none does, `finish` raises.
    with suppress(InvalidError):
        return stream.take_items()
    return []
