"""Verdicts, effects and reasons of the prover."""

import os
import unittest

from tests.support.harness import Machine, MachineTest, corpus


def codes(answer):
    return {reason["code"] for reason in answer["reasons"]}


class Corpus(unittest.TestCase):
    def test_every_case_gets_its_verdict(self):
        machine = Machine(fixture=True)
        self.addCleanup(machine.remove)
        cases = corpus("verdicts") + corpus("constructs")
        for shell in ("bash", "sh", "zsh"):
            chosen = [case for case in cases if case.get("shell", "bash") == shell]
            answers = machine.answers([case["command"] for case in chosen], "--shell", shell)
            self.assertEqual([(case["command"], answer["verdict"])
                              for case, answer in zip(chosen, answers)
                              if answer["verdict"] != case["expect"]], [], shell)


class Proofs(MachineTest):
    fixture = True

    def effects(self, command):
        root = f"{self.machine.workspace}/"
        return {(effect["kind"], (effect.get("path") or "?").replace(root, ""))
                for effect in self.machine.answer(command)["effects"]}

    def verdicts(self, commands, *flags, **options):
        return [answer["verdict"] for answer in self.machine.answers(commands, *flags, **options)]

    def policy(self, text):
        return "--policy", self.machine.write(self.machine.base / "policy.yaml", text)

    def test_effects_name_resolved_paths_with_their_spans(self):
        answer = self.machine.answer("mkdir -p inlink/{a,b}")
        self.assertEqual([(effect["kind"], effect["path"], effect["span"])
                          for effect in answer["effects"]],
                         [("create", f"{self.machine.workspace}/src/{name}", [9, 21])
                          for name in "ab"])

    def test_what_counts_as_deleting(self):
        for command, deletes in (("rm README.md", True), ("cp data.csv README.md", True),
                                 ("mv data.csv README.md", True), ("ln -sf src README.md", True),
                                 ("mv data.csv a; mv README.md a", True),
                                 ("find build -delete", True),
                                 ("cp -r docs/. src", False), ("cp -n data.csv README.md", False),
                                 ("mv data.csv free", False), ("mv data.csv docs", False),
                                 ("echo > README.md", False), ("sed -i s/a/b/ README.md", False),
                                 ("for f in src/*.c; do mv $f $f.old; done", False)):
            with self.subTest(command):
                self.assertEqual(any(kind == "delete" for kind, _ in self.effects(command)),
                                 deletes)

    def test_an_unproven_command_still_lists_what_is_known(self):
        self.assertLessEqual({("delete", "build"), ("write", ".git/config")},
                             self.effects("make; eval 'rm -r build'; "
                                          "bash -lc 'echo >> .git/config'"))
        self.assertIn(("connect", "example.org"), self.effects("cat </dev/tcp/example.org/80"))

    def test_reasons_say_which_kind(self):
        for command, code in (("cat ../notes.txt", "outside"), ("cat .env", "secret"),
                              ("echo > .git/x", "protected"),
                              ("grep -r x .", "unnamed-secret"), ("echo >> hard.txt", "hard-link"),
                              ("frob", "unknown-program"), ("bin/tool", "runs-code"),
                              ("A=1 ls", "variable"),
                              ('cat "$x"', "unknown-value"),
                              ("frob; cat README.md", "after-unknown-code"),
                              ("if", "syntax"), ("cat loop", "limit")):
            with self.subTest(command):
                self.assertIn(code, codes(self.machine.answer(command)))

    def test_a_program_that_path_finds_where_commands_can_write(self):
        system, workspace = os.environ["PATH"], self.machine.workspace
        os.symlink(workspace / "bin", self.machine.base / "linked")
        (self.machine.base / "own").mkdir()
        os.symlink(workspace / "bin/tool", self.machine.base / "own/ls")
        for path, expected in ((f"bin:{system}", "unproven"),
                               (f"{workspace}/bin:{system}", "unproven"),
                               (f"{self.machine.base}/linked:{system}", "unproven"),
                               (f"~/proj/bin:{system}", "unproven"),
                               (f"{self.machine.base}/own:{system}", "unproven"),
                               (f"{system}:bin", "read-only"), (f"docs:{system}", "read-only")):
            with self.subTest(path):
                path = f"{path}:{self.machine.env['PATH']}"
                self.assertEqual(self.verdicts(["ls"], env={"PATH": path}), [expected])
        self.assertEqual(self.verdicts(["ls", "cd bin && ls", "cp bin/tool ls; ls",
                                        "cp bin/tool other; ls"],
                                       env={"PATH": f":{self.machine.env['PATH']}"}),
                         ["read-only", "unproven", "unproven", "confined"])

    def test_a_helper_that_path_finds_where_commands_can_write(self):
        env = {"PATH": f"{self.machine.workspace}/build:{self.machine.env['PATH']}"}
        for helper, command in (("gzip", "tar czf - src"), ("gzip", "zcat a.gz"),
                                ("grep", "egrep a README.md"),
                                ("diff", "sdiff README.md data.csv"), ("node", "npm -v"),
                                ("git-lfs", "git diff")):
            with self.subTest(command):
                self.assertEqual(self.verdicts([command, f"cp bin/tool build/{helper}; {command}"],
                                               env=env),
                                 ["read-only", "unproven"])

    def test_path_is_searched_again_for_a_line_that_arrives_later(self):
        own = self.machine.base / "own"
        own.mkdir()
        ask = self.open_batch(env={"PATH": f"{own}:{self.machine.env['PATH']}"})
        self.assertEqual(ask("ls", copies=2)["verdict"], "read-only")
        os.symlink(self.machine.workspace / "bin/tool", own / "ls")
        self.assertEqual(ask("ls", copies=2)["verdict"], "unproven")

    def test_inherited_variables_that_change_the_shell(self):
        for name, value, command in (("CDPATH", "..", "cd src"), ("BASH_ENV", "x", "bash -c ls"),
                                     ("TMPDIR", "/var", "mktemp"), ("WILD", "/*", "echo $WILD"),
                                     ("CDPATH", ".", 'cat "$(cd src)README.md"'),
                                     ("MINE", "1", "MINE=2; ls")):
            with self.subTest(name):
                self.assertNotEqual(self.verdicts([command]), ["unproven"])
                self.assertEqual(self.verdicts([command], env={name: value}), ["unproven"])

    def test_a_secret_or_protected_name_that_is_a_link_into_the_workspace(self):
        self.assertEqual(self.verdicts(["cat docs/guide.md", "echo > data.csv"]),
                         ["read-only", "confined"])
        os.symlink(self.machine.workspace / "docs/guide.md", self.machine.home / ".netrc")
        os.symlink(self.machine.workspace / "data.csv", self.machine.home / ".zshrc")
        self.assertEqual(self.verdicts(["cat docs/guide.md", "echo > data.csv"]),
                         ["unproven", "unproven"])

    def test_such_a_link_can_t_be_led_elsewhere(self):
        commands = ["ln -sfn build step", "ln -s build absent", "ln -s build other"]
        os.symlink("docs", self.machine.workspace / "step")
        self.assertEqual(self.verdicts(commands), ["confined"] * 3)
        os.symlink("step", self.machine.workspace / ".claude")
        os.symlink("absent/editor", self.machine.workspace / ".vscode")
        self.assertEqual(self.verdicts(commands), ["unproven", "unproven", "confined"])

    def test_such_a_link_is_found_in_a_folder_of_any_size_and_at_any_depth(self):
        self.machine.write(self.machine.home / ".config/gh/config.yml", "")
        for link, target in ((".config/gh/hosts.yml", "docs/guide.md"), (".kube", "build"),
                             ("proj/.idea", "dashes")):
            os.symlink(self.machine.workspace / target, self.machine.home / link)
        commands = ["cat docs/guide.md", "cat build/out.o", "touch dashes/new", "touch src/new"]
        for crowd in (0, 2000):
            for name in range(crowd):
                for folder in ("", ".config", "proj"):
                    os.mknod(self.machine.home / folder / f"one-of-a-crowd-{name}")
            self.assertEqual(self.verdicts(commands), ["unproven"] * 3 + ["confined"])

    def test_such_a_link_may_be_the_settings_folder_and_lead_to_nothing_yet(self):
        commands = ["mkdir -p settings/git", "mkdir -p settings/sops; cat settings/sops/key",
                    "mkdir -p settings/other"]
        env = {"XDG_CONFIG_HOME": str(self.machine.home / "linked")}
        self.assertEqual(self.verdicts(commands, env=env), ["confined"] * 3)
        os.symlink("proj/settings", self.machine.home / "linked")
        self.assertEqual(self.verdicts(commands, env=env), ["unproven", "unproven", "confined"])

    def test_the_policy_narrows_proofs(self):
        for text, proven, unproven in (
                ("proofs: {syntax: simple}", ["ls {src,docs} | head -1"],
                 ["ls; ls", "ls >/dev/null", "ls *", "ls $(pwd)"]),
                ("proofs: {paths: relative}", ["ls src"], ["ls @WS@", "ls ~/proj", "ls src/.."]),
                ("proofs: {only: [ls, timeout]}", ["timeout 1 ls"],
                 ["pwd", "timeout 1 cat README.md"]),
                ("sandbox: {filesystem: {denyRead: ['@WS@/src/lib']}}", ["cat src/main.c"],
                 ["cat deeplink/mod.py", "grep -r x src", "cp -r src made"]),
                ("sandbox: {filesystem: {denyWrite: ['@WS@/docs/*.md']}}", ["touch docs/a.txt"],
                 ["rm -r docs", "mv docs other", "cp README.md docs",
                  "mkdir a; touch a/b.md; cp -r a/. docs"])):
            with self.subTest(text):
                found = self.verdicts(proven + unproven, *self.policy(self.machine.fill(text)))
                self.assertEqual([each == "unproven" for each in found],
                                 [False] * len(proven) + [True] * len(unproven))

    def test_a_name_that_would_split_on_its_way(self):
        commands = ["find build -type f | xargs cat", "find build -type f -print0 | xargs -0 cat",
                    'find build -type f | while read -r f; do cat "$f"; done']
        self.assertEqual(self.verdicts(commands), ["read-only"] * 3)
        self.machine.write("build/a outfile", "")
        self.assertEqual(self.verdicts(commands), ["unproven", "read-only", "read-only"])
        self.machine.write("build/a\noutfile", "")
        self.assertEqual(self.verdicts(commands), ["unproven", "read-only", "unproven"])
