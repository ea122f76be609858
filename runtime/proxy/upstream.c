/* http_proxy, https_proxy, all_proxy and no_proxy, read as curl reads them. */
#include "runtime/proxy/upstream.h"

#include "policy/rules/address.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static const char *first_set(const char *lower, const char *upper)
{
	const char *value = getenv(lower);

	if (!value || !*value)
		value = getenv(upper);
	return value && *value ? value : NULL;
}

static void add_base64(struct buffer *out, const struct buffer *in)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";

	for (size_t i = 0; i < in->length; i += 3) {
		uint32_t group = 0;

		for (size_t j = i; j < i + 3; j++)
			group = group << 8 | (j < in->length ? (uint8_t)in->bytes[j] : 0U);
		for (size_t j = 0; j < 4; j++)
			buffer_add_char(
				out, digits[i + j <= in->length ? group >> (18 - 6 * j) & 63 : 64]);
	}
}

static const char *authorization(struct arena *arena, const char *user, const char *end)
{
	struct buffer decoded = {.arena = arena}, line = {.arena = arena};

	for (const char *next = user; next < end; next++) {
		if (*next == '%' && isxdigit((uint8_t)next[1]) && isxdigit((uint8_t)next[2])) {
			buffer_add_char(&decoded,
			                (char)strtol((char[]){next[1], next[2], 0}, NULL, 16));
			next += 2;
		} else {
			buffer_add_char(&decoded, *next);
		}
	}
	if (!memchr(user, ':', (size_t)(end - user)))
		buffer_add_char(&decoded, ':');
	buffer_add_text(&line, "Proxy-Authorization: Basic ");
	add_base64(&line, &decoded);
	buffer_add_text(&line, "\r\n");
	return buffer_text(&line);
}

/* A problem never quotes the URL: the sandbox gets to read it. */
static struct upstream parse(struct arena *arena, const char *url)
{
	struct upstream upstream = {.used = url != NULL, .headers = ""};

	if (!url)
		return upstream;
	if (strncasecmp(url, "http://", strlen("http://")) == 0)
		url += strlen("http://");
	else if (strstr(url, "://"))
		upstream.problem = "the upstream proxy's URL must start with http://";

	const char *at = strrchr(url, '@'), *host = at ? at + 1 : url;

	if (at)
		upstream.headers = authorization(arena, url, at);
	if (!upstream.problem &&
	    !endpoint_from_authority(host, strcspn(host, "/"), 80, &upstream.endpoint))
		upstream.problem = "the upstream proxy's URL has no valid host and port";
	return upstream;
}

/* An entry becomes a range, or the patterns for a name and for what is under it. */
static void add_exception(struct arena *arena, const char *entry, string_list *exceptions)
{
	const char *name = entry + (text_starts_with(entry, "*.") ? 2 : *entry == '.');
	const char *pattern = strchr(entry, '/') ? entry : domain_pattern_normalize(arena, name);
	const char *below = domain_pattern_normalize(arena, arena_printf(arena, "*.%s", name));

	if (pattern)
		VECTOR_PUSH(arena, *exceptions, pattern);
	if (below)
		VECTOR_PUSH(arena, *exceptions, below);
}

void upstreams_from_environment(struct arena *arena, struct upstreams *upstreams)
{
	const char *any = first_set("all_proxy", "ALL_PROXY");
	const char *plain = first_set("http_proxy", "HTTP_PROXY");
	const char *secure = first_set("https_proxy", "HTTPS_PROXY");
	const char *rest = first_set("no_proxy", "NO_PROXY");

	*upstreams = (struct upstreams){.plain = parse(arena, plain ? plain : any),
	                                .tunnels = parse(arena, secure ? secure : any)};
	while (rest && *(rest += strspn(rest, ", "))) {
		size_t length = strcspn(rest, ", ");

		add_exception(arena, arena_strndup(arena, rest, length), &upstreams->exceptions);
		rest += length;
	}
}

const struct upstream *upstreams_choose(const struct upstreams *upstreams,
                                        const struct endpoint *endpoint, bool tunnel)
{
	const struct upstream *upstream = tunnel ? &upstreams->tunnels : &upstreams->plain;

	VECTOR_EACH(entry, upstreams->exceptions)
		if (strchr(*entry, '/') ? address_is_within(endpoint->host, *entry)
		                        : domain_pattern_matches(*entry, endpoint))
			return NULL;
	return upstream->used ? upstream : NULL;
}
