#include "cmdcheck/session/git/git.h"

#include "analyzer/decision/child.h"
#include "analyzer/decision/git/forecast.h"
#include "cmdcheck/session/git/backstop.h"
#include "cmdcheck/session/git/config_copy.h"
#include "cmdcheck/session/git/signer.h"
#include "grammar/git_obeyed.h"
#include "policy/rules/settings_copy.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SETTINGS_VARIABLE "GIT_CONFIG_PARAMETERS="

struct git_session {
	struct arena *arena;
	const struct checker *checker;
	const struct answer *answer;
	VECTOR(struct git_layout) repositories;
	const char *copies_name;
	VECTOR(struct config_copy *) copies;
	VECTOR(struct backstop *) backstops;
	struct signer *signer;
	string_list settings; /* for every git in the sandbox, as key=value */
};

static bool runs_git(const struct answer *answer, const char *subcommand)
{
	VECTOR_EACH(each, answer->proof->invocations)
		if (text_equal(git_subcommand(*each), subcommand))
			return true;
	return false;
}

static void add_repository(struct git_session *session, const char *folder)
{
	if (!folder)
		return;
	const struct git_layout layout = git_layout_around(session->arena, folder);
	if (!layout.top || !path_is_within(layout.top, session->checker->roots.workspace))
		return;
	VECTOR_EACH(known, session->repositories)
		if (text_equal(known->top, layout.top))
			return;
	VECTOR_PUSH(session->arena, session->repositories, layout);
}

/*
 * To tell whether a file has changed, Git LFS stores its content below .git. Where that is
 * read-only it gets a temporary store instead, and finds the real one as an alternate.
 */
static void redirect_lfs(struct git_session *session)
{
	static const char filter[] =
		"filter.lfs.process=store=$(git rev-parse --git-common-dir); test -w \"$store\" && "
		"exec %s; GIT_ALTERNATE_OBJECT_DIRECTORIES=$(cd \"$store/objects\" && pwd) "
		"exec git -c lfs.storage=\"$TMPDIR/git-lfs\" lfs %s";
	struct arena *arena = session->arena;
	const struct path_roots *roots = &session->checker->roots;
	struct git_obeyed obeyed = {.arena = arena, .home = roots->home};
	const char *usual = NULL;

	VECTOR_EACH(repository, session->repositories) {
		if (obeyed.files.count ||
		    access(path_join(arena, repository->common, "lfs"), F_OK) != 0)
			continue;
		git_obeyed_add_user(&obeyed, roots->config, child_own_environment());
		git_obeyed_add_file(&obeyed, path_join(arena, repository->common, "config"));
	}
	VECTOR_EACH(setting, obeyed.settings)
		if (text_equal(setting->section, "filter") && setting->subsection &&
		    text_equal(setting->subsection, "lfs") && text_equal(setting->key, "process"))
			usual = setting->value;
	if (usual && text_starts_with(usual, "git-lfs filter-process"))
		VECTOR_PUSH(arena, session->settings,
		            arena_printf(arena, filter, usual, usual + strlen("git-lfs ")));
}

/* The settings that the command would get anyway, without their logins. */
static const char *inherited_settings(const struct git_session *session)
{
	const char *entry = NULL;

	VECTOR_EACH(variable, session->answer->profile.environment)
		if (text_starts_with(*variable, SETTINGS_VARIABLE))
			return *variable;
	for (const char *const *variable = child_own_environment(); *variable; variable++)
		if (text_starts_with(*variable, SETTINGS_VARIABLE) &&
		    !strcasestr(*variable, "authorization:"))
			entry = settings_without_logins(session->arena, *variable);
	return entry ? entry : SETTINGS_VARIABLE;
}

static void pass_settings(const struct git_session *session, string_list *flags)
{
	struct buffer flag = {.arena = session->arena};

	buffer_printf(&flag, "--env=%s", inherited_settings(session));
	VECTOR_EACH(setting, session->settings) {
		buffer_add_text(&flag, flag.bytes[flag.length - 1] == '=' ? "'" : " '");
		for (const char *at = *setting; *at; at++)
			if (*at == '\'' || *at == '!')
				buffer_printf(&flag, "'\\%c'", *at);
			else
				buffer_add_char(&flag, *at);
		buffer_add_char(&flag, '\'');
	}
	VECTOR_PUSH(session->arena, *flags, buffer_text(&flag));
}

static void prepare_commits(struct git_session *session, string_list *flags)
{
	struct arena *arena = session->arena;
	const char *name = session->copies_name = config_copy_name(arena);

	VECTOR_EACH(repository, session->repositories) {
		struct config_copy *copy =
			name && session->answer->profile.git_commits
				? config_copy_make(arena, session->checker, session->answer,
		                                   repository->common, name)
				: NULL;
		if (copy)
			VECTOR_PUSH(arena, session->copies, copy);
		VECTOR_PUSH(arena, session->backstops,
		            backstop_begin(arena, session->checker, session->answer, *repository));
	}
	if (session->copies.count)
		VECTOR_PUSH(arena, *flags, arena_printf(arena, "--git-config-copy=%s", name));
	if (runs_git(session->answer, "rebase"))
		VECTOR_PUSH(arena, *flags, "--git-rebase");
}

struct git_session *git_session_begin(struct arena *arena, const struct checker *checker,
                                      const struct answer *answer, string_list *flags,
                                      process_watches *watches)
{
	struct git_session *session = ARENA_NEW(arena, struct git_session);
	const bool unproven = answer->proof->verdict == VERDICT_UNPROVEN;

	*session = (struct git_session){arena, checker, .answer = answer};
	VECTOR_EACH(each, answer->proof->invocations)
		add_repository(session, git_query_folder(arena, *each));
	if (unproven)
		add_repository(session, checker->roots.workspace);
	if (unproven && answer->profile.filesystem == PROFILE_WORKSPACE &&
	    (answer->profile.git_commits || checker->policy->sandbox.filesystem.git_commits))
		prepare_commits(session, flags);
	/* It would list the settings that are added here. */
	if (runs_git(answer, "config") && !answer->profile.git_commits)
		return session;
	redirect_lfs(session);
	session->signer = signer_open(arena, checker, answer, flags, &session->settings, watches);
	if (session->settings.count)
		pass_settings(session, flags);
	return session;
}

/* git reports these, goes on, and exits with 0. */
static bool complains_of_a_wall(const struct buffer *output)
{
	static const char *const starts[] = {"error: unable to unlink", "warning: unable to unlink",
	                                     "error: unable to create file",
	                                     "error: could not write config file"};
	static const char *const ends[] = {"Read-only file system", "Device or resource busy",
	                                   "Operation not permitted"};
	const char *const limit = output->bytes + output->length;

	for (const char *line = output->bytes, *next; output->length && line < limit;
	     line = next + 1) {
		next = memchr(line, '\n', (size_t)(limit - line));
		next = next ? next : limit;
		const size_t length = (size_t)(next - line);
		for (size_t i = 0; i < COUNT_OF(starts); i++)
			for (size_t k = 0; k < COUNT_OF(ends) && length > strlen(starts[i]); k++)
				if (!memcmp(line, starts[i], strlen(starts[i])) &&
				    memmem(line, length, ends[k], strlen(ends[k])))
					return true;
	}
	return false;
}

void git_session_tell_left_out(struct arena *arena, const struct answer *answer)
{
	VECTOR_EACH(reason, answer->reasons)
		VECTOR_EACH(name, reason->details)
			if (text_equal(reason->code, "git-leaves-out"))
				fprintf(stderr,
				        "cmdcheck: git add left out %s, which holds a secret. Put it in .gitignore, or add it by name to ask the user.\n",
				        text_visible(arena, *name));
}

bool git_session_end(struct git_session *session, bool goes_on, struct buffer *output, int *status)
{
	const bool complained = session->backstops.count && complains_of_a_wall(output);
	bool in_step = true, saved = true;

	if (session->signer)
		signer_close(session->signer);
	VECTOR_EACH(copy, session->copies)
		saved &= config_copy_take_back(*copy, output);
	if (session->copies.count && !goes_on)
		config_copy_remove(session->arena, session->checker, session->copies_name);
	VECTOR_EACH(backstop, session->backstops)
		in_step &= backstop_end(*backstop, complained);
	if (!*status && (complained || !in_step || !saved))
		*status = EXIT_FAILURE;
	return in_step;
}

const struct answer *git_session_fetch_first(struct arena *arena, const struct answer *answer)
{
	const char *script = answer->profile.filesystem == PROFILE_WORKSPACE
	                             ? git_forecast_fetch(arena, answer->proof)
	                             : NULL;

	if (!script)
		return NULL;
	struct answer *fetch = ARENA_NEW(arena, struct answer);
	*fetch = *answer;
	fetch->profile.command = script;
	fetch->profile.guard.git_alone = false;
	return fetch;
}

static bool is_granted(const struct answer *answer, const char *path)
{
	VECTOR_EACH(grant, answer->profile.grants)
		if (grant->kind == GRANT_WRITE && path_is_within(path, grant->value))
			return true;
	return false;
}

bool git_session_may_pull(struct arena *arena, const struct checker *checker,
                          const struct answer *answer)
{
	const struct answer *now = checker_answer(
		arena, checker,
		&(struct question){answer->command, answer->length, .cwd = answer->cwd});
	struct buffer files = {.arena = arena};

	VECTOR_EACH(reason, now->reasons)
		VECTOR_EACH(name, reason->details)
			if (text_equal(reason->code, "git-protected") &&
			    !is_granted(answer, path_clean(arena, checker->roots.workspace, *name)))
				buffer_printf(&files, "%s%s", files.length ? ", " : "",
				              text_visible(arena, *name));
	if (files.length)
		fprintf(stderr,
		        "cmdcheck: not run: the commits that were just fetched change protected files (%s). Send the same command again, and the user will be asked.\n",
		        buffer_text(&files));
	return !files.length;
}
