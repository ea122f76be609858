#include "policy/rules/credential_lines.h"

#include <ctype.h>
#include <strings.h>

enum { SHORTEST_TOKEN = 16, FEWEST_TURNS = 5 };

static const char *const login_keys[] = {
	"_authToken", "_auth", "_password", "password", "key", "npmAuthToken", "npmAuthIdent",
};

static const char *skip(const char *at, const char *end, const char *bytes)
{
	while (at < end && *at && strchr(bytes, *at))
		at++;
	return at;
}

static const char *skip_name(const char *at, const char *end)
{
	while (at < end && (isalnum((unsigned char)*at) || *at == '_'))
		at++;
	return at;
}

/* False for an empty value, and for variables with no default: ${A}, ${A:-}, ${A}:${B}. */
static bool is_literal(const char *at, const char *end)
{
	at = skip(at, end, " \t\"'");
	while (end - at > 2 && at[0] == '$' && at[1] == '{') {
		at = skip(skip_name(at + 2, end), end, ":-?");
		if (at == end || *at != '}')
			return true;
		at = skip(at + 1, end, ":");
	}
	return at < end && !strchr(" \t\"',}@", *at);
}

static bool is_login_key(const char *name, size_t length)
{
	for (size_t i = 0; i < COUNT_OF(login_keys); i++)
		if (strlen(login_keys[i]) == length &&
		    strncasecmp(name, login_keys[i], length) == 0)
			return true;
	return false;
}

/* Over ssh, a user without a password is only a name, as in ssh://git@host. */
static bool url_has_login(const char *authority, const char *end, bool is_ssh)
{
	const char *password = authority;

	for (const char *at = authority; at < end && !strchr("/ \t\"'", *at); at++) {
		if (*at == '@')
			return !(is_ssh && password == authority) && is_literal(password, at);
		if (*at == ':' && password == authority && at + 1 < end && at[1] != '-')
			password = at + 1;
	}
	return false;
}

/* Words turn from letters to digits, or from small letters to capitals, only now and then. */
bool credential_looks_generated(const char *word, size_t length)
{
	size_t turns = 0, digits = 0, letters = 0;

	for (size_t i = 0; i < length; i++) {
		const unsigned char now = (unsigned char)word[i],
				    before = i ? (unsigned char)word[i - 1] : '-';
		if (!isalnum(now) && !(now && strchr("_-+=.~", now)))
			return false;
		digits += isdigit(now) != 0;
		letters += isalpha(now) != 0;
		turns += isalnum(now) && isalnum(before) &&
		         (!isdigit(now) != !isdigit(before) || (isupper(now) && islower(before)));
	}
	/* A UUID names an Azure feed or a tenant, and is no token there. */
	const bool is_uuid = length == 36 && word[8] == '-' && word[13] == '-' && word[23] == '-';
	return !is_uuid && digits + letters >= SHORTEST_TOKEN &&
	       turns >= (digits ? FEWEST_TURNS : FEWEST_TURNS + 1) && turns * 6 >= digits + letters;
}

const char *credential_in_url_path(const char *text, size_t length, size_t *found_length)
{
	const char *const end = text + length;

	for (const char *at = text; (at = memmem(at, (size_t)(end - at), "//", 2));) {
		bool is_host = true;
		for (at += 2; at < end && !strchr(" \t\"'<", *at); is_host = false) {
			const char *part = at;
			while (at < end && !strchr(is_host ? "/ \t\"'<" : "/?&=:# \t\"'<", *at))
				at++;
			*found_length = (size_t)(at - part);
			if (!is_host && credential_looks_generated(part, *found_length))
				return part;
			at = skip(at, end, "/?&=:#");
		}
	}
	return NULL;
}

bool credential_line_holds_login(const char *line, size_t length)
{
	const char *const end = line + length;
	size_t token_length;

	if (credential_in_url_path(line, length, &token_length))
		return true;
	for (const char *at = line, *after; at != end; at = after == at ? at + 1 : after) {
		after = skip_name(at, end);
		if (end - at > 3 && memcmp(at, "://", 3) == 0 &&
		    url_has_login(at + 3, end,
		                  at - line >= 3 && strncasecmp(at - 3, "ssh", 3) == 0))
			return true;
		if (!is_login_key(at, (size_t)(after - at)) || (at > line && at[-1] == '-'))
			continue;
		/* Yarn 1 writes a quoted key, a blank and the value. */
		const char *value = skip(after, end, "\"' \t");
		const bool has_sign = value < end && (*value == '=' || *value == ':');
		if ((has_sign || (after < end && *after == '"')) &&
		    is_literal(value + has_sign, end))
			return true;
	}
	return false;
}
