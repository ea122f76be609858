"""libcmdcheck as a host sees it, and the examples of docs/examples."""

import re
import shutil
import socket
import subprocess
import sys
import time
import unittest
import urllib.request

from tests.support.harness import BUILD, COUNTS, SANITIZED, SOURCE, MachineTest, needs
from tests.support.terminal import require_sandbox

EXAMPLES = SOURCE / "docs/examples"


def fetch(port):
    """Waits for the server to start."""
    for _ in range(600):
        try:
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/page").read()
        except OSError:
            time.sleep(0.1)


class Hosts(MachineTest):
    def chat(self, *program):
        require_sandbox(self.machine)
        page = self.machine.write("site/page", "served")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        host = self.enterContext(subprocess.Popen(
            program, cwd=self.machine.workspace, env=self.machine.env, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        self.addCleanup(host.stdin.close)

        def say(text, until):
            print(text, file=host.stdin, flush=True)
            seen = ""
            while not re.search(r"^(answer\?|\[.*)\n\Z", seen, re.M):
                seen += host.stdout.readline() or self.fail(f"it ended after {seen!r}")
            self.assertIn(until, seen)

        say("cd site", "[ran, exit 0]")
        say("rm page ## Tidy up", "The agent says (not checked): Tidy up")
        say("never", "[declined, exit 1]")
        say("rm page", "| rm page")
        say("once", "[ran, exit 0]")
        self.assertFalse(page.exists())
        say("/undo\nls page", "[ran, exit 0]")
        self.assertEqual(page.read_text(), "served")
        say(f"/serve python3 -m http.server -b 127.0.0.1 {port}", "automatic in the sandbox")
        say("auto", "[ran, exit 0]")
        self.assertEqual(fetch(port), b"served")
        say("/ps", f"[running, ports [{port}]]")
        say("/stop\nperl -e 'exit 3'", "[ran, exit 3]")
        self.assertRaises(OSError, socket.create_connection, ("127.0.0.1", port))
        say("/serve sleep 600 # a comment must not swallow the &", "[ran, exit 0]")
        host.stdin.close()
        self.assertEqual(host.wait(120), 0)
        self.assertIn('"commands": []', self.machine.run("cmdcheck", "ps", "--json").stdout)

    def test_python(self):
        self.chat(sys.executable, EXAMPLES / "host.py")

    @needs("node")
    def test_node(self):
        self.chat("node", EXAMPLES / "host.mjs")


class ArgumentList(MachineTest):
    def test_polrun_refuses_it_under_another_bundle(self):
        require_sandbox(self.machine)
        strict = self.machine.write("../strict.yaml", "sandbox: {filesystem: {denyWrite: [/no]}}")
        answer = self.machine.answer("touch made", "--policy", strict)
        first, *rest = answer["profile"]["polrun"]
        self.assertIn(answer["policyHash"], self.machine.run("polc", "show", "--policy",
                                                             strict).stdout)
        done = self.machine.run(first, *rest)
        self.assertEqual((done.returncode, "another policy" in done.stderr), (125, True))
        self.assertFalse((self.machine.workspace / "made").exists())
        self.machine.run("polc", "build", "--policy", strict, "-o", "../right", check=True)
        self.machine.run(first, "-p", "../right", *rest, check=True)
        self.assertTrue((self.machine.workspace / "made").exists())


class Library(MachineTest):
    def check(self, host, **options):
        require_sandbox(self.machine)
        commands = ["echo 'é\n'", "frob build a", "frob build b", "make", "make"]
        done = self.machine.run(host, *commands, input="prefix chat", **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        start = f"  start polrun under the policy {self.machine.answer('ls')['policyHash'][:8]}\n"
        self.assertRegex(done.stdout,
                         f"^allow: echo 'é\n'\n{start}"
                         f"ask: frob build a\n  once +yes, once\n  exact .*\n  prefix .*\n{start}"
                         f"sandbox: frob build b\n{start}"
                         "(ask: make\n(  (once|exact|prefix) .*\n)+){2}$")

    def compile(self, *flags):
        prefix = self.machine.base / "prefix"
        (prefix / "include").mkdir(parents=True)
        shutil.copy(SOURCE / "cmdcheck/library/cmdcheck.h", prefix / "include")
        template = (SOURCE / "cmdcheck/library/cmdcheck.pc.in").read_text()
        for name, value in {"PREFIX": prefix, "LIBDIR": BUILD / "lib", "VERSION": 0}.items():
            template = template.replace(f"@{name}@", str(value))
        (prefix / "cmdcheck.pc").write_text(template)
        words = self.machine.run("pkg-config", *flags, "--cflags", "--libs", "cmdcheck", check=True,
                                 env={"PKG_CONFIG_PATH": str(prefix)}).stdout.split()
        done = self.machine.run("cc", "-std=c99", "-Wall", "-Werror", *flags, "-o", prefix / "host",
                                EXAMPLES / "host.c", *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return prefix / "host"

    @needs("cc", "pkg-config")
    @unittest.skipIf(SANITIZED, "an instrumented library needs an instrumented host")
    def test_c_with_the_shared_library(self):
        self.check(self.compile(), env={"LD_LIBRARY_PATH": str(BUILD / "lib")})

    @needs("cc", "pkg-config")
    @unittest.skipIf(SANITIZED or COUNTS or sys.platform != "linux", "needs a static link")
    def test_c_with_the_static_library(self):
        self.check(self.compile("--static"))

    @needs("nm")
    @unittest.skipIf(SANITIZED or COUNTS or sys.platform != "linux", "reads plain ELF symbols")
    def test_only_the_functions_of_the_header_are_exported(self):
        declared = set(re.findall(r"\b(cmdcheck_\w+)\(",
                                  (SOURCE / "cmdcheck/library/cmdcheck.h").read_text()))
        for flag, name in (("-D", "libcmdcheck.so"), ("-g", "libcmdcheck.a")):
            listing = self.machine.run("nm", flag, "--defined-only", BUILD / "lib" / name).stdout
            self.assertEqual(set(re.findall(r"^\w+ \w (\S+)$", listing, re.M)), declared, name)
