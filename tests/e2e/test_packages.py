"""Builds a clone of a local git URL, installs it in each way, and uses it with the clone gone."""

import os
import shutil
import tarfile
import unittest

from tests.support.harness import SANITIZED, SOURCE, Machine, needs
from tests.support.hosts import sandbox_works

PACKS = all(map(shutil.which, ("dpkg", "dpkg-shlibdeps")))


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


@unittest.skipIf(SANITIZED, "it makes a build of its own, the same as in the plain run")
@needs("make", "cc", "re2c", "lemon")
class PackagesTest(unittest.TestCase):
    @classmethod
    def run_ok(cls, *command, **options):
        done = cls.machine.run(*command, timeout=1100, **options)
        assert done.returncode == 0, (command, done.stdout, done.stderr)
        return done.stdout

    @classmethod
    def setUpClass(cls):
        cls.machine = Machine()
        cls.addClassCleanup(cls.machine.remove)
        cls.machine.env["PATH"] = os.environ["PATH"] + ":/usr/sbin:/sbin"
        base = cls.base = cls.machine.base
        origin, clone = base / "origin", base / "clone"
        # The tests may run from a copy without .git.
        shutil.copytree(SOURCE, origin, symlinks=True, ignore=lambda at, names: (
            {".git", "build"} if at == str(SOURCE) else ()))
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
            cls.run_ok("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", *words,
                       cwd=origin)
        cls.run_ok("git", "clone", "-q", origin.as_uri(), clone)
        cls.tracked = cls.run_ok("git", "ls-files", "-z", cwd=clone).split("\0")[:-1]

        def make(*words):
            return cls.run_ok("make", "-s", "-j2", "CFLAGS=-O0", *words, cwd=clone, umask=0o077)

        cls.prefix = base / "it's a prefix"
        make("install", f"PREFIX={cls.prefix}")
        make("install", f"DESTDIR={base}/staged", "PREFIX=/opt/x")
        cls.staged = files_in(base / "staged/opt/x")
        cls.machine.write(base / "staged/opt/x/share/cmdcheck/policies/mine.yaml", "")
        cls.relative = cls.machine.run("make", "uninstall", "PREFIX=~/x", cwd=clone)
        cls.archive = shutil.move(clone / make("dist").strip(), base)
        cls.package = shutil.move(clone / make("deb").strip(), base) if PACKS else None
        cls.changes = cls.run_ok("git", "status", "--porcelain", cwd=clone)
        make("clean")
        make("uninstall", f"DESTDIR={base}/staged", "PREFIX=/opt/x")
        shutil.rmtree(origin)
        shutil.rmtree(clone)

    def check_compile_and_launch(self, prefix):
        def run(program, *words):
            return self.run_ok(prefix / "bin" / program, *words)

        policy = prefix / "share/cmdcheck/policies/simple-proofs.yaml"
        self.assertRegex(run("cmdcheck", "-c", "ls | wc"), "^allow")
        run("polc", "build", "--policy", policy, "-o", self.base / "bundle")
        if not sandbox_works():
            self.skipTest("no sandbox here to launch in")
        # That policy has a network, so the proxy must be found as well.
        self.assertRegex(run("polrun", "-p", self.base / "bundle", "-c",
                             "touch ../escaped 2>/dev/null || echo walls $https_proxy"),
                         r"^walls http://.+")
        self.assertEqual(run("cmdcheck", "run", "--policy", policy, "-c", "echo hi"), "hi\n")
        self.assertIn("the hook answers", run("cmdcheck", "install", "claude"))

    def test_from_the_clone(self):
        self.check_compile_and_launch(self.prefix)

    def test_the_installed_files(self):
        self.assertEqual(files_in(self.prefix), self.staged)
        self.assertLessEqual({"share/man/man1/polrun.1", "share/man/man5/cmdcheck-policy.5",
                              "share/bash-completion/completions/polc",
                              "share/zsh/site-functions/_cmdcheck"}, set(self.staged))
        self.assertEqual({path.stat().st_mode & 0o777 for path in self.prefix.rglob("*")},
                         {0o644, 0o755})
        self.assertEqual(self.changes, "")

    @needs("pkg-config")
    def test_a_host_links_with_the_installed_library(self):
        library = {name: str(self.prefix / folder) for name, folder in
                   (("PKG_CONFIG_PATH", "lib/pkgconfig"), ("LD_LIBRARY_PATH", "lib"))}
        flags = self.run_ok("pkg-config", "--cflags", "--libs", "cmdcheck", env=library)
        self.run_ok("sh", "-c", f'cc -o host "$0" {flags}',
                    self.prefix / "share/doc/cmdcheck/docs/examples/host.c")
        self.assertRegex(self.run_ok("./host", "ls", env=library),
                         r"\Aallow: ls\n  start polrun under the policy [0-9a-f]{8}\n\Z")

    def test_uninstall_leaves_only_what_is_not_its_own(self):
        self.assertEqual(files_in(self.base / "staged"),
                         ["opt/x/share/cmdcheck/policies/mine.yaml"])
        self.assertIn("must start with /", self.relative.stderr)

    def test_the_source_archive_holds_the_tracked_files(self):
        with tarfile.open(self.archive) as archive:
            names = [each.name.split("/", 1)[1] for each in archive if not each.isdir()]
        self.assertEqual(sorted(names), sorted(self.tracked))

    @unittest.skipUnless(PACKS, "not installed: dpkg-dev")
    def test_from_the_deb(self):
        root = self.base / "root"
        self.machine.write(root / "var/lib/dpkg/status", "")
        (root / "var/lib/dpkg/updates").mkdir()
        # The libraries that it depends on are the machine's, which this root knows nothing of.
        dpkg = ["dpkg", f"--root={root}", "--log=/dev/null", "--force-not-root", "--force-depends",
                "--force-script-chrootless"]
        self.run_ok(*dpkg, "--install", self.package)
        self.assertRegex(self.run_ok("dpkg-deb", "--field", self.package, "Depends"), "libseccomp2")
        self.assertEqual(self.run_ok(*dpkg, "--verify", "cmdcheck"), "")
        self.check_compile_and_launch(root / "usr")
        self.run_ok(*dpkg, "--purge", "cmdcheck")
        self.assertFalse((root / "usr").exists())
