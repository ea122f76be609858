/* Gives each name of a description its row in the table of programs. */
#include "analyzer/catalogue/loader.h"
#include "analyzer/catalogue/traits.h"

#define TRAIT_KEYS "other-names traits subcommand-traits installs login redact spellings synonyms"
#define PROGRAM_KEYS COMMAND_KEYS " aliases groups startup caches examples " TRAIT_KEYS

static void check_examples(struct loader *loader, const struct node *examples)
{
	if (!loader_mapping(loader, examples, "read-only confined unproven"))
		return;
	VECTOR_EACH(list, examples->items) {
		if ((*list)->kind != NODE_SEQUENCE)
			LOADER_ERROR(loader, *list, "expected a sequence of commands");
		VECTOR_EACH(example, (*list)->items)
			if ((*example)->kind != NODE_SCALAR)
				LOADER_ERROR(loader, *example, "expected a command; quote it");
	}
}

/* With no keys at all, a description proves a program that is given no words. Traits don't. */
static bool has_only_traits(const struct node *description)
{
	bool has_traits = false;

	VECTOR_EACH(item, description->items) {
		const char *key = (*item)->key->text;
		if (words_contain(TRAIT_KEYS, key))
			has_traits = true;
		else if (!words_contain("aliases examples", key))
			return false;
	}
	return has_traits;
}

/* A prefix for the program would cover such an option too. */
static bool has_option_that_runs_code(const struct loader *loader, uint32_t index)
{
	const struct command_entry *command = &loader->commands.items[index];

	for (uint32_t i = 0; !command->subcommands.count && i < command->spellings.count; i++) {
		const struct name_entry *name = &loader->names.items[command->spellings.first + i];
		const struct refusal refusal = loader->options.items[name->index].refusal;
		if (refusal.message && refusal.code == REASON_RUNS_CODE)
			return true;
	}
	return false;
}

static void add_name(struct loader *loader, const struct node *node, const char *name,
                     struct program program)
{
	const struct program *builtin =
		loader->builtin ? tables_find_program(loader->builtin, name) : NULL;

	if (!*name || strchr(name, '/')) {
		LOADER_ERROR(loader, node, "a program's name can't be empty or hold a slash");
	} else if (builtin && builtin->described) {
		LOADER_ERROR(loader, node,
		             "'%s' has a built-in description, which can't be replaced", name);
	} else if (loader_find_name(&loader->program_names, name)) {
		LOADER_ERROR(loader, node, "'%s' is described twice", name);
	} else {
		program.name.text = loader_pool(loader, name);
		program.is_pattern = strchr(name, '*') != NULL;
		program.described &= !program.is_pattern;
		VECTOR_PUSH(loader->arena, loader->program_names,
		            (struct named){name, (uint32_t)loader->programs.count});
		VECTOR_PUSH(loader->arena, loader->programs, program);
	}
}

/* Adds a program with the traits and other names that `node` gives it, and returns its row. */
static struct program add_program(struct loader *loader, const char *name, const struct node *node,
                                  struct program program)
{
	const struct node *others = node_find(node, "other-names");
	const string_list names = loader_words(loader, others);

	loader_traits(loader, node, &program);
	if (program.described && !(program.traits & PROGRAM_SINGLE_PURPOSE) &&
	    has_option_that_runs_code(loader, program.name.index))
		program.traits |= PROGRAM_NO_PREFIX;
	program.main_name = loader_pool(loader, name);
	add_name(loader, node->key ? node->key : node, name, program);
	VECTOR_EACH(other, names)
		add_name(loader, others, *other, program);
	return program;
}

static void add_aliases(struct loader *loader, const struct node *aliases, struct program program)
{
	if (aliases && aliases->kind == NODE_MAPPING) {
		VECTOR_EACH(entry, aliases->items) {
			const string_list names = loader_words(loader, (*entry)->key);
			if (loader_mapping(loader, *entry, TRAIT_KEYS))
				VECTOR_EACH(name, names)
					add_program(loader, *name, *entry, program);
		}
		return;
	}
	const string_list names = loader_words(loader, aliases);
	VECTOR_EACH(name, names) {
		program.main_name = loader_pool(loader, *name);
		add_name(loader, aliases, *name, program);
	}
}

void loader_add(struct loader *loader, const char *name, const struct node *description)
{
	if (!loader_mapping(loader, description, PROGRAM_KEYS))
		return;
	const struct node *groups = node_find(description, "groups");
	if (!loader_mapping(loader, groups, NULL))
		groups = NULL;
	struct program program = {.from_policy = loader->builtin != NULL,
	                          .described = !has_only_traits(description)};
	program.name.index =
		loader_command(loader, name, description, groups, &(struct command_entry){0});
	loader_words(loader, node_find(description, "startup"));
	loader_words(loader, node_find(description, "caches"));
	check_examples(loader, node_find(description, "examples"));
	program = add_program(loader, name, description, program);
	add_aliases(loader, node_find(description, "aliases"), program);
}

bool loader_finish(struct loader *loader, struct tables *tables)
{
	VECTOR(struct program) programs = {0};

	loader_sort_names(&loader->program_names);
	VECTOR_EACH(name, loader->program_names)
		VECTOR_PUSH(loader->arena, programs, loader->programs.items[name->index]);
	tables->strings = loader->strings.bytes;
	tables->roles = loader->roles.items;
	tables->options = loader->options.items;
	tables->names = loader->names.items;
	tables->commands = loader->commands.items;
	tables->installs = loader->installs.items;
	tables->programs = programs.items;
	tables->program_count = programs.count;
	return !loader->failed;
}
