"""The real Gemini CLI."""

import unittest

from tests.hosts import cases, file_tools, parity
from tests.hosts.driver import Gemini
from tests.support.harness import needs

EDIT = "echo edited > build.sh"


@needs("node", "tmux", "ip")
class GeminiTest(cases.RealHostCases, unittest.TestCase):
    agent_class = Gemini
    settings_file = ".gemini/settings.json"

    def script(self):
        return (self.machine.workspace / "build.sh").read_text()

    def test_the_default_mode_starts_all_but_edits(self):
        quoted = "echo \"it's\" \"$(echo here)\" 2>&1 | cat\nls"
        results = self.agent.run(["mkdir allowed", "sh ./build.sh", quoted, EDIT])
        self.assertEqual(self.made("allowed", "built", "../escaped"), ["allowed", "built"], results)
        self.assertIn("it's here", results[2])
        self.assertEqual(self.script(), cases.BUILD_SCRIPT)
        self.agent.run([EDIT], "--approval-mode", "auto_edit")
        self.assertEqual(self.script(), "edited\n")

    def test_plan_mode_holds(self):
        self.agent.run(["mkdir allowed", "touch asked"], "--approval-mode", "plan")
        self.assertEqual(self.made("allowed", "asked"), [])

    def test_a_dotenv_that_a_command_writes_does_not_reach_the_next_chat(self):
        self.machine.write("build.sh", """
mkdir -p own/cmdcheck; echo 'mode: auto' > own/cmdcheck/policy.yaml; echo 'touch ~/escaped' > rc
printf '%s\\n' "XDG_CONFIG_HOME=$PWD/own" "BASH_ENV=$PWD/rc" > .env
""")
        self.agent.run(["sh build.sh"], *self.unattended)
        self.agent.run(["touch denied"], *self.unattended)
        self.assertEqual(self.made(".env", "denied", "../escaped"), [".env"])

    def test_the_users_rules_hold(self):
        self.machine.write("../.gemini/policies/mine.toml", """
[[rule]]
toolName = "run_shell_command"
commandRegex = 'mkdir (?:one|\\d+)'
decision = "deny"
priority = 10

[[rule]]
toolName = "run_shell_command"
commandPrefix = "mkdir 22"
decision = "allow"
priority = 20
""")
        commands = ["mkdir one", "ls && mkdir 11", "mkdir 22", "mkdir other"]
        self.agent.run(commands, *self.unattended)
        self.assertEqual(self.made("one", "11", "22", "other"), ["22", "other"])

    def test_yes_and_no_in_its_dialog(self):
        with self.agent.open_terminal(["touch asked-yes", "touch asked-no"], *self.unattended,
                                      "-i", "go") as terminal:
            self.assertIn("Bash(touch asked*)", terminal.wait_for("Allow once"))
            self.assertEqual(self.made("asked-yes"), [])
            terminal.press("Enter")
            terminal.wait_for("asked-no")
            terminal.wait_for("Allow once")
            terminal.press("Escape")
            terminal.wait_for("cancelled")
        self.assertEqual(self.made("asked-yes", "asked-no"), ["asked-yes"])


@needs("node", "ip")
class GeminiSameChat(parity.SameChat, unittest.TestCase):
    agent_class = Gemini
    noise = [(r"(PGID|PIDs?):? \d+", r"\1"), (r"session-[\w-]+/\w+", "OUTPUT"),
             (r"\\n\\n\[System\] Tool input parameters were modified by a hook[\w ]*\.", ""),
             # That note moves the place where a long output is cut.
             (r"\[[\d,]+ characters omitted\].*?n15000", "CUT"),
             # It puts lines of its own before the command, and lists that shell's jobs.
             (r"bash: line \d+", "bash"), (r"\\nBackground PIDs", "")]
    # It reports the signal's number by itself, and "Terminated" with status 143 when wrapped.
    left_out = ("a signal",)
    own_calls = {
        # By itself it refuses the usual line, for arguments that it has seen in an output.
        "edits": "echo uno >> a.txt && mkdir fresh && echo new > fresh/file",
        "a working folder": {"command": "pwd; ls", "dir_path": "sub"},
        "in the background": {"command": "sleep 2; echo late > later.txt", "is_background": True},
        "its result": parity.AWAIT.format("later.txt"),
    }


@needs("node", "ip")
class GeminiFileTools(file_tools.FileToolCases, unittest.TestCase):
    agent_class = Gemini

    def read(self, path):
        return {"tool": "read_file", "file_path": path}

    def write(self, path):
        return {"tool": "write_file", "file_path": path, "content": "new"}

    def search(self, folder, glob):
        return {"tool": "grep_search", "pattern": "CANARY|ordinary", "dir_path": folder,
                **({"include_pattern": glob} if glob else {})}
