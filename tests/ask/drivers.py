"""Each way to ask, behind one function that gives the command's report."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import anthropic
import openai
import unfray
from google import genai

KEY = "sk-test-0123456789"
KEYS = {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY, "GEMINI_API_KEY": KEY}


def base_url(url, provider):
    return f"{url}/v1" if provider.startswith("openai") else url


def command(*arguments, env=KEYS, stdin=""):
    """Runs `unfray ask`, with none of the providers' variables but those in `env`."""
    prefixes = ("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_")
    clean = {name: it for name, it in os.environ.items() if not name.startswith(prefixes)}
    done = subprocess.run(
        [sys.executable, "-m", "unfray", "ask", "--model", "m", *map(str, arguments)],
        env={**clean, **env},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert KEY not in done.stdout + done.stderr
    return done


def sdk(url, provider, is_async=False, timeout=600, retries=0):
    url = base_url(url, provider)
    if provider == "gemini":
        options = {"base_url": url, "timeout": int(timeout * 1000)}
        return genai.Client(api_key=KEY, vertexai=False, http_options=options)
    if provider == "anthropic":
        make = anthropic.AsyncAnthropic if is_async else anthropic.Anthropic
    else:
        make = openai.AsyncOpenAI if is_async else openai.OpenAI
    return make(api_key=KEY, base_url=url, max_retries=retries, timeout=timeout)


def by_command(url, provider, prompt, **options):
    arguments = [prompt, "--report", "--provider", provider, "--base-url", base_url(url, provider)]
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(prompt, list):
            arguments[0], options["history"] = prompt[-1]["content"], prompt[:-1]
        if "images" in options:
            (options["image"],) = options.pop("images")
        for name, value in {"retries": 0, **options}.items():
            if name in ("schema", "history", "image"):
                data = value if name == "image" else json.dumps(value).encode()
                (value := Path(folder, name)).write_bytes(data)
            flag = f"--{name.replace('_', '-')}"
            value = json.dumps(value) if name == "params" else value
            arguments += [flag] * value if isinstance(value, bool) else [flag, value]
        done = command(*arguments)
    report = json.loads(done.stdout)
    status = 0 if "error" not in report else 2 if report["error"]["kind"] == "provider" else 1
    assert done.returncode == status
    return report


def by_python(url, provider, prompt, is_async=False, stream=False, timeout=600, **options):
    client = sdk(url, provider, is_async, timeout, options.pop("retries", 0))
    options.update(model="m", provider=provider)

    async def gather():
        return [update async for update in unfray.ask_stream_async(client, prompt, **options)]

    try:
        if stream:
            updates = (
                asyncio.run(gather())
                if is_async
                else [*unfray.ask_stream(client, prompt, **options)]
            )
            answer = updates[-1].answer
            assert shown(updates) == answer.text
        elif is_async:
            answer = asyncio.run(unfray.ask_async(client, prompt, **options))
        else:
            answer = unfray.ask(client, prompt, **options)
    except unfray.AskError as error:
        answer = error.answer
    assert KEY not in repr(answer)
    return {
        **({"error": asdict(answer.error)} if answer.error else {"value": answer.value}),
        "text": answer.text,
        "complete": answer.complete,
        "usage": asdict(answer.usage),
        **{
            name: [fields(item) for item in getattr(answer, name)]
            for name in ("rounds", "seams", "repairs")
        },
    }


def fields(item):
    return item._asdict() if isinstance(item, tuple) else asdict(item)


def by_async_python(*arguments, **options):
    return by_python(*arguments, is_async=True, **options)


def shown(updates):
    text = ""
    for update in updates:
        text = update.delta if update.reset else text + update.delta
    return text
