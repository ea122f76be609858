"""Lines of a batch that arrive together share their looks at the disk, and no others do."""

import json
import subprocess

from tests.support.harness import MachineTest, corpus


class Host(MachineTest):
    """Sends each line only when the one before it is answered."""

    def start(self, *flags, **env):
        self.host = subprocess.Popen(["cmdcheck", "--batch", *flags], cwd=self.machine.workspace,
                                     env={**self.machine.env, **env}, stdin=subprocess.PIPE,
                                     stdout=subprocess.PIPE, text=True)
        self.addCleanup(self.host.communicate)

    def ask(self, command):
        print(json.dumps({"command": self.machine.fill(command)}), file=self.host.stdin, flush=True)
        return json.loads(self.host.stdout.readline())


class BetweenLines(Host):
    def assert_change_is_seen(self, command, change):
        self.assertNotEqual(self.ask(command)["verdict"], "unproven")
        change()
        self.assertEqual(self.ask(command)["verdict"], "unproven")

    def test_a_link_and_the_policy(self):
        policy = self.machine.write("../policy.yaml", "mode: smart")
        link = self.machine.workspace / "link"
        link.symlink_to(self.machine.write("inside", ""))
        self.start("--policy", policy)
        self.assertEqual(self.ask("cat link")["decision"], "allow")
        link.unlink()
        link.symlink_to(policy)
        self.assertEqual(self.ask("cat link")["decision"], "ask")
        policy.write_text("mode: plan")
        self.assertEqual(self.ask("cat link")["decision"], "deny")

    def test_a_program_on_path(self):
        self.start(PATH=f"{self.machine.workspace}/bin:{self.machine.env['PATH']}")
        self.assert_change_is_seen("ls", lambda: self.machine.write("bin/ls", "").chmod(0o755))

    def test_a_repositorys_settings(self):
        self.start()
        self.assert_change_is_seen("git status", lambda: self.machine.run(
            "git", "config", "core.fsmonitor", "./watch", check=True))

    def test_a_secret_that_is_linked_into_the_workspace(self):
        notes = self.machine.write("notes", "")
        self.start()
        self.assert_change_is_seen("cat notes",
                                   lambda: (self.machine.home / ".netrc").symlink_to(notes))


class Together(Host):
    fixture = True

    def test_each_line_is_answered_as_it_is_alone(self):
        (self.machine.home / ".netrc").unlink(missing_ok=True)
        (self.machine.home / ".netrc").symlink_to(self.machine.write("logins", ""))
        (self.machine.home / ".zshrc").unlink(missing_ok=True)
        (self.machine.home / ".zshrc").symlink_to(self.machine.write("start-up", ""))
        commands = ["cat logins", "touch start-up"] * 2
        commands += [row["command"] for row in corpus("verdicts")]
        self.start()
        alone = [self.ask(command) for command in commands]
        self.assertEqual({answer["verdict"] for answer in alone[:4]}, {"unproven"})
        self.assertEqual(self.machine.answers(commands), alone)
        self.assertEqual(self.machine.answers(commands[::-1]), alone[::-1])
