/*
 * What a step with less may leave for a step with more, and no judgement of that step's text shows:
 * a program that the step's own programs start, such as ssh for git, and a process that waits until
 * the judgement is over.
 */
#pragma once

#include "analyzer/decision/checker.h"

#include <time.h>

struct earlier_step {
	struct profile profile;
	bool left_process;
};

struct leftovers {
	time_t began;
	string_list programs; /* the stand-ins on PATH when the line began */
	VECTOR(struct earlier_step) steps;
};

struct leftovers leftovers_begin(struct arena *arena, const struct checker *checker,
                                 const char *folder);
void leftovers_add_step(struct arena *arena, struct leftovers *leftovers,
                        const struct answer *answer, bool left_process);

/* Both return NULL if a step with that profile may start, or why not, ready to print. */
const char *leftovers_await_processes(struct arena *arena, const struct checker *checker,
                                      const struct leftovers *leftovers,
                                      const struct profile *profile);
const char *leftovers_check_path(struct arena *arena, const struct checker *checker,
                                 const struct leftovers *leftovers, const struct answer *answer);
