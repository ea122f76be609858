"""The built-in descriptions: their examples, their options against --help, their manual page."""

import re
import shutil
import subprocess
import unittest

from tests.support.harness import SOURCE, Machine, describe, descriptions, needs

# Where a program's help doesn't show what its parser does: it leaves the value out, or shows a
# flag beside a long option with one fixed value.
MISLEADING_HELP = {"du": "--time", "ls": "-p", "npx": "--package", "shasum": "-a --algorithm",
                   "pkg-config": "--atleast-version", "sort": "-c -C --check", "stat": "-c",
                   "strings": "-f", "touch": "-t", "tree": "--timefmt",
                   "jq": "-f --from-file --arg --argjson --rawfile --slurpfile"}


def arities_in_help(text):
    """For each option that starts a line of the help, the arities that it is shown with."""
    found = {}
    for line in re.findall(r"^ {0,8}(-\S.*?)(?: {2,}|\t|$)", text, re.M):
        shown = re.findall(r"(?:^|, ?| )(--[\w-]+|-\w\b)(\[|=| [A-Z]+\b| [<#]| \w+(?: \w)?$)?",
                           line)
        marks = ["none" if not mark else "optional" if mark == "[" else "required"
                 for _, mark in shown]
        for (option, _), arity in zip(shown, marks):
            # In "-n, --lines=NUM" the value is the short form's too; an optional one may not be.
            possible = {marks[-1] if arity == "none" else arity}
            if marks[-1] == "optional":
                possible.add(arity)
            found.setdefault(option, set()).update(possible)
    return found


def disagreements(description, help_text):
    real = arities_in_help(help_text)
    listed = description["options"]
    for option, ours in listed.items():
        # A long flag with a value attached is unproven, so a later release may allow one.
        gained = option.startswith("--") and ours["value"] == "none" and \
            "optional" in real.get(option, ())
        if option in real and ours["value"] not in real[option] and not (ours["refused"] or gained):
            yield option, f"described as {ours['value']}, shown as {sorted(real[option])}"
    for option in real:
        longer = [name for name in listed if name.startswith(option)]
        if description["abbreviations"] and option.startswith("--") and longer \
                and option not in listed:
            yield option, f"may be taken for an abbreviation of {longer[0]}"


class Descriptions(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.machine = Machine(fixture=True)
        cls.addClassCleanup(cls.machine.remove)
        cls.all = descriptions()

    def help_of(self, program):
        done = self.machine.run(program, "--help", stdin=subprocess.DEVNULL, errors="replace")
        return done.stdout + done.stderr

    def test_every_description_has_examples(self):
        self.assertEqual([each["name"] for each in self.all if not each["examples"]], [])

    def test_every_example_gets_its_verdict(self):
        examples = [example for each in self.all for example in each["examples"]]
        answers = self.machine.answers([example["command"] for example in examples])
        wrong = [f"{example['command']}: {answer['verdict']}, not {example['expect']} "
                 f"{[reason['message'] for reason in answer['reasons'][1:]]}"
                 for example, answer in zip(examples, answers)
                 if answer["verdict"] != example["expect"]]
        self.assertFalse(len(wrong), "\n" + "\n".join(wrong))

    def test_options_agree_with_each_installed_programs_help(self):
        wrong, compared = [], 0
        for each in self.all:
            name = each["name"]
            program = shutil.which(name, path="/usr/bin:/bin")
            provable = any(example["expect"] != "unproven" for example in each["examples"])
            if not (program and provable and each["options"]):
                continue
            text = self.help_of(program)
            compared += len(set(arities_in_help(text)) & set(each["options"]))
            wrong += [f"{name} {option}: {problem}" for option, problem in disagreements(each, text)
                      if option not in MISLEADING_HELP.get(name, "").split()]
        print(f"compared {compared} options with --help")
        self.assertFalse(len(wrong), "\n" + "\n".join(wrong))
        self.assertGreater(compared, 100)

    @needs("sort", "grep")
    def test_the_help_check_finds_wrong_descriptions(self):
        cases = {"sort": ("flags: -o\nvalues: --reverse", {"-o", "--reverse"}),
                 "grep": ("style: gnu\nflags: --files-with-matches", {"--file"})}
        for name, (text, expected) in cases.items():
            [wrong] = descriptions(self.machine.write(f"../{name}.yaml", text))
            found = {option for option, _ in disagreements(wrong, self.help_of(name))}
            self.assertEqual(found, expected)

    def test_the_list_of_programs_is_current(self):
        self.assertEqual((SOURCE / "docs/programs.md").read_text(), describe("manual"),
                         "run: make docs/programs.md")
