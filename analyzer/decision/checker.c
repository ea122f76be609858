/* Opening a checker, probing for a sandbox, and the way from a command to its answer. */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/decision/child.h"
#include "analyzer/decision/findings.h"
#include "analyzer/decision/saved/automatic.h"
#include "policy/rules/chat_places.h"
#include "policy/rules/git_layout.h"
#include "policy/rules/home.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct checker *failure(struct buffer *messages, const char *problem)
{
	buffer_printf(messages, "cmdcheck: %s\n", text_visible(messages->arena, problem));
	return NULL;
}

static bool is_same_folder(const char *left, const char *right)
{
	struct stat one, other;

	return text_equal(left, right) ||
	       (stat(left, &one) == 0 && stat(right, &other) == 0 && one.st_dev == other.st_dev &&
	        one.st_ino == other.st_ino);
}

/* A hook mostly names the current folder, which one system call resolves. */
static bool resolve_folder(const char *folder, char real[static PATH_MAX])
{
	return (getcwd(real, PATH_MAX) && text_equal(folder, real)) || realpath(folder, real);
}

/* A shell keeps the spelling of PWD, links and all, and `cd ..` follows that spelling. */
static const char *find_folders(struct arena *arena, struct checker *checker)
{
	const char *given = checker->options.cwd, *spelled = given ? given : getenv("PWD");
	char real[PATH_MAX];
	struct stat status;

	if (!given && !getcwd(real, sizeof real))
		return arena_printf(arena, "the current folder: %s", strerror(errno));
	if (given && (!resolve_folder(given, real) || stat(real, &status) != 0))
		return arena_printf(arena, "%s: %s", given, strerror(errno));
	if (given && !S_ISDIR(status.st_mode))
		return arena_printf(arena, "%s is not a folder", given);
	const char *resolved = arena_strdup(arena, real);
	spelled = spelled && *spelled == '/' ? path_clean(arena, "/", spelled) : resolved;
	checker->cwd = is_same_folder(spelled, resolved) ? spelled : resolved;
	struct path_roots *roots = &checker->roots;
	const char *problem = path_roots_find(arena, checker->options.workspace, resolved, roots);
	if (problem || !roots->workspace)
		return problem;
	const char *main_tree = git_layout_main_tree(arena, roots->workspace);
	if (main_tree != roots->workspace && !path_is_within(roots->home, main_tree))
		roots->main_tree = main_tree;
	return NULL;
}

/* Without the disk, the folders are taken as they are written. Each defaults to the other. */
static const char *assume_folders(struct arena *arena, struct checker *checker)
{
	const char *workspace = checker->options.workspace, *cwd = checker->options.cwd;
	char here[PATH_MAX];

	if (!getcwd(here, sizeof here))
		return arena_printf(arena, "the current folder: %s", strerror(errno));
	workspace = path_clean(arena, here, workspace ? workspace : cwd ? cwd : ".");
	checker->cwd =
		cwd && checker->options.workspace ? path_clean(arena, workspace, cwd) : workspace;
	return path_roots_assume(arena, workspace, &checker->roots);
}

const struct checker *checker_locate(struct arena *arena, const struct checker_options *options,
                                     struct buffer *messages)
{
	struct checker *checker = ARENA_NEW(arena, struct checker);

	checker->options = *options;
	const char *problem = (options->no_disk ? assume_folders : find_folders)(arena, checker);
	return problem ? failure(messages, problem) : checker;
}

const struct checker *checker_open(struct arena *arena, const struct checker_options *options,
                                   struct buffer *messages)
{
	const struct checker *located = checker_locate(arena, options, messages);
	struct checker *checker = ARENA_NEW(arena, struct checker);
	struct saved_answers *saved = ARENA_NEW(arena, struct saved_answers);

	if (!located)
		return NULL;
	*checker = *located;
	checker->probe = arena_alloc(arena, 1, sizeof *checker->probe);
	checker->policy =
		policy_load(arena,
	                    &(struct policy_request){.roots = &checker->roots,
	                                             .managed_files = options->managed_files,
	                                             .user_files = options->user_files,
	                                             .project_files = options->project_files,
	                                             .trial = options->trial},
	                    messages);
	if (!checker->policy)
		return NULL;
	checker->policy_hash = policy_hash(arena, checker->policy);
	const char *problem = options->trial ? NULL : saved_read(arena, checker, saved);
	if (problem)
		return failure(messages, problem);
	checker->saved = saved;
	if (options->chat && chat_is_wanted(&checker->policy->sandbox))
		checker->roots.chat_temp =
			chat_temp(arena, chat_folder(arena, &checker->roots, options->chat));
	checker->policy = automatic_apply_saved(arena, checker, messages);
	checker->catalogue =
		checker->policy ? catalogue_open(arena, checker->policy, messages) : NULL;
	return checker->catalogue ? checker : NULL;
}

/* What is known of HOME lasts for one question, as the disk may change before the next. */
static const struct policy *with_home_guard(struct arena *arena, const struct policy *policy)
{
	struct policy *guarded = ARENA_NEW(arena, struct policy);
	struct home_guard *guard = ARENA_NEW(arena, struct home_guard);

	*guarded = *policy;
	guard->arena = arena;
	guarded->sandbox.filesystem.home_guard = guard;
	return guarded;
}

/* The prover looks at a chat's TMPDIR as at any folder, so it has to be there first. */
static void make_chat_temp(struct arena *arena, const struct checker *checker, const char *command)
{
	if (checker->roots.chat_temp && !checker->roots.no_disk &&
	    (strstr(command, "mktemp") || strstr(command, "TMPDIR")))
		chat_make_folders(arena,
		                  chat_folder(arena, &checker->roots, checker->options.chat));
}

const struct answer *checker_answer(struct arena *arena, const struct checker *checker,
                                    const struct question *question)
{
	struct answer *answer = ARENA_NEW(arena, struct answer);

	answer->command = arena_strndup(arena, question->command, question->length);
	answer->checker = checker;
	answer->length = question->length;
	answer->is_script = question->is_script;
	answer->cwd = question->cwd ? (checker->roots.no_disk ? path_clean : path_to_start_in)(
					      arena, checker->cwd, question->cwd)
	                            : checker->cwd;

	make_chat_temp(arena, checker, answer->command);
	struct proof_request *request = ARENA_NEW(arena, struct proof_request);
	*request = (struct proof_request){
		.command = answer->command,
		.length = answer->length,
		.shell = checker->options.shell,
		.cwd = answer->cwd,
		.roots = &checker->roots,
		.policy = with_home_guard(arena, checker->policy),
		.catalogue = checker->catalogue,
		.environment = child_own_environment(),
		.disk_cache = question->disk_cache,
	};
	if (question->host)
		request->outer_shell = question->host->shell;
	answer->proof = prover_prove(arena, request);
	struct evaluation eval = {.arena = arena,
	                          .checker = checker,
	                          .policy = request->policy,
	                          .question = question,
	                          .request = request,
	                          .proof = answer->proof,
	                          .cwd = answer->cwd};
	decision_make(&eval, answer);
	if (question->is_script)
		findings_complete(&eval, answer);
	return answer;
}

const struct answer *answer_with_more(struct arena *arena, const struct checker *checker,
                                      const struct answer *answer, bool network)
{
	const struct policy *policy = checker->policy;
	struct answer *wider = ARENA_NEW(arena, struct answer);

	/* The walls are what makes a † case harmless; they aren't in its way. */
	if (answer->row == ROW_MASKED || answer->proof->verdict != VERDICT_UNPROVEN ||
	    answer->mode == MODE_PLAN)
		return NULL;
	*wider = *answer;
	wider->decision = DECISION_ASK;
	wider->row = ROW_RETRY;
	wider->reasons = (decision_reasons){0};
	VECTOR_PUSH(arena, wider->reasons,
	            (struct decision_reason){.code = "retry",
	                                     .message = "the sandbox may have stopped it",
	                                     .span = {0, (uint32_t)answer->length}});
	if (network) {
		wider->profile.network = needs_network_ceiling(policy);
		return wider->profile.network > answer->profile.network ? wider : NULL;
	}
	/* An install keeps its scripts off. */
	wider->profile = profile_without_walls();
	wider->profile.environment = answer->profile.environment;
	wider->profile.command = answer->profile.command;
	return policy->allow_unsandboxed_commands && !needs_sandbox_is_required(policy) ? wider
	                                                                                : NULL;
}
