"""Reading and rendering `:::ai` blocks, beside markdown-it, to which they are ordinary Markdown."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from measure import (
    ROOT,
    Options,
    Row,
    binary,
    build_npm_package,
    check,
    fresh,
    json_of,
    process_time,
    race,
)
from unfray import transcript
from workloads import WORDS

MB = 1_000_000
PEER = "plain markdown-it"
PEER_COMMAND = ROOT / "bindings/js/node_modules/.bin/markdown-it"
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


def block(rng: Random, size: int) -> str:
    response = repeated(size, lambda: passage(rng))
    return "## Next\n\n" + transcript.write(passage(rng), "model-1", response)


def rows(options: Options, work: str, markdown: str, *, everywhere: bool) -> Iterator[Row]:
    """Rendering in Rust and by the plugin, or `everywhere` both jobs through each interface."""
    command = binary("unfray-cli", "unfray", options.profile)
    with TemporaryDirectory() as folder:
        file = Path(folder, "notes.md")
        file.write_text(markdown, encoding="utf-8")
        rust = json_of(binary("unfray-bench", "bench-transcript", options.profile), file)
        js = json_of("node", "bench/js/transcript.mjs", file)
        found = {*rust["blocks"], *js["blocks"], len(json_of(command, "transcript", file))}
        found |= {render(markdown).count("<fieldset"), len(transcript.parse(markdown))}
        check("unfray", found, {markdown.count(":::ai")})

        name, theirs = f"render {work}", js["peerRender"]
        yield Row("Rust", name, rust["render"], PEER, theirs, 5 if "MB" in work else 2)
        yield Row("markdown-it plugin", name, js["plugin"], PEER, theirs, 1 / 1.5)
        if not everywhere:
            return
        peer_command = process_time([PEER_COMMAND, file])
        cli = process_time([command, "render", "--fragment", "--no-highlight", file])
        python, python_parse = race(render, transcript.parse, make=fresh(markdown))
        yield Row("CLI", name, cli, "markdown-it's command", peer_command, 2)
        yield Row("Python", name, python, PEER, theirs, 2)
        yield Row("JavaScript", name, js["render"], PEER, theirs, 2)
        yield Row("Rust", f"{name}, highlighted", rust["coloured"], PEER, theirs)

        name, peer, theirs = f"parse {work}", "markdown-it's `parse`", js["peerParse"]
        cli = process_time([command, "transcript", file])
        yield Row("Rust", name, rust["parse"], peer, theirs, 2)
        yield Row("CLI", name, cli, "markdown-it's command", peer_command, 2)
        yield Row("Python", name, python_parse, peer, theirs, 2)
        yield Row("JavaScript", name, js["parse"], peer, theirs, 2)


def run(options: Options) -> Iterator[Row]:
    build_npm_package(options)
    rng = Random(options.seed)
    many = repeated(MB, lambda: block(rng, rng.randint(1, 1500)))
    yield from rows(options, "2 KB, one block", block(rng, 1500), everywhere=True)
    yield from rows(options, "1 MB, many blocks", many, everywhere=True)
    yield from rows(options, "1 MB, one block", block(rng, MB), everywhere=False)
    lines = "\n".join(f"Line {n} of the log" for n in range(MB // 28))
    log = transcript.write("Go.", "model-1", lines)
    yield from rows(options, "1 MB, one paragraph of short lines", log, everywhere=False)

    small, large = (transcript.write("a" + "\n" * count + "z") for count in (MB // 10, MB))
    ours, tenth = race(lambda _: render(large), lambda _: render(small))
    yield Row("Python", "1,000,000 blank lines", ours, "10 x a tenth of them", 10 * tenth, 1 / 1.2)
