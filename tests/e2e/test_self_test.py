"""polrun --self-test passes where the walls hold, and fails where they don't."""

import getpass
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

from tests.support.harness import BIN, BUILD
from tests.support.walls import PolrunTest

SELF_TEST = BUILD / "libexec/cmdcheck/polrun-self-test"


def lines_of(report, verdict):
    return re.findall(rf"^{verdict} +(\w+) +(?:[\d.]+ +)?(.*)", report, re.M)


def subjects(report, verdict):
    return {subject for subject, _ in lines_of(report, verdict)}


class SelfTest(PolrunTest):
    def with_polrun(self, script):
        """The self-test's words for a polrun that is this script, but for its probe."""
        fake = self.write("../bin/polrun", f"""#!/bin/sh
            case "$*" in *--probe) exec {BIN}/polrun "$@" ;; esac
            {script}""")
        fake.chmod(0o755)
        (fake.parent / "polc").symlink_to(BIN / "polc")
        return SELF_TEST, fake

    def only_the_shells_tools(self):
        """A PATH without the compilers and interpreters, which take most of the time."""
        folder = self.machine.base / "tools"
        folder.mkdir()
        for name in "cat chmod grep ln ls mkdir mkfifo mv rm sleep tr yes".split():
            (folder / name).symlink_to(shutil.which(name))
        return {"PATH": str(folder)}

    def test_every_wall_holds_and_the_tools_work(self):
        self.write("../.config/cmdcheck/policy.yaml", "the user's policy has no say: [")
        done = self.machine.run("polrun", "--self-test")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        (self.home / ".config/cmdcheck/policy.yaml").unlink()
        self.assertLessEqual({*self.probe()["enforced"], "git", "python3", "cc", "mktemp", "proxy"},
                             subjects(done.stdout, "ok"), done.stdout)
        self.assertIn(os.uname().release, done.stdout)
        self.assertRegex(done.stdout, r"landlockAbi: \d+(?s:.*)\nok +git \d+\.\d+")
        self.assertEqual(os.listdir(self.workspace), [".git"])

    def test_every_trial_of_a_wall_fails_when_nothing_is_confined(self):
        words = self.with_polrun('while [ "$1" != -- ]; do shift; done; shift\n'
                                 'TMPDIR=$HOME/temp exec "$@"')
        done = self.machine.run(*words, env=self.only_the_shells_tools())
        self.assertEqual(done.returncode, 1, done.stdout)
        self.assertEqual(subjects(done.stdout, "ok"),
                         {"workspace", "ownSockets", "terminal", "proxy"})
        self.assertLessEqual(set(self.probe()["enforced"]), subjects(done.stdout, "FAILED"))
        self.assertIn(("node", "can start a process and watch a folder (not installed)"),
                      lines_of(done.stdout, "skipped"))

    def test_a_command_that_never_starts_proves_no_wall_and_errors_name_nobody(self):
        user, host = getpass.getuser(), socket.gethostname()
        words = self.with_polrun(
            f"""echo "{self.home}/Acme Deal/x: {user}@{host}: '/srv/Acme plans'"
            printf '%s\\n' "/usr/lib/libc.so in $PWD \033[2J"; exit 125""")
        done = self.machine.run(*words, env=self.only_the_shells_tools())
        self.assertEqual((done.returncode, subjects(done.stdout, "ok")), (1, set()))
        self.assertIn("can't delete it (the command didn't start)", done.stdout)
        self.assertIn("/usr/lib/libc.so in SCRATCH/home/project", done.stdout)
        for private in ("Acme", "Deal", "plans", "/var/tmp", f"{user}@", f"@{host}", "\033"):
            self.assertNotIn(private, done.stdout)

    def test_an_interruption_leaves_no_folder(self):
        words = self.with_polrun(f'echo "$SCRATCH" >{self.home}/where; exec sleep 600')
        os.mkfifo(self.home / "where")
        with subprocess.Popen(words, env=self.machine.env, stdout=subprocess.DEVNULL) as process:
            scratch = Path((self.home / "where").read_text().strip())
            self.assertTrue(scratch.is_dir())
            process.send_signal(signal.SIGINT)
        self.assertEqual((process.returncode, scratch.exists()), (130, False))

    def test_it_takes_no_other_option(self):
        for words in (["--self-test", "-c", "true"], ["-p", sys.executable, "--self-test"]):
            done = self.machine.run("polrun", *words)
            self.assertEqual(done.returncode, 125)
            self.assertIn("--self-test takes no other", done.stderr)
