#include "analyzer/handlers/exclusions.h"

/* A pattern without a slash leaves out every name that it matches. */
struct walk_filter exclusions_before(struct call *call, const struct command_line *line,
                                     size_t operand)
{
	string_list names = {0};

	VECTOR_EACH(option, line->options)
		if (text_equal(option->name, "--exclude") && option->operands_before <= operand &&
		    option->value.text && !strpbrk(option->value.text, "/\\[^ !"))
			VECTOR_PUSH(call->arena, names, option->value.text);
	return (struct walk_filter){.skip_files = names, .skip_folders = names};
}
