import json
from pathlib import Path

import pytest
import unfray
from unfray import transcript

CASES = Path(__file__).parents[3] / "tests" / "cases"


def cases(name):
    lines = (CASES / name).read_text(encoding="utf-8").splitlines()
    return [pytest.param(case, id=case["id"]) for case in map(json.loads, lines)]


@pytest.mark.parametrize("case", cases("transcript.jsonl"))
def test_parse(case):
    found = [
        {"error": True} if "error" in block else {"versions": block["versions"]}
        for block in unfray.transcript.parse(case["input"])
    ]
    assert found == case["expect"]


@pytest.mark.parametrize("case", cases("abridge.jsonl"))
def test_abridge(case):
    assert transcript.abridge(case["input"], case["field"]) == case["expect"]


def test_blocks_have_their_line_note_and_error():
    assert transcript.parse("\n:::ai\nby me\nmodel: m\n:::\n:::ai") == [
        {"line": 2, "note": "by me", "versions": [{"prompt": "", "model": "m", "response": ""}]},
        {"line": 6, "error": "the :::ai block on line 6 is empty"},
    ]


def test_each_limit_is_a_keyword():
    text = "a\nb\nc\nd\n**Interrupt:**\ne\nf"
    assert transcript.abridge(text, "response", head_lines=1, tail_lines=2, interrupt_lines=0) == (
        "a\n*... (1 lines)*\nc\nd\n**Interrupt:**\n*... (2 more lines)*"
    )
    assert transcript.abridge("a\nb", "response", response_lines=1) == "*... (1 lines above)*\nb"
    assert transcript.abridge("a\n" * 20, "prompt", prompt_lines=None) == "a\n" * 20
    with pytest.raises(TypeError, match="promt_lines"):
        transcript.render("", promt_lines=1)
    with pytest.raises(ValueError, match='"prompt" or "response"'):
        transcript.abridge("", "model")


def test_a_wrong_argument_is_named():
    with pytest.raises(ValueError, match="prompt_lines must be from 0"):
        transcript.abridge("x", "prompt", prompt_lines=-1)
    with pytest.raises(TypeError, match="tail_lines must be an int, not '3'"):
        transcript.render("x", tail_lines="3")
    with pytest.raises(ValueError, match="line must be from 0"):
        transcript.add_version("", -1, "a")
    with pytest.raises(TypeError, match="response"):
        transcript.write("a", "m", None)


@pytest.mark.parametrize(
    ("options", "mark", "by_default"),
    [
        ({"fragment": True}, transcript.STYLE, True),
        ({"fragment": True}, transcript.SCRIPT, True),
        ({"title": "<T>"}, "<title>&lt;T&gt;", False),
        ({"abridge": False}, "<details", True),
        ({"prompt_lines": 1}, "(10 more lines)", False),
        ({"highlight": False}, '<span class="ai-keyword">', True),
        ({"remote_images": True}, "<img", False),
    ],
    ids=range(7),
)
def test_each_option_of_render_takes_effect(options, mark, by_default):
    block = transcript.write("a\n" * 11, "m", "![x](https://h.example/x)\n```py\nif\n```")
    assert (mark in transcript.render(block)) == by_default
    assert (mark in transcript.render(block, **options)) != by_default


def test_what_is_written_comes_back():
    first = {"prompt": " :::\r\n", "model": "no", "response": "response: |\n:::\n\U0001f680"}
    second = {"prompt": "again", "model": "", "response": ""}
    notes = transcript.add_version(transcript.append("```\nopen", **first), 5, "again")
    assert transcript.parse(notes) == [{"line": 5, "versions": [first, second]}]
    with pytest.raises(unfray.NotFoundError, match="line 1"):
        transcript.add_version(notes, 1, "again")


def test_too_long_a_document_is_refused():
    with pytest.raises(unfray.LimitError, match="16 MiB"):
        transcript.render("a" * (2**24 + 1))
