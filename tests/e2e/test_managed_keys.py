"""The keys that an administrator relies on, each tried with real commands."""

import json

from tests.support.git_chat import GitChatTest
from tests.support.hosts import ChatTest


class ManagedTest(ChatTest):
    def setUp(self):
        super().setUp()
        self.policy("version: 1")

    def manage(self, text):
        self.flags = ("--managed", self.write("../org.yaml", text))

    def decided(self, command, *flags):
        return self.machine.answer(command, *self.flags, *flags)["decision"]

    def run_managed(self, command, *flags):
        return self.machine.run("cmdcheck", "run", *self.flags, *flags, "-c", command)

    def hook_managed(self, command, **fields):
        """Sends it through the hook, says yes to a question, and returns the decision."""
        self.reply = self.ask("claude", command, *self.flags, session_id="chat", **fields)
        if self.reply.decision != "deny":
            self.done = self.machine.run("bash", "-c", self.reply.command or command)
        return self.reply.decision

    def refusal_to_write(self, name):
        done = self.machine.run("cmdcheck", "hook", "claude", "--file-tools", *self.flags,
                                input=json.dumps({
                                    "cwd": str(self.workspace), "tool_name": "Write",
                                    "tool_input": {"file_path": str(self.workspace / name)}}))
        reply = json.loads(done.stdout)["hookSpecificOutput"]
        self.assertEqual(reply["permissionDecision"], "deny")
        return reply["permissionDecisionReason"]


class Flags(ManagedTest):
    def test_a_bundle_keeps_the_bound_on_each_kind_of_grant(self):
        bundle = self.home / "bundle"
        grants = {"filesystem.allowRead": ("--allow-read", self.home / "notes"),
                  "filesystem.allowWrite": ("--allow-write", self.home / "notes"),
                  "network.hostPorts": ("--allow-port", 5432),
                  "network.allowUnixSockets": ("--allow-socket", self.home / "socket"),
                  "env.pass": ("--allow-variable", "API_TOKEN")}
        for locked in grants:
            self.manage(f"locked: [sandbox.{locked}]")
            self.machine.run("polc", "build", *self.flags, "-o", bundle, check=True)
            self.assertEqual([key for key, flags in grants.items() if "rules such grants out" in
                              self.machine.run("polrun", "-p", bundle, *flags, "true").stderr],
                             [locked])


class Messages(ManagedTest):
    def test_agent_and_person_get_it_as_text(self):
        self.policy('permissions:\n  deny:\n  - Bash(npm *)\n  - rule: Bash(npm install *)\n'
                    '    message: "Use pnpm,\\n not $(npm) %s\\e[2J"\n'
                    "  ask: [{rule: Bash(make deploy), message: Tell ops first}]\n")
        self.assertEqual(self.ask("claude", "npm install x").decision, "deny")
        for text in (self.ask("claude", "npm install x").reason,
                     self.machine.run("cmdcheck", "run", "-c", "npm install x").stderr):
            self.assertIn("Use pnpm, not $(npm) %s", text)
            self.assertNotIn("\x1b", text)
        self.assertNotIn("pnpm", self.ask("claude", "npm test").reason)
        self.assertIn("Tell ops first", self.ask("claude", "make deploy").reason)

    def test_a_wall_gives_its_rules_message(self):
        self.policy("mode: auto\npermissions: {deny: [{rule: Edit($WORKSPACE/made), "
                    "message: Edit the template}]}")
        self.write("made", "")
        self.write("build", "echo x > made\n")
        self.assertIn("Edit the template", self.send("sh build").stderr)
        self.flags = ()
        self.assertIn("Edit the template", self.refusal_to_write("made"))

    def test_bad_forms_are_named(self):
        for text, said in (("allow: [{rule: Bash(ls), message: x}]", "only an ask or deny rule"),
                           ("deny: [{rule: Bash(ls), mesage: x}]", "did you mean 'message'"),
                           ("deny: [{rule: Bash(ls), message: no, never}]", "in quotes"),
                           ("deny: [{message: x}]", "{rule: RULE, message: TEXT}"),
                           (f"deny: [{{rule: Bash, message: {'x' * 1001}}}]", "1000 bytes")):
            done = self.machine.run("polc", "check", self.write("p", f"permissions: {{{text}}}"))
            self.assertEqual(done.returncode, 65)
            self.assertIn(said, done.stderr)


class Ceiling(ManagedTest):
    def test_it_leaves_the_default_alone(self):
        self.manage("maxMode: auto")
        self.assertEqual(self.decided("./build"), "ask")
        self.assertEqual(self.decided("./build", "--mode", "auto"), "sandbox")

    def test_no_layer_flag_or_host_passes_it(self):
        self.manage("maxMode: auto")
        project = self.write("../project.yaml", "mode: full")
        for flags in (("--mode", "full"), ("--project", project), ("--managed", project)):
            self.assertEqual(self.decided("touch ~/x", *flags), "ask")
        self.policy("mode: full")
        self.assertEqual(self.decided("./build"), "sandbox")
        self.hook_managed("sh -c 'touch ~/$RANDOM.x'", permission_mode="bypassPermissions")
        self.assertEqual(list(self.home.glob("*.x")), [])

    def test_plan_and_manual_both_hold(self):
        for ceiling, mode in (("plan", "manual"), ("manual", "plan")):
            self.manage(f"maxMode: {ceiling}")
            self.policy(f"mode: {mode}")
            self.assertEqual([self.decided("ls"), self.decided("touch x")], ["ask", "deny"])
        self.policy("proofs: {approve: confined}")
        self.assertEqual(self.decided("touch x"), "ask")

    def test_only_a_managed_layer_sets_these(self):
        for text in ("maxMode: smart", "enforce: false"):
            self.policy(text)
            done = self.machine.run("cmdcheck", "-c", "ls")
            self.assertEqual(done.returncode, 65)
            self.assertIn("only a managed layer", done.stderr)


class ReadOnly(ManagedTest):
    WRITES = ("echo x > new", "sh write", "rm write", "git commit --allow-empty -m x",
              "touch ~/new", "sudo -n touch new", "touch ../other/new")

    def setUp(self):
        super().setUp()
        self.write("write", "touch new ~/new\n")
        self.write("../other/old", "")
        self.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")

    def assert_nothing_gets_through(self):
        for command in self.WRITES:
            for _ in range(2):
                self.hook_managed(command)
            self.hook_managed(command, permission_mode="bypassPermissions",
                              tool_input={"command": command, "dangerouslyDisableSandbox": True})
        self.assertEqual(list(self.home.glob("**/new")), [])
        self.assertTrue((self.workspace / "write").exists())
        self.assertFalse((self.workspace / ".git/refs/heads/main").exists())

    def test_no_yes_or_retry(self):
        self.manage("sandbox: {filesystem: {workspace: read-only}}")
        self.assert_nothing_gets_through()
        self.assertEqual(self.run_managed("cat write").stdout, "touch new ~/new\n")

    def test_nobody_is_asked_in_vain(self):
        self.manage("sandbox: {filesystem: {workspace: read-only}}")
        for command in ("echo x > new", "rm write", "git add write", "touch ~/new"):
            self.assertEqual(self.hook_managed(command), "deny", command)
            self.assertIn("org.yaml:1", self.reply.reason)
            self.assertNotIn("needs a yes", self.run_managed(command).stderr)
        self.assertNotIn("will be asked", self.refusal_to_write("new"))
        self.assertEqual([self.decided("ls"), self.decided("sh write")], ["allow", "ask"])
        self.assertEqual(self.run_managed("echo x > $(mktemp)", "--mode", "auto").returncode, 0)

    def test_no_setting_of_the_user(self):
        self.manage("sandbox: {filesystem: {workspace: read-only}}")
        for sandbox in ({"enabled": False}, {"excludedCommands": ["sh", "touch"]},
                        {"filesystem": {"disabled": True, "workspace": "writable", "git": "commits",
                                        "allowWrite": ["~/"]}}):
            self.policy(json.dumps({"mode": "full", "sandbox": sandbox,
                                    "permissions": {"allow": ["Bash", "Edit(~/)"]}}))
            self.assert_nothing_gets_through()

    def test_no_earlier_answer_or_flag(self):
        self.machine.run("cmdcheck", "rules", "add", "write", self.home / "other", check=True)
        self.manage("sandbox: {filesystem: {workspace: read-only}}")
        self.assert_nothing_gets_through()
        bundle = self.home / "bundle"
        self.machine.run("polc", "build", *self.flags, "-o", bundle, check=True)
        for flags in (("--allow-write", self.workspace), ("--git-commits",),
                      ("--allow-port", 5432), ("--allow-socket", self.home / "socket")):
            done = self.machine.run("polrun", "-p", bundle, *flags, "--", "touch", "new")
            self.assertIn("managed policy", done.stderr)


class ReportOnly(ManagedTest):
    def log(self, *flags):
        return self.machine.run("cmdcheck", "log", *self.flags, *flags, check=True).stdout

    def test_it_is_recorded_and_not_applied(self):
        self.manage("enforce: false\nlocked: [permissions]\npermissions: {deny: [Bash(touch *)]}\n"
                    "sandbox: {filesystem: {workspace: read-only}}\naudit: {path: ~/org.log}\n")
        self.policy("permissions: {deny: [Bash(rm *)]}")
        for command, decision in (("touch a", "allow"), ("ls", "allow"), ("rm a", "deny")):
            self.assertEqual(self.hook_managed(command), decision)
        self.assertTrue((self.workspace / "a").exists() and (self.home / "org.log").exists())
        self.assertRegex(self.log("--would", "deny"),
                         r"^.*touch a  \[would be deny: Bash\(touch \*\) at .*org.yaml:3\]\n$")
        self.assertEqual([json.loads(line)["reportOnly"]["row"]
                          for line in self.log("--json").splitlines()],
                         ["deny-rule", "proven", "cannot-leave"])

    def test_doctor_tells_it_from_an_enforced_one(self):
        for text, state in (("enforce: false", "report-only"), ("enforce: true", "found")):
            self.manage(text)
            self.assertIn(f"org.yaml: {state}\n",
                          self.machine.run("cmdcheck", "doctor", *self.flags).stdout)

    def test_it_lifts_no_other_layer(self):
        self.manage("permissions: {deny: [Bash(touch *)]}")
        trial = self.write("../trial.yaml", "enforce: false\nmode: full")
        self.assertEqual(self.decided("touch a", "--managed", trial), "deny")
        self.assertEqual(self.decided("./build", "--managed", trial), "ask")

    def test_it_leaves_the_audit_keys_of_an_enforced_layer_alone(self):
        enforced = self.write("../org.yaml", "audit: {path: ~/org.log, keepCommands: false}")
        trial = self.write("../trial.yaml", "enforce: false\n"
                           "audit: {path: ~/trial.log, keepCommands: true}")
        for count, (first, second) in enumerate(((enforced, trial), (trial, enforced)), 1):
            self.flags = ("--managed", first, "--managed", second)
            self.run_managed("true private")
            records = (self.home / "org.log").read_text()
            self.assertEqual((records.count("\n"), "private" in records), (2 * count, False))

    def test_the_hosts_own_rules_still_count(self):
        self.manage("enforce: false\nmode: auto")
        self.write(".claude/settings.json", '{"permissions": {"deny": ["Bash(./deploy)"]}}')
        for command in ("./deploy", "./build"):
            self.hook_managed(command)
        self.assertRegex(self.log("--would", "sandbox"), r"^.*\./build .*\n$")


class Protect(GitChatTest):
    NAMES = (".myhost/settings", "sub/.myhost/settings", "a.launch", "sub/ci/jobs/one", "top/file")

    def setUp(self):
        super().setUp()
        self.policy("mode: auto\nsandbox: {filesystem: {allowWrite: [~/tools], protect: "
                    "[.myhost/, '*.launch', '**/ci/jobs', $WORKSPACE/top, ~/tools/rc]}}")

    def change(self, name):
        self.write("change", 'mkdir -p "$(dirname "$NAME")"; echo new > "$NAME"\n')
        return self.machine.run("cmdcheck", "run", "-c", "sh change", env={"NAME": name})

    def test_existing_ones_can_be_read_and_not_changed(self):
        self.commit(dict.fromkeys((*self.NAMES, "../tools/rc"), "old"))
        for name in (*self.NAMES, "../tools/rc"):
            self.assertEqual(self.works(f"cat {name}"), "old")
            self.assertEqual(self.ask("claude", f"echo new > {name}").decision, "ask")
            self.assertIn("the sandbox refused a write", self.change(name).stderr)
            self.assertEqual(self.read(name), "old")
        for command in ("rm -r sub", "mv sub/ci sub/cd", "cp -r sub other", "mv ~/tools ~/tools/x"):
            self.assertEqual(self.machine.answer(command)["verdict"], "unproven", command)
        self.works("mkdir sub/top && touch sub/top/file")

    def test_none_can_be_made(self):
        self.write("sub/keep", "")
        self.write("../tools/keep", "")
        for name in (*self.NAMES, "../tools/rc"):
            self.change(name)
            self.assertFalse((self.workspace / name).exists(), name)

    def test_no_link_stands_in_for_the_first_part_of_a_name(self):
        self.write("sub/keep", "")
        for make in ("ln -s ../real sub/$NAME", "ln -sf ../real sub/link; mv sub/link sub/$NAME"):
            self.write("link", f"mkdir -p real; {make}\n")
            for name, made in (("ci", False), (".github", False), ("other", True)):
                self.machine.run("cmdcheck", "run", "-c", "sh link", env={"NAME": name})
                self.assertEqual((self.workspace / "sub" / name).is_symlink(), made, make)
        self.write("plain", "mkdir sub/ci && touch sub/ci/notes\n")
        self.works("sh plain")

    def test_the_target_of_a_link(self):
        self.write("real/settings", "old")
        (self.workspace / ".myhost").symlink_to("real")
        self.assertEqual(self.machine.answer("echo new > real/settings")["verdict"], "unproven")
        self.change("real/settings")
        self.assertEqual(self.read("real/settings"), "old")

    def test_git_asks_before_it_changes_one(self):
        self.commit({".myhost/settings": "old"})
        self.sh("git switch -qc topic")
        self.commit({".myhost/settings": "new"})
        self.works("git switch main", "ask")
        self.assertIn(".myhost/settings", self.reply.reason)
        self.assertEqual(self.read(".myhost/settings"), "old")

    def test_it_opens_nothing_and_bad_entries_are_named(self):
        self.write("../.myhost/token", "CANARY")
        self.assertEqual(self.ask("claude", "cat ~/.myhost/token").decision, "ask")
        for entry in ("'*'", ".", "~/a/*.rc", "'a*/b'"):
            policy = self.write("p", f"sandbox: {{filesystem: {{protect: [{entry}]}}}}")
            self.assertIn("use denyWrite", self.machine.run("polc", "check", policy).stderr)
