"""Stand-ins for the hosts: they send requests in each one's shape and carry out the replies."""

import functools
import json
import subprocess
from collections import namedtuple

from tests.support.harness import BIN, MachineTest

Reply = namedtuple("Reply", "decision reason command arguments")
HOSTS = ("claude", "codex", "gemini", "cursor", "copilot", "opencode")
POLICY = "mode: auto\npermissions: {deny: ['Bash(touch denied)'], ask: ['Bash(touch asked)']}\n"


def request(host, command, cwd, project, **more):
    arguments = {"command": command, "description": "kept"}
    claude = {"hook_event_name": "PreToolUse", "session_id": "chat", "cwd": cwd,
              "tool_name": "Bash", "tool_input": arguments}
    return {**{
        "claude": {**claude, "permission_mode": "acceptEdits"},
        "codex": {**claude, "turn_id": "turn", "permission_mode": "default"},
        "gemini": {**claude, "hook_event_name": "BeforeTool", "tool_name": "run_shell_command",
                   "cwd": project, "tool_input": {**arguments, "dir_path": cwd}},
        "cursor": {"hook_event_name": "preToolUse", "cursor_version": "2", "cwd": project,
                   "workspace_roots": [project], "tool_name": "Shell",
                   "tool_input": {**arguments, "working_directory": cwd}},
        "copilot": {"sessionId": "chat", "cwd": cwd, "toolName": "bash",
                    "toolArgs": json.dumps(arguments)},
        "opencode": {**claude, "opencode_project": project, "tool_name": "bash", "cwd": project,
                     "tool_input": {**arguments, "workdir": cwd}},
    }[host], **more}


def read_reply(done):
    if done.returncode != 0:
        assert done.returncode == 2 and done.stderr, done
        assert not done.stdout or json.loads(done.stdout)["permissionDecision"] == "deny", done
        return Reply("blocked", done.stderr, None, None)
    reply = json.loads(done.stdout)
    fields = {**reply, **reply.get("hookSpecificOutput", {})}

    def first(*keys):
        return next((fields[key] for key in keys if key in fields), None)

    arguments = first("updatedInput", "tool_input", "updated_input", "modifiedArgs")
    return Reply(first("permissionDecision", "decision", "permission"),
                 first("permissionDecisionReason", "reason", "user_message"),
                 arguments and arguments["command"], arguments)


def ask_hook(machine, host, command, *flags, cwd=None, env=None, **more):
    body = request(host, command, str(cwd or machine.workspace), str(machine.workspace), **more)
    return read_reply(machine.run("cmdcheck", "hook", host, *flags, input=json.dumps(body),
                                  env=env))


def as_released(machine):
    """Makes Claude Code's installed hook what version 0.1.0 wrote. Returns the settings file."""
    path = machine.home / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Bash"
    path.write_text(json.dumps(settings))
    return path


@functools.cache
def sandbox_works():
    """Under the default policy."""
    return subprocess.run([BIN / "polrun", "--probe=machine"], capture_output=True).returncode == 0


class HookTest(MachineTest):
    def setUp(self):
        super().setUp()
        self.machine.write("../.config/cmdcheck/policy.yaml", POLICY)
        self.machine.write("file", "old\n")
        self.project = str(self.machine.workspace)

    def ask(self, host, command, *flags, **more):
        return ask_hook(self.machine, host, command, *flags, **more)

    def decisions(self, host, *commands, **more):
        return [self.ask(host, command, **more).decision for command in commands]

    def carry_out(self, reply, **options):
        return self.machine.run("bash", "-c", reply.command, **options)

    def exists(self, name):
        return (self.machine.workspace / name).exists()

    def need_sandbox(self):
        if not sandbox_works():
            self.skipTest("no sandbox here")


class ChatTest(HookTest):
    """An agent's chat in `auto`: one hook call, and one new process, for each command."""

    def setUp(self):
        super().setUp()
        self.need_sandbox()
        self.home, self.workspace = self.machine.home, self.machine.workspace
        self.write = self.machine.write

    def policy(self, text):
        self.write("../.config/cmdcheck/policy.yaml", text)

    def send(self, command, decision="allow", env=None, chat="chat", **options):
        """Runs it; `ask` stands for a question that gets a yes."""
        self.reply = self.ask("claude", command, env=env, session_id=chat)
        self.assertEqual(self.reply.decision, decision, f"{command}: {self.reply.reason}")
        return self.machine.run("bash", "-c", self.reply.command or command, env=env, **options)

    def works(self, command, decision="allow", **options):
        done = self.send(command, decision, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def outcomes(self):
        lines = (self.home / ".local/state/cmdcheck/audit.jsonl").read_text().splitlines()
        return [record for record in map(json.loads, lines) if record["event"] == "outcome"]
