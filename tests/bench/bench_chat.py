"""What a chat's sandbox costs while nothing happens in it, and what its commands leave behind."""

import os
import time
from pathlib import Path

from tests.support import island
from tests.support.bench import figure
from tests.support.chats import listens, processes, status_of
from tests.support.harness import Machine

CHATS, IDLE_SECONDS, COMMANDS = 20, 10, 1000
SERVER = """import socket, sys
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
while True:
    server.accept()[0].close()
"""
CLIENT = "echo >made; exec 3<>/dev/tcp/127.0.0.1/8000"


def run(machine, chat, command):
    machine.run("cmdcheck", "run", "--chat", chat, "-c", command, check=True)


def start_server(machine, chat, port):
    run(machine, chat, f"python3 server.py {port} &")
    island.wait_until(lambda: listens(port))


def ours(machine):
    """Holders, supervisors, keepers, proxies, and the processes that take output."""
    names = ("polrun", "polrun-proxy", "cmdcheck")
    found = set(processes(str(machine.home))) | set(island.processes_on_island())
    return [pid for pid in found if status_of(pid)["Name"] in names]


def work_of(pids):
    """Nanoseconds on a processor, and how often they were given one."""
    rows = [path.read_text().split() for pid in pids
            for path in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return sum(int(row[0]) for row in rows), sum(int(row[2]) for row in rows)


def idle(machine):
    for number in range(CHATS):
        start_server(machine, f"idle{number}", 8001 + number)
    time.sleep(5)
    pids = ours(machine)
    before = work_of(pids)
    time.sleep(IDLE_SECONDS)
    spent, wakings = (new - old for new, old in zip(work_of(pids), before))
    figure(f"processes of ours for {CHATS} chats with a server each", len(pids))
    figure("their share of a core while idle, in percent", spent / 1e7 / IDLE_SECONDS, at_most=0.1)
    figure(f"their wakings in {IDLE_SECONDS} s", wakings)
    machine.end_chats()


def footprint(machine):
    time.sleep(0.5)
    pids = ours(machine)
    holder, = processes("--hold", str(machine.home))
    state = machine.home / ".local/state/cmdcheck/sandboxes"
    temp = machine.run("cmdcheck", "run", "--chat", "long", "-c", "echo $TMPDIR").stdout.strip()
    return {
        "processes": len(pids),
        "descriptors": sum(os.stat(f"/proc/{pid}/fd").st_size for pid in pids),
        "children of the holder": len(Path(f"/proc/{holder}/task/{holder}/children")
                                      .read_text().split()),
        "mounts of the holder": len(Path(f"/proc/{holder}/mountinfo").read_text().splitlines()),
        "files": len([*state.rglob("*"), *Path(temp).rglob("*")]),
        "KiB resident": sum(int(status_of(pid)["RssAnon"].split()[0]) for pid in pids),
    }


def long_chat(machine):
    commands = ("ls", "perl -e 1", "bash client.sh", "cat server.py >copy",
                "sleep 600 >/dev/null 2>&1 & kill $!")
    start_server(machine, "long", 8000)
    for command in commands:
        run(machine, "long", command)
    before = footprint(machine)
    for number in range(COMMANDS):
        run(machine, "long", commands[number % len(commands)])
    for name, count in footprint(machine).items():
        figure(f"after {COMMANDS:,} commands, more {name} (from {before[name]})",
               count - before[name], at_most=0)


def main():
    island.enter()
    machine = Machine()
    # A keeper looks at each new name in /tmp, so other programs' files there would wake it.
    (machine.base / "tmp").mkdir()
    island.bind_over("/tmp", machine.base / "tmp")
    machine.write("../.config/cmdcheck/policy.yaml", "mode: auto\n")
    machine.write("server.py", SERVER)
    machine.write("client.sh", CLIENT)
    idle(machine)
    long_chat(machine)
    machine.remove()


if __name__ == "__main__":
    main()
