/* From expanded words to the function, builtin or program that they start. */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/prover/builtins.h"
#include "analyzer/prover/outer_shell.h"
#include "analyzer/prover/run.h"
#include "analyzer/prover/variables.h"

void input_lose(struct input *input)
{
	input->stream = (struct stream){0};
	input->being_read = false;
	input->was_lost = true;
}

static string_list assigned_in(struct arena *arena, const struct world *world)
{
	string_list assigned = {0};

	for (const struct binding *each = world->bindings; each; each = each->next)
		if (each->exported)
			VECTOR_PUSH(arena, assigned,
			            each->value.text ? arena_printf(arena, "%s=%s", each->name,
			                                            each->value.text)
			                             : each->name);
	return assigned;
}

static void check_variables(struct call *call, const struct builtin *builtin)
{
	for (const struct binding *each = call->world->bindings; each; each = each->next) {
		if (!each->exported || variable_is_harmless(each->name, &each->value))
			continue;
		if (builtin && builtin->run == builtin_read && text_equal(each->name, "IFS"))
			continue;
		const struct span span =
			each->value.span.end ? each->value.span : call->invocation->span;
		const char *message =
			arena_printf(call->arena, "setting %s can change what %s does", each->name,
		                     call->invocation->name ? call->invocation->name : "a program");
		prover_reason(call->prover,
		              (struct reason){REASON_VARIABLE, message, span,
		                              .by = call->invocation, .variable = each->name});
	}
}

/* A function or a special builtin may keep what is lent to it, or leave by a jump. */
static void check_lending(struct call *call, const struct builtin *builtin)
{
	static const char *const borrowers[] = {"read", "command", "builtin", "exec"};

	if (!builtin || !(builtin->is_also_program || TEXT_IN(builtin->name, borrowers)))
		call_unproven(call, call->invocation->span, REASON_VARIABLE,
		              "shells differ on how long an assignment before %s lasts",
		              call->invocation->name);
}

static void check_policy(struct call *call)
{
	const struct policy *policy = call->request->policy;
	const char *name = call->invocation->name;

	if (policy->proofs.only_is_set &&
	    !text_is_one_of(name, policy->proofs.only.items, policy->proofs.only.count))
		call_unproven(call, call->invocation->arguments.items[0].span, REASON_POLICY,
		              "%s is not in proofs.only", name);
}

static void call_function(struct call *call, const struct binding *function)
{
	const argument_list *arguments = &call->invocation->arguments;

	if (!function->function) {
		call_unproven(call, arguments->items[0].span, REASON_VALUE,
		              "what %s is depends on the way here", function->name);
		call->prover->proof->complete = false;
		return;
	}
	*call->flow = run_function(call->prover, function->function, call->world,
	                           call_positional(call->arena, (struct argument){0},
	                                           arguments->items + 1, arguments->count - 1));
	call->output = call->flow->output;
	call->steered = call->ignores_input = true;
}

/* The kernel refuses to start a program whose words and variables are too long. */
static bool is_sure_to_start(const struct invocation *invocation)
{
	enum { SAFE_BYTES = 32 * 1024, BYTES_A_WORD = 16 };
	size_t bytes = 0;

	VECTOR_EACH(argument, invocation->arguments)
		bytes += BYTES_A_WORD + (argument->text ? strlen(argument->text) : SAFE_BYTES);
	VECTOR_EACH(assignment, invocation->assigned)
		bytes += BYTES_A_WORD +
		         (strchr(*assignment, '=') ? strlen(*assignment) : SAFE_BYTES);
	return bytes < SAFE_BYTES;
}

static void call_program(struct call *call, const char *doubt)
{
	const struct invocation *invocation = call->invocation;
	const struct program *program = catalogue_find(call->request->catalogue, invocation->name);
	const struct builtin *twin = builtin_find(invocation->name);
	const struct span span = invocation->arguments.items[0].span;

	if (twin && twin->is_also_program) {
		twin->run(call);
		/* The program reads --help and its like differently, and can't steer the shell. */
		call->output = (struct stream){0};
		call->steered = false;
	} else if (program) {
		program_judge(program, call);
		if (call->output.kind == STREAM_TEXT && !is_sure_to_start(invocation))
			call->output = stream_or_nothing(&call->output);
	} else if (!doubt) {
		call_unproven(call, span, REASON_PROGRAM, "%s is not a described program",
		              invocation->name);
	}
	if (doubt)
		call_unproven(call, span, REASON_RUNS_CODE, "%s", doubt);
}

static void dispatch(struct call *call, struct invocation *invocation, enum reach reach)
{
	const char *written = invocation->arguments.items[0].text;
	const struct binding *function =
		written && reach >= REACH_FUNCTIONS ? world_function(call->world, written) : NULL;
	const struct builtin *builtin =
		written && !function && reach >= REACH_BUILTINS ? builtin_find(written) : NULL;
	const char *doubt = written && !function && !builtin ? lookup_doubt(call, written) : NULL;

	invocation->name = written ? path_last_name(written) : NULL;
	invocation->foreign = function || doubt;
	call->invocation = prover_invocation(call->prover, invocation);
	if (!written) {
		call_unproven(call, invocation->arguments.items[0].span, REASON_VALUE,
		              "the program's name isn't known until the command runs");
		call->prover->proof->complete = false;
		return;
	}
	const struct call started = *call;
	if (function)
		call_function(call, function);
	else if (builtin)
		builtin->run(call);
	else
		call_program(call, doubt);
	/* Last, so that the taint of these falls on later commands and not on this one's paths. */
	struct call checked = started;
	check_variables(&checked, builtin);
	if (!function && reach >= REACH_FUNCTIONS)
		outer_shell_check_call(&checked);
	if (call->prover->lending && (function || builtin))
		check_lending(&checked, builtin);
	if (!function)
		check_policy(&checked);
}

static struct flow run_each_name(struct prover *prover, const struct world *world,
                                 argument_list arguments, struct span span, enum reach reach)
{
	struct flow flow = {0};

	VECTOR_EACH(name, arguments.items[0].choices) {
		argument_list named = {0};
		if (prover->exhausted)
			break;
		VECTOR_PUSH(prover->arena, named, argument_from(*name, arguments.items[0].span));
		for (size_t i = 1; i < arguments.count; i++)
			VECTOR_PUSH(prover->arena, named, arguments.items[i]);
		const struct flow one = run_arguments(prover, world, named, span, reach);
		flow_add(prover->arena, &flow, &one);
	}
	return flow;
}

struct flow run_arguments(struct prover *prover, const struct world *world, argument_list arguments,
                          struct span span, enum reach reach)
{
	struct invocation invocation = {arguments,       NULL, assigned_in(prover->arena, world),
	                                world->cwd,      span, prover->wrapper,
	                                .foreign = false};
	struct call call = prover_as_shell(prover, world);
	struct flow flow = {0};

	if (arguments.items[0].choices.count && !arguments.items[0].many)
		return run_each_name(prover, world, arguments, span, reach);
	prover->steps += arguments.count / 4;
	if (++prover->depth > MAX_NESTING)
		prover_give_up(prover, span, "commands inside one another", MAX_NESTING);
	call.input = prover->input->stream;
	call.input_is_pipe = prover->input->is_pipe;
	call.output_used = prover->output_used;
	call.flow = &flow;
	if (prover_step(prover, span))
		dispatch(&call, &invocation, reach);
	prover->depth--;
	if (prover->input->being_read)
		call.output = (struct stream){0};
	if (!call.ignores_input || prover->input->being_read)
		input_lose(prover->input);
	flow.output = call.output;
	if (call.steered)
		return flow;
	const world_set left =
		worlds_of(prover->arena, reach == REACH_PROGRAMS ? world : call.world);
	return flow_of(&left, call.output);
}

/* What a wrapper starts has its own shell state, if any, and the wrapper's input. */
struct nesting {
	struct input input, *outer_input;
	struct frame frame;
	const struct invocation *outer_wrapper;
};

static void nest(struct call *call, struct nesting *nesting)
{
	struct prover *prover = call->prover;

	*nesting = (struct nesting){{.stream = call->input, .is_pipe = call->input_is_pipe},
	                            prover->input,
	                            {.kind = FRAME_SHELL, .outer = prover->frame},
	                            prover->wrapper};
	prover->input = &nesting->input;
	prover->frame = &nesting->frame;
	prover->wrapper = call->invocation;
}

static void unnest(struct call *call, const struct nesting *nesting)
{
	struct prover *prover = call->prover;

	prover->input = nesting->outer_input;
	prover->frame = nesting->frame.outer;
	prover->wrapper = nesting->outer_wrapper;
	/* A wrapper can fail first, or cut its command off in the middle of a line. */
	call->output = (struct stream){0};
	call->ignores_input = false;
}

void call_start(struct call *call, const struct argument *arguments, size_t count)
{
	argument_list copy = {0};
	struct nesting nesting;

	for (size_t i = 0; i < count; i++)
		VECTOR_PUSH(call->arena, copy, arguments[i]);
	if (!count)
		return;
	nest(call, &nesting);
	run_arguments(call->prover, call->world, copy,
	              (struct span){arguments->span.start, call->invocation->span.end},
	              REACH_PROGRAMS);
	unnest(call, &nesting);
}

static world_set worlds_of_new_shell(struct call *call, const argument_list *positional)
{
	const char *cwd = call->world->cwd, *pwd = call->world->pwd;
	const struct world fresh = {cwd, cwd, NULL, NULL};
	const struct world *world = world_with_positional(call->arena, &fresh, positional);

	for (const struct binding *each = call->world->bindings; each; each = each->next)
		if (each->exported)
			world = world_bind(call->arena, world, *each);
	world_set worlds = worlds_of(call->arena, world);
	/* It takes over the spelling in PWD if that is exported, and leads to the same folder. */
	if (cwd && !*pwd)
		worlds_add(call->arena, &worlds, world_in_folder(call->arena, world, NULL, NULL));
	else if (cwd && resolve_leads_to(&call->prover->tree, pwd, cwd) != TRUTH_NO)
		worlds_add(call->arena, &worlds, world_in_folder(call->arena, world, cwd, pwd));
	return worlds;
}

void call_start_shell(struct call *call, enum shell shell, const struct argument *script,
                      const argument_list *positional)
{
	struct prover *prover = call->prover;
	const world_set worlds = worlds_of_new_shell(call, positional);
	const struct span *outer_span = prover->outer_span;
	const enum shell outer_shell = prover->shell;
	const size_t definitions = prover->definitions.count;
	const string_list texts = value_texts(call->arena, script);
	struct nesting nesting;

	if (!texts.count || script->many) {
		call_unproven(call, script->span, REASON_RUNS_CODE,
		              "the script of this shell isn't known until the command runs");
		prover->proof->complete = false;
		return;
	}
	nest(call, &nesting);
	prover->outer_span = outer_span ? outer_span : &script->span;
	prover->shell = shell;
	for (size_t i = 0; i < texts.count && prover_step(prover, script->span); i++) {
		prover->steps += strlen(texts.items[i]) / 16;
		run_text(prover, texts.items[i], strlen(texts.items[i]), &worlds);
	}
	prover->definitions.count = definitions;
	prover->shell = outer_shell;
	prover->outer_span = outer_span;
	unnest(call, &nesting);
}

const argument_list *call_positional(struct arena *arena, struct argument zeroth,
                                     const struct argument *rest, size_t count)
{
	argument_list *positional = ARENA_NEW(arena, argument_list);

	VECTOR_PUSH(arena, *positional, value_as_text(&zeroth));
	/* Of a run of words, all but the first are parameters. */
	if (zeroth.many)
		VECTOR_PUSH(arena, *positional, zeroth);
	for (size_t i = 0; i < count; i++)
		VECTOR_PUSH(arena, *positional, value_as_text(&rest[i]));
	return positional;
}
