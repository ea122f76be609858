"""The audit log as a company uses it: who and where, refusals, syslog, rotation and sharing."""

import concurrent.futures
import json
import os
import pwd
import socket

from tests.support import island
from tests.support.harness import needs
from tests.support.hosts import ChatTest

setUpModule = island.enter


class AuditTest(ChatTest):
    def log(self, *flags):
        self.done = self.machine.run("cmdcheck", "log", "--json", *flags, check=True)
        return [json.loads(line) for line in self.done.stdout.splitlines()]

    def say(self, word):
        return self.machine.run("cmdcheck", "run", "-c", f"true {word}", check=True)


class Records(AuditTest):
    def test_each_names_user_machine_chat_and_policy(self):
        self.policy("mode: auto")
        self.works("ls", env={"USER": "boss", "LOGNAME": "boss"})
        shown = json.loads(self.machine.run("polc", "show", "--json").stdout)
        names = [each.pw_name for each in pwd.getpwall() if each.pw_uid == os.getuid()]
        for record in (*self.log(), *self.outcomes()):
            self.assertEqual(
                [record[key] for key in ("user", "uid", "machine", "chat", "policyHash")],
                [(*names, "boss")[0], os.getuid(), socket.gethostname(), "chat", shown["hash"]])
        self.assertEqual((len(self.log("--chat", "chat")), self.log("--chat", "other")), (1, []))

    @needs("curl")
    def test_a_refused_connection_that_the_command_hides(self):
        self.policy("mode: auto\nsandbox: {network: {allowedDomains: ['*'], "
                    "deniedDomains: [bad.web.test]}}")
        self.write("quiet", "for host in bad.web bad.web private; do curl -s http://$host.test/;"
                   " done >/dev/null\n")
        self.works("sh quiet")
        self.assertEqual(self.log()[0]["refusedConnections"], [
            {"host": "bad.web.test", "port": 80, "reason": "denied", "count": 2},
            {"host": "private.test", "port": 80, "reason": "address", "count": 1}])
        self.assertIn("[refused bad.web.test:80, private.test:80]",
                      self.machine.run("cmdcheck", "log").stdout)

    def test_since(self):
        times = ["2001-03-01T09:59:59Z", "2001-03-01T10:00:00Z", "2001-03-02T00:00:00Z"]
        self.write("../.local/state/cmdcheck/audit.jsonl", "".join(json.dumps(
            {"version": 1, "event": "decision", "id": each, "time": each, "decision": "ask"}) + "\n"
            for each in times))
        self.say("now")
        for since, count in (("2001-03-01", 4), ("2001-03-01T10:00", 3), ("2001-03-02", 2),
                             ("2001-03-01 10:00:01", 2), ("2001-03-01T12:00:00+02:00", 3),
                             ("2001-03-01T10:00:00.000Z", 3), ("2h", 1), ("yesterday", 1),
                             ("999999999w", 4), ("9999-01-01", 0)):
            self.assertEqual(len(self.log("--since", since)), count, since)
        for since in ("", "5", "-2h", "2001-02-30", "01-03-01", "2001-03-01T25:00", "soon"):
            done = self.machine.run("cmdcheck", "log", f"--since={since}")
            self.assertEqual((done.returncode, "--since takes" in done.stderr), (64, True), since)


class Rotation(AuditTest):
    def test_every_record_is_kept_or_counted(self):
        self.policy("audit: {path: ~/logs/audit.jsonl, maxSize: 1K, keepFiles: 3}")
        dropped = {}
        for number in range(12):
            self.say(number)
            lines = [json.loads(line) for path in self.home.glob("logs/*")
                     for line in path.read_text().splitlines()]
            dropped.update({each["id"]: sum(file["records"] for file in each["dropped"])
                            for each in lines if each["event"] == "rotation"})
        self.assertEqual(sorted(path.name for path in self.home.glob("logs/*")),
                         ["audit.jsonl", "audit.jsonl.1", "audit.jsonl.2", "audit.jsonl.3"])
        self.assertEqual(len(lines) + sum(dropped.values()), 2 * 12 + len(dropped))
        numbers = [int(each["command"].split()[1]) for each in self.log()]
        self.assertEqual(numbers, list(range(numbers[0], 12)))
        self.assertIn("were dropped", self.done.stderr)

    def test_writers_at_once_lose_nothing(self):
        self.policy("audit: {maxSize: 2K, keepFiles: none}")
        self.say(0)
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(self.say, range(1, 24)))
        self.assertEqual({(each["command"], each["outcome"]) for each in self.log()},
                         {(f"true {number}", "ran") for number in range(24)})


class Syslog(AuditTest):
    """Each runs cmdcheck over a /dev of its own, so the machine's log gets nothing."""

    def setUp(self):
        super().setUp()
        self.devices = self.machine.base / "dev"
        self.devices.mkdir()
        self.policy("audit: {syslog: true}\npermissions: {deny: [Bash(true *)]}")

    def listen(self, kind):
        server = socket.socket(socket.AF_UNIX, kind)
        self.addCleanup(server.close)
        server.settimeout(island.PATIENCE)
        folder = os.open(self.devices, os.O_RDONLY)
        self.addCleanup(os.close, folder)
        server.bind(f"/proc/self/fd/{folder}/log")
        return server

    def cmdcheck(self, *words):
        return self.machine.run("unshare", "-rm", "sh", "-ec", 'mount --bind "$0" /dev; exec "$@"',
                                self.devices, "cmdcheck", *words)

    def say(self, word):
        return self.cmdcheck("run", "-c", f"true {word}")

    def test_doctor_misses_the_daemon(self):
        def problems():
            return json.loads(self.cmdcheck("doctor", "--json").stdout)["storageProblems"]
        self.assertIn("audit.syslog", problems()[0])
        self.listen(socket.SOCK_DGRAM)
        self.assertEqual(problems(), [])

    def record_in(self, message):
        self.assertRegex(message, rb"^<86>\w{3} [ \d]\d [\d:]{8} cmdcheck\[\d+\]: \{[^\n]*\}\0?$")
        return json.loads(message[message.index(b"{"):].rstrip(b"\0"))

    def test_a_copy_that_always_fits(self):
        server = self.listen(socket.SOCK_DGRAM)
        self.say("%s --token hunter2")
        self.assertEqual(self.record_in(server.recv(1 << 16)), self.log()[0])
        self.say("größe " * 3000)
        message = server.recv(1 << 16)
        record = self.record_in(message)
        self.assertTrue(len(message) < 8096 and record["shortened"])
        self.assertTrue(self.log()[1]["command"].startswith(record["command"]))

    def test_a_stream_socket(self):
        server = self.listen(socket.SOCK_STREAM)
        server.listen()
        self.say("a")
        with server.accept()[0] as connection:
            self.assertEqual(self.record_in(connection.recv(1 << 16))["command"], "true a")

    def test_a_missing_daemon_is_named_and_the_file_still_written(self):
        self.assertIn("audit.syslog", self.say("a").stderr)
        self.assertEqual(len(self.log()), 1)
