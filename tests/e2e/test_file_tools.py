"""cmdcheck hook --file-tools: the hosts' own tools for files. tests/hosts runs the real ones."""

import json
import os

from tests.support.hosts import HookTest, read_reply, request

POLICY = """\
permissions:
  deny: ['Edit(~/proj/locked/**)', 'Read(~/proj/private/**)', 'Bash(*)']
  ask: ['Edit(~/proj/asked.txt)', 'Read(~/proj/minutes/*.txt)']
sandbox: {filesystem: {allowWrite: [~/results], protect: [.mytool]}}
proofs: {only: [ls], paths: relative}
"""


class FileTools(HookTest):
    def setUp(self):
        super().setUp()
        for name in (".env", ".vscode/tasks.json", "private/a", "src/main.c", "../.ssh/id_rsa",
                     "../notes.txt", "minutes/a.txt", "app/vendor/.env", "app/main.c",
                     "../results/a"):
            self.machine.write(name, "TOKEN=value\n")
        self.machine.write("app/.gitignore", "vendor/\n")
        self.machine.write("../.config/cmdcheck/policy.yaml", POLICY)

    def refusal(self, tool, arguments, host="claude", flags=("--file-tools",)):
        """None if the hook has no opinion. It must never approve or ask."""
        more = ({"toolName": tool, "toolArgs": arguments} if host == "copilot"
                else {"tool_name": tool, "tool_input": arguments})
        body = request(host, "", self.project, self.project, **more)
        done = self.machine.run("cmdcheck", "hook", host, *flags, input=json.dumps(body))
        if (done.returncode, done.stdout) == (0, ""):
            return None
        reply = read_reply(done)
        self.assertEqual((reply.decision, reply.command), ("deny", None), reply.reason)
        return reply.reason

    def expect(self, tool, cases):
        for path, word in cases.items():
            with self.subTest(path):
                refusal = self.refusal(tool, {"file_path": path})
                if word:
                    self.assertIn(word, refusal or "nothing")
                else:
                    self.assertIsNone(refusal)

    def test_without_the_option_it_has_no_opinion(self):
        self.assertIsNone(self.refusal("Read", {"file_path": ".env"}, flags=()))

    def test_reads(self):
        self.expect("Read", {
            "file": None, "missing": None, "src": None, ".vscode/tasks.json": None,
            "../notes.txt": None, "/etc/hostname": None, "it's $(odd)\n": None,
            "~/.claude/skills/a/SKILL.md": None, ".env": "secret", "~/.ssh/id_rsa": "secret",
            "private/a": "deny rule", "minutes/a.txt": "ask rule", "~/.claude.json": "secret",
            "/proc/self/environ": "cmdcheck", "/dev/stdin": "cmdcheck", "~/.ssh": "secret"})

    def test_writes(self):
        self.expect("Write", {
            "file": None, "new/deep/file": None, "/tmp/scratch/a": None, "~/results/b": None,
            f"{self.machine.home}/.claude/plans/a.md": None,
            "~/.claude/settings.json": "protected",
            ".git/hooks/pre-commit": "protected", "new/.mcp.json": "protected",
            ".mytool/a": "protected", ".env": "secret", "locked/a": "deny rule",
            "asked.txt": "ask rule", "../notes.txt": "outside", "~/bin/ls": "outside",
            "~/.config/cmdcheck/policy.yaml": "protected"})

    def test_links(self):
        top = self.machine.workspace
        for name, target in {"harmless": ".env", "docs": ".vscode", "dangling": "locked/new",
                             "up": "../.ssh/sub", "loop": "loop", "fine": "file"}.items():
            (top / name).symlink_to(target)
        (self.machine.home / ".ssh/sub").mkdir()
        os.link(self.machine.home / "notes.txt", top / "second")
        self.expect("Read", {"harmless": "secret", "up/../id_rsa": "secret", "up/../.env": "secret",
                             "loop": "cmdcheck", "fine": None})
        self.expect("Write", {"docs/new.json": "protected", "dangling": "deny rule",
                              "second": "hard link", "fine": None})

    def test_a_file_that_git_obeys_under_another_name(self):
        self.machine.run("git", "config", "core.hooksPath", "tools/hooks", check=True)
        self.expect("Write", {"tools/hooks/pre-commit": "protected", "tools/other": None})

    def test_spellings_that_a_host_forgives(self):
        spellings = [" .env ", ".env\u00a0", "@.env", "%2eenv", "gone/../.env",
                     f"file://{self.project}/.env"]
        self.expect("Read", dict.fromkeys(spellings, "secret"))
        self.assertIn("full path", self.refusal("replace", {"file_path": "tasks.json"}, "gemini"))

    def test_a_search_goes_ahead_unless_it_would_meet_a_closed_file(self):
        for arguments in ({"path": "src"}, {"path": "app"}, {"path": "app", "glob": "*.{c,h}"},
                          {"path": "file"}, {"path": "../notes.txt"}):
            self.assertIsNone(self.refusal("Grep", arguments), arguments)
        for arguments in ({}, {"path": "app", "glob": "*"}, {"path": "app", "glob": "a,*"},
                          {"path": "app", "glob": "*.{c,h} *"}, {"path": "minutes"},
                          {"path": ".."}, {"path": ".env"}):
            self.assertTrue(self.refusal("Grep", arguments), arguments)
        everything = {"dir_path": "app", "no_ignore": True}
        self.assertTrue(self.refusal("grep_search", everything, "gemini"))
        self.assertTrue(self.refusal("grep", {"paths": ["src", "private"]}, "copilot"))

    def test_every_file_of_a_patch_counts(self):
        for host, shape in (("codex", lambda text: {"command": text}), ("copilot", str),
                            ("opencode", lambda text: {"patchText": text})):
            def refusal(line):
                text = f"*** Begin Patch\n*** Update File: file\n{line}\n*** End Patch\n"
                return self.refusal("apply_patch", shape(text), host)

            self.assertIsNone(refusal("+*** Add File: .mcp.json"))
            for line in ("*** Add File: .mcp.json", "  *** Delete File:  .vscode/tasks.json\r",
                         "*** Move to: docs/../.mcp.json"):
                self.assertIn("protected", refusal(line) or "nothing", (host, line))

    def test_refusals_are_in_the_log(self):
        token = "ghp_" + "a1B2" * 9
        self.expect("Write", {"file": None, "locked/a": "deny rule", ".mcp.json": "protected",
                              f"../{token}": "outside"})
        lines = self.machine.run("cmdcheck", "log", "--decision", "deny", "--json").stdout
        self.assertEqual([(each["caller"], each["tool"], each["path"], each.get("rule"))
                          for each in map(json.loads, lines.splitlines())],
                         [("claude", "Write", f"{self.project}/locked/a", "Edit(~/proj/locked/**)"),
                          ("claude", "Write", f"{self.project}/.mcp.json", None),
                          ("claude", "Write", "REDACTED", None)])
        self.assertIn(f"(tool Write) {self.project}/locked/a  [Edit(",
                      self.machine.run("cmdcheck", "log").stdout)
        self.assertNotIn("not kept", self.machine.run("cmdcheck", "replay").stderr)

    def test_the_log_keeps_no_path_where_it_keeps_no_commands(self):
        self.machine.write("../.config/cmdcheck/policy.yaml", "audit: {keepCommands: false}\n")
        self.expect("Read", {".env": "secret"})
        record = json.loads(self.machine.run("cmdcheck", "log", "--json").stdout)
        self.assertEqual((record["event"], record.get("path")), ("file-tool", None))

    def test_the_record_of_copilots_mode_is_guarded_even_without_the_option(self):
        events = self.machine.write("../.copilot/session-state/chat/events.jsonl", "")
        (self.machine.workspace / "link").symlink_to(events)
        patch = f"*** Begin Patch\n*** Delete File: {events}\n*** End Patch\n"
        for flags in ((), ("--file-tools",)):
            for tool, arguments in (("edit", {"path": str(events)}), ("create", {"path": "link"}),
                                    ("apply_patch", patch)):
                self.assertIn("mode", self.refusal(tool, arguments, "copilot", flags) or "nothing")
            for path in (str(events.with_name("plan.md")), "events.jsonl"):
                self.assertIsNone(self.refusal("edit", {"path": path}, "copilot", flags))
        self.assertIsNone(self.refusal("edit", {"path": ".env"}, "copilot", ()))

    def test_a_call_that_names_no_file_is_refused(self):
        self.assertIn("names no file", self.refusal("Write", {"path": ".mcp.json"}))
