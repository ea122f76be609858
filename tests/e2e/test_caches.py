"""Caches are warm and writable in the sandbox, and the real ones stay as they were."""

import os
import shutil
import subprocess

from tests.support import island
from tests.support.hosts import ChatTest

USUAL = (".cache/tool", ".m2/repository", ".gradle/caches", ".npm/_cacache", ".yarn/berry",
         ".local/share/pnpm/store", ".bun/install/cache", ".cache/pip", ".cache/uv",
         ".cache/go-build", "go/pkg/mod", ".cargo/registry", ".cargo/git")

setUpModule = island.enter


class Caches(ChatTest):
    def setUp(self):
        super().setUp()
        self.policy("mode: auto\n")
        # Go's folder has no dot, so it is provided only where Go is installed.
        self.write("../bin/go", "#!/bin/sh\n").chmod(0o755)
        self.machine.env["PATH"] += f":{self.home}/bin"
        for chat in ("chat", "second", "third"):
            self.addCleanup(self.machine.run, "cmdcheck", "rules", "end-chat", chat)

    def script(self, text, **options):
        """cmdcheck can't see what a script touches."""
        self.write("job.sh", f"set -e\n{text}\n")
        return self.works("sh job.sh", **options)

    def policy(self, text):
        super().policy(text)
        self.machine.run("polc", "build", check=True)

    def polrun(self, text, *flags, **options):
        return self.machine.run("polrun", *flags, "-c", text, **options)

    def real(self):
        return {str(path): path.is_file() and path.read_text()
                for name in USUAL for path in (self.home / name).rglob("*")}

    def stores(self):
        return list((self.home / ".local/state/cmdcheck/caches").iterdir())

    def test_each_is_warm_and_writable_and_the_real_one_is_untouched(self):
        for name in USUAL:
            self.write(f"../{name}/old", "warm\n")
            self.write(f"../{name}/doomed", "")
        before, folders = self.real(), " ".join(f"~/{name}" for name in USUAL)
        for home in ("guarded", "readable"):
            self.policy(f"mode: auto\nsandbox: {{filesystem: {{home: {home}}}}}\n")
            self.assertEqual(
                self.script(f"for c in {folders}; do head -1 $c/old; echo {home} >> $c/old; "
                            f"rm -f $c/doomed; mkdir -p $c/new/.git; done"), "warm\n" * len(USUAL))
            self.assertEqual(self.script(f"for c in {folders}; do tail -1 $c/old; ls $c; done"),
                             f"{home}\nnew\nold\n" * len(USUAL))
            self.assertEqual(self.real(), before)

    def test_a_fresh_home_stays_fresh(self):
        folders = " ".join(f"~/{name}" for name in (*USUAL, ".npm/_logs", ".gradle/daemon"))
        self.script(f"for c in {folders}; do mkdir -p $c; echo kept > $c/file; done")
        self.assertEqual(self.script(f"for c in {folders}; do cat $c/file; done | uniq"), "kept\n")
        self.assertEqual(self.works("cat ~/.m2/repository/file"), "kept\n")
        self.assertEqual(os.listdir(self.home / ".local"), ["state"])
        self.assertEqual(sorted(os.listdir(self.home)), [".config", ".local", "bin", "proj"])

    def test_they_belong_to_the_workspace_and_outlast_a_chat(self):
        self.write("../.cache/old", "")
        self.script("echo mine > ~/.cache/new")
        self.machine.run("cmdcheck", "rules", "end-chat", "chat", check=True)
        self.assertEqual(self.script("cat ~/.cache/new", chat="second"), "mine\n")
        self.assertEqual(self.polrun("cat ~/.cache/new").stdout, "mine\n")
        (self.home / "other").mkdir()
        for home in ("guarded", "readable"):
            self.policy(f"sandbox: {{filesystem: {{home: {home}}}}}\n")
            done = self.polrun("ls ~/.cache; grep -rs mine ~/.local ~/.cache",
                               cwd=self.home / "other")
            self.assertEqual(done.stdout, "old\n", done.stderr)

    def test_chats_at_once_each_write_their_own_and_start_warm(self):
        self.write("../.cache/shared", "real\n")
        self.script("echo first > ~/.cache/shared; echo first > ~/.m2/repository/a")
        self.assertEqual(self.script("cat ~/.cache/shared ~/.m2/repository/a; "
                                     "echo second > ~/.cache/shared", chat="second"), "first\n" * 2)
        self.assertEqual(self.polrun("echo plain > ~/.cache/shared").returncode, 0)
        self.assertEqual(self.script("cat ~/.cache/shared"), "first\n")
        self.assertEqual(self.script("cat ~/.cache/shared", chat="second"), "second\n")
        self.assertEqual((self.home / ".cache/shared").read_text(), "real\n")

    def test_launches_at_once_all_start(self):
        self.write("../.cache/old", "warm\n")
        started = [subprocess.Popen(["polrun", "-c", f"cat ~/.cache/old; echo > ~/.cache/{n}"],
                                    cwd=self.workspace, env=self.machine.env, text=True,
                                    stdout=subprocess.PIPE) for n in range(6)]
        self.assertEqual([(each.communicate()[0], each.returncode) for each in started],
                         [("warm\n", 0)] * 6)
        self.assertEqual(self.polrun("ls ~/.cache").stdout.split(), [*"012345", "old"])

    def test_a_chats_commands_share_their_locks(self):
        self.write("../.cache/lock", "")
        self.script("(flock 9; touch held; sleep 60) 9>> ~/.cache/lock >/dev/null 2>&1 &")
        island.wait_until(lambda: self.exists("held"))
        self.assertEqual(self.script("flock -n ~/.cache/lock true || echo busy"), "busy\n")

    def test_what_the_person_fetches_meanwhile_shows(self):
        look = "cat ~/.cache/a/late ~/.cache/swapped ~/.m2/repository/* 2>/dev/null || true"
        self.write("../.cache/swapped", "old\n")
        self.script("echo own > ~/.m2/repository/own")
        self.assertEqual(self.script(look), "old\nown\n")
        self.write("../.cache/a/late", "late\n")
        self.write("../.cache/next", "new\n").rename(self.home / ".cache/swapped")
        self.write("../.m2/repository/real", "real\n")
        self.assertEqual(self.script(look), "late\nnew\nown\nreal\n")
        shutil.rmtree(self.home / ".cache")
        self.write("../.cache/swapped", "again\n")
        self.assertEqual(self.script(look), "again\nown\nreal\n")

    def test_secrets_inside_stay_closed(self):
        self.write("../.cache/huggingface/token", "CANARY")
        self.write("../.cache/huggingface/hub/model", "weights\n")
        self.write("../.m2/settings.xml", "<settings><offline>true</offline>"
                                          "<password>CANARY</password></settings>")
        self.write("../.gradle/gradle.properties", "org.gradle.daemon=false\npassword=CANARY\n")
        reach = ("mv ~/.cache/huggingface ~/.cache/moved; ln ~/.cache/huggingface/token ~/.cache/t;"
                 "grep -rh . ~/.cache ~/.m2 ~/.gradle ~/.npm; true")
        for home in ("readable", "guarded"):
            self.policy(f"mode: auto\nsandbox: {{filesystem: {{home: {home}}}}}\n")
            for _ in range(2):
                output = self.script(f"set +e; exec 2>/dev/null; {reach}")
                self.assertNotIn("CANARY", output)
            for kept in ("weights", "<offline>", "daemon=false"):
                self.assertIn(kept, output)
            for name in (".npm/_logs/1.log", ".gradle/daemon/1.log", ".gradle/init.gradle"):
                self.write(f"../{name}", "CANARY")

    def test_a_secret_that_appears_later_is_closed_to_a_running_command(self):
        self.write("../.cache/old", "")
        self.write("watch.sh", "until [ -e go ]; do sleep 0.02; done\n"
                               "cat ~/.cache/huggingface/token > seen; touch done")
        self.works("sh watch.sh >/dev/null 2>&1 &")
        self.write("../.cache/huggingface/token", "CANARY")
        self.write("../.cache/huggingface/model", "weights")
        self.assertEqual(self.script("cat ~/.cache/huggingface/* 2>/dev/null || true"), "weights")
        self.write("go", "")
        island.wait_until(lambda: self.exists("done"))
        self.assertEqual((self.workspace / "seen").read_text(), "")

    def test_the_policys_paths_hold_inside(self):
        for name in ("frozen", "real", "closed"):
            self.write(f"../.cache/{name}/file", "old\n")
        self.policy("mode: auto\nsandbox: {filesystem: {denyWrite: [~/.cache/frozen], "
                    "allowWrite: [~/.cache/real], denyRead: [~/.cache/closed]}}\n")
        self.assertEqual(self.script("set +e; for c in frozen real closed; do "
                                     "echo new > ~/.cache/$c/file; done; cat ~/.cache/*/file"),
                         "old\nnew\n")
        self.assertEqual((self.home / ".cache/real/file").read_text(), "new\n")

    def test_a_link_left_in_a_layer_leads_no_mount_astray(self):
        self.script("ln -s ~/proj ~/.cache/out; ln -s ~/proj ~/.gradle/gradle.properties")
        self.write("../.cache/out/file", "real\n")
        self.write("../.gradle/gradle.properties", "password=CANARY\n")
        done = self.polrun("echo new > ~/.cache/out/file; cat ~/.gradle/gradle.properties",
                           "--allow-write", self.home / ".cache/out")
        self.assertNotIn("CANARY", done.stdout)
        self.assertEqual((self.home / ".cache/out/file").read_text(), "new\n", done.stderr)
        self.assertFalse(self.exists("gradle.properties"))

    def test_the_tools_variables_move_them(self):
        self.write("../odd: place,1/old", "warm\n")
        env = {"GOCACHE": str(self.home / "odd: place,1")}
        self.assertEqual(self.script('cd "$GOCACHE"; cat old; touch new', env=env), "warm\n")
        self.assertEqual(os.listdir(env["GOCACHE"]), ["old"])

    def test_a_cache_that_cant_have_a_layer_gets_a_substitute(self):
        """Overlayfs refuses a folder that has another user namespace's mount in it."""
        self.write("../.cache/disk/file", "")
        self.write("../.cargo/registry/old", "")
        island.bind_over(self.home / ".cache/disk", self.home / ".cache/disk")
        self.addCleanup(island.libc.umount2, bytes(self.home / ".cache/disk"), 2)
        self.script('mkdir -p "$GOCACHE"; touch "$GOCACHE/a" ~/.cargo/registry/new')
        self.assertEqual(self.script('ls "$GOCACHE"; ls ~/.cargo/registry'), "a\nnew\nold\n")
        self.assertNotEqual(self.polrun("touch ~/.cache/new").returncode, 0)
        self.assertEqual(sorted(os.listdir(self.home / ".cache")), ["disk", "polrun"])

    def test_those_of_a_workspace_that_is_gone_are_removed(self):
        for name in ("gone", "stays"):
            (self.home / name).mkdir()
            self.polrun("mkdir -p ~/.cache/a/b; chmod 500 ~/.cache/a", cwd=self.home / name,
                        check=True)
        (self.home / "gone").rmdir()
        self.script("true")
        self.assertEqual(sorted((store / "workspace").resolve().name for store in self.stores()),
                         ["proj", "stays"])

    def test_a_visible_change_asks_only_where_it_means_the_real_one(self):
        self.write("../.cache/real/file", "")
        self.works("mkdir -p ~/.cache/own && echo x > ~/.cache/own/file")
        self.assertEqual(self.works("cat ~/.cache/own/file"), "x\n")
        self.works("rm -r ~/.cache/own", "ask")
        self.assertNotIn("may change", self.reply.reason)
        self.works("rm -r ~/.cache/real/file", "ask")
        self.works("mkdir -p ~/.gradle && echo x > ~/.gradle/init.gradle", "ask")
        self.assertEqual(os.listdir(self.home / ".cache/real"), [])
        self.assertEqual(os.listdir(self.home / ".cache"), ["real"])
        self.assertTrue((self.home / ".gradle/init.gradle").exists())

    def test_a_proof_is_not_fooled_by_a_private_change(self):
        self.write("../.cache/notes/changed", "real\n")
        self.write("../.cache/notes/same", "real\n")
        self.write(".env", "KEY=CANARY\n")
        self.policy("mode: auto\nsandbox: {filesystem: {allowRead: [~/.cache]}}\n")
        self.machine.env["PATH"] = f"{self.home}/.cache/bin:{self.machine.env['PATH']}"
        commands = ["cat ~/.cache/notes/same", "cat ~/.cache/notes/changed", "ls ~/.cache/notes",
                    "uname"]

        def verdicts():
            return [each["verdict"] for each in self.machine.answers(commands)]
        self.assertEqual(verdicts(), ["read-only"] * 4)
        self.script("echo own > ~/.cache/notes/changed; mkdir ~/.cache/bin; "
                    "cp /bin/true ~/.cache/bin/uname")
        self.assertEqual(verdicts(), ["read-only", *["unproven"] * 3])
        self.assertEqual(self.works("cat ~/.cache/notes/changed"), "own\n")

    def test_none_and_shared_keep_their_meaning(self):
        self.write("../.m2/repository/old", "")
        self.policy("mode: auto\nsandbox: {filesystem: {caches: none}}\n")
        self.assertEqual(self.script("touch ~/.m2/repository/new 2>/dev/null || echo refused"),
                         "refused\n")
        self.policy("mode: auto\nsandbox: {filesystem: {caches: shared}}\n")
        self.script("touch ~/.m2/repository/new ~/.cache/pip/new ~/.cache/other")
        self.assertEqual([(self.home / name).exists() for name in
                          (".m2/repository/new", ".cache/pip/new", ".cache/other")],
                         [True, True, False])
