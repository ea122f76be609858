/*
 * Signs of deleting, editing and secrets. The proof lists what described programs do; for the
 * others only their words can be read, and for text that the prover gave up on, only the text.
 */
#include "analyzer/catalogue/traits.h"
#include "analyzer/decision/home.h"
#include "analyzer/decision/secrets.h"
#include "policy/rules/secret_names.h"

static bool found(struct decision_reason *reason, struct decision_reason sign)
{
	*reason = sign;
	return true;
}

static bool find_in_text(struct evaluation *eval, word_test *test, const void *data,
                         struct argument *word)
{
	static const char separators[] = " \t\r\n;&|()<>{}`'\"\\=";
	const char *text = eval->request->command;

	for (size_t at = strspn(text, separators); text[at]; at += strspn(text + at, separators)) {
		const size_t length = strcspn(text + at, separators);
		*word = (struct argument){.text = arena_strndup(eval->arena, text + at, length),
		                          .span = {(uint32_t)at, (uint32_t)(at + length)}};
		if (test(eval, eval->cwd, word->text, data))
			return true;
		at += length;
	}
	return false;
}

static bool is_deleter(struct evaluation *eval, const char *cwd, const char *word, const void *data)
{
	(void)cwd;
	(void)data;
	/* find deletes with an option. */
	return word &&
	       (text_equal(word, "-delete") ||
	        traits_has(eval->request->catalogue, path_last_name(word), PROGRAM_DELETES));
}

/* Also `su -c 'rm x'` and `some-wrapper rm`, where the prover didn't follow. */
static bool has_deleting_word(struct evaluation *eval, const struct invocation *const *at,
                              struct argument *word)
{
	const struct invocation *command = *at;
	/* A folder that was too large to walk is still listed as deleted. */
	const unsigned listed =
		WALLED_REASONS | (invocation_is_named(command, "rm") ? REASON_BIT(LIMIT) : 0);
	const unsigned reasons = evaluation_reason_bits(eval, command) & ~listed;
	const bool launches = hidden_command_in(eval, at) == HIDES_A_COMMAND;
	const bool may_wrap = launches || reasons & REASON_BIT(PROGRAM);

	for (size_t i = 0; reasons && i < command->arguments.count && (i == 0 || may_wrap); i++) {
		*word = command->arguments.items[i];
		if (is_deleter(eval, NULL, word->text, NULL))
			return true;
		const piece_list pieces =
			launches || i == 0 ? hidden_commands_split(
						     eval->arena, invocation_word(command, i), true)
					   : (piece_list){0};
		VECTOR_EACH(piece, pieces) {
			VECTOR_EACH(part, *piece) {
				word->text = part->text;
				if (is_deleter(eval, NULL, part->text, NULL))
					return true;
			}
		}
	}
	return false;
}

bool heuristic_deletes(struct evaluation *eval, struct decision_reason *reason)
{
	VECTOR_EACH(effect, eval->proof->effects)
		if (effect->kind == EFFECT_DELETE)
			return found(reason,
			             reason_new(eval, "deletes", effect->span, "it deletes %s",
			                        evaluation_shown_path(eval, effect->path)));
	return heuristic_deletes_unlisted(eval, reason);
}

bool heuristic_deletes_unlisted(struct evaluation *eval, struct decision_reason *reason)
{
	struct argument word;

	VECTOR_EACH(each, eval->proof->invocations)
		if (has_deleting_word(eval, each, &word))
			return found(reason, reason_new(eval, "deletes", word.span,
			                                "%s deletes files", word.text));
	return !eval->proof->complete && find_in_text(eval, is_deleter, NULL, &word) &&
	       found(reason,
	             reason_new(eval, "deletes", word.span, "%s may delete files", word.text));
}

const char *heuristic_path_of_word(struct evaluation *eval, const char *cwd, const char *word)
{
	const char *value = strrchr(word, '=');

	word = value ? value + 1 : word;
	word += *word == '@';
	if (!*word || strchr(word, '\n'))
		return NULL;
	if (text_starts_with(word, "~/") || text_starts_with(word, "$HOME/"))
		word = path_join(eval->arena, eval->checker->roots.home, strchr(word, '/') + 1);
	return path_clean(eval->arena, cwd ? cwd : eval->cwd, word);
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

bool heuristic_find_word(struct evaluation *eval, word_test *test, const void *data,
                         struct argument *word)
{
	const unsigned undescribed = REASON_BIT(PROGRAM) | REASON_BIT(OPTION) |
	                             REASON_BIT(RUNS_CODE) | REASON_BIT(NETWORK) |
	                             REASON_BIT(CONTAINER) | REASON_BIT(POLICY);

	VECTOR_EACH(each, eval->proof->invocations) {
		if (!(evaluation_reason_bits(eval, *each) & undescribed))
			continue;
		VECTOR_EACH(argument, (*each)->arguments) {
			const string_list texts = texts_of(eval->arena, argument);
			VECTOR_EACH(text, texts) {
				*word = (struct argument){.text = *text, .span = argument->span};
				if (test(eval, (*each)->cwd, *text, data))
					return true;
			}
		}
	}
	return !eval->proof->complete && find_in_text(eval, test, data, word);
}

static bool is_secret_path(struct evaluation *eval, const char *cwd, const char *word,
                           const void *data)
{
	const char *path = heuristic_path_of_word(eval, cwd, word);

	(void)data;
	if (!path)
		return false;
	const struct access access =
		access_to_read(&eval->policy->sandbox.filesystem, &eval->checker->roots, path);
	if (access.outcome != ACCESS_SECRET)
		return access.outcome == ACCESS_DENIED || evaluation_is_closed_in_home(eval, path);
	return secret_test_of(access.builtin) == SECRET_BY_NAME || secrets_is_masked(eval, path);
}

bool heuristic_names_secret(struct evaluation *eval, struct decision_reason *reason)
{
	VECTOR_EACH(unproven, eval->proof->reasons)
		if (unproven->code == REASON_SECRET)
			return found(reason, reason_from_proof(unproven));
	return heuristic_find_secret_word(eval, reason);
}

bool heuristic_find_secret_word(struct evaluation *eval, struct decision_reason *reason)
{
	struct argument word;

	return heuristic_find_word(eval, is_secret_path, NULL, &word) &&
	       found(reason, reason_new(eval, "secret", word.span,
	                                "it names %s, which the sandbox keeps secret", word.text));
}

static bool is_scratch(const struct path_roots *roots, const char *path)
{
	if (!path || path_is_within(path, roots->workspace))
		return false;
	return path_is_within(path, roots->temp) || path_is_within(path, "/dev");
}

bool heuristic_edits(struct evaluation *eval, struct decision_reason *reason)
{
	VECTOR_EACH(effect, eval->proof->effects) {
		const bool empty =
			effect->by && traits_has(eval->request->catalogue, effect->by->name,
		                                 PROGRAM_CREATES_EMPTY);
		if (effect_changes(effect) && !empty &&
		    !is_scratch(&eval->checker->roots, effect->path))
			return found(reason,
			             reason_new(eval, "edits", effect->span, "it changes %s",
			                        evaluation_shown_path(eval, effect->path)));
	}
	return false;
}
