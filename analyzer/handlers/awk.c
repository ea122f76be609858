/* awk, whichever of gawk, mawk and BSD's it is. */
#include "grammar/awk.h"

#include "analyzer/catalogue/catalogue.h"
#include "analyzer/handlers/script.h"
#include "analyzer/prover/touch.h"

#include <ctype.h>

/* gawk opens a socket for /inet/…, /inet4/… and /inet6/… */
static bool is_socket(const char *path)
{
	return path && text_starts_with(path, "/inet");
}

static bool is_standard_input(const char *path)
{
	return path && text_equal(path, "-");
}

static bool mentions_close(const char *text)
{
	while ((text = strstr(text, "close")))
		if (!islower((unsigned char)*(text += strlen("close"))))
			return true;
	return false;
}

/* awk can close a descriptor and give its number to an input. It opens these two only if closed. */
static void check_output(struct call *call, const char *path, bool may_close, struct span span)
{
	if (!may_close && (text_equal(path, "/dev/stdout") || text_equal(path, "/dev/stderr")))
		return;
	const struct resolution found =
		touch_resolve(&(struct touch){call, path, span, EFFECT_WRITE, 0, false, NULL});
	VECTOR_EACH(place, found.places)
		if (resolve_descriptor(place->path) >= 0)
			call_unproven(call, span, REASON_VALUE,
			              "%s may be a file that awk has opened to read", path);
}

static void judge_program(struct call *call, const struct argument *program, bool names_file)
{
	const char *text = script_text(call, program, names_file);
	action_list actions;
	struct syntax_error error;

	if (!text)
		return;
	const bool parsed = awk_parse(call->arena, text, &actions, &error);
	const bool may_close = mentions_close(text);
	VECTOR_EACH(action, actions) {
		if (action->kind == ACTION_WRITE && action->path)
			check_output(call, action->path, may_close, program->span);
		if (is_socket(action->path))
			call_connect(call, NULL, program->span);
		else if (action->kind != ACTION_READ || !is_standard_input(action->path))
			script_report_action(call, action, program->span);
	}
	if (!parsed)
		script_report_error(call, text, &error, program->span);
}

static void judge_operand(struct call *call, const struct argument *operand)
{
	const char *start = operand->text ? operand->text : operand->many ? NULL : operand->prefix;

	if (is_socket(start))
		call_connect(call, NULL, operand->span);
	else if (!is_standard_input(operand->text) && !(start && awk_is_assignment(start)))
		call_touch(call, operand, EFFECT_READ, 0);
}

program_handler handle_awk;

void handle_awk(struct call *call, const struct command_line *line)
{
	size_t files = 0, next = 0;

	VECTOR_EACH(option, line->options) {
		if (!text_equal(option->name, "-f"))
			continue;
		if (files++)
			call_unproven(call, option->span, REASON_CONSTRUCT,
			              "awks differ on how they join several program files");
		judge_program(call, &option->value, true);
	}
	if (!files && line->operands.count)
		judge_program(call, &line->operands.items[next++], false);
	for (; next < line->operands.count; next++)
		judge_operand(call, &line->operands.items[next]);
}
