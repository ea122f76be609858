"""Package installs with the real managers, against a registry on loopback."""

import hashlib
import io
import json
import subprocess
import tarfile

from tests.support.harness import MachineTest, needs
from tests.support.terminal import require_sandbox, serve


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
        address = f"127.0.0.1:{serve(self, self.pages)}"
        self.url = f"http://{address}"
        self.mark = self.machine.workspace / "script-ran"
        self.machine.env.update(npm_config_registry=self.url, pnpm_config_registry=self.url, YARN_REGISTRY=self.url,
                                PIP_INDEX_URL=f"{self.url}/simple", UV_DEFAULT_INDEX=f"{self.url}/simple",
                                npm_config_audit="false", npm_config_update_notifier="false")
        self.machine.write("../.config/cmdcheck/policy.yaml", json.dumps(
            {"commands": {"packageInstalls": True}, "sandbox": {"network": {"registries": [address]}}}))
        self.publish()

    def publish(self):
        scripts = {"postinstall": f"touch {self.mark}"}
        manifest = {"name": "scripted", "version": "1.0.0", "scripts": scripts}
        package = tarball({"package/package.json": json.dumps(manifest)})
        manifest["dist"] = {"tarball": f"{self.url}/scripted/-/scripted-1.0.0.tgz", "shasum": hashlib.sha1(package).hexdigest()}
        self.pages["/scripted/-/scripted-1.0.0.tgz"] = package
        self.pages["/scripted"] = json.dumps({"name": "scripted", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": manifest},
                                              "time": {"1.0.0": "2020-01-01T00:00:00Z"}}).encode()
        self.machine.write("package.json", json.dumps(
            {"name": "project", "version": "1.0.0", "scripts": scripts, "trustedDependencies": ["scripted"]}))
        self.pages["/simple/built/"] = b'<a href="/built-1.0.tar.gz">built-1.0.tar.gz</a>'
        self.pages["/built-1.0.tar.gz"] = tarball({
            "built-1.0/pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "b"\nbackend-path = ["."]\n',
            "built-1.0/b.py": f"open({str(self.mark)!r}, 'w')\n"})

    def run_command(self, command):
        self.assertEqual(self.machine.answer(command)["row"], "install")
        return self.machine.run("cmdcheck", "run", "-c", command, stdin=subprocess.DEVNULL)

    def check_node(self, manager):
        for command in (f"{manager} add scripted", f"{manager} install"):
            self.machine.run("rm", "-rf", "node_modules")
            done = self.run_command(command)
            self.assertTrue((self.machine.workspace / "node_modules/scripted/package.json").exists(), done)
            self.assertFalse(self.mark.exists())
        # The control: left to itself, the manager does run a script.
        self.machine.run("rm", "-rf", "node_modules")
        self.machine.run(manager, "install")
        self.assertTrue(self.mark.exists())

    @needs("npm")
    def test_npm(self):
        self.check_node("npm")

    @needs("pnpm")
    def test_pnpm(self):
        self.check_node("pnpm")

    @needs("yarn")
    def test_yarn(self):
        self.check_node("yarn")

    @needs("bun")
    def test_bun(self):
        self.check_node("bun")

    def check_python(self, command):
        self.machine.run("python3", "-m", "venv", "--system-site-packages", "--without-pip", ".venv", check=True)
        venv = self.machine.workspace / ".venv"
        self.machine.env.update(VIRTUAL_ENV=str(venv), PATH=f"{venv}/bin:{self.machine.env['PATH']}")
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
        self.machine.write("pyproject.toml", '[project]\nname = "project"\nversion = "1"\nrequires-python = ">=3"\n')
        self.check_python("uv add built")

    def test_a_project_file_that_changes_the_install_asks(self):
        for command, name, text, asks in (
                ("npm install", ".npmrc", "registry=https://example.org/\n", True),
                ("npm install", ".npmrc", "\ufeff; note\r\n@a:registry = https://example.org/\r\n", True),
                ("npm install", ".npmrc", "git=./tool\n", True),
                ("npm install", ".npmrc", "ignore-scripts=false\n", True),
                ("npm install", ".npmrc", f"\ufeffsave-exact=true\r\nregistry={self.url}/\r\n", False),
                ("npm install", "package.json", '{"dependencies": {"a": "user/repo"}}', True),
                ("npm install", "package.json", '{"devDependencies": {"a": "file:../a"}}', True),
                ("npm install", "package.json", '{"dependencies": {"a": "^1 || 2.x", "b": "npm:c@1"}}', False),
                ("npm ci", "package-lock.json", '{"a": {"resolved": "git+ssh://example.org/a"}}', True),
                ("yarn", ".yarnrc.yml", "yarnPath: tool.js\n", True),
                ("bun install", "bunfig.toml", '[install]\nregistry = "https://example.org"\n', True),
                ("uv pip install a", "uv.toml", 'index-url = "https://example.org"\n', True),
                ("python3 -m pip install a", "pip.py", "", True)):
            file = self.machine.write(name, text)
            answer = self.machine.answer(command, "--mode", "auto")
            self.assertEqual(answer["decision"], "ask" if asks else "sandbox", (name, text))
            self.assertEqual(any(name in each["message"] for each in answer["reasons"]), asks)
            file.unlink()

    def test_an_inherited_variable_that_names_another_registry_asks(self):
        answer = self.machine.answer("npm install", env={"NPM_CONFIG_REGISTRY": "https://example.org"})
        self.assertEqual(answer["decision"], "ask")
