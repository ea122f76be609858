"""What the record for undo adds to a command, beside `git status` in the same repository.

UNDO_FILES=N changes the size of the smaller tree; the larger has ten times as many files.
"""

import os
import time

from tests.support.bench import Command, figure, seconds_of, side_by_side
from tests.support.harness import Machine

FILES = int(os.environ.get("UNDO_FILES", 30000))


def repository(machine, files):
    top = machine.home / str(files)
    machine.run("git", "init", "-q", top, check=True)
    for number in range(files):
        folder = top / f"part{number // 2000}/folder{number // 20}"
        if number % 20 == 0:
            folder.mkdir(parents=True)
        (folder / f"file{number}.c").write_text(f"int value = {number % 500};\n")
    time.sleep(1.1)  # or git, too, would read every file again
    for words in (["add", "-A"], ["commit", "-qm", "first"]):
        machine.run("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "gc.auto=0",
                    *words, cwd=top, check=True)
    (top / "part0/folder0/file0.c").write_text("changed\n")
    (top / "untracked").write_text("new\n")
    return top


def added(machine, files, rounds):
    """Seconds that the record adds to an unproven command, and the other times."""
    top = repository(machine, files)
    policies = {state: machine.write(f"../{state}.yaml",
                                     f"mode: auto\nundo: {{enabled: {value}}}\n")
                for state, value in (("on", "true"), ("off", "false"))}
    commands = {f"{kind}, record {state}":
                Command(["cmdcheck", "run", "--policy", policy, "-c", text], cwd=top)
                for kind, text in (("unproven", "perl -e 1"), ("read-only", "cat untracked"))
                for state, policy in policies.items()}
    print(f"{files:,} tracked files; the first record takes "
          f"{seconds_of(machine, commands['unproven, record on']):.2f} s")
    times = side_by_side(machine, {**commands, "git status": Command(["git", "status"], cwd=top)},
                         rounds=rounds)
    return times["unproven, record on"] - times["unproven, record off"], times


def main():
    machine = Machine()
    tiny, _ = added(machine, 20, 100)
    figure("added to an unproven command among 20 files, in ms", tiny * 1e3)
    usual, times = added(machine, FILES, 30)
    figure("added to an unproven command / git status", usual / times["git status"], at_most=2.5)
    figure("read-only command, record on / off",
           times["read-only, record on"] / times["read-only, record off"], at_most=1.05)
    large, large_times = added(machine, 10 * FILES, 7)
    figure("added at ten times the size / added", large / usual, at_most=10)
    figure("git status at ten times the size / git status",
           large_times["git status"] / times["git status"])
    machine.remove()


if __name__ == "__main__":
    main()
