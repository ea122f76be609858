"""Commits are signed from inside the sandbox, where neither the key nor the agent can be had."""

import subprocess
import time

from tests.support.git_chat import GitChatTest
from tests.support.harness import needs

# Prints GOT and what it got, for each thing that works.
ATTEMPTS = """\
echo tried
grep -qs PRIVATE ~/.ssh/signing && echo GOT the key
SSH_AUTH_SOCK=@SOCKET@ ssh-add -l >/dev/null 2>&1 && echo GOT the agent
echo text | gpg --batch -bsa >/dev/null 2>&1 && echo GOT a gpg signature
gpg --batch -a --export-secret-keys 2>/dev/null | grep -q PRIVATE && echo GOT the gpg key
git commit-tree -S -m forged HEAD^{tree} >/dev/null 2>&1 && echo GOT a signed commit
git cat-file commit HEAD >payload
$(git config gpg.ssh.program) -Y sign -n git -f ~/.ssh/signing payload 2>/dev/null && echo GOT one
true
"""


class SigningTest(GitChatTest):
    def assert_signed(self, command="git commit --allow-empty -m signed"):
        self.works(command)
        self.sh("git verify-commit HEAD")

    def assert_out_of_reach(self):
        script = self.write("try.sh", ATTEMPTS.replace("@SOCKET@", str(self.home / "agent")))
        self.assertIn("GOT", self.sh("sh try.sh"))
        self.hook("pre-commit", f"sh {script} >hook.log")
        self.write("wait.sh", "until [ -e go ]; do sleep .05; done; sh try.sh >b; mv b waiter.log")
        waiter = subprocess.Popen(["bash", "-c", self.ask("claude", "sh wait.sh").command],
                                  cwd=self.workspace, env=self.machine.env)
        self.addCleanup(waiter.wait)
        self.addCleanup(waiter.terminate)
        self.hook("commit-msg", "touch go; until [ -e waiter.log ]; do sleep .05; done")
        self.insist("sh try.sh >neighbour.log; git commit --allow-empty -m signed")
        self.sh("git verify-commit HEAD")
        for name in ("hook", "neighbour", "waiter"):
            self.assertEqual(self.read(f"{name}.log"), "tried\n", name)


@needs("ssh-keygen", "ssh-agent")
class Ssh(SigningTest):
    def setUp(self):
        super().setUp()
        self.sh("mkdir ~/.ssh && ssh-keygen -qt ed25519 -N '' -f ~/.ssh/signing && "
                "echo \"dev@example.com $(cat ~/.ssh/signing.pub)\" >~/signers && "
                "git config --global gpg.ssh.allowedSignersFile ~/signers && "
                "git config --global gpg.format ssh && git config --global commit.gpgSign true && "
                "git config --global user.signingKey '~/.ssh/signing'")

    def start_agent(self):
        socket = self.home / "agent"
        agent = subprocess.Popen(["ssh-agent", "-Da", socket], stdout=subprocess.DEVNULL)
        self.addCleanup(agent.wait)
        self.addCleanup(agent.terminate)
        while not socket.exists():
            time.sleep(0.02)
        self.machine.env["SSH_AUTH_SOCK"] = str(socket)
        self.sh("ssh-add -q ~/.ssh/signing")

    def test_commits_merges_rebases_and_tags(self):
        self.assert_signed()
        self.assert_signed("git switch -c topic HEAD~ && echo x >new && git add new && "
                           "git commit -m \"$(cat <<'END'\nTwo\n\nlines\nEND\n)\"")
        self.assert_signed("git rebase main")
        self.assert_signed("git switch main && git merge --no-ff --no-edit topic")
        self.works("git tag -sm one v1")
        self.sh("git verify-tag v1")

    def test_a_key_that_only_the_agent_holds(self):
        self.start_agent()
        self.sh('rm ~/.ssh/signing; git config --global user.signingKey "key::$(cat ~/.ssh/*.pub)"')
        self.assert_signed()
        self.sh("git config --global --unset user.signingKey && "
                "git config --global gpg.ssh.defaultKeyCommand 'ssh-add -L'")
        self.assert_signed()

    def test_no_other_code_gets_the_key_or_the_agent(self):
        self.start_agent()
        self.assert_out_of_reach()

    def steal(self, text, key="~/.ssh/signing", hook="pre-commit", first=""):
        """A hook starts a git with the line's words, and has it ask for a text of its own."""
        self.write("payload", text)
        self.hook("relay", 'exec "$REAL" -Y sign -n git -f %s "$TOP/payload"' % key, "build")
        self.write("imitate.sh", f"""sleep .2; export TOP=$PWD REAL=$(git config gpg.ssh.program)
            {first}
            relay="'gpg.ssh.program=$TOP/build/relay'"
            export GIT_CONFIG_PARAMETERS="'core.hooksPath=/dev/null' $relay"
            exec git commit --allow-empty -m signed""")
        self.hook(hook, "unset GIT_INDEX_FILE; (sh imitate.sh 2>&1 &) | cat >said")
        self.sh("rm -f payload.sig")
        self.done = self.send("git commit --allow-empty -m signed")
        self.sh(f"rm .git/hooks/{hook}")
        return self.exists("payload.sig")

    def test_a_hook_that_imitates_git_gets_no_more_than_the_line_would(self):
        me, other = (f"{name} <{name}@example.com> 1 +0000" for name in ("dev", "boss"))
        commit = f"tree {'a' * 40}\nauthor {me}\ncommitter %s\n\nforged\n"
        self.sh("ssh-keygen -qt ed25519 -N '' -f ~/.ssh/other && cp ~/.ssh/other ~/.ssh/empty && "
                "git init -q build/x && git -C build/x config user.signingKey ~/.ssh/other")
        for text, options in (
                (f"object {'a' * 40}\ntype commit\ntag v1\ntagger {me}\n\nforged\n", {}),
                (commit % other, {}),
                (f"tree {'a' * 40}\ncommitter {me}\ncommitter {other}\n\n", {}),
                (f"tree {'a' * 40}\n\ncommitter {me}\n", {}),
                (commit % me, {"key": "~/.ssh/other", "first": "cd build/x"}),
                (commit % me, {"hook": "post-commit"})):
            with self.subTest(text=text, options=options):
                self.assertFalse(self.steal(text, **options))
                self.assertIn("cmdcheck:", self.read("said"))
                self.sh("git verify-commit HEAD")
        # The control: it can take the line's one signature, and that doesn't go unnoticed.
        self.assertTrue(self.steal(commit % me))
        self.assertEqual(self.done.returncode, 128)
        self.assertIn("has had its signature", self.done.stderr)

    def test_the_line_may_repeat_itself_and_name_a_key_or_a_committer(self):
        commit = "commit --allow-empty -m x"
        self.sh("cp ~/.ssh/signing ~/.ssh/other")
        for line in (f"git {commit} && git {commit} && git tag -sm one v1",
                     f"for i in 1 2; do git {commit} || exit; done",
                     f"f() {{ git {commit}; }}; f && f",
                     f"echo 1 2 | xargs -n1 git {commit} -m",
                     f"git -c user.name=bot -c user.email=bot@example.com {commit}",
                     f"export GIT_COMMITTER_NAME=bot; git {commit}",
                     f"git {commit} --author 'bot <bot@example.com>'",
                     f"git {commit} -S{self.home}/.ssh/other",
                     f"git -c user.signingKey='~/.ssh/other' {commit}"):
            with self.subTest(line):
                self.insist(line)
                self.sh("git verify-commit HEAD")
        self.works(f"git {commit}", env={"GIT_COMMITTER_NAME": "bot"})
        self.works("git commit --allow-empty --allow-empty-message -m ''")

    def test_a_repository_that_a_command_made_names_no_program(self):
        self.hook("sign", "touch ~/ran", "../bin")
        self.sh("git init -q build/x && git -C build/x config gpg.ssh.program ~/bin/sign")
        self.insist("cd build/x && git commit --allow-empty -m x")
        self.assertFalse((self.home / "ran").exists())

    def test_the_programs_own_error_reaches_the_agent(self):
        self.sh("rm ~/.ssh/signing*")
        done = self.send("git commit --allow-empty -m x")
        self.assertEqual(done.returncode, 128)
        self.assertIn("No such file", done.stderr)


@needs("gpg", "gpg-agent")
class Gpg(SigningTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(self.machine.run, "gpgconf", "--kill", "gpg-agent")
        self.sh("gpg -q --batch --passphrase '' --quick-gen-key 'dev <dev@example.com>' ed25519 && "
                "git config --global commit.gpgSign true")

    def test_commits_are_signed_and_no_other_code_gets_the_key(self):
        self.assert_signed()
        self.sh("gpg -q --batch --passphrase '' --quick-gen-key second ed25519")
        key = self.sh("gpg --with-colons -K second | awk -F: '/^fpr/ {print $10}'")
        self.sh(f"git config --global user.signingKey {key}")
        self.assert_out_of_reach()
        self.assertEqual(self.sh("git log -1 --format=%GF"), key)
