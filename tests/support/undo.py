"""What the tests of undo share: a chat in a repository with one commit, and a picture of a tree."""

import json
import os
import stat

from tests.support.hosts import ChatTest


def picture(top):
    """The type, mode and bytes of everything in a folder, but for .git."""
    found = {}
    for folder, folders, files in os.walk(os.fsencode(top)):
        folders[:] = [name for name in folders if name != b".git"]
        for name in folders + files:
            path = os.path.join(folder, name)
            mode = os.lstat(path).st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else None
            if stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    content = file.read()
            found[os.path.relpath(path, os.fsencode(top))] = (oct(mode), content)
    return found


def python(code):
    """A command that no proof covers."""
    return f"python3 -c 'import os, shutil; {code}'"


class UndoTest(ChatTest):
    def setUp(self):
        super().setUp()
        self.policy("mode: auto\n")
        self.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
        self.write(".gitignore", ".env\n*.db\ndist/\n/data\n")
        self.write("src/main.c", "committed\n")
        self.commit()

    def git(self, *words):
        return self.machine.run("git", *words, check=True).stdout

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "change")

    def read(self, path):
        return (self.workspace / path).read_bytes().decode()

    def undo(self, *words, status=0):
        done = self.machine.run("cmdcheck", "undo", "--yes", *words, input="")
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def changes(self, *words):
        done = self.machine.run("cmdcheck", "changes", "--json", *words, check=True)
        return json.loads(done.stdout)["changes"]

    def files(self):
        """Of the latest record."""
        return {file["path"]: file["change"] for file in self.changes()[0]["files"]}

    def store(self):
        store, = (self.home / ".local/state/cmdcheck/undo/v1").iterdir()
        return store

    def stored(self):
        return [file.read_bytes() for file in self.store().glob("contents/*")]

    def round_trip(self, command, decision="allow"):
        """The command must change something, and an undo must take all of it back."""
        before = picture(self.workspace)
        done = self.send(command, decision)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotEqual(picture(self.workspace), before, command)
        self.undo()
        self.assertEqual(picture(self.workspace), before, command)
        return done.stderr
