/* The rows of the decision table, in the order in which table.c tries them. */
#pragma once

/* No command matches the last four directly: they replace the row of an earlier answer. */
#define DECISION_ROWS(X)                                                                           \
	X(BAD_INPUT, "bad-input")                                                                  \
	X(COMMANDS_OFF, "commands-off")                                                            \
	X(UNTRUSTED, "untrusted")                                                                  \
	X(DENY_RULE, "deny-rule")                                                                  \
	X(OFFLINE, "offline")                                                                      \
	X(PLAN, "plan")                                                                            \
	X(NO_SANDBOX, "no-sandbox")                                                                \
	X(ASK_RULE, "ask-rule")                                                                    \
	X(HOST_ASKS, "host-asks")                                                                  \
	X(USES_SECRET, "uses-secret")                                                              \
	X(PROVEN, "proven")                                                                        \
	X(MASKED, "masked")                                                                        \
	X(RULE_OUTSIDE, "rule-outside")                                                            \
	X(SAVED_ANSWER, "saved-answer")                                                            \
	X(RULE_INSIDE, "rule-inside")                                                              \
	X(INSTALL, "install")                                                                      \
	X(REMOTE_READ, "remote-read")                                                              \
	X(FULL, "full")                                                                            \
	X(AUTO, "auto")                                                                            \
	X(CHAT, "chat")                                                                            \
	X(OTHERWISE, "otherwise")                                                                  \
	X(UNSEARCHED, "unsearched")                                                                \
	X(CANNOT_LEAVE, "cannot-leave")                                                            \
	X(STEPS, "steps")                                                                          \
	X(RETRY, "retry")

enum decision_row {
#define X(name, text) ROW_##name,
	DECISION_ROWS(X)
#undef X
};

const char *decision_row_name(enum decision_row row);
