#include "cmdcheck/session/launch.h"

#include "analyzer/decision/child.h"
#include "analyzer/decision/one_program.h"
#include "analyzer/decision/polrun_flags.h"
#include "cmdcheck/session/bundle.h"
#include "cmdcheck/session/chat.h"
#include "cmdcheck/session/shell_state.h"
#include "policy/rules/chat_places.h"

#include <unistd.h>

static void add_flag(struct arena *arena, string_list *words, const char *flag, const char *value)
{
	VECTOR_PUSH(arena, *words, flag);
	if (value)
		VECTOR_PUSH(arena, *words, value);
}

static const char *add_polrun(struct arena *arena, const struct checker *checker,
                              const struct answer *answer, const struct launch_options *options,
                              string_list *words)
{
	VECTOR_PUSH(arena, *words, child_tool_path(arena, checker, "polrun"));
	const char *problem = bundle_add_flags(arena, checker, words);
	add_flag(arena, words, "--quiet", NULL); /* the session has more evidence for a hint */
	polrun_flags_add(arena, checker, answer, words);
	if (checker->roots.chat_temp && options->is_server)
		add_flag(arena, words, "--server", NULL);
	if (checker->roots.chat_temp && chat_looks_for_owners(answer))
		add_flag(arena, words, "--socket-owners", NULL);
	if (options->is_server || options->may_keep_running ||
	    polrun_flags_may_leave_background(answer->command))
		add_flag(arena, words, "--keeps-running", NULL);
	if (options->timeout_seconds)
		add_flag(arena, words, "--timeout",
		         arena_printf(arena, "%u", options->timeout_seconds));
	VECTOR_EACH(flag, options->polrun_flags)
		VECTOR_PUSH(arena, *words, *flag);
	return problem;
}

static void add_shell(struct arena *arena, const char *shell, bool sandboxed, const char *script,
                      string_list *words)
{
	if (sandboxed)
		VECTOR_PUSH(arena, *words, "--shell");
	VECTOR_PUSH(arena, *words, shell);
	add_flag(arena, words, "-c", sandboxed ? NULL : "--");
	VECTOR_PUSH(arena, *words, script);
}

static void add_unless_set(struct arena *arena, string_list *environment, const char *variable)
{
	VECTOR_EACH(each, *environment)
		if (strncmp(variable, *each, strcspn(*each, "=") + 1) == 0)
			return;
	VECTOR_PUSH(arena, *environment, variable);
}

static string_list environment_for(struct arena *arena, const struct checker *checker,
                                   const struct answer *answer, const struct caller_shell *caller)
{
	string_list environment = {0};

	VECTOR_PUSH(arena, environment, arena_printf(arena, "PWD=%s", answer->cwd));
	VECTOR_EACH(variable, answer->profile.environment)
		VECTOR_PUSH(arena, environment, *variable);
	/*
	 * A command that leaves the sandbox finds the chat's files too, unless the policy keeps it
	 * from sharing temporary files with sandboxed ones.
	 */
	if (checker->roots.chat_temp && (checker->policy->sandbox.filesystem.shared_temp ||
	                                 answer->proof->verdict != VERDICT_UNPROVEN))
		VECTOR_PUSH(arena, environment,
		            arena_printf(arena, "TMPDIR=%s", checker->roots.chat_temp));
	VECTOR_EACH(variable, caller->withheld)
		add_unless_set(arena, &environment, *variable);
	for (const char *const *variable = child_own_environment(); *variable; variable++)
		add_unless_set(arena, &environment, *variable);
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

bool launch_is_sandboxed(struct arena *arena, const struct checker *checker,
                         const struct answer *answer)
{
	return answer->profile.filesystem != PROFILE_NONE &&
	       (answer->decision != DECISION_ALLOW ||
	        (checker_sandbox_works(checker) && !would_move_workspace(arena, checker, answer)));
}

const char *launch_prepare(struct arena *arena, const struct checker *checker,
                           const struct answer *answer, const struct launch_options *options,
                           struct process *process)
{
	const char *shell = child_find_program(arena, checker, shell_names[checker->options.shell]);
	const char *command = answer->profile.command ? answer->profile.command : answer->command;
	const bool sandboxed = launch_is_sandboxed(arena, checker, answer);
	const struct caller_shell caller = sandboxed && caller_shell_is_for(answer->proof)
	                                           ? options->caller
	                                           : (struct caller_shell){0};

	*process = (struct process){.cwd = answer->cwd,
	                            .environment = environment_for(arena, checker, answer, &caller),
	                            .timeout_seconds = sandboxed ? 0 : options->timeout_seconds};
	if (answer->decision == DECISION_DENY)
		return "the command is denied";
	if (!sandboxed && checker->roots.chat_temp)
		chat_make_folders(arena,
		                  chat_folder(arena, &checker->roots, checker->options.chat));
	if (!shell)
		return "its shell is not installed";
	if (sandboxed && would_move_workspace(arena, checker, answer))
		return "there is no workspace to confine it to: give --workspace";
	struct launch_options more = *options;
	more.polrun_flags.capacity = more.polrun_flags.count; /* so that a push copies the list */
	command = shell_state_hide(arena, checker, command, &more.polrun_flags);
	if (command)
		command = caller_shell_define(arena, &caller, answer, command, &more.polrun_flags);
	if (!command)
		return "no temporary file can be made for the shell's variables and functions";
	const char *problem =
		sandboxed ? add_polrun(arena, checker, answer, &more, &process->arguments) : NULL;
	if (!sandboxed || !one_program_add_words(arena, answer, &process->arguments)) {
		if (sandboxed && !problem)
			problem = one_program_objection(answer);
		add_shell(arena, shell, sandboxed,
		          arena_printf(arena, "%s%s", options->prelude ? options->prelude : "",
		                       command),
		          &process->arguments);
	}
	VECTOR_PUSH(arena, process->arguments, NULL);
	return problem;
}
