"""File trees that are hard to search."""

import os
import subprocess


def crowd(top):
    """650 empty folders."""
    for number in range(625):
        (top / f"crowd/{number // 25}/{number % 25}").mkdir(parents=True, exist_ok=True)


def dig_too_deep(test):
    """A folder in the workspace whose path is longer than any system call takes."""
    name = "d" * 200
    test.addCleanup(subprocess.run, ["rm", "-rf", test.machine.workspace / name])
    folder = os.open(test.machine.workspace, os.O_RDONLY)
    for _ in range(22):
        os.mkdir(name, dir_fd=folder)
        above, folder = folder, os.open(name, os.O_RDONLY, dir_fd=folder)
        os.close(above)
    os.close(folder)
