/*
 * Signs of deleting, editing and secrets. The proof lists what described programs do; for the
 * others only their words can be read, and for text that the prover gave up on, only the text.
 */
#include "analyzer/decision/trial.h"

static const char *const deleters[] = {"rm",     "rmdir", "unlink", "shred",
                                       "rimraf", "trash", "-delete"};

static bool found(struct ground *ground, struct ground sign)
{
	*ground = sign;
	return true;
}

static bool any_word(struct trial *trial,
                     bool (*is_sign)(struct trial *, const char *cwd, const char *word),
                     struct argument *word)
{
	static const char separators[] = " \t\r\n;&|()<>{}`'\"\\=";
	const char *text =
		arena_strndup(trial->arena, trial->question->command, trial->question->length);

	for (size_t at = strspn(text, separators); text[at]; at += strspn(text + at, separators)) {
		const size_t length = strcspn(text + at, separators);
		*word = (struct argument){.text = arena_strndup(trial->arena, text + at, length),
		                          .span = {(uint32_t)at, (uint32_t)(at + length)}};
		if (is_sign(trial, trial->cwd, word->text))
			return true;
		at += length;
	}
	return false;
}

static bool is_deleter(struct trial *trial, const char *cwd, const char *word)
{
	(void)trial;
	(void)cwd;
	return TEXT_IN(path_last_name(word), deleters);
}

/* Also `sudo rm` and `some-wrapper rm`, where the prover didn't follow. */
static const struct argument *deleting_word(struct trial *trial, const struct invocation *command)
{
	const unsigned reasons = reasons_of(trial, command);
	const bool may_wrap =
		reasons && (is_launcher(command->name) || reasons & REASON_BIT(PROGRAM));

	for (size_t i = 0; reasons && i < command->arguments.count && (i == 0 || may_wrap); i++)
		if (is_deleter(trial, NULL, word_at(command, i)))
			return &command->arguments.items[i];
	return NULL;
}

bool shows_deleting(struct trial *trial, struct ground *ground)
{
	struct argument word;

	VECTOR_EACH(effect, trial->proof->effects)
		if (effect->kind == EFFECT_DELETE)
			return found(ground,
			             ground_new(trial, "deletes", effect->span, "it deletes %s",
			                        shown_path(trial, effect->path)));
	VECTOR_EACH(each, trial->proof->invocations) {
		const struct argument *deleter = deleting_word(trial, *each);
		if (deleter)
			return found(ground, ground_new(trial, "deletes", deleter->span,
			                                "%s deletes files", deleter->text));
	}
	return !trial->proof->complete && any_word(trial, is_deleter, &word) &&
	       found(ground,
	             ground_new(trial, "deletes", word.span, "%s may delete files", word.text));
}

static bool is_secret_path(struct trial *trial, const char *cwd, const char *word)
{
	const struct path_roots *roots = &trial->checker->roots;
	const char *value = strrchr(word, '=');

	word = value ? value + 1 : word;
	word += *word == '@';
	if (!*word || strchr(word, '\n'))
		return false;
	if (text_starts_with(word, "~/") || text_starts_with(word, "$HOME/"))
		word = path_join(trial->arena, roots->home, strchr(word, '/') + 1);
	const enum access_outcome outcome =
		access_to_read(&trial->policy->sandbox.filesystem, roots,
	                       path_clean(trial->arena, cwd ? cwd : trial->cwd, word))
			.outcome;
	return outcome == ACCESS_SECRET || outcome == ACCESS_DENIED;
}

static const char *secret_in(struct trial *trial, const char *cwd, const struct argument *argument)
{
	if (argument->text)
		return is_secret_path(trial, cwd, argument->text) ? argument->text : NULL;
	VECTOR_EACH(choice, argument->choices)
		if (is_secret_path(trial, cwd, *choice))
			return *choice;
	return NULL;
}

static struct ground secret_ground(struct trial *trial, struct span span, const char *name)
{
	return ground_new(trial, "secret", span, "it names %s, which the sandbox keeps secret",
	                  name);
}

bool names_secret(struct trial *trial, struct ground *ground)
{
	const unsigned undescribed = REASON_BIT(PROGRAM) | REASON_BIT(OPTION) |
	                             REASON_BIT(RUNS_CODE) | REASON_BIT(NETWORK) |
	                             REASON_BIT(CONTAINER) | REASON_BIT(POLICY);
	struct argument word;

	VECTOR_EACH(reason, trial->proof->reasons)
		if (reason->code == REASON_SECRET)
			return found(ground, ground_of_reason(reason));
	VECTOR_EACH(each, trial->proof->invocations) {
		if (!(reasons_of(trial, *each) & undescribed))
			continue;
		VECTOR_EACH(argument, (*each)->arguments) {
			const char *name = secret_in(trial, (*each)->cwd, argument);
			if (name)
				return found(ground, secret_ground(trial, argument->span, name));
		}
	}
	return !trial->proof->complete && any_word(trial, is_secret_path, &word) &&
	       found(ground, secret_ground(trial, word.span, word.text));
}

static bool is_scratch(const struct path_roots *roots, const char *path)
{
	if (!path || path_is_within(path, roots->workspace))
		return false;
	return path_is_within(path, roots->temp) || path_is_within(path, "/dev");
}

bool shows_editing(struct trial *trial, struct ground *ground)
{
	VECTOR_EACH(effect, trial->proof->effects) {
		const bool empty = is_named(effect->by, "mkdir") || is_named(effect->by, "touch") ||
		                   is_named(effect->by, "mktemp");
		if (effect_changes(effect) && !empty &&
		    !is_scratch(&trial->checker->roots, effect->path))
			return found(ground,
			             ground_new(trial, "edits", effect->span, "it changes %s",
			                        shown_path(trial, effect->path)));
	}
	return false;
}
