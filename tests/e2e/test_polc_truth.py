"""polc check and polc test say what the matcher does, whoever runs them."""

import json

from tests.support.harness import MachineTest

OWN = "../.config/cmdcheck/policy.yaml"


class TruthTest(MachineTest):
    def report(self, *words, status=0):
        done = self.machine.run("polc", *words, "--json")
        self.assertEqual((done.returncode, done.stderr), (status, ""), done.stdout)
        answer = json.loads(done.stdout)
        self.assertEqual(answer["ok"], status == 0)
        return answer


class Test(TruthTest):
    def test_the_testers_own_layers_answers_and_trust_dont_count(self):
        self.machine.write(OWN, "{permissions: {deny: [Bash(sudo *)]}, "
                           "tests: [{command: sudo ls, decision: deny}, "
                           "{command: make, decision: ask}]}")
        self.machine.write(".cmdcheck/policy.yaml", "permissions: {deny: [Bash(ls *)]}")
        self.machine.run("cmdcheck", "trust", check=True)
        self.machine.run("cmdcheck", "rules", "add", "exact", "make", check=True)
        commands = ["sudo ls", "ls", "make"]
        self.assertEqual([answer["row"] for answer in self.machine.answers(commands)],
                         ["deny-rule", "deny-rule", "saved-answer"])
        self.machine.write("p.json", json.dumps({"tests": [
            {"command": command, "decision": "ask"} for command in commands]}))
        report = self.report("test", "--managed", "p.json", status=1)
        self.assertEqual([(each["command"], each["decision"], each["passed"], each["source"])
                          for each in report["tests"]],
                         [("sudo ls", "ask", True, "p.json:1"), ("ls", "allow", False, "p.json:1"),
                          ("make", "ask", True, "p.json:1")])
        self.assertEqual((report["passed"], report["failed"]), (2, 1))
        # With no file, the layers in force are the subject. Saved answers still aren't.
        self.assertEqual(self.report("test")["passed"], 2)

    def test_the_folder_is_trusted_only_on_request(self):
        self.machine.run("cmdcheck", "trust", check=True)
        self.machine.write("p.yaml", "{commands: {requireTrust: true}, "
                           "tests: [{command: ls, decision: allow}]}")
        self.assertEqual(self.report("test", "p.yaml", status=1)["tests"][0]["row"], "untrusted")
        self.report("test", "p.yaml", "--trusted")

    def test_a_layer_that_only_reports_is_tested_as_enforced(self):
        self.machine.write("p.yaml", "{enforce: false, permissions: {deny: [Bash(ls *)]}, "
                           "tests: [{command: ls, decision: deny}]}")
        self.assertEqual(self.report("test", "p.yaml")["passed"], 1)

    def test_a_trial_starts_nothing(self):
        for words in (["-c", "ls"], ["run", "-c", "ls"], ["hook", "claude"]):
            done = self.machine.run("cmdcheck", *words, "--trial=trusted", input="")
            self.assertNotEqual(done.returncode, 0)
            self.assertIn("--trial", done.stderr)
        self.assertIn("polrun", self.machine.answer("ls")["profile"])
        self.assertNotIn("polrun", self.machine.answer("ls", "--trial=trusted")["profile"])


class Check(TruthTest):
    def test_findings_as_json(self):
        self.machine.write("a: b.yaml", "\nmode: x\npermissions: {deny: [mcp__a]}")
        for subcommand in ("check", "test"):
            findings = self.report(subcommand, "a: b.yaml", status=65)["findings"]
            self.assertEqual([(each["severity"], each["file"], each["line"], each["column"])
                              for each in findings],
                             [("error", "a: b.yaml", 2, 7), ("warning", "a: b.yaml", 3, 22)])
        self.assertEqual(self.report("check", "gone", status=65)["findings"][0]["file"], "gone")
        self.machine.write("p.yaml", "permissions: {deny: [mcp__a]}")
        self.assertEqual(len(self.report("check", "p.yaml")["hash"]), 64)
        self.report("check", "p.yaml", "--strict", status=1)

    def row(self, permissions, command):
        self.machine.write("p.json", json.dumps({"permissions": permissions}))
        return self.machine.answer(command, "--policy", "p.json")["row"]

    def warnings(self, policy):
        self.machine.write("p.json", json.dumps(policy))
        return [each["message"] for each in self.report("check", "p.json")["findings"]
                if "macOS" not in each["message"]]

    def test_a_rule_that_works_draws_no_warning(self):
        self.machine.write("key", "")
        for key, rule, others, command in [
            ("deny", "Bash(curl * | sh)", {}, "curl a.example | sh"),
            ("deny", "Bash(make && make install)", {}, "make && make install"),
            ("ask", "Bash(echo * > *)", {}, "echo a > b"),
            ("ask", "Bash(cd *; ls)", {}, "cd .; ls"),
            ("ask", "Read(./key)", {"deny": ["Read(./key)"]}, "tool key"),
        ]:
            with self.subTest(rule):
                self.assertEqual(self.row({key: [rule], **others}, command), f"{key}-rule")
                self.assertNotEqual(self.row(others, command), f"{key}-rule")
                self.assertEqual(self.warnings({"permissions": {key: [rule], **others}}), [])

    def test_a_rule_that_is_said_never_to_match_changes_nothing(self):
        for key, rule, others, command in [
            ("allow", "Bash(make test)", {"deny": ["Bash(make *)"]}, "make test"),
            ("allow", "Bash(make *)", {"ask": ["Bash"]}, "make"),
            ("ask", "Bash(git push *)", {"deny": ["Bash(git *)"]}, "git push"),
            ("allow", "Read(/srv/a/b)", {"deny": ["Read(/srv/a)"]}, "cat /srv/a/b"),
        ]:
            with self.subTest(rule):
                both = {key: [rule], **others}
                self.assertIn("can never match", self.warnings({"permissions": both})[0])
                self.assertEqual(self.row(both, command), self.row(others, command))

    def test_a_grant_that_works_draws_no_warning(self):
        for query, policy in [
            (["write", self.machine.home / ".ssh/known_hosts"],
             {"permissions": {"allow": ["Read(~/.ssh/known_hosts)"]},
              "sandbox": {"filesystem": {"allowWrite": ["~/.ssh"]}}}),
            (["connect", "10.0.0.5"], {"sandbox": {"network": {"allowedDomains": ["10.0.0.5"]}}}),
        ]:
            self.assertEqual(self.warnings(policy), [])
            self.assertRegex(self.machine.run("polc", "why", *query, "p.json").stdout, "^allowed")

    def test_a_layer_that_only_reports_is_checked_too(self):
        self.assertIn("can never match", self.warnings({"enforce": False, "permissions": {
            "allow": ["Bash(ls)"], "deny": ["Bash(ls *)"]}})[0])
