"""Deny and ask rules match options in any order and spelling. Allow rules don't."""

import itertools
import json

from tests.support.harness import MachineTest, descriptions
from tests.support.hosts import HookTest


class RuleOptions(MachineTest):
    maxDiff = None

    def rows(self, permissions, commands, mode="full", **more):
        policy = self.machine.write("../rules.json", json.dumps(
            {"mode": mode, "permissions": permissions, "sandbox": {"enabled": False}, **more}))
        return [answer["row"] for answer in self.machine.answers(commands, "--policy", policy)]

    def expect(self, rule, deny=(), ask=(), free=(), **more):
        wanted = {**dict.fromkeys(deny, "deny-rule"), **dict.fromkeys(ask, "ask-rule"),
                  **dict.fromkeys(free)}
        rows = self.rows({"deny": [f"Bash({rule})"]}, list(wanted), **more)
        caught = [row if row in ("deny-rule", "ask-rule") else None for row in rows]
        self.assertEqual(dict(zip(wanted, caught)), wanted, rule)

    def test_a_forced_push(self):
        for rule in ("git push --force *", "git push -f:*", "git push * --force *",
                     "git push --force*", "git push *--force*", "git * --force *"):
            self.expect(rule, deny=[
                "git push origin main --force", "git push -f", "git push -uf origin main",
                "git -C x push origin main -f", "git push origin +main", "git push -- origin +a:b",
                "git push --mirror", "timeout 5 git push origin -f", "su -c 'git push origin -fu'",
                "sh -c 'git push -q -f'", "git push --undescribed origin -f",
            ], ask=['git push origin "$X"'], free=[
                "git push origin main", "git push -o -f", "git push -of", "git log -n 1",
                "git push origin -- -f", "git push --follow-tags",
            ])
        self.expect("git push --force *", free=['git push origin "topic/$X"'])

    def test_clusters_abbreviations_and_values(self):
        self.expect("git commit --no-verify *", deny=[
            "git commit -am x --no-verify", "git commit -nm x", "git commit -m x --no-veri",
        ], ask=["git commit -m $X"], free=[
            "git commit -m --no-verify", "git commit -mn", 'git commit -m "$X"', "git commit -- -n",
            'git commit -a --message="$X"', "git merge --no-verify x", "git commit --no-edit",
        ])
        for rule in ("rm -rf *", "rm --force -R *", "rm -fr*"):
            self.expect(rule, deny=[
                "rm -f -r x", "rm --recursive --force x", "rm x -Rvf", "rm --rec x --f",
                "sudo rm -r -f x", "rm --no-preserve-root / -rf", "find . -exec rm -f -r {} +",
            ], ask=["rm -r $X"], free=["rm -r x", "rm -f -- -r", "rm -r -- x --force"])
        self.expect("curl -X POST *", deny=[
            "curl a.test -XPOST", "curl --request POST a.test", "curl -sX POST a.test",
        ], ask=['curl a.test -X "$X"'], free=["curl -X GET a.test/POST", "curl -d -X POST"])
        self.expect("tar -x *", deny=["tar xf a.tar", "tar -f a.tar --extract"],
                    free=["tar cf x x"])

    def test_a_rule_without_a_star_names_every_option_and_operand(self):
        self.expect("rm -rf src", deny=["rm src -fr", "rm -r --force src"],
                    free=["rm -rf build", "rm -rf src build", "rm -rfi src", "rm -r src"])

    def test_padding_with_options_asks(self):
        self.expect("git commit --no-verify *", deny=["git commit -n" + "a" * 60000],
                    ask=["git commit -" + "a" * 60000 + "n", "git commit" + " -a" * 300 + " -n"])

    def test_synonyms(self):
        self.expect("git branch -D *", deny=["git branch --delete --force x", "git branch x -fd"],
                    free=["git branch -d x", "git branch -- -D"])
        self.expect("git push --delete *", deny=["git push origin :x"],
                    free=["git push origin a:b"])
        self.expect("npm install -g *", deny=[
            "npm i x --global", "npm -g add x", "npm install --location=global x", "npm i -gD x",
        ], free=["npm install x", "npm update -g", "npm install x -- -g"])
        self.expect("docker rm -f *", deny=["docker container rm x --force", "docker rm -vf x"],
                    free=["docker rm -v x", "docker rmi -f x"])
        self.expect("gh api -X DELETE *", deny=["gh api a/b --method=DELETE"], free=["gh api a/b"])

    def test_an_option_of_another_command_is_not_the_rule_s(self):
        self.expect("git commit -C *", deny=["git commit -a -C x"], free=["git -C x commit -m y"])
        self.expect("docker run --privileged *", deny=["docker run -it --privileged alpine"],
                    ask=["docker run --undescribed x --privileged alpine"],
                    free=["docker run alpine ls --privileged"])

    def test_an_undescribed_program_asks(self):
        self.expect("deploy now --force *", deny=["deploy now --force"],
                    ask=["deploy now x --force"], free=["deploy now x", "deploy later --force"])

    def test_a_program_that_a_policy_describes(self):
        tool = {"other-names": "gtool", "flags": "-a|--all -q", "values": "-m",
                "operands": "text...", "synonyms": {"--everything": "-a -q"}}
        self.expect("tool --all *", deny=["gtool x -qa", "tool --everything"], free=["tool -ma"],
                    proofs={"programs": {"tool": tool}})

    def test_every_spelling_of_every_described_flag(self):
        """A rule for one spelling, against another that stands behind a different flag."""
        rules, commands = [], []
        for each in descriptions():
            for title, options in {"": each["options"], **each["subcommands"]}.items():
                flags = {spelling: option["name"] for spelling, option in options.items()
                         if option["value"] == "none"}
                pairs = [(a, b) for a, b in itertools.combinations(flags, 2)
                         if flags[a] == flags[b]]
                if pairs and "*" not in title:
                    first, second = pairs[-1]
                    rules.append(f"Bash({each['name']} {title} {first} *)")
                    commands.append(f"env {each['name']} {title} {next(iter(flags))} {second}")
        self.assertGreater(len(commands), 100)
        rows = self.rows({"deny": rules}, commands)
        self.assertEqual([line for line, row in zip(commands, rows) if row != "deny-rule"], [])

    def test_an_ask_rule_holds_against_an_allow_rule(self):
        rules = {"allow": ["Bash(git *)"], "ask": ["Bash(git reset --hard *)"]}
        self.assertEqual(self.rows(rules, ["git reset x --hard", "git reset x"], "smart"),
                         ["ask-rule", "rule-outside"])

    def test_allow_rules_stay_literal(self):
        rules = {"allow": ["Bash(npm install -g *)", "Bash(node x.js)"]}
        commands = ["npm install -g x", "node x.js", "npm i -g x", "npm install x -g",
                    "nodejs x.js"]
        self.assertEqual([row == "rule-outside" for row in self.rows(rules, commands, "smart")],
                         [True, True, False, False, False])


class HostsRules(HookTest):
    def test_each_host_s_own_deny_rule(self):
        self.machine.run("cmdcheck", "install", "codex", check=True)
        for host, file, text in [
                ("claude", ".claude/settings.json",
                 '{"permissions": {"deny": ["Bash(ls -lR:*)"]}}'),
                ("cursor", ".cursor/cli-config.json",
                 '{"permissions": {"deny": ["Shell(ls:-lR*)"]}}'),
                ("codex", ".codex/rules/default.rules",
                 'prefix_rule(pattern=["ls", "-l", "-R"], decision="forbidden")'),
                ("gemini", ".gemini/policies/a.toml",
                 '[[rule]]\ntoolName = "run_shell_command"\ndecision = "deny"\n'
                 'commandPrefix = "ls -lR"\n')]:
            self.machine.write(f"../{file}", text)
            self.assertEqual(self.decisions(host, "ls . --recursive -l", "ls -Rl", "ls -l"),
                             ["deny", "deny", "allow"], host)
