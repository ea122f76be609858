"""The oracle's long runs: generated commands and words, or files of JSON lines with a command."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests import run as runner
from tests.oracle import box
from tests.oracle.generate import calls, generated
from tests.support.harness import BUILD, descriptions

CHUNK = 1000
# Half of the chunks are for bash, which agents mostly use.
SHELLS = ["bash", "sh", "bash", "zsh"]


def chunks(commands):
    return [commands[start:start + CHUNK] for start in range(0, len(commands), CHUNK)]


def generated_jobs(options):
    for number, chunk in enumerate(chunks(generated("command", options.seed, options.count))):
        shell = SHELLS[number % len(SHELLS)]
        # Without a locale, a program makes a third of the calls.
        yield f"commands, {shell}", chunk, {"shell": shell, "environment": {}}
    for number, chunk in enumerate(chunks(generated("line", options.seed, options.words))):
        shell = SHELLS[number % len(SHELLS)]
        yield f"words, {shell}", chunk, {"shell": shell, "check": "words"}
    for chunk in chunks(calls(descriptions(), options.seed, options.calls)):
        yield "calls", chunk, {}


def data_jobs(data):
    for name, commands in data.items():
        for tree, fixture in (("empty repository", False), ("fixture", True)):
            for chunk in chunks(commands):
                yield f"{name}, {tree}", chunk, {"fixture": fixture}


def campaign(options, data):
    if box.obstacle():
        sys.exit(f"the oracle can't run here: {box.obstacle()}")
    totals = {}
    for title, commands, settings in data_jobs(data) if data else generated_jobs(options):
        results = box.examine(commands, seconds=options.seconds, processor=options.processor,
                              **settings)
        for complaint in box.complaints(results):
            print(complaint, flush=True)
        totals.setdefault(title, Counter()).update(
            key for result in results for key in ("command", "ran", "changed", "exact", "stopped",
                                                  "faults") if result.get(key))
        print(f"{title}: {totals[title]['command']} so far", file=sys.stderr, flush=True)
    for title, total in totals.items():
        print(f"{title}: {total.pop('command')} tried, "
              + "".join(f"{total[key]} {key}, " for key in total if key != "faults")
              + f"{total['faults']} with faults")
    return any(total["faults"] for total in totals.values())


def read_commands(path):
    lines = path.read_text(encoding="utf-8-sig").split("\n")
    return list(dict.fromkeys(json.loads(line)["command"] for line in lines if line.strip()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=4000, help="generated commands")
    parser.add_argument("--words", type=int, default=4000, help="generated lines of words")
    parser.add_argument("--calls", type=int, default=4000, help="calls with random options")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--seconds", type=float, default=2, help="when a command is stopped")
    parser.add_argument("--processor", type=int, default=max(os.sched_getaffinity(0)))
    parser.add_argument("--staged", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("data", nargs="*", type=Path)
    options = parser.parse_args()
    if options.staged:
        return campaign(options, json.load(sys.stdin))
    # As the tests do: from a copy, as an ordinary user, who may not be able to read the data.
    data = {path.name: read_commands(path) for path in options.data}
    with tempfile.TemporaryDirectory(prefix="cmdcheck-oracle.", dir="/var/tmp") as scratch:
        source, build = runner.stage(BUILD, Path(scratch))
        settings = runner.surroundings(Path("tests/oracle"), source, build, scratch, False)
        del settings["stdin"]
        return subprocess.run([sys.executable, "-B", "-m", "tests.oracle.campaign", "--staged",
                               *sys.argv[1:]], input=json.dumps(data).encode(),
                              **settings).returncode


if __name__ == "__main__":
    sys.exit(main())
