"""What the search for secrets adds to a repeated launch, as the workspace and the policy grow."""

import json
import os
import time

from tests.support.bench import Command, figure, side_by_side
from tests.support.harness import Machine

TRUE = ["polrun", "--", "/bin/true"]
GLOBS = ["*.p8", "*.pk8", "*.jceks", "*.kdbx", "*.ovpn", "*.tfvars", "*.sqlite", "*.dump", "*.bak",
         "secrets.*", "credentials.*", "*.secret", "*_token", "private/*", "vault*.yml"]


def workspace(machine, name, folders, files_each):
    top = machine.home / name
    machine.run("git", "init", "-q", top, check=True)
    for number in range(folders):
        folder = top / f"part{number // 1000}/package{number // 50}/folder{number}"
        folder.mkdir(parents=True)
        for file in range(files_each):
            os.mknod(folder / f"file{file}.c")
    time.sleep(0.1)  # a folder that has only just changed isn't remembered
    return top


def growing_workspaces(machine):
    """Each has a HOME of its own, since a launch also looks for secrets in other projects."""
    homes = {folders: Machine() for folders in (0, 2000, 20000)}
    times = side_by_side(machine, {
        f"{folders:,} folders": Command(TRUE, own.env, workspace(own, "grown", folders, 2))
        for folders, own in homes.items()}, rounds=100)
    for own in homes.values():
        own.remove()
    empty, small, large = times.values()
    figure("repeated launch, 2,000 folders / empty", small / empty, at_most=3)
    figure("repeated launch, 20,000 folders / 2,000", large / small, at_most=10)


def deny_globs(machine):
    top = workspace(machine, "large", 2800, 100)

    def command(name, globs):
        policy, bundle = machine.base / f"{name}.json", machine.base / f"{name}.bundle"
        policy.write_text(json.dumps(
            {"sandbox": {"filesystem": {"denyRead": [f"{top}/**/{each}" for each in globs]}}}))
        machine.run("polc", "build", "--policy", policy, "-o", bundle, check=True)
        return Command(["polrun", "-p", bundle, *TRUE[1:]], cwd=top)

    times = side_by_side(machine, {"no globs": command("none", []),
                                   "15 globs": command("some", GLOBS)}, rounds=100)
    figure("repeated launch in 280,000 files, 15 deny globs / none",
           times["15 globs"] / times["no globs"], at_most=1.2)


def main():
    machine = Machine()
    growing_workspaces(machine)
    deny_globs(machine)
    machine.remove()


if __name__ == "__main__":
    main()
