/* sudo is never proven; this shows its command, which may follow assignments, to the rules. */
#include "analyzer/catalogue/catalogue.h"

program_handler handle_sudo;

void handle_sudo(struct call *call, const struct command_line *line)
{
	VECTOR_EACH(word, line->operands) {
		if (word->text && strchr(word->text, '='))
			continue;
		call_start(call, word,
		           line->operands.count - (size_t)(word - line->operands.items));
		return;
	}
}
