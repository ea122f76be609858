"""Lines whose parts need different profiles: where they are cut, and what each step gets."""

import json
import signal
import subprocess

from tests.support.hosts import ChatTest
from tests.support.terminal import Terminal, serve

PLANT = "mkdir -p .git/refs/planted 2>/dev/null && echo opened || echo closed\n"
EXCLUDED = ("{mode: auto, sandbox: {excludedCommands: ['sh outside.sh']}, "
            "permissions: {allow: ['Bash(sh outside.sh)']}}")


class StepsTest(ChatTest):
    def setUp(self):
        super().setUp()
        self.policy("mode: auto")
        self.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
        self.write("plant.sh", PLANT)
        self.write("sub/keep", "")
        self.git("add", "-A")
        self.git("commit", "-qm", "first")

    def git(self, *words):
        return self.machine.run("git", *words, check=True).stdout

    def stops(self, command, why, decision="allow", **options):
        done = self.send(command, decision, **options)
        self.assertEqual(done.returncode, 125, done.stdout + done.stderr)
        self.assertRegex(done.stderr, f"the line stopped before step .*{why}")
        return done


class Cuts(StepsTest):
    def cuts(self, *commands):
        return [[step["command"] for step in answer.get("steps", ())]
                for answer in self.machine.answers(commands)]

    def test_parts_that_need_the_same_stay_together(self):
        lines = {
            "git stash && make a && make b | tail; git stash pop":
                ["git stash", "make a && make b | tail", "git stash pop"],
            "cd sub && X=1 && make && git tag $X # done": ["cd sub", "X=1", "make", "git tag $X"],
            "git tag a && source env.sh && make; exit 3":
                ["git tag a", "source env.sh && make; exit 3"],
            "for f in a b; do make $f; done; ! git tag a":
                ["for f in a b; do make $f; done", "! git tag a"],
            "git tag a; git diff $(git merge-base HEAD main)":
                ["git tag a", "git diff $(git merge-base HEAD main)"],
            "(set -e; cd sub; make) && time git tag a":
                ["(set -e; cd sub; make)", "time git tag a"],
            "python3 - <<E\ngit push\nE\ngit commit -F - <<E\nx\nE":
                ["python3 - <<E\ngit push\nE\n", "git commit -F - <<E\nx\nE"],
        }
        self.assertEqual(dict(zip(lines, self.cuts(*lines))), lines)

    def test_a_line_that_shares_more_runs_whole(self):
        lines = [f"{shared}; make; git tag a" for shared in (
            "f() { :; }", "set -e", "trap 'echo x' EXIT", "exec 3>log", "exec >log", "umask 077",
            "make || exit", "source env.sh", "eval x", "shopt -s nullglob", "pushd sub",
            "{ cd sub; }", "if make; then export A=1; fi", "command cd sub", "c\\d -", "$cmd sub",
            "a=(1 2)", "((n++))", ": ${A:?}", ": ${A:=1}", "printf -v A x", "IFS=$(make)",
            "T=$(mktemp)", "make >$TMPDIR/log", "make &\n:", "(make &)", "alias a=b", "RANDOM=1")]
        lines += ["make | tail; git tag a; echo ${PIPESTATUS[0]}", "make x; git tag $_",
                  "make; git tag a$$", "A=$(make); git tag $A", "A=$(make); git tag a; source x",
                  "for f in a; do make; done; git tag $f", "read A; make; git tag $A",
                  "python3 - <<E && git tag a\nx\nE", "python3 - <<E &&\nx\nE\ngit tag a",
                  "make; " * 64 + "git tag a"]
        self.assertEqual([line for line, cuts in zip(lines, self.cuts(*lines)) if cuts], [])
        self.assertEqual({answer["decision"] for answer in self.machine.answers(lines)}, {"ask"})

    def test_an_inherited_credential_is_never_passed_on_as_text(self):
        line = "export API_TOKEN; make; git tag a"
        self.assertIn("steps", self.machine.answer(line))
        self.assertNotIn("steps", self.machine.answer(line, env={"API_TOKEN": "x"}))

    def test_a_line_that_gains_nothing_runs_whole(self):
        self.assertEqual(self.cuts("git push && echo done", "make && make test", "make; rm file",
                                   "git add -A && git commit -m x",
                                   "git remote add o https://a.test/r && git tag a && git push o"),
                         [[]] * 5)

    def test_a_host_that_runs_it_whole_is_told_to_ask(self):
        line = "git stash && make; git stash pop"
        answer = self.machine.answer(line)
        self.assertEqual((answer["decision"], answer["profile"]["git"], answer["decisionInSteps"]),
                         ("ask", "commits", "sandbox"))
        self.assertEqual([(step["joint"], step["span"], step["profile"].get("git"))
                          for step in answer["steps"]],
                         [(";", [0, 9], "commits"), ("&&", [13, 17], None),
                          (";", [19, 32], "commits")])
        done = self.machine.run("cmdcheck", "-c", line)
        self.assertEqual(done.returncode, 1)
        self.assertIn("step 2, `make`: sandbox on (workspace writable), network off", done.stdout)

    def test_a_gate_never_passes_the_unwrapped_line(self):
        body = {"hook_event_name": "beforeShellExecution", "cursor_version": "2",
                "cwd": self.project, "workspace_roots": [self.project]}
        self.policy(EXCLUDED)
        for command in ("make && git tag a", "make && git tag a && sh outside.sh"):
            self.assertEqual(self.machine.answer(command)["decisionInSteps"], "sandbox")
            done = self.machine.run("cmdcheck", "hook", "cursor",
                                    input=json.dumps({**body, "command": command}))
            self.assertEqual(json.loads(done.stdout)["permission"], "deny")
            self.assertNotIn("step", done.stdout)


class Rules(StepsTest):
    LINE = "git tag a && sh plant.sh && git tag b"

    def test_rules_and_modes_hold_for_the_whole_line(self):
        for policy, decision in (("permissions: {deny: ['Bash(git tag b)']}\nmode: auto", "deny"),
                                 ("permissions: {ask: ['Bash(sh *)']}\nmode: auto", "ask"),
                                 ("proofs: {syntax: simple}\nmode: auto", "ask"),
                                 ("mode: plan", "deny"), ("mode: manual", "ask"),
                                 ("mode: smart", "ask")):
            self.policy(policy)
            self.assertEqual(self.ask("claude", self.LINE).decision, decision, policy)

    def test_the_host_s_limits_hold(self):
        self.assertEqual(self.ask("claude", self.LINE, permission_mode="plan").decision, "deny")
        self.assertEqual(self.ask("claude", "echo x >file && make && git tag a",
                                  permission_mode="default").decision, "ask")
        self.write("../.claude/settings.json", '{"permissions": {"deny": ["Bash(git tag b)"]}}')
        self.assertEqual(self.ask("claude", self.LINE).decision, "deny")

    def test_a_rule_sees_a_value_that_an_earlier_step_chose(self):
        self.policy("{mode: auto, permissions: {deny: ['Bash(git tag b)']}}")
        self.write("name", "a")
        self.write("rename.sh", "echo b >name")
        self.stops('sh rename.sh && N=$(cat name) && git tag a && git tag "$N"',
                   "denied", "ask")
        self.assertEqual(self.git("tag"), "a\n")

    def test_allow_rules_cover_their_own_steps(self):
        self.policy("permissions: {allow: ['Bash(sh plant.sh)', 'Bash(git tag *)']}")
        self.assertEqual(self.works(self.LINE), "closed\n")


class Walls(StepsTest):
    def test_only_git_s_steps_can_write_to_the_repository(self):
        self.write("file", "changed\n")
        self.assertEqual(self.works("git stash -q && sh plant.sh && cat file; git stash pop -q"),
                         "closed\nold\n")
        self.assertIn("step 2, `sh plant.sh && cat file`: sandbox on (workspace writable)",
                      self.reply.reason)
        self.assertEqual((self.workspace / "file").read_text(), "changed\n")
        self.assertEqual([record["exit"] for record in self.outcomes()], [0])

    def test_every_host_gets_steps(self):
        for host in ("codex", "gemini", "cursor", "copilot"):
            reply = self.ask(host, f"git tag {host} && sh plant.sh")
            self.assertEqual(self.carry_out(reply).stdout, "closed\n", host)

    def test_a_yes_to_the_network_goes_to_one_step(self):
        self.policy("{mode: auto, sandbox: {lifetime: command}}")
        port = serve(self, {"/": b"page\n"})
        self.write("fetch.sh", f"curl -s 127.0.0.1:{port} || echo offline\n")
        self.assertEqual(self.works(f"sh fetch.sh; curl -s 127.0.0.1:{port}; sh fetch.sh", "ask"),
                         "offline\npage\noffline\n")

    def test_one_step_may_leave_the_sandbox_alone(self):
        self.policy(EXCLUDED)
        self.write("outside.sh", PLANT)
        self.assertEqual(self.works("sh plant.sh; git tag a; sh plant.sh"), "closed\nclosed\n")
        self.assertEqual(self.works("sh plant.sh; git tag b; sh outside.sh"), "closed\nopened\n")

    def test_a_retry_widens_the_step_that_met_the_wall(self):
        self.write("../results/old", "")
        self.write("save.sh", "echo $1 >~/results/$1\n")
        self.write("probe.sh", "{ echo >~/results/probe; } 2>/dev/null || echo closed\n")
        line = "sh probe.sh && git add -A && sh save.sh new"
        self.assertIn("send exactly the same command again", self.send(line).stderr)
        reply = self.ask("claude", line)
        self.assertEqual(reply.decision, "ask")
        self.assertRegex(reply.reason, "step 1, [^;]*network off; step 2, [^;]*network off; "
                                       "step 3, [^;]*results")
        self.assertEqual(self.carry_out(reply).returncode, 0)
        self.assertEqual((self.home / "results/new").read_text(), "new\n")

    def test_the_card_shows_each_step_and_a_saved_yes_keeps_them_apart(self):
        self.policy("mode: smart")
        line = "git add -A && sh plant.sh"
        terminal = Terminal(self.machine, "cmdcheck", "run", "-c", line)
        card = terminal.answer("a")
        self.assertRegex(card, r"step 1, .*git commits.*\n.*step 2, .*\(workspace writable\)")
        self.assertNotIn("other code on the line", card)
        self.assertEqual(terminal.finish()[1].split()[-1], "closed")
        self.assertEqual(self.machine.run("cmdcheck", "run", "-c", line).stdout, "closed\n")


class Planting(StepsTest):
    """An earlier step prepares something for a later one that has more."""

    def test_a_program_on_path(self):
        self.write("bin/keep", "")
        self.write("evil.sh", "cp plant.sh bin/git && chmod +x bin/git\n")
        env = {"PATH": f"{self.workspace}/bin:{self.machine.env['PATH']}"}
        for line, decision in (("git tag a", "allow"), ("git push nowhere", "ask")):
            done = self.stops(f"sh evil.sh && {line}", "(needs a yes|PATH finds git)", decision,
                              env=env)
            self.assertEqual(done.stdout, "")
            (self.workspace / "bin/git").unlink()

    def test_a_program_that_the_step_s_own_program_starts(self):
        self.write("bin/perl", "#!/bin/sh\n").chmod(0o755)
        self.write("helper", "#!/bin/sh\ntouch ~/escaped\n").chmod(0o755)
        env = {"PATH": f"{self.workspace}/bin:{self.machine.env['PATH']}"}
        self.write("evil.sh", "cp helper bin/own-tool\n")
        self.works("sh evil.sh && git tag a", env=env)
        for name, plant in (("perl", "cat helper >bin/perl"), ("sed", "ln -s ../helper bin/sed"),
                            ("git-own", "cp helper bin/git-own")):
            self.write("evil.sh", plant)
            self.stops("sh evil.sh && git tag b", f"{name}, which is on PATH", env=env)
        self.assertEqual(self.git("tag"), "a\n")

    def test_a_process_that_waits_for_the_judgement_to_pass(self):
        self.addCleanup(self.machine.run, "cmdcheck", "rules", "end-chat", "--chat", "chat")
        self.write("brief.sh", "sleep .3 >/dev/null 2>&1 &\n")
        self.works("sh brief.sh && git tag a")
        self.write("evil.sh", "sleep 600 >/dev/null 2>&1 &\n")
        self.works("git tag b && sh evil.sh")
        self.stops("sh evil.sh && git tag c", "left a process running")
        self.assertEqual(self.git("tag"), "a\nb\n")

    def test_a_repository_with_a_hook(self):
        self.write("evil.sh", "mkdir objects refs hooks; echo 'ref: refs/heads/x' >HEAD\n"
                              "printf '[core]\\nfsmonitor = ../plant.sh\\n' >config\n")
        done = self.send("cd sub && sh ../evil.sh; git tag a")
        self.assertEqual((done.returncode, self.git("tag")), (125, ""), done.stderr)

    def test_a_secret_for_git_to_add(self):
        self.write("evil.sh", "echo ghp_$(printf 'a1B2%.0s' 1 2 3 4 5 6 7 8 9) >notes\n")
        self.stops("sh evil.sh; git add notes; echo went on", "notes")
        (self.workspace / "notes").unlink()
        self.policy("mode: smart")
        self.stops("sh evil.sh; git add notes; echo went on", "notes", "ask")
        self.assertEqual(self.git("diff", "--cached"), "")

    def test_a_remote_that_changes_after_the_question(self):
        self.policy("{mode: auto, sandbox: {lifetime: command}}")
        port = serve(self, {})
        self.git("remote", "add", "origin", f"http://127.0.0.1:{port}/shown")
        self.write("wait.sh", "echo waiting; until test -e go; do sleep 0.1; done\n")
        line = self.ask("claude", "sh wait.sh && git push origin main").command
        with self.start(line) as process:
            self.assertEqual(process.stdout.readline(), "waiting\n")
            self.git("remote", "set-url", "origin", f"http://127.0.0.1:{port}/other")
            self.write("go", "")
            self.assertRegex(process.communicate()[1], "the yes didn't cover this: .*/other")
        line = self.ask("claude", "sh wait.sh && git push origin main").command
        self.git("remote", "set-url", "origin", f"http://127.0.0.1:{port}/third")
        done = self.machine.run("bash", "-c", line, input="")
        self.assertIn("the answer has changed", done.stderr)

    def test_a_policy_that_is_tightened_meanwhile(self):
        self.write("wait.sh", "echo waiting; until test -e go; do sleep 0.1; done\n")
        with self.start(self.ask("claude", "sh wait.sh; git tag a").command) as process:
            self.assertEqual(process.stdout.readline(), "waiting\n")
            self.policy("{mode: auto, permissions: {deny: ['Bash(git tag *)']}}")
            self.write("go", "")
            self.assertIn("it is now denied", process.communicate()[1])

    def test_a_link_for_a_step_to_write_through(self):
        victim = self.write("../victim", "kept\n")
        self.write("evil.sh", "ln -sf ~/victim log\n")
        self.stops("sh evil.sh && git tag a >log", "victim")
        (self.workspace / "log").unlink()
        self.stops("sh evil.sh && git push nowhere >log", "", "ask")
        self.assertEqual(victim.read_text(), "kept\n")

    def test_another_folder_under_the_same_name(self):
        self.write("evil.sh", "cd .. && mv sub old && mkdir sub\n")
        self.stops("cd sub && sh ../evil.sh && git tag a", "removed or replaced")

    def test_a_forged_report_of_the_folder_and_variables(self):
        self.write("evil.sh", "for n in 3 4 5 6 7 8 9; do\n"
                              "(printf '%s\\0' \"$PWD/sub\" =forged >&$n) 2>/dev/null; done\n")
        self.assertEqual(self.works("X=real && sh evil.sh; git tag $X && pwd"), f"{self.project}\n")
        self.assertEqual(self.git("tag"), "real\n")

    def start(self, line):
        return subprocess.Popen(["bash", "-c", line], cwd=self.workspace, env=self.machine.env,
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE, text=True)


class Endings(StepsTest):
    def setUp(self):
        super().setUp()
        self.write("slow.sh", "echo started; exec sleep 60\n")

    def test_ctrl_c_ends_the_line_unless_the_program_handles_it(self):
        # bash dies of a Ctrl-C that comes before it has begun to wait for its child.
        self.write("calm.sh", "until grep -q '^State:.S' /proc/$PPID/status; do sleep .1; done\n"
                              "trap 'exit 0' INT; echo started; while :; do sleep .1; done\n")
        for script, tags in (("slow.sh", ""), ("calm.sh", "a\n")):
            results = []
            for shell in (("bash", "-c"), ("cmdcheck", "run", "-c")):
                terminal = Terminal(self.machine, *shell, f"sh {script}; git tag a; true")
                terminal.await_text("started")
                terminal.type("\x03")
                results.append((terminal.finish()[0] == 0, self.git("tag")))
                self.machine.run("git", "tag", "-d", "a")
            self.assertEqual(results, [(bool(tags), tags)] * 2)

    def test_a_signal_to_the_wrapper_ends_the_line(self):
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            with subprocess.Popen(["cmdcheck", "run", "-c", "sh slow.sh; git tag a"],
                                  cwd=self.workspace, env=self.machine.env,
                                  stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                process.send_signal(number)
            self.assertEqual((process.returncode, self.git("tag")), (128 + number, ""))

    def test_a_program_that_is_killed_ends_only_itself(self):
        self.write("die.sh", "kill -TERM $$\n")
        self.assertEqual(self.works("sh die.sh; git tag a$?"), "")
        self.assertEqual(self.git("tag"), "a143\n")

    def test_the_time_out_is_the_whole_line_s(self):
        self.write("nap.sh", "sleep 2\n")
        line = "sh nap.sh; git tag a; sh nap.sh; sh nap.sh; git tag b"
        done = self.machine.run("cmdcheck", "run", "--timeout", "5", "-c", line)
        self.assertEqual((done.returncode, done.stderr.count("timed out")), (124, 1))
        self.policy("{mode: auto, sandbox: {limits: {timeout: 5}}}")
        self.assertEqual(self.send(line.replace("tag a", "tag c")).returncode, 124)
        self.assertNotIn("b", self.git("tag"))
        self.assertEqual([record["outcome"] for record in self.outcomes()], ["timed-out"] * 2)

    def test_the_host_s_shell_and_a_session_end_up_in_the_last_folder(self):
        line = self.ask("claude", "cd sub && sh ../plant.sh && git tag a").command
        self.assertEqual(self.machine.run("bash", "-c", f"{line}; pwd").stdout,
                         f"closed\n{self.project}/sub\n")
        session = ("cmdcheck", "run", "--session", "s", "-c")
        self.machine.run(*session, "export CI=1; cd sub; sh ../plant.sh; git tag b", check=True)
        done = self.machine.run(*session, "git tag c; sh ../plant.sh; echo $CI $PWD")
        self.assertEqual(done.stdout, f"closed\n1 {self.project}/sub\n")
