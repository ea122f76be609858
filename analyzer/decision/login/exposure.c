/* Every process of a command shares its grants. This finds the code that shouldn't have a login. */
#include "analyzer/decision/login/parts.h"

#include "analyzer/catalogue/tables.h"
#include "analyzer/decision/installs/managers.h"
#include "analyzer/decision/secrets.h"
#include "base/sha256.h"
#include "policy/rules/layer_files.h"

enum { SHOWN_LENGTH = 60 };

/* After these, the description still says all that the program does. */
static const unsigned described_reasons =
	REASON_BIT(GIT_COMMITS) | REASON_BIT(AFTER_CODE) | REASON_BIT(PROTECTED) | MASKED_REASONS;

struct exposure {
	struct evaluation *eval;
	struct logins *logins;
	const char *code;
	struct span span;
};

bool login_is_used_by(const struct logins *logins, const struct invocation *command)
{
	VECTOR_EACH(use, logins->uses)
		if (use->by == command)
			return true;
	return false;
}

static void expose(struct exposure *exposure, struct span span, const char *code)
{
	struct arena *arena = exposure->eval->arena;
	string_list *sharers = &exposure->logins->guard.sharers;
	const char *hash =
		arena_printf(arena, "%.32s", digest_hex(arena, sha256(code, strlen(code))));

	if (!text_is_one_of(hash, sharers->items, sharers->count))
		VECTOR_PUSH(arena, *sharers, hash);
	exposure->logins->described = false;
	if (!exposure->code) {
		exposure->code = code;
		exposure->span = span;
	}
}

static const char *quoted(const struct evaluation *eval, struct span span)
{
	const size_t length = span.end - span.start;

	return arena_printf(
		eval->arena, "`%.*s%s`", (int)(length < SHOWN_LENGTH ? length : SHOWN_LENGTH),
		eval->request->command + span.start, length > SHOWN_LENGTH ? "..." : "");
}

static void share(struct exposure *exposure, const struct invocation *by, struct span span)
{
	exposure->logins->shared = true;
	expose(exposure, span, quoted(exposure->eval, by ? by->span : span));
}

static void check_reason(struct exposure *exposure, const struct reason *reason)
{
	struct evaluation *eval = exposure->eval;
	const unsigned bit = 1U << reason->code;

	if (bit & described_reasons)
		return;
	if (!reason->by) {
		exposure->logins->shared = true;
		expose(exposure, reason->span,
		       arena_printf(eval->arena, "a part of the line that isn't proven (%s)",
		                    reason->message));
	} else if (!login_is_used_by(exposure->logins, reason->by) || reason->by->foreign) {
		share(exposure, reason->by, reason->span);
	} else if (install_fetches_packages(eval, reason->by)) {
		if (!install_of(eval)->plain || !invocation_is_named(reason->by, "npm"))
			expose(exposure, reason->span, "the scripts that the install starts");
	} else if (bit & (REASON_BIT(RUNS_CODE) | REASON_BIT(GIT_CONFIG) | REASON_BIT(VARIABLE))) {
		expose(exposure, reason->span,
		       arena_printf(eval->arena, "other code (%s)", reason->message));
	} else if (!(bit & (REASON_BIT(NETWORK) | REASON_BIT(CONTAINER)))) {
		exposure->logins->described = false;
	}
}

bool login_has_readable_grant(const struct logins *logins)
{
	VECTOR_EACH(use, logins->uses)
		VECTOR_EACH(grant, use->grants)
			if (grant->kind != GRANT_SOCKET && grant->kind != GRANT_PORT)
				return true;
	return false;
}

/*
 * A process that an earlier command left running could replace a file with a link to the login,
 * after the proof has looked at it. git is exempt unless it prints or stores those files.
 */
static bool may_read_login(const struct exposure *exposure, const struct effect *effect)
{
	const struct evaluation *eval = exposure->eval;
	const struct path_roots *roots = &eval->checker->roots;

	if (effect->kind != EFFECT_READ || (login_is_used_by(exposure->logins, effect->by) &&
	                                    effect->by->remote.form != REMOTE_READS))
		return false;
	if (!effect->path)
		return true;
	if (invocation_is_named(effect->by, "git") && effect->recursive &&
	    effect->access.outcome == ACCESS_GRANTED && !effect->by->shows_tracked &&
	    !git_compares_plain_paths(effect->by) &&
	    (effect->by->remote.form ||
	     !(evaluation_reason_bits(exposure->eval, effect->by) & REASON_BIT(GIT_COMMITS))))
		return false;
	return effect->recursive || effect->access.outcome != ACCESS_GRANTED ||
	       path_is_within(effect->path, roots->temp) ||
	       access_to_write(&eval->policy->sandbox.filesystem, roots, effect->path).outcome ==
	               ACCESS_GRANTED;
}

/* The project's .gitattributes choose among the user's filters and merge drivers. */
static const char *users_driver(const struct login_repository *repository)
{
	VECTOR_EACH(setting, repository->user.settings)
		if (setting->value && words_contain("filter merge", setting->section) &&
		    words_contain("clean smudge process driver", setting->key) &&
		    !text_starts_with(setting->value, "git-lfs ") &&
		    !text_equal(setting->value, "true"))
			return setting->value;
	return NULL;
}

/* git starts a command in the work tree, so a relative path leads to the project's code. */
static bool names_project_file(const struct evaluation *eval, const char *top, const char *command)
{
	const string_list words = words_split(eval->arena, command, " \t!\"';");

	VECTOR_EACH(word, words) {
		const char *path = strchr("~$", **word) ? login_path(eval, *word)
		                                        : path_clean(eval->arena, top, *word);
		if (!path || **word == '-' || strchr(*word, '=') ||
		    !path_is_within(path, eval->checker->roots.workspace))
			continue;
		/* Without a slash it may be a script, as in `python3 login.py`. */
		if (strchr(*word, '/') || (strchr(*word, '.') && layer_file_exists(path)))
			return true;
	}
	return false;
}

/* A command in the user's own settings or variables that starts the project's code. */
static const char *users_program_in_project(const struct evaluation *eval,
                                            const struct login_repository *repository)
{
	static const char *const keys[][2] = {
		{"credential", "helper"},
		{"core", "sshcommand askpass gitproxy alternaterefscommand fsmonitor editor pager"},
		{"sequence", "editor"},
		{"filter", "clean smudge process"},
		{"diff", "external command textconv"},
	};
	static const char *const variables[] = {"GIT_SSH_COMMAND",
	                                        "GIT_SSH",
	                                        "GIT_ASKPASS",
	                                        "SSH_ASKPASS",
	                                        "GIT_PROXY_COMMAND",
	                                        "GIT_EDITOR",
	                                        "GIT_SEQUENCE_EDITOR",
	                                        "VISUAL",
	                                        "EDITOR",
	                                        "GIT_PAGER",
	                                        "PAGER"};

	if (!repository->top)
		return NULL;
	VECTOR_EACH(setting, repository->user.settings)
		for (size_t i = 0; setting->value && i < COUNT_OF(keys); i++)
			if (text_equal(setting->section, keys[i][0]) &&
			    words_contain(keys[i][1], setting->key) &&
			    names_project_file(eval, repository->top, setting->value))
				return setting->value;
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *command = login_variable(eval, variables[i]);
		if (command && names_project_file(eval, repository->top, command))
			return command;
	}
	return NULL;
}

static bool opens_users_settings(struct exposure *exposure,
                                 const struct login_repository *repository)
{
	struct arena *arena = exposure->eval->arena;

	VECTOR_EACH(file, repository->user.files) {
		const struct grant whole = {GRANT_READ,
		                            roots_resolve(arena, path_clean(arena, "/", *file))};
		VECTOR_EACH(use, exposure->logins->uses)
			if (grant_is_covered(&use->grants, whole))
				return true;
	}
	return false;
}

/* The hooks that a subcommand which connects can start, from githooks(5). */
static const char *const *hooks_of(const char *subcommand)
{
	static const char *const of_fetch[] = {"reference-transaction", NULL};
	static const char *const of_push[] = {"pre-push", "reference-transaction", NULL};
	static const char *const of_pull[] = {"reference-transaction",
	                                      "post-merge",
	                                      "pre-merge-commit",
	                                      "prepare-commit-msg",
	                                      "commit-msg",
	                                      "post-commit",
	                                      "pre-rebase",
	                                      "post-rewrite",
	                                      "post-checkout",
	                                      "applypatch-msg",
	                                      "pre-applypatch",
	                                      "post-applypatch",
	                                      "post-index-change",
	                                      "pre-auto-gc",
	                                      NULL};

	if (words_contain("fetch remote ls-remote", subcommand))
		return of_fetch;
	if (text_equal(subcommand, "push"))
		return of_push;
	return text_equal(subcommand, "pull") ? of_pull : git_obeyed_hook_names;
}

static void check_git(struct exposure *exposure, const struct invocation *git, const char *folder)
{
	struct evaluation *eval = exposure->eval;
	const struct login_repository *repository = login_repository_at(eval, folder);
	const char *subcommand = git_subcommand(git);
	const bool connects = login_is_used_by(exposure->logins, git);
	const bool only_refs = connects && words_contain("fetch push remote ls-remote", subcommand);
	const bool changes = git->remote.starts_git ||
	                     evaluation_reason_bits(eval, git) & REASON_BIT(GIT_COMMITS);
	const char *hook =
		!changes ? NULL
			 : login_find_hook(eval->arena, repository,
	                                   connects ? hooks_of(subcommand) : git_obeyed_hook_names);
	const char *program = changes && !only_refs ? users_driver(repository) : NULL;

	if (!program)
		program = users_program_in_project(eval, repository);
	if (hook)
		expose(exposure, git->span,
		       arena_printf(eval->arena, "the hook %s", evaluation_shown_path(eval, hook)));
	if (program)
		expose(exposure, git->span,
		       arena_printf(eval->arena, "`%s`, which git may start", program));
	/* These print settings, and the token among them. */
	if (words_contain("config remote", subcommand) &&
	    opens_users_settings(exposure, repository))
		share(exposure, git, git->span);
	/* A setting could send the login to a proxy, or read it as a file of cookies. */
	for (size_t i = 1, end = git_subcommand_index(git); connects && i < end; i++)
		exposure->logins->described &= !text_starts_with(invocation_word(git, i), "-c");
	/* Only the workspace's own settings are sure to stay as the proof saw them. */
	if (!repository->own && !text_equal(subcommand, "clone"))
		exposure->logins->described &= connects && !repository->top && folder;
}

/* A forge's program starts git to learn the branch, and passes on its complaints. */
bool login_reads_git_files(const struct evaluation *eval, const struct logins *logins,
                           const struct invocation *command)
{
	struct program_login login;

	return invocation_is_named(command, "git") ||
	       (login_is_used_by(logins, command) &&
	        traits_login(eval->request->catalogue, command->name, &login) &&
	        words_contain(login.hosts, "remotes"));
}

static void check_links(struct exposure *exposure)
{
	struct evaluation *eval = exposure->eval;
	const struct login_repository *checked = NULL;

	VECTOR_EACH(each, eval->proof->invocations) {
		if (!login_reads_git_files(eval, exposure->logins, *each))
			continue;
		const struct login_repository *repository = login_repository_at(
			eval, invocation_is_named(*each, "git") ? login_git_folder(eval, *each)
								: (*each)->cwd);
		const char *link = repository == checked ? NULL : login_find_link(eval, repository);
		checked = repository;
		if (link)
			expose(exposure, (*each)->span,
			       arena_printf(eval->arena, "whoever made %s, which git may print,",
			                    evaluation_shown_path(eval, link)));
	}
}

/* npm makes a member's programs executable by way of its link in node_modules. */
static void check_members(struct exposure *exposure)
{
	struct evaluation *eval = exposure->eval;

	VECTOR_EACH(use, exposure->logins->uses) {
		const char *member = invocation_is_named(use->by, "npm") && use->grants.count
		                             ? install_member_with_programs(eval, use->by)
		                             : NULL;
		if (member)
			expose(exposure, use->by->span,
			       arena_printf(
				       eval->arena,
				       "npm must follow links to install the programs of %s, so any command that is running",
				       evaluation_shown_path(eval, member)));
	}
}

const char *login_find_exposure(struct evaluation *eval, struct logins *logins, struct span *span)
{
	struct exposure exposure = {eval, logins, NULL, {0}};

	logins->described = true;
	VECTOR_EACH(reason, eval->proof->reasons)
		check_reason(&exposure, reason);
	VECTOR_EACH(use, logins->uses)
		if (use->other_code)
			expose(&exposure, use->by->span, use->other_code);
	if (!eval->proof->complete)
		share(&exposure, NULL, evaluation_whole_span(eval));
	VECTOR_EACH(each, eval->proof->invocations) {
		if (invocation_is_named(*each, "git"))
			check_git(&exposure, *each, login_git_folder(eval, *each));
		else if ((*each)->remote.starts_git)
			check_git(&exposure, *each, (*each)->cwd);
	}
	for (size_t i = 0; login_has_readable_grant(logins) && i < eval->proof->effects.count;
	     i++) {
		const struct effect *effect = &eval->proof->effects.items[i];
		if (may_read_login(&exposure, effect))
			share(&exposure, effect->by, effect->span);
	}
	if (login_has_readable_grant(logins)) {
		check_links(&exposure);
		check_members(&exposure);
	}
	*span = exposure.span;
	return exposure.code;
}
