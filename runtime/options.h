/* polrun's command line, and how it bends the bundle's rules. */
#pragma once

#include "policy/rules/bundle.h"
#include "runtime/plan/findings.h"

enum { EXIT_TIMEOUT = 124, EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

enum action {
	ACTION_RUN,
	ACTION_PROBE,
	ACTION_QUICK_PROBE,
	ACTION_MACHINE_PROBE,
	ACTION_SELF_TEST,
	ACTION_HOLD,
	ACTION_HELP,
	ACTION_VERSION
};

struct options {
	enum action action;
	const char *bundle, *policy_hash, *workspace, *report;
	const char *chat, *label; /* the chat's folder, and what its list calls this command */
	string_list command; /* the program and its arguments, with a free place before and NULL
	                        after */
	bool read_only, git_commits, no_sockets, detached, no_wait, quiet, server, keeps_running;
	bool no_caches, socket_owners;
	const char *git_config_copy;
	bool git_rebase, git_alone;
	bool sets_network;
	enum network_mode network;
	grant_list grants;
	string_list variables, masks, unwritable, linkless;
	struct search_options search;
	VECTOR(uint16_t) publish;
	VECTOR(int) kept_descriptors;
	int question_fd, answer_fd; /* -1 if there is nobody to ask */
	uint64_t timeout_seconds;
};

extern const char options_help[];

/* These return NULL, or what is wrong. */
const char *options_parse(struct arena *arena, int count, char **words, struct options *options);
/* Changes the bundle's rules as the flags say, as far as the managed layer lets them. */
const char *options_apply(struct arena *arena, const struct options *options,
                          struct bundle *bundle);
/* The shorter of --timeout and the policy's limit, in seconds; 0 if there is neither. */
uint64_t options_timeout(const struct options *options, const struct bundle *bundle);
const char *network_mode_text(enum network_mode mode);
/* Decimal digits up to `stop`; -1 for anything else. */
int options_number(const char *text, char stop);
