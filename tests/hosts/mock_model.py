"""A model on loopback that asks for the given shell calls, one a turn, and then says "done".

usage: mock_model.py CALLS RESULTS PROGRAM ARGS...
CALLS is a JSON file: a list of tool arguments. The tool results that the host sends back are
written to RESULTS. It serves for as long as PROGRAM runs, in a network namespace of its own.
"""

import http.server
import json
import subprocess
import sys
import threading
from pathlib import Path

PORT = 8973


def responses_api(request, calls):
    """Codex. Returns the tool results so far, and the events of the reply."""
    results = [item["output"] for item in request["input"]
               if item.get("type") == "function_call_output"]
    if request.get("tools") and len(results) < len(calls):
        item = {"type": "function_call", "call_id": f"call{len(results)}", "name": "exec_command",
                "arguments": json.dumps(calls[len(results)])}
    else:
        item = {"type": "message", "role": "assistant", "id": "message",
                "content": [{"type": "output_text", "text": "done"}]}
    return results, [{"type": "response.created", "response": {"id": "response"}},
                     {"type": "response.output_item.done", "item": item},
                     {"type": "response.completed", "response": {"id": "response"}}]


def gemini_api(request, calls):
    results = [json.dumps(part["functionResponse"]["response"]) for turn in request["contents"]
               for part in turn["parts"] if "functionResponse" in part]
    if request.get("tools") and len(results) < len(calls):
        part = {"functionCall": {"name": "run_shell_command", "args": calls[len(results)]}}
    else:
        part = {"text": "done"}
    return results, [{"candidates": [{"content": {"role": "model", "parts": [part]},
                                      "finishReason": "STOP"}]}]


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = responses_api if self.path.endswith("/responses") else gemini_api
        results, events = api(request, self.server.calls)
        if results:
            self.server.results.write_text(json.dumps(results))
        streamed = ":generateContent" not in self.path
        body = "".join(f"data: {json.dumps(event)}\n\n" if streamed else json.dumps(event)
                       for event in events).encode()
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
    server = http.server.ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    server.calls = json.loads(Path(calls).read_text())
    server.results = Path(results)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return subprocess.run(["setpriv", "--ambient-caps=-all", "--inh-caps=-all",
                           *program]).returncode


if __name__ == "__main__":
    sys.exit(main())
