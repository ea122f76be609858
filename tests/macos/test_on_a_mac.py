"""Everyday tools under the real polrun. On a Mac, this tries what the evaluator can only model.

It runs on Linux too, which shows that the commands themselves are right.
"""

import sys

from tests.support.harness import MachineTest, needs

POOL = """from concurrent.futures import ProcessPoolExecutor
if __name__ == "__main__":
    print(ProcessPoolExecutor(2).submit(abs, -7).result())
"""
SOCKET = """import socket
server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
server.bind("own.sock")
server.listen()
print(client.connect_ex("own.sock"))
"""
WATCHER = """const fs = require("fs");
fs.watch(".", () => { console.log("seen"); process.exit(); });
setInterval(() => fs.writeFileSync("changed", "x"), 100);
"""


class Tools(MachineTest):
    def require(self, command, output, *flags):
        done = self.machine.run("polrun", "--timeout", "120", *flags, "-c", command)
        self.assertEqual((done.returncode, done.stdout), (0, output), done.stderr)

    def test_mktemp(self):
        self.require('d=$(mktemp -d) && git init -q "$d" && rm -r "$d" && echo made', "made\n")

    def test_a_here_document_under_a_read_only_profile(self):
        self.require("/bin/bash -c 'cat <<< text'", "text\n", "--read-only")

    def test_git_says_nothing_of_its_own(self):
        self.require("/usr/bin/git status --short 2>&1", "", "--read-only")

    def test_a_package_with_protected_names(self):
        self.require("mkdir -p .github node_modules/a/.vscode && touch node_modules/a/.env", "")

    def test_python(self):
        for script, output in ((POOL, "7\n"), (SOCKET, "0\n")):
            self.require(f"'{sys.executable}' {self.machine.write('try.py', script).name}", output)

    @needs("node")
    def test_a_file_watcher(self):
        self.require(f"node {self.machine.write('watch.js', WATCHER).name}", "seen\n")

    @needs("uv")
    def test_uv(self):
        self.require(f"uv run -q --offline --python '{sys.executable}' python -c 'print(1)'", "1\n")

    @needs("go")
    def test_go(self):
        self.machine.write("main.go", 'package main\nimport "fmt"\nfunc main() { fmt.Println(1) }')
        self.require("go run main.go", "1\n")
