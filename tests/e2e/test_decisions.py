"""corpus/decisions.jsonl, and what an answer says about its rule, its profile and git."""

import collections
import json
import shutil
from unittest import mock

from tests.support.harness import BIN, SOURCE, MachineTest
from tests.support.terminal import require_sandbox

TOKEN = "ghp_" + "q7Zr2LmX9vKd4TbW8nYc3HsF6gJp1AeU5oRi"


class Corpus(MachineTest):
    fixture = True

    def check(self, sandbox):
        groups = collections.defaultdict(list)
        for line in (SOURCE / "corpus/decisions.jsonl").read_text().splitlines():
            case = json.loads(line)
            if case["sandbox"] == sandbox:
                layers = [json.dumps(case.get(layer, {})) for layer in ("policy", "managed")]
                groups[(case["mode"], *layers)].append(case)
        wrong = []
        for (mode, policy, managed), cases in groups.items():
            flags = ["--mode", mode, "--policy", self.machine.write("../user.yaml", policy),
                     "--managed", self.machine.write("../managed.yaml", managed)]
            answers = self.machine.answers([case["command"] for case in cases], *flags)
            for case, answer in zip(cases, answers):
                first = answer["reasons"][0]
                if (answer["decision"] != case["expect"] or not first["rule"] or not first["source"]
                        or answer["row"] != case.get("row", answer["row"])
                        or not case.get("profile", {}).items() <= answer["profile"].items()):
                    wrong.append(f"{case}\n    got {answer['decision']} by {answer['row']}, "
                                 f"{answer['profile']}: {[r['message'] for r in answer['reasons']]}")
        self.assertTrue(groups)
        self.assertFalse(len(wrong), "\n".join(wrong))

    def test_with_a_sandbox(self):
        require_sandbox(self.machine)
        self.check("works")

    def test_without_one(self):
        alone = self.machine.base / "alone"
        alone.mkdir()
        shutil.copy(BIN / "cmdcheck", alone)
        with mock.patch("tests.support.harness.BIN", alone):
            self.check("missing")


class Grounds(MachineTest):
    def test_a_rule_comes_with_its_file_and_line(self):
        policy = self.machine.write("../p.yaml", "permissions:\n  deny:\n    - Bash(a)\n    - Bash(rm *)\n")
        first = self.machine.answer("ls && rm x", "--policy", policy)["reasons"][0]
        self.assertEqual((first["rule"], first["span"]), ("Bash(rm *)", [6, 10]))
        self.assertTrue(first["source"].endswith("p.yaml:4"), first)

    def test_automatic_false_says_who_set_it(self):
        managed = self.machine.write("../org.yaml", "\ncommands: {automatic: false}\n")
        first = self.machine.answer("make", "--managed", managed, "--mode", "full")["reasons"][0]
        self.assertIn("org.yaml:2", first["message"])

    def test_prefixes_are_never_as_wide_as_an_interpreter(self):
        expected = {
            "npm test -- -u": "Bash(npm test *)", "npm run build": "Bash(npm run build *)",
            "git commit -m x": "Bash(git commit *)", "pytest -x | tail": "Bash(pytest *)",
            "python3 -m pytest x": "Bash(python3 -m pytest *)", "uv run pytest": "Bash(uv run pytest *)",
            **dict.fromkeys(["bash build", "python3 x.py", "python3 -c pass", "node x", "sudo -s", "perl x",
                             "git -c a=b frob", "git config a b", "uv run python", "npm run", "rm -r x",
                             "docker run alpine", "make a; make b", "$(cat x) y"]),
        }
        answers = self.machine.answers(list(expected))
        self.assertEqual({each["command"]: each["suggest"]["prefix"] for each in answers}, expected)

    def test_a_suggested_rule_covers_its_command(self):
        require_sandbox(self.machine)
        commands = ["npm run build -- --fast", "make 'a b' | tail -1", "make a && make b"]
        for answer in self.machine.answers(commands):
            for rule in filter(None, answer["suggest"].values()):
                policy = self.machine.write("../p.json", json.dumps({"permissions": {"allow": [rule]}}))
                again = self.machine.answer(answer["command"], "--policy", policy)
                self.assertEqual(again["decision"], "sandbox", rule)
        self.assertIsNone(self.machine.answer("make *")["suggest"]["exact"])


class Git(MachineTest):
    def setUp(self):
        super().setUp()
        require_sandbox(self.machine)
        self.commit("old.txt", f"was {TOKEN}\n")

    def git(self, *words):
        self.machine.run("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", *words, check=True)

    def commit(self, name, text):
        self.machine.write(name, text)
        self.git("add", name)
        self.git("commit", "-m", name)

    def asking(self, *commands):
        answers = self.machine.answers(commands, "--mode", "auto")
        self.assertNotIn(TOKEN, json.dumps([each["reasons"] for each in answers]))
        return [each["command"] for each in answers if each["decision"] == "ask"]

    def test_a_secret_file_asks_unless_git_leaves_it_out(self):
        self.machine.write("sub/.env", "A=1\n")
        self.machine.write("plain.txt", "text\n")
        wide = ["git add .", "git add -A", "git add sub", "cd sub && git add .", "git -C sub add -A"]
        self.assertEqual(self.asking(*wide, "git add plain.txt", "git add -u", "git commit -am x"), wide)
        self.machine.write(".gitignore", ".env\n")
        self.assertEqual(self.asking("git add .", "git add -f ."), ["git add -f ."])

    def test_key_like_text_asks_only_where_it_is_new(self):
        self.machine.write("old.txt", f"was {TOKEN}\nand a harmless line\n")
        self.assertEqual(self.asking("git add .", "git commit -am x"), [])
        self.machine.write("old.txt", f"now {TOKEN}\n")
        taking = ["git add old.txt", "git commit -am x", "git commit -m x old.txt"]
        self.assertEqual(self.asking(*taking, "git commit -m 'a fix'"), taking)
        self.git("add", ".")
        self.assertEqual(self.asking("git commit -m x"), ["git commit -m x"])

    def test_a_key_that_the_line_itself_writes_asks(self):
        self.assertTrue(self.asking(f"echo {TOKEN} > new.txt && git add new.txt"))

    def test_the_check_starts_no_program_of_the_repository(self):
        tool = self.machine.write("tool", f"#!/bin/sh\ntouch {self.machine.base}/ran\n")
        tool.chmod(0o755)
        self.machine.write(".gitattributes", "* filter=x\n")
        self.machine.write("old.txt", f"Was {TOKEN}\n")
        self.git("remote", "add", "origin", "https://example.org/r.git")
        self.git("config", "filter.x.clean", tool)
        self.assertEqual(len(self.asking("git add .", "git commit -am x && git push")), 2)
        self.assertFalse((self.machine.base / "ran").exists())

    def test_a_push_shows_the_address_and_the_files(self):
        self.git("remote", "add", "origin", "https://me:hunter2@example.org/r.git")
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.commit("new one.txt", "1\n")
        self.machine.write("pending.txt", "2\n")
        for command, files in (("git push origin main", ["new one.txt"]),
                               ("git add . && git commit -m x && git push", ["new one.txt", "pending.txt"])):
            answer = self.machine.answer(command, "--mode", "auto")
            push = next(each for each in answer["reasons"] if each["code"] == "git-push")
            self.assertEqual((answer["decision"], push["files"]), ("ask", files))
            self.assertIn("https://example.org/r.git", push["message"])
            self.assertNotIn("hunter2", json.dumps(answer))
