/* Asking the person at the terminal. */
#pragma once

#include "base/text.h"

/* A descriptor to ask on; -1 if no terminal is attached, or this is a background job. */
int terminal_find(void);
/*
 * Shows the card and waits for one of the letters in `keys`, then Enter. Gives 'n' for an empty
 * line, ^C or ^D, and once `lifeline` (or -1) hangs up. What was typed beforehand doesn't count.
 */
char terminal_ask(int terminal, struct buffer *card, const char *keys, int lifeline);
/* Adds text escaped and whole, each of its lines behind a bar. */
void terminal_add_quoted_block(struct buffer *out, const char *text, size_t length);
