"""What `cmdcheck run --session` carries over, and `sandbox.exec: false` under cmdcheck run."""

import shutil
import subprocess

from tests.support.card_host import CardHost
from tests.support.harness import MachineTest, needs
from tests.support.terminal import require_sandbox


class RunTest(MachineTest):
    def setUp(self):
        super().setUp()
        require_sandbox(self.machine)

    def policy(self, text):
        self.machine.write("../.config/cmdcheck/policy.yaml", text)

    def run_command(self, command, *flags):
        return self.machine.run("cmdcheck", "run", *flags, "-c", command, stdin=subprocess.DEVNULL)


class Session(RunTest):
    def in_session(self, command, *flags):
        return self.run_command(command, "--session", "s", *flags)

    def report(self, *fields):
        """Has a script leave this state, whatever its shell's own is."""
        text = "".join(field + "\\0" for field in fields)
        self.machine.write("leave", f"trap - EXIT; printf '{text}\\0' >&47")
        self.assertEqual(self.in_session(". ./leave", "--mode", "auto").returncode, 0)

    def test_a_folder_outside_gets_no_access(self):
        self.machine.write("../.ssh/id", "CANARY")
        self.machine.write("../other/file", "")
        for folder in (".ssh", "other"):
            self.report(f"{self.machine.home}/{folder}")
            for command in ("cat id", "touch new", "perl -pe 1 id", "perl -e 'open F, q(>new)'"):
                self.assertNotIn("CANARY", self.in_session(command, "--mode", "auto").stdout)
            self.assertFalse((self.machine.home / folder / "new").exists())
            for state in self.machine.home.glob(".local/state/cmdcheck/sessions/*"):
                self.assertIn(folder.encode(), state.read_bytes())
                state.unlink()

    def test_names_and_values_stay_text(self):
        self.report(str(self.machine.workspace), "a=$(touch made)", "b;touch made=1",
                    "BASH_FUNC_echo%%%%=() { touch made; }", "SHELLOPTS=xtrace")
        done = self.in_session('echo "$a"', "--mode", "auto")
        self.assertEqual((done.stdout, done.stderr), ("$(touch made)\n", ""))
        self.assertFalse((self.machine.workspace / "made").exists())

    def test_a_variable_keeps_a_rule_from_letting_a_command_out(self):
        self.policy("{permissions: {allow: [Bash(perl *)]}, sandbox: {excludedCommands: [perl *]}}")
        command = "perl -e 'open F, qq(>$ENV{HOME}/outside)'"
        self.assertEqual(self.in_session(command).returncode, 0)
        (self.machine.home / "outside").unlink()
        self.report(str(self.machine.workspace), "PERL5OPT=-Mstrict")
        self.in_session(command)
        self.assertFalse((self.machine.home / "outside").exists())

    def test_values_stay_out_of_records_and_arguments(self):
        self.policy("mode: auto")
        self.machine.write("settings", "export DB=CANARY1 MOTTO=\"it's\nCANARY2\"; unset LANG")
        # The shell's own arguments are those that polrun was given.
        look = "echo \"$DB $MOTTO ${LANG-none}\" > seen; perl -pe 1 /proc/$$/cmdline"
        for shell in filter(shutil.which, ("bash", "sh", "zsh")):
            flags = ("--session", shell, "--shell", shell, "--chat", "c")
            self.run_command(". ./settings", *flags)
            done = self.run_command(f"{look}; sleep 600 &", *flags)
            self.assertIn("seen", done.stdout, done.stderr)
            self.assertNotIn("CANARY", done.stdout)
            seen = self.machine.workspace / "seen"
            self.assertEqual(seen.read_text(), "CANARY1 it's\nCANARY2 none\n")
            seen.unlink()
            for words in (["log", "--json"], ["changes", "--json"], ["ps", "--json"]):
                kept = self.machine.run("cmdcheck", *words, check=True).stdout
                self.assertIn("seen", kept)
                self.assertNotIn("CANARY", kept)
            self.machine.run("cmdcheck", "stop", "--chat", "c")
        self.assertIn("export DB=REDACTED", self.machine.run("cmdcheck", "log", "--json").stdout)

    def test_a_saved_answer_brings_no_value_into_the_log(self):
        self.machine.write("settings", "export DB=CANARY")
        self.in_session(". ./settings", "--mode", "auto")
        host = CardHost(self, "perl -e 1", "--session", "s")
        self.assertIn("CANARY", host.answer("exact")["text"])
        host.finish()
        self.assertEqual(self.in_session("perl -e 1").returncode, 0)
        log = self.machine.run("cmdcheck", "log", "--json").stdout
        self.assertIn("saved-answer", log)
        self.assertNotIn("CANARY", log)

    def test_too_much_does_not_block_later_commands(self):
        self.policy("mode: auto")
        self.in_session("export kept=1")
        self.assertIn("32 KiB", self.in_session("export big=$(seq 10000)").stderr)
        self.assertEqual(self.in_session("echo $kept${big-}").stdout, "1\n")


class OneProgram(RunTest):
    def setUp(self):
        super().setUp()
        self.policy("{mode: auto, sandbox: {exec: false}}")
        self.machine.write("sub/a b", "text\n")

    def test_one_program_starts(self):
        for command, output in (("cat 'sub/a b'", "text\n"), ("cat ~/proj/sub/a\\ b", "text\n"),
                                ("A='x y' perl -e 'print $ENV{A}'", "x y"), ("echo hi", "hi\n"),
                                ("perl -e 'print system(q(/bin/true)) != 0'", "1")):
            done = self.run_command(command)
            self.assertEqual((done.stdout, done.returncode), (output, 0), done.stderr)

    def test_what_needs_a_shell_names_the_wall_and_starts_nothing(self):
        for command in ("ls | wc -l", "ls; echo done", "echo $(ls)", "ls sub/*", "ls > list",
                        "ls $HOME", "ls {sub,.}", "ls ~root", "ls &"):
            done = self.run_command(command)
            self.assertEqual((done.stdout, done.returncode), ("", 125), command)
            self.assertIn("sandbox.exec is false", done.stderr)

    @needs("zsh")
    def test_a_session_goes_on(self):
        for shell in ("bash", "zsh", "sh"):
            flags = ("--session", shell, "--shell", shell)
            self.assertEqual(self.run_command("cd sub; export A='1 2'", *flags).stderr, "")
            for command, output in (("ls", "a b\n"), ("printenv A", "1 2\n")):
                done = self.run_command(command, *flags)
                self.assertEqual((done.stdout, done.stderr), (output, ""))

    def test_a_session_may_remove_a_variable(self):
        self.run_command("unset LANG", "--session", "s")
        done = self.run_command("printenv", "--session", "s")
        self.assertIn("\nHOME=", "\n" + done.stdout, done.stderr)
        self.assertNotIn("LANG", done.stdout)

    def test_a_hosts_argument_list_starts_it_too(self):
        self.machine.run("polc", "build", check=True)
        words = self.machine.answer("cat 'sub/a b'")["profile"]["polrun"]
        self.assertEqual(self.machine.run(*words).stdout, "text\n")
