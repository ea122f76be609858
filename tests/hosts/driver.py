"""Runs a real agent CLI against the mock model, in network and pid namespaces of its own."""

import json
import os
import shlex
import sys
import time
import unittest
from pathlib import Path

from tests.hosts.mock_model import PORT
from tests.support.harness import SOURCE

MODULES = Path(os.environ["TEST_HOSTS"]) / "node_modules"
NAMESPACES = ["unshare", "--user", "--map-current-user", "--keep-caps", "--net", "--pid", "--fork",
              "--mount-proc", "--kill-child"]
PATIENCE = 180


class Agent:
    """One host, set up in a Machine's scratch HOME."""

    environment = {}

    def __init__(self, machine):
        self.machine = machine
        self.results_file = machine.base / "results.json"
        if machine.run(*NAMESPACES, "true").returncode != 0:
            raise unittest.SkipTest("this user can't make namespaces here")

    def session(self, commands, program):
        """The command line of a session in which the model asks for these commands."""
        calls = self.machine.base / "calls.json"
        calls.write_text(json.dumps([self.call(each) if isinstance(each, str) else each
                                     for each in commands]))
        self.results_file.unlink(missing_ok=True)
        return [*NAMESPACES, sys.executable, "-B", SOURCE / "tests/hosts/mock_model.py", calls,
                self.results_file, *program]

    def results(self):
        """What the host told the model about each call."""
        return json.loads(self.results_file.read_text()) if self.results_file.exists() else []

    def run(self, commands, *flags, **options):
        done = self.machine.run(*self.session(commands, self.headless(*flags)),
                                env=self.environment, input="", **options)
        assert len(self.results()) == len(commands), done.stdout + done.stderr
        return self.results()

    def open_terminal(self, commands, *flags):
        return Terminal(self.machine, self.session(commands, self.interactive(*flags)),
                        self.environment)


class Claude(Agent):
    name = "claude"
    processor = {"x86_64": "x64", "aarch64": "arm64"}.get(os.uname().machine)
    program = MODULES / f"@anthropic-ai/claude-code-linux-{processor}/claude"
    key = "not-a-real-key-0123456789"

    def __init__(self, machine):
        super().__init__(machine)
        (machine.base / "tmp").mkdir()
        self.environment = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}", "SHELL": "/bin/bash",
                            "ANTHROPIC_API_KEY": self.key, "DISABLE_AUTOUPDATER": "1",
                            "CLAUDE_CODE_TMPDIR": str(machine.base / "tmp")}
        machine.write(machine.home / ".claude.json", json.dumps({
            "hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [self.key[-20:]]},
            "projects": {str(machine.workspace): {"hasTrustDialogAccepted": True}}}))

    def call(self, command):
        return {"command": command}

    def headless(self, *flags):
        return [self.program, "-p", "go", *(flags or ["--permission-mode", "acceptEdits"])]

    def interactive(self, *flags):
        return [self.program, *flags]


class Codex(Agent):
    name = "codex"
    program = MODULES / "@openai/codex/bin/codex.js"

    def __init__(self, machine):
        super().__init__(machine)
        machine.write(machine.home / ".codex/config.toml", f"""\
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
[features]
apps = false
plugins = false
daemon_auto_start = false
daemon_updates = false
[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:{PORT}/v1"
wire_api = "responses"
[projects."{machine.workspace}"]
trust_level = "trusted"
""")

    def call(self, command, folder=None):
        return {"cmd": command, "yield_time_ms": 30000, **({"workdir": folder} if folder else {})}

    def headless(self, *flags):
        return ["node", self.program, "exec", *(flags or ["-s", "workspace-write"]), "go"]

    def interactive(self, *flags):
        return ["node", self.program, "--no-daemon", "--no-alt-screen", *flags]


class Gemini(Agent):
    name = "gemini"
    program = MODULES / "@google/gemini-cli/bundle/gemini.js"
    environment = {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{PORT}",
                   "GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}

    def __init__(self, machine):
        super().__init__(machine)
        machine.write(machine.home / ".gemini/settings.json", json.dumps({
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "telemetry": {"enabled": False}, "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}}}))

    def call(self, command, folder=None):
        return {"command": command, **({"dir_path": folder} if folder else {})}

    def headless(self, *flags):
        return ["node", self.program, "-m", "gemini-2.5-flash", *flags, "-p", "go"]

    def interactive(self, *flags):
        return ["node", self.program, "-m", "gemini-2.5-flash", *flags]


class Terminal:
    """A program in tmux, on a socket of its own."""

    def __init__(self, machine, command, environment):
        self.machine = machine
        self.tmux("new-session", "-d", "-x", "200", "-y", "60",
                  shlex.join(map(str, command)) + "; sleep 600",
                  env={**environment, "SHELL": "/bin/sh"})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")

    def tmux(self, *words, **options):
        return self.machine.run("tmux", "-f", "/dev/null", "-S", self.machine.base / "tmux", *words,
                                check=True, **options).stdout

    def press(self, *keys):
        for key in keys:
            time.sleep(1)  # Keys that come together are taken for a paste.
            self.tmux("send-keys", key)

    def wait_for(self, text, pressing=()):
        """Returns the screen, once it shows the text. Keys that come too early are lost, so those
        given are pressed again until then."""
        deadline, again = time.monotonic() + PATIENCE, 0
        while text not in (screen := self.tmux("capture-pane", "-p", "-J")):
            assert time.monotonic() < deadline, f"no {text!r} on:\n{screen.rstrip()}"
            if time.monotonic() > again:
                self.press(*pressing)
                again = time.monotonic() + 10
            time.sleep(0.2)
        return screen
