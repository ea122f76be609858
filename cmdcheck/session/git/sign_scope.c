#include "cmdcheck/session/git/sign_scope.h"

#include "analyzer/catalogue/tables.h"
#include "analyzer/decision/child.h"
#include "analyzer/decision/git/query.h"
#include "policy/rules/git_layout.h"

#include <strings.h>

enum { GIT_SECONDS = 5, IDENTITY_LIMIT = 1 << 16 };

static const struct subcommands {
	const char *names;
	enum sign_kind kind;
	bool signs_one;
} subcommands[] = {
	{"commit commit-tree merge", SIGN_COMMIT, true},
	{"rebase cherry-pick revert am pull", SIGN_COMMIT, false},
	{"tag", SIGN_TAG, true},
};

/* How each kind of object starts, and the line of its header that names who signs it. */
static const struct {
	const char *start, *signer;
} objects[] = {[SIGN_COMMIT] = {"tree ", "\ncommitter "}, [SIGN_TAG] = {"object ", "\ntagger "}};

/* What gives git another repository, and what may give it another committer. */
static const char *const places[] = {"GIT_DIR", "GIT_WORK_TREE", "--git-dir", "--work-tree", NULL};
static const char *const identities[] = {
	"GIT_COMMITTER_",  "GIT_CONFIG",   "EMAIL",      "HOME",
	"XDG_CONFIG_HOME", "user.name",    "user.email", "committer.",
	"include",         "--config-env", NULL};

static const struct subcommands *row_of(const struct invocation *command)
{
	for (size_t i = 0; i < COUNT_OF(subcommands); i++)
		if (words_contain(subcommands[i].names, git_subcommand(command)))
			return &subcommands[i];
	return NULL;
}

bool sign_scope_includes(const struct invocation *command)
{
	return row_of(command) != NULL;
}

static bool starts_with_one_of(const char *text, const char *const *starts)
{
	while (*starts && strncasecmp(text, *starts, strlen(*starts)) != 0)
		starts++;
	return *starts != NULL;
}

/* Whether one of its variables, or a word before the subcommand, has such a start. */
static bool names_one_of(const struct invocation *git, const char *const *starts)
{
	bool names = false;

	VECTOR_EACH(variable, git->assigned)
		names |= starts_with_one_of(*variable, starts);
	for (size_t i = 1; i < git_subcommand_index(git); i++)
		names |= starts_with_one_of(invocation_word(git, i), starts);
	return names;
}

/* The key in -SKEY, --gpg-sign=KEY, git tag's -u KEY, or -c user.signingKey=KEY; or NULL. */
static const char *key_at(const struct invocation *git, size_t at)
{
	const struct argument *argument = &git->arguments.items[at];
	const char *word = argument->text ? argument->text : argument->prefix;
	const char *before = invocation_word(git, at - 1);
	const char letter = row_of(git)->kind == SIGN_TAG ? 'u' : 'S';
	static const char *const starts[] = {
		"--gpg-sign=", "--local-user=", "user.signingkey=", NULL};

	word = word ? word : "";
	if (starts_with_one_of(word, starts))
		return strchr(word, '=') + 1;
	if (letter == 'u' && words_contain("-u -su -au --local-user", before))
		return word;
	const char *option = *word == '-' ? word + 1 + strspn(word + 1, "aefnqsv") : "";
	return *option == letter && (option[1] || !argument->text) ? option + 1 : NULL;
}

static void add_command(struct arena *arena, struct sign_scope *scope, const struct invocation *git)
{
	const struct subcommands *row = row_of(git);
	size_t *left = &scope->left[row->kind];
	const char *folder = git_query_folder(arena, git);
	const char *top = folder ? git_layout_around(arena, folder).top : NULL;

	*left = *left == SIZE_MAX || !row->signs_one || git->repeats ? SIZE_MAX : *left + 1;
	if (top)
		VECTOR_PUSH(arena, scope->repositories, top);
	scope->anywhere |= !top || names_one_of(git, places);
	scope->any_identity |=
		git->foreign || names_one_of(git, places) || names_one_of(git, identities);
	for (size_t i = 1; i < git->arguments.count; i++) {
		const char *key = key_at(git, i);
		if (key && git->arguments.items[i].text)
			VECTOR_PUSH(arena, scope->keys, key);
		scope->any_key |= key && !git->arguments.items[i].text;
	}
}

struct sign_scope sign_scope_of(struct arena *arena, const struct answer *answer)
{
	struct sign_scope scope = {0};

	VECTOR_EACH(each, answer->proof->invocations) {
		if (row_of(*each))
			add_command(arena, &scope, *each);
		/* The repository that it will sign in may not be there yet. */
		scope.anywhere |= words_contain("init clone worktree", git_subcommand(*each));
	}
	if (scope.left[SIGN_COMMIT] || scope.left[SIGN_TAG])
		return scope;
	return (struct sign_scope){{SIZE_MAX, SIZE_MAX}, .anywhere = true, .any_identity = true};
}

/*
 * The one "Name <address>" that signs it. NULL unless the text is an object of
 * that kind: a signature of anything else might serve as a login, or vouch for a file.
 */
static const char *signer_in(struct arena *arena, const char *text, enum sign_kind kind)
{
	const char *start = objects[kind].start, *signer = objects[kind].signer;
	const char *hash = text_starts_with(text, start) ? text + strlen(start) : "";
	const size_t digits = strspn(hash, "0123456789abcdef");
	const char *line = strstr(hash, signer), *end = strstr(hash, "\n\n");

	if ((digits != 40 && digits != 64) || hash[digits] != '\n' || !line || !end || line > end)
		return NULL;
	const char *second = strstr(line + 1, signer);
	const char *name = line + strlen(signer);
	const size_t length = strcspn(name, ">\n");
	return name[length] != '>' || (second && second < end)
	               ? NULL
	               : arena_strndup(arena, name, length + 1);
}

/* Whether git would commit under that name and address there. */
static bool is_the_user(struct arena *arena, const struct checker *checker, const char *top,
                        const char *signer)
{
	const char *words[] = {child_find_program(arena, checker, "git"), "-C", top ? top : "/",
	                       "var", "GIT_COMMITTER_IDENT"};
	struct buffer output = {.arena = arena};

	child_capture((struct child_request){.arguments = {words, COUNT_OF(words), COUNT_OF(words)},
	                                     .seconds = GIT_SECONDS,
	                                     .limit = IDENTITY_LIMIT},
	              &output);
	return text_starts_with(buffer_text(&output), signer);
}

const char *sign_scope_check(struct arena *arena, const struct checker *checker,
                             const struct sign_scope *scope, const struct sign_request *request,
                             enum sign_kind *kind, const char **signer)
{
	const char *top = git_layout_around(arena, path_clean(arena, "/", request->folder)).top;

	*kind = text_starts_with(request->text, objects[SIGN_TAG].start) ? SIGN_TAG : SIGN_COMMIT;
	*signer = signer_in(arena, request->text, *kind);
	if (!*signer)
		return "the sandbox signs only commits and tags";
	if (!scope->left[*kind])
		return "the command line makes no such object, or has had its signature. If git didn't ask for that one, a hook did";
	if (!scope->anywhere &&
	    !(top && text_is_one_of(top, scope->repositories.items, scope->repositories.count)))
		return "the sandbox signs only in the repository that the command line works in";
	if (!scope->any_identity && !is_the_user(arena, checker, top, *signer))
		return "the sandbox signs only for your own name and address, or for those that the command line sets";
	return NULL;
}
