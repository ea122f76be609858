/* The table of agent hosts: how each one asks, how it is answered, and where its settings are. */
#pragma once

#include "cmdcheck/session/ticket.h"

#include <jansson.h>

struct host_event {
	const char *name;
	const char *tool;  /* NULL: the event is about shell commands alone */
	bool is_gate;      /* it decides, but can't rewrite the command */
	const char *entry; /* what `install` registers, as JSON, less the command */
};

/* What the agent's own "run this outside the sandbox" option means. */
enum host_escape {
	ESCAPE_NONE,
	ESCAPE_UNLESS_ASKED, /* the host also needs that option for any other question */
	ESCAPE_WANTED,
};

struct host_request {
	const json_t *body;
	const json_t *input; /* the tool's arguments */
	const struct host_event *event;
	const char *chat;
	bool ends_chat;           /* it is the host's end-of-session event */
	const char *cannot_ask;   /* why an `ask` would reach nobody */
	bool project_is_stated;   /* otherwise the chat's first project is kept */
	bool mode_is_presumed;    /* the call's limits on writing are a guess, on the safe side */
	bool command_is_optional; /* the tool has other uses */
	bool shell_is_users;      /* each command gets a new one, which only the user has set up */
	bool rule_must_match;     /* an allow counts only if the wrapper's allow rule matches too */
	bool may_go_unwrapped; /* that rule is missing, and the host can judge a read by itself */
	bool has_own_sandbox;  /* which the wrapper has to be let out of */
	bool forgives_status_one; /* of this command, but not of the wrapper */
	enum host_escape escape;
	enum shell shell;
	struct host_call call;
};

struct host_reply {
	const char *decision; /* allow, ask or deny */
	const char *reason;
	const char *command; /* what to run instead, or NULL */
};

enum host_trait {
	HOST_APPROVES_BY_RULE = 1 << 0, /* a hook's allow counts only through the wrapper's rule */
	HOST_ASKS_BY_RULE = 1 << 1,     /* and so does its ask */
	HOST_KEEPS_FOLDER = 1 << 2,     /* a `cd` lasts until the next command */
	HOST_ASKS_AT_GATE = 1 << 3,
	HOST_MAY_SKIP_QUESTIONS = 1 << 4, /* it may start a command whose question it never put */
	HOST_SHOWS_WRAPPER = 1 << 5,      /* its question shows the rewritten command */
	HOST_LISTS_WRAPPER = 1 << 6,      /* `install` adds the wrapper to permissions.allow */
	HOST_PASSES_ALIASES = 1 << 7,     /* the wrapper's line may list its shell's definitions */
	HOST_HIDES_ERRORS = 1 << 8,       /* the model is told a hook's reply, never its stderr */
	HOST_DROPS_UNREAD = 1 << 9,       /* output that it has yet to read when the command ends */
};

struct wrapper;

struct host {
	const char *name, *title;
	const char *marker; /* a field that only its requests have: hosts load each other's hooks */
	unsigned traits;
	/* Its folder is ~/`folder`, or $`folder_variable`/`folder_below_variable`. */
	const char *folder, *folder_variable, *folder_below_variable;
	const char *settings_file;
	const char *plugin; /* for a host without hooks: the code that is that whole file */
	const char *command_key;
	const char
		*background_key; /* of the tool's option to keep a command running, if we see it */
	bool settings_have_version;
	const char
		*needs[2]; /* a section and a key that `install` sets to true, unless it is set */
	const char *mode_record; /* the file that we read its mode from, as FOLDER/CHAT/NAME */
	struct host_event events[2];
	struct host_event end_event;    /* ends the chat's sandbox. The hook works without it */
	const char *const *other_tools; /* that run commands too; ends in NULL */
	const char *const *environment; /* what it sets for commands, but not for hooks */
	const char *helper; /* a program that it stands in for, as a glob below its folder */
	const char *const *stand_ins; /* programs that its shell replaces with functions */

	/* Fills in what is particular to the host. These return NULL, or what is wrong. */
	const char *(*read)(struct arena *arena, struct host_request *request);
	const char *(*add_rules)(struct arena *arena, const struct host_call *call,
	                         const struct checker *checker, struct host_limits *limits);
	json_t *(*reply)(const struct host_request *request, const struct host_reply *reply);

	const char *wrapper_rules_file;
	void (*write_wrapper_rules)(struct buffer *out, const struct wrapper *wrapper);
	/* Why it would skip a hook that is registered in that file; NULL if no reason is known. */
	const char *(*obstacle)(struct arena *arena, const char *folder, const json_t *settings);
	/* What `install` should tell about its settings, though the hook works; or NULL. */
	const char *(*remark)(struct arena *arena);
};

extern const struct host host_claude, host_codex, host_gemini, host_cursor, host_copilot,
	host_opencode;
/* Ends in NULL. */
extern const struct host *const host_table[];

#define HOST_NAMES "claude, codex, gemini, cursor, copilot or opencode"
#define HOST_EACH_EVENT(event, host)                                                               \
	for (const struct host_event *event = (host)->events; /* NOLINT(bugprone-macro-*) */       \
	     (event) < (host)->events + COUNT_OF((host)->events) && (event)->name; (event)++)

const struct host *host_find(const char *name);
const char *host_folder(struct arena *arena, const struct host *host, const char *home);

/*
 * Reads a hook's input. NULL, or what is wrong. A request about anything but a shell command
 * is left without a command.
 */
const char *host_read_request(struct arena *arena, const struct host *host, const char *text,
                              size_t length, struct host_request *request);

/* For the adapters. */

/* The variable's value if that is an absolute path, else NULL. */
const char *host_path_variable(const char *name);
/* zsh if the program is, and otherwise bash, which is what hosts fall back on. */
enum shell host_shell_of(const char *program);
/* A new copy of the tool's arguments with another command. */
json_t *host_input_with(const struct host_request *request, const char *command);
/* The reply in the shape that Claude Code defined and others took over. */
json_t *host_reply_as_claude(const struct host_request *request, const struct host_reply *reply);
/* Takes the host's plan mode and its wish about edits from a `permission_mode` field. */
void host_read_permission_mode(struct host_request *request);
