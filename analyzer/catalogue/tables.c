/* Look-ups in the tables of descriptions. */
#include "analyzer/catalogue/tables.h"

#include <stdlib.h>

struct wanted {
	const struct tables *tables;
	const char *text;
};

static int compare_name(const void *key, const void *row)
{
	const struct wanted *wanted = key;
	const struct name_entry *name = row;
	return strcmp(wanted->text, tables_text(wanted->tables, name->text));
}

const struct name_entry *tables_find_name(const struct tables *tables, struct rows names,
                                          const char *text)
{
	if (!names.count)
		return NULL;
	return bsearch(&(struct wanted){tables, text}, tables->names + names.first, names.count,
	               sizeof *tables->names, compare_name);
}

const struct program *tables_find_program(const struct tables *tables, const char *name)
{
	if (!tables->program_count)
		return NULL;
	return bsearch(&(struct wanted){tables, name}, tables->programs, tables->program_count,
	               sizeof *tables->programs, compare_name);
}

bool words_contain(const char *words, const char *word)
{
	size_t wanted = strlen(word);
	while (*words) {
		size_t length = strcspn(words, " ");
		if (length == wanted && memcmp(words, word, length) == 0)
			return true;
		words += length + (words[length] == ' ');
	}
	return false;
}

string_list words_split(struct arena *arena, const char *text, const char *separators)
{
	string_list words = {0};
	for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
		size_t length = strcspn(text, separators);
		VECTOR_PUSH(arena, words, arena_strndup(arena, text, length));
		text += length;
	}
	return words;
}
