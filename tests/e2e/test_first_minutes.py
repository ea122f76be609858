"""What a new user meets first: usage errors, questions, doctor, and a full HOME."""

import json

from tests.support import hosts
from tests.support.harness import needs
from tests.support.hosts import ChatTest


class Messages(ChatTest):
    def test_a_command_without_its_flag(self):
        for words, shown in ((["run", "--", "ls"], "-c ls"), (["ls -la"], "-c 'ls -la'"),
                             (["ls", "-la"], "-c 'ls -la'"), (["run", "ls", "-c"], "-c 'ls -c'")):
            done = self.machine.run("cmdcheck", *words)
            self.assertEqual(done.returncode, 64)
            self.assertIn(f"as in: {shown} ", done.stderr)

    def test_a_usage_error_says_what_to_type(self):
        for words, shown in (("instal claude", "`cmdcheck install`"), ("docter", "doctor`?"),
                             ("help", "`cmdcheck --help`"), ("uninstall claude", "HOST --undo`"),
                             ("git status", "-c 'git status'"), ("-c git status", "Put quotes"),
                             ("rules add exact npm test", "rules add KIND VALUE")):
            done = self.machine.run("cmdcheck", *words.split())
            self.assertEqual(done.returncode, 64)
            self.assertIn(shown, done.stderr)

    def test_steps_that_save_the_question_come_first(self):
        self.policy("{mode: auto, commands: {packageInstalls: true}}")
        done = self.machine.run("cmdcheck", "-c", "npm install && npm test")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r"(?s)^hooks [^\n]*without a question.*one shell:\nask ")

    def test_home_is_no_workspace(self):
        for words in (["-c", "touch x"], ["doctor"], ["rules", "add", "port", "5432"]):
            done = self.machine.run("cmdcheck", *words, cwd=self.home)
            self.assertIn("go to a project's folder", done.stdout + done.stderr)

    def test_replay_judges_a_command_of_a_chat_in_a_chat(self):
        self.policy("mode: auto")
        self.assertEqual(self.ask("claude", "curl -s localhost:8000").decision, "allow")
        self.works("touch $TMPDIR/a")
        state = self.home / ".local/state/cmdcheck"
        before = set(state.glob("*/*/"))
        done = self.machine.run("cmdcheck", "replay", "--json")
        self.assertEqual(set(state.glob("*/*/")), before)
        self.assertEqual((json.loads(done.stdout)["stillAsks"], done.stderr), ([], ""))

    def test_a_question_leads_with_its_reason(self):
        self.policy("mode: smart")
        for command, reason in (("npm test", "npm runs the project's or a package's code [mode"),
                                ("rm file", "it deletes file [mode: smart"),
                                ("curl example.org", "it needs the network, to reach example.org "
                                                     "[sandbox.network.mode: off")):
            self.assertTrue(self.ask("claude", command).reason.startswith(f"cmdcheck: {reason}"))
            text = self.machine.run("cmdcheck", "-c", command).stdout
            self.assertIn(f"): {reason}", text.splitlines()[0])
            self.assertEqual(text.count(reason.partition(" [")[0]), 1)

    def test_a_command_that_is_too_long_to_start(self):
        self.assertEqual(len(self.works("echo " + "x" * 120_000)), 120_001)
        reply = self.ask("claude", "echo " + "x" * 140_000)
        self.assertEqual(reply.decision, "deny")
        self.assertIn("write it to a file", reply.reason)
        self.assertEqual(self.ask("claude", "echo " + "'x'" * 20_000).decision, "deny")
        script = self.write("long.sh", "echo " + "x" * 140_000)
        self.assertIn("too long", self.machine.run("cmdcheck", "run", "-f", script).stderr)
        self.assertEqual(self.machine.run("cmdcheck", "-f", script).returncode, 0)


@needs("bwrap")
class UnwritableHome(ChatTest):
    """Each test starts with a HOME in which no command has run, so there is no bundle yet."""

    def play(self, mounts, prepare, host, command):
        request = self.write("../request", json.dumps(
            hosts.request(host, command, self.project, self.project)))
        script = (f"{prepare}; cmdcheck hook {host} <{request} >/tmp/reply && "
                  "jq -r '.. | .command? // empty' /tmp/reply | bash")
        return self.machine.run("bwrap", "--dev-bind", "/", "/", "--tmpfs", "/tmp", *mounts,
                                "bash", "-c", script)

    def check(self, mounts, prepare, error):
        self.write(".env", "CANARY")
        for host in ("claude", "codex", "gemini", "copilot"):
            with self.subTest(host):
                done = self.play(mounts, prepare, host, "cat file; df . | wc -l")
                self.assertEqual((done.returncode, done.stdout), (0, "old\n2\n"), done.stderr)
                self.assertIn(f"can't be written ({error}), so only proven", done.stderr)
        for command in ("python3 -c 'print(1)'", "cat .env"):
            done = self.play(mounts, prepare, "claude", command)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(error, done.stderr)
        # It is still the sandbox that runs them.
        done = self.play(mounts, prepare, "claude", "echo $TMPDIR")
        self.assertRegex(done.stdout, "^/dev/")

    def test_read_only(self):
        self.check(["--ro-bind", self.home, self.home, "--bind", self.workspace, self.workspace],
                   "true", "Read-only file system")

    def test_full(self):
        self.check(["--size", "65536", "--tmpfs", self.home / ".local"],
                   "cat /dev/zero >~/.local/filler 2>/dev/null", "No space left on device")


@needs("git")
class Doctor(ChatTest):
    def report(self):
        return json.loads(self.machine.run("cmdcheck", "doctor", "--json").stdout)

    def fixes(self):
        return [need["fix"] for need in self.report()["needs"] if need["fix"]]

    def test_each_line_gives_its_grant(self):
        self.assertEqual(self.report()["needs"], [])
        self.write(".env", "DB=postgresql+psycopg://u:CANARY@localhost:5433/db\r\nPORT=3000\r\n"
                           "REDIS=redis://127.0.0.1\r\nSELF=http://localhost:3000\r\n")
        self.write("web/.env.local", "KEY=CANARY")
        self.write(".env.example", "KEY=")
        self.write("compose.yaml", "ports:\n  - '3307:3306'\n  - 8080:80\n")
        self.assertEqual(sorted(fix.replace(f"{self.workspace}/", "") for fix in self.fixes()),
                         [f"cmdcheck rules add {each}" for each in (
                             "port 3307", "port 5433", "port 6379", "read .env",
                             "read web/.env.local")])
        self.assertNotIn("CANARY", self.machine.run("cmdcheck", "doctor").stdout)
        self.write("load.sh", "grep -c CANARY .env")
        self.assertNotEqual(self.send("sh load.sh").returncode, 0)
        for fix in self.fixes():
            self.machine.run("bash", "-c", fix, check=True)
        self.assertEqual(self.fixes(), [])
        self.assertEqual(self.works("sh ./load.sh"), "1\n")

    def test_a_grant_that_the_policy_rules_out(self):
        self.write(".env", "KEY=1")
        self.policy("sandbox: {allowUnsandboxedCommands: false}")
        [need] = self.report()["needs"]
        self.assertEqual((need["kind"], need["fix"]), ("read", None))

    def test_a_policy_with_an_error_is_no_fault_of_the_sandbox(self):
        self.works("true")
        self.policy("mode: auot")
        done = self.machine.run("cmdcheck", "doctor")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, "(?s)did you mean 'auto'.*until the policy is mended")
        self.assertNotIn("polc build", done.stdout)

    def test_signing(self):
        self.machine.run("git", "config", "commit.gpgSign", "true", check=True)
        self.assertIn("needs no grant", self.report()["needs"][0]["message"])
        self.machine.run("git", "config", "gpg.format", "x509", check=True)
        self.assertIn("will fail", self.report()["needs"][0]["message"])

    def test_a_log_or_a_state_folder_that_cannot_be_written(self):
        self.assertTrue(self.report()["ok"])
        log = self.write("../log", "")
        log.chmod(0o400)
        (self.home / "link").symlink_to("nowhere")
        for path in (log, "/usr/cmdcheck.jsonl", self.home / "link", self.workspace):
            self.policy(f"audit: {{path: {path}}}")
            self.assertFalse(self.report()["ok"])
            self.assertIn(f"the audit log {path} can't", self.report()["storageProblems"][0])
        self.policy("mode: auto")
        state = self.home / ".local/state/cmdcheck"
        state.chmod(0o500)
        self.addCleanup(state.chmod, 0o700)
        done = self.machine.run("cmdcheck", "doctor")
        self.assertEqual(done.returncode, 1)
        self.assertIn("the state folder", done.stdout)

    @needs("bwrap")
    def test_a_plugin_counts_once_the_managed_settings_list_it(self):
        folder = self.home / "managed"
        self.machine.run("cmdcheck", "install", "opencode", "--settings", folder / "cmdcheck.js",
                         check=True)
        for entry, answers in (("cmdcheck", False), ("./cmdcheck.js", True),
                               (["file:///etc/opencode/cmdcheck.js", {}], True)):
            self.write(folder / "opencode.json", json.dumps({"plugin": ["./other.js", entry]}))
            done = self.machine.run("bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc", "--ro-bind",
                                    folder, "/etc/opencode", "cmdcheck", "doctor", "--json")
            hooks = {hook["host"]: hook for hook in json.loads(done.stdout)["hooks"]}
            self.assertEqual(hooks["opencode"]["answers"], answers, entry)

    @needs("bwrap")
    def test_a_hook_in_managed_settings(self):
        snippet = self.machine.run("cmdcheck", "install", "claude", "--print").stdout
        settings = self.write("../managed.json", snippet)
        done = self.machine.run(
            "bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc", "--ro-bind", settings,
            "/etc/claude-code/managed-settings.d/10-hook.json", "cmdcheck", "doctor", "--json")
        hook = json.loads(done.stdout)["hooks"][0]
        self.assertEqual((hook["settings"], hook["answers"]),
                         ("/etc/claude-code/managed-settings.d/10-hook.json", True))
