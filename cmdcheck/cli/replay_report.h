/* What a replay has counted, as JSON and as text. */
#pragma once

#include "cmdcheck/cli/tally.h"
#include "policy/layers/policy.h"

struct replay_report {
	size_t commands, skipped, redacted, decisions[DECISION_SANDBOX + 1];
	size_t from_transcripts, without_disk;
	size_t asked_before; /* a command with no recorded decision counts as one that asked */
	size_t maybe_asked;  /* those of them that are from transcripts */
	size_t saved, added;
	struct tally causes, rules, answers;
};

void replay_report_add_json(struct buffer *out, const struct replay_report *report);
void replay_report_add_text(struct buffer *out, const struct replay_report *report);
