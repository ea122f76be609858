"""A network with no route out, and servers to put on it.

enter() moves this process into user, network and mount namespaces of its own. Every address that a
test connects to is on their one interface, and names come from their own hosts file and resolver.
"""

import ctypes
import fcntl
import http.server
import json
import os
import socket
import socketserver
import struct
import tempfile
import threading
import time
import unittest
from pathlib import Path

from tests.support.walls import PolrunTest

PUBLIC, SECOND_PUBLIC, PRIVATE = "203.0.113.10", "203.0.113.11", "10.9.8.7"
HOSTS = f"""127.0.0.1 localhost loop.test
{PUBLIC} web.test a.web.test bad.web.test other.test registry.test
{PRIVATE} private.test
"""
CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWNET, MS_BIND = 0x20000, 0x10000000, 0x40000000, 0x1000
SIOCSIFFLAGS, SIOCSIFADDR, IFF_UP = 0x8914, 0x8916, 1
PATIENCE = 60

libc = ctypes.CDLL(None, use_errno=True)


def bind_over(path, source):
    if libc.mount(os.fsencode(source), os.fsencode(path), None, ctypes.c_ulong(MS_BIND), None):
        raise unittest.SkipTest(f"can't mount over {path}: {os.strerror(ctypes.get_errno())}")


def enter():
    """Call before any thread starts. Programs started afterwards have no capabilities."""
    user, group = os.getuid(), os.getgid()
    if not hasattr(libc, "unshare") or libc.unshare(CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWNS):
        raise unittest.SkipTest("this machine gives no user and network namespaces")
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        for index, address in enumerate((PUBLIC, SECOND_PUBLIC, PRIVATE)):
            fcntl.ioctl(handle, SIOCSIFADDR, struct.pack(
                "16sH2x4s16x", b"lo:%d" % index, socket.AF_INET, socket.inet_aton(address)))
    folder = Path(tempfile.mkdtemp(dir=os.environ.get("TEST_SCRATCH")))
    for name, text in (("hosts", HOSTS), ("resolv.conf", f"nameserver {SECOND_PUBLIC}\n"),
                       ("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n")):
        (folder / name).write_text(text)
        bind_over(f"/etc/{name}", folder / name)
    if os.path.isdir("/run/nscd"):
        bind_over("/run/nscd", folder)


class Server(socketserver.ThreadingTCPServer):
    """Serves from its making until close(). Handlers note what they were sent in `seen`."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 1024

    def __init__(self, address, port, handler):
        super().__init__((address, port), handler)
        self.port, self.seen = self.server_address[1], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Web(http.server.BaseHTTPRequestHandler):
    """Sends server.files[path], or else the request's body or "hello". It never hangs up first."""

    protocol_version = "HTTP/1.1"

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body

    def do_GET(self):
        self.server.seen.append((self.requestline, self.headers))
        files = getattr(self.server, "files", {})
        body = files.get(self.path.partition("?")[0], self.read_body() or b"hello")
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = False

    do_POST = do_GET

    def do_CONNECT(self):
        """As a company proxy: the tunnel leads back to this handler."""
        self.server.seen.append((self.requestline, self.headers))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        while data := self.request.recv(65536):
            self.request.sendall(data)


class Resolver:
    """Answers each query for an IPv4 address with the next of `addresses`, and notes its name."""

    def __init__(self):
        self.addresses, self.names = [], []
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind((SECOND_PUBLIC, 53))
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while True:
            query, client = self.socket.recvfrom(512)
            end, answer = query.index(0, 12), b""
            if query[end + 1:end + 3] == b"\0\1":
                self.names.append(query[12:end])
                if self.addresses:
                    answer = struct.pack(">HHHIH4s", 0xc00c, 1, 1, 0, 4,
                                         socket.inet_aton(self.addresses.pop(0)))
            head = query[:2] + struct.pack(">5H", 0x8180, 1, bool(answer), 0, 0)
            self.socket.sendto(head + query[12:end + 5] + answer, client)


def policy_flags(machine, **network):
    """Builds a bundle with these sandbox.network settings, and returns polrun's flags for it."""
    policy, bundle = machine.base / "network.json", machine.base / "network.bundle"
    policy.write_text(json.dumps({"sandbox": {"network": network}}))
    done = machine.run("polc", "build", "--policy", policy, "-o", bundle)
    assert done.returncode == 0, done.stderr
    return ["-p", bundle]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def processes_on_island():
    """The other live processes of this network namespace, as {id: name}."""
    own, found = os.readlink("/proc/self/ns/net"), {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(folder / "ns/net") == own and int(folder.name) != os.getpid():
                found[int(folder.name)] = (folder / "comm").read_text().strip()
        except OSError:
            pass
    return found


class IslandTest(PolrunTest):
    """self.web serves port 80 of every address. The module must have called enter()."""

    def setUp(self):
        super().setUp()
        self.web = self.serve("", 80, Web)

    def serve(self, address, port, handler):
        server = Server(address, port, handler)
        self.addCleanup(server.close)
        return server

    def policy(self, **network):
        self.flags = policy_flags(self.machine, **network)

    def refusals(self):
        return [(each["host"], each["reason"], each.get("setting"))
                for each in self.report()["refusals"]]
