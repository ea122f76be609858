"""What the tests of polc share."""

import sys
import unittest

from tests.support.harness import MachineTest

needs_seccomp = unittest.skipUnless(sys.platform == "linux", "seccomp exists only on Linux")


class PolcTest(MachineTest):
    def polc(self, *words, status=0, **options):
        done = self.machine.run("polc", *words, **options)
        self.assertEqual(done.returncode, status, f"{done.stdout}{done.stderr}")
        return done
