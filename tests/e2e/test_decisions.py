"""corpus/decisions.jsonl, and what an answer says about its rule, its profile and git."""

import collections
import json
import shutil
import sys
import unittest
from unittest import mock

from tests.support.harness import BIN, BUILD, SOURCE, MachineTest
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
                                 f"{answer['profile']}: {answer['reasons']}")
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


class Probe(MachineTest):
    def decisions(self, policy, *prefix):
        self.machine.write("../.config/cmdcheck/policy.yaml",
                           json.dumps({"permissions": {"allow": ["Bash(make)"]}, **policy}))
        return self.machine.run(*prefix, "cmdcheck", "-c", "make").stdout.split()[0]

    def test_a_missing_or_stale_bundle_is_no_missing_sandbox(self):
        require_sandbox(self.machine)
        self.assertEqual(self.decisions({}), "sandbox")
        self.machine.run("polc", "build", check=True)
        self.assertEqual(self.decisions({"mode": "smart"}), "sandbox")

    def test_a_probe_that_breaks_sends_nothing_outside(self):
        shutil.copy(BIN / "cmdcheck", self.machine.base)
        self.machine.env["PATH"] = f"{self.machine.base}:{self.machine.env['PATH']}"
        for ending, decision in (("exit 125", "ask"), ("kill -9 $$", "ask"), ("exit 2", "allow")):
            self.machine.write(self.machine.base / "polrun", f"#!/bin/sh\n{ending}\n").chmod(0o755)
            self.assertEqual(self.decisions({}), decision)

    @unittest.skipIf(sys.platform != "linux", "it needs Linux")
    def test_weaker_walls_count_only_where_the_policy_accepts_them(self):
        require_sandbox(self.machine)
        older = [BUILD / "tests/tools/older_kernel", "no-namespaces"]
        self.assertEqual(self.decisions({"sandbox": {"enabled": True}}, *older, "--"), "ask")
        accepting = {"sandbox": {"enabled": True, "allowDegraded": True}}
        self.assertEqual(self.decisions(accepting, *older, "--"), "sandbox")
        self.machine.write(".env", "")
        self.assertEqual(self.machine.run(*older, "--", "cmdcheck", "--mode=plan", "-c",
                                          "grep -r x .").returncode, 1)
        self.assertEqual(self.decisions(accepting, *older, "abi=0", "--"), "ask")
        self.machine.write("../.config/cmdcheck/policy.yaml", "{}")
        self.assertEqual(self.machine.run(*older, "--", "cmdcheck", "run", "-c", "echo ran").stdout,
                         "ran\n")


class Grounds(MachineTest):
    def test_a_rule_comes_with_its_file_and_line(self):
        policy = self.machine.write("../p.yaml",
                                    "permissions:\n  deny:\n    - Bash(a)\n    - Bash(rm *)\n")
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
            "git push origin main": "Bash(git push *)", "make test && ls": "Bash(make test *)",
            "npx tsc -p .": "Bash(npx tsc *)", "gh pr view 1": "Bash(gh pr view *)",
            "git commit -m x": "Bash(git commit *)", "pytest -x | tail": "Bash(pytest *)",
            "python3 -m pytest x": "Bash(python3 -m pytest *)",
            "uv run pytest": "Bash(uv run pytest *)",
            **dict.fromkeys(["bash build", "python3 x.py", "python3 -c pass", "node x", "sudo -s",
                             "perl x", "git -c a=b frob", "git config a b", "uv run python",
                             "npm run", "rm -r x", "npx node", "cat .env", "touch ~/x",
                             "git fetch --upload-pack=sh ssh://a/b", "A=1 make a",
                             "docker run alpine", "make a; make b", "$(cat x) y"]),
        }
        answers = self.machine.answers(list(expected))
        self.assertEqual({each["command"]: each["suggest"]["prefix"] for each in answers}, expected)

    def test_a_launcher_s_rule_is_none_for_a_program_that_path_finds_in_the_workspace(self):
        self.machine.write("bin/ls", "").chmod(0o755)
        policy = self.machine.write("../p.json", json.dumps(
            {"sandbox": {"enabled": False}, "permissions": {"allow": ["Bash(timeout 5 ls *)"]}}))
        env = {"PATH": f"{self.machine.workspace}/bin:{self.machine.env['PATH']}"}
        answer = self.machine.answer("timeout 5 ls", "--policy", policy, env=env)
        self.assertEqual(answer["decision"], "ask")

    def test_a_suggested_rule_covers_its_command(self):
        require_sandbox(self.machine)
        commands = ["npm run build -- --fast", "make 'a b' | tail -1", "make a && make b"]
        for answer in self.machine.answers(commands):
            for rule in filter(None, answer["suggest"].values()):
                policy = self.machine.write("../p.json",
                                            json.dumps({"permissions": {"allow": [rule]}}))
                again = self.machine.answer(answer["command"], "--policy", policy)
                self.assertEqual(again["decision"], "sandbox", rule)
        self.assertIsNone(self.machine.answer("make *")["suggest"]["exact"])


class Git(MachineTest):
    def setUp(self):
        super().setUp()
        require_sandbox(self.machine)
        self.commit("old.txt", f"was {TOKEN}\n")

    def git(self, *words):
        self.machine.run("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", *words,
                         check=True)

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
        wide = ["git add .", "git add -A", "git add sub", "cd sub && git add .",
                "git -C sub add -A"]
        self.assertEqual(self.asking(*wide, "git add plain.txt", "git add -u", "git commit -am x"),
                         wide)
        self.machine.write(".gitignore", ".env\n")
        self.assertEqual(self.asking("git add .", "git add -f ."), ["git add -f ."])

    def test_a_line_that_changes_what_git_leaves_out_asks(self):
        self.machine.write(".env", "A=1\n")
        self.commit(".gitignore", ".env\n")
        taking = ["echo build > .gitignore && git add -A", "echo '!.env' >> .gitignore; git add ."]
        self.assertEqual(self.asking(*taking, "echo a > new && git add -A"), taking)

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

    def test_what_permissions_hide_from_the_review_asks(self):
        self.machine.write("key.txt", f"{TOKEN}\n").chmod(0)
        self.machine.write("closed/.env", "A=1\n").parent.chmod(0)
        taking = ["chmod 600 key.txt && git add key.txt", "chmod 700 closed && git add closed"]
        self.assertEqual(self.asking(*taking, "chmod +x old.txt && git add old.txt"), taking)

    def test_a_key_that_the_line_moves_or_copies_in_asks(self):
        self.machine.write(".gitignore", "local\n")
        self.machine.write("local", f"{TOKEN}\n")
        taking = ["cp local new && git add new", "mv local new; git add .",
                  "sort local > new && git add -A",
                  "git update-index --add local && git commit -m x"]
        self.assertEqual(self.asking(*taking, "wc local && git add .",
                                     "cp .gitignore new && git add new"), taking)

    def test_the_options_of_git_decide_what_is_looked_at(self):
        self.commit("plain.txt", "text\n")
        self.machine.write("old.txt", f"now {TOKEN}\n")
        self.machine.write("keys/id_rsa", "")
        taking = ["git commit --all -m x", "git commit -m x -- old.txt", "git add o*",
                  "git add --update", "git add keys",
                  "git --no-pager -c user.name=x stage -- old.txt",
                  "git --git-dir=.git add plain.txt",
                  "GIT_INDEX_FILE=other git add plain.txt"]
        self.assertEqual(self.asking(*taking, "git commit --message old.txt", "git commit -mall",
                                     "git add p*",
                                     "GIT_AUTHOR_NAME=x git -C @WS@ commit -m x plain.txt"), taking)

    def test_the_question_about_a_push_names_the_secret(self):
        self.git("remote", "add", "origin", "https://example.org/r.git")
        self.machine.write("new.txt", f"{TOKEN}\n")
        reasons = self.machine.answer("git add . && git commit -m x && git push")["reasons"]
        self.assertEqual([each["code"] for each in reasons[1:4]],
                         ["git-leaves-out", "git-secret", "git-push"])

    def test_a_push_lists_the_branches_that_it_names(self):
        self.git("remote", "add", "origin", "https://example.org/r.git")
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.git("switch", "-c", "topic")
        self.commit("topic.txt", "1\n")
        self.git("switch", "main")
        expected = {"git push": None, "git push --all": ["topic.txt"],
                    "git push --mirror": ["topic.txt"],
                    "git push --branches": ["topic.txt"], "git push --tags": None,
                    "git push --push-option ci origin topic": ["topic.txt"],
                    "git push origin :topic": None,
                    "git push -o ci origin +topic:main": ["topic.txt"],
                    "git push origin absent": None}
        self.assertEqual({answer["command"]: next(each for each in answer["reasons"]
                                                  if each["code"] == "git-push").get("files")
                          for answer in self.machine.answers(expected)}, expected)

    def test_other_spellings_take_the_key_in_too(self):
        self.machine.write("old.txt", f"now {TOKEN}\n")
        taking = ["git -P commit --patch", "git commit --interactive", "git commit -pm x",
                  'git add "$(cat list)"', "git add --pathspec-from-file=list",
                  "GIT_COMMITTER_NAME=x GIT_EDITOR=: git commit -a", 'git -C "$(cat list)" add a']
        self.assertEqual(self.asking(*taking, "git commit -m x -t a"), taking)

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
                               ("git add . && git commit -m x && git push",
                                ["new one.txt", "pending.txt"])):
            answer = self.machine.answer(command, "--mode", "auto")
            push = next(each for each in answer["reasons"] if each["code"] == "git-push")
            self.assertEqual((answer["decision"], push["files"]), ("ask", files))
            self.assertIn("https://example.org/r.git", push["message"])
            self.assertNotIn("hunter2", json.dumps(answer))
