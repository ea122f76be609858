"""The proxy is confined, in each thread and process, and still does its work."""

import os
import socket
import struct
import threading
from pathlib import Path

from tests.support import island
from tests.support.harness import BUILD, needs
from tests.support.island import PUBLIC, IslandTest
from tests.support.walls import python, this_kernel

SERVER = python("""import socket, sys
server = socket.create_server(("127.0.0.1", 8123))
print("listening", flush=True)
client = server.accept()[0]
client.send(b"hi")
sys.stdin.read()""")
MODULE = """#include <netdb.h>
#include <nss.h>
enum nss_status _nss_made_gethostbyname4_r(const char *name, struct gaih_addrtuple **found)
{
    static struct gaih_addrtuple address = {.family = AF_INET, .addr = {1}};
    *found = &address;
    return NSS_STATUS_SUCCESS;
}
"""


def setUpModule():
    island.enter()
    IslandTest.resolver = island.Resolver()


class Walls(IslandTest):
    def attempt(self, state, action, argument, abi=None):
        older = [] if abi is None else [BUILD / "tests/tools/older_kernel", f"abi={abi}", "--"]
        return self.machine.run(*older, BUILD / "tests/tools/as_proxy", state, action, argument,
                                check=True).stdout.strip()

    def versions(self):
        return range(this_kernel()["landlockAbi"] + 1)

    def cover(self, path, source):
        island.bind_over(path, source)
        self.addCleanup(island.libc.umount2, os.fsencode(path), 2)

    def test_each_thread_and_helper_is_confined(self):
        self.policy(allowedDomains=["web.test"])
        process = self.start(SERVER, "--publish", "8123")
        self.assertEqual(process.stdout.readline(), "listening\n")
        with socket.create_connection(("127.0.0.1", 8123)) as client:
            self.assertEqual(client.recv(2), b"hi")
            proxy, = [number for number, name in island.processes_on_island().items()
                      if name == "polrun-proxy"]
            helper, = Path(f"/proc/{proxy}/task/{proxy}/children").read_text().split()
            tasks = [*Path(f"/proc/{proxy}/task").iterdir(),
                     *Path(f"/proc/{helper}/task").iterdir()]
            self.assertGreaterEqual(len(tasks), 4)
            own = status_of(Path("/proc/self"))
            for status in map(status_of, tasks):
                self.assertEqual((status["NoNewPrivs"], status["Seccomp"]), ("1", "2"))
                self.assertEqual(int(status["Seccomp_filters"]), int(own["Seccomp_filters"]) + 1)
                self.assertEqual(int(status["CapPrm"], 16) & ~(1 << 10), 0)

    def test_it_can_change_and_start_nothing_on_any_kernel(self):
        kept, new = self.write("kept", "text"), self.workspace / "new"
        attempts = [("write", new), ("write", kept), ("truncate", kept), ("chmod", kept),
                    ("remove", kept), ("execute", "/bin/echo"), ("fork", "-"),
                    ("signal", os.getpid())]
        for abi in self.versions():
            for attempt in attempts:
                self.assertRegex(self.attempt("confined", *attempt, abi), "denied|not implemented",
                                 (abi, attempt))
        self.assertEqual((kept.read_text(), new.exists()), ("text", False))
        self.assertEqual({self.attempt("free", *attempt) for attempt in attempts}, {"done"})

    def test_it_reads_no_secret_with_any_landlock(self):
        for path in (self.write("../.ssh/id_ed25519", "key"), self.write(".env", "A=1"), self.home):
            self.assertEqual(self.attempt("free", "read", path), "done")
            for abi in self.versions()[1:]:
                self.assertEqual(self.attempt("confined", "read", path, abi), "Permission denied")

    def test_it_reaches_no_socket_of_the_users(self):
        if this_kernel()["landlockAbi"] < 9:
            self.skipTest("this kernel's Landlock doesn't cover socket files")
        path = self.machine.base / "agent"
        self.listen(path)
        self.assertEqual([self.attempt(state, "connect", path) for state in ("free", "confined")],
                         ["done", "Permission denied"])

    def test_names_resolve_on_any_kernel(self):
        for abi in self.versions():
            self.resolver.addresses.append(PUBLIC)
            for name in ("web.test", "by-dns.test"):
                self.assertEqual(self.attempt("confined", "resolve", name, abi), "done", abi)

    @needs("cc")
    def test_a_module_that_nsswitch_names_is_loaded(self):
        source = self.write("lib/module.c", MODULE)
        self.machine.run("cc", "-shared", "-fPIC", "-o", "lib/libnss_made.so.2", source, check=True)
        self.cover("/usr/local/lib", source.parent)
        self.cover("/etc/nsswitch.conf", self.write("nsswitch.conf", "hosts: made\n"))
        self.assertNotEqual(self.attempt("confined", "resolve", "any.test"), "done")
        self.machine.env["LD_LIBRARY_PATH"] = "/usr/local/lib"
        self.assertEqual(self.attempt("confined", "resolve", "any.test"), "done")

    @needs("curl")
    def test_nscd_answers_for_the_proxy(self):
        run = self.machine.base / "run"
        (run / "nscd").mkdir(parents=True)
        self.cover("/var/run", run)
        server = socket.socket(socket.AF_UNIX)
        self.addCleanup(server.close)
        server.bind("/var/run/nscd/socket")
        server.listen()
        threading.Thread(target=answer_as_nscd, args=(server,), daemon=True).start()
        self.policy(allowedDomains=["cached.test"])
        self.assertEqual(self.output("curl -fsS http://cached.test/"), "hello")


def status_of(task):
    return {key: value.strip() for line in (task / "status").read_text().splitlines()
            for key, value in [line.split(":", 1)]}


def answer_as_nscd(server):
    """Gives PUBLIC for any getaddrinfo request, and declines the others."""
    version, getaddrinfo = 2, 14
    while True:
        with server.accept()[0] as client:
            if struct.unpack_from("2i", client.recv(1024)) == (version, getaddrinfo):
                client.sendall(struct.pack("6i4sB", version, 1, 1, 4, 0, 0,
                                           socket.inet_aton(PUBLIC), socket.AF_INET))
