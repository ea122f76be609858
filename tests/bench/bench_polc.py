"""polc build, proofs included: against the start of a process, and as the rules grow."""

import json

from tests.support.bench import figure, side_by_side
from tests.support.harness import Machine

CALLS = "read write ioctl fcntl prctl madvise mmap mprotect lseek openat".split()


def path_rules(count):
    return {"filesystem": {"allowWrite": [f"/srv/team{n}/build" for n in range(count // 4)],
                           "denyWrite": [f"$WORKSPACE/part{n}/*.lock" for n in range(count // 4)],
                           "denyRead": [f"~/private/folder{n}" for n in range(count // 4)],
                           "allowRead": [f"~/private/folder{n}/docs" for n in range(count // 4)]}}


def name_rules(count):
    return {"network": {"allowedDomains": [f"*.team{n}.example" for n in range(count // 2)],
                        "deniedDomains": [f"paste.team{n}.example" for n in range(count // 2)]}}


def syscall_rules(count):
    return {"syscalls": {"rules": [
        {"names": CALLS[n % len(CALLS)], "action": f"errno({1 + n % 7})",
         "args": [{"index": 1, "eq": 1000 + 37 * n}]} for n in range(count)]}}


def command_rules(count):
    return {"allow": [f"Bash(tool{n} run *)" for n in range(count // 2)],
            "deny": [f"Bash(tool{n} publish *)" for n in range(count // 2)]}


def build(machine, name, policy):
    # Standard output is /dev/null here: with a file, the figure would be the disk's fsync.
    return ["polc", "build", machine.write(name, json.dumps(policy, indent=1)), "-o", "-"]


def main(machine):
    times = side_by_side(machine, {"/bin/true": ["/bin/true"],
                                   "polc build": ["polc", "build", "-o", "-"]})
    figure("the default policy, to /bin/true", times["polc build"] / times["/bin/true"], at_most=20)
    for kind, section, rules, count in (("path", "sandbox", path_rules, 1000),
                                        ("domain", "sandbox", name_rules, 1000),
                                        ("command", "permissions", command_rules, 1000),
                                        ("syscall", "sandbox", syscall_rules, 200)):
        few, many = side_by_side(machine, {
            f"{size} {kind} rules": build(machine, f"{size}.json", {section: rules(size)})
            for size in (count, 10 * count)}, rounds=9).values()
        figure(f"ten times the {kind} rules", many / few, at_most=12)


if __name__ == "__main__":
    scratch = Machine()
    try:
        main(scratch)
    finally:
        scratch.remove()
