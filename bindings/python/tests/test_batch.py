import json
import os
import pickle
import sys

import pydantic
import pytest
import unfray
from test_extract import cases


class Label(pydantic.BaseModel):
    name: str
    score: int

    @pydantic.field_validator("score")
    @classmethod
    def even(cls, score):
        if score % 2:
            raise ValueError("the score must be even")
        return score


def comparable(result):
    if isinstance(result, unfray.ExtractError):
        return type(result), result.message, result.span, result.partial
    return result


def one_by_one(read, texts):
    for text in texts:
        try:
            yield read(text)
        except unfray.ExtractError as error:
            yield comparable(error)


def test_many_is_each_in_order():
    # Enough for several blocks, and so for every thread.
    texts = [case.values[0]["input"] for case in cases("json")] * 20
    extractor = unfray.Extractor()
    values, reports = extractor.extract_many(iter(texts)), extractor.report_many(texts)
    assert list(map(comparable, values)) == list(one_by_one(extractor.extract, texts))
    assert list(map(comparable, reports)) == list(one_by_one(extractor.report, texts))


def test_instances_and_errors_in_place():
    refused = {"choices": [{"message": {"content": None, "refusal": "No."}}]}
    response = {
        "choices": [{"message": {"content": "{name: c, score: 4"}, "finish_reason": "stop"}]
    }
    texts = ["{Name: a, score: '2'}", "{name: b, score: 3}", None, float("nan"), refused, response]
    first, *errors, last = unfray.extract_many(texts, Label)
    assert (first, last) == (Label(name="a", score=2), Label(name="c", score=4))
    assert [error.kind for error in errors] == ["invalid", "not_found", "not_found", "not_found"]
    assert "must be even" in errors[0].message


def test_finish_reasons():
    results = unfray.extract_many(
        ["{a: 1"] * 3, finish_reason="stop", finish_reasons=["length", "end_turn", None]
    )
    assert (results[0].kind, *results[1:]) == ("truncated", {"a": 1}, {"a": 1})
    with pytest.raises(ValueError, match="1 finish reasons for 2 texts"):
        unfray.extract_many(["a", "b"], finish_reasons=["stop"])


def test_slips_are_raised():
    assert unfray.extract_many([]) == []
    with pytest.raises(TypeError, match="must be a list"):
        unfray.extract_many("[1]")


def test_a_stray_item_is_refused_in_its_place():
    first, *strays = unfray.extract_many(["[1]", 2, {"n": 1}, b"[1]"])
    assert first == [1] and {stray.kind for stray in strays} == {"invalid"}
    assert strays[1].message.endswith("not this dict")


def test_a_fault_in_a_validator_is_a_refusal_with_its_cause():
    class Faulty(pydantic.BaseModel):
        a: int

        @pydantic.field_validator("a")
        @classmethod
        def fail(cls, a):
            raise KeyError(a)

    _, last = unfray.extract_many(['{"a": 1}'] * 2, Faulty)
    assert (last.message, type(last.__cause__)) == ("at $: KeyError(1)", KeyError)


def test_everything_pickles():
    extractor = pickle.loads(pickle.dumps(unfray.Extractor(Label, strict=True)))
    results = extractor.report_many(['{"name": "a", "score": 2}', '{"name": "b', "{name: c}"])
    assert results[0].value == Label(name="a", score=2)
    copies = pickle.loads(pickle.dumps(results))
    assert list(map(comparable, copies)) == list(map(comparable, results))


@pytest.fixture(scope="module")
def spark():
    sql = pytest.importorskip("pyspark.sql", reason="scripts/setup --full installs PySpark")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        # The workers unpickle Label from this module.
        patch.setenv("PYTHONPATH", os.path.dirname(__file__), prepend=os.pathsep)
        settings = {
            "spark.ui.enabled": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "2",
        }
        with sql.SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as it:
            yield it


def test_spark(spark):
    from pyspark.sql.functions import from_json
    from unfray.spark import extract

    rows = [
        ("Sure: {name: 'é', score: '2'}", None),
        ('{"name": "b", "score": 4', "stop"),
        ('{"name": "b", "score": 4', "length"),
        (None, None),
        ('{"name": "c", "score": 3}', None),
    ]
    frame = spark.createDataFrame(rows, "reply string, reason string")
    found = frame.select(extract("reply", Label, finish_reasons="reason")).select("extracted.*")
    found = found.withColumn("score", from_json("value", "score int").score).collect()
    assert json.loads(found[0].value) == {"name": "é", "score": 2}
    assert [row.score for row in found] == [2, 4, None, None, None]
    assert [row.repairs for row in found[1:3]] == [["missing-closer"], None]
    kinds = [row.error and row.error.kind for row in found]
    assert kinds == [None, None, "truncated", "not_found", "invalid"]

    partial = frame.select(extract("reply", partial=True)).collect()[2].extracted
    assert (partial.value, partial.complete) == ('{"name":"b"}', False)
