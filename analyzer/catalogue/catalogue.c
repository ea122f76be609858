/* Finds a program's description, and judges a call by it. */
#include "analyzer/catalogue/loader.h"
#include "analyzer/catalogue/reading.h"

#ifdef __linux__
static const bool on_linux = true;
#else
static const bool on_linux = false;
#endif

struct catalogue {
	struct tables from_policy;
};

const struct catalogue *catalogue_open(struct arena *arena, const struct policy *policy,
                                       struct buffer *messages)
{
	struct catalogue *catalogue = ARENA_NEW(arena, struct catalogue);
	struct loader loader = {.arena = arena, .messages = messages, .builtin = &builtin_tables};
	VECTOR_EACH(source, policy->proofs.programs)
		loader_add(&loader, source->name, source->description);
	return loader_finish(&loader, &catalogue->from_policy) ? catalogue : NULL;
}

const struct program *catalogue_find(const struct catalogue *catalogue, const char *name)
{
	const struct program *program = tables_find_program(&builtin_tables, name);
	return program ? program : tables_find_program(&catalogue->from_policy, name);
}

static bool may_be_set(const struct call *call, const char *variable)
{
	const char *text = NULL;
	return !call_variable(call, variable, &text) || text;
}

static void check_environment(struct call *call, const struct reading *reading,
                              const struct level *level)
{
	string_list names = words_split(
		call->arena, tables_text(reading->tables, level->command->environment), " ");
	VECTOR_EACH(name, names) {
		const char *text = NULL;
		if (!call_variable(call, *name, &text) || (text && *text))
			call_unproven(call, call->invocation->span, REASON_VARIABLE,
			              "%s may be set, and changes what %s does", *name,
			              level->title);
	}
}

static void check_options(struct call *call, const struct reading *reading,
                          const struct level *level)
{
	pooled linux_only = level->command->linux_only;
	if (!on_linux && (text_equal(tables_text(reading->tables, linux_only), "all") ||
	                  reading_has_any(reading, &level->options, linux_only)))
		call_unproven(call, call->invocation->span, REASON_OPTION,
		              "this use of %s is described for Linux only", level->title);
	VECTOR_EACH(option, level->options) {
		struct refusal refusal = option->entry->refusal;
		if (refusal.message)
			call_unproven(call, option->span, refusal.code, "%s %s %s", level->title,
			              option->name, tables_text(reading->tables, refusal.message));
	}
}

static void judge_reading(struct call *original, const struct reading *reading)
{
	const struct level *last = reading_last(reading);
	const struct command_entry *command = last->command;
	struct call call = *original;
	bool refused = command->refusal.message &&
	               !reading_has_any(reading, &last->options, command->unless);

	/* Beside code that may do anything, an unknown option is no news. */
	if (!refused || command->refusal.code != REASON_RUNS_CODE)
		VECTOR_EACH(doubt, reading->doubts)
			call_unproven(&call, doubt->span, doubt->code, "%s", doubt->message);
	VECTOR_EACH(level, reading->levels) {
		check_environment(&call, reading, level);
		check_options(&call, reading, level);
		roles_report_options(&call, reading, level);
	}
	if (!roles_report_operands(&call, reading))
		output_describe(&call, reading);
	if (command->handler)
		reading->tables->handlers[command->handler - 1](&call, &reading->line);
	if (refused)
		call_unproven(&call, call.invocation->span, command->refusal.code, "%s %s",
		              last->title, tables_text(reading->tables, command->refusal.message));
	original->output = call.output;
}

/* Whether the installed program is sure to take options after operands. */
static bool permutes(const struct call *call, const struct command_entry *command)
{
	return on_linux && command->style & STYLE_GNU && !may_be_set(call, "POSIXLY_CORRECT");
}

void program_judge(const struct program *program, struct call *call)
{
	const struct tables *tables =
		program->from_policy ? &call->request->catalogue->from_policy : &builtin_tables;
	const struct argument *words = call->invocation->arguments.items + 1;
	size_t count = call->invocation->arguments.count - 1;

	struct reading reading = reading_parse(call->arena, tables, program, words, count, false);
	judge_reading(call, &reading);
	if (reading.order_matters && !permutes(call, reading_last(&reading)->command)) {
		reading = reading_parse(call->arena, tables, program, words, count, true);
		judge_reading(call, &reading);
		call->output = (struct stream){0};
	}
}
