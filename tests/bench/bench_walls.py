"""What the walls cost a command while it runs: a build, unpacking and a search, against native."""

import os
import random
import shutil

from tests.support.bench import Command, figure, side_by_side
from tests.support.harness import SOURCE, Machine

FOLDERS, FILES_EACH = 600, 50


def compare(machine, label, command, rounds, prepare=None, at_most=1.05):
    times = side_by_side(machine, {
        f"{label}, native": Command(["bash", "-c", command], prepare=prepare),
        f"{label}, polrun": Command(["polrun", "-c", command], prepare=prepare)}, rounds=rounds)
    native, inside = times.values()
    figure(f"{label}, polrun / native", inside / native, at_most=at_most)


def make_tree(machine):
    """30,000 pieces of this project's source, sized as source files are, four folders deep."""
    text = b"".join(file.read_bytes() for file in sorted(SOURCE.glob("*/**/*.c")))
    chance = random.Random(0)
    for number in range(FOLDERS * FILES_EACH):
        folder, start = number // FILES_EACH, chance.randrange(len(text))
        machine.write(f"tree/{folder // 100}/{folder // 10}/{folder}/{number}.c",
                      text[start:start + int(chance.lognormvariate(8.7, 1.1))])


def main():
    machine = Machine()

    def without(name):
        def prepare():
            shutil.rmtree(machine.workspace / name, ignore_errors=True)
            os.sync()
        return prepare

    shutil.copytree(SOURCE, machine.workspace, symlinks=True, dirs_exist_ok=True)
    compare(machine, "this project's build", "make -s -j2", 3, without("build"))
    make_tree(machine)
    compare(machine, "grep in 30,000 files", "grep -rnw 'VECTOR_[A-Z]*' tree | wc -l", 21)
    machine.run("tar", "czf", "tree.tar.gz", "tree", check=True)
    compare(machine, "unpacking 30,000 files", "tar xzf tree.tar.gz", 21, without("tree"), 1.15)
    machine.remove()


if __name__ == "__main__":
    main()
