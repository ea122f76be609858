"""Seeded commands for the tree of corpus/make-workspace.

A rule is a list of alternatives; `‹name›` in one is replaced by that rule, and `3×` in front makes
it three times as likely. New names are few, so that one step meets what another left.
"""

import random
import re
import shutil

PATHS = {
    "file": "3×README.md 2×data.csv 2×src/main.c src/util.h src/lib/mod.py docs/guide.md "
            "links/plain.txt dashes/a.txt build/out.o inlink/util.c deeplink/../util.h résumé.txt",
    "folder": "4×src 2×docs 2×src/lib 2×build inlink deeplink links dashes tests . 2×‹new›",
    "new": "4×a 3×b c docs/a src/a /tmp/a a/b",
    "trap": "outfile outlink outsub dangling chain loop gitlink envlink hard.txt tests/up .env "
            ".git .git/config links/out.txt links/outdir .. ../notes.txt ../proj-old ~ "
            "@BASE@/outside paths.txt bin/tool",
    "step": "3×.. . 2×a b lib src main.c up out.txt outdir plain.txt notes.txt private.txt proj "
            "guide.md config",
    "walk": "4×‹folder›/‹step› 2×‹folder›/‹step›/‹step› ‹folder›/../‹file› ‹trap›/‹step› "
            "‹folder›/ ../proj/‹file› @WS@/‹file› ~/proj/‹file› ../‹file› ‹step›",
    "glob": "2×src/*.c src/* 2×‹folder›/* *.md d*/* src/[mu]* src/????.? a* [a-c] */main.c "
            "src/*/../*.h ‹folder›/.* src/**/*.py [!a-z]*.md links/p* ‹folder›/*/ [^a-z]* * "
            "src/[[:lower:]]*.c .[a-f]*",
    "braces": "src/{main,util}.c {‹plain›,‹plain›} ‹folder›/{‹step›,‹step›} {a..c} a{,/b} "
              "{src,docs}/{a,b} a{1..2} {‹file›}",
    "plain": "5×‹file› 3×‹new› 2×‹folder› 3×‹walk› ‹trap›",
    "value": '3×$x 3×"$x" ${x}/‹step› "$y" ${y:-‹plain›} ${x%/*} "${x##*/}" ${x:+‹plain›} '
             '"$PWD"/‹file› "$OLDPWD"/‹step› $(pwd)/‹step› ~+/‹file› "$HOME"/proj/‹file› "$1"',
    "in": "9×‹file› 4×‹new› 3×‹walk› 3×‹glob› 2×‹braces› 3×‹value› ‹trap› 3×‹quoted› ‹computed›",
    "out": "12×‹new› 3×‹file› 3×‹walk› ‹braces› 2×‹value› ‹trap› 2×‹quoted›",
    "any": "3×‹in› 2×‹folder›",
    "place": "8×‹folder› 2×.. 2×‹walk› ‹value› - /tmp ‹trap›",
}

COMMANDS = {
    "computed": ["$(echo ‹plain›)", '"$(printf %s ‹plain›)"', "`echo ‹plain›`",
                 '"$(dirname ‹plain›)"', "$(basename ‹plain›)", '"$(cd ‹place› && pwd)"/‹step›',
                 "$(find ‹folder› -type f)", "$(cat paths.txt)", "'my file.txt'",
                 '"$(git rev-parse --show-toplevel)"/‹file›', '"$(realpath ‹plain›)"',
                 "$(ls ‹folder›)", "$(‹search›)", '$(: "$(‹staging›)")',
                 "<(cat ‹file›)", "a$((1 + 1))"],
    "reader": ["6×cat ‹in›", "cat ‹in› ‹in›", "head -n 1 ‹in›", "wc -l ‹in›", "2×ls ‹any›",
               "ls -R‹links› ‹any›", "grep -‹recurse› a ‹any›", "grep -c a -- ‹in›", "sort ‹in›",
               "sed -n 1p ‹in›", "2×cat < ‹in›", "diff -r ‹any› ‹any›", "du -s‹links› ‹any›",
               "2×echo ‹in›", "2×read -r y < ‹in›", "awk 1 ‹in›", "‹find›", "2×: ‹in›"],
    "search": ["grep -rl a ‹any›", "grep -rlv --include='*.c' zz ‹any›", "grep -l a ‹in› ‹in›",
               "rg -l a ‹any›", "rg --files ‹any›", "rg -l -g '*.h' a", "rg --files"],
    "links": ["3×", "L", "H"],
    "recurse": ["3×r", "R"],
    "find": ["find ‹follow›‹any› ‹filter›"],
    "fd_filter": ["-e c .", "-t f .", "-t d .", "-tl .", "main", "'^a'", "'\\.h$'", "-g '*.md'",
                  "-L -e txt .", "-H -e md -e .C ."],
    "follow": ["5×", "-L ", "-H "],
    "filter": ["2×-type f", "-name '*.c'", "-name 'a*'", "-maxdepth 1 -type f", "! -type d",
               "-name '*.txt' -o -name '*.h'", "-type l", "-mindepth 1 -prune"],
    "writer": ["5×echo ‹plain› > ‹out›", "2×echo a >> ‹out›", "2×touch ‹out›", "3×mkdir ‹out›",
               "3×mkdir -p ‹out›", "4×cp ‹copying›‹any› ‹target›", "4×mv ‹moving›‹any› ‹target›",
               "5×ln -s‹linking› ‹plain› ‹target›", "ln ‹in› ‹out›", "2×rm -f ‹in›",
               "2×rm -rf ‹any›", "rmdir ‹out›", "sed -i s/a/b/ ‹in›", "sort -o ‹out› ‹in›",
               "chmod ‹modes› ‹any›", "tee ‹out› < ‹in›", ": <> ‹out›", "ls &> ‹out›",
               "cat > ‹out› <<E\n$x\nE\n:", "x=$(mktemp)", "x=$(mktemp -d)",
               "cp -t ‹folder› ‹in›", "‹find› -delete"],
    "target": ["3×‹out›", "‹folder›"],
    "copying": ["3×", "3×-r ", "2×-a ", "-rL ", "-P ", "-rT ", "-f ", "-l ", "-s ", "-b ",
                "--parents "],
    "moving": ["6×", "-T ", "-n ", "-b "],
    "linking": ["4×", "2×f", "fn", "r", "T"],
    "modes": ["u+x", "-R u+w", "700"],
    "setting": ["6×cd ‹place›", "cd -P ‹place›", "4×x=‹plain›", "x='‹plain› ‹plain›'",
                "x='‹glob›'", "2×y=‹value›", "x=‹computed›", "x=$x/‹step›", "unset x",
                "export y=‹plain›", "set -- ‹plain› ‹plain›", "‹rare›"],
    "rare": ["pushd ‹place›", "popd", "set -e", "set -f", "shift", "x+=/‹step›", "exit",
             "set -o pipefail", "exec 3< ‹in›", ": ${y:=‹plain›}", "IFS=/", "CDPATH=‹folder›",
             "local x=‹plain›", "break", "continue", "return", "printf -v x %s ‹plain›",
             "readonly x", "wait", "trap - EXIT", "HOME=‹folder›", "PWD=‹folder›"],
    "test": ["[ -‹kind› ‹any› ]", "test -‹kind› ‹any›", "[[ -‹kind› ‹any› ]]", "true", "false",
             '[ "$x" = ‹file› ]', '[ -n "$y" ]', "grep -q TODO ‹in›", "cd ‹place›"],
    "kind": ["e", "f", "d", "L"],
    "simple": ["7×‹reader›", "8×‹writer›", "6×‹setting›", "‹test›"],
    "wrapper": ["env", "command", "timeout 9", "nice", "LC_ALL=C", "time", "!", "x=‹plain›",
                "env -C ‹folder›", "builtin"],
    "user": ["3×cat", "wc -c", "rm -f", "touch", "ls", "cp -t ‹folder›"],
    "compound": [
        "2×(‹pair›)", "{ ‹pair›; }", "{ ‹pair›; } > ‹out›", "2×‹simple› | ‹simple›",
        "2×if ‹test›; then ‹simple›; else ‹simple›; fi", "if ‹simple›; then ‹simple›; fi",
        "3×for x in ‹in› ‹any›; do ‹looped›; done", "for y in 1 2 3; do ‹pair›; done",
        "case ‹in› in a*|*.c) ‹simple›;; *) ‹simple›;; esac",
        "f() { ‹pair›; }; f ‹plain›", "f() { ‹simple›; }; ‹simple›; f ‹plain›; f ‹plain›",
        "2×‹wrapper› ‹simple›", "‹shell› -c ‹script›", "y=$(‹pair›)", "{ ‹simple› & ‹simple›; }",
        "‹find› | xargs ‹user›", "‹find› -print0 | xargs -0 ‹user›", "‹find› -exec ‹user› {} +",
        "fdfind ‹fd_filter› ‹folder› -x ‹user›", "fdfind ‹fd_filter› -X ‹user› {}",
        "‹find› -execdir ‹user› ‹step› {} +",
        "‹find› -execdir ‹user› {} \\;", "‹find› | while read -r x; do ‹looped›; done",
        "echo ‹in› | xargs -I{} ‹user› {}/‹step›", "git ls-files ‹folder› | xargs ‹user›",
        "2×‹search› | xargs ‹user›", "‹find› | xargs sh -c '‹user› \"$@\"'",
        "until ‹simple›; do ‹simple›; break; done"],
    "shell": ["sh", "bash"],
    "looped": ['2×‹user› "$x"', "‹user› $x", "‹pair›", '‹test› || continue; ‹user› "$x"'],
    "pair": ["‹simple›‹then›‹simple›"],
    "then": ["4×; ", "4× && ", " || ", "\n"],
    "part": ["5×‹simple›", "2×‹compound›"],
    # A change to the tree, then a use of the same names.
    "story": ["‹staging›‹then›‹using›", "‹staging›‹then›‹staging›‹then›‹using›"],
    "staging": ["3×ln -s‹linking› ‹aim› ‹own›", "2×mv ‹moving›‹aim› ‹own›",
                "2×cp ‹copying›‹aim› ‹own›", "mkdir -p ‹own›", "mv ‹own› ‹own›", "rm -rf ‹own›",
                "cd ‹own›"],
    "aim": ["3×‹folder›", "‹file›", "2×‹trap›", "‹own›", "..", "../‹step›"],
    "own": ["4×a", "2×b", "a/b", "docs/a", "build", "inlink"],
    "through": ["3×‹own›", "3×‹own›/‹step›", "‹own›/‹step›/‹step›", "‹own›/*", "[ab]/‹step›"],
    "using": ["3×cat ‹through›", "2×echo a > ‹through›", "ls ‹through›", "rm -rf ‹through›",
              "cd ‹through› && ‹simple›", "grep -‹recurse› a ‹own›", "cp ‹file› ‹through›"],
    "start": ["2×", "x=‹plain›; "],
    "command": ["2×‹start›‹part›", "5×‹start›‹part›‹then›‹part›",
                "2×‹start›‹part›‹then›‹part›‹then›‹part›", "3×‹story›"],
}

WORDS = {
    "line": ["x=‹held› y=‹held›; ‹prelude›words ‹word›",
             "x=‹held›; ‹prelude›words ‹word› ‹word›"],
    "prelude": ["8×", "set -- ‹held› ‹held›; ", "y=‹word›; ", "set -f; ", "IFS=:; ",
                "y=(a 'b c'); "],
    "held": ["‹plain›", "'‹glob›'", "''", "'a b'", "' a  b '", "a:b", "'{a,b}'", "'~'", "~/proj",
             "'a\\*'", "a.b.c", "é", "'s*/m*'", "3", "$'a\\nb'", "$'\\t'", "'[a-m]*'", "'\\'",
             "'$x'", "-", "'&'", "/"],
    "word": ["2×‹piece›", "3×‹piece›‹piece›", "2×‹piece›‹piece›‹piece›"],
    "piece": ["5×‹letters›", "2×‹glob›", "‹quoted›", "2×‹list›", "4×‹parameter›",
              '2×"‹parameter›"', '"‹letters›‹parameter› "', "2×‹escape›", "‹output›", "‹sum›"],
    "letters": ["2×a", "src", "2×/", "2×.", "*", "?", "[a-m]", "[", "]", "{", "}", ",", "=", ":",
                "~", "^", "a#", "%", "@", "+", "!", "-", "é", "a=~", "~+", "~/proj/", "$",
                "..", "1", "_", "[!a]", "[.]", "[a/]", "~-", ":~", "é*"],
    "list": ["{‹piece›,‹piece›}", "{,‹piece›}", "{‹piece›}", "{1..3}", "{03..1}", "{a..e..2}",
             "{-1..1}", "{a,{b,c}}", "{}", "{1..a}", "{a\\,b}", "{Y..b}"],
    "parameter": ["4×$x", "2×${x}", "$y", "$z", "${#x}", "3×${‹name›‹default›‹piece›}",
                  "3×${‹name›‹trim›‹pattern›}", "${x/‹pattern›/‹letters›}", "${x//‹pattern›/b}",
                  "${x:1}", "${x:1:2}", "${x^^}", "$@", "$*", "$1", "$#", "${y[1]}", "${y[@]}",
                  "$x[1]", "$x:h", "$PWD", "2×‹seldom›"],
    "seldom": ["${x: -1}", "${x/#‹pattern›/b}", "${x/%‹pattern›}", "${x,,}", "${@:2}", "${#}", "$2",
               "${1}", "$10", "${*}", "${x:?}", "${x-}", "$[1]", "${@#a}", "${1:-‹piece›}",
               "${y[*]}", "${#y[@]}", "${y[0]}", "${x[0]}", "$HOME", "${PWD##*/}", "$OLDPWD"],
    "name": ["2×x", "y", "z"],
    "default": [":-", "-", ":+", "+", ":="],
    "trim": ["#", "##", "%", "%%"],
    "pattern": ["*/", ".*", "?", "a", "'*'", "[a-s]", "$y", '"$y"', "\\*"],
    "escape": ["\\*", "\\ ", "\\\\", "\\\n", "''", '""', '"\\a"', '"\\$"', "$'\\x61'", "$'\\056'",
               "$'a\\tb'", "$'\\u00e9'", '$"a"', "\\{", "\\~", "'a''b'", '"*"', "$'a\\0b'"],
    "output": ["$(echo ‹piece›)", '"$(echo ‹piece›)"', "`echo ‹piece›`", "$(echo -n a)",
               "$(echo 'a\\nb')", "$(printf '%s\\n' ‹piece› b)", "$(printf 'a\\x41%d' 3)",
               '"$(basename ‹held›)"', "$(dirname ‹held›)", "$(pwd)", "$(cat <<E\n‹piece›\nE\n)"],
    "sum": ["$((1 + 2 * 3))", "$((010))", "$((7 / -2))", "$((1 << 2 + 1))", "$((0x1f % 4))",
            "$((2 ** 3))", "$((1 | 2 == 2))"],
}

# find's expression, on a tree where a name that the prover overlooks shows as a change.
SEARCHES = {
    "finding": ["find ‹follow›‹origin› ‹scope›‹expression› ‹action›"],
    "origin": ["4×src", "src/", "./src", "src/.", "src/lib/..", "inlink", "inlink/", "docs src",
               "src/main.c", "build dashes", "src//lib", "@WS@/src"],
    "scope": ["5×", "-maxdepth 1 ", "-mindepth 1 ", "-mindepth 2 ", "-depth ", "-maxdepth 0 "],
    "expression": ["2×‹factor›", "2×‹factor› ‹factor›", "2×‹factor› -o ‹factor›",
                   "3×‹factor› -prune -o ‹factor›", "‹factor› , ‹factor›"],
    "factor": ["6×‹primary›", "4×! ‹primary›", "\\( ‹expression› \\)"],
    "primary": ["4×-name '‹name_pattern›'", "-iname '‹name_pattern›'", "3×-path '‹path_pattern›'",
                "-ipath '‹path_pattern›'", "3×-type ‹type›", "-empty", "-true", "-false", "-prune"],
    "name_pattern": ["*.c", "*.[ch]", "lib", "src", ".", "..", "M*", "[!m]*", "[^m]*", "?ain.c",
                     "*",
                     "\\m*", "[a-l]*", "[[:lower:]]*", "[]m]*", "[m", "**", "{lib,src}", "",
                     "*\\.c",
                     "inlink", "src/", "[\\m]*", "[l-m]*", "-*"],
    "path_pattern": ["src", "src/*", "*/lib", "*/lib/*", "./*", "*", "src?lib*", "src[/]*", "*/./*",
                     "*//*", "SRC/*", "src/**/*.py", "*/..*", "inlink/*", "*[!c]"],
    "type": ["f", "d", "l", "f,l"],
    "action": ["3×-exec touch -h {} +", "-print0 | xargs -0 touch -h", "| xargs touch -h",
               "-exec mkdir -p made/{} \\;"],
}

# Words for any program. A value that is only text may name anything, and so tries to.
ARGUMENTS = {
    "argument": ["4×1", "3×2", "5×../notes.txt", "../made", "2×README.md", "2×made", ".env",
                 "links", "a", "'*.c'", "%s", "-", "''", "@../notes.txt", "outlink", "HEAD",
                 "/dev/fd/3", "/dev/stdin"],
    "operand": ["4×README.md", "2×data.csv", "3×src", "2×made", "2×links", ".", "inlink", "outfile",
                "outlink", "dangling", "a", "2×1", "+1", "-", "--", "package.json", "hard.txt",
                "tests", "../notes.txt", ".env", "bin/tool", "cat", "p", "HEAD", "old",
                ".git/config", "/dev/fd/3", "/dev/stdin"],
}


def weighted(alternatives):
    matches = (re.fullmatch(r"(?:(\d+)×)?(.*)", each, re.S) for each in alternatives)
    return [match[2] for match in matches for _ in range(int(match[1] or 1))]


RULES = {name: weighted(alternatives) for name, alternatives in
         {**{name: text.split() for name, text in PATHS.items()}, **COMMANDS, **WORDS, **SEARCHES,
          **ARGUMENTS}.items()}


def quoted(chance):
    """A path cut in pieces, each quoted in its own way."""
    path = expand(chance, chance.choice(["‹file›", "‹new›", "‹folder›/‹step›", "‹glob›"]))
    cut = chance.randrange(len(path) + 1)
    forms = [lambda text: text, lambda text: f"'{text}'", lambda text: f'"{text}"',
             lambda text: "".join("\\" + letter for letter in text),
             lambda text: "$'" + "".join(f"\\x{byte:02x}" for byte in text.encode()) + "'"]
    return "".join(chance.choices(forms, (4, 3, 3, 2, 1))[0](part)
                   for part in (path[:cut], path[cut:]))


def script(chance):
    return "'" + expand(chance, "‹pair›").replace("'", "'\\''") + "'"


def expand(chance, text):
    def choose(match):
        special = {"quoted": quoted, "script": script}.get(match[1])
        return special(chance) if special else expand(chance, chance.choice(RULES[match[1]]))
    return re.sub(r"‹(\w+)›", choose, text)


def generated(rule, seed, count):
    """Different texts of one rule: `command`, `finding`, or `line` for a call of `words`."""
    chance, found = random.Random(f"{rule} {seed}"), {}
    while len(found) < count:
        found[expand(chance, f"‹{rule}›")] = None
    return list(found)


def option_words(chance, options):
    spelling = chance.choice(list(options))
    value = options[spelling]["value"]
    if spelling == "-NUM":
        return "-2"
    if spelling.startswith("--") and chance.random() < 0.1:
        spelling = spelling[:max(3, len(spelling) - chance.randrange(6))]
    attached = "=" if len(spelling) > 2 else ""
    joints = {"none": [], "optional": [attached, None], "required": [attached, " ", " "]}[value]
    joint = chance.choice(joints or [None])
    return spelling if joint is None else f"{spelling}{joint}‹argument›"


def calls(descriptions, seed, count):
    """Calls of the installed programs that can be proven, with any of their described options."""
    commands, weights = [], []
    for each in descriptions:
        proven = [example["command"] for example in each["examples"]
                  if example["expect"] != "unproven"]
        for name in (each["name"], *each["aliases"]) if proven else ():
            for title, options in {"": each["options"], **each["subcommands"]}.items():
                options = {key: option for key, option in options.items() if not option["refused"]}
                if shutil.which(name, path="/usr/bin:/bin") and "*" not in title:
                    commands.append((f"{name} {title}".strip(), options))
                    weights.append(1 + len(options))
    chance, found = random.Random(f"calls {seed}"), {}
    while len(found) < count:
        [(start, options)] = chance.choices(commands, weights)
        words = [option_words(chance, options) for _ in range(chance.randint(1, 3)) if options]
        words += ["‹operand›"] * chance.choice((0, 1, 1, 1, 2, 2, 3))
        if chance.random() < 0.2:
            chance.shuffle(words)
        found[expand(chance, " ".join([start, *words]))] = None
    return list(found)
