/* Lists, branches, subshells and scripts. */
#include "analyzer/prover/run.h"

static const struct stream no_output = {.kind = STREAM_TEXT, .text = ""};

void flow_add(struct arena *arena, struct flow *flow, const struct flow *more)
{
	worlds_add_all(arena, &flow->succeeded, &more->succeeded);
	worlds_add_all(arena, &flow->failed, &more->failed);
	flow->output = stream_mix(&flow->output, &more->output);
}

world_set flow_worlds(struct arena *arena, const struct flow *flow)
{
	world_set all = {flow->succeeded.items, flow->succeeded.count, flow->succeeded.count};

	worlds_add_all(arena, &all, &flow->failed);
	return all;
}

static struct flow run_list(struct prover *prover, const struct command *first,
                            const world_set *worlds, const struct frame *shell)
{
	struct flow flow = flow_of(worlds, no_output);

	for (const struct command *member = first; member && !prover->exhausted;
	     member = member->next) {
		world_set present = flow_worlds(prover->arena, &flow);
		const struct stream before = flow.output;
		if (shell)
			worlds_add_all(prover->arena, &present, &shell->jumped);
		if (member->background) {
			run_in_background(prover, member, &present);
			flow = flow_of(&present, (struct stream){0});
			continue;
		}
		flow = run_command(prover, member, &present);
		flow.output = stream_mix(&before, &flow.output);
	}
	return flow;
}

static struct flow run_and_or(struct prover *prover, const struct command *first,
                              const world_set *worlds)
{
	struct flow flow = run_command(prover, first, worlds);

	for (const struct command *member = first->next; member && !prover->exhausted;
	     member = member->next) {
		world_set *taken = member->joint == JOINT_AND ? &flow.succeeded : &flow.failed;
		const struct flow next = run_command(prover, member, taken);
		*taken = (world_set){0};
		flow_add(prover->arena, &flow, &next);
	}
	return flow;
}

static struct flow run_if(struct prover *prover, const struct command *command,
                          const world_set *worlds)
{
	const struct flow test = run_command(prover, command->test, worlds);
	struct flow flow = run_command(prover, command->body, &test.succeeded);
	const struct flow otherwise =
		command->otherwise ? run_command(prover, command->otherwise, &test.failed)
				   : (struct flow){.succeeded = test.failed, .output = no_output};

	flow_add(prover->arena, &flow, &otherwise);
	flow.output = stream_mix(&test.output, &flow.output);
	return flow;
}

/* The worlds after the expansions that a command does for their own sake. */
static world_set after_expanding(struct prover *prover, const struct command *command,
                                 const world_set *worlds)
{
	world_set after = {0};

	VECTOR_EACH(world, *worlds) {
		struct expansion expansion = {.prover = prover, .world = *world};
		if (command->kind == COMMAND_CONDITION)
			run_condition(&expansion, command->condition);
		else if (command->kind == COMMAND_ARITHMETIC)
			expand_arithmetic_command(&expansion, command->words);
		else
			expand_pieces(&expansion, command->words);
		for (const struct case_item *item = command->items; item; item = item->next)
			for (const struct word *pattern = item->patterns; pattern;
			     pattern = pattern->next)
				expand_pieces(&expansion, pattern);
		worlds_add(prover->arena, &after, expansion.world);
	}
	return after;
}

static struct flow run_case(struct prover *prover, const struct command *command,
                            const world_set *worlds)
{
	world_set entering = after_expanding(prover, command, worlds);
	struct flow flow = flow_of(&entering, no_output);

	for (const struct case_item *item = command->items; item && !prover->exhausted;
	     item = item->next) {
		if (!item->body)
			continue;
		const struct flow body = run_command(prover, item->body, &entering);
		flow_add(prover->arena, &flow, &body);
		if (item->ending == CASE_BREAK)
			continue;
		/* Later patterns are then expanded in the worlds that this body leaves. */
		const world_set left = flow_worlds(prover->arena, &body);
		const world_set going_on = after_expanding(prover, command, &left);
		worlds_add_all(prover->arena, &entering, &going_on);
	}
	return flow;
}

struct stream run_subshell(struct prover *prover, const struct command *command,
                           const world_set *worlds)
{
	struct frame frame = {.kind = FRAME_SHELL, .outer = prover->frame};
	const size_t stray_output = prover->stray_output, definitions = prover->definitions.count;
	const size_t unknown_values = prover->unknown_values;

	if (!command)
		return no_output;
	prover->frame = &frame;
	const struct flow flow = run_command(prover, command, worlds);
	prover->frame = frame.outer;
	prover->definitions.count = definitions;
	if (prover->stray_output != stray_output)
		return (struct stream){0};
	return prover->unknown_values == unknown_values ? flow.output
	                                                : stream_or_nothing(&flow.output);
}

void run_in_background(struct prover *prover, const struct command *command,
                       const world_set *worlds)
{
	struct input *outer = prover->input, maybe_null = {0};

	prover->has_background = true;
	prover->stray_output++;
	input_lose(outer);
	prover->input = &maybe_null;
	run_subshell(prover, command, worlds);
	prover->input = outer;
}

static struct flow run_each_world(struct prover *prover, const struct command *command,
                                  const world_set *worlds)
{
	struct flow flow = run_simple(prover, command, worlds->items[0]);

	for (size_t i = 1; i < worlds->count; i++) {
		const struct flow more = run_simple(prover, command, worlds->items[i]);
		const struct stream output = stream_join(&flow.output, &more.output);
		flow_add(prover->arena, &flow, &more);
		flow.output = output;
	}
	return flow;
}

static struct flow run_compound(struct prover *prover, const struct command *command,
                                const world_set *worlds)
{
	world_set after = {0};

	switch (command->kind) {
	case COMMAND_LIST:
		return run_list(prover, command->body, worlds, NULL);
	case COMMAND_AND_OR:
		return run_and_or(prover, command->body, worlds);
	case COMMAND_PIPELINE:
		return run_pipeline(prover, command, worlds);
	case COMMAND_SUBSHELL:
		return flow_of(worlds, run_subshell(prover, command->body, worlds));
	case COMMAND_GROUP:
		return run_command(prover, command->body, worlds);
	case COMMAND_IF:
		return run_if(prover, command, worlds);
	case COMMAND_CASE:
		return run_case(prover, command, worlds);
	case COMMAND_FUNCTION:
		VECTOR_EACH(world, *worlds)
			worlds_add(prover->arena, &after, run_definition(prover, command, *world));
		return flow_of(&after, no_output);
	case COMMAND_CONDITION:
	case COMMAND_ARITHMETIC:
		after = after_expanding(prover, command, worlds);
		return flow_of(&after, no_output);
	case COMMAND_COPROCESS:
		prover_unproven(prover, command->span, REASON_CONSTRUCT,
		                "a coprocess is not followed");
		run_in_background(prover, command->body, worlds);
		return flow_of(worlds, no_output);
	default:
		return run_loop(prover, command, worlds);
	}
}

static struct flow run_redirected(struct prover *prover, const struct command *command,
                                  const world_set *worlds)
{
	struct redirection redirection;

	if (command->kind == COMMAND_SIMPLE)
		return run_each_world(prover, command, worlds);
	if (!command->redirects)
		return run_compound(prover, command, worlds);
	redirection_open(prover, &redirection, command->redirects, worlds);
	struct flow flow = run_compound(prover, command, worlds);
	redirection_close(prover, &redirection, &flow);
	/* bash gives some commands whose redirection failed a status of 0. */
	worlds_add_all(prover->arena, &flow.succeeded, worlds);
	worlds_add_all(prover->arena, &flow.failed, worlds);
	return flow;
}

struct flow run_command(struct prover *prover, const struct command *command,
                        const world_set *worlds)
{
	struct flow flow = {0};

	if (!worlds->count) {
		/* No path leads here. It is judged all the same, so that no verdict rests on that.
		 */
		const world_set any = worlds_of(prover->arena, prover->latest_world);
		flow.output = run_command(prover, command, &any).output;
		return flow;
	}
	prover->latest_world = worlds->items[0];
	if (++prover->depth > MAX_NESTING)
		prover_give_up(prover, command->span, "commands inside one another", MAX_NESTING);
	if (prover_step(prover, command->span))
		flow = run_redirected(prover, command, worlds);
	prover->depth--;
	return flow;
}

static void check_dialect(struct prover *prover, const struct script *script)
{
	const struct dialect_note *foreign = prover->shell == SHELL_SH    ? &script->not_posix
	                                     : prover->shell == SHELL_ZSH ? &script->not_zsh
	                                                                  : NULL;

	if (script->doubtful.what)
		prover_unproven(prover, script->doubtful.span, REASON_CONSTRUCT,
		                "shells differ on %s", script->doubtful.what);
	if (foreign && foreign->what)
		prover_unproven(prover, foreign->span, REASON_CONSTRUCT,
		                "%s reads this differently: %s",
		                prover->shell == SHELL_SH ? "sh" : "zsh", foreign->what);
	if (script->doubtful.what || (foreign && foreign->what))
		prover->proof->complete = false;
}

struct flow run_text(struct prover *prover, const char *text, size_t length,
                     const world_set *worlds)
{
	const char *outer_source = prover->source;
	struct frame *shell = prover->frame;
	struct flow flow = flow_of(worlds, no_output);
	struct script script;
	struct syntax_error error;

	if (!shell_parse(prover->arena, text, length, &script, &error)) {
		prover_unproven(prover, error.span, error.over_limit ? REASON_LIMIT : REASON_SYNTAX,
		                "%s", error.message);
		prover->proof->complete = false;
		return flow;
	}
	if (!prover->outer_span)
		prover->script = script.command;
	check_dialect(prover, &script);
	/* A backslash and a newline may stand inside the operator. */
	if (prover_may_be_random(prover, text) && (strstr(text, "<<") || strstr(text, "<\\\n")))
		prover_unproven(prover, (struct span){0}, REASON_VALUE,
		                "the name that mktemp picks may decide where a here-document ends");
	prover->source = text;
	if (script.command && script.command->kind == COMMAND_LIST)
		flow = run_list(prover, script.command->body, worlds,
		                shell->kind == FRAME_SHELL ? shell : NULL);
	else if (script.command)
		flow = run_command(prover, script.command, worlds);
	prover->source = outer_source;
	return flow;
}
