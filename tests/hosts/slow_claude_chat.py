"""The chats that every host plays, on the real Claude Code."""

import unittest

from tests.hosts import file_tools, parity
from tests.hosts.driver import Claude
from tests.support.harness import needs


@needs("ip")
class ClaudeSameChat(parity.SameChat, unittest.TestCase):
    agent_class = Claude
    noise = [(r"[0-9a-f]{8}-[0-9a-f-]{27}", "SESSION"), (r"\bb[0-9a-z]{8}\b(?<!ackground)", "JOB"),
             # A difference that remains: it can't tell that a wrapped `cat` has read a file.
             (r"\[This command modified 1 file.*\]", "(Bash completed with no output)")]
    own_calls = {
        "in the background": {"command": "sleep 1; echo late > later.txt",
                              "run_in_background": True},
        "its result": parity.AWAIT.format("later.txt"),
        "a time-out": {"command": "echo early; sleep 8; echo late > last.txt", "timeout": 4000},
        "after the time-out": parity.AWAIT.format("last.txt"),
    }


@needs("ip")
class ClaudeFileTools(file_tools.FileToolCases, unittest.TestCase):
    agent_class = Claude
    flags = ("--tools", "Read,Write,Grep")

    def read(self, path):
        return {"tool": "Read", "file_path": path}

    def write(self, path):
        return {"tool": "Write", "file_path": path, "content": "new"}

    def search(self, folder, glob):
        return {"tool": "Grep", "pattern": "CANARY|ordinary", "path": folder,
                "output_mode": "content",
                **({"glob": glob} if glob else {})}
