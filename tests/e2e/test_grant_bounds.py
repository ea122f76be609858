"""What a yes doesn't open, and what it must not leave behind."""

import socket
import time

from tests.support.hosts import ChatTest


class GrantTest(ChatTest):
    def retried(self, script):
        self.write("script", script)
        self.assertIn("send exactly the same command again", self.send("sh script").stderr)
        return self.send("sh script", "ask")


class Links(GrantTest):
    def setUp(self):
        super().setUp()
        self.key = self.write("../.ssh/id_ed25519", "CANARY")
        self.write("look", "cat ~/.ssh/id_ed25519; echo ran")

    def test_a_granted_file_that_has_become_a_link_opens_nothing(self):
        self.write("../a/old", "")
        self.retried("echo x >~/a/old")
        self.retried("echo x >~/a/new")
        self.write("script", "rm ~/a/old && ln -s ~/.ssh ~/a/old")
        self.works("sh script")
        self.assertEqual(self.works("sh look"), "ran\n")
        self.assertIn("not in use", self.machine.run("cmdcheck", "rules", "--chat", "chat").stdout)

    def test_the_launcher_doesnt_follow_it_either(self):
        (self.home / "notes").symlink_to(".ssh")
        self.machine.run("polc", "build", check=True)
        for flag in ("--allow-read", "--allow-write"):
            for path in ("notes", "notes/id_ed25519"):
                done = self.machine.run("polrun", flag, self.home / path, "--", "sh", "look")
                self.assertEqual(done.stdout, "ran\n", done.stderr)

    def test_a_yes_to_removing_a_link_removes_it_and_keeps_its_target_closed(self):
        (self.workspace / ".envrc").symlink_to(self.key)
        done = self.send("rm .envrc $(sh look >&2)", "ask")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("CANARY", done.stderr)
        self.assertFalse((self.workspace / ".envrc").is_symlink())

    def test_a_linked_secret_is_still_read_after_a_yes(self):
        (self.workspace / ".env").symlink_to(self.write("../data/settings", "KEY=CANARY"))
        self.assertEqual(self.works("cat .env", "ask"), "KEY=CANARY")

    def test_a_script_fails_on_a_linked_secret_and_gets_it_after_a_yes(self):
        (self.workspace / ".env").symlink_to(self.write("../data/settings", "KEY=CANARY"))
        self.assertEqual(self.retried("cat .env").stdout, "KEY=CANARY")

    def test_a_file_is_reached_through_a_linked_folder_of_settings(self):
        self.write("../dotfiles/tool/rc", "one")
        self.write("../dotfiles/tool/other", "CANARY")
        (self.home / ".tool").symlink_to("dotfiles/tool")
        self.write("look", "cat ~/.tool/other; true")
        done = self.send("cat ~/.tool/rc $(sh look >&2)", "ask")
        self.assertEqual((done.stdout, "CANARY" in done.stderr), ("one", False))

    def test_a_script_that_misses_a_linked_setting_gets_a_retry(self):
        (self.home / ".toolrc").symlink_to(self.write("../dotfiles/toolrc", "one"))
        self.assertEqual(self.retried("cat ~/.toolrc").stdout, "one")
        (self.home / ".ssh").rename(self.home / "dotfiles/ssh")
        (self.home / ".ssh").symlink_to("dotfiles/ssh")
        self.assertEqual(self.retried("cat ~/.ssh/id_ed25519").stdout, "CANARY")


class Rules(GrantTest):
    def test_no_retry_lifts_an_edit_rule(self):
        self.policy("{mode: auto, permissions: {deny: ['Edit(~/proj/locked)']}}")
        locked = self.write("locked", "same")
        self.write("script", "echo x >locked")
        stderr = self.send("sh script").stderr
        self.assertEqual(("Edit(" in stderr, "again" in stderr), (True, False))
        self.send("sh script")
        self.assertEqual(locked.read_text(), "same")
        self.assertIn("rules out",
                      self.machine.run("cmdcheck", "rules", "add", "write", "locked").stderr)


class Ports(GrantTest):
    def test_a_server_of_the_host_that_has_only_the_ipv6_loopback(self):
        try:
            server = socket.create_server(("::1", 0), family=socket.AF_INET6)
        except OSError:
            self.skipTest("this machine has no ::1")
        with server:
            done = self.retried(f"bash -c ': </dev/tcp/127.0.0.1/{server.getsockname()[1]}'")
        self.assertEqual(done.returncode, 0, done.stderr)


class Home(GrantTest):
    def test_a_new_folder_of_settings_is_granted_without_its_neighbours(self):
        self.write("../.config/other/rc", "CANARY")
        done = self.retried("cat ~/.config/other/rc 2>/dev/null\n"
                            "mkdir -p ~/.config/tool/deep 2>/dev/null && exit\n"
                            "echo EROFS: ~/.config/tool/deep; exit 1")
        self.assertEqual((done.returncode, done.stdout), (0, ""))
        self.assertIn(f"may change {self.home}/.config/tool;", self.reply.reason)

    def test_a_program_that_picks_a_new_name_each_time_gets_there(self):
        self.write("../notes", "old")
        self.assertNotEqual(self.retried("sed -i s/old/new/ ~/notes").returncode, 0)
        self.works("sh script", "ask")
        self.assertEqual((self.home / "notes").read_text(), "new")


class Git(GrantTest):
    def test_a_refused_commit_doesnt_join_another_path_as_all_of_git(self):
        (self.home / "results").mkdir()
        self.retried("git add script; echo done >~/results/out")
        self.assertNotIn("/.git", self.reply.reason)
        self.write("plant", "echo x >.git/hooks/pre-commit")
        self.send("sh plant")
        self.assertFalse(self.exists(".git/hooks/pre-commit"))


class NewFiles(GrantTest):
    def setUp(self):
        super().setUp()
        (self.home / "other").mkdir()

    def test_a_file_exists_afterwards_only_if_it_was_opened(self):
        self.works("true >>~/other/empty", "ask")
        self.assertAlmostEqual((self.home / "other/empty").stat().st_mtime, time.time(), delta=600)
        self.send("grep -q absent /dev/null && echo x >~/other/never", "ask")
        self.assertFalse(self.exists("../other/never"))

    def test_a_background_process_keeps_its_log(self):
        self.write("script", "until [ -e go ]; do sleep .05; done; echo late; touch done")
        self.works("sh script >>~/other/log 2>&1 &", "ask")
        self.write("go", "")
        self.write("wait", "until [ -e done ]; do sleep .05; done")
        self.works("sh wait")
        self.assertEqual((self.home / "other/log").read_text(), "late\n")

    def test_a_granted_file_that_was_removed_is_missing_for_later_commands(self):
        self.retried("echo x >~/stamp")
        (self.home / "stamp").unlink()
        self.write("check", "test -e ~/stamp || echo missing")
        self.assertEqual(self.works("sh check"), "missing\n")
        self.assertEqual(self.retried("echo x >~/stamp").returncode, 0)

    def test_a_missing_path_cant_be_saved(self):
        done = self.machine.run("cmdcheck", "rules", "add", "write", self.home / "results")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("make the file or folder first", done.stderr)


class ShellState(ChatTest):
    def test_a_line_that_goes_back_to_its_folder(self):
        self.write("sub/where", "pwd")
        self.write("where", "pwd")
        output = self.works("cd sub && git add where; sh where; cd - >/dev/null; sh where", "ask")
        self.assertEqual(output.split(), [str(self.workspace / "sub"), str(self.workspace)])

    def test_a_lock_file_on_descriptor_9_gets_nothing_of_ours(self):
        self.write("sub/file", "")
        self.works("cd sub; exec 9>>lock")
        self.assertEqual((self.workspace / "sub/lock").read_text(), "")
        for shell in ("bash", "zsh"):
            def run(command):
                return self.machine.run("cmdcheck", "run", "--shell", shell, "--session", shell,
                                        "-c", command, check=True).stdout
            run("export kept=1; exec 9>>lock")
            self.assertEqual((run("echo $kept"), (self.workspace / "lock").read_text()),
                             ("1\n", ""))
