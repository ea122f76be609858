"""What a launch leaves to a container's first process, which may never reap it."""

import json
import subprocess
import sys

from tests.support.harness import BUILD
from tests.support.walls import PolrunTest

NO_WALLS = (BUILD / "tests/tools/older_kernel", "no-namespaces", "--")

# Runs its words, and prints their status and the processes that it inherited, dead or alive.
FIRST_PROCESS = """
import ctypes, json, os, pathlib, subprocess, sys
PR_SET_CHILD_SUBREAPER = 36
assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                      timeout=60)
left = pathlib.Path("/proc/thread-self/children").read_text().split()
for each in map(int, left):
    os.kill(each, 9)
    os.waitpid(each, 0)
print(json.dumps([done.returncode, len(left)]))
"""


class Orphans(PolrunTest):
    def status_and_orphans(self, *words):
        done = self.machine.run(sys.executable, "-c", FIRST_PROCESS, *words,
                                stdin=subprocess.DEVNULL)
        self.assertEqual(done.returncode, 0, done.stderr)
        return tuple(json.loads(done.stdout))

    def test_polrun_leaves_none_unless_told_not_to_wait(self):
        self.assertEqual(self.status_and_orphans("polrun", "-c", "sleep 600 & exit 3"), (3, 0))
        self.assertEqual(
            self.status_and_orphans("polrun", "--no-wait", "-c", "sleep 600 & exit 3"), (3, 1))
        self.assertEqual(
            self.status_and_orphans("polrun", "--no-wait", "-p", "/none", "--", "true"), (125, 0))

    def test_cmdcheck_run_leaves_none(self):
        for command, status in (("ls", 0), ("ls none", 2), ("sleep 600 &", 0), ("perl -e 1", 0)):
            with self.subTest(command):
                self.assertEqual(
                    self.status_and_orphans("cmdcheck", "run", "--mode", "auto", "-c", command),
                    (status, 0))

    def test_nor_waits_for_a_child_that_it_started_with(self):
        for lesser in ((), NO_WALLS):
            with self.subTest(lesser):
                self.assertEqual(self.status_and_orphans(
                    *lesser, "sh", "-c", "sleep 600 & exec cmdcheck run -c ls"), (0, 1))

    def test_nor_for_a_command_whose_keeper_was_killed(self):
        self.write("../.config/cmdcheck/policy.yaml", "sandbox: {allowDegraded: true}")
        script = """cmdcheck run -c 'echo >started; sleep 600' &
            until [ -e started ]; do sleep 0.01; done
            child() { tr -d ' ' </proc/$1/task/$1/children; }
            kill -9 $(child $(child $!)); wait $!"""
        self.assertEqual(self.status_and_orphans(*NO_WALLS, "sh", "-c", script), (125, 1))

    def test_nor_for_a_job_that_runs_without_walls(self):
        job = ("cmdcheck", "run", "-c", "sleep 600 &")
        self.assertEqual(self.status_and_orphans(*NO_WALLS, *job), (0, 1))
        self.write("../.config/cmdcheck/policy.yaml", "sandbox: {enabled: false}")
        self.assertEqual(self.status_and_orphans(*job), (0, 1))
