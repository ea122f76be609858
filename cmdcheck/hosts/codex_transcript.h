/* What Codex tells a hook only through the chat's transcript. */
#pragma once

#include "base/text.h"

#include <jansson.h>

/* Either is NULL if it can't be found. */
struct codex_transcript {
	const json_t *turn;      /* the latest turn's folder, sandbox and modes */
	const json_t *arguments; /* of the tool call, as the model gave them */
};

struct codex_transcript codex_transcript_read(struct arena *arena, const char *path,
                                              const char *call_id);
