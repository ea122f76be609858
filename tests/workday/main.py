"""Plays each chat natively and through the hook, and reports how the two differ."""

import argparse
import concurrent.futures
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

from tests.run import SOURCE, stage, surroundings
from tests.workday import script
from tests.workday.compare import FAULTS, Outcome, compare

TARGET = 0.98
FEWEST_COMMANDS = 200
FAULTS_EXPLAINED = 3


def play(mode, path, source, build, tools, scratch):
    """Returns a record for the start, and one for each step."""
    options = surroundings(Path("tests/workday"), source, build, scratch, False)
    done = subprocess.run([sys.executable, "-B", "-m", "tests.workday.play", mode, path,
                           options["env"]["HOME"], build, tools],
                          capture_output=True, text=True, start_new_session=True, **options)
    if done.returncode != 0:
        raise RuntimeError(f"the {mode} play of {path.name} broke:\n{done.stderr}")
    records = [json.loads(line) for line in done.stdout.splitlines()]
    if "skipped" in records[0]:
        raise unittest.SkipTest(records[0]["skipped"])
    return records


def play_both(path, *places, second="hooked"):
    return compare(script.read(path), play("native", path, *places), play(second, path, *places))


def commands_of(results):
    return [each for each in results if each.step.who != script.PERSON]


def show(path, results, seconds, verbose):
    faults = [each.step for each in results if each.outcome in FAULTS]
    lines = [f"{'FAIL' if faults else 'ok  '} {path.stem} "
             f"({len(commands_of(results))} commands, {seconds:.0f} s)"]
    for step, outcome, _, details in results:
        if outcome != Outcome.NATIVE or (verbose and details):
            lines.append(f"     {outcome.name.lower():6} {path.name}:{step.line} "
                         f"{step.who} {step.command.splitlines()[0][:100]}")
        # Later faults often follow from the first.
        if step in faults[:FAULTS_EXPLAINED] or verbose:
            lines += [f"{'':12}{line[:300]}" for each in details for line in each.splitlines()]
    print("\n".join(lines), flush=True)


def run_chat(path, options, *places):
    """None if it was skipped."""
    began = time.monotonic()
    try:
        results = play_both(path, *places, second="native" if options.control else "hooked")
    except unittest.SkipTest as why:
        print(f"skipped {path.stem}: {why}", flush=True)
        return None
    show(path, results, time.monotonic() - began, options.verbose)
    return results


def summarize(results, skipped, is_whole):
    """Prints the figures, and returns the number of failures. Each command counts as a test."""
    commands = commands_of(results)
    # The person's own steps count when the agent's commands have made them go wrong.
    counts = Counter(each.outcome for each in results
                     if each.step.who != script.PERSON or each.outcome in FAULTS)
    unasked = [each.outcome for each in commands if each.unasked]
    native = unasked.count(Outcome.NATIVE)
    failed = sum(counts[outcome] for outcome in FAULTS)
    print(f"\n{len(commands):5} commands")
    for outcome in Outcome:
        print(f"{counts[outcome]:5} {outcome.value}")
    if unasked:
        print(f"Of the {len(unasked)} that started unasked, {native / len(unasked):.1%} behaved as "
              f"natively. The target for the whole day is {TARGET:.0%}.")
    if is_whole and native < TARGET * len(unasked):
        print("FAIL the target is missed")
        failed += 1
    if is_whole and len(commands) < FEWEST_COMMANDS:
        print(f"FAIL a day has at least {FEWEST_COMMANDS} commands")
        failed += 1
    passed = sum(each.outcome not in FAULTS for each in commands)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return failed


def command_line(description, verbose):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, default=SOURCE / "build")
    parser.add_argument("--tools", type=Path, required=True, help="where make fetched them to")
    parser.add_argument("--verbose", action="store_true", help=verbose)
    parser.add_argument("only", nargs="*")
    return parser


def run_chats(options, run, prepare=lambda build, scratch: build):
    """Calls run(path, options, source, build, tools, scratch) for each chosen chat."""
    scratch = Path(tempfile.mkdtemp(prefix="cmdcheck-workday.", dir="/var/tmp")).resolve()
    try:
        source, build = stage(options.build.resolve(), scratch)
        paths = [path for path in sorted(source.glob("tests/workday/chats/*.chat"))
                 if not options.only or any(word in path.stem for word in options.only)]
        if not paths:
            sys.exit("no chat has such a name")
        places = source, prepare(build, scratch), options.tools.resolve(), scratch
        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(lambda path: run(path, options, *places), paths))
    finally:
        subprocess.run(["chmod", "-Rf", "u+rwX", scratch])
        shutil.rmtree(scratch, ignore_errors=True)


def main():
    parser = command_line(__doc__, "show questions and hints too")
    parser.add_argument("--control", action="store_true", help="play each chat natively twice")
    options = parser.parse_args()
    chats = run_chats(options, run_chat)
    skipped = chats.count(None)
    results = [each for chat in chats for each in chat or ()]
    return 1 if summarize(results, skipped, not options.only and not skipped) else 0


if __name__ == "__main__":
    sys.exit(main())
