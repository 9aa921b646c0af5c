"""The official clients, each as a function from a request's body to its response or stream."""

import os
from collections.abc import Callable
from typing import Any

Request = dict[str, Any]
Send = Callable[[Request], Any]

# The SDKs take these by name. Any other field goes in `extra_body`, which takes them all.
_ANTHROPIC = frozenset(["model", "messages", "system", "stream", "max_tokens"])
_OPENAI = frozenset(
    ["model", "messages", "input", "stream", "stream_options", "temperature", "response_format"]
    + ["text", "max_tokens", "max_completion_tokens", "max_output_tokens"]
)
_KEY_VARIABLES = ["OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"]
_KEY_VARIABLES += ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"]


def adapt(
    client: Any, provider: str | None, model: str, stream: bool, is_async: bool
) -> tuple[str, Send | None]:
    """The provider's name, and how to call `client`, unless it is a function already."""
    if callable(client):
        return provider or "openai", None
    if hasattr(getattr(client, "chat", None), "completions"):
        api = client.responses if provider == "openai-responses" else client.chat.completions
        known, send = ["openai", "openai-responses"], _by_name(api.create, _OPENAI)
    elif hasattr(getattr(client, "messages", None), "create"):
        known, send = ["anthropic"], _by_name(client.messages.create, _ANTHROPIC)
    elif hasattr(getattr(client, "models", None), "generate_content"):
        models = (getattr(client, "aio", client) if is_async else client).models
        method = models.generate_content_stream if stream else models.generate_content
        known, send = ["gemini"], _gemini(method, model)
    else:
        raise TypeError(
            "client must be an OpenAI, Anthropic or Gemini client, or a function that takes a "
            f"request, not this {type(client).__name__}"
        )
    if provider and provider not in known:
        raise ValueError(f"this client speaks {' or '.join(known)}, not {provider}")
    return provider or known[0], send


def keys_of(client: Any) -> list[str]:
    """The client's keys, and the environment's, which a function may be using."""
    holder = getattr(client, "_api_client", client)
    keys = [getattr(holder, name, None) for name in ("api_key", "auth_token", "_azure_ad_token")]
    keys += map(os.environ.get, _KEY_VARIABLES)
    return [key for key in keys if isinstance(key, str)]


def is_connection_fault(error: Exception) -> bool:
    """Known by name, since each SDK has an HTTP library of its own and none is imported here."""
    names = {"TransportError", "APIConnectionError", "ClientPayloadError"}
    return isinstance(error, ConnectionError | TimeoutError) or any(
        base.__name__ in names for base in type(error).__mro__
    )


def _by_name(create: Callable[..., Any], named: frozenset[str]) -> Send:
    def send(request: Request) -> Any:
        others = {key: request.pop(key) for key in list(request) if key not in named}
        return create(**request, extra_body=others) if others else create(**request)

    return send


def _gemini(generate: Callable[..., Any], model: str) -> Send:
    def send(request: Request) -> Any:
        contents, config = request.pop("contents"), request.pop("generationConfig", {})
        return generate(model=model, contents=contents, config={**config, **request})

    return send
