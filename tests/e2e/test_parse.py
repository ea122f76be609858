"""cmdcheck parse: its output, and its agreement with real shells on generated text."""

import json
import random

from tests.support.harness import MachineTest, needs

SHAPES = [
    "C ; C", "C && C", "C || C", "C | C", "C & C", "C \n C", "( C )", "{ C ; }", "a $( C )",
    "if C ; then C ; elif C ; then C ; else C ; fi", "while C ; do C ; done >f", "a <( C )",
    "for i in a b ; do C ; done", "for i do C ; done", "case a in b | c ) C ;; ( d ) esac",
    "f ( ) { C ; }", "function f { C ; }", "a \"$( C )\"", "for ((;;)) ; do C ; done",
]
LEAVES = ["a", "a b", "x=1 a", "x=( a b )", "a 2>&1", "a <<< b", "(( 1 ))", "a ${x:-b}", "a if"]
WORD_PIECES = [
    "a", "b", " ", "'", "'", '"', '"', "\\", "\\\n", "\n", "$", "$x", "${x}", "${u-", "${u:-",
    "${x:+", "}", "}", "#", "$'", "\\t", "\\x41", "\\'", '\\"', "\\\\", "=", "''", '""', "-",
]
BODY_PIECES = ["E", "E", "\n", "\n", "\nE\n", "\t", "\\", "\\\n", "$x", "'", '"', " ", "a", "\\$"]
BODY_OPENINGS = ["<<E", "<<-E", "<<'E'", "<<-\\E", '<<""E']


def script(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES).split(" ")
    return [token for each in rng.choice(SHAPES).split(" ")
            for token in (script(rng, rng.randrange(depth)) if each == "C" else [each])]


def damaged_script(rng):
    tokens = script(rng, 2)
    if rng.random() < 0.6:
        at = rng.randrange(len(tokens))
        tokens[at:at + rng.randrange(2)] = rng.choice([[], [rng.choice(script(rng, 1))]])
    return " ".join(tokens)


def value(word):
    """What a word gives when x is X and u is unset; LookupError if that takes more than a tree."""
    text = ""
    for part in word.get("parts", []):
        if part["kind"] == "text":
            text += part["text"]
        elif (part["name"], part.get("form")) in (("u", "default"), ("x", "alternative")):
            text += value(part["first"])
        else:
            text += {("x", None): "X"}[part["name"], part.get("form")]
    return text


class Output(MachineTest):
    def test_tree(self):
        done = self.machine.run("cmdcheck", "parse", "-f", "-", input="ls 'a b' 2>f")
        tree = json.loads(done.stdout)["tree"]
        self.assertEqual((done.returncode, tree["kind"], tree["span"]), (0, "simple", [0, 12]))
        self.assertEqual(tree["words"][1]["parts"],
                         [{"kind": "text", "span": [3, 8], "quoting": "single", "text": "a b"}])
        self.assertEqual(tree["redirects"][0]["descriptor"], 2)

    def test_each_optional_part_is_printed(self):
        for command, keys in (("a[1]=${b[2]/c/d}", ["assignments", "subscript", "second"]),
                              ("[[ a = b && ! -n c ]]", ["condition", "left", "right", "second"])):
            text = self.machine.run("cmdcheck", "parse", "-c", command).stdout
            self.assertTrue(json.loads(text)["ok"])
            self.assertEqual([key for key in keys if f'"{key}"' not in text], [])

    def test_error_has_line_column_and_caret(self):
        done = self.machine.run("cmdcheck", "parse", "-c", "ls\né | fi")
        answer = json.loads(done.stdout)
        error = answer["error"]
        self.assertEqual((done.returncode, answer["ok"], error["line"], error["column"]),
                         (1, False, 2, 5))
        self.assertEqual(error["caret"], "  é | fi\n      ^~\n")
        self.assertIn(error["caret"], done.stderr)

    def test_batch_goes_on_after_a_bad_line(self):
        lines = ['{"command": "(", "id": 7}', "nonsense", json.dumps({"command": "$(" * 100000}),
                 '{"command": ""}']
        done = self.machine.run("cmdcheck", "parse", "--batch", input="\n".join(lines))
        answers = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual([each.get("error", {}).get("code") for each in answers],
                         ["syntax", "input", "limit", None])
        self.assertEqual((done.returncode, answers[0]["id"], answers[3]["tree"]), (0, 7, None))


class RealShells(MachineTest):
    def test_verdicts_agree_with_bash(self):
        if self.machine.run("bash", "-n", "-c", "a $(fi)").returncode == 0:
            self.skipTest("bash before 5.2 doesn't check the inside of substitutions")
        rng = random.Random(1)
        scripts = [damaged_script(rng) for _ in range(600)]
        answers = self.machine.answers(scripts, "parse")
        self.assertTrue(150 < sum(answer["ok"] for answer in answers) < 450)
        for text, answer in zip(scripts, answers):
            if "doubtful" not in answer:
                accepted = self.machine.run("bash", "-n", input=text).returncode == 0
                self.assertEqual(answer["ok"], accepted, text)

    def compare_values(self, shell, note):
        """Whatever the tree calls one command with known text must give that text in the shell."""
        rng = random.Random(2)
        texts = ["v=" + "".join(rng.choices(WORD_PIECES, k=rng.randrange(1, 8)))
                 for _ in range(4000)]
        texts += [f"cat {rng.choice(BODY_OPENINGS)}\n{''.join(rng.choices(BODY_PIECES, k=6))}\nE"
                  for _ in range(300)]
        cases = []
        for text, answer in zip(texts, self.machine.answers(texts, "parse")):
            if not answer["ok"] or "doubtful" in answer or note in answer:
                continue
            tree = answer["tree"]
            try:
                if text.startswith("cat"):
                    cases.append((text, value(tree["redirects"][0]["target"])))
                elif "words" not in tree:
                    cases.append((text, value(tree["assignments"][0]["value"])))
            except LookupError:
                continue
        self.assertGreater(len(cases), 500)
        loop = 'x=X; for each; do v=; eval "$each"; printf "%s\\0" "$v"; done'
        done = self.machine.run(shell, "-c", loop, shell, *(text for text, _ in cases))
        for (text, expected), found in zip(cases, done.stdout.split("\0")):
            self.assertEqual(found, expected, repr(text))
        self.assertEqual((done.stdout.count("\0"), done.stderr), (len(cases), ""))

    def test_values_agree_with_bash(self):
        self.compare_values("bash", "doubtful")

    @needs("dash")
    def test_values_agree_with_dash(self):
        self.compare_values("dash", "notPosix")

    @needs("zsh")
    def test_values_agree_with_zsh(self):
        self.compare_values("zsh", "notZsh")
