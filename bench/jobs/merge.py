"""Merging a long reply from many chunks. No peer merges them right: a JSON parser is the yardstick.

Each interface merges a reply in each of four formats, and its row shows the slowest.
"""

import json
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import unfray
from measure import Options, Row, binary, build_npm_package, check, json_of, process_time, race

MB = 1_000_000
WORDS = "harbour lamp north quiet ferry gate river stone window orchard signal copper".split()  # noqa: SIM905
Line = Callable[[int, str], str]
Times = tuple[list[float], float]
DOCUMENTS: dict[str, tuple[str, Line, str]] = {
    "JSON": ("[", lambda n, s: f'{{"id": {n}, "note": "{s}", "tags": ["a", "b"]}},\n', "null]"),
    "CSV": ("id,note,state\n", lambda n, s: f'{n},"{s}, mostly",ok\n', ""),
    "YAML": ("items:\n", lambda n, s: f"  - id: {n}\n    note: {s}\n    ok: true\n", ""),
    "Markdown": (
        "",
        lambda n, s: f"## Part {n}\n\nDay {n} had {s}.\n\n- First {s}\n- Second\n\n",
        "",
    ),
}


def document(kind: str, size: int, seed: int) -> str:
    head, line, foot = DOCUMENTS[kind]
    rng, parts, length = random.Random(seed), [head], 0
    while length < size:
        parts.append(line(len(parts), " ".join(rng.sample(WORDS, 5))))
        length += len(parts[-1])
    return "".join(parts) + foot


def cut(text: str, count: int) -> list[str]:
    """`count` chunks, of which every other one repeats the last 150 characters."""
    ends = [len(text) * n // count for n in range(count + 1)]
    return [text[ends[n] - 150 * (n % 2) : ends[n + 1]] for n in range(count)]


def merging(text: str, count: int) -> Callable[[object], str]:
    """A call that merges `text` from `count` chunks, and is known to get it right."""
    chunks = cut(text, count)
    check("unfray", unfray.merge(chunks).text, text)
    return lambda _: unfray.merge(chunks).text


def from_files(command: Path, folder: str, text: str, chunks: list[str]) -> float:
    """The time that the command takes to merge `chunks`, one a file."""
    files = [Path(folder, str(n)) for n in range(len(chunks))]
    for file, chunk in zip(files, chunks, strict=True):
        file.write_text(chunk)
    check("unfray", subprocess.check_output([command, "merge", *files], text=True), text)
    return process_time([command, "merge", *files])


def interfaces(options: Options, texts: list[str], count: int) -> dict[tuple[str, str], Times]:
    """For each interface and its yardstick: our time on each text, and theirs on the first."""
    command = binary("unfray-cli", "unfray", options.profile)
    replies = [(text, cut(text, count)) for text in texts]
    *python, loads = race(*(merging(text, count) for text in texts), lambda _: json.loads(texts[0]))
    with TemporaryDirectory() as folder:
        file = Path(folder, "replies.json")
        file.write_text(json.dumps(replies))
        rust = json_of(binary("unfray-bench", "bench-merge", options.profile), file)
        js = json_of("node", "bench/js/merge.mjs", file)
        cli = [from_files(command, folder, *reply) for reply in replies]
        file.write_text(texts[0])
        script = [sys.executable, "-c", "import json, sys; json.load(open(sys.argv[1]))", file]
        return {
            ("Rust", "serde_json"): rust,
            ("CLI", "a Python script's json.load"): (
                cli,
                process_time(script),
            ),
            ("Python", "json.loads"): (python, loads),
            ("JavaScript", "`JSON.parse`"): js,
        }


def run(options: Options) -> Iterator[Row]:
    build_npm_package(options)
    for size, count, label in ((10_000, 3, "10 KB in 3"), (10 * MB, 1000, "10 MB in 1,000")):
        texts = [document(kind, size, options.seed) for kind in DOCUMENTS]
        for (interface, peer), (times, theirs) in interfaces(options, texts, count).items():
            ours, kind = max(zip(times, DOCUMENTS, strict=True))
            yield Row(interface, f"{label} chunks (slowest: {kind})", ours, peer, theirs, 1 / 3)

    small, large = (document("Markdown", size, options.seed) for size in (MB, 10 * MB))
    calls = merging(small, 100), merging(large, 1000), merging(large, 10_000)
    base, sized, split = race(*calls, budget=1)
    yield Row("Python", "10 MB in 1,000 chunks", sized, "10 × 1 MB in 100", 10 * base, 1 / 1.2)
    yield Row("Python", "10 MB in 10,000 chunks", split, "10 × 10 MB in 1,000", 10 * sized, 1 / 1.2)
