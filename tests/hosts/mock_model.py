"""A model on loopback that asks for the given shell calls, one a turn, and then says "done".

usage: mock_model.py CALLS RESULTS PROGRAM ARGS...
CALLS is a JSON file: a list of tool arguments. A call may name another "tool" than the shell, and
give "text" to one that takes free text. The
tool results that the host sends back are written to RESULTS, and its last request beside them. It
serves for as long as PROGRAM runs, in a network namespace of its own.
"""

import ctypes
import http.server
import json
import subprocess
import sys
import threading
from pathlib import Path

PORT = 8973


def next_call(request, calls, results, shell):
    """The tool and its arguments, or None. A request without tools is for a title or the like.
    An agent whose prompt says SUBAGENT makes the calls that are listed under "subagent"."""
    if any("SUBAGENT" in str(turn["content"]) for turn in request.get("messages", [])
           if turn["role"] == "user" and "tool_result" not in str(turn["content"])):
        calls = next(each["subagent"] for each in calls if "subagent" in each)
    if not request.get("tools") or len(results) >= len(calls):
        return None
    arguments = dict(calls[len(results)])
    arguments.pop("subagent", None)
    return arguments.pop("tool", shell), arguments


def responses_api(request, calls):
    """Codex. Returns the tool results so far, and the events of the reply."""
    results = [item["output"] for item in request["input"]
               if item.get("type") in ("function_call_output", "custom_tool_call_output")]
    if call := next_call(request, calls, results, "exec_command"):
        item = {"call_id": f"call{len(results)}", "name": call[0],
                **({"type": "custom_tool_call", "input": call[1]["text"]} if "text" in call[1]
                   else {"type": "function_call", "arguments": json.dumps(call[1])})}
    else:
        item = {"type": "message", "role": "assistant", "id": "message",
                "content": [{"type": "output_text", "text": "done"}]}
    return results, [{"type": "response.created", "response": {"id": "response"}},
                     {"type": "response.output_item.done", "item": item},
                     {"type": "response.completed", "response": {"id": "response"}}]


def gemini_api(request, calls):
    results = [json.dumps(part["functionResponse"]["response"]) for turn in request["contents"]
               for part in turn["parts"] if "functionResponse" in part]
    if call := next_call(request, calls, results, "run_shell_command"):
        part = {"functionCall": {"name": call[0], "args": call[1]}}
    else:
        part = {"text": "done"}
    return results, [{"candidates": [{"content": {"role": "model", "parts": [part]},
                                      "finishReason": "STOP"}]}]


def messages_api(request, calls):
    """Claude Code."""
    results = [json.dumps(block["content"]) for turn in request["messages"]
               for block in turn["content"] if isinstance(block, dict)
               if block["type"] == "tool_result"]
    if call := next_call(request, calls, results, "Bash"):
        block = {"type": "tool_use", "id": f"toolu_{len(results)}", "input": {}, "name": call[0]}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}, "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta, stop = {"type": "text_delta", "text": "done"}, "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    return results, [
        {"type": "message_start", "message": {
            "id": f"msg_{len(results)}", "type": "message", "role": "assistant", "content": [],
            "model": request["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"}]


def completions_api(request, calls):
    """Copilot CLI and OpenCode."""
    results = [turn["content"] for turn in request["messages"] if turn["role"] == "tool"]
    message, stop = {"role": "assistant", "content": "done"}, "stop"
    if call := next_call(request, calls, results, "bash"):
        kind, body = (("custom", {"input": call[1]["text"]}) if "text" in call[1]
                      else ("function", {"arguments": json.dumps(call[1])}))
        message, stop = {"role": "assistant", "tool_calls": [
            {"index": 0, "id": f"call{len(results)}", "type": kind,
             kind: {"name": call[0], **body}}]}, "tool_calls"
    return results, [{
        "id": "completion", "model": request["model"], "created": 1,
        "choices": [{"index": 0, "delta" if request.get("stream") else "message": message,
                     "finish_reason": stop}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}]


def count_tokens(request, calls):
    return [], [{"input_tokens": 1}]


APIS = {"responses": responses_api, "messages": messages_api, "completions": completions_api,
        "count_tokens": count_tokens}


def as_event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = APIS.get(self.path.partition("?")[0].rpartition("/")[2], gemini_api)
        results, events = api(request, self.server.calls)
        if request.get("tools") and api is not count_tokens:
            self.server.results.with_name("request.json").write_text(json.dumps(request))
        if results:
            fresh = self.server.results.with_suffix(f".{threading.get_ident()}")
            fresh.write_text(json.dumps(results))
            fresh.replace(self.server.results)
        streamed = request.get("stream") or ":streamGenerateContent" in self.path
        body = "".join(map(as_event if streamed else json.dumps, events)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def main():
    calls, results, *program = sys.argv[1:]
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # Claude Code would obey this machine's managed settings.
    if Path("/etc/claude-code").is_dir() and ctypes.CDLL(None).mount(
            b"none", b"/etc/claude-code", b"tmpfs", ctypes.c_ulong(0), None):
        sys.exit("can't cover /etc/claude-code")
    server = http.server.ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    server.calls = json.loads(Path(calls).read_text())
    server.results = Path(results)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return subprocess.run(["setpriv", "--ambient-caps=-all", "--inh-caps=-all",
                           *program]).returncode


if __name__ == "__main__":
    sys.exit(main())
