"""What everyday tools do on a Mac, by their sources and by other sandboxes' reports."""

import socket
from pathlib import Path

from tests.macos.launcher import POLRUN, LauncherTest


class Names(LauncherTest):
    def test_packages_and_tests_make_protected_names_and_env_files(self):
        self.machine.write("tmp_examples/.env", "x")
        self.machine.write("tmpabcdefgh/.env", "x")
        uv = self.variables()["UV_CACHE_DIR"]
        profile = self.profile()
        temp = self.parameters["TMPDIR"]
        self.require(profile, {
            f"{uv}/sdists-v9/.git": "rwm", f"{temp}/x/.git/config": "rwm", f"{temp}/.env": "rwm",
            "node_modules/qs/.github": "rwm", "a/node_modules/psl/.env": "rwm",
            "node_modules/x/.vscode/launch.json": "rwm", "/tmp/clone/.git/config": "rwm",
            "/tmp/clone/node_modules/psl/.env": "rwm", "tmp.0123456789/.git": "rwm",
            "/tmp/.git": "r", "/tmp/.GIT": "r", "/tmp/clone/.env": "", "tmpabcdefgh/.env": "",
            "node_modules_/.git": "r", "build/.git": "r", ".git/node_modules/x": "r",
            "../node_modules/x/.env": "", "tmpx/.env": ""})
        self.require(self.profile("--read-only"), {"node_modules/psl/.env": ""})

    def test_the_policys_denials_hold_there(self):
        self.use({"filesystem": {"denyRead": ["/**/*.secret"], "denyWrite": ["/**/locked"]}})
        profile = self.profile()
        self.require(profile, {"node_modules/a.secret": "", "node_modules/x/locked": "r",
                               self.parameters["TMPDIR"] + "/a.secret": ""})

    def test_a_workspace_named_like_a_scratch_folder_keeps_its_walls(self):
        inner = self.machine.write("../node_modules/app/f", "x").parent
        self.require(self.profile(cwd=inner), {inner / "a/.git": "r", inner / ".env": ""})

    def test_a_shared_cache(self):
        self.use({"filesystem": {"caches": "shared"}})
        self.require(self.profile(), {"../.cache/uv/sdists-v9/.git": "rwm", "../.cache/x": ""})

    def test_a_granted_clone_brings_its_settings(self):
        self.require(self.profile("--allow-write", self.machine.workspace / "lib/.git"),
                     {"lib/.git/config": "rwm", "lib/.vscode/x": "rwm", "other/.vscode/x": "r"})

    def test_a_folder_for_workflows_can_be_made_but_brings_no_hooks(self):
        profile, github = self.profile(), self.machine.workspace / ".github"
        self.assertEqual([profile.allows("file-write-create", str(path), vnode_type=kind)
                          for path, kind in ((github, "DIRECTORY"), (github, "SYMLINK"),
                                             (github / "hooks", "DIRECTORY"))],
                         [True, False, False])
        done = self.machine.run(POLRUN, "-c", "mkdir -p x/hooks && mv x .github")
        self.assertEqual((done.returncode, [path.name for path in github.iterdir()]),
                         (1, ["hooks.moved-by-polrun"]))

    def test_what_the_user_makes_meanwhile_stays(self):
        """The stand-in confines nothing, so its command can play the user."""
        self.assertEqual(self.machine.run(POLRUN, "--", "mkdir", ".vscode").returncode, 0)
        self.assertTrue((self.machine.workspace / ".vscode").is_dir())


class Settings(LauncherTest):
    def test_only_settings_without_a_credential_can_be_read(self):
        self.machine.write("../.gradle/gradle.properties", "org.gradle.daemon=false\n")
        self.machine.write("../.m2/settings.xml", "<settings><password>a</password></settings>")
        self.require(self.profile(),
                     {"../.gradle/gradle.properties": "r", "../.m2/settings.xml": ""})
        self.use({"filesystem": {"denyRead": ["~/.gradle/gradle.properties"]}})
        self.require(self.profile(), {"../.gradle/gradle.properties": ""})


class TemporaryFiles(LauncherTest):
    def test_mktemp_writes_to_the_users_folder(self):
        made = [self.temp / name for name in ("tmp.Ab3dEf7hIj", "tmp.Ab3dEf7h/x/.git/config",
                                              "job.XXXXXX.Ab3dEf7hIj")]
        others = {self.temp / "xcrun_db": "r", self.temp / "com.apple.Terminal/f": "r",
                  self.temp / "polrun.Ab3dEf/f": ""}
        self.require(self.profile(), {**dict.fromkeys(made, "rwm"), **others})
        self.require(self.profile("--read-only"), dict.fromkeys(made, "r"))
        self.use({"filesystem": {"sharedTemp": False}})
        self.require(self.profile(), dict.fromkeys(made, "r"))

    def test_here_documents_of_bash_3(self):
        for sandbox, flags, other in (({}, [], "rwm"), ({}, ["--read-only"], "r"),
                                      ({"filesystem": {"sharedTemp": False}}, [], "")):
            self.use(sandbox)
            profile = self.profile(*flags)
            self.assertTrue(profile.allows("file-write-data", "/tmp", vnode_type="DIRECTORY"))
            self.require(profile, {"/tmp/sh-thd-1766000000": "rwm", "/tmp/other": other,
                                   "/tmp/sh-thd-1/f": other, "/var/tmp/sh-thd-1": "r"})

    def test_xcrun_gets_a_warm_cache_of_its_own(self):
        (self.temp / "xcrun_db").write_text("warm")
        for _ in range(2):
            done = self.machine.run(POLRUN, "-c", 'cat "$xcrun_db" && echo changed > "$xcrun_db"')
            self.assertEqual((done.returncode, done.stdout), (0, "warm"))
        self.assertEqual((self.temp / "xcrun_db").read_text(), "warm")

    def test_other_tools_are_led_to_tmpdir(self):
        variables = self.variables()
        self.assertIn("/", variables["DIRHELPER_USER_DIR_SUFFIX"])
        for name in ("TMUX_TMPDIR", "CLANG_MODULE_CACHE_PATH"):
            self.assertTrue(Path(variables[name]).is_relative_to(variables["TMPDIR"]), name)


class Sockets(LauncherTest):
    def listen(self, name):
        server = socket.socket(socket.AF_UNIX)
        self.addCleanup(server.close)
        server.bind(str(self.machine.workspace / name))

    def require_sockets(self, profile, cases):
        """Each answer is b and c, for whether a socket there can be bound and connected to."""
        def answer(name):
            path = str((self.machine.workspace / name).resolve())
            return ("b" * (profile.allows("network-bind", path, local="unix-socket") and
                           profile.allows("file-write-create", path)) +
                    "c" * profile.allows("network-outbound", path, remote="unix-socket"))

        self.assertEqual({name: answer(name) for name in cases}, cases)

    def test_the_projects_own_sockets_but_not_the_hosts(self):
        self.listen("host.sock")
        self.require_sockets(self.profile(), {
            "tmp/own.sock": "bc", "host.sock": "", ".git/monitor": "", "../other.sock": "",
            "/tmp/com.apple.launchd.x/Listeners": "b"})
        for flag in ("--no-sockets", "--read-only"):
            self.require_sockets(self.profile(flag), {"tmp/own.sock": ""})

    def test_a_yes_opens_one_socket_or_port(self):
        for name in ("../a.sock", "host.sock"):
            self.listen(name)
        (self.machine.home / "docker.sock").symlink_to("a.sock")
        profile = self.profile("--allow-socket", self.machine.home / "docker.sock", "--allow-port",
                               "5432", "--allow-socket", self.machine.workspace / "host.sock")
        self.require_sockets(profile, {"../a.sock": "c", "host.sock": "c", "../b.sock": ""})
        self.assertEqual([profile.allows("network-outbound", remote=("localhost", port))
                          for port in (5432, 5433)], [True, False])

    def test_a_link_that_a_command_made_opens_nothing(self):
        self.listen("../a.sock")
        (self.machine.workspace / "db.sock").symlink_to("../a.sock")
        self.use({"network": {"allowUnixSockets": ["~/proj/db.sock"]}})
        self.require_sockets(self.profile(), {"../a.sock": ""})

    def test_a_jvm_keeps_to_ipv4_behind_the_wall(self):
        wanted = "-Djava.net.preferIPv4Stack=true"
        self.assertEqual(self.variables()["JAVA_TOOL_OPTIONS"], wanted)
        options = self.variables("--network", "registries", env={"JAVA_TOOL_OPTIONS": "-Xmx1g"})
        self.assertRegex(options["JAVA_TOOL_OPTIONS"], f"^-Xmx1g .*proxyPort.* {wanted}$")
        self.assertNotIn("JAVA_TOOL_OPTIONS", self.variables("--network", "open"))
