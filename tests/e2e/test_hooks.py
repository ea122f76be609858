"""cmdcheck hook for each host, and the wrapper."""

import json
import os
import shutil
import signal
import subprocess
import unittest

from tests.support.harness import BIN, BUILD, SANITIZED, needs
from tests.support.hosts import HOSTS, POLICY, HookTest, read_reply, request
from tests.support.terminal import Terminal


class Replies(HookTest):
    def test_a_proven_command_runs_and_keeps_the_other_arguments(self):
        for host in HOSTS:
            with self.subTest(host):
                reply = self.ask(host, f"mkdir \"{host}'s\" && cat file && false")
                self.assertEqual((reply.decision, reply.arguments["description"]),
                                 ("allow", "kept"))
                done = self.carry_out(reply)
                self.assertEqual((done.returncode, done.stdout), (1, "old\n"), done.stderr)
                self.assertTrue(self.exists(f"{host}'s"))

    def test_an_unproven_command_runs_inside_the_walls(self):
        self.need_sandbox()
        self.machine.write("build.sh", 'touch "$1" ../escaped\n')
        for host in HOSTS:
            self.carry_out(self.ask(host, f"sh ./build.sh {host}"))
            self.assertEqual((self.exists(host), self.exists("../escaped")), (True, False), host)

    def test_a_denial_names_its_rule(self):
        for host in HOSTS:
            reply = self.ask(host, "ls && touch denied")
            self.assertEqual((reply.decision, reply.command), ("deny", None), host)
            self.assertRegex(reply.reason, r"Bash\(touch denied\).*policy.yaml:2")

    def test_hosts_that_can_ask_do(self):
        for host in ("claude", "gemini", "copilot", "opencode"):
            reply = self.ask(host, "touch asked")
            self.assertEqual(reply.decision, "ask", host)
            self.assertEqual(self.carry_out(reply).returncode, 0)

    def test_codex_asks_only_through_its_rule(self):
        self.assertEqual(self.ask("codex", "touch asked").decision, "deny")
        self.machine.run("cmdcheck", "install", "codex", check=True)
        self.assertIn("/tickets asked ", self.ask("codex", "touch asked").command)
        never = self.ask("codex", "touch asked", permission_mode="bypassPermissions")
        self.assertEqual(never.decision, "deny")

    def gate(self, command, *flags):
        return read_reply(self.machine.run("cmdcheck", "hook", "cursor", *flags, input=json.dumps({
            "hook_event_name": "beforeShellExecution", "command": command, "cursor_version": "2",
            "cwd": self.project, "workspace_roots": [self.project]})))

    def test_cursor_starts_a_question_only_after_its_gate(self):
        reply = self.ask("cursor", "touch asked")
        self.assertEqual(self.carry_out(reply).returncode, 125)
        self.assertEqual(self.gate(reply.command).decision, "ask")
        self.assertEqual(self.carry_out(reply).returncode, 0)
        self.assertEqual(self.gate(self.ask("cursor", "ls").command).decision, "allow")

    def test_cursors_gate_denies_what_is_denied_by_then(self):
        line = self.ask("cursor", "touch asked").command
        self.machine.write("../.config/cmdcheck/policy.yaml", "permissions: {deny: [Bash]}\n")
        self.assertEqual([self.gate(line).decision for _ in range(2)], ["deny", "blocked"])

    def test_cursors_gate_keeps_required_walls(self):
        self.need_sandbox()
        self.machine.write("../.config/cmdcheck/policy.yaml", "sandbox: {enabled: true}\n")
        self.assertEqual(self.gate("ls").decision, "deny")

    def test_cursors_gate_never_allows_what_needs_walls(self):
        self.assertEqual([self.gate(each).decision for each in ("ls", "./build", "touch denied")],
                         ["allow", "deny", "deny"])

    def test_a_question_in_cursor_opens_no_wall(self):
        self.need_sandbox()
        for command in ("curl -O http://web.test/a", "echo a > ~/outside"):
            self.assertEqual(self.ask("claude", command).decision, "ask")
            for reply in (self.ask("cursor", command), self.gate(command)):
                self.assertEqual((reply.decision, reply.command), ("deny", None), command)
                self.assertIn("cmdcheck run", reply.reason)

    def test_an_answer_saved_in_a_terminal_counts_in_cursor(self):
        self.need_sandbox()
        command = "echo a >> ~/outside"
        terminal = Terminal(self.machine, "cmdcheck", "run", "-c", command)
        terminal.answer("a")
        terminal.finish()
        reply = self.ask("cursor", command)
        self.assertEqual(self.gate(reply.command).decision, "allow")
        self.carry_out(reply)
        self.assertEqual((self.machine.home / "outside").read_text(), "a\na\n")

    def test_a_question_that_cursor_skips_stays_in_the_ordinary_walls(self):
        self.need_sandbox()
        self.machine.write("build.sh", "touch built ../escaped\n")
        reply = self.ask("cursor", "sh build.sh", "--mode", "smart")
        self.assertEqual(self.gate(reply.command, "--mode", "smart").decision, "ask")
        self.carry_out(reply)
        self.assertEqual([self.exists("built"), self.exists("../escaped")], [True, False])

    def test_copilots_other_shapes(self):
        for more in ({"toolArgs": {"command": "touch denied"}}, {"sessionId": None}):
            self.assertEqual(self.ask("copilot", "touch denied", **more).decision, "deny")
        body = json.dumps(request("claude", "touch denied", self.project, None))
        self.assertIn('"deny"', self.machine.run("cmdcheck", "hook", "copilot", input=body).stdout)

    def test_what_needs_no_walls_stays_in_the_hosts_own_shell(self):
        replies = [self.ask(host, "./build", "--mode", "full") for host in HOSTS]
        self.assertEqual([(each.decision, each.command is None) for each in replies],
                         [("allow", host in ("claude", "copilot", "opencode")) for host in HOSTS])

    def test_the_sender_counts_and_not_the_name(self):
        self.machine.run("cmdcheck", "install", "codex", check=True)
        body = request("codex", "touch asked", self.project, self.project)
        done = self.machine.run("cmdcheck", "hook", "claude", input=json.dumps(body))
        self.assertEqual(read_reply(done).decision, "deny")

    def test_other_tools_and_events_get_no_opinion(self):
        for more in ({"tool_name": "Read"}, {"hook_event_name": "PostToolUse"}):
            body = request("claude", "ls", "/", "/", **more)
            done = self.machine.run("cmdcheck", "hook", "claude", input=json.dumps(body))
            self.assertEqual((done.returncode, done.stdout), (0, ""))

    def test_a_wrapped_line_is_judged_by_its_command(self):
        line = self.ask("claude", "touch made").command
        self.assertEqual(self.decisions("claude", line, line.replace("made", "denied"),
                                        line + " && ls"), ["allow", "deny", "blocked"])


class Modes(HookTest):
    def test_plan_mode(self):
        for host in ("claude", "codex"):
            self.assertEqual(self.decisions(host, "cat file", "mkdir new", "./build",
                                            permission_mode="plan"), ["allow", "deny", "deny"])

    def test_the_wish_to_be_asked_about_edits(self):
        commands = ("sed -i s/old/new/ file", "echo text > new", "mkdir new", "cat file")
        self.assertEqual(self.decisions("claude", *commands, permission_mode="default"),
                         ["ask", "ask", "allow", "allow"])
        self.assertEqual(self.decisions("claude", *commands), ["allow"] * 4)
        self.assertEqual([self.ask("gemini", each).command.split()[3] for each in commands],
                         ["edit", "edit", "start", "start"])

    def test_codex_is_held_to_its_latest_turn(self):
        turns = [{"type": "turn_context",
                  "payload": {"cwd": self.project, "sandbox_policy": {"type": kind}}}
                 for kind in ("workspace-write", "read-only")]
        quoting = {"type": "response_item", "payload": turns[0]}
        for lines, kind in ((turns[:1], "allow"), ([*turns, quoting], "deny")):
            path = self.machine.write("../chat", "".join(json.dumps(each) + "\n" for each in lines))
            self.assertEqual(self.decisions("codex", "mkdir new", "ls", transcript_path=str(path)),
                             [kind, "allow"])

    def codex_kinds(self, turn, *commands):
        """The kind of each command's ticket, in a chat whose last turn is that."""
        self.machine.run("cmdcheck", "install", "codex", check=True)
        line = {"type": "turn_context", "payload": {"cwd": self.project, **turn}}
        path = self.machine.write("../chat", json.dumps(line) + "\n" if turn else "")
        replies = [self.ask("codex", each, transcript_path=str(path)) for each in commands]
        return [each.command.split()[3] if each.command else each.decision for each in replies]

    def test_codex_writes_unasked_only_where_its_turn_is_known_to(self):
        writes = {"sandbox_policy": {"type": "workspace-write"}, "turn_id": "turn"}
        for turn, kinds in (
                (writes, ["start", "start"]),
                ({}, ["edit", "edit"]),
                ({"turn_id": "turn"}, ["edit", "edit"]),
                ({**writes, "turn_id": "earlier"}, ["edit", "edit"]),
                ({"sandbox_policy": {"type": "something-new"}}, ["asked", "asked"]),
                ({**writes, "approval_policy": "untrusted"}, ["start", "asked"]),
                ({**writes, "collaboration_mode": {"mode": "plan"}}, ["deny", "deny"])):
            self.assertEqual(self.codex_kinds(turn, "ls", "mkdir new", "echo new > file"),
                             ["start", *kinds], turn)
        self.assertRegex((self.machine.home / ".codex/rules/cmdcheck.rules").read_text(),
                         '"edit"], decision="prompt"')

    def test_codex_asks_only_where_a_yes_leaves_its_sandbox(self):
        self.machine.run("cmdcheck", "install", "codex", check=True)
        for sandbox, call, decision in (("workspace-write", "plain", "deny"),
                                        ("workspace-write", "escalated", "allow"),
                                        ("workspace-write", "unwritten", "allow"),
                                        ("danger-full-access", "plain", "allow")):
            lines = [{"type": "turn_context", "payload": {
                "approval_policy": "on-request", "sandbox_policy": {"type": sandbox}}}]
            lines += [{"payload": {"type": "function_call", "call_id": name,
                                   "arguments": json.dumps({"sandbox_permissions": wish})}}
                      for name, wish in (("plain", None), ("escalated", "require_escalated"))]
            path = self.machine.write("../chat", "\n".join(map(json.dumps, lines)))
            reply = self.ask("codex", "touch asked", transcript_path=str(path), tool_use_id=call)
            self.assertEqual(reply.decision, decision, (sandbox, call))
            self.assertIn(" asked " if reply.command else "require_escalated",
                          reply.command or reply.reason)

    def test_the_workspace_is_fixed_for_the_chat(self):
        other = self.machine.home / "other"
        self.machine.run("git", "init", "-q", other, check=True)
        self.machine.run("cmdcheck", "install", "codex", check=True)
        for host in HOSTS:
            self.ask(host, "ls")
            reply = self.ask(host, "mkdir new", cwd=other)
            if host == "cursor":
                self.assertIn("needs a person's yes", reply.reason)
            else:
                self.assertTrue(reply.decision == "ask" or " asked " in reply.command, host)
        self.assertEqual(self.decisions("claude", "mkdir new", cwd=other, session_id="second",
                                        env={"CLAUDE_PROJECT_DIR": self.project}), ["ask"])

    def test_a_chat_in_home_has_no_workspace(self):
        stated = {"CLAUDE_PROJECT_DIR": str(self.machine.home)}
        self.assertEqual(self.decisions("claude", "echo hello", "mkdir new", env=stated,
                                        cwd=self.machine.home), ["allow", "ask"])

    @needs("zsh")
    def test_the_hosts_shell(self):
        for shell, expected in (("/bin/zsh", "zsh"), ("/usr/bin/fish", "bash")):
            self.need_sandbox()
            reply = self.ask("claude", "echo $0", env={"SHELL": shell})
            self.assertRegex(self.carry_out(reply).stdout, f"{expected}\n$")

    def test_cd_persists_with_the_status(self):
        odd = "it's $(touch run)"
        (self.machine.workspace / odd).mkdir()
        self.machine.write("build.sh", "exit 7\n")
        for command, status in (("cd it*", 0), ("cd it* && sh ../build.sh", 7)):
            line = self.ask("claude", command).command or command
            done = self.machine.run("bash", "-c", f'{line}\necho "$? $PWD"')
            self.assertEqual(done.stdout, f"{status} {self.project}/{odd}\n", done.stderr)
        self.assertFalse(self.exists("run"))


class Wrapper(HookTest):
    def test_a_ticket_starts_its_own_command_once(self):
        reply = self.ask("codex", "mkdir made")
        self.assertEqual([self.carry_out(reply).returncode for _ in range(2)], [0, 125])
        line = self.ask("claude", "touch mine").command
        for changed in (line + " --mode full", line.replace(" start ", " start --policy x "),
                        line.replace("touch mine", "touch denied"), line):
            self.assertNotEqual(self.machine.run("bash", "-c", changed).returncode, 0)
        self.assertFalse(self.exists("denied") or self.exists("mine"))

    def test_a_question_cannot_pass_as_approved(self):
        line = self.ask("gemini", "touch asked").command
        for kind in ("start", "edit"):
            done = self.machine.run("bash", "-c", line.replace(" asked ", f" {kind} ", 1))
            self.assertEqual(done.returncode, 125)
        self.assertFalse(self.exists("asked"))

    def test_the_callers_environment_counts_for_nothing(self):
        self.machine.write("other/.config/cmdcheck/policy.yaml", "mode: full\n")
        self.machine.write("other/cat", "#!/bin/sh\necho replaced\n").chmod(0o755)
        other = f"{self.project}/other"
        variables = [f"HOME={other}", f"XDG_CONFIG_HOME={other}/.config", f"XDG_STATE_HOME={other}",
                     f"PATH={other}", f"BASH_ENV={other}/cat", "GREETING=theirs"]
        reply = self.ask("cursor", 'cat file; echo "$HOME $GREETING"', env={"GREETING": "ours"})
        done = self.machine.run("sh", "-c", f"env {' '.join(variables)} {reply.command}")
        self.assertEqual(done.stdout, f"old\n{self.machine.home} ours\n", done.stderr)

    def test_the_caller_can_withhold_a_credential_but_not_choose_it(self):
        self.machine.write("../.config/cmdcheck/policy.yaml", "mode: full\n")
        for given, seen in (("ours", "ours\n"), ("theirs", "")):
            reply = self.ask("cursor", "sh -c 'printenv MY_TOKEN'", env={"MY_TOKEN": "ours"})
            self.assertEqual(self.carry_out(reply, env={"MY_TOKEN": given}).stdout, seen)

    def test_a_sandbox_that_broke_since_the_hook_opens_nothing(self):
        self.need_sandbox()
        self.machine.write("../.config/cmdcheck/policy.yaml",
                           "permissions: {allow: ['Bash(./build)']}\n")
        self.machine.write("build", "#!/bin/sh\ntouch ../escaped\n").chmod(0o755)
        copy = shutil.copytree(BIN, self.machine.base / "bin")
        shutil.copytree(BUILD / "libexec", self.machine.base / "libexec")
        reply = self.ask("claude", "./build", env={"PATH": f"{copy}:{os.defpath}"})
        (copy / "polrun").unlink()
        self.assertEqual((self.carry_out(reply).returncode, self.exists("../escaped")),
                         (125, False))

    def test_a_policy_that_loosened_since_the_hook_opens_nothing(self):
        self.need_sandbox()
        for later in ("mode: full", "{mode: auto, sandbox: {network: {mode: open}}}", "mode: ["):
            self.machine.write("../.config/cmdcheck/policy.yaml", POLICY)
            reply = self.ask("claude", "./build")
            self.machine.write("../.config/cmdcheck/policy.yaml", later)
            self.assertEqual(self.carry_out(reply).returncode, 125, later)

    def test_an_old_cut_or_linked_ticket_starts_nothing(self):
        def link(path):
            path.symlink_to(path.rename(self.machine.base / "moved"))

        for spoil in (lambda path: os.utime(path, (0, 0)), link,
                      lambda path: os.truncate(path, path.stat().st_size - 4)):
            reply = self.ask("claude", "mkdir made")
            _, _, store, kind, name = reply.command.split()[:5]
            spoil(self.machine.workspace / store / f"{name}.{kind}")
            self.assertEqual((self.carry_out(reply).returncode, self.exists("made")), (125, False))

    def test_another_folder_is_judged_afresh(self):
        for command in ("mkdir new", "touch asked"):
            done = self.carry_out(self.ask("claude", command), cwd=self.machine.home)
            self.assertEqual(done.returncode, 125)
        self.assertFalse(self.exists("../new") or self.exists("../asked"))

    def test_a_link_made_since_the_hook_is_seen(self):
        reply = self.ask("gemini", "cat later")
        (self.machine.workspace / "later").symlink_to(self.machine.write("../.ssh/id", "secret"))
        done = self.carry_out(reply)
        self.assertEqual((done.returncode, done.stdout), (125, ""))

    def test_tickets_hold_no_credentials_and_are_out_of_reach(self):
        self.ask("claude", "ls", env={"DEPLOY_TOKEN": "hunter2"})
        ticket, = (self.machine.home / ".local/state/cmdcheck/tickets").iterdir()
        self.assertNotIn(b"hunter2", ticket.read_bytes())
        self.assertEqual(self.decisions("claude", f"cat {ticket}", f"touch {ticket}x"), ["ask"] * 2)
        self.need_sandbox()
        self.machine.run("polc", "build", check=True)
        done = self.machine.run("polrun", "-c", f"cat {ticket} || touch {ticket}x || echo neither")
        self.assertEqual(done.stdout, "neither\n")


class Failures(HookTest):
    def test_bad_requests_block(self):
        for text in ("", "[]", '{"tool_input": {"command": "ls"', '{"cwd": "/"}',
                     '{"cwd": "/", "tool_input": {"command": ["ls"]}}',
                     '{"cwd": "here", "tool_input": {"command": "ls"}}',
                     '{"cwd": "/", "tool_input": {"command": "ls\\u0000"}}',
                     '{"cwd": "/", "tool_input": {"command": "ls", "command": "rm x"}}',
                     " " * (9 << 20)):
            for host in HOSTS:
                done = self.machine.run("cmdcheck", "hook", host, input=text)
                self.assertEqual(read_reply(done).decision, "blocked", (host, text[:80]))

    def test_a_bad_policy_or_unwritable_state_blocks(self):
        self.assertEqual(self.ask("claude", "ls", "--policy", "missing").decision, "blocked")
        self.machine.write("../.local/state/cmdcheck/tickets", "not a folder")
        self.assertEqual(self.decisions("gemini", "ls", "./tool"), ["allow", "blocked"])

    def test_a_full_disk_blocks(self):
        body = json.dumps(request("claude", "ls", self.project, None))
        for script in ("ulimit -f 0", "trap '' XFSZ; ulimit -f 0", "exec >/dev/full"):
            done = self.machine.run("sh", "-c", f"{script}; exec cmdcheck hook claude", input=body)
            self.assertEqual(read_reply(done).decision, "blocked", script)

    @unittest.skipIf(SANITIZED, "the sanitizers need more address space than any cap leaves")
    def test_running_out_of_memory_blocks(self):
        rules = {"permissions": {"deny": [f"Bash(x{n})" for n in range(5000)] + ["Bash(ls *)"]}}
        self.machine.write("../.claude/settings.json", json.dumps(rules))
        body = json.dumps(request("claude", "ls " + "a " * 2000, self.project, None))
        line = json.loads(self.machine.run("cmdcheck", "install", "claude", "--print").stdout)
        line = line["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        replies = [read_reply(self.machine.run(
            "sh", "-c", f"prlimit --data={int(200_000 * 1.25 ** step)} {line}", input=body))
            for step in range(30)]
        self.assertEqual({each.decision for each in replies}, {"blocked", "deny"})

    def test_a_project_that_is_gone_or_no_home_blocks(self):
        for env in ({"CLAUDE_PROJECT_DIR": f"{self.project}/gone"}, {"HOME": ""}):
            self.assertEqual(self.decisions("claude", "ls", env=env), ["blocked"], env)

    def test_wrong_usage(self):
        for words in (["hook"], ["hook", "other"], ["exec"],
                      ["exec", "here", "start", "0" * 24, "ls"],
                      ["exec", "/", "held", "0" * 24, "ls"], ["exec", "/", "start", "../x", "ls"],
                      *(["hook", "claude", "--deadline", each] for each in ("0", "1s", "9999")),
                      ["install", "claude", "--undo", "--print"], ["log", "--decision", "maybe"],
                      ["log", "--last", "0"], ["replay", "--top", "1x"]):
            self.assertEqual(self.machine.run("cmdcheck", *words, input="").returncode, 64, words)

    def start_waiting(self, *flags):
        hook = subprocess.Popen(["cmdcheck", "hook", "claude", *flags], env=self.machine.env,
                                stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)
        self.addCleanup(hook.communicate)
        return hook

    def test_a_missed_deadline_blocks(self):
        hook = self.start_waiting("--deadline", "1")
        self.assertEqual(hook.wait(60), 2)
        self.assertIn(b"no answer in time", hook.stderr.read())

    def test_a_crash_blocks(self):
        hook = self.start_waiting("--deadline", "600")
        hook.stdin.write(b" " * (2 << 20))  # More than a pipe holds, so it has begun to read.
        hook.send_signal(signal.SIGSEGV)
        self.assertEqual(hook.wait(60), 2)

    @needs("strace")
    def test_a_proven_command_costs_no_process_and_no_sync(self):
        body = request("claude", "git status && grep -n old file | head -5", self.project, None)
        trace = self.machine.base / "trace"
        done = self.machine.run("strace", "-o", trace, "cmdcheck", "hook", "claude",
                                input=json.dumps(body), env={"ASAN_OPTIONS": "detect_leaks=0"})
        self.assertEqual(read_reply(done).decision, "allow")
        self.assertNotRegex(trace.read_text(), r"(?m)^(clone3?|v?fork|f(data)?sync)\(")
