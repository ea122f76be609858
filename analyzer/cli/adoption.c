/*
 * The kernel takes a moment to free a sandbox's mounts, in the exit of polrun's keeper. A caller
 * that inherits the keeper spends that moment on its own last steps, and polrun on its exit.
 */
#include "analyzer/cli/run.h"

#include <errno.h>
#include <sys/wait.h>

#ifdef __linux__
#include <sys/prctl.h>

/* `sleep 9 & exec cmdcheck run …` comes with a child, which wait() can't tell from the keeper. */
static bool has_children(void)
{
	siginfo_t ended;

	return waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 || errno != ECHILD;
}

struct adoption adoption_begin(void)
{
	return (struct adoption){!has_children() && prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0};
}

void adoption_cancel(struct adoption *adoption)
{
	if (adoption->active)
		prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0);
	adoption->active = false;
}
#else
struct adoption adoption_begin(void)
{
	return (struct adoption){false};
}

void adoption_cancel(struct adoption *adoption)
{
	adoption->active = false;
}
#endif

void adoption_end(struct adoption *adoption)
{
	if (adoption->active)
		wait(NULL);
	adoption_cancel(adoption);
}
