"""Random destructive commands on random trees: each undo must give back every byte and mode.

UNDO_SEED=N plays one seed, and UNDO_SEEDS=N that many.
"""

import os
import random
import shlex
import shutil

from tests.support.undo import UndoTest, picture

NAMES = ["a", "a.c", "a-b", "B", "x.db", "with space", "-dash", "new\nline", "ü", "%2e", "*"]
FORMS = [
    "echo changed > {0}", "echo more >> {0}", ": > {0}", "sed -i s/e/E/ {0}", "touch {new}",
    "mv {0} {new}", "mv {0} {1}", "cp -r {0} {new}", "cp {0} {1}", "cp -r {0} {1}", "rm -rf {0}",
    "rm -f {0}", "chmod 700 {0}", "chmod -R go-r {0}", "mkdir -p {new}/in/side", "gzip {0}",
    "rm -rf {0} && ln -s {1} {0}", "rm -rf {0} && mkdir {0}", "rm -rf {0} && echo file > {0}",
    "find {0} -type f -delete", "truncate -s 3 {0}", "ln -sfn nowhere {0}",
]


class Property(UndoTest):
    def grow(self, chance, folder, depth):
        for name in chance.sample(NAMES, chance.randint(2, 4)):
            path, kind = folder / name, chance.random()
            if os.path.lexists(path):
                continue
            if kind < 0.3 and depth:
                path.mkdir(chance.choice([0o755, 0o700]))
                self.grow(chance, path, depth - 1)
            elif kind < 0.4:
                path.symlink_to(chance.choice(NAMES))
            else:
                path.write_bytes(chance.choice([b"", b"same\n", b"e\r\n", chance.randbytes(9000)]))
                path.chmod(chance.choice([0o644, 0o755, 0o600]))

    def command(self, chance):
        paths = sorted(os.fsdecode(path) for path in picture(self.workspace)
                       if path != b".gitignore") or ["none"]
        parts = [chance.choice(FORMS).format(
            *(shlex.quote("./" + chance.choice(paths)) for _ in range(2)),
            new=f"new{chance.randrange(1000)}") for _ in range(chance.randint(1, 3))]
        line = "; ".join(parts)
        if chance.random() < 0.5:
            return line
        return f"sh {self.write('../script', line)}"

    def play(self, seed):
        chance = random.Random(seed)
        for path in self.workspace.iterdir():
            if path.name not in (".git", ".gitignore"):
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        self.grow(chance, self.workspace, 2)
        self.git("add", "-A")
        self.grow(chance, self.workspace, 2)
        history = []
        for _ in range(5):
            before, command = picture(self.workspace), self.command(chance)
            reply = self.ask("claude", command)
            self.machine.run("bash", "-c", reply.command, input="", errors="replace")
            if picture(self.workspace) != before:
                history.append((before, command))
        last = picture(self.workspace)
        for before, command in reversed(history):
            self.undo()
            self.assertEqual(picture(self.workspace), before, command)
        if history:
            self.undo(*[str(record["id"]) for record in self.changes()[:len(history)]])
            self.assertEqual(picture(self.workspace), last)
        return len(history)

    def test_every_command_can_be_taken_back_and_every_undo_too(self):
        one = os.environ.get("UNDO_SEED")
        changed = 0
        for seed in [int(one)] if one else range(int(os.environ.get("UNDO_SEEDS", 12))):
            with self.subTest(seed=seed):
                changed += self.play(seed)
        self.assertGreater(changed, 0 if one else 20)
