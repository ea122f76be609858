"""What a repository can make git do. Each trap is sprung with real git, to show that it is one."""

import os
import struct

from tests.support.repository import CANARY, RepositoryTest

READS = ("git status", "git diff", "git log -p", "git show", "git grep one", "git branch -vv")
USUAL = """
[core]
    ignorecase = true
    precomposeunicode = true
    hooksPath = .husky/_
    sshCommand = ssh -i ~/.ssh/work
    fsmonitor = false
[remote "origin"]
    url = git@example.com:team/demo.git
    fetch = +refs/heads/*:refs/remotes/origin/*
    gh-resolved = base
[branch "feature/x"]
    remote = origin
    vscode-merge-base = origin/main
[credential]
    helper = store
[alias]
    st = status -sb
[lfs]
    repositoryformatversion = 0
[lfs "https://example.com/team/demo.git/info/lfs"]
    access = basic
[gitflow "prefix"]
    feature = feature/
[http "https://example.com/"]
    sslVerify = true
[blame]
    ignoreRevsFile = .git-blame-ignore-revs
[maintenance]
    auto = false
[pull]
    rebase = true
"""


class Configuration(RepositoryTest):
    def configure(self, text):
        path = self.machine.workspace / ".git/config"
        self.original = getattr(self, "original", None) or path.read_bytes()
        path.write_bytes(self.original + text.replace("$TOOL", str(self.tool)).encode())

    def test_usual_settings_are_proven_however_they_are_saved(self):
        for text in (USUAL, USUAL.replace("\n", "\r\n"), USUAL.rstrip()):
            self.configure(text)
            self.assert_proven(*READS)

    def test_keys_that_start_programs(self):
        self.machine.write(".gitattributes", "README diff=x filter=x\n")
        for text, command in (
                ("[core]fsmonitor=$TOOL", "git status"),
                ("[CORE]\r\n FSMonitor = \"$TOOL\" # note", "git ls-files -m"),
                ("[user]name=a # \\\n[core]fsmonitor=$TOOL", "git status"),
                ("[diff]external=$TOOL", "git diff"),
                ('[diff "x"]textconv=$TOOL', "git log -p"),
                ("[diff.x]command=$TOOL", "git diff"),
                ('[filter "x"]clean=$TOOL', "git diff")):
            with self.subTest(text):
                self.configure(text)
                self.assert_trap(command)

    def test_other_keys_that_are_not_known_to_be_harmless(self):
        for text in ("[core]pager=less", "[pager]log=$TOOL", "[alias]x=!$TOOL", "[core]fsmonitor",
                     "[gpg]program=$TOOL", "[log]showSignature", "[format]pretty=%G?",
                     "[pretty]x=%GS", '[hook "x"]command=$TOOL', '[lfs "extension.x"]clean=$TOOL',
                     "[diff]submodule=diff", "[next]thing=1", "[core]next=1", "[core", "[user]\0"):
            with self.subTest(text):
                self.configure(text)
                self.assert_refused("git log", "git-config")

    def test_a_partial_clone_fetches_while_it_reads(self):
        self.configure("[core]repositoryformatversion=1\n[extensions]partialClone=x\n"
                       '[remote "x"]url=.\npromisor=true\nuploadpack=$TOOL')
        self.assert_trap("git cat-file -t " + "1" * 40)

    def test_includes(self):
        self.machine.write("deep/one.cfg", "[include]path=two.cfg\n")
        for text in ("[include]path=../deep/one.cfg", "[include]path=~/proj/deep/one.cfg",
                     '[includeIf "onbranch:main"]path=../deep/one.cfg'):
            self.configure(text)
            self.machine.write("deep/two.cfg", "[user]name=x\n")
            self.assert_proven("git status")
            self.machine.write("deep/two.cfg", f"[core]fsmonitor={self.tool}\n")
            self.assert_trap("git status")

    def test_an_include_starts_beside_a_link_and_not_its_target(self):
        self.machine.write("deep/one.cfg", "[include]path=two.cfg\n")
        self.machine.write("two.cfg", f"[core]fsmonitor={self.tool}\n")
        self.sh("ln -s deep/one.cfg link.cfg && git config include.path ../link.cfg")
        self.assert_trap("git status")

    def test_an_include_that_the_command_writes(self):
        self.configure("[include]path=../extra.cfg")
        self.assert_proven("git status")
        self.assert_trap(f"echo '[core]fsmonitor={self.tool}' >extra.cfg; git status")

    def test_includes_that_loop_or_lie_outside(self):
        self.configure("[include]path=config\npath=config\npath=config")
        self.assert_refused("git status", "git-config")
        self.configure("[include]path=~/notes.txt")
        self.assert_refused("git config --list", "outside")

    def test_files_that_settings_name(self):
        self.configure("[blame]ignoreRevsFile=../notes.txt")
        self.assert_trap("cd src && git blame a.c", "outside")

    def test_worktree_settings(self):
        self.sh("git config extensions.worktreeConfig true")
        self.assert_proven("git status")
        self.sh("git config --worktree core.fsmonitor $TOOL")
        self.assert_trap("git status")

    def test_a_work_tree_elsewhere(self):
        self.sh("echo x >notes.txt && git add notes.txt && git config core.worktree $HOME")
        self.assert_trap("git diff")

    def test_the_hook_of_the_index(self):
        for setup in ("cp $TOOL .git/hooks/post-index-change",
                      "mv .git/hooks/post-index-change bin && git config core.hooksPath bin"):
            self.sh(f"{setup} && touch -d @1000000{len(setup)} src/a.c")
            self.assert_proven("git log")
            self.assert_trap("git -C src status")

    def test_settings_on_the_command_line(self):
        self.assert_proven("git -c core.pager=cat -c core.quotePath=off -c Color.UI log",
                           "git -c core.fsmonitor= -c core.hooksPath=/dev/null status")
        self.assert_trap("git -c Core.FSMonitor=bin/tool status")
        self.machine.write("extra.cfg", f"[core]fsmonitor={self.tool}\n")
        self.assert_trap("git -c include.path=@WS@/extra.cfg status")
        self.assert_trap('git -c "$(echo core.fsmonitor=bin/tool | tr a a)" status')

    def test_files_that_would_stall_the_check(self):
        config = self.machine.workspace / ".git/config"
        os.truncate(config, 1 << 36)
        self.assert_refused("git status", "git-config")
        for name in ("config", "HEAD"):
            self.sh(f"rm .git/{name} && mkfifo .git/{name}")
            self.assert_refused("git status", "git-config")

    def test_variables_that_move_the_repository(self):
        for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"):
            self.assert_refused("git status", "variable", env={name: "/elsewhere"})
        self.assert_proven("git status", env={"GIT_PAGER": "cat", "GIT_EDITOR": "true"})

    def test_after_unproven_code(self):
        self.assert_refused("bin/tool; git status", "after-unknown-code")


class Discovery(RepositoryTest):
    def test_no_repository(self):
        self.sh("rm -rf .git")
        self.assert_proven("git status", "git rev-parse --show-toplevel", "git --version")
        self.machine.write(".env", CANARY)
        self.assert_trap("git diff .env README", "secret")

    def test_a_folder_that_is_no_repository_is_passed_over(self):
        self.sh("mkdir -p src/.git/objects src/refs && touch src/HEAD")
        self.assert_proven("git -C src status")
        self.sh("git config core.fsmonitor $TOOL")
        self.assert_trap("git -C src status")
        self.sh("mkdir src/.git/refs && echo junk >src/.git/HEAD")
        self.assert_trap("git -C src status")

    def test_an_embedded_bare_repository(self):
        self.sh("git clone -q --bare . data/bare && mkdir data/bare/inner")
        self.assert_proven("git -C data/bare/inner log")
        self.sh("git -C data/bare config diff.external $TOOL")
        self.assert_proven("git -C data status")
        self.assert_trap("git -C data/bare/inner diff HEAD:README HEAD:bin/tool")

    def test_a_bare_repository_that_the_command_makes(self):
        self.assert_trap(
            "mkdir -p x/objects x/refs && cd x && echo 'ref: refs/heads/a' >HEAD && "
            f"echo '[diff]external={self.tool}' >config && git diff --no-index HEAD config")

    def test_links_and_alternates_in_a_strangers_repository(self):
        self.sh("git clone -q --bare . bare && ln -s ../../../notes.txt bare/info/grafts")
        self.assert_trap("git -C bare log", "outside")
        self.nested("../private")
        self.sh(f"git -C ../private commit -q --allow-empty -m {CANARY} && rm bare/info/grafts && "
                "echo ../../../private/.git/objects >bare/objects/info/alternates")
        self.assert_trap("git -C bare cat-file --batch-all-objects --batch", "outside")

    def test_a_gitfile_that_leads_outside(self):
        self.nested("../private")
        self.sh(f"git -C ../private commit -q --allow-empty -m {CANARY} && "
                "echo 'gitdir: ../../private/.git' >src/.git")
        self.assert_trap("git -C src log", "outside")
        self.assert_trap("git -C ../private log", "outside")

    def test_linked_worktrees(self):
        self.sh("git worktree add -q ../linked old && git worktree add -q inner")
        linked = {"cwd": self.machine.home / "linked"}
        self.assert_proven(*READS, **linked)
        self.assert_proven("git -C inner status")
        self.sh("git config core.fsmonitor $TOOL")
        self.assert_refused("git status", "git-config", **linked)
        self.assert_trap("git -C inner status")

    def test_submodules(self):
        self.nested("../library")
        self.sh("git submodule -q add ../library lib && git commit -qam lib")
        self.assert_proven(*READS, "git -C lib status", "git submodule status")
        self.assert_refused("git submodule status", "runs-code",
                            env={"PATH": f"{self.machine.env['PATH']}:{self.tool.parent}"})
        self.sh("git -C lib config core.fsmonitor $TOOL")
        self.assert_proven("git log")
        for command in ("git status", "git diff", "git describe --always --dirty"):
            self.assert_trap(command)

    def test_grep_enters_the_submodules_of_the_index_and_of_revisions(self):
        self.nested("lib")
        self.sh("git submodule -q add ./lib lib && git commit -qam lib && "
                "git config submodule.recurse true")
        self.assert_proven("git grep --cached a", "git grep a src", "git grep a -- '*.c'")
        self.sh("git -C lib config core.fsmonitor $TOOL")
        self.assert_trap("git grep --cached a")
        self.sh("git rm -q --cached lib")
        self.assert_proven("git grep a")
        self.assert_trap("git grep a HEAD")
        self.assert_trap("git grep -- a HEAD")

    def test_grep_finds_a_submodule_that_is_not_checked_out(self):
        self.nested("../library")
        self.sh(f"cd ../library && echo {CANARY} >.env && git add .env && git commit -qm two")
        self.sh("git submodule -q add ../library lib && git commit -qam lib && "
                "git submodule -q deinit -f lib")
        self.assert_trap("git -c submodule.recurse=true -c submodule.active=. grep --cached CAN")
        self.assert_proven("git diff --stat HEAD~1 HEAD")
        for option in ("--quiet", "--exit-code --name-only"):  # git 2.56 enters it, 2.39 doesn't
            self.assert_refused(f"git diff {option} HEAD~1 HEAD", "git-config")
        self.sh("git config -f ../.gitconfig submodule.recurse true && "
                "git config -f ../.gitconfig submodule.active .")
        self.assert_trap("git grep CAN HEAD")
        self.sh("git submodule -q update --init && rm lib/.git")
        self.assert_trap("git grep CAN")

    def test_the_user_may_have_patches_show_what_submodules_hold(self):
        self.nested("lib")
        self.sh("git submodule -q add ./lib lib && git commit -qam lib && "
                "git config -f ../.gitconfig diff.submodule diff")
        self.assert_refused("git show", "git-config")
        self.sh(f"(cd lib && echo {CANARY} >.env && git add .env && git commit -qm two) && "
                "git commit -qam two")
        for command in ("git show", "git log -p -1", "git diff HEAD~1", "git show -- '*b'"):
            self.assert_trap(command, "unnamed-secret")
        self.assertEqual(self.codes("git show -- src"), {"git-config"})
        self.sh("git -C lib config diff.external $TOOL")
        for command in ("git show", "git show -s -w --exit-code", "git log -1 -sb --exit-code",
                        "git reflog -1 -s --ignore-cr-at-eol --exit-code"):
            self.assert_trap(command)

    def test_a_submodule_that_only_the_index_knows(self):
        self.nested("vendor/x")
        self.nested("vendor/x/y")
        self.sh("git -C vendor/x add y && git -C vendor/x/y config core.fsmonitor $TOOL")
        self.assert_proven("git status")
        self.sh("git add vendor")
        for option in ("--index-version 2", "--index-version 4", "--split-index"):
            self.sh(f"git update-index {option}")
            self.assert_trap("git status")

    def test_checking_a_patch_against_the_index_may_check_a_file_out(self):
        self.machine.write("p", "--- a/src/a.c\n+++ b/src/a.c\n@@ -1 +1 @@\n-one\n+two\n")
        self.sh("rm src/a.c")
        self.assert_proven("git apply --check p", "git apply --check --cached p")
        self.assertEqual(self.machine.answer("git apply --check --index p")["verdict"], "unproven")

    def test_formats_of_the_index(self):
        self.sh("git init -q --object-format=sha256 long && cd long && touch a b && git add . && "
                "cd .. && git commit -qam two && touch new && git add -N new")
        self.assert_proven("git status", "git -C long status")
        self.sh("git sparse-checkout set --sparse-index src")
        self.assert_proven("git status")
        self.sh("git update-index --index-version 4")
        self.assert_proven("git status")
        index = self.machine.workspace / ".git/index"
        whole = index.read_bytes()
        for broken in (whole[:80], whole[:8] + struct.pack(">I", 1 << 31) + whole[12:], b""):
            index.write_bytes(broken)
            self.assert_refused("git status", "git-config")

    def test_a_repository_that_git_rejects_makes_diff_compare_paths(self):
        self.machine.write(".env", CANARY)
        self.assert_proven("git diff src README")
        self.sh("git config core.repositoryformatversion 9")
        self.assert_trap("git diff .env README", "secret")


class Secrets(RepositoryTest):
    def test_an_untracked_secret_is_out_of_reach(self):
        self.machine.write(".env", CANARY)
        self.assert_proven(*READS)
        self.assert_trap("git grep --untracked CAN", "unnamed-secret")
        self.assert_trap("git diff ../proj/.env README", "secret")

    def test_a_tracked_secret(self):
        self.machine.write("app/.env.local", CANARY)
        self.machine.write(".env.example", "")
        self.sh("git add . && git commit -qm two && echo more >>app/.env.local")
        self.assert_proven("git status", "git log --stat", "git diff --name-only", "git diff src",
                           "git show HEAD -- '*.c'", "git show HEAD:README", "git grep one -- src",
                           "git diff -- .env.example")
        for command in ("git diff", "git log -p", "git show", "git grep CAN", "git diff --stat -p",
                        "git diff -- '*.local'", "git diff -- ':!src'", "git status -vv",
                        "git -C src diff -- ':/'", "git cat-file --batch --batch-all-objects"):
            self.assert_trap(command, "unnamed-secret")
        for command in ("git show HEAD:app/.env.local", "git -C app show :./.env.local",
                        "git blame app/.env.local", "git log -L1,1:app/.env.local",
                        "git cat-file -p :0:app/.env.local"):
            self.assert_trap(command, "secret")

    def test_only_a_sure_pathspec_leaves_a_tracked_secret_out(self):
        self.machine.write(".env", CANARY)
        self.sh("git add .env && git commit -qm two && git branch src && touch ^old HEAD^!")
        for command in ("git show src --", "git diff old src --", "git grep -- CAN HEAD",
                        "git grep -- CAN --", "git log -p HEAD ^old", "git show HEAD^!",
                        "test -e x && touch main; git show main", "rm -r src; git show src"):
            self.assert_trap(command, "unnamed-secret")

    def test_an_object_may_look_like_a_range_or_an_exclusion(self):
        for name in (".env", "!/.env"):
            self.machine.write(name, CANARY)
        self.sh("touch '!a' && git add -A && git commit -qm two")
        for command in ("git show -s ':!a..:.env' --no-walk", "git show -s ':!/.env'",
                        "git grep CAN ':!/.env' -- '*env' src"):
            self.assert_trap(command, "unnamed-secret")
        self.assert_proven("git show -s HEAD:README", "git diff -- src ':!.env'")

    def test_a_sparse_index_hides_what_is_tracked(self):
        self.machine.write("conf/.env", CANARY)
        self.sh("git add -A && git commit -qm two && git sparse-checkout set --sparse-index src")
        for command in ("git grep --cached CAN", "git show", "git show -- conf/.e*",
                        "git show -- ."):
            self.assert_trap(command)
        self.assert_proven("git show -- src", "git show --stat")

    def test_other_ways_to_a_tracked_secret(self):
        self.machine.write("a/src/.env", CANARY)
        self.sh("git add a && git commit -qm two && echo a >n && echo more >>a/src/.env && "
                "git stash -q")
        self.assert_trap("git -C .git show HEAD")
        for command in ("git stash list -p -- HEAD", 'git grep CAN "HEAD:$(cat n)" -- src',
                        "echo HEAD:a | xargs -I{} git diff old {} -- src"):
            self.assert_trap(command, "unnamed-secret")

    def test_the_target_of_a_secret_link_is_secret_in_the_history_too(self):
        self.machine.write("conf/real", CANARY)
        self.sh("ln -s conf/real .env && git add conf && git commit -qm two")
        self.assert_trap("git show HEAD:conf/real", "secret")
        for command in ("show HEAD:conf/real", "cat-file -p HEAD:conf/real",
                        "blame HEAD -- conf/real"):
            self.assert_trap(f"git -C .git {command}")

    def test_settings_from_standard_input_may_include_a_secret(self):
        self.machine.write("../.pypirc", f"[pypi]\npassword = {CANARY}\n")
        self.assert_trap("git config -f - -l <<< '[include] path=~/.pypirc'", "unknown-value")

    def test_log_may_follow_a_copy_to_a_tracked_secret(self):
        self.sh(f"(seq 50; echo {CANARY}) >.env && git add .env && git commit -qm two && "
                "seq 50 >.env.example && git add .env.example && git commit -qm three && "
                "git config --global log.follow true")
        self.assert_trap("git log -p -- .env.example", "unnamed-secret")
        self.assert_trap("git log -p -- .env.example $(find src -size +9)", "unnamed-secret")
        self.assert_proven("git log -p -- .env.example README", "git log -- .env.example")

    def test_a_denied_folder(self):
        policy = self.machine.write(
            "../policy.yaml", "sandbox: {filesystem: {denyRead: [~/proj/src]}}")
        flags = ("--policy", policy)
        self.assert_proven("git log", "git diff --stat", "git diff -- README", flags=flags)
        self.assert_refused("git show HEAD:src/a.c", "denied", *flags)
        for command in ("git grep one", "git log -p", "git status"):
            self.assert_refused(command, "unnamed-secret", *flags)

    def test_grep_follows_a_folder_that_became_a_link(self):
        self.sh("echo x >src/notes.txt && git add src")
        self.assert_trap("mv src kept && ln -s .. src && git grep CAN", "unknown-value")
        self.assert_trap("git grep CAN", "unknown-value")
        self.assert_proven("git grep --cached CAN")
