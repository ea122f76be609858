/* The stages of a pipeline run at the same time, so each is judged with the changes of all. */
#include "analyzer/prover/run.h"

struct pipeline {
	struct prover *prover;
	const world_set *worlds;
	bool tainted_before, output_used;
	const struct command *last_reader; /* the last stage that may make use of what it reads */
	const struct command *tainter;     /* the first stage that runs unproven code */
	bool has_second_tainter;
};

/* Only a guess at what is worth working out: an unknown input is always safe. */
static bool may_use_input(const struct command *stage, const struct world *world)
{
	if (stage->kind != COMMAND_SIMPLE)
		return true;
	for (const struct word *word = stage->words; word; word = word->next) {
		const char *text = word->parts ? word->parts->text : NULL;
		if (text && (text_ends_with(text, "xargs") || text_equal(text, "-c") ||
		             world_function(world, text)))
			return true;
	}
	return false;
}

/* A stage's own code starts only after its words and redirections are dealt with. */
static struct flow run_stage(struct pipeline *pipeline, const struct command *stage)
{
	struct prover *prover = pipeline->prover;
	const size_t taints = prover->taints, stray_output = prover->stray_output;
	struct flow flow = flow_of(pipeline->worlds, (struct stream){0});

	prover->tainted = pipeline->tainted_before || pipeline->has_second_tainter ||
	                  (pipeline->tainter && pipeline->tainter != stage);
	if (stage->next || prover->shell == SHELL_BASH) {
		flow.output = run_subshell(prover, stage, pipeline->worlds);
	} else {
		/* zsh runs the last stage in the shell itself, and an sh may. */
		const struct flow last = run_command(prover, stage, pipeline->worlds);
		flow_add(prover->arena, &flow, &last);
		flow.output =
			prover->stray_output == stray_output ? last.output : (struct stream){0};
	}
	if (prover->taints != taints) {
		pipeline->has_second_tainter |= pipeline->tainter && pipeline->tainter != stage;
		pipeline->tainter = pipeline->tainter ? pipeline->tainter : stage;
	}
	return flow;
}

static struct flow run_stages(struct pipeline *pipeline, const struct command *first)
{
	struct prover *prover = pipeline->prover;
	struct input *outer_input = prover->input, pipe;
	struct flow flow = {0};
	bool is_read = pipeline->last_reader != NULL;

	/* In zsh, the substitutions of any stage may take a part of it. */
	if (prover->shell == SHELL_ZSH)
		input_lose(outer_input);
	for (const struct command *stage = first; stage && !prover->exhausted;
	     stage = stage->next) {
		if (stage != first) {
			pipe = (struct input){.stream = stage->joint == JOINT_PIPE
			                                        ? flow.output
			                                        : (struct stream){0},
			                      .is_pipe = true};
			prover->input = &pipe;
		}
		is_read &= stage != pipeline->last_reader;
		prover->output_used = pipeline->output_used || is_read;
		flow = run_stage(pipeline, stage);
	}
	prover->input = outer_input;
	prover->output_used = pipeline->output_used;
	prover->tainted = pipeline->tainted_before || pipeline->tainter;
	return flow;
}

static struct flow run_together(struct prover *prover, const struct command *command,
                                const world_set *worlds)
{
	struct pipeline pipeline = {prover, worlds, prover->tainted, prover->output_used, NULL,
	                            NULL,   false};

	for (const struct command *stage = command->body->next; stage; stage = stage->next)
		if (may_use_input(stage, worlds->items[0]))
			pipeline.last_reader = stage;
	for (size_t pass = 1;; pass++) {
		const size_t revision = prover->tree.revision;
		const struct command *tainter = pipeline.tainter;
		const bool had_second = pipeline.has_second_tainter;
		const struct flow flow = run_stages(&pipeline, command->body);
		/* Later stages have already met the first one's taint. */
		const bool taints_seen =
			pipeline.tainted_before ||
			(had_second == pipeline.has_second_tainter &&
		         (tainter == pipeline.tainter || pipeline.tainter == command->body));
		if (prover->exhausted || (taints_seen && revision == prover->tree.revision)) {
			const world_set left = flow_worlds(prover->arena, &flow);
			return flow_of(&left, flow.output);
		}
		if (pass == MAX_PASSES)
			prover_give_up(prover, command->span, "passes over one pipeline",
			               MAX_PASSES);
	}
}

struct flow run_pipeline(struct prover *prover, const struct command *pipeline,
                         const world_set *worlds)
{
	if (!pipeline->body)
		return flow_of(worlds, (struct stream){0});
	/* dash has no such keyword, and starts the program time. */
	if (pipeline->timed && prover->shell == SHELL_SH)
		prover_unproven(prover, pipeline->span, REASON_CONSTRUCT,
		                "time is a keyword in one sh and a program in another");
	const struct flow flow = pipeline->body->next ? run_together(prover, pipeline, worlds)
	                                              : run_command(prover, pipeline->body, worlds);
	const struct flow result =
		pipeline->negated ? (struct flow){flow.failed, flow.succeeded, flow.output} : flow;
	if (!pipeline->timed || prover->shell == SHELL_BASH)
		return result;
	/* zsh may time a command in a subshell. */
	struct flow either = flow_of(worlds, result.output);
	flow_add(prover->arena, &either, &result);
	return either;
}
