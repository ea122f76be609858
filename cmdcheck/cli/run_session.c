#include "cmdcheck/cli/run_session.h"

#include "cmdcheck/session/shell_state.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Linux takes no argument above 128 KiB, and the variables are part of each later command. */
enum { EXPORTS_LIMIT = 32 << 10 };

const char *run_session_resume(struct checker *checker, const char *name, struct buffer *command,
                               const char **folder, struct launch_options *launch)
{
	struct arena *arena = command->arena;
	struct buffer whole = {.arena = arena};
	struct shell_state state;
	const int error = shell_state_load(arena, checker, name, &state);

	if (error || !shell_state_ask(launch, arena, checker->options.shell, true))
		return arena_printf(arena, "can't use the session %s: %s", name,
		                    strerror(error ? error : errno));
	if (state.folder && access(state.folder, X_OK) != 0) {
		const char *gone = state.folder;
		state.folder = checker->cwd;
		shell_state_save(arena, checker, name, &state);
		return arena_printf(
			arena, "the session's folder %s is gone; its next command starts in %s",
			gone, state.folder);
	}
	*folder = state.folder;
	checker->options.carried = shell_state_statements(arena, &state);
	buffer_add_text(&whole, shell_state_join(arena, &checker->options.carried));
	buffer_add(&whole, command->bytes, command->length);
	*command = whole;
	return NULL;
}

const char *run_session_save(struct arena *arena, const struct answer *answer, const char *name)
{
	const struct shell_state state = shell_state_reported(arena);
	const string_list statements = shell_state_statements(arena, &state);
	const char *problem = NULL;

	if (state.is_lost)
		problem =
			"the shell didn't report its folder and variables, as after `exec` or a trap on EXIT";
	else if (!state.folder)
		return answer->cwd;
	else if (strlen(shell_state_join(arena, &statements)) > EXPORTS_LIMIT)
		problem = "the exported variables take more than 32 KiB";
	const int error = problem ? 0 : shell_state_save(arena, answer->checker, name, &state);
	if (problem)
		fprintf(stderr, "cmdcheck: %s, so the session keeps the old ones\n", problem);
	if (error)
		fprintf(stderr, "cmdcheck: the session wasn't saved: %s\n", strerror(error));
	return problem || error ? answer->cwd : state.folder;
}
