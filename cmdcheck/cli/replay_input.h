/* The past commands in audit logs, batch files and the hosts' transcripts. */
#pragma once

#include "cmdcheck/cli/checkers.h"
#include "cmdcheck/cli/log_files.h"

enum past_source { PAST_BATCH, PAST_AUDIT, PAST_TRANSCRIPT };

struct past_command {
	enum past_source source;
	const char *command, *cwd;
	size_t length;
	struct line_settings settings;
	const char *decision; /* as it was recorded; NULL if it wasn't */
	bool host_asked, is_redacted, was_in_chat;
};

/* Returns NULL, or why the command can't be judged. */
typedef const char *past_handler(struct arena *arena, const struct past_command *past, void *data);

/* A folder among the files stands for the JSON files below it. Exits if a file can't be read. */
void replay_read(struct arena *arena, struct log_reading *reading, past_handler *handler,
                 void *data);
