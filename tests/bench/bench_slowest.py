"""The slowest check among public one-liners, in the tree of corpus/make-workspace.

The commands are only judged, never run.
"""

import json
import os
import subprocess
import time
from pathlib import Path

from tests.support.bench import Command, figure, side_by_side, skip
from tests.support.harness import Machine

FINALISTS = 8


def slowest_in_batch(machine, commands):
    """One process ranks them all. Only the slowest are then timed as processes of their own."""
    seconds = {}
    with subprocess.Popen(["cmdcheck", "--batch"], cwd=machine.workspace, env=machine.env,
                          text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as batch:
        def once(command):
            start = time.perf_counter()
            print(json.dumps({"command": command}), file=batch.stdin, flush=True)
            assert batch.stdout.readline()
            return time.perf_counter() - start

        for command in commands:
            seconds[command] = min(once(command), once(command))
    return sorted(seconds, key=seconds.get)[-FINALISTS:]


def main():
    folder = os.environ.get("TEST_DATA", "")
    data = Path(folder, "nl2bash.jsonl")
    if not folder or not os.access(data, os.R_OK):
        return skip("slowest check", "DATA=FOLDER names no readable nl2bash.jsonl")
    commands = [json.loads(line)["command"]
                for line in data.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    machine = Machine(fixture=True)
    try:
        checks = {}
        for place, command in enumerate(slowest_in_batch(machine, commands)):
            words = ["cmdcheck", "-c", command]
            checks[f"{place} {command[:40]!r}"] = Command(words,
                                                          status=machine.run(*words).returncode)
        times = side_by_side(machine, {"/bin/true": ["/bin/true"], **checks}, rounds=15)
        figure("slowest check / /bin/true", max(times.values()) / times["/bin/true"], at_most=150)
    finally:
        machine.remove()


if __name__ == "__main__":
    main()
