"""Files and lists of many replies."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import json_repair
import unfray
from measure import Options, Row, binary, check, usage
from workloads import generate

KINDS = {"clean": 40, "fenced": 35, "broken": 20, "quotes": 5}
SIZES = {400: 50, 1_000: 35, 4_000: 13, 20_000: 2}
COUNT = 5_000
LOOP = """
import json, sys, json_repair
for line in open(sys.argv[1], encoding="utf-8"):
    record = json.loads(line)
    reply = record["response"]["body"]["choices"][0]["message"]["content"]
    print(json.dumps({"id": record["custom_id"], "value": json_repair.loads(reply)}))
"""


def mix(seed: int) -> list[tuple[str, Any]]:
    """Replies with their values: most are short, and three in four need no repair."""
    rng = Random(seed)
    kinds, sizes = (rng.choices(list(of), list(of.values()), k=COUNT) for of in (KINDS, SIZES))
    return [generate(k, s, rng.getrandbits(32)) for k, s in zip(kinds, sizes, strict=True)]


def batch_line(index: int, reply: str) -> str:
    """A line of OpenAI's batch output."""
    choice = {"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 200, "completion_tokens": len(reply) // 4}
    body = {"id": f"chatcmpl-{index}", "model": "m", "choices": [choice], "usage": usage}
    line = {"custom_id": f"row-{index}", "response": {"status_code": 200, "body": body}}
    return json.dumps(line) + "\n"


def wall(call: Callable[[], object], turns: int = 5) -> float:
    """The least time on the clock, since CPU time would hide what a second core brings."""

    def once() -> float:
        start = time.perf_counter()
        result = call()
        took = time.perf_counter() - start
        # A caller keeps the values, so freeing them is no part of the time.
        del result
        return took

    return min(once() for _ in range(turns))


def quietly(*command: str | Path, cores: int | None = None) -> None:
    def confine() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    nowhere = subprocess.DEVNULL
    # With `preexec_fn` this whole process is forked first, which would swamp a short run.
    before = confine if cores else None
    subprocess.run(command, stdout=nowhere, stderr=nowhere, check=True, preexec_fn=before)


def run(options: Options) -> Iterator[Row]:
    texts, values = map(list, zip(*mix(options.seed), strict=True))
    work = f"{COUNT} replies, {sum(map(len, texts)) / 1e6:.0f} MB"
    check("unfray", unfray.extract_many(texts), values)
    copies = [[text.encode().decode() for text in texts] for _ in range(5)]
    unused = iter(copies)
    ours = wall(lambda: unfray.extract_many(next(unused)))
    theirs = wall(lambda: [json_repair.loads(text) for text in texts], turns=2)
    yield Row("Python", f"`extract_many`, {work}", ours, "a loop over json-repair", theirs, 30)

    lines = "".join(map(batch_line, range(COUNT), texts)).encode()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "batch.jsonl")
        command = binary("unfray-cli", "unfray", options.profile), "extract", "--jsonl", file

        def grow_to(size: float) -> None:
            with file.open("ab") as end:
                while end.tell() < size:
                    end.write(lines)

        grow_to(1)
        printed = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
        check("unfray", [json.loads(line)["value"] for line in printed], values)
        ours = wall(partial(quietly, *command))
        theirs = wall(partial(quietly, sys.executable, "-c", LOOP, file), turns=2)
        yield Row("CLI", f"`--jsonl`, {work}", ours, "a loop over json-repair", theirs, 30)

        grow_to(200e6)
        two, one = (wall(partial(quietly, *command, cores=cores)) for cores in (2, 1))
        yield Row("CLI", "`--jsonl`, 200 MB, two cores", two, "one core", one, 1.7)

        grow_to(2e9)
        peak = usage(command).megabytes
        yield Row("CLI", "`--jsonl`, peak memory, 2 GB", peak, "the bound", 100, 1, "MB")
