"""What starting a sandbox costs: against bubblewrap, and 1,000 times over."""

import shutil
from pathlib import Path

from tests.support import bubblewrap
from tests.support.bench import figure, side_by_side, skip
from tests.support.harness import Machine
from tests.support.walls import leftovers

TRUE = ["polrun", "--", "/bin/true"]
LAUNCHES = 1000


def against_bubblewrap(machine):
    if not shutil.which("bwrap"):
        return skip("start-up against bubblewrap", "not installed")
    times = side_by_side(machine, {"/bin/true": ["/bin/true"], "polrun": TRUE,
                                   "bubblewrap": bubblewrap.same_walls(machine) + ["/bin/true"]},
                         rounds=1000)
    figure("start-up, bubblewrap / polrun", times["bubblewrap"] / times["polrun"], at_least=1.6)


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
    machine.remove()


if __name__ == "__main__":
    main()
