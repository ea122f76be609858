/* What a described program is known to print. */
#include "analyzer/catalogue/reading.h"

/* grep answers other bytes with a line of its own, "Binary file matches". */
static bool is_printable(const char *text)
{
	for (; *text; text++)
		if ((*text < ' ' && *text != '\t') || *text > '~')
			return false;
	return true;
}

static struct stream some_lines_of(struct arena *arena, const struct stream *input)
{
	struct stream output = {.kind = STREAM_LINES, .terminator = '\n'};
	if (input->kind == STREAM_LINES && input->terminator == '\n') {
		output.lines = input->lines;
	} else if (input->kind == STREAM_TEXT && text_ends_with(input->text, "\n")) {
		output.lines = words_split(arena, input->text, "\n");
		if (input->text[0] == '\n' || strstr(input->text, "\n\n"))
			VECTOR_PUSH(arena, output.lines, "");
	} else {
		return (struct stream){0};
	}
	VECTOR_EACH(line, output.lines)
		if (!is_printable(*line))
			return (struct stream){0};
	return output;
}

static bool options_keep_output(const struct reading *reading, const struct command_entry *command)
{
	const char *required = tables_text(reading->tables, command->output_when);
	const char *allowed = tables_text(reading->tables, command->output_allowing);
	VECTOR_EACH(option, reading->line.options)
		if (!words_contain(required, option->name) && !words_contain(allowed, option->name))
			return false;
	return !*required || reading_has_any(reading, &reading->line.options, command->output_when);
}

void output_describe(struct call *call, const struct reading *reading)
{
	static const unsigned traits[] = {[OUTPUT_INTEGER] = TRAITS_OF_HASH | TRAIT_INTEGER,
	                                  [OUTPUT_NAME] = TRAITS_OF_HASH,
	                                  [OUTPUT_WORDS] = TRAIT_NO_WILDCARD};
	const struct command_entry *command = reading_last(reading)->command;
	const struct command_line *line = &reading->line;

	if (!command->output || line->doubtful || command_line_option(line, "--help") ||
	    command_line_option(line, "--version"))
		return;
	const uint32_t kind =
		options_keep_output(reading, command) ? command->output : command->output_otherwise;
	if (kind == OUTPUT_INPUT_LINES)
		call->output = some_lines_of(call->arena, &call->input);
	else if (kind)
		call->output = (struct stream){.traits = traits[kind]};
}
