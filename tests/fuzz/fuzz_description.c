/* A policy's description, then the words of its first line read by it. */
#include "analyzer/catalogue/loader.h"
#include "analyzer/catalogue/reading.h"
#include "tests/fuzz/fuzz.h"

struct run {
	struct arena arena;
	const uint8_t *data;
	size_t size;
};

static void read_words(struct arena *arena, const struct tables *tables, const char *line)
{
	string_list texts = words_split(arena, line, "# ");
	argument_list words = {0};
	VECTOR_PUSH(arena, words, (struct argument){.text = "demo"});
	VECTOR_EACH(text, texts)
		VECTOR_PUSH(arena, words,
		            **text == '?' ? (struct argument){.prefix = *text + 1}
		                          : (struct argument){.text = *text});
	struct reading reading =
		reading_parse(arena, tables, tables->programs, words.items + 1, texts.count, false);
	FUZZ_REQUIRE(reading.line.operands.count <= texts.count);
	FUZZ_REQUIRE(reading.line.operands_before_separator <= reading.line.operands.count);
	/* Unless the parser says so, stopping at the first operand changes nothing. */
	struct reading early =
		reading_parse(arena, tables, tables->programs, words.items + 1, texts.count, true);
	FUZZ_REQUIRE(reading.order_matters ||
	             (early.line.operands.count == reading.line.operands.count &&
	              early.line.options.count == reading.line.options.count));
}

static void load(void *data)
{
	struct run *run = data;
	struct arena *arena = &run->arena;
	const char *text = fuzz_text(arena, run->data, run->size);
	const struct document document = {"d.yaml", text, strlen(text)};
	struct buffer messages = {.arena = arena};
	const struct node *node = document_parse(arena, &document, &messages);
	if (!node)
		return;
	struct loader loader = {
		.arena = arena, .messages = &messages, .builtin = &catalogue_builtin_tables};
	struct tables tables = {0};
	loader_add(&loader, "demo", node);
	if (loader_finish(&loader, &tables))
		read_words(arena, &tables, arena_strndup(arena, text, strcspn(text, "\n")));
	else
		FUZZ_REQUIRE(messages.length > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct run run = {.arena.limit = 64 << 20, .data = data, .size = size};
	arena_try(&run.arena, load, &run);
	arena_free(&run.arena);
	return 0;
}
