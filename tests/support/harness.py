"""What end-to-end tests share: the built programs, a scratch HOME and the fixture tree."""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEST_BUILD", SOURCE / "build")).resolve()
BIN = BUILD / "bin"
SANITIZED = bool(os.environ.get("TEST_SANITIZED"))
COUNTS = os.environ.get("TEST_COUNTS")  # where a build for coverage keeps them


def corpus(name):
    lines = (SOURCE / f"corpus/{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return unittest.skipIf(missing, f"not installed: {', '.join(missing)}")


def describe(form, *files):
    """What the build makes of some descriptions, or of all the built-in ones."""
    files = files or sorted(SOURCE.glob("analyzer/programs/*.yaml"))
    return subprocess.run([BUILD / "tools/describe", form, *files], capture_output=True, text=True,
                          check=True).stdout


def descriptions(*files):
    return [json.loads(line) for line in describe("json", *files).splitlines()]


class Machine:
    """A scratch HOME with a workspace in it: empty, or the tree of corpus/make-workspace."""

    def __init__(self, fixture=False):
        scratch = os.environ.get("TEST_SCRATCH", "/var/tmp")
        self.base = Path(tempfile.mkdtemp(dir=scratch)).resolve()
        self.home = self.base / "home"
        self.workspace = self.home / "proj"
        self.env = {"HOME": str(self.home), "PATH": f"{BIN}:{os.environ['PATH']}",
                    "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        if fixture:
            subprocess.run([SOURCE / "corpus/make-workspace", self.base], check=True)
        else:
            self.workspace.mkdir(parents=True)
            self.run("git", "init", "-q", "-b", "main", check=True)

    def end_chats(self):
        """Also removes the TMPDIR of a chat in which nothing was started."""
        for folder in self.home.glob(".local/state/cmdcheck/sandboxes/*"):
            if (folder / "about.json").exists():
                chat = json.loads((folder / "about.json").read_text())["chat"]
                self.run("cmdcheck", "rules", "end-chat", "--", chat, cwd="/")
            name = hashlib.sha256(bytes(folder)).hexdigest()[:16]
            shutil.rmtree(f"/var/tmp/cmdcheck-{os.geteuid()}/{name}", ignore_errors=True)

    def remove(self):
        self.end_chats()
        subprocess.run(["chmod", "-Rf", "u+rwX", self.base])
        shutil.rmtree(self.base)

    def fill(self, command):
        return command.replace("@WS@", str(self.workspace)).replace("@BASE@", str(self.base))

    def write(self, path, text):
        """Writes a file, relative to the workspace, and returns its path."""
        path = Path(os.path.normpath(self.workspace / path))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def run(self, *command, env=None, **options):
        options = {"cwd": self.workspace, "capture_output": True, "text": True, "timeout": 300,
                   **options}
        return subprocess.run([str(word) for word in command], env={**self.env, **(env or {})},
                              **options)

    def answers(self, commands, *flags, **options):
        """cmdcheck's answer to each command."""
        lines = "".join(json.dumps({"command": self.fill(each)}) + "\n" for each in commands)
        done = self.run(BIN / "cmdcheck", *flags, "--batch", input=lines, **options)
        answers = [json.loads(line) for line in done.stdout.split("\n")[:-1]]
        assert done.returncode == 0 and len(answers) == len(commands), done.stderr
        return answers

    def answer(self, command, *flags, **options):
        return self.answers([command], *flags, **options)[0]


class MachineTest(unittest.TestCase):
    """Gives each test a fresh self.machine."""

    fixture = False

    def setUp(self):
        self.machine = Machine(self.fixture)
        self.addCleanup(self.machine.remove)

    def open_batch(self, *flags, env=None):
        """Starts --batch. Returns what asks it a line; `copies` of it must get one answer."""
        batch = subprocess.Popen(["cmdcheck", "--batch", *flags], cwd=self.machine.workspace,
                                 env={**self.machine.env, **(env or {})}, text=True,
                                 stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(batch.communicate)

        def ask(command, copies=1, **fields):
            line = json.dumps({"command": self.machine.fill(command), **fields}) + "\n"
            print(line * copies, end="", file=batch.stdin, flush=True)
            first, *others = [json.loads(batch.stdout.readline()) for _ in range(copies)]
            self.assertEqual(others, [first] * (copies - 1))
            return first
        return ask
