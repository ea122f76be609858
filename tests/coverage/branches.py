"""Branch coverage by gcov, without optimisation. The build's own generators count as users too.

Of generated scanners and parsers, only the actions written in .re and .y files are counted.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.run import ORDINARY_USER, SOURCE

TARGET = 90

# For each file, whether each branch was taken, by its line and its place on the line.
Branches = dict[str, dict[tuple[int, int], bool]]


def run_tests(make: str, build: Path, only: str) -> int:
    command = [make, "--no-print-directory", f"BUILD={build}", "COVERAGE=1", "CFLAGS=-O0",
               "LDFLAGS=--coverage", f"ONLY={only}"]
    subprocess.run([*command, "all"], check=True, close_fds=False)
    # Programs add to these files whichever user runs them.
    for notes in build.rglob("*.gcno"):
        notes.with_suffix(".gcda").touch()
        if os.geteuid() == 0:
            shutil.chown(notes.with_suffix(".gcda"), ORDINARY_USER)
    subprocess.run(["chmod", "-R", "a+rX", build], check=True)
    return subprocess.run([*command, "test"], close_fds=False,
                          env={**os.environ, "TEST_COUNTS": str(build / "obj")}).returncode


def read_counts(build: Path) -> Branches:
    for counts in build.rglob("*.gcda"):
        if not counts.stat().st_size:
            counts.unlink()
    listing = subprocess.run(["gcov", "--branch-probabilities", "--json-format", "--stdout",
                              *build.rglob("*.gcno")], capture_output=True, check=True).stdout
    files: Branches = defaultdict(lambda: defaultdict(bool))
    for unit in listing.splitlines():
        for file in json.loads(unit)["files"]:
            for line in file["lines"]:
                for place, branch in enumerate(line["branches"]):
                    name = os.path.normpath(file["file"])
                    files[name][line["line_number"], place] |= branch["count"] > 0
    return files


def figure(name: str, taken: list[bool]) -> str:
    return f"{name:<44}{sum(taken):>6} of {len(taken):<6}{100 * sum(taken) / len(taken):6.1f}%"


def report(files: Branches, parts: list[str], details: Path) -> bool:
    met, lines = True, []
    for part in parts:
        own = {name: files[name] for name in sorted(files) if name.startswith(f"{part}/")}
        taken = [each for branches in own.values() for each in branches.values()]
        enough = 100 * sum(taken) >= TARGET * len(taken)
        met &= enough
        print(f"{figure(part, taken)}  at least {TARGET}%: {'met' if enough else 'MISSED'}")
        for name, branches in own.items():
            source = (SOURCE / name).read_text().split("\n")
            lines.append(figure(name, list(branches.values())))
            lines += [f"    {name}:{number}: {source[number - 1].strip()}" for number in
                      sorted({number for (number, _), each in branches.items() if not each})]
    details.write_text("\n".join(lines) + "\n")
    print(f"Each file, and the lines with a missed branch: {details}")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--make", default="make")
    parser.add_argument("--only", default="")
    parser.add_argument("--details", type=Path, required=True)
    parser.add_argument("parts", nargs="+")
    options = parser.parse_args()
    # The counts' paths are compiled in, and the checkout may be closed to the ordinary user.
    with tempfile.TemporaryDirectory(prefix="cmdcheck-coverage.", dir="/var/tmp") as build:
        status = run_tests(options.make, Path(build), options.only)
        met = report(read_counts(Path(build)), options.parts, options.details)
    return 0 if status == 0 and (met or options.only) else 1


if __name__ == "__main__":
    sys.exit(main())
