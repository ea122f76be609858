"""A chat in a real repository, with the person's own git beside it."""

from tests.support.hosts import ChatTest


class GitChatTest(ChatTest):
    def setUp(self):
        super().setUp()
        self.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n"
                   '[protocol "file"]\nallow = always\n[init]\ndefaultBranch = main\n')
        self.commit()

    def sh(self, script, **options):
        """The person, outside the sandbox."""
        done = self.machine.run("bash", "-ec", script, **options)
        self.assertEqual(done.returncode, 0, script + done.stdout + done.stderr)
        return done.stdout.strip()

    def commit(self, files=None):
        for name, text in (files or {}).items():
            self.write(name, text)
        self.sh("git add -A && git commit -qm change --allow-empty")

    def hook(self, name, script, folder=".git/hooks"):
        self.write(f"{folder}/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def with_remote(self):
        self.sh("git clone -q --bare . ~/remote.git && git remote add origin ~/remote.git && "
                "git fetch -q")

    def read(self, name):
        return (self.workspace / name).read_text()

    def assert_clean(self):
        self.assertEqual(self.sh("git status --porcelain"), "")

    def insist(self, command):
        """Sends a command, says yes to every question, and follows each invitation to resend it."""
        for _ in range(4):
            self.reply = self.ask("claude", command)
            done = self.carry_out(self.reply)
            if "same command again" not in done.stderr:
                break
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done
