import dataclasses
import datetime
import enum
import json
import os
import pickle
import subprocess
import sys
import uuid
from pathlib import Path
from typing import Literal, TypedDict

import pydantic
import pytest
import unfray

CASES = Path(__file__).parents[3] / "tests" / "cases"


def cases(*names):
    for name in names:
        with (CASES / f"{name}.jsonl").open(encoding="utf-8") as lines:
            yield from (pytest.param(case, id=case["id"]) for case in map(json.loads, lines))


@pytest.mark.parametrize("case", list(cases("json", "yaml")))
def test_case(case):
    options = {key: case[key] for key in ("format", "partial", "strict") if key in case}
    if "error" in case:
        with pytest.raises(unfray.ExtractError) as refusal:
            unfray.extract(case["input"], case.get("schema"), **options)
        assert refusal.value.kind == case["error"]
    else:
        assert unfray.extract(case["input"], case.get("schema"), **options) == case["expect"]


class Priority(enum.Enum):
    LOW = "low"
    HIGH = "high"


@dataclasses.dataclass
class Task:
    title: str
    priority: Priority = Priority.LOW
    due: datetime.date | None = None
    subtasks: list["Task"] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Click:
    kind: Literal["click"]
    at: tuple[int, float]


@dataclasses.dataclass
class Wait:
    kind: Literal["wait"]


class Point(TypedDict):
    x: int
    y: int


class Person(pydantic.BaseModel, strict=True):
    name: str
    born: datetime.date | None = None

    @pydantic.field_validator("name")
    @classmethod
    def has_letters(cls, name):
        if not name.isalpha():
            raise ValueError("a name is letters")
        return name


def test_dataclasses_are_built_recursively():
    reply = "{Title: 'a', priority: HIGH, subtasks: {title: 'b', due: '2027-03-01'}}"
    child = Task("b", due=datetime.date(2027, 3, 1))
    assert unfray.extract(reply, Task) == Task("a", Priority.HIGH, subtasks=[child])


def test_a_union_builds_the_branch_that_fits():
    reply = '[{"kind": "wait"}, {"kind": "Click", "at": ["1", 2]}]'
    assert unfray.extract(reply, list[Click | Wait]) == [Wait("wait"), Click("click", (1, 2.0))]


def test_typed_dict():
    assert unfray.extract('{"X": "1", "y": 2.0}', Point) == {"x": 1, "y": 2}


def test_pydantic_models_and_lists_of_them():
    ada = Person(name="Ada", born=datetime.date(1815, 12, 10))
    assert unfray.extract("{name: Ada, born: '1815-12-10'}", Person) == ada
    assert unfray.extract("{name: Ada, born: '1815-12-10'}", list[Person]) == [ada]


def test_a_models_own_validator_refuses_as_invalid():
    with pytest.raises(unfray.InvalidError, match="a name is letters"):
        unfray.extract('{"name": "R2"}', Person)


def test_a_model_is_compiled_once():
    calls = []

    class Counted(pydantic.BaseModel):
        n: int

        @classmethod
        def __get_pydantic_json_schema__(cls, core, handler):
            calls.append(1)
            return handler(core)

    unfray.Extractor(Counted)
    calls.clear()
    assert [unfray.extract(f"{{n: {n}}}", Counted).n for n in range(3)] == [0, 1, 2]
    assert not calls


def test_a_changed_schema_dict_is_compiled_again():
    schema = {"type": "array", "items": {"type": "integer"}}
    assert unfray.extract('["1"]', schema) == [1]
    schema["items"]["type"] = "string"
    assert unfray.extract('["1"]', schema) == ["1"]


def test_dataclasses_need_no_pydantic():
    program = (
        "import sys, dataclasses; sys.modules['pydantic'] = None; import unfray;"
        "A = dataclasses.make_dataclass('A', [('n', int)]);"
        "assert unfray.extract('{n: \"1\"}', list[A]) == [A(1)]"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_spans_index_the_string():
    text = "日本🚀 {'é': 1,}"
    report = unfray.Extractor().report(text)
    assert text[slice(*report.span)] == "{'é': 1,}"
    assert [(r.rule, text[slice(*r.span)]) for r in report.repairs] == [
        ("quote-style", "'é'"),
        ("trailing-comma", ","),
    ]


def test_a_truncated_error_carries_the_partial_value():
    with pytest.raises(unfray.TruncatedError) as refusal:
        unfray.extract('{"name": "Ad', Person)
    assert refusal.value.partial == {"name": "Ad"}
    assert unfray.extract('{"name": "Ad', Person, partial=True) == {"name": "Ad"}


def test_the_finish_reason_decides_about_missing_closers():
    assert unfray.extract('{"a": [1, 2', finish_reason="stop") == {"a": [1, 2]}
    with pytest.raises(unfray.TruncatedError):
        unfray.extract('{"a": [1, 2', finish_reason="length")


def test_all_gives_an_instance_for_each_candidate():
    reply = '<tool_call>{"x": 1, "y": 2}</tool_call> and <tool_call>{"x": 3, "y": 4}</tool_call>'
    assert unfray.extract(reply, Point, all=True) == [{"x": 1, "y": 2}, {"x": 3, "y": 4}]


def test_numbers_keep_their_type_and_digits():
    value = unfray.extract(f"[1, 1.0, -0.5, {10**40}]")
    assert list(map(type, value)) == [int, float, float, int]
    assert value == [1, 1.0, -0.5, 10**40]
    with pytest.raises(unfray.LimitError):
        unfray.extract(f"[{'9' * 5000}]")


def test_a_number_too_large_for_a_float_is_refused():
    for reply in '{"p": 1e999}', "[-1.8e308]", f"[{'9' * 400}.0]", "```yaml\np: 1e999\n```":
        with pytest.raises(unfray.LimitError, match="too large for a float"):
            unfray.extract(reply)
    assert unfray.extract("[1.7e308, 0.001e310]") == [1.7e308, 1e307]


@pytest.mark.parametrize(
    ("reply", "schema", "message"),
    [
        (
            "{title: a, subtasks: [{title: b}, {title: c, due: '3 Feb'}]}",
            Task,
            'at $.subtasks[1].due: wanted a date as YYYY-MM-DD, found "3 Feb"',
        ),
        ("{'a b': [1, x]}", dict[str, tuple[int, uuid.UUID]], 'at $["a b"][1]: wanted a UUID'),
        ("[{name: A}, {name: R2}]", list[Person | None], "at $[1].name: Value error, a name is"),
    ],
)
def test_a_types_objection_has_a_path(reply, schema, message):
    with pytest.raises(unfray.InvalidError) as refusal:
        unfray.extract(reply, schema)
    assert refusal.value.message.startswith(message)


@pytest.mark.parametrize("schema", [[Task], {Task}, (Task, Point), Task("a"), {"title": str}])
def test_what_is_no_schema_is_named(schema):
    with pytest.raises(TypeError, match="TypedDict"):
        unfray.extract("[]", schema)


def test_a_rule_is_described():
    assert unfray.describe_rule("bare-key") == "read a word as a key"
    assert unfray.describe_rule("none") is None


def test_short_strings_that_share_a_slot_stay_apart():
    words = [f"{n:x}".rjust(width, "é") for n in range(3000) for width in (1, 4, 9, 14, 26)]
    assert unfray.extract(json.dumps(words, ensure_ascii=False)) == words


def test_a_lone_surrogate_in_the_text_is_replaced():
    assert unfray.extract('["\ud83d!"]') == ["\ufffd!"]


def test_wrong_arguments_are_not_refusals():
    for call in (
        lambda: unfray.extract("[]", {"type": "nope"}),
        lambda: unfray.extract("[]", {"$ref": "file:///schema.json"}),
        lambda: unfray.extract("[]", format="toml"),
        lambda: unfray.extract("[]", "Person"),
    ):
        with pytest.raises((TypeError, ValueError)) as fault:
            call()
        assert not isinstance(fault.value, unfray.ExtractError)


def test_extractors_reports_and_errors_can_be_pickled():
    extractor = pickle.loads(pickle.dumps(unfray.Extractor(Task, finish_reason="stop")))
    report = extractor.report("{title: 'a'")
    assert report.value == Task("a")
    assert pickle.loads(pickle.dumps(report)) == report
    with pytest.raises(unfray.TruncatedError) as refusal:
        unfray.extract("[1, 2")
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (type(copy), str(copy), copy.partial) == (unfray.TruncatedError, str(refusal.value), [1])


def test_the_command_is_included():
    command = [sys.executable, "-m", "unfray", "extract"]
    done = subprocess.run(command, input="{a: 1}", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, '{"a":1}\n')
    assert subprocess.run(command, input=b"no", capture_output=True).returncode == 1


@pytest.mark.parametrize("flags", [[], ["--report"], ["--stream"], ["--jsonl", "--field", "a"]])
def test_json_cannot_drive_a_terminal(flags):
    screen, terminal = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "unfray", "extract", *flags]
    reply = '{"a": "[\\"é\x9b31m\x7f\\"]"}\n'
    subprocess.run(command, input=reply.encode(), stdout=terminal, check=True)
    os.close(terminal)
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    assert "é\\u009b31m\\u007f" in shown and "\x9b" not in shown
