/* Reasons quote the command, so only their codes are kept; command and rule are redacted. */
#include "cmdcheck/session/audit/audit.h"

#include "analyzer/decision/carried.h"
#include "analyzer/decision/report_only.h"
#include "base/json_text.h"
#include "cmdcheck/session/audit/record.h"
#include "cmdcheck/session/audit/redact.h"

#include <errno.h>
#include <sys/random.h>
#include <unistd.h>

static const char *const outcome_names[] = {
#define X(name, text) text,
	AUDIT_OUTCOMES(X)
#undef X
};

uint64_t audit_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

const char *audit_new_id(struct arena *arena)
{
	struct digest random = {0};

	if (getentropy(random.bytes, AUDIT_ID_LENGTH / 2) != 0)
		return NULL;
	return arena_strndup(arena, digest_hex(arena, random), AUDIT_ID_LENGTH);
}

const char *audit_time_text(struct arena *arena, time_t moment)
{
	char stamp[AUDIT_TIME_SIZE];
	struct tm parts;

	return gmtime_r(&moment, &parts) &&
	                       strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", &parts)
	               ? arena_strdup(arena, stamp)
	               : "";
}

static void add_milliseconds(struct buffer *line, const char *key, uint64_t microseconds)
{
	buffer_printf(line, ",\"%s\":%llu.%03u", key, (unsigned long long)(microseconds / 1000),
	              (unsigned)(microseconds % 1000));
}

/* Of a session's variables only the names are kept. Returns `text` if nothing is cut. */
static const char *command_to_keep(struct arena *arena, const struct checker *checker,
                                   const char *text)
{
	const string_list carried = carried_take(arena, checker, &text);
	struct buffer out = {.arena = arena};

	if (!carried.count)
		return redact_command(arena, text);
	VECTOR_EACH(statement, carried) {
		const int length = (int)strcspn(*statement, "=");
		buffer_printf(&out, "%.*s%s; ", length, *statement,
		              (*statement)[length] ? "=" REDACTED : "");
	}
	buffer_add_text(&out, redact_command(arena, text));
	return buffer_text(&out);
}

/* A saved answer's rule is a command, bare or in Bash(), and is kept as far as commands are. */
static const char *rule_to_keep(struct arena *arena, const struct checker *checker,
                                const struct decision_reason *reason, bool keeps_commands)
{
	static const char opening[] = "Bash(";
	const char *rule = reason->rule;
	const bool is_pattern = text_starts_with(rule, opening) && text_ends_with(rule, ")");

	if (!is_pattern && !text_equal(reason->code, "saved-answer"))
		return rule;
	if (!keeps_commands)
		return NULL;
	if (!is_pattern)
		return command_to_keep(arena, checker, rule);
	const char *pattern =
		arena_strndup(arena, rule + strlen(opening), strlen(rule) - sizeof opening);
	return arena_printf(arena, "%s%s)", opening, redact_command(arena, pattern));
}

static void add_reasons(struct buffer *line, const struct answer *answer, bool keeps_commands)
{
	const struct decision_reason *ruled = NULL;
	const char *previous = "";

	audit_record_add_text(line, "row", decision_row_name(answer->row));
	buffer_add_text(line, ",\"reasons\":[");
	VECTOR_EACH(reason, answer->reasons) {
		if (!ruled && reason->rule)
			ruled = reason;
		if (text_equal(previous, reason->code))
			continue;
		buffer_add_text(line, *previous ? "," : "");
		buffer_add_json(line, previous = reason->code);
	}
	buffer_add_char(line, ']');
	if (!ruled)
		return;
	audit_record_add_text(line, "rule",
	                      rule_to_keep(line->arena, answer->checker, ruled, keeps_commands));
	audit_record_add_text(line, "source", origin_text(line->arena, ruled->origin));
}

static void add_report_only(struct buffer *line, const struct answer *answer, bool keeps_commands)
{
	const char *problem;
	const struct answer *enforced = report_only_answer(line->arena, answer, &problem);

	audit_record_add_text(line, "reportOnlyError", problem);
	if (!enforced)
		return;
	buffer_add_text(line, ",\"reportOnly\":{\"decision\":");
	buffer_add_json(line, policy_decision_names[enforced->decision]);
	audit_record_add_text(line, "mode", policy_mode_names[enforced->mode]);
	add_reasons(line, enforced, keeps_commands);
	buffer_add_char(line, '}');
}

int audit_decision(struct arena *arena, const struct checker *checker, const char *id,
                   const char *caller, const struct answer *answer, uint64_t microseconds)
{
	const bool keeps_commands = checker->policy->audit.keep_commands;
	struct buffer line = audit_record_begin(arena, checker, "decision", id);

	audit_record_add_text(&line, "caller", caller);
	audit_record_add_text(&line, "workspace", checker->roots.workspace);
	audit_record_add_text(&line, "cwd", answer->cwd);
	if (keeps_commands) {
		const char *command = arena_strndup(arena, answer->command, answer->length);
		const char *kept = command_to_keep(arena, checker, command);
		audit_record_add_text(&line, "command", kept);
		buffer_add_text(&line, kept == command ? "" : ",\"redacted\":true");
	}
	audit_record_add_text(&line, "verdict", verdict_name(answer->proof->verdict));
	audit_record_add_text(&line, "decision", policy_decision_names[answer->decision]);
	audit_record_add_text(&line, "mode", policy_mode_names[answer->mode]);
	add_reasons(&line, answer, keeps_commands);
	add_report_only(&line, answer, keeps_commands);
	add_milliseconds(&line, "checkMs", microseconds);
	return audit_record_send(checker, &line);
}

int audit_file_refusal(struct arena *arena, const struct checker *checker, const char *caller,
                       const char *cwd, const struct file_refusal *refusal)
{
	const char *id = audit_new_id(arena);

	if (!id)
		return errno;
	struct buffer line = audit_record_begin(arena, checker, "file-tool", id);
	audit_record_add_text(&line, "caller", caller);
	audit_record_add_text(&line, "workspace", checker->roots.workspace);
	audit_record_add_text(&line, "cwd", cwd);
	audit_record_add_text(&line, "tool", refusal->tool);
	/* It is kept if it would be kept as a command's argument. */
	if (refusal->path && checker->policy->audit.keep_commands) {
		const char *command =
			arena_printf(arena, "cat %s", text_shell_quoted(arena, refusal->path));
		audit_record_add_text(&line, "path",
		                      redact_command(arena, command) == command ? refusal->path
		                                                                : REDACTED);
	}
	audit_record_add_text(&line, "decision", policy_decision_names[DECISION_DENY]);
	if (refusal->rule) {
		audit_record_add_text(&line, "rule", refusal->rule->written);
		audit_record_add_text(&line, "source", origin_text(arena, refusal->rule->origin));
	}
	return audit_record_send(checker, &line);
}

audit_connections audit_connections_in(struct arena *arena, const json_t *report)
{
	const json_t *refusals = json_object_get(report, "refusals");
	audit_connections found = {0};

	for (size_t i = 0; i < json_array_size(refusals); i++) {
		struct audit_connection each = {.host = "localhost", .reason = "port", .count = 1};
		const char *kind;
		/* A port that couldn't be published is no connection. */
		if (json_unpack(json_array_get(refusals, i), "{ss s?s si s?s s?I}", "kind", &kind,
		                "host", &each.host, "port", &each.port, "reason", &each.reason,
		                "count", &each.count) == 0 &&
		    !text_equal(each.reason, "publish"))
			VECTOR_PUSH(arena, found, each);
	}
	return found;
}

static void add_connections(struct buffer *line, const audit_connections *connections)
{
	if (!connections->count)
		return;
	buffer_add_text(line, ",\"refusedConnections\":[");
	VECTOR_EACH(each, *connections) {
		buffer_add_text(line, each == connections->items ? "{\"host\":" : ",{\"host\":");
		buffer_add_json(line, *each->host ? each->host : NULL);
		if (each->port)
			buffer_printf(line, ",\"port\":%d", each->port);
		audit_record_add_text(line, "reason", each->reason);
		buffer_printf(line, ",\"count\":%lld}", (long long)each->count);
	}
	buffer_add_char(line, ']');
}

int audit_outcome(struct arena *arena, const struct checker *checker, const char *id,
                  const struct audit_result *result)
{
	struct buffer line = audit_record_begin(arena, checker, "outcome", id);

	audit_record_add_text(&line, "outcome", outcome_names[result->outcome]);
	audit_record_add_text(&line, "answer", result->answer);
	if (result->outcome == OUTCOME_RAN || result->outcome == OUTCOME_TIMED_OUT) {
		buffer_printf(&line, ",\"exit\":%d,\"sandboxed\":%s", result->status,
		              result->sandboxed ? "true" : "false");
		add_milliseconds(&line, "durationMs", result->microseconds);
	}
	if (result->refused.count) {
		buffer_add_text(&line, ",\"refused\":");
		grant_add_json(&line, &result->refused);
	}
	add_connections(&line, &result->connections);
	return audit_record_send(checker, &line);
}
