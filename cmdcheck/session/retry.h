/*
 * The way out for a command that a wall stopped. The wrapper leaves a note of what would get it
 * past. If the chat sends the same command again, the hook asks for exactly that.
 */
#pragma once

#include "analyzer/decision/grants.h"
#include "cmdcheck/session/obstacles.h"

struct retry {
	struct widening more;
	const char *folder; /* to make after a yes, since only what exists can be granted alone */
	const char *why;    /* NULL if there is no retry */
};

/* What to ask for after these obstacles; none if the policy gives nothing that would help. */
struct retry retry_choose(struct arena *arena, const struct checker *checker,
                          const struct answer *answer, const obstacle_list *obstacles);
/* Whether a yes to it will last for the chat's later commands. */
bool retry_lasts(const struct checker *checker, const struct retry *retry);
/* After a yes: makes the folder that it grants. */
void retry_prepare(const struct retry *retry);
/* The same, and saves it for the chat. Says so on standard error if it will count only once. */
void retry_accept(struct arena *arena, const struct checker *checker, const struct retry *retry);
/* The `cmdcheck rules add` line that makes its first grant permanent; NULL if there is none. */
const char *retry_saving_command(struct arena *arena, const struct checker *checker,
                                 const struct retry *retry);

/* As one line of JSON, for a note or a ticket. Text that isn't such a line gives no retry. */
const char *retry_encode(struct arena *arena, const struct retry *retry);
struct retry retry_decode(struct arena *arena, const char *text);

/* The note for this chat and command. Leaving one returns 0 or an errno value. */
int retry_leave_note(struct arena *arena, const struct checker *checker, const char *command,
                     const struct retry *retry);
struct retry retry_read_note(struct arena *arena, const struct checker *checker,
                             const char *command);
void retry_remove_note(struct arena *arena, const struct checker *checker, const char *command);
