"""Runs in a virtual machine, as an ordinary user: the self-test, and a chat through the hook."""

import urllib.request

from tests.support.chats import SandboxTest, listens
from tests.support.harness import MachineTest
from tests.support.hosts import sandbox_works
from tests.support.island import wait_until


class Walls(MachineTest):
    def test_the_self_test(self):
        self.assertTrue(sandbox_works())
        done = self.machine.run("polrun", "--self-test", timeout=900)
        print(done.stdout.replace("\n", "\n# ").join(("# ", "")))
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotRegex(done.stdout, r"(?m)^(absent|skipped(?!.*not installed))")


class Chat(SandboxTest):
    def test_a_chat(self):
        self.assertIn("the hook answers", self.machine.run("cmdcheck", "install", "claude").stdout)
        self.write(".env", "KEY=CANARY\n")
        self.write("../.gitconfig", "[user]\nname = T\nemail = t@example.org\n")
        for step in (self.proven, self.sandboxed, self.question, self.server, self.caches,
                     self.git, self.undo):
            with self.subTest(step.__name__):
                step()

    def proven(self):
        self.assertEqual(self.machine.answer("cat file")["verdict"], "read-only")
        self.assertEqual(self.works("cat file"), "old\n")

    def sandboxed(self):
        self.write("build.sh", "echo built >out; cat .env; echo x >../escaped; mkdir .vscode; :")
        self.assertEqual(self.machine.answer("sh build.sh")["decision"], "sandbox")
        self.assertNotIn("CANARY", self.send("sh build.sh").stdout)
        self.assertEqual(list(map(self.exists, ("out", "../escaped", ".vscode"))),
                         [True, False, False])

    def question(self):
        (self.home / "results").mkdir()
        self.write("report.sh", "cat .env; echo done >~/results/out")
        self.assertIn("send exactly the same command again", self.send("sh report.sh").stderr)
        self.assertNotIn("CANARY", self.works("sh report.sh", "ask"))
        self.assertIn(f"{self.home}/results", self.reply.reason.replace("~", str(self.home)))
        self.assertEqual((self.home / "results/out").read_text(), "done\n")

    def server(self):
        self.write("serve.sh", "exec busybox httpd -f -p 127.0.0.1:8003")
        self.works("sh serve.sh >/dev/null 2>&1 &")
        wait_until(lambda: listens(8003))
        with urllib.request.urlopen("http://127.0.0.1:8003/file") as page:
            self.assertEqual(page.read(), b"old\n")
        self.write("get.sh", "busybox wget -qO- http://127.0.0.1:8003/file")
        self.assertEqual(self.works("sh get.sh"), "old\n")
        self.assertEqual([port for each in self.running() for port in each["ports"]], [8003])
        self.machine.run("cmdcheck", "rules", "end-chat", "chat", check=True)
        wait_until(lambda: not listens(8003))

    def caches(self):
        real = self.write("../.cache/tool/entry", "warm\n")
        self.write("cache.sh", "cat ~/.cache/tool/entry; echo more >>~/.cache/tool/entry")
        self.assertEqual([self.works("sh cache.sh", chat="second") for _ in range(2)],
                         ["warm\n", "warm\nmore\n"])
        self.assertEqual(real.read_text(), "warm\n")

    def git(self):
        self.works("git add file && git commit -qm first && git switch -qc topic")
        self.assertEqual(self.machine.run("git", "log", "--format=%s %D").stdout,
                         "first HEAD -> topic, main\n")

    def undo(self):
        notes = self.write("notes/plan.md", "only copy\n")
        self.write("clean.sh", "rm -r notes")
        self.assertIn("cmdcheck undo", self.send("sh clean.sh").stderr)
        self.assertFalse(notes.exists())
        self.machine.run("cmdcheck", "undo", "--yes", check=True)
        self.assertEqual(notes.read_text(), "only copy\n")
