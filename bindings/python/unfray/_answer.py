"""What came of asking."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ._errors import InvalidError, LimitError, NotFoundError, TruncatedError
from ._merge import Seam
from ._report import Repair, Span

T = TypeVar("T")
Tokens = tuple[int | None, int | None]


@dataclass(frozen=True, slots=True)
class Usage:
    """Token counts, where the provider gives them."""

    input_tokens: int | None
    output_tokens: int | None


@dataclass(frozen=True, slots=True)
class Round:
    """One call to the model."""

    purpose: str
    """`ask`, `continue` or `reask`."""
    text: str
    """The text as it was received."""
    finish_reason: str | None
    usage: Usage
    error: str | None
    """What broke the call off, or what was wrong with the data that it completed."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Why an answer is not whole."""

    kind: str
    message: str


@dataclass(frozen=True)
class Answer(Generic[T]):
    """A reply, and how it was come by."""

    value: T
    """The data, or `None` if none was asked for. Unless `complete` it is plain, and may be cut."""
    text: str
    """The last reply, merged. Repairs and seams point into it."""
    repairs: list[Repair]
    seams: list[Seam]
    rounds: list[Round]
    usage: Usage
    """The tokens of all rounds."""
    error: Failure | None

    @property
    def complete(self) -> bool:
        """Whether the reply is whole, and its data valid."""
        return self.error is None

    def __str__(self) -> str:
        return self.text


@dataclass(slots=True)
class AskUpdate(Generic[T]):
    """One step of a stream."""

    delta: str
    """What to add to the text that was shown; after a reset, what to show in its place."""
    reset: bool
    """Whether a restart or a re-ask took back something that was shown."""
    value: Any
    """The data so far, which later updates change in place. In the last update it is final."""
    answer: Answer[T] | None
    """The result, in the last update."""

    @property
    def done(self) -> bool:
        """Whether this is the last update."""
        return self.answer is not None


class AskError(Exception):
    """There is no whole, valid answer. If the reply is at fault, this is an `ExtractError` too."""

    def __init__(self, answer: Answer[Any]) -> None:
        failure = answer.error or Failure("", "")
        super().__init__(failure.message)
        self.message = failure.message
        self.kind: str = failure.kind
        self.answer = answer
        """All that was received."""
        self.partial = answer.value

    def __reduce__(self) -> tuple[Any, ...]:
        return error_of, (self.answer,)


_CLASSES = {
    base.kind: type("AskError", (AskError, base), {"__module__": "unfray"})
    for base in (TruncatedError, NotFoundError, InvalidError, LimitError)
}


def error_of(answer: Answer[Any]) -> AskError:
    error: AskError = _CLASSES.get(answer.error.kind if answer.error else "", AskError)(answer)
    return error


def make(
    value: T,
    text: str,
    repairs: list[tuple[str, Span]],
    seams: list[Seam],
    rounds: list[tuple[str, str, str | None, Tokens, str | None]],
    usage: Tokens,
    failure: tuple[str, str] | None,
) -> Answer[T]:
    return Answer(
        value,
        text,
        list(map(Repair._make, repairs)),
        seams,
        [Round(why, said, end, Usage(*tokens), error) for why, said, end, tokens, error in rounds],
        Usage(*usage),
        Failure(*failure) if failure else None,
    )
