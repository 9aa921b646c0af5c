"""The layer between a program and a language model: the right value or a clear error."""

import importlib
from typing import TYPE_CHECKING

from . import transcript
from ._errors import ExtractError, InvalidError, LimitError, NotFoundError, TruncatedError
from ._native import Extractor, __version__, extract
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
    "ExtractError",
    "Extractor",
    "InvalidError",
    "LimitError",
    "NotFoundError",
    "Repair",
    "Report",
    "TruncatedError",
    "__version__",
    "context",
    "extract",
    "transcript",
]
