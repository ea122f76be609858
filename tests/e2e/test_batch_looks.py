"""Lines of a batch that arrive together share their looks at the disk, and no others do."""

from tests.support.harness import MachineTest, corpus


class BetweenLines(MachineTest):
    def assert_change_is_seen(self, command, change, **options):
        ask = self.open_batch(**options)
        self.assertNotEqual(ask(command)["verdict"], "unproven")
        change()
        self.assertEqual(ask(command)["verdict"], "unproven")

    def test_a_link_and_the_policy(self):
        policy = self.machine.write("../policy.yaml", "mode: smart")
        link = self.machine.workspace / "link"
        link.symlink_to(self.machine.write("inside", ""))
        ask = self.open_batch("--policy", policy)
        self.assertEqual(ask("cat link")["decision"], "allow")
        link.unlink()
        link.symlink_to(policy)
        self.assertEqual(ask("cat link")["decision"], "ask")
        policy.write_text("mode: plan")
        self.assertEqual(ask("cat link")["decision"], "deny")

    def test_a_program_on_path(self):
        path = f"{self.machine.workspace}/bin:{self.machine.env['PATH']}"
        self.assert_change_is_seen("ls", lambda: self.machine.write("bin/ls", "").chmod(0o755),
                                   env={"PATH": path})

    def test_a_repositorys_settings(self):
        self.assert_change_is_seen("git status", lambda: self.machine.run(
            "git", "config", "core.fsmonitor", "./watch", check=True))

    def test_a_secret_that_is_linked_into_the_workspace(self):
        notes = self.machine.write("notes", "")
        self.assert_change_is_seen("cat notes",
                                   lambda: (self.machine.home / ".netrc").symlink_to(notes))


class Together(MachineTest):
    fixture = True

    def test_each_line_is_answered_as_it_is_alone(self):
        (self.machine.home / ".netrc").unlink(missing_ok=True)
        (self.machine.home / ".netrc").symlink_to(self.machine.write("logins", ""))
        (self.machine.home / ".zshrc").unlink(missing_ok=True)
        (self.machine.home / ".zshrc").symlink_to(self.machine.write("start-up", ""))
        commands = ["cat logins", "touch start-up"] * 2
        commands += [row["command"] for row in corpus("verdicts")]
        ask = self.open_batch()
        alone = [ask(command) for command in commands]
        self.assertEqual({answer["verdict"] for answer in alone[:4]}, {"unproven"})
        self.assertEqual(self.machine.answers(commands), alone)
        self.assertEqual(self.machine.answers(commands[::-1]), alone[::-1])
