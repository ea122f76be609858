"""A program on a pseudo-terminal of its own, and a website on loopback for it to ask about."""

import fcntl
import http.server
import os
import pty
import select
import subprocess
import termios
import threading
import unittest


class Terminal:
    def __init__(self, machine, *command, env=None):
        self.master, slave = pty.openpty()
        self.process = subprocess.Popen(
            [str(word) for word in command], stdin=slave, stdout=slave, stderr=slave,
            cwd=machine.workspace, env={**machine.env, "NO_COLOR": "1", **(env or {})},
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(slave)
        self.unread = b""

    def read(self):
        if not select.select([self.master], [], [], 60)[0]:
            self.process.kill()
            raise AssertionError(f"it waits, after {self.unread!r}")
        try:
            more = os.read(self.master, 65536)
        except OSError:
            return False
        self.unread += more
        return bool(more)

    def await_text(self, text):
        while text.encode() not in self.unread:
            assert self.read(), f"it ended without showing {text!r}: {self.unread!r}"

    def card(self):
        """The text up to the next prompt."""
        self.await_text("then Enter: ")
        shown, _, self.unread = self.unread.partition(b"then Enter: ")
        return shown.decode().replace("\r", "")

    def type(self, text):
        os.write(self.master, text.encode())

    def answer(self, key):
        card = self.card()
        self.type(key + "\n")
        return card

    def finish(self):
        """The exit status, and the rest of the text."""
        while self.read():
            pass
        os.close(self.master)
        return self.process.wait(), self.unread.decode().replace("\r", "")


def serve(test, pages, address="127.0.0.1"):
    """Serves {path: bytes} until the test ends. Returns the port."""
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = pages.get(self.path, b"")
            self.send_response(200 if self.path in pages else 404)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Content-Type", "text/html"
                             if body[:1] == b"<" else "application/json")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer((address, 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    test.addCleanup(server.server_close)
    test.addCleanup(server.shutdown)
    return server.server_port


def require_sandbox(machine):
    probe = machine.run("polrun", "--probe=machine")
    if probe.returncode != 0:
        raise unittest.SkipTest(f"no sandbox here: {probe.stderr.strip()}")
