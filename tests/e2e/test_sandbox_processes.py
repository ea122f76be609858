"""What a command inherits, what it can do to other processes, its limits and its end."""

import os
import signal
import subprocess
import threading
import unittest
from pathlib import Path

from tests.support.harness import SANITIZED, needs
from tests.support.island import wait_until
from tests.support.walls import PolrunTest, leftovers, python

DAEMON = "setsid sh -c '(trap \"\" TERM HUP; sleep 600) &' > /dev/null 2>&1; "


class Inheritance(PolrunTest):
    def test_credential_variables_stay_out(self):
        env = {"GITHUB_TOKEN": "hunter2", "AWS_SECRET_ACCESS_KEY": "hunter2", "PLAIN": "plain"}
        found = self.inside("env; cat /proc/*/environ", env=env).stdout
        self.assertNotIn("hunter2", found)
        self.assertIn("PLAIN=plain", found)
        self.policy(env={"pass": ["GITHUB_*"], "drop": ["PLAIN"], "set": {"A": "1", "B": "1"}})
        self.assertEqual(self.output("echo $GITHUB_TOKEN $PLAIN $A $B", "--env", "B=2", env=env),
                         "hunter2 1 2\n")

    def test_so_do_logins_in_urls_and_gits_variables_stay_whole(self):
        env = {"INDEX": "https://hunter2@a.test/x@y amqp://me:hunter2@b.test ssh://git@c.test",
               "GIT_CONFIG_COUNT": "2", "GIT_CONFIG_KEY_0": "user.name",
               "GIT_CONFIG_VALUE_0": "Ann", "GIT_CONFIG_KEY_1": "http.extraHeader",
               "GIT_CONFIG_VALUE_1": "AUTHORIZATION: basic hunter2"}
        self.assertNotIn("hunter2", self.output("env", env=env))
        self.assertEqual(self.output("echo $INDEX; git config user.name", env=env),
                         "https://a.test/x@y amqp://b.test ssh://git@c.test\nAnn\n")
        self.policy(env={"pass": ["INDEX"]})
        self.assertEqual(self.output("echo $INDEX", env=env), env["INDEX"] + "\n")

    def test_descriptors_stay_out_unless_kept(self):
        with open(self.home / "file", "w") as file:
            passed = {"pass_fds": [file.fileno()]}
            self.assertEqual(self.output("ls /proc/$$/fd; :", **passed).split(), ["0", "1", "2"])
            self.output(f"echo kept >&{file.fileno()}", "--keep-fd", file.fileno(), **passed)
        self.assertEqual((self.home / "file").read_text(), "kept\n")

    def test_a_folder_as_a_descriptor_is_refused(self):
        folder = os.open(self.home, os.O_RDONLY)
        self.addCleanup(os.close, folder)
        done = self.inside("touch ran", stdin=folder)
        self.assertEqual((done.returncode, os.listdir(self.workspace)), (125, [".git"]))

    def test_closed_streams_signal_settings_and_umask_are_as_given(self):
        show = "grep -E '^(SigBlk|SigIgn|Umask)' /proc/self/status; ls /proc/$$/fd; ulimit -n"
        setting = ["bash", "-c", 'trap "" HUP; umask 027; ulimit -n 200; exec "$@" <&-', "-"]
        self.around = setting
        self.assertEqual(self.output(show), self.machine.run(*setting, "bash", "-c", show).stdout)

    def test_no_privileges_and_a_filter(self):
        status = dict(line.split(":\t") for line in self.output("cat /proc/$$/status").splitlines())
        self.assertEqual([int(status[key], 16) for key in ("CapPrm", "NoNewPrivs", "Seccomp")],
                         [0, 1, 2])
        self.assertEqual(self.output("id -u"), f"{os.getuid()}\n")
        self.refused("unshare --user true")

    def test_the_policys_syscall_rules(self):
        self.policy(syscalls={"rules": [{"names": ["mkdir", "mkdirat"], "action": "deny"}]})
        self.refused("mkdir new")
        self.output("touch new")


class Neighbours(PolrunTest):
    def test_other_processes_cant_be_seen_or_signalled(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
            self.refused(f"kill -0 {other.pid}", f"cat /proc/{other.pid}/cmdline")
            self.assertEqual(self.output("cat /proc/[0-9]*/comm; :").count("cat"), 0)

    def test_kill_0_stays_inside(self):
        self.around = ["sh", "-c", '"$@"; echo "$?"', "-"]
        self.assertEqual(self.output("kill 0", start_new_session=True), "143\n")

    def test_only_harmless_devices(self):
        self.assertEqual(self.output("ls /dev /dev/pts").split(), [
            "/dev:", "fd", "full", "null", "ptmx", "pts", "random", "shm", "stderr", "stdin",
            "stdout", "tty", "urandom", "zero", "/dev/pts:", "ptmx"])


class Status(PolrunTest):
    def test_exit_statuses(self):
        self.write("plain", "")
        self.write("script", "exit 9").chmod(0o755)
        for words, status in ((["-c", "exit 7"], 7), (["-c", "kill -SEGV $$"], 139),
                              (["--", "absent"], 127), (["--", "./plain"], 126),
                              (["--", "./script"], 9), (["--nonsense"], 125), ([], 125),
                              (["--timeout", "soon", "-c", ":"], 125)):
            with self.subTest(words):
                self.assertEqual(self.machine.run(*self.polrun(*words)).returncode, status)

    def test_arguments_and_the_folder_are_as_given(self):
        (self.workspace / "sub dir").mkdir()
        done = self.machine.run(*self.polrun("--", "sh", "-c", 'printf "%s|" "$PWD" "$@"', "-", "",
                                             "a b", "--report"), cwd=self.workspace / "sub dir")
        self.assertEqual(done.stdout, f"{self.workspace}/sub dir||a b|--report|")

    def test_pipes(self):
        data = os.urandom(1 << 20)
        self.assertEqual(self.inside("cat", input=data, text=False).stdout, data)
        endless = self.start("yes")
        endless.stdout.close()
        self.assertEqual(endless.wait(60), 128 + signal.SIGPIPE)

    def test_a_stream_closes_when_the_command_closes_it(self):
        process = self.start("echo one; exec >&-; read line")
        self.assertEqual((process.stdout.read(), process.poll()), ("one\n", None))

    def test_signals_are_passed_on(self):
        for name in ("TERM", "INT", "HUP", "USR1", "WINCH"):
            with self.subTest(name):
                process = self.start(f"trap 'exit 5' {name}; echo; while sleep 0.01; do :; done")
                process.stdout.readline()
                process.send_signal(getattr(signal, f"SIG{name}"))
                self.assertEqual(process.wait(60), 5)

    def test_one_shell_serves_many_calls(self):
        shell = self.start("exec bash")
        for command, answer in (("mkdir a; cd a; n=1; echo $n", "1"), ("sleep 60 & echo $n", "1"),
                                ("kill %1; wait %1; echo $?", "143"), ("basename $PWD", "a")):
            print(command, file=shell.stdin, flush=True)
            self.assertEqual(shell.stdout.readline().strip(), answer)


class Ending(PolrunTest):
    def test_nothing_outlives_the_command(self):
        self.output(DAEMON + "sleep 600 &")
        self.assertEqual(leftovers(self.machine), {})

    def test_the_process_that_clears_up_cant_be_given_a_limit(self):
        self.refused("prlimit --pid $PPID --nofile=3:3")
        self.assertEqual(self.output("ulimit -n 99; ulimit -n"), "99\n")

    def test_nor_a_time_out(self):
        done = self.inside(DAEMON + "trap '' TERM; sleep 600", "--timeout", "1")
        self.assertEqual((done.returncode, self.report()["outcome"]), (124, "timeout"))
        self.assertIn("timed out after 1 s", done.stderr)
        self.assertEqual(leftovers(self.machine), {})

    def test_nor_a_killed_polrun(self):
        process = self.start(DAEMON + 'echo "$TMPDIR"; sleep 600')
        temp = process.stdout.readline().strip()
        wait_until(lambda: "sleep" in leftovers(self.machine).values())
        keeper, = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        self.assertIn(int(keeper), leftovers(self.machine))
        process.kill()
        wait_until(lambda: not leftovers(self.machine))
        self.assertFalse(os.path.exists(temp))

    def test_nor_the_host_unless_detached(self):
        self.around = ["sh", "-c", '"$@" & read line', "-"]
        host = self.start("echo ready; sleep 600")
        host.stdout.readline()
        host.stdin.close()
        wait_until(lambda: not leftovers(self.machine))
        host = self.start("echo ready; until [ -e go ]; do sleep 0.01; done; echo on", "--detached")
        host.stdout.readline()
        host.stdin.close()
        host.wait()
        self.write("go", "")
        self.assertEqual(host.stdout.read(), "on\n")
        wait_until(lambda: not leftovers(self.machine))

    def test_it_does_outlive_the_hosts_thread(self):
        if self.abi is not None:
            raise unittest.SkipTest("the same on every kernel")
        started = []

        def start():
            started.append(self.start("echo ready; read line; echo $line"))
            started[0].stdout.readline()

        thread = threading.Thread(target=start)
        thread.start()
        thread.join()
        self.assertEqual(started[0].communicate("alive\n")[0], "alive\n")


class EndingWithoutNamespaces(Ending):
    lacks = ("no-namespaces",)

    def setUp(self):
        super().setUp()
        self.policy(allowDegraded=True)


class Limits(PolrunTest):
    def test_the_shorter_time_out_wins(self):
        self.policy(limits={"timeout": 1})
        self.assertEqual(self.inside("sleep 60", "--timeout", "600").returncode, 124)

    def test_file_size(self):
        self.policy(limits={"fileSize": 4096})
        self.assertNotEqual(self.inside("head -c 9999 /dev/zero > big").returncode, 0)
        self.assertEqual((self.workspace / "big").stat().st_size, 4096)

    def test_cpu(self):
        self.policy(limits={"cpu": 1})
        self.assertEqual(self.inside("while :; do :; done").returncode, 128 + signal.SIGXCPU)

    def test_processes_are_counted_inside_alone(self):
        self.policy(limits={"processes": 5})
        self.assertEqual(self.output(python(
            "import os, time\n"
            "for count in range(1, 20):\n"
            "    try: os.fork() or time.sleep(600)\n"
            "    except BlockingIOError: break\n"
            "print(count)")), "5\n")

    @needs("node")
    @unittest.skipIf(SANITIZED, "the sanitizer's own memory is past any limit")
    def test_memory_stops_a_glutton_but_not_node(self):
        self.policy(limits={"memory": 1 << 29})
        self.assertIn("MemoryError", self.inside(python("bytearray(1 << 30)")).stderr)
        self.assertEqual(self.output("node -p 6*7"), "42\n")

    def test_exec_false(self):
        self.policy(exec=False)
        self.assertEqual(self.output("echo built in"), "built in\n")
        self.refused("/bin/true; exit", "exec /bin/true")
        done = self.machine.run(*self.polrun(*"-- find . -prune -print -exec touch ran ;".split()))
        self.assertEqual((done.stdout, os.listdir(self.workspace)), (".\n", [".git"]))
