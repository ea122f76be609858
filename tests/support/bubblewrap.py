"""bubblewrap as the benchmarks' peer: the mounts and namespaces of a polrun launch."""

from collections import namedtuple
from pathlib import Path

Mount = namedtuple("Mount", "number parent device path writable")


def mounts_inside(machine, flags):
    """The topmost mount on each path."""
    mounts = {}
    for line in machine.run("polrun", *flags, "--", "cat", "/proc/self/mountinfo",
                            check=True).stdout.splitlines():
        number, parent, device, _, path, options = line.split()[:6]
        mounts[Path(path)] = Mount(number, parent, device, Path(path), options.startswith("rw"))
    return mounts


def same_walls(machine, *flags):
    """The words that start a program under bubblewrap as `polrun FLAGS --` would start it.

    The mounts are read from inside polrun. bubblewrap gets no Landlock ruleset, no filter and no
    guard for new names, and is told the places that polrun has to search for.
    """
    mounts = mounts_inside(machine, flags)
    masks = mounts[Path("/dev")].device  # they all come from one tmpfs
    words = ["bwrap", "--unshare-user", "--unshare-pid", "--unshare-ipc", "--die-with-parent",
             *([] if "--no-sockets" in flags else ["--unshare-net"]),
             "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    emptied = []
    for path, mount in sorted(mounts.items()):
        if path != Path("/tmp") and not path.is_relative_to(machine.home):
            continue
        if mount.device != masks:
            # A pin lies beneath the writable mount around it, and only holds a name in place.
            outer = next(mounts[above] for above in path.parents if above in mounts)
            pin = outer.writable and mount.parent != outer.number
            # polrun puts caches where HOME has none yet. Any folder costs as much.
            source = path if path.exists() else machine.workspace / ".vscode"
            words += ["--bind" if mount.writable or pin else "--ro-bind", source, path]
        elif path.is_dir():
            words += ["--tmpfs", path]
            emptied.append(path)
        else:
            words += ["--ro-bind", "/dev/null", path]
    # A guarded HOME shows empty key folders, which need no mounts of their own.
    for line in machine.run("polrun", *flags, "--", "find", machine.home, "-mindepth", "1",
                            "-maxdepth", "1", "-type", "d", check=True).stdout.splitlines():
        words += [] if Path(line) in mounts else ["--dir", line]
    for path in emptied:
        words += ["--remount-ro", path]
    return [*map(str, words), "--"]


def furnish(machine):
    """Gives the scratch HOME what a developer's has, so that there is something to mask."""
    for name in (".ssh/id_ed25519", ".aws/credentials", ".gnupg/pubring.kbx", ".npmrc", ".netrc",
                 ".config/gh/hosts.yml", ".docker/config.json", ".bashrc", ".gitconfig",
                 "proj/.env", "proj/.vscode/settings.json"):
        machine.write(machine.home / name, "")
