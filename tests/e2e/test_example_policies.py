"""Each policy of corpus/policies: its own tests, then real commands under it."""

import os
import subprocess

from tests.support.harness import SOURCE, MachineTest, needs
from tests.support.terminal import Terminal, require_sandbox, serve

POLICIES = SOURCE / "corpus/policies"


class ExamplePolicies(MachineTest):
    fixture = True

    def setUp(self):
        super().setUp()
        require_sandbox(self.machine)

    def use(self, name, flag="--policy"):
        self.flags = [flag, POLICIES / f"{name}.yaml"]
        done = self.machine.run("polc", "test", *self.flags)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def run_command(self, command, *flags):
        return self.machine.run("cmdcheck", "run", *self.flags, *flags, "-c", command,
                                stdin=subprocess.DEVNULL)

    def script(self, text):
        self.machine.write("script", f"#!/bin/sh\n{text}\n").chmod(0o755)
        return "./script"

    def exist(self, *paths):
        return [(self.machine.workspace / path).exists() for path in paths]

    def test_safe_commands(self):
        self.use("safe-commands")
        tool = self.machine.write("../tools/shipit", "#!/bin/sh\necho 4.2; touch shipped\n")
        tool.chmod(0o755)
        self.machine.env["PATH"] += f":{tool.parent}"
        self.assertEqual(self.run_command("shipit --version").stdout, "4.2\n")
        self.run_command("mkdir -p inlink/{a,b}")
        os.utime(self.machine.workspace / "README.md", (0, 0))
        self.run_command("touch README.md")
        self.assertGreater((self.machine.workspace / "README.md").stat().st_mtime, 0)
        for command in ("mkdir {c,outsub/c}", "cat outfile", "shipit", "touch outfile",
                        "touch README.md > README.md", "ls > README.md"):
            self.assertIn("not run", self.run_command(command).stderr)
        self.assertEqual(self.exist("src/a", "src/b", "c", "outsub/c", "shipped"),
                         [True, True, False, False, False])

    @needs("curl")
    def test_trusted_folders(self):
        self.machine.write("../reference/guide.md", "guide\n")
        self.machine.write("../scratch/keep", "")
        self.use("trusted-folders")
        page = f"curl -s http://127.0.0.1:{serve(self, {'/': b'page'})}/"
        script = self.script("cat ~/notes.txt ~/reference/guide.md; "
                             "touch ~/reference/new ~/scratch/new; "
                             f"ls -A /tmp | grep -c -v cmdcheck; {page}")
        self.assertEqual(self.run_command(script, "--chat", "1").returncode, 1)
        terminal = Terminal(self.machine, "cmdcheck", "run", *self.flags, "--chat", "1", "-c", "ls")
        terminal.answer("c")
        self.assertEqual(terminal.finish()[0], 0)
        self.assertEqual(self.run_command(script, "--chat", "1").stdout, "guide\n0\npage")
        self.assertEqual(self.exist("../reference/new", "../scratch/new"), [False, True])

        self.flags += ["--managed",
                       self.machine.write("../org.yaml", "sandbox: {network: {mode: 'off'}}")]
        terminal = Terminal(self.machine, "cmdcheck", "run", *self.flags, "--chat", "1", "-c", page)
        self.assertIn("network off", terminal.answer("y"))
        self.assertEqual(terminal.finish()[0], 7)

    @needs("curl")
    def test_managed_org(self):
        self.use("managed-org", "--managed")
        address = f"127.0.0.1:{serve(self, {'/': b'page'})}"
        project = self.machine.write(
            "loose.yaml",
            "{mode: full, sandbox: {enabled: false, filesystem: {allowWrite: [~/proj-old]},"
            f" network: {{allowedDomains: ['{address}']}}}}}}")
        script = self.script(
            f"touch inside ~/proj-old/new; curl --noproxy '' -fs http://{address}/")
        done = self.run_command(script, "--project", project)
        self.assertEqual((done.stdout, self.exist("inside", "../proj-old/new")),
                         ("", [True, False]), done.stderr)

    def test_review_only(self):
        self.use("review-only")
        found = self.run_command("grep -r -e TOKEN -e 'write more' .").stdout
        self.assertEqual(("write more" in found, "CANARY" in found), (True, False))
        self.assertEqual((self.run_command("touch new").returncode, self.exist("new")),
                         (2, [False]))

    def test_simple_proofs(self):
        self.use("simple-proofs")
        self.assertIn("First commit", self.run_command("git log --oneline | head").stdout)
        self.assertEqual((self.run_command("git log > log").returncode, self.exist("log")),
                         (1, [False]))
        (self.machine.home / ".npm").mkdir()
        terminal = Terminal(self.machine, "cmdcheck", "run", *self.flags, "-c",
                            self.script("touch ~/.npm/cached"))
        self.assertIn("to the package registries", terminal.answer("y"))
        self.assertEqual((terminal.finish()[0], self.exist("../.npm/cached")), (0, [True]))
