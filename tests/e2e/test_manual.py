"""--help, the man pages and the completions, held against each other."""

import re
import unittest

from tests.support.harness import SOURCE, Machine, needs
from tests.support.terminal import Terminal

COMPLETIONS = SOURCE / "packaging/completions"
PAGES = ("cmdcheck.1", "polc.1", "polrun.1", "cmdcheck-policy.5")
# A line, and what Tab makes of it.
LINES = {"cmdcheck ins": "cmdcheck install", "cmdcheck install gem": "cmdcheck install gemini",
         "cmdcheck --mode sm": "cmdcheck --mode smart",
         "cmdcheck --mode=sm": "cmdcheck --mode=smart",
         "cmdcheck --bat": "cmdcheck --batch", "cmdcheck log --las": "cmdcheck log --last",
         "cmdcheck --policy dra": "cmdcheck --policy draft.yaml",
         "polc why conn": "polc why connect", "polc check --stri": "polc check --strict",
         "polrun --network reg": "polrun --network registries",
         "polrun --allow-d": "polrun --allow-domain", "polrun --las": "polrun --las"}


class ManualTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.machine = Machine()
        cls.addClassCleanup(cls.machine.remove)
        cls.machine.write("draft.yaml", "")

    def output(self, *command):
        return self.machine.run(*command, check=True).stdout

    def subcommands(self, program):
        usage = self.output(program, "--help").split("Examples:")[0]
        return re.findall(r"^  ([a-z]+) ", usage, re.M)

    def helps(self, program):
        own = [[name] for name in self.subcommands(program)] if program == "cmdcheck" else []
        return [self.output(program, *words, "--help") for words in [[], *own]]

    def page(self, name):
        return self.output("awk", "-v", "version=1", "-f", SOURCE / "packaging/man-page.awk",
                           SOURCE / "docs/policy.md", SOURCE / "docs/man" / name)

    def test_each_program_has_a_version_and_examples(self):
        version = re.search(r'"(.*)"', (SOURCE / "base/version.h").read_text())[1]
        for program in ("cmdcheck", "polc", "polrun"):
            self.assertEqual(self.output(program, "--version"), f"{program} {version}\n")
            for text in self.helps(program):
                self.assertRegex(text, rf"\nExamples?:\n.*{program}")

    def test_a_man_page_has_the_options_and_subcommands_of_its_program(self):
        def options(text):
            return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))

        for program in ("cmdcheck", "polc", "polrun"):
            page = self.page(f"{program}.1").split(".SH EXAMPLES")[0]
            page = re.sub(r"\\f[A-Z]", " ", page).replace("\\-", "-")
            helps = "".join(re.sub(r"(?s)Examples?:.*?(\n\n|$)", "", each)
                            for each in self.helps(program))
            self.assertEqual(options(page), options(helps), program)
            for name in self.subcommands(program):
                self.assertRegex(page, rf"\n\.SS {name}\b")

    def test_the_policy_page_has_every_key_and_a_valid_example(self):
        page = self.page("cmdcheck-policy.5")
        keys = re.findall(r"^\| `(.*?)`", self.output("polc", "schema", "--markdown"), re.M)
        self.assertEqual(re.findall(r"^\.B (.*)\n.*\n\.br$", page, re.M), keys)
        example = page.split(".EX\n")[1].split(".EE")[0].replace("\\-", "-").replace("\\(ti", "~")
        self.assertIn("1 passed", self.output("polc", "test", self.machine.write("e.yml", example)))

    @needs("mandoc")
    def test_the_pages_are_well_formed(self):
        for name in PAGES:
            done = self.machine.run("mandoc", "-Tlint", "-Wwarning", input=self.page(name))
            self.assertEqual(re.findall(r".*(?:WARNING|ERROR)(?!: date in the future).*",
                                        done.stdout), [], name)

    def test_the_completions_know_every_subcommand(self):
        for program in ("cmdcheck", "polc"):
            for path in COMPLETIONS.iterdir():
                listed = re.search(rf"'{program} \d '\) (?:words='|compadd )([a-z ]*)",
                                   path.read_text())[1]
                self.assertEqual(listed.split(), self.subcommands(program), path.name)

    def complete_in(self, shell, setup):
        """Types each line and Tab, and has the shell write the result down."""
        terminal = Terminal(self.machine, *shell, env={"TERM": "xterm", "PS1": "then Enter: "})
        result = self.machine.base / shell[0]
        terminal.answer(setup)
        for line in LINES:
            terminal.answer(f"{line}\t\x01>>{result} echo ")
        terminal.answer("exit")
        terminal.finish()
        self.assertEqual(result.read_text().splitlines(), list(LINES.values()))

    def test_bash(self):
        self.complete_in(["bash", "--norc", "-i"], f". {COMPLETIONS}/cmdcheck.bash")

    @needs("zsh")
    def test_zsh(self):
        self.machine.write("../zsh/_cmdcheck", (COMPLETIONS / "cmdcheck.zsh").read_text())
        self.complete_in(["zsh", "-fi"],
                         "bindkey -e; fpath=(~/zsh $fpath); autoload compinit; compinit -uD")
