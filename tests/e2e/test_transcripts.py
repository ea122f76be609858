"""cmdcheck replay on the hosts' transcripts. tests/hosts checks it with the real hosts too."""

import json

from tests.support.harness import MachineTest

# It is inside the workspace only when it starts in src.
FROM_SRC = "cat ../src/a.txt"


def lines(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


def claude(cwd, number, command, tool="Bash"):
    block = {"type": "tool_use", "id": f"toolu_{number:024}", "name": tool,
             "input": {"command": command}}
    return {"type": "assistant", "cwd": str(cwd), "message": {"content": [block]}}


def codex(name, call, **arguments):
    return {"type": "response_item", "payload": {
        "type": "function_call", "name": name, "call_id": call, "arguments": json.dumps(arguments)}}


def codex_run(call, command, folder):
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": {
        "type": "CommandExecution", "id": call, "command": ["/bin/bash", "-lc", command],
        "cwd": f"file://{folder}"}}}


def gemini(call, command, **more):
    return {"type": "gemini", "toolCalls": [
        {"id": call, "name": "run_shell_command", "args": {"command": command, **more}}]}


class Transcripts(MachineTest):
    def setUp(self):
        super().setUp()
        self.top = self.machine.workspace
        self.machine.write("src/a.txt", "")

    def replay(self, name, text, *flags, path=None):
        file = self.machine.write(f"../chats/{name}", text)
        done = self.machine.run("cmdcheck", "replay", "--json", path or file, *flags,
                                cwd=self.machine.home, check=True)
        return json.loads(done.stdout)

    def check(self, report, allowed, asking=("./tool",), skipped=0):
        self.assertEqual((report["commands"], report["decisions"]["allow"], report["skipped"]),
                         (allowed + len(asking), allowed, skipped))
        self.assertEqual([each["example"] for each in report["stillAsks"]], list(asking))

    def claude_chat(self):
        return lines({"type": "summary", "leafUuid": "1"},
                     {"type": "user", "cwd": str(self.top), "message": {"content": "go"}},
                     claude(self.top, 1, "./tool"), claude(self.top / "src", 2, FROM_SRC),
                     claude(self.top, 3, "rm -r src", tool="mcp__other"), {"type": "new-kind"})

    def test_claude_as_it_is_saved_and_resumed(self):
        chat = self.claude_chat()
        self.check(self.replay("a.jsonl", chat), 1)
        self.check(self.replay("b.jsonl", "\ufeff" + chat.replace("\n", "\r\n")), 1)
        self.machine.write("../chats/other.json", '{\n"theme": "dark"\n}\n')
        self.check(self.replay("sub/c.jsonl", chat + lines(claude(self.top, 4, "ls")),
                               path="chats"), 2)

    def test_a_line_that_was_cut_off_is_counted(self):
        self.check(self.replay("a.jsonl", self.claude_chat() + '{"type": "assis'), 1, skipped=1)

    def test_codex_with_each_of_its_tools(self):
        self.machine.write("my dir/b", "")
        self.check(self.replay("a.jsonl", lines(
            {"type": "session_meta", "payload": {"cwd": str(self.top)}},
            codex("exec_command", "1", cmd=FROM_SRC, workdir="src"),
            codex_run("1", "what a hook made of it", self.top),
            codex_run("2", "cat ../src/a.txt", f"{self.top}/my%20dir"),
            codex("shell", "3", command=["bash", "-lc", "./tool"]),
            codex("shell", "4", command=["echo", "a; rm b"]),
            codex("shell", "5", command=["apply_patch", "*** Begin Patch"]),
            codex("shell_command", "6", command=FROM_SRC, workdir=f"{self.top}/src"),
            codex("write_stdin", "7", chars="y"),
            {"payload": {"type": "local_shell_call", "action": {"command": ["ls"]}}})), 5)

    def test_gemini_in_lines_and_as_one_document(self):
        self.machine.write("../chats/proj/.project_root", str(self.top))
        messages = [gemini("1", "./tool"), gemini("2", FROM_SRC, dir_path="src")]
        self.check(self.replay("proj/chats/a.jsonl", lines({"sessionId": "s"}, *messages * 2)), 1)
        for indent in (None, 2):
            whole = json.dumps({"sessionId": "s", "messages": messages}, indent=indent)
            self.check(self.replay("proj/chats/a.json", whole), 1)
            self.check(self.replay("proj/chats/a.json", "\ufeff" + whole.replace("\n", "\r\n")), 1)

    def test_copilot(self):
        def call(number, command):
            given = {"toolCallId": number, "arguments": {"command": command}}
            return ({"data": {"toolRequests": [{"name": "bash", **given}]}},
                    {"data": {"toolName": "bash", **given}})
        self.check(self.replay("events.jsonl", lines(
            {"data": {"sessionId": "s", "context": {"cwd": f"{self.top}/src"}}},
            *call("1", "./tool"), *call("2", FROM_SRC))), 1)

    def test_opencode(self):
        parts = [{"tool": "bash", "id": str(number), "state": {"input": given}} for number, given
                 in enumerate([{"command": "./tool"}, {"command": FROM_SRC, "workdir": "src"}])]
        chat = {"info": {"directory": str(self.top)}, "messages": [{"parts": parts}]}
        self.check(self.replay("a.json", json.dumps(chat, indent=2)), 1)
        done = self.machine.run("cmdcheck", "replay", self.machine.write("opencode.db", "\0"))
        self.assertEqual(done.returncode, 65)
        self.assertIn("opencode export", done.stderr)

    def test_a_folder_that_is_gone(self):
        chat = lines(claude("/srv/gone", 1, "ls"), claude("/srv/gone/src", 2, FROM_SRC))
        report = self.replay("a.jsonl", chat)
        self.assertEqual((report["decisions"]["sandbox"], report["withoutDisk"]), (2, 2))
        self.check(self.replay("a.jsonl", chat, "--workspace", self.top), 2, asking=())

    def test_the_saving_is_exact_only_where_the_host_never_asked(self):
        def saving(*records):
            report = self.replay("a.jsonl", lines(*records))
            text = self.machine.run("cmdcheck", "replay", "../chats/a.jsonl").stdout
            return report["saved"], report["added"], report["maybeAsked"], "at most" in text

        def mode(name):
            return {"type": "user", "sessionId": "s", "permissionMode": name}

        def turn(policy):
            return {"type": "turn_context", "payload": {"approval_policy": policy}}
        calls = claude(self.top, 1, "ls"), claude(self.top, 2, "./tool")
        self.assertEqual(saving(*calls), (1, 0, 2, True))
        self.assertEqual(saving(mode("bypassPermissions"), *calls), (0, 1, 0, False))
        self.assertEqual(saving(mode("dontAsk"), calls[1], mode("default"), calls[0]),
                         (1, 1, 1, True))
        self.assertEqual(saving(turn("never"), codex("exec_command", "1", cmd="echo a"),
                                turn({"granular": {}}), codex("exec_command", "2", cmd="echo b")),
                         (1, 0, 1, True))

    def test_batch_lines_keep_their_settings(self):
        batch = lines({"command": "touch a", "workspace": str(self.top), "message": "why"},
                      {"command": "touch a", "workspace": str(self.top), "mode": "plan"},
                      {"command": "ls", "mode": "bad"})
        report = self.replay("a.jsonl", batch)
        self.assertEqual((report["decisions"], report["skipped"]),
                         ({"allow": 1, "ask": 0, "deny": 1, "sandbox": 0}, 1))
