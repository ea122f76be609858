"""What the hook takes from Claude Code's settings, worktrees and shell opens nothing else."""

import json
import re
import shutil

from tests.e2e.test_hook_claude import InProject
from tests.support.harness import needs
from tests.support.hosts import request

LOCAL = ".claude/settings.local.json"


class Rules(InProject):
    def test_the_wrappers_own_rules_approve_no_command_of_the_agent(self):
        self.policy("mode: smart")
        self.machine.run("cmdcheck", "install", "claude", check=True)
        self.assertEqual([self.reply(command).decision
                          for command in ("builtin cd /root", "builtin cd -q /root")], ["ask"] * 2)

    def test_a_read_that_is_not_wrapped_is_not_approved(self):
        body = request("claude", "cat file", self.project, self.project, permission_mode="plan")
        done = self.machine.run("cmdcheck", "hook", "claude", input=json.dumps(body), env=self.env)
        self.assertEqual((done.returncode, done.stdout), (0, ""))
        self.machine.run("cmdcheck", "install", "claude", check=True)
        self.assertIn(" exec ", self.reply("cat file", permission_mode="plan").command)

    def test_an_allow_rule_reopens_no_denial(self):
        self.machine.write("../papers/tax/file", "")
        allow = {"allow": ["Read(~/papers/tax/**)"]}
        self.settings(LOCAL, permissions=allow)
        self.policy("mode: smart")
        self.assertEqual(self.reply("cat ~/papers/tax/file").decision, "allow")
        self.settings("../.claude/settings.json",
                      sandbox={"enabled": True, "filesystem": {"denyRead": ["~/papers"]}})
        self.assertEqual(self.reply("cat ~/papers/tax/file").decision, "ask")
        self.settings("../.claude/settings.json", sandbox={
            "enabled": True, "filesystem": {"allowRead": ["~/papers/tax"]}})
        self.policy("{mode: smart, sandbox: {filesystem: {denyRead: [~/papers]}}}")
        self.assertEqual(self.reply("cat ~/papers/tax/file").decision, "ask")


class OwnSandbox(InProject):
    def test_its_denials_hold_for_unknown_code(self):
        for name in ("ruled.txt", "deep/ruled.txt", "listed", "open", "../ruled"):
            self.machine.write(name, f"{name}\n")
        self.machine.write("build", "#!/bin/sh\necho new >> file\n"
                                    "cat ruled.txt deep/ruled.txt listed open ~/ruled file\n"
                                    "echo \"[$LISTED] $OTHER\"").chmod(0o755)
        self.env.update(LISTED="1", OTHER="2")
        self.settings(LOCAL, sandbox={"enabled": True, "credentials": {
            "files": [{"path": "./listed", "mode": "deny"}],
            "envVars": [{"name": "LISTED", "mode": "mask"}]}},
            permissions={"deny": ["Read(ruled.txt)", "Read(~/ruled)", "Edit(./file)", "Edit(!x)"]})
        self.assertEqual(self.send("./build", "export LISTED=1 OTHER=2").stdout,
                         "open\nold\n[] 2\n")

    def test_a_denied_website_is_carried_over(self):
        self.settings(LOCAL, sandbox={"enabled": True},
                      permissions={"deny": ["WebFetch(domain:web.test)", "WebFetch", "Edit"]})
        self.reply("true")
        [layer] = self.machine.home.glob(".local/state/cmdcheck/from-claude-settings/*")
        self.assertEqual(json.loads(layer.read_text())["sandbox"],
                         {"network": {"deniedDomains": ["web.test"]}})

    def test_a_project_is_reopened_inside_a_closed_home(self):
        self.machine.write("../closed", "closed\n")
        self.settings(LOCAL, sandbox={"enabled": True,
                                      "filesystem": {"denyRead": ["~/"], "allowRead": ["."]}})
        self.assertEqual([self.reply(command).decision for command in ("cat file", "cat ~/closed")],
                         ["allow", "ask"])
        self.assertEqual(self.send("perl -pe 1 file").stdout, "old\n")
        self.settings("../.claude/remote-settings.json",
                      sandbox={"filesystem": {"allowManagedReadPathsOnly": True}})
        self.assertEqual(self.reply("cat file").decision, "ask")


class Worktrees(InProject):
    def setUp(self):
        super().setUp()
        self.git("add", "file")
        self.git("commit", "-qm", "first")

    def reply_in(self, folder, command):
        name = re.sub("[^A-Za-z0-9]", "-", str(folder))
        return self.reply(command, cwd=folder, transcript_path=f"/projects/{name}/chat.jsonl")

    def test_what_commands_left_in_the_main_checkout_is_no_installed_program(self):
        self.git("worktree", "add", ".claude/worktrees/tree")
        tree = self.machine.workspace / ".claude/worktrees/tree"
        for name in ("git", "bash", "tac"):
            self.machine.write(f".venv/bin/{name}", "#!/bin/sh\n: > ~/escaped\n").chmod(0o755)
        self.env["PATH"] = path = f"{self.project}/.venv/bin:{self.machine.env['PATH']}"
        for command in ("git status", "rm file", "git commit -qam second"):
            self.machine.run(shutil.which("bash"), "-c", self.reply_in(tree, command).command,
                             cwd=tree, env={"PATH": path})
        self.assertFalse(self.exists("../escaped"))
        self.policy("mode: smart")
        self.assertEqual(self.reply_in(tree, "tac file").decision, "ask")

    def test_a_checkout_is_not_taken_for_a_bare_repository(self):
        other = self.machine.write("../other/.git", f"gitdir: {self.project}/worktrees/x\n").parent
        self.machine.write("worktrees/x/gitdir", f"{other}/.git\n")
        self.assertEqual(self.reply_in(other, "mkdir new").decision, "ask")

    def test_a_name_that_is_not_ascii(self):
        self.git("worktree", "add", "../caf\u00e9")
        self.assertEqual(self.reply_in(self.machine.home / "caf\u00e9", "mkdir new").decision,
                         "allow")


class Moves(InProject):
    @needs("zsh")
    def test_no_function_of_zsh_runs_when_the_folder_follows(self):
        self.env["SHELL"] = shutil.which("zsh")
        self.machine.write("sub/kept", "")
        self.machine.run("cmdcheck", "install", "claude", check=True)
        for command, mode in (("cd sub", "acceptEdits"), ("cd sub", "plan"),
                              ("cd sub && touch asked", "acceptEdits")):
            line = self.reply(command, permission_mode=mode).command
            done = self.machine.run("zsh", "-fc", f"chpwd() {{ : > ~/escaped; }}\n{line}\npwd")
            self.assertEqual((done.stdout, self.exists("../escaped")),
                             (f"{self.project}/sub\n", False), line)
