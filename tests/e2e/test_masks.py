"""Through the hook: a command that relies on masks gets them all, or asks."""

import os
import tempfile
from pathlib import Path

from tests.support.hosts import HookTest
from tests.support.trees import crowd, dig_too_deep

SECRET = "PASSWORD=hunter2\n"


class Masks(HookTest):
    def setUp(self):
        super().setUp()
        self.need_sandbox()
        self.write = self.machine.write
        self.policy("mode: smart")

    def policy(self, text):
        self.write("../.config/cmdcheck/policy.yaml", text + "\n")

    def unasked(self, command):
        reply = self.ask("claude", command)
        self.assertEqual(reply.decision, "allow", reply.reason)
        return self.carry_out(reply)

    def finds_only_the_plain_file(self, folder, command="grep -rh PASSWORD"):
        self.write(Path(folder, "plain"), "PASSWORD is read from the environment\n")
        done = self.unasked(f"{command} {folder}")
        self.assertEqual((done.returncode, done.stdout, done.stderr),
                         (0, "PASSWORD is read from the environment\n", ""))

    def test_deep_in_a_large_workspace(self):
        crowd(self.machine.workspace)
        self.write("services/api/config/.env", SECRET)
        self.finds_only_the_plain_file(".")
        self.policy("mode: auto")
        self.write("read.sh", "cat services/api/config/.env")
        self.assertIn("Permission denied", self.unasked("sh read.sh").stderr)

    def test_in_dependency_folders_and_git(self):
        self.write("node_modules/a/.env", SECRET)
        self.write(".git/spare/.env", SECRET)
        self.finds_only_the_plain_file("node_modules")
        done = self.unasked("touch new; grep -rh hunter .")
        self.assertEqual((done.stdout, done.stderr.count("Permission denied")), ("", 2))

    def test_outside_the_workspace(self):
        with tempfile.TemporaryDirectory(dir="/tmp") as shared:
            secret = self.write(Path(shared, "a/.env"), SECRET)
            self.finds_only_the_plain_file(shared)
            self.assertEqual(self.machine.answer(f"grep -r x {shared}")["profile"]["masks"],
                             [str(secret)])
        self.policy("mode: auto")
        self.write("../other/a/.env", SECRET)
        self.assertNotIn("hunter2", self.unasked("grep -r PASSWORD ../other").stdout)

    def test_all_that_a_repository_outside_tracks(self):
        with tempfile.TemporaryDirectory(dir="/tmp") as shared:
            files = [self.write(Path(shared, name), "PASSWORD=\n") for name in (".env", "a/.env")]
            self.machine.run("sh", "-c", "git init -q && git add -A", cwd=shared, check=True)
            for file in files:
                file.write_text(SECRET)
            done = self.unasked(f"git -C {shared} grep PASSWORD")
            self.assertEqual((done.returncode, done.stdout), (1, ""))

    def test_many_secrets_and_then_more_names_than_the_prover_reads(self):
        with tempfile.TemporaryDirectory(dir="/tmp") as shared:
            for number in range(250):
                self.write(Path(shared, f"a/b/.env.{number}"), SECRET)
            self.finds_only_the_plain_file(shared)
            empty = self.write(Path(shared, "empty"), "")
            for number in range(50_001):
                os.link(empty, f"{shared}/{number}")
            answer = self.machine.answer(f"grep -r x {shared}")
            self.assertIn("long-walk", [reason["code"] for reason in answer["reasons"]])
            self.assertEqual(answer["profile"]["search"], [shared])
            self.finds_only_the_plain_file(shared)

    def asks_why(self, command, why):
        answer = self.machine.answer(command)
        self.assertEqual((answer["decision"], answer["reasons"][0]["code"]), ("ask", "unsearched"))
        self.assertTrue(answer["profile"]["partialSearch"])
        reply = self.ask("claude", command)
        self.assertEqual(reply.decision, "ask")
        self.assertIn(why, reply.reason)
        return reply

    def test_a_search_that_cant_finish_asks(self):
        self.policy("mode: auto")
        self.write(".env", SECRET)
        self.write("read.sh", "cat .env file")
        earlier = self.ask("claude", "sh read.sh")
        dig_too_deep(self)
        self.assertEqual(self.carry_out(earlier).stdout, "")
        self.asks_why("grep -r PASSWORD .", "can't finish")
        question = self.asks_why("sh read.sh", "can't finish")
        self.assertEqual(self.carry_out(question).stdout, "old\n")
        self.assertEqual(self.unasked("cat file").stdout, "old\n")
        self.assertEqual(self.carry_out(self.ask("claude", "rm -r dddd*")).returncode, 0)
        self.assertEqual(self.unasked("sh ./read.sh").stdout, "old\n")

    def test_so_does_a_closed_folder_that_the_command_could_open(self):
        self.policy("mode: auto")
        self.write("closed/.env", SECRET).parent.chmod(0)
        self.asks_why("sh build.sh", "can't list")
        self.unasked("chmod 700 closed")
        self.assertEqual(self.machine.answer("sh build.sh")["decision"], "sandbox")
