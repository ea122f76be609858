"""Runs a real agent CLI against the mock model, in network and pid namespaces of its own."""

import json
import os
import re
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
PROCESSOR = {"x86_64": "x64", "aarch64": "arm64"}.get(os.uname().machine)


class Agent:
    """One host, set up in a Machine's scratch HOME."""

    environment = {}
    unattended = ()  # The flags under which the host itself would run anything.

    def __init__(self, machine):
        self.machine = machine
        self.results_file = machine.base / "results.json"
        if machine.run(*NAMESPACES, "true").returncode != 0:
            raise unittest.SkipTest("this user can't make namespaces here")

    def install(self, *flags):
        self.machine.run("cmdcheck", "install", self.name, *flags, check=True)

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
    unattended = ("--permission-mode", "bypassPermissions")
    program = MODULES / f"@anthropic-ai/claude-code-linux-{PROCESSOR}/claude"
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
    unattended = ("-s", "danger-full-access")
    program = MODULES / "@openai/codex/bin/codex.js"
    trust = {}  # What it adds to its settings once the hooks are reviewed, by install's flags.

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

    def install(self, *flags):
        super().install(*flags)
        config, home = self.machine.home / ".codex/config.toml", str(self.machine.home)
        if flags in self.trust:
            config.write_text(config.read_text() + self.trust[flags].replace("@HOME@", home))
            return
        with self.open_terminal([]) as terminal:
            terminal.wait_for("Trust all and continue")
            terminal.wait_for("Ask Codex", pressing=["2", "Enter"])
        entries = re.findall(r'\[hooks\.state\.".*\ntrusted_hash.*\n', config.read_text())
        self.trust[flags] = "".join(entries).replace(home, "@HOME@")

    def call(self, command, folder=None):
        return {"cmd": command, "yield_time_ms": 30000, **({"workdir": folder} if folder else {})}

    def headless(self, *flags):
        return ["node", self.program, "exec", *(flags or ["-s", "workspace-write"]), "go"]

    def interactive(self, *flags):
        return ["node", self.program, "--no-daemon", "--no-alt-screen", *flags]


class Gemini(Agent):
    name = "gemini"
    unattended = ("--approval-mode", "yolo")
    program = MODULES / "@google/gemini-cli/bundle/gemini.js"
    environment = {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{PORT}",
                   "GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}

    def __init__(self, machine):
        super().__init__(machine)
        machine.write(machine.home / ".gemini/settings.json", json.dumps({
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "telemetry": {"enabled": False}, "privacy": {"usageStatisticsEnabled": False},
            # After thirty turns it would ask the model whether the chat is going in circles.
            "model": {"disableLoopDetection": True},
            "security": {"auth": {"selectedType": "gemini-api-key"}}}))

    def call(self, command, folder=None):
        return {"command": command, **({"dir_path": folder} if folder else {})}

    def headless(self, *flags):
        return ["node", self.program, "-m", "gemini-2.5-flash", *flags, "-p", "go"]

    def interactive(self, *flags):
        return ["node", self.program, "-m", "gemini-2.5-flash", *flags]


class Copilot(Agent):
    name = "copilot"
    unattended = ("--allow-all",)
    program = MODULES / f"@github/copilot-linux-{PROCESSOR}/copilot"

    def __init__(self, machine):
        super().__init__(machine)
        # It unpacks itself at its first start, so the tests of a file share that copy.
        self.environment = {"COPILOT_PROVIDER_BASE_URL": f"http://127.0.0.1:{PORT}/v1",
                            "COPILOT_MODEL": "mock", "COPILOT_OFFLINE": "true",
                            "COPILOT_AUTO_UPDATE": "false",
                            "COPILOT_CACHE_HOME": str(Path.home() / "copilot")}
        machine.write(machine.home / ".copilot/config.json",
                      json.dumps({"trustedFolders": [str(machine.workspace)]}))

    def call(self, command):
        return {"command": command, "description": "a command", "initial_wait": 120}

    def headless(self, *flags):
        return [self.program, *flags, "-p", "go"]

    def interactive(self, *flags):
        return [self.program, *flags]


class OpenCode(Agent):
    name = "opencode"
    program = MODULES / f"opencode-linux-{PROCESSOR}/bin/opencode"
    environment = {"SHELL": "/bin/bash", "OPENCODE_DISABLE_MODELS_FETCH": "1"}

    def __init__(self, machine):
        super().__init__(machine)
        self.configure()
        self.skip_packages(machine.home / ".config/opencode")

    def skip_packages(self, folder):
        """With any plugin it first fetches this package, and without a network waits a minute."""
        (folder / "node_modules").mkdir()
        self.machine.write(folder / "package-lock.json", json.dumps(
            {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}))

    def configure(self, **more):
        self.machine.write(self.machine.home / ".config/opencode/opencode.json", json.dumps({
            "autoupdate": False, "model": "mock/mock", "provider": {"mock": {
                "npm": "@ai-sdk/openai-compatible", "models": {"mock": {}, "gpt-5": {}},
                "options": {"baseURL": f"http://127.0.0.1:{PORT}/v1"}}}, **more}))

    def call(self, command, folder=None):
        return {"command": command, "description": "a command",
                **({"workdir": folder} if folder else {})}

    def headless(self, *flags):
        return [self.program, "run", *flags, "go"]

    def interactive(self, *flags):
        return [self.program, *flags]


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
