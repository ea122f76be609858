"""What starting a command costs: against bubblewrap, and 1,000 times over."""

import json
import shlex
import shutil
from pathlib import Path

from tests.support import bubblewrap
from tests.support.bench import Command, figure, side_by_side, skip
from tests.support.harness import Machine
from tests.support.hosts import ask_hook, request
from tests.support.walls import leftovers

TRUE = ["polrun", "--", "/bin/true"]
LAUNCHES = 1000
# A command, the flags that give polrun the same walls, and the target in a running chat.
AGENT_COMMANDS = {"proven": ("ls .", ["--read-only", "--no-sockets"], 0.75),
                  "unproven": ("./program", [], 0.9)}


def polrun_alone(machine):
    times = side_by_side(machine, {"/bin/true": ["/bin/true"], "polrun": TRUE,
                                   "bubblewrap": bubblewrap.same_walls(machine) + ["/bin/true"]},
                         rounds=1000)
    figure("start-up, bubblewrap / polrun", times["bubblewrap"] / times["polrun"], at_least=1.6)


def hook_and_wrapper(machine, command):
    """The two processes that a host starts for a command. Each is timed by itself."""
    project = str(machine.workspace)
    env = {"CLAUDE_PROJECT_DIR": project}
    event = machine.write(machine.base / "event.json",
                          json.dumps(request("claude", command, project, project)))

    def remove_unused_tickets():
        for ticket in machine.home.glob(".local/state/cmdcheck/tickets/*"):
            ticket.unlink()

    def get_ticket():
        reply = ask_hook(machine, "claude", command, env=env)
        assert reply.decision == "allow", reply
        wrapper.words = shlex.split(reply.command)

    wrapper = Command([], prepare=get_ticket)
    return {"hook": Command(["cmdcheck", "hook", "claude"], env=env, stdin=event,
                            prepare=remove_unused_tickets), "wrapper": wrapper}


def agent_commands(machine, lifetime):
    policy = machine.write("../.config/cmdcheck/policy.yaml",
                           f"mode: auto\nsandbox: {{lifetime: {lifetime}}}\n")
    machine.run("polc", "build", check=True)
    shutil.copy("/bin/true", machine.workspace / "program")
    for kind, (command, flags, target) in AGENT_COMMANDS.items():
        assert (machine.answer(command)["verdict"] == "unproven") == (kind == "unproven")
        peer = bubblewrap.same_walls(machine, *flags) + ["bash", "-c", command]
        times = side_by_side(machine, {**hook_and_wrapper(machine, command), "bubblewrap": peer},
                             rounds=300)
        figure(f"hook and wrapper / bubblewrap alone, {kind}, lifetime: {lifetime}",
               (times["hook"] + times["wrapper"]) / times["bubblewrap"],
               at_most=target if lifetime == "chat" else None)
    machine.run("cmdcheck", "rules", "end-chat", "--chat", "chat", check=True)
    policy.unlink()
    machine.run("polc", "build", check=True)


def many_launches(machine):
    def holdings():
        return {*Path("/proc/self/mountinfo").read_text().splitlines(), *machine.base.rglob("*"),
                *Path("/tmp").glob("polrun*"), *Path("/dev/shm").iterdir(), *leftovers(machine)}

    command = ["polrun", "-c", 'echo x > "$TMPDIR/file"; echo x > /dev/shm/file; sleep 600 &']
    machine.run(*command, check=True)
    before = holdings()
    done = sum(machine.run(*command).returncode == 0 for _ in range(LAUNCHES))
    figure("launches that succeeded", done, at_least=LAUNCHES)
    figure("processes, mounts and files leaked", len(holdings() - before), at_most=0)


def main():
    machine = Machine()
    bubblewrap.furnish(machine)
    if shutil.which("bwrap"):
        polrun_alone(machine)
        agent_commands(machine, "command")
        agent_commands(machine, "chat")
    else:
        skip("start-up against bubblewrap", "not installed")
    many_launches(machine)
    machine.remove()


if __name__ == "__main__":
    main()
