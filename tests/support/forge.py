"""A forge for an island: git over https and ssh, a little of GitHub's API, and an npm registry.

Each refuses a client that lacks the login. The module must have called island.enter().
"""

import base64
import json
import os
import socketserver
import ssl
import subprocess
from pathlib import Path

from tests.support import island

TOKEN = "CANARY0token"
NAMES = ("github.com", "api.github.com", "forge.test", "other.test", "registry.test")
HOSTS = f"127.0.0.1 localhost\n{island.PUBLIC} {' '.join(NAMES)}\n"
CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "GIT_SSL_CAINFO")
PULL = {"number": 1, "title": "A title", "headRefName": "topic",
        "headRepository": {"name": "demo"}, "headRepositoryOwner": {"login": "example"}}
SSHD = "/usr/sbin/sshd"


class Api(island.Web):
    """Notes (method, host, path, whether it had the token) in server.seen."""

    def reply(self, status, body=b"{}", headers=(("Content-Type", "application/json"),)):
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def serve_git(self, body):
        path, _, query = self.path.partition("?")
        command = ["git", "-C", self.server.root, "http-backend"]
        done = subprocess.run(command, input=body, capture_output=True, env={
            "PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "dev", "REQUEST_METHOD": self.command,
            "PATH_INFO": path, "QUERY_STRING": query, "CONTENT_LENGTH": str(len(body)),
            "CONTENT_TYPE": self.headers["Content-Type"] or ""})
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        self.reply(200, content, [line.split(": ", 1) for line in head.decode().splitlines()])

    def do_GET(self):
        body = self.read_body()
        scheme, _, login = (self.headers["Authorization"] or "").partition(" ")
        known = TOKEN in (base64.b64decode(login).decode() if scheme == "Basic" else login)
        self.server.seen.append((self.command, self.headers["Host"], self.path, known))
        if not known:
            self.reply(401, headers=[("WWW-Authenticate", 'Basic realm="forge"')])
        elif ".git/" in self.path:
            self.serve_git(body)
        elif self.path.endswith("/graphql"):
            self.reply(200, json.dumps({"data": {"repository": {"pullRequest": PULL}}}).encode())
        else:
            self.reply(200, self.server.files.get(self.path, b'{"title": "A title"}'))

    do_POST = do_PUT = do_DELETE = do_GET


def serve_https(root, certificate):
    """Serves the repositories in `root`, and writes the certificate that clients must trust."""
    key = root / "tls.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=forge", "-keyout", key,
                    "-out", certificate, "-addext",
                    "subjectAltName=" + ",".join(f"DNS:{name}" for name in NAMES)],
                   check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = island.Server(island.PUBLIC, 443, Api)
    server.root, server.files = root, {}
    accept = server.get_request

    def accept_with_tls():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True), address
    server.get_request = accept_with_tls
    return server


class Ssh(socketserver.BaseRequestHandler):
    def handle(self):
        subprocess.run([SSHD, "-i", "-f", self.server.settings], stdin=self.request,
                       stdout=self.request, stderr=subprocess.DEVNULL)


class Forge:
    """Holds the repository example/demo, whose main branch is the workspace's."""

    def __init__(self, test):
        self.test, self.machine = test, test.machine
        self.root = self.machine.base / "forge"
        self.repository = self.root / "example/demo.git"
        self.run("git", "clone", "-q", "--bare", ".", self.repository)
        self.replace("/etc/hosts", HOSTS)
        certificate = self.machine.base / "tls.crt"
        self.machine.env.update(dict.fromkeys(CERTIFICATE_VARIABLES, str(certificate)))
        self.web = serve_https(self.root, certificate)
        self.test.addCleanup(self.web.close)

    def run(self, *command):
        return self.machine.run(*command, check=True).stdout

    def serve(self, port, handler):
        server = island.Server(island.PUBLIC, port, handler)
        self.test.addCleanup(server.close)
        return server

    def replace(self, path, text):
        """In the island's own mount namespace, until the test ends."""
        copy = self.root / Path(path).name
        copy.write_text(text)
        island.bind_over(path, copy)
        self.test.addCleanup(island.libc.umount2, os.fsencode(path), 2)

    def add_ssh(self, key="id_ed25519"):
        """Gives the user a key that sshd accepts, and returns the repository's address."""
        home = self.machine.home
        self.replace("/etc/passwd", f"git:x:{os.getuid()}:{os.getgid()}::{home}:/bin/sh\n")
        (home / ".ssh").mkdir(mode=0o700, exist_ok=True)
        for path in (home / ".ssh" / key, self.root / "host"):
            self.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path)
        (self.root / "keys").write_text((home / f".ssh/{key}.pub").read_text())
        (home / ".ssh/known_hosts").write_text(f"forge.test {(self.root / 'host.pub').read_text()}")
        settings = self.root / "sshd_config"
        settings.write_text(f"HostKey {self.root}/host\nAuthorizedKeysFile {self.root}/keys\n"
                            "StrictModes no\nUsePAM no\nPasswordAuthentication no\n")
        self.ssh = self.serve(22, Ssh)
        self.ssh.settings = settings
        return f"git@forge.test:{self.repository}"

    def add_commit(self):
        """Moves main on, as a colleague would, and returns the new commit."""
        git = ("git", "-C", self.repository)
        commit = self.run(*git, "commit-tree", "-p", "main", "-m", "more", "main^{tree}").strip()
        self.run(*git, "update-ref", "refs/heads/main", commit)
        return commit

    def tip(self, branch):
        return self.run("git", "-C", self.repository, "rev-parse", branch).strip()
