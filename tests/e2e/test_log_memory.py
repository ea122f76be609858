"""`log` and `replay` work in a fixed amount of memory, however long the log is."""

import json
import resource
import unittest

from tests.support.harness import SANITIZED, MachineTest

LIMIT = 40 << 20
COUNT = 20000  # more than `log` indexes in memory


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (LIMIT, LIMIT))
    resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))


def decision(number, **more):
    return json.dumps({"version": 1, "event": "decision", "id": f"{number:024x}", "time": "then",
                       "decision": "ask" if number % 2 else "allow", "command": f"echo {number}",
                       **{key: [] for key in "abcdefghijklmnop"}, **more}) + "\n"


def outcome(number):
    return json.dumps({"version": 1, "event": "outcome", "id": f"{number:024x}", "time": "later",
                       "outcome": "ran", "exit": number}) + "\n"


@unittest.skipIf(SANITIZED, "the sanitizers can't start under a memory limit")
class LongLogs(MachineTest):
    def limited(self, *words, **options):
        done = self.machine.run("cmdcheck", *words, "--json", preexec_fn=limit_memory, **options)
        self.assertEqual(done.returncode, 0, done.stderr[-500:])
        return [json.loads(line) for line in done.stdout.splitlines()]

    def assert_listed(self, numbers, *words, **options):
        self.assertTrue([(each["command"], each.get("exit"), each["time"])
                         for each in self.limited("log", *words, **options)] ==
                        [(f"echo {n}", n if n % 7 else None, "then") for n in numbers], words)

    def test_log_joins_outcomes_however_far_away(self):
        numbers = range(COUNT)
        parts = ["".join(map(decision, numbers)), "".join(outcome(n) for n in numbers if n % 7)]
        files = [self.machine.write(f"log{n}", "\ufeff" + part) for n, part in enumerate(parts)]
        self.assert_listed(numbers, *files)
        self.assert_listed(numbers[-20:], *files, "--last", 20, env={"TMPDIR": "/missing"})
        self.assert_listed(numbers[1::2][-9000:], *files, "--last", 9000, "--decision", "ask")
        self.assert_listed(numbers[-17000:], "-", "--last", 17000, input="".join(parts))

    def test_log_takes_more_files_than_it_may_open(self):
        numbers = [n for n in range(200) if n % 7]
        self.assert_listed(numbers, *(self.machine.write(f"log{n}", decision(n) + outcome(n))
                                      for n in numbers))

    def test_replay_of_many_workspaces_and_different_commands(self):
        lines = []
        for number in range(1500):
            workspace = self.machine.home / f"w{number}"
            workspace.mkdir()
            lines += [decision(number, workspace=str(workspace), cwd=str(workspace), command=each)
                      for each in ("make check", f"./tool{number}{'x' * 12000}")]
        report, = self.limited("replay", "-", "--mode", "smart", input="".join(lines))
        self.assertEqual((report["commands"], report["skipped"]), (3000, 0))
        self.assertEqual(report["rules"][0]["count"], 1500)
