"""runtime/darwin/ on Linux: its processes really run, and its profile is evaluated."""

import os
import signal
import subprocess
import time

from tests.macos.launcher import POLRUN, LauncherTest


class Profiles(LauncherTest):
    def test_what_only_the_disk_can_tell(self):
        for name in (".env", ".env.test", "py/.env/bin/python", "../dotfiles/ssh/id", 'conf/a"b)',
                     "vendor/lib/.git/config"):
            self.machine.write(name, "x")
        self.git("add", ".env.test")
        (self.machine.home / ".ssh").symlink_to("dotfiles/ssh")
        (self.machine.workspace / ".mcp.json").symlink_to('conf/a"b)')
        self.require(self.profile(), {
            "src/a.c": "rwm", ".": "rw", "..": "r", "../notes": "r", ".git/index": "r",
            ".env": "", ".env.test": "rwm", ".env.later": "", "py/.env": "rwm",
            "../dotfiles/ssh/id": "", 'conf/a"b)': "r", "conf": "rw", ".vscode/tasks.json": "r",
            "vendor/lib/.git/config": "r", "vendor/lib": "rw", "vendor": "rw", "x/.GIT/config": "r",
            self.parameters["TMPDIR"]: "rw", self.parameters["TMPDIR"] + "/f": "rwm"})
        self.require(self.profile("--read-only"), {"src/a.c": "r", ".env": "", ".env.test": "r"})

    def test_secrets_by_name_and_by_content(self):
        self.machine.write(".env", "public")
        self.git("add", ".env")
        for name, content in ((".env", "local"), ("a/key.pem", "-----BEGIN PRIVATE KEY-----"),
                              ("a/ca.pem", "-----BEGIN CERTIFICATE-----"), ("a/x.tfstate", "{}")):
            self.machine.write(name, content)
        self.require(self.profile(),
                     {".env": "", "a/key.pem": "", "a/x.tfstate": "", "b/.netrc": "",
                      "a/ca.pem": "rwm", "a/new.pem": "rwm"})

    def test_grants_and_hidden_places(self):
        for name in ("../notes/open/a", "../.nvm/node", "../out/f"):
            self.machine.write(name, "x")
        self.use({"filesystem": {"home": "hidden", "allowRead": ["~/notes/open"],
                                 "allowWrite": ["~/out"], "denyWrite": ["~/out/*.lock"]}})
        cache = self.machine.run(POLRUN, "-c", "printf %s $PIP_CACHE_DIR").stdout
        self.require(self.profile(), {"../notes/b": "", "../notes/open/a": "r", "../.nvm/node": "r",
                                      "../out/f": "rwm", "../out/a.lock": "r", cache: "rwm"})

    def test_the_folders_above_home_stay_in_place(self):
        self.use({"filesystem": {"allowWrite": [str(self.machine.base.parent)]}})
        self.require(self.profile(), {"../..": "rw", "..": "rw", "../.local": "rw", "../f": "rwm"})

    def test_disabled_walls_still_guard_the_policy(self):
        self.use({"filesystem": {"disabled": True}})
        self.require(self.profile(), {"../.zshrc": "rwm", "../.config/cmdcheck/policy.yaml": "r"})

    def test_commits_open_no_hook_or_setting(self):
        self.git("commit", "--allow-empty", "-m", "first")
        self.git("worktree", "add", "../linked")
        self.use({"filesystem": {"git": "commits", "denyWrite": ["~/proj/.git/refs/tags"]}})
        common = {".git/objects/ab/cd": "rwm", ".git/refs/heads/main": "rwm", ".git/config": "r",
                  ".git/hooks/pre-commit": "r", ".git/commondir": "r", ".git/refs/tags/v1": "r",
                  ".git/objects/info/alternates": "r", ".git": "rw"}
        self.require(self.profile(), {**common, ".git/index.lock": "rwm",
                                      ".git/worktrees/linked/index": "r"})
        self.require(self.profile(cwd=self.machine.home / "linked"), {
            **common, ".git/worktrees/linked/index": "rwm", ".git/worktrees/linked/gitdir": "r",
            "../linked/.git": "r", "../linked/f": "rwm", "f": "r"})

    def test_an_agents_worktree_and_no_workspace(self):
        nested = self.machine.write(".claude/worktrees/w/f", "x").parent
        self.require(self.profile("-w", nested), {
            nested / "f": "rwm", nested / ".claude/x": "r", ".claude/settings.json": "r"})
        self.require(self.profile(cwd=self.machine.home), {"f": "r", "../f": "r"})

    def test_only_the_proxy_is_reached(self):
        self.use({"network": {"allowedDomains": ["a.example"]}})
        profile = self.profile()
        port = int(self.parameters["PROXY_PORT"])
        self.assertEqual([profile.allows("network-outbound", remote=remote) for remote in
                          (("localhost", port), ("localhost", port + 1), ("a.example", 443))],
                         [True, False, False])
        for mode in ("open", "off"):
            self.assertEqual(self.profile("--network", mode).allows(
                "network-outbound", remote=("a.example", 443)), mode == "open")


class Processes(LauncherTest):
    def test_exit_status_and_streams(self):
        for words, status in ((["-c", "exit 7"], 7), (["-c", "kill -TERM $$"], 143),
                              (["--", "no-such-program"], 127), (["--", "/dev/null"], 126),
                              (["--timeout", "1", "-c", "trap '' TERM; sleep 60"], 124)):
            self.assertEqual(self.machine.run(POLRUN, *words).returncode, status, words)
        self.assertEqual(self.machine.run(POLRUN, "--", "cat", input="text").stdout, "text")
        self.assertEqual(list(self.temp.iterdir()), [])

    def test_an_inherited_descriptor_is_closed(self):
        with open(os.devnull) as other:
            done = self.machine.run(POLRUN, "-c", f"test -e /dev/fd/{other.fileno()}",
                                    pass_fds=[other.fileno()])
        self.assertEqual(done.returncode, 1)

    def test_nothing_runs_if_the_profile_is_refused(self):
        done = self.machine.run(POLRUN, "-c", "echo ran", env={"PROFILE_COPY": "/no/where"})
        self.assertEqual((done.returncode, done.stdout), (125, ""))
        self.assertIn("can't apply the sandbox profile", done.stderr)

    def test_what_a_mac_cant_enforce_needs_allow_degraded(self):
        for settings in ({"limits": {"memory": "1G"}}, {"syscalls": {"default": "log"}}):
            for degraded, status in ((False, 125), (True, 0)):
                self.use({**settings, "allowDegraded": degraded})
                self.assertEqual(self.machine.run(POLRUN, "--", "true").returncode, status)
        self.assertIn("no Mac has run it", self.machine.run(POLRUN, "--probe").stdout)

    def test_nothing_outlives_a_killed_polrun(self):
        with subprocess.Popen([POLRUN, "-c", "touch $TMPDIR/f; sleep 300 & echo started; wait"],
                              env=self.machine.env, cwd=self.machine.workspace,
                              stdout=subprocess.PIPE) as polrun:
            polrun.stdout.readline()
            polrun.send_signal(signal.SIGKILL)
            # The pipe ends only once the shell and its child are gone.
            self.assertEqual(polrun.communicate(timeout=60)[0], b"")
        for _ in range(600):
            if not any(self.temp.iterdir()):
                break
            time.sleep(0.1)
        self.assertEqual(list(self.temp.iterdir()), [])
