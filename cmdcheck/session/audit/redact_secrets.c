/* Finding secrets in a command's text, by what they are called and by how they look. */
#include "analyzer/decision/child.h"
#include "analyzer/decision/git/key_text.h"
#include "cmdcheck/session/audit/cuts.h"
#include "policy/rules/places.h"

#include <ctype.h>

enum { LONGEST_NAME = 64, SHORTEST_SECRET = 6, SHORTEST_TOKEN = 16, SHORTEST_RANDOM = 24 };
enum { SHORTEST_HEX_KEY = 32, COMMIT_ID_LENGTH = 40 };

bool redact_names_credential(const char *name, size_t length)
{
	static const char *const whole[] = {"AUTH", "AUTHORIZATION", "COOKIE",  "KEY", "PASS",
	                                    "SIG",  "SIGNATURE",     "SESSION", "JWT", "BEARER"};
	char plain[LONGEST_NAME + 1];

	for (; length && (*name == '-' || length > LONGEST_NAME); length--)
		name++;
	for (size_t i = 0; i < length; i++)
		plain[i] = isalnum((unsigned char)name[i]) ? (char)toupper((unsigned char)name[i])
		                                           : '_';
	plain[length] = '\0';
	return length >= 3 && (TEXT_IN(plain, whole) || text_ends_with(plain, "AUTHORIZATION") ||
	                       variable_is_credential(plain));
}

static bool is_name_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '-';
}

/* Cuts to the end of the word, and closes the quote that is open there. */
static void cut_rest(struct cuts *cuts, struct span word, uint32_t start)
{
	const char *text = cuts->text;
	char quote = '\0';

	for (uint32_t i = word.start; i < start; i++) {
		if (text[i] == '\\' && quote != '\'')
			i++;
		else if (quote && text[i] == quote)
			quote = '\0';
		else if (!quote && (text[i] == '\'' || text[i] == '"'))
			quote = text[i];
	}
	const uint32_t value = start + (uint32_t)strspn(text + start, " \"'");
	uint32_t end = value + (text[value] == '$' && quote != '\'' && text[value - 1] != '\'');
	/* A variable's name gives nothing away. */
	if (end > value)
		while (end < word.end && (is_name_byte(text[end]) || strchr("{}\"", text[end])))
			end++;
	if (end < word.end)
		cut(cuts, (struct span){start, word.end},
		    arena_printf(cuts->arena, REDACTED "%.1s", &quote));
}

static void cut_login(struct cuts *cuts, uint32_t start, uint32_t limit)
{
	uint32_t end = start;

	for (uint32_t i = start; i < limit && !strchr("/ ", cuts->text[i]); i++)
		if (cuts->text[i] == '@')
			end = i;
	if (end > start && !text_starts_with(cuts->text + start, "git@"))
		cut(cuts, (struct span){start, end}, REDACTED);
}

void redact_named_secrets(struct cuts *cuts, struct span word)
{
	const char *text = cuts->text;

	for (uint32_t i = word.start; i < word.end; i++) {
		if (text[i] != '=' && text[i] != ':')
			continue;
		if (text_starts_with(text + i, "://")) {
			cut_login(cuts, i + 3, word.end);
			continue;
		}
		uint32_t end = i;
		while (end > word.start && strchr("\"'\\ +", text[end - 1]))
			end--;
		uint32_t start = end;
		while (start > word.start && is_name_byte(text[start - 1]))
			start--;
		if (redact_names_credential(text + start, end - start)) {
			cut_rest(cuts, word, i + 1);
			return;
		}
	}
}

/* Names and paths change between letters, capitals and digits far less often than keys do. */
static bool looks_random(const char *run, size_t length)
{
	size_t changes = 0, digits = 0, hex = 0;

	for (size_t i = 0; i < length; i++) {
		const unsigned char byte = (unsigned char)run[i];
		const unsigned char before = (unsigned char)run[i ? i - 1 : 0];
		digits += !!isdigit(byte);
		hex += !!isxdigit(byte);
		changes +=
			isalnum(byte) && isalnum(before) &&
			(!isdigit(byte) != !isdigit(before) || (isupper(byte) && islower(before)));
	}
	if (hex == length)
		return length >= SHORTEST_HEX_KEY && length != COMMIT_ID_LENGTH;
	return length >= SHORTEST_RANDOM && digits && changes * 4 >= length;
}

static bool is_token(const char *run, size_t length)
{
	return length >= SHORTEST_TOKEN &&
	       (key_text_find(run, length) || text_starts_with(run, "eyJ") ||
	        looks_random(run, length));
}

static void cut_own_credentials(struct cuts *cuts)
{
	for (const char *const *entry = child_own_environment(); *entry; entry++) {
		const char *value = strchr(*entry, '=');
		const size_t length = value ? strlen(++value) : 0;
		const char *at = length >= SHORTEST_SECRET ? strstr(cuts->text, value) : NULL;
		if (!at || !variable_is_credential(arena_strndup(cuts->arena, *entry,
		                                                 (size_t)(value - *entry) - 1)))
			continue;
		for (; at; at = strstr(at + length, value)) {
			const uint32_t start = (uint32_t)(at - cuts->text);
			cut(cuts, (struct span){start, start + (uint32_t)length}, REDACTED);
		}
	}
}

void redact_bare_secrets(struct cuts *cuts)
{
	const char *text = cuts->text;

	for (uint32_t start = 0, end; text[start]; start = end + (end == start)) {
		for (end = start; is_name_byte(text[end]) || text[end] == '+';)
			end++;
		if (!is_token(text + start, end - start))
			continue;
		/* The further parts of a JSON web token. */
		while (text_starts_with(text + start, "eyJ") &&
		       (is_name_byte(text[end]) || text[end] == '.'))
			end++;
		cut(cuts, (struct span){start, end}, REDACTED);
	}
	cut_own_credentials(cuts);
}
