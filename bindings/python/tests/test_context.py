"""unfray.context, against real pycrdt documents."""

import base64
import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path
from xml.etree import ElementTree

import pytest
import unfray
from pycrdt import Array, Doc, Map, Text, XmlElement, XmlFragment, XmlText
from unfray import context

CASES = Path(__file__).parents[3] / "tests" / "cases" / "yjs"


def fixture(name):
    return (CASES / name).read_bytes()


def load(name):
    doc = Doc()
    doc.apply_update(fixture(f"{name}.bin"))
    return doc


def changes(*changes):
    return json.dumps({"changes": changes})


def modify(id, **attributes):
    return {"type": "modify", "featureId": id, "attributes": attributes}


def png(width, height):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes((width + 1) * height)))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


@pytest.mark.parametrize("name", ["bracket", "awkward"])
def test_fixtures_serialise_to_their_xml_whoever_encoded_them(name):
    xml = context.serialize(fixture(f"{name}.bin"))
    assert ElementTree.canonicalize(xml) == ElementTree.canonicalize(
        fixture(f"{name}.xml").decode()
    )
    assert context.serialize(load(name)) == xml


def test_the_map_layout_serialises_to_its_json():
    assert context.serialize(load("maps")) == fixture("maps.json").decode()


def test_an_edit_merges_with_concurrent_typing_among_emoji():
    ours = Doc()
    ours["prosemirror"] = XmlFragment(
        [XmlElement("paragraph", {}, [XmlText("🔩 two bolts 👩‍🔧 here")])]
    )
    theirs = Doc()
    theirs.apply_update(ours.get_update())
    prompt = context.assemble(ours, "Use three")
    edit = context.apply(ours, prompt.view["xml"].replace("two", "three 🧰"), view=prompt.view)

    theirs.get("prosemirror", type=XmlFragment).children[0].children[0].insert(0, "😀 ")
    theirs.apply_update(edit.update)
    ours.apply_update(edit.update)
    ours.apply_update(theirs.get_update())
    for doc in (ours, theirs):
        text = doc.get("prosemirror", type=XmlFragment).children[0].children[0]
        assert str(text) == "😀 🔩 three 🧰 bolts 👩‍🔧 here"


def test_values_arrive_in_pycrdt_with_their_types():
    doc = load("maps")
    root = doc.get("root", type=Map)
    sketch, extrude = list(root["featureOrder"])[-2:]
    point = {
        "type": "add",
        "featureId": sketch,
        "path": "points",
        "item": {"id": "p", "x": 1, "y": 2},
    }
    edit = context.apply(doc, changes(modify(extrude, distance="20"), point), profile="cad")
    doc.apply_update(edit.update)
    assert root["featuresById"][extrude]["distance"] == 20
    added = root["featuresById"][sketch]["data"]["pointsById"]["p"]
    assert isinstance(added, Map) and added.to_py() == {"id": "p", "x": 1, "y": 2}
    assert [change["type"] for change in edit.changes] == ["modify", "modify"]


def test_any_document_works_without_a_profile():
    doc = Doc()
    doc["todos"] = todos = Array([Map({"id": "a", "done": False, "title": Text("Milk")})])
    view = json.dumps(context.assemble(doc, "Tick it").view)
    reply = json.loads(view)["xml"].replace("false", "true").replace("Milk", "Oat milk")
    doc.apply_update(context.apply(doc, reply, view=view).update)
    assert todos.to_py() == [{"id": "a", "done": True, "title": "Oat milk"}]
    assert isinstance(todos[0]["title"], Text)


def test_a_prompt_comes_as_text_as_parts_and_as_messages():
    prompt = context.assemble(
        fixture("bracket.bin"),
        "Mend the bore",
        profile="cad",
        selection=json.loads(fixture("selection.json")),
        build=json.loads(fixture("build.json")),
        screenshot="data:image/png;base64," + base64.b64encode(png(1600, 800)).decode(),
        screenshot_size=512,
        budget=4000,
    )
    assert prompt.text == "\n\n".join(part["text"] for part in prompt.parts) + "\n"
    assert (prompt.screenshot["width"], prompt.screenshot["height"]) == (512, 256)
    system, user = prompt.messages()["messages"]
    assert f"{system['content']}\n\n{user['content'][1]['text']}\n" == prompt.text
    assert user["content"][0]["image_url"]["url"] == prompt.screenshot["url"]
    assert prompt.messages("anthropic")["system"] == system["content"]
    assert "inlineData" in prompt.messages("gemini")["contents"][0]["parts"][0]


def test_the_callers_counter_sets_the_budget_and_its_exception_comes_through():
    document = context.Document(fixture("bracket.bin"))
    prompt = document.assemble("", budget=1800, count_tokens=len)
    assert 1350 <= prompt.tokens == len(prompt.text) <= 1800
    assert "points" in document.lookup("s1") and "s1" in prompt.shrunk["stubs"]
    with pytest.raises(ZeroDivisionError):
        document.assemble("", budget=1, count_tokens=lambda _: 1 // 0)
    with pytest.raises(unfray.LimitError, match="over the budget of 10 "):
        document.assemble("", budget=10)


def test_a_providers_response_is_applied_only_if_it_is_whole():
    def response(finish_reason):
        message = {"role": "assistant", "content": changes(modify("e1", distance=2))}
        return {"choices": [{"message": message, "finish_reason": finish_reason}]}

    document = context.Document(fixture("bracket.bin"), "cad")
    assert document.apply(response("stop")).preview == 'modify extrude e1: distance "10" → "2"\n'
    with pytest.raises(unfray.TruncatedError):
        document.apply(response("length"))


def test_a_profile_is_a_name_a_dict_or_a_file(tmp_path):
    source = {"version": 1, "elements": {"note": {"attributes": {"stars": {"type": "number"}}}}}
    (tmp_path / "notes.json").write_text(json.dumps(source), encoding="utf-8-sig")
    for given in (source, tmp_path / "notes.json"):
        assert "stars (a number)" in context.Profile(given).schema_text()
    with pytest.raises(unfray.InvalidError, match="built-in"):
        context.Profile("cadd")
    assert context.Profile("cad").lookup_tool("anthropic")["input_schema"]["required"] == ["id"]


def test_the_reply_schema_accepts_what_apply_accepts():
    schema = context.Profile("cad").reply_schema()
    fillet = {"type": "fillet", "id": "f1", "edges": "edge:e1:top:0", "radius": 2}
    reply = changes(modify("e1", distance=2), {"type": "add", "feature": fillet})
    assert unfray.extract(reply, schema, strict=True) == json.loads(reply)
    assert len(context.apply(fixture("bracket.bin"), reply, profile="cad").changes) == 2
    with pytest.raises(unfray.InvalidError):
        unfray.extract(reply.replace("fillet", "loft"), schema)


def test_bad_input_is_a_clear_error():
    with pytest.raises(unfray.TruncatedError, match="cut short"):
        context.serialize(fixture("bracket.bin")[:-9])
    for wrong in ("text", 7):
        with pytest.raises(TypeError, match="or its update as bytes, not"):
            context.serialize(wrong)
    with pytest.raises(TypeError, match="read_bytes"):
        context.serialize("doc.bin")


def test_the_module_is_loaded_on_first_use():
    code = (
        "import sys, unfray; assert 'unfray.context' not in sys.modules; unfray.context.Profile()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_ask_takes_the_messages_to_any_provider():
    prompt = context.assemble(fixture("bracket.bin"), "Look", screenshot=png(8, 8))
    requests = []
    messages = prompt.messages()["messages"]
    unfray.ask(lambda request: requests.append(request) or "Seen", messages, provider="anthropic")
    assert prompt.messages("anthropic").items() <= requests[0].items()


def test_the_example_runs_the_whole_round(tmp_path):
    log = tmp_path / "log.md"
    command = [sys.executable, CASES.parents[2] / "examples/edit_document.py", "--transcript", log]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    assert "must be one of normal, reverse" in output and 'direction="reverse"' in output
    [block] = unfray.transcript.parse(log.read_text(encoding="utf-8"))
    assert "'reverse'" in block["versions"][0]["response"]


def test_an_empty_root_of_a_live_document_takes_its_first_element():
    reply = '{"changes": [{"type": "add", "feature": {"type": "note", "id": "a"}}]}'
    doc = Doc()
    todos = doc.get("todos", type=Array)
    doc.apply_update(context.apply(doc, reply).update)
    assert isinstance(todos[0], Map)

    doc = Doc()
    body = doc.get("body", type=XmlFragment)
    doc.apply_update(context.apply(doc, reply).update)
    assert str(body) == '<note id="a"></note>'
