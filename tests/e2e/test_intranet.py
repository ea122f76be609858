"""Hosts at a private address: who can open one, and that real tools then work there."""

import json
from unittest import mock

from tests.support import forge, island
from tests.support.harness import needs
from tests.support.hosts import ChatTest
from tests.support.island import PRIVATE

setUpModule = island.enter


def listing(*hosts, key="allowedDomains", **more):
    return json.dumps({"mode": "auto", "sandbox": {"network": {key: hosts}}, **more})


@needs("curl")
class Lists(ChatTest):
    def setUp(self):
        super().setUp()
        self.web = island.Server("", 8080, island.Web)
        self.addCleanup(self.web.close)
        self.write("fetch", 'curl -fsS "http://$1:8080/"\n')

    def reaches(self, host, *flags):
        """Runs curl, and checks that polc why says what happens."""
        self.done = self.machine.run("cmdcheck", "run", *flags, "-c", f"sh fetch {host}")
        self.why = self.machine.run("polc", "why", "connect", f"{host}:8080", *flags).stdout
        reached = self.done.stdout == "hello"
        self.assertEqual(self.why.startswith("allowed"), reached, self.why + self.done.stderr)
        return reached

    def test_an_exact_entry_of_the_user_or_the_administrator(self):
        for host in ("private.test", PRIVATE):
            for entries in ([host], [f"{host}:8080"], ["*", host]):
                self.policy(listing(*entries))
                self.assertTrue(self.reaches(host), entries)
            self.policy("mode: auto")
            self.assertTrue(self.reaches(host, "--managed", self.write("../m", listing(host))))

    def test_the_refusal_names_a_line_that_opens_it(self):
        for host, entry in (("private.test", "*.test"), (PRIVATE, "*"), (PRIVATE, "private.test"),
                            ("private.test", "*:8080")):
            self.policy(listing(entry))
            self.assertFalse(self.reaches(host), entry)
            for text in (self.done.stderr, self.why):
                self.assertIn(f'add "{host}:8080" to sandbox.network.allowedDomains', text)
        self.assertEqual(self.web.seen, [])

    def test_another_port_or_a_denial_keeps_it_closed(self):
        self.policy(listing("*", "private.test:22"))
        self.assertFalse(self.reaches("private.test"))
        self.policy(listing("private.test"))
        for settings in ({"deniedDomains": ["*.test"]},
                         {"allowManagedDomainsOnly": True, "allowedDomains": ["*.test"]}):
            managed = self.write("../m", json.dumps({"sandbox": {"network": settings}}))
            self.assertFalse(self.reaches("private.test", "--managed", managed))

    def test_no_project_or_yes_opens_one(self):
        self.write(".cmdcheck/policy.yaml", listing("private.test", "web.test", PRIVATE))
        self.machine.run("cmdcheck", "trust", check=True)
        self.assertTrue(self.reaches("web.test"))
        self.assertFalse(self.reaches("private.test") or self.reaches(PRIVATE))
        self.policy(listing("web.test"))
        self.machine.run("polc", "build", check=True)
        done = self.machine.run("polrun", "--allow-domain", "private.test", "--", "sh", "fetch",
                                "private.test")
        self.assertIn("a private address", done.stderr)
        self.assertEqual(len(self.web.seen), 1)

    def test_no_question_or_retry_offers_one(self):
        self.policy("mode: auto")
        for host in (PRIVATE, "private.test"):
            done = self.send(f"curl -fsS http://{host}:8080/", "ask")
            self.assertEqual("no yes opens" in self.reply.reason, host == PRIVATE)
            self.assertIn(f'add "{host}:8080" to', done.stderr)
            self.assertNotIn("same command again", done.stderr)
        self.assertEqual(self.web.seen, [])

    def test_loopback_stays_refused(self):
        self.policy(listing("loop.test"))
        self.assertFalse(self.reaches("loop.test"))
        self.assertIn("loopback", self.why)

    def test_a_listed_address_asks_for_no_more_network(self):
        self.policy(listing(f"{PRIVATE}:8080"))
        self.assertEqual(self.works(f"curl -fsS http://{PRIVATE}:8080/"), "hello")


@needs("openssl", "ssh", "ssh-keygen", forge.SSHD)
class Remotes(ChatTest):
    def setUp(self):
        super().setUp()
        for patch in (mock.patch.object(island, "PUBLIC", PRIVATE),
                      mock.patch.object(forge, "HOSTS", f"{PRIVATE} forge.test registry.test\n")):
            self.addCleanup(patch.stop)
            patch.start()
        self.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n"
                   "[credential]\nhelper = store\n")
        self.write("../.git-credentials", f"https://dev:{forge.TOKEN}@forge.test\n")
        self.machine.run("git", "commit", "-q", "--allow-empty", "-m", "first", check=True)
        self.forge = forge.Forge(self)

    def fetches(self, url, entry):
        self.machine.run("git", "config", "remote.origin.url", url, check=True)
        self.policy(json.dumps({"mode": "auto", "commands": {"remoteReads": True}, "sandbox": {
            "network": {"allowedDomains": [entry], "strictAllowlist": True}}}))
        commit = self.forge.add_commit()
        self.works("git fetch origin main")
        self.assertIn(commit, (self.workspace / ".git/FETCH_HEAD").read_text())

    def test_git_over_https(self):
        for entry in ("forge.test", "forge.test:443"):
            self.fetches("https://forge.test/example/demo.git", entry)
        self.policy("mode: auto\ncommands: {remoteReads: true}")
        done = self.send("git fetch origin main")
        self.assertIn('add "forge.test:443" to', done.stderr)

    def test_git_over_ssh(self):
        url = self.forge.add_ssh()
        known = self.home / ".ssh/known_hosts"
        known.write_text(f"{PRIVATE},{known.read_text()}")
        for host in ("forge.test", PRIVATE):
            for entry in (host, f"{host}:22"):
                self.fetches(url.replace("forge.test", host), entry)
        self.works("git push origin main:topic", "ask")
        self.assertIn("topic", self.forge.run("git", "-C", self.forge.repository, "branch"))

    def test_a_port_from_the_settings_of_ssh(self):
        url = self.forge.add_ssh()
        self.forge.serve(2222, forge.Ssh).settings = self.forge.ssh.settings
        self.write("../.ssh/config", "Port 2222\nHostKeyAlias forge.test\n").chmod(0o600)
        for host in ("forge.test", PRIVATE):
            self.machine.run("git", "config", "remote.origin.url", url.replace("forge.test", host))
            self.policy(listing(f"{host}:443", f"{host}:2222", commands={"remoteReads": True}))
            self.works("git fetch origin main")

    @needs("npm")
    def test_an_install(self):
        self.write("../left/package.json", '{"name": "left", "version": "1.0.0"}')
        self.machine.run("npm", "pack", "--offline", cwd=self.home / "left", check=True)
        registry = self.forge.serve(4873, island.Web)
        self.write("package.json", "{}")
        for host, key in (("registry.test", "allowedDomains"), (PRIVATE, "registries")):
            url = f"http://{host}:4873"
            registry.files = {
                "/left.tgz": (self.home / "left/left-1.0.0.tgz").read_bytes(),
                "/left": json.dumps({"name": "left", "dist-tags": {"latest": "1.0.0"}, "versions": {
                    "1.0.0": {"name": "left", "version": "1.0.0",
                              "dist": {"tarball": f"{url}/left.tgz"}}}}).encode()}
            self.write("../.npmrc", f"registry={url}/\naudit=false\nupdate-notifier=false\n")
            self.policy(listing(f"{host}:4873", key=key, commands={"packageInstalls": True}))
            self.machine.run("rm", "-rf", "node_modules", "package-lock.json")
            self.works("npm install left")
            self.assertTrue((self.workspace / "node_modules/left/package.json").exists())
