/* The policy language: values, messages, layer rules and the hash. */
#include "policy/layers/merge.h"
#include "tests/support/policy_text.h"
#include "tests/support/unit.h"

#define FILES(text) "sandbox: {filesystem: {" text "}}"
#define NETWORK(text) "sandbox: {network: {" text "}}"
#define LIMITS(text) "sandbox: {limits: {" text "}}"
#define LOAD(...) load((const char *const[TIER_SAVED]){__VA_ARGS__})

static struct arena arena;
static struct buffer messages;

static const struct policy *load(const char *const texts[TIER_SAVED])
{
	messages = (struct buffer){.arena = &arena};
	return policy_from_texts(&arena, texts, &messages);
}

static void assert_says(const char *text, const char *wanted)
{
	if (!strstr(buffer_text(&messages), wanted))
		fail_msg("%.200s\ngave: %s\nwithout: %s", text, buffer_text(&messages), wanted);
}

static void test_errors(void **state)
{
	static const char *const cases[][2] = {
		{"mode: smrt",
	         "user:1:7: error: mode is plan, manual, smart, auto or full, not 'smrt'; "
	         "did you mean 'smart'?\n"},
		{"sandbx: {}", "user:1:1: error: unknown key 'sandbx'; did you mean 'sandbox'?"},
		{FILES("allow_write: []"), "in sandbox.filesystem; did you mean 'allowWrite'?"},
		{"denyRead: [/a]", "did you mean 'sandbox.filesystem.denyRead'?"},
		{"sandbox.enabled: true", "dotted key"},
		{"hooks: {}", "polc import"},
		{"qqqqqq: 1", "unknown key 'qqqqqq'\n"},
		{"mode: auto\nmode: plan",
	         "user:2:1: error: duplicate key 'mode', first on line 1"},
		{"version: 2", "version 1, not '2'"},
		{"sandbox: {exec: ture}", "did you mean 'true'?"},
		{"sandbox: {exec: }", "needs true or false here, not nothing"},
		{"sandbox: true", "sandbox is a mapping"},
		{"- a", "a policy is a mapping"},
		{"locked: [mode]", "only a managed layer"},
		{FILES("denyRead: /a"), "is a list; put [ ]"},
		{FILES("denyRead: {a: b}"), "is a list, not a mapping"},
		{FILES("denyRead: ['']"), "can't be empty"},
		{FILES("denyRead: [~root/a]"), "another user's"},
		{FILES("denyRead: [$HOME/a]"), "variables aren't expanded"},
		{FILES("denyRead: ['!a']"), "negated"},
		{FILES("denyRead: [!a b]"), "is a YAML tag"},
		{FILES("denyRead: [*.pem]"), "in quotes"},
		{FILES("denyRead: [*pem]"), "has no anchor"},
		{"permissions: {deny: [Bsh(rm *)]}", "did you mean 'Bash'?"},
		{"permissions: {deny: [rm -rf]}", "a rule is Bash(COMMAND)"},
		{"permissions: {deny: [Bash(rm]}", "no closing"},
		{"permissions: {deny: [Bash()]}", "names no command"},
		{"permissions: {deny: ['Bash(:*)']}", "names no command"},
		{"permissions: {deny: [Read]}", "needs a path"},
		{"permissions:\n deny:\n - Bash(echo a: b)", "holds ': ' in quotes"},
		{NETWORK("allowedDomains: ['https://a.example/x']"), "did you mean 'a.example'?"},
		{NETWORK("allowedDomains: ['a b']"), "is not a domain"},
		{NETWORK("hostPorts: [65536]"), "a port is 1 to 65535"},
		{LIMITS("timeout: 0"), "above 0"},
		{LIMITS("timeout: -1"), "above 0"},
		{LIMITS("memory: 1.5G"), "whole number"},
		{LIMITS("processes: 5K"), "such as 256"},
		{LIMITS("memory: 99999999999999999999999"), "too large"},
		{"sandbox: {env: {pass: [1A]}}", "not a variable's name"},
		{"sandbox: {env: {set: {A*: b}}}", "not a variable's name"},
		{"sandbox: {env: {set: [A]}}", "is a mapping, not a list"},
		{"proofs: {only: [/bin/ls]}", "not a program's name"},
		{"proofs: {programs: {a/b: {x: y}}}", "not a program's name"},
		{"audit: {path: /a/*}", "wildcard"},
		{"audit: {path: $A}", "variables"},
		{"tests: [{command: ls, decison: ask}]", "did you mean 'decision'?"},
		{"tests: [{command: ls, decision: alow}]", "1:33: error: a decision is"},
		{"sandbox:\n\tenabled: true", "not tabs"},
		{"{\n // why\n \"mode\": \"auto\"\n}", "not //"},
		{"mode: caf\xe9\n", "UTF-8"},
		{"\xff\xfem", "UTF-16"},
		{"mode: \"a\\0\"", "NUL"},
		{"```yaml\n", "Markdown fence"},
		{"{\"mode\": \"\\ud83d\\ude00\"}", "write the character"},
		{"version: 1\nmode\xc2\xa0x: a: b", "no-break space"},
		{"mode: auto\n sandbox: {}", "check the indentation"},
		{"mode: auto\n---\nmode: full", "second YAML document"},
		{"[a]: b", "a key must be plain text"},
		{"<<: a", "merges mappings only"},
		{"<<: {}\n<<: {}", "duplicate key '<<'"},
		{"x-a: &a [*a]", "has no anchor"},
		{"\xef\xbb\xbf{x-\xc3\xa9: 1, mode: x}\r\n", "user:1:16: error"},
		{"\"\\e[2J\": 1", "unknown key '\\"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		if (LOAD([TIER_USER] = cases[i][0]))
			fail_msg("%s loads", cases[i][0]);
		assert_says(cases[i][0], cases[i][1]);
		assert_null(strchr(buffer_text(&messages), '\033'));
	}
	assert_null(LOAD("locked: [sandbox.netwrk, allowWrite]"));
	assert_says("locked", "did you mean 'sandbox.network'?");
	assert_says("locked", "did you mean 'sandbox.filesystem.allowWrite'?");
}

static const char *repeated(const char *head, const char *piece, size_t count, const char *tail)
{
	struct buffer out = {.arena = &arena};

	buffer_add_text(&out, head);
	for (size_t i = 0; i < count; i++)
		buffer_add_text(&out, piece);
	buffer_add_text(&out, tail);
	return buffer_text(&out);
}

static void test_limits(void **state)
{
	struct buffer bomb = {.arena = &arena};

	buffer_add_text(&bomb, "x-0: &a0 [a, a]\n");
	for (int i = 1; i < 25; i++)
		buffer_printf(&bomb, "x-%d: &a%d [*a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1);
	const char *const cases[][2] = {
		{buffer_text(&bomb), "limit of 250000 values"},
		{repeated("x-a: ", "[", 100000, ""), "depth limit of 32"},
		{repeated("#", "-", DOCUMENT_MAX_BYTES, ""), "size limit of 4 MiB"},
		{repeated("x-a: [", "&a b,", 1001, "]"), "limit of 1000 anchors"},
		{repeated(repeated("x-a: [&a ", "b", 100000, ""), ",*a", 50, "]"), "4 MiB of text"},
		{repeated(repeated("x-a: &a ", "[", 30, ""), "]", 30, "\nx-b: [[[[*a]]]]"),
	         "depth"},
		{repeated("audit: {path: ", "a", 5000, "}"), "a path is past the limit"},
		{repeated("proofs: {only: [", "/,", 500, "]}"), "only the first 200 errors"},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_null(LOAD(cases[i][0]));
		assert_says(cases[i][0], cases[i][1]);
	}
}

static const char *hash_of(const char *text)
{
	const struct policy *policy = LOAD([TIER_USER] = text);

	if (!policy)
		fail_msg("%s: %s", text, buffer_text(&messages));
	return policy_hash(&arena, policy);
}

static void test_spellings_have_one_hash(void **state)
{
	static const char *const same[] = {
		"sandbox:\r\n  exec: No\r\n  filesystem:\r\n    denyRead:\r\n    - /a\r\n    - ~/b\r\n",
		"\xef\xbb\xbfsandbox: {exec: off, filesystem: {denyRead: [~/b/, //a, /a/x/..]}}",
		"{\n\t\"$schema\": \"x\",\n\t\"sandbox\": {\n\t\t\"exec\": false,\n\t\t\"filesystem\": "
		"{\"denyRead\":[\"\\/a\",\"~/b\"]}\n\t}\n}\n",
		"x-a: &a {exec: true, filesystem: {denyRead: [/a, ~/b]}}\nsandbox: {<<: *a, exec: no}",
		"---\nversion: 1\nmode: smart\ncommands:\nsandbox: {<<: [{exec: no}, {exec: yes}], "
		"filesystem: {denyRead: [/a, !!str ~/b]}, network: {mode: false}}\n...\n---\n",
	};
	const char *hash = hash_of("sandbox: {exec: false, filesystem: {denyRead: [/a, ~/b]}}");

	for (size_t i = 0; i < COUNT_OF(same); i++)
		assert_string_equal(hash_of(same[i]), hash);
	assert_string_not_equal(hash_of("sandbox: {exec: no, filesystem: {denyWrite: [/a, ~/b]}}"),
	                        hash);
	assert_string_equal(hash_of("# nothing\n"), policy_hash(&arena, policy_defaults(&arena)));
	assert_string_equal(hash_of("proofs: {programs: {a: {x: [1, ~], y: 'b c'}}}"),
	                    hash_of("proofs: {programs: {a: {y: b c, x: [1, null]}}}"));
}

static void test_values_reach_their_fields(void **state)
{
	const struct policy *policy = LOAD(
		[TIER_USER] =
			"proofs: {syntax: simple}\n"
			"permissions: {allow: ['Bash(git log:*)', Edit(out)], deny: [Read(~/a)]}\n"
			"sandbox:\n"
			"  excludedCommands: [docker, 'Bash(git push:*)']\n"
			"  filesystem: {caches: none, home: hidden, denyWrite: [~, '**/k', ~/../z]}\n"
			"  network: {allowedDomains: [A.Example.], hostPorts: [80]}\n"
			"  env: {set: {A: 1, B: ''}}\n"
			"  limits: {timeout: 2m, memory: 2 GiB, cpu: none}\n"
			"audit: {path: log}\n",
		[TIER_PROJECT] =
			"sandbox: {filesystem: {allowWrite: [a, ../b]}, env: {set: {A: 2}}}");
	const struct filesystem_rules *files = &policy->sandbox.filesystem;
	static const char *const writable[] = {"/p/out", "$WORKSPACE/a", "/h/b"};
	static const char *const closed[] = {"~", "/p/**/k", "$WORKSPACE/**/k", "/z"};

	assert_true(policy->proofs.simple_syntax && !policy->proofs.relative_paths);
	assert_string_equal(policy->permissions.allow.items[0].command, "git log *");
	assert_string_equal(policy->excluded_commands.items[0].command, "docker *");
	assert_string_equal(policy->excluded_commands.items[1].command, "git push *");
	for (size_t i = 0; i < COUNT_OF(writable); i++)
		assert_string_equal(rule_path_text(&arena, files->allow_write.items[i].pattern),
		                    writable[i]);
	for (size_t i = 0; i < COUNT_OF(closed); i++)
		assert_string_equal(rule_path_text(&arena, files->deny_write.items[i].pattern),
		                    closed[i]);
	assert_true(files->deny_read.items[0].final && files->home == HOME_HIDDEN);
	assert_int_equal(files->caches, CACHES_NONE);
	assert_int_equal(policy->sandbox.network.mode, NETWORK_ALLOWLIST);
	assert_string_equal(policy->sandbox.network.allowed_domains.items[0].pattern, "a.example");
	assert_int_equal(policy->sandbox.network.host_ports.items[0], 80);
	assert_string_equal(policy->sandbox.environment.set.items[0], "A=2");
	assert_string_equal(policy->sandbox.environment.set.items[1], "B=");
	assert_int_equal(policy->sandbox.limits.timeout_seconds, 120);
	assert_int_equal(policy->sandbox.limits.memory_bytes, 2ULL << 30);
	assert_int_equal(policy->sandbox.limits.cpu_seconds, 0);
	assert_string_equal(policy->audit.path, "/p/log");
	assert_int_equal(policy_origin(policy, "sandbox.limits.timeout").line, 8);
	assert_null(policy_origin(policy, "no.such.key").file);
}

static void test_modes(void **state)
{
	const struct policy *policy = LOAD("sandbox: {enabled: true}");

	assert_true(policy->mode == MODE_AUTO && policy->proofs.approve == APPROVE_CONFINED);
	assert_false(policy->has_managed_mode || policy->proofs.approve_is_set);
	policy = LOAD("locked: [mode]", NULL, "sandbox: {enabled: true}");
	assert_true(policy->mode == MODE_SMART && policy->has_managed_mode);
	policy = LOAD("mode: auto", NULL, "mode: manual", "mode: full");
	assert_true(policy->mode == MODE_AUTO && policy->managed_mode == MODE_AUTO);
	assert_says("mode",
	            "project:1:7: warning: this is overridden: a managed layer sets mode to "
	            "auto (machine:1)");
	policy = LOAD("mode: plan", NULL, "mode: manual");
	assert_true(policy->mode == MODE_MANUAL && policy->managed_mode == MODE_PLAN);
	policy = LOAD("mode: manual", NULL, "proofs: {approve: confined}");
	assert_int_equal(policy->proofs.approve, APPROVE_NONE);
	policy = LOAD("{mode: manual, proofs: {approve: create}}");
	assert_int_equal(policy->proofs.approve, APPROVE_CREATE);
}

static void test_layer_rules(void **state)
{
	const struct policy *policy = LOAD("proofs: {only: [ls, cat]}", NULL, "proofs: {only: []}",
	                                   "proofs: {only: [rm]}");

	assert_true(policy->proofs.only_is_set && !policy->proofs.only.count);
	policy = LOAD(NETWORK("mode: off"), NULL, "commands: {packageInstalls: true}");
	assert_true(!policy->commands.package_installs &&
	            policy->sandbox.network.ceiling == NETWORK_OFF);
	policy = LOAD(NETWORK("allowManagedDomainsOnly: true"), NULL, NETWORK("mode: open"));
	assert_int_equal(policy->sandbox.network.mode, NETWORK_ALLOWLIST);
	assert_true(policy_is_locked(policy, "sandbox.network.allowedDomains"));
	policy = LOAD("sandbox: {enabled: true}", NULL, FILES("git: commits, allowWrite: [/a]"),
	              FILES("caches: shared, sharedTemp: false, allowWrite: [/b]"));
	const struct filesystem_rules *files = &policy->sandbox.filesystem;
	assert_true(files->git_commits && files->caches == CACHES_PRIVATE && !files->shared_temp);
	assert_int_equal(files->allow_write.count, 1);
	policy = LOAD("sandbox: {env: {set: {A: 1}}}", NULL, "sandbox: {env: {set: {A: 2}}}");
	assert_string_equal(policy->sandbox.environment.set.items[0], "A=1");
}

static void test_a_managed_file_wall_cant_be_lifted(void **state)
{
	static const struct {
		const char *managed;
		bool lifted;
	} cases[] = {
		{FILES("denyRead: [/a]"), false},
		{FILES("denyWrite: [/a], disabled: false"), false},
		{FILES("home: hidden"), false},
		{"permissions: {deny: [Edit(/a)]}", false},
		{"locked: [sandbox.filesystem.allowWrite]", false},
		{FILES("allowWrite: [/a], home: readable"), true},
		{FILES("denyRead: [/a], disabled: true"), true},
		{"{locked: [mode], permissions: {deny: [Bash(rm *)]}}", true},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct policy *policy = LOAD(cases[i].managed, NULL, FILES("disabled: true"));
		assert_int_equal(policy->sandbox.filesystem.disabled, cases[i].lifted);
		assert_says(cases[i].managed, cases[i].lifted ? "" : "disabled is locked by");
	}
}

static void test_the_hash_tells_who_holds_a_value(void **state)
{
	static const char *const stacks[][TIER_SAVED] = {
		{""},
		{"mode: smart"},
		{"sandbox: {allowDegraded: false}"},
		{"mode: smart", NULL, "mode: plan"},
		{"mode: auto", NULL, "mode: plan"},
		{"sandbox: {enabled: true}"},
		{[TIER_USER] = "sandbox: {enabled: true}"},
		{"permissions: {allow: [Read(/a)]}"},
		{[TIER_USER] = "permissions: {allow: [Read(/a)]}"},
		{FILES("denyRead: ['**/a']")},
		{FILES("denyRead: ['./**/a']")},
	};

	for (size_t i = 0; i < COUNT_OF(stacks); i++)
		for (size_t j = 0; j < i; j++)
			assert_string_not_equal(policy_hash(&arena, load(stacks[i])),
			                        policy_hash(&arena, load(stacks[j])));
}

static void test_warnings_for_managed_layers(void **state)
{
	static const char *const cases[][3] = {
		{FILES("denyRead: [/a]"), FILES("allowRead: [/a/b]"), "(machine:1)"},
		{FILES("denyRead: [/a], allowRead: [/a/b]"), FILES("allowRead: [/a/b/.env]"), ""},
		{"permissions: {deny: [Read(./secrets)]}", "", "start with $WORKSPACE/"},
		{FILES("allowWrite: ['**/a']"), "", "start with $WORKSPACE/"},
		{"permissions: {deny: [Read(**/a), Edit(/etc/cmdcheck)]}", "", ""},
		{"sandbox: {allowUnsandboxedCommands: no}", "", "switch the sandbox off"},
		{"sandbox: {allowUnsandboxedCommands: no, enabled: yes}", "", ""},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		policy_lint(&arena, LOAD(cases[i][0], NULL, cases[i][1]), &messages);
		assert_says(cases[i][0], cases[i][2]);
		if (!*cases[i][2])
			assert_string_equal(buffer_text(&messages), "");
	}
}

static void test_saved_answers(void **state)
{
	const struct saved_setting saved[] = {
		{"permissions.allow", "Bash(make)", {"answers", 1, false}},
		{"mode", "auto", {"answers", 2, false}},
		{"locked", "mode", {"answers", 3, false}}};
	const struct policy *policy = LOAD("locked: [permissions]");
	struct permission_rule rule;
	struct origin refuser;

	assert_false(policy_takes_saved(policy, "permissions.allow", &refuser));
	assert_string_equal(refuser.file, "machine");
	assert_true(policy_takes_saved(policy, "mode", &refuser));
	assert_false(policy_takes_saved(policy, "no.such.key", &refuser));
	assert_null(policy_with_saved(&arena, policy, saved, 3, &messages));
	policy = policy_with_saved(&arena, policy, saved, 2, &messages);
	assert_true(policy->mode == MODE_AUTO && !policy->permissions.allow.count);
	policy = LOAD([TIER_USER] = "commands: {automatic: false}");
	assert_false(policy_takes_saved(policy, "mode", &refuser));
	assert_int_equal(policy_with_saved(&arena, policy, saved, 2, &messages)->mode, MODE_SMART);

	assert_null(permission_rule_parse(&arena, " Bash( git log:* ) ", &rule));
	assert_string_equal(rule.command, "git log *");
	assert_non_null(permission_rule_parse(&arena, "Read(../a)", &rule));
}

static void test_warnings(void **state)
{
	static const char *const cases[][2] = {
		{"permissions: {allow: [Bash(git push -f)], deny: ['Bash(git:*)']}",
	         "by Bash(git:*)"},
		{"permissions: {allow: [Bash(ls)], ask: [Bash]}", "in permissions.ask"},
		{"permissions: {allow: [Edit(/a/b)], deny: [Edit(/a/**)]}", "grants no write"},
		{"permissions: {deny: [Bash(curl * | sh)]}", ""},
		{"permissions: {allow: ['Bash(git:* log)']}", "only at the end"},
		{"permissions: {deny: [Bash(rm\xc2\xa0*)]}", "no-break space"},
		{"permissions: {deny: [Write(a), mcp__x]}", "Edit() covers writing"},
		{"{mode: manual, permissions: {allow: [Bash(ls)]}}", "mode is manual"},
		{FILES("allowWrite: [/a/b], denyWrite: [/]"), "grants no write"},
		{FILES("allowRead: [/a], denyRead: [/a]"), "can never match"},
		{FILES("allowWrite: [~/.bashrc]"), "protected"},
		{FILES("allowWrite: [~/.aws]"), "secret"},
		{FILES("allowWrite: [$WORKSPACE/a], workspace: read-only"),
	         "workspace is read-only"},
		{FILES("denyRead: ['/a/{b,c}']"), "braces"},
		{NETWORK("allowedDomains: ['b.a.example:80'], deniedDomains: ['*.example']"),
	         "never"},
		{NETWORK("allowedDomains: [a.example], mode: off"), "mode is off"},
		{NETWORK("allowedDomains: ['localhost:80']"), "use hostPorts"},
		{NETWORK("registries: [10.0.0.5]"), ""},
		{FILES("denyRead: [/cafe\xcc\x81]"), "accent"},
		{LIMITS("memory: 2048"), "add a unit"},
		{"permissions: {allow: [Bash(make && make test)]}", ""},
		{"permissions: {allow: [Bash(make && make *)]}", "one simple command"},
		{"sandbox: {env: {pass: [AWS_KEY], drop: [AWS_*]}}", "by AWS_*"},
		{"{mode: auto, commands: {automatic: no}}", "automatic is false"},
		{"commands: {offline: yes, packageInstalls: yes}", "offline is true"},
		{"permissions: {allow: [Bash(git log)], deny: [Bash(git push *), Bash(gi *)]}", ""},
		{FILES("allowRead: [/a/b], denyRead: [/a], allowWrite: [/cd], denyWrite: [/c]"),
	         ""},
		{NETWORK("allowedDomains: [a.example], deniedDomains: ['*.a.example', 'a.example:22']"),
	         ""},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct policy *policy = LOAD([TIER_USER] = cases[i][0]);
		assert_non_null(policy);
		policy_lint(&arena, policy, &messages);
		assert_says(cases[i][0], cases[i][1]);
		if (!*cases[i][1])
			assert_string_equal(buffer_text(&messages), "");
	}
}

static void test_written_scalars_read_back(void **state)
{
	static const char *const texts[] = {"",         "~",    "null",
	                                    "- a",      "*a",   " a",
	                                    "a ",       "a: b", "a #b",
	                                    "a\"\\",    "\n\t", "\xe2\x80\xae",
	                                    "[a]",      "a b",  "\xf0\x9f\x98\x80",
	                                    "\xc2\x85", "\x7f"};

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		struct buffer out = {.arena = &arena};
		buffer_add_scalar(&out, texts[i]);
		const struct document document = {"text", buffer_text(&out), out.length};
		const struct node *node = document_parse(&arena, &document, &messages);
		assert_true(node && node->kind == NODE_SCALAR);
		assert_string_equal(node->text, texts[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_errors),
		cmocka_unit_test(test_limits),
		cmocka_unit_test(test_spellings_have_one_hash),
		cmocka_unit_test(test_values_reach_their_fields),
		cmocka_unit_test(test_modes),
		cmocka_unit_test(test_layer_rules),
		cmocka_unit_test(test_a_managed_file_wall_cant_be_lifted),
		cmocka_unit_test(test_the_hash_tells_who_holds_a_value),
		cmocka_unit_test(test_warnings_for_managed_layers),
		cmocka_unit_test(test_saved_answers),
		cmocka_unit_test(test_warnings),
		cmocka_unit_test(test_written_scalars_read_back),
	};

	messages.arena = &arena;
	const int failures = cmocka_run_group_tests(tests, NULL, NULL);
	arena_free(&arena);
	return failures;
}
