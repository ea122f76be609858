/* Adds to the proof, once each, what the paths through the command have in common. */
#include "analyzer/prover/path_access.h"

static void key_start(struct prover *prover, const uintptr_t *numbers, size_t count)
{
	prover->key.length = 0;
	buffer_add(&prover->key, numbers, count * sizeof *numbers);
}

static void key_add(struct prover *prover, const char *text)
{
	if (text)
		buffer_add(&prover->key, text, strlen(text) + 1);
	buffer_add_char(&prover->key, text ? 't' : 'n');
}

static void **key_slot(struct prover *prover)
{
	return table_slot(prover->arena, &prover->recorded, prover->key.bytes, prover->key.length);
}

static bool key_is_new(struct prover *prover)
{
	void **slot = key_slot(prover);
	const bool is_new = !*slot;

	*slot = prover;
	return is_new;
}

static struct span placed(const struct prover *prover, struct span span)
{
	return prover->outer_span ? *prover->outer_span : span;
}

/* These say all that the command may do; after any other, it may have done anything. */
static bool is_bounded(enum reason_code code)
{
	static const bool bounded[] = {
		[REASON_AFTER_CODE] = true,     [REASON_OUTSIDE] = true,
		[REASON_PROTECTED] = true,      [REASON_SECRET] = true,
		[REASON_UNNAMED_SECRET] = true, [REASON_LONG_WALK] = true,
		[REASON_DENIED] = true,         [REASON_HARD_LINK] = true,
		[REASON_POLICY] = true,         [REASON_NO_DISK] = true,
	};

	return code < COUNT_OF(bounded) && bounded[code];
}

void prover_reason(struct prover *prover, struct reason reason)
{
	prover->tainted |= !is_bounded(reason.code);
	prover->taints += !is_bounded(reason.code);
	reason.span = placed(prover, reason.span);
	const uintptr_t numbers[] = {'r', reason.code, reason.span.start, reason.span.end,
	                             (uintptr_t)reason.by};
	key_start(prover, numbers, COUNT_OF(numbers));
	if (key_is_new(prover))
		VECTOR_PUSH(prover->arena, prover->proof->reasons, reason);
}

void prover_effect(struct prover *prover, struct effect effect)
{
	effect.span = placed(prover, effect.span);
	const uintptr_t numbers[] = {'e', effect.kind, effect.recursive, effect.span.start,
	                             (uintptr_t)effect.by};
	key_start(prover, numbers, COUNT_OF(numbers));
	key_add(prover, effect.path);
	if (!key_is_new(prover))
		return;
	/* The decision has little to weigh in a read. */
	prover->tree.work += effect_changes_tree(effect.kind) ? COST_EFFECT : COST_EFFECT / 4;
	VECTOR_PUSH(prover->arena, prover->proof->effects, effect);
}

struct invocation *prover_invocation(struct prover *prover, const struct invocation *invocation)
{
	const struct span span = placed(prover, invocation->span);
	const uintptr_t numbers[] = {'i', span.start, (uintptr_t)invocation->wrapper,
	                             invocation->foreign, invocation->assigned.count};

	key_start(prover, numbers, COUNT_OF(numbers));
	key_add(prover, invocation->cwd);
	VECTOR_EACH(assignment, invocation->assigned)
		key_add(prover, *assignment);
	VECTOR_EACH(argument, invocation->arguments) {
		key_add(prover, argument->text ? argument->text : argument->prefix);
		buffer_add_char(&prover->key, (char)(argument->text ? 'T' : 'U' + argument->many));
		buffer_add_char(&prover->key, (char)argument->traits);
		VECTOR_EACH(choice, argument->choices)
			key_add(prover, *choice);
	}
	void **slot = key_slot(prover);
	if (*slot)
		return *slot;
	struct invocation *kept = *slot = ARENA_NEW(prover->arena, struct invocation);
	*kept = *invocation;
	kept->span = span;
	kept->repeats = invocation->wrapper != NULL;
	for (const struct frame *frame = prover->frame; frame; frame = frame->outer)
		kept->repeats |= frame->kind == FRAME_LOOP || frame->kind == FRAME_FUNCTION;
	if (prover->outer_span)
		VECTOR_EACH(argument, kept->arguments)
			argument->span = span;
	VECTOR_PUSH(prover->arena, prover->proof->invocations, kept);
	return kept;
}

void prover_unproven(struct prover *prover, struct span span, enum reason_code code,
                     const char *format, ...)
{
	va_list values;

	va_start(values, format);
	const char *message = arena_vprintf(prover->arena, format, values);
	va_end(values);
	prover_reason(prover, (struct reason){.code = code, .message = message, .span = span});
}

void call_unproven(struct call *call, struct span span, enum reason_code code, const char *format,
                   ...)
{
	va_list values;

	va_start(values, format);
	const char *message = arena_vprintf(call->arena, format, values);
	va_end(values);
	prover_reason(call->prover, (struct reason){.code = code,
	                                            .message = message,
	                                            .span = span,
	                                            .by = call->invocation});
}

void prover_give_up(struct prover *prover, struct span span, const char *what, int limit)
{
	if (!prover->exhausted)
		prover_unproven(prover, span, REASON_LIMIT, "past the limit of %d %s", limit, what);
	prover->exhausted = true;
	prover->proof->complete = false;
}

/* The rest of the command is still judged, as after unknown code: deny rules need its effects. */
static void limit_tracing(struct prover *prover, struct span span)
{
	struct tree *tree = &prover->tree;

	if (tree->frozen ||
	    tree->trace_work <= (prover->found_refusal ? BUDGET_TRACE_REFUSED : BUDGET_TRACE))
		return;
	tree->frozen = true;
	tree->revision++;
	prover_unproven(prover, span, REASON_LIMIT,
	                "past the limit on paths traced through changes");
}

bool prover_step(struct prover *prover, struct span span)
{
	if (++prover->steps > MAX_STEPS)
		prover_give_up(prover, span, "steps in one proof", MAX_STEPS);
	prover->tree.work += COST_STEP;
	limit_tracing(prover, span);
	if (prover->tree.work > BUDGET_PROOF)
		prover_give_up(prover, span, "units of work in one proof", BUDGET_PROOF);
	return !prover->exhausted;
}

bool prover_affords_choice(struct call *call, const struct argument *value)
{
	if (!value->choices.count || call->prover->tree.work <= BUDGET_SEARCH)
		return true;
	call_unproven(call, value->span, REASON_LIMIT,
	              "this stands for too many names to check: past %s",
	              tree_passed_limit(&call->prover->tree));
	return false;
}

void prover_weigh(struct prover *prover, const struct argument *value)
{
	enum { BYTES_A_STEP = 256, BYTES_A_CHOICE = 16 };
	size_t bytes = value->text ? strlen(value->text) : 0;

	VECTOR_EACH(choice, value->choices)
		bytes += BYTES_A_CHOICE + strlen(*choice);
	prover->steps += bytes / BYTES_A_STEP;
	prover->tree.work += bytes;
}

size_t prover_knowledge(const struct prover *prover)
{
	return prover->tree.revision + prover->tainted +
	       (prover->input->stream.kind == STREAM_UNKNOWN);
}

bool prover_holds_descriptor(const struct prover *prover, int number)
{
	return number < TRACKED_DESCRIPTORS &&
	       ((prover->opened | STANDARD_DESCRIPTORS) & ~prover->closed & 1U << number);
}

bool prover_may_be_random(const struct prover *prover, const char *text)
{
	return prover->has_random_name && strstr(text, RANDOM_NAME);
}

struct call prover_as_shell(struct prover *prover, const struct world *world)
{
	return (struct call){.arena = prover->arena,
	                     .request = prover->request,
	                     .prover = prover,
	                     .world = world};
}

const char *prover_shown_path(const struct prover *prover, const char *path)
{
	const struct path_roots *roots = prover->request->roots;

	if (path_is_within(path, roots->workspace) && path[strlen(roots->workspace)])
		return path + strlen(roots->workspace) + 1;
	if (roots->home[1] && path_is_within(path, roots->home))
		return arena_printf(prover->arena, "~%s", path + strlen(roots->home));
	return path;
}
