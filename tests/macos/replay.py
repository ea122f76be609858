"""Replays the workday's file accesses through each command's macOS profile. See docs/macos.md."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter, namedtuple
from pathlib import Path

from tests.macos.differences import ACCEPTED
from tests.run import SOURCE, surroundings
from tests.workday import script
from tests.workday.main import command_line, run_chats

Difference = namedtuple("Difference", "side operation path command")
MOST_SHOWN = 20


def with_traced_polrun(build, scratch):
    """A copy of the programs in which traced-polrun has taken polrun's place."""
    copy = Path(tempfile.mkdtemp(dir=scratch))
    for part in ("bin", "libexec"):
        shutil.copytree(build / part, copy / part)
    for part in ("linux", "tests"):
        (copy / part).mkdir()
    (copy / "bin/polrun").rename(copy / "linux/polrun")
    shutil.copy(build / "tests/polrun-unconfined", copy / "tests")
    shutil.copy(SOURCE / "tests/macos/traced-polrun", copy / "bin/polrun")
    subprocess.run(["chmod", "-R", "a+rX", copy], check=True)
    return copy


def replay(path, source, build, tools, scratch):
    """Returns the counts and the differences. `build` is from with_traced_polrun()."""
    if not shutil.which("strace"):
        raise unittest.SkipTest("this machine lacks strace")
    options = surroundings(Path("tests/macos"), source, build, scratch, False)
    done = subprocess.run([sys.executable, "-B", "-m", "tests.macos.replay_chat", path,
                           options["env"]["HOME"], build, tools],
                          capture_output=True, text=True, start_new_session=True, **options)
    if done.returncode != 0:
        raise RuntimeError(f"the replay of {path.name} broke:\n{done.stderr}")
    first, *records = map(json.loads, done.stdout.splitlines())
    if "skipped" in first:
        raise unittest.SkipTest(first["skipped"])
    result = records.pop()
    counts = Counter(result["counts"])
    # A step that strace has upset makes fewer accesses, so there must be hardly any.
    counts["steps"] = len(records)
    counts["upset"] = sum(record["tries"][-1]["status"] != step.status
                          for step, record in zip(script.read(path).steps, records, strict=True))
    return counts, [Difference(*each) for each in result["differences"]]


def reason_for(difference):
    return next((reason for side, operations, paths, reason in ACCEPTED
                 if side == difference.side and re.fullmatch(operations, difference.operation)
                 and re.fullmatch(paths, difference.path.replace("/home/dev", "~", 1))), None)


def faults_of(counts, differences):
    faults = [f"macOS is {each.side}: {each.operation} {each.path}, in {each.command[:60]!r}"
              for each in differences if not reason_for(each)]
    if not counts["allowed"]:
        faults.append("no access was traced")
    if counts["upset"] > counts["steps"] // 10:
        faults.append(f"{counts['upset']} of {counts['steps']} steps went wrong under strace")
    return faults


def run_chat(path, options, *places):
    """None if it was skipped."""
    began = time.monotonic()
    try:
        counts, differences = replay(path, *places)
    except unittest.SkipTest as why:
        print(f"skipped {path.stem}: {why}", flush=True)
        return None
    faults = faults_of(counts, differences)
    print(f"{'FAIL' if faults else 'ok  '} {path.stem} ({counts['launches']} launches, "
          f"{counts['upset']} steps upset, {time.monotonic() - began:.0f} s)",
          *faults[:None if options.verbose else MOST_SHOWN], sep="\n     ", flush=True)
    return counts, Counter(map(reason_for, differences)), faults


def summarize(chats, is_whole):
    played = [chat for chat in chats if chat]
    counts, reasons = (sum((chat[i] for chat in played), Counter()) for i in (0, 1))
    failed = sum(bool(chat[2]) for chat in played)
    print(f"\nIn {counts['launches']} launches, Linux allowed {counts['allowed']} accesses and "
          f"refused {counts['refused']}. macOS differs in {reasons.total()}:")
    for reason, count in reasons.most_common():
        print(f"{count:6} {reason or 'NOT ACCEPTED'}")
    unused = [reason for *_, reason in ACCEPTED if is_whole and reason not in reasons]
    for reason in unused:
        print(f"FAIL this difference is accepted, but never seen: {reason}")
    print(f"{len(played) - failed} passed, {failed + len(unused)} failed, "
          f"{chats.count(None)} skipped")
    return 1 if failed or unused else 0


def main():
    options = command_line(__doc__, "show every fault").parse_args()
    chats = run_chats(options, run_chat, with_traced_polrun)
    return summarize(chats, not options.only and all(chats))


if __name__ == "__main__":
    sys.exit(main())
