"""`ask`: the core's loop, driven with the caller's own client."""

from __future__ import annotations

import json
import os
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    Awaitable,
    Generator,
    Iterable,
    Mapping,
    Sequence,
)
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar, overload

from . import _clients
from ._answer import Answer, AskUpdate, error_of
from ._native import Exchange

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")
Prompt = str | Sequence[Mapping[str, Any]]


class Options(TypedDict, total=False):
    """The options of `ask`; see docs/ask.md."""

    provider: Literal["openai", "openai-responses", "anthropic", "gemini"] | None
    system: str | None
    images: Sequence[bytes | str | os.PathLike[str]] | None
    format: Literal["auto", "markdown", "json", "csv", "yaml", "text"]
    temperature: float | None
    max_tokens: int | None
    max_rounds: int | None
    max_reasks: int | None
    max_total_tokens: int | None
    prefill: bool
    native_schema: bool
    strict: bool
    partial: bool
    params: Mapping[str, Any] | None


@overload
def ask(
    client: object, prompt: Prompt, *, model: str = "", schema: type[T], **options: Unpack[Options]
) -> Answer[T]: ...
@overload
def ask(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    **options: Unpack[Options],
) -> Answer[Any]: ...
def ask(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    **options: Unpack[Options],
) -> Answer[Any]:
    """Asks a model, continues its reply while it is cut, and asks again while its data is invalid.

    `client` is an OpenAI, Anthropic or Gemini client, or a function that takes a request's body.
    `prompt` is a string or a list of messages. Raises an `AskError` that holds all that was
    received if no whole, valid answer comes.
    """
    run = _Run(client, prompt, model, schema, options, stream=False, is_async=False)
    for _ in run.steps():
        pass
    return run.finish()


@overload
async def ask_async(
    client: object, prompt: Prompt, *, model: str = "", schema: type[T], **options: Unpack[Options]
) -> Answer[T]: ...
@overload
async def ask_async(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    **options: Unpack[Options],
) -> Answer[Any]: ...
async def ask_async(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    **options: Unpack[Options],
) -> Answer[Any]:
    """`ask`, with an asynchronous client or function."""
    run = _Run(client, prompt, model, schema, options, stream=False, is_async=True)
    async for _ in run.async_steps():
        pass
    return run.finish()


def ask_stream(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    **options: Unpack[Options],
) -> Generator[AskUpdate, None, None]:
    """`ask`, as one text or value that grows across all rounds. The last update has the answer."""
    run = _Run(client, prompt, model, schema, options, stream=True, is_async=False)
    for _ in run.steps():
        if update := run.exchange.update():
            yield AskUpdate(*update, None)
    yield run.last_update()


async def ask_stream_async(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    **options: Unpack[Options],
) -> AsyncGenerator[AskUpdate, None]:
    """`ask_stream`, with an asynchronous client or function."""
    run = _Run(client, prompt, model, schema, options, stream=True, is_async=True)
    steps = run.async_steps()
    try:
        async for _ in steps:
            if update := run.exchange.update():
                yield AskUpdate(*update, None)
    finally:
        await steps.aclose()
    yield run.last_update()


class _Run:
    """One exchange. Its steps pause wherever there may be something new to show."""

    def __init__(
        self,
        client: Any,
        prompt: Prompt,
        model: str,
        schema: object,
        options: Options,
        *,
        stream: bool,
        is_async: bool,
    ) -> None:
        rest: dict[str, Any] = dict(options)
        if "stream" in rest:
            raise TypeError("there is no option stream: use ask_stream")
        provider, send = _clients.adapt(client, rest.pop("provider", None), model, stream, is_async)
        if send and not model:
            raise TypeError("name the model, as in model='…'")
        self.send, self.is_sdk, self.stream = send or client, bool(send), stream
        self.cause: Exception | None = None
        self.has_reasons = self.is_sdk

        turns = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else list(prompt)
        if system := rest.pop("system", None):
            turns.insert(0, {"role": "system", "content": system})
        images = [_image(image) for image in rest.pop("images", None) or ()]
        params = rest.pop("params", None)
        server = str(getattr(client, "base_url", ""))
        rest.update(model=model, provider=provider, server=server, stream=stream)
        self.exchange = Exchange(
            json.dumps(rest),
            turns,
            images,
            schema,
            json.dumps(params) if params else None,
            _clients.key_of(client),
        )

    def steps(self) -> Generator[None, None, None]:
        while (request := self.exchange.request()) is not None:
            yield
            events = None
            try:
                result = self.send(request)
                if isinstance(result, Awaitable):
                    getattr(result, "close", bool)()
                    break
                if self.take(result):
                    continue
                for event in (events := result):
                    if not self.feed(event):
                        break
                    yield
                else:
                    self.exchange.end(self.has_reasons)
            except Exception as error:
                self.fail(error)
            finally:
                getattr(events, "close", bool)()
        else:
            yield
            return
        raise TypeError("the client is asynchronous: use ask_async or ask_stream_async")

    async def async_steps(self) -> AsyncGenerator[None, None]:
        while (request := self.exchange.request()) is not None:
            yield
            events = None
            try:
                result = self.send(request)
                result = await result if isinstance(result, Awaitable) else result
                if self.take(result):
                    continue
                async for event in _asynchronous(events := result):
                    if not self.feed(event):
                        break
                    yield
                else:
                    self.exchange.end(self.has_reasons)
            except Exception as error:
                self.fail(error)
            finally:
                closing: Any = getattr(events, "aclose", getattr(events, "close", bool))()
                if isinstance(closing, Awaitable):
                    await closing
        yield

    def take(self, result: Any) -> bool:
        """Takes a whole response or text. If it is neither, it must be a stream."""
        self.cause, self.has_reasons = None, self.is_sdk
        if self.is_sdk and self.stream:
            return False
        if not self.is_sdk and isinstance(result, str | tuple):
            self.feed(result)
            self.exchange.end(False)
        elif not self.exchange.receive(result):
            is_stream = isinstance(result, Iterable | AsyncIterable)
            if is_stream and not self.is_sdk and not isinstance(result, Mapping | bytes):
                return False
            # An SDK hands over a body that is not JSON as a string.
            self.exchange.fail(f"this is no model's response: {result!r}", False)
        return True

    def feed(self, event: Any) -> bool:
        if isinstance(event, str):
            return self.exchange.feed_text(event, None)
        if isinstance(event, tuple):
            return self.exchange.feed_text(*event)
        self.has_reasons |= event is not None
        return self.exchange.feed(event)

    def fail(self, error: Exception) -> None:
        self.cause = error
        self.exchange.fail(f"{type(error).__name__}: {error}", _clients.is_connection_fault(error))

    def finish(self) -> Answer[Any]:
        answer, is_refused = self.exchange.finish()
        if is_refused:
            raise error_of(answer) from self.cause
        return answer

    def last_update(self) -> AskUpdate:
        answer = self.finish()
        return AskUpdate("", False, answer.value, answer)


def _image(image: bytes | str | os.PathLike[str]) -> bytes | str:
    """A file's bytes, or a URL."""
    if isinstance(image, bytes):
        return image
    if isinstance(image, str) and image.startswith(("data:", "http://", "https://", "gs://")):
        return image
    with open(image, "rb") as file:
        return file.read()


async def _asynchronous(events: Iterable[T] | AsyncIterable[T]) -> AsyncGenerator[T, None]:
    if isinstance(events, AsyncIterable):
        async for event in events:
            yield event
    else:
        for event in events:
            yield event
