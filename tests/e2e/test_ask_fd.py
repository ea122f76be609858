"""A host with its own cards: cmdcheck run --ask-fd."""

import json
import os
import socket
import subprocess

from tests.support import island
from tests.support.card_host import CardHost, offered
from tests.support.harness import MachineTest, needs
from tests.support.terminal import Terminal, require_sandbox, serve

setUpModule = island.enter

UNPROVEN = "perl -e 'open F, q(>>made)'"


class HostTest(MachineTest):
    def setUp(self):
        super().setUp()
        require_sandbox(self.machine)
        self.made = self.machine.workspace / "made"

    def policy(self, text):
        self.machine.write("../.config/cmdcheck/policy.yaml", text)

    def say(self, name, command, *flags):
        host = CardHost(self, command, *flags)
        return host.answer(name), host.finish()

    def rows(self, commands, *flags):
        return [each["row"] for each in self.machine.answers(commands, *flags)]

    def records(self):
        log = self.machine.home / ".local/state/cmdcheck/audit.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()]


class Commands(HostTest):
    def test_a_plain_yes_runs_it_and_is_recorded(self):
        self.machine.write("made", "")
        host = CardHost(self, "rm made")
        question = host.read()
        self.assertEqual([question[key] for key in ("version", "id", "kind", "command", "cwd")],
                         [1, 1, "command", "rm made", str(self.machine.workspace)])
        self.assertTrue(self.made.exists())
        host.send({"id": 1, "allow": True})
        result = host.finish()
        self.assertFalse(self.made.exists())
        self.assertEqual([result[key] for key in ("outcome", "exit", "answer", "sandboxed")],
                         ["ran", 0, "once", True])
        self.assertEqual(result["policyHash"], question["check"]["policyHash"])
        self.assertEqual([(each["id"], each.get("answer")) for each in self.records()],
                         [(result["auditId"], None), (result["auditId"], "once")])

    def test_the_result_tells_a_refusal_from_the_commands_own_status(self):
        self.policy("permissions: {deny: [{rule: Bash(frob), message: Use make}]}")
        for command, flags, outcome, status in (
                ("exit 2", (), "ran", 2), ("frob", (), "denied", 2),
                ("sleep 600", ("--timeout", 1), "timed-out", 124)):
            result = CardHost(self, command, *flags).finish()
            self.assertEqual((result["outcome"], result["exit"], "Use make" in result["reason"]),
                             (outcome, status, command == "frob"))
        self.assertEqual(self.say("no", UNPROVEN)[1]["outcome"], "declined")
        self.policy("mode: [")
        result = CardHost(self, "ls").finish()
        self.assertEqual((result["outcome"], result["exit"]), ("not-started", 65))
        self.assertIn("policy.yaml", result["reason"])

    def test_each_answer_lasts_as_it_says(self):
        commands = ["frob build a", "frob build b", "make", "npm install"]
        for name, rows in (("once", ["otherwise"] * 4), ("chat", ["chat"] * 4),
                           ("exact", ["saved-answer"] + ["otherwise"] * 3),
                           ("prefix", ["saved-answer"] * 2 + ["otherwise"] * 2),
                           ("auto", ["auto"] * 3 + ["otherwise"]),
                           ("trust", ["auto"] * 3 + ["install"])):
            with self.subTest(name):
                question, result = self.say(name, commands[0], "--chat", "c")
                self.assertEqual(offered(question),
                                 ["once", "chat", "exact", "prefix", "auto", "trust", "no"])
                self.assertEqual((result["answer"], result["exit"]), (name, 127))
                self.assertEqual(self.rows(commands, "--chat", "c"), rows)
                self.machine.run("cmdcheck", "rules", "--chat", "c", "clear", check=True)

    def test_an_ask_rule_shows_its_message_and_takes_no_lasting_answer(self):
        self.policy("permissions: {ask: [{rule: Bash(perl *), message: Ask Ada first}]}")
        question, result = self.say("exact", UNPROVEN)
        self.assertEqual(offered(question), ["once", "no"])
        self.assertIn("Ask Ada first", question["text"])
        self.assertIn("Ask Ada first", question["reason"])
        self.assertEqual((result["outcome"], self.made.exists()), ("declined", False))

    def test_a_yes_to_git_add_leaves_the_secrets_out(self):
        self.machine.write(".env", "TOKEN=abcdef123456\n")
        self.machine.write("a.txt", "a\n")
        question, _ = self.say("once", "git add -A")
        self.assertIn("without the files that hold secrets", question["choices"][0]["label"])
        self.assertEqual(self.machine.run("git", "ls-files").stdout, "a.txt\n")
        self.say("once", "git add .env")
        self.assertEqual(self.machine.run("git", "ls-files").stdout, ".env\na.txt\n")

    def test_the_explanation_stays_text_and_apart(self):
        words = "It is safe\n  | ls\x1b[2J $(touch made) " + "é" * 2000
        question, _ = self.say("no", UNPROVEN, "--explanation", words)
        self.assertEqual((question["explanation"], question["command"]), (words, UNPROVEN))
        terminal = Terminal(self.machine, "cmdcheck", "run", "--explanation", words, "-c", UNPROVEN)
        for text in (question["text"], terminal.answer("n")):
            self.assertRegex(text,
                             r"The agent says \(not checked\): It is safe.*é\.\.\.\n\n  \| perl")
            self.assertEqual((text.count("\n  | ls"), text.count("\x1b")), (0, 0))
            self.assertLess(text.count("é"), 300)
        terminal.finish()
        self.assertFalse(self.made.exists())

    def test_a_yes_does_not_outlive_the_policy_that_asked(self):
        host = CardHost(self, UNPROVEN)
        host.read()
        self.policy("permissions: {deny: [Bash(perl *)]}")
        host.send({"id": 1, "allow": True})
        self.assertEqual((host.finish()["outcome"], self.made.exists()), ("denied", False))

    def test_a_session_runs_in_steps_and_gives_its_folder(self):
        self.machine.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
        self.machine.write("sub/file", "")
        flags = ("--mode", "auto", "--session", "s")
        result = CardHost(self, "cd sub && export NOTE=first", *flags).finish()
        self.assertEqual(result["cwd"], f"{self.machine.workspace}/sub")
        question, later = self.say("once", f'{UNPROVEN} && git add made && git commit -qm "$NOTE"',
                                   *flags)
        self.assertTrue(question["command"].startswith("export NOTE=first; "))
        self.assertEqual((later["exit"], later["cwd"]), (0, result["cwd"]))
        self.assertEqual(self.machine.run("git", "show", "--format=%s", "--name-only").stdout,
                         "first\n\nsub/made\n")
        self.assertEqual(CardHost(self, 'test "$NOTE" = first', *flags).finish()["exit"], 0)

    def test_two_pipes(self):
        (questions, out), (into, answers) = os.pipe(), os.pipe()
        os.write(answers, b'\xef\xbb\xbf{"id": 1, "allow": true}\r\n')
        done = self.machine.run("cmdcheck", "run", "--ask-fd", f"{out},{into}", "-c", UNPROVEN,
                                pass_fds=[out, into])
        for each in (out, into, answers):
            os.close(each)
        with open(questions) as lines:
            self.assertEqual([json.loads(line)["kind"] for line in lines], ["command", "result"])
        self.assertEqual((done.returncode, self.made.exists()), (0, True))


class Refusals(HostTest):
    def test_whatever_is_not_a_clear_yes_is_a_no(self):
        for line in (b'{"id": 1, "allow": false}\n', b"yes\n", b"[]\n", b'{"id": 1}\n',
                     b'{"allow": true}\n', b'{"id": 2, "allow": true}\n',
                     b'{"id": 1, "allow": "true"}\n', b'{"id": 1, "allow": 1}\n',
                     b'{"id": 1, "allow": false, "allow": true}\n',
                     b'{"id": 1, "allow": false, "answer": "once"}\n',
                     b'{"id": 1, "allow": true, "answer": "no"}\n',
                     b'{"id": 1, "answer": "chat"}\n', b'{"id": 1, "allow": true}\0\n',
                     b'{"id": 1, "allow": true}', b" " * 70000, b""):
            with self.subTest(line[:60]):
                host = CardHost(self, UNPROVEN)
                host.read()
                host.send(line)
                host.socket.shutdown(socket.SHUT_WR)
                self.assertEqual((host.finish()["outcome"], self.made.exists()),
                                 ("declined", False))

    def test_a_host_that_has_gone(self):
        host = CardHost(self, UNPROVEN)
        host.close()
        self.assertEqual((host.process.wait(120), self.made.exists()), (1, False))
        self.assertEqual(self.records()[-1]["outcome"], "declined")

    def test_no_answer_in_time(self):
        host = CardHost(self, UNPROVEN, "--ask-timeout", 1)
        self.assertEqual([host.read()["kind"], host.read()["kind"]], ["command", "withdrawn"])
        self.assertEqual((host.finish()["outcome"], self.made.exists()), ("declined", False))

    def test_no_command_gets_the_descriptor(self):
        command = "perl -e 'print grep { -S } glob q(/dev/fd/*)'; echo x 2>/dev/null >&@FD@"
        for mode, sandboxed in (("auto", True), ("full", False)):
            host = CardHost(self, command, "--mode", mode, "--session", "s")
            result = host.finish()
            self.assertEqual((result["exit"], result["sandboxed"], host.output()),
                             (1, sandboxed, ""))

    def test_wrong_descriptors_are_named(self):
        for words, text in (("--ask-fd 0", "standard stream"), ("--ask-fd 3 3>&1", "standard"),
                            ("--ask-fd 9", "not open"), ("--ask-fd 3x", "number"),
                            ("--ask-fd 3 3>../out", "can't be read"),
                            ("--ask-timeout 3", "needs --ask-fd")):
            done = self.machine.run("sh", "-c", f"cmdcheck run -c 'touch made' {words}",
                                    stdin=subprocess.DEVNULL)
            self.assertEqual((done.returncode, text in done.stderr), (64, True), done.stderr)
        self.assertFalse(self.made.exists())


class Retries(HostTest):
    def test_a_retry_counts_once_or_for_the_chat(self):
        self.machine.write("../results/old", "")
        self.machine.write("save", "#!/bin/sh\ntouch ~/results/$1\n").chmod(0o755)
        flags = ("--mode", "auto", "--chat", "c")
        for name, retried in (("no", False), ("once", True), ("chat", True)):
            question, result = self.say(name, f"./save {name}", *flags)
            self.assertEqual((question["kind"], offered(question)),
                             ("retry", ["chat", "once", "exact", "no"]))
            self.assertEqual(question["check"]["profile"]["grants"],
                             [{"kind": "write", "path": f"{self.machine.home}/results"}])
            self.assertEqual((result["retried"], "stoppedBy" in result, result["exit"],
                              (self.machine.home / "results" / name).exists()),
                             (retried, not retried, 1 - retried, retried))
        self.assertEqual(CardHost(self, "./save later", *flags).finish()["exit"], 0)


@needs("curl")
class Websites(HostTest):
    def setUp(self):
        super().setUp()
        self.port = serve(self, {"/": b"page"}, island.PUBLIC)
        self.policy("{mode: auto, sandbox: {network: {mode: allowlist}}}")
        self.machine.write("fetch", "#!/bin/sh\nfor name; do "
                           f"curl -fs http://$name:{self.port}/; done; true\n").chmod(0o755)

    def test_each_answer(self):
        for name, output in (("no", ""), ("once", "page"), ("chat", "page")):
            host = CardHost(self, "./fetch web.test", "--chat", "c")
            question = host.answer(name)
            host.finish()
            self.assertEqual([question[key] for key in ("kind", "host", "port", "command")],
                             ["network", "web.test", self.port, "./fetch web.test"])
            self.assertEqual(host.output().count("page"), output.count("page"))
        self.assertEqual(CardHost(self, "./fetch web.test", "--chat", "c").finish()["exit"], 0)
        self.assertEqual(offered(self.say("exact", "./fetch web.test")[0]), ["once", "exact", "no"])
        self.assertEqual(CardHost(self, "./fetch web.test").finish()["exit"], 0)

    def test_a_late_yes_does_not_answer_the_next_question(self):
        host = CardHost(self, "./fetch web.test other.test", "--ask-timeout", 3)
        self.assertEqual([(line["kind"], line["id"]) for line in (host.read() for _ in range(3))],
                         [("network", 1), ("withdrawn", 1), ("network", 2)])
        host.send({"id": 1, "answer": "exact"})
        self.assertEqual(host.read()["kind"], "withdrawn")
        host.finish()
        self.assertNotIn("page", host.output())
        self.assertEqual(self.machine.run("cmdcheck", "rules").stdout, "No saved answers.\n")

    def test_the_host_can_end_the_command_while_a_card_is_open(self):
        self.machine.write("wait", "#!/bin/sh\n./fetch web.test; sleep 600\n").chmod(0o755)
        host = CardHost(self, "./wait")
        host.read()
        host.process.terminate()
        self.assertEqual((host.read()["kind"], host.finish()["exit"]), ("withdrawn", 143))


class Automatic(HostTest):
    def test_it_lifts_manual_for_this_folder_until_it_is_revoked(self):
        self.policy("mode: manual")
        terminal = Terminal(self.machine, "cmdcheck", "run", "-c", UNPROVEN)
        self.assertIn("automatic in the sandbox for this folder from now on", terminal.answer("s"))
        self.assertEqual(terminal.finish()[0], 0)
        self.assertEqual(self.rows(["make", "touch ~/x"]), ["auto", "otherwise"])
        other = self.machine.write("../other/file", "").parent
        self.assertEqual(self.rows(["make"], "--cwd", other), ["otherwise"])
        self.machine.run("cmdcheck", "trust", "--revoke", check=True)
        self.assertEqual(self.rows(["make"]), ["otherwise"])

    def test_a_stricter_mode_chosen_later_holds(self):
        self.say("auto", UNPROVEN)
        self.policy("mode: manual")
        self.assertEqual(self.rows(["make"]), ["otherwise"])

    def test_it_stays_within_a_managed_layer(self):
        for text in ("mode: smart", "maxMode: smart", "locked: [mode]",
                     "commands: {automatic: false}"):
            flags = ("--managed", self.machine.write("../managed.yaml", text))
            question, result = self.say("auto", UNPROVEN, *flags)
            self.assertEqual(({"auto", "trust"} & set(offered(question)), result["outcome"]),
                             (set(), "declined"), text)
            self.say("auto", "perl -e 1")
            self.assertEqual(self.rows(["make"], *flags), ["otherwise"], text)
            self.machine.run("cmdcheck", "rules", "clear", check=True)
        flags = ("--managed", self.machine.write("../managed.yaml", "maxMode: auto"))
        self.say("auto", UNPROVEN, *flags)
        self.assertEqual(self.rows(["make"], *flags), ["auto"])

    def test_trust_promises_no_installs_that_are_ruled_out(self):
        for text in ("commands: {packageInstalls: false}", "commands: {offline: true}"):
            flags = ("--managed", self.machine.write("../managed.yaml", text))
            question, _ = self.say("no", UNPROVEN, *flags)
            self.assertEqual({"auto", "trust"} & set(offered(question)), {"auto"}, text)

    def test_it_is_not_offered_where_it_would_not_help(self):
        self.assertNotIn("auto", offered(self.say("no", "touch ~/outside")[0]))
        self.assertNotIn("auto", offered(self.say("no", UNPROVEN, "--mode", "smart")[0]))
