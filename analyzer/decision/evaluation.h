/* What the parts of the decision share while they weigh one command. */
#pragma once

#include "analyzer/decision/checker.h"
#include "base/table.h"

/* What a command is known to need beyond the policy's sandbox. It fits if there are no reasons. */
struct needs {
	decision_reasons reasons;
	bool outside, network, git_commits;
	bool useless_inside; /* for want of something that no grant can give */
	bool login;          /* or a service's socket */
	bool mount, path;
	bool protected_files; /* git would change some, which no saved answer has seen */
	bool secret;          /* it names one, which a grant would open */
	bool barred;          /* from the network that it needs, which leaving would grant */
	enum network_mode network_mode; /* the least that serves it */
	grant_list grants;              /* what a yes would open */
	grant_list lasting;             /* what earlier answers have opened */
	string_list cache_folders;      /* resolved once, since a command may have many effects */
};

/* A flag that turns scripts off, and where in the text it goes. */
struct insertion {
	uint32_t at;
	const char *flag;
};

struct install {
	bool attempted; /* some command fetches packages */
	bool plain;     /* and the whole line is nothing but plain installs */
	struct decision_reason reason;
	string_list environment;
	VECTOR(struct insertion) insertions;
	const char *unset; /* a variable that the package manager refuses; or NULL */
	const char *command;
};

struct evaluation {
	struct arena *arena;
	const struct checker *checker;
	const struct policy *policy;
	const struct question *question;
	const struct proof_request *request;
	const struct proof *proof;
	const char *cwd;
	enum approval level; /* what the deciding pass through the table approved */
	/* Each is worked out once, when it is first asked for. */
	struct needs *needs;
	struct install *install;
	decision_reasons *git_secrets;
	string_list git_secret_files; /* the files that those reasons are about */
	struct secret_uses *secret_uses;
	struct logins *logins;
	struct table repositories; /* that logins have looked at, by their top */
	struct reason_index *reasons;
};

/* facts.c: readings of the proof. */

struct decision_reason reason_new(const struct evaluation *eval, const char *code, struct span span,
                                  const char *format, ...) PRINTF_LIKE(4, 5);
struct decision_reason reason_from_proof(const struct reason *unproven);
/* The same for an answer, where an address must not show its login. */
struct decision_reason reason_to_show(struct arena *arena, const struct reason *unproven);
struct decision_reason reason_of_edit(const struct evaluation *eval, const struct effect *effect);
/* Names a setting of the policy as the reason's rule, with who set it. */
struct decision_reason reason_with_setting(const struct evaluation *eval,
                                           struct decision_reason reason, const char *key,
                                           const char *value);
struct span evaluation_whole_span(const struct evaluation *eval);
/* Where a process starts that is told to start in `cwd`, from the clean `folder`. */
const char *path_to_start_in(struct arena *arena, const char *folder, const char *cwd);
/* As a person would write it: relative inside the workspace. */
const char *evaluation_shown_path(const struct evaluation *eval, const char *path);

#define REASON_BIT(name) (1U << REASON_##name)
/* A recursive read, or a path that wasn't looked at, may meet a secret. The sandbox masks it. */
#define MASKED_REASONS (REASON_BIT(UNNAMED_SECRET) | REASON_BIT(LONG_WALK) | REASON_BIT(NO_DISK))
/*
 * Unproven code may have replaced a path with a link. In the sandbox that is harmless, because the
 * link's target is confined too.
 */
#define WALLED_REASONS (MASKED_REASONS | REASON_BIT(AFTER_CODE))

/* The set of REASON_BITs that one command gave. */
unsigned evaluation_reason_bits(struct evaluation *eval, const struct invocation *invocation);
bool effect_changes(const struct effect *effect);
/* Whether `proofs.approve` at this level lets the effect start without a question. */
bool effect_is_approved(const struct effect *effect, enum approval level);
/* The text of an argument; "" if it is unknown or there is none. */
const char *invocation_word(const struct invocation *invocation, size_t index);
bool invocation_is_named(const struct invocation *invocation, const char *name);
/* Where git's subcommand stands, after its own options; 0 if it isn't git or that is unknown. */
size_t git_subcommand_index(const struct invocation *invocation);
const char *git_subcommand(const struct invocation *invocation);

/* heuristics.c: what keeps `auto` from starting a command. Each returns whether it filled `reason`.
 */

bool heuristic_deletes(struct evaluation *eval, struct decision_reason *reason);
/* Whether it may delete more than the proof's effects say. */
bool heuristic_deletes_unlisted(struct evaluation *eval, struct decision_reason *reason);
bool heuristic_names_secret(struct evaluation *eval, struct decision_reason *reason);
/* The same, but only for the words of programs that aren't described. */
bool heuristic_find_secret_word(struct evaluation *eval, struct decision_reason *reason);
bool heuristic_edits(struct evaluation *eval, struct decision_reason *reason);

typedef bool word_test(struct evaluation *eval, const char *cwd, const char *word,
                       const void *data);
/* Looks through the words whose meaning the proof doesn't give, and the strings quoted in them. */
bool heuristic_find_word(struct evaluation *eval, word_test *test, const void *data,
                         struct argument *word);
/* The clean path that a word such as --file=~/x may mean; or NULL. */
const char *heuristic_path_of_word(struct evaluation *eval, const char *cwd, const char *word);

/* rules/hidden.c */

enum hiding { HIDES_NOTHING, MAY_HIDE_A_COMMAND, HIDES_A_COMMAND };
typedef VECTOR(argument_list) piece_list;

/* `at` points into the proof's invocations. */
enum hiding hidden_command_in(struct evaluation *eval, const struct invocation *const *at);
/* What look like commands in one word of shell, or of some other language. None is empty. */
piece_list hidden_commands_split(struct arena *arena, const char *text, bool is_shell);

/* rules/catch.c, rules/paths.c and rules/cover.c */

enum match { MATCH_NONE, MATCH_POSSIBLE, MATCH_CERTAIN };

/* What stops a command that reaches a path of a rule in a way that the proof doesn't show. */
enum backing {
	BACKED_BY_WALLS, /* the sandbox enforces these very rules */
	BACKED_BY_MASKS, /* it only keeps the policy's secrets */
	WITHOUT_WALLS,
};

/* Holds deny or ask rules against all commands and paths; fills `reason` for the best match. */
enum match rules_catch(struct evaluation *eval, const permission_rules *rules, const char *kind,
                       enum backing backing, struct decision_reason *reason);
enum match rules_catch_path(struct evaluation *eval, const struct permission_rule *rule,
                            enum backing backing, struct span *span);

struct coverage {
	const permission_rules *rules;
	enum approval level;
	bool sandboxed; /* it will run inside the walls */
	/* The result: one rule for each command that isn't so proven. */
	VECTOR(const struct permission_rule *) used;
	struct span span;
};

/* Whether the allow rules cover whatever is not proven up to the level. */
bool rules_cover(struct evaluation *eval, struct coverage *coverage);
/* Whether every command that may start is known by name, as any approval by rule demands. */
bool rules_commands_are_known(const struct evaluation *eval);

/* Whether a rule for this wrapper is one for what it starts, as for `uv run` and npx. */
bool rules_pass_through(struct evaluation *eval, const struct invocation *wrapper);
/* Whether PATH finds one of its programs where commands can write. */
bool rules_program_is_shadowed(struct evaluation *eval);

/* needs.c */

const struct needs *needs_of(struct evaluation *eval);
/* The tightest profile that fits a command which needs nothing more than the policy gives. */
struct profile profile_within_policy(struct evaluation *eval);
/* What a yes grants. */
struct profile profile_on_yes(struct evaluation *eval);
struct profile profile_without_walls(void);
/* Whether nothing may run outside the sandbox: `offline`, or a folder trusted read-only. */
bool needs_sandbox_is_required(const struct policy *policy);
bool needs_git_commits_grantable(const struct policy *policy);
/* The most network that a yes can grant. */
enum network_mode needs_network_ceiling(const struct policy *policy);

/* saved/match.c */

/* The saved answer that covers the command, with the profile that it keeps; or NULL. */
const struct saved_answer *saved_answer_for(struct evaluation *eval, enum approval level,
                                            struct profile *profile);
/* Whether a prefix, whose other words nobody has seen, may take this command out of the sandbox. */
bool saved_prefix_may_leave(struct evaluation *eval);
/* The same for acting under the user's login. True if the command needs none. */
bool saved_prefix_may_log_in(struct evaluation *eval);
/* The policy's allow rules, then the saved prefixes. */
permission_rules saved_allow_rules(struct evaluation *eval);

/* installs/installs.c */

const struct install *install_of(struct evaluation *eval);
/* Whether the command fetches packages, plainly or not. */
bool install_fetches_packages(struct evaluation *eval, const struct invocation *invocation);
/* In `auto`, an install with --offline is sandboxed like any build, and so may run its scripts. */
bool install_is_offline(const struct evaluation *eval, const struct invocation *command);

/* git/review.c and git/push.c */

/* Why a `git add` or `git commit` on the line must ask. Starts git. */
const decision_reasons *git_secrets_taken_in(struct evaluation *eval);
/* Adds what each `git push` on the line would send. Starts git. */
void git_describe_pushes(struct evaluation *eval, decision_reasons *reasons);

/* rules/suggest.c */

void suggest_rules(struct evaluation *eval, enum approval level, struct answer *answer);

/* settle.c: fills in the decision, its reasons, the profile and the suggestions. */

void decision_make(struct evaluation *eval, struct answer *answer);
