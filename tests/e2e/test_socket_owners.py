"""A chat's commands find the process behind a port, and learn no more of each other."""

from tests.support import island
from tests.support.harness import needs
from tests.support.hosts import ChatTest

setUpModule = island.enter


class Owners(ChatTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(self.machine.run, "cmdcheck", "rules", "end-chat", "chat")
        self.write("serve.py", "import socket, time\nkept = open('file')\n"
                               "server = socket.create_server(('127.0.0.1', 8200))\n"
                               "open('ready', 'w')\ntime.sleep(300)\n")
        self.server = self.works("python3 serve.py >/dev/null 2>&1 & echo $!").strip()
        island.wait_until(lambda: self.exists("ready"))

    @needs("lsof", "fuser", "ss")
    def test_the_usual_programs_name_the_server(self):
        for command in ("lsof -ti :8200", "fuser 8200/tcp", "ss -ltnp | grep -o 'pid=[0-9]*'"):
            done = self.send(command)
            self.assertEqual(done.stdout.strip().removeprefix("pid="), self.server, done)
            self.assertNotIn("cmdcheck", done.stderr)
        self.assertEqual(self.send("lsof -ti :8200", chat="other").stdout, "")
        self.machine.run("cmdcheck", "rules", "end-chat", "other")

    @needs("lsof")
    def test_files_stay_closed_and_that_is_said(self):
        self.write("peek.sh", f"cd /; for f in /proc/{self.server}/fd/* /proc/1/fd/*; do "
                              "readlink $f; cat $f; done 2>/dev/null; true")
        self.assertRegex(self.works("lsof -ti :8200 >/dev/null; sh peek.sh"),
                         r"\Asocket:\[\d+\]\n\Z")
        self.assertIn("can't see which files", self.send("lsof file").stderr)
