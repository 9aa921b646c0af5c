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
else:

    def __getattr__(name: str) -> object:
        """Loads `unfray.context` on first use, which keeps `import unfray` quick."""
        if name != "context":
            raise AttributeError(f"module 'unfray' has no attribute {name!r}")
        return importlib.import_module(".context", __name__)


__all__ = [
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
    "Seam",
    "Stream",
    "TruncatedError",
    "Update",
    "__version__",
    "context",
    "extract",
    "extract_many",
    "merge",
    "open_at_end",
    "transcript",
]
