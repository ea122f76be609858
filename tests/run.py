"""Runs the test files, each in a process of its own, and prints one total.

tests/unit/test_*.c are cmocka programs, and tests/*/test_*.py unittest modules. Started as root,
it runs them as an ordinary user from a copy of the tree; only tests/root stays root.
With --slow it runs tests/*/slow_*.py instead, which have make targets of their own.
"""

import argparse
import concurrent.futures
import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
ORDINARY_USER = "daemon"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
FILE_TIMEOUT = 1200


def run_module(name):
    """Prints TAP, as the cmocka programs do."""
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromName(name).run(result)
    bad = result.failures + result.errors
    for test, trace in bad:
        print(f"not ok - {test}\n{trace}")
    for test, why in result.skipped:
        print(f"ok # SKIP {test}: {why}")
    others = {getattr(test, "test_case", test).id() for test, _ in bad + result.skipped
              if isinstance(test, unittest.TestCase)}
    print("ok\n" * (result.testsRun - len(others)), end="")


def stage(build, folder):
    """Copies what tests need to where an ordinary user can read it."""
    source = folder / "source"
    shutil.copytree(SOURCE, source, symlinks=True, ignore=lambda at, names: (
        {".git", "build"} if Path(at) == SOURCE else {"__pycache__"}))
    for part in ("bin", "lib", "libexec", "tests", "tools"):
        if (build / part).exists():
            shutil.copytree(build / part, folder / "build" / part, symlinks=True)
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
    return source, folder / "build"


def surroundings(test, source, build, scratch, sanitized):
    """The folder, variables and user that a file runs with, as options of subprocess.run()."""
    home = Path(tempfile.mkdtemp(dir=scratch))
    path = SYSTEM_PATH if os.geteuid() == 0 else os.environ["PATH"]
    if os.environ.get("TEST_PROGRAMS"):
        path += ":" + os.environ["TEST_PROGRAMS"]
    environment = {"PATH": path, "HOME": str(home), "LANG": "C.UTF-8", "PYTHONPATH": str(source),
                   "CMOCKA_MESSAGE_OUTPUT": "TAP", "TEST_BUILD": str(build),
                   **{name: os.environ.get(name, "")
                      for name in ("TEST_DATA", "TEST_HOSTS", "TEST_COUNTS")},
                   "TEST_SCRATCH": str(home), "TEST_SANITIZED": "1" if sanitized else ""}
    identity = {}
    if os.geteuid() == 0 and test.parts[1] != "root":
        user = pwd.getpwnam(ORDINARY_USER)
        os.chown(home, user.pw_uid, user.pw_gid)
        identity = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
    return {"cwd": source, "env": environment, "stdin": subprocess.DEVNULL, **identity}


def run_benchmarks(benchmarks, source, build, scratch):
    """One at a time. A missed target is shown; only a benchmark that breaks is a failure."""
    lines, broken = [], 0
    for file in benchmarks:
        print(f"== {file}", flush=True)
        command = [sys.executable, "-B", "-m", ".".join(file.with_suffix("").parts)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True,
                              **surroundings(file, source, build, scratch, False)) as process:
            for line in process.stdout:
                print(line, end="", flush=True)
                lines.append(line)
        broken += process.returncode != 0
    met, missed, skipped = (sum(line.startswith(word) for line in lines)
                            for word in ("met ", "MISSED ", "skipped "))
    print(f"{met} met, {missed} missed, {skipped} skipped, {broken} broke")
    return 1 if broken or not benchmarks else 0


def run_file(test, source, build, scratch, sanitized):
    if test.suffix == ".c":
        command = [build / test.with_suffix("")]
    else:
        module = ".".join(test.with_suffix("").parts)
        command = [sys.executable, "-B", source / "tests/run.py", "--module", module]
    options = surroundings(test, source, build, scratch, sanitized)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            status = subprocess.run(command, timeout=FILE_TIMEOUT, stdout=log, stderr=log,
                                    start_new_session=True, **options).returncode
        except subprocess.TimeoutExpired:
            status = "a time-out"
        log.seek(0)
        return report(test, status, log.read())


def report(test, status, output):
    results = re.findall(r"^(?:not )?ok\b.*", output, re.MULTILINE)
    skips = [line for line in results if "# SKIP" in line]
    failed = sum(line.startswith("not") and line not in skips for line in results)
    passed = len(results) - failed - len(skips)
    if not failed and (status != 0 or not results):
        failed = 1
        output += f"ended with {status} after {len(results)} tests\n"
    lines = [f"{'FAIL' if failed else 'ok  '} {test} ({passed})"]
    lines += ["     skipped" + line.partition("# SKIP")[2] for line in skips]
    if failed:
        lines += [line for line in output.splitlines() if not line.startswith("ok")]
    print("\n".join(lines), flush=True)
    return passed, failed, len(skips)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=SOURCE / "build")
    parser.add_argument("--sanitized", action="store_true")
    parser.add_argument("--bench", action="store_true", help="run tests/bench/bench_*.py instead")
    parser.add_argument("--slow", action="store_true", help="run tests/*/slow_*.py instead")
    parser.add_argument("--module", help=argparse.SUPPRESS)
    parser.add_argument("only", nargs="*")
    options = parser.parse_args()
    if options.module:
        return run_module(options.module)
    # nohup and & start us with these ignored, and the programs under test would inherit that.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)

    found = [*SOURCE.glob("tests/unit/test_*.c"), *SOURCE.glob("tests/*/test_*.py")]
    if options.bench:
        found = SOURCE.glob("tests/bench/bench_*.py")
    if options.slow:
        found = SOURCE.glob("tests/*/slow_*.py")
    tests = [test for test in sorted(path.relative_to(SOURCE) for path in found)
             if not options.only or any(word in str(test) for word in options.only)]
    # Not under /tmp, which policies treat as scratch space that anything may write.
    scratch = Path(tempfile.mkdtemp(prefix="cmdcheck-test.", dir="/var/tmp")).resolve()
    try:
        source, build = stage(options.build.resolve(), scratch)
        if options.bench:
            return run_benchmarks(tests, source, build, scratch)
        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
            counts = list(pool.map(
                lambda test: run_file(test, source, build, scratch, options.sanitized), tests))
    finally:
        subprocess.run(["chmod", "-Rf", "u+rwX", scratch])
        shutil.rmtree(scratch, ignore_errors=True)
    passed, failed, skipped = (sum(count[i] for count in counts) for i in range(3))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not counts else 0


if __name__ == "__main__":
    sys.exit(main())
