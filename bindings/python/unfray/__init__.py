"""The layer between a program and a language model: the right value or a clear error."""

from . import transcript
from ._errors import ExtractError, InvalidError, LimitError, NotFoundError, TruncatedError
from ._native import Extractor, __version__, extract
from ._report import Repair, Report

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
    "extract",
    "transcript",
]
