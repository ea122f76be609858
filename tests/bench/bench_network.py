"""The proxy's speed against a direct download, and what 500 connections leave behind."""

import os
import socketserver
import subprocess
import time
import unittest

from tests.support import island
from tests.support.bench import figure, side_by_side, skip
from tests.support.harness import SOURCE, Machine

FILE_SIZE, REPEATS = 64 << 20, 32
CONNECTIONS = 500


class Download(socketserver.StreamRequestHandler):
    """By sendfile, so that the server isn't what limits the direct download."""

    def handle(self):
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % (FILE_SIZE * REPEATS))
        with open(self.server.path, "rb") as file:
            for _ in range(REPEATS):
                self.request.sendfile(file, 0, FILE_SIZE)
                file.seek(0)


def download(machine, polrun):
    island.Server(island.PUBLIC, 80, Download).path = machine.write("file", os.urandom(FILE_SIZE))
    curl = ["curl", "-fsS", "-o", "/dev/null", "http://web.test/"]
    times = side_by_side(machine, {"2 GiB, direct": curl, "HTTP proxy": polrun + curl,
                                   "CONNECT tunnel": polrun + curl + ["--proxytunnel"]}, rounds=7)
    for name in ("HTTP proxy", "CONNECT tunnel"):
        figure(f"{name}, speed / direct", times["2 GiB, direct"] / times[name], at_least=0.5)


def holdings(process):
    return sum(len(os.listdir(f"/proc/{process}/{part}")) for part in ("fd", "task"))


def crowd(machine, polrun):
    """The proxy's idle state after one connection is the mark for its state after them all."""
    island.Server(island.PUBLIC, 7, island.Echo)
    idle = {}
    for count in (1, CONNECTIONS):
        words = polrun + ["python3", SOURCE / "tests/support/crowd.py", "web.test", "7", str(count)]
        with subprocess.Popen(words, env=machine.env, cwd=machine.workspace, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            served = int(process.stdout.readline())
            time.sleep(2)
            idle[count], = [holdings(number) for number, name
                            in island.processes_on_island().items() if name == "polrun-proxy"]
    figure("connections served at once", served, at_least=CONNECTIONS)
    figure("descriptors and threads leaked", idle[CONNECTIONS] - idle[1], at_most=0)
    figure("processes left", len(island.processes_on_island()), at_most=0)


def main():
    try:
        island.enter()
    except unittest.SkipTest as why:
        return skip("the proxy", why)
    machine = Machine()
    polrun = ["polrun", *island.policy_flags(machine, allowedDomains=["web.test"]), "--"]
    download(machine, polrun)
    crowd(machine, polrun)
    machine.remove()


if __name__ == "__main__":
    main()
