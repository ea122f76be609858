"""What the proxy lets out and what it refuses, on a network with no route out."""

import base64
import json
import os
import shutil
import socket

from tests.support import island
from tests.support.harness import BUILD, SOURCE, needs
from tests.support.island import PRIVATE, PUBLIC, Echo, IslandTest, Web
from tests.support.walls import PolrunTest

KEY = "sandbox.network."
STATUS = "curl -s -o /dev/null -w '%{http_code} '"
SOCKS = 'curl -sS -x "socks5h://${HTTP_PROXY#http://}"'
# Sends its input to the proxy, and prints all that comes back.
RAW = 'exec 3<>/dev/tcp/127.0.0.1/${HTTP_PROXY##*:}; cat >&3; cat <&3'


def setUpModule():
    island.enter()
    IslandTest.resolver = island.Resolver()


def statuses(*hosts):
    return "; ".join(f"{STATUS} http://{host}/" for host in hosts)


@needs("curl")
class Names(IslandTest):
    def test_each_protocol_reaches_an_allowed_name_and_no_other(self):
        self.policy(allowedDomains=["web.test"])
        for client in ("curl -fsS", "curl -fsS --proxytunnel", SOCKS):
            self.assertEqual(self.output(f"{client} http://web.test/"), "hello")
            done = self.inside(f"{client} http://other.test/")
            self.assertNotEqual(done.returncode, 0)
            self.assertRegex(done.stderr.splitlines()[-1], "other.test:80.*allowedDomains")
            self.assertEqual(self.refusals(), [("other.test", "unlisted", KEY + "allowedDomains")])
        self.assertEqual(len(self.web.seen), 3)

    def test_wildcards_denials_ports_and_spellings(self):
        self.policy(allowedDomains=["*.web.test", "other.test:81"], deniedDomains=["bad.web.test"])
        hosts = "a.web.test", "A.WEB.test.", "web.test", "BAD.web.test.", "other.test", PUBLIC
        self.assertEqual(self.output(statuses(*hosts)), "200 200 403 403 403 403 ")
        self.assertIn(("bad.web.test", "denied", KEY + "deniedDomains"), self.refusals())

    def test_a_denied_name_holds_under_open(self):
        self.policy(mode="open", deniedDomains=["other.test"])
        self.assertEqual(self.output(statuses("web.test", "other.test")), "200 403 ")
        self.assertNotEqual(self.inside("curl --noproxy '*' http://other.test/").returncode, 0)

    def test_nothing_goes_around_the_proxy_not_even_a_query(self):
        self.resolver.names.clear()
        for settings in ({"mode": "off"}, {"allowedDomains": ["web.test"]}):
            self.policy(**settings)
            self.output(f"! curl --noproxy '*' http://{PUBLIC}/ && ! curl http://127.0.0.1/ && "
                        "! getent hosts data.other.test && ! curl -f http://data.other.test/")
        self.assertEqual((self.web.seen, self.resolver.names), ([], []))

    def test_a_failed_command_is_told_that_it_had_no_way_out(self):
        for settings, cause in (({"mode": "off"}, "mode is off"),
                                ({"allowedDomains": ["web.test"]}, "around the proxy")):
            self.policy(**settings)
            for host in (PUBLIC, "unresolved.test"):
                done = self.inside(f"curl --noproxy '*' http://{host}/")
                self.assertIn(cause, done.stderr.splitlines()[-1])
                self.assertEqual(self.refusals(), [("", "direct", KEY + "mode")])
        self.inside("curl http://localhost:81/")
        self.assertEqual(self.refusals(), [])

    def test_own_loopback_is_refused_though_listed(self):
        hosts = ["loop.test", "127.0.0.1", "0x7f.1", "[::ffff:127.0.0.1]"]
        self.policy(allowedDomains=hosts)
        for host in hosts:
            answer = self.output(RAW, input=f"GET http://{host}/ HTTP/1.1\r\n\r\n")
            self.assertRegex(answer, "^HTTP/1.1 403 .*loopback address")
        self.assertEqual(self.web.seen, [])

    def test_a_name_is_resolved_once(self):
        self.policy(allowedDomains=["moving.test"])
        self.resolver.addresses = [PUBLIC, "127.0.0.1"]
        self.serve(PUBLIC, 81, Web)
        self.assertEqual(self.output(statuses("moving.test:81", "moving.test:81")), "200 403 ")

    def test_a_closed_port_is_a_failure_and_no_refusal(self):
        self.policy(allowedDomains=["web.test"])
        self.assertEqual(self.output(statuses("web.test:81")), "502 ")
        self.assertEqual(self.refusals(), [])


@needs("curl")
class Requests(IslandTest):
    def setUp(self):
        super().setUp()
        self.policy(allowedDomains=["web.test"])

    def test_a_connection_is_not_turned_to_another_host(self):
        second = "GET http://other.test/ HTTP/1.1\r\nHost: other.test\r\n\r\n"
        for rest in ("\r\n", "Content-Length: 2\r\n\r\nab",
                     "Transfer-Encoding: chunked\r\n\r\n2;x\r\nab\r\n0\r\n\r\n"):
            first = f"POST http://web.test/ HTTP/1.1\r\nHost: other.test\r\n{rest}"
            self.assertEqual(self.output(RAW, input=first + second).count("HTTP/1.1 200"), 1)
        self.assertEqual([head.get_all("Host") for _, head in self.web.seen], [["web.test"]] * 3)

    def test_a_client_that_keeps_connections_is_judged_each_time(self):
        answer = self.output("curl -s http://web.test/ http://other.test/ http://web.test/")
        self.assertRegex(answer, "^hellopolrun: other.test:80 .*\nhello$")

    def test_large_bodies_arrive_whole_both_ways(self):
        self.machine.write("body", os.urandom(5_000_000))
        for flags in ("", "-H 'Transfer-Encoding: chunked'", "--proxytunnel"):
            self.output(f"curl -fsS {flags} --data-binary @body http://web.test/ | cmp - body")

    def test_bad_requests_get_a_reason(self):
        start = "POST http://web.test/ HTTP/1.1\r\n"
        for request in ("GET / HTTP/1.1\r\n", "nonsense\r\n", "CONNECT web.test HTTP/1.1\r\n",
                        start + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n",
                        start + "Content-Length: -1\r\n", start + "A: b\r\n folded\r\n",
                        start + "A: " + "b" * 40_000 + "\r\n", start + "A: b\r\n" * 20_000):
            self.assertRegex(self.output(RAW, input=request + "\r\n"), "^HTTP/1.1 400 polrun: ")
        self.assertEqual(self.web.seen, [])

    def test_many_connections_at_once_and_a_killed_polrun_leaves_nothing(self):
        self.serve(PUBLIC, 7, Echo)
        script = self.machine.write("crowd.py", (SOURCE / "tests/support/crowd.py").read_text())
        process = self.start(f"python3 {script} web.test 7 500")
        self.assertEqual(process.stdout.readline(), "500\n")
        self.assertIn("polrun-proxy", island.processes_on_island().values())
        process.kill()
        island.wait_until(lambda: not island.processes_on_island())

    def test_the_proxy_starts_only_when_used(self):
        process = self.start("sleep 0.3; echo; cat")
        self.assertEqual(process.stdout.readline(), "\n")
        self.assertNotIn("polrun-proxy", island.processes_on_island().values())


@needs("curl")
class OutsideTheWalls(IslandTest):
    """The proxy starts after the command, and outside: nothing of the command's may run in it."""

    def setUp(self):
        super().setUp()
        self.policy(allowedDomains=["web.test"])

    def install(self, folder):
        for name in ("bin/polrun", "libexec/cmdcheck/polrun-proxy"):
            (folder / name).parent.mkdir(parents=True)
            shutil.copy(BUILD / name, folder / name)
        self.machine.env["PATH"] = f"{folder}/bin:{self.machine.env['PATH']}"

    def test_not_a_program_put_in_its_place(self):
        self.install(self.workspace / "build")
        self.write("planted", f"#!/bin/sh\n: > {self.home}/escaped\n").chmod(0o755)
        self.assertEqual(self.output(
            "mv planted build/libexec/cmdcheck/polrun-proxy && curl -s web.test; :"), "hello")
        self.assertFalse((self.home / "escaped").exists())

    def test_one_that_was_started_early_and_never_used_ends_too(self):
        self.install(self.workspace / "build")
        self.output("true")
        self.assertEqual(island.processes_on_island(), {})

    def test_not_a_library_in_the_project(self):
        self.assertEqual(self.output(
            "echo planted > libc.so.6; LD_LIBRARY_PATH= curl -fsS web.test",
            env={"LD_LIBRARY_PATH": "/absent:"}), "hello")

    def test_not_a_package_managers_settings(self):
        tool = self.write("../bin/yarn", '#!/bin/sh\necho http://web.test\n. "$npm_config_file"')
        tool.chmod(0o755)
        self.policy(mode="registries")
        self.output(f"echo ': > {self.home}/escaped' > settings; curl -f web.test", env={
            "npm_config_file": f"{self.workspace}/settings",
            "PATH": f"{tool.parent}:{self.machine.env['PATH']}"})
        self.assertFalse((self.home / "escaped").exists())

    def test_ssh_finds_it_in_a_hidden_home(self):
        self.install(self.home / "tools")
        PolrunTest.policy(self, filesystem={"home": "hidden"},
                          network={"allowedDomains": ["web.test"]})
        self.serve(PUBLIC, 7, Echo)
        self.assertEqual(self.output(
            "echo back | ~/tools/libexec/cmdcheck/polrun-proxy connect web.test 7"), "back\n")


@needs("curl")
class Asking(IslandTest):
    def ask(self, command):
        ours, theirs = socket.socketpair()
        ours.settimeout(island.PATIENCE)
        with ours, theirs:
            self.host = ours.makefile("rw", buffering=1)
            self.addCleanup(self.host.close)
            return self.start(command, "--ask-fd", theirs.fileno(), pass_fds=[theirs.fileno()])

    def answer(self, line):
        print(line, file=self.host, flush=True)

    def test_each_name_is_asked_once_and_others_pass_meanwhile(self):
        self.policy(allowedDomains=["web.test"], deniedDomains=["bad.web.test"])
        waiting = statuses("Other.test", "other.test", "a.web.test", "a.web.test")
        others = statuses("web.test", "bad.web.test")
        process = self.ask(f"({waiting}) & read; {others}; echo; wait")
        self.assertEqual(json.loads(self.host.readline()), {
            "version": 1, "id": 1, "kind": "network", "host": "other.test", "port": 80})
        print(file=process.stdin, flush=True)
        self.assertEqual(process.stdout.readline(), "200 403 \n")
        self.answer('{"allow": true, "id": 1}')
        self.assertEqual(json.loads(self.host.readline())["host"], "a.web.test")
        self.answer('{"id": 2, "allow": false}')
        self.assertEqual(process.communicate()[0], "200 200 403 403 ")
        self.assertEqual(self.host.read(), "")
        self.assertIn(("a.web.test", "declined", KEY + "allowedDomains"), self.refusals())

    def test_a_bad_answer_or_a_host_that_leaves_is_a_no(self):
        self.policy(allowedDomains=["web.test"])
        for reply in (lambda: self.answer('{"id": 1, "allow": "true"}'), lambda: self.host.close()):
            process = self.ask(statuses("other.test"))
            self.host.readline()
            reply()
            self.assertEqual(process.communicate()[0], "403 ")

    def test_strict_allowlist_asks_nothing(self):
        self.policy(allowedDomains=["web.test"], strictAllowlist=True)
        self.assertIn(KEY + "strictAllowlist", self.ask("curl -s other.test").communicate()[0])
        self.assertEqual(self.host.read(), "")

    def test_managed_domains_only_asks_nothing(self):
        managed, bundle = self.machine.base / "managed.json", self.machine.base / "managed.bundle"
        managed.write_text(json.dumps({"sandbox": {"network": {
            "allowedDomains": ["web.test"], "allowManagedDomainsOnly": True}}}))
        self.machine.run("polc", "build", "--managed", managed, "-o", bundle, check=True)
        self.flags = ["-p", bundle]
        self.assertEqual(self.ask(statuses("web.test", "other.test")).communicate()[0], "200 403 ")
        self.assertEqual(self.refusals(),
                         [("other.test", "unlisted", KEY + "allowManagedDomainsOnly")])


@needs("curl")
class CompanyProxy(IslandTest):
    def setUp(self):
        super().setUp()
        self.company = self.serve(PRIVATE, 0, Web)
        url = f"http://ann:s3cr%40t@{PRIVATE}:{self.company.port}"
        self.machine.env |= {"http_proxy": url, "HTTPS_PROXY": url, "npm_config_proxy": url,
                             "JAVA_TOOL_OPTIONS": "-Xss1m -Dhttp.proxyPassword=s3cr@t"}
        self.policy(allowedDomains=["unresolved.test", "*.web.test"])

    def test_allowed_requests_go_by_it_with_the_password(self):
        self.output("curl -fsS http://unresolved.test/a && curl -fsSp http://unresolved.test/b")
        password = "Basic " + base64.b64encode(b"ann:s3cr@t").decode()
        self.assertEqual([(line, head["Proxy-Authorization"]) for line, head in self.company.seen],
                         [("GET http://unresolved.test/a HTTP/1.1", password),
                          ("CONNECT unresolved.test:80 HTTP/1.1", password),
                          ("GET /b HTTP/1.1", None)])

    def test_refusals_and_exceptions_never_reach_it(self):
        self.policy(allowedDomains=["*.test"], deniedDomains=["other.test"])
        command = statuses("other.test", "private.test", "a.web.test")
        self.assertEqual(self.output(command, env={"NO_PROXY": "x, .web.test"}), "403 403 200 ")
        self.assertEqual(self.company.seen, [])

    def test_one_that_cannot_be_used_is_not_gone_around(self):
        answer = self.output("curl -s a.web.test", env={"http_proxy": f"socks5://{PRIVATE}:1"})
        self.assertIn("must start with http://", answer)
        self.assertEqual(self.web.seen, [])

    def test_the_port_of_a_local_one_is_never_published(self):
        self.output("timeout 2 python3 -m http.server 3128; test $? = 124",
                    env={"http_proxy": "http://127.0.0.1:3128"})
        self.assertEqual(self.report()["published"], [])

    def test_the_password_stays_outside_in_every_mode(self):
        for mode in ("off", "allowlist", "open"):
            self.policy(mode=mode)
            variables = self.output("env")
            self.assertIn("-Xss1m", variables)
            self.assertNotIn("s3cr", variables)
        self.output("curl -fsS http://unresolved.test/")
        self.assertEqual(len(self.company.seen), 1)
