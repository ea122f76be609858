"""The machine's managed layer, under a private /etc and read by an ordinary user."""

import json
import os
import subprocess
import sys
import unittest

from tests.support.harness import MachineTest

AS_USER = "setpriv --reuid=1 --regid=1 --clear-groups"


def can_mount():
    return (sys.platform == "linux" and os.geteuid() == 0 and
            subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode == 0)


@unittest.skipUnless(can_mount(), "needs root and a mount namespace")
class ManagedLayer(MachineTest):
    def show(self, setup, flags="", inside=""):
        script = f"""
            mount -t tmpfs none /mnt
            cp "$(command -v polc)" ./*.yaml /mnt 2>/dev/null || true
            cp /etc/ld.so.cache /mnt
            mount -t tmpfs -o mode=755 none /etc
            cp /mnt/ld.so.cache /etc
            mkdir -p /etc/cmdcheck/policy.d && cd /etc/cmdcheck
            echo '{{mode: auto, locked: [audit]}}' > policy.yaml
            {setup}
            cd /mnt && HOME=/mnt {AS_USER} {inside} ./polc show --json {flags}
        """
        return self.machine.run("unshare", "-m", "sh", "-ec", script, umask=0o022)

    def test_fragments_tighten_and_no_flag_loosens(self):
        self.machine.write("flag.yaml", "{mode: full, audit: {keepCommands: false}}").chmod(0o644)
        done = self.show("echo 'mode: smart' > policy.d/10.yaml; echo junk > policy.d/README;"
                         "echo 'mode: auto' > policy.d/20.yml", "--managed flag.yaml")
        origins = json.loads(done.stdout)["origins"]
        self.assertEqual(origins["mode"]["source"], "/etc/cmdcheck/policy.d/10.yaml:1")
        self.assertTrue(origins["audit.keepCommands"]["value"])

    def test_what_a_user_could_have_written_is_an_error(self):
        for setup, cause in (("chown 1 policy.yaml", "owned by root"),
                             ("chown 65534 policy.yaml", "owned by root"),
                             ("chown 2 .", "owned by root"),
                             ("chmod g+w policy.yaml", "root alone"),
                             ("chmod o+w policy.d", "root alone"),
                             ("chmod 600 policy.yaml", "Permission denied"),
                             ("chmod 700 policy.d", "Permission denied"),
                             ("ln -s gone policy.d/a.yaml", "No such file")):
            with self.subTest(setup):
                done = self.show(setup)
                self.assertEqual(done.returncode, 65, done.stderr)
                self.assertIn(cause, done.stderr)

    def test_inside_a_user_namespace(self):
        if subprocess.run([*AS_USER.split(), "unshare", "-c", "true"]).returncode:
            self.skipTest("no user namespaces")
        done = self.show("", inside="unshare -c")
        self.assertEqual(json.loads(done.stdout)["policy"]["mode"], "auto")
        self.assertEqual(self.show("chown 1 policy.yaml", inside="unshare -c").returncode, 65)
