#include "analyzer/handlers/script.h"

#include "analyzer/prover/prover.h"

const char *script_text(struct call *call, const struct argument *argument, bool names_file)
{
	const char *text = argument->text;

	if (names_file)
		text = text && !text_equal(text, "-") ? call_file_text(call, argument) : NULL;
	/* One of the letters that mktemp picks could be a delimiter. */
	if (text && prover_may_be_random(call->prover, text))
		text = NULL;
	if (!text)
		call_unproven(
			call, argument->span, REASON_RUNS_CODE,
			"this %s script isn't known until the command runs, and may do anything",
			call->invocation->name);
	return text;
}

void script_report_action(struct call *call, const struct action *action, struct span span)
{
	const char *program = call->invocation->name;
	const struct argument path = argument_from(action->path, span);
	const enum effect_kind effect = action->kind == ACTION_READ ? EFFECT_READ : EFFECT_WRITE;

	if (action->kind == ACTION_RUN) {
		call_unproven(call, span, REASON_RUNS_CODE, "%s starts a command with `%s`",
		              program, action->what);
	} else if (action->kind == ACTION_OTHER) {
		call_unproven(
			call, span, REASON_CONSTRUCT,
			"%s can reach variables or files that the command doesn't name with `%s`",
			program, action->what);
	} else if (action->path) {
		call_touch(call, &path, effect, 0);
	} else {
		call_note(call, effect, NULL, span);
		call_unproven(call, span, REASON_VALUE,
		              "the file of %s's `%s` isn't known until the command runs", program,
		              action->what);
	}
}

void script_report_error(struct call *call, const char *text, const struct syntax_error *error,
                         struct span span)
{
	const struct position position = diagnostic_position(text, strlen(text), error->span.start);

	call_unproven(call, span, error->over_limit ? REASON_LIMIT : REASON_CONSTRUCT,
	              "in the %s script, at line %u, column %u, %s", call->invocation->name,
	              position.line, position.column, error->message);
}
