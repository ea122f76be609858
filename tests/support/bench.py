"""What benchmarks share: timing commands side by side, and printing a figure with its target."""

import os
import random
import shutil
import statistics
import subprocess
from dataclasses import dataclass, field

from tests.support.harness import BUILD


@dataclass
class Command:
    words: list
    env: dict = field(default_factory=dict)  # added to the machine's
    cwd: object = None                       # the workspace, unless given
    stdin: object = os.devnull               # a file's path
    status: int = 0                          # any other exit status ends the benchmark
    prepare: object = None                   # called before each run, and not timed


def measure(machine, command):
    """Seconds and peak MiB of one run, from spawn to exit. Python's own time is not in it."""
    if command.prepare:
        command.prepare()
    env = {**machine.env, **command.env}
    name = str(command.words[0])
    done = machine.run(BUILD / "tests/tools/stopwatch", command.stdin,
                       shutil.which(name, path=env["PATH"]) or name, *command.words[1:], env=env,
                       cwd=command.cwd or machine.workspace, stdin=subprocess.DEVNULL, timeout=None)
    if done.returncode == 0:
        status, nanoseconds, kibibytes = map(int, done.stdout.split())
        if os.waitstatus_to_exitcode(status) == command.status:
            return nanoseconds / 1e9, kibibytes / 1024
    raise RuntimeError(f"{command.words} did not exit with {command.status}: {done.stderr}")


def seconds_of(machine, command):
    return measure(machine, command)[0]


def peak_mebibytes(machine, command):
    return measure(machine, command)[1]


def side_by_side(machine, commands, rounds=200, warm_up=1):
    """Median seconds for each of {name: Command or words}. Each round runs all, in a new order."""
    commands = {name: each if isinstance(each, Command) else Command(each)
                for name, each in commands.items()}
    samples = {name: [] for name in commands}
    order = random.Random(0)
    for _ in range(warm_up + rounds):
        for name in order.sample(list(commands), len(commands)):
            samples[name].append(seconds_of(machine, commands[name]))
    # A shared machine's pace drifts, so each round is scaled to the usual pace.
    paces = [statistics.geometric_mean(times) for times in zip(*samples.values())][warm_up:]
    usual = statistics.median(paces)
    medians = {}
    for name, times in samples.items():
        times = sorted(time * usual / pace for time, pace in zip(times[warm_up:], paces))
        medians[name] = statistics.median(times)
        print(f"  {name:<44} {medians[name] * 1e3:10.3f} ms  (middle half "
              f"{times[rounds // 4] * 1e3:.3f} to {times[rounds * 3 // 4] * 1e3:.3f}, "
              f"{rounds} runs)", flush=True)
    return medians


def figure(label, value, at_least=None, at_most=None):
    """Prints a ratio or a count, and whether it meets its target if it has one."""
    shown = f"{value:.3f}" if isinstance(value, float) else value
    if at_least is None and at_most is None:
        print(f"       {label}: {shown}", flush=True)
        return
    met = value >= at_least if at_most is None else value <= at_most
    target = f"at least {at_least}" if at_most is None else f"at most {at_most}"
    print(f"{'met   ' if met else 'MISSED'} {label}: {shown} (target: {target})", flush=True)


def skip(label, why):
    print(f"skipped {label}: {why}", flush=True)
