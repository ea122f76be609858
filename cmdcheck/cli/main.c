/* cmdcheck: finds the subcommand and runs it with one arena. */
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/session/git/signer.h"
#include "cmdcheck/session/undo/cover.h"

#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { MEMORY_LIMIT = 512 << 20 };

static const struct subcommand {
	const char *name;
	cli_main *run;
} subcommands[] = {
	{"parse", cli_parse_main},     {"run", cli_run_main},
	{"rules", cli_rules_main},     {"ps", cli_ps_main},
	{"stop", cli_stop_main},       {"trust", cli_trust_main},
	{"hook", cli_hook_main},       {"exec", cli_exec_main},
	{"install", cli_install_main}, {"init", cli_init_main},
	{"changes", cli_changes_main}, {"undo", cli_undo_main},
	{"log", cli_log_main},         {"replay", cli_replay_main},
	{"doctor", cli_doctor_main},   {NULL, NULL},
};

struct program_run {
	struct arena arena;
	int argc, status;
	char **argv;
};

static void dispatch(void *data)
{
	struct program_run *run = data;

	for (const struct subcommand *each = subcommands; each->name && run->argc > 1; each++) {
		if (text_equal(run->argv[1], each->name)) {
			run->status = each->run(&run->arena, run->argc - 1, run->argv + 1);
			return;
		}
	}
	run->status = (signer_stand_in_is_called(run->argc, run->argv)
	                       ? signer_stand_in_main
	                       : cli_check_main)(&run->arena, run->argc, run->argv);
}

int main(int argc, char **argv)
{
	/* Never freed: exit does that faster. */
	static struct program_run run;

	run = (struct program_run){.arena.limit = MEMORY_LIMIT, .argc = argc, .argv = argv};
	/* Addresses are random already, and jansson would open /dev/urandom. */
	json_object_seed((uintptr_t)&argc);
#ifdef __GLIBC__
	/* Or each request would give its pages back, and fault them in again. */
	mallopt(M_TOP_PAD, 1 << 20);
#endif
	deletions_set_judge(undo_cover_foresee);
	if (arena_try(&run.arena, dispatch, &run))
		return run.status;
	arena_free(&run.arena); /* the message needs memory too */
	cli_fail(EXIT_BAD_INPUT, "out of memory");
}
