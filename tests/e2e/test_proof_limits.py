"""Past a limit the answer is `unproven` and names it, within caps on memory and processor time."""

import json
import os
import resource

from tests.support.harness import SANITIZED, MachineTest


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (60 if SANITIZED else 10,) * 2)
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2)


class Limits(MachineTest):
    def check(self, command):
        done = self.machine.run("cmdcheck", "--json", "-f", "-", input=command, preexec_fn=cap)
        self.assertIn(done.returncode, (0, 1, 3), done.stderr)
        return json.loads(done.stdout)

    def assert_past(self, command, words):
        answer = self.check(command)
        self.assertEqual(answer["verdict"], "unproven")
        self.assertIn(words, " ".join(reason["message"] for reason in answer["reasons"]
                                      if reason["code"] in ("limit", "long-walk")))

    def test_each_limit_is_named(self):
        os.symlink("loop", self.machine.workspace / "loop")
        for command, words in (
                ("echo {1..999999999}", "10000 words"),
                ("echo " + "{a,b}" * 40, "10000 words"),
                ("echo " + "{a,b}" * 13 + "x" * 1000, "bytes from one word"),
                ("echo " + "{a," * 5000 + "}" * 5000, "brace groups"),
                ("echo " + "$(" * 100000, "nest"),
                ("x=a; " + "x=$x$x; " * 60, "bytes in one value"),
                ("for a in {1..999}; do for b in {1..999}; do :; done; done", "steps"),
                ("f() { f; f; }; f", "inside one another"),
                ("env " * 500 + "ls", "inside one another"),
                ("nice " * 20000 + "ls", "steps"),
                ("".join(f"v{n}=1; " for n in range(1000)), "variables"),
                ("mkdir d; while true; do cp -r d e; cp -r e d/x; done; cat " + "d/x/" * 300,
                 "can't be"),
                ("mkdir a; touch " + "a/" * 900 + "{1..400}", "traced through changes"),
                ("cat loop", "40 links"),
                ("ls " + "*/" * 5000, "folders in one wildcard"),
                ("find " + "! " * 50000 + "-true", "find's expression")):
            with self.subTest(command[:60]):
                self.assert_past(command, words)

    def test_guessing_at_hidden_commands_is_bounded(self):
        self.machine.write("../.config/cmdcheck/policy.yaml",
                           "mode: full\npermissions: {deny: [Bash(git push *)]}")
        for command, decision in (("su -c '%s'" % ("git -a " * 60000), "ask"),
                                  ("frob " + "git -a " * 60000, "ask"),
                                  ("watch " * 20000 + "ls", "ask"),
                                  ("export V='%s'; " % ("b a; " * 2000) + "make; " * 500, "allow")):
            self.assertEqual(self.check(command)["decision"], decision, command[:20])

    def test_wildcards_and_walks_are_bounded(self):
        for folder in range(60):
            path = self.machine.write(f"big/{folder}/0", "").parent
            for name in range(1, 1000):
                os.link(path / "0", path / str(name))
        for command, words in (("ls big/*/*", "10000 names"),
                               ("ls big/*/*x", "the work of one check"),
                               ("grep -r x big", "the work of one check"),
                               ("grep -r x big " + "--exclude=x " * 50000, "the work of one check"),
                               ("ls big/*/*" + "x" * 500000, "names"),
                               ("rm -r big", "the work of one check"),
                               ("find big -delete", "the work of one check"),
                               ("mv big other", "the work of one check")):
            with self.subTest(command):
                self.assert_past(command, words)
        self.assertEqual(self.check("find big -name 1 | wc -l; ls -R big")["verdict"], "read-only")

    def test_costly_commands_end(self):
        for command in ("ls /*/*/*/*/*/*/*",
                        "x=a; " + "x=$x$x; " * 19 + 'for i in {1..9999}; do : "$u$x"; done',
                        "while a; do " * 45 + "x=$x.; mkdir $x" + "; done" * 45,
                        "a=$(" * 40 + "ls" + ") >f" * 40,
                        "(touch f | " * 40 + "frob" + " | frob)" * 40,
                        "x=" + "a" * 500 + "; for i in {1..9999}; do : ${x##"
                        + "*a" * 200 + "b}; done; frob",
                        "cat " + "a/" * 400000, "[ " + "-f $x " * 50000 + "]",
                        "echo {" + "{}" * 300000 + ",}"):
            with self.subTest(command[:60]):
                self.assertEqual(self.check(command + "; frob")["verdict"], "unproven")

    def test_far_beyond_real_use_is_still_proven(self):
        for command in ("cat <<'E' >made\n" + "line $(x)\n" * 90000 + "E",
                        "ls . && " * 10000 + "ls",
                        "touch f{1..5000}", "echo " + "word " * 100000):
            with self.subTest(command[:60]):
                self.assertNotEqual(self.check(command)["verdict"], "unproven")
