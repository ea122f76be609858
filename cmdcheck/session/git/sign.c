#include "cmdcheck/session/git/sign.h"

#include "analyzer/catalogue/tables.h"
#include "analyzer/decision/child.h"
#include "base/file.h"
#include "cmdcheck/session/audit/audit.h"
#include "cmdcheck/session/git/sign_scope.h"
#include "cmdcheck/session/ticket.h"
#include "policy/rules/git_layout.h"
#include "policy/rules/places.h"

#include <unistd.h>

/* A person may have to type a passphrase, or touch a key. */
enum { GIT_SECONDS = 5, SIGN_SECONDS = 120, OUTPUT_LIMIT = 1 << 20 };

struct signing {
	struct arena *arena;
	const struct checker *checker;
	const struct sign_request *request;
	const char *key, *program, *key_command; /* as configured, or NULL */
	const char *signer;                      /* "Name <address>" in the text */
	const char *scratch;                     /* the start of the temporary files' paths */
};

struct signature sign_refusal(struct arena *arena, const char *why)
{
	return (struct signature){NULL, arena_printf(arena, "cmdcheck: %s\n", why)};
}

bool sign_is_replaceable(const struct checker *checker, const char *path)
{
	return path_is_within(path, checker->roots.workspace) ||
	       access_to_write(&checker->policy->sandbox.filesystem, &checker->roots, path)
	                       .outcome == ACCESS_GRANTED;
}

static bool capture(string_list words, unsigned seconds, struct buffer *output)
{
	return child_capture((struct child_request){.arguments = words,
	                                            .seconds = seconds,
	                                            .limit = OUTPUT_LIMIT},
	                     output) == 0;
}

static void take_setting(struct signing *signing, const char *name, const char *value, bool trusted)
{
	const char *programs =
		signing->request->is_ssh ? "gpg.ssh.program" : "gpg.program gpg.openpgp.program";

	if (text_equal(name, "user.signingkey"))
		signing->key = value;
	else if (trusted && words_contain(programs, name))
		signing->program = value;
	else if (trusted && text_equal(name, "gpg.ssh.defaultkeycommand"))
		signing->key_command = value;
}

/* A command can make a repository, so only the workspace's own may name a program. */
static void read_settings(struct signing *signing)
{
	struct arena *arena = signing->arena;
	const char *workspace = signing->checker->roots.workspace;
	const struct git_layout own =
		workspace ? git_layout_at(arena, workspace) : (struct git_layout){0};
	const struct git_layout asking =
		git_layout_around(arena, path_clean(arena, "/", signing->request->folder));
	const bool is_own = own.top && asking.top && text_equal(own.top, asking.top);
	const char *words[] = {child_find_program(arena, signing->checker, "git"),
	                       "-C",
	                       asking.top ? asking.top : "/",
	                       "config",
	                       "-z",
	                       "--show-scope",
	                       "--get-regexp",
	                       "^(gpg\\.|user\\.signingkey$)"};
	struct buffer output = {.arena = arena};

	capture((string_list){words, COUNT_OF(words), COUNT_OF(words)}, GIT_SECONDS, &output);
	const char *const end = buffer_text(&output) + output.length;
	for (const char *scope = output.bytes, *entry;
	     output.length && scope < end && (entry = scope + strlen(scope) + 1) < end;
	     scope = entry + strlen(entry) + 1) {
		const size_t length = strcspn(entry, "\n");
		if (entry[length])
			take_setting(signing, arena_strndup(arena, entry, length),
			             entry + length + 1,
			             is_own || !words_contain("local worktree", scope));
	}
}

static const char *expand_home(const struct signing *signing, const char *path)
{
	return text_starts_with(path, "~/")
	               ? path_join(signing->arena, signing->checker->roots.home, path + 2)
	               : path;
}

/* NULL unless it is installed where no sandboxed command can write. */
static const char *find_program(const struct signing *signing, const char *name)
{
	name = expand_home(signing, name);
	if (!strchr(name, '/'))
		return child_find_program(signing->arena, signing->checker, name);
	return *name == '/' &&
	                       !sign_is_replaceable(signing->checker,
	                                            path_clean(signing->arena, "/", name)) &&
	                       !sign_is_replaceable(signing->checker,
	                                            roots_resolve(signing->arena, name))
	               ? name
	               : NULL;
}

/* The first key that gpg.ssh.defaultKeyCommand prints; or NULL. */
static const char *default_key(const struct signing *signing)
{
	struct buffer output = {.arena = signing->arena};
	string_list words = words_split(signing->arena,
	                                signing->key_command ? signing->key_command : "", " \t");

	if (!words.count || !(words.items[0] = find_program(signing, words.items[0])) ||
	    !capture(words, SIGN_SECONDS, &output))
		return NULL;
	const char *text = buffer_text(&output);
	return arena_strndup(signing->arena, text, strcspn(text, "\n"));
}

static const char *without_key_mark(const char *key)
{
	return text_starts_with(key, "key::") ? key + strlen("key::") : key;
}

static bool is_same_key(const struct signing *signing, const char *key)
{
	return text_equal(
		without_key_mark(signing->request->key),
		without_key_mark(signing->request->is_ssh ? expand_home(signing, key) : key));
}

/* The user's key, or one that the command line names; NULL if git asks for any other. */
static const char *choose_key(const struct signing *signing, const struct sign_scope *scope)
{
	const char *asked = signing->request->key;

	if (text_equal(asked, "key::" SIGN_DEFAULT_KEY))
		return signing->key ? expand_home(signing, signing->key) : default_key(signing);
	VECTOR_EACH(key, scope->keys)
		if (is_same_key(signing, *key))
			return asked;
	if (scope->any_key || (signing->key && is_same_key(signing, signing->key)))
		return asked;
	/* If it sees no setting, git gives gpg the committer's name and address. */
	if (signing->request->is_ssh || !text_equal(asked, signing->signer))
		return NULL;
	return signing->key ? signing->key : asked;
}

static const char *scratch_path(const struct signing *signing, const char *ending)
{
	return arena_printf(signing->arena, "%s.%s", signing->scratch, ending);
}

static const char *take_scratch_file(const struct signing *signing, const char *ending)
{
	struct buffer text = {.arena = signing->arena};

	file_read(scratch_path(signing, ending), OUTPUT_LIMIT, &text);
	unlink(scratch_path(signing, ending));
	return buffer_text(&text);
}

/* Starts the program with the arguments that git would give it. */
static struct signature run_program(const struct signing *signing, const char *program,
                                    const char *key)
{
	struct arena *arena = signing->arena;
	const struct sign_request *request = signing->request;
	const char *text = scratch_path(signing, "text");
	struct buffer output = {.arena = arena};

	if (request->is_ssh && (text_starts_with(key, "key::") || text_starts_with(key, "ssh-"))) {
		key = without_key_mark(key);
		file_replace(scratch_path(signing, "key"), key, strlen(key), 0600);
		key = scratch_path(signing, "key");
	} else if (request->is_ssh) {
		key = path_clean(arena, path_clean(arena, "/", request->folder), key);
	}
	const char *script =
		request->is_ssh ? "cd / && exec \"$0\" -Y sign -n git -f \"$1\" \"$2\" 2>\"$3\""
				: "cd / && exec \"$0\" --status-fd=2 -bsau \"$1\" <\"$2\" 2>\"$3\"";
	const char *words[] = {
		"/bin/sh", "-c", script, program, key, text, scratch_path(signing, "log")};
	const bool signed_it = file_replace(text, request->text, request->length, 0600) == 0 &&
	                       capture((string_list){words, COUNT_OF(words), COUNT_OF(words)},
	                               SIGN_SECONDS, &output);
	const char *signature =
		request->is_ssh ? take_scratch_file(signing, "text.sig") : buffer_text(&output);
	unlink(text);
	unlink(scratch_path(signing, "key"));
	return (struct signature){signed_it ? signature : NULL, take_scratch_file(signing, "log")};
}

struct signature sign_object(struct arena *arena, const struct checker *checker,
                             struct sign_scope *scope, const struct sign_request *request)
{
	/* No command can read or write the store of tickets. */
	const char *store = path_join(arena, checker->roots.state, TICKET_STORE);
	const char *id = audit_new_id(arena);
	struct signing signing = {arena, checker, .request = request};
	enum sign_kind kind;
	const char *problem =
		sign_scope_check(arena, checker, scope, request, &kind, &signing.signer);

	if (problem)
		return sign_refusal(arena, problem);
	if (!id || file_make_folders(store, 0700) != 0)
		return sign_refusal(arena, "there is no folder for the text to sign");
	signing.scratch = arena_printf(arena, "%s/signing-%s", store, id);
	read_settings(&signing);
	const char *key = choose_key(&signing, scope);
	const char *program = find_program(&signing, signing.program   ? signing.program
	                                             : request->is_ssh ? "ssh-keygen"
	                                                               : "gpg");
	if (!key)
		return sign_refusal(arena, "git asks for a key that user.signingKey doesn't name");
	if (!program)
		return sign_refusal(
			arena, "the signing program is missing, or lies where commands can write");
	const struct signature signature = run_program(&signing, program, key);
	scope->left[kind] -= signature.text && scope->left[kind] != SIZE_MAX;
	return signature;
}
