"""Runs in a virtual machine, as root: the .deb with a real AppArmor, and the sysctls' remedies."""

import json
import re
import subprocess
import unittest
from pathlib import Path

PROFILE = Path("/etc/apparmor.d/polrun")
INSTALL = "dpkg --install /mnt/cmdcheck.deb"


def shell(command, **options):
    done = subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, **options)
    assert done.returncode == 0, f"{command}: {done.stdout}"
    return done.stdout


def as_user(command):
    return shell(f"mkdir -p ~/project && cd ~/project && {command}", user="user", group="user")


def loaded():
    return Path("/sys/kernel/security/apparmor/profiles").read_text()


class Package(unittest.TestCase):
    def setUp(self):
        self.assertTrue(Path("/mnt/modules").exists(), "this is for the machines of make test-vm")
        self.addCleanup(shell, f"dpkg --purge cmdcheck; rm -f {PROFILE}")

    def test_the_profile_comes_and_goes_with_the_package(self):
        for _ in ("install", "upgrade"):
            shell(INSTALL)
            self.assertEqual(loaded(), "polrun (unconfined)\n")
        self.assertIn("polrun", as_user("polrun -- cat /proc/self/attr/current"))
        as_user("polrun --self-test")
        shell("dpkg --remove cmdcheck")
        self.assertEqual((loaded(), PROFILE.exists()), ("", False))

    def test_a_profile_that_the_administrator_wrote_stays(self):
        own = "profile polrun /opt/bin/polrun flags=(unconfined) {}\n"
        PROFILE.write_text(own)
        shell(f"{INSTALL} && dpkg --purge cmdcheck")
        self.assertEqual((loaded(), PROFILE.read_text()), ("polrun (unconfined)\n", own))
        shell(f"apparmor_parser --remove {PROFILE}")

    def test_a_newer_apparmor_has_the_profile_written_again(self):
        """This parser rejects the newer rules, which must neither fail dpkg nor reach the file."""
        shell(INSTALL)
        before = PROFILE.read_text()
        self.addCleanup(shell, "dpkg --purge newer")
        said = shell("""mkdir -p /tmp/newer/DEBIAN /tmp/newer/etc/apparmor.d/abi && cd /tmp &&
            cp /etc/apparmor.d/abi/3.0 newer/etc/apparmor.d/abi/4.0 &&
            printf 'Package: newer\\nVersion: 4\\nArchitecture: all\\n' >newer/DEBIAN/control &&
            dpkg-deb --build newer && dpkg --install newer.deb""")
        self.assertRegex(said, "(?s)triggers for cmdcheck.*parser error.*could not be loaded")
        self.assertEqual(PROFILE.read_text(), before)


class Remedies(unittest.TestCase):
    def test_the_command_that_doctor_prints_mends_the_machine(self):
        self.assertTrue(Path("/mnt/modules").exists(), "this is for the machines of make test-vm")

        def sandbox():
            return json.loads(as_user("/mnt/build/bin/cmdcheck doctor --json"))["sandbox"]

        for setting in ("kernel.unprivileged_userns_clone", "user.max_user_namespaces"):
            with self.subTest(setting):
                shell(f"sysctl {setting}=0")
                broken = sandbox()
                self.assertFalse(broken["usable"])
                self.assertIn(".env", broken["givesUp"][0]["message"])
                shell(re.search("`(.*)`", broken["fix"])[1].replace("sudo ", ""))
                self.assertTrue(sandbox()["inUse"])
                self.assertIn(setting, Path("/etc/sysctl.d/99-user-namespaces.conf").read_text())
