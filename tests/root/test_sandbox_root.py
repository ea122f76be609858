"""What takes root to set up: polrun run by root, and root's files as an ordinary user sees them."""

import unittest

from tests.root.test_managed_policy import can_mount
from tests.support.harness import needs
from tests.support.walls import PolrunTest

# Not nobody, whom root's files seem to belong to inside a user namespace.
USER = 1


@unittest.skipUnless(can_mount(), "needs root and a mount namespace")
class Root(PolrunTest):
    def test_root_is_held_too(self):
        self.write("../.ssh/id", "hunter2")
        self.assertEqual(self.output("touch new; ls -A ~/.ssh; grep CapEff /proc/self/status"),
                         f"CapEff:\t{0:016}\n")
        self.refused("touch ../new", "touch .git/new", "mknod device c 1 3",
                     "echo name > /proc/self/comm")

    def test_the_default_process_limit_stops_no_command(self):
        self.output("true")
        self.assertFalse(self.report()["degraded"] or self.report()["enforced"]["processLimit"])

    def test_a_process_limit_that_cant_bind_is_refused(self):
        self.policy(limits={"processes": 5})
        done = self.inside("true")
        self.assertEqual(done.returncode, 125)
        self.assertIn("limits.processes", done.stderr)

    @needs("ssh")
    def test_ssh_takes_the_machines_settings(self):
        self.write("ssh/ssh_config", "Include /etc/ssh/ssh_config.d/*.conf\n").chmod(0o644)
        self.write("ssh/ssh_config.d/site.conf", "Port 2222\n").chmod(0o644)
        self.machine.base.chmod(0o755)
        self.machine.base.parent.chmod(0o755)
        self.around = ["unshare", "-m", "sh", "-ec", 'mount --bind ssh /etc/ssh; exec "$@"', "-",
                       "setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
        done = self.machine.run(*self.polrun("--network", "open", "-c", "ssh -G web.test"))
        self.assertIn("port 2222\n", done.stdout, done.stderr)
