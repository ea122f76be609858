#include "analyzer/handlers/graphql.h"

#include <strings.h>

static const char name_letters[] =
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/* A field whose name holds one of these may lead from one repository to another. */
static const char *const leading_away[] = {"repositor", "gist",   "organization", "enterprise",
                                           "search",    "pinn",   "contribution", "watching",
                                           "fork",      "parent", "lists",        "team"};
static const char *const staying[] = {"isCrossRepository", "headRepositoryOwner", "parents"};

/* Names, strings with their opening quote, and single signs. False for what is easily misread. */
static bool split(struct arena *arena, const char *text, string_list *tokens)
{
	while (*(text += strspn(text, " \t\r\n,"))) {
		size_t length = strspn(text, name_letters);
		if (*text == '#') {
			text += strcspn(text, "\r\n");
			continue;
		}
		if (*text == '"') {
			length = 1 + strcspn(text + 1, "\"\\\r\n");
			if (text[length] != '"' || text[length + 1] == '"')
				return false;
		}
		VECTOR_PUSH(arena, *tokens, arena_strndup(arena, text, length ? length : 1));
		text += length + (*text == '"' || !length);
	}
	return true;
}

struct cursor {
	const string_list *tokens;
	size_t at;
};

static const char *peek(const struct cursor *cursor)
{
	return cursor->at < cursor->tokens->count ? cursor->tokens->items[cursor->at] : "";
}

static const char *take(struct cursor *cursor)
{
	const char *token = peek(cursor);

	cursor->at++;
	return token;
}

static bool accept(struct cursor *cursor, const char *token)
{
	const bool found = text_equal(peek(cursor), token);

	cursor->at += found;
	return found;
}

/* A string, or a variable that is given exactly once; else NULL. */
static const char *take_value(struct cursor *cursor, const string_list *variables)
{
	const char *value = NULL;
	size_t given = 0;

	if (!accept(cursor, "$"))
		return *peek(cursor) == '"' ? take(cursor) + 1 : NULL;
	const char *name = take(cursor);
	VECTOR_EACH(variable, *variables) {
		if (text_starts_with(*variable, name) && (*variable)[strlen(name)] == '=') {
			value = *variable + strlen(name) + 1;
			given++;
		}
	}
	return given == 1 ? value : NULL;
}

static const char *take_repository(struct arena *arena, struct cursor *cursor,
                                   const string_list *variables)
{
	const char *owner = NULL, *name = NULL, *field = take(cursor);

	if (accept(cursor, ":"))
		field = take(cursor);
	if (!text_equal(field, "repository") || !accept(cursor, "("))
		return NULL;
	for (int i = 0; i < 2; i++) {
		const char *key = take(cursor);
		const char *value = accept(cursor, ":") ? take_value(cursor, variables) : NULL;
		if (text_equal(key, "owner"))
			owner = value;
		else if (text_equal(key, "name"))
			name = value;
	}
	return owner && name && accept(cursor, ")") ? arena_printf(arena, "%s/%s", owner, name)
	                                            : NULL;
}

static bool skip_selection(struct cursor *cursor)
{
	if (!accept(cursor, "{"))
		return false;
	for (size_t depth = 1; depth;) {
		const char *token = take(cursor);
		if (!*token)
			return false;
		for (size_t i = 0; *token != '"' && i < COUNT_OF(leading_away); i++)
			if (strcasestr(token, leading_away[i]) && !TEXT_IN(token, staying))
				return false;
		depth += *token == '{';
		depth -= *token == '}';
	}
	return true;
}

bool graphql_reads_repositories(struct arena *arena, const char *document,
                                const string_list *variables, string_list *repositories)
{
	string_list tokens = {0};
	struct cursor cursor = {&tokens, 0};

	if (!split(arena, document, &tokens))
		return false;
	/* Its name and variables. A default value could hold a brace. */
	if (accept(&cursor, "query"))
		while (*peek(&cursor) && !strchr("{=@", *peek(&cursor)))
			cursor.at++;
	if (!accept(&cursor, "{"))
		return false;
	do {
		const char *repository = take_repository(arena, &cursor, variables);
		if (!repository || !skip_selection(&cursor))
			return false;
		VECTOR_PUSH(arena, *repositories, repository);
	} while (!accept(&cursor, "}"));
	return cursor.at == tokens.count;
}
