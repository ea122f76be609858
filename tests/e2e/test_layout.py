"""The direction of includes, as docs/architecture.md gives it."""

import re
import unittest

from tests.support.harness import SOURCE

# What each part may include, besides itself and whatever those parts may.
USES = {
    "base": [],
    "policy/rules": ["base"],
    "policy/layers": ["policy/rules"],
    "policy/foreign": ["policy/layers"],
    "grammar": ["base"],
    "analyzer": ["grammar", "policy/layers"],
    "compiler": ["policy/foreign"],
    "runtime": ["policy/rules"],
    "cmdcheck/session": ["analyzer"],
    "cmdcheck/hosts": ["cmdcheck/session", "policy/foreign"],
    "cmdcheck/library": ["cmdcheck/session"],
    "cmdcheck/cli": ["cmdcheck/hosts", "cmdcheck/library"],
}
EXCEPTIONS = {("policy/rules", "grammar/git_index.h"), ("runtime", "grammar/git_obeyed.h")}
ON_LIBC_ALONE = ("base", "policy/rules", "grammar", "runtime")
LIBRARIES = ("jansson.h", "yaml.h", "seccomp.h")


def part_of(path):
    return next((part for part in USES if path.startswith(part + "/")), None)


def reach(part):
    return {part}.union(*map(reach, USES[part]))


def faults(path, text):
    part = part_of(path)
    if not part:
        return [f"{path} is in no part"]
    return [f"{path} includes {name}"
            for quote, name in re.findall(r'^\s*#\s*include\s*(["<])(.*?)[">]', text, re.MULTILINE)
            if (name in LIBRARIES and part in ON_LIBC_ALONE if quote == "<" else ".." in name or (
                part_of(name) not in reach(part) and (part, name) not in EXCEPTIONS))]


class Layout(unittest.TestCase):
    def test_includes_point_one_way(self):
        files = [file for top in SOURCE.iterdir() if top.name not in ("build", "docs", "tests")
                 for file in top.rglob("*") if file.suffix in (".c", ".h", ".re", ".y")]
        self.assertGreater(len(files), 300)
        self.assertEqual([fault for file in files
                          for fault in faults(str(file.relative_to(SOURCE)), file.read_text())], [])

    def test_a_wrong_include_is_found(self):
        for path, line in [("base/a.c", '"policy/rules/places.h"'),
                           ("analyzer/a.c", '"cmdcheck/session/launch.h"'),
                           ("cmdcheck/cli/a.c", '"runtime/options.h"'),
                           ("runtime/a.c", '"grammar/shell.h"'),
                           ("runtime/a.c", '"runtime/../analyzer/prover/proof.h"'),
                           ("policy/rules/a.c", "<jansson.h>"), ("elsewhere/a.c", "<stdio.h>")]:
            with self.subTest(f"{path}: {line}"):
                self.assertTrue(faults(path, f"#include {line}\n"))
