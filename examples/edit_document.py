"""The whole round: a Yjs document, its prompt, `ask`, the edit, and a transcript.

    python examples/edit_document.py                  # with a scripted model
    python examples/edit_document.py --model gpt-5    # with OpenAI, or OPENAI_BASE_URL

It needs pycrdt, and openai for a real model.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pycrdt
import unfray

FIXTURES = Path(__file__).parent.parent / "tests" / "cases" / "yjs"
REQUEST = "The bore does not cut the plate. Mend it."


def scripted_model() -> Callable[[object], str]:
    """Gets the edit wrong once, as models do."""
    reply = "{changes: [{type: 'modify', featureId: 'e2', attributes: {direction: '%s'}}]}"
    replies = iter([reply % "down", reply % "reverse"])
    return lambda _request: next(replies)


def main() -> None:
    parser = argparse.ArgumentParser(description="Lets a model mend a CAD document.")
    parser.add_argument("--model", help="a model that the OpenAI client can reach")
    parser.add_argument("--transcript", type=Path, help="a Markdown file to log the exchange in")
    args = parser.parse_args()
    client: object = scripted_model()
    if args.model:
        import openai

        client = openai.OpenAI()

    live = pycrdt.Doc()
    live.apply_update((FIXTURES / "bracket.bin").read_bytes())
    prompt = unfray.context.assemble(
        live,
        REQUEST,
        profile="cad",
        selection=json.loads((FIXTURES / "selection.json").read_bytes()),
        build=json.loads((FIXTURES / "build.json").read_bytes()),
        budget=4000,
    )

    @dataclass
    class Changes:
        """`ask` tells the model of any `ValueError` from here, and asks again."""

        changes: list[dict[str, Any]]

        def __post_init__(self) -> None:
            # The document is read again: others may have edited it while the model was thinking.
            reply = json.dumps({"changes": self.changes})
            self.edit = unfray.context.apply(live, reply, profile="cad", view=prompt.view)

    model = args.model or "scripted"
    answer = unfray.ask(client, prompt.messages()["messages"], model=model, schema=Changes)
    for turn in answer.rounds:
        if turn.error:
            print("Asked again:", turn.error)
    print(answer.value.edit.preview, end="")

    live.apply_update(answer.value.edit.update)
    print(unfray.context.lookup(live, "e2"), end="")

    if args.transcript:
        log = args.transcript.read_text(encoding="utf-8") if args.transcript.exists() else ""
        log = unfray.transcript.append(log, REQUEST, model, answer.text)
        args.transcript.write_text(log, encoding="utf-8")


if __name__ == "__main__":
    main()
