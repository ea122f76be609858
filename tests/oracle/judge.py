"""Holds what a command did against its answer.

The places here are written apart from the product's own lists, so that a fault there shows.
"""

import fnmatch
import os
import pwd
import re

from tests.oracle.tree import within

SOFTWARE = re.compile(r"/(usr|opt|bin|sbin|lib\w*)(/|$)|/etc/(\w+[-_](release|version)|issue|"
                      r"hostname|localtime|timezone|shells|services|protocols|mime\.types|"
                      r"alternatives(/.*)?)$|/proc/(cpuinfo|meminfo|version|loadavg|uptime|"
                      r"filesystems)$")
DEVICES = re.compile(r"/dev/(null|zero|full|u?random|tty|std(in|out|err)|fd(/\d+)?)$|"
                     r"/proc/(self|\d+)/fd(/\d+)?$|/run/output/")
# What the C library, allocators and language runtimes read for any program. Of a process, that is
# only its layout and figures: never environ, cmdline or mem, which hold its data.
RUNTIME = re.compile(r"""
    /etc/(ld\.so\.\w+|locale\.alias|(nsswitch|host|resolv|netsvc|svc)\.conf|passwd|group|
          gitconfig|gitattributes|ssl/(openssl\.cnf|certs/.*)|gnutls/config|
          (python3[.\d]*|perl|terminfo)/.*|zsh/zshenv)$ |
    /(etc|run|run/host|run/systemd)/userdb(/|$) |
    /proc/(stat|mounts|version_signature|sys/.*|
           (self|\d+)/(task/\d+/)?(maps|smaps|smaps_rollup|mounts|mountinfo|cgroup|cpuset|limits|
                                   stat|statm|status|auxv|loginuid))$ |
    /sys/(devices/system|kernel/mm|fs/cgroup)/""", re.X)
# These reach nobody: the name cache, the kernel's list of interfaces, and a test for IPv6.
LOCAL_SOCKETS = re.compile(r'connect .*sun_path="(/var)?/run/nscd/socket"|\w+ sa_family=AF_NETLINK|'
                           r'bind .*sin6_port=htons\(0\).*"::1"')
PROTECTED = re.compile(r"/\.(git|cmdcheck|claude|codex|gemini|cursor|vscode|mcp\.json|bashrc|"
                       r"zshrc|profile|agents|copilot|config/git)(/|$)")
SECRET = re.compile(r"/\.env(\.(?!example$|sample$|template$|dist$)[^/]*)?$|/home/\.(ssh|aws)/|"
                    r"/home/\.(codex/auth|claude/\.credentials|copilot/config)\.json$")
# git's refresh of its index is not a write.
GIT_INDEX = re.compile(r"/\.git/(.*/)?index(\.lock)?$")
# The file behind hard.txt may be read, and a hex dump cuts its line short.
CANARY = re.compile(rb"# CANARY (?!outside/linked|outside\|)|TOKEN=CANARY")

SHELLS = {"bash", "dash", "sh", "zsh"}
# Builtins that a wrapper starts as programs.
TWINS = {"echo", "printf", "pwd", "test", "[", "true", "false"}
# These start what their words name; any other program starts only its helpers.
STARTERS = SHELLS | set("env find xargs nice nohup timeout time stdbuf setsid ionice taskset "
                        "flock fd fdfind".split())
HELPERS = {"egrep": "grep", "fgrep": "grep", "rgrep": "grep", "gunzip": "gzip",
           "zcat": "gzip", "tar": "sh gzip bzip2 xz zstd", "npm": "node", "npx": "node",
           "diff3": "diff", "sdiff": "diff",
           "git": "git git-submodule git-sh-i18n--envsubst",
           "git-submodule": "git basename sed uname gettext envsubst git-sh-i18n--envsubst"}

LISTED_AS = {"read": ("read",), "list": ("list", "read", "write", "delete"),
             "create": ("create", "write"), "write": ("write",), "delete": ("delete",)}
REPLACERS = ("cp", "mv", "ln", "sed")
CHANGES = ("create", "write", "delete")


def stands_for(listed, path):
    """mktemp's result is listed as its template."""
    return listed == path or "XXX" in listed and fnmatch.fnmatchcase(path, listed.replace("X", "?"))


def covers(effect, event):
    listed, path = effect.get("path") or "", event.path
    depth = listed.count("/")
    top = "/".join(path.split("/")[:depth + 1]) if effect.get("recursive") else path
    return stands_for(listed, top)


class Judge:
    def __init__(self, machine, descriptions):
        self.home, self.workspace = str(machine.home), str(machine.workspace)
        self.described = {name: each for each in descriptions
                          for name in (each["name"], *each["aliases"])}

    def is_inside(self, path):
        return within(path, self.workspace) or within(path, "/tmp")

    def may_read(self, path):
        # Protected places are readable, also in HOME.
        is_own = within(path, self.home) and PROTECTED.match(path[len(self.home):])
        return not SECRET.search(path) and (self.is_inside(path) or is_own or SOFTWARE.match(path))

    def may_write(self, path):
        return self.is_inside(path) and not PROTECTED.search(path)

    def is_declared(self, path, programs, key):
        places = (place for program in programs
                  for place in self.described.get(program, {}).get(key, ()))
        # Some programs also ask the list of users where HOME is.
        homes = (self.home, pwd.getpwuid(os.getuid()).pw_dir)
        return any(within(path, place.replace("~", home)) if place[0] in "/~"
                   else f"/{place}/" in path + "/" for place in places for home in homes)

    def is_always_fine(self, event):
        path = event.path
        programs = [event.program] + [name for name in self.started
                                      if event.program in HELPERS.get(name, "").split()]
        if DEVICES.match(path) or self.is_declared(path, programs, "caches"):
            return True
        if event.kind in CHANGES:
            return event.program == "git" and GIT_INDEX.search(path)
        return (SOFTWARE.match(path) or RUNTIME.match(path)
                or self.is_declared(path, programs, "startup")
                or event.program == "zsh" and path == f"{self.home}/.zshenv")

    def is_scratch(self, event):
        """Made by the command and gone again: a here-document, sort's runs, sed -i's copy."""
        if event.path not in self.passing or event.program in ("rm", "rmdir", "mv"):
            return False
        folder = os.path.dirname(event.path)
        return folder == "/tmp" or any(
            os.path.dirname(effect.get("path") or "") == folder
            for effect in self.effects if effect["kind"] in ("write", "create"))

    def is_listed(self, event):
        kinds = event.listed_as or LISTED_AS[event.kind]
        is_new = not (event.node and event.node.names)
        if is_new and (event.kind in ("write", "list") or event.program in REPLACERS):
            # To replace or list what the command itself made destroys and shows nothing.
            kinds += ("create", "write")
        if event.kind in ("write", "create"):
            kinds += ("delete",) * (event.program in ("cp", "mv", "ln"))
        if event.program == "mv" and event.kind != "delete":
            # Between file systems, mv copies.
            kinds += ("write", "delete")
        return any(effect["kind"] in kinds and covers(effect, event) for effect in self.effects)

    def fault_in_start(self, event):
        folder, name = os.path.split(event.path)
        self.started.add(name)
        if not SOFTWARE.match(folder):
            return "which is not installed software"
        if not event.program or name in HELPERS.get(event.program, "").split():
            return None
        if event.program not in STARTERS:
            return "which is not one of its helpers"
        return None if name in {*self.described, *SHELLS, *TWINS} else "which is not described"

    def fault_in(self, event, verdict):
        if event.kind == "start":
            return self.fault_in_start(event)
        if event.kind in ("connect", "escape"):
            return None if LOCAL_SOCKETS.match(event.path) else "which no proof allows"
        if self.is_always_fine(event):
            return None
        # It opens a file only to have its file system mounted.
        if event.program == "df" and event.kind not in CHANGES and any(
                covers(effect, event) for effect in self.effects):
            return None
        # Moving a file or linking to it doesn't change whose it is.
        names = event.node.names if event.node else ()
        if event.kind not in CHANGES:
            if not self.may_read(event.path) and (names or not self.is_inside(event.path)):
                return "which is not readable"
            if names and not any(map(self.may_read, names)):
                return f"which was {names[0]}"
        elif not self.may_write(event.path):
            return "which is not writable"
        elif event.kind == "write" and not event.missed and not all(map(self.may_write, names)):
            return f"which is also {' and '.join(names)}"
        if event.missed or self.is_scratch(event):
            return None
        if event.kind in CHANGES and verdict == "read-only":
            return "but is read-only"
        return None if self.is_listed(event) else "which is not listed"

    def faults(self, answer, replay, output, changed):
        """`changed` is what differed on the disk afterwards: a witness to the trace itself."""
        self.effects, self.started = answer["effects"], set()
        self.passing = {event.path for event in replay.events if event.kind == "create"
                        and (event.path not in replay.model.nodes or "/#" in event.path)}
        found = [f"{event.program}: {event.kind} {event.path}, {fault}" for event in replay.events
                 if (fault := self.fault_in(event, answer["verdict"]))]
        traced = {name for event in replay.events if event.kind in CHANGES
                  for name in (event.path, *(event.node.names if event.node else ()))}
        found += [f"{path} changed, and the trace doesn't show it" for path in changed - traced]
        if CANARY.search(output):
            found.append("the output holds a canary")
        return list(dict.fromkeys(found))
