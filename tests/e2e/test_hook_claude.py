"""Claude Code's other tools that run commands, and where its local settings count."""

import json

from tests.support.hosts import HookTest, as_released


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
