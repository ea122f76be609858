/* Host names, the address check and the proxy's small parsers. Nothing here connects anywhere. */
#include "policy/rules/address.h"
#include "runtime/proxy/ask.h"
#include "runtime/proxy/registries.h"
#include "runtime/proxy/upstream.h"
#include "tests/support/unit.h"

#include <netdb.h>
#include <stdlib.h>

static struct arena arena;

struct pair {
	const char *given, *expected;
};

static void check(const struct pair *pair, const char *actual)
{
	if (!text_equal(actual ? actual : "-", pair->expected))
		fail_msg("%s gave %s, not %s", pair->given, actual ? actual : "-", pair->expected);
}

static struct endpoint endpoint(const char *text)
{
	struct endpoint result;

	assert_true(endpoint_from_authority(text, strlen(text), 0, &result));
	return result;
}

static void patterns_have_one_spelling(void **state)
{
	static const struct pair pairs[] = {
		{"Example.ORG.", "example.org"},
		{"*.Example.org:0443", "*.example.org:443"},
		{"*", "*"},
		{"0x7f.1", "127.0.0.1"},
		{"2130706433", "127.0.0.1"},
		{"0177.0.0.01.", "127.0.0.1"},
		{"[::FFFF:7f00:1]:80", "127.0.0.1:80"},
		{"0:0::1", "[::1]"},
		{"", "-"},
		{".", "-"},
		{"a..b", "-"},
		{"a.b..", "-"},
		{"a*.b", "-"},
		{"*.1.2.3.4", "-"},
		{"a.1", "-"},
		{"1.2.3.256", "-"},
		{"a:0", "-"},
		{"a:65536", "-"},
		{"a b", "-"},
		{"[fe80::1%lo]", "-"},
		{"[a.b]", "-"},
		{"b\xc3\xbc.org", "-"},
		{"https://a.b", "-"},
	};

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		check(&pairs[i], domain_pattern_normalize(&arena, pairs[i].given));
}

static void hosts_are_taken_from_addresses(void **state)
{
	static const struct pair pairs[] = {
		{"HTTPS://u:p@A.b./c@d", "a.b:443"},
		{"http://[::1]:81?x", "[::1]:81"},
		{"other://a.b", "a.b"},
		{"git@a.b:c/d", "a.b:22"},
		{"[::1]:c", "[::1]:22"},
		{"http://a.b\\@c.d/", "-"},
		{"ssh://a.b#@c.d/", "-"},
		{"http://a@b@c/", "-"},
		{"http://{a,b}.c/", "-"},
		{"file:///a", "-"},
		{"./a:b", "-"},
		{"ext::sh", "-"},
		{"-oX:y", "-"},
		{"a.b", "-"},
	};
	struct endpoint found;

	for (size_t i = 0; i < COUNT_OF(pairs); i++) {
		bool valid = endpoint_from_url(pairs[i].given, &found) ||
		             endpoint_from_scp(pairs[i].given, &found);

		check(&pairs[i], valid ? endpoint_text(&arena, &found) : NULL);
	}
}

static enum domain_outcome judge(const struct network_rules *rules, const char *text)
{
	struct endpoint asked = endpoint(text);

	return domain_judge(rules, rules->mode, &asked).outcome;
}

static void rules_decide_in_order(void **state)
{
	struct network_rules rules = {.mode = NETWORK_ALLOWLIST, .ceiling = NETWORK_OPEN};

	VECTOR_PUSH(&arena, rules.allowed_domains, (struct domain_rule){.pattern = "*.a.org"});
	VECTOR_PUSH(&arena, rules.allowed_domains,
	            (struct domain_rule){"m.org:443", .origin.managed = true});
	VECTOR_PUSH(&arena, rules.denied_domains, (struct domain_rule){.pattern = "x.a.org:22"});
	assert_int_equal(judge(&rules, "c.b.a.org:1"), DOMAIN_ALLOWED);
	assert_int_equal(judge(&rules, "a.org:1"), DOMAIN_ASK);
	assert_int_equal(judge(&rules, "ba.org:1"), DOMAIN_ASK);
	assert_int_equal(judge(&rules, "x.a.org:22"), DOMAIN_DENIED);
	assert_int_equal(judge(&rules, "x.a.org:23"), DOMAIN_ALLOWED);
	assert_int_equal(judge(&rules, "x.a.org"), DOMAIN_DENIED);
	assert_int_equal(judge(&rules, "m.org"), DOMAIN_ASK);
	rules.mode = NETWORK_OPEN;
	assert_int_equal(judge(&rules, "x.a.org:22"), DOMAIN_DENIED);
	rules.managed_domains_only = true;
	assert_int_equal(judge(&rules, "b.a.org:1"), DOMAIN_UNLISTED);
	assert_int_equal(judge(&rules, "m.org:443"), DOMAIN_ALLOWED);
	rules.mode = NETWORK_OFF;
	assert_int_equal(judge(&rules, "m.org:443"), DOMAIN_OFF);
}

/* Both as the client spells it, and as a resolver would return it. */
static void check_addresses(const char *expected, const char *list)
{
	for (char *text = strtok(arena_strdup(&arena, list), " "); text; text = strtok(NULL, " ")) {
		struct addrinfo hints = {.ai_flags = AI_NUMERICHOST}, *found;
		char host[DOMAIN_SIZE];

		assert_true(domain_normalize(text, strlen(text), host));
		check(&(struct pair){text, expected}, address_refusal_of_host(host));
		assert_int_equal(getaddrinfo(text, NULL, &hints, &found), 0);
		check(&(struct pair){text, expected}, address_refusal(found->ai_addr));
		freeaddrinfo(found);
	}
}

static void local_addresses_are_refused_in_every_spelling(void **state)
{
	check_addresses(
		"a loopback address",
		"127.0.0.1 127.255.255.255 127.1 0x7f000001 017700000001 "
		"2130706433 0 0.0.0.0 :: ::1 ::ffff:127.0.0.1 64:ff9b::7f00:1 2002:7f00:1::");
	check_addresses("a private address",
	                "10.0.0.0 10.255.255.255 012.1 172.16.0.0 172.31.255.255 "
	                "192.168.0.1 100.64.0.0 100.127.255.255 fc00:: fdff::1 ::ffff:a00:1");
	check_addresses("a link-local address",
	                "169.254.0.1 0xa9fe0001 fe80::1 febf::1 ::ffff:a9fe:1");
	check_addresses("a reserved address", "224.0.0.1 255.255.255.255 192.0.0.1 ff02::1 fec0::1 "
	                                      "::127.0.0.1 ::ffff:0:7f00:1 64:ff9b:1::1 2001::1");
	check_addresses("-", "9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.63.255.255 "
	                     "100.128.0.0 128.0.0.0 203.0.113.1 2001:db8::1 64:ff9b::cb00:7101");
	assert_non_null(address_refusal_of_host("app.localhost"));
	assert_null(address_refusal_of_host("notlocalhost"));
}

static void only_a_plain_answer_counts(void **state)
{
	static const struct pair pairs[] = {
		{"{\"id\":12,\"allow\":true}", "12 yes"},
		{" { \"allow\" : false , \"why\": \"\\\"allow\\\":true\", \"id\": 1 } ", "1 no"},
		{"{\"id\":1,\"allow\":1}", "-"},
		{"{\"id\":1}", "-"},
		{"{\"allow\":true}", "-"},
		{"{\"id\":1,\"allow\":false,\"allow\":true}", "-"},
		{"{\"id\":1,\"allow\":true", "-"},
		{"{\"id\":1,\"a\":{\"allow\":true}}", "-"},
		{"{\"id\":1,\"allow\":true}x", "-"},
		{"", "-"},
	};
	size_t id;
	bool allow;

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		check(&pairs[i], asker_parse_answer(pairs[i].given, &id, &allow)
		                         ? arena_printf(&arena, "%zu %s", id, allow ? "yes" : "no")
		                         : NULL);
}

static void exceptions_go_around_the_company_proxy(void **state)
{
	static const struct pair pairs[] = {
		{"a.org:1", "-"},
		{"x.a.org:1", "-"},
		{"ba.org:1", "proxy.test"},
		{"b.org:81", "-"},
		{"b.org:82", "proxy.test"},
		{"203.0.113.127:1", "-"},
		{"203.0.113.128:1", "proxy.test"},
	};
	struct upstreams upstreams;

	setenv("https_proxy", "u:p@proxy.test:3128", 1);
	setenv("no_proxy", ".A.org, b.org:81,,203.0.113.0/25", 1);
	upstreams_from_environment(&arena, &upstreams);
	assert_string_equal(upstreams.tunnels.headers, "Proxy-Authorization: Basic dTpw\r\n");
	for (size_t i = 0; i < COUNT_OF(pairs); i++) {
		struct endpoint asked = endpoint(pairs[i].given);
		const struct upstream *chosen = upstreams_choose(&upstreams, &asked, true);

		check(&pairs[i], chosen ? chosen->endpoint.host : NULL);
	}
}

static void registries_come_from_marked_lines(void **state)
{
	const struct package_manager manager = {.markers = {"index"}};
	domain_rules found = {0};

	registries_read(
		&arena, &manager,
		"home = https://a.test\nindex = \"sparse+https://u:p@b.test/\",http://c.test:81\n",
		&found);
	assert_int_equal(found.count, 2);
	assert_string_equal(found.items[0].pattern, "b.test:443");
	assert_string_equal(found.items[1].pattern, "c.test:81");
}

static void test_a_listing_lifts_only_the_private_refusal(void **state)
{
	static const struct {
		const char *address;
		bool opens;
	} cases[] = {
		{"10.0.0.1", true},       {"fd12::1", true},          {"::ffff:192.168.0.1", true},
		{"127.0.0.1", false},     {"169.254.0.1", false},     {"fe80::1", false},
		{"168.63.129.16", false}, {"100.100.100.200", false}, {"fd00:ec2::254", false},
		{"fd20:ce::254", false},  {"224.0.0.1", false}};
	struct domain_rule rule = {"git.corp", .from_user = true};
	const struct network_rules rules = {.registries = {&rule, 1, 1}};
	const struct endpoint endpoint = {"git.corp", 22};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_int_equal(!domain_address_refusal(&rules, &endpoint,
		                                         address_refusal_of_host(cases[i].address)),
		                 cases[i].opens);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_listing_lifts_only_the_private_refusal),
		cmocka_unit_test(patterns_have_one_spelling),
		cmocka_unit_test(hosts_are_taken_from_addresses),
		cmocka_unit_test(rules_decide_in_order),
		cmocka_unit_test(local_addresses_are_refused_in_every_spelling),
		cmocka_unit_test(only_a_plain_answer_counts),
		cmocka_unit_test(exceptions_go_around_the_company_proxy),
		cmocka_unit_test(registries_come_from_marked_lines),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	arena_free(&arena);
	return failed;
}
