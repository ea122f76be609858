"""Prints analyzer/cli/hot-functions.txt: the functions that a hook runs for everyday commands."""

import json
import re
import textwrap

from tests.support import bubblewrap
from tests.support.harness import Machine
from tests.support.hosts import request

COMMANDS = ["git status && grep -rn int src | head -5", "ls -la src; cat README.md | wc -l",
            "cd src && sed -n 1,20p main.c", "git log --oneline -5 && git diff",
            "find . -name '*.c' 2>/dev/null", "mkdir -p made && echo \"$PWD\" > made/file"]
HEADING = """\
# The linker puts these side by side, so that a check touches fewer pages. A stale name does no
# harm. `make hot-functions` records them anew."""


def functions_run(machine, command):
    workspace, profile = str(machine.workspace), machine.base / "profile"
    machine.run("valgrind", "--tool=callgrind", "--compress-strings=no",
                f"--callgrind-out-file={profile}", "cmdcheck", "hook", "claude", check=True,
                input=json.dumps(request("claude", command, workspace, workspace)),
                env={"CLAUDE_PROJECT_DIR": workspace})
    return sorted(set(re.findall(r"^fn=([A-Za-z_]\w*)", profile.read_text(), re.M)))


def main():
    machine = Machine(fixture=True)
    bubblewrap.furnish(machine)
    names = dict.fromkeys(name for each in COMMANDS for name in functions_run(machine, each))
    machine.remove()
    print(HEADING)
    print(textwrap.fill(" ".join(names), 100))


if __name__ == "__main__":
    main()
