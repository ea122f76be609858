"""Trusted folders reach each other, and no more than that."""

import shutil
import subprocess

from tests.support.harness import MachineTest
from tests.support.terminal import require_sandbox

NAMES = ["proj", "lib [1]", "ref", "apart", "stranger"]


class TrustedFolders(MachineTest):
    def setUp(self):
        super().setUp()
        require_sandbox(self.machine)
        self.policy("")
        for name in NAMES:
            self.machine.write(f"../{name}/file", "text\n")
        self.trust("proj")
        self.trust("lib [1]")
        self.trust("ref", "--read-only")
        self.trust("apart", "--private")

    def policy(self, more):
        self.machine.write("../.config/cmdcheck/policy.yaml",
                           "{mode: auto, sandbox: {filesystem: {home: hidden, %s}}}" % more)

    def trust(self, name, *flags):
        self.machine.run("cmdcheck", "trust", *flags, self.machine.home / name, check=True)

    def reach(self, start, names=NAMES, *flags):
        """For each folder: r if a script can read its file, and w if it can change it."""
        script = ('for (qw(%s)) { my $f = "$ENV{HOME}/" . tr/_/ /r . "/file"; '
                  'print open(F, $f) ? "r" : "-", open(F, "+<", $f) ? "w " : "- " }'
                  % " ".join(name.replace(" ", "_") for name in names))
        done = self.machine.run("cmdcheck", "run", "--chat", start, *flags, "-c",
                                f"perl -e '{script}'", cwd=self.machine.home / start,
                                stdin=subprocess.DEVNULL)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.strip()

    def test_who_reaches_what(self):
        self.assertEqual([self.reach(name) for name in NAMES],
                         ["rw rw r- -- --", "rw rw r- -- --", "r- r- r- -- --", "-- -- -- rw --",
                          "-- -- -- -- rw"])

    def test_proofs_agree(self):
        answers = self.machine.answers(["cat ~/ref/file", "touch ~/lib\\ \\[1]/new",
                                        "touch ~/ref/new", "cat ~/apart/file"])
        self.assertEqual([each["decision"] for each in answers], ["allow", "allow", "ask", "ask"])

    def test_a_change_of_trust_counts_for_the_next_command(self):
        for flags, reach in (((), "rw"), (("--read-only",), "r-"), (("--private",), "--"),
                             ((), "rw"), (("--revoke",), "--")):
            self.trust("stranger", *flags)
            self.assertEqual(self.reach("proj", ["stranger"]), reach, flags)

    def test_secrets_and_protected_names_stay_closed(self):
        self.machine.write("../stranger/.vscode/file", "")
        self.machine.write("../stranger/.env", "TOKEN=CANARY\n")
        self.trust("stranger")
        self.assertEqual(self.reach("proj", ["stranger/.vscode"]), "r-")
        self.machine.write("show", "cat ~/stranger/file ~/stranger/.env")
        self.assertEqual(self.machine.run("cmdcheck", "run", "-c", "sh show").stdout, "text\n")

    def test_no_protected_name_is_made_at_any_depth(self):
        inner = self.machine.write("../stranger/a/b/file", "").parent
        self.trust("stranger")
        for making in ("mkdir .git", "echo x > .envrc", "mkdir c && echo x > c/.mcp.json",
                       "mkdir -p /tmp/$$/.vscode; mv /tmp/$$ d; rm -r /tmp/$$"):
            self.machine.write("make", f"cd {inner} && touch ran && {making}")
            self.machine.run("cmdcheck", "run", "-c", "sh make")
            (inner / "ran").unlink()
            self.assertFalse({".git", ".envrc", ".mcp.json", ".vscode"}
                             & {path.name for path in inner.rglob("*")}, making)

    def test_no_deletion_there_starts_unasked(self):
        self.trust("stranger")
        self.machine.write("../.config/cmdcheck/policy.yaml",
                           "{mode: auto, commands: {deletes: undoable}}")
        for command in ("rm ~/stranger/file", "mv ~/stranger/file here && rm here",
                        "mv ~/stranger/file /tmp/parked", "mv ~/stranger/file . && rm file",
                        "mv ~/stranger/file /tmp/parked && rm /tmp/parked"):
            self.assertEqual(self.machine.answer(command)["decision"], "ask", command)
        for command in ("mv ~/stranger/file here", "mv ~/stranger/file ~/stranger/new",
                        "mv file here && rm here"):
            self.assertIn(self.machine.answer(command)["decision"], ("allow", "sandbox"), command)

    def test_a_read_only_folder_inside_a_writable_one(self):
        self.machine.write("../stranger/vendor/file", "")
        self.trust("stranger")
        self.trust("stranger/vendor", "--read-only")
        self.assertEqual(self.reach("proj", ["stranger", "stranger/vendor"]), "rw r-")

    def test_denials_and_locks_hold(self):
        self.machine.write("../private/inner/file", "")
        self.trust("private/inner")
        self.policy("denyRead: [~/private]")
        self.assertEqual(self.reach("proj", ["private/inner"]), "--")
        for text, reach in (("locked: [sandbox.filesystem.allowWrite]", "r-"),
                            ("locked: [sandbox.filesystem.allowRead]", "--"),
                            ("sandbox: {filesystem: {workspace: read-only}}", "r-")):
            managed = self.machine.write("../managed.yaml", text)
            self.assertEqual(self.reach("proj", ["lib [1]"], "--managed", managed), reach)

    def test_a_link_in_a_trusted_folders_place_opens_nothing(self):
        self.assertEqual(self.reach("proj", ["lib [1]"]), "rw")
        shutil.rmtree(self.machine.home / "lib [1]")
        (self.machine.home / "lib [1]").symlink_to("stranger")
        self.assertEqual(self.reach("proj", ["lib [1]", "stranger"]), "-- --")
