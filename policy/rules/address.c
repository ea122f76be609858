/* The refused ranges, after IANA's special-purpose address registries. */
#include "policy/rules/address.h"

#include "policy/rules/domain.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#define LOOPBACK "a loopback address"
#define PRIVATE "a private address"
#define LINK_LOCAL "a link-local address"
#define METADATA "a cloud's metadata address"
#define RESERVED "a reserved address"

struct range {
	uint8_t prefix[16];
	unsigned bits;
	unsigned ipv4_at; /* where an IPv6 address holds the IPv4 one that decides */
	const char *refusal;
};

/* The first match decides. */
static const struct range ipv4_ranges[] = {
	{{0}, 8, 0, LOOPBACK}, /* connecting to 0.0.0.0 reaches this machine */
	{{10}, 8, 0, PRIVATE},
	{{100, 100, 100, 200}, 32, 0, METADATA}, /* Alibaba Cloud */
	{{100, 64}, 10, 0, PRIVATE},
	{{127}, 8, 0, LOOPBACK},
	{{168, 63, 129, 16}, 32, 0, METADATA}, /* Azure's host agent */
	{{169, 254}, 16, 0, LINK_LOCAL},
	{{172, 16}, 12, 0, PRIVATE},
	{{192, 0, 0}, 24, 0, RESERVED},
	{{192, 168}, 16, 0, PRIVATE},
	{{224}, 3, 0, RESERVED}, /* multicast, class E and broadcast */
	{{0}, 0, 0, NULL},
};

static const struct range ipv6_ranges[] = {
	{{0}, 127, 0, LOOPBACK},
	{{[10] = 0xff, 0xff}, 96, 12, NULL},                             /* IPv4-mapped */
	{{0x00, 0x64, 0xff, 0x9b}, 96, 12, NULL},                        /* NAT64 */
	{{0x20, 0x02}, 16, 2, NULL},                                     /* 6to4 */
	{{0x20, 0x01, 0, 0}, 32, 0, RESERVED},                           /* Teredo */
	{{0x20}, 3, 0, NULL},                                            /* global unicast */
	{{0xfd, 0x00, 0x0e, 0xc2}, 32, 0, METADATA},                     /* AWS */
	{{0xfd, 0x20, 0x00, 0xce, [14] = 0x02, 0x54}, 128, 0, METADATA}, /* Google Cloud */
	{{0xfc}, 7, 0, PRIVATE},
	{{0xfe, 0x80}, 10, 0, LINK_LOCAL},
	{{0}, 0, 0, RESERVED},
};

static bool has_prefix(const uint8_t *bytes, const uint8_t *prefix, unsigned bits)
{
	unsigned whole = bits / 8, rest = bits % 8;

	return memcmp(bytes, prefix, whole) == 0 &&
	       (rest == 0 || (bytes[whole] ^ prefix[whole]) >> (8 - rest) == 0);
}

static const char *refusal_in(const struct range *range, const uint8_t *bytes)
{
	while (!has_prefix(bytes, range->prefix, range->bits))
		range++;
	return range->ipv4_at ? refusal_in(ipv4_ranges, bytes + range->ipv4_at) : range->refusal;
}

const char *address_refusal(const struct sockaddr *address)
{
	const struct sockaddr_in *v4 = (const void *)address;
	const struct sockaddr_in6 *v6 = (const void *)address;

	if (address->sa_family == AF_INET)
		return refusal_in(ipv4_ranges, (const uint8_t *)&v4->sin_addr);
	if (address->sa_family == AF_INET6)
		return refusal_in(ipv6_ranges, v6->sin6_addr.s6_addr);
	return RESERVED;
}

const char *address_refusal_of_host(const char *host)
{
	uint8_t bytes[16];

	if (inet_pton(AF_INET, host, bytes) == 1)
		return refusal_in(ipv4_ranges, bytes);
	if (inet_pton(AF_INET6, host, bytes) == 1)
		return refusal_in(ipv6_ranges, bytes);
	return text_equal(host, "localhost") || text_ends_with(host, ".localhost") ? LOOPBACK
	                                                                           : NULL;
}

bool address_refusal_is_private(const char *refusal)
{
	return refusal && text_equal(refusal, PRIVATE);
}

bool address_is_loopback(const char *host)
{
	const char *refusal = address_refusal_of_host(host);

	return refusal && text_equal(refusal, LOOPBACK);
}

bool address_is_within(const char *host, const char *range)
{
	const char *slash = strchr(range, '/');
	int family = strchr(host, ':') ? AF_INET6 : AF_INET;
	uint8_t bytes[16], prefix[16];
	char start[DOMAIN_SIZE];

	if (!slash || !domain_normalize(range, (size_t)(slash - range), start))
		return false;

	unsigned bits = port_from_text(slash + 1, strlen(slash + 1));

	return (bits > 0 || text_equal(slash, "/0")) && bits <= (family == AF_INET ? 32U : 128U) &&
	       inet_pton(family, host, bytes) == 1 && inet_pton(family, start, prefix) == 1 &&
	       has_prefix(bytes, prefix, bits);
}
