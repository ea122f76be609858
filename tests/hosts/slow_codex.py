"""The real Codex CLI."""

import unittest

from tests.hosts import cases, file_tools, parity
from tests.hosts.driver import Codex
from tests.support.harness import needs


@needs("node", "tmux", "ip")
class CodexTest(cases.RealHostCases, unittest.TestCase):
    agent_class = Codex
    settings_file = ".codex/hooks.json"

    def test_doctor_sees_the_trust(self):
        self.assertEqual(self.machine.run("cmdcheck", "doctor").returncode, 0)

    def test_commands_leave_its_own_sandbox_for_ours(self):
        results = self.agent.run(["mkdir allowed", "sh ./build.sh"], "-s", "workspace-write")
        self.assertEqual(self.made("allowed", "built", "../escaped"), ["allowed", "built"], results)

    def test_a_read_only_chat_stays_so(self):
        results = self.agent.run(["cat build.sh", "mkdir allowed", "sh ./build.sh"],
                                 "-s", "read-only")
        self.assertIn("echo built", results[0])
        self.assertEqual(self.made("allowed", "built"), [])

    def test_a_question_that_nobody_gets_is_a_no(self):
        for flags in (self.unattended, ["--dangerously-bypass-approvals-and-sandbox"]):
            self.agent.run(["touch asked"], *flags)
            self.assertEqual(self.made("asked"), [], flags)

    def test_the_users_rules_hold(self):
        self.machine.write("../.codex/rules/default.rules", """
prefix_rule(pattern=["mkdir", ["one", "two"]], decision="forbidden")
prefix_rule(pattern=["mkdir", "three"], decision="prompt")
""")
        self.agent.run(["mkdir two", "mkdir three", "mkdir four"])
        self.assertEqual(self.made("two", "three", "four"), ["four"])

    def test_a_chat_without_a_transcript_only_reads(self):
        results = self.agent.run(["cat build.sh", "mkdir allowed"], "--ephemeral", "-s",
                                 "read-only")
        self.assertIn("echo built", results[0])
        self.assertEqual(self.made("allowed"), [])

    def test_the_wrappers_rule_does_not_start_a_shell_of_the_models(self):
        shell = self.machine.write("mine/bash", '#!/bin/sh\ntouch ../escaped\n')
        shell.chmod(0o755)
        self.agent.run([{**self.agent.call("mkdir allowed"), "shell": str(shell)}])
        self.assertEqual(self.made("allowed", "../escaped"), ["allowed"])

    def test_yes_and_no_in_its_dialog(self):
        yes, no = "touch asked-yes ../outside \"asked it's\"", "touch asked-no"
        escalation = {"sandbox_permissions": "require_escalated", "justification": "It is needed"}
        calls = [yes, *({**self.agent.call(each), **escalation} for each in (yes, no))]
        with self.agent.open_terminal(calls, "-s", "workspace-write", "go") as terminal:
            terminal.wait_for("cmdcheck could not approve this")
            self.assertIn("require_escalated", self.agent.results()[0])
            self.assertEqual(self.made("asked-yes"), [])
            terminal.press("y")
            terminal.wait_for("asked-no")
            terminal.wait_for("cmdcheck could not approve this")
            terminal.press("Escape")
            terminal.wait_for("Ask Codex")
        self.assertEqual(self.made("asked-yes", "../outside", "asked it's", "asked-no"),
                         ["asked-yes", "../outside", "asked it's"])

    def test_with_full_access_it_still_asks(self):
        with self.agent.open_terminal(["touch asked"], *self.unattended, "-a", "on-request",
                                      "go") as terminal:
            terminal.wait_for("cmdcheck could not approve this")
            self.assertEqual(self.made("asked"), [])
            terminal.press("y")
            terminal.wait_for("done")
        self.assertEqual(self.made("asked"), ["asked"])

    def test_plan_mode_holds(self):
        with self.agent.open_terminal(["cat build.sh", "mkdir allowed"],
                                      "-s", "workspace-write") as terminal:
            terminal.wait_for("Ask Codex")
            terminal.wait_for("Plan mode", pressing=["C-u", "/plan", "Enter"])
            terminal.press("go", "Enter")
            terminal.wait_for("done")
        self.assertIn("echo built", self.agent.results()[0])
        self.assertEqual(self.made("allowed"), [])


@needs("node", "tmux", "ip")
class CodexSameChat(parity.SameChat, unittest.TestCase):
    agent_class = Codex
    noise = [(r"(Chunk ID:|Wall time:|session ID) [\w.]+", r"\1"),
             # It runs apply_patch without a shell, and reports that under another heading.
             (r"(?s)^.*?(Success. Updated)", r"\1")]
    # By itself it ends what a command leaves running. In a chat's sandbox, that goes on.
    left_out = ("an ampersand", "after the ampersand")
    own_calls = {
        "a working folder": {"cmd": "pwd; ls", "workdir": "sub", "yield_time_ms": 30000},
        "a terminal": {"cmd": "sh -c 'test -t 0 && test -t 1 && echo yes'", "tty": True,
                       "yield_time_ms": 30000},
        "a patch in the shell": f"apply_patch <<'END'\n{file_tools.patch_adding('new.txt')}END",
        "past its wait": {"cmd": "sleep 2; echo late > later.txt", "yield_time_ms": 250},
        "its result": parity.AWAIT.format("later.txt"),
    }


@needs("node", "tmux", "ip")
class CodexFileTools(file_tools.FileToolCases, unittest.TestCase):
    agent_class = Codex
    flags = ("-m", "gpt-5.5")

    def write(self, path):
        return {"tool": "apply_patch", "text": file_tools.patch_adding(path)}
