"""polc import."""

import json

from tests.support.harness import MachineTest


class ImportTest(MachineTest):
    def imported(self, path, source, status=0):
        """The policy that the result loads as, and what polc said about it."""
        text = source if isinstance(source, str) else json.dumps(source, indent="\t")
        self.machine.write(path, "\ufeff" + text.replace("\n", "\r\n"))
        done = self.machine.run("polc", "import", path, "-o", "out.yaml")
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual("restriction not carried over" in done.stderr, status == 1, done.stderr)
        shown = self.machine.run("polc", "show", "--json", "out.yaml", check=True)
        return json.loads(shown.stdout)["policy"], done.stderr

    def decisions(self, commands, *flags):
        return [answer["decision"]
                for answer in self.machine.answers(commands, "--managed", "out.yaml", *flags)]


class Claude(ImportTest):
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
                                    "httpProxyPort": 1}}}, status=1)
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

    def test_a_path_beside_the_project_starts_from_the_files_own(self):
        settings = {"permissions": {"additionalDirectories": ["../docs"]}}
        policy, _ = self.imported("apps/web/.claude/settings.json", settings)
        self.assertEqual(policy["sandbox"]["filesystem"]["allowWrite"],
                         [f"{self.machine.workspace}/apps/docs"])
        policy, left = self.imported("managed.json", settings)
        self.assertEqual(policy["sandbox"]["filesystem"]["allowWrite"], [])
        self.assertIn("../docs: this path leads out", left)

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
                      self.imported("srt.json", {"filesystem": {"allowWrite": ["src"]}}, 1)[1])

    def test_bad_settings(self):
        for text, cause in (('{\n "a": 1,\n}', "s:3:1"), ("[]", "JSON object"), ("", "s:1:1"),
                            ('{"a": 1, "a": 2}', "duplicate"), ('{"a": [1, ]}', "remove the comma"),
                            ("// a\n{}", "no comments"), ("```json\n{}", "Markdown fence")):
            self.machine.write("s", text)
            done = self.machine.run("polc", "import", "s")
            self.assertEqual((done.returncode, done.stdout), (65, ""))
            self.assertIn(cause, done.stderr)
        self.assertEqual(self.machine.run("polc", "import", "gone").returncode, 65)


class Locks(ImportTest):
    def test_bypass_stays_off_and_the_default_stays(self):
        lock = {"disableBypassPermissionsMode": "disable"}
        for settings in ({"permissions": lock}, lock,
                         {"permissions": {"disableBypassPermissionsMode": True}}):
            policy, said = self.imported("managed.json", settings)
            self.assertEqual((policy["maxMode"], policy["mode"], said), ("auto", "smart", ""))
            self.assertEqual(self.decisions(["touch ~/x"], "--mode", "full"), ["ask"])

    def test_the_lower_ceiling_holds(self):
        policy, _ = self.imported("managed.json", {"disableAutoMode": "disable", "permissions": {
            "defaultMode": "bypassPermissions", "disableBypassPermissionsMode": "disable"}})
        self.assertEqual((policy["maxMode"], policy["mode"]), ("smart", "smart"))

    def test_only_managed_rules_allow(self):
        self.machine.write("me.yaml", "permissions: {allow: [Bash(make *)], deny: [Bash(ls *)]}")
        policy, _ = self.imported("managed.json", {
            "allowManagedPermissionRulesOnly": True,
            "sandbox": {"filesystem": {"allowManagedReadPathsOnly": True}}})
        self.assertEqual(policy["locked"], ["permissions.allow", "sandbox.filesystem.allowRead"])
        self.assertEqual(self.decisions(["make", "ls"], "--policy", "me.yaml"), ["ask", "deny"])
        off = {"allowManagedPermissionRulesOnly": False}
        self.assertEqual(self.imported("managed.json", off)[0]["locked"], [])

    def test_the_sandbox_keeps_its_closed_defaults_and_credentials(self):
        sandbox = self.imported("managed.json", {"sandbox": {
            "enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False,
            "enableWeakerNestedSandbox": False,
            "network": {"allowAllUnixSockets": False, "httpProxyPort": None},
            "credentials": {"files": [{"path": "~/keys", "mode": "deny"}],
                            "envVars": [{"name": "PIN", "mode": "mask"}]}}})[0]["sandbox"]
        self.assertEqual((sandbox["filesystem"]["denyRead"], sandbox["env"]["drop"]),
                         (["~/keys"], ["PIN"]))
        self.assertEqual((sandbox["filesystem"]["sharedTemp"],
                          sandbox["network"]["allowLocalBinding"]), (False, False))

    def test_a_lost_restriction_is_named_and_fails(self):
        for name, settings in [
            ("WebFetch", {"permissions": {"deny": ["WebFetch"]}}),
            ("Edit", {"permissions": {"ask": ["Edit"]}}),
            ("deny", {"permissions": {"deny": "Bash"}}),
            ("dontAsk", {"permissions": {"defaultMode": "dontAsk"}}),
            ("blockReads", {"permissions": {"blockReadsOutsideWorkingDirectories": True}}),
            ("failIfUnavailable", {"sandbox": {"enabled": True, "failIfUnavailable": True}}),
            ("httpProxyPort", {"sandbox": {"network": {"httpProxyPort": 8080}}}),
            ("allowManagedHooksOnly", {"allowManagedHooksOnly": True}),
            ("strictKnownMarketplaces", {"strictKnownMarketplaces": []}),
            ("channelsEnabled", {"channelsEnabled": False}),
            ("hooks", {"hooks": {"PreToolUse": [{"matcher": "Bash"}]}}),
            ("Shell(rm)", {"permissions": {"deny": ["Shell(rm)"]}}),
            ("permission", {"permission": {"bash": "deny"}}),
        ]:
            with self.subTest(name):
                self.assertIn(name, self.imported("s.json", settings, status=1)[1])

    def test_what_only_loosens_or_decorates_is_named_and_passes(self):
        _, said = self.imported("s.json", {
            "model": "m", "disableAllHooks": False, "enableAllProjectMcpServers": True,
            "hooks": {"Stop": []}, "enabledPlugins": {"a": True}, "alwaysThinkingEnabled": False,
            "permissions": {"allow": ["WebSearch"], "deny": ["Read(!a.txt)"]}})
        self.assertEqual(len(said.splitlines()), 8)

    def test_a_denied_folder_and_site_hold_for_commands(self):
        policy, _ = self.imported("s.json", {"permissions": {
            "deny": ["Read(keys/**)", "WebFetch(domain:a.example)"], "allow": ["Edit(src/**)"]}}, 1)
        self.assertEqual(policy["permissions"]["deny"], ["Read($WORKSPACE/**/keys/**)"])
        self.assertEqual(policy["permissions"]["allow"], ["Edit($WORKSPACE/src/**)"])
        self.assertEqual(policy["sandbox"]["network"]["deniedDomains"], ["a.example"])


class Codex(ImportTest):
    RULES = """# The team's rules.
VERBS = ["push", "pull"]
prefix_rule(pattern = ["git", VERBS], decision = "prompt", match = ["git push"])
prefix_rule(pattern = ["npm"], decision = "forbidden", justification = "Use pnpm, please")
prefix_rule(pattern = ['tool', '*', "it's here"])
prefix_rule(pattern = ["rm", "-rf", "~"], decision = "forbidden")
network_rule(host = "a.example", protocol = "https", decision = "deny")
"""

    def test_rules(self):
        for name in ("team.rules", "no-ending"):
            policy, said = self.imported(name, self.RULES)
            self.assertEqual((policy["permissions"]["ask"], said),
                             (["Bash(git push *)", "Bash(git pull *)"], ""))
        self.assertEqual(policy["permissions"]["deny"][0],
                         {"rule": "Bash(npm *)", "message": "Use pnpm, please"})
        self.assertEqual(policy["sandbox"]["network"]["deniedDomains"], ["a.example"])
        self.machine.write("me.yaml", "sandbox: {enabled: false}")
        self.assertEqual(self.decisions(["tool '*' \"it's here\" x", "tool x \"it's here\"",
                                         "rm -rf ~", "rm -rf '~'", "npm i"], "--policy", "me.yaml"),
                         ["allow", "ask", "deny", "deny", "deny"])

    def test_requirements(self):
        policy, said = self.imported("requirements.toml", """
allowed_approval_policies = ["untrusted", "on-request"]
allowed_sandbox_modes = ["read-only"]
enforce_residency = "us"
[permissions.filesystem]
deny_read = ["~/keys"]
[rules]
prefix_rules = [
  { pattern = [{ token = "git" }, { any_of = ["push", "commit"] }], decision = "prompt" },
]
""", status=1)
        self.assertEqual((policy["maxMode"], policy["sandbox"]["enabled"]), ("auto", True))
        walls = policy["sandbox"]["filesystem"]
        self.assertEqual((walls["workspace"], walls["denyRead"]), ("read-only", ["~/keys"]))
        self.assertEqual(policy["permissions"]["ask"], ["Bash(git push *)", "Bash(git commit *)"])
        self.assertEqual([line.split(": ")[1] for line in said.splitlines()[:-1]],
                         ["enforce_residency"])

    def test_an_allow_rule_is_never_shortened(self):
        words = json.dumps([f"w{number}" for number in range(70)])
        policy, said = self.imported("a.rules", f'prefix_rule(pattern = [{words}, {words}, "x"])')
        self.assertEqual(policy["permissions"]["allow"], [])
        self.assertIn("too many alternatives", said)

    def test_what_cant_be_read_writes_nothing(self):
        many = json.dumps([f"w{number}" for number in range(60)])
        for text, cause in (("\nfor a in b:\n  prefix_rule(pattern = [a])", "a.rules:2"),
                            ('prefix_rule(decision = "forbidden")', "no pattern"),
                            ("\n", "is empty"), (r'prefix_rule(pattern = ["\."])', "write two"),
                            ('prefix_rule(pattern = "ls")', "list of words"),
                            (f"prefix_rule(pattern = [{many}, {many}])\n" * 3, "limit of 10000"),
                            ('prefix_rule(pattern = ["ls"])'.encode("utf-16"), "UTF-8")):
            self.machine.write("a.rules", text)
            done = self.machine.run("polc", "import", "a.rules")
            self.assertEqual((done.returncode, done.stdout), (65, ""))
            self.assertIn(cause, done.stderr)


def gemini(*rules):
    return "".join("[[rule]]\n" + "".join(
        f"{key} = {json.dumps(value)}\n" for key, value in {
            "toolName": "run_shell_command", "decision": decision, "priority": priority,
            **fields}.items()) for decision, priority, fields in rules)


class Gemini(ImportTest):
    def test_prefixes_and_messages(self):
        policy, said = self.imported("p.toml", gemini(
            ("allow", 100, {"commandPrefix": ["git status", "make"]}),
            ("ask_user", 200, {"commandPrefix": "make install"}),
            ("deny", 300, {"commandPrefix": "npm", "denyMessage": "Use pnpm"})))
        self.assertEqual((policy["permissions"], said), ({
            "allow": ["Bash(git status *)", "Bash(make *)"], "ask": ["Bash(make install *)"],
            "deny": [{"rule": "Bash(npm *)", "message": "Use pnpm"}]}, ""))

    def test_regular_expressions(self):
        for regex, denied, allowed in [
            (r"git (push|pull)", ["git push*", "git pull*"], ["git push*", "git pull*"]),
            (r"npm\s+test\"", ["npm test"], ["npm test"]),
            (r'make[ "]', ["make *"], ["make *"]),
            (r"git push .*", ["git push *"], ["git push * *"]),
            (r"npm run test:.*", ["npm run test':'*"], ["npm run test':'*"]),
            (r"^rm\s+-\w+ /$", ["rm -* /"], []),
            (r"kill '1'", ["kill *1*"], []),
            (r"ls [^;&|]*", ["ls *"], []),
            (r'echo \\"a', ["echo *a*"], []),
        ]:
            for decision, patterns in (("deny", denied), ("allow", allowed)):
                with self.subTest(regex=regex, decision=decision):
                    policy, said = self.imported("p.toml",
                                                 gemini((decision, 1, {"commandRegex": regex})))
                    self.assertEqual(policy["permissions"][decision],
                                     [f"Bash({each})" for each in patterns])
                    self.assertEqual(said == "", allowed != [])

    def test_a_restriction_for_some_modes_holds_in_all(self):
        policy, said = self.imported("p.toml", gemini(
            ("deny", 1, {"commandPrefix": "a", "modes": ["yolo"]}),
            ("allow", 1, {"commandPrefix": "b", "modes": ["yolo"]})))
        self.assertEqual(policy["permissions"], {"allow": [], "ask": [], "deny": ["Bash(a *)"]})
        self.assertIn("stricter: p.toml:1", said)

    def test_a_comment_ends_at_a_lone_carriage_return(self):
        text = ("# ours\n" + gemini(("deny", 1, {"commandPrefix": "a"}))).replace("\n", "\r")
        self.assertEqual(self.imported("p.toml", text)[0]["permissions"]["deny"], ["Bash(a *)"])

    def test_the_strictest_rule_wins_here(self):
        _, said = self.imported("p.toml", gemini(("deny", 1, {"commandPrefix": "git"}),
                                                 ("allow", 2, {"commandPrefix": "git log"})))
        self.assertRegex(said, "stricter: .* git: here it also beats .* git log")
        self.assertEqual(self.decisions(["git log"]), ["deny"])

    def test_a_rule_for_all_other_commands(self):
        self.machine.write("me.yaml", "sandbox: {enabled: false}")
        for decision, status in (("ask_user", 0), ("deny", 1)):
            self.imported("p.toml", gemini((decision, 5, {}),
                                           ("allow", 9, {"commandPrefix": "make"}),
                                           ("allow", 1, {"commandPrefix": "tool"})), status)
            self.assertEqual(self.decisions(["make", "tool", "ls"], "--policy", "me.yaml"),
                             ["allow", "ask", "ask"])
        self.imported("p.toml", gemini(("deny", 5, {})))
        self.assertEqual(self.decisions(["ls"]), ["deny"])

    def test_a_lost_restriction_fails(self):
        for fields in ({"toolName": "write_file"}, {"commandRegex": "rm(?! -i)"},
                       {"argsPattern": "secret"}, {"argsPattern": '"command":"a|secret'},
                       {"toolName": "*"}, {"modes": ["plan"]}):
            with self.subTest(fields):
                _, said = self.imported("p.toml", gemini(("deny", 1, fields)), 1)
                self.assertIn("p.toml:1", said)

    def test_settings_with_comments(self):
        policy, _ = self.imported("settings.json", """{ // ours
            "security": {"disableYoloMode": true, "disableAlwaysAllow": true}, "ui": {"theme": "a"},
            "tools": {"exclude": ["run_shell_command(rm)"]}}""")
        self.assertEqual((policy["maxMode"], policy["locked"], policy["permissions"]["deny"]),
                         ("smart", ["permissions.allow"], ["Bash(rm *)"]))
        _, said = self.imported("s.json", {"tools": {"exclude": ["write_file"]}}, 1)
        self.assertIn("write_file", said)
