"""Generated lines, run once by bash and once in steps. STEPS_SEED and STEPS_LINES give others."""

import os
import random
import shutil
import subprocess

from tests.support.hosts import ChatTest

# Prints all that a step could inherit wrongly, takes one line of input, and fails on request.
SHOW = """read -r input
echo "$1 in ${PWD##*/}: A=${A-unset} CI=${CI-unset} TZ=${TZ-unset} input=$input"
echo "error $1" >&2
exit $2
"""
WIDE = ("git tag t{n}", "git tag same", "! git tag same", "git tag t{n} 2>&1 | cat",
        "git tag -a t{n} -F - <<E\nmessage; exit $?\nE\n")
OTHER = ("sh @WS@/show {n} 0", "sh @WS@/show {n} 3", "sh @WS@/show \"$A\" 0", "sh @WS@/show $? 1",
         "CI=lent sh @WS@/show {n} 0 | tr a-z A-Z", "! sh @WS@/show {n} 0", "no-such-program",
         "(cd sub; A=inner; sh @WS@/show {n} 4)", "{{ sh @WS@/show {n} 0; false; }}",
         "if sh @WS@/show {n} 1; then echo yes; else echo no $?; fi",
         "for i in 1 2; do sh @WS@/show $i 0; done", "sh @WS@/show {n} 0 <<E\n$A && x\nE\n",
         "echo status $? line $LINENO", "echo \"[$A] [${{B-unset}}]\"", "pwd", "true", "false",
         "cd sub", "cd missing", "cd @WS@", "cd @WS@/link", "cd -P @WS@/link",
         "A={n}", "A='it'\\''s  $x'", "A+=more", "B=$A$?", "B=$(pwd) A=", "B=$(false)", "unset A",
         "export CI={n}", "export CI", "CI=plain", "unset CI", "TZ=UTC", "unset TZ")
JOINTS = (" && ", " && ", " || ", "; ", "\n", " &&\n", " # note; exit\n")


def generate(chooser):
    parts = [chooser.choice(WIDE if chooser.random() < .25 else OTHER)
             for _ in range(chooser.randint(2, 7))]
    parts.insert(chooser.randint(0, len(parts)), chooser.choice(WIDE))
    parts.insert(chooser.randint(0, len(parts)), OTHER[0])
    line = ""
    for number, part in enumerate(parts):
        line += chooser.choice(JOINTS) if line and not line.endswith("\n") else ""
        line += part.format(n=number)
    return line


class AsInBash(ChatTest):
    def play(self, line, piped):
        """The status, both streams in their order, the input that is left, and the tags."""
        script = f"{'cat input |' if piped else '<input'} {{ \"$@\"; echo status $?; cat; }} 2>&1"
        done = self.machine.run("bash", "-c", script, "-", shutil.which("bash"), "-c", line,
                                env={"TZ": "EST"}, stdin=subprocess.DEVNULL)
        tags = self.machine.run("git", "tag", "-n").stdout
        for tag in (self.workspace / ".git/refs/tags").iterdir():
            tag.unlink()
        return done.stdout.replace(shutil.which("bash"), "bash").replace("/bin/bash", "bash"), tags

    def test_generated_lines(self):
        self.policy("mode: auto")
        self.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
        self.write("show", SHOW)
        self.write("input", "".join(f"{number}\n" for number in range(12)))
        self.write("sub/sub/keep", "")
        (self.workspace / "link").symlink_to("sub/sub")
        self.machine.run("git", "commit", "-q", "--allow-empty", "-m", "first", check=True)
        chooser = random.Random(int(os.environ.get("STEPS_SEED", 1)))
        count, stepped = int(os.environ.get("STEPS_LINES", 40)), 0
        for number in range(count):
            line = self.machine.fill(generate(chooser))
            reply = self.ask("copilot", line, env={"TZ": "EST"})
            stepped += "in steps" in reply.reason
            with self.subTest(line=line):
                self.assertEqual(self.play(reply.command, number % 2), self.play(line, number % 2))
        self.assertGreater(stepped, count * .8)
