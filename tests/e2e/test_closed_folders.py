"""A shell may stand below a folder that it can't search, as after `sudo -u` in a private HOME."""

import json
import os

from tests.support.harness import MachineTest


class BelowAClosedFolder(MachineTest):
    def setUp(self):
        super().setUp()
        self.closed = self.machine.workspace / "closed"
        self.inner = self.machine.write("closed/a/b/plain", "").parent
        (self.inner / "link").symlink_to(self.machine.write("../.ssh/id_rsa", ""))

    def verdicts(self, lines, start):
        def enter_and_close():
            os.chdir(start)
            self.closed.chmod(0)
        done = self.machine.run("cmdcheck", "--batch", preexec_fn=enter_and_close,
                                input="".join(json.dumps(line) + "\n" for line in lines))
        self.closed.chmod(0o700)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [json.loads(line)["verdict"] for line in done.stdout.splitlines()]

    def test_no_relative_path_is_proven(self):
        commands = ["cat link", "cat *", "cat ../b/link", "grep -R x", "echo > link", "git status"]
        self.assertEqual(
            self.verdicts([{"command": each, "cwd": str(self.inner)} for each in commands],
                          self.machine.workspace), ["unproven"] * len(commands))

    def test_nor_where_cmdcheck_itself_stands_there(self):
        lines = [{"command": "cat link"}, {"command": "echo a"}]
        self.assertEqual(self.verdicts(lines, self.inner), ["unproven", "read-only"])
