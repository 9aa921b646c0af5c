"""What `ask` and instructor add to a bare SDK call, and how many calls a repairable reply costs."""

import json
import multiprocessing
import socket
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from tempfile import NamedTemporaryFile
from typing import Any, Literal

import instructor
import openai
import pydantic
import unfray
from instructor.core import InstructorRetryException
from measure import Options, Row, binary, check, json_of, process_time
from workloads import STATES, generate


class Effort(pydantic.BaseModel):
    days: int
    people: int


class Item(pydantic.BaseModel):
    id: int
    owner: str
    status: Literal[STATES]
    amount: float
    urgent: bool
    parent: int | None
    tags: list[str]
    effort: Effort
    notes: str | None = None


class Plan(pydantic.BaseModel):
    title: str
    summary: str
    items: list[Item]


class Handler(BaseHTTPRequestHandler):
    """Answers a first call with the path's reply, and a re-ask with the clean one."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        first, clean = self.server.replies[int(self.path.split("/")[1])]
        self.server.calls.value += 1
        is_reask = any(turn["role"] == "assistant" for turn in request["messages"])
        message = {"role": "assistant", "content": clean if is_reask else first}
        if "tools" in request:
            function = {"name": "Plan", "arguments": message.pop("content")}
            message["tool_calls"] = [{"id": "1", "type": "function", "function": function}]
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        body = json.dumps({"id": "1", "choices": [choice], "usage": usage}).encode()
        head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
        self.wfile.write(head % len(body) + body)


def serve(listener: socket.socket, replies: list[tuple[str, str]], calls: Any) -> None:
    server = ThreadingHTTPServer(listener.getsockname(), Handler, bind_and_activate=False)
    server.socket, server.replies, server.calls = listener, replies, calls
    server.serve_forever()


@contextmanager
def clients(replies: list[tuple[str, str]]) -> Iterator[tuple[list[openai.OpenAI], Any]]:
    """A client for each reply, and the count of calls. The server has a process to itself."""
    calls = multiprocessing.Value("i", 0)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.Process(target=serve, args=(listener, replies, calls), daemon=True)
        server.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        client = openai.OpenAI(base_url=url, api_key="none", max_retries=0)
        try:
            yield [client.with_options(base_url=f"{url}/{n}") for n in range(len(replies))], calls
        finally:
            server.kill()


def question() -> list[Any]:
    return [{"role": "user", "content": "Write the plan."}]


def contenders(client: openai.OpenAI) -> dict[str, Callable[[], Plan]]:
    def by_instructor(patched: instructor.Instructor) -> Plan:
        return patched.create(model="m", messages=question(), response_model=Plan, max_retries=2)

    modes = [instructor.Mode.TOOLS, instructor.Mode.JSON, instructor.Mode.MD_JSON]
    return {
        "unfray": lambda: unfray.ask(client, question(), model="m", schema=Plan).value,
        **{
            f"instructor, {mode.name}": partial(by_instructor, instructor.from_openai(client, mode))
            for mode in modes
        },
    }


def added_times(client: openai.OpenAI, wanted: Plan, turns: int) -> dict[str, float]:
    """The median CPU time that each contender takes beyond the bare call of the same turn."""
    calls: dict[str, Callable[[], object]] = {**contenders(client)}
    for name, call in calls.items():
        check(name, call().model_dump(), wanted.model_dump())
    calls["bare"] = lambda: client.chat.completions.create(model="m", messages=question())
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(turns):
        for name, call in calls.items():
            start = time.process_time()
            call()
            times[name].append(time.process_time() - start)
    bare = times.pop("bare")
    return {
        name: statistics.median(took - base for took, base in zip(each, bare, strict=True))
        for name, each in times.items()
    }


def command_row(url: str, value: Any, label: str, options: Options) -> Row:
    command = binary("unfray-cli", "unfray", options.profile)
    ask = [command, "ask", "Write the plan.", "--model", "m", "--format", "json", "--base-url", url]
    check("unfray", json_of(*ask), value)
    body = json.dumps({"model": "m", "messages": question()})
    curl = ["curl", "--fail", "--noproxy", "*", "--data", body, f"{url}chat/completions"]
    return Row("CLI", f"one call, {label}", process_time(ask), "curl", process_time(curl))


def rust_row(reply: str, label: str, options: Options) -> Row:
    with NamedTemporaryFile() as file:
        file.write(reply.encode())
        file.flush()
        ours, theirs = json_of(binary("unfray-bench", "bench-ask", options.profile), file.name)
    return Row("Rust", f"a round without its I/O, {label}", ours, "serde_json on the reply", theirs)


def slips(seed: int) -> list[tuple[str, str]]:
    """Replies that each have one sensible reading, beside their clean forms."""
    clean, value = generate("clean", "1k", seed)
    texts = [
        f"Here is the plan:\n```json\n{clean}\n```\nAnything else?",
        f'<think>Perhaps {{"title": "x"}}.</think>\n{clean}',
        clean.rstrip()[:-1].rstrip() + ",\n}",
        clean.rstrip()[:-1],
        repr(value),
        clean.replace('"title"', "title").replace('"items"', "items"),
        clean.replace("{", "{ // the plan", 1),
        clean.replace('",\n', '"\n', 1),
        clean.replace('"title"', '"Title"'),
        json.dumps({"plan": value}),
        json.dumps({**value, "items": json.dumps(value["items"])}),
        json.dumps({**value, "items": [{**it, "id": str(it["id"])} for it in value["items"]]}),
    ]
    return [(text, clean) for text in texts] + [
        (text, json.dumps(meant))
        for text, meant in (generate(k, "1k", seed) for k in ("broken", "quotes"))
    ]


def run(options: Options) -> Iterator[Row]:
    for size, label, turns in [("1k", "1 KB", 300), ("100k", "100 KB", 100)]:
        reply, value = generate("clean", size, options.seed)
        with clients([(reply, reply)]) as ([client], _):
            added = added_times(client, Plan(**value), turns)
            by_command = command_row(str(client.base_url), value, label, options)
        ours, best = added.pop("unfray"), min(added, key=added.__getitem__)
        yield Row("Python", f"time added to the SDK call, {label}", ours, best, added[best], 2)
        yield by_command
        yield rust_row(reply, label, options)

    replies, counts = slips(options.seed), dict[str, int]()
    with clients(replies) as (each, calls):
        for client, (_, clean) in zip(each, replies, strict=True):
            for name, call in contenders(client).items():
                before = calls.value
                with suppress(InstructorRetryException):
                    check(name, call().model_dump(), Plan(**json.loads(clean)).model_dump())
                counts[name] = counts.get(name, 0) + calls.value - before
    ours, best = counts.pop("unfray"), min(counts, key=counts.__getitem__)
    yield Row(
        "Python", f"{len(replies)} repairable replies", ours, best, counts[best], unit="calls"
    )
