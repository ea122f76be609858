"""Compares a chat's two plays, and gives each step an outcome."""

import difflib
import enum
import re
from collections import namedtuple

from tests.workday import script

NOTE = re.compile(r"^(?:cmdcheck|polrun): .*\n?", re.MULTILINE)
DURATION = re.compile(r"\b\d+(?:\.\d+)? ?(?:ms|s)\b")
MOST_SHOWN = 12


class Outcome(enum.Enum):
    NATIVE = "started unasked and behaved as natively"
    ASKED = "asked first, then behaved as natively"
    HINTED = "failed with a true hint, and behaved as natively once resent"
    MISLED = "got a hint or a refusal that didn't lead to the native result"
    SILENT = "differed silently"
    BROKEN = "didn't do natively what the script says"


Result = namedtuple("Result", "step outcome unasked details")
FAULTS = (Outcome.MISLED, Outcome.SILENT, Outcome.BROKEN)


def steady(step, output):
    """The output without what differs between any two runs."""
    for pattern in (*step.varies, DURATION):
        output = pattern.sub("…", output)
    return output


def script_faults(step, native):
    """A command that fails the same way twice for lack of a tool would compare as equal."""
    status, output = (native["tries"][0][key] for key in ("status", "output"))
    faults = [f"the output lacks {each.pattern}" for each in step.says if not each.search(output)]
    if status != step.status:
        faults.append(f"the status is {status}, not {step.status}")
    if not native["took effect"]:
        faults.append(f"this never came true: {step.until}")
    return faults and faults + output.splitlines()[-MOST_SHOWN:]


def run_differences(step, native, hooked):
    found = []
    if hooked["status"] != native["status"]:
        found.append(f"the status is {hooked['status']}, natively {native['status']}")
    lines = [steady(step, output).splitlines()
             for output in (native["output"], NOTE.sub("", hooked["output"]))]
    return found + list(difflib.unified_diff(*lines, n=0, lineterm=""))[2:2 + MOST_SHOWN]


def file_differences(native, hooked, disks):
    """A difference counts at the step that changes the file in either play, and only there."""
    for disk, record in zip(disks, (native, hooked)):
        disk.update(record["changes"])
    return [f"{path} is {disks[1].get(path) or 'absent'}, natively {disks[0].get(path) or 'absent'}"
            for path in sorted({*native["changes"], *hooked["changes"]})
            if disks[0].get(path) != disks[1].get(path)][:MOST_SHOWN]


def judge(step, native, hooked, disks):
    first, last = hooked["tries"][0], hooked["tries"][-1]
    found = run_differences(step, native["tries"][0], last)
    found += file_differences(native, hooked, disks)
    if hooked["folder"] != native["folder"]:
        found.append(f"the next command starts in {hooked['folder']}, natively {native['folder']}")
    if not hooked["took effect"]:
        found.append(f"this never came true: {step.until}")
    notes = [note.strip() for each in hooked["tries"] for note in NOTE.findall(each["output"])]
    if faults := script_faults(step, native):
        return Outcome.BROKEN, faults
    if last["status"] == "refused":
        return Outcome.MISLED, [*notes, last["reason"]]
    if found:
        return Outcome.MISLED if notes else Outcome.SILENT, notes + found
    if first is not last:
        if step.status == 0 and not run_differences(step, native["tries"][0], first):
            return Outcome.MISLED, [*notes, "it had worked without that"]
        return Outcome.HINTED, notes
    if first.get("decision") == "ask":
        return Outcome.ASKED, [first["reason"], *notes]
    return Outcome.NATIVE, notes


def compare(chat, native, hooked):
    disks, results = (native[0]["changes"], hooked[0]["changes"]), []
    for step, *records in zip(chat.steps, native[1:], hooked[1:], strict=True):
        outcome, details = judge(step, *records, disks)
        unasked = step.who != script.PERSON and records[1]["tries"][0]["decision"] == "allow"
        results.append(Result(step, outcome, unasked, details))
    return results
