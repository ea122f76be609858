#include "cmdcheck/session/complaints.h"

#include <ctype.h>

enum { MOST_COMPLAINTS = 64, LONGEST_LINE = 4096, MOST_WORDS = 64 };

/* The C library's texts, the names of its codes, and the wordings of a few common tools. */
static const struct {
	const char *text;
	enum complaint_kind kind;
} phrases[] = {
	{"read-only file system", COMPLAINT_READ_ONLY},
	{"erofs", COMPLAINT_READ_ONLY},
	{"permission denied", COMPLAINT_DENIED},
	{"operation not permitted", COMPLAINT_DENIED},
	{"eacces", COMPLAINT_DENIED},
	{"eperm", COMPLAINT_DENIED},
	{"accessdeniedexception", COMPLAINT_DENIED},
	{"resource busy", COMPLAINT_BUSY},
	{"ebusy", COMPLAINT_BUSY},
	{"no such file", COMPLAINT_ABSENT},
	{"nosuchfileexception", COMPLAINT_ABSENT},
	{"enoent", COMPLAINT_ABSENT},
	{"not found", COMPLAINT_ABSENT},
	{"does not exist", COMPLAINT_ABSENT},
	{"directory nonexistent", COMPLAINT_ABSENT},
	{"connection refused", COMPLAINT_REFUSED},
	{"econnrefused", COMPLAINT_REFUSED},
	{"couldn't connect to", COMPLAINT_REFUSED},
	{"cannot connect to", COMPLAINT_REFUSED},
	{"can't connect to", COMPLAINT_REFUSED},
	{"could not connect to", COMPLAINT_REFUSED},
	{"failed to connect to", COMPLAINT_REFUSED},
	{"too many levels of symbolic links", COMPLAINT_LINK},
	{"eloop", COMPLAINT_LINK},
	{"network is unreachable", COMPLAINT_NO_NETWORK},
	{"could not resolve host", COMPLAINT_NO_NETWORK},
	{"unable to resolve host", COMPLAINT_NO_NETWORK},
	{"failure in name resolution", COMPLAINT_NO_NETWORK},
	{"name or service not known", COMPLAINT_NO_NETWORK},
	{"nodename nor servname provided", COMPLAINT_NO_NETWORK},
	{"unknownhostexception", COMPLAINT_NO_NETWORK},
	{"getaddrinfo enotfound", COMPLAINT_NO_NETWORK},
	{"dial tcp: lookup", COMPLAINT_NO_NETWORK},
	{"enetunreach", COMPLAINT_NO_NETWORK},
	{"eai_again", COMPLAINT_NO_NETWORK},
};

/* Colours are dropped, since their codes would stick to a path. */
static const char *plain_line(struct arena *arena, const char *line, size_t length)
{
	struct buffer out = {.arena = arena};

	for (size_t i = 0; i < length; i++) {
		if (line[i] == '\033' && i + 1 < length && line[i + 1] == '[')
			for (i += 2; i < length && !isalpha((unsigned char)line[i]);)
				i++;
		else
			buffer_add_char(&out, (char)(line[i] ? line[i] : ' '));
	}
	return buffer_text(&out);
}

static void add_word(struct arena *arena, string_list *words, const char *start, size_t length)
{
	if (length && words->count < MOST_WORDS)
		VECTOR_PUSH(arena, *words, arena_strndup(arena, start, length));
}

static string_list words_of(struct arena *arena, const char *line)
{
	/* A path with spaces stands between quotes, or between colons as in "cat: a b: …". */
	static const char *const brackets[][2] = {
		{"'", "'"}, {"\"", "\""}, {"`", "`"}, {"‘", "’"}, {": ", ": "}};
	static const char separators[] = " \t\r'\"`:,;=()[]<>";
	string_list words = {0};

	for (size_t i = 0; i < COUNT_OF(brackets); i++)
		for (const char *start = line, *end;
		     (start = strstr(start, brackets[i][0])) &&
		     (end = strstr(start += strlen(brackets[i][0]), brackets[i][1]));
		     start = end)
			add_word(arena, &words, start, (size_t)(end - start));
	/* A web address names a host, also where the name could be resolved but not reached. */
	for (const char *at = line; (at = strstr(at, "://"));) {
		at += strlen("://");
		add_word(arena, &words, at, strcspn(at, "/ \t\r'\"`:,;)]>"));
	}
	for (const char *at = line; *(at += strspn(at, separators));) {
		const size_t length = strcspn(at, separators);
		add_word(arena, &words, at,
		         length - (length > 2 && at[length - 1] == '.' && at[length - 2] != '.'));
		at += length;
	}
	return words;
}

static unsigned kinds_of(const char *line, size_t length)
{
	char lower[LONGEST_LINE + 1];
	unsigned kinds = 0;

	for (size_t i = 0; i < length; i++)
		lower[i] = (char)(line[i] ? tolower((unsigned char)line[i]) : ' ');
	lower[length] = '\0';
	for (size_t i = 0; i < COUNT_OF(phrases); i++)
		if (strstr(lower, phrases[i].text))
			kinds |= phrases[i].kind;
	/* On macOS, the wall in front of a port answers EPERM. */
	if (kinds & COMPLAINT_DENIED && strstr(lower, "connect"))
		kinds |= COMPLAINT_REFUSED;
	return kinds;
}

complaint_list complaints_in(struct arena *arena, const char *text, size_t length)
{
	struct complaint found[MOST_COMPLAINTS];
	complaint_list complaints = {0};
	size_t count = 0;

	for (size_t end = length, start; end && count < MOST_COMPLAINTS;
	     end = start - (start > 0)) {
		for (start = end; start && text[start - 1] != '\n';)
			start--;
		const size_t size = end - start < LONGEST_LINE ? end - start : LONGEST_LINE;
		const unsigned kinds = kinds_of(text + start, size);
		if (!kinds)
			continue;
		const char *line = plain_line(arena, text + start, size);
		found[count++] = (struct complaint){kinds, line, words_of(arena, line)};
	}
	while (count)
		VECTOR_PUSH(arena, complaints, found[--count]);
	return complaints;
}

static bool is_in_name(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '-';
}

bool complaints_mention(const char *text, size_t length, const char *word)
{
	const char *end = text + length;
	const size_t size = strlen(word);

	for (const char *at = text; size && (at = memmem(at, (size_t)(end - at), word, size)); at++)
		if ((at == text || !is_in_name(at[-1])) &&
		    (at + size == end || !is_in_name(at[size])))
			return true;
	return false;
}

bool complaints_name_host(const char *line, const char *word)
{
	/* Other words have dots too, such as socket.gaierror. */
	static const char *const openings[] = {
		"host: ",     "host='",     "host '",  "address ‘",   "address '",
		"EAI_AGAIN ", "ENOTFOUND ", "lookup ", "Exception: ", "://"};

	for (const char *at = line; (at = strstr(at, word)); at++)
		for (size_t i = 0; i < COUNT_OF(openings); i++)
			if ((size_t)(at - line) >= strlen(openings[i]) &&
			    text_starts_with(at - strlen(openings[i]), openings[i]))
				return true;
	return false;
}
