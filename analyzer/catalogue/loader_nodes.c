/* The small shapes that descriptions are made of: words, mappings, refusals. */
#include "analyzer/catalogue/loader.h"

static const struct keyword reason_codes[] = {
#define X(name, text) {text, REASON_##name},
	REASON_CODES(X)
#undef X
};

const struct keyword *loader_find_keyword(const struct keyword *table, size_t count,
                                          const char *text)
{
	for (size_t i = 0; i < count; i++)
		if (text_equal(table[i].text, text))
			return &table[i];
	return NULL;
}

const struct named *loader_find_name(const named_list *names, const char *text)
{
	VECTOR_EACH(name, *names)
		if (text_equal(name->text, text))
			return name;
	return NULL;
}

pooled loader_pool(struct loader *loader, const char *text)
{
	if (!loader->strings.length) {
		loader->strings.arena = loader->arena;
		buffer_add_char(&loader->strings, '\0');
	}
	if (!*text)
		return 0;
	pooled offset = (pooled)loader->strings.length;
	buffer_add(&loader->strings, text, strlen(text) + 1);
	return offset;
}

string_list loader_words(struct loader *loader, const struct node *node)
{
	string_list words = {0};
	if (!node)
		return words;
	if (node->kind == NODE_SCALAR)
		return words_split(loader->arena, node->text, " \t\r\n");
	if (node->kind != NODE_SEQUENCE) {
		LOADER_ERROR(loader, node, "expected a list of words");
		return words;
	}
	VECTOR_EACH(item, node->items) {
		string_list more = loader_words(loader, *item);
		VECTOR_EACH(word, more)
			VECTOR_PUSH(loader->arena, words, *word);
	}
	return words;
}

bool loader_mapping(struct loader *loader, const struct node *node, const char *keys)
{
	if (!node)
		return false;
	if (node->kind != NODE_MAPPING) {
		LOADER_ERROR(loader, node, "expected a mapping");
		return false;
	}
	VECTOR_EACH(item, node->items)
		if (keys && !words_contain(keys, (*item)->key->text))
			LOADER_ERROR(loader, (*item)->key,
			             "unknown key '%s'; the keys here are: %s", (*item)->key->text,
			             keys);
	return true;
}

struct refusal loader_refusal(struct loader *loader, const struct node *node)
{
	if (!node)
		return (struct refusal){0};
	const char *text = node->kind == NODE_SCALAR ? node->text : "";
	size_t length = strcspn(text, " ");
	const struct keyword *code =
		LOADER_FIND_KEYWORD(reason_codes, arena_strndup(loader->arena, text, length));
	const char *message = text + length + strspn(text + length, " ");
	/* A denial needs the rule behind it, and a description has none. */
	if (!code || code->value == REASON_DENIED || !*message) {
		LOADER_ERROR(
			loader, node,
			"expected a reason code and a message, such as 'runs-code starts a program'");
		return (struct refusal){0};
	}
	return (struct refusal){code->value, loader_pool(loader, message)};
}

pooled loader_option_names(struct loader *loader, const named_list *spellings,
                           const struct node *node)
{
	struct buffer names = {.arena = loader->arena};
	string_list words = loader_words(loader, node);
	if (node && !words.count)
		LOADER_ERROR(loader, node, "expected at least one option");
	VECTOR_EACH(word, words) {
		const struct named *spelling = loader_find_name(spellings, *word);
		if (spelling)
			buffer_printf(&names, "%s%s", names.length ? " " : "",
			              loader->strings.bytes +
			                      loader->options.items[spelling->index].name);
		else
			LOADER_ERROR(loader, node, "'%s' is not a declared option", *word);
	}
	return loader_pool(loader, buffer_text(&names));
}
