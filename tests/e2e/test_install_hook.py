"""cmdcheck install and doctor."""

import json
import shutil

from tests.support.harness import BIN, MachineTest
from tests.support.hosts import request

FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json",
         "gemini": ".gemini/settings.json", "cursor": ".cursor/hooks.json",
         "copilot": ".copilot/hooks/cmdcheck.json",
         "opencode": ".config/opencode/plugins/cmdcheck.js"}
MINE = {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit && cmdcheck hook x"}]}
SETTINGS = json.dumps({"theme": "café", "scale": 0.1, "hooks": {"PreToolUse": [MINE], "Stop": []},
                       "permissions": {"allow": ["Bash(ls)"]}})


class InstallTest(MachineTest):
    def install(self, *words, status=0, **options):
        done = self.machine.run("cmdcheck", "install", *words, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def settings(self, host, text):
        return self.machine.write(self.machine.home / FILES[host], text)

    def host_files(self):
        return {path: path.read_bytes() for path in self.machine.home.glob(".*/**/*")
                if path.is_file() and ".local" not in path.relative_to(self.machine.home).parts}

    def doctor(self):
        done = self.machine.run("cmdcheck", "doctor", "--json")
        report = json.loads(done.stdout)
        self.assertEqual(done.returncode, 0 if report["ok"] else 1)
        return report, {hook["host"]: hook for hook in report["hooks"]}

    def test_a_fresh_home_is_left_as_it_was(self):
        for host, name in FILES.items():
            with self.subTest(host):
                self.assertIn("the hook answers", self.install(host))
                self.assertIn(f"hook {host}", (self.machine.home / name).read_text())
                self.assertTrue(self.doctor()[1][host]["answers"])
                first = self.host_files()
                self.assertIn("nothing to change", self.install(host))
                self.assertEqual(self.host_files(), first)
                self.install(host, "--undo")
                self.assertEqual(self.host_files(), {})
                self.assertIn("nothing to change", self.install(host, "--undo"))
        self.assertEqual(self.machine.run("cmdcheck", "log").stdout, "")

    def test_a_plugin_of_someone_elses_is_left_alone(self):
        path = self.settings("opencode", "export const Mine = async () => ({})\n")
        for flags in ([], ["--undo"]):
            self.assertIn("not a plugin that cmdcheck wrote",
                          self.install("opencode", *flags, status=65))
        self.assertIn("Mine", path.read_text())

    def test_doctor_notices_a_plugin_that_is_changed_or_not_loaded(self):
        path = self.settings("opencode", self.install("opencode", "--print").replace("\n", "\r\n"))
        self.assertTrue(self.doctor()[0]["ok"])
        pure = self.machine.run("cmdcheck", "doctor", env={"OPENCODE_PURE": "1"})
        self.assertEqual((pure.returncode, "OPENCODE_PURE" in pure.stdout), (1, True))
        path.write_text(path.read_text() + "// more\n")
        self.assertIn("cmdcheck install opencode", self.doctor()[1]["opencode"]["problem"])
        self.install("opencode")
        self.assertTrue(self.doctor()[0]["ok"])

    def test_file_tools_are_offered_added_and_taken_out(self):
        for host, name in FILES.items():
            path = self.machine.home / name
            if host == "cursor":
                self.assertIn("aren't known", self.install(host, "--file-tools", status=65))
                continue
            self.assertIn("--file-tools", self.install(host))
            plain = path.read_text()
            self.assertNotIn("--file-tools", self.install(host, "--file-tools"))
            self.assertIn(f"hook {host} --file-tools ||", path.read_text())
            self.assertTrue(self.doctor()[1][host]["answers"])
            self.install(host)
            self.assertEqual(path.read_text(), plain)

    def test_the_rest_is_kept_and_comes_back_byte_for_byte(self):
        for text in (SETTINGS, "\ufeff" + SETTINGS, "", "{}", '{"hooks": {}}'):
            path = self.settings("claude", text)
            path.chmod(0o600)
            self.install("claude")
            self.install("claude", "--mode", "auto")
            merged = json.loads(path.read_text())
            ours = merged["hooks"]["PreToolUse"].pop()
            self.assertIn("hook claude --mode auto ||", ours["hooks"][0]["command"])
            if "theme" in text:
                ending, = merged["hooks"].pop("SessionEnd")
                self.assertEqual(ending["hooks"][0]["command"], ours["hooks"][0]["command"])
                rules = merged["permissions"]["allow"]
                self.assertRegex(rules[1], r"/tickets start \*\)$")
                del rules[1:5]
                self.assertEqual(merged, json.loads(SETTINGS))
                self.assertIn('"scale": 0.1,', path.read_text())
            self.install("claude", "--undo")
            self.assertEqual((path.read_text(), path.stat().st_mode & 0o777), (text, 0o600))

    def test_undo_keeps_later_changes_and_the_files_style(self):
        def styled(value):
            return (json.dumps(value, indent="\t") + "\n").replace("\n", "\r\n").encode()

        path = self.settings("claude", styled({"a": [1]}))
        self.install("claude")
        self.assertEqual(path.read_bytes(), styled(json.loads(path.read_text())))
        path.write_bytes(styled({**json.loads(path.read_text()), "b": 2}))
        self.install("claude", "--undo")
        self.assertEqual(path.read_bytes(), styled({"a": [1], "b": 2}))

    def test_what_it_cannot_parse_is_left_alone(self):
        for text in ('{"a": 1,}', '{ // mine\n}', "[]", '{"hooks": []}',
                     '{"hooks": {"BeforeTool": 1}}', "{}".encode("utf-16")):
            self.settings("gemini", text)
            before = self.host_files()
            self.assertIn("settings.json", self.install("gemini", status=65))
            self.assertEqual(self.host_files(), before)
        self.assertIn("BeforeTool", json.loads(self.install("gemini", "--print"))["hooks"])

    def test_a_hook_that_was_merged_by_hand_gets_its_rules(self):
        text = "// mine\n" + self.install("gemini", "--print")
        path = self.settings("gemini", text)
        self.install("gemini")
        self.assertEqual((path.read_text(), self.doctor()[1]["gemini"]["problem"]), (text, None))

    def test_linked_dotfiles_stay_linked(self):
        link = self.machine.home / FILES["claude"]
        link.parent.mkdir()
        link.symlink_to("../dotfiles/claude.json")
        self.install("claude")
        self.assertIn("hook claude", (self.machine.home / "dotfiles/claude.json").read_text())
        self.install("claude", "--undo")
        self.assertEqual((link.is_symlink(), json.loads(link.read_text())), (True, {}))

    def test_a_file_that_cannot_be_written_is_left_whole(self):
        path = self.settings("claude", json.dumps({"long": "x" * 100_000}))
        before = self.host_files()
        done = self.machine.run("sh", "-c", "trap '' XFSZ; ulimit -f 64; cmdcheck install claude")
        self.assertEqual((done.returncode, self.host_files()), (65, before), done.stderr)
        path.chmod(0o444)
        self.assertIn("Permission denied", self.install("claude", status=65))
        self.assertEqual(self.host_files(), before)

    def test_undo_takes_out_a_hook_written_by_hand_and_leaves_its_neighbours(self):
        def settings(*commands):
            return {"n": 0.1 + 0.2, "hooks": {"PreToolUse": [
                {"matcher": "Bash", "hooks": [{"command": each} for each in commands]}]}}

        path = self.settings("claude",
                             json.dumps(settings("x", "/opt/cmdcheck hook claude"), indent=4))
        self.install("claude", "--undo")
        self.assertEqual(path.read_text(), json.dumps(settings("x"), indent=4) + "\n")
        path.write_text("{")
        self.assertIn("left as it is", self.install("claude", "--undo", status=65))

    def test_doctor_notices_half_an_install(self):
        self.install("gemini")
        self.install("cursor")
        (self.machine.home / ".gemini/policies/cmdcheck.toml").unlink()
        path = self.machine.home / FILES["cursor"]
        path.write_text(path.read_text().replace("beforeShellExecution", "other"))
        self.settings("claude", "{")
        report, hooks = self.doctor()
        self.assertFalse(report["ok"])
        for host, word in (("gemini", "cmdcheck.toml"), ("cursor", "beforeShellExecution"),
                           ("claude", "not JSON")):
            self.assertIn(word, hooks[host]["problem"])

    def test_doctor_without_a_sandbox(self):
        alone = shutil.copy(BIN / "cmdcheck", self.machine.base)
        for policy, status in (("", 0), ("sandbox: {enabled: true}", 1),
                               ("commands: {offline: true}", 1)):
            done = self.machine.run(alone, "doctor", "--policy", self.machine.write("p", policy),
                                    cwd=self.machine.home)
            self.assertEqual(done.returncode, status, policy)
            self.assertRegex(done.stdout, "(?s)workspace +none.*can't start here.*is polrun beside")

    def test_it_warns_of_a_program_that_an_agent_can_replace(self):
        inside = shutil.copy(BIN / "cmdcheck", self.machine.workspace)
        self.assertIn("warning: ", self.machine.run(inside, "install", "claude").stdout)

    def test_other_places(self):
        self.install("codex", env={"CODEX_HOME": str(self.machine.base / "codex")})
        self.assertTrue((self.machine.base / "codex/rules/cmdcheck.rules").exists())
        self.install("claude", "--settings", ".claude/settings.local.json")
        self.assertTrue((self.machine.workspace / ".claude/settings.local.json").exists())
        self.assertEqual(self.host_files(), {})

    def test_a_hook_that_does_not_answer_is_not_installed(self):
        self.assertIn("missing.yaml", self.install("claude", "--policy", "missing.yaml", status=65))
        self.assertEqual(self.host_files(), {})

    def test_the_registered_line_blocks_once_the_program_is_gone(self):
        folder = self.machine.base / "it's here"
        shutil.copytree(BIN, folder)
        self.machine.run(folder / "cmdcheck", "install", "claude", check=True)
        settings = json.loads((self.machine.home / FILES["claude"]).read_text())
        line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        body = json.dumps(request("claude", "ls", str(self.machine.workspace), None))
        self.assertIn('"allow"', self.machine.run("sh", "-c", line, input=body).stdout)
        shutil.rmtree(folder)
        done = self.machine.run("sh", "-c", line, input=body)
        self.assertEqual((done.returncode, bool(done.stderr)), (2, True))
        report, hooks = self.doctor()
        self.assertEqual((report["ok"], hooks["claude"]["answers"]), (False, False))

    def test_doctor_shows_layers_hash_and_sandbox(self):
        user = self.machine.write("../.config/cmdcheck/policy.yaml", "mode: auto\n")
        self.machine.write(".cmdcheck/policy.yaml", "mode: full\n")
        report, hooks = self.doctor()
        layers = {layer["kind"]: layer for layer in report["layers"]}
        self.assertEqual((layers["user"]["path"], layers["user"]["state"]), (str(user), "found"))
        self.assertEqual(layers["project"]["state"], "not trusted")
        self.assertIn(report["policy"]["hash"], self.machine.run("polc", "show", "--json").stdout)
        self.assertEqual(report["sandbox"]["usable"],
                         json.loads(self.machine.run("polrun", "--probe").stdout)["usable"])
        self.assertEqual((report["ok"], hooks["claude"]["installed"]), (True, False))
        self.machine.run("cmdcheck", "trust", check=True)
        self.assertRegex(self.machine.run("cmdcheck", "doctor").stdout, "project .*: found")
        self.machine.write(".cmdcheck/policy.yaml", "mode: plan\n")
        self.assertRegex(self.machine.run("cmdcheck", "doctor").stdout, "project .*: changed since")
        user.write_text("mode: otto\n")
        self.assertFalse(self.doctor()[0]["ok"])
        self.assertIn("policy.yaml:1", self.machine.run("cmdcheck", "doctor").stdout)

    def test_settings_that_defeat_the_hook_are_named(self):
        for host, settings, word in (
                ("claude", {"disableAllHooks": True}, "disableAllHooks"),
                ("claude", {"sandbox": {"enabled": True}}, "own sandbox"),
                ("gemini", {"hooksConfig": {"enabled": False}}, "enabled"),
                ("gemini", {"hooksConfig": {"disabled": [1, "other", "cmdcheck"]}}, "disabled"),
                ("gemini", {"policyPaths": ["~/elsewhere"]}, "policyPaths")):
            self.settings(host, json.dumps(settings))
            self.assertRegex(self.install(host), f"note: .*{word}")
        done = self.machine.run("cmdcheck", "doctor")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, "gemini +the hook answers\n +policyPaths")

    def test_doctor_knows_that_codex_must_trust_the_hook(self):
        self.assertIn("Review hooks", self.install("codex"))
        self.assertIn("Review hooks", self.doctor()[1]["codex"]["problem"])
