/* What the writers of polc export share. */
#pragma once

#include "compiler/cli/polc.h"

enum command_form {
	FORM_EXACT = 1 << 0,      /* npm test */
	FORM_PREFIX = 1 << 1,     /* git log * */
	FORM_GLOB = 1 << 2,       /* git * --force */
	FORM_EVERYTHING = 1 << 3, /* a star alone */
};

/* A Bash() rule, in a form that the host has. */
struct exported_command {
	enum decision decision;
	enum command_form form;
	const char *pattern, *message;
	string_list words; /* the whole words before the first star, without their quotes */
	bool has_operator, has_plain_star, has_option;
};

struct exported_path {
	enum decision decision;
	const struct permission_rule *rule;
};

struct exporter {
	struct arena *arena;
	const struct policy *policy;
	const struct export_host *host;
	VECTOR(struct exported_command) commands; /* allow, then ask, then deny */
	VECTOR(struct exported_path) paths;
	bool written[KEY_COUNT]; /* keys that need no more to be said */
	struct buffer remarks;   /* for standard error */
	size_t looser;
};

struct export_host {
	const char *name, *title;
	const char *place; /* where its output goes */
	unsigned forms;
	const char *wildcards; /* characters that only the host takes for one */
	bool asks, has_paths;
	bool has_sandbox; /* its output can turn one on, for allowed commands too */
	void (*write)(struct exporter *exporter, struct job *job);
};

extern const struct export_host export_claude, export_codex, export_gemini, export_opencode,
	export_cursor, export_copilot;

/* Fills `commands` and `paths` from the policy's rules and its mode. */
void export_rules(struct exporter *exporter);

enum remark_kind { REMARK_NOTE, REMARK_STRICTER, REMARK_LOOSER };

/* Tells how the output differs from the policy. `setting` is the cause, and may be NULL. */
void export_remark(struct exporter *exporter, enum remark_kind kind, const struct setting *setting,
                   const char *format, ...) PRINTF_LIKE(4, 5);
/* The value in force, if a layer set it. */
const struct setting *export_layer_value(const struct exporter *exporter, enum key_id key);
/* The loosest mode that a user can choose. */
enum mode export_mode_ceiling(const struct policy *policy);
/* A path as the hosts write it, which differ in how they start one at the root or the workspace. */
const char *export_path_text(const struct exporter *exporter, struct path_pattern path,
                             const char *root, const char *workspace);
/* Adds text to the list with this dotted name, unless it is there. */
void export_append(struct arena *arena, json_t *root, const char *name, const char *text);
