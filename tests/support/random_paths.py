"""Seeded random file rules, paths around them, and the answers that a bundle gives."""

import random
from pathlib import PurePosixPath

from tests.support.harness import BUILD

TMPDIR = "/private/var/folders/ab/T/polrun.1"
MACHINES = [
    {"WORKSPACE": "/Users/me/a", "HOME": "/Users/me"},
    {"WORKSPACE": '/srv/a/p (1) "x".+', "HOME": "/Users/zoë [x]"},
    {"WORKSPACE": "/private/tmp/a/w", "HOME": "/private/tmp/a"},
    {"WORKSPACE": "/Users/me/a/.claude/worktrees/b", "HOME": "/Users/me",
     "NEST": "/Users/me/a/.claude/worktrees"},
]
# Each component of a pattern, with names that it matches or nearly matches.
COMPONENTS = {
    "a": ["a", "A", "ab"], "b": ["b"], "desk": ["desk", "DE\u017f\u212a"], "*": ["a", "x\ny"],
    "*.key": ["a.key", "a.KEY", "akey", "a.key\n"], "v?": ["v1", "v", "v12"],
    "[a-c]x": ["bx", "Bx", "dx"], "[!a.]": ["a", "b", ".", "]"], "\\*": ["*", "a"],
    'q") (x': ['q") (x'], "[x;|$^+": ["[x;|$^+", "x"], "\\\\n": ["\\n", "n"], "é": ["é", "e"],
    "office": ["o\ufb03ce", "o\ufb00ice", "of\ufb01ce", "office"], ".env": [".env"],
    "asst": ["a\u00dft", "as\ufb06", "ast"], "sssst": ["s\u00df\ufb06", "SSSST"],
    ".ssh": [".ssh"], "**": ["a", "a/b", "desk/a"],
}
NOTABLE = [".git/config", ".GIT", ".env", ".env.example", ".env/bin", ".ssh/id", ".nvm/node",
           ".config/gh/hosts.yml", ".config/git/config", ".github/hooks/x", ".github/x", ".zshrc",
           ".claude/settings.json", ".local/state/cmdcheck/x", "Library/Keychains/k", "file"]
LISTS = ("allowWrite", "denyWrite", "allowRead", "denyRead")


def parameters(machine, **more):
    home = machine["HOME"]
    roots = {"CONFIG": f"{home}/.config", "STATE": f"{home}/.local/state", **machine}
    return {**roots, **{f"{name}_DEPTH": str(path.count("/")) for name, path in roots.items()},
            "TEMP": "/private/tmp", "TMPDIR": TMPDIR, **more}


class Drawn:
    """Two layers of random file rules, and paths around what they name."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.roots = parameters(MACHINES[seed % len(MACHINES)])
        self.anchors = {"~": self.roots["HOME"], "$WORKSPACE": self.roots["WORKSPACE"],
                        "$XDG_CONFIG_HOME": self.roots["CONFIG"], "/srv": "/srv",
                        "/Users/me": "/Users/me", "/private/tmp": "/private/tmp"}
        self.patterns = [[anchor] for anchor in dice.sample(list(self.anchors), 3)]
        self.managed, self.user = self.layer(), self.layer()
        self.settings = {key: value for key, value in (
            ("home", "hidden"), ("sharedTemp", False), ("workspace", "read-only"))
            if dice.random() < 0.25}
        self.user["sandbox"]["filesystem"].update(self.settings)
        self.paths = sorted({self.path() for _ in range(150)})

    def pattern(self):
        """Grows from an earlier one, so that rules lie inside each other."""
        parts = self.dice.choice(self.patterns) + self.dice.choices(
            list(COMPONENTS), k=self.dice.choice([0, 1, 1, 1, 2]))
        self.patterns.append(parts)
        return "/".join(parts)

    def layer(self):
        lists = {key: [self.pattern() for _ in range(self.dice.randrange(3))] for key in LISTS}
        final = [f"Read({self.pattern()})"] if self.dice.random() < 0.2 else []
        return {"sandbox": {"filesystem": lists}, "permissions": {"deny": final}}

    def path(self):
        anchor, *parts = self.dice.choice(self.patterns + [[anchor] for anchor in self.anchors])
        names = [self.dice.choice(COMPONENTS[part]) for part in parts]
        names += self.dice.choices(NOTABLE + ["a", "b", "desk"], k=self.dice.choice([0, 1, 1, 2]))
        return str(PurePosixPath(self.anchors[anchor], *names))


def policy_answers(machine, layers, roots, paths):
    """For each path "rw", "r-" or "--", from the functions that the prover and polrun ask."""
    machine.run("polc", "build", "-o", "bundle", *layers, check=True)
    folders = [roots[name] for name in ("WORKSPACE", "HOME", "TEMP", "CONFIG", "STATE")]
    return machine.run(BUILD / "tests/tools/bundle_answers", "bundle", *folders,
                       input="\0".join([*paths, ""]), check=True).stdout.split()
