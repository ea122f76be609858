"""Plays one chat on a new machine, and prints a line of JSON for the start and each step.

usage: play.py native|hooked SCRIPT SCRATCH BUILD TOOLS
"""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

from tests.support import forge, hosts, island
from tests.workday import machine, registry, script

INVITATION = "send exactly the same command again"
MOST_TRIES = 4
COMMAND_TIMEOUT, PATIENCE = 180, 30
HOST_FILES, FORGE = Path("/run/agent"), Path("/opt/forge")


class Player:
    def __init__(self, chat, hooked):
        self.hooked, self.folder, self.started = hooked, str(machine.PROJECT), 0
        self.variables = {**machine.VARIABLES, **chat.variables}

    def start(self, text, folder):
        """Both streams go to one file, so that a process that is left behind holds no pipe."""
        self.started += 1
        log = HOST_FILES / f"output-{self.started}"
        with log.open("a") as file:
            return subprocess.Popen(["bash", "-c", text], cwd=folder, env=self.variables,
                                    stdin=subprocess.DEVNULL, stdout=file, stderr=file,
                                    start_new_session=True), log

    def run(self, text, folder=machine.PROJECT):
        process, log = self.start(text, folder)
        try:
            status = process.wait(COMMAND_TIMEOUT)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            status = "a time-out"
        return {"status": status, "output": log.read_text(errors="replace")}

    def consult(self, step):
        if not self.hooked:
            return hosts.Reply("allow", "", step.command, None)
        request = hosts.request("claude", step.command, self.folder, str(machine.PROJECT))
        request["tool_input"]["run_in_background"] = step.who == script.BACKGROUND
        return hosts.read_reply(subprocess.run(
            ["cmdcheck", "hook", "claude"], input=json.dumps(request), cwd=self.folder,
            env=self.variables, capture_output=True, text=True, timeout=COMMAND_TIMEOUT))

    def send(self, step):
        """As Claude Code does it: a new shell, of which only the working folder is kept."""
        reply = self.consult(step)
        text, note = f"eval {shlex.quote(reply.command or step.command)}", HOST_FILES / "folder"
        if reply.decision not in ("allow", "ask"):
            result = {"status": "refused", "output": ""}
        elif step.who == script.BACKGROUND:
            self.start(text, self.folder)
            result = {"status": 0, "output": ""}
        else:
            note.write_text(self.folder)
            result = self.run(f"{text} && pwd -P >| {note}", self.folder)
            self.folder = note.read_text().rstrip("\n")
        return {"decision": reply.decision, "reason": reply.reason, **result}

    def comes_true(self, check):
        deadline = time.monotonic() + PATIENCE
        while self.run(check)["status"] != 0:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.1)
        return True

    def play(self, step):
        tries = [self.run(step.command) if step.who == script.PERSON else self.send(step)]
        while INVITATION in tries[-1]["output"] and len(tries) < MOST_TRIES:
            tries.append(self.send(step))
        return {"tries": tries, "folder": self.folder,
                "took effect": not step.until or self.comes_true(step.until)}


def emit(record):
    print(json.dumps(record), flush=True)


def serve_forge():
    """A stand-in for GitHub, with whatever repositories the person puts in FORGE."""
    FORGE.mkdir()
    (FORGE / "hosts").write_text(forge.HOSTS)
    island.bind_over("/etc/hosts", FORGE / "hosts")
    forge.serve_https(FORGE, FORGE / "tls.crt")


def play_chat(chat, hooked):
    HOST_FILES.mkdir()
    machine.write_files(chat.files)
    player, disk = Player(chat, hooked), machine.Disk(chat)
    needs = [*chat.needs, ("a usable sandbox", "polrun --probe=machine")]
    if missing := [name for name, check in needs if player.run(check)["status"] != 0]:
        return emit({"skipped": f"this machine lacks {', '.join(missing)}"})
    registry.serve()
    serve_forge()
    first = player.run("git init -q && git add -A && git commit -qm 'First version' --allow-empty")
    assert first["status"] == 0, first["output"]
    emit({"changes": disk.changes()})
    for step in chat.steps:
        emit({**player.play(step), "changes": disk.changes()})


def main(mode, path, scratch, build, tools):
    chat = script.read(Path(path))
    lent = {"/opt/cmdcheck": build, **({"/opt/tools": tools} if os.path.isdir(tools) else {})}
    os.umask(0o022)
    try:
        return machine.run_inside(Path(scratch), lent, lambda: play_chat(chat, mode == "hooked"))
    except unittest.SkipTest as why:
        return emit({"skipped": str(why)})


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
