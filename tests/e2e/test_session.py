"""The one launch path, as `cmdcheck run` and the hooks' wrapper both use it."""

import concurrent.futures
import json
import shlex
import subprocess

from tests.support.harness import BUILD, SANITIZED, needs
from tests.support.hosts import ChatTest, request

OLDER = BUILD / "tests/tools/older_kernel"


class Launch(ChatTest):
    def test_a_time_out_is_logged_alike(self):
        self.policy("{mode: auto, sandbox: {limits: {timeout: 1}}}")
        for done in (self.send("sleep 60"), self.machine.run("cmdcheck", "run", "-c", "sleep 60")):
            self.assertEqual(done.returncode, 124)
            self.assertIn("timed out", done.stderr)
        self.assertEqual(self.send("sh -c 'exit 124'").returncode, 124)
        self.assertEqual([record["outcome"] for record in self.outcomes()],
                         ["timed-out", "timed-out", "ran"])

    @needs("strace")
    def test_a_command_starts_polrun_once(self):
        trace = self.machine.base / "trace"
        env = {"ASAN_OPTIONS": "detect_leaks=0"} if SANITIZED else {}
        self.works("ls")  # starts the chat's holder, for which strace would wait
        for command in ("ls", "perl -e 1"):
            body = json.dumps(request("claude", command, self.project, self.project))
            through_hook = (f"line=$(cmdcheck hook claude <<<{shlex.quote(body)} | "
                            "jq -r .hookSpecificOutput.updatedInput.command) && eval \"$line\"")
            for line in (through_hook, f"cmdcheck run -c {shlex.quote(command)}"):
                self.machine.run("strace", "-fo", trace, "-e", "execve", "bash", "-c", line,
                                 env=env, check=True)
                self.assertEqual(trace.read_text().count('/polrun", ['), 1, line)

    def test_commands_run_while_others_change_the_policy_and_save_answers(self):
        self.works("perl -e 1")
        state = self.home / ".local/state/cmdcheck"

        def agent(number):
            for turn in range(4):
                new = self.write(f"../.config/cmdcheck/new{number}",
                                 f"mode: auto\n# {number} {turn}\n")
                new.rename(new.with_name("policy.yaml"))
                reply = self.ask("claude", "perl -e 1")
                done = self.carry_out(reply)
                self.assertEqual(done.returncode, 0, done.stderr)

        with concurrent.futures.ThreadPoolExecutor(6) as pool:
            list(pool.map(agent, range(6)))
        self.assertTrue((state / "current.bundle").exists())

    def test_a_stale_bundle_is_no_broken_sandbox(self):
        self.works("perl -e 1")
        self.policy("{mode: auto, sandbox: {enabled: true}}")
        report = json.loads(self.machine.run("cmdcheck", "doctor", "--json").stdout)
        self.assertEqual((report["ok"], report["sandbox"]["usable"]), (True, True), report)

    def test_a_sandbox_that_fails_to_start_runs_nothing_and_the_next_request_asks(self):
        self.policy("permissions: {ask: [], allow: []}\nmode: auto")
        self.write("build", "#!/bin/sh\ntouch made\n").chmod(0o755)
        reply = self.ask("claude", "./build")
        done = self.machine.run(OLDER, "no-namespaces", "--", "bash", "-c", reply.command)
        self.assertEqual((done.returncode, self.exists("made")), (125, False))
        self.assertTrue((self.home / ".local/state/cmdcheck/sandbox-failed").exists())
        self.works("./build")
        self.assertFalse((self.home / ".local/state/cmdcheck/sandbox-failed").exists())

    def test_a_shortage_never_sends_an_allowed_command_outside(self):
        self.policy("permissions: {allow: ['Bash(./build)']}")
        quota = "echo {} >/proc/sys/user/max_{}_namespaces && "
        check = "cmdcheck --json -c ./build | jq -j '.decision, .profile.filesystem'"
        nested = ("unshare", "--map-current-user", "--keep-caps", "sh", "-c")
        answers = [self.machine.run(*nested, quota.format(*limit) + check).stdout
                   for limit in ((0, "user"), (0, "net"), (0, "mnt"))]
        self.assertEqual(answers, ["asknone"] * 3)
        for descriptors in range(6, 16):
            done = self.machine.run("sh", "-c",
                                    f"ulimit -n {descriptors}; exec cmdcheck -c ./build")
            self.assertNotEqual(done.returncode, 0, descriptors)

    def test_a_ticket_holds_no_password(self):
        env = {"HTTPS_PROXY": "http://me:hunter2@proxy.test", "DSN": "host=db password=hunter2"}
        self.ask("claude", "touch asked; mysql -phunter2", env=env)
        ticket, = (self.home / ".local/state/cmdcheck/tickets").iterdir()
        self.assertNotIn(b"hunter2", ticket.read_bytes())
        self.assertEqual(self.works("perl -e 'print $ENV{DSN}'", env=env), env["DSN"])


class Streams(ChatTest):
    def test_both_streams_keep_their_order_and_every_byte(self):
        command = "perl -e '$|=1; for (1..20000) { print \"out $_\\0\\n\"; warn \"err $_\\n\" }'"
        outside = self.machine.run("bash", "-c", command, capture_output=False,
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        inside = self.send(command, capture_output=False, stdout=subprocess.PIPE,
                           stderr=subprocess.STDOUT)
        self.assertEqual(inside.stdout, outside.stdout)
        apart = self.send(command)
        self.assertEqual([text.count("\n") for text in (apart.stdout, apart.stderr)], [20000] * 2)

    def test_a_reader_that_leaves_ends_the_command(self):
        line = self.ask("claude", "perl -e 'print qq(y\\n) while 1'").command
        done = self.machine.run("bash", "-c", f"{line} | head -1; echo ${{PIPESTATUS[0]}}")
        self.assertEqual(done.stdout, "y\n141\n")
        self.assertEqual(self.outcomes()[-1]["exit"], 141)


class Hints(ChatTest):
    def setUp(self):
        super().setUp()
        self.write("../.ssh/id_ed25519", "CANARY")
        self.write(".env", "KEY=CANARY")

    def hint(self, script, **options):
        self.write("script", script)
        done = self.send("sh script", chat=script, **options)
        return "".join(line for line in done.stderr.splitlines()
                       if line.startswith(("cmdcheck:", "polrun:")))

    def test_a_failure_of_its_own_gets_none(self):
        self.write("locked", "").chmod(0)
        for script in ("false", "exit 3", "cat missing", "cat locked", "touch /etc/passwd",
                       "git frobnicate", "no-such-program", "cat ~/.ssh/absent",
                       "echo 'see .env and ~/.ssh'; false", "echo Read-only file system"):
            with self.subTest(script):
                self.assertEqual(self.hint(script), "")

    def test_a_wall_that_it_met_is_named_with_its_setting(self):
        for script, hint in (
                ("echo x >~/notes", r"write to ~/notes \(sandbox.filesystem.allowWrite\)"),
                ("touch ../'a b'", "write to ~/a b "),
                ("git add script", r"write to \.git/index.lock"),
                ("cat ~/.ssh/id_ed25519", r"masked ~/.ssh/id_ed25519 \(sandbox.filesystem.allowR"),
                ("touch ~/notes 2>&1 | tail -1", "write to ~/notes"),
                ("perl -e 'open F, q(>../x) or die $!'", "refused a write"),
                (': "${MY_TOKEN:?}"', r"variable MY_TOKEN \(sandbox.env.pass\)")):
            with self.subTest(script):
                line = self.hint(script, env={"MY_TOKEN": "x"})
                self.assertRegex(line, hint)
                self.assertNotIn(";", line.partition(". ")[0])

    def test_a_write_to_a_secret_names_the_setting_that_lifts_its_mask(self):
        self.write(".env", "A=1")
        self.assertRegex(self.hint("touch .env"), r" \.env \(sandbox.filesystem.allowRead")

    def test_output_that_goes_to_a_file_counts_too_and_the_log_has_the_path(self):
        self.write("script", "touch ~/notes")
        log = self.write("../../output", "touch: cannot touch '~/old': Read-only file system\n")
        with log.open("a") as file:
            self.send("sh script", capture_output=False, stdout=file, stderr=file)
        self.assertRegex(log.read_text(), r"\ncmdcheck: the sandbox refused a write to ~/notes \(")
        self.assertEqual(self.outcomes()[-1]["refused"],
                         [{"kind": "write", "path": str(self.home / "notes")}])

    def test_without_a_workspace_the_hint_says_so(self):
        done = self.machine.run("cmdcheck", "run", "-c", "perl -e 'open F, q(>new) or die $!'",
                                cwd=self.home)
        self.assertIn("no workspace", done.stderr)
