"""What doctor and install say without user namespaces, held against what really happens."""

import json
import os
import socket

from tests.e2e.test_self_test import subjects
from tests.support.harness import BIN, BUILD, needs
from tests.support.walls import PolrunTest, python, this_kernel

OLDER_KERNEL = BUILD / "tests/tools/older_kernel"
POLICY = "../.config/cmdcheck/policy.yaml"


class LesserMachine(PolrunTest):
    lacks = ("no-namespaces",)

    def run_there(self, *words):
        abi = [] if self.abi is None else [f"abi={self.abi}"]
        return self.machine.run(*self.around, OLDER_KERNEL, *self.lacks, *abi, "--", *words)

    def sandbox(self):
        return json.loads(self.run_there("cmdcheck", "doctor", "--json").stdout)["sandbox"]


class Losses(LesserMachine):
    def beyond_the_self_test(self):
        self.write(POLICY, "mode: auto\nsandbox: {allowDegraded: true}")
        self.write("../.cache/tool/entry", "warm")
        self.write("cache.sh", 'cd "${XDG_CACHE_HOME:-$HOME/.cache}/tool" && cat entry && : >new')
        self.write("start.sh", "sleep 600 >/dev/null 2>&1 &")
        in_chat = ("cmdcheck", "run", "--chat", "chat", "-c")
        with socket.create_server(("127.0.0.2", 0)) as elsewhere:
            address = elsewhere.getsockname()
            self.policy(allowDegraded=True)
            stray = self.inside(python(f"import socket; socket.create_connection({address})"),
                                "--allow-port", address[1])
        tried = {"network": stray.returncode == 0,
                 "caches": self.run_there(*in_chat, "sh cache.sh").returncode != 0,
                 "chat": "process was ended" in self.run_there(*in_chat, "sh start.sh").stderr}
        return {name for name, is_lost in tried.items() if is_lost}

    def test_the_list_is_what_the_trials_show(self):
        listed = {loss["name"] for loss in self.sandbox()["givesUp"]}
        report = self.run_there("polrun", "--self-test")
        self.assertEqual(report.returncode, 1, report.stdout)
        self.assertEqual(listed, subjects(report.stdout, "FAILED") | self.beyond_the_self_test())


class LossesOnUbuntu(Losses):
    lacks, abi = ("no-mounts",), 4


class LossesOnDebian12(Losses):
    abi = 2


class LossesWithoutLandlock(Losses):
    lacks, abi = (), 0


class Advice(LesserMachine):
    def test_install_and_doctor_say_it_at_once(self):
        for words in (("install", "claude"), ("doctor",)):
            self.assertRegex(
                self.run_there("cmdcheck", *words).stdout,
                r"can't start here\n.*user namespaces.*\n.*isn't proven will ask.*\n +to mend .*\n"
                r".*allowDegraded: true.*\n.*\.env.*\n.*\.git")
        self.write(POLICY, "sandbox: {allowDegraded: true}")
        self.assertRegex(self.run_there("cmdcheck", "install", "claude").stdout,
                         r"(?s)weaker walls.*to mend.*\.env")

    def test_install_is_silent_where_there_is_nothing_to_mend(self):
        if this_kernel()["freshProc"]:
            self.assertNotIn("sandbox", self.machine.run("cmdcheck", "install", "claude").stdout)
        self.write(POLICY, "sandbox: {enabled: false}")
        self.assertNotIn("sandbox", self.run_there("cmdcheck", "install", "claude").stdout)

    def test_what_the_user_gets_follows_the_policy(self):
        for policy, words, decisions in (
                ("mode: auto", "isn't proven will ask", ["allow", "ask"]),
                ("mode: full", "start unasked", ["allow", "allow"]),
                ("sandbox: {enabled: true}", "No command starts unasked", ["ask", "ask"]),
                ("commands: {offline: true}", "denied", ["deny", "deny"])):
            self.write(POLICY, policy)
            self.assertIn(words, self.sandbox()["consequence"])
            self.assertEqual([json.loads(self.run_there("cmdcheck", "--json", "-c", each).stdout)
                              ["decision"] for each in ("ls", "sh script")], decisions)

    def test_nothing_is_offered_where_nothing_would_run(self):
        self.abi = 0
        self.assertEqual(self.sandbox()["givesUp"], [])


@needs("bwrap")
class Remedies(LesserMachine):
    """Each machine is a mount namespace in which the files that polrun reads look as there."""

    def remedy(self, *files, polrun=BIN / "polrun"):
        view = ["bwrap", "--dev", "/dev", "--bind", "/proc", "/proc", "--tmpfs", "/proc/sys"]
        for path in filter(os.path.exists, ("/usr", "/bin", "/lib", "/lib64")):
            view += ["--ro-bind", path, path]
        view += ["--ro-bind", BUILD, BUILD, "--bind", self.home, self.home, "--dir", "/tmp",
                 "--tmpfs", "/usr/local", "--ro-bind", BIN / "polrun", "/usr/local/bin/polrun"]
        for index, (path, text) in enumerate(files):
            view += ["--ro-bind", self.write(f"../file{index}", text), path]
        self.around = view
        return json.loads(self.run_there(polrun, "--probe").stdout)["fix"]

    def setUp(self):
        super().setUp()
        if not this_kernel()["userNamespaces"]:
            self.skipTest("bwrap needs user namespaces")

    def test_each_cause_has_its_command(self):
        ubuntu = ("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n")
        quota, docker = "/proc/sys/user/max_user_namespaces", ("/.dockerenv", "")
        self.assertEqual(self.remedy(ubuntu, polrun="/usr/local/bin/polrun"),
                         "run `sudo /usr/local/share/cmdcheck/apparmor-profile load`")
        self.assertRegex(self.remedy(ubuntu), "^install polrun in /usr/local.*userns=0 ")
        self.assertRegex(self.remedy((quota, "0\n")), "^run `echo user.max_user_namespaces=")
        self.assertRegex(self.remedy((quota, "0\n"), docker), "^on the container's host, run `")
        self.assertRegex(self.remedy((quota, "100\n")), "^allow user namespaces")
        # The host's restriction shows inside a container, but the seccomp profile comes first.
        self.assertIn("seccomp=unconfined", self.remedy(ubuntu, docker))
