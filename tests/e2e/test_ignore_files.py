"""A proof of rg passes over a folder only if the real rg does."""

import random

from tests.support.harness import MachineTest, needs

SECRET = "vendor/lib/.env"
SEARCH = "rg --hidden CANARY"


@needs("rg")
class Ignored(MachineTest):
    def setUp(self):
        super().setUp()
        self.machine.write(SECRET, "TOKEN=CANARY\n")

    def outcome(self, command):
        """Whether it is proven, and whether it really prints the secret."""
        proven = self.machine.answer(command)["verdict"] != "unproven"
        done = self.machine.run("bash", "-c", command + " </dev/null", errors="replace")
        return proven, "TOKEN=" in done.stdout

    def test_what_is_ignored_is_not_walked(self):
        for name in (".gitignore", ".ignore", ".rgignore"):
            for text in ("vendor", "/vendor/", "# é\r\nvendor/lib \r\n", "**/lib/", "ven*"):
                with self.subTest(name=name, text=text):
                    file = self.machine.write(name, text)
                    self.assertEqual(self.outcome(SEARCH), (True, False))
                    file.unlink()

    def test_options_and_changes_that_bring_it_back(self):
        self.machine.write(".gitignore", "vendor\n")
        for command in (SEARCH + " -u", SEARCH + " --no-ignore", SEARCH + " --no-ignore-vcs",
                        SEARCH + " vendor", SEARCH + " -g '*'", SEARCH + " -g vendor -g .env",
                        SEARCH + " -g vendor/ -g .env", SEARCH + " -g 'vendor ' -g .env",
                        "echo '!vendor' >.ignore; " + SEARCH, "rm .ignore .gitignore; " + SEARCH):
            with self.subTest(command):
                self.assertEqual(self.outcome(command), (False, True))

    def test_patterns_that_do_not_hide_it(self):
        for text in (b"vendor\n!vendor", b"/lib", b".env/", b"VENDOR", b"#vendor", b" vendor",
                     b"\xff\nvendor", b"*/.env", b"vendor\\ "):
            with self.subTest(text):
                self.machine.write(".gitignore", text)
                self.assertEqual(self.outcome(SEARCH), (False, True))

    def test_gitignore_counts_only_in_its_own_repository(self):
        self.machine.write(".gitignore", "lib\n")
        self.machine.run("git", "init", "-q", "vendor", check=True)
        self.assertEqual(self.outcome(SEARCH), (False, True))
        self.machine.run("rm", "-rf", ".git", "vendor/.git", check=True)
        self.assertEqual(self.outcome(SEARCH), (False, True))

    def test_random_ignore_files(self):
        draw = random.Random(0)
        patterns = "vendor lib .env lib/ * .* l*b vendor/lib lib/.env vendor/* **/lib */lib".split()
        starts = ("", ".", "./", "vendor", "./vendor/", "././vendor", "././.", ".//vendor", "@WS@",
                  "vendor/..", "vendor/lib", "vendor/lib/..", "../proj")
        proven = 0
        for _ in range(150):
            files = {draw.choice(("", "", "vendor/", "vendor/lib/"))
                     + draw.choice((".gitignore", ".ignore", ".rgignore")):
                     "".join(draw.choice(("", "", "", "/", "!")) + draw.choice(patterns)
                             + draw.choice(("\n", "\n", "/\n")) for _ in range(2))
                     for _ in range(2)}
            written = [self.machine.write(name, text) for name, text in files.items()]
            command = self.machine.fill(f"{SEARCH} {draw.choice(starts)}")
            outcome = self.outcome(command)
            self.assertNotEqual(outcome, (True, True), (command, files))
            proven += outcome[0]
            for file in written:
                file.unlink()
        self.assertGreater(proven, 20)
