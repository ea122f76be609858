"""Turns a trace from the Linux sandbox into the questions that Seatbelt would be asked."""

import functools
import os
import re
from collections import namedtuple

from tests.oracle import trace

# `needs` has pairs of an operation and a path, all of which a profile must allow.
Access = namedtuple("Access", "needs kind allowed")
CALLS = {name: shape for name, shape in trace.CALLS.items()
         if shape[0] not in ("escape", "ignore", "list") and shape[1] != "-"}
FORKS = {name for name, shape in trace.CALLS.items() if shape[0] == "fork"}
SOCKETS = {"bind": "network-bind", "connect": "network-outbound"}
TRACED = ",".join(f"?{name}" for name in (*CALLS, *FORKS, *SOCKETS))
REFUSALS = ("EROFS", "EACCES", "EPERM", "EBUSY")
FILE, FOLDER = "REGULAR-FILE", "DIRECTORY"

resolved = functools.cache(os.path.realpath)


def operations(action, name, flags, paths):
    """Pairs of an operation and a path."""
    if action == "open":
        writes = name == "creat" or re.search("O_WRONLY|O_RDWR|O_TRUNC", flags)
        if "O_PATH" in flags or "O_TMPFILE" in flags:
            return []
        return [("file-write-create" if "O_EXCL" in flags else
                 "file-write-data" if writes else "file-read-data", *paths)]
    return list(zip({"make": ["file-write-create"], "symlink": ["file-write-create"],
                     "link": ["file-link", "file-write-create"],
                     "rename": ["file-write-unlink", "file-write-create"],
                     "remove": ["file-write-unlink"], "alter": ["file-write-mode"],
                     "start": ["file-read-data"]}[action], paths))


def kind_of(name, flags, path):
    if name.startswith("symlink"):
        return "SYMLINK"
    is_folder = re.search("mkdir|rmdir|AT_REMOVEDIR|O_DIRECTORY", name + flags)
    return FOLDER if is_folder or os.path.isdir(path) else FILE


def is_hidden(path, started):
    """Whether a path that the sandbox called absent was there when the command started."""
    return os.path.exists(path) and os.stat(path).st_ctime < started


class Reader:
    """Gives `accesses`. It looks at the disk, so it runs on the machine of the trace."""

    def __init__(self, text, folder, started):
        self.accesses, self.started = set(), started
        calls = [call.groups() for call in map(trace.LINE.match, text.split("\n")) if call]
        # A child's first calls can come before its parent's fork returns.
        self.parents = {result: pid for pid, name, _, result, *_ in calls if name in FORKS}
        self.folders = {calls[0][0]: folder} if calls else {}
        for pid, name, arguments, result, opened, error in calls:
            folder = self.folder_of(pid)
            if name in FORKS:
                self.folder_of(result)
            elif name in SOCKETS:
                if address := re.search(r'sun_path="((?:[^"\\]|\\.)*)"', arguments):
                    path = resolved(os.path.join(folder, trace.decoded(address[1])))
                    self.add([(SOCKETS[name], path)], "SOCKET", error)
            elif result != "?":
                self.read_call(pid, name, arguments, opened, error)

    def folder_of(self, pid):
        if pid not in self.folders:
            self.folders[pid] = self.folder_of(self.parents.pop(pid, next(iter(self.folders))))
        return self.folders[pid]

    def paths_of(self, pid, name, arguments, follows):
        action, shape, _ = CALLS[name]
        words = iter([trace.decoded(quoted or named) for quoted, named in
                      trace.TOKEN.findall(arguments)][action == "symlink":])
        for form in shape:
            folder = self.folders[pid] if form == "p" else next(words, "")
            path = os.path.join(folder, "" if form == "f" else next(words, "")).rstrip("/") or "/"
            folder, last = os.path.split(path)
            yield (path if not path.startswith("/") or path.startswith(("/proc/", "/dev/")) else
                   resolved(path) if follows or last in (".", "..") else
                   os.path.join(resolved(folder), last))

    def read_call(self, pid, name, arguments, opened, error):
        action, _, last = CALLS[name]
        flags = trace.TOKEN.sub("", arguments)
        paths = [trace.decoded(opened)] if opened else list(
            self.paths_of(pid, name, arguments, last == "follow" and "NOFOLLOW" not in flags))
        if action == "enter":
            self.folders[pid] = self.folders[pid] if error else paths[0]
        elif all(path.startswith("/") for path in paths):
            self.add(operations(action, name, flags, paths), kind_of(name, flags, paths[-1]), error)

    def add(self, pairs, kind, error):
        """A call that the file's own mode refuses, or that fails otherwise, shows no wall."""
        if not pairs:
            return
        if error:
            operation, path = pairs[-1]
            existing = path if os.path.lexists(path) else os.path.dirname(path)
            met_wall = error in REFUSALS or (error == "ENOENT" and is_hidden(path, self.started))
            if not met_wall or not os.access(
                    existing, os.R_OK if operation == "file-read-data" else os.W_OK):
                return
        self.accesses.add(Access(tuple(pairs), kind, not error))
