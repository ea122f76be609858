#include "policy/rules/secret_names.h"

#include "policy/rules/credential_lines.h"
#include "policy/rules/places.h"

#include <ctype.h>

enum { DER_SEQUENCE = 0x30, DER_INTEGER = 0x02, DER_LONG_FORM = 0x80, SHORTEST_BARE_KEY = 32 };

enum secret_test secret_test_of(const struct path_pattern *place)
{
	static const enum secret_test tests[] = {
#define X(name, test) SECRET_##test,
		SECRET_NAMES(X)
#undef X
	};

	if (place->anchor != ANCHOR_ANYWHERE)
		return SECRET_BY_NAME;
	return tests[place - (places_secret.items + places_secret.count - COUNT_OF(tests))];
}

/* A private key in DER opens with a version number, 0 or 1. Certificates and public keys don't. */
static bool is_der_key(const uint8_t *bytes, size_t length)
{
	if (length < 8 || bytes[0] != DER_SEQUENCE || bytes[1] > DER_LONG_FORM + 2)
		return false;
	const uint8_t *first =
		bytes + 2 + (bytes[1] > DER_LONG_FORM ? bytes[1] - DER_LONG_FORM : 0);
	return first[0] == DER_INTEGER && first[1] == 1 && first[2] <= 1;
}

/* One run of hexadecimal or base64 digits and nothing else, as in Rails's master.key. */
static bool is_bare_key(const char *text, size_t length)
{
	size_t digits = 0;

	while (isalnum((unsigned char)text[digits]) ||
	       (text[digits] && strchr("+/=", text[digits])))
		digits++;
	return digits >= SHORTEST_BARE_KEY && digits + strspn(text + digits, "\r\n") == length;
}

static bool holds_key(const char *bytes, size_t length)
{
	static const char *const markers[] = {
		"PRIVATE KEY-----",     "PRIVATE KEY BLOCK-----", "PRIVATE KEY ----",
		"PuTTY-User-Key-File-", "AGE-SECRET-KEY-1",       "BEGIN OpenVPN Static key",
	};

	for (size_t i = 0; i < COUNT_OF(markers); i++)
		if (memmem(bytes, length, markers[i], strlen(markers[i])))
			return true;
	return is_der_key((const uint8_t *)bytes, length) || is_bare_key(bytes, length);
}

static bool holds_token(const char *bytes, size_t length)
{
	for (size_t at = 0, size; at < length; at += size + 1) {
		size = strcspn(bytes + at, "\r\n");
		if (credential_line_holds_login(bytes + at, size))
			return true;
	}
	return false;
}

bool secret_test_finds(enum secret_test test, const char *bytes, size_t length)
{
	return test == SECRET_IF_KEY     ? holds_key(bytes, length)
	       : test == SECRET_IF_TOKEN ? holds_token(bytes, length)
	                                 : length > 0;
}
