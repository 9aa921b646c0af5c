"""The core's loop of `ask`, driven with the caller's own client."""

import json
import os
import traceback
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    Awaitable,
    Callable,
    Generator,
    Iterable,
    Mapping,
    Sequence,
)
from typing import Any, Literal, TypedDict, TypeVar

from . import _clients
from ._answer import Answer, AskUpdate, error_of
from ._native import Exchange

T = TypeVar("T")
Prompt = str | Sequence[Mapping[str, Any]]
Image = bytes | str | os.PathLike[str]
Verdict = bool | str | None


class Options(TypedDict, total=False):
    """The options of `ask`, beside `model`, `schema` and `partial`; see docs/ask.md."""

    provider: Literal["openai", "openai-responses", "anthropic", "gemini"] | None
    system: str | None
    images: Image | Sequence[Image] | None
    check: Callable[[Answer[Any]], Verdict | Awaitable[Verdict]] | None
    format: Literal["auto", "markdown", "json", "csv", "yaml", "text"]
    temperature: float | None
    max_tokens: int | None
    max_rounds: int | None
    max_reasks: int | None
    max_total_tokens: int | None
    prefill: bool
    native_schema: bool
    strict: bool
    params: Mapping[str, Any] | None


class Run:
    """One exchange. Its steps pause wherever there may be something new to show."""

    def __init__(
        self,
        client: Any,
        prompt: Prompt,
        model: str,
        schema: object,
        partial: bool,
        options: Options,
        *,
        stream: bool,
        is_async: bool,
    ) -> None:
        rest: dict[str, Any] = dict(options)
        for name in rest.keys() - Options.__optional_keys__:
            known = ", ".join(["model", "schema", *Options.__annotations__, "partial"])
            advice = "use ask_stream" if name == "stream" else f"the options are {known}"
            raise TypeError(f"there is no option {name}: {advice}")
        provider, send = _clients.adapt(client, rest.pop("provider", None), model, stream, is_async)
        if send and not model:
            raise TypeError("name the model, as in model='…'")
        self.send, self.is_sdk, self.stream = send or client, bool(send), stream
        self.check = rest.pop("check", None)
        if self.check is not None and not callable(self.check):
            raise TypeError("check must be a function that takes the answer")
        self.answer: Answer[Any] | None = None
        self.cause: Exception | None = None
        self.has_reasons = self.is_sdk

        if not isinstance(prompt, str | Iterable) or isinstance(prompt, Mapping):
            kind = type(prompt).__name__
            raise TypeError(f"the prompt must be a string or a list of messages, not a {kind}")
        turns = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else list(prompt)
        if system := rest.pop("system", None):
            turns.insert(0, {"role": "system", "content": system})
        images = rest.pop("images", None) or ()
        images = [images] if isinstance(images, bytes | str | os.PathLike) else images
        params = rest.pop("params", None)
        server = str(getattr(client, "base_url", ""))
        rest.update(model=model, provider=provider, server=server, stream=stream, partial=partial)
        self.exchange = Exchange(
            json.dumps(rest),
            turns,
            list(map(_image, images)),
            schema,
            json.dumps(params) if params else None,
            _clients.keys_of(client),
        )

    def steps(self) -> Generator[None, None, None]:
        while (request := self.exchange.request()) is not None:
            yield
            events = None
            try:
                result = _now(self.send(request), "the client")
                if not self.take(result):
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
            if (answer := self.exchange.answer()) is not None:
                try:
                    verdict = self.check and _now(self.check(answer), "the check")
                except (ValueError, AssertionError) as objection:
                    verdict = str(objection) or False
                self.judge(answer, verdict)
        yield

    async def async_steps(self) -> AsyncGenerator[None, None]:
        while (request := self.exchange.request()) is not None:
            yield
            events = None
            try:
                result = await _awaited(self.send(request))
                if not self.take(result):
                    async for event in _asynchronous(events := result):
                        if not self.feed(event):
                            break
                        yield
                    else:
                        self.exchange.end(self.has_reasons)
            except Exception as error:
                self.fail(error)
            finally:
                await _awaited(getattr(events, "aclose", getattr(events, "close", bool))())
            if (answer := self.exchange.answer()) is not None:
                try:
                    verdict = self.check and await _awaited(self.check(answer))
                except (ValueError, AssertionError) as objection:
                    verdict = str(objection) or False
                self.judge(answer, verdict)
        yield

    def take(self, result: Any) -> bool:
        """Takes a whole response or text. If it is neither, it must be a stream."""
        self.cause, self.has_reasons = None, self.is_sdk
        if self.is_sdk and self.stream:
            return False
        if not self.is_sdk and isinstance(result, str | tuple | list):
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
        match event:
            case str():
                return self.exchange.feed_text(event, None)
            case [str(text), (str() | None) as finish_reason]:
                return self.exchange.feed_text(text, finish_reason)
            case [*_]:
                raise _Misuse(
                    "a list or tuple must be (text, finish_reason); a stream is an iterator"
                )
        self.has_reasons |= event is not None
        return self.exchange.feed(event)

    def judge(self, answer: Answer[Any], verdict: object) -> None:
        if not isinstance(verdict, bool | str | None):
            kind = type(verdict).__name__
            raise TypeError(f"check must return None, a bool or its reason as a str, not a {kind}")
        if verdict is False or (isinstance(verdict, str) and verdict):
            self.exchange.reject(verdict or "it did not pass the caller's check")
        else:
            self.answer = answer

    def fail(self, error: Exception) -> None:
        if isinstance(error, _Misuse):
            raise error
        why = f"{type(error).__name__}: {error}"
        self.exchange.fail(why, _clients.is_connection_fault(error))
        # A traceback prints the cause and all of its own, so one that shows a key has a stand-in.
        shown = self.exchange.censored("".join([*traceback.format_exception(error), repr(error)]))
        self.cause = error if shown is None else RuntimeError(self.exchange.censored(why) or why)

    def finish(self) -> Answer[Any]:
        if self.answer is not None:
            return self.answer
        answer, is_refused = self.exchange.give_up()
        if is_refused:
            raise error_of(answer) from self.cause
        return answer

    def last_update(self) -> AskUpdate[Any]:
        answer = self.finish()
        return AskUpdate("", False, answer.value, answer)


class _Misuse(TypeError):
    """A slip of the caller's, which must not pass for a failure of the provider."""


def _now(result: Any, source: str) -> Any:
    if isinstance(result, Awaitable):
        getattr(result, "close", bool)()
        raise _Misuse(f"{source} is asynchronous: use ask_async or ask_stream_async")
    return result


async def _awaited(result: Any) -> Any:
    return await result if isinstance(result, Awaitable) else result


def _image(image: Image) -> bytes | str:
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
