"""Bundles from polc: the same bytes wherever they are built, and never half a file."""

import errno
import hashlib
import os
import shutil

from tests.support.harness import SOURCE, Machine, needs
from tests.support.polc import PolcTest

POLICY = (SOURCE / "tests/fixtures/v1/policy.yaml").read_text()


def is_whole(bundle):
    return hashlib.sha256(bundle[:-32]).digest() == bundle[-32:]


class Bundles(PolcTest):
    def test_another_user_folder_and_locale_give_the_same_bytes(self):
        other = Machine()
        self.addCleanup(other.remove)
        self.machine.write("org.yaml", POLICY)
        moved = other.write("deep/er/org.yaml", POLICY)
        os.utime(moved, (0, 0))
        (other.home / "Documents").symlink_to("proj")
        here = self.polc("build", "--managed", "org.yaml", "-o", "-", text=False).stdout
        there = other.run("polc", "build", "--managed", moved, "-o", "-", text=False, cwd="/",
                          umask=0o077, env={"LANG": "C", "TZ": "Asia/Baku", "MALLOC_PERTURB_": "77",
                                            "XDG_STATE_HOME": str(other.base)}).stdout
        self.assertTrue(is_whole(here))
        self.assertEqual(here, there)
        self.assertNotIn(bytes(self.machine.base), here)

    @needs("strace")
    def test_a_fault_at_any_step_leaves_the_old_file(self):
        if self.machine.run("strace", "-o", os.devnull, "true").returncode:
            self.skipTest("strace can't trace here")
        for call in ("write", "fchmod", "fsync", "/^rename"):
            for fault, status in (("error=ENOSPC", 74), ("signal=KILL", -9)):
                with self.subTest(call=call, fault=fault):
                    out = self.machine.write("out/bundle", "old")
                    done = self.machine.run(
                        "strace", "-o", os.devnull, "-e", f"inject={call}:{fault}:when=1", "polc",
                        "build", "-o", out, env={"ASAN_OPTIONS": "detect_leaks=0"})
                    self.assertEqual((done.returncode, out.read_text()), (status, "old"))
                    if status > 0:
                        self.assertEqual(list(out.parent.iterdir()), [out])
                    shutil.rmtree(out.parent)

    @needs("unshare", "mount")
    def test_a_full_disk(self):
        self.machine.write("disk/.keep", "")
        script = ("mount -t tmpfs -o size=16k none disk || exit 99; echo old > disk/bundle;"
                  "polc build -o disk/bundle; echo $?; ls -A disk; cat disk/bundle")
        done = self.machine.run("unshare", "-Urm", "sh", "-c", script)
        if done.returncode and not done.stdout:
            self.skipTest("a private tmpfs can't be mounted here")
        self.assertEqual(done.stdout.split(), ["74", "bundle", "old"])
        self.assertIn(os.strerror(errno.ENOSPC), done.stderr)

    def test_a_reader_of_the_old_file_is_undisturbed(self):
        out = self.machine.write("bundle", "old")
        (self.machine.workspace / "link").symlink_to("bundle")
        with out.open() as reader:
            self.polc("build", "-o", "link")
            self.assertEqual(reader.read(), "old")
        self.assertTrue(is_whole(out.read_bytes()))

    def test_the_current_bundle_is_private(self):
        self.polc("build", umask=0)
        current = self.machine.home / ".local/state/cmdcheck/current.bundle"
        self.assertEqual([path.stat().st_mode & 0o777 for path in (current, current.parent)],
                         [0o600, 0o700])


class Holds(PolcTest):
    def test_no_flag_of_polrun_goes_past_a_managed_layer(self):
        strict = "sandbox: {network: {mode: allowlist, strictAllowlist: true}}"
        for flag, held, free in (
                ("--git-commits", "sandbox: {filesystem: {git: read-only}}",
                 "sandbox: {filesystem: {git: commits}}"),
                ("--git-commits", "locked: [sandbox.filesystem]", "locked: [sandbox.network]"),
                ("--publish=5173", "sandbox: {network: {allowLocalBinding: false}}", None),
                ("--allow-domain=a.example", f"locked: [sandbox.network]\n{strict}", strict)):
            for text in filter(None, (held, free)):
                self.polc("build", "--managed", self.machine.write("org.yaml", text), "-o", "b")
                done = self.machine.run("polrun", "-p", "b", flag, "--", "true")
                self.assertEqual("the managed policy" in done.stderr, text == held,
                                 (text, done.stderr))
                if text == held:
                    self.assertEqual(done.returncode, 125)
