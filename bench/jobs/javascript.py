"""Whole replies and streams, from Node."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from measure import Options, Row, build_npm_package, json_of
from replies import SIZES
from workloads import generate

# The peer of each kind of reply, and the speed-up wanted at 1 KB and above it.
PEERS = {
    "clean": ("`JSON.parse`", 1 / 3, 1 / 3),
    "fenced": ("`JSON.parse`, clean", 1 / 3, 1 / 3),
    "broken": ("jsonrepair", 3, 10),
    "quotes": ("jsonrepair", 3, 10),
    "yaml": ("js-yaml", 2, 2),
}


def times(job: str, kind: str, size: str, seed: int) -> Any:
    with TemporaryDirectory() as folder:
        files = Path(folder, "reply"), Path(folder, "clean")
        for file, form in zip(files, (kind, "clean"), strict=True):
            file.write_bytes(generate(form, size, seed)[0].encode())
        return json_of("node", "bench/js/extract.mjs", job, *files)


def run(options: Options) -> Iterator[Row]:
    build_npm_package(options)
    for size, label in SIZES.items():
        for kind, (peer, small, large) in PEERS.items():
            took = times(kind, kind, size, options.seed)
            peer += ", stopped unfinished" if "stopped" in took else ""
            target = small if size == "1k" else large
            yield Row("JavaScript", f"{kind}, {label}", took["main"], peer, took["peer"], target)
            if size == "100k":
                yield Row("`unfray/lite`", f"{kind}, {label}", took["lite"], peer, took["peer"])
    for size, label in SIZES.items():
        took = times("stream", "clean", size, options.seed)
        for way in ("feed", "follow"):
            work = f"stream by `{way}`, {label} in 4-character deltas"
            yield Row("JavaScript", work, took[way], "jsonriver", took["peer"], 1)
    took = times("many", "broken", "1k", options.seed)
    work = "`extractMany`, 1,000 broken replies of 1 KB"
    yield Row("JavaScript", work, took["main"], "a loop over jsonrepair", took["peer"], 2)
    for size in ("1k", "100k"):
        took = times("ask", "clean", size, options.seed)
        work = f"`ask`, with a function for a client, {SIZES[size]}"
        yield Row("JavaScript", work, took["main"], "`JSON.parse`", took["peer"])
