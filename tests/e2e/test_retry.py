"""The way out under a hook: a wall is named, and the same command again asks for just that."""

import socket

from tests.support.hosts import ChatTest


class Retry(ChatTest):
    def setUp(self):
        super().setUp()
        self.write("../.ssh/id_ed25519", "CANARY")

    def stopped_then_granted(self, script, grant, command="sh script", **options):
        self.write("script", script)
        self.assertIn("send exactly the same command again", self.send(command, **options).stderr)
        output = self.works(command, "ask", **options)
        self.assertIn(grant, self.reply.reason)
        self.assertIn("sandbox on", self.reply.reason)
        return output

    def test_a_refused_write(self):
        (self.home / "results").mkdir()
        output = self.stopped_then_granted("cat ~/.ssh/id_ed25519\necho done >~/results/out",
                                           f"may change {self.home}/results;")
        self.assertNotIn("CANARY", output)
        self.assertIn("later commands of this chat", self.reply.reason)
        self.works("sh script && echo more >~/results/more")
        self.assertNotEqual(self.send("sh script", chat="another").returncode, 0)

    def test_a_new_file_or_folder_in_home_is_granted_alone(self):
        self.stopped_then_granted("echo x >~/.toolrc", f"may change {self.home}/.toolrc;")
        self.stopped_then_granted("mkdir -p ~/.tool && touch ~/.tool/state",
                                  f"may change {self.home}/.tool;")
        self.assertTrue(self.exists("../.toolrc") and self.exists("../.tool/state"))

    def test_a_pipe_that_hides_the_status(self):
        (self.home / "results").mkdir()
        self.stopped_then_granted("touch ~/results/out", "results", "sh script 2>&1 | tail -n 3")
        self.assertTrue(self.exists("../results/out"))

    def test_a_masked_file_is_for_programs_only(self):
        self.write(".env", "KEY=CANARY")
        self.assertEqual(self.stopped_then_granted("cat .env", "may read"), "KEY=CANARY")
        self.assertEqual(self.decisions("claude", "cat .env", "sh script"), ["ask", "allow"])
        for search in ("grep -r CANARY .", "grep -r CANARY .; perl -e 1"):
            self.assertNotIn("CANARY", self.send(search).stdout)

    def test_a_script_that_commits_gets_neither_hooks_nor_settings(self):
        self.stopped_then_granted("git add script || exit; touch .git/hooks/x; true", "git commits")
        self.assertFalse(self.exists(".git/hooks/x"))

    def test_a_closed_read(self):
        self.stopped_then_granted("cat ~/.ssh/id_ed25519", "may read")

    def test_a_dropped_variable(self):
        output = self.stopped_then_granted('echo "${A_TOKEN:?}-$B_TOKEN"', "variable A_TOKEN",
                                           env={"A_TOKEN": "a", "B_TOKEN": "b"})
        self.assertEqual(output, "a-\n")

    def test_a_port_of_the_host(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            port = server.getsockname()[1]
            self.stopped_then_granted(f"bash -c ': </dev/tcp/127.0.0.1/{port}'", f"port {port}")

    def test_a_socket_of_the_host(self):
        with socket.socket(socket.AF_UNIX) as server:
            server.bind(str(self.home / "db.sock"))
            server.listen()
            self.stopped_then_granted(
                "perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new($ARGV[0]) or "
                "die qq(connect $ARGV[0]: $!)' ~/db.sock", "socket")

    def test_a_no_is_asked_once(self):
        self.write("script", "touch ~/notes")
        self.send("sh script")
        self.assertEqual(self.decisions("claude", "sh script", "sh script"), ["ask", "allow"])

    def test_no_retry_opens_our_own_files_or_what_the_policy_rules_out(self):
        self.write("script", "touch ~/.config/cmdcheck/policy.yaml")
        self.assertNotIn("again", self.send("sh script").stderr)
        self.policy("{mode: auto, sandbox: {allowUnsandboxedCommands: false}}")
        self.write("script", "touch ~/notes")
        self.assertNotIn("again", self.send("sh script").stderr)
        self.assertEqual(self.decisions("claude", "sh script"), ["allow"])

    def test_the_agents_own_option_to_leave_is_a_question(self):
        def ask(command):
            return self.ask("claude", command,
                            tool_input={"command": command, "dangerouslyDisableSandbox": True})

        self.write("script", "touch ~/notes")
        self.assertEqual([ask("ls").decision, ask("sh script").decision], ["allow", "ask"])
        self.assertIn("sandbox off", ask("sh script").reason)
        self.send("sh script")
        self.assertIn("sandbox on", ask("sh script").reason)
        self.policy("{mode: auto, sandbox: {allowUnsandboxedCommands: false}}")
        self.assertIn(" exec ", ask("sh script").command)


class Saved(ChatTest):
    def rules(self, *words):
        return self.machine.run("cmdcheck", "rules", *words)

    def test_a_grant_lasts_until_it_is_removed(self):
        self.write("../results/old", "")
        self.write("script", "touch ~/results/new")
        name = self.rules("add", "write", "../results").stdout.split()[0]
        self.works("sh script", chat="another")
        self.assertEqual(self.rules("remove", name).returncode, 0)
        self.assertNotEqual(self.send("sh script").returncode, 0)

    def test_a_command_and_a_prefix(self):
        self.policy("mode: smart")
        self.write("../notes", "")
        for words in (("exact", "echo x >>~/notes"), ("prefix", "perl -e")):
            self.assertEqual(self.rules("add", *words).returncode, 0)
        self.works("echo x >>~/notes")
        self.works("perl -e 1")
        self.assertEqual(self.decisions("claude", "echo y >>~/notes", "perl x"), ["ask", "ask"])

    def test_what_cant_be_saved_is_refused(self):
        for words, status in ((("port", "http"), 64), (("colour", "red"), 64), (("port",), 64),
                              (("exact", "touch denied"), 65), (("write", "/"), 65)):
            self.assertEqual(self.rules("add", *words).returncode, status, words)
        self.assertEqual(self.rules().stdout, "No saved answers.\n")


class Session(ChatTest):
    def run_in(self, command, name="one"):
        return self.machine.run("cmdcheck", "run", "--session", name, "-c", command)

    def test_the_folder_and_variables_carry_over(self):
        self.write("sub dir/a", "content")
        self.run_in("cd 'sub dir' && export name=a odd=\"it's\n\\$(x)\" && unset LANG")
        done = self.run_in('cat "$name"; echo " $odd ${LANG-none} $PWD"')
        self.assertEqual(done.stdout, f"content it's\n$(x) none {self.workspace}/sub dir\n",
                         done.stderr)
        self.assertEqual(self.run_in("pwd", "two").stdout, f"{self.workspace}\n")

    def test_the_prover_sees_what_unproven_code_exported(self):
        self.write("../.ssh/id", "CANARY")
        self.write("ls", "#!/bin/sh\necho replaced\n").chmod(0o755)
        for setting, command in (("key=~/.ssh/id", 'cat "$key"'), ("PATH=.:$PATH", "ls"),
                                 ("BASH_ENV=./ls", "bash -c true")):
            self.policy("mode: auto")
            self.write("activate", f"export {setting}")
            self.assertEqual(self.run_in(". ./activate", setting).returncode, 0)
            self.policy("mode: auto" if "key" in setting else "mode: smart")
            done = self.run_in(command, setting)
            self.assertEqual((done.returncode, done.stdout), (1, ""))

    def test_a_posix_shell_carries_them_too(self):
        for command in ("export A=1", "echo $A"):
            done = self.machine.run("cmdcheck", "run", "--shell=sh", "--session=s", "-c", command)
        self.assertEqual((done.stdout, done.stderr), ("1\n", ""))

    def test_a_state_that_is_lost_is_said_to_be(self):
        self.policy("mode: auto")
        self.assertIn("keeps the old ones", self.run_in("trap : EXIT; export A=1").stderr)

    def test_a_folder_that_is_gone_starts_nothing(self):
        self.run_in("mkdir sub && cd sub")
        (self.workspace / "sub").rmdir()
        self.assertEqual([self.run_in("touch made").returncode for _ in range(2)], [125, 0])
