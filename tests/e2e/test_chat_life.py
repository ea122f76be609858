"""A chat's sandbox: what lasts from one command to the next, and what ends it."""

import json
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support import island
from tests.support.chats import SandboxTest, listens, processes, status_of
from tests.support.harness import BUILD, needs
from tests.support.island import wait_until
from tests.support.terminal import Terminal


def setUpModule():
    island.enter()


class Processes(SandboxTest):
    @needs("pgrep", "setsid")
    def test_what_is_left_running_goes_on_and_can_be_killed_later(self):
        self.write("daemon.py", "import os\nif not os.fork():\n os.setsid()\n if not os.fork():\n"
                                f"  os.execlp('sleep', 'sleep', '{self.long}')\n")
        sleep = f"sleep {self.long}"
        for command in (f"{sleep} &", f"nohup {sleep} >/dev/null 2>&1 &", f"setsid -f {sleep}",
                        "python3 daemon.py"):
            with self.subTest(command):
                self.works(command)
                self.assertEqual(self.works("pgrep -xc sleep"), "1\n")
                self.assertEqual(self.send("pgrep -x sleep", chat="other").returncode, 1)
                self.works("pkill -x sleep")
                wait_until(lambda: not self.sleepers() and not self.running())

    def test_a_proven_command_sees_the_chats_processes(self):
        pid = self.works(f"sleep {self.long} & echo $!").strip()
        done = self.machine.run(*self.polrun(f"cat /proc/{pid}/comm; kill {pid}", "--read-only",
                                             "--no-sockets"))
        self.assertEqual((done.stdout, done.returncode), ("sleep\n", 0), done.stderr)
        wait_until(lambda: not self.sleepers())

    def test_later_output_goes_to_a_file_that_is_named(self):
        self.write("talk.sh", "until [ -e go ]; do sleep 0.02; done\n"
                              "seq 100000 && echo late >&2 && touch finished\n")
        done = self.send("sh talk.sh & echo early")
        self.assertEqual(done.stdout, "early\n")
        log = Path(done.stderr.split()[-1])
        self.write("go", "")
        wait_until(lambda: self.exists("finished") and "late\n" in log.read_text())
        self.assertIn("\n50000\n", self.works(f"cat {log}"))

    def test_a_terminal_keeps_getting_output_and_its_interrupt_ends_all_of_a_command(self):
        self.write("talk.sh", "until [ -e go ]; do sleep 0.02; done; echo late >&2")
        terminal = Terminal(self.machine, "sh", "-c", "cmdcheck run --chat chat -c 'sh talk.sh &'\n"
                            "echo back; read line; exec cmdcheck run --chat chat -c "
                            f"'setsid sleep {self.long} & perl -e 1; echo waiting; cat'")
        terminal.await_text("back")
        self.write("go", "")
        terminal.await_text("late")
        terminal.type("\n")
        terminal.await_text("waiting")
        wait_until(self.sleepers)
        terminal.type("\x03")
        self.assertEqual((terminal.finish()[0], self.sleepers()), (130, []))

    def test_a_background_process_keeps_its_walls(self):
        self.write(".env", "KEY=CANARY")
        self.write("later.sh", "until [ -e go ]; do sleep 0.02; done\n"
                               "{ cat .e''nv; mkdir .claude; touch ~/outside; } >said 2>&1\n"
                               "touch finished\n")
        self.works("sh later.sh &")
        self.write("go", "")
        wait_until(lambda: self.exists("finished"))
        self.assertNotIn("CANARY", (self.workspace / "said").read_text())
        self.assertFalse(self.exists(".claude") or self.exists("../outside"))

    def test_killing_every_process_reaches_only_the_chats_own(self):
        self.works(f"sleep {self.long} &", chat="other")
        self.works(f"sleep {self.long} &")
        holders = self.holders()
        self.works("kill -9 -1; kill -9 1; kill -TERM 1; kill -STOP 1; touch after")
        wait_until(lambda: len(self.sleepers()) == 1)
        self.assertTrue(self.exists("after"))
        self.works("touch again")
        self.assertEqual(self.holders(), holders)

    def test_one_command_cant_look_into_another(self):
        pid = self.works(f"NOTE=CANARY sleep {self.long} 3<file & echo $!").strip()
        self.write("look.sh", f"""for p in 1 {pid}; do
            for f in environ root/etc/passwd fd/3 mem; do
                if (: </proc/$p/$f) 2>/dev/null; then echo $p/$f; fi
            done
        done""")
        self.assertEqual(self.works("sh look.sh"), "")

    def test_the_holder_keeps_nothing_of_the_first_command(self):
        self.works("echo CANARY", env={"NOTE": "CANARY"})
        holder = Path("/proc", str(*self.holders()))
        self.assertNotIn("CANARY", (holder / "cmdline").read_text())
        self.assertEqual(os.readlink(holder / "cwd"), "/")
        self.assertEqual(status_of(holder.name)["NSsid"].split()[-1], "0")

    def test_a_killed_supervisor_or_keeper_takes_only_its_own_processes_along(self):
        self.works(f"sleep {self.long} &")
        spared = self.sleepers()
        for chosen in (slice(0, 1), slice(1, 2), slice(0, 2)):
            self.works(f"sleep {self.long} & : victim")
            pair = processes("polrun\0", str(self.home), "victim")
            self.assertEqual(len(pair), 2)
            for pid in pair[chosen]:
                os.kill(pid, signal.SIGSTOP)
            for pid in pair[chosen]:
                os.kill(pid, signal.SIGKILL)
            wait_until(lambda: self.sleepers() == spared)
            wait_until(lambda: not processes(str(self.home), "victim"))

    def test_a_timeout_ends_all_of_its_command_but_not_what_a_finished_one_left(self):
        run = ("cmdcheck", "run", "--chat", "chat", "--timeout", "1", "-c")
        self.machine.run(*run, f"sleep {self.long} &", check=True)
        spared = self.sleepers()
        done = self.machine.run(*run, f"setsid sleep {self.long} & sleep {self.long}")
        self.assertEqual((done.returncode, self.sleepers()), (124, spared))

    def test_the_policys_time_limit_holds_in_the_background(self):
        self.policy("mode: auto\nsandbox: {limits: {timeout: 1}}")
        self.works(f"sleep {self.long} &")
        wait_until(lambda: not self.sleepers())

    def test_a_background_process_that_cant_stay_is_said_to_be_ended(self):
        command = f"sleep {self.long} & perl -e 1"
        tool = BUILD / "tests/tools/older_kernel"
        for policy, around, why in (
                ("", ["cmdcheck", "run"], "sandbox.lifetime"), ("", ["polrun"], "sandbox.lifetime"),
                ("lifetime: command", ["cmdcheck", "run", "--chat", "c"], "sandbox.lifetime"),
                ("allowDegraded: true", [tool, "no-namespaces", "--", "cmdcheck", "run", "--chat",
                                         "c"], "can't keep a sandbox"),
                ("", [tool, "abi=3", "--", "cmdcheck", "run", "--chat", "c"], "seccomp listener")):
            with self.subTest(policy=policy, around=around):
                self.policy("mode: auto\nsandbox: {%s}" % policy)
                self.machine.run("polc", "build", check=True)
                done = self.machine.run(*around, "-c", command)
                self.assertEqual((done.returncode, self.sleepers(), self.holders()), (0, [], []))
                self.assertRegex(done.stderr, f"a background process was ended: .*{why}")


class Temp(SandboxTest):
    def test_tmpdir_and_shared_memory_last_for_one_chat(self):
        self.write("draft.md", "only copy")
        done = self.send('d=$(mktemp -d) && mv draft.md "$d" && echo "$d"')
        folder = done.stdout.strip()
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertIn("proven", self.reply.reason)
        self.assertEqual(self.works(f"cat {folder}/draft.md"), "only copy")
        self.assertIn("proven", self.reply.reason)
        self.write("look.sh", f"cat {folder}/draft.md /dev/shm/note")
        self.write("share.sh", "printf 1 >/dev/shm/note")
        self.works("sh share.sh")
        self.assertEqual(self.works("sh look.sh"), "only copy1")
        self.assertEqual(self.send("sh look.sh", chat="other").stdout, "")
        self.assertEqual(self.machine.run("polrun", "sh", "look.sh").stdout, "")

    def test_a_move_to_a_temp_that_ends_is_a_deletion(self):
        moves = ['mv file "$(mktemp -d)"', 'd=$(mktemp -d); mv -t "$d" file', 'mv file "$TMPDIR"',
                 'd=$TMPDIR/x; mkdir "$d"; mv file "$d"/', 'mv file "$(mktemp)"',
                 'mv file "${TMPDIR:-/tmp}/file"']
        harmless = ['t=$(mktemp) && sort file >"$t" && mv "$t" sorted', "mv file /tmp/kept",
                    'mv file "$(mktemp -d -p /tmp)"', 't=$(mktemp) && mv "$t" "$t.log"']

        def asking(*flags):
            answers = self.machine.answers(moves + harmless, *flags)
            return [command for command, answer in zip(moves + harmless, answers)
                    if answer["decision"] == "ask"]
        self.assertEqual(asking("--chat", "c"), [])
        self.assertEqual(asking(), moves)
        self.policy("mode: auto\nsandbox: {lifetime: command}")
        self.assertEqual(asking("--chat", "c"), moves)
        self.policy("mode: auto\nsandbox: {filesystem: {sharedTemp: false}}")
        self.assertEqual(asking("--chat", "c"), harmless[1:3])

    @needs("unshare")
    def test_tmpdir_lasts_although_its_usual_place_is_taken(self):
        script = f"""mount --rbind {self.machine.base} /mnt && mount --rbind {BUILD} /media &&
            mount -t tmpfs -o mode=1777 none /var/tmp && touch /var/tmp/cmdcheck-0 &&
            cd /mnt/home/proj || exit
            export HOME=/mnt/home PATH=/media/bin:$PATH
            run() {{ cmdcheck run --chat "$1" -c "$2"; }}
            file=$(run a 'f=$(mktemp) && echo kept >"$f" && echo "$f"') && echo "cat $file" >look.sh
            run a 'sh look.sh'; run b 'sh look.sh'
            cmdcheck rules end-chat a; cmdcheck rules end-chat b; ls ~/.local/state/cmdcheck-temp"""
        self.policy("mode: auto\nsandbox: {limits: {processes: none}}")
        done = self.machine.run("unshare", "-rm", "sh", "-c", script)
        self.assertEqual(done.stdout, "kept\n", done.stderr)

    def test_a_command_cant_spoil_tmpdir_for_the_next(self):
        self.write("spoil.sh", 'mv "$TMPDIR" "$TMPDIR.x"; rmdir "$TMPDIR"; chmod 0 "$TMPDIR"')
        self.works("sh spoil.sh")
        self.works("mktemp")


class Listing(SandboxTest):
    def test_ps_lists_commands_with_their_ports_and_stop_ends_them(self):
        self.start_server(8101)
        self.write("stubborn.sh", f"trap '' TERM; exec sleep {self.long}")
        self.works("sh stubborn.sh & : '\x1b[2J'", chat="other")
        self.works("perl -e 1")
        first, second = self.running()
        self.assertEqual((first["ports"], first["chat"], first["workspace"], second["ports"]),
                         ([8101], "chat", self.project, []))
        self.assertEqual(self.running("--chat", "other"), [second])
        table = self.machine.run("cmdcheck", "ps", cwd="/").stdout
        self.assertRegex(table, "8101 .*http.server")
        self.assertNotIn("\x1b", table)
        self.assertEqual(self.machine.run("cmdcheck", "stop", "1").returncode, 65)
        self.machine.run("cmdcheck", "stop", cwd="/", check=True)
        self.assertEqual(len(self.running()), 2)
        self.machine.run("cmdcheck", "stop", first["id"], check=True)
        self.assertEqual((self.running(), listens(8101)), ([second], False))
        self.machine.run("cmdcheck", "stop", check=True)
        wait_until(lambda: not self.sleepers())

    @needs("ss")
    def test_what_cant_be_seen_from_inside_is_said(self):
        self.assertEqual(self.send("ss -ltnp").stderr, "")
        self.start_server(8101)
        self.assertEqual(self.send("ss -ltn").stderr, "")
        self.assertIn("python3", self.send("ss -ltnp").stdout)
        self.assertIn("can't see which files", self.send("fuser file").stderr)
        done = self.machine.run(*self.polrun("cmdcheck ps"))
        self.assertEqual((done.returncode, done.stdout), (1, ""))

    def test_a_command_that_the_host_runs_in_the_background_is_listed_and_counted(self):
        self.policy("mode: auto\nsandbox: {limits: {servers: 1}}")
        first = self.in_background(f"sleep {self.long}")
        wait_until(self.sleepers)
        second = self.in_background("touch started")
        self.assertIn("sandbox.limits.servers", second.communicate()[1])
        self.assertEqual((second.returncode, self.exists("started")), (125, False))
        listed, = self.running()
        self.machine.run("cmdcheck", "stop", listed["id"], check=True)
        self.assertEqual((first.wait(), self.sleepers()), (-signal.SIGTERM, []))

    def test_a_question_says_when_a_command_will_keep_running(self):
        self.policy("mode: manual")
        for command, lasts in (("./a &", True), ("nohup ./a >log 2>&1 & echo $!", True),
                               ("(cd src; ./a 'b') &", True), ("setsid -f ./a", True),
                               ("./a && ./b 2>&1 |& cat &>log", False), ("./a 'b & c'", False),
                               ("./a & ./b & wait", False)):
            self.assertEqual("keep running" in self.ask("claude", command).reason, lasts, command)
        self.assertIn("keep running", self.ask("claude", "./a", tool_input={
            "command": "./a", "run_in_background": True}).reason)
        for flags, note in ((["--chat", "chat"], "until the chat ends"), ([], "is ended when")):
            terminal = Terminal(self.machine, "cmdcheck", "run", *flags, "-c", "./a &")
            self.assertIn(note, terminal.answer("n"))
            terminal.finish()

    def test_the_limit_on_servers(self):
        self.policy("mode: auto\nsandbox: {limits: {servers: 2}}")
        with ThreadPoolExecutor() as pool:
            results = list(pool.map(lambda _: self.machine.run(
                "cmdcheck", "run", "--chat", "chat", "-c", f"sleep {self.long} &"), range(4)))
        self.assertEqual(sorted(done.returncode for done in results), [0, 0, 1, 1])
        self.assertEqual(sum("sandbox.limits.servers" in done.stderr for done in results), 2)
        self.assertEqual(len(self.sleepers()), 2)
        self.works("perl -e 1")
        self.works(f"sleep {self.long} &", chat="other")
        self.machine.run("cmdcheck", "stop", self.running("--chat", "chat")[0]["id"], check=True)
        self.works(f"sleep {self.long} &")


class Ending(SandboxTest):
    def leave_things(self, **options):
        return Path(self.works(f"sleep {self.long} & mktemp", **options).strip())

    def assert_ended(self, note):
        wait_until(lambda: not (self.sleepers() or processes(str(self.home))))
        wait_until(lambda: not note.parent.exists())

    def test_end_chat_works_from_anywhere(self):
        note = self.leave_things()
        self.machine.run("cmdcheck", "rules", "--chat", "chat", "add", "port", "5432", check=True)
        self.machine.run("cmdcheck", "rules", "end-chat", "other", check=True)
        self.assertTrue(self.sleepers())
        self.machine.run("cmdcheck", "rules", "end-chat", "chat", cwd="/", check=True)
        self.assert_ended(note)
        listed = self.machine.run("cmdcheck", "rules", "--chat", "chat", "--json").stdout
        self.assertEqual(json.loads(listed)["answers"], [])

    def test_each_hosts_end_of_session_hook_ends_the_chat(self):
        named = {"hook_event_name": "SessionEnd", "session_id": "chat", "reason": "other"}
        events = {"claude": named, "codex": named, "gemini": named,
                  "cursor": {"hook_event_name": "sessionEnd", "conversation_id": "chat",
                             "cursor_version": "2"},
                  "copilot": {"sessionId": "chat", "reason": "user_exit", "cwd": self.project}}
        for host, event in events.items():
            with self.subTest(host):
                hooks = json.loads(self.machine.run("cmdcheck", "install", host, "--print").stdout)
                entry, = next(entries for name, entries in hooks["hooks"].items()
                              if name.lower() == "sessionend")
                entry = entry.get("hooks", [entry])[0]
                line = entry.get("command") or entry["bash"]
                note = self.leave_things()
                for other in (json.dumps(event).replace('"chat"', '"other"'),
                              json.dumps({**event, "hook_event_name": "Stop"})):
                    self.machine.run("sh", "-c", line, input=other, check=True)
                self.assertTrue(self.sleepers())
                done = self.machine.run("sh", "-c", line, input=json.dumps(event), cwd="/")
                self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))
                self.assert_ended(note)

    def test_a_stricter_policy_takes_hold_although_it_denies_the_next_command(self):
        self.leave_things()
        self.policy("mode: auto\npermissions: {deny: ['Bash(sleep *)']}")
        reply = self.ask("claude", "sleep 1")
        self.assertEqual((reply.decision, "stricter" in reply.reason, self.sleepers()),
                         ("deny", True, []))

    def test_a_holder_ends_when_its_folder_is_deleted(self):
        note = self.leave_things()
        shutil.rmtree(self.home / ".local/state/cmdcheck", ignore_errors=True)
        self.assert_ended(note)

    def test_a_killed_holder_is_replaced_and_tmpdir_stays(self):
        note = self.leave_things()
        waiting = self.start(*self.polrun("echo ready; cat"))
        waiting.stdout.readline()
        os.kill(*self.holders(), signal.SIGKILL)
        self.assertEqual(waiting.wait(), 128 + signal.SIGKILL)
        wait_until(lambda: not self.sleepers())
        self.works(f"perl -e 1 {note} && test -e {note}")
        self.assertEqual(len(self.holders()), 1)

    def test_first_commands_at_once_share_one_holder(self):
        self.write("which.sh", "readlink /proc/self/ns/pid")
        with ThreadPoolExecutor(8) as pool:
            said = set(pool.map(lambda _: self.machine.run(
                "cmdcheck", "run", "--chat", "chat", "-c", "sh which.sh", check=True).stdout,
                range(8)))
        self.assertEqual((len(said), len(self.holders())), (1, 1))

    def test_a_chat_without_a_folder_starts_nothing(self):
        self.write("../.local/state/cmdcheck/sandboxes", "a file in the way")
        done = self.send("perl -e 1 >started")
        self.assertEqual((done.returncode, self.exists("started")), (125, False))
        self.assertIn("can't make the chat's folder", done.stderr)

    def test_only_a_stricter_policy_ends_what_runs(self):
        for before, after, ends in (
                ("{}", "{network: {hostPorts: [9]}}", False),
                ("{filesystem: {denyRead: [~/a]}}", "{}", False),
                ("{}", "{filesystem: {denyRead: [~/a]}}", True),
                ("{network: {hostPorts: [9]}}", "{}", True),
                ("{network: {allowedDomains: [web.test]}}",
                 "{network: {allowedDomains: [web.test], mode: off}}", True),
                ("{}", "{limits: {timeout: 600}}", True), ("{}", "{lifetime: command}", True)):
            with self.subTest(before=before, after=after):
                self.machine.end_chats()
                self.policy(f"mode: auto\nsandbox: {before}")
                note = self.leave_things()
                self.policy(f"mode: auto\nsandbox: {after}")
                self.assertEqual("stricter" in self.send("ls").stderr, ends)
                self.assertEqual((not self.sleepers(), note.exists()), (ends, True))
