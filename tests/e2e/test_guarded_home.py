"""home: guarded. What is closed, what toolchains still find, and that decisions agree."""

import os
import resource
import shutil
import xml.dom.minidom

from tests.support.harness import BIN, needs
from tests.support.hosts import HookTest
from tests.support.walls import PolrunTest

CLOSED = (".bash_history", ".zshrc", ".config/service/config.toml", ".local/share/app/db",
          ".local/state/app/log", ".tool/login", "Library/Mail/inbox")
NPMRC = ("ignore-scripts=true\r\nsave-exact=true\r\n@auth:registry=https://npm.example/\r\n"
         "//npm.example/:_authToken=CANARY\r\n; was CANARY\r\n")
# Each file, with what its copy must still say.
SETTINGS = {
    ".npmrc": (NPMRC, "@auth:registry=https://npm.example/"),
    ".yarnrc": ('"//npm.example/:_authToken" "CANARY"\nignore-scripts true\n', "ignore-scripts"),
    ".yarnrc.yml": ("npmScopes:\n  acme:\n    npmAuthToken: >-\n      CANARY\n"
                    "    npmRegistryServer: https://y.example\n", "    npmRegistryServer: https"),
    ".config/pip/pip.conf": ("[global]\nindex-url = https://me:CANARY@pypi.example/simple\n"
                             "proxy = me:CANARY@proxy.example:3128\n",
                             "https://pypi.example/simple"),
    ".cargo/config.toml": ('[registries]\n'
                           'acme = { index = "https://c.example/", token = "CANARY" }\n'
                           '[registry]\ntoken = """\nCANARY\n"""\n',
                           'index = "https://c.example/"'),
    ".condarc": ("channels:\n  - https://conda.example/t/CANARY/acme\n", "conda.example/acme"),
    ".config/mise/config.toml": ('[tools]\nnode = "22"\n[env]\nAWS_ACCESS_KEY_ID = "CANARY"\n',
                                 'node = "22"'),
    ".m2/settings.xml": ('<?xml version="1.0"?>\n'
                         '<settings><!-- CANARY --><servers><server><id>a</id>'
                         "<password>\nCANARY</password></server></servers><offline>true</offline>"
                         "</settings>\n", "<offline>true</offline>"),
    ".gradle/gradle.properties": ("org.gradle.jvmargs=-Xmx2g -Dhttp.proxyPassword=CANARY\n"
                                  "deployPw=CAN\\\n  CANARY\n", "-Xmx2g"),
    ".gitconfig": ('[url "https://CANARY@git.example/"]\n\tinsteadOf = g:\n[http]\n'
                   "\textraHeader = Authorization: Bearer CANARY\n[credential]\n"
                   '\thelper = "!f() { echo password=CANARY; }; f"\n[user]\n\tname = Kim\n', "Kim"),
}


class HomeFiles:
    def put(self, name, text="CANARY\n", mode=0o644):
        path = self.machine.write(self.machine.home / name, text)
        path.chmod(mode)
        return path

    def program(self, name, body):
        return self.put(name, f"#!/bin/sh\n{body}\n", 0o755)

    def link(self, name, target):
        path = self.machine.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)

    def on_path(self, *names):
        folders = [str(self.machine.home / name) for name in names]
        self.machine.env["PATH"] = ":".join([*folders, self.machine.env["PATH"]])

    def dotfiles(self, folder):
        self.put(f"{folder}/gitconfig", "[user]\n\tname = Kim\n")
        self.put(f"{folder}/npmrc", NPMRC)
        self.put(f"{folder}/README", "notes\n")
        for name in ("zshrc", "service/config", "deep"):
            self.put(f"{folder}/{name}")
        self.put(f"{folder}/.git/objects/blob")
        for name in ("gitconfig", "npmrc", "zshrc"):
            self.link(f".{name}", f"{folder}/{name}")
        self.link(".config/service", f"../{folder}/service")
        self.link(".tool/conf/deep", f"../../{folder}/deep")


class HomeTest(HomeFiles, PolrunTest):
    def assert_nothing_leaks(self, *flags):
        done = self.inside(f"grep -Rs CANARY {self.machine.base}; echo searched", *flags)
        self.assertEqual(done.stdout, "searched\n", done.stderr)


class Walls(HomeTest):
    def test_dot_names_are_absent_and_the_rest_is_readable(self):
        for name in CLOSED:
            self.put(name)
        self.put("Data/.table", "1\n")
        self.put("notes", "2\n")
        self.put(".cache/tool/entry", "3\n")
        self.link("shortcut", "Data")
        self.assertEqual(self.output("cat ~/shortcut/.table ~/notes ~/.cache/tool/entry"),
                         "1\n2\n3\n")
        self.output(" && ".join(f"test ! -e ~/{name}" for name in CLOSED))
        self.assertIn({"path": str(self.home / ".zshrc"),
                       "setting": "sandbox.filesystem.allowRead"},
                      self.report()["masked"])
        self.refused("touch ~/new", "touch ~/Data/new", "echo >> ~/notes")
        self.assertIn("~/.zshrc (sandbox.filesystem.allowRead)", self.inside("cat ~/.zshrc").stderr)
        self.policy(filesystem={"home": "readable"})
        self.assertEqual(self.output("cat ~/.zshrc"), "CANARY\n")

    def test_a_name_made_later_is_absent(self):
        self.put(".config/git/ignore", "")
        process = self.start("echo ready; read go; cat ~/.late ~/.config/late/*; echo over")
        process.stdout.readline()
        self.put(".late")
        self.put(".config/late/key")
        self.assertEqual(process.communicate("\n")[0], "over\n")

    def test_more_entries_than_descriptors(self):
        for number in range(700):
            self.put(f"file{number}", "x\n")
        counted = self.output("cat ~/file* | wc -l", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_NOFILE, (256, 256)))
        self.assertEqual(counted, "700\n")

    def test_xdg_folders_elsewhere(self):
        for kind, folder in (("CONFIG", "../conf"), ("DATA", "data"), ("STATE", "../state")):
            self.machine.env[f"XDG_{kind}_HOME"] = str(self.put(f"{folder}/app/login").parents[1])
        self.put("../conf/git/config", "[user]\n\tname = Kim\n")
        self.put("data/mise/installs/node", "22\n")
        self.assertEqual(self.output("git config user.name; cat ~/data/mise/installs/node"),
                         "Kim\n22\n")
        self.assert_nothing_leaks()

    def test_a_workspace_and_grants_inside_dot_folders(self):
        for name in (".config/editor/init", ".tool/a", ".other/b"):
            self.put(name, "x\n")
        self.put(".config/service/login")
        self.policy(filesystem={"allowRead": ["~/.tool"]})
        self.assertEqual(self.output("cat init ~/.tool/a ~/.other/b && touch made; ls ..",
                                     "--allow-read", self.home / ".other/b",
                                     cwd=self.home / ".config/editor"), "x\nx\nx\neditor\n")
        self.assertTrue((self.home / ".config/editor/made").exists())

    def test_links_into_a_dotfiles_repository(self):
        self.dotfiles("dotfiles")
        command = "git config user.name; cat ~/dotfiles/README; grep exact ~/.npmrc"
        self.assertEqual(self.output(command), "Kim\nnotes\nsave-exact=true\n")
        self.assert_nothing_leaks()
        self.refused("tar cf backup.tar -C ~ dotfiles")
        for name in ("zshrc", "npmrc"):
            self.assertIn("CANARY", self.output(f"cat ~/.{name}", "--allow-read",
                                                self.home / "dotfiles" / name))

    def test_links_into_a_closed_dotfiles_repository(self):
        self.dotfiles(".dotfiles")
        self.assertEqual(self.output("git config user.name; ls ~/.dotfiles"), "Kim\ngitconfig\n")
        self.assert_nothing_leaks()

    def test_git_finds_its_includes_and_ignore_file(self):
        self.put(".gitconfig",
                 '[include]\n\tpath = .git-local\n[core]\n\texcludesFile = "~/.skip"\n')
        self.put(".git-local", f'[includeIf "gitdir:~/"]\n\tpath = {self.home}/.work/git ; note\n')
        self.put(".work/git", "[user]\n\tname = Kim\n[github]\n\ttoken = CANARY\n")
        self.put(".work/login")
        self.put(".skip", "*.log\n")
        self.write("a.log", "")
        self.assertEqual(self.output("git config user.name; git status --short"), "Kim\n")
        self.assert_nothing_leaks()


class Programs(HomeTest):
    def test_what_path_leads_to(self):
        home = self.home
        for top in (".own", ".local/share/app/1.0", ".hidden/tool"):
            self.program(f"{top}/bin/run", f"cat {home}/{top}/lib/data")
            self.put(f"{top}/lib/data", f"{top}\n")
        self.link(".local/bin/linked", "../share/app/1.0/bin/run")
        self.program(".local/bin/shim", 'exec "$HOME/.hidden/tool/bin/run" "$@"')
        self.program(".flat/flat", "echo flat")
        self.put(".pyenvs/a/pyvenv.cfg", "")
        self.link(".pyenvs/a/bin/python", "/bin/sh")
        self.put(".local/bin/script", f"#!{home}/.pyenvs/a/bin/python\necho script\n", 0o755)
        for name in (".own/config.yml", ".own/sessions/1", ".local/share/app/login", ".flat/login",
                     ".local/share/other/db", ".hidden/login"):
            self.put(name)
        self.on_path(".own/bin", ".local/bin", ".flat")
        self.assertEqual(self.output("run && linked && shim && flat && script").split(),
                         [".own", ".local/share/app/1.0", ".hidden/tool", "flat", "script"])
        self.assert_nothing_leaks()

    def test_path_reopens_no_secret_and_no_shared_folder(self):
        for name in (*CLOSED, ".ssh/id", ".cargo/credentials.toml"):
            self.put(name)
        self.program(".aws/bin/tool", "echo CANARY")
        self.link(".local/bin/history", "../../.bash_history")
        self.program(".local/bin/shim", ". ~/.zshrc; exec cat ~/.tool/login")
        self.program(".config/bin/tool", "true")
        self.on_path(".aws/bin", ".ssh", ".local", ".local/bin", ".config", ".config/bin", "",
                     ".cargo/bin")
        self.assert_nothing_leaks()

    def test_a_link_that_a_command_made_opens_nothing(self):
        self.program(".tool/bin/run", "echo CANARY")
        self.on_path("proj/bin", "proj/more")
        self.machine.env["VIRTUAL_ENV"] = str(self.workspace / "more")
        self.output("mkdir bin && ln -s ~/.tool/bin/run bin && ln -s ~/.tool/bin more")
        self.assert_nothing_leaks()

    def test_version_managers(self):
        self.program(".nvm/versions/node/v22/bin/node", "cat ~/.nvm/alias/default")
        self.put(".nvm/alias/default", "nvm\n")
        self.program(".pyenv/shims/py", 'exec ~/.pyenv/libexec/pyenv "$@"')
        self.program(".pyenv/libexec/pyenv", "echo pyenv")
        self.program(".local/share/pipx/venvs/black/bin/black", "echo pipx")
        self.link(".local/bin/black", self.home / ".local/share/pipx/venvs/black/bin/black")
        self.program(".cargo/bin/rustup", "cat ~/.rustup/settings.toml")
        self.put(".rustup/settings.toml", "rustup\n")
        self.link(".cargo/bin/cargo", "rustup")
        self.program(".local/share/fnm/node-versions/v20/bin/npx", "echo fnm")
        self.link(".local/state/fnm_multishells/1",
                  self.home / ".local/share/fnm/node-versions/v20")
        self.on_path(".nvm/versions/node/v22/bin", ".pyenv/shims", ".local/bin", ".cargo/bin",
                     ".local/state/fnm_multishells/1/bin")
        self.assertEqual(self.output("node && py && black && cargo && npx").split(),
                         ["nvm", "pyenv", "pipx", "rustup", "fnm"])


class Settings(HomeTest):
    def test_copies_keep_the_settings_and_say_what_they_are(self):
        for name, (text, _) in SETTINGS.items():
            self.put(name, text)
        for home in ("guarded", "readable"):
            self.policy(filesystem={"home": home})
            self.assert_nothing_leaks()
            for name, (text, kept) in SETTINGS.items():
                with self.subTest(home=home, name=name):
                    copy = self.output(f"cat ~/{name}")
                    self.assertIn(kept, copy)
                    self.assertIn("NOT THE ORIGINAL", copy.split("\n")[0])
                    self.assertEqual((self.home / name).read_bytes(), text.encode())
        xml.dom.minidom.parseString(self.output("cat ~/.m2/settings.xml"))
        self.assertEqual(self.output("git config user.name"), "Kim\n")
        self.assertIn("c.example", self.output("cat ~/.cargo/config.toml"))

    def test_settings_without_a_credential_are_unchanged(self):
        text = ("# mine\n[user]\n\tsigningKey = ABC\n"
                '[url "ssh://git@git.example/"]\n\tinsteadOf = g:\n')
        self.put(".gitconfig", text)
        self.assertEqual(self.output("cat ~/.gitconfig"), text)

    @needs("npm")
    def test_npm_obeys_them(self):
        self.put(".npmrc", NPMRC)
        for home, flags in (("guarded", ()), ("hidden", ()),
                            ("guarded", ("--allow-write", self.home))):
            self.policy(filesystem={"home": home})
            self.assertEqual(self.output("npm config get ignore-scripts @auth:registry",
                                         *flags).split(),
                             ["ignore-scripts=true", "@auth:registry=https://npm.example/"])

    def test_a_granted_backup_gets_no_copy(self):
        self.put(".npmrc", NPMRC)
        self.refused("tar cf backup.tar -C ~ .npmrc", flags=("--allow-read", self.home))
        self.assertIn("CANARY", self.output("cat ~/.npmrc", "--allow-read", self.home / ".npmrc"))


class WithoutNamespaces(HomeTest):
    lacks = ("no-namespaces",)

    def test_closed_names_fail_and_settings_count(self):
        for name in CLOSED:
            self.put(name)
        self.put("Data/table", "1\n")
        self.put(".gitconfig", SETTINGS[".gitconfig"][0])
        self.put(".npmrc", NPMRC)
        self.policy(allowDegraded=True)
        self.assertEqual(self.output("cat ~/Data/table; git config user.name"), "1\nKim\n")
        if shutil.which("npm"):
            self.assertEqual(self.output("npm config get ignore-scripts"), "true\n")
        self.assert_nothing_leaks()


class Decisions(HomeFiles, HookTest):
    def setUp(self):
        super().setUp()
        self.need_sandbox()
        self.dotfiles("dotfiles")
        self.put(".bashrc")
        self.put(".claude/settings.json", "{}\n")
        self.put("Data/table", "1\n")
        self.put(".config/pip/pip.conf", SETTINGS[".config/pip/pip.conf"][0])
        self.program(".own/bin/run", "echo ran")
        self.on_path(".own/bin")

    def test_naming_a_closed_place_asks_and_a_yes_shows_it(self):
        for command in ("cat ~/.bashrc", "cat ~/.claude/settings.json", "cat ~/.zshrc",
                        "cat ~/dotfiles/zshrc", "cat ~/.config/pip/pip.conf", "cat ~/.b*rc",
                        "grep -r --exclude=npmrc CANARY ~/dotfiles", "ls -a ~", "ls ~/.config",
                        "echo ~/.*",
                        "find ~ -name '*rc' | grep -v /state/cmdcheck/ | sort",
                        "perl -pe1 ~/.bashrc", "cat < ~/.bashrc"):
            with self.subTest(command):
                reply = self.ask("claude", command)
                self.assertEqual(reply.decision, "ask")
                inside = self.machine.run("bash", "-c", reply.command or command).stdout
                self.assertEqual(inside, self.machine.run("bash", "-c", command).stdout)

    def test_what_starts_unasked_sees_the_same_as_outside(self):
        for command in ("ls ~", "cat ~/Data/table", "cat ~/.gitconfig", "~/.own/bin/run", "run",
                        "cd ~ && cat Data/*", "echo ~/*", "git status --short", "ls -R ~/Data"):
            with self.subTest(command):
                reply = self.ask("claude", command)
                self.assertEqual(reply.decision, "allow")
                self.assertEqual(self.carry_out(reply).stdout,
                                 self.machine.run("bash", "-c", command).stdout)

    def test_polc_why(self):
        for name, words in ((".bashrc", "home: guarded"), (".zshrc", "denied"),
                            (".own/bin/run", "allowed"), ("Data/table", "allowed"),
                            (".config/pip/pip.conf", "copy without the credentials")):
            self.assertIn(words, self.machine.run(BIN / "polc", "why", "read",
                                                  os.path.join("~", name)).stdout)
