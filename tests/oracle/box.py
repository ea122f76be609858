"""Starts a worker in a throw-away machine: no network, the host's software read-only, no HOME."""

import functools
import json
import os
import shutil
import subprocess
import sys

from tests.support.harness import BUILD, COUNTS, SOURCE

HOST = ["/usr", "/etc", "/opt", "/sys", "/bin", "/sbin", "/lib", "/lib64", sys.base_prefix]
MEGABYTES = {"/tmp": 64, "/srv": 64, "/run/trace": 256, "/run/output": 16}
DEFAULTS = {"check": "effects", "shell": "bash", "fixture": True, "force": False, "seconds": 20,
            "environment": {"LC_CTYPE": "C.UTF-8"}, "policy": "", "described": [],
            "processor": None}


def bubblewrap():
    words = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--clearenv",
             "--dev", "/dev", "--proc", "/proc"]
    for path, size in MEGABYTES.items():
        words += ["--size", str(size << 20), "--tmpfs", path]
    for path in map(str, (*HOST, SOURCE, BUILD)):
        words += ["--symlink", os.readlink(path), path] if os.path.islink(path) else [
            "--ro-bind-try", path, path]
    if COUNTS:
        words += ["--bind", COUNTS, COUNTS]
    for name, value in {"PATH": "/usr/bin:/bin", "PYTHONPATH": SOURCE, "PYTHONUTF8": 1,
                        "TEST_BUILD": BUILD, "TEST_SCRATCH": "/srv"}.items():
        words += ["--setenv", name, str(value)]
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]


@functools.cache
def obstacle():
    """Why the oracle can't run here, or None."""
    missing = [name for name in ("bwrap", "strace", "dash", "zsh") if not shutil.which(name)]
    if missing:
        return f"not installed: {', '.join(missing)}"
    done = subprocess.run([*bubblewrap(), "strace", "-qq", "-o", "/dev/null", "true"],
                          capture_output=True, text=True)
    return done.stderr.strip() if done.returncode else None


def examine(commands, **options):
    """One result for each command: its verdict, whether it ran, and its faults.

    With `force`, unproven commands run too, and are judged as if they were confined.
    """
    job = {**DEFAULTS, **options, "commands": list(commands)}
    done = subprocess.run([*bubblewrap(), sys.executable, "-B", "-m", "tests.oracle.worker"],
                          input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True)
    return [{**result, "shell": job["shell"]} for result in json.loads(done.stdout)]


def complaints(results):
    return [f"{result['shell']}, {result['verdict']}: {result['command']!r}"
            + "".join(f"\n    {fault}" for fault in result["faults"][:3])
            for result in results if result["faults"]]
