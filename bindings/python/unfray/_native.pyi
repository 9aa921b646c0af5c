from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator, Mapping
from typing import Any, Generic, Literal, TypeAlias, TypeVar, overload

from ._answer import Answer
from ._errors import ExtractError
from ._follow import Delta, Update
from ._merge import Edit, Open, Seam
from ._report import Report
from .transcript import Block, Limits

__version__: str

_T = TypeVar("_T")
_Format: TypeAlias = Literal["auto", "json", "yaml"]
# The text, or a provider's response as a dict or as its SDK's object.
_Reply: TypeAlias = str | Mapping[str, Any] | object
_MergeFormat: TypeAlias = Literal["auto", "markdown", "json", "csv", "yaml", "text"]

def cli(args: list[str]) -> int: ...
def merge(
    chunks: Iterable[_Reply | None],
    format: _MergeFormat = "auto",
    *,
    schema: Mapping[str, Any] | object = None,
    finish_reason: str | None = None,
) -> Merged: ...
def open_at_end(text: str, format: _MergeFormat = "auto") -> list[Open]: ...

class Merged:
    @property
    def text(self) -> str: ...
    @property
    def reply(self) -> str: ...
    @property
    def format(self) -> _MergeFormat: ...
    @property
    def complete(self) -> bool: ...
    @property
    def open(self) -> list[Open]: ...
    @property
    def chunk_sizes(self) -> list[int]: ...
    @property
    def seams(self) -> list[Seam]: ...
    @property
    def value(self) -> Any: ...

class Merger:
    def __init__(
        self, format: _MergeFormat = "auto", *, schema: Mapping[str, Any] | object = None
    ) -> None: ...
    def push(self, chunk: _Reply | None) -> Edit: ...
    def feed(self, delta: str | None) -> Edit: ...
    def end_chunk(self) -> Edit: ...
    def finish(self, finish_reason: str | None = None) -> tuple[Edit, Merged]: ...
    @property
    def text(self) -> str: ...
    @property
    def reply(self) -> str: ...
    @property
    def open(self) -> list[Open]: ...

class Exchange:
    def __init__(
        self,
        options: str,
        messages: list[Any],
        images: list[bytes | str],
        schema: object,
        params: str | None,
        keys: list[str],
    ) -> None: ...
    def answer(self) -> Answer[Any] | None: ...
    def reject(self, why: str) -> None: ...
    def censored(self, text: str) -> str | None: ...
    def request(self) -> dict[str, Any] | None: ...
    def receive(self, response: object) -> bool: ...
    def feed(self, event: object) -> bool: ...
    def feed_text(self, text: str, reason: str | None) -> bool: ...
    def end(self, has_reasons: bool) -> None: ...
    def fail(self, why: str, is_connection: bool) -> None: ...
    def update(self) -> tuple[str, bool, Any] | None: ...
    def give_up(self) -> tuple[Answer[Any], bool]: ...

class Schema:
    def __init__(
        self,
        json: str,
        convert: Callable[[Any], Any] | None = None,
        opened: str | None = None,
        is_unguided: bool = False,
        keeps_digits: bool = False,
    ) -> None: ...

def describe_rule(rule: str) -> str | None: ...
@overload
def extract(
    text: _Reply,
    schema: type[_T],
    *,
    format: _Format = "auto",
    partial: Literal[False] = False,
    strict: bool = False,
    all: Literal[False] = False,
    finish_reason: str | None = None,
) -> _T: ...
@overload
def extract(
    text: _Reply,
    schema: type[_T],
    *,
    format: _Format = "auto",
    partial: Literal[False] = False,
    strict: bool = False,
    all: Literal[True],
    finish_reason: str | None = None,
) -> list[_T]: ...
@overload
def extract(
    text: _Reply,
    schema: Mapping[str, Any] | object = None,
    *,
    format: _Format = "auto",
    partial: bool = False,
    strict: bool = False,
    all: bool = False,
    finish_reason: str | None = None,
) -> Any: ...

class Extractor(Generic[_T]):
    @overload
    def __init__(
        self,
        schema: type[_T],
        *,
        format: _Format = "auto",
        partial: Literal[False] = False,
        strict: bool = False,
        all: Literal[False] = False,
        finish_reason: str | None = None,
    ) -> None: ...
    @overload
    def __init__(
        self: Extractor[Any],
        schema: Mapping[str, Any] | object = None,
        *,
        format: _Format = "auto",
        partial: bool = False,
        strict: bool = False,
        all: bool = False,
        finish_reason: str | None = None,
    ) -> None: ...
    def extract(self, text: _Reply, *, finish_reason: str | None = None) -> _T: ...
    def report(self, text: _Reply, *, finish_reason: str | None = None) -> Report[_T]: ...
    def stream(self, *, items: str | None = None) -> Stream[_T]: ...
    def extract_many(
        self, texts: Iterable[_Reply], *, finish_reasons: Iterable[str | None] | None = None
    ) -> list[_T | ExtractError]: ...
    def report_many(
        self, texts: Iterable[_Reply], *, finish_reasons: Iterable[str | None] | None = None
    ) -> list[Report[_T] | ExtractError]: ...

@overload
def extract_many(
    texts: Iterable[_Reply],
    schema: type[_T],
    *,
    format: _Format = "auto",
    partial: Literal[False] = False,
    strict: bool = False,
    all: Literal[False] = False,
    finish_reason: str | None = None,
    finish_reasons: Iterable[str | None] | None = None,
) -> list[_T | ExtractError]: ...
@overload
def extract_many(
    texts: Iterable[_Reply],
    schema: type[_T],
    *,
    format: _Format = "auto",
    partial: Literal[False] = False,
    strict: bool = False,
    all: Literal[True],
    finish_reason: str | None = None,
    finish_reasons: Iterable[str | None] | None = None,
) -> list[list[_T] | ExtractError]: ...
@overload
def extract_many(
    texts: Iterable[_Reply],
    schema: Mapping[str, Any] | object = None,
    *,
    format: _Format = "auto",
    partial: bool = False,
    strict: bool = False,
    all: bool = False,
    finish_reason: str | None = None,
    finish_reasons: Iterable[str | None] | None = None,
) -> list[Any]: ...
def json_rows(
    extractor: Extractor[Any], texts: Iterable[_Reply], finish_reasons: Iterable[str | None] | None
) -> list[tuple[str, bool, list[str]] | ExtractError]: ...

class Stream(Generic[_T]):
    @property
    def value(self) -> Any: ...
    @property
    def reset(self) -> bool: ...
    def feed(self, delta: Delta, /) -> bool: ...
    def snapshot(self) -> Any: ...
    def take_items(self) -> list[Any]: ...
    def finish(self, finish_reason: str | None = None) -> _T: ...
    def report(self, finish_reason: str | None = None) -> Report[_T]: ...
    def follow(
        self, deltas: Iterable[Delta], *, finish_reason: str | None = None
    ) -> Iterator[Update]: ...
    def afollow(
        self, deltas: AsyncIterable[Delta], *, finish_reason: str | None = None
    ) -> AsyncIterator[Update]: ...

TRANSCRIPT_STYLE: str
TRANSCRIPT_SCRIPT: str

def transcript_parse(markdown: str) -> list[Block]: ...
def transcript_abridge(text: str, field: str, given: Limits) -> str: ...
def transcript_render(
    markdown: str,
    fragment: bool,
    title: str,
    abridge: bool,
    highlight: bool,
    remote_images: bool,
    given: Limits,
) -> str: ...
def transcript_append(markdown: str, prompt: str, model: str, response: str) -> str: ...
def transcript_add_version(
    markdown: str, line: int, prompt: str, model: str, response: str
) -> str: ...

class ContextProfile:
    def __init__(self, source: str | None) -> None: ...
    def schema_text(self) -> str: ...
    def reply_schema(self) -> str: ...
    def lookup_tool(self, name: str) -> str: ...

class ContextPrompt:
    def json(self) -> str: ...
    def messages(self, name: str) -> str: ...

class ContextDocument:
    def __init__(
        self, update: bytes, profile: ContextProfile, roots: list[tuple[str, str]]
    ) -> None: ...
    def serialize(self) -> str: ...
    def lookup(self, id: str, count: int) -> str: ...
    def assemble(
        self,
        request: str,
        selection: str,
        build: str,
        screenshot: tuple[bytes, int] | None,
        budget: int | None,
        count_tokens: Callable[[str], int] | None,
    ) -> ContextPrompt: ...
    def apply(
        self, reply: object, view: str | None, finish_reason: str | None
    ) -> tuple[bytes, str]: ...
