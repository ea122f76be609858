/* What polrun says while a command runs: its questions about websites, and at the end its report.
 */
#pragma once

#include "analyzer/decision/checker.h"
#include "cmdcheck/session/process.h"

/* Asks a person, until `lifeline` hangs up. */
typedef bool website_question(const void *data, const char *website, int lifeline);

struct channels;

/* Adds polrun's flags, and the watches. `ask` is NULL with nobody to ask. NULL, with errno set. */
struct channels *channels_open(struct arena *arena, const struct checker *checker,
                               const struct answer *answer, website_question *ask, const void *data,
                               string_list *flags, process_watches *watches);
/* Returns the report's text, which is empty if polrun wrote none. */
struct buffer channels_close(struct channels *channels);
