"""The cap on processes that applies when the policy sets none."""

import resource

from tests.support.walls import PolrunTest


class DefaultLimit(PolrunTest):
    def test_it_is_on_until_the_policy_lifts_it(self):
        outside = resource.getrlimit(resource.RLIMIT_NPROC)[1]
        if 0 <= outside <= 16385:
            self.skipTest("this user's own limit is lower")
        self.assertEqual(self.output("ulimit -Hu"), "16385\n")  # the keeper is one more
        self.assertTrue(self.report()["enforced"]["processLimit"])
        self.policy(limits={"processes": "none"})
        self.assertEqual(self.output("ulimit -Hu"), f"{'unlimited' if outside < 0 else outside}\n")
