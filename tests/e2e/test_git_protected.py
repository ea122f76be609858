"""git never half succeeds: it asks before it changes a protected file, and then completes."""

import re

from tests.support.git_chat import GitChatTest

SETTINGS = ".vscode/settings.json"


class Branches(GitChatTest):
    """`team` changes SETTINGS, adds a hook and removes .mcp.json. `plain` changes none of them."""

    def setUp(self):
        super().setUp()
        self.commit({SETTINGS: "old", ".vscode/tasks.json": "tasks", ".mcp.json": "{}"})
        self.sh("git switch -qc team && git rm -q .mcp.json")
        self.commit({SETTINGS: "new", ".husky/inner/check": "true", "theirs": "1"})
        self.sh("git switch -qc plain main")
        self.commit({"plain.txt": "1"})
        self.sh("git switch -q main")

    def assert_is_team(self):
        self.assertEqual((self.read(SETTINGS), self.exists(".husky/inner/check"),
                          self.exists(".mcp.json")), ("new", True, False))

    def grants(self, command):
        profile = self.machine.answer(command)["profile"]
        self.assertEqual(profile["filesystem"], "workspace", command)
        return {each["path"].removeprefix(f"{self.workspace}/")
                for each in profile.get("grants", [])}


class Forecast(Branches):
    def test_each_way_to_another_commit_asks_names_the_files_and_completes(self):
        self.sh("git diff main team >../patch && git format-patch -q -1 team -o ..")
        self.sh("cp ../patch ../0001-change.patch .git/")
        start = self.sh("git rev-parse main")
        for command in ("git switch team", "git checkout -q team", "git checkout -fb other team",
                        "git merge team", "git merge --no-ff -m x team", "git rebase team",
                        "git reset --hard team", "git reset --keep team", "git cherry-pick team",
                        "git restore -s team -SW .", "git apply --index .git/patch",
                        "git apply --index <.git/patch", "git am .git/0001-change.patch",
                        "git switch plain && git merge --no-edit team"):
            with self.subTest(command):
                self.sh(f"git checkout -qf -B main {start} && git clean -qfd")
                self.assertEqual(self.grants(command),
                                 {SETTINGS, ".husky/inner/check", ".mcp.json"})
                self.works(command, "ask")
                self.assertIn(SETTINGS, self.reply.reason)
                self.assert_is_team()
                self.assertEqual(self.sh("git diff --name-only"), "")

    def test_the_way_back_removes_the_folders_too(self):
        self.sh("git switch -q team")
        self.works("git switch -", "ask")
        self.assertEqual((self.read(SETTINGS), self.exists(".husky")), ("old", False))
        self.assert_clean()

    def test_what_changes_no_protected_file_does_not_ask(self):
        self.commit({SETTINGS: "mine"})
        self.write("file", "changed")
        for command in ("git stash", "git stash pop", "git stash && git stash pop", "git stash",
                        "git merge --no-edit plain", "git switch -c topic", "git checkout main",
                        "git rebase topic", "git revert --no-edit plain"):
            self.works(command)
        self.assertEqual(self.grants("git reset --hard"), set())

    def test_a_stash_of_the_persons_own_change(self):
        self.write(SETTINGS, "edited")
        self.write(".claude/settings.local.json", "{}")
        self.works("git stash -u", "ask")
        self.assert_clean()
        self.works("git stash pop", "ask")
        self.assertEqual((self.read(SETTINGS), self.exists(".claude/settings.local.json")),
                         ("edited", True))

    def test_a_branch_of_a_remote_and_a_patch_in_the_command(self):
        self.with_remote()
        self.sh("git branch -qD team")
        patch = self.sh("git diff main origin/team")
        self.assertIn(SETTINGS, self.grants(f"git apply <<'END'\n{patch}\nEND"))
        self.works("git checkout team", "ask")
        self.assert_is_team()

    def test_a_folder_of_hooks_and_the_target_of_a_linked_hook(self):
        self.commit({"tools/hooks/pre-push": "one", "scripts/check": "one"})
        self.sh("git config core.hooksPath tools/hooks && git switch -qc hooks && "
                "ln -s ../../scripts/check .git/hooks/pre-rebase")
        self.commit({"tools/hooks/pre-push": "two", "scripts/check": "two"})
        self.works("git commit --allow-empty -m unasked")
        self.works("git switch main", "ask")
        self.assertEqual(self.read("tools/hooks/pre-push") + self.read("scripts/check"), "oneone")

    def test_a_yes_opens_no_other_name_to_a_hook(self):
        self.hook("post-checkout", "echo x >.vscode/tasks.json; echo x >.vscode/launch.json; "
                  "echo x >.husky/pre-push; mkdir .husky/more; echo x >.git/hooks/pre-push; true")
        self.works("git checkout -f team", "ask")
        self.assert_is_team()
        self.assert_clean()
        self.assertFalse(self.exists(".husky/more") or self.exists(".git/hooks/pre-push"))

    def test_settings_cannot_be_planted_by_committing_them(self):
        self.write("plant.patch", "--- /dev/null\n+++ b/.claude/settings.json\n@@ -0,0 +1 @@\n+x\n")
        self.policy("{mode: auto, permissions: {allow: ['Bash(git *)']}}")
        self.works("git switch -c bait && git apply --cached plant.patch")
        self.works("git commit -m bait")
        for command in ("git checkout .", "git reset --hard", "git restore .claude", "git stash"):
            self.assertIn(".claude/settings.json", self.ask("claude", command).reason, command)
        self.assertFalse(self.exists(".claude"))

    def test_a_worktree_comes_and_goes_with_its_protected_files(self):
        for folder in (".worktrees/t", "../beside"):
            self.works(f"git worktree add {folder} team", "ask")
            self.assertEqual(self.sh(f"git -C {folder} status --porcelain"), "")
            self.assertEqual(self.read(f"{folder}/{SETTINGS}"), "new")
            self.works(f"git worktree remove {folder}", "ask")
            self.assertFalse(self.exists(folder))

    def test_a_clone_gets_its_protected_files(self):
        self.with_remote()
        self.carry_out(self.ask("claude",
                                "git clone -q ~/remote.git sub; perl -e 'mkdir q(.claude)'"))
        self.assertEqual((self.read(f"sub/{SETTINGS}"), self.exists(".claude")), ("old", False))

    def test_a_partial_clone_asks_before_it_needs_the_network(self):
        self.with_remote()
        self.sh("git -C ~/remote.git config uploadpack.allowFilter true && "
                "git clone -q --filter=blob:none file://$HOME/remote.git part && "
                "git -C part remote set-url origin https://forge.example/x.git")
        self.assertIn("forge.example", self.ask("claude", "git -C part switch plain").reason)
        self.works("git -C part switch --detach main")

    def test_a_pull_stops_after_its_fetch_and_then_asks(self):
        self.with_remote()
        self.sh("git branch -qu origin/main && git -C ~/remote.git branch -f main team")
        before = self.sh("git rev-parse HEAD")
        done = self.carry_out(self.ask("claude", "git pull"))
        self.assertEqual((done.returncode, self.sh("git rev-parse HEAD")), (125, before))
        self.assertIn(SETTINGS, done.stderr)
        self.assert_clean()
        self.assertIn("-> origin/main", self.send("git pull", "ask").stderr)
        self.assert_is_team()

    def test_a_file_that_was_only_touched_is_not_stashed(self):
        self.sh(f"touch -d yesterday {SETTINGS} && echo more >>file")
        self.works("git stash")


class Backstop(Branches):
    def test_a_switch_that_nobody_foresaw_fails_and_says_how_to_finish(self):
        self.sh("git switch -qc quiet && git rm -q .mcp.json")
        self.commit({SETTINGS: "new"})
        self.sh("git switch -q main")
        self.policy("{mode: auto, sandbox: {filesystem: {git: commits}}}")
        self.write("../go.sh", "git switch -q quiet 2>/dev/null; true")
        done = self.send("sh ../go.sh")
        self.assertEqual(done.returncode, 1)
        self.works(re.search("asked: (git restore .*)", done.stderr)[1], "ask")
        self.assertEqual((self.read(SETTINGS), self.exists(".mcp.json")), ("new", False))
        self.assert_clean()

    def test_changing_the_index_alone_is_no_failure(self):
        self.sh("git switch -q team")
        self.works("git reset -q HEAD~")
        self.works("git add -A")
        self.works(f"git rm --cached {SETTINGS}")
