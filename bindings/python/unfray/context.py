"""A Yjs document as a prompt that fits a budget, and the model's reply as a safe edit."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, TypedDict

from . import _native

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Change",
    "Document",
    "Edit",
    "Part",
    "Profile",
    "Prompt",
    "Screenshot",
    "Shrunk",
    "View",
    "apply",
    "assemble",
    "lookup",
    "serialize",
]

_Provider: TypeAlias = Literal["openai", "openai-responses", "anthropic", "gemini"]
_Selected: TypeAlias = str | Mapping[str, Any]


class _LiveDocument(Protocol):
    def get_update(self) -> bytes: ...


_Update: TypeAlias = bytes | bytearray | memoryview | _LiveDocument
_ProfileSource: TypeAlias = str | Mapping[str, Any] | os.PathLike[str] | None


class View(TypedDict):
    """What a model was shown. It is plain JSON: store it between the prompt and the reply."""

    version: int
    xml: str
    handles: str


class Part(TypedDict):
    """One part of a prompt: system, schema, document, selection, build, screenshot or request."""

    name: str
    text: str


class Shrunk(TypedDict):
    """The elements shown as one line or in part, and the number that are only counted."""

    stubs: list[str]
    clipped: list[str]
    omitted: int


class Screenshot(TypedDict):
    """The scaled image as a data URL, and what it costs."""

    url: str
    width: int
    height: int
    tokens: int


class Change(TypedDict):
    """One thing that an edit does."""

    type: Literal["modify", "add", "remove", "reorder"]
    id: str
    description: str


class _Situation(TypedDict, total=False):
    selection: _Selected | Sequence[_Selected] | None
    build: Mapping[str, Any] | None
    screenshot: bytes | str | None
    screenshot_size: Literal[1024, 512]
    budget: int | None
    count_tokens: Callable[[str], int] | None


@dataclass(frozen=True)
class Prompt:
    """A prompt, and the record of how it was made."""

    text: str
    tokens: int
    """The tokens of the text and the screenshot."""
    parts: list[Part]
    shrunk: Shrunk
    screenshot: Screenshot | None
    view: View
    """What the model is shown. Pass it to `apply` with the reply."""
    _core: _native.ContextPrompt = field(repr=False, compare=False)

    def messages(self, provider: _Provider = "openai") -> dict[str, Any]:
        """The fields of a request to `provider` that hold this prompt, screenshot included."""
        fields: dict[str, Any] = json.loads(self._core.messages(provider))
        return fields


@dataclass(frozen=True)
class Edit:
    """A valid edit, which has not touched the live document yet."""

    update: bytes
    """The Yjs update that makes the whole edit, and nothing else."""
    changes: list[Change]
    notes: list[str]
    """What the reply left out but the edit keeps."""
    preview: str
    """The changes and the notes for a person to approve, one a line."""


class Profile:
    """What an app's documents may hold: `"cad"`, YAML or JSON text, a dict, or a `Path`.

    With no source, any element is allowed.
    """

    def __init__(self, source: _ProfileSource = None) -> None:
        if isinstance(source, os.PathLike):
            with open(source, encoding="utf-8") as file:
                source = file.read()
        self._core = _native.ContextProfile(None if source is None else _as_text(source))

    def schema_text(self) -> str:
        """The element types and their rules in words, as the prompt gives them."""
        return self._core.schema_text()

    def reply_schema(self) -> dict[str, Any]:
        """The JSON Schema of a list of changes."""
        schema: dict[str, Any] = json.loads(self._core.reply_schema())
        return schema

    def lookup_tool(self, provider: _Provider = "openai") -> dict[str, Any]:
        """The tool that `Document.lookup` answers, as one of the `tools` of a request."""
        tool: dict[str, Any] = json.loads(self._core.lookup_tool(provider))
        return tool


class Document:
    """A Yjs document at one moment, from its whole update or from a `pycrdt.Doc`.

    Raises an `ExtractError` if the update is damaged or incomplete.
    """

    def __init__(self, update: _Update, profile: Profile | _ProfileSource = None) -> None:
        self.profile = profile if isinstance(profile, Profile) else Profile(profile)
        roots = []
        if hasattr(update, "get_update"):
            # An update does not tell the types of empty roots.
            roots = [(name, type(root).__name__) for name, root in getattr(update, "items", list)()]
            update = update.get_update()
        if not isinstance(update, bytes | bytearray | memoryview):
            is_path = isinstance(update, str | os.PathLike)
            advice = "; for a file, pass Path(...).read_bytes()" if is_path else ""
            raise TypeError(
                "the document must be a pycrdt.Doc or its update as bytes, "
                f"not {type(update).__name__}{advice}"
            )
        self._core = _native.ContextDocument(bytes(update), self.profile._core, roots)

    def serialize(self) -> str:
        """The document as XML if it has an XML fragment, and else as JSON."""
        return self._core.serialize()

    def lookup(self, id: str, count: int = 1) -> str:
        """The XML of the element with this id or `_key`, and of the next, `count` in all."""
        return self._core.lookup(id, count)

    def assemble(
        self,
        prompt: str,
        *,
        selection: _Selected | Sequence[_Selected] | None = None,
        build: Mapping[str, Any] | None = None,
        screenshot: bytes | str | None = None,
        screenshot_size: Literal[1024, 512] = 1024,
        budget: int | None = None,
        count_tokens: Callable[[str], int] | None = None,
    ) -> Prompt:
        """The whole prompt for the user's request, within `budget` tokens.

        `screenshot` is an image file's bytes or a data URL. Tokens are o200k's, unless
        `count_tokens` counts them. Raises a `LimitError` if the essentials do not fit.
        """
        image = screenshot.encode() if isinstance(screenshot, str) else screenshot
        scaled = None if image is None else (image, screenshot_size)
        core = self._core.assemble(
            prompt, _as_json(selection), _as_json(build), scaled, budget, count_tokens
        )
        return Prompt(**json.loads(core.json()), _core=core)

    def apply(
        self, reply: object, *, view: View | str | None = None, finish_reason: str | None = None
    ) -> Edit:
        """The edit in `reply`, which is text or a provider's response. It is all or nothing.

        Without `view`, leaving something out never deletes it. Raises an `ExtractError`, worded
        for the model, if the reply is cut or the edit is not valid.
        """
        shown = None if view is None else _as_text(view)
        update, rest = self._core.apply(reply, shown, finish_reason)
        return Edit(update, **json.loads(rest))


def _as_text(source: str | Mapping[str, Any]) -> str:
    return source if isinstance(source, str) else _as_json(source)


def _as_json(value: object) -> str:
    return json.dumps(value, allow_nan=False)


def serialize(update: _Update, *, profile: Profile | _ProfileSource = None) -> str:
    """`Document(update, profile).serialize()`."""
    return Document(update, profile).serialize()


def lookup(
    update: _Update, id: str, count: int = 1, *, profile: Profile | _ProfileSource = None
) -> str:
    """`Document(update, profile).lookup(id, count)`."""
    return Document(update, profile).lookup(id, count)


def assemble(
    update: _Update,
    prompt: str,
    *,
    profile: Profile | _ProfileSource = None,
    **situation: Unpack[_Situation],
) -> Prompt:
    """`Document(update, profile).assemble(prompt, ...)`."""
    return Document(update, profile).assemble(prompt, **situation)


def apply(
    update: _Update,
    reply: object,
    *,
    profile: Profile | _ProfileSource = None,
    view: View | str | None = None,
    finish_reason: str | None = None,
) -> Edit:
    """`Document(update, profile).apply(reply, ...)`."""
    return Document(update, profile).apply(reply, view=view, finish_reason=finish_reason)
