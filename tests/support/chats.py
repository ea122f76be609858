"""What the tests of a chat's sandbox share. A module that uses it calls island.enter() first."""

import json
import os
import socket
import subprocess
import unittest
from pathlib import Path

from tests.support.hosts import ChatTest
from tests.support.island import Server, wait_until
from tests.support.walls import this_kernel

FETCH = """import sys, urllib.request
print(urllib.request.urlopen(f"http://127.0.0.1:{sys.argv[1]}/file", timeout=20).read().decode())
"""


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return dict(line.split(":\t", 1) for line in lines if ":\t" in line)


def processes(*words):
    """The ids of this user's live processes whose command line holds all these words."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            line = (folder / "cmdline").read_text(errors="replace")
            if folder.stat().st_uid in (0, os.getuid()) and all(word in line for word in words):
                found.append(int(folder.name))
        except OSError:
            pass
    return found


class SandboxTest(ChatTest):
    def setUp(self):
        if not this_kernel().get("freshProc") or not this_kernel().get("landlockAbi"):
            raise unittest.SkipTest("a chat's sandbox needs user namespaces and Landlock")
        super().setUp()
        self.policy("mode: auto")
        self.write("fetch.py", FETCH)
        # A time to sleep for that no other test's process has.
        self.long = f"9{os.getpid()}.{self.machine.base.stat().st_ino}"

    def serve(self, port, handler):
        """A server of the host's."""
        server = Server("127.0.0.1", port, handler)
        self.addCleanup(server.close)
        return server

    def start_server(self, port, **options):
        self.works(f"python3 -m http.server {port} --bind 127.0.0.1 &", **options)
        wait_until(lambda: listens(port))

    def in_background(self, command):
        """As a host does with its background option."""
        reply = self.ask("claude", command,
                         tool_input={"command": command, "run_in_background": True})
        self.assertEqual(reply.decision, "allow", reply.reason)
        return self.start("bash", "-c", reply.command)

    def start(self, *words):
        process = subprocess.Popen([str(word) for word in words], env=self.machine.env, text=True,
                                   cwd=self.workspace, stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def polrun(self, command, *flags):
        """polrun's words for a command of a chat that has been started."""
        folder, = self.home.glob(".local/state/cmdcheck/sandboxes/*")
        return ["polrun", "--chat", folder, *flags, "-c", command]

    def running(self, *flags):
        done = self.machine.run("cmdcheck", "ps", "--json", *flags, check=True)
        return json.loads(done.stdout)["commands"]

    def holders(self):
        return processes("polrun\0--hold\0", str(self.home))

    def sleepers(self):
        return processes(f"sleep\0{self.long}\0")
