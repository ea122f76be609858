/*
 * libcmdcheck: decides whether a shell command may start. See docs/library.md.
 *
 * Any number of threads may use one checker at once. The library reads the process's environment,
 * so don't change that while a call runs. It never prints and never exits.
 */
#ifndef CMDCHECK_H
#define CMDCHECK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct cmdcheck;
struct cmdcheck_answer;

/* The values are the exit codes of the cmdcheck program. */
enum cmdcheck_decision {
	CMDCHECK_ALLOW = 0,
	CMDCHECK_ASK = 1,
	CMDCHECK_DENY = 2,
	CMDCHECK_SANDBOX = 3 /* start it without asking, but only under polrun */
};

enum cmdcheck_verdict { CMDCHECK_READ_ONLY, CMDCHECK_CONFINED, CMDCHECK_UNPROVEN };

const char *cmdcheck_version(void);

/*
 * Reads the policy. `settings` is NULL, or names and values in turn and then NULL. The names are
 * the program's flags (workspace, cwd, mode, shell, chat, managed, policy, project) and "tools",
 * the folder that holds polrun. "no-disk" with the value "true" judges without looking at the
 * workspace. Returns NULL only when memory runs out.
 */
struct cmdcheck *cmdcheck_open(const char *const *settings);
/* Nonzero if the policy was read. Otherwise the checker gives no answers. */
int cmdcheck_is_ready(const struct cmdcheck *checker);
/* The errors and warnings of the last reading of the policy, ready to print; "" if none. */
const char *cmdcheck_messages(const struct cmdcheck *checker);
/* Reads the policy and the saved answers again. No other call may use the checker meanwhile. */
int cmdcheck_reload(struct cmdcheck *checker);
void cmdcheck_close(struct cmdcheck *checker);

/*
 * Judges a command against the disk as it is now. `cwd` may be NULL. Returns NULL if the checker
 * isn't ready or memory runs out; the functions below take that as a denial. Free an answer before
 * its checker is reloaded or closed.
 */
struct cmdcheck_answer *cmdcheck_check(const struct cmdcheck *checker, const char *command,
                                       size_t length, const char *cwd);
enum cmdcheck_decision cmdcheck_answer_decision(const struct cmdcheck_answer *answer);
enum cmdcheck_verdict cmdcheck_answer_verdict(const struct cmdcheck_answer *answer);
/* These two live as long as the answer; NULL when memory runs out. `id` is JSON text, or NULL. */
const char *cmdcheck_answer_json(struct cmdcheck_answer *answer, const char *id);
const char *cmdcheck_answer_text(struct cmdcheck_answer *answer, int colour);
/* The hash of the policy that decided; NULL for no answer. */
const char *cmdcheck_answer_policy_hash(const struct cmdcheck_answer *answer);
/*
 * The argument list that runs the command in its sandbox, ending in NULL. Start it in the folder
 * that was checked, and for `ask` only after a yes. polrun refuses it under a bundle of any other
 * policy. NULL for a denial, where the command runs outside the sandbox, and without a workspace.
 */
const char *const *cmdcheck_answer_polrun(struct cmdcheck_answer *answer);

/*
 * The ways to say yes to an `ask`, from index 0, which is "once". The others are among "chat",
 * "exact", "prefix", "auto" and "trust". Returns the name, or NULL past the last one. `label` may
 * be NULL; otherwise it gets words for a button. Both live as long as the answer.
 */
const char *cmdcheck_answer_choice(struct cmdcheck_answer *answer, size_t index,
                                   const char **label);
/*
 * Saves one of these choices, as a person's answer. Returns NULL, or why nothing was saved. It
 * counts in this checker after cmdcheck_reload().
 */
const char *cmdcheck_answer_save(struct cmdcheck_answer *answer, const char *choice);
void cmdcheck_answer_free(struct cmdcheck_answer *answer);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
