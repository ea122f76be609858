#include "cmdcheck/session/advice.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

const struct advised_setting advised_settings[] = {
	{"mode", "auto", "Commands that fit the sandbox start without a question."},
	{"commands.packageInstalls", "true",
         "So do plain package installs, which reach only the registries."},
	{"commands.remoteReads", "true",
         "So do git and gh when they only read from the project's own remotes."},
	{"commands.deletes", "undoable", "So do deletions that `cmdcheck undo` can take back."},
};
const size_t advised_setting_count = COUNT_OF(advised_settings);

/* What somebody has set was chosen on purpose. */
static bool would_start(struct arena *arena, const struct checker *checker,
                        const struct answer *answer)
{
	struct saved_setting settings[COUNT_OF(advised_settings)];
	struct buffer messages = {.arena = arena};
	struct checker advised = *checker;
	size_t count = 0;

	for (size_t i = 0; i < advised_setting_count; i++)
		if (!policy_origin(checker->policy, advised_settings[i].key).file)
			settings[count++] = (struct saved_setting){advised_settings[i].key,
			                                           advised_settings[i].value,
			                                           {.file = "cmdcheck init"}};
	advised.policy =
		count ? policy_with_saved(arena, checker->policy, settings, count, &messages)
		      : NULL;
	if (!advised.policy)
		return false;
	const struct question question = {answer->command, answer->length, .cwd = answer->cwd};
	const enum decision decision = checker_answer(arena, &advised, &question)->decision;
	return decision == DECISION_ALLOW || decision == DECISION_SANDBOX;
}

const char *advice_for_question(struct arena *arena, const struct checker *checker,
                                const struct answer *answer)
{
	const char *marker = path_join(arena, checker->roots.state, "cmdcheck/advised");

	if (answer->row != ROW_OTHERWISE || access(marker, F_OK) == 0 ||
	    !would_start(arena, checker, answer))
		return NULL;
	file_make_folders(path_parent(arena, marker), 0700);
	const int file = open(marker, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (file < 0)
		return NULL;
	close(file);
	return "after `cmdcheck init`, commands like this one start in the sandbox without a question";
}
