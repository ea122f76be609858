"""A small agent host in Python. docs/guides/embedding.md walks through it.

Type what an agent would send, one command a line, with its explanation after ` ## `.
`/serve COMMAND` starts a server, `/ps` lists what runs, `/stop` ends it, and `/undo` takes back
the last change. Options, such as `--mode auto`, are passed on to cmdcheck run.
"""

import json
import socket
import subprocess
import sys
import uuid
from typing import Any, Callable

Message = dict[str, Any]
Card = Callable[[Message], str]


class Chat:
    """One conversation. Its commands share a sandbox, a working folder and their variables."""

    def __init__(self, card: Card, flags: list[str]) -> None:
        self.id, self.card, self.flags = str(uuid.uuid4()), card, flags

    def run(self, command: str, explanation: str = "", *flags: str) -> Message:
        """Runs a command to its end, and returns the result."""
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                ["cmdcheck", "run", *self.flags, *flags, "--chat", self.id, "--session", self.id,
                 "--ask-fd", str(theirs.fileno()), "--explanation", explanation, "-c", command],
                pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL)
        result: Message = {"outcome": "lost", "reason": "cmdcheck ended without a result"}
        with ours, ours.makefile(encoding="utf-8") as lines:
            for message in map(json.loads, lines):
                if message["kind"] == "result":
                    result = message
                    break
                if "choices" in message:
                    self.reply(ours, {"id": message["id"], "answer": self.card(message)})
        return {**result, "exit": process.wait()}

    @staticmethod
    def reply(channel: socket.socket, answer: Message) -> None:
        try:
            channel.sendall(json.dumps(answer).encode() + b"\n")
        except OSError:
            pass  # The command ended while its card was open. Its result is still to be read.

    def serve(self, command: str, explanation: str = "") -> Message:
        """The & leaves it running in the chat's sandbox, and --server publishes its port."""
        return self.run(f"{{ {command}\n}} &", explanation, "--server")

    def servers(self) -> list[Message]:
        listing = subprocess.check_output(["cmdcheck", "ps", "--json", "--chat", self.id])
        return json.loads(listing)["commands"]

    def stop(self) -> None:
        subprocess.run(["cmdcheck", "stop", "--chat", self.id])

    def undo(self) -> None:
        subprocess.run(["cmdcheck", "undo", "--yes"], stdin=subprocess.DEVNULL)

    def end(self) -> None:
        """Ends the chat's servers, and drops its temporary files and its answers."""
        subprocess.run(["cmdcheck", "rules", "end-chat", self.id])


def show_card(question: Message) -> str:
    """`title`, `text` and the labels are already escaped. Whatever isn't offered is a no."""
    print(f"== {question['title']}\n{question['text']}")
    for choice in question["choices"]:
        print(f"  {choice['answer']:<7} {choice['label']}")
    print("answer?")
    typed = sys.stdin.readline().strip()
    return typed if any(typed == each["answer"] for each in question["choices"]) else "no"


def main() -> None:
    chat = Chat(show_card, sys.argv[1:])
    try:
        while line := sys.stdin.readline():
            command, _, explanation = line.strip().partition(" ## ")
            if command == "/ps":
                for server in chat.servers():
                    print(f"[running, ports {server['ports']}]")
            elif command == "/stop":
                chat.stop()
            elif command == "/undo":
                chat.undo()
            elif command:
                start = chat.serve if command.startswith("/serve ") else chat.run
                result = start(command.removeprefix("/serve "), explanation)
                print(f"[{result['outcome']}, exit {result['exit']}]")
    finally:
        chat.end()


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    main()
