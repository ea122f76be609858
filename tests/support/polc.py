"""What the tests of polc share."""

import sys
import unittest

from tests.support.harness import MachineTest

OWN_NETWORK = ("unshare", "--map-current-user", "--net")
needs_seccomp = unittest.skipUnless(sys.platform == "linux", "seccomp exists only on Linux")


class PolcTest(MachineTest):
    def polc(self, *words, status=0, **options):
        # `why connect` looks names up, and no test may ask a real resolver.
        alone = OWN_NETWORK if "connect" in " ".join(map(str, words[:2])) else ()
        if alone and (sys.platform != "linux" or self.machine.run(*alone, "true").returncode):
            self.skipTest("this machine gives no network namespace")
        done = self.machine.run(*alone, "polc", *words, **options)
        self.assertEqual(done.returncode, status, f"{done.stdout}{done.stderr}")
        return done
