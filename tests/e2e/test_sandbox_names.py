"""Names that appear or are replaced while a command runs."""

import os
import time
from pathlib import Path

from tests.support.harness import BUILD
from tests.support.hosts import ChatTest
from tests.support.island import wait_until
from tests.support.walls import PolrunTest, leftovers, python

RACER = BUILD / "tests/tools/name_racer"


class Names(PolrunTest):
    def setUp(self):
        super().setUp()
        if any("whoever made it" in limit for limit in self.probe()["limits"]):
            self.skipTest("no seccomp listener can be had here")


class TheSandboxsOwn(Names):
    def test_every_way_to_make_one_fails_and_is_reported(self):
        self.write("src/main.c", "")
        openat2 = ("import ctypes, os, struct; c = ctypes.CDLL(None, use_errno=True); "
                   "c.syscall(437, -100, b'.mcp.json', struct.pack('3Q', os.O_CREAT, 0o600, 0), 24)"
                   "; exit(os.strerror(ctypes.get_errno()))")
        for name, command in [
                (".mcp.json", "echo {} > .mcp.json"), (".claude", "mkdir .claude/"),
                (".vscode", "mkdir a && mv a .vscode"), (".idea", "ln -s src .idea"),
                (".envrc", "ln src/main.c .envrc"), (".envrc", "mkfifo .envrc"),
                (".mcp.json", "ln -s .mcp.json b && echo {} > b"), (".mcp.json", python(openat2)),
                (".envrc", python("import socket; socket.socket(socket.AF_UNIX).bind('.envrc')")),
                (".github", "ln -s src .github"), (".github/hooks", "mkdir -p .github/hooks"),
                ("src/.git", "git init -q src"), ("src/x/.claude", "cd src; mkdir -p x/.claude"),
                ("build/.git", "git init -q build"), ("tmp/.vscode", "mkdir -p tmp/.vscode"),
                ("c/d/.vscode", "mkdir -p node_modules/d/.vscode && mv node_modules c")]:
            self.refused(command, flags=["--keeps-running"])
            with self.subTest(command):
                self.assertFalse(os.path.lexists(self.workspace / name))
                self.assertEqual([(each["kind"], each["path"], each["movedTo"])
                                  for each in self.report()["refusals"]],
                                 [("protected", str(self.workspace / name), None)])

    def test_packages_builds_and_tests_may_make_them(self):
        self.output('mkdir -p node_modules/.new/.vscode && mv node_modules/.new node_modules/p && '
                    'git init -q build/_deps/lib && git init -q "$(mktemp -d)" && '
                    'git init -q "$(mktemp -d -p .)" && mkdir -p .git .github/workflows')
        self.assertEqual(self.report()["refusals"], [])

    def test_a_name_won_in_a_race_is_moved_and_the_command_fails(self):
        self.write("src/deep/main.c", "")
        won = 0
        for kind, name in [("file", ".mcp.json"), ("folder", "src/deep/.claude")]:
            done = self.inside(f"{RACER} {kind} {name[:-1]}_ {name}; echo $?", "--keeps-running")
            self.assertFalse((self.workspace / name).exists())
            if done.stdout == "0\n":
                won += 1
                self.assertEqual(done.returncode, 1)
                self.assertTrue(any(each["movedTo"] for each in self.report()["refusals"]))
        if not won:
            self.skipTest("the race was never won")

    def test_also_when_polrun_is_killed(self):
        process = self.start(f"while :; do {RACER} folder .vscod_ .vscode; echo; done",
                             start_new_session=True)
        process.stdout.readline()
        os.killpg(process.pid, 9)
        wait_until(lambda: not leftovers(self.machine))
        self.assertFalse((self.workspace / ".vscode").exists())


class WithAShell(Names):
    shell_flags = ()

    def begin(self):
        self.shell = self.start("exec bash", *self.shell_flags)
        self.assertTrue(self.succeeds("sleep 0.1"))

    def succeeds(self, command):
        self.shell.stdin.write(f"({command}) >&- 2>&-; echo $?\n")
        self.shell.stdin.flush()
        return self.shell.stdout.readline() == "0\n"

    def becomes_true(self, test):
        wait_until(lambda: self.succeeds(test))

    def end(self):
        self.shell.stdin.close()
        self.assertEqual(self.shell.wait(), 0)
        self.assertEqual(self.report()["refusals"], [])


class ThePersons(WithAShell):
    shell_flags = ("--keeps-running",)

    def test_new_settings_stay_and_are_protected(self):
        self.begin()
        self.assertTrue(self.succeeds("mkdir made; touch made/log; sleep 0.2"))
        names = [".vscode/settings.json", ".mcp.json", "made/new/.claude/settings.local.json",
                 ".github/hooks/a.json"]
        for name in names:
            self.write(name, "mine")
        for name in names:
            self.becomes_true(f"[ -e {name} ] && [ ! -w {name} ]")
        self.assertFalse(self.succeeds("mv made build"))
        self.shell.stdin.close()
        self.shell.wait()
        self.assertEqual({(self.workspace / name).read_text() for name in names}, {"mine"})

    def test_a_new_folder_stays_while_the_command_writes_files(self):
        self.begin()
        self.assertTrue(self.succeeds("while sleep 0.001; do : > log; done &"))
        self.write(".idea/misc.xml", "mine")
        self.becomes_true("[ -e .idea ] && [ ! -w .idea ]")
        self.end()

    def test_a_replaced_file_gets_its_wall_back(self):
        for name in (".env", "../.netrc", ".mcp.json"):
            self.write(name, "old")
        self.begin()
        for replace in (lambda name: self.write("../new", "hunter2").rename(self.workspace / name),
                        lambda name: ((self.workspace / name).unlink(),
                                      self.write(name, "hunter2"))):
            for name in (".env", "../.netrc", ".mcp.json"):
                replace(name)
            self.becomes_true("! grep -qs hunter2 .env && ! grep -qs hunter2 ~/.netrc && "
                              "[ ! -w .mcp.json ] && grep -q hunter2 .mcp.json")
        self.end()

    def test_a_new_secret_is_masked_unless_the_command_made_it(self):
        self.begin()
        self.assertTrue(self.succeeds("echo own > .env.test; sleep 0.2"))
        self.write("app/.env", "hunter2")
        self.becomes_true("[ -e app/.env ] && ! grep -qs hunter2 app/.env")
        self.assertTrue(self.succeeds("grep -q own .env.test"))
        self.end()

    def test_nothing_wakes_while_the_command_is_idle(self):
        def wakes():
            return [line for process in sorted(leftovers(self.machine))
                    for line in Path(f"/proc/{process}/status").read_text().splitlines()
                    if line.startswith("voluntary_ctxt")]

        def stays_asleep():
            before = wakes()
            self.machine.run("sleep", "0.3")
            return len(before) >= 3 and wakes() == before

        self.policy(network={"allowLocalBinding": False})  # or polrun looks for ports to publish
        self.begin()
        self.assertTrue(self.succeeds("touch file"))
        wait_until(stays_asleep)


class InAPassingCommand(WithAShell):
    """Without --keeps-running, polrun doesn't hear of a new file before it is there."""

    def assert_moved(self, name, status):
        self.assertFalse(os.path.lexists(self.workspace / name))
        self.assertEqual(status, 1)
        self.assertIn(str(self.workspace / name),
                      [each["path"] for each in self.report()["refusals"] if each["movedTo"]])

    def is_walled(self, name):
        """Seen from outside, so that the sandbox sleeps on."""
        return any(f" {self.workspace / name} " in Path(f"/proc/{each}/mountinfo").read_text()
                   for each in leftovers(self.machine))

    def test_its_protected_file_is_moved_however_soon_or_late(self):
        self.write("src/deep/main.c", "")
        time.sleep(0.1)  # so that the launch's search trusts the folders' times
        for name in (".mcp.json", "src/deep/.envrc", "src/.git"):
            for command in ("echo x > {}", "sleep 0.3; echo x > {}", "echo x > {}; sleep 0.3",
                            "sleep 0.3; sh -c 'echo x > {}' & exec sleep 0.6",
                            "ln -sf {0} link; echo x > link"):
                with self.subTest(command.format(name)):
                    self.assert_moved(name, self.inside(command.format(name)).returncode)

    def test_also_in_a_new_folder_and_outside_the_workspace(self):
        (self.home / "other").mkdir()
        for name in ("new/a/.envrc", self.home / "other/.mcp.json"):
            done = self.inside(f"[ {name} = new/a/.envrc ] && mkdir -p new/a; echo x > {name}",
                               "--allow-write", self.home / "other")
            self.assert_moved(name, done.returncode)

    def test_a_closed_folder_doesnt_hide_it(self):
        (self.workspace / "src").mkdir()
        done = self.inside("echo x > src/.envrc; chmod 0 src")
        (self.workspace / "src").chmod(0o700)
        self.assert_moved("src/.envrc", done.returncode)

    def test_it_cant_take_the_place_of_a_file_that_the_person_removed(self):
        self.write(".mcp.json", "old")
        self.begin()
        (self.workspace / ".mcp.json").unlink()
        self.succeeds("echo x > .mcp.json")
        self.shell.stdin.close()
        self.assert_moved(".mcp.json", self.shell.wait())

    def test_the_persons_files_stay_while_it_sleeps(self):
        self.begin()
        for name in (".mcp.json", "new/.envrc", "new/.env"):
            self.assertTrue(self.succeeds("touch log"))
            time.sleep(0.5)
            self.write(name, "mine")
            wait_until(lambda name=name: self.is_walled(name))
        self.assertTrue(self.succeeds("[ ! -w .mcp.json ] && ! cat new/.env"))
        self.end()

    def test_a_folder_and_a_renamed_file_stay_while_it_works(self):
        self.begin()
        self.assertTrue(self.succeeds("while sleep 0.001; do : > log; done &"))
        self.write(".idea/misc.xml", "mine")
        self.write("saving", "mine").rename(self.workspace / ".mcp.json")
        self.becomes_true("[ -e .idea -a ! -w .idea -a -e .mcp.json -a ! -w .mcp.json ]")
        self.end()

    def test_no_signal_interrupts_the_making_of_a_file(self):
        self.assertEqual(self.output(python(
            "import ctypes, os, signal; c = ctypes.CDLL(None); "
            "signal.signal(signal.SIGALRM, lambda *_: 0); "
            "signal.setitimer(signal.ITIMER_REAL, 0.0001, 0.0001); "
            "print(sum(c.close(c.open(b'file', os.O_CREAT, 0o600)) for _ in range(20000))); "
            "signal.setitimer(signal.ITIMER_REAL, 0)")), "0\n")


class WhatKeepsRunning(ChatTest):
    def setUp(self):
        super().setUp()
        if "whoever made it" in self.machine.run("polrun", "--probe").stdout:
            self.skipTest("no seccomp listener can be had here")
        self.write("plant.sh", "echo x > .mcp.json")

    def outcome(self, done):
        self.assertFalse(self.exists(".mcp.json"))
        if "moved aside" in done.stderr:
            return "moved"
        self.assertIn("Read-only file system", done.stderr)
        return "refused"

    def through_hook(self, command, **options):
        reply = self.ask("claude", command, tool_input={"command": command, **options})
        return self.outcome(self.carry_out(reply))

    def test_only_such_a_command_waits_for_polrun_at_each_new_file(self):
        # No two are alike, since a command that is sent again asks for what was refused.
        self.assertEqual(self.through_hook("true && sh plant.sh >&2"), "moved")
        self.assertEqual(self.through_hook("sh plant.sh 1", run_in_background=True), "refused")
        self.assertEqual(self.through_hook("sh plant.sh & wait $!"), "refused")
        self.assertEqual(self.outcome(self.carry_out(self.ask("copilot", "sh plant.sh 2"))),
                         "refused")
        self.assertEqual(
            self.outcome(self.machine.run("cmdcheck", "run", "--server", "-c", "sh plant.sh")),
            "refused")

    def test_what_a_script_leaves_running_is_still_guarded(self):
        os.mkfifo(self.workspace / "go")
        self.write("start.sh", "(read x < go; echo x > .envrc; touch done) >&- 2>&- &")
        self.works("sh start.sh")
        self.works("(while sleep 0.01; do :; done) & sh -c ./missing; true")
        time.sleep(0.5)
        self.write(".mcp.json", "mine")
        time.sleep(0.5)
        (self.workspace / "go").write_text("\n")
        wait_until(lambda: self.exists("done") and not self.exists(".envrc"))
        self.assertEqual((self.workspace / ".mcp.json").read_text(), "mine")
