"""Everyday git starts unasked in `auto`, and does inside the sandbox what it does outside."""

from tests.support.git_chat import GitChatTest
from tests.support.harness import needs

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


class Settings(GitChatTest):
    def upstream(self, branch):
        return self.sh(f"git rev-parse --abbrev-ref {branch}@{{u}} 2>/dev/null || true")

    def test_upstreams_are_recorded(self):
        self.sh("git branch colleague")
        self.with_remote()
        self.sh("git branch -qD colleague")
        self.assertIn("origin/main",
                      self.works("git switch -qc a origin/main && git rev-parse --abbrev-ref @{u}"))
        for command in ("git checkout colleague", "git branch -u origin/main main",
                        "git branch -m a b", "git branch --track c origin/main",
                        "git branch --unset-upstream c"):
            self.works(command)
        self.assertEqual([self.upstream(name) for name in ("colleague", "main", "b", "c")],
                         ["origin/colleague", "origin/main", "origin/main", ""])
        self.assertEqual(self.sh("ls .git | grep config"), "config")

    def test_a_hook_cannot_save_any_other_key(self):
        before = self.read(".git/config")
        for change in ("git config core.fsmonitor evil", "git config branch.main.mergeOptions -sx",
                       "git config branch.main.remote ssh://host/x", "git remote add x /tmp/x",
                       "echo '[include] path = ../file' >>.git/config", "echo '[' >>.git/config"):
            with self.subTest(change):
                self.hook("post-commit", change)
                done = self.send(f"git commit --allow-empty -m {len(change)}")
                self.assertEqual((done.returncode, self.read(".git/config")), (1, before))
                self.assertIn("was not saved", done.stderr)


class Layouts(GitChatTest):
    def assert_commits(self, folder):
        self.works(f"cd {folder} && echo x >new && git add new && git commit -qm inner")
        self.assertEqual(self.sh(f"git -C {folder} log -1 --format=%s"), "inner")

    def test_inner_worktree_submodule_and_clone(self):
        self.with_remote()
        self.sh("git worktree add -q .worktrees/fix && git clone -q ~/remote.git nested && "
                "git submodule -q add ~/remote.git lib")
        self.hook("pre-commit", "for d in .git/worktrees/fix/commondir .git/modules/lib/hooks/x "
                  f"nested/.git/hooks/x; do echo x >{self.workspace}/$d && exit 1; done; true")
        for folder in (".worktrees/fix", "lib", "nested"):
            self.assert_commits(folder)
        self.works("git config some.key value", "ask")
        self.works("git -C lib switch -c topic origin/main")
        self.assertEqual(self.sh("git -C lib config branch.topic.remote"), "origin")

    def move_to(self, folder):
        self.workspace = self.machine.workspace = self.home / folder

    def test_a_bare_repositorys_worktree(self):
        self.sh("git clone -q --bare . ~/bare.git && git -C ~/bare.git worktree add -q ~/tree main")
        self.move_to("tree")
        self.assert_commits(".")

    def test_a_pointer_opens_no_strangers_repository(self):
        self.sh("git init -q --separate-git-dir ~/other.git ~/other && mkdir build && "
                "cp ~/other/.git build/")
        self.hook("pre-commit", "! touch ~/other.git/planted")
        self.works("git commit --allow-empty -m x")

    def test_answers_and_trust_reach_linked_worktrees(self):
        self.policy("commands: {requireTrust: true}")
        self.sh("cmdcheck trust && cmdcheck rules add prefix 'Bash(make *)' && "
                "git worktree add -q ~/tree && mkdir ~/fake && cp ~/tree/.git ~/fake")
        self.move_to("tree")
        self.assertEqual(self.decisions("claude", "make all", "ninja"), ["allow", "ask"])
        self.move_to("fake")
        self.assertEqual(self.decisions("claude", "make all", session_id="other"), ["deny"])

    def test_a_partial_clone(self):
        self.with_remote()
        self.sh("git -C ~/remote.git config uploadpack.allowFilter true && "
                "git clone -q --filter=blob:none file://$HOME/remote.git ~/partial")
        self.move_to("partial")
        self.assert_commits(".")
        self.works("git status && git log -p")
        self.works("git switch -c topic origin/main")


class Operations(GitChatTest):
    def test_bisect(self):
        for number in range(5):
            self.commit({"number": str(number)})
        self.works("git bisect start HEAD HEAD~4")
        self.works("git bisect good")
        self.assertIn("first bad commit", self.works("git bisect bad"))
        self.works("git bisect reset")
        self.assertEqual(self.read("number"), "4")

    def stop_a_rebase(self):
        self.sh("git switch -qc topic")
        self.commit({"file": "mine"})
        self.sh("git switch -q main")
        self.commit({"file": "theirs"})
        self.assertEqual(self.send("git rebase main topic").returncode, 1)

    def test_a_rebase_goes_on_after_a_conflict(self):
        self.stop_a_rebase()
        self.works("echo both >file && git add file")
        self.works("git -c core.editor=true rebase --continue")
        self.assertEqual(self.sh("git branch --show-current"), "topic")
        self.assertFalse(self.exists(".git/rebase-merge"))

    def test_a_hook_cannot_leave_a_command_in_a_rebase(self):
        self.hook("post-index-change",
                  "echo 'exec touch ran' >>.git/rebase-merge/git-rebase-todo; true")
        self.stop_a_rebase()
        self.assertIn("# exec touch ran", self.read(".git/rebase-merge/git-rebase-todo"))
        self.sh("rm .git/hooks/post-index-change && git rebase --skip")
        self.assertFalse(self.exists("ran"))

    @needs("git-lfs")
    def test_lfs(self):
        self.sh("git lfs install && git lfs track '*.bin'")
        self.commit({"model.bin": "one"})
        self.write("model.bin", "two")
        native = " M model.bin\n"
        self.assertEqual(self.works("git status --short"), native)
        self.assertIn("+oid sha256:", self.works("git diff"))
        self.assertEqual(self.works("perl -e 'exec qw(git status --short)'"), native)
        self.assertEqual(self.works("git archive HEAD model.bin | tar xO"), "one")
        self.works("git commit -qam two")
        self.sh("git lfs fsck && rm model.bin && git checkout -q .")
        self.assertEqual(self.read("model.bin"), "two")


class NewRepositories(GitChatTest):
    def test_git_init_asks_and_completes(self):
        self.works("git init -q sub", "ask")
        self.write("scaffold.sh", "mkdir -p app && cd app && git init -q")
        self.insist("sh scaffold.sh")
        self.sh("test -d sub/.git/hooks && test -d app/.git/hooks && git -C app fsck")

    def test_tools_that_make_a_repository_ask_only_if_they_would(self):
        self.assertEqual(self.decisions("claude", "cargo new --name x sub", "uv init sub",
                                        "cargo new --vcs git sub"), ["allow", "allow", "ask"])
        self.sh("rm -rf .git")
        self.assertEqual(self.decisions("claude", "cargo init --vcs none", "uv init"),
                         ["allow", "ask"])
        self.assertEqual(self.machine.answer("cargo new --name x sub")["profile"]["grants"],
                         [{"kind": "write", "path": f"{self.workspace}/sub/.git"}])

    @needs("pre-commit")
    def test_installing_hooks_asks_and_completes(self):
        self.works("pre-commit install", "ask", env={"PRE_COMMIT_HOME": f"{self.workspace}/cache"})
        self.assertIn("pre_commit", self.read(".git/hooks/pre-commit"))

    def test_a_folder_that_holds_a_secret_moves(self):
        self.write("api/.env", "KEY=1")
        self.commit({".gitignore": ".env", "api/main.py": ""})
        self.insist("mv api server")
        self.sh("git add -A")
        self.insist("git mv server backend")
        self.assertEqual(self.read("backend/.env"), "KEY=1")


class Secrets(GitChatTest):
    def staged(self):
        return self.sh("git diff --cached --name-only").split("\n")

    def test_a_yes_goes_on_without_the_secrets(self):
        files = {".env": "KEY=1", "src/it's.txt": TOKEN, "src/a.c": "", "top": ""}
        for name, text in files.items():
            self.write(name, text)
        for command in ("git add -A", "git add . >/dev/null", "cd src && git add -A",
                        "git add src && git add -- ."):
            with self.subTest(command):
                self.sh("git reset -q")
                done = self.send(command, "ask")
                self.assertIn("goes on without", self.reply.reason)
                self.assertEqual((done.returncode, self.staged()), (0, ["src/a.c", "top"]))
                self.assertIn("left out .env", done.stderr)
                self.assertIn("left out src/it's.txt", done.stderr)

    def test_a_secret_that_is_named_is_taken_in_after_a_yes(self):
        self.write(".env", "KEY=1")
        self.works("git add .env", "ask")
        self.assertNotIn("without", self.reply.reason)
        self.assertEqual(self.sh("git show :.env"), "KEY=1")

    def test_there_is_no_offer_if_the_commit_would_take_it_anyway(self):
        self.write("file", TOKEN)
        self.assertNotIn("without", self.ask("claude", "git add -A && git commit -am x").reason)
