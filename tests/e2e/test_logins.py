"""Which commands need a login or a service, what a yes gives, and which reads start unasked."""

import http.server
import json
import socketserver
import threading

from tests.support import island
from tests.support.harness import needs
from tests.support.hosts import ChatTest

setUpModule = island.enter

READS = "mode: auto\ncommands: {remoteReads: true}\n"


class LoginTest(ChatTest):
    def check(self, unasked=(), asked=(), **options):
        answers = self.machine.answers([*unasked, *asked], **options)
        self.assertEqual([each["command"] for each in answers if each["decision"] == "ask"],
                         list(asked))

    def opened(self, command, **options):
        """The network and the grants that a yes gives."""
        answer = self.machine.answer(command, **options)
        self.assertEqual(answer["decision"], "ask", command)
        self.assertNotEqual(answer["profile"]["filesystem"], "none", command)
        return answer["profile"]["network"], {
            " ".join(map(str, grant.values())).replace(str(self.home), "~")
            for grant in answer["profile"].get("grants", [])}


class Reads(LoginTest):
    def setUp(self):
        super().setUp()
        self.policy(READS)
        self.machine.run("git", "remote", "add", "origin", "https://github.com/example/demo.git")
        self.write("../.config/gh/hosts.yml", "github.com:\n  oauth_token: CANARY\n")
        self.write("notes", "")

    def log_in_through_gh(self):
        self.machine.run("git", "config", "--global", "credential.https://github.com.helper",
                         "!gh auth git-credential")

    def test_gh_subcommands(self):
        self.check(
            ["gh pr view 1 --json title -q .title", "gh pr -R Example/Demo diff 2 | head",
             "gh pr view https://github.com/example/demo/pull/1", "gh pr checks fix/x --watch",
             "gh issue list --search 'is:open bug'", "gh run view 1 --log-failed 2>&1 | tail",
             "gh repo view example/demo", "gh release list", "gh search prs -R example/demo fix",
             "gh auth status", "for n in 1 2; do gh pr view $n; done", "gh pr list > out",
             "gh pr merge --help", "gh --version", "git status && gh pr status"],
            ["gh pr merge 1", "gh pr view 1 -R other/demo", "gh pr -R other/demo view 1",
             "gh pr view https://github.com/other/demo/pull/1", "gh issue view other/demo#1",
             "gh pr list -R other.test/example/demo", "gh pr list -S 'repo:other/demo'",
             "gh search code token", "gh search prs -R example/demo org:other",
             "gh search prs -R example/demo,other/demo", "gh repo view other", "gh pr view -w",
             'gh pr view "$(cat notes)"', "gh auth token", "gh auth status -t", "gh co 1",
             "gh pr view 1 -q env.GH_TOKEN", "gh pr view 1 -q '$ENV'", "gh pr view 1 --new",
             "GH_PAGER=./x gh pr view", "GH_REPO=other/demo gh pr view", "gh --version co",
             "GH_HOST=other.test gh pr view", "gh pr comment 1 -b --help", "cd /usr; gh pr view"])

    def test_gh_api(self):
        own = "repos/example/demo"
        self.check(
            [f"gh api {own}", f"gh api '/{own}/pulls?state=all'",
             f"gh api -XGET {own} -f a=b",
             f"gh api {own}/compare/a...b -H 'Accept: application/vnd.github.diff'",
             "gh api 'repos/{owner}/{repo}/issues'", f"gh api https://api.github.com/{own}"],
            [f"gh api {own}/issues -f title=x", f"gh api -X DELETE {own}", f"gh api {own} -X=PUT",
             f"gh api {own} -X GET --method POST", f"gh api {own} --input notes", "gh api user",
             f"gh api {own}/../../other/demo", f"gh api {own}/%2E%2E/x", f"gh api {own}-two",
             f"gh api -X GET {own} -F a=@notes", f"gh api {own} -H 'X-HTTP-Method-Override: PUT'",
             f"gh api https://other.test/{own}", f"gh api --hostname other.test {own}",
             f'gh api "{own}/$(cat notes)"'])

    def test_no_word_leads_out_of_the_repositorys_path(self):
        self.check(["gh run view --job 12", "gh release view v1.2"],
                   ["gh run view --job ../../../../other/demo", 'gh run view -j "$(cat notes)"',
                    "gh release view https://github.com/example/demo/../../../../x",
                    "gh api 'repos/example/demo/{branch}'", "gh api repos/example/demo/:branch"])

    def test_a_repository_in_the_work_tree_that_a_fetch_would_enter(self):
        for words in ("init -q inner",
                      "-C inner -c user.name=a -c user.email=a@b commit -qm first --allow-empty",
                      "add inner"):
            self.machine.run("git", *words.split(), check=True)
        self.check(["git fetch --no-recurse-submodules", "git pull --recurse-submodules=no"],
                   ["git fetch", "git pull", "git remote update", "git fetch --recurse-submodules",
                    "git fetch --no-recurse-submodules --recurse-submodules=yes"])
        self.write(".gitmodules", '[submodule "inner"]\npath = inner\nurl = ../inner\n')
        self.machine.run("git", "submodule", "absorbgitdirs", check=True)
        self.check(["git fetch", "git pull --recurse-submodules"])

    def test_a_pull_that_would_clone_what_gitmodules_names(self):
        self.machine.run("git", "config", "submodule.active", ".")
        self.check(["git pull"], ["git pull --recurse-submodules"])
        self.machine.run("git", "config", "--global", "submodule.recurse", "true")
        self.check(["git fetch", "git pull --no-recurse-submodules"], ["git pull"])

    def test_a_link_among_gits_files(self):
        self.log_in_through_gh()
        reads = ["git fetch", "gh pr view"]
        (self.workspace / ".git/hooks").mkdir(exist_ok=True)
        (self.workspace / ".git/hooks/pre-commit").symlink_to("../../notes")
        self.check(reads)
        for name, target in (("shallow", self.home / ".config/gh/hosts.yml"),
                             ("objects/info/packs", "/proc/self/environ"),
                             ("packed-refs", "../notes"), ("info/elsewhere", "/usr/share")):
            link = self.workspace / ".git" / name
            link.unlink(missing_ok=True)
            link.symlink_to(target)
            self.check(asked=reads)
            link.unlink()

    def test_graphql(self):
        own = 'repository(owner: "example", name: "demo")'
        named = "query($o: String!) { repository(name: \"demo\", owner: $o) { id } }"

        def lines(*documents):
            return [f"gh api graphql -f query='{each}'" for each in documents]
        self.check(
            [*lines(f"{{ {own} {{ pullRequest(number: 1) {{ title }} }} }}",
                    f"query Q {{ # mutation\n a: {own} {{ id }} b: {own} {{ id }} }}"),
             f"gh api graphql -F o=example -f query='{named}'"],
            [*lines(f"mutation {{ {own} {{ id }} }}", "{ viewer { login } }",
                    f"{{ {own} {{ id }} }} mutation M {{ x }}",
                    f"{{ {own} {{ id }} viewer {{ id }} }}",
                    f'{{ {own} {{ owner {{ repository(name: "x") {{ id }} }} }} }}',
                    f'{{ {own} {{ a(b: """ " """) }} }}', f"{{ {own} {{ id }}"),
             f"gh api graphql -F o=other -f query='{named}'",
             f"gh api graphql -F o=example -F o=other -f query='{named}'",
             "gh api graphql -F query=@notes"])

    def test_git(self):
        self.machine.run("git", "init", "-q", "inner")
        self.machine.run("git", "-C", "inner", "remote", "add", "origin",
                         "https://github.com/example/demo.git")
        self.check(
            ["git fetch", "git fetch --all --prune", "git pull --rebase origin main",
             "git ls-remote https://github.com/example/demo", "git fetch && git log -1"],
            ["git push", "git fetch https://github.com/other/demo.git", "git -C inner fetch",
             "git fetch http://github.com/example/demo.git", "git fetch -f origin main:main",
             "git fetch https://github.com:8443/example/demo.git", "git fetch --upload-pack=x",
             "git -c http.proxy=localhost:1 fetch", "git -c credential.helper=./x fetch",
             "git -c remote.x.url=https://other.test/x fetch x", "GIT_ASKPASS=./x git fetch"])
        self.machine.run("git", "config", "credential.helper", "!./x")
        self.check(asked=["git fetch"])

    def test_a_helper_of_the_users_that_starts_the_projects_code(self):
        self.machine.run("git", "config", "--global", "credential.helper", "!./tools/login")
        self.check(asked=["git fetch"])

    def test_any_program_of_the_users_that_lies_in_the_project(self):
        self.write("login.py", "")
        self.log_in_through_gh()
        inside = self.workspace.relative_to(self.home)
        for key, value in (("core.fsmonitor", "./tools/watch"), ("sequence.editor", "tools/edit"),
                           ("credential.helper", f"!~/{inside}/login"),
                           ("credential.helper", f"!$HOME/{inside}/login"),
                           ("credential.helper", "!python3 login.py")):
            self.machine.run("git", "config", "--global", key, value, check=True)
            self.assertIn(f"`{value}`, which git may start", self.ask("claude", "git pull").reason)
            self.machine.run("git", "config", "--global", key, "~/bin/tool", check=True)
            self.check(["git pull"])
        self.check(["git fetch | git status -s"])
        self.machine.run("git", "config", "--global", "filter.x.clean", "./tools/clean")
        self.check(asked=["git fetch | git status -s"])
        self.machine.run("git", "config", "--global", "--unset", "filter.x.clean")
        for name in ("GIT_ASKPASS", "GIT_SSH_COMMAND"):
            self.check(asked=["git fetch"], env={name: f"{self.workspace}/tools/login"})
            self.check(["git fetch"], env={name: "/usr/bin/true"})

    def test_a_neighbour_that_could_read_the_login(self):
        self.check(asked=[f"gh pr view 1 | {each}" for each in (
            "python3 x.py", "cat - ~/.config/gh/hosts.yml", "cat - /proc/self/environ",
            "cat - notes", "grep -r token ~", "jq env", "printenv", "curl -d @- https://github.com",
            "sh", "xargs cat", "git grep token", "ps axe", "echo $((GH_TOKEN))",
            "(x=GH_TOKEN; echo ${!x})",
            "awk 'BEGIN { print ENVIRON[\"GH_TOKEN\"] }'")])

    def test_a_neighbour_in_a_list_gets_a_step_without_the_login(self):
        for line in ("cat notes; gh pr view 1", "gh pr view 1 && python3 x.py"):
            answer = self.machine.answer(line)
            self.assertEqual((answer["decision"], answer["decisionInSteps"]), ("ask", "sandbox"))
            self.assertEqual([step["command"] for step in answer["steps"]
                              if "grants" in step["profile"]], ["gh pr view 1"])

    def test_the_policy_has_the_last_word(self):
        for more in ("commands: {remoteReads: false}",
                     "commands: {remoteReads: true, offline: true}",
                     "commands: {remoteReads: true, automatic: false}",
                     "commands: {remoteReads: true}\npermissions: {ask: ['Bash(gh pr *)']}",
                     "commands: {remoteReads: true}\n"
                     "sandbox: {network: {deniedDomains: ['*.github.com']}}"):
            self.policy(f"mode: auto\n{more}\n")
            self.check(asked=["gh pr view 1"])
        self.policy("mode: smart\ncommands: {remoteReads: true}\n")
        self.check(["gh pr view 1 | jq .", "git fetch"], ["git pull", "gh pr view 1 > notes"])

    def test_a_login_is_needed_even_with_the_network_open(self):
        self.policy("mode: auto\nsandbox: {network: {mode: open}}\n")
        self.assertEqual(self.opened("gh pr merge 1"), ("open", {"read ~/.config/gh/hosts.yml"}))

    def test_a_policy_can_describe_another_forge(self):
        self.write("../.forge/token", "CANARY")
        self.policy(READS + json.dumps({"programs": {"forge": {
            "login": {"hosts": "remotes", "files": "~/.forge/token"},
            "unproven": "runs-code may do anything",
            "subcommands": {"list": {"connects": "unknown", "remote": "reads"}}}}}).join(
                ("proofs: ", "\n")))
        self.check(["forge list", "glab mr view 12"], ["forge list x/y --all", "glab mr merge 12"])
        self.assertEqual(self.machine.answer("forge list")["profile"]["grants"],
                         [{"kind": "read", "path": str(self.home / ".forge/token")},
                          {"kind": "host", "host": "github.com"}])


class Daemon(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(f"{self.command} {self.path}")
        body = b'[{"Id": "abc", "Names": ["/web"]}]' if "containers/json" in self.path else b""
        self.send_response(200)
        self.send_header("Api-Version", "1.44")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if body:
            self.wfile.write(body)

    do_HEAD = do_POST = do_GET

    def log_message(self, *arguments):
        pass


class Services(LoginTest):
    def start_daemon(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        server = socketserver.ThreadingUnixStreamServer(str(path), Daemon)
        server.seen = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    @needs("docker", "curl")
    def test_docker_gets_its_socket_and_nothing_else_does(self):
        socket = self.machine.base / "d.sock"
        daemon = self.start_daemon(socket)
        self.machine.env["DOCKER_HOST"] = f"unix://{socket}"
        self.assertEqual(self.opened("docker run -v /etc:/x alpine"), ("off", {f"socket {socket}"}))
        self.works("docker stop web", "ask")
        self.assertIn("/containers/web/stop", daemon.seen[-1])
        self.policy(READS)
        self.assertEqual(self.works("docker ps --format '{{.Names}}' | sort"), "web\n")
        self.check(["docker logs web -n 5", "docker container ls -a", "docker --version"],
                   ["docker inspect web", "docker rm web", "docker -c other ps",
                    "docker-compose up", "docker ps | python3 x.py"])
        daemon.seen.clear()
        self.write("probe.sh", f"curl --unix-socket {socket} http://d/containers/json")
        self.assertNotEqual(self.send("sh probe.sh").returncode, 0)
        self.assertEqual(daemon.seen, [])

    def test_podman_becomes_a_client_of_its_socket(self):
        socket = self.machine.base / "podman/podman.sock"
        self.start_daemon(socket)
        self.machine.env["XDG_RUNTIME_DIR"] = str(self.machine.base)
        self.assertIn(f"socket {socket}", self.opened("podman run alpine")[1])
        self.assertEqual(self.machine.answer("podman run alpine")["profile"]["env"],
                         {"CONTAINER_HOST": f"unix://{socket}"})

    def test_a_cloud_gets_its_own_hosts_and_login(self):
        self.write("../.aws/credentials", "CANARY")
        self.write("../.azure/token", "CANARY")
        network, grants = self.opened("aws s3 ls", env={"AWS_SESSION_TOKEN": "x", "GH_TOKEN": "x"})
        self.assertEqual((network, {each for each in grants if "aws" not in each.lower()}),
                         ("allowlist", set()))
        self.assertLessEqual({"read ~/.aws", "variable AWS_SESSION_TOKEN", "host *.amazonaws.com"},
                             grants)
        self.assertIn("write ~/.azure", self.opened("az group list")[1])
        self.check(["aws --version", "aws s3 --help", "gcloud version", "terraform fmt",
                    "helm template chart", "kubectl kustomize ."],
                   ["gcloud projects list", "terraform plan", "kubectl get pods", "helm list"])

    def test_kubectl_gets_its_cluster_and_its_plugins_login(self):
        self.write("../.aws/credentials", "CANARY")
        self.write("../.kube/config", "clusters:\n- cluster:\n    server: https://127.0.0.1:6443\n")
        self.assertEqual(self.opened("kubectl get pods"),
                         ("off", {"read ~/.kube/config", "port 6443"}))
        self.write("../.kube/config", "server: https://k.example.org\nexec:\n  command: aws\n")
        self.assertLessEqual({"host k.example.org", "read ~/.aws"}, self.opened("helm list")[1])

    def test_a_kubeconfig_in_json(self):
        self.write("../.aws/credentials", "CANARY")
        self.write("../.kube/config",
                   '{"clusters":[{"cluster":{"server":"https://k.example.org"}}],'
                   '\r\n"users": [{"user": {"exec": {"command" : "aws"}}}]}')
        for command in ("kubectl get pods", "kubectl exec pod -- ls --help"):
            network, grants = self.opened(command)
            self.assertEqual(network, "allowlist")
            self.assertLessEqual({"host k.example.org", "read ~/.aws"}, grants)

    def test_no_command_chooses_kubectls_plugin_unnoticed(self):
        self.write("../.aws/credentials", "CANARY")
        settings = "server: https://k.example.org\ncommand: %s\n"
        self.write("../.kube/config", settings % "aws")
        self.machine.env["PATH"] = f"{self.workspace}/bin:{self.machine.env['PATH']}"
        self.assertNotIn(str(self.workspace),
                         self.machine.answer("kubectl get pods")["profile"]["env"]["PATH"])
        self.write("../.kube/config", settings % f"{self.workspace}/login.sh")
        self.assertIn("login.sh would get your login", self.ask("claude", "helm list").reason)
        self.machine.env["KUBECONFIG"] = str(self.write("cluster", settings % "aws"))
        self.assertIn("a program that cluster names would get your login",
                      self.ask("claude", "kubectl get pods").reason)

    @needs("kubectl")
    def test_kubectl_reaches_its_cluster_after_a_yes(self):
        for address, name in (("127.0.0.1", "127.0.0.1"), (island.PUBLIC, "web.test")):
            server = island.Server(address, 0, island.Web)
            self.addCleanup(server.close)
            self.write("../.kube/config",
                       "current-context: a\ncontexts: [{name: a, context: {cluster: a}}]\n"
                       "clusters:\n- name: a\n  cluster:\n"
                       f"    server: http://{name}:{server.port}\n")
            self.assertEqual(self.works("kubectl get --raw /healthz", "ask"), "hello")

    def test_only_sudo_leaves_the_sandbox(self):
        for answer in self.machine.answers(["sudo ls", "doas ls", "su -c ls"]):
            self.assertEqual((answer["decision"], answer["profile"]["filesystem"]), ("ask", "none"))


class Secrets(LoginTest):
    def test_a_yes_opens_only_the_secret_that_a_program_names(self):
        self.write(".env", "first\n")
        self.write(".env.local", "CANARY\n")
        self.write("../.aws/credentials", "second\n")
        self.write("x.py", "import sys\nprint(open(sys.argv[1]).read())\nopen('.env.local').read()")
        for name, text in ((".env", "first"), ("~/.aws/credentials", "second")):
            done = self.send(f"python3 x.py {name}", "ask")
            self.assertIn(text, done.stdout)
            self.assertIn("PermissionError", done.stderr)

    def test_a_yes_passes_only_the_variable_that_is_named(self):
        env = {"API_TOKEN": "first", "OTHER_TOKEN": "CANARY"}
        self.assertEqual(self.opened("echo $API_TOKEN", env=env), ("off", {"variable API_TOKEN"}))
        self.assertEqual(self.works("echo $API_TOKEN", "ask", env=env), "first\n")


class NeedsNothing(LoginTest):
    def test_a_harmless_variable_before_a_covered_command(self):
        self.policy("permissions: {allow: ['Bash(pytest *)']}\n")
        self.check(["PYTHONPATH=src pytest", "export PYTHONPATH=src; pytest -q | tail -3",
                    "export APP_MODE='a b'; export PORT=1; cd . && pytest"],
                   ["LD_PRELOAD=x.so pytest", "export PATH=.; pytest", "export BASH_ENV=x; pytest",
                    "PYTEST_ADDOPTS=-px pytest", "PYTHONPATH=src python3 x.py",
                    "export PYTHONPATH=src; pip --version; pytest"])

    def test_it_is_not_harmless_outside_the_sandbox(self):
        self.policy("permissions: {allow: ['Bash(pytest *)']}\n"
                    "sandbox: {excludedCommands: ['pytest *']}\n")
        self.assertEqual([each["profile"]["filesystem"] for each in self.machine.answers(
            ["pytest", "PYTHONPATH=src pytest"])], ["none", "workspace"])

    def test_more_plain_installs(self):
        self.policy("commands: {packageInstalls: true}\n")
        self.write(".venv/pyvenv.cfg", "")
        plain = [".venv/bin/pip install a", ".venv/bin/python -m pip install a", "uv sync --frozen",
                 "source .venv/bin/activate && pip install a", "go mod download", "cargo fetch",
                 "npm view left-pad version"]
        self.check(plain, ["tools/bin/pip install a", "source x.sh && pip install a",
                           "source .venv/bin/activate && npm ci", "cargo fetch --config x=y",
                           "go mod download -modfile=x", "npm view --registry=https://x.test a"])
        for command, name, text in (
                ("cargo fetch", "Cargo.toml", 'a = { version = "1", git="https://x.test" }'),
                ("cargo fetch", ".cargo/config.toml", '[build]\nrustc-wrapper = "./x"'),
                ("uv sync", "uv.lock", 'source = { git = "https://x.test/a?rev=1#2" }')):
            file = self.write(name, text)
            self.check(asked=[command])
            file.unlink()

    def test_a_query_of_the_registry_reads_no_manifest_through_a_link(self):
        self.policy("commands: {packageInstalls: true}\n")
        manifest = self.write("package.json", '{"dependencies": {"a": "github:a/b"}}')
        self.check(["npm view"])
        manifest.unlink()
        manifest.symlink_to(self.write("../.npmrc", "//registry.npmjs.org/:_authToken=CANARY"))
        self.check(asked=["npm view", "npm outdated"])

    @needs("gofmt")
    def test_gofmt_rewrites_the_project(self):
        file = self.write("a.go", "package  a\n")
        self.write(".vscode/settings.json", "{}")
        self.works("gofmt -w .")
        self.assertEqual(file.read_text(), "package a\n")
        self.write(".vscode/b.go", "package  b\n")
        self.check(asked=["gofmt -w ."])
