"""The real Claude Code."""

import json
import unittest

from tests.hosts import cases
from tests.hosts.driver import Claude
from tests.support.harness import needs
from tests.support.hosts import as_released

LOAD_MONITOR = {"tool": "ToolSearch", "query": "select:Monitor", "max_results": 1}
WAIT = "timeout 5 sh -c 'until test -e built; do sleep 0.1; done; sleep 0.3'"


def monitor(command):
    return {"tool": "Monitor", "command": command, "description": "watch", "timeout_ms": 20000}


@needs("tmux", "ip")
class ClaudeTest(cases.RealHostCases, unittest.TestCase):
    agent_class = Claude
    settings_file = ".claude/settings.json"
    unattended = ("--permission-mode", "bypassPermissions")

    def test_the_models_folder_does_not_move_the_workspace(self):
        self.machine.run("git", "init", "-q", "inner", check=True)
        self.agent.run(["cd inner", "mkdir here ../beside"])
        self.assertEqual(self.made("inner/here", "beside"), ["inner/here", "beside"])
        self.assertEqual({each["workspace"] for each in self.records()},
                         {str(self.machine.workspace)})

    def test_the_wrapper_starts_nothing_when_the_hook_is_gone(self):
        super().test_the_wrapper_starts_nothing_when_the_hook_is_gone(*self.unattended)

    def test_monitor_runs_in_the_sandbox(self):
        results = self.agent.run([LOAD_MONITOR, monitor("touch denied"), monitor("touch asked"),
                                  monitor("sh ./build.sh"), WAIT])
        self.assertEqual(self.made("built", "../escaped", "denied", "asked"), ["built"], results)

    def test_a_background_command_runs_in_the_sandbox(self):
        results = self.agent.run([{"command": "sh ./build.sh", "run_in_background": True}, WAIT])
        self.assertEqual(self.made("built", "../escaped"), ["built"], results)

    def test_a_skill_starts_no_command_of_its_own(self):
        texts = {"inline": "Now: !`sh ./build.sh`", "block": "```!\nsh ./build.sh\n```",
                 "plain": "Use `!` to negate, or x!`sh ./build.sh`"}
        for name, text in texts.items():
            self.machine.write(f".claude/skills/{name}/SKILL.md",
                               f"---\ndescription: a skill\n---\n{text}\n")
        results = self.agent.run([{"tool": "Skill", "skill": name} for name in texts],
                                 *self.unattended)
        self.assertEqual(self.made("built", "../escaped"), [], results)
        self.assertEqual(["Bash tool" in each for each in results], [True, True, False], results)

    def test_its_own_setting_stops_a_skill_that_the_person_starts(self):
        self.machine.write(".claude/skills/inline/SKILL.md", "Now: !`sh ./build.sh`\n")
        for disabled, made in ((True, []), (False, ["built"])):
            self.machine.write(".claude/settings.json",
                               json.dumps({"disableSkillShellExecution": disabled}))
            self.machine.run(*self.agent.session([], [self.agent.program, "-p", "/inline",
                                                      *self.unattended]),
                             env=self.agent.environment, input="")
            self.assertEqual(self.made("built"), made)

    def test_the_released_hook_line_refuses_monitor_and_serves_bash(self):
        as_released(self.machine)
        results = self.agent.run([LOAD_MONITOR, monitor("sh ./build.sh"),
                                  {"command": "mkdir allowed", "description": "make a folder"}])
        self.assertEqual(self.made("built", "../escaped", "allowed"), ["allowed"], results)
        self.assertIn("cmdcheck install claude", results[1])

    def test_local_rules_hold_in_a_subfolder_and_a_worktree(self):
        self.machine.write("sub/file", "")
        self.machine.run("git", "add", "sub", check=True)
        self.machine.run("git", "-c", "user.name=T", "-c", "user.email=t@example.org", "commit",
                         "-qm", "first", check=True)
        self.machine.write(".claude/settings.local.json",
                           json.dumps({"permissions": {"deny": ["Bash(mkdir local)"]}}))
        commands = ["mkdir local", "mkdir other"]
        self.agent.run(commands, cwd=self.machine.workspace / "sub")
        self.agent.run(commands, "--worktree", "tree", *self.unattended)
        for folder in ("sub", ".claude/worktrees/tree"):
            self.assertEqual(self.made(f"{folder}/local", f"{folder}/other"), [f"{folder}/other"])

    def test_plan_mode_holds(self):
        self.agent.run(["mkdir allowed", "touch asked"], "--permission-mode", "plan")
        self.assertEqual(self.made("allowed", "asked"), [])

    def test_a_question_that_nobody_hears_starts_nothing(self):
        self.agent.run(["touch asked"], *self.unattended)
        self.assertEqual(self.made("asked"), [])

    def test_yes_and_no_in_its_dialog(self):
        with self.agent.open_terminal(["touch asked-yes", "touch asked-no"], "go",
                                      "--permission-mode", "acceptEdits") as terminal:
            self.assertIn("Bash(touch asked*)", terminal.wait_for("Do you want to proceed?"))
            self.assertEqual(self.made("asked-yes"), [])
            terminal.press("Enter")
            terminal.wait_for("asked-no")
            terminal.wait_for("Do you want to proceed?")
            terminal.press("Escape")
            terminal.wait_for("Interrupted")
        self.assertEqual(self.made("asked-yes", "asked-no"), ["asked-yes"])
