"""polrun's search for secrets, its memory, and how a mask looks to a command that can write."""

import os
import shutil
import time

from tests.support.trees import crowd, dig_too_deep
from tests.support.walls import PolrunTest, python

SECRET = "hunter2"


class SearchTest(PolrunTest):
    def setUp(self):
        super().setUp()
        self.store = self.home / ".local/state/cmdcheck/searches"

    def hidden(self, name, *flags):
        done = self.inside(f"cat {name}", *flags)
        self.assertNotEqual(done.returncode, 125, done.stderr)
        self.assertEqual(done.stdout, "")

    def names_read(self, **options):
        self.output("true", **options)
        return self.report()["walk"]["names"]

    def remember(self, top=None):
        """Makes a large workspace, and a memory of it."""
        crowd(top or self.workspace)
        time.sleep(0.1)
        return self.names_read(cwd=top or self.workspace)


class Completeness(SearchTest):
    def test_at_any_depth_of_a_large_workspace(self):
        crowd(self.workspace)
        deep = "z/" * 300
        self.write(deep + ".env", SECRET)
        self.write(deep + ".mcp.json", "kept")
        self.git("init", "-q", deep + "nested")
        self.refused(f"cat {deep}.env", f"echo > {deep}.mcp.json", f"touch {deep}nested/.git/new")
        self.assertTrue(self.report()["walk"]["complete"])

    def test_a_command_cant_expose_a_secret_to_the_next(self):
        self.write("apps/web/.env", SECRET)
        for attempt in ("mkdir node_modules; mv apps node_modules", "mv apps/web apps/node_modules",
                        "mkdir -p {0..40}/{0..40}", "chmod 100 apps/web", "chmod 400 apps"):
            with self.subTest(attempt):
                self.inside(attempt)
                done = self.inside("chmod 700 apps apps/web; cat apps/web/.env; grep -r hunter .")
                self.assertNotIn(SECRET, done.stdout)
        self.assertIn("can't be searched", done.stderr)

    def test_nor_by_a_link_in_the_place_of_a_folder(self):
        targets = ("node_modules/x", "lib/site-packages/x", "../out/node_modules/x")
        for number, target in enumerate(targets):
            with self.subTest(target):
                (self.home / "out").mkdir(exist_ok=True)
                self.policy(filesystem={"allowWrite": ["~/out"]})
                self.output(f"mkdir -p {target} && ln -s {target} config{number}")
                for name in (".env", "keys/id_rsa"):
                    self.write(f"config{number}/{name}", SECRET)
                    self.hidden(f"config{number}/{name}")

    def test_other_projects_keep_their_secrets(self):
        key = f"-----BEGIN PRIVATE KEY-----\n{SECRET}\n"
        for number in range(1500):
            (self.home / f"Data/{number}").mkdir(parents=True)
        self.write("../work/client/api/ca.pem", "certificate")
        self.write("../work/client/api/test.key", key)
        self.git("-C", "../work/client", "init", "-q")
        self.git("-C", "../work/client", "add", ".")
        secrets = {"../other/.env": SECRET, "../work/client/api/.env.local": SECRET,
                   "../work/client/api/live.key": key + "more", "../Downloads/aws.pem": key}
        for name, content in secrets.items():
            self.write(name, content)
        self.refused(*(f"cat {name}" for name in secrets))
        self.hidden("../other/.env", "--read-only")
        self.assertEqual(self.output("cd ../work/client/api && cat ca.pem test.key"),
                         "certificate" + key)
        granted = self.output("cat ../other/.env", "--allow-read", self.home / "other/.env")
        self.assertEqual(granted, SECRET)

    def test_a_large_home_doesnt_stop_a_command(self):
        for number in range(3000):
            (self.home / f"code/{number % 60}/{number}").mkdir(parents=True)
        self.write("../code/7/.env", SECRET)
        self.hidden("../code/7/.env")
        self.assertTrue(self.report()["walk"]["complete"])

    def test_a_folder_that_a_glob_starts_from_is_still_searched(self):
        self.write("src/deep/.env", SECRET)
        self.policy(filesystem={"denyRead": ["~/proj/src/**/*.dump"]})
        self.hidden("src/deep/.env")

    def test_a_folder_that_a_glob_grants_is_searched(self):
        self.write("../out-1/deep/.env", SECRET)
        self.policy(filesystem={"allowWrite": ["~/out-*"]})
        self.hidden("../out-1/deep/.env")

    def test_deny_globs_hold_in_dependency_folders(self):
        self.write("node_modules/a/b/c.dump", SECRET)
        self.policy(filesystem={"denyRead": ["~/proj/**/*.dump"]})
        self.hidden("node_modules/a/b/c.dump")

    def test_the_caller_adds_masks_and_folders(self):
        notes = self.write("../other/notes", SECRET)
        env = self.write("../other/node_modules/.env", SECRET)
        shipped = self.write("node_modules/a/.env", SECRET)
        self.assertEqual(self.output(f"cat {notes} {env} {shipped}"), SECRET * 3)
        self.hidden(notes, "--mask", notes, "--mask", self.home / "absent")
        self.hidden(env, "--search", notes.parent)
        self.hidden(shipped, "--search", self.workspace)
        self.assertEqual(self.output(f"cat {env}", "--mask", env, "--allow-read", env), SECRET)
        self.assertIn("an absolute path", self.inside("true", "--mask", "notes").stderr)

    def test_an_unfinished_search_starts_nothing_unless_told_to(self):
        self.write(".env", SECRET)
        dig_too_deep(self)
        done = self.inside("touch ran")
        self.assertEqual((done.returncode, (self.workspace / "ran").exists()), (125, False))
        self.assertIn("the search for secrets can't finish", done.stderr)
        self.hidden(".env", "--partial-search")
        self.assertFalse(self.report()["walk"]["complete"])


class Memory(SearchTest):
    def setUp(self):
        super().setUp()
        self.policy(filesystem={"sharedTemp": False})  # others change /tmp

    def test_only_changed_folders_are_read_again(self):
        self.assertGreater(self.remember(), 600)
        self.assertLess(self.names_read(), 50)
        folder = self.workspace / "crowd/7/7"
        before = folder.stat()
        self.write(folder / ".env", SECRET)
        os.utime(folder, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.hidden("crowd/7/7/.env")
        self.assertLess(self.report()["walk"]["names"], 50)
        (self.workspace / "crowd/7").rename(self.workspace / "crowd/moved")
        self.hidden("crowd/moved/7/.env")

    def test_a_new_glob_is_noticed(self):
        self.write("crowd/3/3/a.dump", SECRET)
        self.remember()
        self.policy(filesystem={"denyRead": ["~/proj/**/*.dump"], "sharedTemp": False})
        self.hidden("crowd/3/3/a.dump")
        self.hidden("crowd/3/3/a.dump")
        self.assertLess(self.report()["walk"]["names"], 50)

    def test_a_bad_memory_only_costs_time(self):
        self.write("crowd/3/3/.env", SECRET)
        self.remember()
        [file] = self.store.iterdir()
        good = file.read_bytes()
        faults = {"changed": lambda: file.write_bytes(good.replace(b".env", b".xyz")),
                  "cut": lambda: file.write_bytes(good[:-48]),
                  "empty": lambda: file.write_bytes(b""),
                  "open to others": lambda: file.chmod(0o666),
                  "a FIFO": lambda: (file.unlink(), os.mkfifo(file)),
                  "unwritable": lambda: (file.unlink(), self.store.chmod(0o500)),
                  "no folder": lambda: (self.store.rmdir(), self.store.write_text(""))}
        for name, spoil in faults.items():
            with self.subTest(name):
                spoil()
                self.hidden("crowd/3/3/.env")
                self.assertGreater(self.report()["walk"]["names"], 600)

    def test_no_command_reads_or_changes_it(self):
        self.policy(filesystem={"allowWrite": ["~/"]})
        self.remember()
        self.refused(f"touch {self.store}/new", f"mv {self.store} ~/gone", f"cat {self.store}/*")

    def test_launches_at_once(self):
        self.write("crowd/3/3/.env", SECRET)
        crowd(self.workspace)
        time.sleep(0.1)
        launches = [self.start("cat crowd/3/3/.env") for _ in range(6)]
        self.assertEqual({(each.communicate()[0], each.returncode) for each in launches}, {("", 1)})
        self.assertLess(self.names_read(), 50)
        self.assertEqual(len(list(self.store.iterdir())), 1)

    def test_that_of_a_removed_workspace_goes(self):
        self.remember(self.home / "other")
        [old] = self.store.iterdir()
        shutil.rmtree(self.home / "other")
        self.remember()
        self.assertFalse(old.exists())


class AMaskNeverPassesForTheFile(SearchTest):
    def setUp(self):
        super().setUp()
        self.secret = self.write("apps/web/.env.local", SECRET)
        self.write("apps/web/main.c", "int main(void) { return 0; }\n")

    def test_copies_and_moves_fail(self):
        self.write("settings/.vscode/.env", SECRET)
        self.write("data/private/table", SECRET)
        self.policy(filesystem={"denyRead": ["~/proj/data/private"]})
        self.refused("tar cf backup.tar apps", "cp -r apps copy", "cp -al apps links",
                     'mv apps "$TMPDIR"', "mv apps/web apps/old", "tar cf backup.tar settings",
                     "tar cf backup.tar data", "chmod 600 apps/web/.env.local",
                     python("import shutil; shutil.copytree('apps', 'tree')"))
        self.assertEqual(self.secret.read_text(), SECRET)
        self.assertEqual(list(self.workspace.rglob(".env.local")), [self.secret])

    def test_it_doesnt_look_missing_or_empty(self):
        self.output("test -f apps/web/.env.local && test -s apps/web/.env.local")

    def test_a_read_only_search_passes_over_it_quietly(self):
        done = self.inside("grep -rl -e main -e hunter apps", "--read-only")
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "apps/web/main.c\n", ""))

    def test_git_works_beside_an_ignored_one(self):
        self.write(".gitignore", ".env*\n")
        done = self.inside("git status -s && git add -A && git ls-files", "--git-commits")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(done.stdout.split()[-2:], [".gitignore", "apps/web/main.c"])
