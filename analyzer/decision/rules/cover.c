/* Allow rules. They are read as narrowly as they can be: each covers its own command alone. */
#include "analyzer/catalogue/traits.h"
#include "analyzer/decision/evaluation.h"
#include "analyzer/decision/rules/pattern.h"
#include "analyzer/prover/variables.h"

enum { MOST_CHOICES = 4096, MOST_ASSIGNMENTS = 32 };

struct covering {
	struct evaluation *eval;
	struct coverage *coverage;
	symbols *patterns;
	const struct invocation *last; /* covered already */
};

/* Any other variable could make the same words start other code: PATH, NODE_OPTIONS, LD_PRELOAD. */
static bool is_harmless(const char *assignment)
{
	static const char *const names[] = {
		"CI",
		"CGO_ENABLED",
		"CLICOLOR",
		"COLUMNS",
		"DEBUG",
		"FORCE_COLOR",
		"GOARCH",
		"GOOS",
		"LANG",
		"LANGUAGE",
		"LC_ALL",
		"LINES",
		"NODE_ENV",
		"NO_COLOR",
		"PYTHONDONTWRITEBYTECODE",
		"PYTHONUNBUFFERED",
		"RUST_BACKTRACE",
		"RUST_LOG",
		"TERM",
		"TZ",
	};
	const size_t length = strcspn(assignment, "=");

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strlen(names[i]) == length && strncmp(assignment, names[i], length) == 0)
			return true;
	return false;
}

static bool is_confined(const struct covering *covering, const char *variable)
{
	return covering->coverage->sandboxed && variable &&
	       variable_is_harmless_in_sandbox(variable);
}

/* One way to spell a command for a rule. */
struct form {
	const struct invocation *command;
	const char *program;
	bool with_assignments;
	size_t fixed_words; /* that the rule must spell out */
};

/* The proof lists them by name; a rule may name them in any order. */
static void add_assignments(struct arena *arena, symbols *subject, const struct invocation *command,
                            const symbols *pattern)
{
	bool *taken = ARENA_ARRAY(arena, bool, command->assigned.count);

	for (size_t round = 0; round < command->assigned.count; round++) {
		size_t next = SIZE_MAX;
		for (size_t i = 0; i < command->assigned.count; i++)
			if (!taken[i] &&
			    (next == SIZE_MAX ||
			     pattern_has_word(pattern, round, command->assigned.items[i])))
				next = i;
		taken[next] = true;
		pattern_subject_add(arena, subject, command->assigned.items[next]);
	}
}

/* `glob` is read as `choice`, and any other word that isn't known stays so. */
static bool matches_as(struct arena *arena, const symbols *pattern, struct form form,
                       const struct argument *glob, const char *choice)
{
	const struct invocation *command = form.command;
	symbols subject = {0};

	if (form.with_assignments)
		add_assignments(arena, &subject, command, pattern);
	pattern_subject_add(arena, &subject, form.program);
	for (size_t i = 1; i < command->arguments.count; i++) {
		const struct argument *word = &command->arguments.items[i];
		pattern_subject_add(arena, &subject, word == glob ? choice : word->text);
	}
	/* A rule for the names in ./scripts is none for ./scripts/../anything. */
	if (pattern_has_star_in_folder(pattern) && pattern_holds_parent_folder(&subject) &&
	    !pattern_holds_parent_folder(pattern))
		return false;
	return pattern_matches(arena, pattern, &subject, READ_STRICTLY);
}

/* `rm *.o` covers a glob each of whose matches it covers. */
static bool matches(struct arena *arena, const symbols *pattern, struct form form)
{
	const struct argument *glob = NULL;

	VECTOR_EACH(word, form.command->arguments)
		if (!word->text && word->choices.count && word->choices.count <= MOST_CHOICES)
			glob = word;
	if (matches_as(arena, pattern, form, NULL, NULL))
		return true;
	if (!glob || pattern_fixed_words(pattern) == SIZE_MAX)
		return false;
	VECTOR_EACH(choice, glob->choices)
		if (!matches_as(arena, pattern, form, glob, *choice))
			return false;
	return true;
}

static const struct permission_rule *first_match(const struct covering *covering, struct form form)
{
	const permission_rules *rules = covering->coverage->rules;

	for (size_t i = 0; i < rules->count; i++) {
		const symbols *pattern = &covering->patterns[i];
		const bool everything = pattern->count == 1 && pattern->items[0] == SYMBOL_STAR;
		if (rules->items[i].tool == TOOL_BASH &&
		    (form.with_assignments || pattern_may_start_with(pattern, form.program)) &&
		    (everything || pattern_fixed_words(pattern) >= form.fixed_words) &&
		    matches(covering->eval->arena, pattern, form))
			return &rules->items[i];
	}
	return NULL;
}

/* PATH finds it where commands can write. Inside the walls, that is no harm. */
static bool is_shadowed(const struct covering *covering, const struct invocation *command)
{
	return command->foreign && !strchr(invocation_word(command, 0), '/') &&
	       !covering->coverage->sandboxed;
}

/* A rule for the command itself, which must spell out its first `fixed_words` words. */
static const struct permission_rule *own_rule(const struct covering *covering,
                                              const struct invocation *command, size_t fixed_words)
{
	const char *program = invocation_word(command, 0);
	const struct permission_rule *rule = NULL;
	bool harmless = true;

	if (!*program || is_shadowed(covering, command))
		return NULL;
	VECTOR_EACH(assignment, command->assigned)
		harmless &= is_harmless(*assignment) ||
		            is_confined(covering, arena_strndup(covering->eval->arena, *assignment,
		                                                strcspn(*assignment, "=")));
	if (harmless)
		rule = first_match(covering, (struct form){command, program, false, fixed_words});
	if (!rule && harmless && *program == '/' && !command->foreign)
		rule = first_match(covering,
		                   (struct form){command, command->name, false, fixed_words});
	if (!rule && command->assigned.count && command->assigned.count <= MOST_ASSIGNMENTS) {
		const size_t more = command->assigned.count + !fixed_words;
		rule = first_match(
			covering,
			(struct form){command, program, true,
		                      fixed_words == SIZE_MAX ? SIZE_MAX : fixed_words + more});
	}
	return rule;
}

bool rules_pass_through(struct evaluation *eval, const struct invocation *wrapper)
{
	return !traits_has(eval->request->catalogue, wrapper->name,
	                   PROGRAM_LAUNCHER | PROGRAM_RUNS_PER_FILE) &&
	       evaluation_reason_bits(eval, wrapper) & REASON_BIT(RUNS_CODE);
}

/* `uv run *` means whatever uv starts; `timeout *` and `find *` don't, unless they name it. */
static const struct permission_rule *rule_for(const struct covering *covering,
                                              const struct invocation *command)
{
	/* What su or parallel starts isn't followed, so their name alone is no rule for it. */
	const bool hides =
		traits_has(covering->eval->request->catalogue, command->name, PROGRAM_LAUNCHER) &&
		evaluation_reason_bits(covering->eval, command) & REASON_BIT(PROGRAM);
	const struct permission_rule *rule = own_rule(covering, command, hides ? 2 : 0);
	const struct invocation *wrapper = command->wrapper;

	if (rule || !wrapper)
		return rule;
	if (rules_pass_through(covering->eval, wrapper))
		return rule_for(covering, wrapper);
	if (is_shadowed(covering, command))
		return NULL;
	for (size_t i = 1; i < wrapper->arguments.count; i++)
		if (wrapper->arguments.items[i].span.start ==
		            command->arguments.items[0].span.start &&
		    text_equal(invocation_word(wrapper, i), invocation_word(command, 0)))
			return own_rule(covering, wrapper, i + 1);
	return own_rule(covering, wrapper, SIZE_MAX);
}

static void use(struct covering *covering, const struct permission_rule *rule, struct span span)
{
	struct coverage *coverage = covering->coverage;

	if (coverage->used.count == 0)
		coverage->span = span;
	VECTOR_PUSH(covering->eval->arena, coverage->used, rule);
}

static bool cover_command(struct covering *covering, const struct invocation *command)
{
	if (!command)
		return false;
	if (command == covering->last)
		return true;
	const struct permission_rule *rule = rule_for(covering, command);
	if (rule) {
		use(covering, rule, command->span);
		covering->last = command;
	}
	return rule != NULL;
}

/* A redirection has no command's rule to lean on, but an Edit() rule for its file will do. */
static bool cover_effect(struct covering *covering, const struct effect *effect)
{
	if (cover_command(covering, effect->by))
		return true;
	if (!effect->path || !effect_changes(effect) || effect->kind == EFFECT_DELETE)
		return false;
	VECTOR_EACH(rule, *covering->coverage->rules) {
		if (rule->tool == TOOL_EDIT &&
		    path_pattern_depth(rule->path, &covering->eval->checker->roots, effect->path,
		                       CASE_EXACT) >= 0) {
			use(covering, rule, effect->span);
			return true;
		}
	}
	return false;
}

/* A rule without a star may also spell out a whole line, byte for byte. */
static bool cover_verbatim(struct covering *covering)
{
	const struct question *question = covering->eval->question;

	VECTOR_EACH(rule, *covering->coverage->rules) {
		if (rule->tool == TOOL_BASH && strlen(rule->command) == question->length &&
		    memcmp(rule->command, question->command, question->length) == 0 &&
		    !strchr(rule->command, '*')) {
			use(covering, rule, evaluation_whole_span(covering->eval));
			return true;
		}
	}
	return false;
}

bool rules_program_is_shadowed(struct evaluation *eval)
{
	VECTOR_EACH(each, eval->proof->invocations)
		if ((*each)->foreign && !strchr(invocation_word(*each, 0), '/') &&
		    evaluation_reason_bits(eval, *each) & REASON_BIT(RUNS_CODE))
			return true;
	return false;
}

bool rules_commands_are_known(const struct evaluation *eval)
{
	VECTOR_EACH(each, eval->proof->invocations)
		if (!(*each)->name)
			return false;
	return eval->proof->complete;
}

bool rules_cover(struct evaluation *eval, struct coverage *coverage)
{
	const struct proof *proof = eval->proof;
	const permission_rules *rules = coverage->rules;
	struct covering covering = {eval, coverage, NULL, NULL};

	if (rules->count == 0 || !rules_commands_are_known(eval) ||
	    (eval->policy->proofs.simple_syntax && !proof->simple))
		return false;
	if ((coverage->sandboxed || !rules_program_is_shadowed(eval)) && cover_verbatim(&covering))
		return true;
	covering.patterns = ARENA_ARRAY(eval->arena, symbols, rules->count);
	for (size_t i = 0; i < rules->count; i++)
		if (rules->items[i].tool == TOOL_BASH)
			covering.patterns[i] = pattern_read(eval->arena, rules->items[i].command);

	VECTOR_EACH(reason, proof->reasons)
		if (!(coverage->sandboxed && 1U << reason->code & WALLED_REASONS) &&
		    !(reason->code == REASON_VARIABLE &&
		      is_confined(&covering, reason->variable)) &&
		    !cover_command(&covering, reason->by))
			return false;
	VECTOR_EACH(effect, proof->effects)
		if (!effect_is_approved(effect, coverage->level) &&
		    !cover_effect(&covering, effect))
			return false;
	for (size_t i = 0; coverage->level == APPROVE_NONE && i < proof->invocations.count; i++)
		if (!cover_command(&covering, proof->invocations.items[i]))
			return false;
	return coverage->used.count > 0;
}
