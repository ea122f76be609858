"""libcmdcheck as a host sees it, and the examples of docs/examples."""

import re
import shutil
import sys
import unittest

from tests.support.harness import BUILD, COUNTS, SANITIZED, SOURCE, MachineTest, needs

COMMANDS = ["ls -la", "cat ~/.ssh/id_ed25519", "echo 'é\n'"]
EXPECTED = "allow: ls -la\nask: cat ~/.ssh/id_ed25519\nallow: echo 'é\n'\n"
EXAMPLES = SOURCE / "docs/examples"


class Examples(MachineTest):
    def check(self, *host, **options):
        done = self.machine.run(*host, *COMMANDS, **options)
        self.assertEqual((done.stdout, done.returncode), (EXPECTED, 0), done.stderr)

    def test_python(self):
        self.check(sys.executable, EXAMPLES / "host.py")

    @needs("node")
    def test_node(self):
        self.check("node", EXAMPLES / "host.mjs")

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
