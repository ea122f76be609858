"""polrun's file walls, against the real kernel."""

import os
import tempfile
from pathlib import Path

from tests.support.island import wait_until
from tests.support.walls import PolrunTest, leftovers, python, this_kernel

ASIDE = ".moved-by-polrun"


class Writes(PolrunTest):
    def test_workspace_and_temp_folders_are_writable(self):
        with tempfile.TemporaryDirectory(dir="/tmp") as shared:
            self.output(f'mkdir a && echo 1 > a/f && mv a/f g && ln g h && ln -s g i && rmdir a && '
                        f'echo 2 > {shared}/f && echo 3 > "$TMPDIR/f" && echo 4 > /dev/null')
            self.assertEqual(Path(shared, "f").read_text(), "2\n")
        self.assertEqual((self.workspace / "i").read_text(), "1\n")

    def test_nothing_outside_changes(self):
        outside = self.write("../outside", "kept")
        (self.workspace / "link").symlink_to(outside)
        before = outside.stat()
        self.refused("echo x > ../outside", "echo x > link", "touch ../new", "rm ../outside",
                     "mv ../outside .", "mkdir ../folder", "chmod 777 ../outside",
                     "touch -d 2001-01-01 ../outside", "ln ../outside hard",
                     python("import os; os.truncate('../outside', 0)"),
                     python("import os; os.setxattr('../outside', 'user.x', b'1')"))
        after = outside.stat()
        self.assertEqual((outside.read_text(), after.st_ctime_ns), ("kept", before.st_ctime_ns))

    def test_a_file_given_for_reading_cant_be_emptied(self):
        if this_kernel()["landlockAbi"] < 3 or (self.abi or 3) < 3:
            self.skipTest("Landlock guards truncation from ABI 3")
        outside = self.write("../outside", "kept")
        for code in ("os.truncate('/dev/stdin', 0)", "os.open('/dev/stdin', os.O_TRUNC)"):
            with outside.open() as file:
                done = self.machine.run("polrun", "-c", python(f"import os; {code}"), stdin=file)
            self.assertEqual((outside.read_text(), "PermissionError" in done.stderr),
                             ("kept", True))

    def test_a_fifo_outside_cant_be_written(self):
        os.mkfifo(self.home / "fifo")
        self.refused("exec 3<> ../fifo")
        self.assertEqual(self.output("mkfifo own && { echo hi > own & cat own; }"), "hi\n")

    def test_read_only_leaves_only_tmpdir(self):
        with tempfile.TemporaryDirectory(dir="/tmp") as shared:
            self.refused("touch new", f"touch {shared}/new", flags=["--read-only"])
        self.assertEqual(self.output('echo a > "$TMPDIR/f"; cat "$TMPDIR/f"', "--read-only"), "a\n")

    def test_read_only_workspace_with_a_grant(self):
        (self.home / "out").mkdir()
        self.policy(filesystem={"workspace": "read-only", "allowWrite": ["~/out", "~/absent"]})
        self.refused("touch new", "mkdir ../absent")
        self.output("touch ../out/new")

    def test_deny_write_and_its_globs(self):
        for name in ("keep/f", "a/b/x.lock", "a/b/free"):
            self.write(name, "kept")
        self.policy(filesystem={"denyWrite": ["~/proj/keep", "~/proj/**/*.lock"]})
        self.refused("echo x > keep/f", "touch keep/new", "mv keep gone", "rm a/b/x.lock",
                     "echo x > a/b/x.lock", "mv a gone", "mv a/b a/c")
        self.assertEqual(self.output("echo x > a/b/free; cat keep/f"), "kept")

    def test_a_grant_through_a_link_in_the_workspace_is_ignored(self):
        (self.home / "other").mkdir()
        (self.workspace / "out").symlink_to("../other")
        self.policy(filesystem={"allowWrite": ["~/proj/out"]})
        self.refused("touch out/new")
        self.assertIn("is not granted", self.report()["warnings"][0])

    def test_disabled_lifts_the_file_walls_alone(self):
        self.write("../.ssh/id", "key")
        self.policy(filesystem={"disabled": True})
        self.assertEqual(self.output("touch ../new .git/new && cat ~/.ssh/id"), "key")
        self.assertEqual(self.output("tail -n +3 /proc/net/dev | cut -d: -f1").split(), ["lo"])
        self.refused("touch ~/.config/cmdcheck/policy.yaml", "mv ~/.config ~/gone")
        self.assertEqual([self.report()["enforced"][wall] for wall in ("writes", "network")],
                         [False, True])

    def test_streams_can_be_opened_again(self):
        with open(self.home / "log", "w") as log:
            self.inside("echo one > /dev/stdout", stdout=log, capture_output=False)
        with open(self.home / "log") as log:
            self.refused("echo two > /dev/stdin", stdin=log)
        self.assertEqual((self.home / "log").read_text(), "one\n")

    def test_a_workspace_in_the_shared_temp_folder(self):
        with tempfile.TemporaryDirectory(dir="/tmp") as top:
            self.git("init", "-q", top)
            self.output("touch new", cwd=top)
            self.refused("touch .git/new", f"mv {top} {top}.gone", cwd=top)


class Secrets(PolrunTest):
    def test_secrets_look_empty(self):
        self.policy(filesystem={"home": "readable"})
        names = ["../.ssh/id", "../.aws/credentials", "../.netrc", "../.config/gh/hosts.yml",
                 ".env", ".env.local", "a/b/.env", "../.env"]
        for name in names:
            self.write(name, "hunter2")
        self.write(".env.example", "example")
        self.write("venv/.env/pyvenv.cfg", " environment")
        self.assertEqual(self.output("ls -A ~/.ssh; cat ~/.netrc"), "")
        self.assertEqual(self.output("cat .env a/b/.env", "--read-only"), "")
        self.assertNotIn("hunter2", self.inside("grep -r hunter2 ~").stdout)
        self.assertEqual(self.output("cat .env.example venv/.env/*"), "example environment")
        self.refused("echo x > .env", "rm .env", "mv .env loot", "ln .env loot", "mv a loot",
                     "cat .env", "cat a/b/.env", "touch ~/.ssh/new")
        self.assertEqual({(self.workspace / name).read_text() for name in names}, {"hunter2"})

    def test_also_inside_a_granted_folder(self):
        self.write("../.ssh/id", "hunter2")
        self.policy(filesystem={"allowWrite": ["~/"], "allowRead": ["~/"]})
        self.assertEqual(self.output("touch ~/new; ls -A ~/.ssh"), "")
        self.refused("touch ~/.config/cmdcheck/policy.yaml", "mv ~/.ssh ~/loot")

    def test_a_linked_secret_is_masked_where_it_lies(self):
        self.write("../dotfiles/ssh/id", "hunter2")
        (self.home / ".ssh").symlink_to("dotfiles/ssh")
        self.assertEqual(self.output("ls -A ~/dotfiles/ssh"), "")

    def test_and_where_a_variable_puts_it(self):
        names = ["keys/ring", "one.yaml", "two.yaml", "cargo/credentials.toml", ".config/gcloud/db"]
        for name in names:
            self.write(self.home / name, "hunter2")
        self.write("../cargo/config.toml", "plain")
        env = {"GNUPGHOME": f"{self.home}/keys", "CARGO_HOME": f"{self.home}/cargo/",
               "KUBECONFIG": f"{self.home}/one.yaml::{self.home}/two.yaml",
               "XDG_CONFIG_HOME": f"{self.home}/settings", "NETRC": str(self.home)}
        command = f"cd; cat {' '.join(names)} cargo/config.toml; :"
        self.assertEqual(self.output(command, env=env), "plain")
        self.policy(filesystem={"allowRead": ["~/", "~/two.yaml"]})
        self.assertEqual(self.output(command, env=env), "hunter2plain")

    def test_what_packages_ship_doesnt_keep_their_folder_from_being_cleared(self):
        self.write("node_modules/part/.env", "shipped")
        self.write("node_modules/part/.vscode/settings.json", "")
        self.assertEqual(self.output("cat node_modules/part/.env", "--read-only"), "")
        self.output("rm -r node_modules")

    def test_a_crowded_home_doesnt_shorten_the_walk(self):
        for number in range(2700):
            os.mknod(self.workspace / str(number))
        for number in range(500):
            os.mknod(self.home / str(number))
        self.write("deep/.env", "hunter2")
        self.refused("cat deep/.env")

    def test_a_tracked_file_is_not_masked(self):
        self.write(".env", "public")
        self.write("sub/.env", "hunter2")
        self.commit(".env")
        self.assertEqual(self.output("cat .env sub/.env; git status --porcelain -uno"), "public")

    def test_adding_a_masked_file_doesnt_unmask_it(self):
        self.write(".env", "hunter2")
        self.refused("git add .env", flags=["--git-commits"])
        self.assertEqual(self.output("cat .env", "--read-only"), "")

    def test_deny_read_with_allow_read_inside(self):
        for name in ("data/closed", "data/open/f", "data/open/inner/f", "proj/x/key.pem"):
            self.write(self.home / name, name)
        self.policy(filesystem={"denyRead": ["~/data", "~/data/open/inner", "~/proj/**/*.pem"],
                                "allowRead": ["~/data/open"]})
        self.assertEqual(self.output("cd; find data -type f; cat data/open/f"),
                         "data/open/f\ndata/open/f")
        self.refused("touch ~/data/new", "touch ~/data/open/new", "cat x/key.pem")

    def test_allow_read_reopens_a_secret_that_it_names(self):
        self.write("../.ssh/id", "hunter2")
        self.write("../.ssh/known_hosts", "hosts")
        self.policy(filesystem={"allowRead": ["~/.ssh/known_hosts"]})
        self.assertEqual(self.output("cat ~/.ssh/*"), "hosts")

    def test_hidden_home_keeps_toolchains(self):
        self.write("../notes", "private")
        self.write("../.cargo/bin/tool", "#!/bin/sh\necho ran").chmod(0o755)
        self.policy(filesystem={"home": "hidden"})
        self.assertEqual(self.output("touch new && git status -s && ~/.cargo/bin/tool"),
                         "?? new\nran\n")
        self.refused("cat ~/notes", "touch ~/new")

    def test_denying_the_root(self):
        self.write("../notes", "private")
        self.policy(filesystem={"denyRead": ["/"], "allowRead": [
            "/usr", "/bin", "/lib", "/lib64", "/etc", "~/proj"]})
        self.assertEqual(self.output("touch new; ls /var/..; ls ~").split()[-1], "proj")
        self.refused("cat ~/notes", "ls /sys", "ls /../sys")

    def test_one_walk_serves_thousands_of_matches(self):
        for number in range(1500):
            self.write(f"d{number % 30}/{number}.k{number % 40}", "hunter2")
        self.policy(filesystem={"denyRead": [f"~/proj/**/*.k{each}" for each in range(40)]})
        self.assertEqual(self.output("cat d*/*", "--read-only"), "")
        self.assertEqual(len(self.report()["masked"]), 1500)
        self.assertLess(self.report()["walk"]["names"], 2 * 1500)


class Protected(PolrunTest):
    def test_they_cant_be_written_renamed_or_replaced(self):
        self.write(".vscode/tasks.json", "kept")
        self.write(".mcp.json", "kept")
        self.refused("echo x >> .git/config", "touch .git/hooks/pre-commit", "mv .git gone",
                     "rm -r .vscode", "echo x > .mcp.json", "touch new; mv new .mcp.json",
                     "ln .mcp.json hard", "chmod 777 .mcp.json", "mv ../proj ../gone")
        self.assertEqual(self.output("cat .mcp.json .vscode/*"), "keptkept")

    def test_also_in_folders_too_long_to_be_listed(self):
        self.policy(filesystem={"home": "readable"})
        for number in range(4000):
            os.mknod(self.workspace / str(number))
            os.mknod(self.home / str(number))
        self.write(".mcp.json", "kept")
        self.write("../.netrc", "hunter2")
        self.refused("echo x > .mcp.json", "touch .git/new")
        self.assertEqual(self.output("cat ~/.netrc .mcp.json"), "kept")

    def test_nested_repositories(self):
        self.git("init", "-q", "vendor/lib")
        self.refused("touch vendor/lib/.git/new", "mv vendor/lib vendor/gone", "mv vendor gone")
        # Holding the folders in place must not make them other file systems.
        self.output("touch f; " + python("import os; os.rename('f', 'vendor/lib/f')"))

    def test_links_and_their_targets(self):
        self.write("settings/mcp", "kept")
        (self.workspace / ".mcp.json").symlink_to("settings/mcp")
        (self.workspace / ".git").rename(self.workspace / "store")
        (self.workspace / ".git").symlink_to("store")
        self.write("scripts/hook", "kept")
        (self.workspace / "store/hooks/pre-commit").symlink_to("../../scripts/hook")
        self.refused("echo x > settings/mcp", "rm .mcp.json", "ln -sf x .mcp.json", "rm .git",
                     "echo x >> store/config", "mv settings gone", "echo x > scripts/hook")
        self.output("git status && touch settings/other")

    def test_odd_dotfiles_and_closed_folders_dont_stop_the_start(self):
        (self.workspace / ".vscode").symlink_to("later")
        (self.workspace / ".idea").symlink_to(".idea")
        (self.workspace / ".zed").symlink_to(".")
        (self.home / ".bashrc").symlink_to("/nowhere/at/all")
        (self.home / ".ssh").symlink_to("nowhere")
        os.mkfifo(self.workspace / ".env")
        self.write("closed/.env", "hunter2").parent.chmod(0)
        self.assertEqual(self.output("mkdir later; chmod 700 closed; cat closed/.env; :"), "")
        self.assertFalse((self.workspace / ".vscode").exists())

    def test_git_status_is_the_same_before_during_and_after(self):
        self.write("file", "")
        self.write(".env", "hunter2")
        status = ("status", "--porcelain", "--ignored")
        before = self.git(*status)
        self.assertEqual(self.output("git " + " ".join(status)), before)
        process = self.start("echo ready; sleep 60")
        process.stdout.readline()
        self.assertEqual(self.git(*status), before)
        process.kill()
        wait_until(lambda: not leftovers(self.machine))
        self.assertEqual(self.git(*status), before)
        self.assertEqual(sorted(os.listdir(self.workspace)), [".env", ".git", "file"])


class WithoutAListener(PolrunTest):
    """The wrapper that answers for Landlock holds the one listener that a process can have."""

    def setUp(self):
        super().setUp()
        self.abi = this_kernel()["landlockAbi"]

    def fails_after_a_move(self, command, *flags):
        self.assertEqual(self.inside(command, *flags).returncode, 1)
        self.assertTrue(self.report()["refusals"][0]["movedTo"])

    def test_a_new_name_is_moved_aside_at_the_end(self):
        done = self.inside("mkdir -p .vscode .github/hooks; echo mine > .vscode/tasks.json")
        self.assertEqual((self.workspace / f".vscode{ASIDE}/tasks.json").read_text(), "mine\n")
        self.assertEqual(os.listdir(self.workspace / ".github"), [f"hooks{ASIDE}"])
        self.assertIn(".vscode is a protected name", done.stderr)
        self.assertEqual({(each["kind"], Path(each["movedTo"]).name)
                          for each in self.report()["refusals"]},
                         {("protected", f".vscode{ASIDE}"), ("protected", f"hooks{ASIDE}")})

    def test_and_while_the_command_runs_with_nothing_lost(self):
        self.fails_after_a_move("for n in 1 2 3; do echo $n > .envrc; "
                                "while [ -e .envrc ]; do sleep 0.01; done; done", "--timeout", "60")
        self.assertEqual(sorted(each.read_text() for each in self.workspace.glob(".envrc*")),
                         ["1\n", "2\n", "3\n"])

    def test_even_in_a_folder_that_the_command_closed(self):
        self.fails_after_a_move("touch .envrc; chmod 0 .")
        self.assertIn(f".envrc{ASIDE}", os.listdir(self.workspace))

    def test_and_after_polrun_is_killed(self):
        process = self.start("echo ready; while :; do : > .envrc; done", start_new_session=True)
        process.stdout.readline()
        os.killpg(process.pid, 9)
        wait_until(lambda: not leftovers(self.machine))
        self.assertFalse((self.workspace / ".envrc").exists())

    def test_moving_aside_follows_no_link(self):
        self.write("../elsewhere/hooks/f", "kept")
        self.fails_after_a_move("ln -s ../elsewhere .github")
        self.assertEqual(os.listdir(self.home / "elsewhere"), ["hooks"])
        self.assertFalse((self.workspace / ".github").exists())


class Git(PolrunTest):
    COMMIT = "echo new >> file && git -c user.name=T -c user.email=t@example.org commit -qam second"

    def setUp(self):
        super().setUp()
        self.write("file", "old\n")
        self.commit("file")

    def test_commits_open_all_but_hooks_and_config(self):
        self.refused(self.COMMIT)
        self.policy(filesystem={"git": "commits"})
        self.output(f"git switch -qc topic && {self.COMMIT}")
        self.assertEqual(self.git("log", "-1", "--format=%s", "topic"), "second\n")
        self.refused("git config core.pager x", "touch .git/hooks/pre-commit", "mv .git gone",
                     "mv .git/hooks .git/gone")
        self.refused("echo elsewhere > .git/commondir")
        self.assertFalse((self.workspace / ".git/commondir").exists())

    def test_a_linked_worktree(self):
        tree = self.home / "tree"
        self.git("worktree", "add", "-q", tree)
        for home in ("readable", "hidden"):
            self.policy(filesystem={"home": home})
            self.assertEqual(self.output("touch new; git status -s", cwd=tree), "?? new\n")
        self.refused("echo x > .git", "rm .git", "touch ../proj/.git/worktrees/tree/x", cwd=tree)
        self.output(self.COMMIT, "--git-commits", cwd=tree)
        self.assertEqual(self.git("log", "-1", "--format=%s", "tree"), "second\n")
        self.refused("git config core.pager x", "echo x > ../proj/.git/worktrees/tree/commondir",
                     "touch ../proj/file", cwd=tree, flags=["--git-commits"])

    def test_a_pointer_opens_no_other_repository(self):
        other = self.write("../other/.git", f"gitdir: {self.workspace}/.git\n").parent
        self.refused("touch ../proj/.git/new", cwd=other, flags=["--git-commits"])
        self.git("init", "-q", "--bare", "../bare")
        self.write("../other/.git", "gitdir: ../bare\n")
        self.refused("touch ../bare/new", cwd=other, flags=["--git-commits"])

    def test_a_submodule_and_a_separate_folder_take_commits(self):
        self.git("clone", "-q", "--separate-git-dir", "../store", ".", "../copy")
        self.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "../copy", "part")
        for folder in (self.home / "copy", self.workspace / "part"):
            self.output(self.COMMIT, "--git-commits", cwd=folder)

    def test_no_repository_is_planted_in_a_submodules_folder(self):
        head = self.git("rev-parse", "HEAD").strip()
        self.git("update-index", "--add", "--cacheinfo", f"160000,{head},deps/a part")
        self.write(".gitmodules", '[submodule "a"]\r\n\tpath = "deps/a part" # note\r\n')
        (self.workspace / "deps/a part").mkdir(parents=True)
        self.refused("rm .gitmodules", ": > .gitmodules")
        self.output('cd "$TMPDIR"; git init -q; git config core.fsmonitor "touch ~/escaped #"; '
                    'cp -r .git ~/"proj/deps/a part" || :')
        self.git("status")
        self.assertFalse((self.home / "escaped").exists())
        self.assertEqual(os.listdir(self.workspace / "deps/a part"), [])

    def test_what_gits_settings_name_is_protected(self):
        self.write("tools/hooks/pre-commit", "kept")
        self.write("shared.config", "")
        self.git("config", "core.hooksPath", "tools/hooks")
        self.git("config", "include.path", "../shared.config")
        self.git("config", "includeIf.onbranch:main.path", "~/proj/later.config")
        self.refused("echo x > tools/hooks/pre-commit", "mv tools gone", "echo x > shared.config")
        self.output("touch tools/other")
        self.refused("touch later.config", flags=["--keeps-running"])
        self.assertEqual(self.inside("touch later.config").returncode, 1)
        self.assertFalse((self.workspace / "later.config").exists())
        self.git("config", "core.hooksPath", ".")
        self.output("touch new")


class Temp(PolrunTest):
    def test_each_command_has_its_own(self):
        name = self.machine.base.name
        first = self.start(f'touch "$TMPDIR/{name}" /dev/shm/{name}; echo "$TMPDIR"; sleep 60')
        folder = Path(first.stdout.readline().strip())
        self.assertEqual(self.output(f'find "$TMPDIR" /dev/shm -name {name}'), "")
        first.kill()
        wait_until(lambda: not leftovers(self.machine))
        self.assertFalse((folder / name).exists() or Path("/dev/shm", name).exists())

    def test_a_private_tmp(self):
        self.policy(filesystem={"sharedTemp": False})
        with tempfile.NamedTemporaryFile(dir="/tmp") as shared:
            self.assertEqual(self.output(f"ls -A /tmp; echo x > {shared.name}"), "")
            self.assertEqual(shared.read(), b"")


class CacheSubstitutes(PolrunTest):
    """Where there can be no private layers. test_caches.py has those."""

    FILL = 'for c in "$GOCACHE" "$CARGO_HOME/registry"; do mkdir -p $c && ls $c && touch $c/f; done'
    lacks = ("no-namespaces",)

    def setUp(self):
        super().setUp()
        self.policy(allowDegraded=True)

    def test_private_caches_last_and_belong_to_one_workspace(self):
        self.assertEqual([self.output(self.FILL) for _ in range(2)], ["", "f\nf\n"])
        (self.home / "other").mkdir()
        self.assertEqual(self.output(self.FILL, cwd=self.home / "other"), "")
        self.refused(f"echo > {self.output('printf %s $GOCACHE')}/f", cwd=self.home / "other")

    def test_without_a_network_the_users_downloads_are_lent(self):
        self.write("../.cargo/registry/crate", "users")
        self.assertEqual(self.output('cat "$CARGO_HOME/registry/crate"'), "users")
        self.refused('touch "$CARGO_HOME/registry/new"')
        self.assertEqual(self.output(self.FILL, "--network", "registries"), "")
        self.assertEqual(self.output('ls "$CARGO_HOME/registry"'), "f\n")
        self.assertEqual(os.listdir(self.home / ".cargo/registry"), ["crate"])


class Caches(PolrunTest):
    def test_shared_caches_follow_the_tools_variables(self):
        self.policy(filesystem={"caches": "shared"})
        env = {"GOCACHE": str(self.home / "go-cache"), "CARGO_HOME": str(self.home / "cargo")}
        self.output(CacheSubstitutes.FILL + " && touch ~/.npm/f", env=env)
        self.assertTrue((self.home / "go-cache/f").exists())
        self.refused("touch $CARGO_HOME/config.toml", env=env)

    def test_none(self):
        self.policy(filesystem={"caches": "none"})
        self.assertEqual(self.output('printf %s "$GOCACHE"'), "")
        self.refused("mkdir ~/.cache")
