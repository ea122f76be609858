"""The throw-away folders: a snapshot that puts them back, and a model that follows a trace."""

import os
import shutil
import stat
from dataclasses import dataclass

LINK_LIMIT = 40


def within(path, folder):
    return path == folder or path.startswith(folder + "/") or folder == "/"


@dataclass(frozen=True)
class Node:
    mode: int
    content: object = None  # a file's bytes, or a link's target
    names: tuple = ()  # where it was before the command; nowhere if the command made it


def signature(status):
    """A folder's times and size only echo its entries."""
    if stat.S_ISDIR(status.st_mode):
        return status.st_mode
    return (status.st_mode, status.st_ino, status.st_nlink, status.st_size, status.st_mtime_ns)


def survey(roots):
    found = {root: os.lstat(root) for root in roots}
    folders = list(roots)
    for folder in folders:
        if found[folder].st_mode & 0o700 != 0o700:
            os.chmod(folder, 0o700)
        with os.scandir(folder) as entries:
            for entry in entries:
                found[entry.path] = entry.stat(follow_symlinks=False)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return found


class Snapshot:
    def __init__(self, roots):
        self.roots = roots
        self.status = survey(roots)
        self.signatures = {path: signature(status) for path, status in self.status.items()}
        names = {}
        for path, status in self.status.items():
            names.setdefault((status.st_dev, status.st_ino), []).append(path)
        self.nodes = {}
        for group in names.values():
            path, mode = group[0], self.status[group[0]].st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else None
            if stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    content = file.read()
            self.nodes.update(dict.fromkeys(group, Node(mode, content, tuple(group))))

    def restore(self):
        """Undoes every change, and returns the paths that differed."""
        now = {path: signature(status) for path, status in survey(self.roots).items()}
        changed = {path for path, _ in now.items() ^ self.signatures.items()}
        stale = sorted(changed.union(*(self.nodes[path].names
                                       for path in changed if path in self.nodes)))
        for path in reversed(stale):
            self.clear(path, now.get(path))
        for path in stale:
            if path in self.nodes:
                self.rebuild(path)
        self.signatures.update((path, signature(os.lstat(path)))
                               for path in stale if path in self.nodes)
        return changed

    def clear(self, path, found):
        if isinstance(found, tuple):
            os.unlink(path)
        elif found and not (path in self.nodes and stat.S_ISDIR(self.nodes[path].mode)):
            shutil.rmtree(path)

    def rebuild(self, path):
        node = self.nodes[path]
        if stat.S_ISLNK(node.mode):
            return os.symlink(node.content, path)
        if stat.S_ISDIR(node.mode):
            os.makedirs(path, exist_ok=True)
        elif path != min(node.names):
            return os.link(min(node.names), path)
        else:
            with open(path, "wb") as file:
                file.write(node.content)
            os.utime(path, ns=(self.status[path].st_mtime_ns,) * 2)
        os.chmod(path, stat.S_IMODE(node.mode))


class Model:
    """The tree as it was at each call: a trace is read only after the command has ended."""

    def __init__(self, snapshot):
        self.roots = snapshot.roots
        self.nodes = dict(snapshot.nodes)

    def holds(self, path):
        return any(within(path, root) for root in self.roots)

    def node(self, path):
        if self.holds(path):
            return self.nodes.get(path)
        try:
            mode = os.lstat(path).st_mode
            link = stat.S_ISLNK(mode) and not within(path, "/proc")
            return Node(mode, os.readlink(path) if link else None, (path,))
        except OSError:
            return None

    def resolve(self, folder, path, follow):
        """The kernel's walk. None if it can't end anywhere."""
        pending = path.split("/")[::-1]
        at = "" if path.startswith("/") or folder == "/" else folder
        links = 0
        while pending:
            name = pending.pop()
            if name == "..":
                if at and not self.node(at):
                    return None
                at = at.rpartition("/")[0]
            elif name not in ("", "."):
                node = self.node(f"{at}/{name}")
                if node and isinstance(node.content, str) and (pending or follow):
                    links += 1
                    if links > LINK_LIMIT:
                        return None
                    pending += node.content.split("/")[::-1]
                    at = "" if node.content.startswith("/") else at
                else:
                    at = f"{at}/{name}"
        return at or "/"

    def move(self, old, new):
        """Returns the old names of all that moved."""
        moved = {path: node for path, node in self.nodes.items() if within(path, old)}
        for path in moved:
            del self.nodes[path]
        self.nodes.update((new + path[len(old):], node) for path, node in moved.items())
        return list(moved)
