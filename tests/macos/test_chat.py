"""A chat through cmdcheck, with the macOS launcher in polrun's place."""

import json
import shutil
import socket
import time

from tests.macos.launcher import POLRUN, LauncherTest
from tests.support.harness import BIN, BUILD
from tests.support.seatbelt import Profile

WAITER = "sh -c 'trap \"echo asked > ended; exit\" TERM; echo $$ > pid; sleep 300 & wait'"


class Chat(LauncherTest):
    def setUp(self):
        super().setUp()
        programs = self.machine.base / "bin"
        programs.mkdir()
        for source, name in ((BIN / "cmdcheck", "cmdcheck"), (BIN / "polc", "polc"),
                             (POLRUN, "polrun")):
            shutil.copy(source, programs / name)
        (self.machine.base / "libexec").symlink_to(BUILD / "libexec")
        self.machine.env["PATH"] = f"{programs}:{self.machine.env['PATH']}"

    def send(self, command, *flags):
        return self.machine.run("cmdcheck", "run", "--mode", "auto", *flags, "-c", command)

    def listed(self):
        return json.loads(self.machine.run("cmdcheck", "ps", "--json").stdout)["commands"]

    def eventually(self, check):
        deadline = time.monotonic() + 60
        while not check():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def start_waiter(self):
        done = self.send(f"setsid {WAITER} &", "--chat", "a")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.eventually((self.machine.workspace / "pid").exists)
        self.assertEqual(len(self.listed()), 1)

    def test_tmpdir_lasts_for_its_chat(self):
        self.send('echo kept > "$TMPDIR/note"', "--chat", "a")
        self.assertEqual([self.send('cat "$TMPDIR/note"', "--chat", chat).stdout for chat in "ab"],
                         ["kept\n", ""])

    def test_a_server_runs_until_it_is_stopped(self):
        self.start_waiter()
        self.assertEqual(self.machine.run("cmdcheck", "stop", "--all").returncode, 0)
        self.assertEqual((self.machine.workspace / "ended").read_text(), "asked\n")
        self.assertEqual(self.listed(), [])

    def test_the_chats_end_takes_its_servers_along(self):
        self.start_waiter()
        self.machine.run("cmdcheck", "rules", "end-chat", "a", check=True)
        self.assertTrue((self.machine.workspace / "ended").exists())
        self.eventually(lambda: not any(self.temp.iterdir()))

    def test_a_job_that_finishes_leaves_the_list(self):
        self.send("until test -e go; do sleep 0.1; done &", "--chat", "a")
        self.assertEqual(len(self.listed()), 1)
        self.machine.write("go", "")
        self.eventually(lambda: not self.listed())

    def test_without_a_chat_the_end_of_a_server_is_told(self):
        self.assertIn("a background process was ended", self.send(f"setsid {WAITER} &").stderr)

    def test_a_closed_port_is_named_in_a_macs_words(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            port = server.getsockname()[1]
            self.machine.write("try.sh", f"echo 'Error: connect EPERM 127.0.0.1:{port}'; exit 1")
            self.assertIn(f"kept it from port {port}", self.send("sh try.sh").stderr)

    def test_a_line_runs_in_steps(self):
        self.machine.write("../.gitconfig", "[user]\nname = a\nemail = a@a.example\n")
        self.machine.write("build.sh", 'cp "$PROFILE_COPY" first-profile')
        done = self.send("sh build.sh && git add build.sh && git commit -qm Built", "--chat", "a")
        self.assertEqual(done.returncode, 0, done.stderr)
        index = str(self.machine.workspace / ".git/index")
        self.assertEqual([Profile.from_copy(path).allows("file-write-data", index) for path in
                          (self.machine.workspace / "first-profile", self.copy)], [False, True])

    def test_undo(self):
        self.machine.write("notes.txt", "mine")
        self.send("python3 -c 'open(\"notes.txt\", \"w\")'", "--chat", "a")
        self.assertEqual((self.machine.workspace / "notes.txt").read_text(), "")
        self.machine.run("cmdcheck", "undo", "--yes", check=True)
        self.assertEqual((self.machine.workspace / "notes.txt").read_text(), "mine")
