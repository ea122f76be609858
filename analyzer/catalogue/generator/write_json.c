/* Writes what tests need to know of each description. */
#include "analyzer/catalogue/generator/generator.h"

#include <jansson.h>
#include <stdlib.h>

static json_t *words_json(struct generator *generator, const struct node *node)
{
	json_t *array = json_array();
	string_list words = loader_words(&generator->loader, node);
	VECTOR_EACH(word, words)
		json_array_append_new(array, json_string(*word));
	return array;
}

static json_t *examples_json(const struct node *examples)
{
	json_t *array = json_array();
	if (!examples)
		return array;
	VECTOR_EACH(list, examples->items)
		VECTOR_EACH(example, (*list)->items)
			json_array_append_new(array,
			                      json_pack("{ssss}", "command", (*example)->text,
			                                "expect", (*list)->key->text));
	return array;
}

static json_t *options_json(const struct tables *tables, const struct command_entry *command)
{
	json_t *object = json_object();
	for (uint32_t i = 0; i < command->spellings.count; i++) {
		const struct name_entry *name = &tables->names[command->spellings.first + i];
		const struct option_entry *option = &tables->options[name->index];
		const char *value = option->optional       ? "optional"
		                    : option->values.count ? "required"
		                                           : "none";
		json_object_set_new(object, tables_text(tables, name->text),
		                    json_pack("{sssb}", "value", value, "refused",
		                              option->refusal.message != 0));
	}
	return object;
}

/* Adds the options of each subcommand below `outer`, under a name such as "stash list". */
static json_t *add_subcommands(const struct generator *generator, const struct command_entry *outer,
                               const char *start, json_t *object)
{
	const struct tables *tables = &generator->tables;
	struct arena *arena = generator->loader.arena;
	for (uint32_t i = 0; i < outer->subcommands.count; i++) {
		const struct name_entry *name = &tables->names[outer->subcommands.first + i];
		const struct command_entry *command = &tables->commands[name->index];
		const char *title =
			arena_printf(arena, "%s%s", start, tables_text(tables, name->text));
		json_object_set_new(object, title, options_json(tables, command));
		add_subcommands(generator, command, arena_printf(arena, "%s ", title), object);
	}
	return object;
}

void describe_json(struct generator *generator, struct buffer *out)
{
	const struct tables *tables = &generator->tables;
	VECTOR_EACH(source, generator->sources) {
		const struct node *node = source->description;
		const struct command_entry *command =
			&tables->commands[tables_find_program(tables, source->name)->name.index];
		json_t *line =
			json_pack("{sssosososbsoso}", "name", source->name, "aliases",
		                  words_json(generator, node_find(node, "aliases")), "startup",
		                  words_json(generator, node_find(node, "startup")), "caches",
		                  words_json(generator, node_find(node, "caches")), "abbreviations",
		                  (command->style & STYLE_ABBREVIATIONS) != 0, "options",
		                  options_json(tables, command), "examples",
		                  examples_json(node_find(node, "examples")));
		json_object_set_new(line, "subcommands",
		                    add_subcommands(generator, command, "", json_object()));
		char *text = json_dumps(line, JSON_COMPACT);
		json_decref(line);
		if (!text)
			arena_fail(out->arena);
		buffer_printf(out, "%s\n", text);
		free(text);
	}
}
