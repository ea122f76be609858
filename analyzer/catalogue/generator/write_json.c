/* Writes what tests need to know of each description. */
#include "analyzer/catalogue/generator/generator.h"
#include "analyzer/catalogue/traits.h"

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
		                    json_pack("{sssbsbss}", "value", value, "refused",
		                              option->refusal.message != 0, "runs_code",
		                              option->refusal.message &&
		                                      option->refusal.code == REASON_RUNS_CODE,
		                              "name", tables_text(tables, option->name)));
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

static json_t *traits_json(uint32_t traits)
{
	json_t *array = json_array();
#define X(name, text)                                                                              \
	if (traits & PROGRAM_##name)                                                               \
		json_array_append_new(array, json_string(text));
	PROGRAM_TRAITS(X)
#undef X
	return array;
}

/* "aliases" gets every further name with this description, and "programs" what each name is. */
static void add_names(const struct tables *tables, const struct program *first, json_t *line)
{
	json_t *programs = json_object();

	for (size_t i = 0; i < tables->program_count; i++) {
		const struct program *program = &tables->programs[i];
		const char *name = tables_text(tables, program->name.text);
		if (program->name.index != first->name.index || program->is_pattern)
			continue;
		if (program != first)
			json_array_append_new(json_object_get(line, "aliases"), json_string(name));
		json_object_set_new(programs, name,
		                    json_pack("{sssosb}", "main",
		                              tables_text(tables, program->main_name), "traits",
		                              traits_json(program->traits), "described",
		                              program->described != 0));
	}
	json_object_set_new(line, "programs", programs);
}

void describe_json(struct generator *generator, struct buffer *out)
{
	const struct tables *tables = &generator->tables;
	VECTOR_EACH(source, generator->sources) {
		const struct node *node = source->description;
		const struct command_entry *command =
			&tables->commands[tables_find_program(tables, source->name)->name.index];
		json_t *line =
			json_pack("{sssosososbsoso}", "name", source->name, "aliases", json_array(),
		                  "startup", words_json(generator, node_find(node, "startup")),
		                  "caches", words_json(generator, node_find(node, "caches")),
		                  "abbreviations", (command->style & STYLE_ABBREVIATIONS) != 0,
		                  "options", options_json(tables, command), "examples",
		                  examples_json(node_find(node, "examples")));
		json_object_set_new(line, "subcommands",
		                    add_subcommands(generator, command, "", json_object()));
		add_names(tables, tables_find_program(tables, source->name), line);
		char *text = json_dumps(line, JSON_COMPACT);
		json_decref(line);
		if (!text)
			arena_fail(out->arena);
		buffer_printf(out, "%s\n", text);
		free(text);
	}
}
