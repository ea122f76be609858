/* The parser of sed scripts. Text in, actions out, no I/O. */
#pragma once

#include "grammar/script_action.h"

enum sed_dialect { SED_GNU, SED_BSD };

struct sed_script {
	action_list actions;
	bool only_selects; /* it prints no line but those of its input, unchanged */
};

/*
 * Several -e and -f are one text, joined by newlines. False on a syntax error, and on text that
 * versions of sed read differently; the actions before that point are still listed.
 */
bool sed_parse(struct arena *arena, const char *text, enum sed_dialect dialect,
               struct sed_script *script, struct syntax_error *error);
