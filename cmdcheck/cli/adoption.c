/*
 * The kernel takes a moment to free a sandbox's mounts, in the exit of polrun's keeper. A caller
 * that inherits the keeper spends that moment on its own last steps, and polrun on its exit.
 */
#include "cmdcheck/cli/run.h"

#include <errno.h>
#include <sys/wait.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

static bool inherit_orphans(bool wanted)
{
#ifdef __linux__
	return prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)wanted, 0, 0, 0) == 0;
#else
	return !wanted;
#endif
}

/* `sleep 9 & exec cmdcheck run …` comes with a child, which wait() can't tell from the keeper. */
static bool has_children(void)
{
	siginfo_t ended;

	return waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 || errno != ECHILD;
}

struct adoption adoption_begin(void)
{
	return (struct adoption){!has_children() && inherit_orphans(true)};
}

void adoption_cancel(struct adoption *adoption)
{
	if (adoption->active)
		inherit_orphans(false);
	adoption->active = false;
}

void adoption_end(struct adoption *adoption)
{
	if (adoption->active)
		wait(NULL);
	adoption_cancel(adoption);
}
