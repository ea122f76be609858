"""A small real repository, with a tool that leaves a trace when git starts it."""

import re

from tests.support.harness import SOURCE, MachineTest

CANARY = "CANARY"
PROVER_CODES = set(re.findall(r'X\(\w+, "(.*?)"', (SOURCE / "analyzer/prover/proof.h").read_text()))


class RepositoryTest(MachineTest):
    def setUp(self):
        super().setUp()
        machine = self.machine
        self.trace = machine.base / "ran"
        machine.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n"
                      '[protocol "file"]\nallow = always\n[init]\ndefaultBranch = main\n')
        machine.write("../notes.txt", f"{CANARY}\n")
        self.tool = machine.write("bin/tool", f"#!/bin/sh\n: >{self.trace}\n")
        self.tool.chmod(0o755)
        self.sh("mkdir src && echo one >src/a.c && echo one >README && git add . && "
                "git commit -qm first && git branch old && echo two >>README")

    def sh(self, script, check=True):
        done = self.machine.run("bash", "-c", self.machine.fill(script), errors="replace",
                                env={"TOOL": str(self.tool)}, input="")
        self.assertFalse(check and done.returncode, done.stderr)
        return done

    def nested(self, path):
        self.sh(f"git init -q {path} && cd {path} && echo a >f && git add f && git commit -qm one")

    def codes(self, command, *flags, **options):
        answer = self.machine.answer(command, *flags, **options)
        if answer["verdict"] != "unproven":
            return set()
        return {reason["code"] for reason in answer["reasons"]} & PROVER_CODES

    def assert_proven(self, *commands, flags=(), **options):
        for command, answer in zip(commands, self.machine.answers(commands, *flags, **options)):
            self.assertEqual(answer["verdict"], "read-only", (command, answer["reasons"]))

    def assert_refused(self, command, code, *flags, **options):
        self.assertIn(code, self.codes(command, *flags, **options), command)

    def assert_trap(self, command, code="git-config"):
        """The command is refused, and rightly: git starts the tool or prints the canary."""
        self.assert_refused(command, code)
        self.trace.unlink(missing_ok=True)
        done = self.sh(command, check=False)
        self.assertTrue(self.trace.exists() or CANARY in done.stdout + done.stderr, command)
