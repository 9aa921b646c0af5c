import json
from pathlib import Path

import pydantic
import pytest
import unfray

CASES = Path(__file__).parents[3] / "tests" / "cases" / "merge.jsonl"


def cases():
    with CASES.open(encoding="utf-8") as lines:
        return [pytest.param(case, id=case["id"]) for case in map(json.loads, lines)]


@pytest.mark.parametrize("case", cases())
def test_case_whole_and_streamed(case):
    merged = unfray.merge(case["chunks"], case["format"])
    if case["format"] == "json":
        assert merged.value == json.loads(merged.text) == json.loads(case["expect"])
    else:
        assert merged.text == case["expect"]

    merger, shown = unfray.Merger(case["format"]), ""
    for chunk in case["chunks"]:
        for edit in [*map(merger.feed, chunk), merger.end_chunk()]:
            shown = edit.apply(shown)
        assert merger.text == shown
    last, streamed = merger.finish()
    assert last.apply(shown) == streamed.text == merged.text
    assert (streamed.seams, streamed.chunk_sizes) == (merged.seams, merged.chunk_sizes)


def test_offsets_and_sizes_count_characters():
    merged = unfray.merge(iter(['["🎉", "größ', None, '"größer", ["é']))
    assert (merged.text, merged.format, merged.complete) == ('["🎉", "größer", ["é', "json", False)
    assert merged.chunk_sizes == [11, 0, 13]
    assert merged.seams == [(2, 11, "repeated-tail", ["repeated-tail"], '"größ', "", False)]
    opens = [("json-array", 0), ("json-array", 16), ("json-string", 17)]
    assert merged.open == unfray.open_at_end(merged.text) == opens


def test_value_is_validated_and_the_text_outlives_a_refusal():
    class Tree(pydantic.BaseModel):
        name: str
        age: int

    chunks = ['[{"name": "Oak", "age": "90"}, {"na', '{"name": "Elm", "age": 7}]']
    assert unfray.merge(chunks, schema=list[Tree]).value[0] == Tree(name="Oak", age=90)
    cut = unfray.merge(chunks[:1], schema=list[Tree])
    with pytest.raises(unfray.TruncatedError):
        _ = cut.value
    assert str(cut) == chunks[0]


def test_finish_reason():
    assert unfray.merge(["It ends."]).complete
    assert not unfray.merge(["It ends."], finish_reason="max_tokens").complete


def test_provider_responses():
    cut = {"choices": [{"message": {"content": "Öne."}, "finish_reason": "length"}]}
    rest = {"candidates": [{"content": {"parts": [{"text": " Two."}]}, "finishReason": "STOP"}]}
    assert not unfray.merge([cut, None]).complete
    merged = unfray.merge([cut, rest])
    assert (merged.text, merged.complete, merged.chunk_sizes) == ("Öne. Two.", True, [4, 5])
    merger = unfray.Merger()
    assert merger.push(cut).append == "Öne."
    assert not merger.finish()[1].complete


def test_wrong_use_is_named():
    with pytest.raises(TypeError, match="int"):
        unfray.merge(["text", 1])
    with pytest.raises(TypeError, match="not one str"):
        unfray.merge("text")
    with pytest.raises(ValueError, match="markdown"):
        unfray.merge([], "md")
    merger = unfray.Merger()
    with pytest.raises(TypeError, match=r"delta must be a str.*text of a stream's event"):
        merger.feed({"choices": [{"delta": {"content": "a"}}]})
    merger.finish()
    with pytest.raises(ValueError, match="finished"):
        merger.feed("more")
