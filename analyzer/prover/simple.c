/* A simple command: its words, its assignments and its redirections. */
#include "analyzer/prover/run.h"
#include "analyzer/prover/variables.h"

static const char *const declaring[] = {"export", "local", "declare", "typeset", "readonly"};

static bool declares(const struct word *first)
{
	const struct part *part = first ? first->parts : NULL;

	return part && !part->next && part->kind == PART_TEXT && part->quoting == QUOTE_NONE &&
	       TEXT_IN(part->text, declaring);
}

/* One value that stands for any of them. */
static struct argument any_element(struct arena *arena, const argument_list *elements,
                                   struct span span)
{
	struct argument any = {.traits = TRAITS_OF_PARTS | TRAIT_INTEGER, .span = span};
	bool known = true;

	VECTOR_EACH(element, *elements) {
		const struct argument kept = value_as_text(element);
		const string_list texts = value_texts(arena, &kept);
		any.traits &= value_traits(&kept);
		known &= texts.count > 0;
		VECTOR_EACH(text, texts)
			VECTOR_PUSH(arena, any.choices, *text);
	}
	return known && any.choices.count ? (struct argument){.choices = any.choices, .span = span}
	                                  : (struct argument){.traits = any.traits, .span = span};
}

static struct binding array_binding(struct expansion *expansion,
                                    const struct assignment *assignment, const struct word *words)
{
	struct arena *arena = expansion->prover->arena;
	argument_list elements = {0};

	for (const struct word *word = words; word; word = word->next)
		expand_word(expansion, word, &elements);
	if (assignment->subscript) {
		expansion->unordered = true;
		expand_arithmetic(expansion, assignment->subscript);
		const struct world *before = expansion->world;
		expand_pieces(expansion, assignment->value);
		expand_check_subscript(expansion, before, assignment->span);
		/* The subscript may be out of range. */
		run_may_abort(expansion->prover, expansion->world);
		VECTOR_PUSH(arena, elements, (struct argument){0});
	}
	const struct binding *before = world_variable(expansion->world, assignment->name);
	if (assignment->append)
		VECTOR_PUSH(arena, elements,
		            before && before->is_array ? before->value : (struct argument){0});
	return (struct binding){.name = assignment->name,
	                        .is_array = true,
	                        .value = any_element(arena, &elements, assignment->span)};
}

static struct binding binding_of(struct expansion *expansion, const struct assignment *assignment)
{
	struct prover *prover = expansion->prover;
	const struct part *first = assignment->value->parts;
	const bool is_list = first && first->kind == PART_ARRAY && !assignment->subscript;

	if (is_list || assignment->subscript)
		return array_binding(expansion, assignment, is_list ? first->word : NULL);
	const piece_list given = expand_pieces(expansion, assignment->value);
	piece_list pieces = {0};
	if (assignment->append) {
		const struct binding *before = world_variable(expansion->world, assignment->name);
		VECTOR_PUSH(prover->arena, pieces,
		            (struct piece){.value = before && !before->is_array
		                                            ? before->value
		                                            : (struct argument){0}});
	}
	VECTOR_EACH(piece, given)
		VECTOR_PUSH(prover->arena, pieces, *piece);
	return (struct binding){.name = assignment->name,
	                        .value = expand_joined_value(prover, &pieces, assignment->span)};
}

static const struct world *assign_all(struct prover *prover, const struct world *world,
                                      const struct assignment *first, bool lasting)
{
	for (const struct assignment *assignment = first; assignment && !prover->exhausted;
	     assignment = assignment->next) {
		struct expansion expansion = {.prover = prover, .world = world};
		const struct binding binding = binding_of(&expansion, assignment);
		if (lasting) {
			world = variable_bind(prover, expansion.world, binding, assignment->span);
			continue;
		}
		/* Shells differ on whether it sees the one before, and on what is left of its own
		 * work. */
		const struct part *part = assignment->value->parts;
		while (part && part->kind == PART_TEXT)
			part = part->next;
		if (binding.is_array || expansion.world != world || (part && assignment != first))
			prover_unproven(prover, assignment->span, REASON_VARIABLE,
			                "shells differ on such an assignment before a command");
		world = variable_lend(prover, world, binding.name, &binding.value);
	}
	return world;
}

/* What was lent is gone after the command; where it may not be, start.c refuses to lend. */
static world_set take_back(struct prover *prover, const world_set *worlds,
                           const struct world *before, const struct assignment *first)
{
	world_set after = {0};

	VECTOR_EACH(each, *worlds) {
		const struct world *world = *each;
		for (const struct assignment *assignment = first; assignment;
		     assignment = assignment->next) {
			const struct binding *hidden = world_variable(before, assignment->name);
			const struct binding *lent = world_variable(world, assignment->name);
			if (!hidden || !lent) {
				world = world_unbind(prover->arena, world, assignment->name);
				continue;
			}
			struct binding either = *hidden;
			either.value = value_join(prover->arena, &hidden->value, &lent->value);
			world = world_bind(prover->arena, world, either);
		}
		worlds_add(prover->arena, &after, world);
	}
	return after;
}

static argument_list expand_words(struct expansion *expansion, const struct word *first)
{
	struct prover *prover = expansion->prover;
	struct input *input = prover->input, unknown = {0};
	const bool is_declaration = declares(first);
	argument_list arguments = {0};

	/* zsh expands a stage's words before it connects the pipe, so they may read any input. */
	if (prover->shell == SHELL_ZSH)
		prover->input = &unknown;
	for (const struct word *word = first; word && !prover->exhausted; word = word->next)
		(is_declaration ? expand_declaration : expand_word)(expansion, word, &arguments);
	prover->input = input;
	if (unknown.was_lost)
		input_lose(input);
	return arguments;
}

/* zsh opens the redirections of `local x=…` before it expands the values. */
static void check_redirected_declaration(struct prover *prover, const struct command *command)
{
	if (prover->shell != SHELL_ZSH || !declares(command->words))
		return;
	for (const struct word *word = command->words; word; word = word->next)
		for (const struct part *part = word->parts; part; part = part->next)
			if (part->kind != PART_TEXT)
				prover_unproven(
					prover, word->span, REASON_CONSTRUCT,
					"zsh expands this after the command's redirections");
}

struct flow run_simple(struct prover *prover, const struct command *command,
                       const struct world *world)
{
	struct expansion expansion = {.prover = prover, .world = world};
	const argument_list arguments = expand_words(&expansion, command->words);
	struct redirection redirection;

	const struct world *before = expansion.world;
	const struct world *assigned =
		assign_all(prover, before, command->assignments, !arguments.count);
	world_set around = worlds_of(prover->arena, before);
	if (command->redirects) {
		check_redirected_declaration(prover, command);
		/* Shells differ on whether assignments or redirections come first. */
		worlds_add(prover->arena, &around, assigned);
		redirection_open(prover, &redirection, command->redirects, &around);
		assigned = world_join(
			prover->arena, assigned,
			assign_all(prover, before, command->assignments, !arguments.count));
	}
	const world_set left = worlds_of(prover->arena, assigned);
	const bool outer_lending = prover->lending;
	prover->lending = command->assignments != NULL;
	struct flow flow = arguments.count ? run_arguments(prover, assigned, arguments,
	                                                   command->span, REACH_FUNCTIONS)
	                                   : flow_of(&left, stream_from(""));
	prover->lending = outer_lending;
	if (arguments.count && command->assignments) {
		flow.succeeded = take_back(prover, &flow.succeeded, before, command->assignments);
		flow.failed = take_back(prover, &flow.failed, before, command->assignments);
	}
	if (command->redirects) {
		redirection_close(prover, &redirection, &flow);
		worlds_add(prover->arena, &flow.failed, before);
		/* $(<file) prints the file. */
		flow.output = arguments.count ? flow.output : (struct stream){0};
		if (!arguments.count)
			input_lose(prover->input);
	}
	return flow;
}
