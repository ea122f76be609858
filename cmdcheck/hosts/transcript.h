/* The shell commands in the transcripts that the hosts keep of their chats. */
#pragma once

#include "base/table.h"
#include "base/text.h"

#include <jansson.h>
#include <limits.h>

struct transcript_call {
	const char *command;
	size_t length;
	const char *project; /* the folder that the chat works in; NULL if it isn't recorded */
	const char *cwd;     /* absolute if there is a project; NULL if nothing is recorded */
	bool never_asks;     /* the host was in a mode in which it asks about no command */
};

typedef VECTOR(struct transcript_call) transcript_calls;

/* Reads any number of files in turn. Start one with its arena. */
struct transcripts {
	struct arena *arena;
	struct table seen; /* hosts write a call several times, and copy it into a resumed chat */
	size_t file_count;
	/* Of the present file. */
	bool is_recognised, never_asks;
	char project[PATH_MAX], folder[PATH_MAX];
};

/* `path` may be NULL. Gemini CLI keeps a chat's folder in a file beside its transcripts. */
void transcripts_start_file(struct transcripts *transcripts, struct arena *arena, const char *path);
/*
 * Takes one line of a transcript, or a whole one that is a single JSON document, and adds the calls
 * that are new. False if the file doesn't look like a transcript so far.
 */
bool transcripts_take(struct transcripts *transcripts, struct arena *arena, const json_t *record,
                      transcript_calls *calls);
