/* split: the names of its pieces are known when its input is, and is short. */
#include "analyzer/catalogue/catalogue.h"

#include <stdlib.h>

program_handler handle_split;

/* Suffixes grow longer after 90 decimal ones. */
enum { MAX_PIECES = 90, DEFAULT_LINES = 1000 };

/* How many pieces there can be; more than MAX_PIECES if that isn't known. */
static size_t count_pieces(const struct command_line *line, const char *text)
{
	const struct given_option *bytes = command_line_option(line, "-b");
	const struct given_option *size = bytes ? bytes : command_line_option(line, "-l");
	const char *number = size ? size->value.text : NULL;
	if (!text || (size && (!number || *number < '1' || *number > '9')))
		return MAX_PIECES + 1;
	/* A unit after the number only makes the pieces fewer. */
	size_t each = number ? strtoul(number, NULL, 10) : DEFAULT_LINES;
	size_t total = 0;
	for (; *text; text++)
		total += bytes || *text == '\n' || !text[1];
	return total / each + (total % each != 0);
}

void handle_split(struct call *call, const struct command_line *line)
{
	struct span span = call->invocation->span;
	const struct argument *input = line->operands.count ? line->operands.items : NULL;
	struct argument prefix = line->operands.count > 1 ? input[1] : argument_from("x", span);
	bool is_file = input && input->text && !text_equal(input->text, "-");
	size_t pieces = count_pieces(line, is_file ? call_file_text(call, input) : NULL);
	if (pieces > MAX_PIECES || !prefix.text) {
		call_note(call, EFFECT_WRITE, prefix.text, prefix.span);
		call_unproven(call, span, REASON_VALUE,
		              "it isn't known which files split will write");
		return;
	}
	const char *digits =
		command_line_option(line, "-d") ? "0123456789" : "abcdefghijklmnopqrstuvwxyz";
	size_t base = strlen(digits);
	/* BSD's split makes a piece of an empty file too. */
	for (size_t i = 0; i < pieces || i == 0; i++) {
		struct argument piece =
			argument_from(arena_printf(call->arena, "%s%c%c", prefix.text,
		                                   digits[i / base], digits[i % base]),
		                      prefix.span);
		call_touch(call, &piece, EFFECT_WRITE, 0);
	}
}
