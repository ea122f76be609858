/* The allow rules that an answer suggests. A prefix is never as wide as a shell or an interpreter.
 */
#include "analyzer/catalogue/traits.h"
#include "analyzer/decision/evaluation.h"

#include <ctype.h>

enum { LONGEST_SUGGESTION = 1024, DEEPEST_PREFIX = 8 };

/* In any program, such a word is taken to be followed by what runs: `pipx run black`. */
static const char *const running_verbs[] = {"run",  "exec",    "x",        "dlx",
                                            "tool", "compose", "container"};

enum { WITHOUT_PREFIX = PROGRAM_NO_PREFIX | PROGRAM_LAUNCHER | PROGRAM_RUNS_PER_FILE };

static bool is_subcommand(const struct catalogue *catalogue, const char *word)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_:";

	return isalpha((unsigned char)*word) && !word[strspn(word, letters)] &&
	       !traits_has(catalogue, word, WITHOUT_PREFIX);
}

/* How many words the prefix keeps, if the program is the word at `at`; 0 if none is safe. */
static size_t prefix_length(const struct catalogue *catalogue, const struct invocation *command,
                            size_t at)
{
	const char *name = at ? invocation_word(command, at) : command->name;
	const char *second = invocation_word(command, at + 1),
		   *third = invocation_word(command, at + 2);

	if (traits_has(catalogue, name, PROGRAM_RUNS_MODULES) && text_equal(second, "-m"))
		return traits_has(catalogue, third, PROGRAM_MODULE) ? at + 3 : 0;
	if (at > DEEPEST_PREFIX || traits_has(catalogue, name, WITHOUT_PREFIX))
		return 0;
	if (traits_has(catalogue, name, PROGRAM_SINGLE_PURPOSE))
		return at + 1;
	if (!is_subcommand(catalogue, second) ||
	    traits_subcommand_has(catalogue, name, second, PROGRAM_NO_PREFIX))
		return 0;
	/* `npx npm *` would be as wide as `npm *`, so the inner program has its own prefix. */
	if (traits_has_subcommands(catalogue, second))
		return prefix_length(catalogue, command, at + 1);
	if (!TEXT_IN(second, running_verbs) &&
	    !traits_has(catalogue, name, PROGRAM_COMMAND_GROUPS) &&
	    !traits_subcommand_has(catalogue, name, second, PROGRAM_RUNNER))
		return at + 2;
	if (!is_subcommand(catalogue, third) || TEXT_IN(third, running_verbs))
		return 0;
	return traits_has_subcommands(catalogue, third) ? prefix_length(catalogue, command, at + 2)
	                                                : at + 3;
}

static const struct invocation *ruled_by(struct evaluation *eval, const struct invocation *command)
{
	while (command && command->wrapper && rules_pass_through(eval, command->wrapper))
		command = command->wrapper;
	return command;
}

/* The one command that stands in the way; for a proven line, its only command. */
static const struct invocation *culprit(struct evaluation *eval, enum approval level,
                                        bool sandboxed)
{
	const struct proof *proof = eval->proof;
	const struct invocation *found = NULL;

	VECTOR_EACH(reason, proof->reasons) {
		if (reason->code == REASON_AFTER_CODE && sandboxed)
			continue;
		if (!reason->by || (found && found != ruled_by(eval, reason->by)))
			return NULL;
		found = ruled_by(eval, reason->by);
	}
	VECTOR_EACH(effect, proof->effects) {
		if (effect_is_approved(effect, level))
			continue;
		if (!effect->by || (found && found != ruled_by(eval, effect->by)))
			return NULL;
		found = ruled_by(eval, effect->by);
	}
	return found || proof->invocations.count != 1 ? found : proof->invocations.items[0];
}

static const char *exact_rule(struct evaluation *eval)
{
	const struct question *question = eval->question;
	struct buffer rule = {.arena = eval->arena};

	/* In a rule a star would be a wildcard, and the blanks at its ends would be dropped. */
	if (question->length == 0 || question->length > LONGEST_SUGGESTION ||
	    memchr(question->command, '*', question->length) ||
	    memchr(question->command, '\n', question->length) ||
	    isspace((unsigned char)question->command[0]) ||
	    isspace((unsigned char)question->command[question->length - 1]))
		return NULL;
	buffer_add_text(&rule, "Bash(");
	buffer_add(&rule, question->command, question->length);
	buffer_add_char(&rule, ')');
	return buffer_text(&rule);
}

void suggest_rules(struct evaluation *eval, enum approval level, struct answer *answer)
{
	if (!rules_commands_are_known(eval) ||
	    (eval->policy->proofs.simple_syntax && !eval->proof->simple))
		return;
	answer->exact_rule = exact_rule(eval);

	const struct invocation *command =
		culprit(eval, level, answer->profile.filesystem != PROFILE_NONE);
	const size_t length = command && !command->assigned.count
	                              ? prefix_length(eval->request->catalogue, command, 0)
	                              : 0;
	struct buffer rule = {.arena = eval->arena};
	if (length == 0 || needs_of(eval)->path || needs_of(eval)->secret ||
	    !saved_prefix_may_log_in(eval) ||
	    (answer->profile.filesystem == PROFILE_NONE && !saved_prefix_may_leave(eval)))
		return;
	buffer_add_text(&rule, "Bash(");
	for (size_t i = 0; i < length; i++) {
		buffer_add_text(&rule, text_shell_quoted(eval->arena, invocation_word(command, i)));
		buffer_add_char(&rule, ' ');
	}
	buffer_add_text(&rule, "*)");
	answer->prefix_rule = buffer_text(&rule);
}
