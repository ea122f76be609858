/* watch is never proven; this shows the rules the line that it makes of its words. */
#include "analyzer/catalogue/catalogue.h"

program_handler handle_watch;

void handle_watch(struct call *call, const struct command_line *line)
{
	const argument_list *words = &line->operands;
	struct buffer text = {.arena = call->arena};
	bool known = true, plain = true;

	VECTOR_EACH(word, *words) {
		known &= word->text != NULL;
		plain &= word->text && text_shell_quoted(call->arena, word->text) == word->text;
		buffer_printf(&text, "%s ", word->text ? word->text : "");
	}
	const struct argument script =
		argument_from(known ? buffer_text(&text) : NULL, call->invocation->span);
	if (plain || command_line_option(line, "-x"))
		call_start(call, words->items, words->count);
	else
		call_start_shell(call, SHELL_SH, &script, NULL);
}
