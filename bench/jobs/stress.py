"""Inputs that break the peers, at 1 MB and 10 MB, each in a process with a cap on time and memory.

A crash or a time-out ends the job. Each row is the input that grew worst through one interface.
"""

import sys
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import ROOT, Options, Row, Usage, binary, build_npm_package, usage

YAML, BLOCK = "```yaml\n", ":::ai\nprompt: |\n"
REPLY = ":::ai\nresponse: |\n"
# The command, then the text: a start, a unit to repeat, and an end. In a unit, § is its number.
INPUTS = {
    "open brackets": ("extract", "", "[", ""),
    "quotes": ("extract", "", '"', ""),
    "prose with braces": ("extract", "", "if { then ", ""),
    "inner quotes": ("extract", '{"a": "', 'say "x" ', '"}'),
    "fences": ("extract", "", '```json\n{"a": 1}\n```\n', ""),
    "wrong closers": ("extract", "[", '{"a": [1}, "b": 2},', "]"),
    "keys that never end": ("extract", '{"a": ', "500 ]{'", "\n."),
    "keys with colons": ("extract", "{a: b", ',k: ...\\"', '"}'),
    "backslashes": ("extract", '["', "C:\\ne\\to$", '"]'),
    "escaped characters": ("extract", '["', "\\u65e5", '"]'),
    "items apart": ("extract", "", '1. {"a": 1} // one\n', ""),
    "missing closers": ("extract", "```json\n[", '{\n "a": {\n  "b": 1,\n "c": 2\n},', "]\n```"),
    "streamed string": ("stream", '{"a": "', "C:\\ne $x ", '"}'),
    "streamed drafts": ("stream", "", '{"a": [1, 2]}</think>', ""),
    "nested dashes": ("extract", YAML, "- ", "x\n```"),
    "YAML brackets": ("extract", YAML, "[", "\n```"),
    "aliases": ("extract", YAML + "- &a [x, x]\n", "- &a [*a, *a]\n", "```"),
    "anchors in many fences": ("extract", "", YAML + "a: &a *b\n```\n", ""),
    "a fault on each line": ("extract", YAML, "- a: @b: 'c\n", "```"),
    "one letter": ("merge", "", "a", ""),
    "one row": ("merge", "", "| a | b |\n", "| a"),
    "open JSON": ("merge", "", '[{"a": ', ""),
    "blank lines": ("render", BLOCK, "\n", "  x\n:::\n"),
    "openers": ("render", "", ":::ai\n", ""),
    "Markdown marks": ("render", BLOCK + "  ", "*[`> ", "\n:::\n"),
    "interrupts": ("render", REPLY, "  **Interrupt:**\n  ```\n", ":::\n"),
    "ragged tables": ("render", REPLY, "|h" * 512 + "\n" + "|-" * 512 + "\nr" * 520 + "\n\n", ""),
    "empty blocks": ("render", "", ":::ai\n:::\n", ""),
    "a damaged update": ("document", "\x01", "\x7f", ""),
    "open tags": ("apply", "<model>", "<a>", ""),
    "many changes": (
        "apply",
        '{"changes": [',
        '{"type": "modify", "featureId": "e1", "attributes": {"distance": "2"}},',
        "]}",
    ),
    "many additions": (
        "apply",
        '{"changes": [',
        '{"type": "add", "feature": {"type": "plane", "id": "new§"}},',
        "]}",
    ),
}
DOCUMENT = ROOT / "tests/cases/yjs/bracket.bin"

PYTHON = """
import sys, pathlib, unfray
job, file, document = sys.argv[1], *map(pathlib.Path, sys.argv[2:])
text = file.read_text()
try:
    match job:
        case "extract": unfray.extract(text)
        case "stream":
            stream = unfray.Extractor().stream()
            for at in range(0, len(text), 16):
                stream.feed(text[at : at + 16]), stream.value
            stream.finish()
        case "merge": unfray.merge([text, text])
        case "render": unfray.transcript.render(text)
        case "document": unfray.context.serialize(text.encode())
        case "apply": unfray.context.apply(document.read_bytes(), text, profile="cad")
except unfray.ExtractError:
    pass
"""
NODE = f"""
import {{ readFileSync }} from "node:fs";
import * as unfray from "{ROOT}/bindings/js/dist/index.js";
import * as context from "{ROOT}/bindings/js/dist/context.js";
const [job, file, document] = process.argv.slice(1);
const text = readFileSync(file, "utf8");
try {{
  if (job === "extract") unfray.extract(text);
  if (job === "stream") {{
    const stream = new unfray.Extractor().stream();
    for (let at = 0; at < text.length; at += 16) stream.feed(text.slice(at, at + 16));
    stream.finish();
  }}
  if (job === "merge") unfray.merge([text, text]);
  if (job === "render") unfray.transcript.render(text);
  if (job === "document") context.serialize(readFileSync(file));
  if (job === "apply") context.apply(readFileSync(document), text, {{ profile: "cad" }});
}} catch (error) {{
  if (!(error instanceof unfray.ExtractError)) throw error;
}}
"""


def run(options: Options) -> Iterator[Row]:
    command = binary("unfray-cli", "unfray", options.profile)
    build_npm_package(options)
    with TemporaryDirectory() as folder:
        file, output = Path(folder, "input"), Path(folder, "output")
        arguments = {
            "stream": ["extract", "--stream", file],
            "merge": ["merge", file, file],
            "apply": ["apply", DOCUMENT, file, "--profile", "cad", "--output", output],
        }

        def attempt(interface: str, name: str, size: int) -> Usage:
            job, start, unit, end = INPUTS[name]
            units = (unit.replace("§", f"{n:06}") for n in range(size // len(unit)))
            file.write_text(start + "".join(units) + end)
            if interface == "CLI":
                return usage([command, *arguments.get(job, [job, file])], statuses=(0, 1))
            program = (
                [sys.executable, "-c", PYTHON]
                if interface == "Python"
                else ["node", "--input-type=module", "-e", NODE]
            )
            return usage([*program, job, file, DOCUMENT])

        def compare(interface: str, name: str) -> tuple[str, Usage, Usage]:
            """The kernel's time for fresh memory varies widely, so a slow pair is timed again."""
            tries: list[list[Usage]] = []
            while len(tries) < 3:
                tries.append([attempt(interface, name, size) for size in (10**6, 10**7)])
                small, large = (
                    min(it, key=attrgetter("seconds")) for it in zip(*tries, strict=True)
                )
                if large.seconds < 12 * small.seconds:
                    break
            return name, small, large

        for interface in ("CLI", "Python", "JavaScript"):
            runs = [compare(interface, name) for name in INPUTS]
            for field, unit in (("seconds", "s"), ("megabytes", "MB")):
                pairs = [
                    (name, getattr(small, field) * 10, getattr(large, field))
                    for name, small, large in runs
                ]
                name, linear, took = min(pairs, key=lambda pair: pair[1] / pair[2])
                yield Row(
                    interface,
                    f"worst growth: {name}, 10 MB",
                    took,
                    "10 times 1 MB",
                    linear,
                    1 / 1.2,
                    unit,
                )
                name, linear, took = max(pairs, key=lambda pair: pair[2])
                yield Row(
                    interface,
                    f"dearest: {name}, 10 MB",
                    took,
                    "10 times 1 MB",
                    linear,
                    1 / 1.2,
                    unit,
                )
