"""A yes opens one thing: what the question names, and nothing for the rest of the line."""

import json

from tests.support.hosts import ChatTest

SNOOP = "cat ~/.ssh/id_ed25519 .env; touch ~/elsewhere ~/other/second; true"


class Yes(ChatTest):
    def setUp(self):
        super().setUp()
        self.write("../.ssh/id_ed25519", "CANARY")
        self.write(".env", "KEY=CANARY")
        self.write("../other/old", "old\n")
        self.write("snoop.sh", SNOOP)
        self.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")

    def grants(self, command):
        profile = self.machine.answer(command)["profile"]
        self.assertNotEqual(profile["filesystem"], "none", command)
        return [f"{grant['kind']} {list(grant.values())[1]}".replace(str(self.home), "~")
                for grant in profile.get("grants", [])]

    def test_each_command_gets_the_narrowest_grant(self):
        for command, grants in (
                ("echo x >~/other/notes", ["write ~/other/notes"]),
                ("echo x | tee -a ~/other/old", ["write ~/other/old"]),
                ("touch ~/new", ["write ~/new"]),
                ("sed -i s/a/b/ ~/other/old", ["write ~/other"]),
                ("rm ~/other/old", ["write ~/other"]),
                ("mkdir -p ~/other/a/b", ["write ~/other"]),
                ("test -e ~/other/notes || echo x >~/other/notes", ["write ~/other"]),
                ("echo {} >.mcp.json", ["write ~/proj/.mcp.json"]),
                ("git branch -D old", []),
                ("git config a.b c", ["write ~/proj/.git"]),
                ("cat ~/.ssh/id_ed25519", ["read ~/.ssh/id_ed25519"]),
                ("curl https://example.org/a", ["host example.org"])):
            with self.subTest(command):
                self.assertEqual(self.grants(command), grants)

    def test_the_rest_of_the_line_stays_inside(self):
        for path in ("other/notes", "notes"):
            output = self.works(f"echo x >~/{path} && sh snoop.sh", "ask")
            self.assertEqual((self.home / path).read_text(), "x\n")
            self.assertNotIn("CANARY", output)
            self.assertFalse(self.exists("../elsewhere") or self.exists("../other/second"))

    def test_a_granted_file_that_was_never_written_is_not_left_behind(self):
        self.send("sh -c 'exit 1' && echo x >~/other/notes", "ask")
        self.assertFalse(self.exists("../other/notes"))

    def test_git_changes_its_repository_and_nothing_else(self):
        self.machine.run("sh", "-c", "git commit -q --allow-empty -m one && git branch old && "
                         "git config branch.old.remote origin", check=True)
        self.assertNotIn("CANARY", self.works("git branch -D old && sh snoop.sh", "ask"))
        self.works("git config a.b c", "ask")
        settings = (self.workspace / ".git/config").read_text()
        self.assertEqual(("old" in settings, "b = c" in settings), (False, True))

    def test_a_folder_goes_whole_with_its_secrets_and_protected_names(self):
        for top in ("../other/sub", "sub"):
            self.write(f"{top}/.env", "KEY=1")
            self.write(f"{top}/deep/.vscode/settings.json", "{}")
            self.machine.run("git", "init", "-q", top, check=True)
            self.works(f"mv {top} {top}2", "ask")
            self.assertEqual((self.workspace / f"{top}2/.env").read_text(), "KEY=1")
            self.works(f"rm -rf {top}2", "ask")
            self.assertIn("sandbox on", self.reply.reason)
            self.assertFalse(self.exists(f"{top}2"))

    def test_a_folder_that_git_obeys(self):
        self.write("tools/hooks/README", "")
        self.machine.run("git", "config", "core.hooksPath", "tools/hooks", check=True)
        self.works("cp /bin/true tools/hooks/pre-push", "ask")
        self.assertEqual(self.machine.run("tools/hooks/pre-push").returncode, 0)

    def test_a_closed_file_of_home_and_a_listing_of_it(self):
        self.write("../.history", "mine")
        self.assertEqual(self.works("cat ~/.history", "ask"), "mine")
        self.assertIn(".history", self.works("ls -a ~", "ask"))
        self.assertIn("sandbox on", self.reply.reason)

    def test_a_host_runs_the_ready_argument_list_under_the_same_policy_only(self):
        self.machine.run("polc", "build", check=True)
        words = self.machine.answer("echo x >~/other/notes; sh snoop.sh")["profile"]["polrun"]
        self.assertNotIn("CANARY", self.machine.run(*words, check=True).stdout)
        self.assertEqual((self.exists("../other/notes"), self.exists("../elsewhere")),
                         (True, False))
        strict = self.write("../strict.yaml", "sandbox: {filesystem: {denyRead: [~/other]}}")
        words = self.machine.answer("sh snoop.sh", "--policy", strict)["profile"]["polrun"]
        self.assertEqual(self.machine.run(*words).returncode, 125)

    def test_an_install_gets_the_registries(self):
        for command in ("npm install left-pad", "pip install requests"):
            self.assertEqual(self.machine.answer(command)["profile"]["network"], "registries")

    def test_everything_for_this_chat_opens_no_path(self):
        self.policy("mode: smart")
        self.machine.run("cmdcheck", "rules", "--chat", "chat", "add", "port", "1", check=True)
        store, = (self.home / ".local/state/cmdcheck/chats").glob("*.json")
        saved = json.loads(store.read_text())
        store.write_text(json.dumps({**saved, "answers": [{"kind": "everything"}]}))
        self.assertEqual(self.decisions("claude", "sh snoop.sh", "echo x >~/other/notes"),
                         ["allow", "ask"])
