"""Proven forms that need something of the sandbox, run for real. Their verdicts are in corpus/."""

import itertools
import subprocess
import uuid

from tests.support.harness import MachineTest, needs
from tests.support.terminal import require_sandbox


class InTheSandbox(MachineTest):
    def setUp(self):
        super().setUp()
        require_sandbox(self.machine)

    def sandboxed(self, command, *flags):
        return self.machine.run("cmdcheck", "run", *flags, "-c", command)

    def test_git_add_dry_run_says_what_it_says_outside(self):
        self.machine.write("a.txt", "a\n")
        self.machine.write("app/.env", "TOKEN=1\n")
        command = "git add --dry-run ."
        for mode in ("plan", "smart"):
            done = self.sandboxed(command, "--mode", mode)
            self.assertEqual((done.returncode, done.stdout, done.stderr),
                             (0, "add 'a.txt'\nadd 'app/.env'\n", ""))
        self.assertEqual(self.machine.run("git", "ls-files").stdout, "")
        self.assertEqual(self.machine.run("git", "count-objects").stdout[:9], "0 objects")

    def test_no_other_code_gets_what_a_dry_run_opens(self):
        self.machine.write(".env", "TOKEN=1\n")
        self.machine.write("src/x", "")
        for rest in ("./tool", "grep -r TOKEN .", "cat src/x", "wc < src/x", "cp src/x y", "du *",
                     "git diff", "git -C src status", "git diff --no-index src src"):
            answer = self.machine.answer(f"git add -n .; {rest}", "--mode", "auto")
            self.assertEqual(answer["decision"], "ask", rest)
        done = self.sandboxed(f"cd {self.machine.workspace}; ls; git status; git add -n . | sort")
        self.assertIn("add '.env'", done.stdout)
        self.assertEqual(self.machine.answer("git add -n .", "--no-disk")["decision"], "ask")

    def test_a_link_made_after_the_check_leads_to_no_compared_secret(self):
        self.machine.write(".env", "TOKEN=1\n")
        self.machine.run("git", "add", ".env", check=True)
        self.machine.write(".env", "TOKEN=CANARY\n")
        self.machine.write("sub/x", "")
        for command in ("git -C sub status", "cd sub; git status", "git status; du *"):
            self.assertNotIn("grants", self.machine.answer(command)["profile"], command)
        late = self.machine.write("late", "")
        profile = self.machine.answer("git status; cat late")["profile"]
        late.unlink()
        late.symlink_to(".env")
        done = self.machine.run(*profile["polrun"])
        self.assertIn("modified:   .env", done.stdout)
        self.assertNotIn("CANARY", done.stdout)

    @needs("ps")
    def test_ps_hides_other_processes_and_says_so(self):
        with subprocess.Popen(["sh", "-c", "read x", "CANARY"], stdin=subprocess.PIPE):
            self.assertIn("CANARY", self.machine.run("ps", "auxww").stdout)
            done = self.sandboxed("ps auxww")
        self.assertEqual(done.returncode, 0)
        self.assertIn("ps auxww", done.stdout)
        self.assertNotIn("CANARY", done.stdout)
        self.assertIn("not the rest of the machine", done.stderr)


class Ps(MachineTest):
    def test_it_asks_where_no_sandbox_hides_the_arguments(self):
        policy = self.machine.write("../policy.yaml", "sandbox: {enabled: false}")
        answer = self.machine.answer("ps aux", "--policy", policy)
        self.assertEqual((answer["verdict"], answer["decision"]), ("read-only", "ask"))
        self.assertEqual(self.machine.answer("ps aux", "--no-disk")["decision"], "sandbox")

    @needs("ps")
    def test_no_proven_form_prints_variables(self):
        words = ["-e", "-ef", "-f", "-x", "-aux", "ax", "e", "-o args", "-u ew", "-C ew", "-H",
                 "--sort=pid", "-p 1"]
        commands = ["ps -ww " + " ".join(each) for count in (1, 2, 3)
                    for each in itertools.combinations(words, count)]
        proven = [each["command"] for each in self.machine.answers(commands)
                  if each["verdict"] == "read-only"]
        self.assertGreater(len(proven), 50)
        value = uuid.uuid4().hex  # Any fixed word may be among another process's arguments.

        def prints_variables(lines):
            return value in self.machine.run("sh", "-c", "\n".join(lines), errors="replace",
                                             env={"A": value}).stdout
        self.assertTrue(prints_variables(["ps -ww -ef -o args -x"]))
        self.assertFalse(prints_variables(proven))
