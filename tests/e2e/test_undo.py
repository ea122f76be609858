"""Recording what commands change, telling of it, and taking it back."""

import os
import shutil
import time

from tests.support.terminal import Terminal
from tests.support.undo import UndoTest, picture, python


class Recording(UndoTest):
    def test_a_script_that_destroys_unsaved_work(self):
        self.write("notes/plan.md", "only copy\n")
        self.write("file", "unsaved\n")
        self.write("dev.db", "rows\n")
        said = self.round_trip(python('shutil.rmtree("notes"); shutil.rmtree("src"); '
                                      'open("file", "w"); os.remove("dev.db")'))
        self.assertRegex(said, r"\A.*\(dev.db, file, notes/plan.md\).*`cmdcheck undo`\n\Z")

    def test_nothing_is_said_of_a_file_that_was_committed_after_it_was_stored(self):
        self.git("branch", "old")
        self.write("new", "not yet committed\n")
        # A file that has just changed is read again in any case.
        time.sleep(0.1)
        self.works(python("pass"))
        self.commit()
        done = self.send("git switch -q old")
        self.assertEqual((done.returncode, done.stderr, self.exists("new")), (0, "", False))

    def test_nothing_is_said_of_edits_moves_and_what_git_has(self):
        self.write("note", "only copy\n")
        self.assertEqual(self.round_trip(python(
            'os.rename("note", "moved"); os.remove("src/main.c"); '
            'open("file", "a").write("x")')), "")

    def test_a_read_only_proof_leaves_no_store(self):
        self.works("cat file; git status")
        self.works("echo x > /dev/null")
        self.assertFalse((self.home / ".local/state/cmdcheck/undo").exists())

    def test_a_confined_proof_keeps_only_its_paths(self):
        self.write("other", "untouched\n")
        self.write("dist/a.js", "built\n")
        self.round_trip("echo new > file; echo newer > dist/a.js")
        self.assertCountEqual(self.stored(), [b"old\n", b"new\n", b"built\n", b"newer\n"])

    def test_only_what_git_lacks_is_stored_and_only_once(self):
        for path in ("a", "b/c", "x.db", "build/mine.sh", "data/small"):
            self.write(path, path[-1])
        self.write("twin", "a")
        for path in ("dist/app.js", "node_modules/p/index.js", "src/__pycache__/m.pyc"):
            self.write(path, "generated")
        self.works(python("pass"))
        self.assertCountEqual(self.stored(), [b"a", b"c", b"b", b"h", b"l"])
        self.assertEqual(self.changes(), [])
        for path in (self.store(), *self.store().glob("*"), *self.store().glob("contents/*")):
            self.assertEqual(path.stat().st_mode & 0o077, 0, path)

    def test_a_named_file_in_build_output_does_not_make_its_neighbours_new(self):
        self.write("dist/a.js", "a")
        self.write("dist/b.js", "b")
        self.round_trip("echo changed > dist/a.js; " + python('open(".gitignore", "w")'))

    def test_a_folder_that_the_command_makes_ignored_is_still_compared(self):
        self.write("build/mine.sh", "by hand\n")
        self.round_trip(python('open(".gitignore", "w").write("build"); '
                               'os.remove("build/mine.sh")'))

    def test_tracked_files_in_a_folder_with_a_build_name(self):
        self.write("dist/kept.js", "committed\n")
        self.git("add", "-f", "dist")
        self.commit()
        self.write("dist/kept.js", "unsaved\n")
        self.round_trip(python('shutil.rmtree("dist")'))

    def test_in_a_worktree(self):
        self.git("worktree", "add", "-q", "../second")
        self.machine.workspace = self.workspace = self.home / "second"
        self.round_trip(python('shutil.rmtree("src")'))
        self.assertEqual(self.stored(), [b"committed\n"])

    def test_without_git(self):
        shutil.rmtree(self.workspace / ".git")
        self.round_trip(python('os.remove("file"); shutil.rmtree("src")'))

    def test_an_edit_that_keeps_size_and_mtime(self):
        time.sleep(0.05)  # or the file would be read again just for being new
        self.round_trip(python('s = os.stat("file"); open("file", "w").write("new\\n"); '
                               'os.utime("file", ns=(s.st_atime_ns, s.st_mtime_ns))'))

    def test_filters_and_line_endings_neither_alter_bytes_nor_run(self):
        self.write(".gitattributes", "*.txt text eol=crlf\n*.bin filter=swap\n")
        self.write("a.txt", "one\r\ntwo\r\n")
        self.write("a.bin", "lower\n")
        self.git("config", "filter.swap.clean", "tr a-z A-Z")
        self.commit()
        for key in ("filter.swap.smudge", "filter.swap.clean", "core.fsmonitor", "core.pager"):
            self.git("config", key, f"touch {self.home}/ran")
        self.round_trip(python('[os.remove(f) for f in ("a.txt", "a.bin", "file")]'))
        self.assertFalse((self.home / "ran").exists())

    def test_blobs_that_git_collects(self):
        for name in ("early", "late"):
            self.write(name, f"only staged, {name}\n")
        self.git("add", "early", "late")
        time.sleep(0.05)
        self.works(python("pass"))
        self.git("rm", "-q", "--cached", "early")
        self.git("gc", "-q", "--prune=now")
        before = picture(self.workspace)
        self.works(python('os.remove("early"); os.remove("late")'))
        self.git("reset", "-q")
        self.git("gc", "-q", "--prune=now")
        self.undo()
        self.assertEqual(picture(self.workspace), before)

    def test_it_can_be_turned_off(self):
        self.policy("mode: auto\nundo: {enabled: false}\n")
        self.works(python('os.remove("file")'))
        self.assertIn("nothing to undo", self.undo(status=1))

    def test_cmdcheck_run_records_too(self):
        self.machine.run("cmdcheck", "run", "-c", "echo new > file", check=True)
        self.assertEqual(self.files(), {"file": "changed"})


class HardLinks(UndoTest):
    def test_a_file_with_a_name_outside_is_read_only_until_a_yes(self):
        outside = self.write("../Documents/letter", "private\n")
        os.link(outside, self.workspace / "src/a [b]*")
        command = python('open("src/a [b]*", "w").write("changed")')
        self.assertNotEqual(self.send(command).returncode, 0)
        os.link(outside, self.workspace / "linked")
        command = python('open("linked", "w").write("changed")')
        self.assertIn("second hard link", self.send(command).stderr)
        self.assertEqual(outside.read_text(), "private\n")
        self.works(command, "ask")
        self.assertEqual(outside.read_text(), "changed")

    def test_names_that_are_all_inside_stay_writable(self):
        os.link(self.workspace / "file", self.workspace / "src/twin")
        self.works(python('open("file", "w").write("changed")'))

    def test_very_many(self):
        (self.workspace / "copy").mkdir()
        for number in range(600):
            os.link(self.write(f"../original/{number}", "kept"), self.workspace / f"copy/{number}")
        self.assertNotEqual(self.send(python('open("copy/599", "w")')).returncode, 0)
        self.assertEqual(self.read("copy/599"), "kept")
        self.works(python('open("file", "w")'))


class Listing(UndoTest):
    def test_the_list_and_the_diff(self):
        self.works(python('os.remove("src/main.c"); open("new", "w").write("\\x1b[2J\\n"); '
                          'open("file", "a").write("more\\n")'))
        self.assertEqual(self.files(), {"file": "changed", "new": "made", "src/main.c": "deleted"})
        self.assertRegex(self.machine.run("cmdcheck", "changes").stdout,
                         r"^1 .*python3.*\n +changed +file\n +made +new\n +deleted +src/main.c\n$")
        shown = self.machine.run("cmdcheck", "changes", "1").stdout
        for part in ("--- a/file\n+++ b/file\n", "\n old\n+more\n", "\n-committed\n", "[2J"):
            self.assertIn(part, shown)
        self.assertNotIn("\x1b", shown)
        self.assertIn("+more\n", self.changes("1")[0]["files"][0]["diff"])
        for word, status in (("2", 65), ("x", 64)):
            self.assertEqual(self.machine.run("cmdcheck", "changes", word).returncode, status)

    def test_no_secret_is_shown(self):
        self.write(".env", "A=CANARY\n")
        self.works("echo B=1 >> .env", "ask")
        self.works("mv .env settings", "ask")
        self.works("echo C=1 >> settings")
        for words in (["2"], ["1"], ["--json", "1"]):
            shown = self.machine.run("cmdcheck", "changes", *words, check=True).stdout
            self.assertIn("a secret, so it isn't shown", shown)
            self.assertNotIn("CANARY", shown)
        self.assertNotIn("CANARY", self.machine.run("cmdcheck", "changes", "--diff").stdout)

    def test_a_sandboxed_command_gets_nothing_from_the_store(self):
        self.write(".env", "A=CANARY\n")
        self.works(python('os.remove("file")'))
        self.assertIn(b"A=CANARY\n", self.stored())
        for home in ("guarded", "readable"):
            self.policy(f"mode: auto\nsandbox: {{filesystem: {{home: {home}}}}}\n")
            for command in ("cmdcheck undo --yes", "cmdcheck changes --diff"):
                done = self.send(command)
                self.assertEqual((done.returncode, done.stdout), (74, ""))
                self.assertIn("their own terminal", done.stderr)
            self.write("peek", f"cat {self.store()}/contents/*; touch {self.store()}/planted")
            self.assertNotIn("CANARY", self.send("sh peek").stdout)
            self.assertFalse(self.exists("file") or (self.store() / "planted").exists())


class Undoing(UndoTest):
    def test_modes_links_and_odd_names(self):
        odd = self.workspace / "odd"
        for name in ("-n", "a b\n%41\"\\", os.fsdecode(b"\xff\xfe"), "é" * 127):
            self.write(f"odd/{name}", os.fsencode(name))
        (odd / "-n").chmod(0o751)
        (odd / "empty").mkdir(0o711)
        (odd / "link").symlink_to("../nowhere")
        os.mkfifo(odd / "pipe", 0o640)
        self.round_trip(python('shutil.rmtree("odd"); os.symlink("src", "odd"); os.remove("file"); '
                               'os.makedirs("file/in"); os.chmod("src/main.c", 0o400); '
                               'os.chmod("src", 0o500)'))

    def test_a_folder_that_the_command_closed(self):
        self.write("src/note", "only copy\n")
        self.round_trip(python('os.remove("src/note"); os.chmod("src", 0)'))

    def test_later_edits_stay_unless_forced(self):
        self.works("echo agent | tee file src/main.c made > /dev/null")
        self.write("file", "typed\n")
        self.write("made", "typed too\n")
        self.assertIn("file: edited since", self.undo(status=1))
        self.assertEqual([self.read(path) for path in ("file", "made", "src/main.c")],
                         ["typed\n", "typed too\n", "committed\n"])
        self.undo("--force", "1")
        self.assertEqual(self.read("file"), "old\n")
        self.undo("3")
        self.assertEqual(self.read("file"), "typed\n")

    def test_a_new_folder_that_holds_later_work_stays(self):
        self.works("mkdir new && touch new/a")
        self.write("new/mine", "typed\n")
        self.undo(status=1)
        self.assertEqual(os.listdir(self.workspace / "new"), ["mine"])

    def test_what_was_moved_in_from_elsewhere_stays(self):
        letter = self.write("../Documents/letter", "only copy\n")
        self.write("../Documents/other", "copied\n")
        self.write("node_modules/p/patched.js", "by hand\n")
        if self.machine.run("stat", "-c", "%W", str(letter)).stdout.strip() == "0":
            self.skipTest("this file system doesn't record when a file was made")
        time.sleep(0.05)
        self.works("mv ~/Documents/letter . && cp -p ~/Documents/other .", "ask")
        self.assertIn("letter: moved here", self.undo(status=1))
        self.assertEqual((self.read("letter"), self.exists("other")), ("only copy\n", False))
        self.works("mv node_modules parked")
        self.undo(status=1)
        self.assertEqual(self.read("parked/p/patched.js"), "by hand\n")
        self.round_trip("mv letter src/ && echo more >> src/letter")
        self.undo("--force", "1")
        self.assertFalse(self.exists("letter"))

    def test_no_link_is_followed(self):
        outside = self.write("../outside/main.c", "private\n")
        self.round_trip(python('shutil.rmtree("src"); os.symlink("../outside", "src"); '
                               'os.remove("file"); os.symlink("../outside/main.c", "file")'))
        self.works(python('os.remove("src/main.c")'))
        self.works(python('os.rmdir("src"); os.symlink("../outside", "src")'))
        self.undo("--force", "3", status=1)
        self.assertEqual(picture(outside.parent), {b"main.c": ("0o100644", b"private\n")})

    def test_stepping_back_and_reversing_an_undo(self):
        for text in ("one", "two"):
            self.works(f"echo {text} > file")
        self.assertIn("cmdcheck undo 3", self.undo())
        self.undo("3")
        self.assertEqual(self.read("file"), "two\n")
        for text in ("one\n", "old\n"):
            self.undo()
            self.assertEqual(self.read("file"), text)
        self.undo(status=1)

    def test_a_whole_chat(self):
        self.works("echo one > file; touch made")
        self.works("echo other > theirs", chat="other")
        self.works("echo first > src/main.c")
        self.write("src/main.c", "typed between\n")
        self.works("echo two > file; echo second > src/main.c")
        self.undo("--chat", "chat")
        self.assertEqual([self.read(path) for path in ("file", "theirs", "src/main.c")],
                         ["old\n", "other\n", "typed between\n"])
        self.assertFalse(self.exists("made"))

    def test_it_asks_first(self):
        self.works("echo new > file")
        done = self.machine.run("cmdcheck", "undo", input="y\n")
        self.assertEqual((done.returncode, self.read("file")), (1, "new\n"))
        for key, status, text in (("n", 1, "new\n"), ("y", 0, "old\n")):
            terminal = Terminal(self.machine, "cmdcheck", "undo")
            self.assertRegex(terminal.answer(key), r"(?s)restore +file.*doesn't cover")
            self.assertEqual((terminal.finish()[0], self.read("file")), (status, text))

    def test_an_edit_while_it_asks_stays(self):
        self.works("echo new > file")
        terminal = Terminal(self.machine, "cmdcheck", "undo")
        terminal.card()
        self.write("file", "typed\n")
        terminal.type("y\n")
        self.assertEqual((terminal.finish()[0], self.read("file")), (1, "typed\n"))

    def test_a_protected_path_needs_a_yes_of_its_own(self):
        self.write(".vscode/tasks.json", "before\n")
        self.works("echo after > .vscode/tasks.json", "ask")
        self.assertIn("protected", self.undo(status=1))
        self.assertEqual(self.read(".vscode/tasks.json"), "after\n")
        terminal = Terminal(self.machine, "cmdcheck", "undo", "--yes", "1")
        self.assertIn(".vscode/tasks.json", terminal.answer("y"))
        self.assertEqual((terminal.finish()[0], self.read(".vscode/tasks.json")), (0, "before\n"))
