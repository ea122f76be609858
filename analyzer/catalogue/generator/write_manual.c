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
	size_t descriptions = 0, described_names = 0;

	VECTOR_EACH(source, generator->sources)
		descriptions += tables_find_program(tables, source->name)->described;
	for (size_t i = 0; i < tables->program_count; i++)
		described_names += tables->programs[i].described;
	buffer_printf(
		out,
		"# Described programs\n\n"
		"cmdcheck can [prove](proofs.md) a command only if it has a [description](descriptions.md) of the\n"
		"program. This page lists the %zu built-in descriptions, which cover %zu program names.\n"
		"`make docs/programs.md` writes it from `analyzer/programs/`.\n\n"
		"If the second column is empty, the program's ordinary use can be proven. Otherwise a proof needs\n"
		"one of the options or subcommands in that column. That isn't always enough: `git push` and\n"
		"`gh pr view` are unproven because they use the network, and [git has its own page](git.md). A\n"
		"program that says \"never\" is described only so that its addresses, deletions and inner commands\n"
		"are known.\n\n"
		"The options in the last column make a command unproven. So does any option that isn't described.\n\n"
		"| Program | A proof needs one of these | Refused options |\n| --- | --- | --- |\n",
		descriptions, described_names);
	VECTOR_EACH(source, generator->sources) {
		const struct program *first = tables_find_program(tables, source->name);
		const struct command_entry *command = &tables->commands[first->name.index];
		struct buffer names = {.arena = out->arena};
		if (!first->described)
			continue;
		add_code(&names, source->name);
		for (size_t i = 0; i < tables->program_count; i++) {
			const struct program *other = &tables->programs[i];
			if (other != first && other->described &&
			    other->name.index == first->name.index)
				add_code(&names, tables_text(tables, other->name.text));
		}
		buffer_printf(out, "| %s | %s | %s |\n", buffer_text(&names),
		              limits_cell(out->arena, tables, command),
		              refused_cell(out->arena, tables, command));
	}
}
