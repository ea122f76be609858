"""A batch line's own settings, and the findings of a script."""

import json

from tests.support.harness import MachineTest


class LineSettings(MachineTest):
    def test_mode_holds_for_its_line_alone(self):
        ask = self.open_batch()
        self.assertEqual([ask("touch new", **fields)["decision"] for fields in
                          ({"mode": "plan"}, {}, {"mode": "manual"}, {"mode": None})],
                         ["deny", "allow", "ask", "allow"])

    def test_mode_does_not_loosen_a_managed_layer(self):
        managed = self.machine.write("../managed.yaml", "mode: plan")
        self.assertEqual(self.open_batch("--managed", managed)("touch a", mode="full")["decision"],
                         "deny")
        self.assertEqual(self.open_batch()("touch ~/a", mode="full")["decision"], "allow")

    def test_workspace_brings_its_folder_and_its_policy(self):
        second = self.machine.write("../second/.cmdcheck/policy.yaml",
                                    "permissions: {deny: [Bash(ls)]}").parents[1]
        self.machine.run("cmdcheck", "trust", cwd=second, check=True)
        ask = self.open_batch()
        for written in (str(second), "../second"):
            made = ask("touch new", workspace=written)
            self.assertEqual((made["decision"], made["effects"][0]["path"]),
                             ("allow", f"{second}/new"))
        self.assertEqual(ask("touch a", workspace=str(second), cwd="sub")["effects"][0]["path"],
                         f"{second}/sub/a")
        self.assertEqual(ask("ls", workspace=str(second))["decision"], "deny")
        self.assertEqual(ask("ls")["decision"], "allow")
        self.assertEqual(ask("touch @WS@/a", workspace=str(second))["decision"], "ask")

    def test_more_workspaces_than_stay_open(self):
        folders = [self.machine.write(f"../w{i}/file", "").parent for i in range(70)] * 2
        lines = "".join(json.dumps({"command": "cat file", "workspace": str(each)}) + "\n"
                        for each in folders)
        answers = map(json.loads,
                      self.machine.run("cmdcheck", "--batch", input=lines).stdout.splitlines())
        self.assertEqual([(each["decision"], each["effects"][0]["path"]) for each in answers],
                         [("allow", f"{each}/file") for each in folders])

    def test_chat_brings_its_grants(self):
        self.machine.run("cmdcheck", "rules", "add", "--chat", "one", "read", "/etc/shadow",
                         check=True)
        ask = self.open_batch("--mode", "auto")
        self.assertEqual([bool(ask("make", **fields)["profile"].get("grants"))
                          for fields in ({"chat": "one"}, {"chat": "two"}, {})],
                         [True, False, False])

    def test_a_wrong_setting_fails_its_line(self):
        ask = self.open_batch()
        for name, value, cause in [
                ("mode", "Plan", "mode is plan, manual"), ("mode", 1, '"mode" is not a string'),
                ("mode", "", "empty"), ("Mode", "plan", 'written "mode"'),
                ("mode", "full\0", "NUL"), ("chat", ["a"], '"chat" is not a string'),
                ("workspace", True, '"workspace" is not a string'),
                ("workspace", "/no/such", "/no/such"), ("workspace", "/", "HOME")]:
            with self.subTest(name=name, value=value):
                answer = ask("ls", id=7, **{name: value})
                self.assertEqual((answer["decision"], answer["id"]), ("deny", 7))
                self.assertIn(cause, answer["error"])
        self.assertEqual(ask("ls")["decision"], "allow")

    def test_blank_lines_and_old_line_ends_are_named(self):
        done = self.machine.run("cmdcheck", "--batch", text=False,
                                input=b' \t\r\n{"command": "ls"}\r{"command": "ls"}\r')
        blank, joined = (json.loads(each)["error"] for each in done.stdout.splitlines())
        self.assertEqual(blank, "the line is empty")
        self.assertIn("CR alone", joined)


class Scripts(MachineTest):
    def findings(self, script, *flags):
        """Each finding's line, column and code, once the text is seen to say the same."""
        path = self.machine.write("../script.sh", script)
        answer = json.loads(self.machine.run("cmdcheck", "--json", "-f", path, *flags).stdout)
        text = self.machine.run("cmdcheck", "-f", path, *flags).stdout
        for each in answer["reasons"] + answer["effects"]:
            before = script.encode()[:each["span"][0]].decode("utf-8-sig").split("\n")
            self.assertEqual((each["line"], each["column"]), (len(before), len(before[-1]) + 1))
        for each in answer["reasons"][1:]:
            self.assertIn(f"line {each['line']}, column {each['column']}: ", text)
        return [(each["line"], each["column"], each["code"]) for each in answer["reasons"]]

    def test_every_edit_and_deletion(self):
        for name in "abcd":
            self.machine.write(name, "")
        self.assertEqual(self.findings("rm a\necho é > b\n\n  rm c; sed -i s/x/y/ d\n")[1:],
                         [(1, 4, "deletes"), (2, 10, "edits"), (4, 6, "deletes"), (4, 23, "edits")])

    def test_every_match_of_a_rule(self):
        policy = self.machine.write(
            "../rules.yaml", "permissions: {deny: [Bash(wc *), Read(/**/x)], ask: [Bash(uname *)]}")
        found = self.findings("wc a\nuname -a\n env wc b\ncat x\n", "--policy", policy)
        self.assertEqual([each for each in found if each[2].endswith("-rule")],
                         [(1, 1, "deny-rule"), (2, 1, "ask-rule"), (3, 6, "deny-rule"),
                          (4, 5, "deny-rule")])

    def test_hundreds_of_findings(self):
        found = self.findings("".join(f"t{i} ü; curl https://h{i}.example\n" for i in range(300)))
        for code in ("unknown-program", "needs-network"):
            self.assertEqual([line for line, _, each in found if each == code], [*range(1, 301)])

    def test_what_is_past_the_limit_is_counted(self):
        done = self.machine.run("cmdcheck", "--json", "-f", "-", input="tool\n" * 10007)
        self.assertEqual(json.loads(done.stdout)["reasons"][-1]["message"],
                         "7 more findings are not listed")

    def test_line_ends_and_a_byte_order_mark_are_named(self):
        self.assertIn((1, 3, "encoding"), self.findings("ls\r\nls\r\n"))
        self.assertIn((1, 1, "encoding"), self.findings("\ufeffls\n"))
        self.assertIn((1, 10, "deletes"), self.findings("\ufeffrm a; rm b\n"))

    def test_a_command_has_only_spans(self):
        self.assertNotIn("line", self.machine.answer("tool")["reasons"][1])
