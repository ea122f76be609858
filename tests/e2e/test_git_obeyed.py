"""What git's settings make it obey is protected, and the user's own can't lead it astray."""

import unittest

from tests.support.repository import RepositoryTest

HOOK = "cp bin/tool {}/pre-commit"


class Protected(RepositoryTest):
    def assert_protected(self, *commands, **options):
        for command in commands:
            self.assert_refused(command, "protected", **options)

    def assert_confined(self, *commands):
        for command, answer in zip(commands, self.machine.answers(commands)):
            self.assertEqual(answer["verdict"], "confined", (command, answer["reasons"]))

    def test_every_way_to_plant_a_hook(self):
        self.sh("mkdir -p new/hooks && cp bin/tool new/hooks/pre-commit")
        ways = ("mkdir -p tools/hooks", "cp -r new tools", "mv new tools", "ln -s new tools")
        self.assert_confined(*ways)
        self.sh("git config core.hooksPath tools/hooks")
        self.assert_protected(*ways)
        self.sh("mkdir -p tools/hooks && ln -s ../../src/a.c tools/hooks/pre-push")
        self.assert_protected(HOOK.format("tools/hooks"), "rm -r tools", "mv tools gone",
                              "chmod -R +x tools", "echo x >src/a.c",
                              "ln -s tools/hooks h; touch h/x")
        self.assert_confined("touch tools/other src/b.c")
        self.assert_proven("ls tools/hooks", "git status")
        self.sh(HOOK.format("tools/hooks") + " && git commit -qam second")
        self.assertTrue(self.trace.exists())

    def test_hooks_at_the_top_leave_the_project_writable(self):
        self.sh("git config core.hooksPath .")
        self.assert_protected(HOOK.format("."))
        self.assert_confined("touch made")

    def test_settings_in_the_environment(self):
        self.machine.write("../other.cfg", "[core]hooksPath=a")
        self.assert_protected("mkdir a", "mkdir b", env={
            "GIT_CONFIG_SYSTEM": str(self.machine.home / "other.cfg"), "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "core.hooksPath", "GIT_CONFIG_VALUE_0": "b"})

    def test_settings_that_an_outer_git_passed_on(self):
        for text in ("'core.hooksPath=a'", "'user.name'='O'\\''Neil' 'a.b'= 'core.hookspath'='a'"):
            env = {"GIT_CONFIG_PARAMETERS": text}
            done = self.machine.run("git", "config", "core.hooksPath", env=env)
            self.assertEqual(done.stdout, "a\n")
            self.assert_protected("mkdir a", env=env)

    def configure_everywhere(self):
        """Returns the files that git now obeys, in the workspace."""
        self.nested("inner")
        self.machine.write("deep/one.cfg",
                           '[includeIf "onbranch:x"]\npath = "t\\\nwo.cfg"\n[core]hooksPath=third')
        self.machine.write("../.config/git/config", "[include]path=~/proj/mine.cfg")
        self.sh("mkdir first second third inner/first inner/own && touch mine.cfg deep/two.cfg && "
                "git config --global core.hooksPath first && "
                "git config include.path ../deep/one.cfg && "
                "git config -f .git/config.worktree core.hooksPath second && "
                "git -C inner config core.hooksPath own")
        return ["first/x", "second/x", "third/x", "inner/first/x", "inner/own/x", "mine.cfg",
                "deep/one.cfg", "deep/two.cfg"]

    def test_each_source_of_settings(self):
        self.assert_protected(*(f"echo x >>{path}" for path in self.configure_everywhere()))
        self.assert_confined("touch deep/other inner/other own")

    def test_the_sandbox_protects_the_same(self):
        if self.machine.run("polrun", "--probe=machine").returncode:
            raise unittest.SkipTest("the sandbox can't start here")
        paths = self.configure_everywhere()
        for path, works in [*((path, False) for path in paths), ("deep/other", True)]:
            done = self.machine.run("polrun", "--", "sh", "-c", f"echo x >>{path}")
            self.assertEqual(done.returncode == 0, works, (path, done.stderr))
        self.sh("mkdir shared && git -C inner config core.hooksPath ../shared")
        self.assertTrue(self.machine.run("polrun", "--", "touch", "shared/pre-push").returncode)
        self.sh("git config -f .git/config.worktree core.hooksPath . && touch pre-push")
        self.assertTrue(self.machine.run("polrun", "--", "sh", "-c", "echo x >pre-push").returncode)


class PastSubmodules(RepositoryTest):
    """A commit lists `inner` as a submodule, but neither the index nor any setting does."""

    def setUp(self):
        super().setUp()
        self.nested("inner")
        self.machine.write(".gitmodules", '[submodule "inner"]\npath = inner\nurl = ./inner\n')
        self.sh("git add .gitmodules inner && git commit -qm with && git rm -q --cached inner")

    def test_diff_submodule(self):
        self.sh("git -C inner config diff.external $TOOL")
        commands = ("git show", "git log -p", "git diff old HEAD", "git diff --cached",
                    "git diff HEAD", "git status -v")
        self.assert_proven(*commands)
        self.sh("git config --global include.path more.cfg && "
                "git config -f ~/more.cfg diff.submodule diff")
        for command in commands:
            self.assert_trap(command)
        harmless = ("git status", "git log --stat", "git diff", "git diff README",
                    "git diff-tree -p HEAD", "git -c diff.submodule=short show")
        self.assert_proven(*harmless)
        self.trace.unlink()
        self.sh(" && ".join(harmless))
        self.assertFalse(self.trace.exists())

    def test_diff_submodule_from_an_outer_git(self):
        self.assert_refused("git show", "git-config",
                            env={"GIT_CONFIG_PARAMETERS": "'diff.submodule'='diff'"})

    def test_submodule_summary(self):
        self.sh("cd inner && git config log.showSignature true && git config gpg.program $TOOL && "
                "git cat-file commit @ | "
                "sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----' | "
                "git hash-object -w -t commit --stdin | xargs git reset -q && cd .. && "
                "git add inner && git commit -qm signed && "
                "git update-index --cacheinfo 100644,$(git hash-object -w README),inner")
        self.assert_proven("git status")
        self.sh("git config --global status.submoduleSummary true")
        self.assert_trap("git status")
        self.assert_refused("git status -s --long", "git-config")
        harmless = ("git status -sb", "git status --porcelain",
                    "git -c status.submoduleSummary=false status")
        self.assert_proven(*harmless)
        self.trace.unlink()
        self.sh(" && ".join(harmless))
        self.assertFalse(self.trace.exists())

    def test_a_commit_can_list_a_repository_outside_the_work_tree(self):
        self.nested("../other")
        self.sh("git -C ../other config diff.external $TOOL && "
                "git config --global diff.submodule diff && "
                r"t=$(printf '160000 commit %s\tother' $(git -C ../other rev-parse @) | git mktree)"
                r" && t=$(printf '40000 tree %s\t..' $t | git mktree) && "
                "git branch odd $(git commit-tree -m odd $t) && rm -rf inner")
        self.assert_refused("git show odd", "git-config")

    def test_submodule_recurse(self):
        self.sh("git -C inner config core.fsmonitor $TOOL && "
                "git config --global submodule.recurse true")
        self.assert_proven("git grep a HEAD")
        self.assertNotIn("inner/f", self.sh("git grep a HEAD").stdout)
        for key, value in (("active", "."), ("inner.active", "true"), ("inner.url", "x")):
            self.sh(f"git config --global submodule.{key} {value}")
            self.assert_refused("git grep a HEAD", "git-config")
            self.assertIn("inner/f", self.sh("git grep a HEAD").stdout)
            self.assert_proven("git grep a")
            self.sh(f"git config --global --unset submodule.{key}")
