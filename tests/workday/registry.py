"""The package registry of a chat's network. It packs the folders that the script put in PACKAGES.

    npm/NAME/VERSION/      is served under /npm
    go/MODULE@VERSION/     under /go, as a module proxy
    pypi/NAME-VERSION/     under /pypi, as a wheel
    Debian's Maven repository, under /maven
"""

import hashlib
import http.server
import io
import json
import tarfile
import zipfile
from gzip import compress
from pathlib import Path

from tests.support import island

PACKAGES = Path("/opt/packages")
MAVEN = Path("/usr/share/maven-repo")
URL = "http://registry.test"
RELEASED = "2020-01-01T00:00:00Z"


def files_in(folder, prefix=""):
    return {f"{prefix}{path.relative_to(folder)}": path.read_bytes()
            for path in sorted(folder.rglob("*")) if path.is_file()}


# Archives hold no time, since lock files record their hashes.
def tarball(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return compress(data.getvalue(), mtime=0)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return data.getvalue()


def npm_pages():
    for package in PACKAGES.glob("npm/*"):
        versions = {}
        for folder in sorted(package.iterdir()):
            path = f"/npm/{package.name}/-/{package.name}-{folder.name}.tgz"
            content = tarball(files_in(folder, "package/"))
            versions[folder.name] = {
                **json.loads((folder / "package.json").read_text()),
                "dist": {"tarball": URL + path, "shasum": hashlib.sha1(content).hexdigest()}}
            yield path, content
        yield f"/npm/{package.name}", json.dumps(
            {"name": package.name, "dist-tags": {"latest": max(versions)}, "versions": versions,
             "time": dict.fromkeys(versions, RELEASED)}).encode()


def go_pages():
    for folder in PACKAGES.glob("go/**/*@*"):
        name = str(folder.relative_to(PACKAGES / "go"))
        module, version = name.split("@")
        base = f"/go/{module}/@v"
        yield f"{base}/list", version.encode()
        yield f"{base}/{version}.info", json.dumps({"Version": version, "Time": RELEASED}).encode()
        yield f"{base}/{version}.mod", (folder / "go.mod").read_bytes()
        yield f"{base}/{version}.zip", zipped(files_in(folder, f"{name}/"))


def pypi_pages():
    for folder in PACKAGES.glob("pypi/*"):
        name, version = folder.name.split("-")
        wheel, info = f"{folder.name}-py3-none-any.whl", f"{folder.name}.dist-info"
        yield f"/pypi/{name}/", f'<!DOCTYPE html><a href="/pypi/{wheel}">{wheel}</a>'.encode()
        yield f"/pypi/{wheel}", zipped({
            **files_in(folder),
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{info}/RECORD": ""})


def maven_page(path):
    file = MAVEN / path.removeprefix("/maven/").removesuffix(".sha1")
    if not path.startswith("/maven/") or not file.is_file():
        return None
    content = file.read_bytes()
    return hashlib.sha1(content).hexdigest().encode() if path.endswith(".sha1") else content


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        content = self.server.pages.get(path) or maven_page(path)
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Type", "text/html" if path.endswith("/") else "application/json")
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *arguments):
        pass


def serve():
    server = island.Server(island.PUBLIC, 80, Handler)
    server.pages = dict([*npm_pages(), *go_pages(), *pypi_pages()])
