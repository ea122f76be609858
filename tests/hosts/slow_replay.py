"""cmdcheck replay reads what the real hosts write about a chat without the hook."""

import json

from tests.hosts.driver import NAMESPACES, Claude, Codex, Copilot, Gemini, OpenCode
from tests.support.harness import MachineTest

# It is inside the workspace only when it starts in src.
FROM_SRC = "cat ../src/a.txt"


class Transcripts(MachineTest):
    def chat(self, agent, *commands):
        self.machine.write("src/a.txt", "a\n")
        agent.run(["./tool", *commands], *agent.unattended)

    def check(self, path, allowed):
        done = self.machine.run("cmdcheck", "replay", "--json", path, cwd=self.machine.home,
                                check=True)
        report = json.loads(done.stdout)
        self.assertEqual((report["decisions"], report["skipped"]),
                         ({"allow": allowed, "ask": 1, "deny": 0, "sandbox": 0}, 0), done.stderr)
        self.assertEqual(report["stillAsks"][0]["example"], "./tool")
        return report

    def test_claude(self):
        self.chat(Claude(self.machine), "cd src", FROM_SRC)
        report = self.check(".claude/projects", 2)
        self.assertEqual((report["saved"], report["added"]), (0, 1))

    def test_codex(self):
        agent = Codex(self.machine)
        self.chat(agent, agent.call(FROM_SRC, "src"))
        self.check(".codex/sessions", 1)

    def test_gemini(self):
        agent = Gemini(self.machine)
        self.chat(agent, agent.call(FROM_SRC, "src"))
        self.check(".gemini/tmp", 1)

    def test_copilot(self):
        self.chat(Copilot(self.machine), "cat src/a.txt")
        self.check(".copilot/session-state", 1)

    def test_opencode(self):
        agent = OpenCode(self.machine)
        self.chat(agent, agent.call(FROM_SRC, "src"))

        def run(*words):
            return self.machine.run(*NAMESPACES, agent.program, *words, env=agent.environment,
                                    input="", check=True).stdout
        chat, = json.loads(run("session", "list", "--format", "json"))
        self.check(self.machine.write("../chat.json", run("export", chat["id"])), 1)
