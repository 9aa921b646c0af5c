"""The layer between a program and a language model: the right value or a clear error."""

import importlib
from typing import TYPE_CHECKING

from . import transcript
from ._errors import ExtractError, InvalidError, LimitError, NotFoundError, TruncatedError
from ._follow import Update
from ._merge import Edit, Open, Seam
from ._native import (
    Extractor,
    Merged,
    Merger,
    Stream,
    __version__,
    extract,
    extract_many,
    merge,
    open_at_end,
)
from ._report import Repair, Report

if TYPE_CHECKING:
    from . import context
    from ._answer import Answer, AskError, AskUpdate, Round, Usage
    from ._ask import ask, ask_async, ask_stream, ask_stream_async
else:

    def __getattr__(name: str) -> object:
        """Loads `context` and `ask` on first use, which keeps `import unfray` quick."""
        if name not in __all__:
            raise AttributeError(f"module 'unfray' has no attribute {name!r}")
        if name == "context":
            return importlib.import_module(".context", __name__)
        module = importlib.import_module(
            "._ask" if name.startswith("ask") else "._answer", __name__
        )
        return globals().setdefault(name, getattr(module, name))


__all__ = [
    "Answer",
    "AskError",
    "AskUpdate",
    "Edit",
    "ExtractError",
    "Extractor",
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
    "extract",
    "extract_many",
    "merge",
    "open_at_end",
    "transcript",
]
