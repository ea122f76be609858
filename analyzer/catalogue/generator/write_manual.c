/* Writes the manual's list of programs. */
#include "analyzer/catalogue/generator/generator.h"

static void add_code(struct buffer *cell, const char *text)
{
	buffer_printf(cell, "%s`%s`", cell->length ? " " : "", text);
}

static bool can_be_proven(const struct command_entry *command)
{
	return !command->connects && (!command->refusal.message || command->unless);
}

static void add_subcommands(const struct tables *tables, const struct command_entry *outer,
                            const char *start, struct buffer *cell)
{
	for (uint32_t i = 0; i < outer->subcommands.count; i++) {
		const struct name_entry *name = &tables->names[outer->subcommands.first + i];
		const struct command_entry *command = &tables->commands[name->index];
		const char *own = tables_text(tables, name->text);
		if (text_equal(own, "*") || !text_equal(own, tables_text(tables, command->name)))
			continue;
		if (can_be_proven(command))
			add_code(cell, arena_printf(cell->arena, "%s%s", start, own));
		add_subcommands(tables, command, arena_printf(cell->arena, "%s%s ", start, own),
		                cell);
	}
}

/* The options and subcommands that a proof is limited to, if it is. */
static const char *limits_cell(struct arena *arena, const struct tables *tables,
                               const struct command_entry *command)
{
	struct buffer cell = {.arena = arena};
	string_list options = words_split(arena, tables_text(tables, command->unless), " ");
	VECTOR_EACH(option, options)
		add_code(&cell, *option);
	add_subcommands(tables, command, "", &cell);
	return cell.length || can_be_proven(command) ? buffer_text(&cell) : "never";
}

static const char *refused_cell(struct arena *arena, const struct tables *tables,
                                const struct command_entry *command)
{
	struct buffer cell = {.arena = arena};
	for (uint32_t i = 0; i < command->spellings.count; i++) {
		const struct name_entry *name = &tables->names[command->spellings.first + i];
		const struct option_entry *option = &tables->options[name->index];
		const char *spelling = tables_text(tables, name->text);
		if (option->refusal.message &&
		    text_equal(spelling, tables_text(tables, option->name)))
			add_code(&cell, spelling);
	}
	return buffer_text(&cell);
}

void describe_manual(struct generator *generator, struct buffer *out)
{
	const struct tables *tables = &generator->tables;
	buffer_printf(
		out,
		"# Described programs\n\n"
		"%zu descriptions cover %zu program names. `make docs/programs.md` writes this page from\n"
		"`analyzer/programs/`; [descriptions.md](descriptions.md) gives the format. An option that\n"
		"a description lacks is unproven. A program that is never proven is described so that its\n"
		"addresses, deletions and inner commands are listed.\n\n"
		"| program | if limited, proven with | refused options |\n| --- | --- | --- |\n",
		generator->sources.count, tables->program_count);
	VECTOR_EACH(source, generator->sources) {
		const struct command_entry *command =
			&tables->commands[tables_find_program(tables, source->name)->name.index];
		struct buffer names = {.arena = out->arena};
		string_list aliases =
			loader_words(&generator->loader, node_find(source->description, "aliases"));
		add_code(&names, source->name);
		VECTOR_EACH(alias, aliases)
			add_code(&names, *alias);
		buffer_printf(out, "| %s | %s | %s |\n", buffer_text(&names),
		              limits_cell(out->arena, tables, command),
		              refused_cell(out->arena, tables, command));
	}
}
