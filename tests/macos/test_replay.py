"""The replay notices a profile that is stricter than Linux, or looser."""

import os
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from tests.macos import replay
from tests.support.harness import BUILD, SANITIZED, SOURCE

CHAT = """\
$ sh try.sh; true
-- ~/.history --
-- ~/notes/a --
-- try.sh --
mkdir out && cd out && mkdir deep && mv deep moved
cat ~/.history
touch ~/notes/a ../.git/config
"""
# It stands for a launcher that has drifted, by adding rules to the profile.
DRIFTED = """#!/bin/sh
"$0.real" "$@" && sed -zi '1s|$|(deny file-write* (subpath "/home/dev/proj/out/moved"))\\
(allow file-read* file-write* (literal "/home/dev/.history") (subpath "/home/dev/notes"))|' \\
"$PROFILE_COPY"
"""


@unittest.skipIf(SANITIZED, "it tests the replay's Python")
class Replay(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp(dir=os.environ["TEST_SCRATCH"]))
        self.build = replay.with_traced_polrun(BUILD, self.scratch)
        (self.scratch / "made-up.chat").write_text(CHAT)

    def replay(self):
        return replay.replay(self.scratch / "made-up.chat", SOURCE, self.build,
                             self.scratch / "none", self.scratch)

    def test_the_platforms_agree(self):
        counts, differences = self.replay()
        self.assertEqual(differences, [])
        self.assertGreaterEqual(counts["refused"], 3)

    def test_a_drift_either_way_fails(self):
        launcher = self.build / "tests/polrun-unconfined"
        launcher.rename(f"{launcher}.real")
        launcher.write_text(DRIFTED)
        launcher.chmod(0o755)
        counts, differences = self.replay()
        self.assertEqual({(each.side, each.path) for each in differences}, {
            ("stricter", "/home/dev/proj/out/moved"), ("looser", "/home/dev/.history"),
            ("looser", "/home/dev/notes/a")})
        self.assertEqual(len(replay.faults_of(counts, differences)), len(differences))

    def test_an_empty_trace_fails(self):
        self.assertEqual(replay.faults_of(Counter(), []), ["no access was traced"])
