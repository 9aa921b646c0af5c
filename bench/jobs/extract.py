"""Whole JSON replies, from Python and Rust."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import jiter
import json_repair
import jsonmend
import orjson
import repairjson
import unfray
from measure import Options, Row, check, fresh, race
from replies import SCHEMA, SIZES, peak_memory, rust_times
from workloads import generate

PEERS: dict[str, tuple[str, Callable[[str], Any], float]] = {
    "broken": ("repairjson + orjson", lambda text: orjson.loads(repairjson.repair(text)), 2),
    "quotes": ("jsonmend", jsonmend.loads, 5),
}


def strict(text: str) -> Any:
    return jiter.from_json(text.encode())


def run(options: Options) -> Iterator[Row]:
    for size, label in SIZES.items():
        yield from python_rows(size, label, options.seed)
    if options.replies:
        yield real_replies(options.replies)
    for size, label in SIZES.items():
        for kind in ("clean", "fenced", "broken", "quotes"):
            times = rust_times(*generate(kind, size, options.seed), options)
            strict_time = ("serde_json, clean", times["serde_json"])
            yield Row("Rust", f"{kind}, {label}", times["own"], *strict_time, 2)
            yield Row("Rust", f"{kind}, {label}, to `Value`", times["value"], *strict_time, 1 / 1.2)
    for kind in ("clean", "broken"):
        yield peak_memory(kind, options)


def python_rows(size: str, label: str, seed: int) -> Iterator[Row]:
    clean, value = generate("clean", size, seed)
    for kind in ("clean", "fenced", "broken", "quotes"):
        text = generate(kind, size, seed)[0]
        name, peer, target = PEERS.get(kind, ("jiter, clean", strict, 1 / 1.3))
        if size == "1k":
            target = {"broken": 1.5, "quotes": 5}.get(kind, 1 / 1.5)
        peer_text = text if kind in PEERS else clean
        check("unfray", unfray.extract(text), value)
        check(name, peer(peer_text), value)
        make = partial(lambda *makers: [make() for make in makers], fresh(text), fresh(peer_text))
        ours, theirs = race(
            lambda pair: unfray.extract(pair[0]), lambda pair, peer=peer: peer(pair[1]), make=make
        )
        yield Row("Python", f"{kind}, {label}", ours, name, theirs, target)
        if kind == "broken":
            check("json-repair", json_repair.loads(text), value)
            yield Row(
                "Python",
                f"{kind}, {label}",
                ours,
                "json-repair",
                *race(json_repair.loads, make=fresh(text)),
            )
    checked, unchecked = unfray.Extractor(SCHEMA), unfray.Extractor()
    check("unfray", checked.extract(clean), value)
    ours, theirs = race(checked.extract, unchecked.extract, make=fresh(clean))
    yield Row("Python", f"clean, {label}, with a schema", ours, "unfray without", theirs, 1 / 1.5)


def real_replies(folder: Path) -> Row:
    """Every .txt file, and the `input` of each line of every .jsonl file. Refusals count too."""
    texts = [path.read_text(encoding="utf-8") for path in folder.glob("*.txt")]
    for path in folder.glob("*.jsonl"):
        with path.open(encoding="utf-8") as lines:
            texts += [case["input"] for case in map(json.loads, lines) if "input" in case]

    def each(read: Callable[[str], Any], replies: list[str]) -> None:
        for reply in replies:
            with suppress(ValueError):
                read(reply)

    makers = list(map(fresh, texts))
    calls = partial(each, unfray.extract), partial(each, json_repair.loads)
    ours, theirs = race(*calls, make=lambda: [make() for make in makers])
    return Row("Python", f"{len(texts)} real replies", ours, "json-repair", theirs, 30)
