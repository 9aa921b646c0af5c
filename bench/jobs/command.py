"""Whole replies through the command, beside a Python script that does the same with a peer."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Options, Row, binary, check, json_of, process_time
from replies import SIZES
from workloads import generate

SCRIPT = """
import sys, orjson, {0}
reply = open(sys.argv[1], encoding="utf-8").read()
sys.stdout.buffer.write(orjson.dumps({1}))
"""
# For each kind of reply, the peer and how the script calls it.
PEERS = {
    "clean": ("orjson", "orjson.loads(reply)"),
    "broken": ("repairjson", "orjson.loads(repairjson.repair(reply))"),
    "yaml": ("ryaml", r"ryaml.loads(reply.split('```yaml')[1].rsplit('\n```', 1)[0])"),
}


def run(options: Options) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        file = Path(folder, "reply")
        extract = [binary("unfray-cli", "unfray", options.profile), "extract", file]
        for size in ("1k", "5m"):
            for kind, (peer, call) in PEERS.items():
                reply, value = generate(kind, size, options.seed)
                file.write_bytes(reply.encode())
                script = [sys.executable, "-c", SCRIPT.format(peer, call), file]
                check("unfray", json_of(*extract), value)
                check(peer, json_of(*script), value)
                work, ours = f"{kind}, {SIZES[size]}", process_time(extract)
                yield Row("CLI", work, ours, f"a script with {peer}", process_time(script), 2)
            streamed = process_time([*extract, "--stream"])
            yield Row("CLI", f"{work}, `--stream`", streamed, "unfray without", ours)
