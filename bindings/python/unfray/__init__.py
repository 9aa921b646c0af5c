"""The layer between a program and a language model: the right value or a clear error."""

from ._errors import ExtractError, InvalidError, LimitError, NotFoundError, TruncatedError
from ._native import (
    Extractor,
    Merged,
    Merger,
    Stream,
    __version__,
    describe_rule,
    extract,
    extract_many,
    merge,
    open_at_end,
)

# Importing `typing` or `dataclasses` takes longer than all the above, so the rest loads on use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import context, transcript
    from ._answer import Answer, AskError, AskUpdate, Failure, Round, Usage
    from ._ask import ask, ask_async, ask_stream, ask_stream_async
    from ._follow import Update
    from ._merge import Edit, Open, Seam
    from ._report import Repair, Report
else:
    _HOMES = {
        "_answer": ("Answer", "AskError", "AskUpdate", "Failure", "Round", "Usage"),
        "_ask": ("ask", "ask_async", "ask_stream", "ask_stream_async"),
        "_follow": ("Update",),
        "_merge": ("Edit", "Open", "Seam"),
        "_report": ("Repair", "Report"),
    }

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module 'unfray' has no attribute {name!r}")
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"unfray.{home}"), name))
        return import_module(f"unfray.{name}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Answer",
    "AskError",
    "AskUpdate",
    "Edit",
    "ExtractError",
    "Extractor",
    "Failure",
    "InvalidError",
    "LimitError",
    "Merged",
    "Merger",
    "NotFoundError",
    "Open",
    "Repair",
    "Report",
    "Round",
    "Seam",
    "Stream",
    "TruncatedError",
    "Update",
    "Usage",
    "__version__",
    "ask",
    "ask_async",
    "ask_stream",
    "ask_stream_async",
    "context",
    "describe_rule",
    "extract",
    "extract_many",
    "merge",
    "open_at_end",
    "transcript",
]
