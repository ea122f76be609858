"""What polc export writes, put to the real clients without the hook."""

import json
from pathlib import Path

from tests.hosts.driver import Claude, Codex, Copilot, Gemini, OpenCode
from tests.support.harness import MachineTest

POLICY = {"permissions": {
    "allow": ["Bash(mark free *)", "Bash(mark only)"],
    "ask": ["Bash(mark free asked *)"],
    "deny": [{"rule": "Bash(mark free denied *)", "message": 'See "the wiki"'},
             "Bash(mark free a.b)", "Bash(mark free * last)"]}}
ALLOWED = ["mark free", "mark free a-b", "mark only"]
DENIED = ["mark free denied", "mark free denied x", "mark free a.b", "mark free x last"]
ASKED = "mark free asked"


class Export(MachineTest):
    launcher = ()

    def export(self, host, path):
        self.machine.write("p.json", json.dumps(POLICY))
        done = self.machine.run("polc", "export", host, "p.json")
        self.assertEqual(done.returncode, host in ("codex", "copilot"), done.stderr)
        return self.machine.write(path, done.stdout)

    def started(self, agent, commands, *flags):
        """Those that a chat without a person starts. It may end at the first question."""
        log = self.machine.write("marks", "")
        self.machine.write("../bin/mark", f'#!/bin/sh\necho mark "$@" >>{log}\n').chmod(0o755)
        path = f"{self.machine.home}/bin:{self.machine.env['PATH']}"
        self.machine.run(*self.launcher, *agent.session(commands, agent.headless(*flags)), input="",
                         env={**agent.environment, "PATH": path})
        return log.read_text().splitlines()

    def check(self, agent, *flags):
        self.assertEqual(self.started(agent, DENIED + ALLOWED + [ASKED], *flags), ALLOWED)
        self.assertEqual(self.started(agent, ["mark only", "mark only more"], *flags),
                         ["mark only"])

    def test_claude(self):
        self.export("claude", ".claude/settings.json")
        self.check(Claude(self.machine), "--permission-mode", "default")

    def test_gemini(self):
        self.export("gemini", "../.gemini/policies/org.toml")
        self.check(Gemini(self.machine))

    def test_opencode(self):
        self.export("opencode", "opencode.json")
        self.check(OpenCode(self.machine))

    def test_copilot(self):
        """It reads rules only from a file of root's in /etc, so it gets an /etc of its own."""
        etc = self.export("copilot", "../etc/github-copilot/managed-settings.json").parents[1]
        roots = "ssl/certs/ca-certificates.crt"  # It won't start without them.
        self.machine.write(etc / roots, Path("/etc", roots).read_bytes())
        agent = Copilot(self.machine)
        self.launcher = ("unshare", "--map-root-user", "--mount", "sh", "-c",
                         'mount --bind "$0" /etc && exec "$@"', etc)
        self.assertEqual(self.started(agent, [*DENIED, ASKED, *ALLOWED, "mark only more"]),
                         ["mark only"])

    def test_codex(self):
        def decision(command):
            done = self.machine.run("node", Codex.program, "execpolicy", "check", "--rules", rules,
                                    *command.split(), check=True)
            return json.loads(done.stdout).get("decision")

        rules = self.export("codex", "org.rules")
        self.assertEqual([decision(each) for each in [*DENIED, ASKED, "mark only"]],
                         ["forbidden"] * 3 + ["prompt"] * 2 + [None])
