/*
 * A line whose parts need different profiles runs in steps, each in a shell and a sandbox of its
 * own. The plan says what the person is shown, and the most that each step may get. What starts is
 * always a later answer, about the step's exact text and the disk as the earlier steps left it.
 */
#pragma once

#include "analyzer/decision/grants.h"
#include "analyzer/decision/parts.h"

struct step {
	const struct line_part *first, *last;
	const struct answer *answer; /* as if every cd and assignment before it had succeeded */
	struct profile profile;      /* that answer's, with a retry's `more` */
	const struct widening *more; /* NULL without a retry */
	bool sets;                   /* it is one cd or assignment, which later steps rely on */
};

struct steps {
	VECTOR(struct step) list;
	const struct answer *whole; /* for whoever runs the line in one shell; it has no steps */
	const struct answer *line; /* for the session. Its profile only bounds those of the steps */
	const struct host_limits *host;
};

/* steps.c */

struct evaluation;

/* NULL if the line runs whole. */
const struct steps *steps_plan(struct evaluation *eval, const struct answer *whole);
/* What grants_widen() does for a line with steps. */
const struct answer *steps_widen(struct arena *arena, const struct checker *checker,
                                 const struct answer *line, const struct widening *more,
                                 const char *why);
/* What names the step in a struct widening. */
uint32_t step_id(const struct step *step);
struct span step_span(const struct step *step);

/* steps_check.c */

/* Whether a step has nothing that the policy and the chat don't give to all unproven commands. */
bool step_profile_is_usual(struct arena *arena, const struct checker *checker,
                           const struct profile *profile);
/* Whether the shell that runs it can be believed about its folder and variables. */
bool step_runs_no_unknown_code(const struct proof *proof);
/* Whether a reason of this code only says why the command isn't proven. A secret says more. */
bool step_reason_is_of_proof(const struct proof *proof, const char *code);
/* Returns NULL if the step may start under the later answer, or why not, ready to print. */
const char *step_objection(struct arena *arena, const struct checker *checker,
                           const struct step *step, const struct answer *later);
/* Equal for two plans that grant the same and ask about the same; "" for NULL. */
const char *steps_digest(struct arena *arena, const struct steps *steps);

/* steps_render.c */

/* The start of a step's text, on one line and escaped. */
const char *step_title(struct arena *arena, const struct steps *steps, const struct step *step);
/* Each step with its profile, and `separator` before each. Already escaped. */
const char *steps_text(struct arena *arena, const struct steps *steps, const char *separator);
/* Fields for an answer's object, each after a comma. */
void steps_add_json(struct buffer *out, const struct steps *steps);
