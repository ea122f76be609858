"""`polc build --emit sbpl`, evaluated, against the answers that the policy itself gives."""

import itertools
import json
import re
from pathlib import PurePosixPath

from tests.support.polc import PolcTest
from tests.support.random_paths import MACHINES, TMPDIR, Drawn, parameters, policy_answers
from tests.support.seatbelt import Profile

POLICIES = 100


class ProfileTest(PolcTest):
    def emit(self, policy, managed=None):
        """The profile's text and the warnings. self.layers has the flags for the same policy."""
        self.layers = ["--policy", self.machine.write("user.json", json.dumps(policy)),
                       "--managed", self.machine.write("managed.json", json.dumps(managed or {}))]
        done = self.polc("build", "--emit", "sbpl", *self.layers)
        return done.stdout, done.stderr

    def profile(self, sandbox, **more):
        return Profile(self.emit({"sandbox": sandbox})[0], parameters(MACHINES[0], **more))


class Files(ProfileTest):
    def compare(self, drawn, profile, warnings, path, wanted, bytewise):
        reads, writes = (profile.allows(f"file-{each}-data", path) for each in ("read", "write"))
        got = "-r"[reads] + "-w"[writes]
        # Only where polc has warned of it may the profile be stricter; it is never looser.
        stricter = ("allowRead on macOS" in warnings or
                    ("sharedTemp on macOS" in warnings and path.startswith("/private/tmp")))
        # Where regexes match bytes, a grant's [set] misses a longer character.
        stricter |= bytewise and not path.isascii() and "[!" in json.dumps(
            [layer["sandbox"]["filesystem"]["allowRead"] for layer in (drawn.user, drawn.managed)])
        if got != wanted and not (stricter and got < wanted):
            self.fail(f"{path!r}: the policy says {wanted}, the profile {got}\n"
                      f"{drawn.managed}\n{drawn.user}\n{drawn.roots['WORKSPACE']}")
        self.assertEqual(profile.allows("file-clone", path), reads, path)
        for operation in ("file-write-create", "file-write-unlink", "file-write-mode", "file-link"):
            self.assertTrue(writes or not profile.allows(operation, path), (operation, path))
        return got == wanted

    def test_generated_paths_get_the_policys_answers(self):
        equal = {"rw": 0, "r-": 0, "--": 0}
        for seed in range(POLICIES):
            drawn = Drawn(seed)
            text, warnings = self.emit(drawn.user, drawn.managed)
            profile = Profile(text, drawn.roots, "utf-8" if seed % 3 else "latin-1")
            answers = policy_answers(self.machine, self.layers, drawn.roots, drawn.paths)
            with self.subTest(seed=seed):
                for path, wanted in zip(drawn.paths, answers, strict=True):
                    equal[wanted] += self.compare(drawn, profile, warnings, path, wanted,
                                                  bytewise=not seed % 3)
        self.assertGreater(min(equal.values()), 1000, equal)

    def test_no_parent_can_carry_a_guarded_path_out_of_its_rule(self):
        tried = 0
        for seed in range(POLICIES // 2):
            drawn = Drawn(seed)
            text, warnings = self.emit(drawn.user, drawn.managed)
            if "can be renamed out" in warnings:
                continue
            profile = Profile(text, drawn.roots)
            for path in drawn.paths:
                guarded = [operation for operation in ("file-read-data", "file-write-data")
                           if not profile.allows(operation, path)]
                for parent in map(str, PurePosixPath(path).parents if guarded else []):
                    # polrun itself pins the folders above these, which only it knows.
                    if (not profile.allows("file-write-data", parent) or
                            any(root.startswith(f"{parent}/") for root in drawn.roots.values())):
                        continue
                    tried += 1
                    moved = f"{TMPDIR}/moved{path[len(parent):]}"
                    if profile.allows("file-write-unlink", parent, vnode_type="DIRECTORY"):
                        self.assertFalse(any(profile.allows(each, moved) for each in guarded),
                                         (seed, parent, path))
        self.assertGreater(tried, 500)

    def test_a_path_stays_text(self):
        name = '/srv/x")) (allow default) (deny nvram* (literal "; #| \\\\ ' + "é(" * 90
        for key, inside in (("allowWrite", True), ("denyWrite", False)):
            profile = self.profile({"filesystem": {"allowWrite": ["/srv"], key: [name]}})
            self.assertEqual([profile.allows("file-write-data", path) for path in
                              (name.replace("\\\\", "\\") + "/f", "/srv/x", "/etc/hosts")],
                             [inside, not inside, False])

    def test_a_wildcard_in_a_denial_takes_any_character(self):
        denials = ["/a/?", "/b/[!x]", "/c/[é]"]
        text, _ = self.emit({"sandbox": {"filesystem": {"denyRead": denials}}})
        for unit, path in itertools.product(("utf-8", "latin-1"), ("/a/é", "/b/語", "/c/é")):
            profile = Profile(text, parameters(MACHINES[0]), unit)
            self.assertFalse(profile.allows("file-read-data", path))

    def test_the_policys_own_protected_names(self):
        profile = self.profile({"filesystem": {"protect": [".tool", "~/a/conf/ci"]}})
        self.assertEqual([profile.allows("file-write-unlink", f"/Users/me/a/{name}") for name in
                          (".tool/x", "b/.TOOL", "conf/ci/x", "conf", "conf/other")],
                         [False] * 4 + [True])

    def test_a_long_list_is_split_into_rules(self):
        names = [f"/srv/folder{n}" for n in range(3000)]
        text, _ = self.emit({"sandbox": {"filesystem": {"allowWrite": names}}})
        profile = Profile(text, parameters(MACHINES[0]))
        self.assertLess(max(len(rule.filters) for rule in profile.rules["file-write*"]), 300)
        self.assertTrue(all(profile.allows("file-write-data", name) for name in names[::97]))

    def test_switches(self):
        def writable(profile):
            return [profile.allows("file-write-data", path)
                    for path in ("/Users/me/a/f", "/Users/me/.zshrc", f"{TMPDIR}/f", "/dev/null")]

        disabled = {"filesystem": {"disabled": True}}
        self.assertEqual(writable(self.profile({})), [True, False, True, True])
        self.assertEqual(writable(self.profile(disabled)), [True] * 4)
        for sandbox in ({}, disabled):
            self.assertEqual(writable(self.profile(sandbox, READ_ONLY="yes")),
                             [False, False, True, True])


class Network(ProfileTest):
    def test_generated_connections_get_the_policys_answers(self):
        """A name is reached directly, or through the proxy, which then asks the same policy."""
        seen = set()
        for mode, denied, ports, binding in itertools.product(
                ("off", "registries", "allowlist", "open"), ([], ["bad.example"]), ([], [5432]),
                (True, False)):
            profile = self.profile({"network": {
                "mode": mode, "allowedDomains": ["good.example"], "registries": ["good.example"],
                "deniedDomains": denied, "hostPorts": ports, "allowLocalBinding": binding}},
                PROXY_PORT="3128")
            proxied = profile.allows("network-outbound", remote=("localhost", 3128))
            for host, port in (("good.example", 443), ("bad.example", 443), ("other.example", 5432),
                               ("10.0.0.1", 53), ("localhost", 5432), ("localhost", 22)):
                allowed = self.polc("why", "connect", f"{host}:{port}", *self.layers
                                    ).stdout.startswith("allowed")
                direct = profile.allows("network-outbound", local=("localhost", 0),
                                        remote=(host, port))
                self.assertEqual(direct or (proxied and allowed and host != "localhost"), allowed,
                                 (mode, denied, ports, host, port))
                seen.add((allowed, direct))
            self.assertEqual(profile.allows("network-outbound", "/private/var/run/mDNSResponder",
                                            remote="unix-socket"), mode == "open" and not denied)
            self.assertEqual([profile.allows("network-bind", local=(host, 8000))
                              for host in ("localhost", "192.0.2.1")], [binding, False])
        self.assertEqual(len(seen), 3)

    def test_no_parameter_goes_past_a_managed_mode(self):
        for managed, proxy in (({"mode": "off"}, False), ({"mode": "allowlist"}, True),
                               ({"allowManagedDomainsOnly": True}, True)):
            text, _ = self.emit({}, {"sandbox": {"network": managed}})
            profile = Profile(text, parameters(MACHINES[0], NETWORK="direct", PROXY_PORT="3128"))
            self.assertEqual([profile.allows("network-outbound", remote=remote) for remote in
                              (("a.example", 443), ("localhost", 3128))], [False, proxy])

    def test_certificates_are_verified_only_with_a_network(self):
        proxy, locked = {"PROXY_PORT": "3128"}, {"allowManagedDomainsOnly": True}
        for managed, more, wanted in (({}, {}, False), ({}, proxy, True), (locked, proxy, False),
                                      ({}, {"NETWORK": "direct"}, True)):
            text, warnings = self.emit({}, {"sandbox": {"network": managed}})
            profile = Profile(text, parameters(MACHINES[0], **more))
            self.assertEqual(profile.allows("mach-lookup", global_name="com.apple.trustd.agent"),
                             wanted, (managed, more))
            self.assertEqual("gh and go" in warnings, managed == locked)

    def test_unix_sockets(self):
        network = {"network": {"mode": "open", "allowUnixSockets": ["~/run/*.sock"]}}
        paths = ("/Users/me/run/a.sock", f"{TMPDIR}/own", "/private/var/run/docker.sock")
        for more, answers in (({}, [True, True, False]), ({"NO_SOCKETS": "yes"}, [False] * 3)):
            profile = self.profile(network, **more)
            self.assertEqual([profile.allows("network-outbound", path, remote="unix-socket")
                              for path in paths], answers)


class TheRest(ProfileTest):
    def test_a_shell_has_what_it_needs_and_no_more(self):
        profile = self.profile({}, TERMINAL="/dev/ttys001")
        for allowed, operation, query in (
            (True, "process-fork", {}), (True, "process-exec", {"path": "/bin/sh"}),
            (True, "ipc-posix-sem", {}), (True, "file-read-data", {"path": "/"}),
            (True, "file-ioctl", {"path": "/dev/ttys001"}),
            (True, "signal", {"target": "same-sandbox"}),
            (True, "sysctl-read", {"sysctl_name": "hw.ncpu"}),
            (True, "mach-lookup", {"global_name": "com.apple.system.opendirectoryd.libinfo"}),
            (True, "sysctl-read", {"sysctl_name": "kern.sysv.semmns"}),  # Python's process pools
            (True, "mach-lookup", {"global_name": "com.apple.FSEvents"}),  # file watchers
            (True, "mach-lookup", {"global_name": "com.apple.SystemConfiguration.configd"}),  # uv
            (True, "mach-lookup", {"global_name": "com.apple.cfprefsd.agent"}),
            (True, "user-preference-read", {"preference_domain": "kCFPreferencesAnyApplication"}),
            (True, "mach-priv-task-port", {"target": "same-sandbox"}), (True, "ipc-sysv-sem", {}),
            (True, "iokit-open", {"iokit_registry_entry_class": "RootDomainUserClient"}),
            (False, "user-preference-read", {"preference_domain": "com.apple.Terminal"}),
            (False, "user-preference-write", {"preference_domain": "kCFPreferencesAnyApplication"}),
            (False, "mach-priv-task-port", {}), (False, "ipc-sysv-shm", {}),
            (False, "iokit-open", {}), (False, "distributed-notification-post", {}),
            (False, "sysctl-read", {"sysctl_name": "kern.proc.all"}),
            (False, "mach-lookup", {"global_name": "com.apple.dnssd.service"}),
            (False, "mach-lookup", {"global_name": "com.apple.coreservices.launchservicesd"}),
            (False, "mach-lookup", {"global_name": "com.apple.SecurityServer"}),
            (False, "sysctl-read", {"sysctl_name": "kern.procargs2"}),
            (False, "file-read-data", {"path": "/dev/ttys002"}),
            (False, "file-write-data", {"path": "/dev/ttys002"}),
            (False, "system-fcntl", {"fcntl_command": 110}),
            (False, "signal", {}), (False, "process-info*", {}), (False, "lsopen", {}),
            (False, "appleevent-send", {}),
        ):
            self.assertEqual(profile.allows(operation, **query), allowed, (operation, query))

    def test_exec_false_leaves_one_program(self):
        profile = self.profile({"exec": False}, PROGRAM="/bin/cat")
        self.assertEqual([profile.allows("process-exec", path) for path in ("/bin/cat", "/bin/sh")],
                         [True, False])

    def test_what_cant_be_enforced_is_reported(self):
        self.assertEqual(self.emit({})[1], "")
        _, warnings = self.emit({"sandbox": {
            "exec": False, "allowDegraded": True, "syscalls": {"default": "log"},
            "limits": {"memory": "1G", "processes": 9, "cpu": 5},
            "filesystem": {"sharedTemp": False, "denyRead": ["~/a/**/b"], "denyWrite": ["~/**/c"],
                           "allowRead": ["~/a/**/d"]}}})
        keys = re.findall(r"user.json:1: warning: sandbox.(\S+) on macOS", warnings)
        self.assertCountEqual(keys, [
            "exec", "allowDegraded", "syscalls", "limits.memory", "limits.processes",
            *(f"filesystem.{key}" for key in ("sharedTemp", "denyRead", "denyWrite", "allowRead"))])

    def test_the_evaluator_refuses_a_broken_profile(self):
        for body in ('(allow file-reed*)', '(allow file* (subpath "/a/"))', '(allow file*',
                     '(allow file* (require-any))', '(allow file* (literal (param "UNSET")))',
                     '(allow file* (regex "^\\."))', f'(allow file* (literal "/{"a" * 1100}"))',
                     '(allow network-outbound (remote ip "a.example:1"))'):
            with self.assertRaises((ValueError, KeyError, AttributeError), msg=body):
                Profile(f"(version 1) {body}", {})
