"""The workday's comparison notices each kind of difference. These chats are made to differ."""

import os
import tempfile
import unittest
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from tests.support.harness import BUILD, SOURCE
from tests.workday import main, script
from tests.workday.compare import Outcome, Result

# `confined` tells the two plays apart.
CHAT = """\
$ echo same | tee same.txt
$ ./confined && echo inside || echo outside
$ ! ./confined
$ ./confined || touch made.txt
$ ./confined && echo a > text.txt || echo b > text.txt
$ touch mode.txt; ./confined || chmod +x mode.txt
$ ./confined && rm tracked.txt; true
$ ./confined || echo x > /tmp/note.txt
$ ./confined || git add mode.txt
% ls made.txt
$ cat text.txt | wc -c
$ ./swallow
$ ./export
$ echo x > ~/elsewhere/asked.txt
$ ./confined && ./export-too && echo inside; true
$ no-such-tool
$ echo nothing
  says something
-- tracked.txt --
-- confined --
#!/bin/sh
! test -w ~/.gitconfig
-- swallow --
#!/bin/sh
touch ~/elsewhere/lost.txt 2>/dev/null
true
-- export --
#!/bin/sh
echo x > ~/results/out.txt
-- export-too --
#!/bin/sh
echo x > ~/other/out.txt
-- ~/elsewhere/README --
-- ~/results/README --
-- ~/other/README --
"""


class Comparison(unittest.TestCase):
    def play(self, text):
        scratch = Path(tempfile.mkdtemp(dir=os.environ["TEST_SCRATCH"]))
        (scratch / "made-up.chat").write_text(text)
        return main.play_both(scratch / "made-up.chat", SOURCE, BUILD, scratch / "none", scratch)

    def test_each_kind_of_difference_is_seen_at_its_own_step(self):
        results = self.play(CHAT)
        self.assertEqual([each.outcome for each in results],
                         [Outcome.NATIVE, *[Outcome.SILENT] * 9, Outcome.NATIVE, Outcome.SILENT,
                          Outcome.HINTED, Outcome.ASKED, Outcome.MISLED, *[Outcome.BROKEN] * 2],
                         "\n".join(map(str, results)))

    def test_a_missing_tool_skips_the_chat(self):
        with self.assertRaisesRegex(unittest.SkipTest, "no-such-tool|namespace"):
            self.play("@needs sh no-such-tool\n$ true\n")

    def failures(self, **counts):
        step = script.Step(script.AGENT, "true", 1)
        results = [Result(step, Outcome[name], name != "ASKED", [])
                   for name, count in counts.items() for _ in range(count)]
        with redirect_stdout(StringIO()):
            return main.summarize(results, 0, True)

    def test_the_day_fails_on_one_silent_difference_or_too_many_hints(self):
        self.assertEqual(self.failures(NATIVE=196, HINTED=4, ASKED=50), 0)
        self.assertEqual(self.failures(NATIVE=195, HINTED=5, ASKED=50), 1)
        self.assertEqual(self.failures(NATIVE=999, SILENT=1), 1)
        self.assertEqual(self.failures(NATIVE=199), 1)

    def test_every_chat_can_be_read(self):
        steps = [step for path in SOURCE.glob("tests/workday/chats/*.chat")
                 for step in script.read(path).steps if step.who != script.PERSON]
        self.assertGreaterEqual(len(steps), main.FEWEST_COMMANDS)
