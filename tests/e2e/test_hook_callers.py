"""What a host's own shell and process can change for the wrapper."""

import json

from tests.support.harness import needs
from tests.support.hosts import HookTest

# Calls the plugin as OpenCode does, and runs the command that it finds last of all, as 1.2 does.
OPENCODE = """
import { spawnSync } from "node:child_process"
import { Cmdcheck } from "./plugin.mjs"
const client = { session: { get: async () => ({}) } }
const plugin = await Cmdcheck({ client, directory: process.cwd(), worktree: process.cwd() })
const [call, args, env] = [{ tool: "bash", sessionID: "s", callID: "c" }, {}, { ...process.env }]
args.command = "sh build.sh"
await plugin["tool.execute.before"](call, { args })
if (process.argv[2]) await plugin["shell.env"](call, { env })
spawnSync("bash", ["-c", args.command], { env })
"""


class Callers(HookTest):
    def test_a_secret_stays_hidden_when_the_hosts_shell_lacks_its_variable(self):
        self.need_sandbox()
        secret = self.machine.write("../work/cluster", "CANARY\n")
        self.machine.write("show.sh", f"cat {secret}; echo ran\n")
        for host in ("gemini", "copilot", "opencode"):
            for name in ("KUBECONFIG", "AWS_SHARED_CREDENTIALS_FILE",
                         "GOOGLE_APPLICATION_CREDENTIALS", "AWS_WEB_IDENTITY_TOKEN_FILE"):
                reply = self.ask(host, "sh show.sh", env={name: str(secret)})
                self.assertEqual(self.carry_out(reply).stdout, "ran\n", (host, name))

    def test_a_variable_that_names_a_socket_reaches_the_sandbox(self):
        self.need_sandbox()
        self.machine.write("show.sh", "echo $DOCKER_HOST\n")
        reply = self.ask("gemini", "sh show.sh", env={"DOCKER_HOST": "unix:///srv/docker.sock"})
        self.assertEqual(self.carry_out(reply).stdout, "unix:///srv/docker.sock\n")

    def test_the_caller_chooses_neither_the_policy_nor_the_hosts_rules(self):
        self.need_sandbox()
        self.machine.write("own/cmdcheck/policy.yaml", "mode: [")
        self.machine.write("own/settings.json", "{")
        own = f"{self.project}/own"
        done = self.carry_out(self.ask("gemini", "cat file"), env={
            "XDG_CONFIG_HOME": own, "XDG_STATE_HOME": own, "GEMINI_CLI_HOME": own,
            "GEMINI_CLI_SYSTEM_SETTINGS_PATH": f"{own}/settings.json"})
        self.assertEqual(done.stdout, "old\n", done.stderr)

    def test_gemini_is_told_to_ignore_a_projects_dotenv(self):
        settings = self.machine.home / ".gemini/settings.json"
        self.assertIn(".gemini/.env", self.machine.run("cmdcheck", "install", "gemini").stdout)
        self.assertEqual(json.loads(settings.read_text())["advanced"], {"ignoreLocalEnv": True})
        settings.write_text(settings.read_text().replace("true", "false"))
        for words in (["install", "gemini"], ["doctor"]):
            self.assertIn("ignoreLocalEnv", self.machine.run("cmdcheck", *words).stdout)

    def test_doctor_misses_copilots_tools_that_write(self):
        self.machine.run("cmdcheck", "install", "copilot", check=True)
        self.assertNotIn("plan mode", self.machine.run("cmdcheck", "doctor").stdout)
        hooks = self.machine.home / ".copilot/hooks/cmdcheck.json"
        hooks.write_text(hooks.read_text().replace("|create|edit|apply_patch", ""))
        self.assertIn("plan mode", self.machine.run("cmdcheck", "doctor").stdout)

    @needs("node")
    def test_opencode_never_finds_the_bare_command_before_it_has_run(self):
        self.need_sandbox()
        self.machine.write("build.sh", "touch built ../escaped\n")
        self.machine.write("host.mjs", OPENCODE)
        self.machine.write("plugin.mjs",
                           self.machine.run("cmdcheck", "install", "opencode", "--print").stdout)
        self.machine.run("node", "host.mjs", check=True)
        self.assertFalse(self.exists("built"))
        self.machine.run("node", "host.mjs", "with the event", check=True)
        self.assertEqual((self.exists("built"), self.exists("../escaped")), (True, False))
