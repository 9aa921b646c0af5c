"""A model accepts through unfray what it accepts alone, and what fitting makes of the rest."""

import dataclasses
import datetime
import enum
import json
from decimal import Decimal
from typing import Annotated, Literal

import pydantic
import pytest
import unfray
from pydantic import AliasChoices, AliasPath, BeforeValidator, Field, create_model

Tags = Annotated[list[str], BeforeValidator(lambda v: v.split(",") if isinstance(v, str) else v)]
Price = Annotated[int, BeforeValidator(lambda v: str(v).strip("$")), Field(gt=0)]


class Colour(enum.Enum):
    RED = "red"

    @classmethod
    def _missing_(cls, value):
        return cls.RED if value == "crimson" else None


class Renamed(pydantic.BaseModel, extra="forbid"):
    size: Literal["small", "large"]

    @pydantic.model_validator(mode="before")
    @classmethod
    def rename(cls, data):
        return {"size": data["old"]} if "old" in data else data


class Tree(pydantic.BaseModel):
    name: str
    children: list["Tree"] = []

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def from_name(cls, data, handler):
        return handler({"name": data} if isinstance(data, str) else data)


@pydantic.dataclasses.dataclass(config={"populate_by_name": True})
class Aliased:
    n: int = Field(alias="count")


def model(annotation, field=..., **config):
    return create_model("Model", a=(annotation, field), __config__=config)


@pytest.mark.parametrize(
    ("schema", "data"),
    [
        (model(Tags), {"a": "x,y"}),
        (model(dict[str, list[Price | None]]), {"a": {"k": ["$3", None]}}),
        (model(Annotated[int, pydantic.PlainValidator(len)]), {"a": [7, 7]}),
        (model(list[pydantic.OnErrorOmit[int]]), {"a": [1, "many"]}),
        (model(int, Field(alias="b"), populate_by_name=True, extra="forbid"), {"a": 1}),
        (model(int, Field(validation_alias=AliasChoices("b", "c"))), {"c": 1}),
        (model(int, Field(validation_alias=AliasPath("b", 1)), extra="forbid"), {"b": [0, 1]}),
        (
            model(int, Field(validation_alias=AliasChoices("b", AliasPath("c", "d")))),
            {"c": {"d": 1}},
        ),
        (model(str, Field(max_length=1), str_strip_whitespace=True), {"a": " x "}),
        (model(list[Colour]), {"a": ["crimson"]}),
        (model(list[bool]), {"a": ["yes", 0, "OFF", "true"]}),
        (model(set[int]), {"a": [1, 1]}),
        (model(datetime.timedelta), {"a": 90}),
        (model(datetime.datetime), {"a": 1700000000}),
        (model(Decimal, Field(multiple_of=Decimal("0.01"))), {"a": 0.07}),
        (model(Aliased), {"a": {"n": 1}}),
        (model(list[Renamed]), {"a": [{"old": "small"}]}),
        (Renamed, {"old": "small"}),
        (Tree, {"name": "a", "children": ["b", {"name": "c", "children": ["d"]}]}),
    ],
)
def test_the_result_is_the_models_own(schema, data):
    text = json.dumps(data)
    alone, reply = schema.model_validate_json(text), f"Here:\n```json\n{text}\n```"
    assert unfray.extract(reply, schema) == unfray.ask(lambda _: reply, "?", schema=schema).value
    assert unfray.extract(reply, schema) == alone
    assert unfray.extract_many([f"[{text}]"], list[schema | int]) == [[alone]]


def test_the_rest_is_still_fitted_and_reported():
    order = create_model("Order", tags=(Tags, ...), size=(Literal["big"], ...), n=(int, 0))
    assert unfray.extract("{Tags: 'x,y', size: BIG, N: 2}", order) == order(
        tags="x,y", size="big", n=2
    )
    reply = '{"result": {"Size": "SMALL"}}'
    for found in (
        unfray.Extractor(Renamed).report(reply),
        unfray.ask(lambda _: reply, "?", schema=Renamed),
    ):
        assert found.value == Renamed(size="small")
        assert {repair.rule for repair in found.repairs} == {"fit-unwrap", "fit-key", "fit-enum"}
    for wrong, options in [(reply, {"strict": True}), ('{"size": "huge"}', {})]:
        with pytest.raises(unfray.InvalidError, match=r"at \$\.size"):
            unfray.extract(wrong, Renamed, **options)


def test_a_validator_on_the_whole_model_costs_no_data():
    same = pydantic.model_validator(mode="before")(classmethod(lambda cls, data: data))
    loose = create_model("Loose", a=(int, 0), __validators__={"same": same})
    for reply in '{"A": 1}', '{"result": {"a": 1}}', '{"a": 1} Also {"note": 2}':
        assert unfray.extract(reply, loose).a == 1


def test_yaml_is_still_found_and_guided():
    assert unfray.extract("Sure.\n\nsize: small\n", Renamed).size == "small"
    assert unfray.extract("a: 1.10\n", model(Annotated[str, BeforeValidator(str)])).a == "1.10"
    stripped = model(Annotated[str, BeforeValidator(str.strip)])
    assert unfray.extract("a: Step 1: close #4\n", stripped).a == "Step 1: close #4"
    assert unfray.extract("a: x,y\n", model(Tags)).a == ["x", "y"]


def test_a_decimal_keeps_its_digits():
    digits = "12345678901234567.89"
    money = create_model("Money", amount=(Decimal | None, ...), rate=(float, ...))
    outer = dataclasses.make_dataclass("Outer", [("all", list[money])])
    reply = f'{{"all": [{{"amount": {digits}, "rate": {digits}}}]}}'
    stream = unfray.Extractor(outer, strict=True).stream(items="all")
    stream.feed(reply)
    for [found] in stream.take_items(), stream.finish().all:
        assert (found.amount, repr(found.rate)) == (Decimal(digits), repr(float(digits)))
        assert str(found.rate) == str(float(digits))


def test_a_model_is_shown_the_plain_schema():
    requests = []
    unfray.ask(lambda it: requests.append(it) or "{a: '$3'}", "?", schema=model(Price))
    assert '{"a": integer' in requests[0]["messages"][0]["content"]


@pytest.mark.parametrize("key", ["unitPrice", "unit_price", "UnitPrice"])
def test_a_field_with_two_like_names_is_still_fitted(key):
    class Line(pydantic.BaseModel, populate_by_name=True):
        name: str
        unit_price: float = Field(0, alias="unitPrice")

    assert unfray.extract(json.dumps({"name": "a", key: 5}), Line).unit_price == 5
