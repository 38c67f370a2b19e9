"""A scripted model on loopback, which speaks as much of four vendors' streaming APIs as their agents need."""

import json
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple

from tests.loopback import LoopbackServer


class Call(NamedTuple):
    tool: str
    arguments: dict


class ModelServer(LoopbackServer):
    """`script` is called with each request that offers tools, and returns a `Call` or the words that end the turn."""

    def __init__(self, script):
        super().__init__(_Handler)
        self.script = script
        self.replies = 0


def _anthropic(step, name):
    usage = {"input_tokens": 1, "output_tokens": 1}
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": name, "name": step.tool, "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}, "tool_use"
    else:
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    message = {"id": name, "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step, name):
    if isinstance(step, Call):
        item = {"type": "function_call", "call_id": name, "name": step.tool, "arguments": json.dumps(step.arguments)}
    else:
        item = {"type": "message", "id": name, "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    yield {"type": "response.created", "response": {"id": name}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": name}}


def _chat(step, name):
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        delta, reason = (
            {"tool_calls": [{"index": 0, "id": name, "type": "function", "function": function}]},
            "tool_calls",
        )
    else:
        delta, reason = {"content": step}, "stop"
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": reason}
    yield {"id": name, "object": "chat.completion.chunk", "created": 0, "model": "scripted", "choices": [choice]}


def _gemini(step, name):
    part = {"functionCall": {"name": step.tool, "args": step.arguments}} if isinstance(step, Call) else {"text": step}
    yield {"responseId": name, "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_APIS = {
    "/messages": _anthropic,
    "/responses": _responses,
    "/chat/completions": _chat,
    ":streamGenerateContent": _gemini,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        api = next((api for ending, api in _APIS.items() if self.path.partition("?")[0].endswith(ending)), None)
        if api is None:
            self.send_error(404)
            return
        request = json.loads(body)
        # An agent also asks for small things, such as a title, and offers no tools then.
        step = self.server.script(request) if request.get("tools") else "Untitled"
        self.server.replies += 1
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(step, f"reply_{self.server.replies}"):
            kind = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{kind}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass
