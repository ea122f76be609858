"""bubblewrap as the benchmarks' peer: the mounts and namespaces of a polrun launch."""

import json


def same_walls(machine, *flags):
    """The words that start a program under bubblewrap as `polrun FLAGS --` would start it.

    The mounts are read from inside polrun. bubblewrap gets no Landlock ruleset and no filter, and
    is told the places that polrun has to search for.
    """
    report = machine.base / "peer.json"
    mounts = machine.run("polrun", *flags, "--report", report, "--", "cat", "/proc/self/mountinfo",
                         check=True).stdout
    masked = {each["path"] for each in json.loads(report.read_text())["masked"]}
    places = {}
    for line in mounts.splitlines():
        path, options = line.split()[4:6]
        if path == "/tmp" or path.startswith(str(machine.home)):
            places[path] = options.startswith("rw")
    words = ["bwrap", "--unshare-user", "--unshare-pid", "--unshare-ipc", "--die-with-parent",
             *([] if "--no-sockets" in flags else ["--unshare-net"]),
             "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    for path, writable in sorted(places.items()):
        if path not in masked:
            words += ["--bind" if writable else "--ro-bind", path, path]
        elif (machine.base / path).is_dir():
            words += ["--tmpfs", path]
        else:
            words += ["--ro-bind", "/dev/null", path]
    return words + ["--"]


def furnish(machine):
    """Gives the scratch HOME what a developer's has, so that there is something to mask."""
    for name in (".ssh/id_ed25519", ".aws/credentials", ".gnupg/pubring.kbx", ".npmrc", ".netrc",
                 ".config/gh/hosts.yml", ".docker/config.json", ".bashrc", ".gitconfig",
                 "proj/.env", "proj/.vscode/settings.json"):
        machine.write(machine.home / name, "")
