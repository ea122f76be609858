"""The audit log, cmdcheck log and cmdcheck replay."""

import concurrent.futures
import fcntl
import json
import os
import select

from tests.support.harness import SOURCE, MachineTest
from tests.support.hosts import ask_hook, request, sandbox_works
from tests.support.terminal import Terminal

FIXTURE = SOURCE / "tests/fixtures/v1/audit.jsonl"


class RecordsTest(MachineTest):
    def setUp(self):
        super().setUp()
        self.path = self.machine.home / ".local/state/cmdcheck/audit.jsonl"

    def policy(self, text):
        return self.machine.write("../.config/cmdcheck/policy.yaml", text)

    def through_hook(self, command, **more):
        reply = ask_hook(self.machine, "claude", command, **more)
        if reply.decision == "allow":
            self.machine.run("bash", "-c", reply.command)

    def log(self, *flags):
        done = self.machine.run("cmdcheck", "log", "--json", *flags, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def replay(self, *flags, **options):
        return json.loads(self.machine.run("cmdcheck", "replay", "--json", *flags, check=True,
                                           **options).stdout)

    def test_decision_rule_outcome_and_duration(self):
        policy = self.policy("permissions:\n  deny: ['Bash(rm *)']\n")
        for command in ("ls missing", "rm file", "./build"):
            self.through_hook(command)
        ran, denied, asked = self.log()
        self.assertEqual([ran[key] for key in ("caller", "decision", "outcome", "exit")],
                         ["claude", "allow", "ran", 2])
        self.assertGreater(ran["durationMs"], 0)
        self.assertEqual((denied["rule"], denied["source"]), ("Bash(rm *)", f"{policy}:2"))
        self.assertEqual((asked["decision"], "outcome" in asked), ("ask", False))
        self.assertEqual(self.log("--decision", "deny"), [denied])
        self.assertEqual(self.log("--last", "1"), [asked])
        self.assertEqual(self.path.stat().st_mode & 0o777, 0o600)

    def test_no_content_output_or_secret(self):
        self.machine.write("file", "hunter2-output")
        for command in ("cat file", "cat > new <<E\nhunter2\nE", "echo hunter2 > other",
                        "API_TOKEN=hunter2 ./deploy", "curl https://me:hunter2@example.org",
                        "./deploy hunter2-value", "echo 'hunter2"):
            self.through_hook(command, env={"DEPLOY_KEY": "hunter2-value"})
        self.assertEqual(len(self.log()), 7)
        self.assertNotIn("hunter2", self.path.read_text())

    def test_a_saved_answer_is_kept_no_more_than_its_command(self):
        command = "unheard-of --token hunter2"
        terminal = Terminal(self.machine, "cmdcheck", "run", "-c", command)
        terminal.answer("a")
        terminal.finish()
        ask_hook(self.machine, "claude", command)
        self.assertEqual(self.log()[-1]["rule"], "unheard-of --token REDACTED")
        self.policy("audit: {keepCommands: false}\n")
        ask_hook(self.machine, "claude", command)
        self.assertEqual((self.log()[-1]["row"], self.log()[-1].get("rule")),
                         ("saved-answer", None))
        self.assertNotIn("hunter2", self.path.read_text())

    def test_a_reader_that_keeps_the_lock_holds_nothing_up(self):
        with self.machine.write(self.path, "").open() as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.through_hook("ls")
        self.assertEqual([each["outcome"] for each in self.log()], ["ran"])

    def test_a_link_or_pipe_in_its_place_is_not_written(self):
        target = self.machine.write("../target", "")
        self.path.parent.mkdir(parents=True)
        body = json.dumps(request("claude", "ls", str(self.machine.workspace), None))
        for make in (lambda path: path.symlink_to(target), os.mkfifo):
            make(self.path)
            done = self.machine.run("cmdcheck", "hook", "claude", input=body, check=True)
            self.assertIn("audit.jsonl", done.stderr)
            self.path.unlink()
        self.assertEqual(target.read_text(), "")

    def test_the_policy_moves_it_and_drops_commands(self):
        self.policy("audit: {path: ~/elsewhere/log, keepCommands: false}\n")
        self.through_hook("echo marker")
        self.assertNotIn("marker", (self.machine.home / "elsewhere/log").read_text())
        self.assertEqual([each["decision"] for each in self.log()], ["allow"])

    def test_writers_at_once_and_half_a_line(self):
        self.machine.write(self.path, '{"version":1,"event":"deci')
        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda n: ask_hook(self.machine, "claude", f"ls {n}"), range(24)))
        self.assertEqual({each["command"] for each in self.log()}, {f"ls {n}" for n in range(24)})

    def test_a_full_log_is_set_aside_and_still_read(self):
        self.machine.write(self.path, (" " * 4095 + "\n") * 8200)
        self.through_hook("ls")
        self.assertLess(os.path.getsize(self.path), 4096)
        self.assertEqual([each["outcome"] for each in self.log()], ["ran"])

    def test_a_command_cannot_write_to_the_terminal(self):
        self.through_hook("ls '\x1b[2J\u202e'")
        for subcommand in ("log", "replay"):
            done = self.machine.run("cmdcheck", subcommand, "--mode", "manual", check=True)
            self.assertIn("ls '", done.stdout)
            self.assertNotRegex(done.stdout, "[\x1b\u202e]")

    def test_replay_of_batch_lines_and_its_best_rule(self):
        commands = ["ls", "pwd", "cargo test a", "cargo test b", "cargo test c", "cat ~/.ssh/id"]
        lines = "".join(json.dumps({"command": each}) + "\r\n" for each in commands) + "oops\n"
        report = self.replay("-", input=lines)
        self.assertEqual([report[key] for key in ("commands", "skipped", "askedBefore", "saved")],
                         [6, 1, 6, 2])
        self.assertEqual([each["count"] for each in report["stillAsks"]], [3, 1])
        self.assertEqual((report["rules"][0]["rule"], report["rules"][0]["count"]),
                         ("Bash(cargo test *)", 3))
        self.policy("permissions: {allow: ['Bash(cargo test *)']}\n")
        self.assertEqual(self.replay("-", input=lines)["saved"], 5)

    def test_replay_of_the_log_uses_each_records_workspace(self):
        self.machine.write("file", "old")
        for command in ("ls", "sed -i s/old/new/ file"):
            self.through_hook(command)
        report = self.replay("--mode", "auto", cwd=self.machine.home)
        self.assertEqual([report[key] for key in ("commands", "askedBefore", "saved", "added")],
                         [2, 1, 1, 0])
        self.assertEqual(self.replay("--mode", "manual")["added"], 1)
        self.assertEqual((self.machine.workspace / "file").read_text(), "old")

    def test_replay_saves_no_question_that_the_host_wished_for(self):
        self.through_hook("echo text > new", permission_mode="default")
        report = self.replay("--mode", "auto")
        self.assertEqual((report["askedBefore"], report["saved"]), (1, 0))

    def test_each_rule_that_replay_names_saves_what_it_says(self):
        if not sandbox_works():
            self.skipTest("no sandbox here")
        commands = ["gh pr view 1", "gh pr view 2", "make a", "make a; ./other", "npm test"]
        lines = "".join(json.dumps({"command": each}) + "\n" for each in commands)
        report = self.replay("-", input=lines)
        self.assertIn(("Bash(gh pr view *)", 2),
                      [(each["rule"], each["count"]) for each in report["answers"]])
        self.assertTrue(report["rules"])
        for each in report["rules"]:
            self.policy(json.dumps({"permissions": {"allow": [each["rule"]]}}))
            self.assertGreaterEqual(self.replay("-", input=lines)["saved"], each["count"], each)

    def test_replay_names_rules_and_keeps_its_lists_short(self):
        self.policy("permissions: {ask: ['Bash(wc *)'], deny: ['Bash(id)']}\n")
        commands = ["wc a", "wc b", "id", "./x " + "é" * 50, "TOKEN=hunter2 ./deploy"]
        lines = "".join(json.dumps({"command": each}) + "\n" for each in commands) + "{\n" * 9
        done = self.machine.run("cmdcheck", "replay", "-", input=lines, check=True)
        self.assertRegex(done.stdout,
                         r"(?s)saves 0 of 5.*9 lines were skipped.* 2  ask-rule: Bash\(wc")
        self.assertIn("é...\n", done.stdout)
        self.assertNotIn("hunter2", done.stdout)
        self.assertEqual(done.stderr.count("skipped"), 5)
        self.assertEqual(len(self.replay("-", "--top", "1", input=lines)["stillAsks"]), 1)

    def test_replay_shows_progress_on_a_terminal(self):
        fifo = self.machine.base / "fifo"
        os.mkfifo(fifo)
        terminal = Terminal(self.machine, "cmdcheck", "replay", fifo)
        with open(fifo, "w", buffering=1) as lines:
            while not select.select([terminal.master], [], [], 0.05)[0]:
                lines.write('{"command": "ls"}\n')
            terminal.read()
            self.assertRegex(terminal.unread, rb"replayed \d+ commands\r")
        self.assertEqual(terminal.finish()[0], 0)

    def test_a_time_out_is_recorded(self):
        if not sandbox_works():
            self.skipTest("no sandbox here")
        self.policy("{mode: auto, sandbox: {limits: {timeout: 1}}}")
        self.through_hook("sleep 600")
        self.assertEqual([(each["outcome"], each["exit"]) for each in self.log()],
                         [("timed-out", 124)])

    def test_a_version_1_log_opens(self):
        self.assertEqual([(each["command"], each["decision"], each.get("outcome"))
                          for each in self.log(FIXTURE)],
                         [("git status", "allow", "ran"), ("make test", "sandbox", "ran"),
                          ("git push --force", "deny", None),
                          ("cat > notes <<E\nREDACTED\nE", "ask", None)])
        report = self.replay(FIXTURE)
        self.assertEqual((report["commands"], report["redacted"], report["skipped"]), (4, 1, 0))
        self.policy("mode: [")
        self.assertRegex(self.machine.run("cmdcheck", "log", FIXTURE, check=True).stdout,
                         r"deny .* git push --force  \[Bash\(git push --force\) at .*:2\]\n")

    def test_other_files_get_a_clear_error(self):
        later = self.machine.write("later",
                                   FIXTURE.read_text().replace('"version":1', '"version":2'))
        for subcommand in ("log", "replay"):
            for path, message in ((later, "version 2"), ("missing", "No such file"),
                                  (self.machine.write("text", "hello\n"), "text:1")):
                done = self.machine.run("cmdcheck", subcommand, path)
                self.assertEqual(done.returncode, 65)
                self.assertIn(message, done.stderr)
