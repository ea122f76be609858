"""Runs in a virtual machine whose kernel can't load tcp_diag, unix_diag or overlay."""

import shlex
from pathlib import Path

from tests.support.chats import SandboxTest, listens
from tests.support.island import policy_flags, wait_until

# It listens on each port that it is told, and closes the one before.
SERVER = """import socket, sys
for line in sys.stdin:
    host, port = line.split()
    server = socket.create_server((host, int(port)), family=socket.getaddrinfo(host, 0)[0][0])
    print("listening", flush=True)
"""


class WithoutModules(SandboxTest):
    def tearDown(self):
        self.assertEqual(Path("/proc/modules").read_text(), "")

    def follow_its_ports(self, *launcher):
        server = self.start(*launcher, "-c", f"python3 -c {shlex.quote(SERVER)}")
        for host, port in (("127.0.0.1", 8001), ("::1", 8002)):
            print(host, port, file=server.stdin, flush=True)
            self.assertEqual(server.stdout.readline(), "listening\n")
            wait_until(lambda: listens(port))
        wait_until(lambda: not listens(8001))
        server.stdin.close()
        self.assertEqual(server.wait(), 0, server.stderr.read())
        wait_until(lambda: not listens(8002))

    def test_a_single_commands_ports_are_published_and_withdrawn(self):
        self.follow_its_ports("polrun", *policy_flags(self.machine, allowLocalBinding=True))

    def test_so_are_a_chats(self):
        self.follow_its_ports("cmdcheck", "run", "--chat", "chat")
