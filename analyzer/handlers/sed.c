/* sed. On Linux it is GNU's; elsewhere it may be GNU's or BSD's, and both readings must hold. */
#include "grammar/sed.h"

#include "analyzer/catalogue/catalogue.h"
#include "analyzer/handlers/script.h"
#include "analyzer/prover/touch.h"

#ifdef __linux__
static const bool may_be_bsd = false;
#else
static const bool may_be_bsd = true;
#endif

/* One way to read the command line. */
struct sed_call {
	struct call *call;
	const struct command_line *line;
	enum sed_dialect dialect;
	size_t next_operand;
	struct buffer script;
	struct span script_span;
	bool has_script, script_is_unknown;
};

static void add_script(struct sed_call *sed, const struct argument *argument, bool names_file)
{
	const char *text = script_text(sed->call, argument, names_file);

	if (!sed->has_script)
		sed->script_span = argument->span;
	sed->script_span.end = argument->span.end;
	sed->has_script = true;
	sed->script_is_unknown |= !text;
	if (!text)
		return;
	/* An earlier w could empty the file, and what follows would then be commands, not text. */
	if (names_file && text_ends_with(text, "\\"))
		call_unproven(sed->call, argument->span, REASON_CONSTRUCT,
		              "this sed script ends in a backslash");
	if (sed->script.length)
		buffer_add_char(&sed->script, '\n');
	buffer_add_text(&sed->script, text);
}

static void gather_script(struct sed_call *sed)
{
	const struct command_line *line = sed->line;

	VECTOR_EACH(option, line->options)
		if (text_equal(option->name, "-e") || text_equal(option->name, "-f"))
			add_script(sed, &option->value, text_equal(option->name, "-f"));
	if (!sed->has_script && sed->next_operand < line->operands.count)
		add_script(sed, &line->operands.items[sed->next_operand++], false);
}

/* Returns whether the script only selects lines. */
static bool judge_script(struct sed_call *sed)
{
	const char *text = buffer_text(&sed->script);
	struct sed_script script;
	struct syntax_error error;

	if (!sed->has_script || sed->script_is_unknown)
		return false;
	const bool parsed = sed_parse(sed->call->arena, text, sed->dialect, &script, &error);
	VECTOR_EACH(action, script.actions)
		script_report_action(sed->call, action, sed->script_span);
	if (!parsed)
		script_report_error(sed->call, text, &error, sed->script_span);
	return parsed && script.only_selects;
}

/* The old file is renamed to its backup's name, so a link or a second hard link goes with it. */
static void back_up(struct sed_call *sed, const struct argument *file,
                    const struct given_option *in_place)
{
	struct call *call = sed->call;
	const char *suffix = in_place->value.text;

	if (!suffix || strpbrk(suffix, "*/") ||
	    command_line_option(sed->line, "--follow-symlinks")) {
		call_note(call, EFFECT_WRITE, NULL, in_place->span);
		call_unproven(call, in_place->span, REASON_VALUE,
		              "with this suffix, sed may put its backup in another folder");
		return;
	}
	string_list names = file->choices;
	if (file->text)
		VECTOR_PUSH(call->arena, names, file->text);
	call_touch(call, file, EFFECT_WRITE, 0);
	VECTOR_EACH(name, names) {
		const struct argument backup =
			argument_from(arena_printf(call->arena, "%s%s", *name, suffix), file->span);
		const struct resolution found = touch_resolve(&(struct touch){
			call, *name, file->span, EFFECT_WRITE, TOUCH_NO_FOLLOW, false, NULL});
		VECTOR_EACH(place, found.places)
			if (place->entry.kinds & KIND_LINK)
				call_unproven(call, file->span, REASON_VALUE,
				              "sed would rename the link %s to its backup", *name);
		call_touch(call, &backup, EFFECT_WRITE, TOUCH_NO_FOLLOW | TOUCH_REPLACE);
	}
}

static void judge_file(struct sed_call *sed, const struct argument *file)
{
	const struct given_option *in_place = command_line_option(sed->line, "-i");
	const bool follows = command_line_option(sed->line, "--follow-symlinks");

	if (in_place || !file->text || !text_equal(file->text, "-"))
		call_touch(sed->call, file, EFFECT_READ, 0);
	if (!in_place)
		return;
	if (in_place->has_value && !(in_place->value.text && !*in_place->value.text))
		back_up(sed, file, in_place);
	call_touch(sed->call, file, EFFECT_WRITE, TOUCH_REPLACE | (follows ? 0 : TOUCH_NO_FOLLOW));
}

/* BSD's -i takes the next word as its suffix. Only `-i '' SCRIPT FILE…` is followed through. */
static bool skip_bsd_suffix(struct sed_call *sed)
{
	const struct command_line *line = sed->line;

	VECTOR_EACH(option, line->options) {
		if (!text_equal(option->name, "-i") || option->has_value)
			continue;
		const struct argument *words = line->operands.items;
		if (option != &line->options.items[line->options.count - 1] ||
		    option->operands_before || line->operands.count < 2 || !words[0].text ||
		    *words[0].text || argument_may_be_option(&words[1]) ||
		    line->operands_before_separator == 0) {
			call_unproven(
				sed->call, option->span, REASON_OPTION,
				"BSD sed takes the word after -i as a suffix, and GNU sed doesn't");
			return false;
		}
		sed->next_operand = 1;
	}
	return true;
}

/* Returns whether the output is some of the lines of standard input. */
static bool judge_as(struct call *call, const struct command_line *line, enum sed_dialect dialect)
{
	struct sed_call sed = {
		.call = call, .line = line, .dialect = dialect, .script.arena = call->arena};

	if (dialect == SED_BSD && !skip_bsd_suffix(&sed))
		return false;
	gather_script(&sed);
	const bool only_selects = judge_script(&sed);
	for (size_t i = sed.next_operand; i < line->operands.count; i++)
		judge_file(&sed, &line->operands.items[i]);
	return only_selects && sed.next_operand == line->operands.count;
}

program_handler handle_sed;

void handle_sed(struct call *call, const struct command_line *line)
{
	bool selects = judge_as(call, line, SED_GNU);

	if (may_be_bsd)
		selects &= judge_as(call, line, SED_BSD);
	if (selects && command_line_has_only(line, "-n -e -E -s -u") &&
	    call->input.kind == STREAM_LINES && call->input.terminator == '\n')
		call->output = call->input;
}
