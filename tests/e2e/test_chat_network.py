"""A chat's loopback: its servers, the host's view of them, and whose grants are whose."""

import json
import socket
import socketserver
import urllib.request

from tests.support import island
from tests.support.chats import SandboxTest, listens
from tests.support.harness import needs
from tests.support.island import Web, wait_until
from tests.support.walls import connect, python

# For each line that it reads, tries each port and says whether the connection was taken.
KNOCK = """import socket, sys
for _ in sys.stdin:
    print(*(socket.socket().connect_ex(("127.0.0.1", int(port))) == 0 for port in sys.argv[1:]),
          flush=True)
"""


def setUpModule():
    island.enter()


class Collect(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.seen.append(self.rfile.read())


def knock(process):
    print(file=process.stdin, flush=True)
    return [word == "True" for word in process.stdout.readline().split()]


class Servers(SandboxTest):
    @needs("curl", "ss")
    def test_later_commands_and_the_host_reach_a_server_and_another_chat_doesnt(self):
        self.start_server(8101)
        for address in ("localhost:8101", "http://127.0.0.1:8101", "http://0.0.0.0:8101"):
            self.assertEqual(self.works(f"curl -fsS {address}/file"), "old\n")
        self.assertIn(":8101", self.works("ss -ltn"))
        with urllib.request.urlopen("http://127.0.0.1:8101/file") as page:
            self.assertEqual(page.read(), b"old\n")
        self.assertNotEqual(self.send("python3 fetch.py 8101", chat="other").returncode, 0)

    def test_localhost_asks_where_there_is_no_chat_to_serve_it(self):
        def decision(command, *flags):
            return self.machine.answer(command, *flags)["decision"]
        self.assertEqual(decision("curl localhost:5173", "--chat", "c"), "sandbox")
        self.assertEqual(decision("curl localhost.example.org", "--chat", "c"), "ask")
        self.assertEqual(decision("curl localhost:5173"), "ask")
        self.policy("mode: auto\nsandbox: {lifetime: command}")
        self.assertEqual(decision("curl localhost:5173", "--chat", "c"), "ask")

    def test_a_port_is_open_on_the_host_only_while_its_server_listens(self):
        self.works("true")
        self.write("serve.py", """import socket, sys
for line in sys.stdin:
    server = socket.create_server((line.split()[0], 0), family=int(line.split()[1]))
    print(server.getsockname()[1], flush=True)
    sys.stdin.readline()
    server.close()
""")
        server = self.start(*self.polrun("python3 serve.py"))
        for address in (f"127.0.0.1 {socket.AF_INET:d}", f"::1 {socket.AF_INET6:d}"):
            print(address, file=server.stdin, flush=True)
            port = int(server.stdout.readline())
            wait_until(lambda: [each["ports"] for each in self.running()] == [[port]])
            self.assertTrue(listens(port))
            print(file=server.stdin, flush=True)
            wait_until(lambda: self.running()[0]["ports"] == [])
            self.assertFalse(listens(port))

    def test_a_server_can_be_started_again_at_once(self):
        self.write("restart.py", """import os, signal, socket, sys, time
if os.path.exists("pid"):
    os.kill(int(open("pid").read()), signal.SIGKILL)
while socket.socket().connect_ex(("127.0.0.1", 8101)) == 0:
    time.sleep(0.001)
server = socket.create_server(("127.0.0.1", 8101))
if child := os.fork():
    sys.exit(print(child, file=open("pid", "w"), flush=True))
time.sleep(600)
""")
        for _ in range(4):
            self.works("python3 restart.py")
            self.assertTrue(listens(8101))

    def test_a_port_that_the_host_uses_is_taken_inside_too(self):
        self.serve(8101, Web)
        bind = python("import socket; socket.create_server(('127.0.0.1', 8101))")
        done = self.send(bind)
        self.assertEqual(done.returncode, 1)
        self.assertIn("Address already in use", done.stderr)
        self.assertRegex(done.stderr, "cmdcheck: .*8101")
        self.policy("mode: auto\nsandbox: {network: {allowLocalBinding: false}}")
        self.works(bind)

    def test_nothing_is_published_without_allow_local_binding(self):
        self.policy("mode: auto\nsandbox: {network: {allowLocalBinding: false}}")
        self.works("python3 -m http.server 8101 --bind 127.0.0.1 &")
        self.works("sh -c 'until python3 fetch.py 8101; do sleep 0.05; done' 2>/dev/null")
        self.assertFalse(listens(8101))

    def test_unix_sockets_of_the_chat_are_reached_and_the_hosts_are_not(self):
        temp = self.works("echo $TMPDIR").strip()
        names = ["here.sock", f"{self.workspace}/sub/there.sock", f"{temp}/temp.sock", "\0abstract"]
        self.write("sub/keep", "")
        self.write("serve.py", "import os, socket, time\n"
                               f"names = {names!r}\n"
                               "servers = [socket.create_server(name, family=socket.AF_UNIX)"
                               " for name in names]\nos.fork() or time.sleep(600)\n")
        self.works("python3 serve.py")
        for name in names:
            with self.subTest(name):
                self.write("client.sh", connect(name))
                self.works("sh client.sh")
                self.assertNotEqual(self.send("sh client.sh", chat=repr(name)).returncode, 0)
        (self.workspace / "here.sock").unlink()
        with socket.create_server(str(self.workspace / "here.sock"), family=socket.AF_UNIX):
            self.assertNotEqual(self.send(connect("here.sock")).returncode, 0)


class Grants(SandboxTest):
    def setUp(self):
        super().setUp()
        self.write("knock.py", KNOCK)
        self.works("true")
        self.report = self.machine.base / "report.json"

    def test_a_port_and_the_proxy_serve_only_the_commands_that_were_granted_them(self):
        self.serve(5432, Collect)
        proxy = self.machine.run(*self.polrun("echo ${http_proxy##*:}", "--allow-domain",
                                              "web.test")).stdout.strip()
        command = f"python3 knock.py 5432 {proxy}"
        earlier = self.start(*self.polrun(command))
        self.assertEqual(knock(earlier), [False, False])
        first = self.start(*self.polrun(command, "--allow-port", "5432"))
        second = self.start(*self.polrun(command, "--allow-port", "5432", "--allow-domain",
                                         "web.test"))
        self.assertEqual([knock(each) for each in (first, second, earlier)],
                         [[True, False], [True, True], [False, False]])
        first.communicate()
        self.assertEqual(knock(second), [True, True])

    def test_a_message_arrives_although_its_sender_has_gone(self):
        server = self.serve(5432, Collect)
        for number in range(5):
            self.machine.run(*self.polrun(f"echo {number} >/dev/tcp/127.0.0.1/5432",
                                          "--allow-port", "5432"), check=True)
        wait_until(lambda: sorted(server.seen) == [b"%d\n" % number for number in range(5)])

    @needs("curl")
    def test_a_background_process_keeps_its_own_proxy(self):
        server = island.Server("", 80, Web)
        self.addCleanup(server.close)
        self.write("later.sh", "until [ -e go ]; do sleep 0.02; done\n"
                               "curl -s web.test >new; curl -s other.test >>new; mv new got\n")
        self.machine.run(*self.polrun("sh later.sh >/dev/null 2>&1 &", "--allow-domain",
                                      "web.test"), check=True)
        later = self.start(*self.polrun("curl -s other.test; echo; cat", "--allow-domain",
                                        "other.test"))
        self.assertEqual(later.stdout.readline(), "hello\n")
        self.write("go", "")
        wait_until(lambda: self.exists("got"))
        self.assertRegex((self.workspace / "got").read_text(), "^hello(?!hello).*other.test")

    def test_the_report_names_the_ports_that_refused_this_command(self):
        self.start_server(8101)
        self.machine.run(*self.polrun("python3 knock.py 8101 5432", "--report", self.report),
                         input="\n\n", check=True)
        self.assertEqual(json.loads(self.report.read_text())["refusals"],
                         [{"kind": "port", "port": 5432}])

    def test_a_command_with_the_open_network_reaches_the_chats_servers(self):
        self.start_server(8101)
        done = self.machine.run(*self.polrun("python3 fetch.py 8101", "--network", "open"))
        self.assertEqual(done.stdout, "old\n\n", done.stderr)
