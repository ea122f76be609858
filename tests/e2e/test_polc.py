"""polc's command line: check, build, show, why, test and schema."""

import json
import os
import re
import resource
import shutil

from tests.support.harness import BIN, SOURCE
from tests.support.polc import PolcTest

FIXTURE = SOURCE / "tests/fixtures/v1/policy.yaml"
FIXTURE_HASH = "7066b02243052abe6e66fcefe49e9f636bc4e3533e14292b0dd5733528078d28"


class CommandLine(PolcTest):
    def test_usage_errors(self):
        for words in ("", "biuld", "check --markdown", "build --emit elf", "build --arch mips",
                      "why", "why wrte x", "why connect a/b", "diff a", "diff a b --as boss",
                      "import", "schema x", "--nonsense", "check --workspace /nowhere"):
            with self.subTest(words):
                self.assertIn("polc --help", self.polc(*words.split(), status=64).stderr)
        self.assertIn("did you mean 'build'", self.polc("biuld", status=64).stderr)
        self.assertIn("Examples:", self.polc("--help").stdout)
        self.assertRegex(self.polc("--version").stdout, r"^polc \d")


class Check(PolcTest):
    def test_every_error_of_every_layer_in_one_run(self):
        self.machine.write("a.yaml", "mode: smrt\nmode: auto\nsandbox:\n  exce: no\n"
                           "  syscalls: {rules: [{names: [ptrase], action: allow}]}\n")
        self.machine.write("b.yaml", "proofs: [")
        done = self.polc("check", "--managed", "a.yaml", "--policy", "b.yaml", status=65)
        for place in ("a.yaml:1:7", "a.yaml:2:1", "a.yaml:4:3", "a.yaml:5:31", "b.yaml:1:10"):
            self.assertIn(f"{place}: error", done.stderr)
        self.assertIn("'ptrace'", done.stderr)
        self.assertIn("mode: smrt\n        ^~~~\n", done.stderr)

    def test_a_file_that_cant_be_read_is_never_the_default(self):
        os.mkfifo(self.machine.workspace / "fifo")
        self.machine.write("huge", "#" * (5 << 20))
        for name, cause in (("gone", "No such file"), ("no/gone", "No such file"),
                            ("fifo", "not a regular file"), ("huge", "4 MiB"), (".", "directory")):
            for words in (["check"], ["show"], ["test"], ["build"], ["why", "read", "x"]):
                self.assertIn(cause, self.polc(*words, "--policy", name, status=65).stderr)
        own = self.machine.write("../.config/cmdcheck/policy.yaml", "")
        own.unlink()
        own.symlink_to("gone")
        self.polc("check", status=65)

    def test_strict_fails_on_a_warning(self):
        self.machine.write("../.config/cmdcheck/policy.yaml", "permissions: {deny: [Read(./key)]}")
        self.assertIn("start with $WORKSPACE/", self.polc("check").stderr)
        self.polc("check", "--strict", status=1)

    def test_messages_about_syscalls_are_capped_too(self):
        for name, status in (("ptrase", 65), ("socketcall", 0)):
            rules = [{"names": [name] * 5000, "action": "deny"}]
            self.machine.write("p.json", json.dumps({"sandbox": {"syscalls": {"rules": rules}}}))
            said = self.polc("check", "p.json", status=status).stderr
            self.assertEqual(said.count(" ^~"), 200)
            self.assertIn("only the first 200", said)

    def test_one_entry_draws_one_warning(self):
        self.machine.write("org.yaml", "locked: [permissions]")
        self.machine.write("me.yaml", "permissions: {deny: [Read(**/a)]}")
        for files in (["org.yaml", "me.yaml"], ["me.yaml"]):
            self.assertEqual(self.polc("check", *files).stderr.count("warning"), 1)

    def test_a_bad_program_description_is_found(self):
        self.machine.write("p.yaml", "proofs:\n  programs:\n    tool: {optoins: {}}\n")
        self.assertIn("p.yaml:3:", self.polc("check", "p.yaml", status=65).stderr)

    def test_the_version_1_policy_keeps_its_meaning(self):
        self.assertIn(FIXTURE_HASH, self.polc("check", FIXTURE).stdout)


class Build(PolcTest):
    def test_outputs(self):
        self.polc("build", "-o", "a")
        self.polc("build", "-o", "../b", cwd=self.machine.workspace / ".git")
        bundle = (self.machine.workspace / "a").read_bytes()
        self.assertEqual(bundle, (self.machine.workspace / "b").read_bytes())
        for name in ("-", "/dev/stdout", "/dev/fd/1"):
            self.assertEqual(bundle, self.polc("build", "-o", name, text=False).stdout)
        self.assertIn("aarch64", self.polc("build", "--emit", "asm", "--arch", "aarch64").stdout)
        self.assertIn("(deny default", self.polc("build", "--emit", "sbpl").stdout)
        self.assertFalse((self.machine.home / ".local").exists())
        self.polc("build")
        self.assertTrue((self.machine.home / ".local/state/cmdcheck/current.bundle").exists())

    def test_a_failed_build_leaves_the_old_file(self):
        out = self.machine.write("out/bundle", "old")
        self.polc("build", self.machine.write("p.yaml", "mode: x"), "-o", out, status=65)
        self.polc("build", "--seccomp-json", "p.yaml", "-o", out, status=65)
        self.polc("build", "-o", out, status=74,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)))
        self.assertEqual([path.read_text() for path in out.parent.iterdir()], ["old"])
        self.polc("build", "-o", "out", status=74)
        self.machine.write("../.local", "")
        self.polc("build", status=74)


class Show(PolcTest):
    def test_values_and_origins(self):
        self.machine.write("org.yaml", "locked: [audit]\nsandbox:\n  enabled: true\n")
        self.machine.write("me.json", '{"sandbox": {"enabled": false,\n'
                           ' "network": {"allowedDomains": ["A.example"]}}}')
        flags = ("--managed", "org.yaml", "--policy", "me.json")
        shown = json.loads(self.polc("show", "--json", *flags).stdout)
        self.assertEqual(shown["policy"]["mode"], "auto")
        self.assertEqual(shown["origins"]["sandbox.enabled"],
                         {"value": True, "layer": "managed", "source": "org.yaml:3"})
        self.assertEqual(shown["origins"]["sandbox.network.allowedDomains"],
                         [{"value": "a.example", "layer": "user", "source": "me.json:2"}])
        self.assertIn("sandbox.excludedCommands", shown["lockedKeys"])
        text = self.polc("show", *flags).stdout
        self.assertIn(shown["hash"], text)
        self.assertRegex(text, r"keepCommands: true +# default; locked by org.yaml:1")

    def test_both_forms_load_back_as_the_same_policy(self):
        shown = json.loads(self.polc("show", "--json", FIXTURE).stdout)
        # The fixture predates these keys. A managed layer that names them holds their defaults.
        del shown["policy"]["undo"], shown["policy"]["commands"]["deletes"]
        del shown["policy"]["commands"]["remoteReads"]
        for key in ("syslog", "maxSize", "keepFiles"):
            del shown["policy"]["audit"][key]
        later = "deletes|remoteReads|syslog|maxSize|keepFiles"
        plain = re.sub(rf"(?m)^undo:\n( .*\n)*|^  ({later}): .*\n", "",
                       self.polc("show", FIXTURE).stdout)
        for text in (json.dumps(shown["policy"]), plain):
            self.assertIn(FIXTURE_HASH, self.polc("check", self.machine.write("p", text)).stdout)

    def test_nested_values_and_notes(self):
        self.machine.write("a", "{mode: plan, commands: {automatic: no, offline: yes},"
                           " proofs: {only: [ls], programs: {t: {a: [1, '2', x, ~]}}}}")
        self.machine.write("b", "{mode: manual, proofs: {only: [cat]}}")
        shown = json.loads(self.polc("show", "--json", "--managed", "a", "b").stdout)
        self.assertEqual(shown["policy"]["proofs"]["programs"], {"t": {"a": [1, "2", "x", None]}})
        self.assertEqual(len(shown["notes"]), 5)
        self.assertIn("t: {a: [1, 2, x, null]}", self.polc("show", "a").stdout)


class Why(PolcTest):
    POLICY = """\
permissions: {deny: [Read(private)], ask: [Edit(docs/**)]}
sandbox:
  filesystem:
    allowWrite: [~/out]
    denyWrite: [linked/*.lock, linked/new/file]
    denyRead: [~/notes]
    allowRead: [~/notes/open]
  network:
    allowedDomains: ["*.example.org"]
    deniedDomains: [bad.example.org]
"""

    def expect(self, policy, cases):
        self.machine.write("p.yaml", policy)
        for query, answer, reason in cases:
            with self.subTest(query):
                text = self.polc("why", query, "--project", "p.yaml").stdout
                self.assertTrue(text.startswith(f"{answer}: "), text)
                self.assertIn(reason, text)

    def test_the_deciding_rule(self):
        self.machine.write("real/a.lock", "")
        for name, target in (("linked", "real"), ("dangling", "../.bashrc"), ("loop", "loop")):
            (self.machine.workspace / name).symlink_to(target)
        self.expect(self.POLICY, [
            ("write src/a", "allowed", "workspace: writable (built-in)"),
            ("write ~/out/a", "allowed", "allowWrite: ~/out (p.yaml:4)"),
            ("write $WORKSPACE/.git/a", "denied", "protected path"),
            ("write /dev/null", "allowed", "device"),
            ("write /tmp/a", "allowed", "sharedTemp"),
            ("write /srv/a", "denied", "outside the workspace"),
            ("write .git/config", "denied", "protected path"),
            ("write dangling", "denied", "through a link"),
            ("write real/a.lock", "denied", "p.yaml:5"),
            ("write real/new/file", "denied", "p.yaml:5"),
            ("write docs/a", "ask", "Edit(docs/**) (p.yaml:1)"),
            ("read private/a", "denied", "Read(private) (p.yaml:1)"),
            ("read ~/notes/a", "denied", "p.yaml:6"),
            ("read ~/notes/open/a", "allowed", "p.yaml:7"),
            ("read ~/.ssh/id", "denied", "secret: ~/.ssh"),
            ("read ~", "allowed", "in the sandbox only"),
            ("read src", "allowed", "inside the workspace"),
            ("read /usr", "allowed", "nothing hides it"),
            ("connect WWW.example.org.", "allowed", "p.yaml:9"),
            ("connect https://bad.example.org/x", "denied", "p.yaml:10"),
            ("connect example.org:22", "ask", "no list names it"),
            ("connect git@bad.example.org:a/b", "denied", "bad.example.org:22"),
            ("connect ::1", "denied", "loopback"),
            ("syscall read", "allowed", "no rule denies it"),
            ("syscall io_uring_setup", "denied", "built-in"),
            ("syscall ioctl", "depends", "built-in"),
        ])
        self.polc("why", "read", "loop", status=65)
        self.assertIn("'ptrace'", self.polc("why", "syscall", "ptrase", status=65).stderr)
        answer = json.loads(self.polc("why", "--json", "read", "~/notes", "p.yaml").stdout)
        self.assertEqual((answer["answer"], answer["source"]), ("denied", "p.yaml:6"))

    def test_addresses_are_judged_as_the_proxy_does(self):
        self.expect("sandbox: {network: {allowedDomains: ['*'], hostPorts: [5432]}}",
                    [("connect localhost:5432", "allowed", "hostPorts: 5432 (p.yaml:1)"),
                     ("connect 127.1:5433", "denied", "a loopback address"),
                     ("connect 10.1.2.3:5432", "denied", "a private address"),
                     ("connect 203.0.113.7", "allowed", "allowedDomains")])
        self.expect("sandbox: {network: {mode: open}}", [("connect 10.1.2.3", "allowed", "open")])

    def test_settings_that_decide(self):
        self.expect("commands: {offline: true}\n"
                    "sandbox: {filesystem: {home: hidden, git: commits}}",
                    [("read ~/a", "denied", "home: hidden (p.yaml:2)"),
                     ("read ~/.nvm/a", "allowed", "toolchain"),
                     ("write .git/index", "allowed", "git: commits (p.yaml:2)"),
                     ("write .git/config", "denied", "protected path"),
                     ("connect a.example", "denied", "offline: true (p.yaml:1)")])
        self.expect("sandbox: {filesystem: {sharedTemp: no, caches: shared, allowRead: [/tmp/b]}}",
                    [("read /tmp/a", "denied", "sharedTemp: false (p.yaml:1)"),
                     ("read /tmp/b", "allowed", "allowRead"),
                     ("write ~/.npm/a", "denied", "caches: shared")])
        self.expect("sandbox: {filesystem: {disabled: true}, network: {mode: registries}}",
                    [("write /srv/a", "denied", "only proofs"),
                     ("connect a.example", "ask", "package managers")])


class Test(PolcTest):
    def test_passing_and_failing(self):
        rules = "permissions: {deny: [Bash(rm *)]}\ntests:\n- {command: ls, decision: allow}\n"
        self.assertEqual(self.polc("test", self.machine.write("p.yaml", rules)).stdout,
                         "1 passed, 0 failed\n")
        self.machine.write("p.yaml", rules + "- {command: \"rm 'a\\nb'\", decision: ask}\n")
        text = self.polc("test", "--project", "p.yaml", "--workspace", ".", status=1).stdout
        self.assertIn("p.yaml:4: FAIL: expected ask, got deny", text)
        self.assertIn("p.yaml:1", text)
        self.assertIn("no layer has any tests", self.polc("test").stderr)

    def test_without_cmdcheck_beside_it(self):
        alone = shutil.copy(BIN / "polc", self.machine.base)
        done = self.machine.run(alone, "test", FIXTURE)
        self.assertEqual((done.returncode, done.stdout), (74, ""))


class Schema(PolcTest):
    def test_the_shipped_copies_are_current(self):
        self.assertEqual((SOURCE / "docs/policy.schema.json").read_text(),
                         self.polc("schema").stdout, "run: polc schema > docs/policy.schema.json")
        self.assertIn(self.polc("schema", "--markdown").stdout,
                      (SOURCE / "docs/policy.md").read_text())

    def test_the_loader_takes_every_word_that_the_schema_offers(self):
        def offers(schema):
            yield from schema.get("enum", [])
            yield from ([word] for word in schema.get("items", {}).get("enum", []))
            for name, inner in schema.get("properties", {}).items():
                yield from ({name: value} for value in offers(inner))

        files = [f"--managed={self.machine.write(f'{number}.json', json.dumps(policy))}"
                 for number, policy in enumerate(offers(json.loads(self.polc("schema").stdout)))]
        self.assertGreater(len(files), 150)
        self.polc("show", *files)
