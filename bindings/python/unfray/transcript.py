"""Conversations kept in Markdown as `:::ai` blocks: read, abridge, render and write them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Literal, TypedDict

from . import _native

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "SCRIPT",
    "STYLE",
    "Block",
    "Limits",
    "Version",
    "abridge",
    "add_version",
    "append",
    "parse",
    "render",
    "write",
]

STYLE: Final = _native.TRANSCRIPT_STYLE
"""The styles of rendered blocks, for a page that embeds a fragment."""

SCRIPT: Final = _native.TRANSCRIPT_SCRIPT
"""The script that adds search and the copy buttons, for a page that embeds a fragment."""


class Version(TypedDict):
    """One prompt and the reply to it. A field that its block leaves out is empty."""

    prompt: str
    model: str
    response: str


class _Placed(TypedDict):
    line: int


class Block(_Placed, total=False):
    """A block: its opener's `line`, counted from 1, and either `versions` or `error`.

    `note` is any text before the first field.
    """

    versions: list[Version]
    error: str
    note: str


class Limits(TypedDict, total=False):
    """How many lines stay in view. `None` turns a limit off."""

    prompt_lines: int | None
    """The first lines of a prompt: 10."""
    response_lines: int | None
    """The last lines of a response that has no interrupt: 10."""
    head_lines: int | None
    """The first lines of each of the model's parts of an interrupted response: 4."""
    tail_lines: int | None
    """The last lines of each of those parts: 8."""
    interrupt_lines: int | None
    """The first lines of each of the user's parts: 10."""


def parse(markdown: str) -> list[Block]:
    """Every block of a document, in order. An unreadable block does not stop the rest."""
    return _native.transcript_parse(markdown)


def abridge(text: str, field: Literal["prompt", "response"], **limits: Unpack[Limits]) -> str:
    """`text` with a line such as `*... (3 more lines)*` in place of each run of hidden lines."""
    return _native.transcript_abridge(text, field, limits)


def render(
    markdown: str,
    *,
    fragment: bool = False,
    title: str = "Transcript",
    abridge: bool = True,
    highlight: bool = True,
    remote_images: bool = False,
    **limits: Unpack[Limits],
) -> str:
    """A document as one self-contained HTML page, or with `fragment` as its body.

    Raw HTML stays text, and a remote image becomes a link unless `remote_images` is set.
    Without `abridge`, only the limits that are given apply. Raises `LimitError` past 16 MiB.
    """
    return _native.transcript_render(
        markdown, fragment, title, abridge, highlight, remote_images, limits
    )


def write(prompt: str, model: str = "", response: str = "") -> str:
    """One block, from which `parse` and any YAML parser give the text back unchanged."""
    return append("", prompt, model, response)


def append(markdown: str, prompt: str, model: str = "", response: str = "") -> str:
    """`markdown` and then a new block. A block or code fence left open is closed first."""
    return _native.transcript_append(markdown, prompt, model, response)


def add_version(markdown: str, line: int, prompt: str, model: str = "", response: str = "") -> str:
    """`markdown` with one more version in the block that opens on `line`, counted from 1.

    Raises `NotFoundError` if no block opens there, and `InvalidError` if it is unreadable.
    """
    return _native.transcript_add_version(markdown, line, prompt, model, response)
