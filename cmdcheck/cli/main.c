/* cmdcheck: finds the subcommand and runs it with one arena. */
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/session/git/signer.h"
#include "cmdcheck/session/undo/cover.h"
#include "policy/layers/suggest.h"

#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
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

/* What people try, because other programs have it. */
static const struct {
	const char *word, *meant;
} other_names[] = {
	{"help", "--help"},   {"version", "--version"}, {"uninstall", "install HOST --undo"},
	{"status", "doctor"}, {"check", "-c COMMAND"},
};

/* Returns if the word looks more like the start of a shell command. */
static void refuse_near_miss(const char *word)
{
	struct suggestion guess = {.written = word};

	for (const struct subcommand *each = subcommands; each->name; each++)
		/* `ls` and `rm` are no slips for `ps` and `run`. */
		if (strlen(word) > 2 && each->run != cli_exec_main)
			suggest_closest(&guess, each->name);
	for (size_t i = 0; i < COUNT_OF(other_names); i++)
		if (text_equal(word, other_names[i].word))
			guess.best = other_names[i].meant;
	if (guess.best)
		cli_fail(EXIT_USAGE, "unknown subcommand '%s'; did you mean `cmdcheck %s`?", word,
		         guess.best);
}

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
	if (signer_stand_in_is_called(run->argc, run->argv)) {
		run->status = signer_stand_in_main(&run->arena, run->argc, run->argv);
		return;
	}
	if (run->argc > 1 && run->argv[1][0] != '-')
		refuse_near_miss(run->argv[1]);
	run->status = cli_check_main(&run->arena, run->argc, run->argv);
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
