"""Refusals: one class for each kind."""

from __future__ import annotations

TYPE_CHECKING = False  # See `__init__`.
if TYPE_CHECKING:
    from typing import Any, ClassVar


class ExtractError(ValueError):
    """An input was refused. The message says what is wrong and where."""

    kind: ClassVar[str]
    """`truncated`, `not_found`, `invalid` or `limit`."""

    def __init__(
        self, message: str, span: tuple[int, int] | None = None, partial: Any = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        """The slice of the reply that is at fault."""
        self.partial = partial
        """What a truncated reply holds so far, as plain data."""


class TruncatedError(ExtractError):
    """The reply ends inside its value, or the model left data out."""

    kind = "truncated"


class NotFoundError(ExtractError):
    """The reply holds no data."""

    kind = "not_found"


class InvalidError(ExtractError):
    """The data has no single reading, or does not satisfy the schema."""

    kind = "invalid"


class LimitError(ExtractError):
    """The input is past a limit on size, nesting or alias expansion."""

    kind = "limit"


_CLASSES = {error.kind: error for error in ExtractError.__subclasses__()}


def of_kind(kind: str, message: str, span: tuple[int, int] | None, partial: Any) -> ExtractError:
    return _CLASSES[kind](message, span, partial)
