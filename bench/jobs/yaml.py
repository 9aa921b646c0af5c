"""Whole YAML replies, from Python and Rust. The peers get the fence cut off for them."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import ryaml
import unfray
import yaml
from measure import Options, Row, check, fresh, race
from replies import SIZES, rust_times
from workloads import generate


def unfenced(load: Callable[[str], Any], reply: str) -> Any:
    return load(reply[reply.index("```yaml\n") + 8 : reply.rindex("\n```")])


def with_faults(reply: str) -> str:
    """The same lines, with a colon or a leading sign in every value that stands on one."""
    reply = re.sub(r"(?m)^( *(?:- )?\w+: )(?=[\w\"])", r"\1x: ", reply)
    return re.sub(r"(?m)^( *- )(?=\w+$)", r"\1@", reply)


def run(options: Options) -> Iterator[Row]:
    peers = (
        partial(unfenced, ryaml.loads),
        partial(unfenced, partial(yaml.load, Loader=yaml.CSafeLoader)),
    )
    for size, label in SIZES.items():
        reply, value = generate("yaml", size, options.seed)
        for read in (unfray.extract, *peers):
            check(repr(read), read(reply), value)
        ours, by_ryaml, by_pyyaml = race(unfray.extract, *peers, make=fresh(reply))
        yield Row("Python", f"YAML, {label}", ours, "ryaml", by_ryaml, 2)
        yield Row("Python", f"YAML, {label}", ours, "PyYAML's C loader", by_pyyaml, 20)
        faulty = with_faults(reply)
        check("unfray", unfray.extract(faulty)["items"][0]["id"], "x: 1000")
        mended = race(unfray.extract, make=fresh(faulty))[0]
        yield Row("Python", f"a fault in each value, {label}", mended, "unfray, clean", ours, 0.5)
    for size, label in SIZES.items():
        times = rust_times(*generate("yaml", size, options.seed), options)
        yield Row("Rust", f"YAML, {label}", times["own"], "saphyr", times["saphyr"], 2)
