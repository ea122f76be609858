"""Everyday programs behind the proxy, and ports forwarded both ways."""

import json
import socket
import socketserver
import ssl

from tests.support import island
from tests.support.harness import needs
from tests.support.island import PUBLIC, IslandTest, Web

setUpModule = island.enter


class SecureWeb(Web):
    def setup(self):
        self.request = self.server.context.wrap_socket(self.request, server_side=True)
        super().setup()

    def finish(self):
        super().finish()
        self.request.close()


class SshGreeting(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"SSH-2.0-test\r\n")
        self.server.seen.append(self.rfile.readline())


@needs("curl", "openssl")
class Tools(IslandTest):
    def setUp(self):
        super().setUp()
        key, certificate = self.machine.base / "key", self.machine.workspace / "certificate"
        self.machine.run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                         "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=web.test", "-addext",
                         "subjectAltName=DNS:web.test,DNS:registry.test", "-keyout", key,
                         "-out", certificate, check=True)
        self.secure = self.serve(PUBLIC, 443, SecureWeb)
        self.secure.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.secure.context.load_cert_chain(certificate, key)
        for name in ("CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE",
                     "npm_config_cafile"):
            self.machine.env[name] = str(certificate)
        self.policy(allowedDomains=["web.test"])

    def test_curl_and_urllib(self):
        self.assertEqual(self.output("curl -fsS https://web.test/"), "hello")
        fetch = "import urllib.request as u; print(u.urlopen('https://web.test/').read())"
        self.assertEqual(self.output(f'python3 -c "{fetch}"'), "b'hello'\n")

    def test_httpx(self):
        if self.machine.run("python3", "-c", "import httpx").returncode:
            self.skipTest("not installed: httpx")
        fetch = "import httpx; print(httpx.get('https://web.test/').text)"
        self.assertEqual(self.output(f'python3 -c "{fetch}"'), "hello\n")

    def test_git_clone(self):
        self.machine.run("sh", "-ec", "echo text > file; git add file; git -c user.name=a -c "
                         "user.email=a@web.test commit -m a; git update-server-info", check=True)
        folder = self.machine.workspace / ".git"
        self.secure.files = {f"/{path.relative_to(folder)}": path.read_bytes()
                             for path in folder.rglob("*") if path.is_file()}
        command = 'cd "$(mktemp -d)" && git clone -q https://{}/ copy && cat copy/file'
        self.assertEqual(self.output(command.format("web.test")), "text\n")
        self.assertIn("403", self.inside(command.format("other.test")).stderr)

    @needs("ssh")
    def test_git_over_ssh_reaches_the_server_or_says_why_not(self):
        server = self.serve(PUBLIC, 22, SshGreeting)
        done = self.inside('git ls-remote git@web.test:a; ssh -o "$POLRUN_SSH_OPTION" web.test')
        self.assertEqual([line[:15] for line in server.seen], [b"SSH-2.0-OpenSSH"] * 2, done.stderr)
        self.assertRegex(self.inside("git ls-remote git@other.test:a").stderr,
                         "polrun-proxy: .*other.test:22 .*allowedDomains")

    @needs("node")
    def test_node_by_a_tunnel(self):
        self.machine.write("get.js", """
            const {hostname, port} = new URL(process.env.HTTPS_PROXY), host = 'web.test';
            const agent = new (require('http').Agent)();
            require('http').request({hostname, port, agent, method: 'CONNECT', path: host + ':443'})
              .on('connect', (_, socket) => require('https').get({host, createConnection:
                () => require('tls').connect({socket, servername: host})},
                answer => answer.pipe(process.stdout))).end();""")
        self.assertEqual(self.output("node get.js"), "hello")

    @needs("node")
    def test_node_fetch(self):
        if "--use-env-proxy" not in self.machine.run("node", "--help").stdout:
            self.skipTest("this Node is too old for NODE_USE_ENV_PROXY")
        fetch = "fetch('https://web.test/').then(answer => answer.text()).then(console.log)"
        self.assertEqual(self.output(f'node -e "{fetch}"'), "hello\n")

    @needs("java", "javac")
    def test_the_jvm(self):
        self.machine.write("Get.java", """class Get { public static void main(String[] words)
            throws Exception { java.net.URI.create("http://web.test/").toURL().openStream()
            .transferTo(System.out); System.out.flush(); } }""")
        self.assertEqual(self.output("java Get.java 2>&1"), "hello")
        # Behind a version manager's shim, only the variable can tell it.
        shim = self.machine.write("../shims/java", '#!/bin/sh\nPATH=${PATH#*:} exec java "$@"')
        shim.chmod(0o755)
        path = f"{self.home}/shims:{self.machine.env['PATH']}"
        self.assertEqual(self.output("java Get.java", env={"PATH": path}), "hello")

    @needs("npm")
    def test_npm_installs_from_the_users_registry_and_not_the_projects(self):
        self.machine.write("package/package.json", '{"name": "part", "version": "1.0.0"}')
        archive = self.machine.run("tar", "cz", "package", text=False, check=True).stdout
        version = {"name": "part", "version": "1.0.0",
                   "dist": {"tarball": "https://registry.test/part.tgz"}}
        self.secure.files = {"/part.tgz": archive, "/part": json.dumps({
            "name": "part", "dist-tags": {"latest": "1.0.0"},
            "versions": {"1.0.0": version}}).encode()}
        (self.machine.home / ".npmrc").write_text(
            "registry = https://registry.test/\r\n//registry.test/:_authToken=hunter2\r\n")
        self.machine.write("package.json", "{}")
        self.machine.write(".npmrc", "@own:registry=http://other.test/\n")
        planted = self.machine.write("bin/yarn", "#!/bin/sh\necho http://other.test/\n")
        planted.chmod(0o755)
        self.policy(mode="registries")
        self.output("npm install --no-audit part && ! curl -f http://other.test/ && "
                    "! env | grep hunter2",
                    env={"PATH": f"{planted.parent}:{self.machine.env['PATH']}"})
        self.assertTrue((self.machine.workspace / "node_modules/part/package.json").exists())
        self.assertIn(("other.test", "unlisted", "sandbox.network.registries"), self.refusals())

    @needs("npm")
    def test_the_projects_npm_settings_still_outrank_the_users(self):
        self.write("../.npmrc", "registry=http://user.test/\n@a:registry=http://scope.test/\n")
        self.write(".npmrc", "registry=http://project.test/\n")
        self.write("package.json", "{}")
        self.assertEqual(self.output("npm config get registry @a:registry"),
                         "registry=http://project.test/\n@a:registry=http://scope.test/\n")

    def test_pip_is_asked_too(self):
        if self.machine.run("python3", "-Ic", "import pip").returncode:
            self.skipTest("not installed: pip")
        self.policy(mode="registries")
        self.output("curl -f registry.test && ! curl -f other.test",
                    env={"PIP_EXTRA_INDEX_URL": "http://registry.test/simple"})

    def test_registries_in_the_policy_replace_the_package_managers(self):
        (self.machine.home / ".npmrc").write_text("registry=http://other.test/\n")
        self.policy(mode="registries", registries=["registry.test"], allowedDomains=["web.test"])
        self.output("curl -f registry.test && ! curl -f other.test && ! curl -f web.test")


def greeting(address, port):
    try:
        with socket.create_connection((address, port), island.PATIENCE) as connection:
            return connection.makefile().read()
    except ConnectionError:
        return None


@needs("curl")
class Ports(IslandTest):
    def dev_server(self, address, *flags):
        """Greets on port 5173 until it is sent a line."""
        self.machine.write("server.py", f"""import socket, sys, threading
server = socket.create_server(({address!r}, 5173),
                              family=socket.AF_INET6 if ':' in {address!r} else socket.AF_INET)
def serve():
    while True:
        server.accept()[0].sendall(b'hi')
threading.Thread(target=serve, daemon=True).start()
print(flush=True)
sys.stdin.readline()
""")
        process = self.start("python3 server.py; cat", *flags)
        self.assertEqual(process.stdout.readline(), "\n")
        return process

    def test_a_server_is_published_on_loopback_only_while_it_listens(self):
        for address in ("0.0.0.0", "::1") if socket.has_dualstack_ipv6() else ("0.0.0.0",):
            process = self.dev_server(address)
            self.assertEqual(island.wait_until(lambda: greeting("127.0.0.1", 5173)), "hi")
            self.assertIsNone(greeting(PUBLIC, 5173))
            print(file=process.stdin, flush=True)
            island.wait_until(lambda: greeting("127.0.0.1", 5173) is None)
            process.communicate()
            self.assertEqual(self.report()["published"], [5173])

    def test_without_local_binding_only_publish_opens_a_port(self):
        self.policy(allowLocalBinding=False)
        process = self.dev_server("127.0.0.1", "--publish", 5173)
        self.assertEqual((greeting("127.0.0.1", 5173), greeting(PUBLIC, 5173)), ("hi", None))
        process.communicate()
        self.output("timeout 1 python3 -m http.server 5173; true")
        self.assertEqual(self.report()["published"], [])

    def test_a_port_that_is_taken_stays_the_hosts(self):
        done = self.inside("echo ran", "--publish", self.serve("127.0.0.1", 5173, Web).port)
        self.assertEqual((done.returncode, done.stdout), (125, ""))
        self.assertIn("127.0.0.1:5173", done.stderr)

    def test_host_ports_and_no_others(self):
        listed, other = self.serve("127.0.0.1", 0, Web), self.serve("127.0.0.1", 0, Web)
        self.policy(hostPorts=[listed.port])
        command = f"curl -fsS localhost:{listed.port} && ! curl localhost:{other.port}"
        self.assertEqual(self.output(command), "hello")

    def test_loopback_is_the_sandboxs_own_in_each_mode(self):
        self.machine.write("page", "own")
        for settings in ({"mode": "off"}, {"allowedDomains": ["web.test"]}):
            self.policy(**settings)
            self.assertEqual(self.output(
                "python3 -m http.server 8000 >&2 & curl -fs --retry 30 --retry-delay 1 "
                "--retry-connrefused localhost:8000/page; kill $!"), "own")
