"""The host's sockets on new and old kernels, and machines that can't give every wall."""

import os
import socket
import tempfile
from pathlib import Path

from tests.e2e import test_sandbox_files as files
from tests.support import island
from tests.support.harness import needs
from tests.support.walls import PolrunTest, connect, python, this_kernel

OWN_SOCKET = python("import socket\n"
                    "server = socket.socket(socket.AF_UNIX); server.bind('own'); server.listen()\n"
                    "socket.socket(socket.AF_UNIX).connect('own'); socket.socketpair()")


def setUpModule():
    # So that the table of sockets, and the host's network under `open`, are the tests' own.
    island.enter()


class Sockets(PolrunTest):
    abi = 9

    def test_the_hosts_are_out_of_reach(self):
        (self.machine.base / "deep").mkdir()
        with tempfile.TemporaryDirectory(dir="/tmp") as shared:
            for flags in ([], ["--network", "open"], ["--no-sockets"], ["--read-only"]):
                name = "s" + "".join(flags)
                self.refused(self.listen(self.workspace / name), self.listen(f"{shared}/{name}"),
                             self.listen(self.machine.base / "deep" / name),
                             self.listen(f"\0{shared}{name}"), flags=flags)

    def test_so_is_one_that_the_kernels_table_doesnt_show(self):
        """As for one that is passed into a container."""
        (self.home / "deep").mkdir()
        self.listen(self.home / "deep/first")
        path = (self.home / "deep/first").rename(self.home / "deep/agent")
        for name, value in (("SSH_AUTH_SOCK", path), ("DOCKER_HOST", f"unix://{path}"),
                            ("TMUX", f"{path},1,0")):
            self.refused(connect(path), env={name: str(value)})

    def test_a_listed_agent_keeps_its_variable(self):
        env = {"SSH_AUTH_SOCK": str(self.home / "agent")}
        self.assertEqual(self.output("printf %s $SSH_AUTH_SOCK ''", env=env), "")
        self.policy(network={"allowUnixSockets": ["~/agent"]})
        self.assertEqual(self.output("printf %s $SSH_AUTH_SOCK", env=env), env["SSH_AUTH_SOCK"])

    def test_the_commands_own_work(self):
        self.output(OWN_SOCKET)

    def test_listed_ones_are_in_reach(self):
        for folder in ("folder", "agent-1", ".gnupg"):
            (self.home / folder).mkdir()
        (self.home / "link").symlink_to("target")
        commands = [self.listen(self.home / name)
                    for name in ("one", "folder/s", "agent-1/s", ".gnupg/agent", "target")]
        self.policy(network={"allowUnixSockets": [
            "~/one", "~/folder", "~/agent-*/s", "~/.gnupg/agent", "~/link", "~/absent"]})
        self.output(" && ".join(commands))
        self.refused(self.listen(self.home / "other"), self.listen(self.home / ".gnupg/other"))

    @needs("bwrap")
    def test_one_made_in_run_after_launch(self):
        run = self.machine.base / "run"
        run.mkdir()
        self.listen(run / "listed")
        self.around = ["bwrap", "--dev-bind", "/", "/", "--bind", run, "/run", "--"]
        self.policy(network={"allowUnixSockets": ["/run/listed"]})
        process = self.start(
            f"{connect('/run/listed')} && echo ready; read a; {connect('/run/late')}")
        self.assertEqual(process.stdout.readline(), "ready\n")
        self.listen(run / "late")
        self.assertRegex(process.communicate("\n")[1], "PermissionError|FileNotFoundError")

    @needs("bwrap")
    def test_a_toolchain_linked_from_run_is_found(self):
        self.write("../versions/1/bin/tool", "#!/bin/sh\necho ran").chmod(0o755)
        run = self.machine.base / "run"
        run.mkdir()
        (run / "current").symlink_to(self.home / "versions/1")
        self.around = ["bwrap", "--dev-bind", "/", "/", "--bind", run, "/run", "--"]
        path = f"/run/current/bin:{self.machine.env['PATH']}"
        self.assertEqual(self.output("tool", env={"PATH": path}), "ran\n")

    def test_one_made_elsewhere_after_launch_is_held_or_declared(self):
        late = self.machine.base / "late"
        process = self.start(f"echo ready; read a; {connect(late)}")
        process.stdout.readline()
        self.listen(late)
        process.communicate("\n")
        declared = any("after launch" in limit for limit in self.probe()["limits"])
        self.assertEqual((process.returncode != 0, declared), (self.abi >= 9, self.abi < 9))


class SocketsOnAbi7(Sockets):
    abi = 7


class SocketsOnAbi4(Sockets):
    abi = 4


class WritesOnAbi2(files.Writes):
    abi = 2


class OldestLandlock(PolrunTest):
    abi = 1

    def test_the_walls_hold_and_the_probe_names_the_cost(self):
        self.output("mkdir a; touch f; mv f a")
        self.refused("touch ../new", "touch .git/new")
        self.assertIn("renaming a file into another folder", self.probe()["limits"][-1])


class NoLandlock(PolrunTest):
    abi = 0

    def test_mounts_alone_need_consent(self):
        done = self.inside("touch ran")
        self.assertEqual((done.returncode, os.listdir(self.workspace)), (125, [".git"]))
        self.assertRegex(done.stderr, "no Landlock.*FIFOs.*allowDegraded")
        self.policy(allowDegraded=True)
        self.output("touch ran")
        self.refused("touch ../new", "touch .git/new", self.listen(self.home / "socket"))

    def test_without_namespaces_either_nothing_runs(self):
        self.lacks = ("no-namespaces",)
        self.policy(allowDegraded=True)
        self.assertEqual(self.inside("touch ran").returncode, 125)
        self.assertEqual(os.listdir(self.workspace), [".git"])


@needs("bwrap")
class CoveredProc(PolrunTest):
    def test_a_fresh_proc_is_a_capability_of_its_own(self):
        self.around = ["bwrap", "--dev-bind", "/", "/"]
        for _, path, kind, *_ in map(str.split, Path("/proc/mounts").read_text().splitlines()):
            if kind == "proc" and os.path.exists(f"{path}/uptime"):
                self.around += ["--ro-bind", "/dev/null", f"{path}/uptime"]
        probe = self.probe()
        self.assertEqual((probe["usable"], probe["capabilities"]["userNamespaces"],
                          probe["capabilities"]["freshProc"]), (False, True, False))
        self.assertEqual(self.inside("true").returncode, 125)
        self.policy(allowDegraded=True)
        self.assertEqual(self.output("echo hi > /dev/stdout"), "hi\n")
        self.assertEqual([wall for wall, holds in self.report()["enforced"].items() if not holds],
                         ["hiddenProcesses"])
        self.refused("touch ../new", "touch .git/new")


class NoNamespaces(PolrunTest):
    lacks = ("no-namespaces",)

    def setUp(self):
        super().setUp()
        self.policy(allowDegraded=True)

    def test_refused_with_the_reason_unless_allowed(self):
        self.flags = []
        done = self.inside("touch ran")
        self.assertEqual((done.returncode, os.listdir(self.workspace)), (125, [".git"]))
        self.assertRegex(done.stderr, "user namespaces don't work.*protected paths.*allowDegraded")
        probe = self.probe()
        self.assertEqual((probe["usable"], probe["capabilities"]["userNamespaces"]), (False, False))
        self.assertTrue(probe["fix"])
        self.assertEqual(self.machine.run(*self.polrun("--probe=quick")).returncode, 125)

    def test_files(self):
        self.policy(allowDegraded=True, filesystem={"home": "readable"})
        self.write("../.ssh/id", "hunter2")
        self.write("../.config/gh/hosts.yml", "hunter2")
        self.write("../.config/gh/config.yml", "plain")
        self.assertEqual(self.output('touch new "$TMPDIR/new"; git status -s 2> /dev/null; '
                                     "cat ~/.config/gh/config.yml"), "?? new\nplain")
        self.refused("touch ../new", "rm ~/.ssh/id", "cat ~/.ssh/id", "cat ~/.config/gh/hosts.yml",
                     "ln ~/.ssh/id loot", "unshare --user true")
        self.refused("touch other", flags=["--read-only"])

    def test_the_temporary_folder_goes_whatever_is_left_in_it(self):
        kept = self.write("kept/file", "")
        temp = self.output(python(
            "import os\n"
            "os.chdir(os.environ['TMPDIR']); print(os.getcwd(), end='')\n"
            "for level in range(1500):\n"
            f"    os.symlink('{kept.parent}', 'link'); os.mkdir('closed', 0); os.mkdir('down')\n"
            "    os.chdir('down'); os.chmod('..', 0o100)"))
        self.assertEqual((temp[:1], os.path.lexists(temp), kept.exists()), ("/", False, True))

    def test_the_report_claims_no_more_than_holds(self):
        def lost(*flags):
            self.output("true", *flags)
            self.assertTrue(self.report()["degraded"])
            return {wall for wall, holds in self.report()["enforced"].items() if not holds}

        always = {"processLimit",
                  "metadata", "privateTemp", "hiddenProcesses", "loopback"}
        if (self.abi or this_kernel()["landlockAbi"]) < 6:
            always.add("signals")
        self.write(".env", "hunter2")
        self.assertEqual(lost(), always | {"protectedPaths", "secrets"})
        self.assertEqual(lost("--read-only"), always)
        self.refused("cat .env", flags=["--read-only"])

    def test_the_callers_variables_cant_be_read_from_proc(self):
        done = self.inside("cat /proc/$PPID/environ", env={"A_TOKEN": "hunter2"})
        self.assertEqual((done.returncode, done.stdout), (1, ""))

    @needs("curl")
    def test_network(self):
        web = island.Server("", 80, island.Web)
        self.addCleanup(web.close)
        direct = python(f"import socket; socket.create_connection(('{island.PUBLIC}', 80))")
        datagram = python(f"import socket; socket.socket(type={socket.SOCK_DGRAM:d})")
        self.refused(direct, datagram, self.listen(self.home / "socket"), self.listen("\0abstract"))
        if this_kernel()["landlockAbi"] < 4:
            self.skipTest("this kernel's Landlock has no port rules")
        self.policy(allowDegraded=True, network={"allowedDomains": ["web.test"]})
        self.assertEqual(self.output("curl -fsS http://web.test/"), "hello")
        self.refused(direct, datagram)


class NoNetworkNamespace(PolrunTest):
    lacks = ("no-network-namespace",)

    def test_the_command_never_gets_the_hosts_network_instead(self):
        self.assertEqual(self.inside("touch ran").returncode, 125)
        self.assertEqual(os.listdir(self.workspace), [".git"])
        self.policy(allowDegraded=True)
        self.refused(python("import socket; socket.socket()"))


class StockUbuntu(NoNamespaces):
    """AppArmor lets the namespaces be made there, but gives no right in them."""

    lacks, abi = ("no-mounts",), 4
