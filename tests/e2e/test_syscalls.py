"""The two languages of syscall rules, their messages, the listing, and why and diff on them."""

import json
import re

from tests.support.polc import PolcTest, needs_seccomp


def condition(text, name="socket"):
    return f"{{rules: [{{names: {name}, action: deny, args: [{text}]}}]}}"


class SyscallTest(PolcTest):
    def policy(self, settings, name="p.yaml"):
        self.machine.write(name, f"sandbox:\n  syscalls: {settings}\n")
        return name


@needs_seccomp
class Settings(SyscallTest):
    def test_errors(self):
        for settings, message in (
            ("{default: alow}", "unknown action 'alow'; did you mean 'allow'?"),
            ("{default: explode}", "use allow, log, trace"),
            ("{default: [allow]}", "an action must be a single value"),
            ("{default: log(1)}", "only errno, trap and trace take a value"),
            ("{default: errno(EPREM)}", "did you mean 'EPERM'?"),
            ("{default: errno(4096)}", "nor a number up to 4095"),
            ("{default: trap(65536)}", "not a number from 0 to 65535"),
            ("{rule: []}", "did you mean 'rules'?"),
            ("{rules: read}", "'rules' must be a list"),
            ("{rules: [read]}", "a syscall rule must be a mapping"),
            ("{rules: [~]}", "'names' is missing"),
            ("{rules: [{names: read}]}", "'action' is missing"),
            ("{rules: [{names: [[read]], action: deny}]}", "name must be a single value"),
            ("{rules: [{names: opnat, action: deny}]}", "did you mean 'openat'?"),
            ("{rules: [{names: read, action: deny, reason: []}]}", "'reason' must be a single"),
            ("{rules: [{names: read, action: deny, args: 1}]}", "'args' must be a list"),
            (condition("1"), "a condition must be a mapping"),
            (condition("{eq: 1}"), "'index' is missing"),
            (condition("{index: 6, eq: 1}"), "from 0 to 5"),
            (condition("{index: [0], eq: 1}"), "from 0 to 5"),
            (condition("{index: 0}"), "needs one of eq"),
            (condition("{index: 0, eq: AF_UNX}"), "did you mean 'AF_UNIX'?"),
            (condition("{index: 0, eq: [1]}"), "must be a single value"),
            (condition("{index: 0, mask: [1], eq: 1}"), "must be a single value"),
            (condition("{index: 0, eq: 1 |}"), "neither a 64-bit number"),
            (condition("{index: 0, eq: 1.5}"), "neither a 64-bit number"),
            (condition("{index: 0, eq: 18446744073709551616}"), "neither a 64-bit number"),
            (condition("{index: 0, eq: -9223372036854775809}"), "neither a 64-bit number"),
            (condition("{index: 0, in: []}"), "one or more values"),
            (condition("{index: 0, in: 1}"), "one or more values"),
            (condition("{index: 0, bits: 8, eq: 1}"), "16, 32 or 64"),
            (condition("{index: 0, bits: [], eq: 1}"), "16, 32 or 64"),
            (condition("{index: 0, eq: 0x100000000}"), "argument 0 of socket has 32 bits"),
            (condition("{index: 1, eq: 0x10000}", "fchmod"), "argument 1 of fchmod has 16 bits"),
        ):
            with self.subTest(settings):
                errors = self.polc("check", self.policy(settings), status=65).stderr
                self.assertRegex(errors, rf"p.yaml:2:\d+: error: .*{re.escape(message)}")

    def test_warnings(self):
        for settings, message in (
            ("{rules: [{names: chown32, action: deny}]}", "neither x86_64 nor aarch64 has"),
            ("{rules: [{names: [], action: deny}]}", "it names no call"),
            (condition("{index: 0, gt: 5, lt: 3}"), "no arguments of socket meet"),
            (condition("{index: 0, mask: 1, eq: 2}"), "no arguments of socket meet"),
            ("{rules: [{names: mount, action: allow}]}", "mount gets errno(EPERM) (built-in)"),
            ("{rules: [{names: sync, action: log}, {names: sync, action: trap}]}",
             "sync gets trap (p.yaml:2)"),
        ):
            with self.subTest(settings):
                warnings = self.polc("check", self.policy(settings)).stderr
                self.assertEqual(warnings.count(message), 1, warnings)
        partly = "{rules: [{names: socket, action: allow}]}"
        self.assertNotIn("overridden", self.polc("check", self.policy(partly)).stderr)

    def test_rules_past_a_limit_are_refused(self):
        def values(count):
            return f"{{index: 1, in: {[n * 0x1000001 for n in range(count)]}}}"

        for settings, message in (
            (condition(values(5000), "read"), "limit of 4096 instructions"),
            (condition(values(40000), "[read, write, readv, writev]"), "limited to 100000"),
        ):
            self.assertIn(message, self.polc("build", self.policy(settings), "-o", "out",
                                             status=65).stderr)
            self.assertFalse((self.machine.workspace / "out").exists())

    def test_a_filter_too_hard_to_prove_is_not_written(self):
        rules = [{"names": "getpid", "action": "deny", "args": [
            {"index": index, "mask": 1 << bit, "ne": 0} for index in (0, 1)]} for bit in range(40)]
        name = self.policy(json.dumps({"rules": rules}))
        for words in (["build", "--emit", "bpf"], ["why", "syscall", "getpid"]):
            done = self.polc(*words, "--policy", name, status=65)
            self.assertEqual(done.stdout, "")
            self.assertIn("past the proof's limit", done.stderr)

    def test_the_listing_names_calls_and_actions(self):
        name = self.policy(condition("{index: 2, mask: 0xf0, eq: 0x30}", "mseal"))
        for architecture, number in (("x86_64", 16), ("aarch64", 29)):
            words = ["build", name, "--arch", architecture, "--emit"]
            head, *lines = self.polc(*words, "asm").stdout.splitlines()
            self.assertEqual(8 * len(lines), len(self.polc(*words, "bpf", text=False).stdout))
            self.assertRegex(head, rf"^; {architecture}: {len(lines)} instructions, longest path")
            for part in (f"ioctl ({number})", "mseal (462)", "ld   arg2.low", "and  0xf0", "jset",
                         "ret  errno(EPERM)"):
                self.assertIn(part, "\n".join(lines))
        far = condition(f"{{index: 1, in: {list(range(0, 1200, 3))}}}", "[read, mseal]")
        self.assertIn("ja ", self.polc("build", self.policy(far), "--emit", "asm").stdout)


@needs_seccomp
class Explanations(SyscallTest):
    def test_why(self):
        self.policy("{default: log, rules: [{names: ptrace, action: kill, reason: no debuggers},"
                    " {names: umask, action: trap, args: [{index: 0, ge: 2, lt: 64}]}]}", "m.yaml")
        self.policy("{rules: [{names: ptrace, action: allow}]}")
        for name, parts in {
            "ptrace": ["denied: syscall ptrace\n  kill-process (m.yaml:2): no debuggers\n"
                       "  allow (p.yaml:2)\n"],
            "mount": ["denied: syscall mount\n  errno(EPERM) (built-in)"],
            "read": ["allowed: syscall read\n  log by default (m.yaml:2)\n"],
            "umask": ["depends", "trap if arg0 < 64 and arg0 >= 2 (m.yaml:2)", "log by default"],
            "ioctl": ["depends", "if arg1 in [TIOCSTI, TIOCLINUX, TIOCSETD]"],
        }.items():
            said = self.polc("why", "syscall", name, "--managed", "m.yaml", "--policy", "p.yaml")
            for part in parts:
                self.assertIn(part, said.stdout)
        self.assertIn("aarch64 has no system call 'fork'\n", self.polc(
            "why", "syscall", "fork", "--arch", "aarch64", status=65).stderr)

    def test_diff_is_exact(self):
        old = self.policy(condition("{index: 1, in: [1, 2, 3]}"), "old.yaml")
        same = self.policy(condition("{index: 1, ge: 1, le: 3}"), "same.yaml")
        less = self.policy(condition("{index: 1, in: [1, 3]}"), "less.yaml")
        self.assertNotIn("syscall socket", self.polc("diff", old, same).stdout)
        self.assertIn("errno(EPERM) -> allow, for arguments such as socket(0x1, 0x2)",
                      self.polc("diff", old, less, status=1).stdout)
        self.assertIn("tightens", self.polc("diff", less, old).stdout)
        closed = self.policy("{default: trap}")
        changes = self.polc("diff", closed, old, status=1).stdout
        self.assertIn("every other syscall: trap -> allow", changes)
        self.assertIn("syscalls newer than the table: trap -> errno(ENOSYS)", changes)


@needs_seccomp
class OciProfiles(SyscallTest):
    def build(self, profile, *flags, status=0):
        self.machine.write("oci.json", json.dumps(profile, indent="\t"))
        return self.polc("build", "--seccomp-json", "oci.json", "--emit", "asm", "--arch", "x86_64",
                         *flags, status=status)

    def listing(self, *rules):
        return self.build({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": rules}).stdout

    def test_only_what_applies_without_capabilities_counts(self):
        rule = {"names": ["sync"], "action": "SCMP_ACT_TRAP"}
        for extra, applies in (
            ({"args": None, "includes": {}, "excludes": {}, "comment": ""}, True),
            ({"includes": {"arches": ["amd64", "x32"], "minKernel": "4.8"}}, True),
            ({"includes": {"arches": [], "caps": []}}, True),
            ({"excludes": {"caps": ["CAP_SYS_ADMIN"], "arches": ["s390"]}}, True),
            ({"includes": {"arches": ["arm64"]}}, False),
            ({"includes": {"caps": ["CAP_SYS_ADMIN"]}}, False),
            ({"excludes": {"arches": ["amd64"]}}, False),
            ({"excludes": {"minKernel": "4.8"}}, False),
        ):
            self.assertEqual("sync (162)" in self.listing({**rule, **extra}), applies, extra)

    def test_spellings_of_one_filter(self):
        def rule(*arguments, **more):
            return {"names": ["socket"], "action": "SCMP_ACT_ERRNO", "args": arguments, **more}

        def compare(word, value, **more):
            return {"index": 0, "op": f"SCMP_CMP_{word}", "value": value, **more}

        for left, right in (
            ([rule(compare("EQ", 1), compare("EQ", 7))],
             [rule(compare("EQ", 1)), rule(compare("EQ", 7))]),
            ([rule(compare("LT", 5))], [rule(compare("LE", 4))]),
            ([rule(compare("GT", 0))], [rule(compare("NE", 0))]),
            ([rule(compare("MASKED_EQ", 2**32 - 1, valueTwo=3))], [rule(compare("EQ", 3))]),
            ([rule(errno="EROFS")], [rule(errnoRet=30)]),
            ([rule(names=None, name="socket")], [rule(errnoRet=1, names=["socket", "chown32"])]),
        ):
            self.assertEqual(self.listing(*left), self.listing(*right))
            self.assertIn("socket (41)", self.listing(*left))
        self.assertIn("trace(3)", self.listing(rule(action="SCMP_ACT_TRACE", errnoRet=3)))
        self.assertIn("arg0.high", self.listing(rule(compare("EQ", 2**32))))

    def test_messages(self):
        closed = {"defaultAction": "SCMP_ACT_ERRNO"}

        def rule(**more):
            return {**closed, "syscalls": [{"names": ["read"], "action": "SCMP_ACT_ALLOW", **more}]}

        for profile, status, message in (
            ([], 65, "must be a mapping"),
            (None, 65, "'defaultAction' is missing"),
            ({"defaultAction": "SCMP_ACT_ALOW"}, 65, "did you mean 'SCMP_ACT_ALLOW'?"),
            ({"defaultAction": []}, 65, "must be a single value"),
            ({**closed, "defaultErrno": "EPREM"}, 65, "did you mean 'EPERM'?"),
            ({**closed, "defaultErrnoRet": 5000}, 65, "from 0 to 4095"),
            ({**closed, "syscalls": ["read"]}, 65, "must be a mapping"),
            (rule(names=[["read"]]), 65, "must be a single value"),
            (rule(args=[{"index": 0}]), 65, "'op' is missing"),
            (rule(names=["raed"], action="SCMP_ACT_KILL"), 65, "did you mean 'read'?"),
            (rule(names=["raed"]), 0, "is left to the default action"),
            ({**closed, "flags": ["SECCOMP_FILTER_FLAG_LOG"]}, 0, "'flags' is no part of a filter"),
            ({**closed, "flags": [], "listenerPath": "/x"}, 0, "'listenerPath' is no part"),
        ):
            with self.subTest(profile):
                self.assertIn(message, self.build(profile, status=status).stderr)
        self.assertIn("No such file",
                      self.polc("build", "--seccomp-json", "gone", status=65).stderr)

    def test_layers_still_count(self):
        profile = {"defaultAction": "SCMP_ACT_ALLOW"}
        managed = self.policy("{rules: [{names: sync, action: trap}]}")
        listing = self.build(profile, "--managed", managed).stdout
        self.assertEqual(("sync" in listing, "ioctl" in listing), (True, False))
        self.machine.write(managed, "locked: [sandbox.syscalls]")
        self.assertIn("locked", self.build(profile, "--managed", managed, status=65).stderr)
