"""cmdcheck run on a terminal, and the stores behind `rules` and `trust`."""

import hashlib
import json
import shutil
import socket
import subprocess
import time
import urllib.request

from tests.support import island
from tests.support.harness import BIN, SOURCE, MachineTest, needs
from tests.support.terminal import Terminal, require_sandbox, serve

setUpModule = island.enter

UNPROVEN = "perl -e 'open F, q(>>made)'"


class RunTest(MachineTest):
    def setUp(self):
        super().setUp()
        require_sandbox(self.machine)
        self.made = self.machine.workspace / "made"
        key = hashlib.sha256(bytes(self.machine.workspace)).hexdigest()[:32]
        self.state = self.machine.home / ".local/state/cmdcheck/projects" / key

    def policy(self, text):
        self.machine.write("../.config/cmdcheck/policy.yaml", text)

    def terminal(self, command, *flags):
        return Terminal(self.machine, "cmdcheck", "run", *flags, "-c", command)

    def say(self, key, command, *flags, status=0):
        terminal = self.terminal(command, *flags)
        card = terminal.answer(key)
        done = terminal.finish()
        self.assertEqual(done[0], status, done[1])
        return card

    def unattended(self, command, *flags):
        return self.machine.run("cmdcheck", "run", *flags, "-c", command, stdin=subprocess.DEVNULL)

    def decisions(self, commands, *flags):
        return [each["decision"] for each in self.machine.answers(commands, *flags)]

    def saved(self, *flags):
        return json.loads(self.machine.run("cmdcheck", "rules", "--json", *flags,
                                           check=True).stdout)["answers"]


class Flow(RunTest):
    def test_what_is_allowed_runs_and_passes_its_status_on(self):
        self.assertEqual(self.unattended("echo hi; mkdir made").stdout, "hi\n")
        self.assertTrue(self.made.is_dir())
        self.assertEqual(self.unattended("perl -e 'exit 7'", "--mode", "auto").returncode, 7)

    def test_without_a_terminal_it_refuses(self):
        for flags, status in (((), 1), (("--mode", "plan"), 2)):
            done = self.unattended(UNPROVEN, *flags)
            self.assertEqual((done.returncode, "not run" in done.stderr), (status, True))
        self.assertFalse(self.made.exists())

    def test_the_card_and_no(self):
        for typed in ("n\n", "\n", "\x03", "\x04"):
            terminal = self.terminal(UNPROVEN + " # \x1b[2K")
            card = terminal.card()
            terminal.type(typed)
            self.assertEqual(terminal.finish()[0], 1)
        self.assertIn(f"| {UNPROVEN} # \\x1b[2K\n", card)
        self.assertIn("sandbox on (workspace writable), network off", card)
        self.assertFalse(self.made.exists())

    def test_ctrl_c_ends_the_command_and_its_outcome_is_still_logged(self):
        times = 20  # the key's signal races with polrun's exit
        for _ in range(times):
            terminal = self.terminal("echo ready; sleep 600")
            terminal.await_text("ready")
            terminal.type("\x03")
            self.assertEqual(terminal.finish()[0], 130)
        log = (self.machine.home / ".local/state/cmdcheck/audit.jsonl").read_text()
        self.assertEqual([json.loads(line)["event"] for line in log.splitlines()],
                         ["decision", "outcome"] * times)

    def test_ctrl_c_stops_a_calling_script(self):
        script = "cmdcheck run -c 'echo ready; sleep 600' </dev/null; echo next"
        for policy in ("", "sandbox: {enabled: false}"):
            self.policy(policy)
            terminal = Terminal(self.machine, "bash", "-c", script)
            terminal.await_text("ready")
            terminal.type("\x03")
            self.assertNotIn("next", terminal.finish()[1])
        log = (self.machine.home / ".local/state/cmdcheck/audit.jsonl").read_text()
        self.assertEqual(log.count('"event":"outcome"'), 2)

    def test_once_runs_inside_the_walls_and_saves_nothing(self):
        self.say("y", UNPROVEN + "; perl -e 'open F, q(>../escaped)'")
        self.assertEqual((self.made.exists(), (self.machine.home / "escaped").exists()),
                         (True, False))
        self.assertEqual(self.saved(), [])

    def test_the_time_out_holds_inside_and_outside_the_sandbox(self):
        for mode in ("auto", "full"):
            done = self.unattended("perl -e 'sleep 200' | cat", "--mode", mode, "--timeout", "1")
            self.assertEqual(done.returncode, 124)

    def test_one_retry_with_more(self):
        terminal = self.terminal("perl -e 'open F, q(>../wanted) or die $!'", "--mode", "auto")
        self.assertIn("sandbox off", terminal.answer("y"))
        self.assertEqual(terminal.finish()[0], 0)
        self.assertTrue((self.machine.home / "wanted").exists())

    @needs("curl")
    def test_a_retry_with_the_network_stays_in_the_sandbox(self):
        port = serve(self, {"/": b"page"}, island.PUBLIC)
        self.machine.write("fetch",
                           f"#!/bin/sh\ncurl -fsSo made http://web.test:{port}/\n").chmod(0o755)
        terminal = self.terminal("./fetch", "--mode", "auto")
        self.assertIn("sandbox on (workspace writable), network on", terminal.answer("a"))
        self.assertEqual((terminal.finish()[0], self.made.read_text()), (0, "page"))
        self.assertEqual(self.unattended("./fetch", "--mode", "auto").returncode, 0)

    def test_only_an_offered_answer_counts(self):
        terminal = self.terminal(UNPROVEN)
        for typed in ("c", "yep", " YES"):
            self.assertFalse(self.made.exists())
            terminal.answer(typed)
        self.assertEqual((terminal.finish()[0], self.made.exists()), (0, True))

    def test_no_retry_for_an_ordinary_failure_or_where_leaving_is_ruled_out(self):
        self.assertEqual(self.terminal("perl -e 'exit 3'", "--mode", "auto").finish()[0], 3)
        self.policy("{mode: auto, sandbox: {allowUnsandboxedCommands: false}}")
        self.assertNotIn("Retry",
                         self.terminal("perl -e 'open F, q(>../wanted) or die $!'").finish()[1])

    def test_a_changed_policy_is_compiled_by_itself(self):
        for policy, made in (("{mode: auto, sandbox: {filesystem: {workspace: read-only}}}", False),
                             ("mode: auto", True)):
            self.policy(policy)
            self.assertEqual(self.unattended(UNPROVEN).returncode, 0)
            self.assertEqual(self.made.exists(), made)

    def test_git_commits_in_the_sandbox(self):
        self.machine.write("a.txt", "a\n")
        self.machine.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
        done = self.unattended("git add a.txt && git commit -qm first", "--mode", "auto")
        self.assertEqual(self.machine.run("git", "log", "--format=%s").stdout, "first\n",
                         done.stderr)

    def test_a_server_can_be_opened_from_outside(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.machine.write("page", "served")
        terminal = self.terminal(f"python3 -u -m http.server -b 127.0.0.1 {port}", "--server",
                                 "--mode", "auto")
        terminal.await_text("Serving")
        try:
            self.assertEqual(urllib.request.urlopen(f"http://127.0.0.1:{port}/page").read(),
                             b"served")
        finally:
            terminal.process.terminate()
        self.assertEqual(terminal.finish()[0], 143)

    @needs("curl")
    def test_a_yes_grants_the_network_to_that_command(self):
        port = serve(self, {"/": b"page"}, island.PUBLIC)
        card = self.say("y", f"curl -so made http://web.test:{port}/")
        self.assertIn("sandbox on (workspace writable), network on", card)
        self.assertEqual(self.made.read_text(), "page")

    @needs("curl")
    def test_a_new_website_asks(self):
        port = serve(self, {"/": b"page"}, island.PUBLIC)
        self.policy("{mode: auto, sandbox: {network: {mode: allowlist}}}")
        self.machine.write("fetch",
                           f"#!/bin/sh\ncurl -fso made http://web.test:{port}/\n").chmod(0o755)
        self.assertIn(f"reach web.test:{port}?", self.say("n", "./fetch", status=22))
        self.assertEqual(self.unattended("./fetch").returncode, 22)
        self.say("a", "./fetch")
        self.made.unlink()
        self.assertEqual(self.unattended("./fetch").returncode, 0)
        self.assertEqual(self.made.read_text(), "page")


class SavedAnswers(RunTest):
    def test_exactly_this_in_this_folder(self):
        self.say("a", UNPROVEN)
        (self.machine.workspace / "sub").mkdir()
        self.assertEqual(self.decisions([UNPROVEN, UNPROVEN + " x"]), ["sandbox", "ask"])
        self.assertEqual(self.decisions([UNPROVEN], "--cwd", "sub"), ["ask"])
        self.assertRegex(self.machine.answer(UNPROVEN)["reasons"][0]["source"], r"answers\.json:2$")
        self.policy("commands: {automatic: false}")
        self.assertEqual(self.decisions([UNPROVEN]), ["ask"])
        self.machine.run("cmdcheck", "rules", "remove", self.saved()[0]["id"], check=True)
        self.assertEqual(self.saved(), [])

    def test_a_prefix_keeps_its_profile_and_no_more(self):
        self.assertIn("Bash(frob build *)", self.say("p", "frob build a", status=127))
        self.assertEqual(self.decisions(["frob build b | tail", "frob clean", "frob build; make",
                                         "frob build > ~/x"]),
                         ["sandbox", "ask", "ask", "ask"])

    def test_a_prefix_stays_in_its_project(self):
        self.say("p", "frob build", status=127)
        (self.machine.home / "other").mkdir()
        self.assertEqual(self.decisions(["mkdir -p a && cd a && frob build",
                                         "cd ../other && frob build"]), ["sandbox", "ask"])

    def test_a_prefix_that_logs_in_covers_only_its_plain_use(self):
        self.machine.run("git", "remote", "add", "origin", "https://web.test:1/r.git")
        card = self.say("p", "git push origin", status=128)
        self.assertIn("the allowed websites and web.test", card)
        self.assertEqual(self.decisions(["git push origin main", "git push --receive-pack=./tool .",
                                         "git push -f", "git push; make"]),
                         ["sandbox", "ask", "ask", "ask"])
        self.assertNotIn("starts with this", self.say("n", "cat ~/.ssh/id_rsa", status=1))

    def test_a_saved_network_is_kept_and_a_new_need_asks(self):
        self.say("p", "cargo search --frob 2>/dev/null || true")
        self.say("p", "frob build", status=127)
        answers = self.machine.answers(["cargo search", "cargo search && frob build"])
        self.assertEqual([(each["decision"], each["profile"]["network"]) for each in answers],
                         [("sandbox", "open"), ("ask", "open")])

    def test_the_list_for_a_person(self):
        self.assertEqual(self.machine.run("cmdcheck", "rules").stdout, "No saved answers.\n")
        self.say("a", UNPROVEN + " # \x1b")
        self.say("c", "perl -e 1", "--chat", "one")
        text = self.machine.run("cmdcheck", "rules", "--chat", "one").stdout
        self.assertRegex(text,
                         r"exact +perl .* # \\x1b\n +sandbox on .*/proj\n.*everything .*this chat")
        self.policy("commands: {automatic: false}")
        self.assertIn("None of them counts", self.machine.run("cmdcheck", "rules").stdout)

    def test_a_full_disk_leaves_the_stores_as_they_were(self):
        self.say("a", UNPROVEN)
        self.machine.run("cmdcheck", "trust", check=True)
        before = {file.name: file.read_bytes() for file in self.state.iterdir()}
        full = ["sh", "-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh", "cmdcheck"]
        terminal = Terminal(self.machine, *full, "run", "-c", "perl -e 1")
        terminal.answer("a")
        self.assertIn("not saved, so this counts once", terminal.finish()[1])
        self.assertEqual(self.machine.run(*full, "trust", "--read-only").returncode, 65)
        self.assertEqual({file.name: file.read_bytes() for file in self.state.iterdir()}, before)

    def test_a_saved_way_out_holds_only_while_the_policy_has_one(self):
        self.say("a", "touch ~/outside")
        answer = self.machine.answer("touch ~/outside")
        self.assertEqual((answer["decision"], answer["profile"]["grants"]),
                         ("sandbox", [{"kind": "write", "path": f"{self.machine.home}/outside"}]))
        self.policy("sandbox: {allowUnsandboxedCommands: false}")
        self.assertEqual(self.decisions(["touch ~/outside"]), ["deny"])

    def test_a_chat_s_grant_and_its_limits(self):
        self.policy("permissions: {ask: [Bash(frob *)]}")
        self.say("c", UNPROVEN, "--chat", "one")
        self.assertEqual(self.decisions(["make", "rm made", "frob", "touch ~/x"], "--chat", "one"),
                         ["sandbox", "sandbox", "ask", "ask"])
        self.assertEqual(self.decisions(["make"], "--chat", "two") + self.decisions(["make"]),
                         ["ask", "ask"])
        self.assertNotIn("always", self.say("n", "frob", "--chat", "one", status=1))
        self.machine.run("cmdcheck", "rules", "--chat", "one", "end-chat", check=True)
        self.assertEqual(self.decisions(["make"], "--chat", "one"), ["ask"])

    def test_a_change_of_policy_ends_a_chat_s_grant_for_good(self):
        self.say("c", UNPROVEN, "--chat", "one")
        for policy in ("permissions: {deny: [Bash(frob)]}", "{}"):
            self.policy(policy)
            self.assertEqual(self.decisions(["make"], "--chat", "one"), ["ask"])

    def test_trusting_the_project_is_offered_once(self):
        self.assertIn("trust this project", self.say("n", UNPROVEN, status=1))
        self.assertNotIn("trust this project", self.say("n", UNPROVEN, status=1))
        shutil.rmtree(self.state)
        self.say("t", UNPROVEN)
        self.assertEqual([each["row"] for each in self.machine.answers(["make", "npm install"])],
                         ["auto", "install"])
        self.machine.run("cmdcheck", "trust", "--revoke", check=True)
        self.assertEqual(self.decisions(["make"]), ["ask"])

    def test_writers_at_once_lose_nothing_even_when_some_are_killed(self):
        terminals = [self.terminal(f"perl -e {number}") for number in range(12)]
        for terminal in terminals:
            terminal.card()
        for number, terminal in enumerate(terminals):
            terminal.type("a\n")
            if number % 3 == 0:
                time.sleep(number / 4000)
                terminal.process.kill()
        for terminal in terminals:
            terminal.finish()
        self.assertLessEqual({f"perl -e {number}" for number in range(12) if number % 3},
                             {each["text"] for each in self.saved()})

    def test_no_proven_or_sandboxed_command_writes_a_store(self):
        self.say("a", UNPROVEN)
        store = self.state / "answers.json"
        before = store.read_text()
        self.policy("{mode: auto, sandbox: {filesystem: {allowWrite: [~/.local]}}}")
        self.assertEqual(self.decisions([f"echo > {store}", f"touch {self.state}/trust.json"]),
                         ["ask", "ask"])
        self.machine.write("try", f"#!/bin/sh\ntouch ran; echo > {store}; "
                           "cmdcheck rules clear; cmdcheck trust\n").chmod(0o755)
        self.unattended("./try")
        self.assertTrue((self.machine.workspace / "ran").exists())
        self.assertEqual((store.read_text(), (self.state / "trust.json").exists()), (before, False))

    def test_a_damaged_store_is_an_error_until_it_is_cleared(self):
        for text in ('{"version": 1, "answers": [', '{"version": 2}', "[]",
                     '{"version": 1, "answers": [{"kind": "all"}]}',
                     '{"version": 1, "answers": [{"kind": "exact", "network": 1}]}'):
            self.machine.write(self.state / "answers.json", text)
            done = self.machine.run("cmdcheck", "-c", "ls")
            self.assertEqual((done.returncode, "rules clear" in done.stderr), (65, True))
        self.machine.run("cmdcheck", "rules", "clear", check=True)
        self.assertEqual(self.decisions(["ls"]), ["allow"])

    def test_version_1_stores_open(self):
        for name in ("answers.json", "trust.json"):
            self.machine.write(self.state / name,
                               self.machine.fill((SOURCE / "tests/fixtures/v1" / name).read_text()))
        self.machine.write(".cmdcheck/policy.yaml", "permissions: {deny: [Bash(frob)]}\n")
        self.assertEqual([each["kind"] for each in self.saved()],
                         ["exact", "prefix", "website", "project"])
        answers = self.machine.answers(["touch ~/outside", "cargo fetch", "make", "frob"])
        self.assertEqual([(each["row"], each["profile"]["network"]) for each in answers],
                         [("saved-answer", "open"), ("saved-answer", "open"), ("auto", "off"),
                          ("deny-rule", "off")])


class Trust(RunTest):
    def trust(self, *flags):
        return self.machine.run("cmdcheck", "trust", *flags)

    def test_the_project_s_policy_is_pinned_by_content(self):
        policy = self.machine.write(".cmdcheck/policy.yaml", "mode: auto\n")
        self.assertEqual(self.decisions(["make"]), ["ask"])
        self.assertIn("| mode: auto", self.trust().stdout)
        self.assertEqual(self.unattended(UNPROVEN).returncode, 0)
        policy.write_text("mode: full\n")
        self.assertEqual(self.decisions(["make"]), ["ask"])
        policy.write_text("mode: [\n")
        self.assertEqual(self.trust().returncode, 65)

    def test_require_trust_and_read_only(self):
        self.policy("{mode: full, commands: {requireTrust: true}}")
        self.assertEqual(self.decisions(["ls"]), ["deny"])
        self.trust("--read-only")
        self.assertIn(f"read-only  {self.machine.workspace}", self.trust("--list").stdout)
        self.assertEqual(self.unattended(UNPROVEN + "; touch made; echo ran").stdout, "ran\n")
        self.assertFalse(self.made.exists())
        self.assertEqual(json.loads(self.trust("--list", "--json").stdout)["folders"][0]["level"],
                         "read-only")
        self.trust("--revoke")
        self.assertEqual(self.decisions(["ls"]), ["deny"])


class Edges(RunTest):
    def test_wrong_usage_is_named(self):
        for words, status, text in (
                *((["run", "--timeout", each, "-c", "ls"], 64, "--timeout")
                  for each in ("0", "1x", "99999999999")),
                *((["hook", "claude", "--deadline", each], 64, "--deadline")
                  for each in ("1x", "99999999")),
                (["--cwd", "/dev/null", "-c", "ls"], 65, "not a folder"),
                (["-x"], 64, "-x"), (["rules", "remove", "absent"], 65, "absent"),
                (["trust", "absent"], 65, "absent")):
            done = self.machine.run("cmdcheck", *words, stdin=subprocess.DEVNULL)
            with self.subTest(words):
                self.assertEqual((done.returncode, text in done.stderr), (status, True), done)

    def test_a_log_that_cant_be_written_is_said_once(self):
        self.policy(f"audit: {{path: {self.machine.base}}}")
        done = self.unattended("ls")
        self.assertEqual((done.returncode, done.stderr.count(str(self.machine.base))), (0, 1))

    def test_a_declined_retry_keeps_the_status(self):
        self.machine.write("try", "#!/bin/sh\ntouch ~/a ~/b; exit 7\n").chmod(0o755)
        self.assertIn("Retry", self.say("no", "./try", "--mode", "auto", status=7))
        self.assertFalse((self.machine.home / "a").exists())

    def test_no_answer_is_a_no(self):
        for typed in ("\n", "\x04"):
            terminal = self.terminal(UNPROVEN)
            terminal.card()
            terminal.type(typed)
            self.assertEqual((terminal.finish()[0], self.made.exists()), (1, False))

    def test_only_answers_that_would_count_are_offered(self):
        for managed, absent in (("mode: manual", "always"), ("mode: smart", "trust this"),
                                ("locked: [mode]", "trust this"),
                                ("locked: [permissions.allow]", "always"),
                                ("commands: {automatic: false}", "always")):
            file = self.machine.write("../managed.yaml", managed)
            self.assertNotIn(absent, self.say("n", UNPROVEN, "--managed", file, status=1))
        self.assertNotIn("always", self.say("n", '"$(cat name)"', status=1))

    def test_an_answer_in_invalid_text_is_not_saved(self):
        folder = self.machine.write("\udcff/file", "").parent
        terminal = self.terminal(UNPROVEN, "--cwd", folder)
        terminal.answer("a")
        self.assertIn("valid UTF-8", terminal.finish()[1])

    def test_a_time_out_outside_the_sandbox(self):
        terminal = self.terminal("trap '' TERM; sleep 600", "--mode", "full", "--timeout", "1")
        self.assertEqual(terminal.finish()[0], 124)
        self.assertEqual(self.unattended("kill -9 $$", "--mode", "full").returncode, 137)

    def test_without_a_workspace_only_proofs_run(self):
        options = {"cwd": self.machine.home, "stdin": subprocess.DEVNULL}
        flags = ["cmdcheck", "run", "--mode", "auto", "-c"]
        self.assertEqual(self.machine.run(*flags, "echo a", **options).stdout, "a\n")
        self.assertEqual(self.machine.run(*flags, "perl -e 'print 1'", **options).stdout, "1")
        done = self.machine.run("cmdcheck", "rules", "clear", **options)
        self.assertIn("no workspace", done.stderr)

    def test_without_polc_a_changed_policy_starts_nothing(self):
        for name in ("cmdcheck", "polrun"):
            shutil.copy(BIN / name, self.machine.base)
        self.policy("mode: auto")
        done = self.machine.run(self.machine.base / "cmdcheck", "run", "-c", UNPROVEN)
        self.assertEqual((done.returncode, self.made.exists()), (125, False))
        self.assertIn("polc must be installed", done.stderr)

    def test_a_policy_that_breaks_during_a_batch_denies(self):
        ask = self.open_batch()
        for policy, decision in (("{}", "allow"), ("mode: [", "deny"), ("{}", "allow")):
            self.policy(policy)
            self.assertEqual(ask("ls", cwd=None)["decision"], decision)

    def test_an_empty_line_of_a_batch_is_named(self):
        self.assertEqual(self.machine.run("cmdcheck", "--batch", input="\n\r\n")
                         .stdout.count("the line is empty"), 2)

    def test_the_hint_leaves_out_the_hooks_tickets(self):
        self.machine.write("../.local/state/cmdcheck/tickets/one", "")
        self.assertEqual(self.machine.run("polrun", "-c", "false").stderr, "")

    def test_a_long_answer_is_cut_for_a_person(self):
        text = self.machine.run("cmdcheck", "-c", "cat" + "".join(f" /{n}" for n in range(12)))
        self.assertIn("and more: --json", text.stdout)
