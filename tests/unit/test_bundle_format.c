/* Reading bundles: the kept one of version 1, damaged ones, and ones whose sources have changed. */
#include "base/file.h"
#include "compiler/bpf/names.h"
#include "compiler/bundle/writer.h"
#include "tests/support/random_rules.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <unistd.h>

static struct arena arena;

static int release(void **state)
{
	arena_free(&arena);
	return 0;
}

/* Built once from the two policies beside it, as managed layers. It is never rebuilt. */
static struct buffer version_1(struct bundle *bundle)
{
	struct buffer bytes = {.arena = &arena};

	assert_int_equal(file_read("tests/fixtures/v1/policy.bundle", BUNDLE_SIZE_LIMIT, &bytes),
	                 0);
	assert_null(bundle_decode(&arena, bytes.bytes, bytes.length, bundle));
	return bytes;
}

static void assert_rule(const path_rules *list, size_t at, enum path_anchor anchor,
                        const char *text)
{
	assert_true(at < list->count);
	assert_int_equal(list->items[at].pattern.anchor, anchor);
	assert_string_equal(list->items[at].pattern.text, text);
}

static void assert_fixture(struct bundle bundle)
{
	const struct filesystem_rules *files = &bundle.rules.filesystem;
	const struct network_rules *network = &bundle.rules.network;
	const struct resource_limits limits = {600, 4ull << 30, 300, 512, 1 << 30, 0};

	assert_true((bundle.held & HELD_SANDBOX) && bundle.has_syscall_rules && bundle.rules.exec);
	assert_false(bundle.rules.allow_degraded);
	assert_rule(&files->allow_write, 1, ANCHOR_ROOT, "srv/build");
	assert_rule(&files->deny_write, 0, ANCHOR_WORKSPACE, "deploy");
	assert_rule(&files->deny_read, 1, ANCHOR_HOME, "Documents");
	assert_rule(&files->allow_read, 0, ANCHOR_HOME, "Documents/specs");
	assert_string_equal(origin_text(&arena, files->deny_read.items[1].origin),
	                    "policy.yaml:24");
	assert_true(files->deny_read.items->origin.managed && files->deny_read.items->final);
	assert_true(files->home == HOME_HIDDEN && files->git_commits &&
	            files->caches == CACHES_SHARED);
	assert_false(files->disabled || files->workspace_read_only || files->shared_temp);
	assert_true(network->mode == NETWORK_ALLOWLIST && network->ceiling == NETWORK_ALLOWLIST);
	assert_string_equal(network->allowed_domains.items[1].pattern, "*.example.org");
	assert_string_equal(network->denied_domains.items->pattern, "paste.example.org");
	assert_string_equal(network->registries.items->pattern, "packages.example.org:443");
	assert_true(network->strict_allowlist && network->managed_domains_only);
	assert_false(network->allow_local_binding);
	assert_int_equal(*network->host_ports.items, 5432);
	assert_rule(&network->unix_sockets, 0, ANCHOR_ROOT, "run/build/cache.sock");
	assert_string_equal(*bundle.rules.environment.pass.items, "CI_TOKEN");
	assert_string_equal(*bundle.rules.environment.drop.items, "VAULT_*");
	assert_string_equal(*bundle.rules.environment.set.items, "CI=1");
	assert_memory_equal(&bundle.rules.limits, &limits, sizeof limits);
	assert_true(text_starts_with(bundle.sbpl, "(version 1)"));
	for (enum architecture each = 0; each < ARCH_COUNT; each++) {
		const struct call_data ptrace = {
			each == ARCH_X86_64 ? 101 : 117, syscall_architectures[each].audit, 0, {0}};
		assert_int_equal(filter_interpret(bundle.filters[each][FILTER_MAIN], &ptrace),
		                 ACTION_ERRNO | LINUX_EPERM);
	}
}

static void test_version_1_keeps_its_meaning(void **state)
{
	struct bundle bundle;

	version_1(&bundle);
	assert_fixture(bundle);
	assert_true(bundle.other_defaults);
}

/* The same content in today's format. */
static struct buffer rewritten(struct bundle *bundle)
{
	struct buffer bytes = {.arena = &arena};

	version_1(bundle);
	bundle_encode(bundle, true, &bytes);
	assert_null(bundle_decode(&arena, bytes.bytes, bytes.length, bundle));
	return bytes;
}

static void test_writing_mirrors_reading(void **state)
{
	struct buffer again = {.arena = &arena};
	struct bundle bundle;
	const struct buffer bytes = rewritten(&bundle);

	assert_fixture(bundle);
	assert_false(bundle.other_defaults);
	bundle_encode(&bundle, true, &again);
	assert_int_equal(again.length, bytes.length);
	assert_memory_equal(again.bytes, bytes.bytes, bytes.length);
}

static void assert_says(const char *problem, const char *part)
{
	if (!problem || !strstr(problem, part))
		fail_msg("expected '%s' in: %s", part, problem ? problem : "(nothing is wrong)");
}

static const char *decode_sealed(const char *body, size_t length)
{
	struct buffer sealed = {.arena = &arena};
	struct bundle bundle;

	buffer_add(&sealed, body, length);
	buffer_add(&sealed, sha256(body, length).bytes, SHA256_SIZE);
	return bundle_decode(&arena, sealed.bytes, sealed.length, &bundle);
}

static void assert_damage_is_refused(struct buffer bytes)
{
	struct bundle bundle;
	const size_t body = bytes.length - SHA256_SIZE;

	for (size_t at = 0; at < body; at += 1 + at / 64) {
		assert_says(bundle_decode(&arena, bytes.bytes, at, &bundle), "damaged");
		assert_says(decode_sealed(bytes.bytes, at), "damaged");
		bytes.bytes[at] ^= 0x10;
		assert_non_null(bundle_decode(&arena, bytes.bytes, bytes.length, &bundle));
		bytes.bytes[at] ^= 0x10;
	}
	assert_says(decode_sealed(bytes.bytes, body + 1), "malformed");
	bytes.bytes[BUNDLE_MAGIC_SIZE] = BUNDLE_VERSION + 1;
	assert_says(decode_sealed(bytes.bytes, body), "newer");
}

static void test_damage_is_refused(void **state)
{
	struct bundle bundle;

	assert_damage_is_refused(version_1(&bundle));
	assert_damage_is_refused(rewritten(&bundle));
	assert_says(bundle_read(&arena, "/dev/null", &bundle), "not a regular file");
}

static void test_an_unknown_key_is_refused(void **state)
{
	struct bundle bundle;
	const struct buffer bytes = rewritten(&bundle);
	char *name = memmem(bytes.bytes, bytes.length, "sandbox.exec", sizeof "sandbox.exec");

	name[strlen("sandbox.")] = 'E';
	assert_says(decode_sealed(bytes.bytes, bytes.length - SHA256_SIZE),
	            "sandbox.Exec, which is newer");
}

static void test_only_the_key_executes(void **state)
{
	const uint64_t key[2] = {0x0123456789abcdef, 0xfedcba9876543210};
	struct call_data call = {
		59, syscall_architectures[ARCH_X86_64].audit, 0, {[4] = key[0], key[1]}};
	struct bundle bundle;

	version_1(&bundle);
	const struct filter keyed =
		bundle_filter_with_key(&arena, bundle.filters[ARCH_X86_64][FILTER_NO_EXEC], key);
	assert_int_equal(filter_interpret(keyed, &call), ACTION_ALLOW);
	for (size_t bit = 0; bit < 128; bit++) {
		struct call_data wrong = call;
		wrong.arguments[4 + bit / 64] ^= 1ull << bit % 64;
		assert_int_not_equal(filter_interpret(keyed, &wrong), ACTION_ALLOW);
	}
}

static const char *staleness(const struct bundle *bundle, const char *standing)
{
	bundle_sources survey = {0};

	if (standing)
		assert_null(bundle_add_source(&arena, SOURCE_DISCOVERED, standing, &survey));
	return bundle_check_fresh(&arena, bundle, &survey);
}

static void test_a_changed_source_makes_it_stale(void **state)
{
	const char *own = path_join(&arena, getenv("HOME"), "own.yaml");
	const char *flag = path_join(&arena, getenv("HOME"), "flag.yaml");
	struct bundle bundle = {0};

	assert_int_equal(file_replace(own, "a", 1, 0600) | file_replace(flag, "b", 1, 0600), 0);
	assert_says(staleness(&bundle, own), "own.yaml is new");
	assert_null(bundle_add_source(&arena, SOURCE_DISCOVERED, own, &bundle.sources));
	assert_null(bundle_add_source(&arena, SOURCE_FLAG, flag, &bundle.sources));
	assert_null(staleness(&bundle, own));
	bundle.other_defaults = true;
	assert_says(staleness(&bundle, own), "other defaults");
	bundle.other_defaults = false;
	assert_says(staleness(&bundle, NULL), "own.yaml is gone");
	file_replace(flag, "c", 1, 0600);
	assert_says(staleness(&bundle, own), "flag.yaml has changed");
	unlink(flag);
	assert_says(staleness(&bundle, own), "flag.yaml is gone");
	file_replace(own, "c", 1, 0600);
	assert_says(staleness(&bundle, own), "own.yaml has changed");
	unlink(own);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_version_1_keeps_its_meaning),
		cmocka_unit_test(test_writing_mirrors_reading),
		cmocka_unit_test(test_damage_is_refused),
		cmocka_unit_test(test_an_unknown_key_is_refused),
		cmocka_unit_test(test_only_the_key_executes),
		cmocka_unit_test(test_a_changed_source_makes_it_stale),
	};

	return cmocka_run_group_tests(tests, NULL, release);
}
