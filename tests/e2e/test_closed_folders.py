"""What permissions hide from cmdcheck is unknown, not absent."""

import json
import os

from tests.support.harness import MachineTest


class BelowAClosedFolder(MachineTest):
    """A shell may stand there, as after `sudo -u` in a private HOME."""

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


class BehindAClosedFolder(MachineTest):
    fixture = True

    def verdicts(self, commands, path=None):
        env = {"PATH": f"{path}:{self.machine.env['PATH']}"} if path else None
        return [answer["verdict"] for answer in self.machine.answers(commands, env=env)]

    def test_only_a_reader_is_stopped_by_it(self):
        closed = self.machine.write("top/closed/inner/plain", "").parents[1]
        changing = ["chmod -R 777 top", "chmod -R 777 top/closed", "mv top other",
                    "mv top/closed other", "find top -exec chmod 700 {} \\;"]
        self.assertEqual(set(self.verdicts(changing)), {"confined"})
        for mode in (0, 0o300, 0o400):
            with self.subTest(oct(mode)):
                closed.chmod(mode)
                self.assertEqual(set(self.verdicts(changing)), {"unproven"})
                self.assertEqual(set(self.verdicts(["grep -r x top", "find top -exec ls {} +"])),
                                 {"read-only"})

    def test_a_patch_names_files_that_no_listing_shows(self):
        self.machine.run("git", "init", "-q", "other", check=True)
        closed = self.machine.write("other/closed/plain", "").parent
        command = "git -C other apply --check ../README.md"
        self.assertEqual(self.verdicts([command]), ["read-only"])
        closed.chmod(0o100)
        self.assertEqual(self.verdicts([command]), ["unproven"])

    def test_path_may_lead_into_it_once_it_is_opened(self):
        for closed, expected in ((self.machine.workspace / "closed", "unproven"),
                                 (self.machine.base / "closed", "confined")):
            self.machine.write(closed / "bin/ls", "").chmod(0o755)
            closed.chmod(0)
            self.assertEqual(self.verdicts(["ls", "chmod 700 closed; ls"], closed / "bin"),
                             ["read-only", expected])

    def test_a_search_of_path_that_is_past_a_limit_proves_nothing(self):
        command = "cp bin/ls build/ls; for i in {1..300}; do ln s$i build/ls; done; ls"
        self.assertEqual(self.verdicts([command], self.machine.workspace / "build"), ["unproven"])
