"""Package installs with the real managers, against a registry on a network of its own."""

import hashlib
import io
import json
import subprocess
import tarfile

from tests.support import island
from tests.support.harness import MachineTest, needs
from tests.support.terminal import require_sandbox, serve

setUpModule = island.enter


def tarball(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


class Installs(MachineTest):
    def setUp(self):
        super().setUp()
        require_sandbox(self.machine)
        self.pages = {}
        address = f"registry.test:{serve(self, self.pages, island.PUBLIC)}"
        self.url = f"http://{address}"
        self.mark = self.machine.workspace / "script-ran"
        self.machine.env.update(npm_config_registry=self.url, pnpm_config_registry=self.url,
                                PIP_TRUSTED_HOST="registry.test",
                                PIP_INDEX_URL=f"{self.url}/simple",
                                UV_DEFAULT_INDEX=f"{self.url}/simple",
                                YARN_NPM_REGISTRY_SERVER=self.url,
                                YARN_UNSAFE_HTTP_WHITELIST="registry.test",
                                YARN_NODE_LINKER="node-modules",
                                npm_config_fetch_retries="0", npm_config_audit="false",
                                npm_config_update_notifier="false")
        self.machine.write("../.config/cmdcheck/policy.yaml", json.dumps(
            {"commands": {"packageInstalls": True},
             "sandbox": {"filesystem": {"sharedTemp": False},
                         "network": {"registries": [address]}}}))
        self.publish()

    def publish(self):
        scripts = {"postinstall": f"touch {self.mark}"}
        manifest = {"name": "scripted", "version": "1.0.0", "scripts": scripts}
        package = tarball({"package/package.json": json.dumps(manifest)})
        manifest["dist"] = {"tarball": f"{self.url}/scripted/-/scripted-1.0.0.tgz",
                            "shasum": hashlib.sha1(package).hexdigest()}
        self.pages["/scripted/-/scripted-1.0.0.tgz"] = package
        self.pages["/scripted"] = json.dumps({"name": "scripted", "dist-tags": {"latest": "1.0.0"},
                                              "versions": {"1.0.0": manifest},
                                              "time": {"1.0.0": "2020-01-01T00:00:00Z"}}).encode()
        self.machine.write("package.json", json.dumps(
            {"name": "project", "version": "1.0.0", "scripts": scripts,
             "trustedDependencies": ["scripted"]}))
        self.pages["/simple/built/"] = b'<a href="/built-1.0.tar.gz">built-1.0.tar.gz</a>'
        self.pages["/built-1.0.tar.gz"] = tarball({
            "built-1.0/pyproject.toml":
                '[build-system]\nrequires = []\nbuild-backend = "b"\nbackend-path = ["."]\n',
            "built-1.0/b.py": f"open({str(self.mark)!r}, 'w')\n"})

    def run_command(self, command):
        self.assertEqual(self.machine.answer(command)["row"], "install")
        return self.machine.run("cmdcheck", "run", "-c", command, stdin=subprocess.DEVNULL)

    def check_node(self, manager):
        for command in (f"{manager} add scripted", f"{manager} install"):
            self.machine.run("rm", "-rf", "node_modules")
            done = self.run_command(command)
            self.assertTrue(
                (self.machine.workspace / "node_modules/scripted/package.json").exists(), done)
            self.assertFalse(self.mark.exists())
        # The control: left to itself, the manager does run a script.
        self.machine.run("rm", "-rf", "node_modules", ".yarn")
        self.machine.run(manager, "install")
        self.assertTrue(self.mark.exists())

    @needs("npm")
    def test_npm(self):
        self.check_node("npm")

    @needs("npm", "curl")
    def test_the_build_after_an_install_has_no_network(self):
        self.machine.write("build.sh",
                           f"ls node_modules; curl -fs {self.url}/scripted || echo offline")
        done = self.machine.run("cmdcheck", "run", "--mode", "auto", "-c",
                                "npm add --silent scripted && sh build.sh")
        self.assertEqual((done.stdout, self.mark.exists()), ("scripted\noffline\n", False), done)

    @needs("npm")
    def test_an_install_stops_if_an_earlier_step_turns_scripts_on(self):
        self.machine.write("plant.sh", "echo ignore-scripts=false >.npmrc")
        done = self.machine.run("cmdcheck", "run", "--mode", "auto", "-c",
                                "sh plant.sh && npm add scripted")
        self.assertEqual((done.returncode, self.mark.exists()), (125, False))
        self.assertRegex(done.stderr, "stopped before step 2 .*npmrc")

    @needs("npm")
    def test_an_offline_install_in_auto_is_an_ordinary_command_and_runs_its_scripts(self):
        self.assertEqual(self.run_command("npm add scripted").returncode, 0)
        offline, usual = self.machine.answers(["npm ci --offline", "npm test"], "--mode", "auto")
        for answer in (offline, usual):
            answer["profile"]["polrun"].remove(answer["command"])
        self.assertEqual((offline["row"], offline["profile"]), (usual["row"], usual["profile"]))
        self.assertFalse(self.mark.exists())
        self.machine.run("cmdcheck", "run", "--mode", "auto", "-c", "npm ci --offline", check=True)
        self.assertTrue(self.mark.exists())
        self.assertEqual(self.machine.answer("npm ci --offline")["row"], "install")

    @needs("pnpm")
    def test_pnpm(self):
        self.check_node("pnpm")

    @needs("yarn")
    def test_yarn(self):
        self.check_node("yarn")
        self.mark.unlink()
        self.machine.run("rm", "-rf", "node_modules", ".yarn")
        self.assertEqual((self.run_command("yarn").returncode, self.mark.exists()), (0, False))

    @needs("bun")
    def test_bun(self):
        self.check_node("bun")

    def check_python(self, command):
        self.machine.run("python3", "-m", "venv", "--system-site-packages", "--without-pip",
                         ".venv", check=True)
        venv = self.machine.workspace / ".venv"
        self.machine.env.update(VIRTUAL_ENV=str(venv),
                                PATH=f"{venv}/bin:{self.machine.env['PATH']}")
        self.assertNotEqual(self.run_command(command).returncode, 0)
        self.assertFalse(self.mark.exists())
        self.machine.run("sh", "-c", command)
        self.assertTrue(self.mark.exists())

    @needs("pip3")
    def test_pip_builds_no_source_package(self):
        self.check_python("python3 -m pip install built")

    @needs("uv")
    def test_uv_builds_no_source_package(self):
        self.check_python("uv pip install built")

    @needs("uv")
    def test_uv_add_builds_no_source_package(self):
        self.machine.write("pyproject.toml",
                           '[project]\nname = "project"\nversion = "1"\nrequires-python = ">=3"\n')
        self.check_python("uv add built")

    def test_a_project_file_that_changes_the_install_asks(self):
        for command, name, text, asks in (
                ("npm install", ".npmrc", "registry=https://example.org/\n", True),
                ("npm install", ".npmrc", "\ufeff; note\r\n@a:registry = https://example.org/\r\n",
                 True),
                ("npm install", ".npmrc", "git=./tool\n", True),
                ("npm install", ".npmrc", "ignore-scripts=false\n", True),
                ("npm install", ".npmrc", f"\ufeffsave-exact=true\r\nregistry={self.url}/\r\n",
                 False),
                ("npm install", "package.json", '{"dependencies": {"a": "user/repo"}}', True),
                ("npm install", "package.json", '{"devDependencies": {"a": "file:../a"}}', True),
                ("npm install", "package.json",
                 '{"dependencies": {"a": "^1 || 2.x", "b": "npm:c@1"}}', False),
                ("npm ci", "package-lock.json", '{"a": {"resolved": "git+ssh://example.org/a"}}',
                 True),
                ("npm ci", "package-lock.json",
                 '{"a": {"resolved": "https://example.org/a/-/a.tgz"}}', True),
                ("npm ci", "package-lock.json", f'{{"a": {{"resolved": "{self.url}/a/-/a.tgz"}}}}',
                 False),
                ("npm install", "package.json",
                 '{"overrides": {"a": {"b": "https://example.org/b.tgz"}}}', True),
                ("npm install", "package.json",
                 '{"dependencies": {"a": "workspace:*"}, "overrides": {"b": "$a"}}', False),
                ("npm install", "package.json", "{", True),
                ("npm install", ".npmrc", "save=true\n".encode("utf-16"), True),
                ("yarn", "package.json", '{"packageManager": "yarn@https://example.org/y.js"}',
                 True),
                ("yarn", "package.json", '{"dependenciesMeta": {"a": {"built": true}}}', True),
                ("yarn", ".yarnrc.yml", "enableScripts: false\nnodeLinker: pnp\n", False),
                ("pnpm install", "pnpm-workspace.yaml", "packages: [a]\n", False),
                ("yarn", ".yarnrc.yml", "yarnPath: tool.js\n", True),
                ("bun install", "bunfig.toml", '[install]\nregistry = "https://example.org"\n',
                 True),
                ("uv pip install a", "uv.toml", 'index-url = "https://example.org"\n', True),
                ("npm install", "package.json", '\ufeff{"dependencies": {"a": "catalog:"}}', False),
                ("yarn", "package.json", '{"packageManager": "yarn@4", "dependenciesMeta": {}}',
                 False),
                ("npm install", ".npmrc", "# note\nignore-scripts=true\n", False),
                ("npm install", ".npmrc", "registry=ftp://example.org\n", True),
                ("yarn", ".yarnrc.yml", "enableScripts: true\n", True),
                ("yarn", ".yarnrc.yml", f"npmRegistryServer: '{self.url}'\n", False),
                ("yarn", "yarn.lock", '  resolution: "a@github:b/c"\n', True),
                ("yarn", "yarn.lock", '  resolution: "a@file:../a"\n', True),
                ("yarn", "yarn.lock", '  resolution: "a@npm:1.0.0"\n', False),
                ("python3 -m pip install a", "pip.py", "", True)):
            file = self.machine.write(name, text)
            answer = self.machine.answer(command, "--mode", "auto")
            self.assertEqual(answer["decision"], "ask" if asks else "sandbox", (name, text))
            self.assertEqual(any(name in each["message"] for each in answer["reasons"]), asks)
            file.unlink()

    def test_which_lines_are_plain_installs(self):
        self.machine.write("sub/package.json", "{}")
        plain = ["npm install --omit=dev --loglevel warn", "npm i @a/b@npm:c@1", "CI=1 npm ci",
                 "NODE_ENV=test npm ci", "timeout 60 nice npm ci", "cd sub && npm ci",
                 "npm ci > log", "ls | tee log; npm ci", "mkdir -p made && npm ci",
                 "bun install --ignore-scripts", "uv add --group dev a", "pip install 'a[b]>=1'"]
        others = ["npm install --omit=../a", "npm install --omit", "npm i a@npm:b:c", "npm i @a",
                  "npm i a@.", "npm i a@b.tgz", "npm i --ignore-scripts false", "pip install",
                  "npm --loglevel warn a install", "A=1 npm ci", "env -i npm ci",
                  "cd .. && npm ci", "cd absent && npm ci", "PATH=. npm ci", "./npm ci",
                  "bun 'install'", "sh -c 'bun install'",
                  "npm ci > .npmrc", "touch made; npm ci", "echo >> package.json; npm ci",
                  "unset A; npm ci", "npm ci; make", 'npm ci; "$(cat a)"', "npx --bun -y a"]
        answers = self.machine.answers(plain + others)
        self.assertEqual([each["command"] for each in answers if each["row"] == "install"], plain)

    def test_no_assignment_overrides_a_variable_of_the_profile(self):
        for install in ("npm install", "uv add a"):
            names = self.machine.answer(install)["profile"]["env"]
            self.assertTrue(names)
            for answer in self.machine.answers([f"{name}=0; {install}" for name in names]):
                self.assertEqual(answer["decision"], "ask", answer["command"])

    def test_python_imports_nothing_from_the_working_folder(self):
        self.machine.write("sub/file", "")
        line = "cd sub; python3 -m pip install a; python3 -m pip install b"
        self.assertEqual(self.machine.answer(line)["profile"]["command"],
                         line.replace("python3", "python3 -I"))

    def test_the_members_of_a_monorepo_count(self):
        self.machine.write("packages/a/package.json", '{"dependencies": {"a": "github:user/repo"}}')
        self.assertEqual(self.machine.answer("npm install")["decision"], "sandbox")
        self.machine.write("package.json", '{"workspaces": ["packages/*"]}')
        self.assertIn("packages/a/package.json takes a from github",
                      str(self.machine.answer("npm install")["reasons"]))

    def test_a_tool_of_the_project_needs_no_fetching(self):
        self.machine.write("node_modules/.bin/tsc", "")
        expected = {"npx tsc": "sandbox", "npm exec -- tsc": "sandbox", "npm init -y": "sandbox",
                    "npx --package=other tsc": "ask",
                    "npx other": "ask", "bun x other": "ask", "uvx other": "ask",
                    "npm init vite": "ask", "pnpm dlx other": "ask"}
        self.assertEqual({each["command"]: each["decision"]
                          for each in self.machine.answers(expected, "--mode", "auto")}, expected)

    def test_an_inherited_variable_that_changes_the_install_asks(self):
        for command, name, value in (("npm install", "NPM_CONFIG_REGISTRY", "https://example.org"),
                                     ("npm install", "NPM_CONFIG_IGNORE_SCRIPTS", "false"),
                                     ("pip install a", "PIP_NO_BINARY", "a")):
            self.assertEqual(self.machine.answer(command, env={name: value})["decision"], "ask",
                             name)
