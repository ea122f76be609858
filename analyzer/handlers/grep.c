/* grep: what is known of its output under -l and -c. Its effects are in its description. */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/handlers/names.h"

program_handler handle_grep;

#define MATCHING "-e -E -F -G -P -i -w -x -s -v -a -I -m "

void handle_grep(struct call *call, const struct command_line *line)
{
	const size_t first = command_line_option(line, "-e") ? 0 : 1;

	if (!call->output_used || line->operands.count < first ||
	    (first && line->operands.items->many))
		return;
	const struct argument *files = line->operands.count ? line->operands.items + first : NULL;
	const size_t count = line->operands.count - first;
	/* With a second file, each count follows a name. */
	if (command_line_option(line, "-c") && command_line_has_only(line, MATCHING "-c") &&
	    (!count || (count == 1 && !files->many)))
		call->output = (struct stream){.traits = TRAITS_OF_HASH | TRAIT_INTEGER};
#ifdef __linux__
	/* BSD's spells the names otherwise. */
	if (command_line_option(line, "-l") &&
	    command_line_has_only(line, MATCHING "-l -r -n -Z --include --exclude --exclude-dir"))
		call->output = names_of_search(
			call, files, count,
			&(struct name_search){
				.flags = command_line_option(line, "-r") ? TOUCH_RECURSIVE : 0,
				.filter = &line->filter,
				.terminator = command_line_option(line, "-Z") ? '\0' : '\n'});
#endif
}
