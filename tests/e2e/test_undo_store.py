"""The undo store under strain: its limits, failures, kills, rivals, and what release 1 wrote."""

import json
import os
import resource
import shutil
import signal
import subprocess

from tests.support.harness import SOURCE, needs
from tests.support.undo import UndoTest, picture, python

MEBIBYTE = 1 << 20


class Limits(UndoTest):
    def test_it_stays_within_its_size_and_keeps_the_newest(self):
        self.policy("mode: auto\nundo: {maxSize: 1M}\n")
        for _ in range(20):
            before = self.write("data.bin", os.urandom(100_000)).read_bytes()
            self.works(": > data.bin")
            self.assertLess(sum(file.stat().st_size for file in self.store().rglob("*")), MEBIBYTE)
        self.assertTrue(2 < len(self.changes("--all")) < 20)
        self.undo()
        self.assertEqual((self.workspace / "data.bin").read_bytes(), before)

    def test_old_records_and_abandoned_workspaces_go(self):
        self.works("echo new > file")
        record, = self.store().glob("records/*")
        record.write_text(json.dumps({**json.loads(record.read_text()), "ended": 1}))
        abandoned = self.store().with_name("0" * 32)
        (self.store() / "usage").write_text("1 1 1\n")
        shutil.copytree(self.store(), abandoned)
        self.assertEqual(self.changes(), [])
        self.assertEqual((self.stored(), abandoned.exists()), ([], False))

    def test_a_huge_file_is_said_not_to_be_covered_and_is_never_removed(self):
        self.policy("mode: auto\nundo: {maxSize: 1M}\n")
        self.write("huge", b"x" * MEBIBYTE)
        self.assertRegex(self.send(python('os.rename("huge", "moved")')).stderr,
                         r"undo doesn't cover.*\(huge\)")
        self.assertEqual([file["covered"] for file in self.changes()[0]["files"]], [False, False])
        self.undo("--force", status=1)
        self.assertEqual((self.workspace / "moved").stat().st_size, MEBIBYTE)

    def test_a_large_ignored_folder_is_passed_over(self):
        for number in range(2001):
            self.write(f"data/{number % 3}/{number}", "row")
        self.assertIn("(data)", self.send(python('shutil.rmtree("data")')).stderr)
        self.assertEqual(self.stored(), [])

    def test_a_store_that_cant_be_written(self):
        self.write("../.local/state/cmdcheck/undo", "not a folder")
        done = self.send("echo new > file")
        self.assertEqual((done.returncode, self.read("file")), (0, "new\n"))
        self.assertIn("undo doesn't cover this command", done.stderr)

    def test_a_copy_that_fails_midway(self):
        self.write("large", b"x" * MEBIBYTE)
        self.write("small", "only copy\n")
        done = self.send(python('os.remove("large"); os.remove("small")'), preexec_fn=lambda:
                         resource.setrlimit(resource.RLIMIT_FSIZE, (MEBIBYTE // 2,) * 2))
        self.assertIn("doesn't fully cover", done.stderr)
        self.undo(status=1)
        self.assertEqual((self.read("small"), self.exists("large")), ("only copy\n", False))

    def test_damage_is_never_restored(self):
        self.works("echo new > file")
        for file in self.store().glob("contents/*"):
            file.write_text("bad\n")
        self.undo(status=1)
        self.assertEqual(self.read("file"), "new\n")
        record = self.store() / "records/0000000001.json"
        record.write_text(record.read_text().replace('"file"', '"../file"'))
        self.undo("1", status=65)
        (self.store() / "tree").write_bytes(b"cctree2\0" + b"\xff" * 200)
        self.round_trip(python('os.remove("src/main.c")'))


class Rivals(UndoTest):
    def start(self, command, chat="chat", **more):
        reply = self.ask("claude", command, session_id=chat, **more)
        process = subprocess.Popen(["bash", "-c", reply.command], cwd=self.workspace, text=True,
                                   env=self.machine.env, start_new_session=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   stderr=subprocess.DEVNULL)
        self.addCleanup(process.stdout.close)
        self.addCleanup(process.stdin.close)
        return process

    def test_a_killed_command_is_finished_by_the_next_process(self):
        self.write("note", "only copy\n")
        process = self.start(python('os.remove("note"); open("file", "w").write("agent"); '
                                    'print(flush=True); input()'))
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self.assertIn("interrupted", self.undo(status=1))
        self.assertEqual((self.read("note"), self.read("file")), ("only copy\n", "agent"))
        self.undo("--force", "1")
        self.assertEqual(self.read("file"), "old\n")

    def kill_at(self, call, number, *command):
        """Kills it just before it makes that system call for that time. False if it finishes."""
        return self.machine.run("strace", "-qo", os.devnull, "-e", f"trace={call}", "-e",
                                f"inject={call}:signal=KILL:when={number}", *command,
                                input="").returncode == -signal.SIGKILL

    @needs("strace")
    def test_a_kill_at_each_step_of_recording_or_undoing_loses_nothing(self):
        destroy = ["cmdcheck", "run", "-c", "perl -e 'unlink qw(a/note src/main.c); rmdir q(a)'"]
        for undoing in (False, True):
            kills = 0
            for call in ("write", "renameat", "unlinkat", "linkat", "mkdirat"):
                for number in range(1, 100):
                    self.write("a/note", f"only copy {undoing} {call} {number}\n")
                    before = picture(self.workspace)
                    if undoing:
                        self.machine.run(*destroy, check=True)
                    killed = self.kill_at(call, number,
                                          *(["cmdcheck", "undo", "--yes"] if undoing else destroy))
                    if picture(self.workspace) != before:
                        self.undo()
                    self.assertEqual(picture(self.workspace), before, (undoing, call, number))
                    if not killed:
                        break
                    kills += 1
            self.assertGreater(kills, 10)

    def test_a_long_command_is_not_blamed_for_others(self):
        process = self.start(python('print(flush=True); input(); os.remove("file")'), "long")
        process.stdout.readline()
        self.works("echo short > src/main.c")
        process.communicate("\n")
        self.assertEqual(self.files(), {"file": "deleted"})

    def test_what_the_person_saves_while_a_server_runs_stays(self):
        self.write("note", "only copy\n")
        command = python('print(flush=True); input(); os.remove("note")')
        process = self.start(command, tool_input={"command": command, "run_in_background": True})
        process.stdout.readline()
        self.write("file", "typed\n")
        self.write("new", "typed\n")
        process.communicate("\n")
        self.undo(status=1)
        self.assertEqual([self.read(path) for path in ("file", "new", "note")],
                         ["typed\n", "typed\n", "only copy\n"])

    def test_two_chats_at_once(self):
        for chat in "ab":
            for number in range(5):
                self.write(f"{chat}{number}", f"{chat}{number}" * 25_000)
        before = picture(self.workspace)
        processes = [self.start(f": > {chat}{number}" if number % 2 else
                                f"perl -e 'unlink q({chat}{number})'", chat)
                     for number in range(5) for chat in "ab"]
        self.assertEqual([process.wait() for process in processes], [0] * 10)
        self.undo(*[str(record["id"]) for record in self.changes("--all")])
        self.assertEqual(picture(self.workspace), before)


class FirstRelease(UndoTest):
    def test_its_store_still_opens(self):
        """Never make this fixture again: it stands for what users have on their disks."""
        self.changes()
        shutil.copytree(SOURCE / "tests/fixtures/v1/undo", self.store(), dirs_exist_ok=True)
        self.policy("undo: {keep: none}\n")
        self.write("edited", "after\n")
        self.write("made", "new\n")
        self.assertEqual([(each["id"], each["chat"], each["undone"], each["undoes"])
                          for each in self.changes()],
                         [(3, None, False, [2]), (2, "first", True, []), (1, "first", False, [])])
        self.undo()
        found = picture(self.workspace)
        self.assertNotIn(b"made", found)
        self.assertEqual({path: found[path] for path in found if path.startswith((b"e", b"n"))}, {
            b"edited": ("0o100644", b"before\n"),
            b"notes": ("0o40750", None),
            b"notes/100% \xff": ("0o100755", b"only copy\n"),
            b"notes/link": ("0o120777", b"../edited")})
