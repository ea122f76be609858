"""Runs runtime/darwin/ on Linux, with a stand-in for Seatbelt, and asks the profile it wrote."""

import json
import os
import sys
import unittest
from pathlib import Path

from tests.support.harness import BUILD, MachineTest
from tests.support.seatbelt import Profile

POLRUN = BUILD / "tests/polrun-unconfined"


@unittest.skipUnless(sys.platform == "linux", "the stand-in for Seatbelt is built on Linux")
class LauncherTest(MachineTest):
    def setUp(self):
        super().setUp()
        self.temp = self.machine.base / "temp"
        self.temp.mkdir()
        self.copy = self.machine.base / "profile"
        self.machine.env.update(USER_TEMP=str(self.temp), PROFILE_COPY=str(self.copy))

    def use(self, sandbox):
        self.machine.write("../.config/cmdcheck/policy.yaml", json.dumps({"sandbox": sandbox}))
        self.machine.run("polc", "build", check=True)

    def git(self, *words):
        self.machine.run("git", "-c", "user.name=a", "-c", "user.email=a@a.example", *words,
                         check=True)

    def profile(self, *flags, **options):
        done = self.machine.run(POLRUN, *flags, "--", "true", **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        profile = Profile.from_copy(self.copy)
        self.parameters = profile.parameters
        return profile

    def require(self, profile, cases):
        """Each answer is r, w and m, for whether the path can be read, written and moved."""
        def answer(name):
            path = Path(os.path.normpath(self.machine.workspace / name))
            kind = "DIRECTORY" if path.is_dir() else "REGULAR-FILE"
            return "".join(letter for letter, operation in (
                ("r", "file-read-data"), ("w", "file-write-data"), ("m", "file-write-unlink"))
                if profile.allows(operation, str(path), vnode_type=kind))

        self.assertEqual({name: answer(name) for name in cases}, cases)

    def variables(self, *flags, **options):
        done = self.machine.run(POLRUN, *flags, "--", "env", "-0", check=True, **options)
        return dict(entry.split("=", 1) for entry in done.stdout.split("\0") if entry)
