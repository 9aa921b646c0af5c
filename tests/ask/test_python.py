"""What the Python package adds: functions as clients, types as schemas, and exceptions."""

import asyncio
import copy
import pickle
import traceback

import pydantic
import pytest
import unfray
from drivers import KEY, sdk, shown
from scripted import Raw, Reply, events, whole


class Pet(pydantic.BaseModel):
    name: str
    legs: int

    @pydantic.field_validator("legs")
    @classmethod
    def even(cls, legs):
        assert legs % 2 == 0, "legs come in pairs"
        return legs


def model(*results):
    """A function that gives these results in turn, and keeps its requests."""

    def call(request):
        call.requests.append(request)
        return results[len(call.requests) - 1]

    call.requests = []
    return call


def test_a_validators_objection_is_asked_about():
    call = model("{name: 'Rex', legs: 3}", "{name: 'Rex', legs: '4'}")
    answer = unfray.ask(call, "A dog.", schema=Pet)
    assert answer.value == Pet(name="Rex", legs=4)
    first, second = (request["messages"][-1]["content"] for request in call.requests)
    assert first.endswith('{"name": string, "legs": integer}') and "come in pairs" in second
    with pytest.raises(unfray.InvalidError, match="pairs") as caught:
        unfray.ask(model("{name: 'Rex', legs: 3}"), "A dog.", schema=Pet, max_reasks=0)
    assert caught.value.partial is None


@pytest.mark.parametrize(
    "form",
    [
        lambda text, reason: (text, reason),
        lambda text, reason: [text, reason],
        lambda text, reason: iter([*text.replace("😀", "\ud83d\ude00"), ["", reason]]),
        lambda text, reason: whole("anthropic", text, reason),
        lambda text, reason: iter([*text, None, ("", reason)]),
        lambda text, reason: iter(sum(events("anthropic", text, reason), [])),
    ],
)
def test_a_function_may_give_any_form(form):
    def call():
        return model(form("Łó", "length"), form("dź 😀", "stop"))

    async def later(request, call=call()):  # noqa: B008
        return call(request)

    for answer in unfray.ask(call(), "Go."), asyncio.run(unfray.ask_async(later, "Go.")):
        assert (str(answer), answer.seams[0].offset) == ("Łódź 😀", 2)


def test_bare_text_that_looks_cut_is_not_whole():
    assert unfray.ask(model("Paris"), "Go.").text == "Paris"
    with pytest.raises(unfray.TruncatedError):
        unfray.ask(model("```py\nprint(1"), "Go.")
    assert unfray.ask(model("[1, 2", "[1, 2]"), "Go.", format="json").value == [1, 2]


def test_a_value_grows_across_rounds_and_resets_on_a_reask(server):
    server.script[:] = [
        Reply('{"name": "Max", "legs": 3}'),
        Reply('Sorry:\n```json\n{"name": "Rex the Gr', "length"),
        Reply('eat", "legs": 4}\n```'),
    ]
    updates = unfray.ask_stream(sdk(server.url, "openai"), "Go.", model="m", schema=Pet)
    *updates, last = map(copy.deepcopy, updates)
    (reset,) = (n for n, update in enumerate(updates) if update.reset)
    names = [(update.value or {}).get("name", "") for update in updates]
    assert names[reset - 1] == "Max" and "Rex the Gr" in names
    assert names[reset:] == sorted(names[reset:])
    assert shown(updates) == last.answer.text and last.done and not updates[-1].done
    assert last.value == last.answer.value == Pet(name="Rex the Great", legs=4)


def test_leaving_a_stream_closes_its_source():
    source = (word for word in ["One ", "two ", "three."])
    updates = unfray.ask_stream(model(source), "Go.")
    next(updates)
    updates.close()
    assert next(source, None) is None


def test_an_error_has_its_cause_and_can_be_pickled(server):
    server.script[:] = [Reply("[1, 2, ", "length"), Raw(429, {"error": {"message": "Wait"}})] * 2
    client = sdk(server.url, "openai")
    with pytest.raises(unfray.AskError) as caught:
        unfray.ask(client, "Go.", model="m", format="json")
    assert caught.value.__cause__.status_code == 429
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.partial, error.answer.text) == ("provider", [1, 2], "[1, 2, ")
    answer = unfray.ask(client, "Go.", model="m", format="json", partial=True)
    assert (answer.value, answer.complete) == ([1, 2], False)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
@pytest.mark.parametrize("words", [f"Who is {KEY}?", "Who \x1b[2J\x07\x9b?"])
def test_a_traceback_shows_no_key_and_cannot_drive_a_terminal(server, provider, words):
    server.script[:] = [Raw(401, {"error": {"message": words}}), Raw(401, words)]
    for _ in range(2):
        with pytest.raises(unfray.AskError, match="401") as caught:
            unfray.ask(sdk(server.url, provider), "Go.", model="m")
        printed = "".join(traceback.format_exception(caught.value)) + repr(caught.value.answer)
        assert KEY not in printed and printed.replace("\n", "").isprintable()


def test_a_functions_key_is_known_from_the_environment(monkeypatch):
    def call(request):
        raise OSError("refused") from ValueError(KEY)

    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    with pytest.raises(unfray.AskError, match="OSError: refused") as caught:
        unfray.ask(call, "Go.")
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_a_checks_objection_is_asked_about():
    def check(answer):
        if answer.value == [1]:
            raise ValueError("one is too few")
        return "two is too few" if answer.value == [2] else answer.value != [3]

    async def later(answer):
        return check(answer)

    options = {"format": "json", "max_reasks": 3}
    for ask in (
        lambda call: unfray.ask(call, "Go.", check=check, **options),
        lambda call: asyncio.run(unfray.ask_async(call, "Go.", check=later, **options)),
    ):
        assert ask(call := model("[1]", "[2]", "[3]", "[4]")).value == [4]
        for request, words in zip(call.requests[1:], ["one is", "two is", "check"], strict=True):
            assert words in request["messages"][-1]["content"]
    with pytest.raises(unfray.InvalidError, match="invalid literal"):
        unfray.ask(model("Paris"), "Go.", check=lambda it: int(it.text), max_reasks=0)
    with pytest.raises(TypeError, match="not a list"):
        unfray.ask(model("Paris"), "Go.", check=lambda _: ["too short"])
    with pytest.raises(KeyError):
        unfray.ask(model("{a: 1}"), "Go.", check=lambda it: it.value["b"], format="json")


def test_messages_are_left_alone_and_unknown_parts_are_sent_as_they_are():
    parts = [{"type": "text", "text": "Long.", "cache_control": {"type": "ephemeral"}}]
    messages = [{"role": "user", "content": parts}]
    before, call = copy.deepcopy(messages), model("[1]")
    unfray.ask(call, messages, provider="anthropic", format="json")
    assert messages == before and call.requests[0]["messages"][0]["content"][0] == parts[0]


def test_wrong_usage_is_no_ask_error(server):
    client = sdk(server.url, "openai")
    for error, words, arguments, options in [
        (TypeError, "max_token", (client, "Go."), {"model": "m", "max_token": 5}),
        (TypeError, "response_model: .* schema, ", (client, "Go."), {"response_model": Pet}),
        (TypeError, "no option server", (client, "Go."), {"model": "m", "server": ""}),
        (TypeError, "an iterator", (model(["a", "b", "c"]), "Go."), {}),
        (TypeError, "check is asynchronous", (model("a"), "Go."), {"check": asyncio.sleep}),
        (FileNotFoundError, "none.png", (client, "Go."), {"model": "m", "images": "none.png"}),
        (TypeError, "name the model", (client, "Go."), {}),
        (TypeError, "client must be", ("gpt", "Go."), {}),
        (TypeError, "ask_async", (sdk(server.url, "openai", True), "Go."), {"model": "m"}),
        (ValueError, "not gemini", (client, "Go."), {"model": "m", "provider": "gemini"}),
        (ValueError, "role", (client, [{"role": "tool", "content": "7"}]), {"model": "m"}),
    ]:
        with pytest.raises(error, match=words):
            unfray.ask(*arguments, **options)
    assert not server.requests
