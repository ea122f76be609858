/* Loops. Known words are taken one by one; anything else goes round until nothing is new. */
#include "analyzer/prover/run.h"
#include "analyzer/prover/variables.h"

/* Of for ((…)). */
enum clause { CLAUSE_START, CLAUSE_TEST, CLAUSE_STEP, CLAUSES };

struct loop {
	struct prover *prover;
	const struct command *command;
	struct frame frame;
	struct flow flow; /* the ways out so far */
	struct word clauses[CLAUSES];
};

/* break and continue are not told apart: both may leave the loop, and both may go on. */
static world_set run_inside(struct loop *loop, const struct command *command,
                            const world_set *worlds, struct flow *ends)
{
	struct arena *arena = loop->prover->arena;

	loop->frame.jumped = (world_set){0};
	loop->prover->frame = &loop->frame;
	*ends = run_command(loop->prover, command, worlds);
	loop->prover->frame = loop->frame.outer;
	loop->flow.output = stream_mix(&loop->flow.output, &ends->output);
	worlds_add_all(arena, &loop->flow.succeeded, &loop->frame.jumped);
	return loop->frame.jumped;
}

static world_set run_body(struct loop *loop, const world_set *worlds)
{
	struct flow ends;
	world_set going_on = run_inside(loop, loop->command->body, worlds, &ends);

	worlds_add_all(loop->prover->arena, &going_on, &ends.succeeded);
	worlds_add_all(loop->prover->arena, &going_on, &ends.failed);
	return going_on;
}

static world_set run_body_with(struct loop *loop, const world_set *worlds, struct argument value)
{
	struct prover *prover = loop->prover;
	world_set entering = {0};

	value = value_as_text(&value);
	value.many = false;
	VECTOR_EACH(world, *worlds)
		worlds_add(prover->arena, &entering,
		           variable_assign(prover, *world, loop->command->name, &value,
		                           loop->command->span));
	return run_body(loop, &entering);
}

static world_set round_of_while(struct loop *loop, const world_set *worlds)
{
	const bool until = loop->command->kind == COMMAND_UNTIL;
	struct flow test;
	const world_set jumped = run_inside(loop, loop->command->test, worlds, &test);
	world_set going_on = run_body(loop, until ? &test.failed : &test.succeeded);

	worlds_add_all(loop->prover->arena, &loop->flow.succeeded,
	               until ? &test.succeeded : &test.failed);
	worlds_add_all(loop->prover->arena, &going_on, &jumped);
	return going_on;
}

static const struct part **append_part(struct arena *arena, const struct part **end,
                                       struct part part)
{
	/* Typed text is never empty. */
	if (part.kind == PART_TEXT && part.quoting == QUOTE_NONE && !part.length)
		return end;
	struct part *copy = ARENA_NEW(arena, struct part);
	*copy = part;
	copy->next = NULL;
	*end = copy;
	return &copy->next;
}

/* The parser has seen to it that there are two typed semicolons. */
static void split_header(struct loop *loop)
{
	struct arena *arena = loop->prover->arena;
	const struct word *header = loop->command->words;
	struct word *clause = loop->clauses;
	const struct part **end = &clause->parts;

	for (enum clause each = CLAUSE_START; each < CLAUSES; each++)
		loop->clauses[each].span = header->span;
	for (const struct part *part = header->parts; part; part = part->next) {
		struct part rest = *part;
		while (rest.kind == PART_TEXT && rest.quoting == QUOTE_NONE &&
		       strchr(rest.text, ';')) {
			struct part first = rest;
			first.length = strcspn(rest.text, ";");
			first.text = arena_strndup(arena, rest.text, first.length);
			append_part(arena, end, first);
			end = &(++clause)->parts;
			rest.text += first.length + 1;
			rest.length -= first.length + 1;
		}
		end = append_part(arena, end, rest);
	}
}

static world_set after_clause(struct loop *loop, enum clause clause, const world_set *worlds)
{
	world_set after = {0};

	VECTOR_EACH(world, *worlds) {
		struct expansion expansion = {.prover = loop->prover, .world = *world};
		expand_arithmetic_command(&expansion, &loop->clauses[clause]);
		worlds_add(loop->prover->arena, &after, expansion.world);
	}
	return after;
}

static world_set round_of_arithmetic(struct loop *loop, const world_set *worlds)
{
	const world_set tested = after_clause(loop, CLAUSE_TEST, worlds);
	const world_set left = run_body(loop, &tested);

	worlds_add_all(loop->prover->arena, &loop->flow.succeeded, &tested);
	return after_clause(loop, CLAUSE_STEP, &left);
}

static world_set round_of_words(struct loop *loop, const world_set *worlds,
                                const struct argument *words)
{
	world_set going_on = {0};

	if (!words->choices.count)
		return run_body_with(loop, worlds, *words);
	for (size_t i = 0; i < words->choices.count && !loop->prover->exhausted; i++) {
		/* Past the budget, one round with an unknown word stands for all the rest. */
		const bool is_last = loop->prover->tree.work > BUDGET_SEARCH;
		struct argument word =
			argument_from(is_last ? NULL : words->choices.items[i], words->span);
		word.traits = is_last ? 0 : words->traits & TRAIT_FOUND;
		const world_set left = run_body_with(loop, worlds, word);
		worlds_widen(loop->prover->arena, &going_on, &left);
		if (is_last)
			break;
	}
	return going_on;
}

/* Every world in which a round can start, after any number of rounds. */
static world_set go_round(struct loop *loop, const world_set *worlds, const struct argument *words)
{
	struct prover *prover = loop->prover;
	world_set starts = {0};

	worlds_widen(prover->arena, &starts, worlds);
	for (size_t pass = 1; !prover->exhausted; pass++) {
		const size_t knowledge = prover_knowledge(prover);
		const world_set left = words ? round_of_words(loop, &starts, words)
		                       : loop->command->kind == COMMAND_ARITHMETIC_FOR
		                               ? round_of_arithmetic(loop, &starts)
		                               : round_of_while(loop, &starts);
		if (!worlds_widen(prover->arena, &starts, &left) &&
		    knowledge == prover_knowledge(prover))
			break;
		if (pass == MAX_PASSES)
			prover_give_up(prover, loop->command->span, "passes over one loop",
			               MAX_PASSES);
	}
	return starts;
}

static void run_for(struct loop *loop, const struct world *world)
{
	struct prover *prover = loop->prover;
	struct expansion expansion = {.prover = prover, .world = world};
	argument_list words = {0};

	for (const struct word *word = loop->command->words; word; word = word->next)
		expand_word(&expansion, word, &words);
	if (!loop->command->has_in && !world->positional)
		VECTOR_PUSH(prover->arena, words, (struct argument){.many = true});
	for (size_t i = 1;
	     !loop->command->has_in && world->positional && i < world->positional->count; i++)
		VECTOR_PUSH(prover->arena, words, world->positional->items[i]);
	world_set present = worlds_of(prover->arena, expansion.world);
	if (!words.count)
		run_body_with(loop, &present, (struct argument){.traits = TRAITS_OF_PARTS});
	VECTOR_EACH(word, words)
		present = word->many ? go_round(loop, &present, word)
		                     : run_body_with(loop, &present, *word);
	worlds_add_all(prover->arena, &loop->flow.succeeded, &present);
}

struct flow run_loop(struct prover *prover, const struct command *command, const world_set *worlds)
{
	struct loop loop = {.prover = prover,
	                    .command = command,
	                    .frame = {.kind = FRAME_LOOP, .outer = prover->frame},
	                    .flow.output = stream_from("")};

	if (command->kind == COMMAND_SELECT)
		prover_unproven(prover, command->span, REASON_CONSTRUCT, "select asks a person");
	if (command->kind == COMMAND_FOR || command->kind == COMMAND_SELECT) {
		VECTOR_EACH(world, *worlds)
			run_for(&loop, *world);
	} else if (command->kind == COMMAND_ARITHMETIC_FOR) {
		split_header(&loop);
		const world_set entering = after_clause(&loop, CLAUSE_START, worlds);
		const world_set left = go_round(&loop, &entering, NULL);
		worlds_add_all(prover->arena, &loop.flow.succeeded, &left);
	} else {
		go_round(&loop, worlds, NULL);
	}
	return flow_of(&loop.flow.succeeded, loop.flow.output);
}
