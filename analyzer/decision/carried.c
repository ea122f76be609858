#include "analyzer/decision/carried.h"

static const char *statement_at(const struct checker *checker, const char *text)
{
	VECTOR_EACH(statement, checker->options.carried)
		if (text_starts_with(text, *statement) && strchr(";\n", text[strlen(*statement)]))
			return *statement;
	return NULL;
}

string_list carried_take(struct arena *arena, const struct checker *checker, const char **text)
{
	string_list taken = {0};

	for (const char *statement; (statement = statement_at(checker, *text));) {
		VECTOR_PUSH(arena, taken, statement);
		*text += strlen(statement);
		*text += **text == ';';
		*text += **text == ' ';
	}
	return taken;
}
