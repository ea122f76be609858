"""Traits and other names in descriptions, and the prefixes that are suggested because of them."""

import json

from tests.support.harness import MachineTest, descriptions

WORDS = ("p", "p x", "run build", "exec tool", "install x", "-m pytest x", "-m pip install x",
         "-c tool", "5 tool", "tool rm x")


def programs():
    return {name: program for each in descriptions() for name, program in each["programs"].items()}


class Traits(MachineTest):
    maxDiff = None

    def answers(self, commands, **policy):
        file = self.machine.write("../p.json",
                                  json.dumps({"sandbox": {"enabled": False}, **policy}))
        return self.machine.answers(commands, "--policy", file)

    def prefixes(self, commands, **policy):
        return [answer["suggest"]["prefix"] for answer in self.answers(commands, **policy)]

    def other_names(self):
        pairs = [(name, each["main"]) for name, each in programs().items() if name != each["main"]]
        self.assertIn(("gsed", "sed"), pairs)
        return pairs + [("python3.99", "python3"), ("pip3.12", "pip")]

    def test_another_name_gets_the_main_name_s_suggestion(self):
        cases = [(other, main, words) for other, main in self.other_names() for words in WORDS]
        ours = self.prefixes([f"{other} {words}" for other, _, words in cases])
        mains = self.prefixes([f"{main} {words}" for _, main, words in cases])
        self.assertTrue(any(mains))
        self.assertEqual([case for case, got, wanted in zip(cases, ours, mains)
                          if (got and got.replace(case[0], case[1], 1)) != wanted], [])

    def test_a_deny_rule_for_one_name_catches_the_other(self):
        for flip in (1, -1):
            pairs = [pair[::flip] for pair in self.other_names()]
            rules = [f"Bash({ruled} word{index} *)" for index, (ruled, _) in enumerate(pairs)]
            lines = [form.format(f"{used} word{index}") for index, (_, used) in enumerate(pairs)
                     for form in ("{}", "env {} x", "su -c '{} x'")]
            answers = self.answers(lines, permissions={"deny": rules})
            self.assertEqual([each["command"] for each in answers if each["decision"] != "deny"],
                             [])

    def test_programs_that_only_share_a_description_stay_apart(self):
        rules = ["Bash(ps *)", "Bash(pnpm *)", "Bash(python2.7 *)", "Bash(sha256sum *)"]
        answers = self.answers(["pgrep x", "yarn test", "python3 x", "md5sum x", "python2 x"],
                               permissions={"deny": rules})
        self.assertEqual([each["decision"] == "deny" for each in answers], [False] * 4 + [True])

    def test_no_prefix_for_a_program_whose_words_can_start_code(self):
        names = {name for each in descriptions() for name, program in each["programs"].items()
                 if {"launcher", "runs-per-file"} & set(program["traits"]) or (
                     not each["subcommands"]
                     and any(option["runs_code"] for option in each["options"].values()))}
        self.assertLessEqual({"rg", "sort", "gtimeout", "fdfind", "su"}, names)
        names.remove("diff")  # its -l starts pr, and nothing else
        names |= {"gsed", "gawk", "goawk", "nodejs", "netcat", "perl5.36", "luajit", "clang", "zip"}
        lines = [f"{name} {words}" for name in sorted(names) for words in WORDS]
        self.assertEqual([prefix for line, prefix in zip(lines, self.prefixes(lines))
                          if prefix and prefix.startswith(f"Bash({line.split()[0]} ")], [])

    def test_a_runner_s_prefix_is_no_wider_than_the_inner_program_s(self):
        expected = {
            "npx npm test": "Bash(npx npm test *)", "uv pip install x": "Bash(uv pip install *)",
            "gh pr diff 1": "Bash(gh pr diff *)",
            "uv run git push": "Bash(uv run git push *)",
            **dict.fromkeys(["npx npm exec", "uv run docker run x", "hub git config a b",
                             "npx gsed p", "uv run gtimeout 5 x", "nerdctl run x",
                             "podman create x", "docker-compose run x", "bun exec x",
                             "kubectl exec x"]),
        }
        self.assertEqual(dict(zip(expected, self.prefixes(list(expected)))), expected)

    def test_traits_alone_prove_nothing(self):
        added = {"mine": {"traits": "no-prefix", "aliases": "yours"}, "bare": {}}
        answers = self.answers(["mine", "yours go", "kubectl", "pytest", "python3.99 -V", "bare"],
                               proofs={"programs": added})
        self.assertEqual([each["verdict"] for each in answers], ["unproven"] * 5 + ["read-only"])
        self.assertIsNone(answers[1]["suggest"]["prefix"])

    def test_a_policy_may_describe_a_program_that_has_only_traits(self):
        added = {"kubectl": {"aliases": "oc", "subcommands": {"version": {}}}}
        answers = self.answers(["kubectl version", "oc version", "kubectl exec x"],
                               proofs={"programs": added})
        self.assertEqual([each["verdict"] for each in answers], ["read-only"] * 2 + ["unproven"])
        self.assertIsNone(answers[2]["suggest"]["prefix"])

    def test_a_policy_s_launcher_shows_its_command_to_deny_rules(self):
        for traits, decision in (("launcher", "deny"), ("no-prefix", "ask")):
            [answer] = self.answers(["inside rm x"], permissions={"deny": ["Bash(rm *)"]},
                                    proofs={"programs": {"inside": {"traits": traits}}})
            self.assertEqual(answer["decision"], decision)

    def test_mistakes_are_named(self):
        for description, message in [
                ({"traits": "lancher"}, "'lancher' is not a trait"),
                ({"subcommand-traits": {"launcher": "x"}}, "a subcommand can't have this trait"),
                ({"other-names": "sed"}, "'sed' has a built-in description"),
                ({"installs": []}, "only a built-in description can have installs"),
                ({"redact": {}}, "only a built-in description can have redact"),
                ({"spellings": {"x": "force"}}, "'force' is not an option"),
                ({"synonyms": {"x": []}}, "expected the words"),
                ({"aliases": {"x": {"flags": "-a"}}}, "unknown key 'flags'")]:
            file = self.machine.write("../p.json",
                                      json.dumps({"proofs": {"programs": {"mine": description}}}))
            done = self.machine.run("cmdcheck", "--policy", file, "-c", "ls")
            self.assertEqual(done.returncode, 65, description)
            self.assertIn(message, done.stderr)
