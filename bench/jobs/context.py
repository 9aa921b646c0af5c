"""A CAD model in Yjs: serialising it, fitting it into a budget, and applying a reply to it.

Each time starts from the update's bytes. Only the command's includes loading the tokenizer.
"""

import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

from measure import (
    ROOT,
    Options,
    Row,
    binary,
    build_npm_package,
    check,
    json_of,
    process_time,
    race,
)
from unfray import context

PEERS = ROOT / "bench" / "yjs"
BUDGET = 8000
SMALL, LARGE = 20, 10_000
REPLY = json.dumps(
    {"changes": [{"type": "modify", "featureId": "e1", "attributes": {"name": "A"}}]}
)

# Each work's words, its peer's job in time.mjs, and the speed-up that native code aims at.
WORKS = {
    "serialize": ("serialise", "yjs", 2),
    "assemble": (f"make a prompt of {BUDGET:,} tokens from", "prompt-tsx", 20),
    "apply": ("apply one change to", "unchecked yjs", None),
}
PYTHON: dict[str, Callable[[bytes], str]] = {
    "serialize": context.serialize,
    "assemble": lambda update: context.assemble(update, "", profile="cad", budget=BUDGET).text,
    "apply": lambda update: context.apply(update, REPLY, profile="cad").preview,
}

# For each work, its "seconds" and the "text" that it gave.
Times = dict[str, dict[str, Any]]


def run(options: Options) -> Iterator[Row]:
    subprocess.run(["npm", "install", "--silent", "--no-package-lock"], cwd=PEERS, check=True)
    build_npm_package(options)
    rust = binary("unfray-bench", "bench-context", options.profile)
    command = binary("unfray-cli", "unfray", options.profile)
    interfaces: dict[str, Callable[[Path], Times]] = {
        "Rust": lambda path: json_of(rust, path, str(BUDGET), REPLY),
        "CLI": lambda path: by_command(command, path),
        "Python": by_python,
        "JavaScript": lambda path: by_node(path, *WORKS),
    }
    count = LARGE + options.seed
    with TemporaryDirectory() as folder:
        small, large, huge = (model(Path(folder), size) for size in (SMALL, count, 10 * count))
        peers = by_node(large, *(peer for _, peer, _ in WORKS.values()))
        for interface, time in interfaces.items():
            few, many = time(small), time(large)
            check_answers(interface, many, peers)
            for work, (words, peer, target) in WORKS.items():
                times = many[work]["seconds"], f"{peer} in Node", peers[peer]["seconds"]
                what = f"{words} {count:,} features ({SMALL}: {few[work]['seconds'] * 1e3:.2g} ms)"
                yield Row(interface, what, *times, target if interface == "Rust" else None)
        ours, tenth = race(all_three(huge.read_bytes()), all_three(large.read_bytes()))
        yield Row(
            "Python", "all three, 10 times the features", ours, "10 × those", 10 * tenth, 1 / 1.2
        )


def model(folder: Path, count: int) -> Path:
    command = ["node", PEERS / "make-yjs-fixtures.mjs", "--features", str(count)]
    path = folder / f"{count}.bin"
    path.write_bytes(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return path


def by_node(path: Path, *jobs: str) -> Times:
    return {job: json_of("node", PEERS / "time.mjs", job, path, str(BUDGET), REPLY) for job in jobs}


def by_python(path: Path) -> Times:
    update = path.read_bytes()
    return {
        work: {"text": call(update), "seconds": race(call, make=lambda: update)[0]}
        for work, call in PYTHON.items()
    }


def by_command(command: Path, path: Path) -> Times:
    reply = path.with_name("reply.json")
    reply.write_text(REPLY)
    arguments: dict[str, list[str | Path]] = {
        "serialize": ["document", path],
        "assemble": ["context", path, "--profile=cad", "--prompt=", f"--budget={BUDGET}"],
        "apply": ["apply", path, reply, "--profile=cad", "--output", path.with_name("edit.bin")],
    }
    return {
        work: {
            "text": subprocess.check_output([command, *rest], encoding="utf-8"),
            "seconds": process_time([command, *rest]),
        }
        for work, rest in arguments.items()
    }


def all_three(update: bytes) -> Callable[[None], object]:
    return lambda _: [call(update) for call in PYTHON.values()]


def check_answers(who: str, ours: Times, peers: Times) -> None:
    features = peers["yjs"]["text"]
    check(who, features_in(ours["serialize"]["text"]), features_in(features))
    newest = f'id="{ElementTree.fromstring(features)[-1].get("id")}"'
    check(who, newest in ours["assemble"]["text"] and "<_gap" in ours["assemble"]["text"], True)
    check("prompt-tsx", newest in peers["prompt-tsx"]["text"], True)
    check(who, ours["apply"]["text"].endswith('→ "A"\n'), True)


def features_in(xml: str) -> str:
    """The features, with their attributes in one order."""
    start, end = xml.index("<features>"), xml.index("</features>")
    return ElementTree.canonicalize(xml[start:end] + "</features>")
