#include "policy/rules/settings_copy.h"

#include "policy/rules/credential_lines.h"
#include "policy/rules/places.h"

#include <ctype.h>
#include <strings.h>

#define NOTICE                                                                                     \
	"NOT THE ORIGINAL: polrun's copy, without credentials. Do not back it up or restore it."

/* How the name of a credential ends, in any case. */
static const char *const credential_endings[] = {
	"token", "password",  "passwd", "passphrase", "pass",          "pwd",         "secret",
	"auth",  "authident", "key",    "cookie",     "authorization", "extraheader", "credentials",
};
static const char *const harmless_names[] = {"signingkey",    "sslkey",   "askpass",  "emptyauth",
                                             "proactiveauth", "smtpauth", "singlekey"};
static const char *const token_prefixes[] = {"ghp_",        "gho_",    "ghs_",     "ghu_",
                                             "github_pat_", "glpat-",  "pypi-AgE", "xoxb-",
                                             "xoxp-",       "sk-ant-", "sk-proj-"};
static const char *const credential_elements[] = {"username", "httpHeaders", "apikeys",
                                                  "sonar.login"};
/* Other properties are the user's own, and keep only values that can't be a credential. */
static const char *const known_properties[] = {"org.gradle.", "systemProp.", "kotlin.", "android."};

const char *settings_without_logins(struct arena *arena, const char *text)
{
	struct buffer out = {.arena = arena};

	for (const char *mark; (mark = strstr(text, "://"));) {
		const char *start = mark + strlen("://"),
			   *host = start + strcspn(start, "/?# \t\n");
		while (host > start && host[-1] != '@')
			host--;
		buffer_add(&out, text, (size_t)(start - text));
		const bool is_web = text_ends_with(buffer_text(&out), "http://") ||
		                    text_ends_with(buffer_text(&out), "https://");
		text = is_web || memchr(start, ':', (size_t)(host - start)) ? host : start;
	}
	if (!out.length)
		return text;
	buffer_add_text(&out, text);
	return buffer_text(&out);
}

static size_t name_length(const char *at)
{
	size_t length = 0;

	while (isalnum((unsigned char)at[length]) || (at[length] && strchr("_-.", at[length])))
		length++;
	return length;
}

static bool ends_with_any(const char *name, size_t length, const char *const *endings, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const size_t size = strlen(endings[i]);
		if (size <= length && strncasecmp(name + length - size, endings[i], size) == 0)
			return true;
	}
	return false;
}

static bool names_credential(struct arena *arena, const char *name, size_t length)
{
	if (ends_with_any(name, length, harmless_names, COUNT_OF(harmless_names)))
		return false;
	/* Some settings hold variables, whose names are in capitals. */
	return ends_with_any(name, length, credential_endings, COUNT_OF(credential_endings)) ||
	       (isupper((unsigned char)*name) &&
	        variable_is_credential(arena_strndup(arena, name, length)));
}

static bool is_switch(const char *value)
{
	static const char *const words[] = {"true", "false", "yes", "no", "on", "off"};

	return TEXT_IN(value, words);
}

/* Where a value inside a line ends. A header's value has blanks in it. */
static const char *end_of_value(const char *value, bool is_header)
{
	if (*value != '"' && *value != '\'')
		return value + strcspn(value, is_header ? "\"'" : " \t\"'&;,}");
	const char *end = strchr(value + 1, *value);
	return end ? end + 1 : value + strlen(value);
}

/* Empties each credential inside a trimmed line. NULL if the line's own key names one. */
static const char *without_values(struct arena *arena, const char *line)
{
	struct buffer out = {.arena = arena};
	const char *const key_end = line + strcspn(line, " \t=");

	for (const char *at = line; *at;) {
		const size_t length = name_length(at);
		const char *sign = at + length + strspn(at + length, "\"' \t");
		/* No key is the scope in @auth:registry, the host in //auth:8080, or git's key::.
		 */
		const bool is_other =
			at != line && (strchr("@/", at[-1]) || text_starts_with(at, "key::"));
		const bool is_key = length && (*sign == '=' || (*sign == ':' && !is_other));
		const char *value = is_key ? sign + 1 + strspn(sign + 1, " \t") : NULL;
		if (!is_key || is_switch(value) || !names_credential(arena, at, length)) {
			buffer_add(&out, at, length ? length : 1);
			at += length ? length : 1;
			continue;
		}
		if (at < key_end)
			return NULL;
		buffer_add(&out, at, (size_t)(value - at));
		if (*value == '"' || *value == '\'')
			buffer_printf(&out, "%c%c", *value, *value);
		at = end_of_value(value, *sign == ':');
	}
	return buffer_text(&out);
}

/* A proxy may be given as user:password@host, without a scheme. conda has tokens in /t/…/. */
static const char *without_bare_logins(struct arena *arena, const char *line)
{
	const char *value = line + strcspn(line, "=:"), *host = strrchr(value, '@');
	const char *proxy = strcasestr(line, "proxy"), *token = strstr(line, "/t/");

	if (proxy && proxy < value && host && !strstr(value, "://"))
		return arena_printf(arena, "%.*s%s",
		                    (int)(value + strspn(value, "=: \t\"'") - line), line,
		                    host + 1);
	if (token && strstr(line, "://"))
		return arena_printf(arena, "%.*s%s", (int)(token - line), line,
		                    token + 3 + name_length(token + 3));
	return line;
}

static bool is_safe_property(const char *line)
{
	const char *value = line + strcspn(line, "=: \t");

	for (size_t i = 0; i < COUNT_OF(known_properties); i++)
		if (text_starts_with(line, known_properties[i]))
			return true;
	value += strspn(value, "=: \t");
	return is_switch(value) || text_starts_with(value, "http://") ||
	       text_starts_with(value, "https://") ||
	       (strspn(value, "0123456789.") == strlen(value) && strcspn(value, ".") < 4);
}

/* The URL stays, so that a tool fails at the private registry and doesn't turn to the public one.
 */
static const char *without_path_tokens(struct arena *arena, const char *line)
{
	size_t length;

	for (const char *token; (token = credential_in_url_path(line, strlen(line), &length));)
		line = arena_printf(arena, "%.*sREMOVED%s", (int)(token - line), line,
		                    token + length);
	return line;
}

/* Whatever the key is called. Fingerprints and hashes look the same, and are known by the key. */
static bool has_generated_value(const char *line)
{
	static const char *const public_endings[] = {
		"signingkey", "defaultkey", "fingerprint", "sha256", "checksum",
		"hash",       "rev",        "commit",      "id",     "version"};
	const size_t key_length = strcspn(line, " \t=:");
	const char *value = line + key_length + strspn(line + key_length, " \t=:\"'");

	return !ends_with_any(line, key_length, public_endings, COUNT_OF(public_endings)) &&
	       credential_looks_generated(value, strcspn(value, " \t\"'"));
}

/* What stays of a trimmed line; NULL for nothing. */
static const char *kept_of_line(struct arena *arena, const char *line)
{
	line = without_values(arena,
	                      without_bare_logins(arena, settings_without_logins(arena, line)));
	if (!line || has_generated_value(line))
		return NULL;
	line = without_path_tokens(arena, line);
	for (size_t i = 0; i < COUNT_OF(token_prefixes); i++)
		if (strstr(line, token_prefixes[i]))
			return NULL;
	const char *unscoped = line + (*line == '@' ? strcspn(line, ":") : 0);
	/* Logins are out of its URL by now. */
	const char *url = strstr(unscoped, "://");
	return credential_line_holds_login(unscoped,
	                                   url ? (size_t)(url - unscoped) : strlen(unscoped))
	               ? NULL
	               : line;
}

/* One line, with those that a backslash or TOML's triple quotes join to it. */
static size_t logical_length(const char *text)
{
	for (const char *at = text;; at += at[0] == '\r' && at[1] == '\n' ? 2 : 1) {
		const char *end = at + strcspn(at, "\r\n"), *quotes = at + strcspn(at, "\"'\r\n");
		if (quotes < end && quotes[1] == *quotes && quotes[2] == *quotes) {
			const char *closing = strstr(quotes + 3, *quotes == '"' ? "\"\"\"" : "'''");
			end = closing ? closing + strcspn(closing, "\r\n") : end;
		}
		if (!*end || end == at || end[-1] != '\\' || strchr("#;", *text))
			return (size_t)(end - text);
		at = end;
	}
}

struct copying {
	struct buffer out;
	bool found;   /* a credential */
	bool changed; /* anything, be it only a comment */
};

static void copy_lines(struct copying *copying, enum settings_format format, const char *text)
{
	struct arena *arena = copying->out.arena;
	size_t dropped_indent = SIZE_MAX; /* in YAML, what is indented below a key is its value */

	for (size_t length; *(text += strspn(text, "\r\n")); text += length) {
		const size_t indent = strspn(text, " \t");
		size_t size = logical_length(text + indent);
		length = indent + size;
		while (size && strchr(" \t", text[indent + size - 1]))
			size--;
		if (!size || indent > dropped_indent)
			continue;
		const char *line = arena_strndup(arena, text + indent, size);
		const bool is_comment = *line == '#' || *line == ';';
		const char *kept = kept_of_line(arena, line);
		if (format == SETTINGS_PROPERTIES && !is_comment && !is_safe_property(line))
			kept = NULL;
		copying->found |= !kept || !text_equal(kept, line);
		copying->changed |= is_comment;
		dropped_indent =
			format == SETTINGS_YAML && !kept && !is_comment ? indent : SIZE_MAX;
		if (kept && !is_comment)
			buffer_printf(&copying->out, "%.*s%s\n", (int)indent, text, kept);
		/* git allows a key after the section's name, and the next keys belong to that
		 * section. */
		else if (*line == '[' && strchr(line, ']'))
			buffer_add_text(&copying->out, "[removed]\n");
	}
}

static const char *after(const char *text, const char *mark)
{
	const char *found = strstr(text, mark);

	return found ? found + strlen(mark) : text + strlen(text);
}

static void copy_xml(struct copying *copying, const char *text)
{
	struct arena *arena = copying->out.arena;

	while (*text) {
		const size_t length = *text == '<' ? name_length(text + 1) : 0;
		const char *name = arena_strndup(arena, text + 1, length), *end;
		if (text_starts_with(text, "<!--")) {
			end = after(text, "-->");
			copying->changed = true;
		} else if (length && (names_credential(arena, name, length) ||
		                      TEXT_IN(name, credential_elements))) {
			end = after(text, ">");
			if (end[-2] != '/')
				end = after(after(end, arena_printf(arena, "</%s", name)), ">");
			copying->found = true;
		} else {
			end = *text == '<' ? after(text, text[1] == '!' ? "]]>" : ">")
			                   : text + strcspn(text, "<");
			const char *part = arena_strndup(arena, text, (size_t)(end - text));
			const char *kept =
				*text == '<' && text[1] != '!'
					? without_path_tokens(arena,
			                                      settings_without_logins(arena, part))
					: kept_of_line(arena, part);
			copying->found |= !kept || !text_equal(kept, part);
			buffer_add_text(&copying->out, kept ? kept : "");
		}
		text = end;
	}
}

const char *settings_copy(struct arena *arena, enum settings_format format, struct buffer *original,
                          bool is_secret)
{
	static const char byte_order_mark[] = "\xEF\xBB\xBF";
	const char *text = buffer_text(original);
	/* UTF-16 can't be searched, so nothing of it is kept. */
	struct copying copying = {.out.arena = arena, .found = strlen(text) != original->length};

	text += text_starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
	if (!copying.found && format == SETTINGS_XML)
		copy_xml(&copying, text);
	else if (!copying.found)
		copy_lines(&copying, format, text);
	if (!copying.found && !(is_secret && copying.changed))
		return is_secret ? buffer_text(original) : NULL;
	text = buffer_text(&copying.out);
	if (format != SETTINGS_XML)
		return arena_printf(arena, "# " NOTICE "\n%s", text);
	const char *body = text_starts_with(text, "<?xml") ? after(text, "?>") : text;
	return arena_printf(arena, "%.*s<!-- " NOTICE " -->%s", (int)(body - text), text, body);
}
