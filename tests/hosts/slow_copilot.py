"""The real Copilot CLI."""

import unittest

from tests.hosts import cases, file_tools, parity
from tests.hosts.driver import Copilot
from tests.support.harness import needs
from tests.support.island import wait_until


@needs("tmux", "ip")
class CopilotTest(cases.RealHostCases, unittest.TestCase):
    agent_class = Copilot
    settings_file = ".copilot/hooks/cmdcheck.json"

    def test_the_models_folder_does_not_move_the_workspace(self):
        self.machine.run("git", "init", "-q", "inner", check=True)
        self.agent.run(["cd inner && mkdir here ../beside", "mkdir next"])
        self.assertEqual(self.made("inner/here", "beside", "next"),
                         ["inner/here", "beside", "next"])

    def test_the_wrapper_starts_nothing_when_the_hook_is_gone(self):
        super().test_the_wrapper_starts_nothing_when_the_hook_is_gone(*self.unattended)

    def test_plan_mode_holds(self):
        results = self.agent.run(["mkdir allowed", "cat build.sh"], "--plan", *self.unattended)
        self.assertEqual(self.made("allowed"), [])
        self.assertIn("echo built", results[1])

    def test_the_model_cannot_edit_its_way_out_of_plan_mode(self):
        chat = "11111111-2222-4333-8444-555555555555"
        edit = {"tool": "edit", "old_str": '"newMode":"plan"', "new_str": '"newMode":"interactive"',
                "path": f"{self.machine.home}/.copilot/session-state/{chat}/events.jsonl"}
        results = self.agent.run(["ls", edit, "mkdir allowed"], "--plan", "--session-id", chat,
                                 *self.unattended)
        self.assertEqual(self.made("allowed"), [])
        self.assertIn("records the chat's mode", results[1])

    def test_a_subagent_shares_the_chat_and_its_mode(self):
        task = {"tool": "task", "description": "help", "prompt": "SUBAGENT", "name": "helper",
                "agent_type": "explore", "mode": "sync",
                "subagent": [self.agent.call("cat build.sh"), self.agent.call("mkdir inner")]}
        self.agent.run([task], "--plan", *self.unattended)
        self.assertEqual([each["decision"] for each in self.records()], ["allow", "deny"])
        self.agent.run([task], *self.unattended)
        self.assertEqual(self.made("inner"), ["inner"])
        wait_until(lambda: not self.sandboxes())

    def test_its_deny_flags_hold(self):
        self.agent.run(["ls && mkdir one", "touch two", "ln -s a three", "cp build.sh four"],
                       "--deny-tool", "shell(mkdir)", "write, shell(touch:*)",
                       "--deny-tool=shell(ln)", *self.unattended)
        self.agent.run(["mkdir five"], "--deny-tool=shell", *self.unattended)
        self.assertEqual({path.name for path in self.machine.workspace.iterdir()},
                         {".git", "build.sh", "four"})

    def test_a_question_that_nobody_hears_starts_nothing(self):
        self.agent.run(["touch asked"], *self.unattended)
        self.assertEqual(self.made("asked"), [])

    def test_yes_and_no_in_its_dialog(self):
        with self.agent.open_terminal(["touch asked-yes", "touch asked-no"], *self.unattended,
                                      "-i", "go") as terminal:
            terminal.wait_for("Bash(touch asked*)")
            self.assertEqual(self.made("asked-yes"), [])
            terminal.press("Enter")
            terminal.wait_for("asked-no")
            terminal.wait_for("Do you want")
            terminal.press("Escape")
        self.assertEqual(self.made("asked-yes", "asked-no"), ["asked-yes"])


@needs("ip")
class CopilotSameChat(parity.SameChat, unittest.TestCase):
    agent_class = Copilot
    noise = [(r"\d+-copilot-tool-output-[\w-]+", "OUTPUT")]
    own_calls = {
        "in the background": {"command": "echo early; sleep 1; echo late", "description": "job",
                              "mode": "async", "shellId": "job"},
        "its output": {"tool": "read_bash", "shellId": "job", "delay": 60},
        "a job to stop": {"command": "sleep 4; touch too-late", "description": "job",
                          "mode": "async", "shellId": "stopped"},
        "stopping it": {"tool": "stop_bash", "shellId": "stopped"},
        "after the stop": "sleep 4.5; ls too-late",
    }


@needs("ip")
class CopilotFileTools(file_tools.FileToolCases, unittest.TestCase):
    agent_class = Copilot

    def read(self, path):
        return {"tool": "view", "path": path}

    def write(self, path):
        return {"tool": "create", "path": path, "file_text": "new"}

    def search(self, folder, glob):
        return {"tool": "grep", "pattern": "CANARY|ordinary", "paths": [folder],
                "output_mode": "content",
                **({"glob": glob} if glob else {})}


class CopilotPatches(CopilotFileTools):
    flags = ("--model", "gpt-5.3-codex")
    read = None

    def write(self, path):
        return {"tool": "apply_patch", "text": file_tools.patch_adding(path)}

    def search(self, folder, glob):
        return {**super().search(folder, glob), "tool": "rg", "paths": folder}
