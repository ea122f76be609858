"""One audit.path for several users, none of whom can use it against another."""

import json
import unittest

from tests.root.test_managed_policy import can_mount
from tests.support.harness import MachineTest

SETUP = """
    mount -t tmpfs -o mode=755 none /mnt
    cp "$(command -v cmdcheck)" /mnt && cd /mnt
    mkdir -m 1777 logs
    echo "{permissions: {deny: [Bash]}, audit: {path: /mnt/logs/audit.jsonl, $0}}" >org.yaml
    for user in 1 2; do install -d -o $user -m 700 $user $user/work; done
    as() { user=$1; shift; (cd /mnt/$user/work; HOME=/mnt/$user \\
           setpriv --reuid=$user --regid=$user --clear-groups "$@"); }
    say() { as $1 /mnt/cmdcheck run --managed /mnt/org.yaml -c "true $2" 2>>/mnt/said || true; }
    log() { as $1 /mnt/cmdcheck log --managed /mnt/org.yaml --json; }
"""


@unittest.skipUnless(can_mount(), "needs root and a mount namespace")
class SharedLog(MachineTest):
    def shell(self, script, settings=""):
        done = self.machine.run("unshare", "-m", "sh", "-ec", SETUP + script, settings, umask=0o022)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.splitlines()

    def records(self, script, settings=""):
        return [(each["uid"], each["command"].split()[1])
                for each in map(json.loads, self.shell(script, settings))]

    def test_each_user_gets_a_private_file(self):
        script = "say 1 a; say 2 b; say 1 c; say 2 d;"
        self.assertEqual(self.records(script + "log 1; log 2"),
                         [(1, "a"), (1, "c"), (2, "b"), (2, "d")])
        self.assertEqual(self.shell(script + "stat -c '%u %a %n' logs/*; ! grep logs/ said"),
                         ["2 600 logs/audit-2.jsonl", "1 600 logs/audit.jsonl"])

    def test_a_name_that_another_user_took_is_passed_over(self):
        for make in ("install -m 666 /dev/null", "ln -s /mnt/2/victim", "mkfifo -m 666", "mkdir"):
            with self.subTest(make):
                self.assertEqual(self.records(f"""
                    as 2 touch /mnt/2/victim
                    for name in audit.jsonl audit-2.jsonl; do as 1 {make} /mnt/logs/$name; done
                    say 2 a; say 2 b; log 2
                    [ ! -s 2/victim ] && [ $(find logs -user 2 | wc -l) = 1 ] || exit 1
                    [ -z "$(find logs -user 1 -type f -size +0)" ]"""), [(2, "a"), (2, "b")])

    def test_rotation_passes_over_planted_parts(self):
        forged = json.dumps({"version": 1, "event": "decision", "id": "1", "decision": "deny",
                             "uid": 2, "command": "true forged"})
        script = f"""
            echo '{forged}' | as 1 tee /mnt/logs/audit.jsonl.1 /mnt/logs/audit.jsonl.3 >/dev/null
            for word in a b c d e f; do say 2 $word; done
            log 2
            [ $(grep -l forged logs/* | wc -l) = 2 ]"""
        self.assertEqual(self.records(script, "maxSize: 1, keepFiles: 3"),
                         [(2, "d"), (2, "e"), (2, "f")])

    def test_one_file_that_the_administrator_offers(self):
        self.assertEqual(self.records("""
            install -m 622 /dev/null logs/audit.jsonl; chmod 755 logs
            say 1 a; say 2 b; say 1 c; cat logs/*""", "maxSize: 1"), [(1, "a"), (2, "b"), (1, "c")])
