/* dd: its operands are settings, two of which name files. */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/prover/value.h"

program_handler handle_dd;

static void report_setting(struct call *call, const char *text, struct span span)
{
	bool reads = text_starts_with(text, "if=");
	if (!reads && !text_starts_with(text, "of="))
		return;
	struct argument path = argument_from(text + strlen("if="), span);
	call_touch(call, &path, reads ? EFFECT_READ : EFFECT_WRITE, 0);
}

void handle_dd(struct call *call, const struct command_line *line)
{
	VECTOR_EACH(operand, line->operands) {
		string_list texts = value_texts(call->arena, operand);
		if (!texts.count)
			call_unproven(call, operand->span, REASON_VALUE,
			              "this setting of dd isn't known");
		VECTOR_EACH(text, texts)
			report_setting(call, *text, operand->span);
	}
}
