"""A check does a bounded amount of work, and past it still sees what deny rules need."""

from tests.support.harness import MachineTest, needs

TANGLES = ("find . -inum 5 -exec mv {} new.dir \\;",
           "find . -type d ! -iname '*.*' | while read d; do mv $d/* .; done",
           "find . -type f -exec gzip {} +", "find -type f | xargs -I {} mv {} {}.txt")


class Work(MachineTest):
    fixture = True

    def test_changes_are_not_followed_once_no_proof_is_left(self):
        for answer in self.machine.answers(TANGLES):
            self.assertEqual(answer["verdict"], "unproven")
            self.assertLess(len(answer["effects"]), 5000, answer["command"])

    def test_deny_rules_hold_past_the_limit(self):
        self.machine.write("../.config/cmdcheck/policy.yaml", "mode: auto\npermissions:\n"
                           "  deny: [Bash(git push *), Read(~/notes.txt), Edit(~/proj-old/**)]")
        commands = [f"{tangle}; {rest}" for tangle in TANGLES
                    for rest in ("git push origin", "cat ~/notes.txt", "rm ~/proj-old/old.txt")]
        for answer in self.machine.answers(commands):
            self.assertEqual(answer["decision"], "deny", answer["command"])

    @needs("strace")
    def test_folders_cost_more_than_names(self):
        for number in range(6000):
            (self.machine.workspace / f"wide/modules/{number}").mkdir(parents=True)

        def opened(command):
            done = self.machine.run("strace", "-e", "trace=openat", "cmdcheck", "-c", command,
                                    env={"ASAN_OPTIONS": "detect_leaks=0"})
            return done.stderr.count("O_DIRECTORY")

        for command in ("grep -r x wide", "rm -r wide", "ls wide/*/*/*", "rg x wide"):
            self.assertEqual(self.machine.answer(command)["verdict"], "unproven", command)
            self.assertIn(opened(command), range(1000, 4500), command)
        self.machine.write(".gitignore", "modules/\n")
        self.assertEqual(self.machine.answer("rg x wide")["verdict"], "read-only")
        self.assertLess(opened("rg x wide"), 20)
