"""polc export. tests/hosts/slow_export.py puts the same output to the real clients."""

import json
import random

from tests.support.harness import MachineTest

HOSTS = ("claude", "codex", "gemini", "opencode", "cursor", "copilot")
RULES = {"allow": ["Bash(make *)"], "ask": ["Bash(make install *)"],
         "deny": [{"rule": "Bash(npm publish *)", "message": 'Ask "releases"'}]}


class Export(MachineTest):
    def export(self, host, policy, status=0):
        self.machine.write("p.json", json.dumps(policy))
        done = self.machine.run("polc", "export", host, "p.json")
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(done.returncode, "looser: " in done.stderr, done.stderr)
        return done

    def round_trip(self, host, policy, status=0):
        """The difference between a policy and what comes back, which is left in back.yaml."""
        self.machine.write(".claude/out", self.export(host, policy, status).stdout)
        self.machine.run("polc", "import", ".claude/out", "-o", "back.yaml")
        return self.machine.run("polc", "diff", "p.json", "back.yaml")

    def test_each_hosts_format(self):
        self.machine.write("../.config/cmdcheck/policy.yaml", "permissions: {allow: [Bash(mine)]}")
        policy = {"permissions": RULES}
        self.assertEqual(json.loads(self.export("claude", policy).stdout), {"permissions": {
            "allow": ["Bash(make *)"], "ask": ["Bash(make install *)"],
            "deny": ["Bash(npm publish *)"]}})
        self.assertEqual(json.loads(self.export("copilot", policy).stdout), {"permissions": {
            "allow": ["Shell(make *)"], "ask": ["Shell(make install *)"],
            "deny": ["Shell(npm publish *)"]}})
        self.assertEqual(list(json.loads(self.export("opencode", policy).stdout)
                              ["permission"]["bash"].items()),
                         [("*", "ask"), ("make *", "allow"), ("make install *", "ask"),
                          ("npm publish *", "deny")])
        # It has no ask rules, so the allow rule that would cover `make install` goes too.
        self.assertEqual(json.loads(self.export("cursor", policy, 1).stdout), {"permissions": {
            "allow": [], "deny": ["Shell(npm:publish *)", "Shell(npm:publish)"]}})
        for host in ("codex", "gemini"):
            self.assertEqual(self.round_trip(host, policy).stdout, "no difference\n")

    def test_exact_rules_and_stars_come_back(self):
        policy = {"permissions": {"allow": ["Bash(npm test)", "Bash(git * main)"],
                                  "deny": ["Bash(a.b +c)", "Bash(*secret*)", "Bash(rm * x *)"]}}
        for host in ("claude", "gemini"):
            self.assertEqual(self.round_trip(host, policy).stdout, "no difference\n")

    def test_claudes_sandbox_and_locks_come_back(self):
        done = self.round_trip("claude", {
            "maxMode": "auto", "locked": ["permissions.allow"],
            "permissions": {"deny": ["Read(/srv/a)", "Edit(~/b)", "Read($WORKSPACE/**/*.pem)"]},
            "sandbox": {"enabled": True, "allowUnsandboxedCommands": False,
                        "env": {"drop": ["PIN"]}, "excludedCommands": ["docker"],
                        "filesystem": {"denyRead": ["~/c"], "denyWrite": ["$WORKSPACE/d"]},
                        "network": {"allowedDomains": ["a.example"]}}})
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual({line.split()[1] for line in done.stdout.splitlines()},
                         {"mode:", "proofs.approve:", "sandbox.filesystem.sharedTemp:",
                          "sandbox.network.allowLocalBinding:"})

    def test_codex_gets_wider_restrictions_and_no_wider_allowance(self):
        done = self.export("codex", {"permissions": {
            "allow": ["Bash(npm test)", "Bash(timeout *)", "Bash(rmdir *)", "Bash(echo 'a b' *)"],
            "deny": ["Bash(kill 1)", "Bash(git * --force)", "Bash(rm*)"]}}, 1)
        self.assertEqual(done.stdout.splitlines()[1:], [
            'prefix_rule(pattern = ["echo", "a b"], decision = "allow")',
            'prefix_rule(pattern = ["git"], decision = "prompt")',
            'prefix_rule(pattern = ["kill", "1"], decision = "forbidden")'])
        self.assertEqual([line.split(" (")[0] for line in done.stderr.splitlines()
                          if line.startswith("looser")],
                         ["looser: permissions.deny Bash(git * --force)",
                          "looser: permissions.deny Bash(rm*)"])

    def test_what_a_host_cant_enforce_is_named(self):
        for name, policy in [
            ("limits.timeout", {"sandbox": {"limits": {"timeout": 5}}}),
            ("workspace", {"sandbox": {"filesystem": {"workspace": "read-only"}}}),
            ("protect", {"sandbox": {"filesystem": {"protect": [".tool"]}}}),
            ("syscalls", {"sandbox": {"syscalls": {
                "rules": [{"names": ["chmod"], "action": "kill"}]}}}),
            ("offline", {"commands": {"offline": True}}),
            ("audit.path", {"audit": {"path": "/var/log/a"}}),
            ("locked sandbox", {"locked": ["sandbox"]}),
            ("| sh", {"permissions": {"deny": ["Bash(curl * | sh)"]}}),
            ("Read(/a)", {"permissions": {"ask": ["Read(/a)"]}}),
            ("another order", {"permissions": {"allow": ["Bash(git *)"],
                                               "deny": ["Bash(git push -f *)"]}}),
        ]:
            for host in HOSTS:
                with self.subTest(name=name, host=host):
                    self.assertIn(name, self.export(host, policy, 1).stderr)

    def test_a_rule_for_the_sandbox_allows_nothing_outside_one(self):
        policy = {"sandbox": {"enabled": True}, "permissions": {"allow": ["Bash(make *)"]}}
        for host in HOSTS[1:]:
            self.assertNotIn("make", self.export(host, policy, 1).stdout)

    def test_no_random_policy_comes_back_looser_unsaid(self):
        rules = ["Bash(make *)", "Bash(make test)", "Bash(make * all)", "Bash(git *)", "Bash(git*)",
                 "Bash(git push *)", "Bash(git push -f *)", "Bash(*push*)", "Bash(timeout *)",
                 "Bash(tool '*')", "Bash(tool \"a b\" *)", "Bash(ls)", "Bash"]
        lines = ["make", "make test", "make test x", "make -j all", "git push", "git push -f a",
                 "git log", "gitk", "timeout 5 tool", "tool x", "tool '*'", 'tool "a b"',
                 "ls", "ls a"]
        order = ["allow", "sandbox", "ask", "deny"]
        self.machine.write("off.yaml", "sandbox: {enabled: false}")
        quiet = 0
        for seed in range(90):
            dice = random.Random(seed)
            policy = {"mode": dice.choice(["smart"] * 4 + ["plan", "manual"]), "permissions": {
                key: dice.sample(rules, dice.randrange(most))
                for key, most in (("allow", 5), ("ask", 2), ("deny", 3))}}
            host = HOSTS[seed % 3]
            if self.export(host, policy, None).returncode:
                continue
            quiet += 1
            self.round_trip(host, policy)
            was, now = ([order.index(answer["decision"]) for answer in self.machine.answers(
                lines, "--policy", name, "--policy", "off.yaml")]
                for name in ("p.json", "back.yaml"))
            self.assertEqual([line for line, old, new in zip(lines, was, now) if new < old], [],
                             (host, policy))
        self.assertGreater(quiet, 45)

    def test_bad_input_writes_nothing(self):
        self.machine.write("bad.yaml", "mode: x")
        for words, status, cause in ((["claud"], 64, "did you mean 'claude'"), ([], 64, "a host"),
                                     (["codex", "bad.yaml"], 65, "bad.yaml:1")):
            done = self.machine.run("polc", "export", *words, "-o", "out")
            self.assertEqual(done.returncode, status)
            self.assertIn(cause, done.stderr)
            self.assertFalse((self.machine.workspace / "out").exists())
