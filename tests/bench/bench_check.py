"""What a check costs: alone, as a hook, in a batch, and as its input grows."""

import json
import os
from pathlib import Path

from tests.support import bubblewrap
from tests.support.bench import Command, figure, peak_mebibytes, side_by_side, skip
from tests.support.harness import Machine
from tests.support.hosts import request

TYPICAL = "git status && grep -rn int src | head -5"
FILES = 200_000
# Each makes a command of about `n` parts.
SHAPES = {
    "a list of commands": lambda n: " && ".join(f"ls src/{i}" for i in range(n)),
    "words of one command": lambda n: "cat " + " ".join(f"src/{i}.c" for i in range(n)),
    "files created": lambda n: "; ".join(f"echo {i} > made{i}" for i in range(n)),
    "lines of a here-document": lambda n: "cat > made <<E\n%sE" % ("a line of text\n" * 8 * n),
}


def one_check(machine):
    event = machine.write(machine.base / "event.json", json.dumps(
        request("claude", TYPICAL, str(machine.workspace), str(machine.workspace))))
    checks = {"cmdcheck -c": Command(["cmdcheck", "-c", TYPICAL]),
              "cmdcheck hook claude": Command(["cmdcheck", "hook", "claude"], stdin=event,
                                              env={"CLAUDE_PROJECT_DIR": str(machine.workspace)})}
    reply = machine.run("cmdcheck", "hook", "claude", input=event.read_text()).stdout
    assert json.loads(reply)["hookSpecificOutput"]["permissionDecision"] == "allow", reply
    times = side_by_side(machine, {"bash -n": ["bash", "-nc", TYPICAL], **checks}, rounds=1000)
    for name, command in checks.items():
        figure(f"{name} / bash -n", times[name] / times["bash -n"], at_most=1)
        figure(f"{name}, MiB resident", peak_mebibytes(machine, command), at_most=4)


def batch():
    agents = Path(os.environ["TEST_DATA"], "agents.jsonl")
    if not os.environ["TEST_DATA"] or not os.access(agents, os.R_OK):
        return skip("--batch against jq", "DATA=FOLDER names no readable agents.jsonl")
    machine = Machine()
    lines = machine.fill(agents.read_text())
    once, tenfold = (Command(["cmdcheck", "--batch"],
                             stdin=machine.write(machine.base / f"{times}.jsonl", lines * times))
                     for times in (1, 10))
    times = side_by_side(machine, {"jq -c .": Command(["jq", "-c", "."], stdin=once.stdin),
                                   "cmdcheck --batch": once}, rounds=15)
    figure("--batch / jq", times["cmdcheck --batch"] / times["jq -c ."], at_most=5)
    figure("--batch, peak memory for ten times the lines / once",
           peak_mebibytes(machine, tenfold) / peak_mebibytes(machine, once), at_most=1.1)
    machine.remove()


def huge_workspace(machine):
    commands = {}
    for name, files in (("empty", 0), ("200,000 files", FILES)):
        top = machine.home / str(files)
        machine.run("git", "init", "-q", top, check=True)
        machine.write(top / "src/main.c", "")
        for number in range(files):
            os.mknod(top / "src" / f"file{number}.c" if number % 2 else top / f"file{number}.c")
        commands[name] = Command(["cmdcheck", "-c", "ls src && head src/main.c > made"], cwd=top)
    times = side_by_side(machine, commands, rounds=500)
    figure("a check, 200,000 files / empty", times["200,000 files"] / times["empty"], at_most=1.1)


def growth(machine):
    for name, shape in SHAPES.items():
        commands = {}
        for parts in (0, 500, 5000):
            script = machine.write(machine.base / f"{parts}.sh", shape(parts or 1))
            commands[f"{name}, {parts or 1}"] = ["cmdcheck", "-f", script]
        start, short, long = side_by_side(machine, commands, rounds=20).values()
        figure(f"ten times as long, less start-up: {name}", (long - start) / (short - start),
               at_most=13)


def main():
    machine = Machine(fixture=True)
    bubblewrap.furnish(machine)
    one_check(machine)
    batch()
    growth(machine)
    huge_workspace(machine)
    machine.remove()


if __name__ == "__main__":
    main()
