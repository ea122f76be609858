/* The parser of awk programs, for gawk, mawk and BSD's awk alike. Text in, actions out, no I/O. */
#pragma once

#include "grammar/script_action.h"

/*
 * False on a syntax error, on nesting past the limit, and on text that an awk might read as having
 * other actions; the actions before that point are still listed.
 */
bool awk_parse(struct arena *arena, const char *text, action_list *actions,
               struct syntax_error *error);
/* Whether awk takes an operand that starts so as name=value, and not as a file. */
bool awk_is_assignment(const char *operand);
