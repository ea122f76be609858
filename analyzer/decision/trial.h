/* What the parts of the decision share while they weigh one command. */
#pragma once

#include "analyzer/decision/checker.h"

/* What a command is known to need beyond the policy's sandbox. It fits if there are no grounds. */
struct needs {
	ground_list grounds;
	bool outside, network, git_commits;
	bool useless_inside; /* without the user's logins, or a container service */
	bool mount, path;
	bool barred;       /* from the network that it needs, which leaving would grant */
	string_list hosts; /* those that a yes may let through */
};

/* A flag that turns scripts off, and where in the text it goes. */
struct insertion {
	uint32_t at;
	const char *flag;
};

struct install {
	bool attempted; /* some command fetches packages */
	bool plain;     /* and the whole line is nothing but plain installs */
	struct ground ground;
	string_list environment;
	VECTOR(struct insertion) insertions;
	bool has_yarn;
	const char *command;
};

struct trial {
	struct arena *arena;
	const struct checker *checker;
	const struct policy *policy;
	const struct question *question;
	const struct proof_request *request;
	const struct proof *proof;
	const char *cwd;
	/* Each is worked out once, when it is first asked for. */
	struct needs *needs;
	struct install *install;
	ground_list *git_secrets;
	struct reason_index *reasons;
};

/* facts.c: readings of the proof. */

struct ground ground_new(const struct trial *trial, const char *code, struct span span,
                         const char *format, ...) PRINTF_LIKE(4, 5);
struct ground ground_of_reason(const struct reason *reason);
/* Names a setting of the policy as the ground's rule, with who set it. */
struct ground ground_by_setting(const struct trial *trial, struct ground ground, const char *key,
                                const char *value);
struct span whole_span(const struct trial *trial);
/* Where a process starts that is told to start in `cwd`, from the clean `folder`. */
const char *folder_to_start_in(struct arena *arena, const char *folder, const char *cwd);
/* As a person would write it: relative inside the workspace. */
const char *shown_path(const struct trial *trial, const char *path);

#define REASON_BIT(name) (1U << REASON_##name)
/* What the sandbox alone makes harmless: the † cases. */
#define MASKED_REASONS (REASON_BIT(UNNAMED_SECRET) | REASON_BIT(LONG_WALK))
/* Behind walls, a path that other code may have turned leads nowhere that this code couldn't go. */
#define WALLED_REASONS (MASKED_REASONS | REASON_BIT(AFTER_CODE))

/* The set of REASON_BITs that one command gave. */
unsigned reasons_of(struct trial *trial, const struct invocation *invocation);
bool effect_changes(const struct effect *effect);
/* Whether `proofs.approve` at this level lets the effect start without a question. */
bool effect_is_approved(const struct effect *effect, enum approval level);
/* The text of an argument; "" if it is unknown or there is none. */
const char *word_at(const struct invocation *invocation, size_t index);
bool is_named(const struct invocation *invocation, const char *name);
/* Where git's subcommand stands, after its own options; 0 if it isn't git or that is unknown. */
size_t git_subcommand_index(const struct invocation *invocation);
const char *git_subcommand(const struct invocation *invocation);

/* signs.c: what keeps `auto` from starting a command. Each returns whether it filled `ground`. */

bool shows_deleting(struct trial *trial, struct ground *ground);
bool names_secret(struct trial *trial, struct ground *ground);
bool shows_editing(struct trial *trial, struct ground *ground);

typedef bool word_test(struct trial *trial, const char *cwd, const char *word, const void *data);
/* Looks through the words whose meaning the proof doesn't give, and the strings quoted in them. */
bool find_undescribed_word(struct trial *trial, word_test *test, const void *data,
                           struct argument *word);
/* The clean path that a word such as --file=~/x may mean; or NULL. */
const char *path_named_by(struct trial *trial, const char *cwd, const char *word);

/* hidden.c */

enum hiding { HIDES_NOTHING, MAY_HIDE_A_COMMAND, HIDES_A_COMMAND };
typedef VECTOR(argument_list) piece_list;

/* `at` points into the proof's invocations. */
enum hiding hiding_of(struct trial *trial, const struct invocation *const *at);
/* What look like commands in one word of shell, or of some other language. None is empty. */
piece_list pieces_of(struct arena *arena, const char *text, bool is_shell);

/* rules_catch.c, rules_paths.c and rules_cover.c */

enum match { MATCH_NONE, MATCH_POSSIBLE, MATCH_CERTAIN };

/* What stops a command that reaches a path of a rule in a way that the proof doesn't show. */
enum backing {
	BACKED_BY_WALLS, /* the sandbox enforces these very rules */
	BACKED_BY_MASKS, /* it only keeps the policy's secrets */
	WITHOUT_WALLS,
};

/* Holds deny or ask rules against all commands and paths; fills `ground` for the best match. */
enum match rules_catch(struct trial *trial, const permission_rules *rules, const char *kind,
                       enum backing backing, struct ground *ground);
enum match path_rule_catch(struct trial *trial, const struct permission_rule *rule,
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
bool rules_cover(struct trial *trial, struct coverage *coverage);
/* Whether every command that may start is known by name, as any approval by rule demands. */
bool commands_are_known(const struct trial *trial);

/* Whether a rule for this wrapper is one for what it starts, as for `uv run` and npx. */
bool passes_rule_on(struct trial *trial, const struct invocation *wrapper);
/* Whether PATH finds one of its programs where commands can write. */
bool has_impostor(struct trial *trial);

/* needs.c */

const struct needs *trial_needs(struct trial *trial);
/* The tightest profile that fits a command which needs nothing more than the policy gives. */
struct profile profile_within_policy(struct trial *trial);
/* What a yes grants. */
struct profile profile_on_yes(struct trial *trial);
struct profile profile_without_walls(void);
/* Whether nothing may run outside the sandbox: `offline`, or a folder trusted read-only. */
bool walls_are_required(const struct policy *policy);
bool git_commits_can_be_granted(const struct policy *policy);
/* The most network that a yes can grant. */
enum network_mode network_ceiling(const struct policy *policy);

/* saved.c */

/* The saved answer that covers the command, with the profile that it keeps; or NULL. */
const struct grant *saved_answer_for(struct trial *trial, enum approval level,
                                     struct profile *profile);
/* Whether a prefix, whose other words nobody has seen, may take this command out of the sandbox. */
bool prefix_may_leave(struct trial *trial);
/* The policy's allow rules, then the saved prefixes. */
permission_rules allow_rules_with_saved(struct trial *trial);

/* installs.c */

const struct install *trial_install(struct trial *trial);
/* Whether the command fetches packages, plainly or not. */
bool fetches_packages(struct trial *trial, const struct invocation *invocation);

/* git_review.c and git_push.c */

/* Why a `git add` or `git commit` on the line must ask. Starts git. */
const ground_list *git_secrets_taken_in(struct trial *trial);
/* Adds what each `git push` on the line would send. Starts git. */
void git_describe_pushes(struct trial *trial, ground_list *grounds);

/* suggest.c */

void suggest_rules(struct trial *trial, enum approval level, struct answer *answer);

/* table.c: fills in the decision, its grounds, the profile and the suggestions. */

void decide(struct trial *trial, struct answer *answer);
