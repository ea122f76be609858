"""What the tests of polrun's walls share. They aim only at files and sockets of their own."""

import functools
import json
import os
import shlex
import socket
import subprocess
import sys
import unittest
from pathlib import Path

from tests.support.harness import BIN, BUILD, MachineTest


@functools.cache
def this_kernel():
    done = subprocess.run([BIN / "polrun", "--probe"], capture_output=True, check=True)
    return json.loads(done.stdout)["capabilities"]


def python(code):
    return f"python3 -c {shlex.quote(code)}"


def works_in(process, folder):
    try:
        return os.readlink(process / "cwd").startswith(str(folder))
    except PermissionError:
        # The keeper can't be inspected, but its words and its mounts are public.
        return any(bytes(folder) in (process / name).read_bytes()
                   for name in ("cmdline", "mountinfo"))


def leftovers(machine):
    """The live processes that work in the machine's folders, as {id: name}."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if works_in(folder, machine.base):
                found[int(folder.name)] = (folder / "comm").read_text().strip()
        except OSError:
            pass
    return found


class PolrunTest(MachineTest):
    """Runs commands under polrun, and reads its report."""

    abi = None  # a Landlock ABI to pretend
    lacks = ()  # more words for older_kernel

    def setUp(self):
        if sys.platform != "linux":
            raise unittest.SkipTest("these are Linux's walls")
        if not self.lacks and not this_kernel()["freshProc"]:
            raise unittest.SkipTest("this machine gives no user namespaces with a new /proc")
        if this_kernel()["landlockAbi"] < (self.abi or 1):
            raise unittest.SkipTest(f"this kernel lacks Landlock ABI {self.abi or 1}")
        super().setUp()
        self.home, self.workspace = self.machine.home, self.machine.workspace
        self.write = self.machine.write
        self.report_path = self.machine.base / "report.json"
        self.flags, self.around = [], []

    def policy(self, **sandbox):
        policy, bundle = self.machine.base / "policy.json", self.machine.base / "policy.bundle"
        policy.write_text(json.dumps({"sandbox": sandbox}))
        done = self.machine.run("polc", "build", "--policy", policy, "-o", bundle)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.flags = ["-p", bundle]

    def polrun(self, *words):
        kernel = [*self.lacks, *([] if self.abi is None else [f"abi={self.abi}"])]
        lesser = [BUILD / "tests/tools/older_kernel", *kernel, "--"] if kernel else []
        return [str(word) for word in (*self.around, *lesser, "polrun", *self.flags, *words)]

    def words(self, command, flags):
        return self.polrun("--report", self.report_path, *flags, "-c", command)

    def inside(self, command, *flags, **options):
        return self.machine.run(*self.words(command, flags), **options)

    def output(self, command, *flags, **options):
        done = self.inside(command, *flags, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def refused(self, *commands, flags=(), **options):
        """Each command starts, and fails for one of the reasons that a wall gives."""
        for command in commands:
            with self.subTest(command):
                done = self.inside(command, "--quiet", *flags, **options)
                self.assertNotIn(done.returncode, (0, 125), done.stderr)
                self.assertRegex(done.stderr, "Read-only|not permitted|Permission denied|busy|"
                                              "cross-device|No such|refused|unreachable")

    def start(self, command, *flags, **options):
        process = subprocess.Popen(self.words(command, flags), env=self.machine.env, text=True,
                                   cwd=self.workspace, stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def report(self):
        return json.loads(self.report_path.read_text())

    def probe(self):
        return json.loads(self.machine.run(*self.polrun("--probe"), check=True).stdout)

    def git(self, *words, **options):
        return self.machine.run("git", "-c", "user.name=T", "-c", "user.email=t@example.org",
                                *words, check=True, **options).stdout

    def commit(self, *names):
        self.git("add", "-f", *names)
        self.git("commit", "-qm", "commit")

    def listen(self, address):
        """A unix socket outside the sandbox. Returns the command that connects to it."""
        server = socket.socket(socket.AF_UNIX)
        self.addCleanup(server.close)
        server.bind(str(address))
        server.listen()
        return connect(address)


def connect(address):
    return python(f"import socket; socket.socket(socket.AF_UNIX).connect({str(address)!r})")
