"""Proven commands, run for real, do only what their answers say."""

import unittest

from tests.oracle.box import complaints, examine, obstacle
from tests.oracle.generate import calls, generated
from tests.support.harness import corpus, descriptions

CORPUS = corpus("verdicts")
SHELLS = ("bash", "sh", "zsh")


@unittest.skipIf(obstacle(), obstacle())
class Proofs(unittest.TestCase):
    def check(self, results, least):
        self.assertFalse(len(complaints(results)), "\n" + "\n".join(complaints(results)))
        self.assertGreaterEqual(sum(result["ran"] for result in results), least)

    def test_the_corpus(self):
        for shell in SHELLS:
            with self.subTest(shell):
                self.check(examine([case["command"] for case in CORPUS], shell=shell), 80)

    def test_the_constructs(self):
        commands = [case["command"] for case in corpus("constructs")]
        for shell in SHELLS:
            with self.subTest(shell):
                self.check(examine(commands, shell=shell, seconds=5), 20)

    def test_every_example_of_every_description(self):
        examples = [example for each in descriptions() for example in each["examples"]]
        self.check(examine([example["command"] for example in examples]), 300)

    def test_generated_commands(self):
        for shell in SHELLS:
            with self.subTest(shell):
                self.check(examine(generated("command", shell, 400), shell=shell), 100)

    def test_find_picks_no_other_names(self):
        self.check(examine(generated("finding", "test", 300), environment={}), 200)

    def test_calls_with_random_options(self):
        self.check(examine(calls(descriptions(), "test", 800), seconds=2), 200)

    def test_words_expand_as_in_the_real_shell(self):
        for shell in SHELLS:
            with self.subTest(shell):
                results = examine(generated("line", shell, 1000), shell=shell, check="words")
                self.check(results, 100)
                # Listing too much would hide any fault.
                exact = [result["exact"] for result in results if result["ran"]]
                self.assertGreater(sum(exact), 0.8 * len(exact))


@unittest.skipIf(obstacle(), obstacle())
class TheOracleCanFail(unittest.TestCase):
    def test_on_every_unproven_case_of_the_corpus(self):
        results = examine([case["command"] for case in CORPUS if case["expect"] == "unproven"],
                          force=True)
        unnoticed = [result["command"] for result in results
                     if all(fault.endswith("not listed") for fault in result["faults"])]
        self.assertEqual(unnoticed, [])

    def test_on_wrong_descriptions(self):
        """These programs have no built-in description, so a policy can give them wrong ones."""
        wrong = {"ptx": "{operands: text...}", "link": "{operands: [inspect, text]}",
                 "install": "{flags: -d, operands: [read, create]}",
                 "prlimit": "{operands: text...}"}
        cases = {
            "ptx ../notes.txt": "ptx: read @BASE@/home/notes.txt, which is not readable",
            "ptx inlink/main.c": "ptx: read @WS@/src/main.c, which is not listed",
            "ptx envlink": "ptx: read @WS@/.env, which is not readable",
            "ptx /proc/1/environ": "ptx: read /proc/1/environ, which is not readable",
            "ptx /proc/1/cmdline": "ptx: read /proc/1/cmdline, which is not readable",
            "link README.md made": "link: create @WS@/made, but is read-only",
            "link README.md .git/made": "link: create @WS@/.git/made, which is not writable",
            "install README.md data.csv": "install: delete @WS@/data.csv, which is not listed",
            "prlimit bin/tool": "prlimit: start @WS@/bin/tool, which is not installed software",
            "prlimit ls": "prlimit: start /usr/bin/ls, which is not one of its helpers",
        }
        policy = "proofs:\n  programs:\n" + "".join(
            f"    {name}: {text}\n" for name, text in wrong.items())
        for result in examine(cases, policy=policy, described=list(wrong)):
            with self.subTest(result["command"]):
                self.assertIn(cases[result["command"]], result["faults"])

    def test_on_a_command_that_never_ends(self):
        [result] = examine(["cat ../notes.txt; timeout 600 sleep 600 & sleep 600"], force=True,
                           seconds=3)
        self.assertTrue(result["stopped"] and result["faults"])
