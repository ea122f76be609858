"""cmdcheck's flags, exit codes, text for a person, and --batch."""

import json
import os
import resource
import subprocess
import unittest

from tests.support.harness import SANITIZED, MachineTest, needs
from tests.support.terminal import Terminal


def cap_memory(megabytes=48):
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))


class Single(MachineTest):
    fixture = True

    def test_exit_codes(self):
        broken = self.machine.write("broken.yaml", "mode: [")
        for words, status in ((["-c", "ls"], 0), (["-c", "cat outfile"], 1),
                              (["--mode=plan", "-c", "make"], 2),
                              ([], 64), (["--frob"], 64), (["-c"], 64),
                              (["-c", "a", "--batch"], 64),
                              (["--mode", "x", "-c", "ls"], 64), (["frob"], 64),
                              (["-f", "absent"], 65),
                              (["--policy", broken, "-c", "ls"], 65),
                              (["--workspace", "..", "-c", "ls"], 65),
                              (["--shell=fish", "-c", "ls"], 64), (["--cwd=", "-c", "ls"], 64),
                              (["-x"], 64),
                              (["--cwd=absent", "-c", "ls"], 65),
                              (["--cwd=README.md", "-c", "ls"], 65),
                              (["--shell=zsh", "-c", "ls"], 0),
                              (["run", "--timeout=0", "-c", "ls"], 64), (["rules", "frob"], 64),
                              (["rules", "remove"], 64),
                              (["rules", "remove", "0"], 65), (["rules", "end-chat"], 65),
                              (["trust", "--list", "--revoke"], 64),
                              (["trust", "--cwd=.."], 65), (["run", "-h"], 0), (["--help"], 0),
                              (["--version"], 0)):
            done = self.machine.run("cmdcheck", *words)
            self.assertEqual(done.returncode, status, words)
            self.assertEqual(bool(done.stderr), status >= 64, words)

    def test_the_text_underlines_the_cause(self):
        lines = self.machine.run("cmdcheck", "-c", "cat README.md outfile").stdout.splitlines()
        self.assertRegex(lines[0], r"^ask \(unproven\)")
        self.assertEqual(lines[1:3], ["  cat README.md outfile", "                ^~~~~~~"])
        self.assertRegex(lines[0], "outfile is a link to .*outside/private.txt")

    def test_a_command_cannot_disguise_itself(self):
        text = self.machine.run("cmdcheck", "-c", "fr\x1b[2Kob\u202e\r x").stdout
        self.assertIn(r"fr\x1b[2Kob\u{202e}\r", text)
        self.assertNotRegex(text, "[\x1b\u202e\r]")

    def test_colour_only_on_a_terminal_that_wants_it(self):
        for value, coloured in (("", True), ("1", False)):
            _, text = Terminal(self.machine, "cmdcheck", "-c", "make",
                               env={"NO_COLOR": value}).finish()
            self.assertEqual("\x1b[" in text, coloured)

    def test_a_file_or_standard_input(self):
        script = self.machine.write("script", "ls\npwd\n")
        for name in (script, "-"):
            answer = json.loads(self.machine.run("cmdcheck", "--json", "-f", name,
                                                 input="ls\npwd\n").stdout)
            self.assertEqual((answer["command"], answer["decision"]), ("ls\npwd\n", "allow"))
        done = self.machine.run("cmdcheck", "-f", "-", input="ls\0; rm x")
        self.assertEqual((done.returncode, "NUL" in done.stderr), (65, True))

    def test_a_name_that_is_not_utf8_leaves_the_json_valid(self):
        self.machine.write(os.fsdecode(b"odd/\xff\"\n"), "")
        self.assertIn("odd/\ufffd\"\n", self.machine.answer("cat odd/*")["effects"][-1]["path"])

    def test_bytes_that_are_not_utf8_are_shown_escaped_and_hide_nothing(self):
        done = self.machine.run("cmdcheck", "-f", "-", input=b"echo \xc3; rm \xff", text=False)
        self.assertEqual((done.returncode, r"rm \xff" in done.stdout.decode()), (1, True))
        answer = json.loads(self.machine.run("cmdcheck", "--json", "-f", "-",
                                             input=b"cat \xe2\x80/../outfile", text=False).stdout)
        self.assertEqual(answer["decision"], "ask")

    def test_a_huge_command_is_refused_in_little_memory(self):
        for words in ([], ["parse"], ["run"]):
            done = self.machine.run("cmdcheck", *words, "-f", "-", input="a" * (100 << 20),
                                    preexec_fn=cap_memory)
            self.assertEqual((done.returncode, "4 MiB" in done.stderr), (65, True))

    @unittest.skipIf(SANITIZED, "the sanitizers need their address space")
    def test_memory_that_runs_out_is_an_error(self):
        done = self.machine.run("cmdcheck", "-f", "-", input="ls;" * 300000,
                                preexec_fn=lambda: cap_memory(16))
        self.assertEqual((done.returncode, done.stdout, done.stderr),
                         (65, "", "cmdcheck: out of memory\n"))

    @unittest.skipUnless(os.path.exists("/dev/full"), "there is no /dev/full")
    def test_an_answer_that_cannot_be_written_is_no_approval(self):
        with open("/dev/full", "w") as full:
            for words in (["-c", "ls"], ["--batch"]):
                done = self.machine.run("cmdcheck", *words, input='{"command": "ls"}',
                                        capture_output=False,
                                        stdout=full, stderr=subprocess.PIPE)
                self.assertEqual((done.returncode, "No space" in done.stderr), (74, True))

    @needs("strace")
    def test_a_proof_starts_no_probe(self):
        for command, starts in (("git status && ls", 1), ("make", 2)):
            trace = self.machine.run("strace", "-fe", "execve", "cmdcheck", "-c", command).stderr
            self.assertEqual(trace.count("execve("), starts, trace)


class Batch(MachineTest):
    def answers(self, data, **options):
        done = self.machine.run("cmdcheck", "--batch", input=data, text=False, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_a_bad_line_gets_an_error_and_the_rest_go_on(self):
        bad = {b"ls": "JSON", b"": "empty", b"[]": "JSON", b'{"id": 1}': "command",
               b'{"command": "\xff"}': "UTF-8",
               b'{"command": "a\\u0000"}': "NUL", b'{"command": "a"}\0': "NUL",
               b'{"command": "ls", "cwd": 1}': "cwd",
               b'{"command": "ls", "command": "rm x"}': "duplicate"}
        *errors, last = self.answers(b"\n".join([*bad, b'{"command": "ls"}']))
        for number, (answer, word) in enumerate(zip(errors, bad.values()), 1):
            self.assertEqual((answer["line"], answer["decision"]), (number, "deny"))
            self.assertIn(word, answer["error"])
        self.assertEqual((len(errors), last["decision"]), (len(bad), "allow"))

    def test_a_huge_line_needs_little_memory(self):
        lines = b'{"command": "' + b"a" * (100 << 20) + b'"}\n{"command": "ls"}\n'
        huge, after = self.answers(lines, preexec_fn=cap_memory)
        self.assertIn("8 MiB", huge["error"])
        self.assertEqual(after["decision"], "allow")

    def test_ids_a_bom_and_crlf(self):
        ids = [7, "é", None, {"a": [1.5]}]
        lines = "".join(json.dumps({"id": each, "command": "ls"}) + "\r\n" for each in ids)
        answers = self.answers(lines.encode("utf-8-sig"))
        self.assertEqual([(each["id"], each["decision"]) for each in answers],
                         [(each, "allow") for each in ids])

    def test_a_line_s_folder_does_not_move_the_workspace(self):
        (self.machine.home / "other/.git").mkdir(parents=True)
        lines = [json.dumps({"command": "touch x", "cwd": cwd}) for cwd in (".", "../other")]
        self.assertEqual([each["verdict"] for each in self.answers("\n".join(lines).encode())],
                         ["confined", "unproven"])
