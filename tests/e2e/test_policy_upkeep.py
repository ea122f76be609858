"""A managed file that has lost its content, and a current bundle from before an upgrade."""

import hashlib
import sys

from tests.support.harness import SOURCE, MachineTest, needs
from tests.support.hosts import HookTest

EMPTY = ("", " \n\n", "# to do\n", "\ufeff# to do\r\n\r\n", "---\n# to do\n...\n")
COMPLAINT = "a managed layer is empty"
CHECKS = (("cmdcheck", "-c", "true"), ("polc", "check"), ("polc", "build"))


class EmptyManagedLayer(MachineTest):
    def test_named_by_a_flag(self):
        for text in EMPTY:
            file = self.machine.write("org.yaml", text)
            for words in CHECKS:
                with self.subTest(text=text, words=words):
                    done = self.machine.run(*words, "--managed", file)
                    self.assertNotEqual(done.returncode, 0)
                    self.assertIn(COMPLAINT, done.stdout + done.stderr)
            self.machine.run("polc", "check", "--policy", file, check=True)
        self.machine.run("polc", "check", "--managed",
                         self.machine.write("org.yaml", "version: 1\n"), check=True)

    @needs("unshare", "mount")
    def test_of_the_machine(self):
        def on_machine(*words):
            script = 'mount --bind "$0" /etc || exit 99; exec "$@"'
            return self.machine.run("unshare", "-Urm", "sh", "-c", script, etc, *words)

        etc = self.machine.base / "etc"
        names = [self.machine.write(etc / "cmdcheck" / name, "version: 1\n")
                 for name in ("policy.yaml", "policy.d/10-site.yaml")]
        if sys.platform != "linux" or on_machine("true").returncode:
            self.skipTest("no private /etc can be mounted here")
        self.assertEqual(on_machine("polc", "build", "-o", "good").returncode, 0)
        for file in names:
            for text in EMPTY:
                file.write_text(text)
                for words in (*CHECKS, ("polrun", "true"), ("polrun", "-p", "good", "true")):
                    with self.subTest(file=file.name, text=text, words=words):
                        done = on_machine(*words)
                        self.assertNotEqual(done.returncode, 0)
                        self.assertIn(COMPLAINT, done.stdout + done.stderr)
            file.write_text("version: 1\n")


class Upgrade(HookTest):
    def test_a_bundle_with_other_defaults_is_built_again(self):
        self.need_sandbox()
        current = self.machine.home / ".local/state/cmdcheck/current.bundle"
        self.machine.run("polc", "build", check=True)
        fresh = current.read_bytes()
        body = bytearray(fresh[:-32])
        body[body.index(0, 12) + 6] ^= 1  # the stamp follows the hash and five bytes
        current.write_bytes(body + hashlib.sha256(body).digest())
        self.assertIn("other defaults", self.machine.run("polrun", "true").stderr)
        for old in (current.read_bytes(),
                    (SOURCE / "tests/fixtures/v1/policy.bundle").read_bytes()):
            current.write_bytes(old)
            self.assertEqual(self.carry_out(self.ask("claude", "python3 -c pass")).returncode, 0)
            self.assertEqual(current.read_bytes(), fresh)
