"""What the jobs on whole replies share."""

import json
import tempfile
from pathlib import Path
from typing import Any

from measure import Options, Row, binary, json_of, usage
from workloads import STATES, generate

SIZES = {"1k": "1 KB", "100k": "100 KB", "5m": "5 MB"}


def _object(optional: str = "", **properties: Any) -> dict[str, Any]:
    required = [key for key in properties if key != optional]
    return {"type": "object", "properties": properties, "required": required}


_TEXT, _INTEGER = {"type": "string"}, {"type": "integer"}
_RECORD = _object(
    id=_INTEGER,
    owner=_TEXT,
    status={"type": "string", "enum": list(STATES)},
    amount={"type": "number"},
    urgent={"type": "boolean"},
    parent={"anyOf": [_INTEGER, {"type": "null"}]},
    tags={"type": "array", "items": _TEXT},
    effort=_object(days=_INTEGER, people=_INTEGER),
    notes=_TEXT,
    optional="notes",
)
SCHEMA = _object(title=_TEXT, summary=_TEXT, items={"type": "array", "items": _RECORD})
"""The workloads' value, as pydantic would describe it."""


def rust_times(reply: str, value: Any, options: Options, job: str = "extract") -> Any:
    """Beside serde_json on the clean text of `value`, or on the reply itself if that is `None`."""
    clean = reply if value is None else json.dumps(value, ensure_ascii=False, indent=2)
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "reply"), Path(folder, "clean")
        files[0].write_bytes(reply.encode())
        files[1].write_bytes(clean.encode())
        return json_of(binary("unfray-bench", "bench-extract", options.profile), job, *files)


def peak_memory(kind: str, options: Options) -> Row:
    """The whole process, with the reply and the printed result, against five times the reply."""
    reply = generate(kind, 50_000_000, options.seed)[0].encode()
    with tempfile.NamedTemporaryFile() as file:
        file.write(reply)
        file.flush()
        command = binary("unfray-cli", "unfray", options.profile)
        peak = usage([command, "extract", file.name]).megabytes
    return Row(
        "CLI", f"peak memory, {kind}, 50 MB", peak, "5x the reply", len(reply) * 5e-6, 1, "MB"
    )
