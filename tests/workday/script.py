"""Reads a chat's script. docs/workday.md describes the format."""

import re
from dataclasses import dataclass, field

AGENT, BACKGROUND, PERSON = "$", "&", "%"


@dataclass
class Step:
    who: str
    command: str
    line: int
    status: int = 0  # what it ends with natively
    says: list = field(default_factory=list)  # patterns that its native output must hold
    varies: list = field(default_factory=list)  # patterns of output that no two runs share
    until: str = ""  # the person's check that the step has taken effect


@dataclass
class Script:
    text: str
    steps: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    needs: list = field(default_factory=list)  # (name, a command that succeeds if it is there)
    variables: dict = field(default_factory=dict)
    varies: list = field(default_factory=list)  # globs of files whose content isn't compared
    ignores: list = field(default_factory=list)  # globs of files whose very names vary


def read_setting(script, name, value):
    if name == "@needs":
        script.needs += [(word, f"test -e {word} || command -v {word}") for word in value.split()]
    elif name == "@checks":
        script.needs.append(tuple(value.split(": ", 1)))
    elif name == "@export":
        script.variables.update([value.split("=", 1)])
    elif name in ("@varies", "@ignores"):
        getattr(script, name[1:]).extend(value.split())
    else:
        raise ValueError(f"unknown setting {name}")


def read_remark(step, name, value):
    if name == "status":
        step.status = int(value)
    elif name == "until":
        step.until = value
    elif name in ("says", "varies"):
        getattr(step, name).append(re.compile(value, re.MULTILINE))
    else:
        raise ValueError(f"unknown remark {name}")


def read_line(script, number, line):
    mark, _, rest = line.partition(" ")
    if mark in (AGENT, BACKGROUND, PERSON):
        script.steps.append(Step(mark, rest, number))
    elif mark.startswith("@"):
        read_setting(script, mark, rest)
    elif mark == ">" and script.steps:
        script.steps[-1].command += "\n" + rest
    elif line.startswith("  ") and script.steps:
        read_remark(script.steps[-1], *line.strip().split(" ", 1))
    elif line and mark != "#":
        raise ValueError("neither a step, a remark nor a setting")


def read(path):
    head, *files = re.split(r"^-- (\S+) --\n", path.read_text(), flags=re.MULTILINE)
    script = Script(head, files=dict(zip(files[::2], files[1::2])))
    for number, line in enumerate(head.splitlines(), 1):
        try:
            read_line(script, number, line)
        except (ValueError, TypeError, re.error) as error:
            raise ValueError(f"{path}:{number}: {error}") from None
    return script
