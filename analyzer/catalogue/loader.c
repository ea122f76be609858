/* Reads a command and its subcommands into tables. */
#include "analyzer/catalogue/loader.h"

#include <stdlib.h>

static const struct keyword styles[] = {
	{"gnu", STYLE_GNU | STYLE_ABBREVIATIONS | STYLE_GREEDY},
	{"greedy", STYLE_GREEDY},
	{"anywhere", STYLE_ANYWHERE},
	{"options-first", STYLE_OPTIONS_FIRST},
	{"abbreviations", STYLE_ABBREVIATIONS},
	{"single-dash", STYLE_SINGLE_DASH},
	{"detached", STYLE_DETACHED},
	{"old-style", STYLE_OLD},
	{"raw", STYLE_RAW},
};

static const struct keyword outputs[] = {
	{"input-lines", OUTPUT_INPUT_LINES},
	{"integer", OUTPUT_INTEGER},
	{"name", OUTPUT_NAME},
	{"words", OUTPUT_WORDS},
};

static const struct keyword remote_forms[] = {
	{"none", REMOTE_NONE}, {"reads", REMOTE_READS}, {"writes", REMOTE_WRITES}};

static int compare_named(const void *left, const void *right)
{
	return strcmp(((const struct named *)left)->text, ((const struct named *)right)->text);
}

void loader_sort_names(named_list *names)
{
	if (names->count)
		qsort(names->items, names->count, sizeof *names->items, compare_named);
}

struct rows loader_store_names(struct loader *loader, named_list *names)
{
	struct rows rows = {(uint32_t)loader->names.count, (uint32_t)names->count};
	loader_sort_names(names);
	VECTOR_EACH(name, *names)
		VECTOR_PUSH(loader->arena, loader->names,
		            (struct name_entry){loader_pool(loader, name->text), name->index});
	return rows;
}

const char *loader_joined_words(struct loader *loader, const struct node *node)
{
	struct buffer joined = {.arena = loader->arena};
	string_list words = loader_words(loader, node);
	VECTOR_EACH(word, words)
		buffer_printf(&joined, "%s%s", joined.length ? " " : "", *word);
	return buffer_text(&joined);
}

static uint32_t load_style(struct loader *loader, const struct node *node)
{
	uint32_t style = 0;
	string_list words = loader_words(loader, node);
	VECTOR_EACH(word, words) {
		const struct keyword *known = LOADER_FIND_KEYWORD(styles, *word);
		if (known)
			style |= known->value;
		else
			LOADER_ERROR(loader, node, "'%s' is not a style", *word);
	}
	if (style & STYLE_ANYWHERE && style & STYLE_OPTIONS_FIRST)
		LOADER_ERROR(loader, node, "anywhere and options-first contradict each other");
	return style;
}

static uint32_t load_handler(struct loader *loader, const struct node *node)
{
	if (loader->builtin) {
		LOADER_ERROR(loader, node->key, "only a built-in description can have a handler");
		return 0;
	}
	if (node->kind != NODE_SCALAR) {
		LOADER_ERROR(loader, node, "expected a handler's name");
		return 0;
	}
	for (uint32_t i = 0; i < loader->handlers.count; i++)
		if (text_equal(loader->handlers.items[i], node->text))
			return i + 1;
	VECTOR_PUSH(loader->arena, loader->handlers, node->text);
	return (uint32_t)loader->handlers.count;
}

static uint32_t load_output_kind(struct loader *loader, const struct node *output, const char *key)
{
	const struct node *node = node_find(output, key);
	const struct keyword *kind =
		node && node->kind == NODE_SCALAR ? LOADER_FIND_KEYWORD(outputs, node->text) : NULL;

	if (!kind)
		LOADER_ERROR(loader, node ? node : output,
		             "'%s' must be input-lines, integer, name or words", key);
	return kind ? kind->value : OUTPUT_UNKNOWN;
}

static void load_output(struct loader *loader, const named_list *spellings, const struct node *node,
                        struct command_entry *command)
{
	if (!loader_mapping(loader, node, "is if allowing otherwise"))
		return;
	command->output = load_output_kind(loader, node, "is");
	if (node_find(node, "otherwise"))
		command->output_otherwise = load_output_kind(loader, node, "otherwise");
	command->output_when = loader_option_names(loader, spellings, node_find(node, "if"));
	command->output_allowing =
		loader_option_names(loader, spellings, node_find(node, "allowing"));
}

static void load_remote(struct loader *loader, const struct node *node,
                        struct command_entry *command)
{
	const struct keyword *form =
		node ? LOADER_FIND_KEYWORD(remote_forms, loader_joined_words(loader, node)) : NULL;

	if (node && !form)
		LOADER_ERROR(loader, node, "'remote' must be reads, writes or none");
	else if (node && !command->connects && !command->refusal.message && !command->handler)
		LOADER_ERROR(loader, node->key, "'remote' needs 'connects' or 'unproven'");
	command->remote = form ? form->value : REMOTE_UNKNOWN;
}

/* A list of options, or the one word that stands in place of it. */
static pooled load_options_or(struct loader *loader, const named_list *spellings,
                              const struct node *node, const char *word)
{
	if (node && node->kind == NODE_SCALAR && text_equal(node->text, word))
		return loader_pool(loader, node->text);
	return loader_option_names(loader, spellings, node);
}

static pooled load_project_files(struct loader *loader, const struct node *node)
{
	struct buffer lines = {.arena = loader->arena};
	if (!loader_mapping(loader, node, NULL))
		return 0;
	VECTOR_EACH(entry, node->items) {
		const struct node *name = (*entry)->key;
		if (!*name->text || strpbrk(name->text, "/ \n"))
			LOADER_ERROR(loader, name,
			             "expected a file's name, without slashes or blanks");
		buffer_printf(&lines, "%s %s\n", name->text, loader_joined_words(loader, *entry));
	}
	return loader_pool(loader, buffer_text(&lines));
}

static struct rows load_subcommands(struct loader *loader, const struct node *node,
                                    const struct node *groups, const struct command_entry *outer)
{
	named_list all = {0};
	if (!loader_mapping(loader, node, NULL))
		return (struct rows){0};
	VECTOR_EACH(entry, node->items) {
		const struct node *key = (*entry)->key;
		string_list names = words_split(loader->arena, key->text, "| ");
		if (!names.count)
			LOADER_ERROR(loader, key, "a subcommand needs a name");
		if (!names.count || !loader_mapping(loader, *entry, COMMAND_KEYS))
			continue;
		uint32_t index = loader_command(loader, names.items[0], *entry, groups, outer);
		VECTOR_EACH(name, names) {
			if (loader_find_name(&all, *name))
				LOADER_ERROR(loader, key, "'%s' is described twice", *name);
			VECTOR_PUSH(loader->arena, all, (struct named){*name, index});
		}
	}
	return loader_store_names(loader, &all);
}

uint32_t loader_command(struct loader *loader, const char *name, const struct node *node,
                        const struct node *groups, const struct command_entry *outer)
{
	const struct node *style = node_find(node, "style");
	const struct node *handler = node_find(node, "handler");
	const struct node *alone = node_find(node, "unless-only");
	const struct node *unless = alone ? alone : node_find(node, "unless");
	struct command_entry command = {.name = loader_pool(loader, name)};
	command.style = style ? load_style(loader, style) : outer->style;
	command.handler = handler ? load_handler(loader, handler) : outer->handler;

	named_list spellings = loader_options(loader, node, groups, command.style);
	command.operands = loader_roles(loader, &spellings, node_find(node, "operands"), true);
	command.refusal = loader_refusal(loader, node_find(node, "unproven"));
	command.unless = loader_option_names(loader, &spellings, unless);
	command.unless_alone = alone != NULL;
	if (alone && node_find(node, "unless"))
		LOADER_ERROR(loader, alone->key, "use either 'unless' or 'unless-only'");
	if (unless && !node_find(node, "unproven"))
		LOADER_ERROR(loader, unless->key, "'unless' needs 'unproven'");
	command.linux_only =
		load_options_or(loader, &spellings, node_find(node, "linux-only"), "all");
	command.reads_input =
		load_options_or(loader, &spellings, node_find(node, "reads-input"), "never");
	command.project_files = load_project_files(loader, node_find(node, "project-files"));
	command.connects =
		loader_pool(loader, loader_joined_words(loader, node_find(node, "connects")));
	command.starts =
		loader_pool(loader, loader_joined_words(loader, node_find(node, "starts")));
	command.environment =
		loader_pool(loader, loader_joined_words(loader, node_find(node, "environment")));
	load_output(loader, &spellings, node_find(node, "output"), &command);
	load_remote(loader, node_find(node, "remote"), &command);
	command.spellings = loader_store_names(loader, &spellings);
	command.subcommands =
		load_subcommands(loader, node_find(node, "subcommands"), groups, &command);
	VECTOR_PUSH(loader->arena, loader->commands, command);
	return (uint32_t)loader->commands.count - 1;
}
