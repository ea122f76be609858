"""Everyday tools under the default policy, and what polrun says about a run."""

import json
import os
import shutil
import socket
import unittest
import zipfile

from tests.support.harness import SANITIZED, SOURCE, needs
from tests.support.walls import PolrunTest, python

POOL = """
import concurrent.futures, multiprocessing
if __name__ == "__main__":
    for method in ("fork", "spawn", "forkserver"):
        context = multiprocessing.get_context(method)
        with concurrent.futures.ProcessPoolExecutor(2, context) as pool:
            print(sum(pool.map(abs, range(-10, 0))))
    with multiprocessing.Manager() as manager:
        print(manager.list([55])[0])
"""
ASYNCIO = """
import asyncio
async def echo(reader, writer):
    writer.write(await reader.readline())
async def main():
    server = await asyncio.start_server(echo, "localhost", 0)
    reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname()[:2])
    writer.write(b"echo\\n")
    print((await reader.readline()).decode(), end="")
    await (await asyncio.create_subprocess_exec("echo", "child")).wait()
asyncio.run(main())
"""
NODE_TEST = """
const server = require("http").createServer((_, response) => response.end("served"));
server.listen(0, "127.0.0.1", () => require("http").get(
    `http://127.0.0.1:${server.address().port}`,
    response => response.on("data", data => { console.log(`${data}`); process.exit(); })));
"""


class Tools(PolrunTest):
    def test_a_python_process_pool(self):
        self.write("pool.py", POOL)
        self.assertEqual(self.output("python3 pool.py"), "55\n" * 4)

    def test_an_asyncio_server(self):
        self.assertEqual(self.output(f"python3 -u {python(ASYNCIO).partition(' ')[2]}"),
                         "echo\nchild\n")

    @needs("npm")
    def test_npm_test(self):
        self.write("test.js", NODE_TEST)
        self.write("package.json", json.dumps({"scripts": {"test": "node test.js"}}))
        said = self.output("npm test 2>&1")
        self.assertIn("served", said)
        self.assertNotIn("warn", said)

    @needs("go")
    def test_go_builds_with_a_module_that_the_user_has_downloaded(self):
        versions = self.write("../proxy/example.test/part/@v/v1.0.0.mod",
                              "module example.test/part")
        with zipfile.ZipFile(versions.with_suffix(".zip"), "w") as archive:
            archive.writestr("example.test/part@v1.0.0/part.go", "package part\nconst N = 1")
        self.write("go.mod", "module own\ngo 1.16\nrequire example.test/part v1.0.0")
        self.write("own.go", 'package own\nimport "example.test/part"\nconst N = part.N')
        self.machine.run("go", "mod", "tidy", check=True,
                         env={"GOPROXY": f"file://{self.home}/proxy", "GOSUMDB": "off"})
        self.assertTrue(self.output('go build ./... && ls "$(go env GOCACHE)"'))

    @needs("cargo")
    def test_cargo_builds_with_a_crate_that_the_user_has_fetched(self):
        manifest = '[package]\nname = "{}"\nversion = "1.0.0"\n'
        part = self.write("../part/Cargo.toml", manifest.format("part")).parent
        self.write("../part/src/lib.rs", "")
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "first"]):
            self.git(*words, cwd=part)
        self.write("Cargo.toml",
                   manifest.format("own") + f'[dependencies]\npart = {{git = "file://{part}"}}')
        self.write("src/lib.rs", "extern crate part;")
        if self.machine.run("cargo", "--version").returncode:
            self.skipTest("this cargo needs its owner's HOME")
        self.machine.run("cargo", "fetch", check=True)
        shutil.rmtree(part)
        self.output("cargo build")

    @needs("chromium")
    def test_chromium(self):
        self.write("page.html", "<script>document.write(6 * 7 + ' found')</script>")
        self.assertIn("42 found", self.output(
            "chromium --headless --no-sandbox --dump-dom page.html", "--timeout", "240"))

    @needs("tmux")
    def test_tmux(self):
        self.assertEqual(self.output(
            "export TMUX_TMPDIR=$TMPDIR SHELL=/bin/sh; "
            "tmux new -d 'tty > out; tmux wait -S done; cat'; tmux wait done; cat out",
            "--timeout", "60"), "/dev/pts/0\n")

    @needs("strace")
    def test_a_tracer(self):
        self.assertIn("execve", self.output("strace -e trace=execve true 2>&1"))

    @needs("make", "cc", "re2c", "lemon")
    @unittest.skipIf(SANITIZED, "once is enough")
    def test_this_projects_own_build(self):
        shutil.copytree(SOURCE, self.workspace, symlinks=True, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns(".git", "build"))
        self.assertIn("polrun", self.output("make -s -j2 CFLAGS=-O0 && build/bin/polrun --version"))


class Saying(PolrunTest):
    def test_the_report(self):
        self.write('odd "name"\n/.env', "hunter2")
        self.policy(limits={"cpu": 600})
        self.inside("sleep 0.1; kill $$")
        report, probe = self.report(), self.probe()
        self.assertEqual([report[key] for key in ("version", "outcome", "exit", "signal")],
                         [1, "signalled", 143, 15])
        self.assertGreaterEqual(report["durationMs"], 100)
        self.assertIn({"path": f'{self.workspace}/odd "name"\n/.env',
                       "setting": "sandbox.filesystem.allowRead"}, report["masked"])
        self.assertTrue(probe["usable"] and all(report["enforced"].values()))
        self.assertEqual(report["policyHash"], probe["policyHash"])
        self.flags = []
        self.assertNotEqual(report["policyHash"], self.probe()["policyHash"])

    def test_the_report_goes_to_a_socket(self):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.machine.run(*self.polrun("--report", f"/dev/fd/{theirs.fileno()}", "-c", "exit 4"),
                             pass_fds=[theirs.fileno()])
            self.assertEqual(json.loads(ours.recv(1 << 16))["exit"], 4)

    def test_the_command_cant_redirect_the_report(self):
        outside = self.write("../outside", "kept")
        self.report_path = self.workspace / "report.json"
        self.output("ln -s ../outside report.json")
        self.assertEqual((outside.read_text(), self.report()["exit"]), ("kept", 0))

    def test_a_report_that_cant_be_written_stops_the_start(self):
        self.report_path = self.workspace / "absent/report.json"
        self.assertEqual(self.inside("touch ran").returncode, 125)
        self.assertEqual(os.listdir(self.workspace), [".git"])

    def test_one_line_after_a_failure(self):
        self.write(".env", "A=1")
        self.assertEqual(self.inside("true").stderr, "")
        self.assertEqual(self.inside("grep A .env").stderr,
                         "grep: .env: Permission denied\n"
                         "polrun: the sandbox masked .env (sandbox.filesystem.allowRead)\n")
        self.assertEqual(self.inside("grep A .env", "--quiet", "--read-only").stderr, "")
        for command in ("false", "git frobnicate 2>/dev/null", "grep -q A .envelope 2>/dev/null"):
            self.assertEqual(self.inside(command).stderr, "")

    def test_home_is_no_workspace(self):
        self.assertIn("Read-only", self.inside("touch new", cwd=self.home).stderr)

    def test_names_cant_reach_the_terminal_as_controls(self):
        self.write("a\x1b[2J/.env", "A=1")
        said = self.inside("grep A a\x1b[2J/.env 2>/dev/null").stderr
        self.assertIn("[2J/.env", said)
        self.assertNotIn("\x1b", said)

    def test_a_bad_bundle_runs_nothing(self):
        self.policy()
        bundle = self.flags[1]
        good = bundle.read_bytes()
        for content, cause in ((good[:-1], "damaged"), (b"", "not a bundle"),
                               (good[:99] + bytes([good[99] ^ 1]) + good[100:], "damaged"),
                               (good[:8] + b"\x7f" + good[9:], "newer")):
            bundle.write_bytes(content)
            done = self.inside("touch ran")
            self.assertEqual((done.returncode, self.report()["outcome"]), (125, "failed"))
            self.assertIn(cause, done.stderr)
        self.assertEqual(os.listdir(self.workspace), [".git"])

    def test_the_current_bundle_must_be_fresh(self):
        policy = "../.config/cmdcheck/policy.yaml"
        self.write(policy, "sandbox: {env: {set: {A: one}}}")
        self.assertIn("polc build", self.inside("true").stderr)
        self.machine.run("polc", "build", check=True)
        self.assertEqual(self.output("echo $A"), "one\n")
        self.write(policy, "sandbox: {env: {set: {A: two}}}")
        self.assertEqual(self.inside("true").returncode, 125)

    def test_a_bundle_in_the_workspace_cant_be_rewritten(self):
        self.machine.run("polc", "build", "-o", "own.bundle", check=True)
        self.flags = ["-p", "own.bundle"]
        self.refused("echo x > own.bundle", "rm own.bundle")

    def test_flags_stop_at_the_managed_layer(self):
        managed = self.write("../managed.yaml", "sandbox: {network: {mode: off}}")
        self.machine.run("polc", "build", "--managed", managed, "-o", "../b", check=True)
        self.flags = ["-p", "../b"]
        for flags in (["--network", "open"], ["--allow-domain", "web.test"]):
            done = self.inside("true", *flags)
            self.assertEqual(done.returncode, 125)
            self.assertIn("managed policy", done.stderr)
