"""pip of a virtual environment, uv sync, go and cargo through the hook, against a registry."""

import hashlib
import io
import json
import zipfile

from tests.e2e.test_installs import tarball
from tests.support import island
from tests.support.harness import needs
from tests.support.hosts import ChatTest
from tests.support.terminal import serve

setUpModule = island.enter


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


class Fetches(ChatTest):
    def setUp(self):
        super().setUp()
        self.pages = {}
        address = f"registry.test:{serve(self, self.pages, island.PUBLIC)}"
        self.url = f"http://{address}"
        self.policy(json.dumps({"mode": "auto", "commands": {"packageInstalls": True},
                                "sandbox": {"network": {"registries": [address]}}}))

    def publish_wheel(self):
        name, info = "tiny-1.0-py3-none-any.whl", "tiny-1.0.dist-info"
        metadata = "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n"
        self.pages["/simple/tiny/"] = (
            f'<a href="/{name}" data-core-metadata="true">{name}</a>'.encode())
        self.pages[f"/{name}.metadata"] = metadata.encode()
        self.pages[f"/{name}"] = zipped({
            "tiny.py": "print('tiny')\n", f"{info}/RECORD": "",
            f"{info}/METADATA": metadata,
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"})
        self.machine.env.update(PIP_TRUSTED_HOST="registry.test",
                                PIP_INDEX_URL=f"{self.url}/simple",
                                UV_DEFAULT_INDEX=f"{self.url}/simple")

    def test_a_virtual_environments_own_pip(self):
        if self.machine.run("python3", "-m", "venv", ".venv").returncode:
            self.skipTest("python3 can't make a virtual environment with pip")
        self.publish_wheel()
        self.works(".venv/bin/pip install tiny")
        self.works("source .venv/bin/activate && pip install --force-reinstall tiny")
        self.assertEqual(self.works(".venv/bin/python -m tiny"), "tiny\n")

    @needs("uv")
    def test_uv_sync(self):
        self.publish_wheel()
        project = '[project]\nname = "p"\nversion = "1"\nrequires-python = ">=3"\n'
        self.write("pyproject.toml", project + 'dependencies = ["tiny"]\n')
        self.works("uv sync")
        self.assertEqual(self.works(".venv/bin/python -m tiny"), "tiny\n")
        self.write("pyproject.toml", project + '[build-system]\nrequires = []\n'
                   'build-backend = "b"\nbackend-path = ["."]\n')
        self.assertIn("backend-path", self.ask("claude", "uv sync").reason)

    @needs("go")
    def test_go_mod_download(self):
        module, at = "module example.org/tiny\n", "/example.org/tiny/@v/v1.0.0"
        self.pages.update({f"{at}.info": b'{"Version": "v1.0.0"}', f"{at}.mod": module.encode(),
                           f"{at}.zip": zipped({"example.org/tiny@v1.0.0/go.mod": module,
                                                "example.org/tiny@v1.0.0/a.go": "package tiny\n"})})
        self.machine.env.update(GOPROXY=self.url, GOSUMDB="off")
        self.write("go.mod", "module p\ngo 1.16\nrequire example.org/tiny v1.0.0\n")
        self.works("go mod download example.org/tiny")
        self.works("go list example.org/tiny")

    @needs("cargo")
    def test_cargo_fetch(self):
        if self.machine.run("cargo", "-V").stdout.split()[1:] < ["1.68"]:
            self.skipTest("this cargo has no sparse registries")
        crate = tarball({"tiny-1.0.0/Cargo.toml": '[package]\nname = "tiny"\nversion = "1.0.0"\n',
                         "tiny-1.0.0/src/lib.rs": ""})
        self.pages.update({
            "/config.json": json.dumps({"dl": self.url}).encode(), "/tiny/1.0.0/download": crate,
            "/ti/ny/tiny": json.dumps({"name": "tiny", "vers": "1.0.0", "deps": [], "features": {},
                                       "cksum": hashlib.sha256(crate).hexdigest()}).encode()})
        self.write("../.cargo/config.toml", '[source.crates-io]\nreplace-with = "own"\n'
                   f'[source.own]\nregistry = "sparse+{self.url}/"\n')
        self.write("Cargo.toml",
                   '[package]\nname = "p"\nversion = "0.1.0"\n[dependencies]\ntiny = "1"\n')
        self.write("src/lib.rs", "")
        self.works("cargo fetch")
        self.works("cargo tree --offline")
