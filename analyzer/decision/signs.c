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

static bool find_in_text(struct trial *trial, word_test *test, const void *data,
                         struct argument *word)
{
	static const char separators[] = " \t\r\n;&|()<>{}`'\"\\=";
	const char *text = trial->request->command;

	for (size_t at = strspn(text, separators); text[at]; at += strspn(text + at, separators)) {
		const size_t length = strcspn(text + at, separators);
		*word = (struct argument){.text = arena_strndup(trial->arena, text + at, length),
		                          .span = {(uint32_t)at, (uint32_t)(at + length)}};
		if (test(trial, trial->cwd, word->text, data))
			return true;
		at += length;
	}
	return false;
}

static bool is_deleter(struct trial *trial, const char *cwd, const char *word, const void *data)
{
	(void)trial;
	(void)cwd;
	(void)data;
	return word && TEXT_IN(path_last_name(word), deleters);
}

/* Also `su -c 'rm x'` and `some-wrapper rm`, where the prover didn't follow. */
static bool has_deleting_word(struct trial *trial, const struct invocation *const *at,
                              struct argument *word)
{
	const struct invocation *command = *at;
	const unsigned reasons = reasons_of(trial, command);
	const bool launches = hiding_of(trial, at) == HIDES_A_COMMAND;
	const bool may_wrap = launches || reasons & REASON_BIT(PROGRAM);

	for (size_t i = 0; reasons && i < command->arguments.count && (i == 0 || may_wrap); i++) {
		*word = command->arguments.items[i];
		if (is_deleter(trial, NULL, word->text, NULL))
			return true;
		const piece_list pieces =
			launches || i == 0 ? pieces_of(trial->arena, word_at(command, i), true)
					   : (piece_list){0};
		VECTOR_EACH(piece, pieces) {
			VECTOR_EACH(part, *piece) {
				word->text = part->text;
				if (is_deleter(trial, NULL, part->text, NULL))
					return true;
			}
		}
	}
	return false;
}

bool shows_deleting(struct trial *trial, struct ground *ground)
{
	struct argument word;

	VECTOR_EACH(effect, trial->proof->effects)
		if (effect->kind == EFFECT_DELETE)
			return found(ground,
			             ground_new(trial, "deletes", effect->span, "it deletes %s",
			                        shown_path(trial, effect->path)));
	VECTOR_EACH(each, trial->proof->invocations)
		if (has_deleting_word(trial, each, &word))
			return found(ground, ground_new(trial, "deletes", word.span,
			                                "%s deletes files", word.text));
	return !trial->proof->complete && find_in_text(trial, is_deleter, NULL, &word) &&
	       found(ground,
	             ground_new(trial, "deletes", word.span, "%s may delete files", word.text));
}

const char *path_named_by(struct trial *trial, const char *cwd, const char *word)
{
	const char *value = strrchr(word, '=');

	word = value ? value + 1 : word;
	word += *word == '@';
	if (!*word || strchr(word, '\n'))
		return NULL;
	if (text_starts_with(word, "~/") || text_starts_with(word, "$HOME/"))
		word = path_join(trial->arena, trial->checker->roots.home, strchr(word, '/') + 1);
	return path_clean(trial->arena, cwd ? cwd : trial->cwd, word);
}

/* The word itself, a glob's matches, and short strings in a script such as "open('.env')". */
static string_list texts_of(struct arena *arena, const struct argument *argument)
{
	string_list texts = {0};

	if (!argument->text)
		return argument->choices;
	VECTOR_PUSH(arena, texts, argument->text);
	for (const char *at = argument->text; (at = strpbrk(at, "'\""));) {
		const char quote = *at++;
		const size_t length = strcspn(at, "'\" \t\n");
		if (at[length] != quote)
			continue;
		if (memchr(at, '.', length) || memchr(at, '/', length))
			VECTOR_PUSH(arena, texts, arena_strndup(arena, at, length));
		at += length + 1;
	}
	return texts;
}

bool find_undescribed_word(struct trial *trial, word_test *test, const void *data,
                           struct argument *word)
{
	const unsigned undescribed = REASON_BIT(PROGRAM) | REASON_BIT(OPTION) |
	                             REASON_BIT(RUNS_CODE) | REASON_BIT(NETWORK) |
	                             REASON_BIT(CONTAINER) | REASON_BIT(POLICY);

	VECTOR_EACH(each, trial->proof->invocations) {
		if (!(reasons_of(trial, *each) & undescribed))
			continue;
		VECTOR_EACH(argument, (*each)->arguments) {
			const string_list texts = texts_of(trial->arena, argument);
			VECTOR_EACH(text, texts) {
				*word = (struct argument){.text = *text, .span = argument->span};
				if (test(trial, (*each)->cwd, *text, data))
					return true;
			}
		}
	}
	return !trial->proof->complete && find_in_text(trial, test, data, word);
}

static bool is_secret_path(struct trial *trial, const char *cwd, const char *word, const void *data)
{
	const char *path = path_named_by(trial, cwd, word);

	(void)data;
	if (!path)
		return false;
	const enum access_outcome outcome =
		access_to_read(&trial->policy->sandbox.filesystem, &trial->checker->roots, path)
			.outcome;
	return outcome == ACCESS_SECRET || outcome == ACCESS_DENIED;
}

bool names_secret(struct trial *trial, struct ground *ground)
{
	struct argument word;

	VECTOR_EACH(reason, trial->proof->reasons)
		if (reason->code == REASON_SECRET)
			return found(ground, ground_of_reason(reason));
	return find_undescribed_word(trial, is_secret_path, NULL, &word) &&
	       found(ground, ground_new(trial, "secret", word.span,
	                                "it names %s, which the sandbox keeps secret", word.text));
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
