"""Extraction on Spark. Each worker needs unfray, pandas and pyarrow."""

from collections.abc import Iterator
from typing import Any

import pandas
from pyspark.sql import Column, functions

from ._errors import ExtractError
from ._native import Extractor, json_rows

_TYPE = (
    "value string, complete boolean, repairs array<string>, "
    "error struct<kind: string, message: string>"
)


def extract(
    replies: Column | str,
    schema: Any = None,
    *,
    finish_reasons: Column | str | None = None,
    **options: Any,
) -> Column:
    """A struct for each reply: `value` as JSON text, `complete`, `repairs` and `error`.

    A refused reply has only an `error`, so it never fails the job. `schema` and `options` are
    those of `unfray.Extractor`; `finish_reasons` is a column of the provider's words.
    """
    # Made here, so that a bad schema fails at once. A task compiles it again when it unpickles it.
    extractor = Extractor(schema, **options)

    def frames(
        batches: Iterator[tuple[pandas.Series, pandas.Series]],
    ) -> Iterator[pandas.DataFrame]:
        for texts, reasons in batches:
            rows = map(_row, json_rows(extractor, texts.tolist(), reasons.tolist()))
            columns = ["value", "complete", "repairs", "error"]
            yield pandas.DataFrame(list(rows), columns=columns, dtype=object)

    reasons = functions.lit(None).cast("string") if finish_reasons is None else finish_reasons
    udf: Any = functions.pandas_udf
    column: Column = udf(frames, _TYPE)(replies, reasons)
    return column.alias("extracted")


def _row(result: tuple[str, bool, list[str]] | ExtractError) -> tuple[Any, ...]:
    if isinstance(result, ExtractError):
        return None, None, None, {"kind": result.kind, "message": result.message}
    return *result, None
