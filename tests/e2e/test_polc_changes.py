"""polc diff."""

import itertools
import json
import random

from tests.support.harness import MachineTest, descriptions
from tests.support.random_paths import LISTS, Drawn, policy_answers


def files(text):
    return f"sandbox: {{filesystem: {{{text}}}}}"


def network(text):
    return f"sandbox: {{network: {{{text}}}}}"


class Diff(MachineTest):
    def diff(self, old, new, *flags):
        self.machine.write("old/p.yaml", old)
        self.machine.write("new/p.yaml", new)
        return self.machine.run("polc", "diff", "old/p.yaml", "new/p.yaml", *flags)

    def test_one_way_loosens_and_the_other_doesnt(self):
        for strict, loose in [
            ("", "mode: auto"),
            ("mode: plan", ""),
            ("sandbox: {exec: false}", ""),
            ("", "sandbox: {enabled: false}"),
            ("sandbox: {limits: {timeout: 1m}}", "sandbox: {limits: {timeout: 61}}"),
            ("sandbox: {limits: {memory: 1G}}", ""),
            ("proofs: {only: [ls]}", ""),
            ("proofs: {only: [ls]}", "proofs: {only: [ls, cat]}"),
            ("permissions: {allow: [Bash(git log *)]}", "permissions: {allow: [Bash(git *)]}"),
            ("permissions: {deny: [Bash(rm *)]}", "permissions: {ask: [Bash(rm *)]}"),
            (files("allowWrite: [/a/b]"), files("allowWrite: [/a]")),
            (files("denyRead: [/a]"), files("denyRead: [/a/b]")),
            (files("allowRead: [~/]"), files("allowRead: [~/, ~/.ssh]")),
            (files("denyRead: [/a, /a/b/c], allowRead: [/a/b]"),
             files("denyRead: [/a], allowRead: [/a/b]")),
            (files("caches: none"), files("caches: shared")),
            (network("allowedDomains: ['*.b.a.example:443']"),
             network("allowedDomains: ['*.a.example']")),
            (network("deniedDomains: [a.example]"), ""),
            ("", network("hostPorts: [80]")),
            ("sandbox: {env: {drop: [A*]}}", "sandbox: {env: {drop: [AB]}}"),
            ("sandbox: {syscalls: {rules: [{names: [chmod], action: kill}]}}", ""),
            ("locked: [sandbox]", "locked: [sandbox.network]"),
            ("maxMode: auto", "version: 1"),
            ("{enforce: true, mode: smart}", "{enforce: false, mode: smart}"),
            (files("protect: [.tool]"), ""),
            ("audit: {syslog: true}", ""),
            ("", "audit: {keepCommands: false}"),
            ("", "audit: {maxSize: 1K}"),
            ("audit: {keepFiles: none}", "audit: {keepFiles: 9}"),
            ("", "undo: {enabled: false}"),
            ("", "undo: {keep: 1d}"),
            ("", "undo: {maxSize: 1M}"),
            ("{locked: [audit], mode: smart}", "locked: [audit]"),
            (files("denyRead: ['**/key']"), files("denyRead: ['./**/key']")),
            ("permissions: {deny: ['Read( **/key)']}", "permissions: {deny: [Read(./**/key)]}"),
            (files("denyWrite: [~/]"), files("denyWrite: [~/], allowWrite: [~/a]")),
            ("permissions: {allow: [Bash(make *)]}",
             "permissions: {allow: [Bash(make *), Bash(make && rm -r a)]}"),
            ("permissions: {allow: [Bash(find *)]}",
             "permissions: {allow: [Bash(find *), Bash(find . -exec tool *)]}"),
        ]:
            with self.subTest(strict=strict, loose=loose):
                done = self.diff(strict, loose)
                self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
                self.assertIn("loosens", done.stdout)
                done = self.diff(loose, strict)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                self.assertNotIn("loosens", done.stdout)

    def test_every_single_value_has_a_direction(self):
        def pairs(schema):
            words = [False, True] if schema.get("type") == "boolean" else [
                word for word in schema.get("enum", []) if isinstance(word, str)]
            yield from zip(words, words[1:])
            if "minimum" in schema:
                yield 1 << 21, 1 << 22
            for name, inner in schema.get("properties", {}).items():
                yield from (({name: old}, {name: new}) for old, new in pairs(inner))

        changes = list(pairs(json.loads(self.machine.run("polc", "schema").stdout)))
        self.assertGreater(len(changes), 50)
        for old, new in changes:
            statuses = [self.diff(json.dumps(one), json.dumps(other), "--as", "managed").returncode
                        for one, other in ((old, new), (new, old))]
            self.assertIn(statuses, ([0, 1], [1, 0], [1, 1]), (old, new))

    def test_any_move_of_the_audit_log_loosens(self):
        places = ["version: 1", "audit: {path: /var/log/a.jsonl}", "audit: {path: /dev/null}"]
        for old, new in itertools.permutations(places, 2):
            self.assertIn("loosens  audit.path", self.diff(old, new, "--as", "managed").stdout)

    def test_more_undo_loosens_where_it_approves_deletions(self):
        policy = "{commands: {deletes: undoable}, undo: {%s}}"
        for old, new in (("enabled: false", "enabled: true"), ("maxSize: 1M", "maxSize: 2M")):
            self.assertEqual(self.diff(policy % old, policy % new).returncode, 1)

    def test_an_exact_name_loosens_beside_its_wildcard(self):
        old = network("allowedDomains: ['*.a.example']")
        new = network("allowedDomains: ['*.a.example', git.a.example]")
        self.assertEqual([self.diff(old, new, "--as", kind).returncode
                          for kind in ("managed", "user", "project")], [1, 1, 0])

    def test_what_decides_nothing_is_still_listed(self):
        rule = "permissions: {deny: [{rule: Bash(npm *), message: %s}]}"
        for old, new, line in [
            (rule % "a", rule % "b", "the message of Bash(npm *), 'a' -> 'b'"),
            ("enforce: false\n" + rule % "a", "enforce: false", "loosens once enforced"),
            ("version: 1", "locked: [permissions.deny]", "users' own entries don't count"),
        ]:
            done = self.diff(old, new)
            self.assertEqual((done.returncode, done.stdout[:8]), (0, "changes "), done.stdout)
            self.assertIn(line, done.stdout)

    def test_other_spellings_are_no_difference(self):
        done = self.diff("permissions: {allow: ['Bash(ls:*)', Edit(out/)]}",
                         "mode: smart\npermissions: {allow: [Edit(./out), Bash(ls *)]}")
        self.assertEqual((done.returncode, done.stdout), (0, "no difference\n"))

    def test_what_a_removal_hands_to_the_user_loosens(self):
        for old in (network("registries: [a.example]"), "sandbox: {env: {set: {A: b}}}"):
            self.assertEqual(self.diff(old, "").returncode, 1)
        for old in (network("mode: off"), "sandbox: {allowDegraded: false}"):
            self.assertEqual(self.diff(old, "").returncode, 0)
            self.assertEqual(self.diff(old, "", "--as", "managed").returncode, 1)

    def test_what_only_looks_stricter_loosens(self):
        for old, new in [
            ("{mode: manual, proofs: {approve: none}}", "{mode: plan, proofs: {approve: none}}"),
            (network("mode: allowlist"), network("mode: registries")),
            (network("registries: [a.example], deniedDomains: [a.example]"),
             network("deniedDomains: [a.example]")),
            ("proofs: {programs: {wrap: {operands: [command]}}}", ""),
            ("permissions: {deny: [Bash(/bin/rm a), Bash(/bin/rm*)]}",
             "permissions: {deny: [Bash(/bin/rm*)]}"),
        ]:
            self.assertEqual(self.diff(old, new).returncode, 1, (old, new))
        listed = "registries: [a.example], mode: "
        self.assertEqual(self.diff(network(listed + "allowlist"),
                                   network(listed + "registries")).returncode, 0)

    def test_a_users_layer_hides_no_managed_change(self):
        self.machine.write("me.yaml", "{mode: plan, sandbox: {filesystem: "
                           "{denyRead: [/a], allowRead: [/a/b], denyWrite: [/c]}}}")
        for strict, loose in [("mode: smart", "mode: full"),
                              (files("denyRead: [/a], denyWrite: [/d]"), files("denyWrite: [/d]")),
                              (files("denyRead: [/a]"),
                               files("denyRead: [/a], allowRead: [/a/b]"))]:
            for old, new, status in ((strict, loose, 1), (loose, strict, 0)):
                done = self.diff(old, new, "--as", "managed", "--policy", "me.yaml")
                self.assertEqual(done.returncode, status, (old, new, done.stdout))

    def test_a_guess_at_the_kind_of_layer_is_owned_up_to(self):
        self.assertIn("see --as managed", self.diff(network("mode: off"), "").stderr)
        self.assertEqual(self.diff(network("mode: off"), "", "--as", "user").stderr, "")
        self.assertEqual(self.diff("", network("mode: off")).stderr, "")
        self.assertIn("tightens sandbox.network.mode: now held",
                      self.diff("", network("mode: off"), "--as", "managed").stdout)

    def test_the_old_version_may_come_from_a_pipe(self):
        self.machine.write("p.yaml", "locked: [audit]")
        for line in ("polc diff <(echo 'locked: [audit, mode]') p.yaml",
                     "echo 'locked: [audit, mode]' | polc diff - p.yaml"):
            done = self.machine.run("bash", "-c", line)
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertIn("loosens  mode: no longer locked", done.stdout)
        for name in ("gone", "/dev/fd/99", "/dev/fd/x"):
            self.assertEqual(self.machine.run("polc", "diff", name, "p.yaml").returncode, 65)

    def decisions(self, file, commands):
        order = ["allow", "sandbox", "ask", "deny"]
        return [order.index(answer["decision"])
                for answer in self.machine.answers(commands, "--policy", file)]

    def test_a_narrower_rule_that_reaches_into_a_wrapper_loosens(self):
        names = [name for each in descriptions() for name in (each["name"], *each["aliases"])]
        lines = [f"{name} {words}" for name in names for words in
                 ("tool", "5 tool", "-c tool", "-x tool", "run tool", "exec tool",
                  ". -exec tool {} +")]
        wide = [f"Bash({name} *)" for name in names]
        texts = [json.dumps({"sandbox": {"enabled": False}, "permissions": {"allow": rules}})
                 for rules in (wide, wide + [f"Bash({line})" for line in lines])]
        changes = json.loads(self.diff(*texts, "--json").stdout)["changes"]
        flagged = {each["change"] for each in changes if each["effect"] == "loosens"}
        opened = [line for line, was, now in zip(lines, self.decisions("old/p.yaml", lines),
                                                 self.decisions("new/p.yaml", lines)) if now < was]
        self.assertIn("timeout 5 tool", opened)
        self.assertEqual([line for line in opened if f"added Bash({line})" not in flagged], [])

    def test_no_random_edit_lets_a_command_start_unnoticed(self):
        lines = ["ls", "cat a", "touch b", "rm a", "make", "make test", "make && rm a", "echo >d/e",
                 "timeout 5 make", "git push", "git push -f", "cat d/e", "CI=1 make", "A=1 make"]
        rules = ["Bash", "Bash(make *)", "Bash(make test)", "Bash(make && rm a)", "Bash(rm *)",
                 "Bash(timeout *)", "Bash(timeout 5 make)", "Bash(git *)", "Bash(git push *)",
                 "Bash(ls)", "Bash(A=1 *)", "Bash(A=1 make)", "Read($WORKSPACE/d)",
                 "Edit($WORKSPACE/d)", "Edit($WORKSPACE/d/e)", "Edit($WORKSPACE)"]
        singles = {"mode": ["plan", "manual", "smart", "auto", "full"],
                   "commands": [{"automatic": True}, {"automatic": False}],
                   "proofs": [{}, {"approve": "none"}, {"approve": "confined"}, {"only": ["ls"]},
                              {"syntax": "simple"}, {"paths": "relative"}]}
        self.machine.write("a", "")
        self.machine.write("d/e", "")
        quiet = 0
        for seed in range(200):
            dice = random.Random(seed)
            policy = {key: dice.choice(words) for key, words in singles.items()}
            policy["sandbox"] = {"enabled": False}
            policy["permissions"] = {key: dice.sample(rules[key != "allow":], dice.randrange(most))
                                     for key, most in (("allow", 8), ("ask", 3), ("deny", 3))}
            old = json.dumps(policy)
            key = dice.choice([*singles, "allow", "allow", "ask", "deny"])
            if key in singles:
                policy[key] = dice.choice(singles[key])
            else:
                policy["permissions"][key][:dice.randrange(2)] = [dice.choice(rules)]
            done = self.diff(old, json.dumps(policy))
            self.assertIn(done.returncode, (0, 1), done.stderr)
            if done.returncode == 0:
                quiet += 1
                was, now = (self.decisions(f"{age}/p.yaml", lines) for age in ("old", "new"))
                self.assertEqual([lines[i] for i in range(len(lines)) if now[i] < was[i]], [],
                                 (old, done.stdout))
        self.assertGreater(quiet, 60)

    def test_other_layers_count(self):
        self.machine.write("org.yaml", "mode: smart")
        done = self.diff("", "mode: full", "--managed", "org.yaml", "--as", "project")
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_no_random_edit_opens_a_path_unnoticed(self):
        quiet = 0
        for seed in range(150):
            drawn = Drawn(seed)
            role, other, edited, fixed = (("--managed", "--policy", drawn.managed, drawn.user),
                                          ("--policy", "--managed", drawn.user, drawn.managed)
                                          )[seed // 4 % 2]
            self.machine.write("fixed.json", json.dumps(fixed))
            self.machine.write("old.json", json.dumps(edited))
            for key in drawn.dice.sample(LISTS, drawn.dice.choice([1, 2])):
                entries = edited["sandbox"]["filesystem"][key]
                entries[:drawn.dice.randrange(2)] = [drawn.pattern()][drawn.dice.randrange(2):]
            self.machine.write("new.json", json.dumps(edited))
            done = self.machine.run("polc", "diff", "old.json", "new.json", other, "fixed.json",
                                    "--as", "managed" if role == "--managed" else "user")
            self.assertIn(done.returncode, (0, 1), done.stderr)
            if done.returncode:
                continue
            quiet += 1
            paths = drawn.paths + [drawn.path() for _ in range(300)]
            old, new = (policy_answers(self.machine, [role, name, other, "fixed.json"], drawn.roots,
                                       paths) for name in ("old.json", "new.json"))
            self.assertEqual([path for path, was, now in zip(paths, old, new) if now > was], [],
                             (seed, done.stdout))
        self.assertGreater(quiet, 30)

    def test_json_and_bad_input(self):
        answer = json.loads(self.diff("", "\naudit: {path: /a}", "--json").stdout)
        self.assertEqual(answer["changes"], [{"effect": "loosens", "key": "audit.path",
                                              "change": "unset -> /a", "source": "new/p.yaml:2"}])
        self.assertEqual(self.diff("mode: x", "").returncode, 65)
        self.assertEqual(self.diff("", "mode: x").returncode, 65)
