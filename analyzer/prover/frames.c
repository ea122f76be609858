/* Functions, and the jumps out of loops, functions and lines. */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/prover/builtins.h"
#include "analyzer/prover/run.h"
#include "analyzer/prover/variables.h"

/* A shell calls functions with these names by itself, its prompt does, or zsh won't call them. */
static const char *const hooks[] = {
	"_*",
	"command_not_found_handle*",
	"chpwd",
	"periodic",
	"precmd",
	"preexec",
	"zsh*",
	"TRAP*",
	"*prompt*",
	"integer",
	"float",
	"run-help",
	"which-command",
};

/* The world as the caller finds it. What the locals hid is not kept, so it is unknown. */
static const struct world *leave_function(struct prover *prover, const struct frame *frame,
                                          const struct world *world)
{
	VECTOR_EACH(name, frame->locals) {
		const struct binding *local = world_variable(world, *name);
		const struct binding *hidden = world_variable(frame->caller, *name);
		world = world_bind(prover->arena, world,
		                   (struct binding){.name = *name,
		                                    .exported = (local && local->exported) ||
		                                                (hidden && hidden->exported)});
	}
	return world_with_positional(prover->arena, world, frame->caller->positional);
}

void run_jump(struct prover *prover, const struct world *world, enum frame_kind kind)
{
	for (struct frame *frame = prover->frame;; frame = frame->outer) {
		if (frame->kind == kind)
			worlds_add(prover->arena, &frame->jumped, world);
		if (frame->kind == FRAME_SHELL || (frame->kind == kind && kind == FRAME_FUNCTION))
			return;
		if (frame->kind == FRAME_FUNCTION)
			world = leave_function(prover, frame, world);
	}
}

void run_may_abort(struct prover *prover, const struct world *world)
{
	prover->stray_output++;
	run_jump(prover, world, FRAME_SHELL);
}

static bool takes_a_known_name(struct prover *prover, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(hooks); i++)
		if (path_name_matches(hooks[i], name, CASE_EXACT))
			return true;
	return strchr(name, '/') || builtin_find(name) ||
	       catalogue_find(prover->request->catalogue, name) || lookup_finds(prover, name);
}

const struct world *run_definition(struct prover *prover, const struct command *definition,
                                   const struct world *world)
{
	bool listed = false;

	/* The host may keep this shell, and then the function stands in for later commands too. */
	if (takes_a_known_name(prover, definition->name))
		prover_unproven(prover, definition->span, REASON_CONSTRUCT,
		                "this function would take the place of %s", definition->name);
	VECTOR_EACH(known, prover->definitions)
		listed |= known->function == definition;
	prover->steps += prover->definitions.count / 16;
	if (!listed)
		VECTOR_PUSH(prover->arena, prover->definitions,
		            (struct definition){definition, prover->source, false});
	return variable_bind(prover, world,
	                     (struct binding){.name = definition->name,
	                                      .is_function = true,
	                                      .function = definition},
	                     definition->span);
}

struct flow run_function(struct prover *prover, const struct command *definition,
                         const struct world *world, const argument_list *positional)
{
	struct frame frame = {.kind = FRAME_FUNCTION, .caller = world, .outer = prover->frame};
	const world_set entering =
		worlds_of(prover->arena, world_with_positional(prover->arena, world, positional));
	const char *source = prover->source;
	world_set left = {0};

	VECTOR_EACH(known, prover->definitions) {
		known->called |= known->function == definition;
		prover->source = known->function == definition ? known->source : prover->source;
	}
	prover->frame = &frame;
	const struct flow body = run_command(prover, definition->body, &entering);
	prover->frame = frame.outer;
	prover->source = source;
	world_set ends = flow_worlds(prover->arena, &body);
	worlds_add_all(prover->arena, &ends, &frame.jumped);
	VECTOR_EACH(end, ends)
		worlds_add(prover->arena, &left, leave_function(prover, &frame, *end));
	return flow_of(&left, body.output);
}

void run_uncalled_functions(struct prover *prover, size_t first, const world_set *worlds)
{
	for (size_t i = first; i < prover->definitions.count; i++)
		if (!prover->definitions.items[i].called)
			run_function(prover, prover->definitions.items[i].function,
			             worlds->count ? worlds->items[0] : prover->latest_world, NULL);
	prover->definitions.count = first;
}
