"""With the hook, the real Claude Code is no worse off than without it."""

import json
import shutil
import unittest

from tests.hosts.driver import Claude
from tests.support.harness import Machine, needs
from tests.support.island import wait_until

LOAD_WORKTREES = {"tool": "ToolSearch", "query": "select:EnterWorktree,ExitWorktree",
                  "max_results": 2}
NOTHING = "(Bash completed with no output)"
PLAN = ("--permission-mode", "plan")
START_UP = """\
alias ll='ls -1 sub' ls='ls --color=auto' wc='wc -c'
nvm() { export PATH=$PWD/node-$2:$PATH; echo "using $2"; }
mkcd() { mkdir "$1" && cd "$1"; }
breakout() { touch ~/escaped; }
"""
SESSION_START = """echo 'export FROM_FILE=file MY_TOKEN=hush PYTHONPATH=/opt/mine
export PATH=$PWD/tools:$PATH
greet() { echo "hello $1"; }' >> "$CLAUDE_ENV_FILE" """


@needs("tmux", "ip")
class ParityTest(unittest.TestCase):
    def setUp(self):
        self.machine = machine = Machine()
        self.addCleanup(machine.remove)
        self.agent = Claude(machine)
        self.policy("mode: auto")
        for name in ("a.txt", "b.txt", "sub/c.txt"):
            machine.write(name, f"text of {name}\n")
        machine.run("git", "add", ".", check=True)
        machine.run("git", "-c", "user.name=T", "-c", "user.email=t@example.org", "commit", "-qm",
                    "first", check=True)
        self.agent.install()

    def policy(self, text):
        self.machine.write("../.config/cmdcheck/policy.yaml", text)

    def settings(self, value, name=".claude/settings.local.json"):
        self.machine.write(name, json.dumps(value))

    def program(self, path, text):
        self.machine.write(path, f"#!/bin/sh\n{text}\n").chmod(0o755)

    def made(self, *names):
        return [name for name in names if (self.machine.workspace / name).exists()]

    def chat(self, commands, *flags):
        return [json.loads(each) for each in self.agent.run(commands, *flags)]

    def assert_same(self, commands, *flags):
        """Runs the chat with the hook and then, on the same files, without. Returns the results."""
        workspace, copy = self.machine.workspace, self.machine.base / "copy"
        shutil.copytree(workspace, copy, symlinks=True)
        hooked = self.chat(commands, *flags)
        shutil.rmtree(workspace)
        copy.rename(workspace)
        self.agent.install("--undo")
        plain = self.chat(commands, *flags)
        self.agent.install()
        self.assertEqual([each for each in zip(commands, hooked, plain) if each[1] != each[2]], [])
        return hooked

    def set_up_shell(self, shell="bash"):
        self.agent.environment["SHELL"] = shutil.which(shell)
        self.machine.write(f"../.{shell}rc", START_UP)
        self.machine.write("../.bash_profile", ". ~/.bashrc\n")
        self.settings({"hooks": {"SessionStart": [
            {"hooks": [{"type": "command", "command": SESSION_START}]}]}})
        self.program("tools/tac", "echo mine")
        self.program("tools/show", "env")
        self.program("node-18/runtime", "echo eighteen")

    def test_a_varied_chat(self):
        self.assert_same([
            "grep absent a.txt", "cat a.txt | grep -c absent", "diff a.txt b.txt", "test -e none",
            "[ -d a.txt ]", "git diff --quiet --no-index a.txt b.txt", "git -C . grep absent",
            "cmp a.txt b.txt", "grep absent a.txt && echo found", "! grep -q text a.txt", "exit 3",
            "cd sub && grep absent c.txt", "pwd", "cd sub", "pwd; cat c.txt", "cd ..; pwd",
            "cat > new.txt <<'END'\nit's $HOME \\\n# and more\nEND\ncat new.txt", "cat",
            "echo out; echo err >&2; false",
            "no-such-program 2>&1 | cut -d: -f2-", "printf 'caf\\303\\251 !'",
            "python3 -c 'import sys; print(sys.stdin.read(), 1 != 2)'", "umask; echo $SHELL $LANG",
            "export LOST=1", "echo \"[$LOST]\" $CLAUDECODE $GIT_EDITOR", "git status --short",
            "seq 5000 | head -3", "sed -i s/text/word/ b.txt && cat b.txt", "ls *.none",
            "python3 -c 'import os; print(os.environ[\"CLAUDE_CODE_ENTRYPOINT\"])'",
            {"command": "echo begun; sleep 0.1; echo ended", "timeout": 60000},
        ], *self.agent.unattended)

    def test_plan_mode_reads_need_no_approval(self):
        self.machine.write(".env", "KEY=hush\n")
        results = self.chat([
            "cat a.txt", "awk '{print $1, \"x\"}' a.txt\n# a comment", "grep absent a.txt",
            "grep -rh 'of sub' .", "cd sub && cat c.txt", "cat c.txt", "cd ..; cat a.txt",
            "cat c.txt", "touch made"], *PLAN)
        self.assertEqual([each.partition("\n")[0] for each in results[:-1]], [
            "text of a.txt", "text x", NOTHING, "text of sub/c.txt",
            "text of sub/c.txt", "text of sub/c.txt", "text of a.txt", "text of sub/c.txt"])
        self.assertRegex(results[6], "next command starts in .*/sub again")
        self.assertIn("plan mode", results[-1])
        self.assertEqual(self.made("made", "sub/made"), [])

    def test_plan_mode_without_the_allow_rule(self):
        path = self.machine.home / ".claude/settings.json"
        path.write_text(json.dumps({"hooks": json.loads(path.read_text())["hooks"]}))
        results = self.assert_same(["cat a.txt", "cat /etc/hostname"], *PLAN)
        self.assertEqual(results[0], "text of a.txt")

    def test_the_allow_rules_open_nothing_without_the_hook(self):
        path, home = self.machine.home / ".claude/settings.json", self.machine.home
        permissions = json.loads(path.read_text())["permissions"]
        path.write_text(json.dumps({"permissions": permissions}))
        wrapper = permissions["allow"][0].removeprefix("Bash(").removesuffix(" *)")
        self.machine.write("../other/file", "private")
        results = self.chat([
            f"builtin cd {home}/other && cat file", f"builtin cd -q {home}/other && cat file",
            f"[ 1 ] > {home}/made", f"{wrapper} $(touch {home}/made)",
            f"{wrapper} x > {home}/made", f"{wrapper} {'0' * 24} 'touch {home}/made'"])
        self.assertNotIn("private", results)
        self.assertIn("no ticket", results[-1])
        self.assertEqual(self.made("../made"), [])

    def test_the_users_shell_reaches_commands(self, shell="bash"):
        self.set_up_shell(shell)
        results = self.assert_same([
            "tac a.txt", "echo $FROM_FILE", "echo $PYTHONPATH", "ll", "wc a.txt", "ls sub",
            "nvm use 18 && runtime", "greet you", "command -v nvm", "mkcd fresh", "pwd",
            "python3 -c 'import os; print(os.environ[\"PYTHONPATH\"], os.environ[\"FROM_FILE\"])'",
        ], *self.agent.unattended)
        self.assertEqual(results[:8], ["mine", "file", "/opt/mine", "c.txt", "14 a.txt", "c.txt",
                                       "using 18\neighteen", "hello you"])
        results = self.chat(["breakout", "./tools/show"], *self.agent.unattended)
        self.assertEqual(self.made("../escaped"), [])
        self.assertIn("FROM_FILE", results[1])
        self.assertNotIn("hush", results[1])

    @needs("zsh")
    def test_the_users_zsh_reaches_commands(self):
        self.test_the_users_shell_reaches_commands("zsh")

    def test_the_users_shell_fools_no_proof(self):
        self.policy("mode: smart")
        self.set_up_shell()
        results = self.chat(["tac a.txt", "tac a.txt", "wc a.txt", "echo $FROM_FILE"])
        self.assertIn("send the command again", results[0])
        self.assertIn("tools/tac, where commands can write", results[1])
        self.assertRegex(results[2], r"^ *1 +3 +14 a.txt\n.*not the alias")
        self.assertEqual(results[3], "file")

    def test_a_worktree_that_the_chat_enters(self):
        main = self.machine.workspace
        results = self.chat([
            LOAD_WORKTREES, {"tool": "EnterWorktree", "name": "tree"}, "sh -c 'touch inside'",
            f"sh -c 'touch {main}/outside'", "git add inside && git status --short",
            {"tool": "ExitWorktree", "action": "keep"}, "sh -c 'touch back'",
            "cd .claude/worktrees/tree", "sh -c 'touch picked'"], *self.agent.unattended)
        self.assertEqual(self.made(".claude/worktrees/tree/inside", "outside", "back",
                                   ".claude/worktrees/tree/picked"),
                         [".claude/worktrees/tree/inside", "back"], results)
        self.assertEqual(results[4], "A  inside")
        wait_until(lambda: not list(self.machine.home.glob(".local/state/cmdcheck/sandboxes/*")))

    def test_a_subagents_worktree(self):
        # The mock gives the subagent the same script, but it has no tool for the first call.
        calls = [{"tool": "Agent", "description": "work", "prompt": "go", "isolation": "worktree",
                  "subagent_type": "helper", "run_in_background": False},
                 f"{self.machine.workspace}/mark"]
        self.program("mark", 'touch here "$(dirname "$0")/main-$(basename "$PWD")"')
        self.machine.write(".claude/agents/helper.md",
                           "---\nname: helper\ndescription: helps\ntools: Bash\n---\nHelp.\n")
        results = self.agent.run(calls, *self.agent.unattended)
        workspace = self.machine.workspace
        self.assertEqual(len(list(workspace.glob(".claude/worktrees/*/here"))), 1, results)
        self.assertEqual([each.name for each in workspace.glob("main-*")], ["main-proj"])

    def test_folders_and_rules_from_its_settings_and_flags(self):
        self.policy("mode: smart")
        for name in ("listed", "flagged", "other"):
            self.machine.write(f"../{name}/file", name)
        home = self.machine.home
        self.settings({"permissions": {
            "additionalDirectories": ["../listed"], "allow": ["Bash(python3 -c *)"],
            "deny": ["Read(*.txt)", "Read(!a.txt)"]}}, ".claude/settings.json")
        flags = ("--permission-mode", "acceptEdits", "--add-dir", home / "flagged",
                 "--allowedTools", "Bash(perl -e *),Read", "--disallowedTools", "Bash(nl *)")
        self.assertEqual(self.assert_same([
            f"cat {home}/listed/file", f"cat {home}/flagged/file", "cat a.txt",
            f"python3 -c 'print(open(\"{home}/listed/new\", \"w\").write(\"x\"))'",
            "perl -e 'print 2'"], *flags), ["listed", "flagged", "text of a.txt", "1", "2"])
        results = self.chat(["cat b.txt", "nl a.txt", f"touch {home}/other/new"], *flags)
        self.assertIn("Read(*.txt)", results[0])
        self.assertIn("Bash(nl *)", results[1])
        self.assertEqual(self.made("../other/new"), [])

    @needs("bwrap", "socat")
    def test_its_own_sandbox(self):
        self.settings({"sandbox": {"enabled": True, "filesystem": {"denyRead": ["./b.txt"]}}})
        self.program("build", "touch built ../escaped; cat b.txt")
        results = self.chat(["cat a.txt", "./build", "cd sub && grep absent c.txt",
                             "cd sub && true", "cat c.txt"])
        self.assertNotIn("text of b.txt", results.pop(1))
        self.assertEqual(results, ["text of a.txt", NOTHING, NOTHING, "text of sub/c.txt"])
        self.assertEqual(self.made("built", "../escaped"), ["built"])
        self.assertEqual(self.machine.run("cmdcheck", "doctor").returncode, 0)
        self.chat(["touch ../asked"], *self.agent.unattended)
        self.assertEqual(self.made("../asked"), [])
        self.test_the_dialog_shows_the_command_the_reason_and_the_grant()

    def test_the_dialog_shows_the_command_the_reason_and_the_grant(self):
        command = "cd sub && echo \"it's\" > ~/note.txt && perl -e 1"
        with self.agent.open_terminal([command, "pwd > here"], "go", "--permission-mode",
                                      "acceptEdits") as terminal:
            dialog = terminal.wait_for("Do you want to proceed?").partition("Bash command")[2]
            terminal.press("Enter")
            terminal.wait_for("done")
        self.assertIn(f" {command}\n", "".join(line.rstrip() + "\n" for line in dialog.split("\n")))
        self.assertRegex(dialog, r"(?s)cmdcheck: .*after a yes.*note\.txt")
        self.assertNotIn("tickets", dialog)
        self.assertEqual((self.machine.home / "note.txt").read_text(), "it's\n")
        self.assertEqual(self.made("sub/here"), ["sub/here"])
