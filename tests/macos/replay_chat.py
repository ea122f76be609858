"""Plays one chat through the hook under strace, and asks each command's macOS profile the same.

usage: replay_chat.py SCRIPT SCRATCH BUILD TOOLS. The last line of its output is the result.
"""

import os
import sys
import unittest
from collections import Counter
from pathlib import Path
from string import Template

from tests.macos import accesses
from tests.support.seatbelt import Profile
from tests.workday import machine, play, script

RECORDS, USER_TEMP = Path("/run/replay"), Path("/opt/user-temp")
LINUX_ONLY = ("/proc/", "/sys/", "/dev/shm/", "/dev/pts/", "/memfd:")
# On Linux a tool finds these in the usual place. On a Mac a variable leads it elsewhere.
MOVED = {
    ".npmrc": "$npm_config_userconfig", ".npm": "$npm_config_cache", ".cargo": "$CARGO_HOME",
    ".local/share/pnpm": "$PNPM_HOME", ".cache/pip": "$PIP_CACHE_DIR", "go/pkg/mod": "$GOMODCACHE",
    ".cache/pre-commit": "$PRE_COMMIT_HOME", ".cache/go-build": "$GOCACHE",
    f"/tmp/tmux-{os.getuid()}": "$TMUX_TMPDIR/tmux"}


class Launch:
    """One start of polrun, as both platforms saw it."""

    def __init__(self, record):
        self.command = (record / "command").read_text()
        assert (record / "variables").stat().st_size, (record / "errors").read_text()
        self.variables = dict(entry.split("=", 1) for entry in
                              (record / "variables").read_text().split("\0") if entry)
        self.moved = {str(machine.HOME / usual): Template(moved).safe_substitute(self.variables)
                      for usual, moved in MOVED.items()}
        self.profile = Profile.from_copy(record / "profile")
        trace = Path(self.variables["TMPDIR"], f".trace-{record.name}").read_text()
        self.accesses = accesses.Reader(trace, self.variables["PWD"],
                                        (record / "command").stat().st_ctime).accesses

    def on_a_mac(self, path):
        for usual, moved in self.moved.items():
            if moved.startswith("/") and f"{path}/".startswith(f"{usual}/"):
                return moved + path[len(usual):]
        return path

    def first_refusal(self, access):
        for operation, path in access.needs:
            end = "local" if operation == "network-bind" else "remote"
            if not self.profile.allows(operation, self.on_a_mac(path), vnode_type=access.kind,
                                       **{end: "unix-socket"}):
                return operation, path
        return None

    def compare(self, counts):
        for access in self.accesses:
            if any(f"{path}/".startswith(LINUX_ONLY) for _, path in access.needs):
                continue
            refusal = self.first_refusal(access)
            counts["allowed" if access.allowed else "refused"] += 1
            if access.allowed == bool(refusal):
                yield ("stricter" if refusal else "looser", *(refusal or access.needs[-1]),
                       self.command)


def replay(chat):
    RECORDS.mkdir()
    USER_TEMP.mkdir()
    chat.variables["REPLAY_CALLS"] = accesses.TRACED
    play.play_chat(chat, True)
    counts, differences = Counter(), []
    for record in RECORDS.iterdir():
        counts["launches"] += 1
        differences += Launch(record).compare(counts)
    play.emit({"counts": counts, "differences": sorted(differences)})


def main(path, scratch, build, tools):
    chat = script.read(Path(path))
    lent = {"/opt/cmdcheck": build, **({"/opt/tools": tools} if os.path.isdir(tools) else {})}
    os.umask(0o022)
    try:
        return machine.run_inside(Path(scratch), lent, lambda: replay(chat))
    except unittest.SkipTest as why:
        return play.emit({"skipped": str(why)})


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
