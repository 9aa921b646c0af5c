"""Rendering `:::ai` blocks, beside plain markdown-it, which takes them for ordinary Markdown."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from measure import Options, Row, binary, build_npm_package, check, fresh, json_of, race
from unfray import transcript
from workloads import WORDS

MB = 1_000_000
PEER = "plain markdown-it"
render = partial(transcript.render, fragment=True, highlight=False)


def passage(rng: Random) -> str:
    """A paragraph, a list, code or a table, as a model writes them."""

    def words(least: int = 6) -> str:
        return " ".join(rng.choices(WORDS, k=rng.randint(least, 2 * least)))

    prose = f"{words()} **{words(1)}** — {words()}.\n{words()} `id` [{words(1)}](/guide)."
    items = "\n".join(f"- {words()}" for _ in range(4))
    code = "".join(f'total_{n} = count(orders, "{words(2)}") > {n}\n' for n in range(6))
    rows = "\n".join(f"| {n} | {words()} |" for n in range(3))
    kinds = [prose, items, f"```python\n{code}```", f"| n | note |\n|---|---|\n{rows}"]
    return rng.choices(kinds, weights=[9, 5, 4, 2])[0]


def repeated(size: int, make: Callable[[], str]) -> str:
    parts, length = [], 0
    while length < size:
        parts.append(make())
        length += len(parts[-1])
    return "\n\n".join(parts)


def documents(rng: Random) -> Iterator[tuple[str, str]]:
    def block(size: int, make: Callable[[], str] = lambda: passage(rng)) -> str:
        return "## Next\n\n" + transcript.write(passage(rng), "model-1", repeated(size, make))

    yield "1 MB, many blocks", repeated(MB, lambda: block(rng.randint(1, 1500)))
    yield "1 MB, one block", block(MB)
    yield "2 KB, one block", block(1500)
    lines = "\n".join(f"Line {n} of the log" for n in range(MB // 28))
    yield "1 MB, one paragraph of short lines", transcript.write("Go.", "model-1", lines)


def run(options: Options) -> Iterator[Row]:
    build_npm_package(options)
    program = binary("unfray-bench", "bench-transcript", options.profile)
    for work, markdown in documents(Random(options.seed)):
        with TemporaryDirectory() as folder:
            file = Path(folder, "notes.md")
            file.write_text(markdown, encoding="utf-8")
            rust, js = json_of(program, file), json_of("node", "bench/js/transcript.mjs", file)
        shown = [rust["blocks"], *js["blocks"], render(markdown).count("<fieldset")]
        check("unfray", shown, [markdown.count(":::ai")] * 4)
        yield Row("Rust", work, rust["plain"], PEER, js["plain"], 5 if "MB" in work else 2)
        yield Row("Rust", f"{work}, highlighted", rust["coloured"], PEER, js["plain"])
        yield Row("Python", work, *race(render, make=fresh(markdown)), PEER, js["plain"], 2)
        yield Row("JavaScript", work, js["wasm"], PEER, js["plain"], 2)
        yield Row("markdown-it plugin", work, js["plugin"], PEER, js["plain"], 1 / 1.5)

    small, large = (transcript.write("a" + "\n" * count + "z") for count in (MB // 10, MB))
    ours, tenth = race(lambda _: render(large), lambda _: render(small))
    yield Row("Python", "1,000,000 blank lines", ours, "10 x a tenth of them", 10 * tenth, 1 / 1.2)
