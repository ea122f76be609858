"""The C library of cmdcheck and polrun, with what base/musl adds to it."""

import signal
import sys
import unittest

from tests.support.harness import BUILD, SANITIZED, MachineTest


@unittest.skipIf(SANITIZED or sys.platform != "linux", "needs a static link")
class Libc(MachineTest):
    def statuses(self, *trials):
        return [self.machine.run(BUILD / "tests/tools/static-libc", trial).returncode
                for trial in trials]

    def test_it_copies_allocates_and_prints(self):
        self.assertEqual(self.statuses("copies", "allocates", "prints"), [0, 0, 0])

    def test_freed_memory_serves_pieces_of_another_size(self):
        self.assertEqual(self.statuses("gives-back"), [0])

    def test_a_fault_ends_the_program(self):
        self.assertEqual(self.statuses("frees-twice", "prints-too-much", "writes-a-table"),
                         [-signal.SIGABRT, -signal.SIGABRT, -signal.SIGSEGV])
