"""Filters from `polc build --emit bpf`, loaded into the real kernel."""

import errno
import json
import operator
import platform
import random
import re
import signal
import struct

from tests.support.harness import BUILD, SOURCE, needs
from tests.support.polc import PolcTest, needs_seccomp

RUNS = "errno 0"
KILLED = f"signal {signal.SIGSYS.value}"
HARMLESS = ("getpid", "getppid", "getuid", "geteuid", "getgid", "getegid")


def fails(name):
    return f"errno {getattr(errno, name)}"


@needs_seccomp
class Kernel(PolcTest):
    def build(self, rules):
        self.machine.write("p.json", json.dumps({"sandbox": {"syscalls": {"rules": rules}}}))
        self.polc("build", "p.json", "--emit", "bpf", "-o", "filter")
        return self.machine.workspace / "filter"

    def require(self, program, cases):
        done = self.machine.run(BUILD / "tests/tools/under_filter", program,
                                input="".join(f"{call}\n" for call in cases), check=True)
        self.assertEqual(dict(zip(cases, done.stdout.splitlines())), cases)

    def test_the_built_in_rules(self):
        self.require(self.build([]), {
            "getpid": RUNS, "socket 1 1": RUNS, "unshare 0x400": RUNS,
            "ioctl -1 0x5413": fails("EBADF"), "ioctl -1 0x5412": fails("EPERM"),
            "ioctl -1 0x100005412": fails("EPERM"), "ioctl -1 0x541c": fails("EPERM"),
            "socket 17 2": fails("EAFNOSUPPORT"), "socket 0x100000011 2": fails("EAFNOSUPPORT"),
            "unshare 0x10000000": fails("EPERM"), "mount": fails("EPERM"),
            "keyctl 9999": fails("EPERM"), "clone3": fails("ENOSYS"), "unnumbered": fails("ENOSYS"),
            "x32": KILLED if platform.machine() == "x86_64" else fails("ENOSYS"),
        })

    def test_every_action(self):
        # With no tracer or listener attached, the kernel answers ENOSYS.
        actions = {"allow": RUNS, "log": RUNS, "deny": fails("EPERM"), "errno": fails("EPERM"),
                   "errno(EROFS)": fails("EROFS"), "errno(200)": "errno 200", "trap": "trap 0",
                   "trap(9)": "trap 9", "trace(1)": fails("ENOSYS"), "notify": fails("ENOSYS"),
                   "kill-thread": KILLED, "kill-process": KILLED, "kill": KILLED}
        program = self.build([{"names": "getppid", "action": word, "args": [{"index": 0, "eq": n}]}
                              for n, word in enumerate(actions)])
        self.require(program, {f"getppid {n}": got for n, got in enumerate(actions.values())})

    def test_conditions_as_people_write_them(self):
        def deny(name, *conditions):
            return {"names": name, "action": "errno(EDOM)", "args": conditions}

        program = self.build([
            deny("socket", {"index": 0, "eq": "AF_UNIX"},
                 {"index": 1, "mask": "0xf", "in": ["SOCK_DGRAM", "SOCK_SEQPACKET"]}),
            deny("umask", {"index": 0, "mask": "S_IWGRP | S_IWOTH", "ne": "0o22"}),
            deny("getpid", {"index": 5, "ge": 10, "lt": 20}),
            deny("getuid", {"index": 1, "bits": 32, "eq": "AT_FDCWD"}),
            deny("getgid", {"index": 1, "bits": 16, "notIn": [1, 3]}),
        ])
        self.require(program, {
            **dict.fromkeys(["socket 1 2", "socket 1 0x80005", "socket 0x100000001 2", "umask 2",
                             "getpid 0 0 0 0 0 10", "getpid 0 0 0 0 0 19", "getuid 0 -100",
                             "getuid 0 0xffffff9c", "getgid 0 2"], fails("EDOM")),
            **dict.fromkeys(["socket 1 1", "umask 077", "getpid 0 0 0 0 0 9", "getpid 0 0 0 0 0 20",
                             "getpid 0 0 0 0 0 0x10000000a", "getuid 0 100", "getgid 0 0x10003"],
                            RUNS),
        })

    def test_seeded_filters_with_long_jumps(self):
        for seed in range(5):
            dice = random.Random(seed)
            rules, cases = [], {}
            for number, name in enumerate(HARMLESS, 1):
                index, relation = dice.randrange(6), dice.choice(["lt", "le", "gt", "ge"])
                values = [dice.getrandbits(dice.choice([9, 33, 64])) + 1 for _ in range(200)]
                bound = dice.getrandbits(40) + 1
                rules.append({"names": name, "action": f"errno({number})", "args": [
                    {"index": index, "in": values}, {"index": (index + 1) % 6, relation: bound}]})
                for _ in range(20):
                    words = [0] * 6
                    words[index] = first = dice.choice(values) + dice.choice([0, 0, 1, -1])
                    words[(index + 1) % 6] = second = bound + dice.choice([0, 1, -1])
                    denied = first in values and getattr(operator, relation)(second, bound)
                    cases[" ".join(map(str, [name, *words]))] = f"errno {number * denied}"
            program = self.build(rules)
            self.assertTrue(any(code == 0x05 and distance > 255 for code, _, _, distance
                                in struct.iter_unpack("<HBBI", program.read_bytes())))
            self.require(program, cases)

    @needs("bwrap")
    def test_bubblewrap_loads_it(self):
        bubblewrap = ["bwrap", "--ro-bind", "/", "/"]
        if self.machine.run(*bubblewrap, "true").returncode:
            self.skipTest("bubblewrap can't start here")
        with self.build([{"names": "uname", "action": "errno(EROFS)"}]).open() as program:
            done = self.machine.run(*bubblewrap, "--seccomp", program.fileno(), "sh", "-c",
                                    "echo started; uname", pass_fds=[program.fileno()])
        self.assertEqual(done.stdout, "started\n")
        self.assertIn("Read-only file system", done.stderr)

    @needs("cc")
    def test_named_constants_are_the_systems_own(self):
        text = (SOURCE / "compiler/bpf/constants.c").read_text()
        if platform.machine() != "aarch64":
            text = text.partition("aarch64_constants[]")[0]
        constants = dict(re.findall(r'\{"(\w+)", (-?\w+)\}', text))
        headers = ("errno fcntl netinet/in sched signal sys/ioctl sys/mman sys/personality "
                   "sys/prctl sys/ptrace sys/resource sys/socket sys/stat linux/netlink "
                   "linux/seccomp").split()
        source = "".join(f"#include <{name}.h>\n" for name in headers) + "".join(
            f'_Static_assert((int){name} == (int){value}, "{name}");\n'
            for name, value in constants.items())
        done = self.machine.run("cc", "-D_GNU_SOURCE", "-fsyntax-only", "-xc", "-", input=source)
        self.assertGreater(len(constants), 300)
        self.assertNotIn("static assertion failed", done.stderr)
        self.assertLess(done.stderr.count("undeclared"), 10, "older headers may lack a few")
