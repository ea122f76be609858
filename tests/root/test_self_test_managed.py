"""The self-test under a managed policy, in a private /etc."""

import unittest

from tests.root.test_managed_policy import AS_USER, can_mount
from tests.support.harness import MachineTest
from tests.support.hosts import sandbox_works


@unittest.skipUnless(can_mount() and sandbox_works(), "needs root, mounts and a sandbox")
class ManagedSelfTest(MachineTest):
    def test_a_grant_that_it_forbids_is_no_failure(self):
        done = self.machine.run("unshare", "-m", "sh", "-ec", f"""
            mount -t tmpfs none /mnt
            mkdir -p /mnt/upper/cmdcheck /mnt/work
            echo 'sandbox: {{filesystem: {{git: read-only}}}}' >/mnt/upper/cmdcheck/policy.yaml
            mount -t overlay -o lowerdir=/etc,upperdir=/mnt/upper,workdir=/mnt/work none /etc
            cd / && {AS_USER} polrun --self-test""", umask=0o022)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertRegex(done.stdout, r"\nskipped +git .*the managed policy rules")
