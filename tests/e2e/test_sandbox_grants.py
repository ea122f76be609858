"""polrun's grants: each opens what it names, and nothing beside it."""

import socket

from tests.support.walls import PolrunTest, python


class Grants(PolrunTest):
    def shows(self, path, *flags):
        return "CANARY" in self.inside(f"cat {path}", *flags).stdout

    def test_a_read_grant_opens_one_secret_for_reading(self):
        secret = self.write(".env", "CANARY")
        self.write(".env.local", "CANARY")
        key = self.write("../.ssh/one", "CANARY")
        self.write("../.ssh/two", "CANARY")
        flags = ("--allow-read", secret, "--allow-read", key)
        self.assertEqual([self.shows(path, *flags) for path in (".env", key)], [True, True])
        self.assertEqual([self.shows(path, *flags) for path in (".env.local", "~/.ssh/two")],
                         [False, False])
        self.refused("echo x >.env", "rm .env", f"echo x >{key}", flags=flags)

    def test_a_write_grant_keeps_the_secrets_and_protected_names_inside_it(self):
        self.write("../other/.env", "CANARY")
        self.write("../other/.vscode/tasks.json", "{}")
        flags = ("--allow-write", self.home / "other")
        self.output("echo x >~/other/notes", *flags)
        self.assertTrue((self.home / "other/notes").exists())
        self.assertFalse(self.shows("~/other/.env", *flags))
        self.refused("touch ~/elsewhere", "echo x >~/other/.vscode/tasks.json", flags=flags)

    def test_a_write_grant_opens_the_protected_path_that_it_names(self):
        settings = self.write(".vscode/settings.json", "old")
        self.write(".vscode/tasks.json", "old")
        flags = ("--allow-write", settings, "--allow-write", self.workspace / ".mcp.json")
        self.output("echo new >.vscode/settings.json && echo new >.mcp.json", *flags)
        self.assertEqual([settings.read_text(), (self.workspace / ".mcp.json").read_text()],
                         ["new\n", "new\n"])
        self.refused("echo new >.vscode/tasks.json", "echo x >.git/config", flags=flags)

    def test_a_grant_follows_no_link_that_a_command_could_have_made(self):
        self.write("../.ssh/key", "CANARY")
        (self.workspace / "notes").symlink_to(self.home / ".ssh/key")
        done = self.inside("cat notes", "--allow-read", self.workspace / "notes")
        self.assertEqual((done.returncode, done.stdout), (125, ""))
        self.assertIn("a link that a command could have made", done.stderr)

    def test_a_managed_denial_and_a_deny_rule_outrank_a_grant(self):
        path = self.write("private.txt", "CANARY")
        for flag, text in (("--managed", f"sandbox: {{filesystem: {{denyRead: [{path}]}}}}"),
                           ("--policy", f"permissions: {{deny: [Read(/{path})]}}")):
            with self.subTest(flag):
                bundle = self.machine.base / "bundle"
                self.machine.run("polc", "build", flag, self.write("../p.yaml", text), "-o", bundle,
                                 check=True)
                done = self.inside("cat private.txt", "-p", bundle, "--allow-read", path)
                self.assertEqual((done.returncode, done.stdout), (125, ""))

    def test_a_port_a_socket_and_a_variable(self):
        servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
        for server in servers:
            self.addCleanup(server.close)
        ports = [server.getsockname()[1] for server in servers]
        reach = [python(f"import socket; socket.create_connection(('127.0.0.1', {port}))")
                 for port in ports]
        self.output(reach[0], "--allow-port", ports[0])
        self.refused(reach[1], flags=("--allow-port", ports[0]))
        one, two = self.listen(self.home / "one.sock"), self.listen(self.home / "two.sock")
        self.output(one, "--allow-socket", self.home / "one.sock")
        self.refused(two, flags=("--allow-socket", self.home / "one.sock"))
        self.assertEqual(self.output("echo $A_TOKEN-$B_TOKEN", "--allow-variable", "A_TOKEN",
                                     env={"A_TOKEN": "a", "B_TOKEN": "b"}), "a-\n")

    def test_a_malformed_grant_starts_nothing(self):
        for flags in (("--allow-read", "relative"), ("--allow-port", "0"),
                      ("--allow-variable", "*"), ("--read-only", "--allow-write", "/tmp")):
            with self.subTest(flags):
                self.assertEqual(self.inside("true", *flags).returncode, 125)

    def test_a_managed_layer_bounds_grants(self):
        for text, flag in (("locked: [sandbox.filesystem.allowWrite]", "--allow-write"),
                           ("sandbox: {allowUnsandboxedCommands: false}", "--allow-read")):
            bundle = self.machine.base / "bundle"
            self.machine.run("polc", "build", "--managed", self.write("../p.yaml", text), "-o",
                             bundle, check=True)
            done = self.inside("true", "-p", bundle, flag, self.home)
            self.assertEqual(done.returncode, 125)
            self.assertIn("managed policy", done.stderr)
