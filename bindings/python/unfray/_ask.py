"""`ask`, in its four forms."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Generator
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from ._answer import Answer, AskUpdate
from ._run import Options, Prompt, Run

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


@overload
def ask(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: type[T],
    partial: Literal[False] = False,
    **options: Unpack[Options],
) -> Answer[T]: ...
@overload
def ask(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    partial: bool = False,
    **options: Unpack[Options],
) -> Answer[Any]: ...
def ask(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    partial: bool = False,
    **options: Unpack[Options],
) -> Answer[Any]:
    """Asks a model, continues its reply while it is cut, and asks again while its data is invalid.

    `client` is an OpenAI, Anthropic or Gemini client, or a function that takes a request's body.
    `prompt` is a string or a list of messages. Raises an `AskError` that holds all that was
    received if no whole, valid answer comes.
    """
    run = Run(client, prompt, model, schema, partial, options, stream=False, is_async=False)
    for _ in run.steps():
        pass
    return run.finish()


@overload
async def ask_async(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: type[T],
    partial: Literal[False] = False,
    **options: Unpack[Options],
) -> Answer[T]: ...
@overload
async def ask_async(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    partial: bool = False,
    **options: Unpack[Options],
) -> Answer[Any]: ...
async def ask_async(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    partial: bool = False,
    **options: Unpack[Options],
) -> Answer[Any]:
    """`ask`, with an asynchronous client or function."""
    run = Run(client, prompt, model, schema, partial, options, stream=False, is_async=True)
    async for _ in run.async_steps():
        pass
    return run.finish()


@overload
def ask_stream(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: type[T],
    partial: Literal[False] = False,
    **options: Unpack[Options],
) -> Generator[AskUpdate[T], None, None]: ...
@overload
def ask_stream(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    partial: bool = False,
    **options: Unpack[Options],
) -> Generator[AskUpdate[Any], None, None]: ...
def ask_stream(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    partial: bool = False,
    **options: Unpack[Options],
) -> Generator[AskUpdate[Any], None, None]:
    """`ask`, as one text or value that grows across all rounds. The last update has the answer."""
    run = Run(client, prompt, model, schema, partial, options, stream=True, is_async=False)
    for _ in run.steps():
        if update := run.exchange.update():
            yield AskUpdate(*update, None)
    yield run.last_update()


@overload
def ask_stream_async(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: type[T],
    partial: Literal[False] = False,
    **options: Unpack[Options],
) -> AsyncGenerator[AskUpdate[T], None]: ...
@overload
def ask_stream_async(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    partial: bool = False,
    **options: Unpack[Options],
) -> AsyncGenerator[AskUpdate[Any], None]: ...
async def ask_stream_async(
    client: object,
    prompt: Prompt,
    *,
    model: str = "",
    schema: object = None,
    partial: bool = False,
    **options: Unpack[Options],
) -> AsyncGenerator[AskUpdate[Any], None]:
    """`ask_stream`, with an asynchronous client or function."""
    run = Run(client, prompt, model, schema, partial, options, stream=True, is_async=True)
    steps = run.async_steps()
    try:
        async for _ in steps:
            if update := run.exchange.update():
                yield AskUpdate(*update, None)
    finally:
        await steps.aclose()
    yield run.last_update()
