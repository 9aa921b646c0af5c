"""A loopback server that answers from a script, in each provider's wire format."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROVIDERS = ["openai", "openai-responses", "anthropic", "gemini"]
# In the order of PROVIDERS.
REASONS = {
    "stop": ["stop", "completed", "end_turn", "STOP"],
    "length": ["length", "max_output_tokens", "max_tokens", "MAX_TOKENS"],
    "filter": ["content_filter", "content_filter", "refusal", "SAFETY"],
    "other": ["novel", "novel", "novel", "OTHER"],
}


@dataclass
class Reply:
    """A model's reply, of 10 tokens in and 5 out. A stream may meet a `fault` after the text."""

    text: str
    reason: str = "stop"
    fault: str | None = None


@dataclass
class Raw:
    """Any other response. Without a status there is none: the server hangs up, or stalls."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=dict)


def whole(provider, text, reason):
    word = REASONS[reason][PROVIDERS.index(provider)]
    usage = {"input_tokens": 10, "output_tokens": 5}
    if provider == "openai":
        message = {"role": "assistant", "content": text, "reasoning_content": "[0]"}
        choice = {"index": 0, "message": message, "finish_reason": word}
        return {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5}}
    if provider == "openai-responses":
        output = [{"type": "message", "content": [{"type": "output_text", "text": text}]}]
        cut = {"status": "incomplete", "incomplete_details": {"reason": word}}
        return {"output": output, "usage": usage, **({"status": word} if reason == "stop" else cut)}
    if provider == "anthropic":
        content = [{"type": "thinking", "thinking": "[0]"}, {"type": "text", "text": text}]
        return {"type": "message", "content": content, "stop_reason": word, "usage": usage}
    parts = [{"text": "[0]", "thought": True}, {"text": text}]
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": word}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5},
    }


def events(provider, text, reason):
    """The events that bring the text, and those that end the stream."""
    deltas = [text[at : at + 5] for at in range(0, len(text), 5)]
    last = whole(provider, "", reason)
    if provider == "openai":
        start = [{"role": "assistant", "content": None}, {"reasoning_content": "[0]"}]
        pieces = start + [{"content": delta} for delta in deltas]
        finish = {"delta": {}, "finish_reason": last["choices"][0]["finish_reason"]}
        ending = [{"choices": [finish]}, {"choices": [], "usage": last["usage"]}, "[DONE]"]
        return [{"choices": [{"delta": piece}]} for piece in pieces], ending
    if provider == "openai-responses":
        start = [
            {"type": "response.created", "response": {"status": "in_progress", "output": []}},
            {"type": "response.reasoning_text.delta", "delta": "[0]"},
        ]
        pieces = [{"type": "response.output_text.delta", "delta": delta} for delta in deltas]
        done = {"type": "response.output_text.done", "text": text}
        final = whole(provider, text, reason)
        return start + pieces, [done, {"type": f"response.{last['status']}", "response": final}]
    if provider == "anthropic":
        message = {"content": [], "usage": {"input_tokens": 10, "output_tokens": 1}}
        pieces = [{"type": "thinking_delta", "thinking": "[0]"}]
        pieces += [{"type": "text_delta", "text": delta} for delta in deltas]
        start = [{"type": "message_start", "message": message}, {"type": "ping"}]
        finish = {"delta": {"stop_reason": last["stop_reason"]}, "usage": {"output_tokens": 5}}
        ending = [{"type": "message_delta", **finish}, {"type": "message_stop"}]
        return start + [{"type": "content_block_delta", "delta": it} for it in pieces], ending
    return [{"candidates": [{"content": {"parts": [{"text": it}]}}]} for it in deltas], [last]


def error_event(provider):
    error = {"code": 503, "message": "The model is overloaded"}
    if provider == "openai-responses":
        return {"type": "error", **error}
    return {"type": "error", "error": error} if provider == "anthropic" else {"error": error}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(self.body)
        self.server.heads.append((self.path, self.headers))
        step = self.server.script.pop(0) if self.server.script else Raw(400, "The script is over")
        marks = ["/chat/completions", "/responses", "/messages", "enerateContent"]
        provider = next(it for it, mark in zip(PROVIDERS, marks, strict=True) if mark in self.path)
        if isinstance(step, Raw):
            self.answer(step)
        elif self.body.get("stream") or "alt=sse" in self.path:
            self.stream(provider, step)
        else:
            self.answer(Raw(200, whole(provider, step.text, step.reason)))

    def answer(self, raw):
        if raw.status is None:
            self.server.closing.wait(30 if raw.body == "stall" else 0)
            self.close_connection = True
            return
        is_text = isinstance(raw.body, str)
        data = (raw.body if is_text else json.dumps(raw.body)).encode()
        kind = "text/html" if is_text else "application/json"
        self.start(raw.status, {"content-type": kind, "content-length": len(data), **raw.headers})
        self.wfile.write(data)

    def stream(self, provider, reply):
        self.start(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        text, ending = events(provider, reply.text, reply.reason)
        endings = {None: ending, "error": [error_event(provider)], "garbage": ["<html>", *ending]}
        for event in text + endings.get(reply.fault, []):
            name = f"event: {event['type']}\r\n" if "type" in event else ""
            name = "event: content_block_delta\r\n" if event == "<html>" else name
            data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
            self.chunk(f"{name}data: {data}\r\n\r\n")
        while reply.fault in ("stall", "pings") and not self.server.closing.wait(0.05):
            if reply.fault == "pings":
                self.chunk(': wait\n\nevent: ping\ndata: {"type": "ping"}\n\n')
        if reply.fault == "drop":
            self.close_connection = True
        else:
            self.chunk("")

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.heads = [], [], []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """Clients hang up on stalls."""

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
