"""Runs the ```console blocks of the README and the manual, and compares what they print.

A page is one bash session, with no terminal, in the tree of corpus/make-workspace. `$ ` starts a
command and `> ` continues it; the lines after it are its output and errors. HOME reads as
/home/you and the programs' folder as /usr/local/bin. `...` stands for any text within a line,
or, alone on its line, for any lines.
"""

import re
import shlex
import unittest
from collections import namedtuple

from tests.support.harness import BIN, SOURCE, Machine, needs
from tests.support.hosts import sandbox_works

Step = namedtuple("Step", "line command output")
MARK = "\x1e"


def steps_of(text):
    steps, inside = [], False
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith("```"):
            inside = line == "```console"
        elif inside and line.startswith("$ "):
            steps.append(Step(number, [line[2:]], []))
        elif inside and re.match(">( |$)", line) and not steps[-1].output:
            steps[-1].command.append(line[2:])
        elif inside:
            steps[-1].output.append(line)
    return steps


def matches(shown, printed):
    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else
                      ".*".join(map(re.escape, line.rstrip().split("..."))) + r" *\n"
                      for line in shown)
    return re.fullmatch(pattern, printed + "\n" * (printed[-1:] not in ("", "\n")))


def faults_of(text):
    steps, machine = steps_of(text), Machine(fixture=True)
    # Each command sees the status of the one before it, as at a prompt.
    script = "exec 2>&1\nmark() { local status=$?; printf '%s' '" + MARK + "'; return $status; }\n"
    script += "".join("eval %s\nmark\n" % shlex.quote("\n".join(step.command)) for step in steps)
    try:
        printed = machine.run("bash", "-c", script, input="").stdout
    finally:
        machine.remove()
    printed = printed.replace(str(machine.home), "/home/you").replace(str(BIN), "/usr/local/bin")
    outputs = printed.split(MARK)
    assert len(outputs) == len(steps) + 1, f"the session ended early:\n{printed}"
    return [f"line {step.line}: $ {step.command[0]}\nprinted:\n{output}"
            for step, output in zip(steps, outputs) if not matches(step.output, output)]


@needs("jq")
class DocsTest(unittest.TestCase):
    pages = [*SOURCE.glob("*.md"), *sorted(SOURCE.glob("docs/**/*.md"))]

    def test_the_pages_show_what_is_printed(self):
        if not sandbox_works():
            self.skipTest("the manual shows a machine with a sandbox, and this has none")
        for page in self.pages:
            with self.subTest(page.name):
                if steps_of(page.read_text()) and (faults := faults_of(page.read_text())):
                    self.fail("\n".join(faults))

    def test_wrong_output_is_noticed(self):
        page = "```console\n$ false\n$ echo $? \\\n> ~\n%s\n```\n```sh\n$ exit\n```\n"
        for shown, count in (("1 /home/you", 0), ("1 ...u", 0), ("...", 0), ("0 /home/you", 1),
                             ("1", 1), ("1 /home/you\nmore", 1)):
            self.assertEqual(len(faults_of(page % shown)), count, shown)

    def test_every_link_leads_somewhere(self):
        for page in self.pages:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(f"{page.name}: {file}#{anchor}"):
                    text = (page.parent / (file or page.name)).read_text()
                    anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
                               for title in re.findall(r"^#+ (.*)", text, re.MULTILINE)]
                    self.assertIn(anchor, ["", *anchors])

    def test_the_decision_table_has_the_rows_of_the_code(self):
        code = (SOURCE / "analyzer/decision/table.c").read_text()
        page = (SOURCE / "docs/decisions.md").read_text()
        names = dict(re.findall(r'X\((\w+), "(.*?)"',
                                (SOURCE / "analyzer/decision/rows.h").read_text()))
        rows = [(names[row], decision.lower())
                for row, decision in re.findall(r"\[ROW_(\w+)\] = \{DECISION_(\w+)", code)]
        self.assertEqual(re.findall(r"^\| `([a-z-]+)` \| ([a-z]+) \|", page, re.MULTILINE), rows)
