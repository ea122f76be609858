#include "cmdcheck/session/launch.h"

#include "analyzer/decision/child.h"
#include "analyzer/decision/saved/store.h"
#include "base/file.h"
#include "policy/rules/bundle.h"
#include "policy/rules/layer_files.h"

#include <errno.h>
#include <unistd.h>

enum { POLC_SECONDS = 60 };

static void add_flag(struct arena *arena, string_list *words, const char *flag, const char *value)
{
	VECTOR_PUSH(arena, *words, flag);
	if (value)
		VECTOR_PUSH(arena, *words, value);
}

static void add_each(struct arena *arena, string_list *words, const char *flag,
                     const string_list *values)
{
	VECTOR_EACH(value, *values)
		add_flag(arena, words, flag, *value);
}

static string_list layer_flags(struct arena *arena, const struct checker_options *options)
{
	string_list flags = {0};

	add_each(arena, &flags, "--managed", &options->managed_files);
	add_each(arena, &flags, "--policy", &options->user_files);
	add_each(arena, &flags, "--project", &options->project_files);
	return flags;
}

static bool run_polc(struct arena *arena, const struct checker *checker, const string_list *flags,
                     struct buffer *messages)
{
	struct child_request request = {
		.with_errors = true, .seconds = POLC_SECONDS, .limit = 1 << 20};
	struct buffer output = {.arena = arena};

	add_flag(arena, &request.arguments, child_tool_path(arena, checker, "polc"), "build");
	if (checker->roots.workspace)
		add_flag(arena, &request.arguments, "--workspace", checker->roots.workspace);
	VECTOR_EACH(flag, *flags)
		VECTOR_PUSH(arena, request.arguments, *flag);
	if (child_capture(request, &output) == 0)
		return true;
	buffer_printf(messages, "%scmdcheck: polc build %s\n", buffer_text(&output),
	              output.length ? "failed"
	                            : "didn't run: polc must be installed beside cmdcheck");
	return false;
}

/* Layer flags get a bundle of their own, named by its content, and leave the current one alone. */
static bool add_bundle(struct arena *arena, const struct checker *checker, string_list *words,
                       struct buffer *messages)
{
	string_list flags = layer_flags(arena, &checker->options);
	struct buffer key = {.arena = arena};
	struct bundle bundle;

	if (flags.count == 0)
		return bundle_is_current(arena, &checker->roots) ||
		       run_polc(arena, checker, &flags, messages);
	buffer_add_text(&key, policy_hash(arena, checker->policy));
	for (size_t i = 0; i < flags.count; i += 2) {
		buffer_add_text(&key, flags.items[i]);
		file_read(flags.items[i + 1], BUNDLE_SIZE_LIMIT, &key);
	}
	const char *folder = path_join(arena, checker->roots.state, "cmdcheck/bundles");
	const char *path = arena_printf(arena, "%s/%.32s.bundle", folder,
	                                digest_hex(arena, sha256(key.bytes, key.length)));
	add_flag(arena, words, "-p", path);
	if (!bundle_read(arena, path, &bundle) &&
	    !bundle_check_managed(arena, &bundle, MANAGED_FOLDER))
		return true;
	file_make_folders(folder, 0700);
	add_flag(arena, &flags, "-o", path);
	return run_polc(arena, checker, &flags, messages);
}

static void add_saved_websites(struct arena *arena, const struct checker *checker,
                               string_list *words)
{
	const struct saved_answers *saved = checker->saved;
	const saved_answer_list *const stores[] = {&saved->project, &saved->chat};
	struct endpoint endpoint;

	for (size_t i = 0; saved->counts && i < COUNT_OF(stores); i++)
		VECTOR_EACH(grant, *stores[i])
			if (grant->kind == SAVED_WEBSITE &&
			    endpoint_from_authority(grant->text, strlen(grant->text), 0,
			                            &endpoint) &&
			    domain_judge(&checker->policy->sandbox.network, NETWORK_ALLOWLIST,
			                 &endpoint)
			                    .outcome == DOMAIN_ASK)
				add_flag(arena, words, "--allow-domain", grant->text);
}

bool launch_lacks_sockets(const struct answer *answer)
{
	return answer->proof->verdict != VERDICT_UNPROVEN && answer->profile.network == NETWORK_OFF;
}

static void add_profile(struct arena *arena, const struct checker *checker,
                        const struct answer *answer, string_list *words)
{
	const struct profile *profile = &answer->profile;
	const enum verdict verdict = answer->proof->verdict;

	/* A read-only workspace is the bundle's doing, and leaves allowWrite and /tmp writable. */
	if (profile->filesystem == PROFILE_READ_ONLY &&
	    (verdict == VERDICT_READ_ONLY ||
	     !checker->policy->sandbox.filesystem.workspace_read_only))
		add_flag(arena, words, "--read-only", NULL);
	if (profile->git_commits)
		add_flag(arena, words, "--git-commits", NULL);
	add_flag(arena, words, "--network", profile_network_names[profile->network]);
	if (launch_lacks_sockets(answer))
		add_flag(arena, words, "--no-sockets", NULL);
	if (profile->network == NETWORK_ALLOWLIST)
		add_saved_websites(arena, checker, words);
	VECTOR_EACH(grant, profile->grants)
		add_flag(arena, words,
		         arena_printf(arena, "--%s", grant_spellings[grant->kind].flag),
		         grant->value);
	add_each(arena, words, "--env", &profile->environment);
}

static bool add_polrun(struct arena *arena, const struct checker *checker,
                       const struct answer *answer, const struct launch_options *options,
                       string_list *words, struct buffer *messages)
{
	VECTOR_PUSH(arena, *words, child_tool_path(arena, checker, "polrun"));
	if (!add_bundle(arena, checker, words, messages))
		return false;
	if (checker->roots.workspace)
		add_flag(arena, words, "-w", checker->roots.workspace);
	add_profile(arena, checker, answer, words);
	if (options->timeout_seconds)
		add_flag(arena, words, "--timeout",
		         arena_printf(arena, "%u", options->timeout_seconds));
	VECTOR_EACH(flag, options->polrun_flags)
		VECTOR_PUSH(arena, *words, *flag);
	VECTOR_PUSH(arena, *words, "--shell");
	return true;
}

static string_list environment_for(struct arena *arena, const struct answer *answer)
{
	string_list environment = {0};

	VECTOR_PUSH(arena, environment, arena_printf(arena, "PWD=%s", answer->cwd));
	VECTOR_EACH(variable, answer->profile.environment)
		VECTOR_PUSH(arena, environment, *variable);
	const size_t own = environment.count;
	for (const char *const *variable = child_own_environment(); *variable; variable++) {
		bool replaced = false;
		for (size_t i = 0; i < own; i++)
			replaced |= strncmp(*variable, environment.items[i],
			                    strcspn(environment.items[i], "=") + 1) == 0;
		if (!replaced)
			VECTOR_PUSH(arena, environment, *variable);
	}
	VECTOR_PUSH(arena, environment, NULL);
	return environment;
}

/*
 * Without a workspace, polrun would take the command's folder for one. Only a proven command may
 * then do without the walls.
 */
static bool would_move_workspace(struct arena *arena, const struct checker *checker,
                                 const struct answer *answer)
{
	struct path_roots roots;

	return !checker->roots.workspace &&
	       (path_roots_find(arena, NULL, answer->cwd, &roots) || roots.workspace);
}

const struct launch *launch_prepare(struct arena *arena, const struct checker *checker,
                                    const struct answer *answer,
                                    const struct launch_options *options, struct buffer *messages)
{
	struct launch *launch = ARENA_NEW(arena, struct launch);
	const char *shell = child_find_program(arena, checker, shell_names[checker->options.shell]);
	const char *command = answer->profile.command ? answer->profile.command : answer->command;

	if (answer->decision == DECISION_DENY || !shell) {
		buffer_printf(messages, "cmdcheck: %s\n",
		              shell ? "the command is denied" : "its shell is not installed");
		return NULL;
	}
	launch->cwd = answer->cwd;
	launch->sandboxed = answer->profile.filesystem != PROFILE_NONE;
	if (answer->decision == DECISION_ALLOW && launch->sandboxed)
		launch->sandboxed = checker->policy->sandbox_enabled != SWITCH_OFF &&
		                    !would_move_workspace(arena, checker, answer) &&
		                    (options->skip_probe || checker_sandbox_works(checker));
	if (launch->sandboxed && would_move_workspace(arena, checker, answer)) {
		buffer_add_text(
			messages,
			"cmdcheck: there is no workspace to confine it to: give --workspace\n");
		return NULL;
	}
	if (launch->sandboxed &&
	    !add_polrun(arena, checker, answer, options, &launch->arguments, messages))
		return NULL;
	VECTOR_PUSH(arena, launch->arguments, shell);
	add_flag(arena, &launch->arguments, "-c", launch->sandboxed ? NULL : "--");
	VECTOR_PUSH(arena, launch->arguments,
	            options->prelude ? arena_printf(arena, "%s%s", options->prelude, command)
	                             : command);
	VECTOR_PUSH(arena, launch->arguments, NULL);
	launch->environment = environment_for(arena, answer);
	launch->timeout_seconds = launch->sandboxed ? 0 : options->timeout_seconds;
	return launch;
}

int launch_replace_process(const struct launch *launch)
{
	if (!launch->arguments.items[0])
		return ENOENT;
	if (chdir(launch->cwd) == 0 &&
	    (!launch->errors || dup2(launch->errors, STDERR_FILENO) >= 0))
		execve(launch->arguments.items[0], child_vector(launch->arguments.items),
		       child_vector(launch->environment.items));
	return errno;
}
