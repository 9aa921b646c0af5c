"""A real model: llama.cpp serving SmolLM2-135M-Instruct. No wording is asserted."""

import os
import socket
import subprocess
import time
import urllib.request
from functools import partial
from pathlib import Path

import pytest
from drivers import by_command, by_python

HOME = Path(__file__).parents[2] / ".tools" / "model"
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))
RAIN = "Explain in a paragraph how rain forms."


@pytest.fixture(scope="module")
def url():
    if not os.environ.get("UNFRAY_FULL"):
        pytest.skip("needs a model server: run scripts/test --full")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -t 1 -tb 1 -c 2048 -np 1 --offline --no-ui"
    # With the prompt cache, one prompt does not always give one text.
    options += " --cache-ram 0 --no-cache-prompt --log-disable"
    command = [HOME / "llama/bin/llama-server", "-m", HOME / "smol.gguf", *options.split()]
    with subprocess.Popen(command) as process:
        try:
            wait_for(f"http://127.0.0.1:{port}/health", process)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def wait_for(url, process):
    for _ in range(1200):
        assert process.poll() is None, "llama-server has stopped"
        try:
            return LOOPBACK.open(url).close()
        except OSError:
            time.sleep(0.1)
    pytest.fail("llama-server did not start")


@pytest.fixture(
    params=[(by_command, "openai"), (by_python, "openai"), (by_python, "anthropic")],
    ids=["command", "OpenAI SDK", "Anthropic SDK"],
)
def ask(request, url):
    driver, provider = request.param
    # After a stream the server closes a connection that the client may already be reusing, so
    # the clients keep their default retries.
    return partial(driver, url, provider, temperature=0, retries=2)


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])
def test_a_reply_is_forced_over_several_rounds(ask, stream):
    question = "What is the capital of France? Answer in one sentence."
    report = ask(question, max_tokens=3, max_rounds=40, prefill=True, stream=stream)
    *cut, last = report["rounds"]
    assert report["complete"] and len(cut) >= 2 and len(report["seams"]) >= len(cut) - 1
    assert {it["finish_reason"] for it in cut} <= {"length", "max_tokens"}
    assert last["finish_reason"] in ("stop", "end_turn")
    # The server echoes each prefill unless it streams, and the start must be there just once.
    assert report["text"].startswith(cut[0]["text"]) and report["text"].count(cut[0]["text"]) == 1
    assert len(report["text"].split()) <= report["usage"]["output_tokens"]


def test_a_model_that_starts_again_is_stopped(ask):
    report = ask(RAIN, max_tokens=8)
    assert report["error"]["kind"] == "truncated" and "added nothing" in report["error"]["message"]
    assert 2 <= len(report["rounds"]) < 10 and report["text"]


def test_an_invalid_reply_is_asked_for_again(ask):
    # A reply of one line is quick, and this schema refuses whatever it holds.
    params = {"stop": ["\n"], "stop_sequences": ["\n"]}
    report = ask("Give a digit.", schema={"not": {}}, max_reasks=1, max_tokens=200, params=params)
    first, second = report["rounds"]
    assert (first["purpose"], second["purpose"]) == ("ask", "reask")
    assert first["error"] and second["error"] == report["error"]["message"]


def test_structured_output_gives_a_valid_value(url):
    city = {"type": "string", "maxLength": 20}
    schema = {"type": "object", "properties": {"city": city}, "required": ["city"]}
    options = dict(schema=schema, native_schema=True, temperature=0, stream=True)
    report = by_python(url, "openai", "What is the capital of France?", **options)
    assert isinstance(report["value"]["city"], str)


def test_a_cut_that_the_responses_endpoint_calls_completed_is_continued(url):
    report = by_command(url, "openai-responses", RAIN, temperature=0, max_tokens=8, max_rounds=2)
    assert report["error"]["kind"] == "truncated"
    assert [it["purpose"] for it in report["rounds"]] == ["ask", "continue"]
