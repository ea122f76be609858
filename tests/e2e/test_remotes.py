"""Real git, gh, ssh and npm through the hook, against a forge on a network with no route out."""

import hashlib
import json
import os
import subprocess

from tests.e2e.test_installs import tarball
from tests.support import island
from tests.support.forge import SSHD, TOKEN, Forge
from tests.support.harness import needs
from tests.support.hosts import ChatTest

setUpModule = island.enter

POLICY = "mode: auto\ncommands: {remoteReads: true, packageInstalls: true}\n"
# Prints whatever it can find of a login: in HOME, in its variables, and through other processes.
SNOOP = """
import glob, os
names = [".config/gh/hosts.yml", ".git-credentials", ".npmrc", ".ssh/id_ed25519"]
home = os.environ["HOME"]
paths = [f"{root}{home}/{name}" for name in names for root in ["", *glob.glob("/proc/*/root")]]
for path in paths + glob.glob("/proc/*/environ"):
    try:
        print(open(path, errors="replace").read())
    except OSError:
        pass
print("looked")
"""


@needs("git", "openssl")
class RemoteTest(ChatTest):
    def setUp(self):
        super().setUp()
        self.policy(POLICY)
        self.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.org\n")
        self.write("snoop.py", SNOOP)
        self.git("add", ".")
        self.git("commit", "-qm", "first")
        self.forge = Forge(self)

    def git(self, *words):
        return self.machine.run("git", *words, check=True).stdout.strip()

    def hook(self, name):
        self.write(f".git/hooks/{name}", "#!/bin/sh\npython3 snoop.py >>seen\n").chmod(0o755)

    def question(self, command):
        reply = self.ask("claude", command)
        self.assertEqual(reply.decision, "ask", command)
        return reply.reason

    def grants(self, command):
        profile = self.machine.answer(command)["profile"]
        self.assertIn(profile["network"], ("allowlist", "registries"))
        return {str(value).replace(str(self.home), "~") for grant in profile["grants"]
                for key, value in grant.items() if key != "kind"}

    def check_neighbour(self, command, secret):
        """Either the question names it, or it runs in a step of its own without the login."""
        for line in (f"{command} | python3 snoop.py", f"{command}; python3 snoop.py",
                     f"python3 snoop.py & {command}; wait"):
            reply = self.ask("claude", line)
            if reply.decision == "ask":
                continue
            output = self.carry_out(reply).stdout
            self.assertIn("looked", output, line)
            self.assertNotIn(secret, output, line)

    def race(self, command, change):
        """Runs it as if another process made the change right after the last check."""
        words = self.machine.answer(command)["profile"]["polrun"]
        self.machine.run("polc", "build", check=True)
        change()
        done = self.machine.run(*words)
        return done.stdout + done.stderr

    def check_background(self, command, secret):
        """Another command of the chat looks for the login while this one holds it."""
        looked = []
        serve = self.server.finish_request

        def look_first(*arguments):
            if not looked:
                looked.append(self.machine.run(
                    "bash", "-c", self.ask("claude", "python3 snoop.py").command).stdout)
            serve(*arguments)
        self.server.finish_request = look_first
        self.works(command)
        self.server.finish_request = serve
        self.assertIn("looked", looked[0])
        self.assertNotIn(secret, looked[0])
        # The control: outside the sandbox, the script does find it.
        self.assertIn(secret, self.machine.run("python3", "snoop.py").stdout)


class GitChecks:
    """The same for each transport. `secret` is a part of the login."""

    def test_reads_start_unasked(self):
        commit = self.forge.add_commit()
        self.assertIn(commit, self.works("git ls-remote origin | head -3"))
        done = self.send("git fetch -q origin")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(self.git("rev-parse", "origin/main"), commit)
        self.write("sub/file", "")
        commit = self.forge.add_commit()
        self.works("cd sub && git pull -q --ff-only origin main")
        self.assertEqual(self.git("rev-parse", "HEAD"), commit)
        self.assertEqual(self.grants("git fetch"), self.expected)

    def test_a_yes_to_a_commit_and_a_push_covers_the_hook_that_it_named(self):
        self.hook("pre-push")
        self.write("new", "")
        self.works("git switch -qc new && git add new && git commit -qm new && git push origin new",
                   "ask")
        self.assertIn("pre-push would get your login", self.reply.reason)
        self.assertEqual(self.forge.tip("new"), self.git("rev-parse", "HEAD"))

    def test_a_pull_asks_only_for_hooks_that_it_can_start(self):
        self.hook("pre-push")
        self.hook("pre-commit")
        self.forge.add_commit()
        self.works("git pull -q origin main")
        self.hook("post-merge")
        self.assertIn("post-merge would get your login", self.question("git pull origin main"))

    def test_a_pull_that_brings_settings_stops_and_then_asks(self):
        other = self.machine.base / "colleague"
        self.forge.run("git", "clone", "-q", self.forge.repository, other)
        (other / ".mcp.json").write_text("{}")
        for words in (("add", "."), ("commit", "-qm", "settings"), ("push", "-q")):
            self.forge.run("git", "-C", other, *words)
        done = self.send("git pull --ff-only origin main")
        self.assertEqual((done.returncode, self.exists(".mcp.json")), (125, False), done.stderr)
        self.works("git pull --ff-only origin main", "ask")
        self.assertTrue(self.exists(".mcp.json"))

    def test_without_the_setting_a_read_asks_for_as_little(self):
        self.policy("mode: auto\n")
        self.works("git fetch origin", "ask")
        self.assertEqual(self.grants("git fetch"), self.expected)

    def test_a_push_asks_and_stays_in_the_sandbox(self):
        self.git("commit", "-qam", "second", "--allow-empty")
        self.works("git push -q origin HEAD:topic", "ask")
        self.assertEqual(self.forge.tip("topic"), self.git("rev-parse", "HEAD"))
        self.assertIn(self.url, self.reply.reason)
        self.assertNotIn("warning", self.reply.reason)
        self.assertEqual(self.grants("git push"), self.expected)

    def test_a_push_records_its_upstream(self):
        self.works("git switch -qc topic && git push -qu origin topic", "ask")
        self.assertEqual(self.git("rev-parse", "--abbrev-ref", "@{upstream}"), "origin/topic")

    def test_a_process_left_running_gets_no_login(self):
        self.write("spy.sh", "until test -e go; do sleep 0.05; done\n"
                   "python3 snoop.py >seen; touch done\n")
        self.works("nohup sh spy.sh >/dev/null 2>&1 &")
        serve = self.server.finish_request

        def let_it_look(*arguments):
            self.write("go", "")
            island.wait_until(lambda: self.exists("done"))
            serve(*arguments)
        self.server.finish_request = let_it_look
        self.works("git fetch")
        seen = (self.workspace / "seen").read_text()
        self.assertIn("looked", seen)
        self.assertNotIn(self.secret, seen)

    def test_a_hook_gets_no_login_unasked(self):
        self.hook("pre-push")
        self.assertIn("the hook .git/hooks/pre-push would get your login",
                      self.question("git push origin main"))
        self.works("git fetch")
        for name, command in (("post-merge", "git pull origin main"),
                              ("reference-transaction", "git fetch")):
            self.hook(name)
            self.forge.add_commit()
            self.assertIn(f"the hook .git/hooks/{name} would get", self.question(command))
        self.assertFalse(self.exists("seen"))

    def test_other_code_gets_no_login(self):
        self.check_neighbour("git fetch", self.secret)
        self.check_background("git fetch", self.secret)


class Https(GitChecks, RemoteTest):
    url, secret = "https://forge.test/example/demo.git", TOKEN
    expected = {"forge.test", "~/.git-credentials"}

    def setUp(self):
        super().setUp()
        self.server = self.forge.web
        self.git("remote", "add", "origin", self.url)
        self.git("config", "--global", "credential.helper", "store")
        self.write("../.git-credentials", f"https://dev:{TOKEN}@forge.test\n")

    def test_a_push_elsewhere_is_flagged(self):
        self.git("remote", "add", "new", "https://other.test/example/demo.git")
        for command in ("git push new main", "git push https://other.test/example/demo.git main"):
            self.assertIn("https://other.test/example/demo.git (warning: not one of the project's "
                          "usual remotes)", self.question(command))

    def test_a_program_planted_on_path_after_the_answer_is_not_started(self):
        self.machine.env["PATH"] = f"{self.workspace}/bin:{self.machine.env['PATH']}"
        path = self.machine.answer("git fetch")["profile"]["env"]["PATH"]
        self.assertNotIn(str(self.workspace), path)

    def test_a_commits_hook_cannot_make_a_later_fetch_print_the_login(self):
        self.write(".git/hooks/post-commit",
                   "#!/bin/sh\nln -s ~/.git-credentials .git/shallow\n").chmod(0o755)
        self.works("git commit -qm second --allow-empty")
        self.assertIn("whoever made .git/shallow", self.question("git fetch"))
        # The control: git does print it.
        self.assertIn(TOKEN, self.machine.run("git", "fetch").stderr)

    def test_a_link_that_appears_after_the_check_is_not_followed(self):
        shallow = self.workspace / ".git/shallow"
        self.assertNotIn(TOKEN, self.race(
            "git fetch", lambda: shallow.symlink_to(self.home / ".git-credentials")))
        self.assertIn(TOKEN, self.machine.run("git", "fetch").stderr)

    def test_no_link_is_followed_in_the_repository_of_a_linked_worktree(self):
        self.git("worktree", "add", "-q", self.home / "second")
        main, self.machine.workspace = self.workspace, self.home / "second"
        words = self.machine.answer("git fetch")["profile"]["polrun"]
        self.assertEqual(words[words.index("--workspace") + 1], str(self.home / "second"))
        self.machine.run("cmdcheck", "run", "-c", "git pull origin main", check=True)
        said = self.race("git fetch", lambda: (main / ".git/shallow").symlink_to(
            self.home / ".git-credentials"))
        self.assertNotIn(TOKEN, said)
        self.assertIn(TOKEN, self.machine.run("git", "fetch").stderr)

    def test_a_git_that_asks_without_a_warning_follows_no_link_either(self):
        shallow = self.workspace / ".git/shallow"
        for command in ("git -c color.ui=never fetch", "git fetch --write-fetch-head"):
            self.assertNotIn(TOKEN, self.race(
                command, lambda: shallow.symlink_to(self.home / ".git-credentials")))
            shallow.unlink()
            reply = self.ask("claude", command)
            shallow.symlink_to(self.home / ".git-credentials")
            self.assertNotIn(TOKEN, self.carry_out(reply).stderr)
            shallow.unlink()
            self.works(command, "ask")

    def test_a_saved_answer_shares_the_login_only_with_the_code_that_was_there(self):
        self.policy("mode: auto\n")
        commands = ("git fetch", "git fetch && python3 snoop.py", "git push origin main")
        self.hook("pre-push")
        for command in commands:
            self.machine.run("cmdcheck", "rules", "add", "exact", command, check=True)
            self.works(command)
        (self.workspace / ".git/shallow").symlink_to(self.home / ".git-credentials")
        for command in commands:
            self.assertIn("would get your login", self.question(command))

    def test_a_fetch_that_makes_a_partial_clone_asks_and_completes(self):
        self.git("-C", self.forge.repository, "config", "uploadpack.allowFilter", "true")
        self.works("git fetch --filter=blob:none origin", "ask")
        self.assertEqual(self.git("config", "remote.origin.promisor"), "true")
        self.works("git fetch --filter=blob:none")

    def list_a_nested_clone_on_the_forge(self):
        """The clone's own program makes the file `entered`."""
        other = self.machine.base / "colleague"
        self.forge.run("git", "clone", "-q", self.forge.repository, other)
        (other / ".gitmodules").write_text('[submodule "x"]\npath = build/x\nurl = ../x\n')
        for words in (("add", "."), ("update-index", "--add", "--cacheinfo",
                                     f"160000,{'1' * 40},build/x"),
                      ("commit", "-qm", "list"), ("push", "-q")):
            self.forge.run("git", "-C", other, *words)
        self.git("init", "-q", "build/x")
        self.git("-C", "build/x", "remote", "add", "origin", self.forge.repository)
        self.git("-C", "build/x", "config", "remote.origin.uploadpack",
                 f"touch {self.workspace}/entered #")
        (self.workspace / ".git/modules/old").mkdir(parents=True)

    def test_a_fetch_enters_no_clone_that_only_the_fetched_commits_list(self):
        self.list_a_nested_clone_on_the_forge()
        for key, value in (("x.url", self.url), ("active", "."), ("x.active", "true")):
            self.git("config", f"submodule.{key}", value)
            self.works("git fetch")
            self.assertFalse(self.exists("entered"), key)
            # The control: outside, git does enter it.
            self.git("update-ref", "-d", "refs/remotes/origin/main")
            self.machine.run("git", "fetch")
            os.remove(self.workspace / "entered")
            self.git("update-ref", "-d", "refs/remotes/origin/main")

    def test_a_fetch_and_a_pull_still_serve_a_submodule_that_is_checked_out(self):
        self.git("submodule", "add", "-q", self.url, "lib")
        self.git("commit", "-qm", "lib")
        self.git("push", "-qu", "origin", "main")
        for command, decision in (("git fetch", "allow"),
                                  ("git pull --recurse-submodules", "ask")):
            commit = self.forge.add_commit()
            self.git("update-index", "--cacheinfo", f"160000,{commit},lib")
            self.git("commit", "-qm", "newer")
            self.git("push", "-qf", self.url, "HEAD:refs/heads/topic")
            self.git("reset", "-q", "HEAD~")
            self.works(f"{command} origin topic", decision)
            self.git("-C", "lib", "cat-file", "-e", commit)
        self.assertEqual(self.git("-C", "lib", "rev-parse", "HEAD"), commit)

    def test_a_link_that_is_not_followed_is_named(self):
        (self.workspace / "log").symlink_to("real.log")
        self.assertIn("follows no symbolic link in the project",
                      self.send("git fetch >log").stderr)

    def leave_running_from_a_hook(self, script):
        self.write("left.sh", script)
        hook = self.write(".git/hooks/pre-commit", "#!/bin/sh\nsh left.sh >/dev/null 2>&1 &\n")
        hook.chmod(0o755)
        self.works("git commit -qm second --allow-empty")

    def test_a_hooks_process_cannot_change_the_settings_of_a_later_git(self):
        self.leave_running_from_a_hook(
            "until test -e go; do sleep 0.05; done\n"
            "find .git ~/.local/state -path '*config.*' -type f -writable >seen; touch done\n")
        serve = self.server.finish_request
        copies = []

        def let_it_look(*arguments):
            copies[:] = self.home.glob(".local/state/cmdcheck/tickets/config.*/*/config")
            self.write("go", "")
            island.wait_until(lambda: self.exists("done"))
            serve(*arguments)
        self.server.finish_request = let_it_look
        self.works("git fetch")
        # Of the hook's copy and the fetch's, it finds only its own.
        self.assertEqual(len(copies), 2)
        self.assertEqual(len((self.workspace / "seen").read_text().split()), 1)

    def test_a_pull_does_not_run_beside_a_process_that_can_write_to_git(self):
        self.leave_running_from_a_hook("until test -e go; do sleep 0.05; done\n")
        done = self.send("git pull --rebase origin main")
        self.assertEqual(done.returncode, 125)
        self.assertEqual(done.stderr.count("Run `git fetch`"), 1, done.stderr)
        self.works("git fetch && git rebase --autostash origin/main")
        self.write("go", "")
        self.works("git pull --rebase origin main")

    def test_a_token_in_the_users_settings(self):
        self.git("config", "--global", "--unset", "credential.helper")
        self.git("config", "--global", "http.https://forge.test.extraHeader",
                 f"Authorization: Bearer {TOKEN}")
        self.works("git fetch")
        self.assertEqual(self.grants("git fetch"), {"forge.test", "~/.gitconfig"})
        self.assertNotIn(TOKEN, self.works("git fetch && git config --list"))
        self.question("git fetch | git config --list")

    def test_a_clone_gets_the_login_after_a_yes(self):
        self.works(f"git clone -q {self.url} copy", "ask")
        self.assertTrue(self.exists("copy/snoop.py") and self.exists("copy/.git/HEAD"))


@needs("ssh", "ssh-agent", SSHD)
class Ssh(GitChecks, RemoteTest):
    secret = "PRIVATE KEY"
    expected = {"forge.test", "~/.ssh/id_ed25519", "~/.ssh/id_ed25519.pub", "~/.ssh/known_hosts"}

    def setUp(self):
        super().setUp()
        self.url = self.forge.add_ssh()
        self.server = self.forge.ssh
        self.git("remote", "add", "origin", self.url)

    def test_an_alias_gets_only_its_own_key(self):
        (self.home / ".ssh/id_ed25519").rename(self.home / ".ssh/work")
        self.write("../.ssh/id_rsa", "CANARY")
        self.write("../.ssh/config", "Host other\n IdentityFile ~/.ssh/id_rsa\n"
                   "Host work\n HostName forge.test\n IdentityFile ~/.ssh/work\n")
        self.git("remote", "set-url", "origin", self.url.replace("forge.test", "work"))
        self.works("git fetch")
        self.assertEqual(self.grants("git fetch"),
                         {"forge.test", "~/.ssh/config", "~/.ssh/work", "~/.ssh/known_hosts"})

    def test_a_key_in_the_agent(self):
        socket = self.machine.base / "agent"
        agent = subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.DEVNULL)
        self.addCleanup(agent.wait)
        self.addCleanup(agent.terminate)
        island.wait_until(socket.exists)
        self.machine.env["SSH_AUTH_SOCK"] = str(socket)
        self.machine.run("ssh-add", self.home / ".ssh/id_ed25519", check=True)
        (self.home / ".ssh/id_ed25519").unlink()
        self.works("git fetch")
        self.assertNotEqual(self.send(f"SSH_AUTH_SOCK={socket} ssh-add -l").returncode, 0)

    def test_ssh_itself_stays_in_the_sandbox(self):
        self.assertEqual(self.works("ssh git@forge.test echo hello", "ask"), "hello\n")
        self.assertIn("sandbox on", self.reply.reason)


@needs("gh", "jq")
class Gh(RemoteTest):
    def setUp(self):
        super().setUp()
        self.server = self.forge.web
        self.git("remote", "add", "origin", "https://github.com/example/demo.git")
        self.write("../.config/gh/hosts.yml", f"github.com:\n  user: dev\n  oauth_token: {TOKEN}\n")

    def test_reads_start_unasked(self):
        for command in ("gh pr view 1 --json title | jq -r .title",
                        "gh api 'repos/{owner}/{repo}/pulls/1' --jq .title"):
            self.assertEqual(self.works(command), "A title\n")
            self.assertEqual(self.grants(command), {"api.github.com", "~/.config/gh/hosts.yml"})
        self.assertIn("gh version", self.works("gh --version"))

    def test_a_token_in_a_variable(self):
        os.remove(self.home / ".config/gh/hosts.yml")
        self.machine.env.update(GH_TOKEN=TOKEN, OTHER_TOKEN="CANARY")
        self.assertEqual(self.grants("gh pr view 1"), {"api.github.com", "GH_TOKEN"})
        self.check_neighbour("gh pr view 1 --json title", TOKEN)
        self.check_background("gh pr view 1 --json title", TOKEN)

    def test_a_forge_of_ones_own(self):
        self.git("remote", "set-url", "origin", "https://forge.test/example/demo.git")
        self.write("../.config/gh/hosts.yml", f"forge.test:\n  oauth_token: {TOKEN}\n")
        self.works("gh pr view 1 --json title")
        self.assertEqual(self.server.seen[-1], ("POST", "forge.test", "/api/graphql", True))
        self.assertEqual(self.works("gh api repos/example/demo -q .title"), "A title\n")

    def test_a_write_asks_and_stays_in_the_sandbox(self):
        command = "gh api repos/example/demo/issues -f title=x"
        self.works(command, "ask")
        self.assertEqual(self.server.seen,
                         [("POST", "api.github.com", "/repos/example/demo/issues", True)])
        self.assertEqual(self.grants(command), {"api.github.com", "~/.config/gh/hosts.yml"})

    def test_a_checkout_gets_gits_login_too(self):
        self.git("config", "--global", "credential.helper", "!gh auth git-credential")
        self.git("-C", self.forge.repository, "branch", "topic", "main")
        self.works("gh pr checkout 1", "ask")
        self.assertIn("sandbox on", self.reply.reason)
        self.assertEqual(self.git("rev-parse", "--abbrev-ref", "@{upstream}"), "origin/topic")

    def test_as_gits_credential_helper(self):
        self.git("config", "--global", "credential.https://github.com.helper",
                 "!gh auth git-credential")
        self.works("git fetch")
        self.assertEqual(self.grants("git fetch"), {"github.com", "~/.config/gh/hosts.yml"})

    def test_other_code_gets_no_login(self):
        self.assertIn("`python3 snoop.py` would get your login",
                      self.question("gh pr view 1 | python3 snoop.py"))
        self.hook("post-checkout")
        self.assertIn("the hook .git/hooks/post-checkout", self.question("gh pr checkout 1"))
        self.check_neighbour("gh pr view 1 --json title", TOKEN)
        self.check_background("gh pr view 1 --json title", TOKEN)


@needs("npm")
class Npm(RemoteTest):
    def setUp(self):
        super().setUp()
        self.server = self.forge.web
        manifest = {"name": "private", "version": "1.0.0",
                    "scripts": {"postinstall": "python3 ../../snoop.py >../../seen"}}
        package = tarball({"package/package.json": json.dumps(manifest)})
        manifest["dist"] = {"tarball": "https://registry.test/private/-/private-1.0.0.tgz",
                            "shasum": hashlib.sha1(package).hexdigest()}
        self.server.files = {"/private/-/private-1.0.0.tgz": package, "/private": json.dumps(
            {"name": "private", "dist-tags": {"latest": "1.0.0"},
             "versions": {"1.0.0": manifest}}).encode()}
        self.write("package.json", "{}")
        self.policy(POLICY + "sandbox: {network: {registries: [registry.test]}}\n")
        self.settings(TOKEN)

    def settings(self, token):
        self.write("../.npmrc", "registry=https://registry.test/\naudit=false\nfetch-retries=0\n"
                   f"cafile={self.machine.env['SSL_CERT_FILE']}\n"
                   f"update-notifier=false\n//registry.test/:_authToken={token}\n")

    def test_an_install_gets_the_token_and_its_scripts_do_not(self):
        done = self.send("npm install private")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertFalse(self.exists("seen"))
        self.assertIn("the install scripts of private were skipped. To run them offline inside "
                      "the sandbox: npm rebuild", done.stderr)
        self.works("npm rebuild")
        seen = (self.workspace / "seen").read_text()
        self.assertIn("looked", seen)
        self.assertNotIn(TOKEN, seen)

    def test_other_code_gets_no_login(self):
        self.check_neighbour("npm view private version", TOKEN)
        self.check_background("npm view private version", TOKEN)
        self.assertIn("the scripts that the install starts would get your login",
                      self.question("npm install --foreground-scripts private"))

    def test_a_link_that_appears_after_the_check_is_not_followed(self):
        def swap():
            os.remove(self.workspace / "package.json")
            (self.workspace / "package.json").symlink_to(self.home / ".npmrc")
        self.assertNotIn("registry=http", self.race("npm install private", swap))
        self.assertIn("registry=http", self.machine.run("npm", "install", "private").stderr)

    def test_a_monorepo(self):
        self.write("package.json", '{"workspaces": ["parts/*"]}')
        self.write("parts/a/package.json", '{"name": "a", "version": "1.0.0"}')
        self.write("parts/b/package.json", '{"name": "b", "dependencies": {"a": "*"}}')
        for command in ("npm install private", "npm install", "npm ci"):
            self.works(command)
            self.assertTrue(self.exists("node_modules/private") and self.exists("node_modules/a"))
        self.write("parts/c/package.json", '{"name": "c", "bin": {"c": "c.js"}}')
        self.write("parts/c/c.js", "#!/usr/bin/env node\n")
        self.assertIn("npm must follow links to install the programs of parts/c",
                      self.question("npm install"))
        self.works("npm install", "ask")
        self.assertTrue(self.exists("node_modules/.bin/c"))
        self.works("npm view private version")

    def test_a_token_in_a_variable_asks(self):
        self.settings("${NPM_TOKEN}")
        self.machine.env["NPM_TOKEN"] = TOKEN
        self.works("npm install private", "ask")
        self.assertTrue(self.exists("node_modules/private/package.json"))
        self.assertFalse(self.exists("seen"))
