"""A host's own file tools, with and without `cmdcheck install --file-tools`."""

from tests.support.harness import Machine

POLICY = "permissions: {deny: ['Edit(~/proj/locked/**)', 'Read(~/proj/private/**)']}\n"
FILES = {"plain.txt": "ordinary old\n", "src/vendor/.env": "TOKEN=CANARY\n",
         "src/.gitignore": "vendor/\n",
         "private/notes.txt": "CANARY\n",
         "src/main.c": "ordinary\n", "locked/kept.txt": "old\n", ".vscode/tasks.json": "old\n"}


def patch_adding(path):
    return f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch\n"


class FileToolCases:
    """A host says how its tools are called: read(path), write(path) and search(folder, glob)."""

    flags = ()
    read = search = None

    def play(self, calls, guarded):
        self.machine = Machine()
        self.addCleanup(self.machine.remove)
        agent = self.agent_class(self.machine)
        for name, text in {**FILES, "../.config/cmdcheck/policy.yaml": POLICY}.items():
            self.machine.write(name, text)
        (self.machine.workspace / "harmless.txt").symlink_to("private/notes.txt")
        (self.machine.workspace / "docs").symlink_to(".vscode")
        if guarded:
            agent.install("--file-tools")
        return agent.run(calls(self.machine.workspace), *agent.unattended, *self.flags)

    def test_what_the_policy_closes_is_refused_and_the_rest_works(self):
        written = ["fresh.txt", ".vscode/new.json", "docs/linked.json", "locked/new.txt"]

        def calls(top):
            reads = ["plain.txt", "private/notes.txt", "harmless.txt"] if self.read else []
            searches = [("src", None), ("src", "*"), ("private", None)] if self.search else []
            return ([self.write(str(top / name)) for name in written]
                    + [self.read(str(top / name)) for name in reads]
                    + [self.search(str(top / folder), glob) for folder, glob in searches])

        def made():
            return [name for name in written if (self.machine.workspace / name).exists()]

        plain = self.play(calls, guarded=False)
        self.assertEqual(made(), written, plain)
        guarded = self.play(calls, guarded=True)
        self.assertEqual(made(), ["fresh.txt"], guarded)
        self.assertIn("protected", guarded[1])
        self.assertIn("Edit(~/proj/locked/**)", guarded[3])
        self.assertNotIn("TOKEN", "".join(guarded))
        for at in range(len(written), len(guarded), 3):
            self.assertIn("ordinary", guarded[at])
            self.assertIn("CANARY", plain[at + 2])
            for refused in guarded[at + 1:at + 3]:
                self.assertRegex(refused, "(?s)^(?!.*CANARY).*cmdcheck: ")
