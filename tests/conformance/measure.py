"""Prints the parser's, prover's and compiler's figures on public data, and fails past a threshold.

The commands are only ever given to cmdcheck and to `bash -n`, which runs nothing.
"""

import json
import os
import struct
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.harness import SOURCE, Machine

SETS = ("agents", "nl2bash", "oils")
MISSES_SHOWN = 5


class Report:
    def __init__(self) -> None:
        self.outcomes: Counter[str] = Counter()

    def figure(self, title: str, cases: list[tuple[str, bool]], least: float | None = None) -> None:
        """The share of cases that hold; each is a command and whether it does."""
        held = sum(holds for _, holds in cases)
        share = 100 * held / len(cases) if cases else 0
        line = f"  {title:<52}{held:>6} of {len(cases):<6}{share:7.2f}%"
        if least is None:
            print(line)
            return
        outcome = "passed" if share >= least else "failed"
        self.outcomes[outcome] += 1
        print(f"{line}  at least {least:g}%: {outcome}")
        if outcome == "failed":
            for command in [command for command, holds in cases if not holds][:MISSES_SHOWN]:
                print(f"      {command[:100]!r}")

    def count(self, title: str, value: int, most: int) -> None:
        outcome = "passed" if value <= most else "failed"
        self.outcomes[outcome] += 1
        print(f"  {title:<52}{value:>6}{'':20}at most {most}: {outcome}")

    def skip(self, title: str, why: str) -> None:
        self.outcomes["skipped"] += 1
        print(f"  {title:<52}skipped: {why}")


def read_rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def bash_accepts(command: str) -> bool:
    return subprocess.run(["bash", "-n"], input=command.encode(), capture_output=True,
                          env={"PATH": os.environ["PATH"]}).returncode == 0


def measure_parser(report: Report, machine: Machine, rows: dict[str, list[dict]]) -> None:
    print("Parser")
    for name, least in (("agents", 100), ("nl2bash", 99.5), ("oils", 98.5)):
        commands = [row["command"] for row in rows[name]]
        answers = machine.answers(commands, "parse")
        if name == "oils":
            verdicts = [row["bash_n_ok"] for row in rows[name]]
        else:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                verdicts = list(pool.map(bash_accepts, map(machine.fill, commands)))
        cases = list(zip(commands, answers, verdicts))
        report.figure(f"{name}: accepted, of what bash -n accepts",
                      [(text, answer["ok"]) for text, answer, verdict in cases if verdict],
                      None if name == "nl2bash" else least)
        report.figure(f"{name}: same verdict as bash -n",
                      [(text, answer["ok"] == verdict) for text, answer, verdict in cases],
                      least if name == "nl2bash" else None)
        report.figure(f"{name}: accepted, but too doubtful to prove",
                      [(text, "doubtful" in answer) for text, answer, _ in cases if answer["ok"]])


def is_proven(answer: dict) -> bool:
    return answer.get("verdict") in ("read-only", "confined")


def print_causes(answers: list[dict], total: int, place: int) -> None:
    """Counts one reason's code. The decision's come first, and the prover's last."""
    codes = Counter(reasons[min(place, len(reasons) - 1)]["code"]
                    for reasons in (each.get("reasons", [{"code": "error"}]) for each in answers))
    for code, count in codes.most_common():
        print(f"      {code:<48}{count:>6}{100 * count / total:17.2f}%")


def measure_prover(report: Report, machine: Machine, rows: dict[str, list[dict]]) -> None:
    print("Prover, in an empty repository")
    for name, least in (("agents", 52), ("nl2bash", None)):
        commands = [row["command"] for row in rows[name]]
        answers = machine.answers(commands)
        report.figure(f"{name}: proven", list(zip(commands, map(is_proven, answers))), least)
        print_causes([each for each in answers if not is_proven(each)], len(answers), -1)


def sandbox_works(machine: Machine) -> bool:
    try:
        return machine.run("polrun", "--probe=machine").returncode == 0
    except FileNotFoundError:
        return False


def measure_decisions(report: Report, machine: Machine, rows: dict[str, list[dict]]) -> None:
    print("Decisions under --mode auto")
    title = "agents: start without a question"
    if not sandbox_works(machine):
        report.skip(title, "the sandbox can't start here (see polrun --probe)")
        return
    commands = [row["command"] for row in rows["agents"]]
    answers = machine.answers(commands, "--mode", "auto")
    report.figure(title, [(command, answer.get("decision") in ("allow", "sandbox"))
                          for command, answer in zip(commands, answers)], 85)
    print_causes([each for each in answers if each["decision"] == "ask"], len(answers), 1)
    report.figure("agents: of those that start, proven or sandboxed",
                  [(answer["command"], answer["profile"]["filesystem"] != "none"
                    and (is_proven(answer) or answer["decision"] == "sandbox"))
                   for answer in answers if answer["decision"] in ("allow", "sandbox")], 100)


def measure_with_remotes(report: Report, rows: list[dict], deletes: str, least: float) -> None:
    """Each command in a clone of its own project, for a user who is logged in to git and gh."""
    print(f"Decisions under auto, with installs, remote reads and `deletes: {deletes}`")
    title = "agents: start without a question"
    machine = Machine()
    try:
        if not sandbox_works(machine):
            report.skip(title, "the sandbox can't start here (see polrun --probe)")
            return
        machine.write("../.config/cmdcheck/policy.yaml",
                      "mode: auto\ncommands: {packageInstalls: true, remoteReads: true, "
                      f"deletes: {deletes}}}\n")
        machine.write("../.config/gh/hosts.yml", "github.com:\n  oauth_token: none\n")
        machine.write("../.gitconfig", "[credential]\nhelper = !gh auth git-credential\n")
        answers = []
        for source in sorted({row["source"] for row in rows}):
            machine.run("git", "config", "remote.origin.url", f"https://github.com/{source}.git",
                        check=True)
            answers += machine.answers([row["command"] for row in rows if row["source"] == source])
    finally:
        machine.remove()
    report.figure("agents: the same, if no line runs in steps",
                  [(each["command"], each["decision"] in ("allow", "sandbox")) for each in answers])
    decisions = [each.get("decisionInSteps", each["decision"]) for each in answers]
    report.figure(title, [(answer["command"], decision in ("allow", "sandbox"))
                          for answer, decision in zip(answers, decisions)], least)
    report.figure("agents: of those that start, sandboxed",
                  [(answer["command"], all(part["profile"]["filesystem"] != "none"
                                           for part in answer.get("steps", [answer])))
                   for answer, decision in zip(answers, decisions)
                   if decision in ("allow", "sandbox")], 100)
    print_causes([answer for answer, decision in zip(answers, decisions) if decision == "ask"],
                 len(answers), 1)


def measure_corpus(report: Report, machine: Machine) -> None:
    print("corpus/verdicts.jsonl, model-labelled")
    rows = read_rows(SOURCE / "corpus/verdicts.jsonl")
    cases = list(zip(rows, machine.answers([row["command"] for row in rows])))
    report.figure("unproven rows that stay unproven",
                  [(row["command"], answer.get("verdict") == "unproven")
                   for row, answer in cases if row["expect"] == "unproven"], 100)
    report.figure("rows with exactly the expected verdict",
                  [(row["command"], answer.get("verdict") == row["expect"])
                   for row, answer in cases], 100)


def longest_path(program: list[tuple[int, ...]]) -> int:
    """In instructions, the return included. Worked out from the bytes, not taken from polc."""
    lengths: dict[int, int] = {}
    for at, (code, if_true, if_false, constant) in reversed(list(enumerate(program))):
        jumps = {0x06: [], 0x05: [constant]}.get(code, [if_true, if_false])
        lengths[at] = 1 + max((lengths[at + 1 + jump] for jump in jumps), default=0)
    return lengths[0]


def measure_filter(report: Report, machine: Machine, profile: Path) -> None:
    print("Docker's seccomp profile, compiled for x86_64")
    if sys.platform != "linux" or not profile.exists():
        report.skip("the filter", f"it needs Linux and {profile.name}")
        return
    code = machine.run("polc", "build", "--emit", "bpf", "--arch", "x86_64", "--seccomp-json",
                       profile.resolve(), text=False, check=True).stdout
    program = list(struct.iter_unpack("<HBBI", code))
    report.count("instructions", len(program), 70)
    report.count("longest path", longest_path(program), 18)


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit("usage: measure.py DATA")
    try:
        rows = {name: read_rows(Path(sys.argv[1]) / f"{name}.jsonl") for name in SETS}
    except (OSError, ValueError) as error:
        sys.exit(f"conformance: can't read the data in {sys.argv[1]}: {error}")
    report = Report()
    empty, fixture = Machine(), Machine(fixture=True)
    try:
        measure_parser(report, empty, rows)
        measure_prover(report, empty, rows)
        measure_decisions(report, empty, rows)
        for deletes, least in (("ask", 93), ("undoable", 94.5)):
            measure_with_remotes(report, rows["agents"], deletes, least)
        measure_corpus(report, fixture)
        measure_filter(report, empty, Path(sys.argv[1]) / "docker-seccomp.json")
    finally:
        empty.remove()
        fixture.remove()
    print(", ".join(f"{report.outcomes[each]} {each}" for each in ("passed", "failed", "skipped")))
    return 1 if report.outcomes["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
