/* Runs commands on sets of worlds: every branch is taken, and every loop until nothing is new. */
#pragma once

#include "analyzer/prover/expand.h"

/* run.c */
struct flow run_command(struct prover *prover, const struct command *command,
                        const world_set *worlds);
/* Parses a text and runs it in the present shell. */
struct flow run_text(struct prover *prover, const char *text, size_t length,
                     const world_set *worlds);
/* In a copy of the shell, of which only the output is left. `command` may be NULL. */
struct stream run_subshell(struct prover *prover, const struct command *command,
                           const world_set *worlds);
void run_in_background(struct prover *prover, const struct command *command,
                       const world_set *worlds);
/* Adds `more` as another way in which things may go. */
void flow_add(struct arena *arena, struct flow *flow, const struct flow *more);
world_set flow_worlds(struct arena *arena, const struct flow *flow);

/* A command whose status isn't known. */
static inline struct flow flow_of(const world_set *worlds, struct stream output)
{
	/* No spare room, so that pushing to one copy can't write into the other. */
	const world_set shared = {worlds->items, worlds->count, worlds->count};

	return (struct flow){shared, shared, output};
}

/* frames.c */
/* An error here may drop the rest of the line, and bash then goes on with the next. */
void run_may_abort(struct prover *prover, const struct world *world);
/* Adds the world to each enclosing frame of that kind, up to the nearest shell. */
void run_jump(struct prover *prover, const struct world *world, enum frame_kind kind);
const struct world *run_definition(struct prover *prover, const struct command *definition,
                                   const struct world *world);
struct flow run_function(struct prover *prover, const struct command *definition,
                         const struct world *world, const argument_list *positional);
/* Functions that were defined but not called may be called by a later command. */
void run_uncalled_functions(struct prover *prover, size_t first, const world_set *worlds);

/* loops.c */
struct flow run_loop(struct prover *prover, const struct command *command, const world_set *worlds);

/* pipeline.c */
struct flow run_pipeline(struct prover *prover, const struct command *pipeline,
                         const world_set *worlds);

/* simple.c */
struct flow run_simple(struct prover *prover, const struct command *command,
                       const struct world *world);

/* start.c */
enum reach { REACH_PROGRAMS, REACH_BUILTINS, REACH_FUNCTIONS }; /* each with those before it */
struct flow run_arguments(struct prover *prover, const struct world *world, argument_list arguments,
                          struct span span, enum reach reach);
void input_lose(struct input *input);

/* lookup.c */
/* Why a command's name may not lead to the installed program of that name; NULL if it does. */
const char *lookup_doubt(struct call *call, const char *program);
bool lookup_finds(struct prover *prover, const char *name);

/* redirect.c */
struct redirection {
	struct input input, *outer_input;
	unsigned outer_opened, outer_closed;
	bool changes_output, may_fail;
};

/* Until redirection_close(), commands run with these descriptors. */
void redirection_open(struct prover *prover, struct redirection *redirection,
                      const struct redirect *redirects, const world_set *worlds);
void redirection_close(struct prover *prover, const struct redirection *redirection,
                       struct flow *flow);

/* condition.c */
void run_condition(struct expansion *expansion, const struct condition *condition);
