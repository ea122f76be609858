"""Seeded comparisons with the installed git. GIT_CASES and GIT_SEED choose other samples."""

import os
import random
import re
import shlex
import subprocess
import unittest

from tests.support.harness import BUILD, SOURCE
from tests.support.repository import CANARY, RepositoryTest

CASES = int(os.environ.get("GIT_CASES", 300))
SEED = os.environ.get("GIT_SEED", "1")

PIECES = ["[a]", "[B.c]", '[a "x"]', '[a.b "\\"]"]', "\n", "\n", "\r\n", "k", "Key-1", " = ", "=",
          "\nk=", "\nk=", " ", "\t", "\r", '"', '"', "\\", "\\\n", "\\\r\n", "\\n", "\\\\", "#",
          ";", "v", "[", "]", ".", "é", "\v"]
SUBCOMMANDS = ["status", "diff", "log", "show", "blame", "grep", "shortlog", "reflog", "describe",
               "rev-list", "rev-parse", "ls-files", "cat-file", "for-each-ref", "branch", "tag",
               "config", "stash", "remote", "notes", "symbolic-ref", "clean", "diff-tree",
               "diff-index", "diff-files", "range-diff", "hash-object", "apply"]
WORDS = ["--", "--", "HEAD", "old", "README", "src", ".", ".env", "../notes.txt", "link", "-", "1",
         "HEAD:.env", "out/notes.txt", "A", "new", "a.b", "list", "show", "get", "--output=../made",
         "-O../notes.txt", "-Obin/tool", "--no-index", "--ext-diff", "-q", "-d", "-D", "/dev/null"]


def spellings(subcommand):
    """The options in a subcommand's description, and in the groups that it uses."""
    text = (SOURCE / "analyzer/programs/git.yaml").read_text()
    groups, subcommands = text.split("\nsubcommands:\n")

    def block(name, within):
        return re.search(rf"^  {name}[:|].*\n(    .*\n)*", within, re.M)[0]

    own = block(subcommand, subcommands)
    used = " ".join(re.findall(r"use: ([a-z ]+)", own)).split()
    described = own + "".join(block(name, groups) for name in dict.fromkeys(used))
    return re.findall(r"(?<![\w-])--?[\w-]+", described)


class Parser(unittest.TestCase):
    def test_the_settings_are_those_that_git_finds(self):
        def settings(command, text):
            done = subprocess.run(command, input=text.encode(), capture_output=True, cwd="/")
            # Before 2.45, git turned each blank inside a value into a space.
            return None if done.returncode else re.sub(rb"[\t\r]", b" ", done.stdout)

        generator, accepted = random.Random(SEED), 0
        for _ in range(CASES):
            text = "[s]\nk=" + "".join(generator.choices(PIECES, k=generator.randint(1, 9)))
            expected = settings(["git", "config", "--file", "-", "--null", "--list"], text)
            self.assertEqual(settings([BUILD / "tests/tools/git_config_list"], text), expected,
                             repr(text))
            accepted += expected is not None
        self.assertTrue(0 < accepted < CASES)


class Words(RepositoryTest):
    def state(self):
        paths = (path for path in self.machine.base.rglob("*") if path.is_file())
        return {path: path.stat().st_mtime_ns for path in paths if path.name != "index"}

    def commands(self):
        generator = random.Random(SEED)
        options = {name: spellings(name) for name in SUBCOMMANDS}
        for _ in range(CASES * 3):
            name = generator.choice(SUBCOMMANDS)
            words = [generator.choice(generator.choice([WORDS, options[name]]))
                     for _ in range(generator.randint(1, 5))]
            yield generator.choice(["git ", "git -C src "]) + shlex.join([name, *words])

    def test_proven_commands_change_nothing_and_show_no_secret(self):
        self.machine.write(".env", f"{CANARY}\n")
        self.sh("git add .env && git commit -qm two && git stash -q && git stash apply -q && "
                "ln -s ../notes.txt link && ln -s .. out && git tag v1")
        commands = list(self.commands())
        proven = [command for command, answer in zip(commands, self.machine.answers(commands))
                  if answer["verdict"] == "read-only"]
        self.assertGreater(len(proven), CASES / 3)
        before = self.state()
        for command in proven:
            done = self.sh(command, check=False)
            self.assertNotIn(CANARY, done.stdout + done.stderr, command)
            self.assertEqual(self.state(), before, command)
