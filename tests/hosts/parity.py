"""One chat, played with and without the hook. The model and the disk must see the same."""

import json
import re

from tests.support.harness import Machine

FILES = {
    "a.txt": "one\ntwo\n", "b.txt": "one\nthree\n", "sub/inner.txt": "inside\n",
    "job.sh": "echo out; sleep 0.2; echo err >&2; echo made > made-by-job; exit 7\n",
    "../.gitconfig": "[user]\nname = Tester\nemail = tester@example.org\n",
    "../bin/own-tool": "#!/bin/sh\necho own tool\n",
    "../.profile": 'export FROM_PROFILE=yes PATH="$HOME/bin:$PATH"\n',
    "../.bashrc": "export FROM_RC=yes\n",
}
AWAIT = "sh -c 'until test -s {0}; do sleep 0.1; done; cat {0}'"
VARIABLES = ("FROM_PROFILE FROM_RC FROM_CALLER HOME LANG LC_ALL TERM NO_COLOR PAGER GIT_PAGER "
             "GIT_EDITOR GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS CLAUDECODE CODEX_CI GEMINI_CLI "
             "COPILOT_CLI OPENCODE")

CHAT = {
    "output": "cat a.txt",
    "no final newline": "printf 'a\\tb'",
    "nothing": "true",
    "standard error": "ls missing",
    "both streams and a status": "sh job.sh",
    "exit": "echo before; exit 3",
    "unknown program": "no-such-program --flag",
    "a signal": "sh -c 'kill -TERM $$'",
    "grep with no match": "grep absent a.txt",
    "diff": "diff a.txt b.txt",
    "test": "test -e nowhere",
    "a closed pipe": "yes | head -2",
    "no input": "sh -c 'test -t 0; echo $?; test -t 1; echo $?'",
    "cd": "cd sub && pwd",
    "after cd": "pwd; ls",
    "back": 'cd "$HOME/proj"',
    "export": 'export LEVEL=2; sh -c \'echo "$LEVEL"\'',
    "after export": 'echo "level: ${LEVEL-unset}"',
    "variables": f"python3 -c 'import os, sys; print(*map(os.getenv, sys.argv))' {VARIABLES}",
    "a variable from the profile": 'echo "$FROM_PROFILE"',
    "a program from the profile": "own-tool",
    "here-document": "cat > note.txt <<'END'\nit's $HOME `x` \\n \"q\"\n\ttab\nEND\n"
                     "cat <<END\n$(wc -l < note.txt)\nEND",
    "quoting": "printf '%s\\n' \"it's\" 'a \"b\"' $'c\\td' a\\ b '!x' '' {1,2} *.txt # comment",
    "a continued line": "echo one \\\n  two\n\necho three\n",
    "Unicode": "echo 'héllo 世界 🙂' | tee 'ünï 界.txt' | wc -m; ls ü*",
    "bytes": "printf 'a\\377\\033[1mb\\r\\n'",
    "long output": "seq 20000",
    "long output of a script": "sh -c 'seq 20000'",
    "edits": "sed --in-place s/one/uno/ a.txt && mkdir --parents x/y && cp b.txt x/y && "
             "ln --symbolic b.txt ./alias && chmod +x job.sh",
    "a temporary file": 'f=$(mktemp) && echo kept > "$f" && cat "$f"',
    "an ampersand": "sh -c 'sleep 0.3; echo late > late.txt' > /dev/null 2>&1 &",
    "after the ampersand": f"timeout 30 {AWAIT.format('late.txt')}",
    "git status": "git status --short",
    "git commit": "git add -A && git commit -qm first && git log --format=%s --stat",
    "git branch": "git switch -qc topic && echo more >> b.txt && git diff",
    "git error": "git show missing",
}

# What differs between any two runs, and what stands in for it.
NOISE = [(r"([/-])tmp[\w-]{8}\b", r"\1BASE"), ("/usr/bin/bash", "/bin/bash")]


def disk(workspace):
    def content(path):
        if path.is_symlink():
            return path.readlink()
        return path.stat().st_mode, path.is_file() and path.read_bytes()

    return {str(path.relative_to(workspace)): content(path) for path in workspace.rglob("*")
            if ".git" not in path.relative_to(workspace).parts}


class SameChat:
    """A host adds the calls that use its own parameters, and its own noise."""

    maxDiff = None
    own_calls = {}
    noise = []
    left_out = ()

    def play(self, hooked):
        machine = Machine()
        self.addCleanup(machine.remove)
        agent = self.agent_class(machine)
        for name, text in FILES.items():
            machine.write(name, text)
        (machine.home / "bin/own-tool").chmod(0o755)
        machine.env["FROM_CALLER"] = "yes"
        machine.write("../.config/cmdcheck/policy.yaml", "mode: auto\n")
        if hooked:
            agent.install()
        chat = {name: call for name, call in {**CHAT, **self.own_calls}.items()
                if name not in self.left_out}
        results = agent.run(list(chat.values()), *agent.unattended)
        for pattern, replacement in NOISE + self.noise:
            results = [re.sub(pattern, replacement, each) for each in results]
        log = machine.run("cmdcheck", "log", "--json").stdout.splitlines()
        history = machine.run("git", "log", "--all", "--format=%s %T %an %D").stdout
        records = list(map(json.loads, log))
        return dict(zip(chat, results)), disk(machine.workspace), history, records

    def test_the_same_chat_with_and_without_the_hook(self):
        plain, plain_disk, plain_history, no_records = self.play(hooked=False)
        hooked, hooked_disk, hooked_history, records = self.play(hooked=True)
        self.assertEqual(no_records, [])
        self.assertGreaterEqual(sum(bool(each.get("sandboxed")) for each in records),
                                len(CHAT) - len(self.left_out))
        self.assertIn("two", plain["output"])
        self.assertIn("first", plain_history)
        for name in plain:
            with self.subTest(name):
                self.assertEqual(hooked[name], plain[name])
        self.assertEqual(hooked_disk, plain_disk)
        self.assertEqual(hooked_history, plain_history)
