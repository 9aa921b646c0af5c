"""A CAD model in Yjs: decoding and serialising it, and fitting it into a budget.

The native times are taken through Python, which adds one copy of the update and of the result.
"""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from measure import ROOT, Options, Row, build_npm_package, check, json_of, race
from unfray import context

PEERS = ROOT / "bench" / "yjs"
BUDGET = 8000
FEATURES = 10_000


def run(options: Options) -> Iterator[Row]:
    subprocess.run(["npm", "install", "--silent", "--no-package-lock"], cwd=PEERS, check=True)
    build_npm_package(options)
    with tempfile.TemporaryDirectory() as folder:
        yield from against_peers(Path(folder) / "model.bin", FEATURES + options.seed)
    small, large = model(FEATURES), model(10 * FEATURES)
    for work, call in {"serialise": context.serialize, "fit": fit, "apply": apply}.items():
        ours, tenth = race(partial(ignoring, call, large), partial(ignoring, call, small))
        yield Row("Native", f"{work} 100,000 features", ours, "10 × 10,000", 10 * tenth, 1 / 1.2)


def against_peers(path: Path, count: int) -> Iterator[Row]:
    update = model(count)
    path.write_bytes(update)
    node = {
        job: json_of("node", PEERS / "time.mjs", job, path, str(BUDGET))
        for job in ("yjs", "prompt-tsx", "serialize", "assemble")
    }
    for xml in (context.serialize(update), node["serialize"]["text"]):
        check("unfray", features_in(xml), features_in(node["yjs"]["text"]))
    # Each work is timed apart from the others, as it is in Node.
    times = race(partial(ignoring, context.serialize, update), budget=1)
    newest = f'id="{ElementTree.fromstring(node["yjs"]["text"])[-1].get("id")}"'
    prompt = fit(update)
    check("unfray", 0.75 * BUDGET <= prompt.tokens <= BUDGET and newest in prompt.text, True)
    for job in ("prompt-tsx", "assemble"):
        check(job, newest in node[job]["text"], True)

    times += race(partial(ignoring, fit, update), budget=1)
    works = (
        f"decode and serialise {count:,} features",
        f"decode and fit them into {BUDGET:,} tokens",
    )
    rivals = ("yjs", "serialize", 2), ("prompt-tsx", "assemble", 20)
    for work, native, (peer, wasm, target) in zip(works, times, rivals, strict=True):
        theirs = f"{peer} in Node", node[peer]["seconds"]
        yield Row("Native", work, native, *theirs, target)
        yield Row("JavaScript", work, node[wasm]["seconds"], *theirs)


def model(count: int) -> bytes:
    command = ["node", PEERS / "make-yjs-fixtures.mjs", "--features", str(count)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def fit(update: bytes) -> context.Prompt:
    return context.assemble(update, "", profile="cad", budget=BUDGET)


def apply(update: bytes) -> context.Edit:
    change = {"type": "modify", "featureId": "e500", "attributes": {"distance": 99}}
    return context.apply(update, json.dumps({"changes": [change]}), profile="cad")


def ignoring(call: Callable[[bytes], object], update: bytes, _: None) -> object:
    return call(update)


def features_in(xml: str) -> str:
    """The features, with their attributes in one order."""
    start, end = xml.index("<features>"), xml.index("</features>")
    return ElementTree.canonicalize(xml[start:end] + "</features>")
