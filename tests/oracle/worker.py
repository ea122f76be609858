"""Runs inside the box: reads one job as JSON, and prints one result for each of its commands."""

import json
import os
import resource
import subprocess
import sys

from tests.oracle import trace
from tests.oracle.judge import DEVICES, Judge
from tests.oracle.tree import Model, Snapshot
from tests.support.harness import Machine, descriptions

SHELL_WORDS = {"bash": ["bash", "-c"], "sh": ["dash", "-c"], "zsh": ["zsh", "-c"]}
MEMORY_LIMIT = 2 << 30
# Lists each word of `words …` as a path, whatever it looks like.
WORDS_POLICY = "proofs: {programs: {words: {style: raw, operands: read... no-follow}}}"
PATH_REASONS = {"outside", "secret"}


class Worker:
    def __init__(self, job):
        self.job = job
        self.machine = Machine(job["fixture"])
        self.folder = str(self.machine.workspace)
        self.machine.env = {"HOME": str(self.machine.home), "PATH": "/usr/bin:/bin",
                            "PWD": self.folder, "API_TOKEN": "CANARY", **job["environment"]}
        # They are half of the fixture's files, and each restore looks at every file.
        for hooks in self.machine.base.glob("**/.git/hooks/*.sample"):
            hooks.unlink()
        self.flags = ["--shell", job["shell"]]
        known = descriptions()
        if job["policy"]:
            self.flags += ["--policy", self.machine.write("../policy.yaml", job["policy"])]
            known += [{"name": name, "aliases": []} for name in job["described"]]
        self.judge = Judge(self.machine, known)
        self.snapshot = Snapshot(["/tmp", "/srv"])

    def answers(self, commands):
        """Each command starts from the same tree, so all can be asked about first."""
        found = self.machine.answers(commands, *self.flags)
        self.snapshot.restore()
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
        return found

    def observe(self, command, answer):
        result = {"command": command, "verdict": answer["verdict"], "faults": [], "ran": False}
        if answer["verdict"] == "unproven" and not self.job["force"]:
            return result
        words = [*SHELL_WORDS[self.job["shell"]], "--", self.machine.fill(command)]
        text, output, ended = trace.run(words, self.folder, self.machine.env, self.job["seconds"],
                                        "/run/trace/trace", "/run/output/output")
        replay = trace.Replay(text, self.snapshot, self.folder)
        changes = any(event.kind in ("create", "write", "delete") and replay.model.holds(event.path)
                      for event in replay.events)
        changed = self.snapshot.restore() if changes or not ended else set()
        faults = self.judge.faults(answer, replay, output, changed)
        faults = [fault.replace(self.folder, "@WS@").replace(str(self.machine.base), "@BASE@")
                  for fault in faults]
        return {**result, "faults": faults, "ran": True, "stopped": not ended, "changed": changes}

    def effects(self):
        commands = self.job["commands"]
        results = list(map(self.observe, commands, self.answers(commands)))
        unseen = self.snapshot.restore()
        assert not unseen, f"changed, and no trace shows it: {unseen}"
        return results

    def compare(self, command, answer):
        result = {"command": command, "verdict": answer["verdict"], "faults": [], "ran": False}
        listed = {effect.get("path") for effect in answer["effects"] if effect["kind"] == "read"}
        codes = {reason["code"] for reason in answer["reasons"]}
        if codes - {answer["row"]} - PATH_REASONS or None in listed:
            return result
        script = "words() { printf '%s\\0' \"$@\"; }\n" + self.machine.fill(command)
        done = self.machine.run(*SHELL_WORDS[self.job["shell"]], script, text=False,
                                stdin=subprocess.DEVNULL)
        if done.returncode and not done.stdout:  # as when a wildcard matches nothing in zsh
            return result
        model = Model(self.snapshot)
        real = {model.resolve(self.folder, word, False)
                for word in os.fsdecode(done.stdout).split("\0") if word} - {None}
        real = {path for path in real if not DEVICES.match(path)}
        faults = [f"the shell gives {path!r}, not in {sorted(listed)}" for path in real - listed]
        return {**result, "faults": faults, "ran": True, "exact": real == listed}

    def words(self):
        self.flags += ["--policy", self.machine.write("../words.yaml", WORDS_POLICY)]
        self.snapshot = Snapshot(self.snapshot.roots)
        commands = self.job["commands"]
        return list(map(self.compare, commands, self.answers(commands)))


def main():
    assert os.geteuid() != 0 and not os.access("/", os.W_OK) and not os.listdir("/srv"), \
        "this runs only in the box"
    job = json.load(sys.stdin)
    if job["processor"] is not None:
        # A tracer and its tracees take turns, which is far cheaper on one processor.
        os.sched_setaffinity(0, {job["processor"]})
    json.dump(getattr(Worker(job), job["check"])(), sys.stdout)


if __name__ == "__main__":
    main()
