"""The developer's machine that a chat is played on, and what a step has changed there.

It is a set of namespaces with no route out. Every play sees the same paths, so that outputs and
files that hold a path can be compared.
"""

import ctypes
import fnmatch
import hashlib
import os
import re
import stat
import subprocess
import traceback
import unittest
from pathlib import Path

from tests.support import island

HOME = Path("/home/dev")
PROJECT = HOME / "proj"
CLONE_NEWIPC, CLONE_NEWPID = 0x8000000, 0x20000000
VARIABLES = {
    "HOME": str(HOME), "USER": "dev", "SHELL": "/bin/bash", "LANG": "C.UTF-8", "TZ": "UTC",
    "PATH": f"/opt/cmdcheck/bin:{HOME}/.local/bin:/usr/bin:/bin:/usr/local/bin",
    "CLAUDE_PROJECT_DIR": str(PROJECT),
    # So that commits have the same ids in both plays.
    "GIT_AUTHOR_DATE": "2025-01-06T09:00:00Z", "GIT_COMMITTER_DATE": "2025-01-06T09:00:00Z"}
FILES = {
    "~/.gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n",
    "~/.ssh/id_ed25519": "not a real key\n",
    "~/.config/cmdcheck/policy.yaml":
        "mode: auto\ncommands: {packageInstalls: true, remoteReads: true}\n"}
# Left out of the comparison: cmdcheck's own state, and the caches, whose real copies are meant to
# stay as they were.
UNCOMPARED = (".local/state/cmdcheck", ".cache", ".npm", ".m2/repository", ".local/share/pnpm",
              "go/pkg", ".cargo/registry", ".cargo/git", ".cargo/.package-cache",
              ".cargo/.package-cache-mutate", ".cargo/.global-cache")


def mount_new(kind, path):
    if island.libc.mount(kind.encode(), os.fsencode(path), kind.encode(), ctypes.c_ulong(0), None):
        raise unittest.SkipTest(f"can't mount {path}: {os.strerror(ctypes.get_errno())}")


def lay_out(scratch, lent):
    """`lent` maps new paths to folders of the real machine."""
    lent = {**lent, **{path: scratch / Path(path).relative_to("/")
                       for path in ("/home", "/tmp", "/var/tmp")}}
    for path in ("home/dev", "tmp", "var/tmp"):
        (scratch / path).mkdir(parents=True)
        (scratch / path).chmod(0o1777 if path.endswith("tmp") else 0o755)
    # Java and PostgreSQL look the user up.
    (scratch / "passwd").write_text(f"dev:x:{os.getuid()}:{os.getgid()}::{HOME}:/bin/bash\n")
    island.bind_over("/etc/passwd", scratch / "passwd")
    # Opened first, since the new mounts may cover them.
    sources = {path: os.open(folder, os.O_PATH) for path, folder in lent.items()}
    for path in ("/opt", "/run", "/dev/shm"):
        mount_new("tmpfs", path)
    for path, source in sources.items():
        os.makedirs(path, exist_ok=True)
        island.bind_over(path, f"/proc/self/fd/{source}")
        os.close(source)


def run_inside(scratch, lent, function):
    """Moves this process into a new machine. Whatever `function` starts there ends with it."""
    island.enter()
    lay_out(scratch, lent)
    if island.libc.unshare(CLONE_NEWPID | CLONE_NEWIPC):
        raise unittest.SkipTest("this machine gives no PID namespace")
    if first := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(first, 0)[1])
    try:
        mount_new("proc", "/proc")
        if not (player := os.fork()):
            function()
            os._exit(0)
        # Process 1 reaps the daemons.
        while (ended := os.wait())[0] != player:
            pass
        os._exit(ended[1] != 0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def write_files(files):
    PROJECT.mkdir()
    for name, text in {**FILES, **files}.items():
        path = HOME / name[2:] if name.startswith("~/") else PROJECT / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755 if text.startswith("#!") else 0o644)


def pattern_of(globs):
    """The globs are relative to the project, unless they start with ~/ or /."""
    paths = [HOME / glob[2:] if glob.startswith("~/") else PROJECT / glob for glob in globs]
    return re.compile("|".join(fnmatch.translate(str(path)) for path in paths) or "$^")


class Disk:
    """Watches HOME, and the names in /tmp that the script spells out. Other names there are random.

    A folder counts only in the project: elsewhere it may just lead to a cache.
    """

    def __init__(self, script):
        self.tops = [str(HOME), *set(re.findall(r"(?<![\w/])/tmp/[\w.-]+", script.text))]
        self.ignored = pattern_of([*script.ignores, *(f"~/{name}" for name in UNCOMPARED)])
        self.varying = pattern_of(script.varies)
        self.stamps = {}

    def walk(self, path):
        try:
            if self.ignored.match(path):
                return
            status = os.lstat(path)
            if not stat.S_ISDIR(status.st_mode):
                yield path, (status.st_mode, status.st_ino, status.st_size, status.st_ctime_ns)
                return
            if path.startswith((str(PROJECT), "/tmp")):
                yield path, (status.st_mode,)
            for name in os.listdir(path):
                yield from self.walk(f"{path}/{name}")
        except FileNotFoundError:
            pass

    def describe(self, path, mode):
        if stat.S_ISLNK(mode):
            return f"a link to {os.readlink(path)}"
        if not stat.S_ISREG(mode) or self.varying.match(path):
            return stat.filemode(mode)
        if "/.git/" in path and path.endswith("/index"):
            # The file itself holds times and inode numbers.
            content = subprocess.run(["git", "--git-dir", os.path.dirname(path), "ls-files", "-s"],
                                     env=VARIABLES, capture_output=True, check=True).stdout
        else:
            content = Path(path).read_bytes()
        digest = hashlib.sha1(content).hexdigest()[:12]
        return f"{stat.filemode(mode)} {len(content)} bytes {digest}"

    def changes(self):
        """What each path is that has changed since the last call; None if it is gone."""
        before, self.stamps = self.stamps, dict(each for top in self.tops
                                                for each in self.walk(top))
        return {**dict.fromkeys(before.keys() - self.stamps.keys()),
                **{path: self.describe(path, stamp[0]) for path, stamp in self.stamps.items()
                   if before.get(path) != stamp}}
