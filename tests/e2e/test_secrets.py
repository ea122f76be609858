"""Secrets in the project, met as an agent meets them: one hook call and one process a command."""

import base64
import shutil

from tests.support.hosts import HookTest

CANARY = "CANARY"
KEY = f"-----BEGIN PRIVATE KEY-----\n{CANARY}\n-----END PRIVATE KEY-----\n"
CERTIFICATE = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"


class SecretTest(HookTest):
    def setUp(self):
        super().setUp()
        self.need_sandbox()
        self.write = self.machine.write
        self.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
        self.write("../.ssh/id_ed25519", "HOME KEY")
        self.sh("git add . && git commit -qm first")

    def sh(self, script):
        done = self.machine.run("bash", "-c", script, errors="replace")
        self.assertEqual(done.returncode, 0, (script, done.stderr))
        return done.stdout

    def commit(self, name, content):
        self.write(name, content)
        self.sh(f"git add -f {name} && git commit -qm change")

    def played(self, command, decision):
        reply = self.ask("claude", command)
        if decision == "allow" and "later commands of this chat" in reply.reason:
            reply = self.ask("claude", command)  # the retry gets a no
        self.assertEqual(reply.decision, decision, (command, reply.reason))
        return self.carry_out(reply._replace(command=reply.command or command), errors="replace")

    def works(self, command, decision="allow"):
        done = self.played(command, decision)
        self.assertEqual(done.returncode, 0, (command, done.stderr))
        return done.stdout

    def works_after_yes(self, command):
        return self.works(command, "ask")

    def script_reads(self, path):
        self.write("read.sh", f"cat {path}")
        return self.played("sh read.sh", "allow").stdout


class Files(SecretTest):
    def test_keys_logins_and_state_are_secrets_in_any_folder(self):
        secrets = {
            "deploy/id_rsa": CANARY, "deploy/id_work": KEY, "tls/server.key": KEY,
            "tls/both.pem": CERTIFICATE + KEY, "tls/CRLF.PEM": KEY.replace("\n", "\r\n"),
            "config/master.key": CANARY + "0123456789abcdef" * 2, "app/release.jks": CANARY,
            ".netrc": CANARY, "a/.pgpass": CANARY, "a/.pypirc": CANARY,
            "a/.git-credentials": CANARY,
            "infra/terraform.tfstate": CANARY, "infra/terraform.tfstate.backup": CANARY,
            "infra/terraform.tfstate.17.backup": CANARY,
            ".npmrc": f"save-exact=true\r\n//example.org/:_authToken={CANARY}\r\n",
            "a/.npmrc": f"registry=https://dev:{CANARY}@example.org/",
            "b/.npmrc": f"; _auth = {CANARY}", "c/.npmrc": f"_password=${{A:-{CANARY}}}",
            ".yarnrc.yml": f'npmScopes:\n  a:\n    npmAuthToken: "{CANARY}"\n'}
        for name, content in secrets.items():
            self.write(name, content)
        self.assertEqual(set(self.decisions("claude", *(f"cat {name}" for name in secrets))),
                         {"ask"})
        self.assertEqual(self.script_reads(" ".join(secrets)), "")
        self.assertEqual(self.works(f"grep -r -e {CANARY} -e old . --exclude-dir=.git"),
                         "./file:old\n")

    def test_public_files_with_such_names_stay_readable(self):
        public = {
            "id_rsa.pub": "ssh-rsa AAAA\n", "ca.pem": CERTIFICATE, "id_list.py": "pass\n",
            "public.key": CERTIFICATE.replace("CERTIFICATE", "PUBLIC KEY"),
            ".npmrc": "always-auth=true\nregistry=https://example.org:8443/@a\n",
            "a/.npmrc": "//example.org/:_authToken=${NPM_TOKEN}\n",
            ".yarnrc.yml": 'npmAuthToken: "${NPM_TOKEN:-}"\n', "node_modules/a/test.pem": KEY}
        for name, content in public.items():
            self.write(name, content)
        self.assertEqual(self.works(f"cat {' '.join(public)}"), "".join(public.values()))
        self.assertEqual(self.script_reads(" ".join(public)), "".join(public.values()))
        self.works("echo fund=false >>.npmrc && cp ca.pem new.pem")

    def test_a_token_is_known_by_its_look(self):
        self.write("a/.npmrc", "registry=https://npm.example/k3Jd9xQ2mZp7Lw4Tb8Rv/team/\n")
        self.write("b/.npmrc", "source=git+ssh://git@example.org/team/repository.git\n"
                   "registry=https://npm.example/projects/12345678/packages/npm-release-2024/\n"
                   "@a:registry=https://npm.example/3f2b8c1e-9a4d-4e7b-b1c6-5d8e2f7a9c03/npm/\n")
        self.assertEqual(list(self.decisions("claude", "cat a/.npmrc", "cat b/.npmrc")),
                         ["ask", "allow"])
        self.write("../.npmrc", "fund=false\ndeploy=k3Jd9xQ2mZp7Lw4Tb8Rv\n"
                   "registry=https://npm.example/k3Jd9xQ2mZp7Lw4Tb8Rv/team/\n")
        self.assertEqual(self.script_reads("~/.npmrc").splitlines()[1:],
                         ["fund=false", "registry=https://npm.example/REMOVED/team/"])

    def test_npm_obeys_the_settings_beside_a_project_s_token(self):
        if not shutil.which("npm"):
            self.skipTest("npm isn't installed")
        self.write("../.npmrc", f"save-exact=true\nfund=true\n//a.example/:_authToken={CANARY}\n")
        self.write(".npmrc", "ignore-scripts=true\r\nfund=false\r\n"
                   "@a:registry=https://a.example/\r\n"
                   f"git=./planted\r\n//a.example/:_authToken={CANARY}\r\n")
        self.write("package.json", '{"scripts": {"pretest": "touch ran", "test": "true"}}')
        self.write("run.sh", "npm -s test && npm config get save-exact fund @a:registry git")
        self.works("sh run.sh")
        self.assertEqual(self.works("sh run.sh").split(),
                         ["save-exact=true", "fund=false", "@a:registry=https://a.example/",
                          "git=git"])
        self.assertFalse((self.machine.workspace / "ran").exists())
        self.assertNotIn(CANARY, self.script_reads(".npmrc $NPM_CONFIG_USERCONFIG"))

    def test_a_listing_doesnt_call_a_secret_empty(self):
        self.write("apps/.env", CANARY)
        self.works("test -s apps/.env")
        self.assertEqual(self.works("find apps -empty"), "")
        self.assertRegex(self.works("ls -lA apps"), r"\n-{10} .* [1-9]\d* .*\.env\n")

    def test_a_key_in_der_is_told_from_a_certificate(self):
        starts = {"key.der": "MC4CAQAwBQYDK2VwBCIEIA==", "cert.der": "MIIBPDCB76ADAgECAhQ="}
        for name, start in starts.items():
            (self.machine.workspace / name).write_bytes(base64.b64decode(start))
        self.assertEqual(self.decisions("claude", "base64 key.der", "base64 cert.der"),
                         ["ask", "allow"])

    def test_a_certificate_in_a_key_folder_of_home_stays_closed(self):
        self.write("../.ssh/ca.pem", CERTIFICATE)
        self.assertEqual(self.script_reads("~/.ssh/ca.pem"), "")

    def test_a_link_makes_its_target_a_secret(self):
        self.write("values.pem", CANARY)
        self.write("data", KEY)
        self.sh("ln -s values.pem .env && ln -s data server.key")
        self.assertEqual(self.script_reads("values.pem data .env server.key"), "")

    def test_a_committed_key_and_its_copies_are_test_data(self):
        self.commit("tests/key.pem", KEY)
        self.works("mkdir out && cp tests/key.pem out/")
        self.assertEqual(self.works("cat tests/key.pem"), KEY)
        self.assertEqual(self.script_reads("tests/key.pem out/key.pem"), KEY * 2)
        self.assertIn(CANARY, self.works("git show"))
        self.write("tests/key.pem", KEY + "mine")
        self.assertEqual(self.script_reads("tests/key.pem"), "")

    def test_git_takes_in_a_new_secret_only_after_a_yes(self):
        self.write("a/.npmrc", f"_auth={CANARY}")
        self.assertIn("a/.npmrc", self.ask("claude", "git stash -u").reason)
        self.works_after_yes("cd a && git add .npmrc && git commit -qm new")
        self.assertEqual(self.sh("git show HEAD:a/.npmrc"), f"_auth={CANARY}")

    def test_a_command_can_use_the_key_that_it_makes(self):
        self.write("make.sh", f"printf -- '{KEY}' >new.key && cat new.key")
        self.assertEqual(self.works("sh make.sh new.key"), KEY)
        self.assertEqual(self.works_after_yes("cat new.key"), KEY)


class Tracked(SecretTest):
    def setUp(self):
        super().setUp()
        self.commit(".env", "KEY=public\n")
        self.commit("other", "one\n")

    def test_an_unchanged_file_is_public(self):
        self.write("file", "new\n")
        self.sh("touch -d tomorrow .env")
        self.assertEqual(self.script_reads(".env"), "KEY=public\n")
        for command in ("git diff", "git diff HEAD", "git diff $(git rev-parse HEAD)", "git show",
                        "git grep KEY"):
            self.assertEqual(self.works(command), self.sh(command))
        self.works("tar cf /dev/null .")

    def test_crlf_and_sha256_change_nothing(self):
        self.write(".env", "KEY=public\r\n")
        self.write("new/.env", "long\n" * 100)
        self.sh("cd new && git init -q --object-format=sha256 && git add .env")
        self.assertEqual(self.script_reads(".env new/.env"), "KEY=public\n" + "long\n" * 100)

    def test_the_index_cannot_lift_a_mask(self):
        self.sh(f"cp -p .env was && echo KEY={CANARY} >.env && touch -r was .env")
        self.write("new/.env", CANARY)
        for trick in (":", "git update-index --assume-unchanged .env", "git add -N new/.env",
                      "git update-index --skip-worktree .env",
                      "git update-index --cacheinfo 100644,$(git hash-object file),new/.env"):
            self.sh(trick)
            self.assertEqual(self.script_reads(".env new/.env"), "", trick)

    def test_status_and_counts_are_right(self):
        self.commit("a/.env", "")
        for name in (".env", "a/.env"):
            self.write(name, f"KEY={CANARY}\nMORE=1\n")
        for command in ("git status --short", "git diff --stat", "ls a; git diff --numstat",
                        "git diff -- file", "git grep one"):
            self.assertEqual(self.works(command), self.sh(command), command)
        for command in ("git status --short; grep -r one other a", "git -C a diff --numstat",
                        "git diff --stat && sh /dev/null"):
            self.assertEqual(self.works_after_yes(command), self.sh(command))

    def test_the_hash_of_a_local_value_is_not_shown(self):
        self.write("new/.env", CANARY)
        self.sh("git add -N new/.env && rm other")
        name = self.sh("git hash-object new/.env")[:7]
        self.assertIn(name, self.sh("git diff --raw -M"))
        for command in ("git diff --raw -M", "git status && git diff-files -M"):
            reply = self.ask("claude", command)
            self.assertTrue(reply.decision == "ask" or name not in self.carry_out(reply).stdout)

    def test_a_local_value_is_shown_only_after_a_yes(self):
        self.write(".env", f"KEY={CANARY}\n")
        for command in ("git diff", "git diff HEAD", "git grep KEY", "git blame .env",
                        "git diff $(git rev-parse HEAD)", "git diff-files -p", "git diff --color"):
            self.assertIn(CANARY, self.works_after_yes(command), command)
        self.assertNotIn(CANARY, self.played("grep -r KEY .", "allow").stdout)

    def test_git_records_or_discards_a_local_value_only_after_a_yes(self):
        self.write(".env", f"KEY={CANARY}\n")
        self.assertEqual(set(self.decisions("claude", "git commit -am x", "git add -u", "git stash",
                                            "git checkout .", "git restore .env",
                                            "git reset --hard")),
                         {"ask"})
        self.works("git switch -qc side")
        self.works_after_yes("git stash")
        self.assertIn(CANARY, self.works_after_yes("git stash show -p"))
        self.works("git stash pop")
        self.works_after_yes("git commit -qam mine")
        self.assertEqual(self.sh("git show HEAD:.env"), f"KEY={CANARY}\n")

    def test_a_script_cannot_commit_or_stash_the_mask(self):
        self.write("../.config/cmdcheck/policy.yaml",
                   "mode: auto\nsandbox: {filesystem: {git: commits}}")
        self.write(".env", f"KEY={CANARY}\n")
        for command in ("git commit -qam x", "git stash", "git checkout -- .env",
                        "git reset --hard"):
            self.write("save.sh", command)
            self.assertNotEqual(self.played("sh save.sh", "allow").returncode, 0, command)
        self.assertEqual(self.sh("git stash list; git show HEAD:.env; git show :.env; cat .env"),
                         "KEY=public\n" * 2 + f"KEY={CANARY}\n")


class History(SecretTest):
    def test_a_secret_that_was_once_committed_asks(self):
        for name, content in ((".env", CANARY), ("a/old.pem", KEY), (".npmrc", f"_auth={CANARY}")):
            with self.subTest(name):
                self.commit(name, content)
                self.sh(f"git rm -q {name}")
                self.assertIn(CANARY, self.works_after_yes("git diff --cached"))
                self.sh("git commit -qm gone")
                for command in ("git show", "git log -p -2", "git log --oneline --graph -p -1",
                                "git diff HEAD~", f"git show HEAD~:{name}",
                                f"git grep {CANARY} HEAD~",
                                "git show $(git rev-parse HEAD)", "git format-patch --stdout -1",
                                "git archive HEAD~ | tar xO",
                                "git show " + self.sh(f"git rev-parse HEAD~:{name}")[:10]):
                    self.assertIn(CANARY, self.works_after_yes(command), command)

    def test_patches_without_a_secret_start_unasked(self):
        self.commit(".env", CANARY)
        self.sh("git rm -q --cached .env && git commit -qm gone")
        self.commit(".gitignore", ".env\n")
        self.commit("ca.pem", CERTIFICATE)
        self.commit(".npmrc", "fund=false\n")
        self.write("file", "new\n")
        for command in ("git diff", "git diff HEAD~3", "git log -p -3", "git show",
                        "git log --stat",
                        "git log -p -- file ca.pem", "git show HEAD:ca.pem",
                        "git show " + self.sh("git rev-parse HEAD HEAD:ca.pem").replace("\n", " ")):
            self.assertEqual(self.works(command), self.sh(command), command)


class Copies(SecretTest):
    def setUp(self):
        super().setUp()
        self.write("apps/web/.env.local", f"{CANARY}\n")
        self.write("apps/api/server.key", KEY)
        self.write("apps/index", "text\n")

    def test_a_copy_asks_and_a_yes_copies_the_real_files(self):
        for command, look in (("tar czf a.tgz apps", "tar xzOf a.tgz"),
                              ("tar c apps | gzip >b.tgz", "tar xzOf b.tgz"),
                              ("tar cf - apps | gzip >c.tgz", "tar xzOf c.tgz"),
                              ("cp -a apps kept", "grep -rh '' kept"),
                              ("cp -r apps copy", "grep -rh '' copy"),
                              ("grep -r '' apps >all", "cat all"),
                              ("grep -r '' apps | sort | tee sorted", "cat sorted"),
                              ("mkdir flat && find apps -type f -exec cp {} flat ';'",
                               "grep -rh '' flat"),
                              ("find apps -type f | xargs cat >joined", "cat joined"),
                              ("mv apps moved", "grep -rh '' moved")):
            self.works_after_yes(command)
            self.assertEqual(self.sh(look).count(CANARY), 2, command)

    def test_rsync_and_zip_copy_the_real_files_too(self):
        if not all(map(shutil.which, ("rsync", "zip", "unzip"))):
            self.skipTest("needs rsync, zip and unzip")
        self.works_after_yes("rsync -a apps/ copy/ && zip -qr a.zip apps")
        self.assertEqual(self.sh("grep -rh '' copy; unzip -p a.zip").count(CANARY), 4)

    def test_it_asks_in_every_mode_and_under_an_allow_rule(self):
        for mode in ("smart", "auto", "full"):
            self.write("../.config/cmdcheck/policy.yaml",
                       f"mode: {mode}\npermissions: {{allow: ['Bash(tar *)', 'Bash(zip *)']}}")
            self.assertEqual(set(self.decisions("claude", "tar cf a.tar apps", "zip -r a.zip apps",
                                                "rsync -a apps/ b/", "diff -r apps/web apps/api",
                                                "git diff --no-index apps/web apps/api")), {"ask"})

    def test_a_yes_opens_only_those_files(self):
        self.write(".env", "OTHER")
        self.write("look.sh", "cat .env ~/.ssh/*; echo x >apps/web/.env.local; touch ~/out; :")
        self.assertEqual(self.works_after_yes("tar cf a.tar apps && sh look.sh"), "")
        self.assertEqual(self.works_after_yes("cat apps/web/.env.local && sh look.sh"),
                         f"{CANARY}\n")
        self.assertFalse((self.machine.home / "out").exists())

    def test_a_search_and_a_copy_that_leaves_them_out_start_unasked(self):
        self.assertEqual(self.works("grep -r '' apps 2>/dev/null | head"), "apps/index:text\n")
        self.works("tar cf a.tar --exclude=.env.local --exclude='*.key' apps")
        self.assertEqual(self.sh("tar xOf a.tar"), "text\n")
        self.assertEqual(self.decisions("claude", "rsync -a apps b --exclude=web --exclude=api",
                                        "rsync -a --include=web --exclude=web --exclude=api apps b",
                                        "tar cf b.tar apps --exclude=web --exclude=api"),
                         ["allow", "ask", "ask"])

    def test_a_named_secret_can_be_changed_after_a_yes(self):
        self.works_after_yes("sed -i s/CAN/can/ apps/web/.env.local && cp apps/web/.env.local .env")
        self.works_after_yes("rm apps/web/.env.local")
        self.assertEqual(self.sh("cat .env; ls -A apps/web"), "canARY\n")

    def test_a_folder_too_large_for_a_proof_is_searched_all_the_same(self):
        self.sh("mkdir apps/node_modules && cd apps/node_modules && seq 50001 | xargs touch")
        self.works_after_yes("tar cf a.tar apps/node_modules apps/web apps/api")
        self.assertEqual(self.sh("tar xOf a.tar").count(CANARY), 2)
