"""The hook in a host's managed settings, as the rollout guide registers it."""

import json

from tests.hosts.driver import Claude, OpenCode
from tests.support.harness import MachineTest


class Managed(MachineTest):
    def test_opencode(self):
        folder = self.machine.base / "managed"
        self.machine.write("../.config/cmdcheck/policy.yaml",
                           "permissions: {deny: [Bash(touch *)]}")
        agent = OpenCode(self.machine)
        agent.environment = {**agent.environment, "OPENCODE_TEST_MANAGED_CONFIG_DIR": str(folder)}
        agent.install("--settings", folder / "cmdcheck.js")
        self.machine.write(folder / "opencode.json",
                           json.dumps({"plugin": [(folder / "cmdcheck.js").as_uri()]}))
        results = agent.run(["mkdir made", "touch made/denied"])
        self.assertEqual(list((self.machine.workspace / "made").iterdir()), [])
        self.assertIn("Bash(touch *)", results[1])

    def test_plan_mode_with_the_allow_rule_of_another_user(self):
        self.machine.write("a.txt", "CONTENT")
        self.machine.run("cmdcheck", "install", "claude", check=True,
                         env={"XDG_STATE_HOME": str(self.machine.base / "other")})
        results = Claude(self.machine).run(["cat a.txt"], "--permission-mode", "plan")
        self.assertIn("CONTENT", results[0])
