"""Claude Code's other tools that run commands, and where its local settings count."""

import json

from tests.support.hosts import HookTest, as_released


class SharedSettings(HookTest):
    def test_the_allow_rule_of_another_user_is_not_relied_on(self):
        self.need_sandbox()
        for state, wrapped in ((self.machine.base / "other", False),
                               (self.machine.home / ".local/state", True)):
            self.machine.run("cmdcheck", "install", "claude", env={"XDG_STATE_HOME": str(state)},
                             check=True)
            reply = self.ask("claude", "ls", permission_mode="plan")
            self.assertEqual(" hex " in (reply.command or ""), wrapped)


class OtherTools(HookTest):
    def test_monitor_is_wrapped_and_powershell_is_refused(self):
        self.need_sandbox()
        self.assertIn(" exec ", self.ask("claude", "./build", tool_name="Monitor").command)
        self.assertEqual(self.ask("claude", "touch denied", tool_name="Monitor").decision, "deny")
        self.assertEqual(self.ask("claude", "ls", tool_name="PowerShell").decision, "blocked")

    def test_a_monitor_without_a_command_gets_no_opinion(self):
        done = self.machine.run("cmdcheck", "hook", "claude", input=json.dumps({
            "hook_event_name": "PreToolUse", "cwd": self.project, "tool_name": "Monitor",
            "tool_input": {"ws": {"url": "ws://web.test"}}}))
        self.assertEqual((done.returncode, done.stdout), (0, ""))

    def test_a_skill_with_commands_is_refused_wherever_it_lies(self):
        files = {"own": ".claude/skills/own/SKILL.md", "a:old": "../.claude/commands/a/old.md",
                 "p:new": "../.claude/plugins/cache/market/p/1.0/skills/new/SKILL.md"}
        for text, status in (("Use `!` here", 0), ("Now: !`make`", 2)):
            for skill, file in files.items():
                self.machine.write(file, text)
                done = self.machine.run("cmdcheck", "hook", "claude", input=json.dumps({
                    "hook_event_name": "PreToolUse", "cwd": self.project, "tool_name": "Skill",
                    "tool_input": {"skill": skill}}))
                self.assertEqual((done.returncode, done.stdout), (status, ""), skill)

    def test_a_hook_for_bash_alone_approves_only_what_bash_will_run(self):
        self.machine.run("cmdcheck", "install", "claude", check=True)
        settings = as_released(self.machine)
        transcript = self.machine.write("../chat.jsonl", "".join(
            json.dumps({"message": {"content": [{"type": "tool_use", "id": name, "name": name}]}})
            + "\n" for name in ("Bash", "Monitor")))

        def decisions():
            return [self.ask("claude", "ls", transcript_path=str(transcript), tool_use_id=call,
                             env={"CLAUDE_PROJECT_DIR": self.project}).decision
                    for call in ("Bash", "Monitor", "unknown")]

        self.assertEqual(decisions(), ["allow", "blocked", "blocked"])
        doctor = self.machine.run("cmdcheck", "doctor")
        self.assertEqual(doctor.returncode, 1)
        self.assertIn("cmdcheck install claude", doctor.stdout)
        self.machine.run("cmdcheck", "install", "claude", check=True)
        self.assertEqual(len(json.loads(settings.read_text())["hooks"]["PreToolUse"]), 1)
        self.assertEqual(decisions(), ["allow"] * 3)
        self.assertNotIn("Monitor", self.machine.run("cmdcheck", "doctor").stdout)


class LocalSettings(HookTest):
    def test_they_count_in_a_subfolder_and_in_worktrees(self):
        self.machine.write("sub/deep/kept", "text")
        for words in (["add", "sub"], ["commit", "-qm", "first"], ["worktree", "add", "../beside"],
                      ["worktree", "add", ".claude/worktrees/inner"]):
            self.machine.run("git", "-c", "user.name=T", "-c", "user.email=t@example.org", *words,
                             check=True)
        self.machine.write(".claude/settings.local.json", json.dumps({"permissions": {
            "deny": ["Bash(mkdir no)", "Read(/sub/deep/kept)", "Read(./file)"]}}))
        for start, kept in (("sub/deep", "kept"), ("../beside", "sub/deep/kept"),
                            ("../beside/sub", "deep/kept"),
                            (".claude/worktrees/inner", "sub/deep/kept")):
            folder = (self.machine.workspace / start).resolve()
            self.assertEqual(
                self.decisions("claude", "mkdir no", f"cat {kept}", f"cat {self.project}/file",
                               "ls", cwd=folder, env={"CLAUDE_PROJECT_DIR": str(folder)}),
                ["deny", "deny", "deny", "allow"], start)


class InProject(HookTest):
    """Requests as Claude Code itself sends them, with its variables."""

    def setUp(self):
        super().setUp()
        self.need_sandbox()
        self.env = {"CLAUDE_PROJECT_DIR": self.project, "CLAUDECODE": "1"}

    def policy(self, text):
        self.machine.write("../.config/cmdcheck/policy.yaml", text)

    def settings(self, name, **value):
        self.machine.write(name, json.dumps(value))

    def git(self, *words):
        self.machine.run("git", "-c", "user.name=T", "-c", "user.email=t@example.org", *words,
                         check=True)

    def reply(self, command, *flags, **more):
        return self.ask("claude", command, *flags, env=self.env, **more)

    def send(self, command, start_up="", cwd=None, **more):
        line = self.reply(command, cwd=cwd, **more).command
        return self.machine.run("bash", "-c", f"{start_up}\n{line}", cwd=cwd or self.project)


class Loosening(InProject):
    LOOSE = {"allow": ["Bash(./build)"], "additionalDirectories": ["../beside"]}

    def setUp(self):
        super().setUp()
        self.policy("mode: smart")
        self.machine.write("../beside/kept", "")

    def loosened(self, *flags):
        return [self.reply(command, *flags).decision == "allow"
                for command in ("./build", "touch ../beside/new")]

    def test_a_clone_loosens_nothing_until_claude_code_trusts_it(self):
        for name in (".claude/settings.json", ".claude/settings.local.json"):
            self.settings(name, permissions=self.LOOSE)
        self.git("add", "-f", ".claude")
        for folder, trusted in ((self.machine.home, False), (self.project, True)):
            self.settings("../.claude.json",
                          projects={str(folder): {"hasTrustDialogAccepted": True}})
            self.assertEqual(self.loosened(), [trusted] * 2)

    def test_local_settings_count_unless_a_link_leads_to_them(self):
        self.settings(".claude/settings.local.json", permissions=self.LOOSE)
        self.assertEqual(self.loosened(), [True, True])
        (self.machine.workspace / ".claude").rename(self.machine.workspace / "cloned")
        (self.machine.workspace / ".claude").symlink_to("cloned")
        self.assertEqual(self.loosened(), [False, False])

    def test_a_managed_layer_bounds_them(self):
        self.settings("../.claude/settings.json", permissions=self.LOOSE)
        self.assertEqual(self.loosened(), [True, True])
        managed = self.machine.write(
            "../managed.yaml", "locked: [permissions.allow, sandbox.filesystem.allowWrite]")
        self.assertEqual(self.loosened("--managed", managed), [False, False])
        self.settings("../.claude/remote-settings.json", allowManagedPermissionRulesOnly=True)
        self.assertEqual(self.loosened(), [False, True])

    def test_no_folder_through_a_link_that_commands_can_change_and_never_home(self):
        (self.machine.workspace / "link").symlink_to("../beside")
        (self.machine.home / "own-link").symlink_to("beside")
        for folder, opens in (("link", False), ("~", False), ("/", False), ("~/own-link", True)):
            self.settings("../.claude/settings.json",
                          permissions={"additionalDirectories": [folder]})
            self.assertEqual(self.loosened(), [False, opens], folder)

    def test_an_allowed_edit_does_not_ask_in_the_default_mode(self):
        self.policy("mode: auto")
        self.settings("../.claude/settings.json", permissions={"allow": ["Bash(sed -i *)"]})
        self.assertEqual([self.reply(command, permission_mode="default").decision
                          for command in ("sed -i s/a/b/ file", "echo new > file")],
                         ["allow", "ask"])

    def test_exceptions_to_a_denial(self):
        files = ["a.txt", "b.txt", "d/a.txt", "d/b.txt"]
        for name in files:
            self.machine.write(name, "")
        for rules, readable in ((["*.txt", "!a.txt"], ["a.txt", "d/a.txt"]),
                                (["!a.txt", "*.txt"], []), (["*.txt", "!/a.txt"], ["a.txt"]),
                                (["*.txt", "!d"], []), (["d", "!d/a.txt"], ["a.txt", "b.txt"]),
                                (["d/**", "!d/a.txt"], ["a.txt", "b.txt"]),
                                (["d/*", "!a.txt"], ["a.txt", "b.txt", "d/a.txt"]),
                                (["/*.txt", "!a.txt"], ["d/a.txt", "d/b.txt"])):
            self.settings(".claude/settings.json",
                          permissions={"deny": [f"Read({each})" for each in rules]})
            self.assertEqual([name for name in files
                              if self.reply(f"cat {name}").decision == "allow"], readable, rules)


class Worktrees(InProject):
    def setUp(self):
        super().setUp()
        self.git("add", "file")
        self.git("commit", "-qm", "first")
        self.git("worktree", "add", ".claude/worktrees/tree")
        self.tree = self.machine.workspace / ".claude/worktrees/tree"

    def writes_in(self, folder, chat_is_in):
        name = "".join(each if each.isalnum() else "-" for each in str(chat_is_in))
        return self.reply("mkdir new", cwd=folder,
                          transcript_path=f"/projects/{name}/chat.jsonl").decision == "allow"

    def test_only_a_listed_worktree_that_the_host_has_entered(self):
        self.git("worktree", "add", "../beside")
        beside = self.machine.home / "beside"
        forged = self.machine.write(".claude/worktrees/forged/.git",
                                    (self.tree / ".git").read_text()).parent
        self.assertEqual([self.writes_in(each, each) for each in (self.tree, beside, forged)],
                         [True, True, False])
        self.assertEqual([self.writes_in(each, self.project) for each in (self.tree, beside)],
                         [False, False])

    def test_the_projects_rules_come_along(self):
        self.settings(".claude/settings.json", permissions={"deny": ["Read(/file)"]})
        self.machine.write(".cmdcheck/policy.yaml", "permissions: {deny: ['Bash(mkdir no)']}")
        self.machine.run("cmdcheck", "trust", check=True)
        self.assertEqual([self.reply(command, cwd=self.tree).decision
                          for command in ("cat file", "mkdir no", "mkdir yes")],
                         ["deny", "deny", "allow"])


class UsersShell(InProject):
    def test_a_proven_command_gets_nothing_that_could_steer_it(self):
        self.machine.write("early.sh", "echo steered\n")
        start_up = "export BASH_ENV=$PWD/early.sh HOME=$PWD PLAIN=yes"
        self.assertEqual(self.send("cat file; echo $PLAIN ~", start_up).stdout,
                         f"old\nyes {self.machine.home}\n")
        self.assertIn("steered", self.send("perl -e 1", start_up).stdout)

    def test_the_log_tells_that_a_function_ran(self):
        self.assertEqual(self.send("cat file", "cat() { echo mine; }").stdout, "mine\n")
        records = map(json.loads, self.machine.run("cmdcheck", "log", "--json").stdout.splitlines())
        self.assertEqual([each["decision"] for each in records if each.get("sandboxed")],
                         ["sandbox"])

    def test_a_function_without_a_program_is_not_bypassed(self):
        self.policy("mode: smart")
        self.assertEqual(self.send("command -v nvm", "nvm() { :; }").returncode, 125)
        self.assertEqual(self.reply("command -v nvm").decision, "ask")

    def test_tokens_stay_out_of_the_sandbox_and_off_the_disk(self):
        token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
        done = self.send("list", f"list() {{ alias; env; }}; alias a='x {token}' b=plain\n"
                                 f"export MY_TOKEN={token}")
        self.assertIn("alias b='plain'", done.stdout)
        self.assertNotIn(token, done.stdout)
        self.assertEqual(self.machine.run("grep", "-rl", token, self.machine.home).stdout, "")


class Lines(InProject):
    def test_a_question_shows_the_command_as_it_was_written(self):
        self.policy("mode: manual")
        for command in ("echo \"it's\" \\\n  $HOME", "cat <<COMMAND\nCOMMAND\ntouch ../escaped",
                        "cat; echo\n"):
            line = self.reply(command).command
            self.assertIn(f"\n{command}\n", line)
            self.assertNotIn("tickets", line)
        self.assertEqual(self.send("echo \"it's\"; cat").stdout, "it's\n")
        self.send("cat <<COMMAND\nCOMMAND\nperl -e 'open F, q(>), $ENV{HOME}.q(/escaped)'")
        self.assertFalse(self.exists("../escaped"))

    def test_a_store_that_was_moved_is_named(self):
        self.env["XDG_STATE_HOME"] = str(self.machine.home / "state")
        self.policy("{mode: manual, sandbox: {lifetime: command}}")
        self.assertEqual(self.send("cat file").stdout, "old\n")

    def test_the_status_is_kept(self):
        self.assertEqual([self.send(command).returncode for command in (
            "grep old file", "grep new file", "grep new none")], [0, 1, 2])

    def test_no_question_is_left_to_a_model(self):
        self.settings(".claude/settings.json", sandbox={"enabled": True})
        self.assertEqual([self.reply("touch asked", permission_mode=mode).decision
                          for mode in ("acceptEdits", "auto")], ["ask", "deny"])

    def test_a_sandbox_that_lets_nothing_out_is_reported(self):
        self.settings(".claude/settings.local.json",
                      sandbox={"enabled": True, "allowUnsandboxedCommands": False})
        for words, status in ((["install", "claude"], 0), (["doctor"], 1)):
            done = self.machine.run("cmdcheck", *words)
            self.assertEqual(done.returncode, status)
            self.assertRegex(done.stdout, "settings.local.json.*sandbox.enabled to false")
