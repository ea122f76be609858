"""What starting a sandbox costs: against bubblewrap, in a huge workspace, and 1,000 times over."""

import os
import shutil
from pathlib import Path

from tests.support import bubblewrap
from tests.support.bench import Command, figure, side_by_side, skip
from tests.support.harness import Machine
from tests.support.walls import leftovers

TRUE = ["polrun", "--", "/bin/true"]
FILES, LAUNCHES = 200_000, 1000


def against_bubblewrap(machine):
    if not shutil.which("bwrap"):
        return skip("start-up against bubblewrap", "not installed")
    times = side_by_side(machine, {"/bin/true": ["/bin/true"], "polrun": TRUE,
                                   "bubblewrap": bubblewrap.same_walls(machine) + ["/bin/true"]},
                         rounds=1000)
    figure("start-up, bubblewrap / polrun", times["bubblewrap"] / times["polrun"], at_least=2)


def workspace(machine, name, folder_of):
    top = machine.home / name
    machine.run("git", "init", "-q", top, check=True)
    for number in range(FILES if folder_of else 0):
        folder = top / folder_of(number)
        if number % 10 == 0:
            folder.mkdir(parents=True, exist_ok=True)
        os.mknod(folder / f"file{number}.c")
    return Command(TRUE, cwd=top)


def huge_workspaces(machine):
    shapes = {"empty": None, "200,000 files in one folder": lambda n: ".",
              "200,000 files, 100 a folder": lambda n: f"{n // 5000}/{n // 100}",
              "200,000 files, 10 a folder": lambda n: f"{n // 10000}/{n // 300}/{n // 10}"}
    times = side_by_side(machine, {name: workspace(machine, str(index), shape)
                                   for index, (name, shape) in enumerate(shapes.items())})
    for name in list(shapes)[1:]:
        figure(f"launch, {name} / empty", times[name] / times["empty"], at_most=2)


def many_launches(machine):
    def holdings():
        return {*Path("/proc/self/mountinfo").read_text().splitlines(), *machine.base.rglob("*"),
                *Path("/tmp").glob("polrun*"), *Path("/dev/shm").iterdir(), *leftovers(machine)}

    command = ["polrun", "-c", 'echo x > "$TMPDIR/file"; echo x > /dev/shm/file; sleep 600 &']
    machine.run(*command, check=True)
    before = holdings()
    done = sum(machine.run(*command).returncode == 0 for _ in range(LAUNCHES))
    figure("launches that succeeded", done, at_least=LAUNCHES)
    figure("processes, mounts and files leaked", len(holdings() - before), at_most=0)


def main():
    machine = Machine()
    bubblewrap.furnish(machine)
    against_bubblewrap(machine)
    many_launches(machine)
    huge_workspaces(machine)
    machine.remove()


if __name__ == "__main__":
    main()
