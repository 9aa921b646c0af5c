import asyncio
import dataclasses

import pydantic
import pytest
import unfray
from openai.types.chat import ChatCompletionChunk
from test_extract import cases


class Line(pydantic.BaseModel):
    sku: str
    count: int


@dataclasses.dataclass
class Order:
    lines: list[Line]


def pieces(text, size=3):
    return [text[at : at + size] for at in range(0, len(text), size)]


def outcome(call):
    try:
        return call()
    except unfray.ExtractError as error:
        return error.kind, error.message, error.span, error.partial


@pytest.mark.parametrize("case", list(cases("json", "yaml")))
def test_the_live_value_is_the_snapshot_and_the_end_is_extract(case):
    options = {key: case[key] for key in ("format", "partial", "strict") if key in case}
    extractor = unfray.Extractor(case.get("schema"), **options)
    stream = extractor.stream()
    for piece in pieces(case["input"].encode()):
        stream.feed(piece)
        assert stream.value == stream.snapshot()
    assert outcome(stream.report) == outcome(lambda: extractor.report(case["input"]))
    assert stream.value == stream.snapshot()


def test_the_value_is_live_and_a_snapshot_is_not():
    stream = unfray.Extractor().stream()
    assert (stream.feed("Here: "), stream.feed(None), stream.value) == (False, False, None)
    stream.feed('{"text": "ab')
    live, snapshot, held = stream.value, stream.snapshot(), stream.value["text"]
    stream.feed('cé🚀", "n": 1')
    assert stream.value is live
    assert (live, snapshot, held) == ({"text": "abcé🚀"}, {"text": "ab"}, "ab")


def test_a_reset_is_told():
    stream = unfray.Extractor().stream()
    stream.feed('Perhaps {"a": 1}? ')
    assert (stream.value, stream.reset) == ({"a": 1}, False)
    stream.feed("</think>\n")
    assert (stream.value, stream.reset) == (None, True)


@pytest.mark.parametrize(
    "reply",
    [
        '{"lines": [{"sku": "a", "count": "1"}, {"SKU": "b", "count": 2}]}',
        "```yaml\nlines:\n  - sku: a\n    count: 1\n  - sku: b\n    count: 2\n```",
    ],
)
def test_items_come_early_as_instances(reply):
    lines = [Line(sku="a", count=1), Line(sku="b", count=2)]
    updates = list(unfray.Extractor(Order).stream(items="lines").follow(pieces(reply)))
    assert [update.items for update in updates if update.items] == [lines[:1], lines[1:]]
    assert not next(update for update in updates if update.items).done
    assert (updates[-1].done, updates[-1].value) == (True, Order(lines))


def test_a_refused_item_raises_after_those_before_it():
    stream = unfray.Extractor(list[Line]).stream(items="")
    stream.feed('[{"sku": "a", "count": 1}, {"sku": "b", "count": "many"}, {')
    assert stream.take_items() == [Line(sku="a", count=1)]
    with pytest.raises(unfray.InvalidError, match=r"item 1, at \$\.count: wanted integer"):
        stream.take_items()


def test_afollow():
    async def deltas():
        for piece in ('["a', 'b", ', '"c'):
            yield piece

    async def watch(seen):
        async for update in unfray.Extractor().stream().afollow(deltas()):
            seen.append(list(update.value))

    seen = []
    with pytest.raises(unfray.TruncatedError):
        asyncio.run(watch(seen))
    assert seen == [["a"], ["ab"], ["ab", "c"]]


def test_a_surrogate_pair_may_be_split():
    deltas = ['["\ud83d', "", "\ude00\ud83d", "\ude00 \ud83d", '!"]']
    *_, last = unfray.Extractor().stream().follow(deltas)
    assert last.value == unfray.extract("".join(deltas)) == ["😀😀 \ufffd!"]


def test_the_path_of_the_items_is_checked():
    stream = unfray.Extractor(list[Order]).stream(items="$[0].lines")
    stream.feed('[{"lines": [{"sku": "a", "count": 1}]')
    assert stream.take_items() == [Line(sku="a", count=1)]
    with pytest.raises(ValueError, match='no list of items at "linez"'):
        unfray.Extractor(Order).stream(items="linez")


def test_a_providers_events_bring_the_finish_reason():
    def chunk(reason=None, **delta):
        return ChatCompletionChunk.construct(choices=[{"delta": delta, "finish_reason": reason}])

    def end(*deltas, **options):
        updates = unfray.Extractor(format="yaml").stream().follow(deltas, **options)
        return outcome(lambda: [*updates][-1].value)

    text = chunk(content="a: one tw")
    assert end(text, chunk("stop")) == end(text, finish_reason="stop") == {"a": "one tw"}
    for cut in end(text, chunk("length"), finish_reason="stop"), end(text):
        assert cut[0] == "truncated"
    assert end("a: one tw", finish_reason="length")[0] == "truncated"
    assert end(chunk(refusal="No"), chunk(refusal="."))[1] == "the model refused: No."
    assert end(text, {"type": "error", "error": {"message": "Busy"}})[1].endswith("failed: Busy")
    with pytest.raises(TypeError, match="not this dict"):
        end({"text": "a"})
