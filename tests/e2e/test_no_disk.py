"""--no-disk looks at nothing of the workspace, and approves no more than the sandbox makes safe."""

import json
import re

from tests.support.harness import BIN, SANITIZED, MachineTest, corpus, descriptions, needs
from tests.support.terminal import require_sandbox

AWAY = ["--no-disk", "--workspace", "/srv/elsewhere"]
RULES = """
permissions:
  allow: [Bash(make *), Bash(git *), Bash(npm *)]
  deny: [Bash(cat hidden.txt), Bash(curl *), Read($WORKSPACE/private/**),
         Edit($WORKSPACE/locked/**)]
commands: {packageInstalls: true, remoteReads: true, deletes: undoable}
sandbox: {excludedCommands: [make *]}
"""
# Why a command may ask on the disk although it starts without one. A mask, a read-only mount or a
# closed folder stops each of these, or the command gets no more than any code in the sandbox has.
WALLED = {"otherwise", "plan", "deny-rule", "uses-secret"}
NOT_WALLED = {"deletes", "git-secret", "git-unchecked", "needs-network", "needs-login",
              "needs-mount", "needs-outside", "ask-rule", "not-plain-install"}


def sample_commands():
    examples = [case["command"] for each in descriptions() for case in each.get("examples", [])]
    cases = [each["command"] for name in ("verdicts", "decisions", "constructs")
             for each in corpus(name)]
    return sorted({each for each in examples + cases if "\0" not in each and len(each) < 2000})


class Decisions(MachineTest):
    def check(self, expected, *flags):
        answers = self.machine.answers(list(expected), *AWAY, *flags)
        self.assertEqual({each["command"]: each["decision"] for each in answers}, expected)

    def policy(self, text):
        return "--policy", self.machine.write("../policy.yaml", text)

    def test_default_policy(self):
        self.check({
            **dict.fromkeys(["echo hello", "pwd", "echo $(seq 3) >/dev/null"], "allow"),
            **dict.fromkeys([
                "cat src/a.c", "ls", "cd src && wc -l *.c", "grep -rn x .", "test -f a",
                "mkdir -p a/b", "git log --oneline | head", "git status", "git diff -- src",
                "find . -name '*.c' -exec grep -l x {} +", "git ls-files | xargs wc -l"],
                            "sandbox"),
            **dict.fromkeys([
                "echo x > README.md", "touch new", "cat ../../etc/shadow", "cat .env",
                "cat server.key", "cat ~/.ssh/id_rsa", "cat .*/x", "git -C /srv/other log",
                "git show", "git log -p", "git show HEAD:.env", "mkdir a && git status",
                "mkdir a && sort *", "awk -f script.awk a"], "ask")})

    def test_auto_takes_every_name_to_exist(self):
        self.check({
            **dict.fromkeys(["echo x > a", "npm test", "sed -i s/a/b/ *.c"], "sandbox"),
            **dict.fromkeys(["rm a", "rm /tmp/a", "mv a b", "cp a b", "echo x > .git/config",
                             "git add .", "git commit -m x", "git stash", "git fetch",
                             "npm install left-pad", "gh pr list"], "ask")},
                   "--mode", "auto", *self.policy(RULES))

    def test_nothing_that_uses_files_leaves_the_sandbox(self):
        self.check({"make": "sandbox"}, *self.policy(RULES))
        self.check({"rm a": "sandbox", "echo a": "allow", "sudo ls": "ask"}, "--mode", "full")
        for walls in ("enabled: false", "filesystem: {disabled: true}"):
            self.check({"cat a": "ask"}, "--mode", "auto", *self.policy(f"sandbox: {{{walls}}}"))

    def test_rules_allow_for_links_and_wildcards(self):
        self.check({"cat *.txt": "ask", "wc *.txt": "sandbox", "cat private/a": "deny",
                    "find . -name 'h*' -exec cat {} +": "ask"}, *self.policy(RULES))
        self.check({"echo x > other": "ask", "cat other": "sandbox"}, "--mode", "auto",
                   *self.policy("permissions: {ask: [Edit($WORKSPACE/package.json)]}"))

    def test_a_reader_gets_read_only_walls(self):
        self.check({"git status": "sandbox", "mkdir a": "deny"}, "--mode", "plan")
        profile = self.machine.answer("git status", *AWAY)["profile"]
        self.assertEqual((profile["filesystem"], profile["network"]), ("read-only", "off"))

    def test_a_program_that_path_may_find_in_the_workspace(self):
        self.check({"uname": "allow"})
        path = {"PATH": f"/srv/elsewhere/bin:{self.machine.env['PATH']}"}
        self.assertEqual(self.machine.answer("uname", *AWAY, env=path)["decision"], "sandbox")

    def test_folders_are_taken_as_written(self):
        ask = self.open_batch(*AWAY)
        self.assertEqual(ask("cat ../a", cwd="src")["effects"][0]["path"], "/srv/elsewhere/a")
        self.assertEqual(ask("cat a", workspace="/srv/b")["effects"][0]["path"], "/srv/b/a")
        self.assertIn("HOME", ask("cat a", workspace="/")["error"])

    def test_a_trusted_project_policy_is_not_passed_over(self):
        policy = self.machine.write(".cmdcheck/policy.yaml", "permissions: {deny: [Bash(ls)]}")
        self.machine.run("cmdcheck", "trust", check=True)
        done = self.machine.run("cmdcheck", "--no-disk", "-c", "ls")
        self.assertEqual(done.returncode, 65)
        self.assertIn("--project", done.stderr)
        self.assertEqual(self.machine.answer("ls", "--no-disk", "--project", policy)["decision"],
                         "deny")

    def test_what_starts_commands_has_no_such_flag(self):
        done = self.machine.run("cmdcheck", "run", "--no-disk", "-c", "ls")
        self.assertEqual(done.returncode, 64)


class AgainstTheDisk(MachineTest):
    """The fixture has links that leave it, secrets, and repositories that start programs."""

    fixture = True

    def setUp(self):
        super().setUp()
        self.commands = sample_commands()
        self.rules = ["--policy", self.machine.write("../rules.yaml", RULES)]

    def test_never_looser_than_the_walls_make_safe(self):
        for flags in ([], ["--mode", "plan"], ["--mode", "auto", *self.rules]):
            seen = self.machine.answers(self.commands, *flags)
            unseen = self.machine.answers(self.commands, "--no-disk", *flags)
            self.assertGreater(sum(each["decision"] == "sandbox" for each in unseen), 300)
            for real, blind in zip(seen, unseen):
                with self.subTest(flags=flags, command=real["command"]):
                    self.compare(real, blind, "auto" in flags)

    def compare(self, real, blind, runs_any_code):
        if blind["decision"] == "allow":
            self.assertEqual((real["decision"], real["effects"]), ("allow", []))
        if blind["decision"] != "sandbox":
            return
        profile = blind["profile"]
        self.assertEqual((profile["network"], profile.get("grants"), profile.get("git")),
                         ("off", None, None))
        if real["decision"] in ("allow", "sandbox") or profile["filesystem"] == "read-only":
            self.assertNotIn("git-secret", [each["code"] for each in real["reasons"]])
            return
        codes = {each["code"] for each in real["reasons"]}
        self.assertIn(real["row"], WALLED)
        self.assertFalse(codes & NOT_WALLED)
        self.assertTrue(runs_any_code or not codes & {"runs-code", "git-config", "edits"}, codes)

    def test_the_profile_holds_what_was_not_seen(self):
        require_sandbox(self.machine)
        self.machine.run("polc", "build", check=True)
        for command in ("cat envlink", "grep -r TOKEN .", "git -C nested/monitor status",
                        "git -C nested/differ diff", "mkdir outlink/made", "cd dashes; sort *"):
            with self.subTest(command):
                answer = self.machine.answer(command, "--no-disk")
                self.assertEqual(answer["decision"], "sandbox")
                done = self.machine.run(*answer["profile"]["polrun"], input="")
                self.assertNotEqual(done.returncode, 125, done.stderr)
                self.assertNotIn("TOKEN=CANARY", done.stdout)
        for made in ("outside/ran", "outside/made"):
            self.assertFalse((self.machine.base / made).exists())
        self.assertEqual((self.machine.workspace / "dashes/a.txt").read_text(), "data\n")

    @needs("strace")
    def test_no_system_call_names_the_workspace(self):
        if SANITIZED:
            self.skipTest("the sanitizers don't work under strace")
        trace, workspace = self.machine.base / "trace", self.machine.workspace
        lines = "".join(json.dumps({"command": self.machine.fill(each), "mode": mode, "chat": "c"})
                        + "\n" for each in self.commands for mode in ("smart", "auto"))

        def looks(*flags):
            self.machine.run("strace", "-fy", "--seccomp-bpf", "-o", trace, "-e", "trace=%file",
                             BIN / "cmdcheck", *flags, *self.rules, "--workspace", workspace,
                             input=lines, cwd="/", check=True)
            first, *calls = trace.read_text(errors="replace").splitlines()
            return sorted({re.sub(r"^\d+ +", "", each) for each in calls
                           if str(workspace) in each or "execve(" in each})

        self.assertEqual(looks("--batch", "--no-disk"), [])
        self.assertEqual(looks("replay", "-", "--no-disk"), [])
        lines = '{"command": "cat README.md"}\n'
        self.assertTrue(looks("--batch"))
