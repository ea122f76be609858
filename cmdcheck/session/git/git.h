/*
 * What the session does for git around a sandboxed command: it saves harmless settings, signs
 * commits, and fails a command that git has left half done.
 */
#pragma once

#include "analyzer/decision/checker.h"
#include "cmdcheck/session/process.h"

struct git_session;

/* Adds polrun's flags and the watches that the command needs. */
struct git_session *git_session_begin(struct arena *arena, const struct checker *checker,
                                      const struct answer *answer, string_list *flags,
                                      process_watches *watches);
/*
 * May turn the status into a failure, and add a complaint to the command's output, from which a
 * retry follows. Returns false if running the command again wouldn't help. `goes_on` says that
 * it has left a process running.
 */
bool git_session_end(struct git_session *session, bool goes_on, struct buffer *output, int *status);
/* Names the secrets that a yes has kept out of a `git add`. */
void git_session_tell_left_out(struct arena *arena, const struct answer *answer);

/* What a pull changes is known only after its fetch. Returns that fetch; NULL without a pull. */
const struct answer *git_session_fetch_first(struct arena *arena, const struct answer *answer);
/* After the fetch: whether the command can still complete. If not, it says why. */
bool git_session_may_pull(struct arena *arena, const struct checker *checker,
                          const struct answer *answer);
