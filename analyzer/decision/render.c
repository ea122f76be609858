/* An answer as JSON and as text for a person. */
#include "analyzer/decision/checker.h"
#include "analyzer/decision/polrun_flags.h"
#include "analyzer/decision/steps.h"
#include "base/json_text.h"

enum { ANSWER_VERSION = 1, MOST_SHOWN = 8, STRETCH = 256 };

const char *const profile_filesystem_names[] = {"read-only", "workspace", "none"};
const char *const profile_network_names[] = {"off", "registries", "allowlist", "open"};

const char *url_without_login(struct arena *arena, const char *address)
{
	const char *scheme = strstr(address, "://");

	if (!scheme || text_starts_with(address, "ssh:"))
		return address;
	const char *host = scheme + 3;
	for (const char *at = host; *at && *at != '/'; at++)
		host = *at == '@' ? at + 1 : host;
	return host == scheme + 3
	               ? address
	               : arena_printf(arena, "%.*s://%s", (int)(scheme - address), address, host);
}

static const char *source_of(struct arena *arena, struct origin origin)
{
	return origin.file && !origin.line ? origin.file : origin_text(arena, origin);
}

static void add_field(struct buffer *out, const char *opening, const char *text)
{
	buffer_add_text(out, opening);
	buffer_add_json(out, text);
}

/* Where each stretch of a script starts, so that many findings don't each count from the top. */
struct places {
	const struct answer *answer;
	VECTOR(struct position) starts;
};

static struct position moved_on(struct position from, const char *text, size_t length)
{
	const struct position step = diagnostic_position(text, length, length);

	return (struct position){from.line + step.line - 1,
	                         step.line > 1 ? step.column : from.column + step.column - 1};
}

static struct position place_of(struct arena *arena, struct places *places, size_t offset)
{
	const char *text = places->answer->command;

	offset = offset < places->answer->length ? offset : places->answer->length;
	if (!offset)
		return (struct position){1, 1};
	/* An editor gives a byte order mark no column. */
	if (!places->starts.count)
		VECTOR_PUSH(arena, places->starts,
		            (struct position){1, !text_starts_with(text, "\xef\xbb\xbf")});
	for (size_t last; (last = places->starts.count - 1) < offset / STRETCH;) {
		const struct position next =
			moved_on(places->starts.items[last], text + last * STRETCH, STRETCH);
		VECTOR_PUSH(arena, places->starts, next);
	}
	return moved_on(places->starts.items[offset / STRETCH], text + offset - offset % STRETCH,
	                offset % STRETCH);
}

static void add_span(struct buffer *out, struct places *places, struct span span)
{
	buffer_add_text(out, ", \"span\": [");
	buffer_add_number(out, span.start);
	buffer_add_text(out, ", ");
	buffer_add_number(out, span.end);
	buffer_add_char(out, ']');
	if (!places->answer->is_script)
		return;
	const struct position at = place_of(out->arena, places, span.start);
	buffer_printf(out, ", \"line\": %u, \"column\": %u", at.line, at.column);
}

static void add_list(struct buffer *out, const char *opening, const string_list *list)
{
	if (list->count == 0)
		return;
	buffer_add_text(out, opening);
	VECTOR_EACH(text, *list)
		add_field(out, text == list->items ? "[" : ", ", *text);
	buffer_add_char(out, ']');
}

static void add_effect(struct buffer *out, struct places *places, const struct effect *effect)
{
	const bool address = effect->kind == EFFECT_CONNECT && effect->path;

	add_field(out, "{\"kind\": ", effect_name(effect->kind));
	add_field(out, ", \"path\": ",
	          address ? url_without_login(out->arena, effect->path) : effect->path);
	add_span(out, places, effect->span);
	buffer_add_text(out, effect->recursive ? ", \"recursive\": true}" : "}");
}

static void add_reason(struct buffer *out, struct places *places,
                       const struct decision_reason *reason)
{
	add_field(out, "{\"code\": ", reason->code);
	add_field(out, ", \"message\": ", reason->message);
	add_span(out, places, reason->span);
	if (reason->rule) {
		add_field(out, ", \"rule\": ", reason->rule);
		add_field(out, ", \"source\": ", source_of(out->arena, reason->origin));
	}
	add_list(out, ", \"files\": ", &reason->details);
	buffer_add_char(out, '}');
}

static void add_grants(struct buffer *out, const grant_list *grants)
{
	string_list hosts = {0};

	if (!grants->count)
		return;
	buffer_add_text(out, ", \"grants\": ");
	grant_add_json(out, grants);
	VECTOR_EACH(grant, *grants)
		if (grant->kind == GRANT_HOST)
			VECTOR_PUSH(out->arena, hosts, grant->value);
	add_list(out, ", \"domains\": ", &hosts);
}

/* Leaves the object open. */
static void add_profile(struct buffer *out, const struct profile *profile)
{
	add_field(out, "{\"filesystem\": ", profile_filesystem_names[profile->filesystem]);
	add_field(out, ", \"network\": ", profile_network_names[profile->network]);
	buffer_add_text(out, ", \"env\": {");
	VECTOR_EACH(variable, profile->environment) {
		const size_t length = strcspn(*variable, "=");
		buffer_add_text(out, variable == profile->environment.items ? "" : ", ");
		buffer_add_json_bytes(out, *variable, length);
		add_field(out, ": ", *variable + length + 1);
	}
	buffer_add_text(out, profile->git_commits ? "}, \"git\": \"commits\"" : "}");
	add_grants(out, &profile->grants);
	add_list(out, ", \"masks\": ", &profile->masks.paths);
	add_list(out, ", \"search\": ", &profile->masks.folders);
	if (profile->masks.partial)
		buffer_add_text(out, ", \"partialSearch\": true");
	if (profile->command)
		add_field(out, ", \"command\": ", profile->command);
}

void profile_add_json(struct buffer *out, const struct profile *profile)
{
	add_profile(out, profile);
	buffer_add_char(out, '}');
}

static void add_opening(struct buffer *out, const char *id)
{
	buffer_add_text(out, "{\"version\": ");
	buffer_add_number(out, ANSWER_VERSION);
	if (id) {
		buffer_add_text(out, ", \"id\": ");
		buffer_add_text(out, id);
	}
}

void answer_add_json(struct buffer *out, const struct answer *answer, const char *id)
{
	struct places places = {.answer = answer};

	add_opening(out, id);
	buffer_add_text(out, ", \"command\": ");
	buffer_add_json_bytes(out, answer->command, answer->length);
	add_field(out, ", \"verdict\": ", verdict_name(answer->proof->verdict));
	add_field(out, ", \"decision\": ", policy_decision_names[answer->decision]);
	add_field(out, ", \"row\": ", decision_row_name(answer->row));
	buffer_add_text(out, ", \"effects\": [");
	VECTOR_EACH(effect, answer->proof->effects) {
		buffer_add_text(out, effect == answer->proof->effects.items ? "" : ", ");
		add_effect(out, &places, effect);
	}
	buffer_add_text(out, "], \"reasons\": [");
	VECTOR_EACH(reason, answer->reasons) {
		buffer_add_text(out, reason == answer->reasons.items ? "" : ", ");
		add_reason(out, &places, reason);
	}
	buffer_add_text(out, "], \"profile\": ");
	add_profile(out, &answer->profile);
	const string_list polrun = polrun_flags_for_host(out->arena, answer);
	add_list(out, ", \"polrun\": ", &polrun);
	buffer_add_char(out, '}');
	if (answer->steps)
		steps_add_json(out, answer->steps);
	add_field(out, ", \"policyHash\": ", answer->checker->policy_hash);
	add_field(out, ", \"suggest\": {\"exact\": ", answer->exact_rule);
	add_field(out, ", \"prefix\": ", answer->prefix_rule);
	buffer_add_text(out, "}}");
}

void answer_add_error_json(struct buffer *out, const char *error, size_t line, const char *id)
{
	add_opening(out, id);
	add_field(out, ", \"error\": ", error);
	buffer_add_text(out, ", \"line\": ");
	buffer_add_number(out, line);
	buffer_add_text(out, ", \"verdict\": \"unproven\", \"decision\": \"deny\"}");
}

const char *profile_text(struct arena *arena, const struct profile *profile)
{
	static const char *const networks[] = {"off", "on, to the package registries",
	                                       "on, to the allowed websites", "on"};
	struct buffer out = {.arena = arena};

	if (profile->filesystem == PROFILE_NONE)
		return "sandbox off, network on";
	buffer_printf(&out, "sandbox on (%s%s), network %s",
	              profile->filesystem == PROFILE_READ_ONLY ? "read-only" : "workspace writable",
	              profile->git_commits ? ", git commits" : "", networks[profile->network]);
	VECTOR_EACH(grant, profile->grants)
		if (grant->kind == GRANT_HOST)
			buffer_printf(&out, " and %s", text_visible(arena, grant->value));
	VECTOR_EACH(grant, profile->grants)
		if (grant->kind != GRANT_HOST)
			buffer_printf(&out, ", %s", grant_text(arena, *grant));
	if (profile->masks.partial)
		buffer_add_text(&out, ", search for secrets unfinished");
	return buffer_text(&out);
}

static void add_source(struct buffer *out, const struct decision_reason *reason)
{
	if (!reason->rule)
		return;
	const char *source = text_visible(out->arena, source_of(out->arena, reason->origin));
	if (strstr(reason->message, reason->rule))
		buffer_printf(out, " [%s]", source);
	else
		buffer_printf(out, " [%s, %s]", text_visible(out->arena, reason->rule), source);
}

void reason_add_text(struct buffer *out, const struct decision_reason *reason)
{
	buffer_add_visible(out, reason->message, strlen(reason->message));
	add_source(out, reason);
}

/* A row that has nothing of its own to say takes the words of the next reason. */
static bool repeats_first(const struct answer *answer, size_t index)
{
	return index == 1 && answer->reasons.count > 1 &&
	       text_equal(answer->reasons.items[0].message, answer->reasons.items[1].message);
}

const struct decision_reason *answer_leading_reason(const struct answer *answer)
{
	return &answer->reasons.items[repeats_first(answer, 1) && answer->reasons.items[1].rule];
}

/* The row's own reason says the most, unless it only says that no row applied. */
const char *answer_summary(struct arena *arena, const struct answer *answer)
{
	struct buffer out = {.arena = arena};
	const bool general = answer->row == ROW_OTHERWISE || answer->row == ROW_PLAN ||
	                     answer->row == ROW_CANNOT_LEAVE;

	if (general && answer->reasons.count > 1) {
		const struct decision_reason *detail = &answer->reasons.items[1];
		buffer_add_visible(&out, detail->message, strlen(detail->message));
		for (size_t i = 0; i < detail->details.count && i < MOST_SHOWN; i++)
			buffer_printf(&out, "%s%s", i ? ", " : ": ",
			              text_visible(arena, detail->details.items[i]));
		buffer_add_text(&out, detail->details.count > MOST_SHOWN ? ", ..." : "");
		if (repeats_first(answer, 1)) {
			add_source(&out, answer_leading_reason(answer));
			return buffer_text(&out);
		}
		buffer_add_text(&out, "; ");
	}
	reason_add_text(&out, &answer->reasons.items[0]);
	return buffer_text(&out);
}

void answer_add_reasons(struct buffer *out, const struct answer *answer, bool colour)
{
	const size_t most = answer->is_script ? SIZE_MAX - 1 : MOST_SHOWN;
	struct places places = {.answer = answer};
	const struct span *last = NULL;

	for (size_t i = 0; i < answer->reasons.count && i <= most; i++) {
		const struct decision_reason *reason = &answer->reasons.items[i];
		if (i == 0 && text_equal(reason->code, decision_row_name(answer->row)) &&
		    reason->span.start == 0 && reason->span.end == answer->length)
			continue;
		if (!last || last->start != reason->span.start || last->end != reason->span.end)
			buffer_add_excerpt(out, answer->command, answer->length, reason->span,
			                   colour);
		last = &reason->span;
		if (!answer->is_script &&
		    (i == 0 || (repeats_first(answer, i) && !reason->details.count &&
		                !text_equal(reason->code, reason_name(REASON_SYNTAX)))))
			continue;
		buffer_add_text(out, "  ");
		if (answer->is_script || text_equal(reason->code, reason_name(REASON_SYNTAX))) {
			const struct position at =
				place_of(out->arena, &places, reason->span.start);
			buffer_printf(out, "line %u, column %u: ", at.line, at.column);
		}
		reason_add_text(out, reason);
		buffer_add_char(out, '\n');
		VECTOR_EACH(detail, reason->details)
			buffer_printf(out, "    %s\n", text_visible(out->arena, *detail));
	}
	if (answer->reasons.count > most + 1)
		buffer_add_text(out, "  and more: --json lists them\n");
}

void answer_add_text(struct buffer *out, const struct answer *answer, bool colour)
{
	static const char *const colours[] = {[DECISION_ALLOW] = "\033[1;32m",
	                                      [DECISION_ASK] = "\033[1;33m",
	                                      [DECISION_DENY] = "\033[1;31m",
	                                      [DECISION_SANDBOX] = "\033[1;36m"};
	const bool steps_lead = answer->steps && answer->steps->line->decision != DECISION_ASK;

	/* What the user will meet comes first. It starts with no decision's name, to mislead no
	 * script. */
	if (steps_lead)
		buffer_printf(
			out,
			"hooks and `cmdcheck run` run it in steps, without a question:%s\n\n"
			"The exit status and the rest of this answer are for running it whole, in one shell:\n",
			steps_text(out->arena, answer->steps, "\n  "));
	buffer_printf(out, "%s%s%s (%s): ", colour ? colours[answer->decision] : "",
	              policy_decision_names[answer->decision], colour ? "\033[0m" : "",
	              verdict_name(answer->proof->verdict));
	reason_add_text(out, answer_leading_reason(answer));
	buffer_add_char(out, '\n');
	answer_add_reasons(out, answer, colour);
	if (!answer->checker->roots.workspace &&
	    (answer->decision == DECISION_ASK || answer->decision == DECISION_SANDBOX))
		buffer_add_text(out, "  there is no workspace here: " NO_WORKSPACE_ADVICE "\n");
	if (answer->decision == DECISION_ASK || answer->decision == DECISION_SANDBOX)
		buffer_printf(
			out, "%s: %s\n",
			answer->decision == DECISION_ASK ? "a yes runs it with" : "runs with",
			profile_text(out->arena,
		                     &(answer->steps ? answer->steps->whole : answer)->profile));
	if (answer->steps && !steps_lead)
		buffer_printf(out, "hooks and `cmdcheck run` ask once, and run it in steps:%s\n",
		              steps_text(out->arena, answer->steps, "\n  "));
}
