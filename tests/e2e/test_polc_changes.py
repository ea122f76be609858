"""polc diff and polc import."""

import json

from tests.support.harness import MachineTest
from tests.support.random_paths import LISTS, Drawn, policy_answers


def files(text):
    return f"sandbox: {{filesystem: {{{text}}}}}"


def network(text):
    return f"sandbox: {{network: {{{text}}}}}"


class Diff(MachineTest):
    def diff(self, old, new, *flags):
        self.machine.write("old/p.yaml", old)
        self.machine.write("new/p.yaml", new)
        return self.machine.run("polc", "diff", "old/p.yaml", "new/p.yaml", *flags)

    def test_one_way_loosens_and_the_other_doesnt(self):
        for strict, loose in [
            ("", "mode: auto"),
            ("mode: plan", ""),
            ("sandbox: {exec: false}", ""),
            ("", "sandbox: {enabled: false}"),
            ("sandbox: {limits: {timeout: 1m}}", "sandbox: {limits: {timeout: 61}}"),
            ("sandbox: {limits: {memory: 1G}}", ""),
            ("proofs: {only: [ls]}", ""),
            ("proofs: {only: [ls]}", "proofs: {only: [ls, cat]}"),
            ("permissions: {allow: [Bash(git log *)]}", "permissions: {allow: [Bash(git *)]}"),
            ("permissions: {deny: [Bash(rm *)]}", "permissions: {ask: [Bash(rm *)]}"),
            (files("allowWrite: [/a/b]"), files("allowWrite: [/a]")),
            (files("denyRead: [/a]"), files("denyRead: [/a/b]")),
            (files("allowRead: [~/]"), files("allowRead: [~/, ~/.ssh]")),
            (files("denyRead: [/a, /a/b/c], allowRead: [/a/b]"),
             files("denyRead: [/a], allowRead: [/a/b]")),
            (files("caches: none"), files("caches: shared")),
            (network("allowedDomains: ['b.a.example:443']"),
             network("allowedDomains: ['*.a.example']")),
            (network("deniedDomains: [a.example]"), ""),
            ("", network("hostPorts: [80]")),
            ("sandbox: {env: {drop: [A*]}}", "sandbox: {env: {drop: [AB]}}"),
            ("sandbox: {syscalls: {rules: [{names: [chmod], action: kill}]}}", ""),
            ("locked: [sandbox]", "locked: [sandbox.network]"),
            ("{locked: [audit], mode: smart}", "locked: [audit]"),
        ]:
            with self.subTest(strict=strict, loose=loose):
                done = self.diff(strict, loose)
                self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
                self.assertIn("loosens", done.stdout)
                done = self.diff(loose, strict)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                self.assertNotIn("loosens", done.stdout)

    def test_other_spellings_are_no_difference(self):
        done = self.diff("permissions: {allow: ['Bash(ls:*)', Edit(out/)]}",
                         "mode: smart\npermissions: {allow: [Edit(./out), Bash(ls *)]}")
        self.assertEqual((done.returncode, done.stdout), (0, "no difference\n"))

    def test_what_a_removal_hands_to_the_user_loosens(self):
        for old in (network("registries: [a.example]"), "sandbox: {env: {set: {A: b}}}"):
            self.assertEqual(self.diff(old, "").returncode, 1)
        for old in (network("mode: off"), "sandbox: {allowDegraded: false}"):
            self.assertEqual(self.diff(old, "").returncode, 0)
            self.assertEqual(self.diff(old, "", "--as", "managed").returncode, 1)

    def test_other_layers_count(self):
        self.machine.write("org.yaml", "mode: smart")
        done = self.diff("", "mode: full", "--managed", "org.yaml", "--as", "project")
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_no_random_edit_opens_a_path_unnoticed(self):
        quiet = 0
        for seed in range(150):
            drawn = Drawn(seed)
            role, other, edited, fixed = (("--managed", "--policy", drawn.managed, drawn.user),
                                          ("--policy", "--managed", drawn.user, drawn.managed)
                                          )[seed // 4 % 2]
            self.machine.write("fixed.json", json.dumps(fixed))
            self.machine.write("old.json", json.dumps(edited))
            for key in drawn.dice.sample(LISTS, drawn.dice.choice([1, 2])):
                entries = edited["sandbox"]["filesystem"][key]
                entries[:drawn.dice.randrange(2)] = [drawn.pattern()][drawn.dice.randrange(2):]
            self.machine.write("new.json", json.dumps(edited))
            done = self.machine.run("polc", "diff", "old.json", "new.json", other, "fixed.json",
                                    "--as", "managed" if role == "--managed" else "user")
            self.assertIn(done.returncode, (0, 1), done.stderr)
            if done.returncode:
                continue
            quiet += 1
            paths = drawn.paths + [drawn.path() for _ in range(300)]
            old, new = (policy_answers(self.machine, [role, name, other, "fixed.json"], drawn.roots,
                                       paths) for name in ("old.json", "new.json"))
            self.assertEqual([path for path, was, now in zip(paths, old, new) if now > was], [],
                             (seed, done.stdout))
        self.assertGreater(quiet, 30)

    def test_json_and_bad_input(self):
        answer = json.loads(self.diff("", "\naudit: {path: /a}", "--json").stdout)
        self.assertEqual(answer["changes"], [{"effect": "changes", "key": "audit.path",
                                              "change": "unset -> /a", "source": "new/p.yaml:2"}])
        self.assertEqual(self.diff("mode: x", "").returncode, 65)
        self.assertEqual(self.diff("", "mode: x").returncode, 65)


class Import(MachineTest):
    def imported(self, path, settings):
        """The policy that the result loads as, and the list of what was left behind."""
        self.machine.write(path, "\ufeff" + json.dumps(settings, indent="\t"))
        done = self.machine.run("polc", "import", path, "-o", "out.yaml")
        self.assertEqual(done.returncode, 0, done.stderr)
        shown = self.machine.run("polc", "show", "--json", "out.yaml", check=True)
        return json.loads(shown.stdout)["policy"], done.stderr

    def test_claude_project_settings(self):
        policy, left = self.imported(".claude/settings.json", {
            "$schema": "x", "model": "\U0001f600", "hooks": {}, "env": {"A_KEY": "hush"},
            "permissions": {
                "allow": ["Bash(npm run test:*)", "Bash(echo \"a: b\" #c)", "Read", 7,
                          "WebFetch(domain:a.example)", "mcp__db", "Write(out)"],
                "deny": ["Read(//etc/shadow)", "Read(/secrets/**)", "Edit(~/a)", "Read(./.env)",
                         "Read(*.pem)", "Edit(src/gen)"],
                "ask": "Bash", "defaultMode": "acceptEdits", "additionalDirectories": ["/srv/a"]},
            "sandbox": {"enabled": True, "autoAllowBashIfSandboxed": False,
                        "allowUnsandboxedCommands": "no", "excludedCommands": ["docker"],
                        "filesystem": {"denyRead": ["//opt/a", "./b"]},
                        "network": {"allowedDomains": ["*.example.org", "a b"],
                                    "httpProxyPort": 1}}})
        self.assertEqual(policy["permissions"]["allow"],
                         ["Bash(npm run test *)", "Bash(echo \"a: b\" #c)"])
        self.assertEqual(policy["permissions"]["deny"], [
            "Read(/etc/shadow)", "Read($WORKSPACE/secrets/**)", "Edit(~/a)",
            "Read($WORKSPACE/.env)", "Read($WORKSPACE/**/*.pem)", "Edit($WORKSPACE/src/gen)"])
        self.assertEqual((policy["mode"], policy["proofs"]["approve"]), ("smart", "confined"))
        self.assertEqual(policy["sandbox"]["filesystem"]["denyRead"], ["/opt/a", "$WORKSPACE/b"])
        self.assertEqual(policy["sandbox"]["filesystem"]["allowWrite"], ["/srv/a"])
        self.assertEqual(policy["sandbox"]["network"]["allowedDomains"], ["*.example.org"])
        for name in ("model", "hooks", "env", "WebFetch", "mcp__db", "Write(out)", "allow Read",
                     "permissions.ask", "allowUnsandboxedCommands", "a b", "httpProxyPort"):
            self.assertIn(name, left)
        self.assertNotIn("hush", left)

    def test_a_rooted_rule_starts_from_the_settings_source(self):
        settings = {"permissions": {"deny": ["Read(/a)"], "defaultMode": "plan"}}
        for path, place in (("../.claude/settings.json", "~/.claude"),
                            ("etc/managed.json", self.machine.workspace / "etc")):
            policy, _ = self.imported(path, settings)
            self.assertEqual(policy["permissions"]["deny"], [f"Read({place}/a)"])
            self.assertEqual(policy["mode"], "plan")
        self.assertIn("dontAsk", self.imported("s", {"permissions": {"defaultMode": "dontAsk"}})[1])

    def test_srt_opens_only_what_it_lists(self):
        policy, left = self.imported("srt.json", {
            "filesystem": {"allowWrite": [".", "/tmp"], "denyWrite": [".env"]},
            "network": {"allowedDomains": ["a.example"]}, "ignoreViolations": {}})
        walls = policy["sandbox"]["filesystem"]
        self.assertEqual((walls["workspace"], walls["sharedTemp"], walls["denyWrite"]),
                         ("writable", True, ["$WORKSPACE/.env"]))
        self.assertTrue(policy["sandbox"]["network"]["strictAllowlist"])
        self.assertIn(": ignoreViolations", left)
        walls = self.imported("srt.json", {"network": {}})[0]["sandbox"]["filesystem"]
        self.assertEqual((walls["workspace"], walls["sharedTemp"]), ("read-only", False))
        self.assertIn("a part of the workspace",
                      self.imported("srt.json", {"filesystem": {"allowWrite": ["src"]}})[1])

    def test_bad_settings(self):
        for text, cause in (('{\n "a": 1,\n}', "s:3:1"), ("[]", "JSON object"), ("", "s:1:1"),
                            ('{"a": 1, "a": 2}', "duplicate")):
            self.machine.write("s", text)
            done = self.machine.run("polc", "import", "s")
            self.assertEqual((done.returncode, done.stdout), (65, ""))
            self.assertIn(cause, done.stderr)
        self.assertEqual(self.machine.run("polc", "import", "gone").returncode, 65)
