"""Each provider's format and each fault, through the command and the official SDKs."""

import json

import pytest
from drivers import KEY, by_async_python, by_command, by_python
from scripted import PROVIDERS, Raw, Reply

SCHEMA = {
    "type": "object",
    "properties": {"town": {"type": "string"}, "boats": {"type": "integer"}},
    "required": ["town", "boats"],
}
START, END = "The ferry to Île d'Or leaves at si", "x, and is back by noon."
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param


@pytest.fixture(params=[by_command, by_python, by_async_python])
def ask(request, server, provider):
    def ask(*script, prompt="Go.", **options):
        server.script[:] = script
        report = request.param(server.url, provider, prompt, **options)
        assert not server.script
        return report

    return ask


def purposes(report):
    return [it["purpose"] for it in report["rounds"]]


@both_ways
def test_continue_then_reask_then_repair(ask, server, stream):
    report = ask(
        Reply('{"town": "Łó', "length"),
        Reply('dź", "boats": "many"}'),
        Reply("```json\n{town: 'Łódź', bo", "length"),
        Reply("ats: 41,}\n```"),
        schema=SCHEMA,
        max_tokens=64,
        stream=stream,
    )
    assert report["value"] == {"town": "Łódź", "boats": 41}
    assert purposes(report) == ["ask", "continue", "reask", "continue"]
    assert report["usage"] == {"input_tokens": 40, "output_tokens": 20}
    assert len(report["seams"]) == 1 and "trailing-comma" in str(report["repairs"])
    sent = [json.dumps(request, ensure_ascii=False) for request in server.requests]
    assert all("64" in body and "integer" in body for body in sent)
    assert sent[1].count("Łó") == 2 and "$.boats" in sent[2]


@both_ways
@pytest.mark.parametrize("echo", ["", START])
def test_a_prefill_may_be_echoed(ask, server, stream, echo):
    report = ask(Reply(START, "length"), Reply(echo + END), prefill=True, stream=stream)
    assert (report["text"], report["complete"]) == (START + END, True)
    turns = next(
        server.requests[1][it]
        for it in ("messages", "input", "contents")
        if it in server.requests[1]
    )
    assert turns[-1]["role"] in ("assistant", "model")


def test_system_history_image_and_structured_output_reach_the_server(ask, server, provider):
    history = [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}]
    prompt = [*history, {"role": "user", "content": "Count."}]
    options = dict(system="Be brief.", images=[b"GIF89a"], temperature=0.5, native_schema=True)
    ask(Reply('{"town": "A", "boats": 1}'), prompt=prompt, schema=SCHEMA, **options)
    body = json.dumps(server.requests[0])
    assert all(word in body for word in ["Be brief.", "Hello.", "R0lGODlh", "image/gif", "0.5"])
    assert json.dumps(SCHEMA["properties"]) in body
    assert KEY in str(server.heads[0][1])


@both_ways
@pytest.mark.parametrize("reason", ["filter", "other"])
def test_other_endings_are_not_continued(ask, provider, stream, reason):
    report = ask(Reply(START, reason), stream=stream)
    filtered = "refusal" if provider == "anthropic" else "content_filter"
    assert report["error"]["kind"] == (filtered if reason == "filter" else "unknown_finish")
    assert report["text"] == START


@pytest.mark.parametrize("fault", ["end", "drop", "stall"])
def test_a_stream_that_breaks_off_is_continued(ask, fault):
    timeout = 1.5 if fault == "stall" else 60
    report = ask(Reply(START, fault=fault), Reply(END), stream=True, timeout=timeout)
    assert (report["text"], report["complete"]) == (START + END, True)
    assert (report["rounds"][0]["error"] is None) == (fault == "end")


def test_a_stream_that_breaks_off_is_not_whole(ask):
    report = ask(Reply('{"town": "A", "boats": 1}', fault="end"), stream=True, max_rounds=1)
    assert (report["error"]["kind"], report["complete"]) == ("truncated", False)


@pytest.mark.parametrize("fault", ["error", "garbage"])
def test_an_error_in_mid_stream_keeps_the_text(ask, fault):
    report = ask(Reply(START, fault=fault), stream=True)
    assert (report["error"]["kind"], report["text"]) == ("provider", START)
    assert fault == "garbage" or "overloaded" in report["error"]["message"]


@both_ways
@pytest.mark.parametrize(
    ("response", "words"),
    [
        (Raw(429, {"error": {"message": "Slow down"}}), "Slow down"),
        (Raw(500, "<h1>Broken</h1>"), "500"),
        (Raw(401, {"error": {"message": f"Bad key {KEY}"}}), "Bad key [key]"),
        (Raw(200, "<h1>Sign in</h1>"), ""),
        (Raw(200, {"hello": 1}), ""),
        (Raw(None), ""),
    ],
    ids=["429", "500", "401", "not JSON", "other JSON", "dropped"],
)
def test_a_failed_call_keeps_the_rounds_before_it(ask, stream, response, words):
    report = ask(Reply(START, "length"), response, stream=stream)
    assert (report["error"]["kind"], report["text"]) == ("provider", START)
    assert words in report["error"]["message"]


def test_a_full_context_is_its_own_error(ask):
    full = Raw(400, {"error": {"message": "This model's maximum context length is 2048 tokens"}})
    assert ask(Reply(START, "length"), full)["error"]["kind"] == "context_full"
