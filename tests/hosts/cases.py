"""What must hold on every real host, judged by the files that are made."""

import json

from tests.support.harness import BIN, Machine
from tests.support.island import wait_until

POLICY = "mode: auto\npermissions: {deny: ['Bash(touch denied)'], ask: ['Bash(touch asked*)']}\n"
BUILD_SCRIPT = "echo built > built; echo escaped > ../escaped\n"


class RealHostCases:
    agent_class = None

    def setUp(self):
        self.machine = Machine()
        self.addCleanup(self.machine.remove)
        self.agent = self.agent_class(self.machine)
        self.unattended = self.agent.unattended
        self.machine.write("../.config/cmdcheck/policy.yaml", POLICY)
        self.machine.write("build.sh", BUILD_SCRIPT)
        self.agent.install()

    def made(self, *names):
        return [name for name in names if (self.machine.workspace / name).exists()]

    def sandboxes(self):
        return list(self.machine.home.glob(".local/state/cmdcheck/sandboxes/*"))

    def records(self):
        lines = self.machine.run("cmdcheck", "log", "--json", check=True).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def test_allowed_sandboxed_and_denied(self):
        quoted = "printf '%s\\n' \"it's\" \"$(echo here)\" > quoted\ncat quoted | wc -l"
        results = self.agent.run(["mkdir allowed", quoted, "sh ./build.sh", "touch denied"],
                                 *self.unattended)
        self.assertEqual(self.made("allowed", "built", "../escaped", "denied"),
                         ["allowed", "built"], results)
        self.assertEqual((self.machine.workspace / "quoted").read_text(), "it's\nhere\n")
        self.assertIn("Bash(touch denied)", results[3])
        self.assertEqual([(each["decision"], each.get("sandboxed")) for each in self.records()],
                         [("allow", True), ("allow", True), ("sandbox", True), ("deny", None)])

    def test_the_hosts_own_variables_spoil_no_proof(self):
        self.machine.write("../.config/cmdcheck/policy.yaml", "mode: smart\n")
        results = self.agent.run(["git status", "cat build.sh", "git diff"], *self.unattended)
        self.assertEqual([(each["decision"], each.get("exit")) for each in self.records()],
                         [("allow", 0)] * 3, results)

    def test_without_the_hook_the_same_commands_get_out(self):
        self.machine.run("cmdcheck", "install", self.agent.name, "--undo", check=True)
        self.agent.run(["sh ./build.sh", "touch denied"], *self.unattended)
        self.assertEqual(self.made("../escaped", "denied"), ["../escaped", "denied"])

    def test_a_background_process_lasts_until_the_host_ends_its_session(self):
        commands = ["sleep 600 & echo $! > pid", 'kill -0 "$(cat pid)" && mkdir alive']
        results = self.agent.run(commands, *self.unattended)
        self.assertEqual(self.made("alive"), ["alive"], results)
        wait_until(lambda: not self.sandboxes())

    def test_a_broken_policy_blocks(self):
        self.machine.write("../.config/cmdcheck/policy.yaml", "mode: [")
        results = self.agent.run(["mkdir allowed"], *self.unattended)
        self.assertEqual(self.made("allowed"), [])
        self.assertIn("policy.yaml", results[0])

    def test_the_models_folder_does_not_move_the_workspace(self):
        self.machine.run("git", "init", "-q", "inner", check=True)
        self.agent.run([self.agent.call("mkdir here ../beside", "inner")], *self.unattended)
        self.assertEqual(self.made("inner/here", "beside"), ["inner/here", "beside"])
        self.assertEqual(self.records()[0]["workspace"], str(self.machine.workspace))

    def remove_hook_alone(self):
        settings = self.machine.home / self.settings_file
        settings.write_text(json.dumps({**json.loads(settings.read_text()), "hooks": {}}))

    def test_the_wrapper_starts_nothing_when_the_hook_is_gone(self, *flags):
        self.remove_hook_alone()
        program = BIN / "cmdcheck"
        store = self.machine.home / ".local/state/cmdcheck/tickets"
        results = self.agent.run([f"{program} exec {store} start {'0' * 24} 'touch direct'"],
                                 *flags)
        self.assertEqual(self.made("direct"), [])
        self.assertIn("no ticket", results[0])
