"""Deletions that start unasked. Each one in the workspace is run, and then undone."""

import os
import resource
import tempfile

from tests.support.undo import UndoTest, python

UNDOABLE = "mode: auto\ncommands: {deletes: undoable}\n"


class Deletions(UndoTest):
    def asks(self, *commands, **more):
        for command in commands:
            self.assertEqual(self.ask("claude", command, **more).decision, "ask", command)


class ByDefault(Deletions):
    def test_what_this_chat_made(self):
        self.works("echo 'print(1)' > repro.py")
        self.works(python('os.makedirs("scratch/__pycache__"); open("scratch/a", "w").write("a")'))
        self.works("echo 'print(2)' >> repro.py")
        self.asks("rm repro.py", session_id="other")
        self.round_trip("rm repro.py")
        self.asks("rm repro.py file")
        self.works("rm -r scratch")
        self.undo()
        self.assertEqual(self.read("scratch/a"), "a")

    def test_what_this_line_makes(self):
        self.works("echo a > new && cat new && rm new")
        self.works("mkdir d && touch d/x && rm -r d")
        self.works(python('open("out", "w")') + "; rm out")
        self.assertEqual(self.changes(), [])

    def test_temp_files(self):
        self.works('t=$(mktemp -d) && touch "$t/x" && rm -rf "$t"')
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:
            self.works(f"touch {folder}/x")
            self.works(f"rm {folder}/x")
            self.assertEqual(os.listdir(folder), [])
            self.asks("rm -rf /tmp/*", "rm -rf /tmp", "cd /tmp && rm -rf ./*")

    def test_the_persons_files_still_ask(self):
        self.write("dist/a.js", "built")
        self.works("mkdir made && touch made/a edited && mv src/main.c moved")
        self.write("made/mine", "typed")
        self.write("edited", "typed")
        self.asks("rm file", "rm -rf dist", "git restore file", "rm -r made", "rm edited",
                  "rm moved", "mv file new && rm new", "mv file /tmp/parked && rm /tmp/parked",
                  "echo x > file; rm file", "ln -s file link && cp .gitignore link", "rm absent")


class Undoable(Deletions):
    def setUp(self):
        super().setUp()
        self.policy(UNDOABLE)
        self.write("file", "unsaved\n")
        self.write("src/main.c", "unsaved too\n")
        self.write("notes/plan.md", "only copy\n")
        self.write("dev.db", "rows\n")

    def test_each_one_is_recorded(self):
        for command in ("rm file", "rm -rf notes src", "rm *.db", "find notes -name '*.md' -delete",
                        "cp file dev.db", "mv file dev.db", "gzip file", "unlink dev.db",
                        "perl -e 1 && rm -r notes", "cd notes && rm plan.md", "git restore file",
                        "git restore .", "git checkout -- src", "git checkout HEAD file",
                        "git clean -fd", "git restore file && perl -e 1 && rm -r notes",
                        "git rm -qf file"):
            with self.subTest(command):
                self.round_trip(command)

    def test_taking_one_side_of_a_conflict(self):
        self.commit()
        self.git("checkout", "-qb", "side", "HEAD~")
        self.write("file", "side\n")
        self.commit()
        self.assertEqual(self.machine.run("git", "merge", "main").returncode, 1)
        self.round_trip("git checkout --ours file")

    def test_build_output(self):
        for path in ("dist/a/b.js", "dist/c.js", "node_modules/p/i.js", "src/__pycache__/m.pyc"):
            self.write(path, "built")
        for command in ("rm -rf dist/a", "rm -rf dist node_modules absent",
                        "find . -name __pycache__ -not -path './.git/*' -prune -exec rm -rf {} +"):
            self.assertEqual(self.send(command).stderr, "")
        self.assertFalse(self.exists("dist") or self.exists("src/__pycache__"))

    def test_a_folder_that_is_too_large_for_a_proof(self):
        for number in range(8000):
            os.makedirs(self.workspace / f"node_modules/p{number}/lib")
        self.assertIn("limit", [reason["code"] for reason in
                                self.machine.answer("rm -rf node_modules")["reasons"]])
        self.assertEqual(self.ask("claude", "rm -rf node_modules").decision, "allow")
        (self.workspace / "node_modules").rename(self.workspace / "mine")
        for number in (0, 3999, 7999):
            secret = self.write(f"mine/p{number}/lib/.env", "A=1\n")
            self.asks("rm -rf mine")
            secret.unlink()

    def test_what_always_asks(self):
        self.write("notes/.env", "A=1\n")
        self.write(".vscode/tasks.json", "{}")
        self.write("../Documents/letter", "private")
        (self.workspace / "out").symlink_to("../Documents")
        self.asks("rm -rf .git", "rm .git/HEAD", "rm -rf .", "rm -rf ../proj", "rm -r .vscode",
                  "rm notes/.env", "rm -r notes", "rm -rf ~/Documents", "rm out/letter",
                  'rm "$(perl -e 1)"', "cat file | xargs rm", "rimraf src", "eval rm $x",
                  "git reset --hard", "git clean -fdx", "git branch -D side", "git stash drop",
                  "git checkout -f", "git push --delete origin main")

    def test_not_outside_even_where_commands_may_write(self):
        self.write("../results/a", "result")
        self.policy(UNDOABLE + "sandbox: {filesystem: {allowWrite: [~/results]}}\n")
        self.machine.run("git", "init", "-q", "../results", check=True)
        self.asks("rm ~/results/a", "git -C ~/results clean -fd")

    def test_what_the_record_cant_cover_asks(self):
        self.policy(UNDOABLE + "undo: {maxSize: 1M}\n")
        self.write("notes/huge", b"x" * (1 << 20))
        for number in range(2001):
            self.write(f"data/{number}", "")
        self.asks("rm notes/huge", "rm -r notes", "git clean -fd", "rm -r data",
                  "mv notes/huge dist && rm dist")
        self.assertIn("notes/huge, which is too large", self.ask("claude", "rm -r notes").reason)
        (self.workspace / "notes/huge").unlink()
        self.round_trip("git clean -fd")
        self.asks("(: > .gitignore; git clean -fd)")

    def test_git_clean_asks_before_it_removes_another_repository(self):
        self.git("init", "-q", "other")
        self.asks("git clean -ffd", "git clean -f -d --force other")
        self.round_trip("git clean -fd")

    def test_git_asks_before_it_takes_an_ignored_file_that_isnt_kept(self):
        self.policy(UNDOABLE + "undo: {maxSize: 1M}\n")
        self.git("add", "-f", "dev.db")
        self.git("commit", "-qm", "track it")
        self.git("rm", "-q", "dev.db")
        self.git("commit", "-qm", "ignore it")
        self.write("dev.db", b"x" * (1 << 20))
        self.asks("git restore -s HEAD~ .", "git checkout HEAD~ -- .", "git checkout HEAD~ '*.db'")
        self.round_trip("git restore .")
        self.write("../.config/git/ignore", "*.raw\n")
        self.write("photo.raw", b"x" * (1 << 20))
        self.round_trip("git clean -fd")
        self.asks("git -c core.excludesFile=/dev/null clean -f")
        self.git("config", "--global", "core.excludesFile", str(self.write("../ignored", "")))
        self.asks("git clean -f")

    def test_a_version_that_is_only_staged_asks(self):
        self.git("add", "file")
        self.round_trip("git checkout HEAD file")
        self.git("add", "file")
        self.write("file", "edited again\n")
        self.asks("git checkout HEAD file", "git restore -SW .", "git rm -f file")
        self.assertIn("staged version of file", self.ask("claude", "git rm -f file").reason)
        for command in ("git restore file", "git checkout -- .", "git checkout HEAD src"):
            self.round_trip(command)

    def test_a_named_file_in_a_large_ignored_folder(self):
        for number in range(2002):
            self.write(f"data/{number}", "row")
        self.round_trip("perl -e 1 && rm data/5")
        self.asks("perl -e 1 && rm data/5 && rm -r data", "rm -r data")

    def test_moving_what_isnt_kept_to_a_temp_folder_asks(self):
        self.policy(UNDOABLE + "undo: {maxSize: 1M}\n")
        self.write("notes/huge", b"x" * (1 << 20))
        self.asks('mv notes/huge "$TMPDIR"', "mv notes /tmp/parked", "perl -e 1; mv notes /tmp/")
        self.assertIn("too large", self.ask("claude", "mv notes /tmp/parked").reason)
        self.round_trip('mv file "$TMPDIR"')
        self.works("mv notes/huge src/")

    def test_without_a_record_they_ask(self):
        self.policy(UNDOABLE + "undo: {enabled: false}\n")
        self.asks("rm file")
        self.policy(UNDOABLE)
        self.write("../.local/state/cmdcheck/undo", "not a folder")
        self.asks("rm file")

    def test_a_record_that_fails_at_the_last_moment_stops_the_command(self):
        self.works("ls")
        self.write("large", b"x" * (1 << 20))
        done = self.send("rm large", preexec_fn=lambda:
                         resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19,) * 2))
        self.assertEqual((done.returncode, self.exists("large")), (125, True), done.stderr)
        self.asks("rm large")

    def test_only_in_auto(self):
        self.policy("commands: {deletes: undoable}\n")
        self.asks("rm file", "rm /tmp/absent")
