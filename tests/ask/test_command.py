"""What the command adds: its output, its files, the environment and retries."""

import json
import time
from email.utils import formatdate

import pytest
import unfray
from drivers import KEY, command
from scripted import Raw, Reply

CUT = Reply("1. Stop it.\n2. Install the new vers", "length")


@pytest.fixture
def ask(server):
    def ask(script, *arguments, prompt="Go.", **how):
        server.script[:] = script
        done = command(prompt, "--base-url", server.url, *arguments, **how)
        assert not server.script
        return done

    return ask


def test_it_prints_the_text_or_the_value_and_needs_no_key_id_or_usage(ask, server):
    bare = Raw(200, {"choices": [{"message": {"content": "a: 1"}, "finish_reason": "stop"}]})
    assert ask([bare], env={}, prompt="-", stdin="\ufeffWhy?").stdout == "a: 1\n"
    assert server.requests == [{"model": "m", "messages": [{"role": "user", "content": "Why?"}]}]
    assert "authorization" not in server.heads[0][1]
    assert ask([bare], "--format", "yaml").stdout == '{"a":1}\n'
    assert ask([Reply("Sure:\n```csv\na,b\n1,2\n```")], "--format", "csv").stdout == "a,b\n1,2\n"


def test_a_cut_reply_goes_to_standard_output_only_on_request(ask):
    done = ask([CUT], "--max-rounds", 1)
    assert (done.returncode, done.stdout) == (1, "") and CUT.text in done.stderr
    done = ask([CUT], "--max-rounds", 1, "--partial")
    assert (done.returncode, done.stdout) == (0, CUT.text + "\n") and "truncated" in done.stderr


def test_a_streamed_text_hides_a_restarted_line_and_marks_a_larger_reset(ask):
    assert ask([CUT, Reply("2. Install it.")], "--stream").stdout == "1. Stop it.\n2. Install it.\n"
    start = "# Tides\n\nThe moon pulls the sea towards it, twice a day.\n"
    again = f"{start}So does the sun, but less, as it is far away.\nSpring tides are high.\n"
    script = [Reply(f"{start}The sun helps.\nSpring ti", "length"), Reply(again)]
    assert ask(script, "--stream").stdout.split("\f\n")[1:] == [again]


def test_a_streamed_value_grows_line_by_line(ask):
    script = [Reply('{"a": "low ti', "length"), Reply('de", "n": [1, 2]}')]
    lines = ask(script, "--stream", "--format", "json").stdout.splitlines()
    values = list(map(json.loads, lines))
    assert values[-1] == {"a": "low tide", "n": [1, 2]} and {"a": "low ti"} in values


@pytest.mark.parametrize(
    ("provider", "base", "key", "header"),
    [
        ("openai", "OPENAI_BASE_URL", "OPENAI_API_KEY", "authorization"),
        ("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "x-api-key"),
        ("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "authorization"),
        ("gemini", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY", "x-goog-api-key"),
    ],
)
def test_the_usual_variables_are_read(ask, server, provider, base, key, header):
    ask([Reply("Hi.")], "--provider", provider, env={key: f"{KEY}\n"})
    assert server.heads[0][1][header].endswith(KEY)
    # Without a key, a variable that was not read would end in an error and not at the provider.
    server.script[:] = [Reply("Hi.")]
    assert command("Go.", "--provider", provider, env={base: server.url}).stdout == "Hi.\n"


@pytest.mark.parametrize(
    ("setback", "wait"),
    [
        (lambda: Raw(429, headers={"retry-after": "2"}), 2),
        (lambda: Raw(429, headers={"retry-after-ms": "1500", "retry-after": "900"}), 1.5),
        (lambda: Raw(503, headers={"retry-after": formatdate(time.time() + 3, usegmt=True)}), 1.5),
        (lambda: Raw(429, {"error": {"details": [{"retryDelay": "1.5s"}]}}), 1.5),
        (lambda: Raw(500), 0.375),
        (lambda: Raw(None), 0.375),
        (lambda: Raw(None, "stall"), 1.375),
    ],
)
def test_a_setback_is_waited_out(ask, setback, wait):
    start = time.monotonic()
    assert ask([setback(), Reply("Hi.")], "--timeout", 1).stdout == "Hi.\n"
    assert time.monotonic() - start >= wait


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ([Raw(500, "Oops", {"retry-after": "0"})] * 3, "Oops (tried 3 times)"),
        ([Raw(429, "Later", {"retry-after": "3600"})], "a wait of 3600 s"),
        ([Raw(429, {"error": {"message": "Pay", "code": "insufficient_quota"}})], "Pay"),
        ([Raw(500, "No", {"x-should-retry": "false"})], "500"),
        ([Raw(400, [{"error": {"message": "No \x1b[2J such model"}}])], "\\u{1b}[2J such model"),
        ([Raw(307, headers={"location": "/elsewhere/chat/completions"})], "307"),
        ([Raw(200, "." * 290 + KEY)], "not JSON"),
    ],
)
def test_a_lasting_failure_is_passed_on(ask, script, words):
    done = ask(script)
    assert done.returncode == 2 and words in done.stderr and KEY[:8] not in done.stderr


def test_pings_do_not_hide_a_stall(ask):
    done = ask([Reply("One, tw", fault="pings"), Reply("o.")], "--stream", "--timeout", 1)
    assert done.stdout == "One, two.\n"


def test_a_transcript_is_appended_to(ask, tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_bytes(b"\xef\xbb\xbf# Notes\r\n")
    ask([Reply("One\n:::\ntw", "length"), Reply("o.")], "--transcript", notes)
    ask([CUT], "--transcript", notes, "--max-rounds", 1)
    assert notes.read_bytes().startswith(b"\xef\xbb\xbf# Notes\r\n")
    whole, cut = (it["versions"][0] for it in unfray.transcript.parse(notes.read_text("utf-8")))
    assert whole == {"prompt": "Go.", "model": "m", "response": "One\n:::\ntwo."}
    assert cut["response"].startswith("*Incomplete") and cut["response"].endswith(CUT.text)


def test_wrong_usage_is_found_before_any_call(ask, server, tmp_path):
    wide = tmp_path / "wide.md"
    wide.write_text("# Notes", "utf-16")
    for arguments in [
        ["--transcript", tmp_path / "no" / "notes.md"],
        ["--transcript", wide],
        ["--image", wide],
        ["--history", wide],
        ["--params", "7"],
        ["--max-rounds", 0],
        ["--timeout", "nan"],
    ]:
        assert ask([], *arguments).returncode == 2, arguments
    assert "cannot carry" in ask([], env={"OPENAI_API_KEY": f"{KEY}\nx"}).stderr
    assert "http://" in command("Go.", "--base-url", server.url.removeprefix("http://")).stderr
    assert not server.requests
