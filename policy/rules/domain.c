/* Spelling, splitting and judging host names. */
#include "policy/rules/domain.h"

#include "policy/rules/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <strings.h>
#include <sys/socket.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

enum { LABEL_LIMIT = 63, SSH_PORT = 22 };

static const struct {
	const char *name;
	uint16_t port;
} schemes[] = {
	{"http", 80},     {"https", 443},     {"ws", 80},          {"wss", 443},
	{"ftp", 21},      {"ftps", 990},      {"ssh", 22},         {"sftp", 22},
	{"scp", 22},      {"git", 9418},      {"rsync", 873},      {"git+ssh", 22},
	{"git+http", 80}, {"git+https", 443}, {"sparse+http", 80}, {"sparse+https", 443},
};

static bool normalize_ipv6(char host[DOMAIN_SIZE])
{
	struct in6_addr address;

	/* Some libcs would take a zone ("%eth0") as well. */
	if (host[strspn(host, DIGITS "abcdef:.")] || inet_pton(AF_INET6, host, &address) != 1)
		return false;
	if (IN6_IS_ADDR_V4MAPPED(&address))
		return inet_ntop(AF_INET, &address.s6_addr[12], host, DOMAIN_SIZE) != NULL;
	return inet_ntop(AF_INET6, &address, host, DOMAIN_SIZE) != NULL;
}

static bool is_number(const char *label)
{
	if (text_starts_with(label, "0x"))
		return !label[2 + strspn(label + 2, DIGITS "abcdef")];
	return !label[strspn(label, DIGITS)];
}

static bool normalize_name(char host[DOMAIN_SIZE])
{
	const char *label = host;
	struct in_addr address;

	for (;;) {
		size_t length = strspn(label, LETTERS DIGITS "-_");

		if (length == 0 || length > LABEL_LIMIT || (label[length] && label[length] != '.'))
			return false;
		if (!label[length])
			break;
		label += length + 1;
	}
	/* As in the URL Standard, what ends in a number is an IPv4 address or nothing at all. */
	if (!is_number(label))
		return true;
	return inet_aton(host, &address) && inet_ntop(AF_INET, &address, host, DOMAIN_SIZE);
}

bool domain_normalize(const char *text, size_t length, char host[DOMAIN_SIZE])
{
	bool bracketed = length > 2 && text[0] == '[' && text[length - 1] == ']';

	if (bracketed) {
		text++;
		length -= 2;
	} else if (length > 0 && text[length - 1] == '.') {
		length--;
	}
	if (length >= DOMAIN_SIZE || memchr(text, '\0', length))
		return false;
	for (size_t i = 0; i < length; i++)
		host[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]);
	host[length] = '\0';
	return bracketed || strchr(host, ':') ? normalize_ipv6(host) : normalize_name(host);
}

bool domain_is_address(const char *host)
{
	return strchr(host, ':') || !host[strspn(host, DIGITS ".")];
}

uint16_t port_from_text(const char *text, size_t length)
{
	uint32_t port = 0;

	for (size_t i = 0; i < length; i++) {
		if (text[i] < '0' || text[i] > '9')
			return 0;
		port = port * 10 + (uint32_t)(text[i] - '0');
		if (port > UINT16_MAX)
			return 0;
	}
	return (uint16_t)port;
}

bool endpoint_from_authority(const char *text, size_t length, uint16_t default_port,
                             struct endpoint *endpoint)
{
	const char *bracket = length > 0 && text[0] == '[' ? memchr(text, ']', length) : NULL;
	const char *start = bracket ? bracket : text, *end = text + length;
	const char *colon = memchr(start, ':', (size_t)(end - start));

	endpoint->port =
		colon ? port_from_text(colon + 1, (size_t)(end - colon - 1)) : default_port;
	if (colon && !endpoint->port)
		return false;
	return domain_normalize(text, colon ? (size_t)(colon - text) : length, endpoint->host);
}

/* Where the host starts in "user@host"; NULL if the user part could be read as something else. */
static const char *after_user(const char *text, size_t length)
{
	const char *at = memchr(text, '@', length);

	if (!at)
		return text;
	for (const char *next = text; next < at; next++)
		if (*next <= ' ' || *next > '~' || strchr("\\[]{}", *next))
			return NULL;
	return at + 1;
}

bool endpoint_from_url(const char *url, struct endpoint *endpoint)
{
	size_t scheme = strspn(url, LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "+-.");
	uint16_t port = 0;

	if (scheme == 0 || !text_starts_with(url + scheme, "://"))
		return false;
	for (size_t i = 0; i < COUNT_OF(schemes); i++)
		if (strlen(schemes[i].name) == scheme && !strncasecmp(url, schemes[i].name, scheme))
			port = schemes[i].port;

	const char *authority = url + scheme + strlen("://");
	const char *end = authority + strcspn(authority, "/?#");
	const char *host = after_user(authority, (size_t)(end - authority));

	/* git and ssh end the host at a slash only: they read "a#@b" as b. */
	if (!host || memchr(end, '@', strcspn(end, "/")))
		return false;
	return endpoint_from_authority(host, (size_t)(end - host), port, endpoint);
}

bool endpoint_from_scp(const char *address, struct endpoint *endpoint)
{
	const char *host = after_user(address, strcspn(address, ":/"));

	if (!host || address[0] == '-')
		return false;

	size_t length = host[0] == '[' ? strcspn(host, "]") : strcspn(host, ":/");

	length += host[length] == ']';
	/* "name://" starts a URL, and "name::" names one of git's transport helpers. */
	if (host[length] != ':' || text_starts_with(host + length, "://") ||
	    host[length + 1] == ':')
		return false;
	endpoint->port = SSH_PORT;
	return domain_normalize(host, length, endpoint->host);
}

const char *endpoint_text(struct arena *arena, const struct endpoint *endpoint)
{
	const char *host =
		arena_printf(arena, strchr(endpoint->host, ':') ? "[%s]" : "%s", endpoint->host);

	return endpoint->port ? arena_printf(arena, "%s:%u", host, endpoint->port) : host;
}

const char *domain_pattern_normalize(struct arena *arena, const char *text)
{
	bool below = text_starts_with(text, "*.");
	const char *rest = below ? text + 2 : text;
	struct endpoint endpoint = {.host = "*"};
	bool valid;

	if (text_equal(text, "*"))
		valid = true;
	else if (text_starts_with(text, "*:"))
		valid = (endpoint.port = port_from_text(text + 2, strlen(text + 2))) != 0;
	else if (rest[0] != '[' && strchr(rest, ':') != strrchr(rest, ':'))
		valid = domain_normalize(rest, strlen(rest), endpoint.host);
	else
		valid = endpoint_from_authority(rest, strlen(rest), 0, &endpoint);
	if (!valid || (below && domain_is_address(endpoint.host)))
		return NULL;
	return arena_printf(arena, "%s%s", below ? "*." : "", endpoint_text(arena, &endpoint));
}

static bool pattern_matches(const char *pattern, const struct endpoint *endpoint, bool any_port)
{
	const char *name = pattern + (pattern[0] == '[');
	size_t length = strcspn(name, name == pattern ? ":" : "]");
	const char *colon = strchr(name + length, ':');
	size_t host_length = strlen(endpoint->host);

	if (colon && !any_port && port_from_text(colon + 1, strlen(colon + 1)) != endpoint->port)
		return false;
	if (name[0] != '*')
		return host_length == length && !memcmp(name, endpoint->host, length);
	return host_length >= length &&
	       !memcmp(name + 1, endpoint->host + host_length - (length - 1), length - 1);
}

bool domain_pattern_matches(const char *pattern, const struct endpoint *endpoint)
{
	return pattern_matches(pattern, endpoint, false);
}

static const struct domain_rule *find_grant(const domain_rules *list, bool managed_only,
                                            const struct endpoint *endpoint)
{
	VECTOR_EACH(rule, *list)
		if ((rule->origin.managed || !managed_only) &&
		    domain_pattern_matches(rule->pattern, endpoint))
			return rule;
	return NULL;
}

#define VERDICT(outcome, rule, key) ((struct domain_verdict){outcome, rule, "sandbox.network." key})

struct domain_verdict domain_judge(const struct network_rules *rules, enum network_mode mode,
                                   const struct endpoint *endpoint)
{
	bool managed_only = rules->managed_domains_only;
	const struct domain_rule *grant;

	VECTOR_EACH(rule, rules->denied_domains)
		if (pattern_matches(rule->pattern, endpoint, endpoint->port == 0))
			return VERDICT(DOMAIN_DENIED, rule, "deniedDomains");
	if (mode == NETWORK_OFF)
		return VERDICT(DOMAIN_OFF, NULL, "mode");
	if (mode == NETWORK_OPEN && !managed_only)
		return VERDICT(DOMAIN_ALLOWED, NULL, "mode");
	if (mode != NETWORK_REGISTRIES &&
	    (grant = find_grant(&rules->allowed_domains, managed_only, endpoint)))
		return VERDICT(DOMAIN_ALLOWED, grant, "allowedDomains");
	if ((grant = find_grant(&rules->registries, managed_only, endpoint)))
		return VERDICT(DOMAIN_ALLOWED, grant, "registries");
	if (managed_only)
		return VERDICT(DOMAIN_UNLISTED, NULL, "allowManagedDomainsOnly");
	if (rules->strict_allowlist)
		return VERDICT(DOMAIN_UNLISTED, NULL, "strictAllowlist");
	if (rules->ceiling < NETWORK_ALLOWLIST)
		return VERDICT(DOMAIN_UNLISTED, NULL, "mode");
	if (mode == NETWORK_REGISTRIES)
		return VERDICT(DOMAIN_ASK, NULL, "registries");
	return VERDICT(DOMAIN_ASK, NULL, "allowedDomains");
}

bool domain_rule_opens_private(const struct domain_rule *rule)
{
	return rule->pattern[0] != '*' && (rule->origin.managed || rule->from_user);
}

const struct domain_rule *domain_private_listing(const struct network_rules *rules,
                                                 const struct endpoint *endpoint)
{
	const domain_rules *const lists[] = {&rules->allowed_domains, &rules->registries};

	for (size_t i = 0; i < COUNT_OF(lists); i++)
		VECTOR_EACH(rule, *lists[i])
			if (domain_rule_opens_private(rule) &&
			    (rule->origin.managed || !rules->managed_domains_only) &&
			    pattern_matches(rule->pattern, endpoint, endpoint->port == 0))
				return rule;
	return NULL;
}

const char *domain_address_refusal(const struct network_rules *rules,
                                   const struct endpoint *endpoint, const char *refusal)
{
	return address_refusal_is_private(refusal) && domain_private_listing(rules, endpoint)
	               ? NULL
	               : refusal;
}

bool network_is_confined(const struct network_rules *rules, enum network_mode mode)
{
	return mode != NETWORK_OPEN || rules->denied_domains.count || rules->managed_domains_only;
}
