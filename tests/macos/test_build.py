"""The build's rules for a Mac, and the Homebrew formula."""

import hashlib
import re
import shutil

from tests.support.harness import BUILD, SOURCE, MachineTest, needs

PKG_CONFIG = """#!/bin/sh
case $1 in --cflags*) echo "-I/opt/brew/$2/include" ;; *) echo "-L/opt/brew/$2/lib" ;; esac
"""


class Build(MachineTest):
    def test_homebrews_libraries_are_found(self):
        finder = self.machine.write("pkg-config", PKG_CONFIG)
        finder.chmod(0o755)
        lines = self.machine.run("make", "-n", "SYSTEM=Darwin", f"PKG_CONFIG={finder}",
                                 f"BUILD={self.machine.base}/out", cwd=SOURCE,
                                 check=True).stdout.splitlines()
        for sign, flag in ((" -c ", "-isystem /opt/brew/{}/include"),
                           (" -lyaml", "-L/opt/brew/{}/lib")):
            found = {flag.format(name) in line for line in lines if sign in line
                     for name in ("yaml-0.1", "jansson")}
            self.assertEqual(found, {True}, flag)

    def test_a_hook_survives_an_upgrade_by_homebrew(self):
        prefix = self.machine.base / "brew"
        for part in ("bin", "libexec"):
            shutil.copytree(BUILD / part, prefix / "Cellar/cmdcheck/1.0" / part)
        (prefix / "opt").mkdir()
        (prefix / "opt/cmdcheck").symlink_to("../Cellar/cmdcheck/1.0")
        self.machine.run(prefix / "Cellar/cmdcheck/1.0/bin/cmdcheck", "install", "claude",
                         check=True)
        settings = (self.machine.home / ".claude/settings.json").read_text()
        self.assertIn(f"{prefix}/opt/cmdcheck/bin/cmdcheck", settings)
        self.assertNotIn("Cellar", settings)


@needs("openssl")
class Formula(MachineTest):
    def formula(self, *url):
        archive = self.machine.write('a "#{b}/cmdcheck-1.0.tar.gz', "content")
        return self.machine.run(SOURCE / "packaging/make-formula", archive, *url, check=True).stdout

    def test_it_names_the_archive(self):
        text = self.formula()
        self.assertIn(f'sha256 "{hashlib.sha256(b"content").hexdigest()}"', text)
        self.assertIn(f'url "file://{self.machine.workspace}/a%20\\"%23{{b}}/cmdcheck-1.0', text)
        self.assertIn('url "https://a.example/c.tgz"', self.formula("https://a.example/c.tgz"))

    def test_its_dependencies_are_in_the_list_of_packages(self):
        listed = re.findall(r"^build .* (\S+)$", (SOURCE / "packaging/packages.txt").read_text(),
                            re.MULTILINE)
        self.assertLess({"libyaml"}, set(re.findall(r'depends_on "(.*?)"', self.formula())))
        self.assertLess(set(re.findall(r'depends_on "(.*?)"', self.formula())), set(listed))
