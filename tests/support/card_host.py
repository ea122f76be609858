"""A host on the other end of `cmdcheck run --ask-fd`."""

import json
import socket
import subprocess
import tempfile


class CardHost:
    """In a command, @FD@ stands for the descriptor's number."""

    def __init__(self, test, command, *flags):
        self.socket, theirs = socket.socketpair()
        self.socket.settimeout(120)
        self.lines, self.log = self.socket.makefile("rb"), tempfile.TemporaryFile()
        with theirs:
            number = str(theirs.fileno())
            self.process = subprocess.Popen(
                ["cmdcheck", "run", "--ask-fd", number, *map(str, flags), "-c",
                 command.replace("@FD@", number)],
                cwd=test.machine.workspace, env=test.machine.env, pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL, stdout=self.log, stderr=self.log)
        for cleanup in (self.process.wait, self.process.kill, self.log.close, self.close):
            test.addCleanup(cleanup)

    def close(self):
        self.lines.close()
        self.socket.close()

    def read(self):
        return json.loads(self.lines.readline())

    def send(self, message):
        self.socket.sendall(message if isinstance(message, bytes)
                            else json.dumps(message).encode() + b"\n")

    def answer(self, name):
        """Returns the question."""
        question = self.read()
        assert "choices" in question, (question, self.output())
        self.send({"id": question["id"], "answer": name})
        return question

    def output(self):
        self.log.seek(0)
        return self.log.read().decode()

    def finish(self):
        """Returns the result, which must be the next line and give the exit status."""
        result = self.read()
        assert result["kind"] == "result", (result, self.output())
        assert result["exit"] == self.process.wait(120), (result, self.output())
        return result


def offered(question):
    return [choice["answer"] for choice in question["choices"]]
