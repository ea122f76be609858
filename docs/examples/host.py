"""A host in Python: keeps one `cmdcheck --batch` running, and asks it about each argument."""

import json
import subprocess
import sys


class Checker:
    def __init__(self, *flags: str) -> None:
        self.process = subprocess.Popen(["cmdcheck", *flags, "--batch"], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, encoding="utf-8")

    def check(self, command: str) -> dict:
        """Raises if cmdcheck has gone: no answer is never an approval."""
        print(json.dumps({"command": command}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def close(self) -> None:
        self.process.communicate()


checker = Checker("--mode", "smart")
for argument in sys.argv[1:]:
    print(f"{checker.check(argument)['decision']}: {argument}")
checker.close()
