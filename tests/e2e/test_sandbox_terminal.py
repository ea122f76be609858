"""polrun on a terminal, started by an interactive shell as a person would start it."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import termios
from pathlib import Path

from tests.support.island import PATIENCE, wait_until
from tests.support.walls import PolrunTest, leftovers, python

INTERRUPT, SUSPEND = "\x03", "\x1a"
READY = "echo re''ady"


class Terminal(PolrunTest):
    def setUp(self):
        super().setUp()
        self.shell, self.terminal = pty.fork()
        if self.shell == 0:
            os.chdir(self.workspace)
            os.execvpe("bash", ["bash", "--norc", "--noediting", "-i"],
                       {**self.machine.env, "PS1": "outer$ ", "HISTFILE": ""})
        self.addCleanup(os.waitpid, self.shell, 0)
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(os.kill, self.shell, signal.SIGKILL)
        self.unread = ""
        self.expect(r"outer\$")

    def expect(self, pattern):
        while not (match := re.search(pattern, self.unread)):
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE)[0],
                            f"no {pattern} in {self.unread!r}")
            self.unread += os.read(self.terminal, 4096).decode()
        self.unread = self.unread[match.end():]
        return match

    def type(self, text, then):
        os.write(self.terminal, text.encode())
        return self.expect(then)

    def status(self):
        return int(self.type("echo status=$?\n", r"status=(\d+)\s+outer\$")[1])

    def await_program(self, name):
        wait_until(lambda: name in leftovers(self.machine).values())

    def await_foreground(self, name):
        def is_there():
            leader = os.tcgetpgrp(self.terminal)
            status = Path(f"/proc/{leader}/stat").read_text()
            return leader != self.shell and status.split()[1:3] == [f"({name})", "S"]

        wait_until(is_there)

    def test_the_command_has_the_terminal_and_gives_it_back(self):
        self.type(f"polrun -c \"tty; {READY}; read a < /dev/tty; echo got-\\$a > /dev/stderr\"\n",
                  r"/dev/console\s+ready")
        self.type("word\n", r"got-word\s+outer\$")
        self.assertEqual(self.status(), 0)

    def test_it_comes_back_even_from_the_keeper(self):
        self.write("give.sh", "polrun -- " + python("import os; os.tcsetpgrp(0, os.getppid())") +
                   "\necho ready; read line; echo got-$line")
        self.type("sh give.sh\n", "ready")
        self.assertEqual(self.type("word\n", "got-word|Stopped")[0], "got-word")

    def test_resizing(self):
        self.write("size.sh", "trap 'stty size; exit' WINCH; echo ready; while sleep 1; do :; done")
        self.type("polrun -- sh size.sh\n", "ready")
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("4H", 33, 111, 0, 0))
        self.expect("33 111")

    def test_nothing_can_be_typed_into_it(self):
        self.write("type.sh",
                   python("import fcntl, termios; fcntl.ioctl(0, termios.TIOCSTI, b' ')"))
        self.type("polrun -- sh type.sh\n", "PermissionError")

    def test_ctrl_c_ends_the_command_and_the_script_around_it(self):
        self.interrupt_script("polrun")

    def test_also_through_cmdcheck_run(self):
        self.interrupt_script("cmdcheck run")

    def interrupt_script(self, launcher):
        self.write("script.sh", f'{launcher} -c "{READY}; sleep 600"; touch went-on')
        self.type("bash script.sh\n", "ready")
        self.await_program("sleep")
        # polrun's listener for keys joins the command's group a moment after its start.
        wait_until(lambda: any(name == "polrun" and
                               os.getpgid(int(process)) == os.tcgetpgrp(self.terminal)
                               for process, name in leftovers(self.machine).items()))
        self.type(INTERRUPT, r"outer\$")
        self.assertEqual((self.status(), (self.workspace / "went-on").exists()), (130, False))

    def test_a_command_cant_fake_ctrl_c(self):
        self.write("script.sh", "polrun -c 'kill -INT 0'; echo went-on-$?")
        self.type("sh script.sh\n", "went-on-130")

    def test_ctrl_z_and_fg(self):
        self.type(f"polrun -c \"{READY}; read a; echo got-\\$a\"\n", "ready")
        for _ in range(2):
            self.type(SUSPEND, r"Stopped[^$]*\$a\"\s+outer\$")
            self.type("fg\n", "polrun -c")
            self.await_foreground("bash")
        self.type("word\n", r"got-word\s+outer\$")

    def test_a_background_job_stops_for_input(self):
        self.type("set -b; polrun -c 'read a; echo got-$a' &\n", "Stopped")
        self.type("fg\nword\n", "got-word")

    def test_a_time_out_holds_while_stopped(self):
        self.type(f"polrun --timeout 2 -c \"{READY}; sleep 600\"\n", "ready")
        self.await_program("sleep")
        self.type(SUSPEND, "Stopped")
        wait_until(lambda: "sleep" not in leftovers(self.machine).values())
        self.type("fg\n", r"timed out[^$]*outer\$")
        self.assertEqual(self.status(), 124)

    def test_a_reader_down_the_pipeline_keeps_the_terminal(self):
        self.type(f"polrun -c \"{READY}; sleep 600\" | "
                  "{ head -1; read a < /dev/tty; echo got-$a; }\n", "ready")
        self.type("word\n", "got-word")
        self.type(INTERRUPT, r"outer\$")

    def test_shells_inside_have_job_control(self):
        for shell in ("dash", "bash --norc --noediting"):
            with self.subTest(shell):
                self.type(f"polrun --env 'PS1=inner% ' -- {shell} -i\n", r"\ninner% ")
                os.write(self.terminal, b"sleep 600\n")
                self.await_program("sleep")
                self.type(SUSPEND, r"Stopped[^%]*inner% ")
                self.type("fg\n", "sleep 600")
                self.await_foreground("sleep")
                self.type(INTERRUPT, "inner% ")
                self.type("exit 3\n", r"outer\$")
                self.assertEqual(self.status(), 3)

    def test_new_terminals_can_be_made_inside(self):
        self.assertEqual(self.output(python("import os; print(os.ttyname(os.openpty()[1]))")),
                         "/dev/pts/0\n")
