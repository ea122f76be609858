"""What git prints, and what is listed of the subcommands that are never proven."""

from tests.support.repository import RepositoryTest


class EffectsTest(RepositoryTest):
    def targets(self, command, kind):
        answer = self.machine.answer(command)
        return {effect.get("path") for effect in answer["effects"] if effect["kind"] == kind}

    def inside(self, *names):
        return {str(self.machine.workspace / name) for name in names}


class Output(EffectsTest):
    def test_the_top_of_the_work_tree(self):
        command = 'cd src && cat "$(git rev-parse --show-toplevel)/README"'
        self.assert_proven(command)
        self.assertLessEqual(self.inside("README"), self.targets(command, "read"))
        self.assertTrue(self.codes(command, env={"GIT_CEILING_DIRECTORIES": "/somewhere"}))
        self.assertTrue(self.codes('cat "$(git -C .git rev-parse --show-toplevel)/README"'))
        self.assertTrue(self.codes('cat "$(git -c color.ui=x rev-parse --show-toplevel)/README"'))

    def test_hashes_and_counts(self):
        self.assert_proven(
            "git diff $(git merge-base HEAD old)", "git diff $(git merge-base HEAD old)..HEAD",
            'git show --stat "$(git rev-parse --short origin/main)"',
            "git log $(git rev-list --max-parents=0 HEAD)", "git show $(git log -1 --format=%H)",
            "echo $(( $(git rev-list --count HEAD) + 1 ))")
        for inner in ("rev-parse -- --output=x", "rev-parse ../notes.txt", "log --format=%s",
                      "rev-parse ../notes.txt --verify", "rev-list --objects HEAD", "describe"):
            self.assertTrue(self.codes(f"git diff $(git {inner}) README"), inner)

    def test_branch_names(self):
        commands = [f"git log $(git {words})" for words in (
            "branch --show-current", "rev-parse --abbrev-ref HEAD", "symbolic-ref --short HEAD")]
        self.sh("git switch -qc topic/x")
        self.assert_proven(*commands)
        self.sh("git update-ref refs/heads/--output=made HEAD")
        for ref in ("refs/heads/topic/x", "HEAD"):
            self.sh(f"git symbolic-ref {ref} refs/heads/--output=made")
            for command in commands:
                self.assertTrue(self.codes(command), command)

    def test_tracked_names_are_those_that_git_prints(self):
        for name in ("src/my file.c", "src/é.h", "src/lib/b.c", 'src/q"\t.c', "other/c.c"):
            self.machine.write(name, "")
        self.sh("git add .")
        for folder, words in ((".", ""), (".", "src README"), ("src", ""), ("src", "'*.c'")):
            command = f"cd {folder} && git ls-files -z {words}"
            names = self.sh(command).stdout.split("\0")[:-1]
            read = self.targets(f"{command} | xargs -0 cat", "read") - self.inside(".git", ".")
            printed = self.inside(*(f"{folder}/{name}" for name in names))
            # A wildcard is not tried on a name beyond ASCII, whose case may fold in any way.
            self.assertEqual(read, printed | self.inside("src/é.h") if "*" in words else printed)
        lines = self.sh("git ls-files").stdout.splitlines()
        self.assertLessEqual(self.inside(*lines), self.targets(
            'git ls-files | while IFS= read -r f; do cat "$f"; done', "read"))

    def test_tracked_names_can_be_links_or_options(self):
        self.assert_proven("git ls-files | xargs wc -l")
        self.sh("ln -s ../notes.txt link && git add link")
        self.assert_trap("git ls-files | xargs cat", "outside")
        self.sh("touch ./-omade && git add ./-omade")
        self.assert_proven("git ls-files src | xargs sort")
        self.assertTrue(self.codes("git ls-files '*e' | xargs sort"))


class Changes(EffectsTest):
    def test_local_git_that_destroys_nothing(self):
        for command in ("git add -A", "git commit -qam 'x -y'", "git switch -c new", "git stash",
                        "git checkout -b new old", "git checkout old",
                        "git checkout --detach src", "git branch new",
                        "git tag -a v1 -m x", "git reset -q HEAD", "git restore --staged README",
                        "git rm --cached README", "git merge --no-edit old", "git stash pop",
                        "GIT_EDITOR=true GIT_AUTHOR_NAME='A B' git rebase --continue"):
            self.assertEqual(self.codes(command), {"git-commits"}, command)
            self.assertLessEqual(self.inside(".git"), self.targets(command, "write"))
            self.assertFalse(self.targets(command, "delete"), command)
        self.assertEqual(self.codes("git add . && git commit -m x && git status"),
                         {"git-commits", "after-unknown-code"})

    def test_settings_that_start_programs_when_committing(self):
        for key in ("core.editor", "merge.x.driver"):
            self.sh(f"git config {key} bin")
            self.assert_proven("git status")
            self.assertEqual(self.codes("git commit"), {"git-commits", "git-config"}, key)
            self.sh(f"git config --unset {key}")

    def test_deletions(self):
        for command in ("git reset --hard", "git clean -fdx", "git checkout -f old",
                        "git stash drop", "git stash clear", "git branch -D old", "git tag -d v1",
                        "git switch --discard-changes old", "git rebase --abort",
                        "git reflog expire --all", "git update-ref -d HEAD",
                        "git worktree remove x"):
            self.assertEqual(self.targets(command, "delete"), {None}, command)
            self.assertNotIn("git-commits", self.codes(command) or {"git-commits"})
        for command in ("git checkout -- .", "git checkout .", "git restore src", "git clean -fd",
                        "git rm -r '*.c'", 'git checkout -- "$(cat README)"'):
            self.assertEqual(self.targets(command, "delete"), {None}, command)
            self.assertIn("git-commits", self.codes(command))
        for command in ("git checkout README", "git checkout old -- README", "git rm README"):
            self.assertEqual(self.targets(command, "delete"), self.inside("README"), command)

    def test_writes_to_the_configuration(self):
        for command in ("git config a.b c", "git config set a.b c", "git remote add x y",
                        "git config --unset a.b", "git branch --edit-description"):
            self.assertEqual(self.targets(command, "write"), self.inside(".git/config"), command)
            self.assertNotIn("git-commits", self.codes(command) or {"git-commits"})
        self.assertEqual(self.targets("git config --global a.b c", "write"),
                         {str(self.machine.home / ".gitconfig")})
        self.assertEqual(self.targets("git init new", "create"), self.inside("new/.git"))

    def test_addresses(self):
        one, two = "https://one.example/a.git", "git@two.example:b.git"
        self.sh(f"git remote add origin {one} && git remote add fork short:b.git && "
                "git config url.git@two.example:.insteadOf short:")
        for command, addresses in (
                ("git push", {one}), ("git fetch --depth 1 fork main", {two}), ("git pull", {one}),
                ("git fetch --all", {one, two}), ("git ls-remote --heads origin", {one}),
                ("git push -o x -u fork HEAD", {two}), (f"git clone -b x {two} y", {two}),
                ("git remote show fork", {two}), ("git push unknown", {None})):
            self.assertEqual(self.targets(command, "connect"), addresses, command)
            self.assertIn("network", self.codes(command))
        self.sh("git config branch.main.pushRemote fork")
        self.assertEqual(self.targets("git push", "connect"), {two})
        self.assertEqual(self.targets("git pull", "connect"), {one})
        self.assert_proven("git remote show -n fork", "git remote get-url origin")

    def test_pushes_that_destroy_or_stay_local(self):
        self.assertFalse(self.targets("git push origin main", "delete"))
        for words in ("-f", "--force-with-lease", "origin +main", "origin :old", "-d origin old"):
            self.assertEqual(self.targets(f"git push {words}", "delete"), {None}, words)
        self.assertIn(str(self.machine.home / "other"), self.targets("git push ../other", "write"))
        self.assertFalse(self.targets("git push ../other", "connect"))


class Destinations(EffectsTest):
    A, B, C = (f"https://{name}.example/r" for name in "abc")

    def check(self, kind, cases):
        for command, expected in cases.items():
            with self.subTest(command):
                self.assertEqual(self.targets(command, kind), expected)

    def test_which_remote_is_meant(self):
        a, b, c = self.A, self.B, self.C
        self.check("connect", {"git fetch --all": {None}, "git submodule update": {None}})
        self.sh(f"git remote add origin {a} && git remote add other {b} && "
                f"git remote set-url --add other {c} && git config submodule.s.url {c}")
        self.check("connect", {
            "git fetch other": {b}, "git push other": {b, c}, "git push --repo other": {b, c},
            "git fetch --all": {a, b, c}, "git remote update": {a, b, c},
            "git fetch --multiple origin other": {a, b}, 'git fetch "$(bin/tool)"': {None},
            "git -c branch.main.remote=other pull": {b},
            "git -c branch.main.pushRemote=other push": {b, c},
            "git -c remote.pushDefault=other push": {b, c},
            f"git -c url.{b}.insteadOf=https:// -c url.{c}.insteadOf={a} "
            f"-c url.x.insteadOf=h fetch": {c},
            f"git -c url.{b}.pushInsteadOf={a} push": {b},
            "git fetch '[2001:db8::1]:r'": {"[2001:db8::1]:r"}, "git fetch ext::a": {None},
            "git submodule update": {c}, "git submodule update --init": {None},
            f"git submodule add {b}": {b}, 'git clone "$(bin/tool)"': {None},
            "cd /tmp && git fetch": {None}, "git fetch src": set(), "git fetch file:///srv": set()})

    def test_what_overwrites_refs_is_a_deletion(self):
        self.check("delete", {
            "git fetch origin +a:b": {None}, "git fetch origin +a": set(),
            "git fetch origin +a:refs/remotes/origin/a": set(), "git fetch origin a:b": set(),
            "git fetch --prune-tags": {None}, "git push origin :a": {None},
            'git push origin "$(bin/tool)"': set(), "git submodule update -f": {None}})

    def test_the_folder_of_a_clone(self):
        self.check("create", {
            f"git clone {self.A}.git/": self.inside("r", "r/.git"),
            f"git clone {self.A}/.git": self.inside("r", "r/.git"),
            f"git clone --bare {self.A} here": self.inside("here"),
            "git clone /": {None}, f'git clone {self.A} "$(bin/tool)"': {None}})
