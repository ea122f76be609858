#include "cmdcheck/cli/run_result.h"

#include "base/json_text.h"

enum { RESULT_VERSION = 1, TEXT_LIMIT = 2000 };

static const char *const outcome_names[] = {
#define X(name, text) text,
	AUDIT_OUTCOMES(X)
#undef X
};

/* Cut, so that the line fits a pipe whose reader is waiting for the exit. */
static void add_text(struct buffer *out, const char *name, const char *text)
{
	if (!text)
		return;
	buffer_printf(out, ", \"%s\": ", name);
	buffer_add_json_bytes(out, text, strnlen(text, TEXT_LIMIT));
}

static void add_switch(struct buffer *out, const char *name, bool value)
{
	buffer_printf(out, ", \"%s\": %s", name, value ? "true" : "false");
}

const char *run_result_line(struct arena *arena, const struct run_result *result)
{
	const struct answer *answer = result->answer;
	const struct audit_result *audit = &result->session.audit;
	const bool denied = answer && answer->decision == DECISION_DENY;
	struct buffer out = {.arena = arena};

	buffer_printf(&out, "{\"version\": %d, \"kind\": \"result\"", RESULT_VERSION);
	add_text(&out, "outcome", denied ? "denied" : outcome_names[audit->outcome]);
	buffer_printf(&out, ", \"exit\": %d", audit->status);
	add_text(&out, "reason", answer ? answer_summary(arena, answer) : result->problem);
	add_text(&out, "decision", answer ? policy_decision_names[answer->decision] : NULL);
	add_text(&out, "answer", result->reply);
	add_switch(&out, "sandboxed", audit->sandboxed);
	add_switch(&out, "retried", result->retried);
	add_switch(&out, "keepsRunning", result->session.left_process);
	add_text(&out, "stoppedBy", result->session.retry.why);
	if (audit->refused.count) {
		buffer_add_text(&out, ", \"refused\": ");
		grant_add_json(&out, &audit->refused);
	}
	if (result->folder) {
		buffer_add_text(&out, ", \"cwd\": ");
		buffer_add_json(&out, result->folder);
	}
	add_text(&out, "auditId", result->audit_id);
	add_text(&out, "policyHash", answer ? answer->checker->policy_hash : NULL);
	buffer_add_text(&out, "}\n");
	return buffer_text(&out);
}
