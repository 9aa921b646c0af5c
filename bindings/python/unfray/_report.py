"""A value, and how it was come by."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
Span = tuple[int, int]


class Repair(NamedTuple):
    """One use of a repair rule, such as `trailing-comma`, on a slice of the reply."""

    rule: str
    span: Span


@dataclass(frozen=True)
class Report(Generic[T]):
    """What `Extractor.report` found."""

    value: T
    complete: bool
    """Whether the value is whole, and so validated. Only `partial` lets through one that is not."""
    format: str
    """`json` or `yaml`."""
    span: Span
    """The slice of the reply that holds the value."""
    repairs: list[Repair]


def make(
    value: T, complete: bool, format: str, span: Span, repairs: list[tuple[str, Span]]
) -> Report[T]:
    return Report(value, complete, format, span, list(map(Repair._make, repairs)))
