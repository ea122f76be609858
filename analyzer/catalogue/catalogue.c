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
	struct loader loader = {
		.arena = arena, .messages = messages, .builtin = &catalogue_builtin_tables};
	VECTOR_EACH(source, policy->proofs.programs)
		loader_add(&loader, source->name, source->description);
	return loader_finish(&loader, &catalogue->from_policy) ? catalogue : NULL;
}

const struct program *catalogue_find(const struct catalogue *catalogue, const char *name)
{
	const struct program *program = tables_find_program(&catalogue_builtin_tables, name);
	if (!program || !program->described)
		program = tables_find_program(&catalogue->from_policy, name);
	return program && program->described ? program : NULL;
}

const struct tables *catalogue_policy_tables(const struct catalogue *catalogue)
{
	return catalogue ? &catalogue->from_policy : NULL;
}

static bool may_be_set(const struct call *call, const char *variable)
{
	const char *text = NULL;
	return !call_variable(call, variable, &text) || text;
}

static bool is_linux_only(const struct reading *reading, const struct level *level)
{
	pooled linux_only = level->command->linux_only;

	return text_equal(tables_text(reading->tables, linux_only), "all") ||
	       reading_has_any(reading, &level->options, linux_only);
}

static void check_options(struct call *call, const struct reading *reading,
                          const struct level *level)
{
	if (!on_linux && is_linux_only(reading, level))
		call_unproven(call, call->invocation->span, REASON_OPTION,
		              "this use of %s is described for Linux only", level->title);
	VECTOR_EACH(option, level->options) {
		struct refusal refusal = option->entry->refusal;
		if (refusal.message)
			call_unproven(call, option->span, refusal.code, "%s %s %s", level->title,
			              option->name, tables_text(reading->tables, refusal.message));
	}
}

static bool is_refused(const struct reading *reading)
{
	const struct level *last = reading_last(reading);
	const struct command_entry *command = last->command;
	bool lifted = reading_has_any(reading, &last->options, command->unless);
	if (command->unless_alone)
		VECTOR_EACH(option, last->options)
			lifted &= words_contain(tables_text(reading->tables, command->unless),
			                        option->name);
	return command->refusal.message && !lifted;
}

static bool ignores_input(const struct reading *reading, const struct sources *sources)
{
	const struct level *last = reading_last(reading);
	if (sources->standard_input || reading->line.doubtful)
		return false;
	if (last->command->reads_input)
		return !reading_has_any(reading, &last->options, last->command->reads_input);
	return sources->file_for_input;
}

static void report_effects(struct call *call, const struct reading *reading)
{
	const struct command_entry *command = reading_last(reading)->command;
	struct sources of_options = {0};
	VECTOR_EACH(level, reading->levels)
		roles_report_options(call, reading, level, &of_options);

	struct sources sources = {.standard_input = of_options.standard_input};
	if (command->operands.count ||
	    !(command->handler || command->connects || is_refused(reading)))
		roles_report_operands(call, reading, &sources);
	else
		sources.others = reading->line.operands.count > 0;
	call->ignores_input = ignores_input(reading, &sources);
	if (!sources.others)
		output_describe(call, reading);
	if (command->handler)
		reading->tables->handlers[command->handler - 1](call, &reading->line);
	if (command->connects) {
		const char *address = tables_text(reading->tables, command->connects);
		call_connect(call, text_equal(address, "unknown") ? NULL : address,
		             call->invocation->span);
	}
}

static void judge_reading(struct call *original, const struct reading *reading)
{
	const struct level *last = reading_last(reading);
	struct refusal refusal = last->command->refusal;
	struct call call = *original;
	bool refused = is_refused(reading);

	call.invocation->remote.form = (enum remote_form)last->command->remote;
	report_effects(&call, reading);
	/* Beside code that may do anything, a doubt about the words is no news. */
	bool settled = refused && refusal.code == REASON_RUNS_CODE;
	if (!settled)
		VECTOR_EACH(doubt, reading->doubts)
			call_unproven(&call, doubt->span, doubt->code, "%s", doubt->message);
	VECTOR_EACH(level, reading->levels) {
		check_options(&call, reading, level);
		if (!settled && (!last->command->connects || last->command->remote))
			surroundings_check(&call, reading->tables, level);
	}
	if (refused)
		call_unproven(&call, call.invocation->span, refusal.code, "%s %s", last->title,
		              tables_text(reading->tables, refusal.message));
	original->output = call.output;
	original->ignores_input = call.ignores_input;
}

/* Whether the installed program is sure to take options after operands. */
static bool permutes(const struct call *call, const struct command_entry *command)
{
	return on_linux && command->style & STYLE_GNU && !may_be_set(call, "POSIXLY_CORRECT");
}

void program_judge(const struct program *program, struct call *call)
{
	const struct tables *tables = program->from_policy ? &call->request->catalogue->from_policy
	                                                   : &catalogue_builtin_tables;
	const struct argument *words = call->invocation->arguments.items + 1;
	size_t count = call->invocation->arguments.count - 1;

	struct reading reading = reading_parse(call->arena, tables, program, words, count, false);
	judge_reading(call, &reading);
	if (reading.order_matters && !permutes(call, reading_last(&reading)->command)) {
		reading = reading_parse(call->arena, tables, program, words, count, true);
		judge_reading(call, &reading);
		call->output = (struct stream){0};
		call->ignores_input = false;
	}
}
