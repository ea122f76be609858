"""The deny and ask rules in the hosts' own files, which a wrapped command would slip past."""

import json
import os

from tests.support.hosts import HookTest, read_reply, request


def gemini_rule(*lines, decision="deny", tool='"run_shell_command"'):
    return "\n".join(["[[rule]]", f"toolName = {tool}", f'decision = "{decision}"', *lines, ""])


class OwnRules(HookTest):
    def test_claude(self):
        self.machine.write("../.claude/settings.json", "\ufeff" + json.dumps({"permissions": {
            "deny": ["Bash(git log:*)", "Read(*.pem)", "WebFetch", "Edit(~/proj/kept/**)"]}},
            indent=1).replace("\n", "\r\n"))
        self.machine.write(".claude/settings.local.json",
                           '{"permissions": {"ask": ["Bash(wc *)", "Read(/notes/**)"]}}')
        for name in ("deep/key.pem", "notes/a", "kept/a"):
            self.machine.write(name, "")
        self.assertEqual(self.decisions("claude", "ls; timeout 5 git log -1", "cat deep/key.pem",
                                        "touch kept/b", "ls | wc -l", "cat notes/a", "cat kept/a"),
                         ["deny", "deny", "deny", "ask", "ask", "allow"])
        self.assertIn("settings.json:4", self.ask("claude", "git log").reason)

    def test_cursor(self):
        self.machine.write("../.cursor/cli-config.json",
                           '{"permissions": {"deny": ["Shell(wc)", "Shell(git:log*)"]}}')
        self.assertEqual(self.decisions("cursor", "wc -l file", "git log -1", "git status"),
                         ["deny", "deny", "allow"])

    def test_codex(self):
        self.machine.run("cmdcheck", "install", "codex", check=True)
        self.machine.write("../.codex/rules/default.rules", '''# mine
HISTORY = ["log", 'show',]
prefix_rule(pattern = ["git", HISTORY], decision = "forbidden", justification = """no "log" """)
prefix_rule(pattern=["wc"], decision="prompt", match=[["wc", "-l"], "wc \\u00e9"])
prefix_rule(pattern=["ls"])
''')
        self.assertEqual(self.decisions("codex", "git show", "git log -1", "git status", "ls"),
                         ["deny", "deny", "allow", "allow"])
        self.assertIn(" asked ", self.ask("codex", "wc file").command)

    def test_codex_in_a_folder_below_the_repositorys_rules(self):
        self.machine.write(".codex/rules/team.rules",
                           'prefix_rule(pattern=["wc"], decision="forbidden")')
        below = self.machine.write("a/b/file", "").parent
        body = json.dumps(request("codex", "wc file", str(below), None))
        done = self.machine.run("cmdcheck", "hook", "codex", input=body, cwd=below)
        self.assertIn("team.rules:1", read_reply(done).reason)

    def decisions_under_etc(self, host, files, *commands):
        """With an /etc that holds these files alone, in a mount namespace of its own."""
        if self.machine.run("unshare", "-rm", "true").returncode != 0:
            self.skipTest("this user can't make namespaces here")
        etc = self.machine.base / "etc"
        for name, text in files.items():
            self.machine.write(etc / name, text)
        script = 'mount --bind "$0" /etc && exec cmdcheck hook "$1"'
        return [read_reply(self.machine.run(
            "unshare", "-rm", "sh", "-c", script, etc, host,
            input=json.dumps(request(host, each, self.project, self.project)))).decision
            for each in commands]

    def test_the_administrators_rules(self):
        inline = """allowed_sandbox_modes = ["read-only"]
[mcp_servers."a b".identity]
command = 'x'
[rules]
prefix_rules = [
  { pattern = [{ token = "git" }, { any_of = ["log", "show"] }], decision = "forbidden" },
]
"""
        headed = """[[rules.prefix_rules]]
pattern = [{token = "git"}, {token = "log"}]
decision = "forbidden"
"""
        for host, name, text in (
                ("codex", "codex/requirements.toml", inline),
                ("codex", "codex/requirements.toml", headed),
                ("claude", "claude-code/managed-settings.d/10.json",
                 '{"permissions": {"deny": ["Bash(git log *)"]}}'),
                ("gemini", "gemini-cli/policies/a.toml",
                 'rule = [{toolName = "*", commandPrefix = "git log", decision = "deny"}]')):
            self.assertEqual(self.decisions_under_etc(host, {name: text}, "git log", "ls"),
                             ["deny", "allow"], text)

    def test_gemini(self):
        self.machine.write("../.gemini/settings.json",
                           '{ // mine\n"tools": {"exclude": ["run_shell_command(tail)"]} /* */ }')
        self.machine.write("../.gemini/policies/mine.toml", '''
[[rule]]
toolName = "run_shell_command"
commandPrefix = ["git", "wc"]
decision = "deny"
priority = 10
[[rule]]
toolName = ["glob", "run_shell_command"]
commandPrefix = "git status"
decision = "allow"
priority = 20
[[rule]]
toolName = "run_shell_command"
commandRegex = 'head -n\\s*\\d{3,}'
decision = "ask_user"
priority = 1
[[rule]]
toolName = "write_file"
decision = "deny"
priority = 900
''')
        self.assertEqual(self.decisions("gemini", "git log", "ls | /usr/bin/wc", "tail file",
                                        "git status", "head -n 100 file", "head -n 10 file"),
                         ["deny", "deny", "deny", "allow", "ask", "allow"])

    def test_geminis_rules_are_read_as_widely_as_a_policys(self):
        self.machine.write("../.config/cmdcheck/policy.yaml", "mode: full")
        self.machine.write("../.gemini/policies/a.toml", gemini_rule('commandPrefix = "git push"') +
                           gemini_rule("commandRegex = 'npm .'", "priority = 9", decision="allow"))
        self.assertEqual(self.decisions("gemini", "git -C . push", "su -c 'git push'", "git log"),
                         ["deny", "deny", "allow"])
        self.machine.write("../.gemini/policies/a.toml", gemini_rule("commandRegex = 'wc .'"))
        self.assertEqual(self.decisions("gemini", "cat file | sh", "cat file"), ["ask", "allow"])

    def test_an_exception_to_a_gemini_rule_covers_only_its_own_command(self):
        self.machine.write("../.config/cmdcheck/policy.yaml", "mode: full")
        self.machine.write("../.gemini/policies/a.toml", gemini_rule('commandPrefix = "git tag"') +
                           gemini_rule('commandPrefix = "git tag -l"', "priority = 900",
                                       decision="allow"))
        beside = {"git diff --staged": "allow", 'cat "$F"': "allow", "git -C . tag v1": "ask",
                  "LC_ALL=C git tag -l": "allow", 'git tag -l "$X"': "allow",
                  "git $X v1": "ask", "su -c 'git ta\"\"g v1'": "ask",
                  "GIT_EDITOR='git tag v1' git commit": "ask",
                  "GIT_PAGER='git tag v1' git tag -l": "ask"}
        self.assertEqual(self.decisions("gemini", *(f"git tag -l && {each}" for each in beside)),
                         list(beside.values()))

    def test_an_exception_holds_for_a_command_that_only_reads_variables(self):
        self.machine.write("../.config/cmdcheck/policy.yaml", "mode: full")
        self.machine.write("../.gemini/policies/a.toml", gemini_rule('commandPrefix = "jq"') +
                           gemini_rule('commandPrefix = "jq -n"', "priority = 900",
                                       decision="allow"))
        self.assertEqual(self.decisions("gemini", "jq -n env.HOME", "jq . file"), ["allow", "deny"])

    def test_an_exception_is_not_met_by_the_text_of_another_command(self):
        self.machine.write("../.config/cmdcheck/policy.yaml", "mode: full")
        exception = gemini_rule("commandRegex = 'git tag.* --list'", "priority = 900",
                                decision="allow")
        for denial in ('commandPrefix = "git tag"', "commandRegex = 'git tag'"):
            self.machine.write("../.gemini/policies/a.toml", gemini_rule(denial) + exception)
            self.assertEqual(
                self.decisions("gemini", "sh -c 'git tag $X --list'",
                               "sh -c 'git tag v1 $X; echo --list'",
                               "eval 'git tag v1 $X # --list'",
                               "cat file | xargs -E --list git tag"),
                ["allow", "deny", "deny", "deny"])

    def test_a_denied_path_is_not_left_to_masks_that_are_absent(self):
        self.machine.write(".env", "A=1")
        self.machine.write("../.config/cmdcheck/policy.yaml", json.dumps(
            {"sandbox": {"enabled": False}, "permissions": {"allow": ["Bash(grep *)"]}}))
        self.assertEqual(self.decisions("claude", "grep -r A ."), ["allow"])
        self.machine.write(".claude/settings.json", '{"permissions": {"deny": ["Read(./.env)"]}}')
        self.assertEqual(self.decisions("claude", "grep -r A ."), ["ask"])

    def test_rules_that_are_not_understood_block(self):
        for host, path, text in (
                ("claude", "../.claude/settings.json", '{"permissions": '),
                ("codex", "../.codex/rules/a.rules", "\nfor name in []:\n  pass\n"),
                ("gemini", "../.gemini/policies/a.toml",
                 '[[rule]]\ntoolName = "*"\ndecision = "deny"\ncommandRegex = "(?=rm)"\n')):
            self.machine.write(path, text)
            reply = self.ask(host, "ls")
            self.assertEqual(reply.decision, "blocked")
            self.assertRegex(reply.reason, os.path.basename(path) + r":\d")

    def test_claudes_path_rules(self):
        for name in ("a", "sub/b", "../notes/c"):
            self.machine.write(name, "")
        below = self.machine.workspace / "sub"
        for rule, expected in (("Read", "deny deny"), (f"Read(/{self.project}/a)", "deny allow"),
                               ("Read(./a)", "deny allow"), ("Read(./b)", "allow deny"),
                               ("Read(../a)", "deny allow"), ("Read(b)", "allow deny"),
                               ("Bash", "deny deny"), ("ReadMcp(a)", "allow allow"),
                               ("Read(a", "allow allow"), (7, "allow allow")):
            self.machine.write(".claude/settings.json",
                               json.dumps({"permissions": {"deny": [rule]}}))
            self.assertEqual(self.decisions("claude", "cat ../a", "cat b", cwd=below,
                                            env={"CLAUDE_PROJECT_DIR": self.project}),
                             expected.split(), rule)

    def test_strings_as_codex_reads_them(self):
        for word in (r'"\u0077c"', '"w\\\nc"', "r'wc'", "'''wc'''", "NAME"):
            self.machine.write("../.codex/rules/a.rules", f"""\ufeffNAME = "wc"\r
host_executable(name="wc", paths=["/usr/bin/wc"], on=True, off=False)\r
prefix_rule(pattern=[{word}], decision="forbidden", justification="a\\t\\"b\\"")\r
prefix_rule(pattern=["ls"], decision="allow")""")
            self.assertEqual(self.decisions("codex", "wc file", "ls"), ["deny", "allow"], word)

    def test_a_codex_rule_with_too_many_choices_covers_more(self):
        words = json.dumps([f"-{n}" for n in range(70)])
        self.machine.write("../.codex/rules/a.rules",
                           f'prefix_rule(pattern=["ls", {words}, {words}], decision="forbidden")')
        self.assertEqual(self.decisions("codex", "ls -1 -1", "ls -1", "ls"),
                         ["deny", "deny", "allow"])

    def test_broken_rule_files_block(self):
        broken = {
            ("codex", "../.codex/rules/a.rules"): [
                'prefix_rule(pattern=["a', 'prefix_rule(pattern=["a\n"])', 'x = "\\q"',
                'x = "\\u12"',
                'x = "\\', "x = unknown", "x = [[]" * 20, "x = " + "[" * 100_000, 'x = ["a" "b"]',
                'prefix_rule(["a"])', 'prefix_rule(decision="prompt")', "x =", "(", "x = 1\0",
                " " * (9 << 20)],
            ("gemini", "../.gemini/policies/a.toml"): [
                "[[rule]", "[rule", "[]", "[a]\nb", '[a]\n"b = 1', "a = {b}", "a = {b = }",
                *(gemini_rule(f"commandRegex = '{each}'")
                  for each in ("a\\", "[\\D]", "\\pL", "[\\b]", "(a"))]}
        for (host, name), texts in broken.items():
            for text in texts:
                self.machine.write(name, text)
                reply = self.ask(host, "ls")
                self.assertEqual(reply.decision, "blocked", text[:80])
                self.assertIn(os.path.basename(name), reply.reason)

    def test_unreadable_rules_block(self):
        for host, name in (("codex", ".codex/rules"), ("gemini", ".gemini/policies"),
                           ("cursor", ".cursor/cli-config.json")):
            path = self.machine.home / name
            path.parent.mkdir()
            path.symlink_to(path)
            self.assertEqual(self.decisions(host, "ls"), ["blocked"], host)

    def test_which_of_geminis_rules_count(self):
        wc = 'commandPrefix = "wc"'
        higher = gemini_rule(wc, "priority = 9", decision="allow")
        for text, expected in (
                ("version = 1\n" + gemini_rule(wc, tool='"ShellTool"'), "deny"),
                (gemini_rule('commandPrefix = """\r\nw\\\n   c"""'), "deny"),
                (gemini_rule('commandPrefix = "w"'), "allow"),
                (gemini_rule(wc, 'modes = ["plan"]'), "allow"),
                (gemini_rule(wc, 'modes = ["yolo"]'), "deny"),
                (gemini_rule(wc, 'mcpName = "other"'), "allow"),
                (gemini_rule(wc, "toolAnnotations = {readOnlyHint = true}"), "allow"),
                (gemini_rule(wc).replace("[[rule]]", "[[safety_checker]]"), "allow"),
                (gemini_rule(), "deny"),
                (gemini_rule() + higher, "allow"),
                (gemini_rule() + higher + "interactive = true", "deny"),
                (gemini_rule() + higher + 'subagent = "x"', "deny"),
                (gemini_rule(wc, decision="allow") + gemini_rule(wc, decision="ask_user"), "ask"),
                (gemini_rule("commandRegex = '(?=w)'", decision="allow"), "allow"),
                (gemini_rule("argsPattern = ' fi.e'"), "deny"),
                *((gemini_rule(f"commandRegex = '{each}'"), decision) for each, decision in (
                    (r"\w+\b\s[\-\w]+? \S*", "deny"), (r"wc \D+\.", "allow"),
                    (r"(?:ls|wc) \-l", "deny"), (r"wc [\]^-]l", "deny"), (r"wc [\^]", "allow"),
                    (r"wc [^\-\]]", "allow"), (r"wc [\^\-][k-m]", "deny"),
                    (r"wc [+\-z][a\-z]", "allow"),
                    (r"wc [\]\.]", "allow"), ("file", "allow")))):
            self.machine.write("../.gemini/policies/a.toml", text)
            self.assertEqual(self.decisions("gemini", "wc -l file"), [expected], text)

    def test_geminis_settings_and_extensions(self):
        for name in ("../more/a.toml", "../.gemini/extensions/off/a.toml"):
            self.machine.write(name, gemini_rule('commandPrefix = "wc"'))
        for settings, expected in (
                ({}, "allow allow"),
                ({"tools": {"allowed": ["run_shell_command(ls)", "glob", 1]}}, "deny allow"),
                ({"tools": {"core": ["glob"]}}, "deny deny"),
                ({"tools": {"core": ["run_shell_command"]}}, "allow allow"),
                ({"tools": {"confirmationRequired": ["ShellTool"]}}, "ask ask"),
                ({"policyPaths": ["~/more", 1], "url": "a\\\"//b"}, "deny allow"),
                ({"adminPolicyPaths": ["../more/a.toml"]}, "deny allow")):
            self.machine.write(".gemini/settings.json", json.dumps(settings))
            self.assertEqual(self.decisions("gemini", 'ls; wc "$(cat file)"', "ls"),
                             expected.split(),
                             settings)
        self.machine.write(".gemini/settings.json", "")
        self.machine.write("../.gemini/extensions/on/policies/a.toml", gemini_rule())
        self.assertEqual(self.decisions("gemini", "ls"), ["deny"])
