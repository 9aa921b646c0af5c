"""Streams from Python and Rust: deltas of four characters, with the value read after each."""

import json
from collections.abc import Iterator
from typing import Any

import jiter
import unfray
from measure import Options, Row, check, race
from replies import SIZES, rust_times
from streaming_json_parser import StreamingJsonParser
from workloads import generate


def deltas(text: str) -> list[str]:
    return [text[at : at + 4] for at in range(0, len(text), 4)]


def by_unfray(pieces: list[str]) -> Any:
    stream = unfray.Extractor().stream()
    for piece in pieces:
        stream.feed(piece)
        stream.value  # noqa: B018
    return stream.finish()


def by_jiter(pieces: list[str]) -> Any:
    so_far = b""
    for piece in pieces:
        so_far += piece.encode()
        value = jiter.from_json(so_far, partial_mode="trailing-strings")
    return value


def by_pure_parser(pieces: list[str]) -> Any:
    parser = StreamingJsonParser()
    for piece in pieces:
        value = parser.feed(piece).value
    return value


def one_string(kind: str, size: int) -> tuple[str, Any]:
    lines = ["The tide comes in, and the boats come home."] * (size // 45)
    value = {"text": "\n".join(lines)}
    block = "".join(f"  {line}\n" for line in lines)
    return json.dumps(value) if kind == "clean" else f"```yaml\ntext: |-\n{block}```", value


def run(options: Options) -> Iterator[Row]:
    for size, name, peer, target in (
        (1, "jiter, partial mode", by_jiter, 2),
        (10, "streaming-json-parser, pure", by_pure_parser, 5),
        (100, "streaming-json-parser, pure", by_pure_parser, 5),
    ):
        text, value = generate("clean", size * 1000, options.seed)
        check("unfray", by_unfray(deltas(text)), value)
        check(name, peer(deltas(text)), value)
        ours, theirs = race(by_unfray, peer, make=deltas(text).copy)
        yield Row("Python", f"stream, {size} KB", ours, name, theirs, target)
    for kind, notation in (("clean", "JSON"), ("yaml", "YAML")):
        for shape, make in (("records", generate), ("one string", one_string)):
            times = []
            for size in (100_000, 1_000_000):
                text, value = make(kind, size)
                check("unfray", by_unfray(deltas(text)), value)
                times += race(by_unfray, make=deltas(text).copy)
            work = f"stream, {notation} {shape}, 1 MB"
            yield Row("Python", work, times[1], "10 times 100 KB", times[0] * 10, 1 / 1.2)
    for size, label in SIZES.items():
        took = rust_times(*generate("clean", size, options.seed), options, "stream")
        yield Row(
            "Rust", f"stream, {label}", took["stream"], "serde_json, once", took["serde_json"]
        )
