"""An evaluator for macOS sandbox profiles, from what projects that ship profiles report.

It shares nothing with the compiler, and refuses whatever it doesn't know. It is a model: agreeing
with it shows that a profile says what the policy says, not that macOS reads it this way.
"""

import re
from dataclasses import dataclass

# An operation that no rule decides falls back to its parent, and in the end to `default`.
PARENTS = {
    **dict.fromkeys(["file-read-data", "file-read-metadata"], "file-read*"),
    **dict.fromkeys(["file-write-data", "file-write-create", "file-write-unlink",
                     "file-write-mode"], "file-write*"),
    **dict.fromkeys(["file-read*", "file-write*", "file-ioctl", "file-link", "file-clone"],
                    "file*"),
    "network-bind": "network-inbound",
    **dict.fromkeys("""file* network-inbound network-outbound process-exec process-fork
        process-info* signal ipc-posix-sem ipc-posix-shm pseudo-tty sysctl-read sysctl-write
        mach-lookup system-socket system-fcntl nvram* appleevent-send lsopen ipc-sysv-sem
        ipc-sysv-shm mach-priv-task-port iokit-open user-preference-read user-preference-write
        distributed-notification-post""".split(), "default"),
    "default": None,
}
ALLOWED_UNTIL_NAMED = {"process-info*", "file-link", "file-clone", "nvram*", "system-fcntl"}
ATTRIBUTES = {"global-name", "sysctl-name", "target", "extension", "vnode-type", "socket-domain",
              "fcntl-command", "local-name", "preference-domain", "iokit-registry-entry-class"}
WORDS = {"same-sandbox", "DIRECTORY", "REGULAR-FILE", "AF_UNIX", "AF_SYSTEM", "AF_ROUTE", "ip",
         "unix-socket"}
LITERAL_LIMIT = 1025
TOKEN = re.compile(r'\s+|;[^\n]*|([()]|"(?:[^"\\]|\\.)*"|[^\s()";]+)|(.)', re.DOTALL)


class Symbol(str):
    pass


def require(condition, problem):
    if not condition:
        raise ValueError(problem)


def read_string(token):
    """Its bytes, one character each."""
    def unescaped(match):
        text = match[1]
        require(text in '\\"' or len(text) == 3, f"an escape that may be dropped, in {token}")
        return chr(int(text[1:], 16)) if len(text) == 3 else text

    require(len(token) <= LITERAL_LIMIT, "a string is too long")
    return re.sub(r"\\(x[0-9a-f]{2}|.)", unescaped, token[1:-1], flags=re.DOTALL)


def read(text):
    require(text.isascii(), "the profile isn't ASCII")
    stack = [[]]
    for token, stray in TOKEN.findall(text):
        require(not stray, "a string is never closed")
        if token == "(":
            stack.append([])
        elif token == ")":
            require(len(stack) > 1, "a ) closes nothing")
            stack[-2].append(stack.pop())
        elif token:
            stack[-1].append(read_string(token) if token[0] == '"' else
                             int(token) if token.isdigit() else Symbol(token))
    require(len(stack) == 1, "a ( is never closed")
    return stack[0]


@dataclass
class Rule:
    allows: bool
    filters: list


class Profile:
    """`unit` is what a regex counts, since that isn't known: "latin-1" for bytes, or "utf-8"."""

    def __init__(self, text, parameters, unit="latin-1"):
        self.parameters = {name: value.encode().decode("latin-1")
                           for name, value in parameters.items()}
        self.unit = unit
        self.names = {word: word for word in WORDS}
        self.rules = {operation: [] for operation in PARENTS}
        version, *forms = read(text)
        require(version == ["version", 1], "the version is missing")
        for form in forms:
            self.evaluate(form)

    @classmethod
    def from_copy(cls, path):
        """What the stand-in for Seatbelt has written down."""
        text, *rest = path.read_text().split("\0")
        return cls(text, dict(zip(rest[::2], rest[1::2])))

    def allows(self, operation, path=None, **query):
        """A query's other keys are filters' names, with _ for -, and local or remote."""
        query["path"] = path and path.encode().decode(self.unit)
        while True:
            rules = self.rules[operation][::-1]
            for rule in rules:
                if any(matches(query) for matches in rule.filters):
                    return rule.allows
            for rule in rules:
                if not rule.filters:
                    return rule.allows
            if operation in ALLOWED_UNTIL_NAMED or operation == "default":
                return True
            operation = PARENTS[operation]

    def evaluate(self, form):
        if isinstance(form, Symbol):
            return self.names[form]
        if not isinstance(form, list):
            return form
        head, *rest = form
        if head == "if":
            branch = rest[1:2] if self.evaluate(rest[0]) is not False else rest[2:]
            return self.evaluate(*branch) if branch else None
        if head == "define":
            self.names[rest[0]] = self.evaluate(*rest[1:])
            return None
        if head in ("allow", "deny"):
            operations = [item for item in rest if isinstance(item, Symbol) and item in PARENTS]
            filters = [self.evaluate(item) for item in rest[len(operations):]]
            require(operations and all(map(callable, filters)), f"a malformed rule: {form}")
            for operation in operations:
                self.rules[operation].append(Rule(head == "allow", filters))
            return None
        values = [self.evaluate(item) for item in rest]
        functions = {
            "begin": lambda *_: None,
            "param": lambda name: self.parameters.get(name, False),
            "not": lambda value: value is False,
            "or": lambda first, second: second if first is False else first,
            "equal?": lambda left, right: left == right,
            ">": lambda left, right: left > right,
            "+": lambda left, right: left + right,
            "string->number": lambda text: int(text.strip()),
            "string-append": lambda *texts: "".join(texts),
            "regex-quote": lambda text: re.sub(r"[][\\^$.|?*+(){}]", r"\\\g<0>", text),
        }
        return functions[head](*values) if head in functions else self.make_filter(head, values)

    def make_filter(self, kind, values):
        require(values, f"an empty {kind}")
        if kind.startswith("require-"):
            require(all(map(callable, values)), f"{kind} of something that is no filter")
            combine = {"require-all": all, "require-any": any,
                       "require-not": lambda answers: not next(answers)}[kind]
            return lambda query: combine(matches(query) for matches in values)
        if kind in ATTRIBUTES:
            return lambda query: query.get(kind.replace("-", "_")) in values
        if kind == "sysctl-name-prefix":
            return lambda query: query.get("sysctl_name", "").startswith(*values)
        if kind in ("local", "remote"):
            return self.address_filter(kind, *values)
        matches = self.path_matcher(kind, *values)
        return lambda query: query["path"] is not None and matches(query["path"])

    def address_filter(self, end, family, address):
        if family == "unix-socket":
            return lambda query: query.get(end) == family and address(query)
        require(re.fullmatch(r"(localhost|\*):(\d+|\*)", address), f"a bad address: {address}")
        host, port = address.split(":")
        return lambda query: (isinstance(query.get(end), tuple) and host in ("*", query[end][0])
                              and port in ("*", str(query[end][1])))

    def path_matcher(self, kind, text):
        text = text.encode("latin-1").decode(self.unit)
        if kind == "regex":
            require(text.startswith("^"), f"a regex without an anchor: {text}")
            # Python's $ would also match before a final newline.
            return re.compile(re.sub(r"(\\.|\[\^?[^]]+\])|\$", lambda match: match[1] or r"\Z",
                                     text, flags=re.DOTALL)).match
        require(text == "/" or re.fullmatch(r"(/[^/]+)+", text), f"not a clean path: {text}")
        return {"literal": lambda path: path == text,
                "subpath": lambda path: f"{path}/".startswith(f"{text.rstrip('/')}/")}[kind]
