"""cmdcheck init, and what points to it."""

import json

from tests.support.hosts import ChatTest


class Init(ChatTest):
    def setUp(self):
        super().setUp()
        self.file = self.home / ".config/cmdcheck/policy.yaml"
        self.file.unlink()

    def init(self, status=0):
        done = self.machine.run("cmdcheck", "init")
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def shown(self):
        return json.loads(self.machine.run("polc", "show", "--json").stdout)["policy"]

    def test_it_writes_the_policy_and_explains_it_briefly(self):
        self.assertEqual(self.decisions("claude", "rm file", "perl -e 1"), ["ask", "ask"])
        self.assertLessEqual(len(self.init().splitlines()), 5)
        self.assertEqual(self.decisions("claude", "rm file", "perl -e 1"), ["allow", "allow"])
        self.assertTrue(self.shown()["commands"]["packageInstalls"])
        text = self.file.read_text()
        self.assertIn("Nothing to add", self.init())
        self.assertEqual(self.file.read_text(), text)

    def test_it_keeps_what_the_user_has_written(self):
        for end in ("\n", "\r\n"):
            lines = ["# mine", "mode: smart", "commands: # note", "    offline: true", "audit:",
                     "  keepCommands: false"]
            real = self.write("../dotfiles/policy.yaml", end.join(lines))
            self.file.unlink(missing_ok=True)
            self.file.symlink_to(real)
            self.assertIn("Left as you set it", self.init())
            written = real.read_bytes().decode().split(end)
            self.assertEqual([line for line in written if line in lines], lines)
            self.assertEqual((self.shown()["mode"], self.shown()["commands"]["deletes"]),
                             ("smart", "undoable"))
            self.assertTrue(self.file.is_symlink())

    def test_a_file_that_it_cant_add_to_is_left_alone(self):
        for text, said in (('{"mode": "auto"}', "commands.deletes: undoable"),
                           ("commands: {offline: true}\n", "yourself"), ("mood: auto\n", "errors")):
            self.policy(text)
            self.assertIn(said, self.init(65))
            self.assertEqual([file.read_text() for file in self.file.parent.iterdir()], [text])

    def test_install_and_the_first_needless_question_point_to_it(self):
        self.assertIn("cmdcheck init", self.machine.run("cmdcheck", "install", "claude").stdout)
        self.assertEqual(["cmdcheck init" in self.ask("claude", command).reason
                          for command in ("rm -rf ~/Documents", "perl -e 1", "perl -e 2")],
                         [False, True, False])
