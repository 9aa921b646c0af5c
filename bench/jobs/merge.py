"""Merging a long reply from many chunks. No peer merges them right: json.loads is the yardstick."""

import json
import random
from collections.abc import Callable, Iterator

import unfray
from measure import Options, Row, check, race

MB = 1_000_000
WORDS = "harbour lamp north quiet ferry gate river stone window orchard signal copper".split()  # noqa: SIM905
Line = Callable[[int, str], str]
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


def run(options: Options) -> Iterator[Row]:
    for size, count, label in ((10_000, 3, "10 KB in 3"), (10 * MB, 1000, "10 MB in 1,000")):
        yardstick = document("JSON", size, options.seed)
        for kind in DOCUMENTS:
            ours, theirs = race(
                merging(document(kind, size, options.seed), count),
                lambda _, yardstick=yardstick: json.loads(yardstick),
            )
            yield Row("Python", f"{kind}, {label} chunks", ours, "json.loads", theirs, 1 / 3)

    small, large = (document("Markdown", size, options.seed) for size in (MB, 10 * MB))
    calls = merging(small, 100), merging(large, 1000), merging(large, 10_000)
    base, sized, split = race(*calls, budget=1)
    yield Row("Python", "10 MB in 1,000 chunks", sized, "10 × 1 MB in 100", 10 * base, 1 / 1.2)
    yield Row("Python", "10 MB in 10,000 chunks", split, "10 × 10 MB in 1,000", 10 * sized, 1 / 1.2)
