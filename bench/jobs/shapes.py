"""Data of shapes that nothing was tuned to, through each interface, and the cost of starting."""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import jiter
import unfray
from measure import (
    ROOT,
    Options,
    Row,
    binary,
    build_npm_package,
    check,
    fresh,
    json_of,
    process_time,
    race,
)
from replies import rust_times


def word(rng: Random, letters: str = "abcdefghijklmnopqrstuvwxyz") -> str:
    return "".join(rng.choices(letters, k=rng.randint(3, 11)))


def nested(rng: Random) -> Any:
    value: Any = rng.randint(0, 9)
    for _ in range(12):
        value = {"next": [value]}
    return value


def statement(rng: Random) -> str:
    return f'if {word(rng)}:\n\tprint("{word(rng)}", {word(rng)}["{word(rng)}"])\n'


ESCAPED = "CJK in `\\u` escapes"
# Each makes a value from a count of its parts, which are about 100 bytes each.
SHAPES: dict[str, Callable[[Random, int], Any]] = {
    "one long string": lambda rng, n: {
        "text": "".join(word(rng) + rng.choice("    \n") for _ in range(n * 12))
    },
    "numbers": lambda rng, n: [rng.uniform(-1, 1) for _ in range(n * 4)],
    "deep nesting": lambda rng, n: [nested(rng) for _ in range(n // 14 + 1)],
    "CJK": lambda rng, n: [{"句子": word(rng, "東京大阪天気晴れ雨予報") * 3} for _ in range(n)],
    ESCAPED: lambda rng, n: [word(rng, "東京大阪天気晴れ雨予報") * 2 for _ in range(n)],
    "code": lambda rng, n: ["".join(statement(rng) for _ in range(12)) for _ in range(n // 6)],
    "one wide object": lambda rng, n: {f"{word(rng)}_{i}": i for i in range(n * 5)},
}


def run(options: Options) -> Iterator[Row]:
    command = binary("unfray-cli", "unfray", options.profile)
    build_npm_package(options)
    with TemporaryDirectory() as folder:
        file = Path(folder, "reply")
        for shape, make in SHAPES.items():
            for label, count in (("small", 10), ("large", 10_000)):
                value = make(Random(options.seed), count)
                text = json.dumps(value, ensure_ascii=shape == ESCAPED, indent=2)
                file.write_bytes(text.encode())
                work = f"{shape}, {len(text.encode()) / 1000:.0f} KB"
                check("unfray", unfray.extract(text), value)
                ours, theirs = race(
                    unfray.extract, lambda text: jiter.from_json(text.encode()), make=fresh(text)
                )
                yield Row("Python", work, ours, "jiter", theirs)
                times = rust_times(text, None, options)
                yield Row("Rust", work, times["own"], "serde_json", times["serde_json"])
                times = json_of("node", "bench/js/extract.mjs", "clean", file, file)
                yield Row("JavaScript", work, times["main"], "`JSON.parse`", times["peer"])
                if label == "large":
                    tool = process_time([sys.executable, "-m", "json.tool", "--compact", file])
                    yield Row(
                        "CLI",
                        work,
                        process_time([command, "extract", file]),
                        "`python -m json.tool`",
                        tool,
                    )
    yield from large_schema(command)
    python, node = [sys.executable, "-c"], ["node", "--input-type=module", "-e"]
    yield Row(
        "CLI",
        "start-up",
        process_time([command, "--version"]),
        "an empty Python",
        process_time([*python, ""]),
    )
    yield Row(
        "Python",
        "start and import",
        process_time([*python, "import unfray"]),
        "json-repair",
        process_time([*python, "import json_repair"]),
    )
    for entry, interface in (("index", "JavaScript"), ("lite", "`unfray/lite`")):
        ours = process_time([*node, f"import '{ROOT}/bindings/js/dist/{entry}.js'"])
        yield Row(interface, "start and import", ours, "an empty Node", process_time([*node, ""]))


def large_schema(command: Path) -> Iterator[Row]:
    keys = [f"field_{n}" for n in range(2000)]
    properties = {key: {"type": "integer", "minimum": 0} for key in keys}
    schema = {"type": "object", "properties": properties, "required": keys}
    checked = unfray.Extractor(schema)
    text = json.dumps(dict.fromkeys(keys, 1))
    check("unfray", checked.extract(text), json.loads(text))
    ours, theirs = race(checked.extract, unfray.Extractor().extract, make=fresh(text))
    yield Row("Python", "a schema of 2,000 required keys", ours, "unfray without", theirs)
    with TemporaryDirectory() as folder:
        reply, file = Path(folder, "reply"), Path(folder, "schema")
        reply.write_text(text)
        file.write_text(json.dumps(schema))
        ours, theirs = (
            process_time([command, "extract", reply, *more]) for more in (["--schema", file], [])
        )
    yield Row("CLI", "the same schema, compiled and used", ours, "unfray without", theirs)
