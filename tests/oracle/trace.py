"""Runs a command under strace, and turns its system calls into events on resolved paths."""

import codecs
import contextlib
import os
import re
import select
import signal
import stat
import subprocess
from dataclasses import dataclass

from tests.oracle.tree import Model, Node, within

# A call's action, then its paths: `p` is a path, `@` a folder and a path in it, `f` a descriptor.
# `follow` and `keep` say what becomes of a link as the last component.
CALLS = {name: tuple(shape.split()) for shape, names in {
    "open p follow": "open creat", "open @ follow": "openat openat2",
    "list f keep": "getdents getdents64",
    "start p follow": "execve", "start @ follow": "execveat",
    "enter p follow": "chdir", "enter f keep": "fchdir",
    "make p keep": "mkdir mknod", "make @ keep": "mkdirat mknodat",
    "symlink p keep": "symlink", "symlink @ keep": "symlinkat",
    "link pp keep": "link", "link @@ keep": "linkat",
    "rename pp keep": "rename", "rename @@ keep": "renameat renameat2",
    "remove p keep": "unlink rmdir", "remove @ keep": "unlinkat",
    "alter p follow": "chmod chown truncate utime utimes setxattr removexattr",
    "alter p keep": "lchown lsetxattr lremovexattr",
    "alter @ follow": "fchmodat fchownat utimensat futimesat",
    "alter f keep": "fchmod fchown fsetxattr fremovexattr",
    "connect - keep": "connect bind listen sendto sendmsg sendmmsg",
    "fork - keep": "clone clone3 fork vfork",
    "escape - keep": "mount umount2 chroot pivot_root unshare setns ptrace "
                     "open_by_handle_at sethostname settimeofday clock_settime",
    "ignore - keep": "io_uring_setup",
}.items() for name in names.split()}

STRACE = ["strace", "-f", "-qq", "-y", "--seccomp-bpf", "-e", "signal=none",
          "-e", "status=!detached",  # any filter on status keeps each call on one line
          "-e", "inject=io_uring_setup:error=ENOSYS",  # what goes through a ring can't be traced
          "-e", "trace=" + ",".join("?" + name for name in CALLS)]
LINE = re.compile(r"(\d+) +(\w+)\((.*)\) += (-?\d+|\?)(?:<(.*)>)?(?: (E[A-Z]+))?")
TOKEN = re.compile(r'"((?:[^"\\]|\\.)*)"|\w<((?:[^>\\]|\\.)*)>')
LOADING = re.compile(r'^\d+ +openat\([^,]*, "/(?:usr/|lib/|etc/ld\.so)(?:[^".]|\.(?!\.))*", '
                     r'O_RDONLY.*\n', re.M)
# The throw-away machine stopped these; the user's might not have.
REFUSALS = ("EROFS", "EACCES", "EPERM", "EXDEV")


@dataclass
class Event:
    kind: str  # read, list, create, write, delete, start, connect or escape
    path: str
    program: str
    node: Node = None
    listed_as: tuple = ()  # the effects that may stand for it, if not just its kind
    missed: bool = False  # it found nothing there, or was only carried along


@dataclass
class Process:
    folder: str
    program: str


def run(words, folder, environment, seconds, trace_file, output_file):
    """Returns the trace, the output, and whether the command ended by itself."""
    with open(output_file, "w+b") as output:
        tracer = subprocess.Popen([*STRACE, "-o", trace_file, *words], cwd=folder, env=environment,
                                  stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                  start_new_session=True)
        handle = os.pidfd_open(tracer.pid)
        ended = bool(select.select([handle], [], [], seconds)[0])
        while not select.select([handle], [], [], 0 if ended else 0.01)[0]:
            stop_traced(tracer.pid)
        os.close(handle)
        tracer.wait()
        output.seek(0)
        with open(trace_file, encoding="ascii") as trace:
            return trace.read(), output.read(), ended


def stop_traced(tracer):
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/status", "rb") as status:
            if b"TracerPid:\t%d\n" % tracer in status.read():
                os.kill(int(pid), signal.SIGKILL)


def decoded(text):
    return os.fsdecode(codecs.escape_decode(text)[0]) if "\\" in text else text


class Replay:
    """Gives `events`, and in `model` the tree at the end."""

    def __init__(self, trace, snapshot, folder):
        self.model = Model(snapshot)
        self.events = []
        self.copied = []  # what mv could not rename, and so copies and removes
        calls = [call.groups() for call in map(LINE.match, LOADING.sub("", trace).split("\n"))
                 if call and call[2] in CALLS]
        # A child's first calls can come before its parent's fork returns.
        self.parents = {result: (pid, "CLONE_FS" in text) for pid, name, text, result, *_ in calls
                        if CALLS[name][0] == "fork"}
        self.processes = {calls[0][0]: Process(folder, "")}
        for pid, self.name, self.text, self.result, self.opened, self.error in calls:
            self.process = self.process_of(pid)
            self.step(*CALLS[self.name])

    def process_of(self, pid):
        if pid not in self.processes:
            parent, shared = self.parents.get(pid) or (next(iter(self.processes)), False)
            parent = self.process_of(parent)
            self.processes[pid] = parent if shared else Process(parent.folder, parent.program)
        return self.processes[pid]

    def step(self, action, shape, last):
        self.tokens = [decoded(quoted or named) for quoted, named in TOKEN.findall(self.text)]
        self.flags = TOKEN.sub("", self.text)
        if shape == "-":
            return getattr(self, action)()
        if self.error and self.error not in (*REFUSALS, "ENOENT"):
            return None
        follow = "AT_SYMLINK_FOLLOW" in self.flags or (
            last == "follow" and not re.search("NOFOLLOW|O_EXCL", self.flags))
        words = iter(self.tokens[action == "symlink":])
        paths = []
        for form in shape:
            folder = self.process.folder if form == "p" else next(words, "")
            self.spelt = "" if form == "f" else next(words, "")
            name = self.spelt if last == "follow" else self.spelt.rstrip("/") or self.spelt
            paths.append(self.model.resolve(folder, name, follow and not paths)
                         if folder.startswith("/") or name.startswith("/") else None)
        if self.opened:
            paths = [decoded(self.opened)]
        if None not in paths and (self.spelt or not self.error):
            getattr(self, action)(*paths)

    def note(self, kind, path, listed_as=(), missed=False):
        self.events.append(Event(kind, path, self.process.program, self.model.node(path),
                                 listed_as, missed or self.error == "ENOENT"))

    def add(self, path, node):
        self.note("create", path)
        if not self.error and self.model.holds(path):
            self.events[-1].node = self.model.nodes[path] = node

    def open(self, path):
        if "O_PATH" in self.flags or not path.startswith("/"):
            return
        if "O_TMPFILE" in self.flags:
            return self.add(path + "/(unnamed)" * bool(self.error), Node(stat.S_IFREG))
        node = self.model.node(path)
        creates = self.name == "creat" or "O_CREAT" in self.flags
        if creates and not node:
            return self.add(path, Node(stat.S_IFREG))
        if self.name == "creat" or re.search("O_WRONLY|O_RDWR|O_TRUNC", self.flags):
            self.note("delete" if self.process.program == "cp" else "write", path)
        if self.name != "creat" and "O_WRONLY" not in self.flags:
            if not (stat.S_ISDIR(node.mode) if node else "O_DIRECTORY" in self.flags):
                self.note("read", path)
            elif self.error:
                self.note("list", path)

    def list(self, path):
        self.note("list", path)

    def start(self, path):
        if self.error != "ENOENT":
            name = os.path.basename(self.spelt)
            self.note("start", f"{os.path.dirname(path)}/{name}")
            self.process.program = self.process.program if self.error else name

    def enter(self, path):
        if not self.error:
            self.process.folder = path

    def make(self, path):
        self.add(path, Node(stat.S_IFDIR if "mkdir" in self.name else stat.S_IFIFO))

    def symlink(self, path):
        self.add(path, Node(stat.S_IFLNK, self.tokens[0]))

    def link(self, old, new):
        self.add(new, self.model.node(old))

    def remove(self, path):
        is_moved = self.process.program == "mv" and any(within(path, old) for old in self.copied)
        self.note("delete", path, ("write", "delete") * is_moved)
        if not self.error:
            self.model.nodes.pop(path, None)

    def alter(self, path):
        self.note("write", path)

    def rename(self, old, new):
        if self.error == "EXDEV" and self.process.program == "mv":
            return self.copied.append(old)
        self.note("delete", old, ("write", "delete"))
        if self.model.node(new):
            self.note("delete", new, ("delete",) if self.process.program == "mv" else
                      ("write", "delete"))
        else:
            self.note("create", new)
        if self.error:
            return
        for path in self.model.move(old, new):
            self.note("write", path, missed=True)
            self.note("write", new + path[len(old):], missed=True)
        for process in self.processes.values():
            if (process.folder + "/").startswith(old + "/"):
                process.folder = new + process.folder[len(old):]

    def connect(self):
        address = re.search(r"sa_family=[^}]*", self.text)
        if address:
            self.events.append(Event("connect", f"{self.name} {address[0]}", self.process.program))

    def fork(self):
        if self.result.isdigit():
            self.process_of(self.result)

    def ignore(self):
        pass

    def escape(self):
        self.events.append(Event("escape", self.name, self.process.program))
