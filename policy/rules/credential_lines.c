#include "policy/rules/credential_lines.h"

#include <ctype.h>
#include <strings.h>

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

static bool url_has_login(const char *authority, const char *end)
{
	const char *password = authority;

	for (const char *at = authority; at < end && !strchr("/ \t\"'", *at); at++) {
		if (*at == '@')
			return is_literal(password, at);
		if (*at == ':' && password == authority && at + 1 < end && at[1] != '-')
			password = at + 1;
	}
	return false;
}

bool credential_line_holds_login(const char *line, size_t length)
{
	const char *const end = line + length;

	for (const char *at = line, *after; at<end; at = after> at ? after : at + 1) {
		after = skip_name(at, end);
		if (end - at > 3 && memcmp(at, "://", 3) == 0 && url_has_login(at + 3, end))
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
