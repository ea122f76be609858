/* An answer as JSON and as text for a person. */
#include "analyzer/decision/checker.h"
#include "base/json_text.h"

enum { ANSWER_VERSION = 1, MOST_SHOWN = 8 };

const char *const profile_filesystem_names[] = {"read-only", "workspace", "none"};
const char *const profile_network_names[] = {"off", "registries", "allowlist", "open"};

const char *address_without_login(struct arena *arena, const char *address)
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

static void add_span(struct buffer *out, struct span span)
{
	buffer_add_text(out, ", \"span\": [");
	buffer_add_number(out, span.start);
	buffer_add_text(out, ", ");
	buffer_add_number(out, span.end);
	buffer_add_char(out, ']');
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

static void add_effect(struct buffer *out, const struct effect *effect)
{
	const bool address = effect->kind == EFFECT_CONNECT && effect->path;

	add_field(out, "{\"kind\": ", effect_name(effect->kind));
	add_field(out, ", \"path\": ",
	          address ? address_without_login(out->arena, effect->path) : effect->path);
	add_span(out, effect->span);
	buffer_add_text(out, effect->recursive ? ", \"recursive\": true}" : "}");
}

static void add_reason(struct buffer *out, const struct ground *ground)
{
	add_field(out, "{\"code\": ", ground->code);
	add_field(out, ", \"message\": ", ground->message);
	add_span(out, ground->span);
	if (ground->rule) {
		add_field(out, ", \"rule\": ", ground->rule);
		add_field(out, ", \"source\": ", source_of(out->arena, ground->origin));
	}
	add_list(out, ", \"files\": ", &ground->details);
	buffer_add_char(out, '}');
}

void profile_add_json(struct buffer *out, const struct profile *profile)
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
	add_list(out, ", \"domains\": ", &profile->domains);
	if (profile->command)
		add_field(out, ", \"command\": ", profile->command);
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
	add_opening(out, id);
	buffer_add_text(out, ", \"command\": ");
	buffer_add_json_bytes(out, answer->command, answer->length);
	add_field(out, ", \"verdict\": ", verdict_name(answer->proof->verdict));
	add_field(out, ", \"decision\": ", policy_decision_names[answer->decision]);
	add_field(out, ", \"row\": ", answer->row);
	buffer_add_text(out, ", \"effects\": [");
	VECTOR_EACH(effect, answer->proof->effects) {
		buffer_add_text(out, effect == answer->proof->effects.items ? "" : ", ");
		add_effect(out, effect);
	}
	buffer_add_text(out, "], \"reasons\": [");
	VECTOR_EACH(ground, answer->grounds) {
		buffer_add_text(out, ground == answer->grounds.items ? "" : ", ");
		add_reason(out, ground);
	}
	buffer_add_text(out, "], \"profile\": ");
	profile_add_json(out, &answer->profile);
	add_field(out, ", \"suggest\": {\"exact\": ", answer->exact_rule);
	add_field(out, ", \"prefix\": ", answer->prefix_rule);
	buffer_add_text(out, "}}");
}

void error_add_json(struct buffer *out, const char *error, size_t line, const char *id)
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
	VECTOR_EACH(domain, profile->domains)
		buffer_printf(&out, " and %s", text_visible(arena, *domain));
	return buffer_text(&out);
}

void ground_add_text(struct buffer *out, const struct ground *ground)
{
	buffer_add_visible(out, ground->message, strlen(ground->message));
	if (!ground->rule)
		return;
	const char *source = text_visible(out->arena, source_of(out->arena, ground->origin));
	if (strstr(ground->message, ground->rule))
		buffer_printf(out, " [%s]", source);
	else
		buffer_printf(out, " [%s, %s]", text_visible(out->arena, ground->rule), source);
}

/* The row's own ground says the most, unless it only says that no row applied. */
const char *answer_summary(struct arena *arena, const struct answer *answer)
{
	struct buffer out = {.arena = arena};
	const bool general = text_equal(answer->row, "otherwise") ||
	                     text_equal(answer->row, "plan") ||
	                     text_equal(answer->row, "cannot-leave");

	if (general && answer->grounds.count > 1) {
		const struct ground *detail = &answer->grounds.items[1];
		buffer_add_visible(&out, detail->message, strlen(detail->message));
		for (size_t i = 0; i < detail->details.count && i < MOST_SHOWN; i++)
			buffer_printf(&out, "%s%s", i ? ", " : ": ",
			              text_visible(arena, detail->details.items[i]));
		buffer_add_text(&out, detail->details.count > MOST_SHOWN ? ", ...; " : "; ");
	}
	ground_add_text(&out, &answer->grounds.items[0]);
	return buffer_text(&out);
}

void answer_add_reasons(struct buffer *out, const struct answer *answer, bool colour)
{
	const struct span *last = NULL;

	for (size_t i = 0; i < answer->grounds.count && i <= MOST_SHOWN; i++) {
		const struct ground *ground = &answer->grounds.items[i];
		if (i == 0 && text_equal(ground->code, answer->row) && ground->span.start == 0 &&
		    ground->span.end == answer->length)
			continue;
		if (!last || last->start != ground->span.start || last->end != ground->span.end)
			buffer_add_excerpt(out, answer->command, answer->length, ground->span,
			                   colour);
		last = &ground->span;
		if (i == 0)
			continue;
		buffer_add_text(out, "  ");
		if (text_equal(ground->code, reason_name(REASON_SYNTAX))) {
			const struct position at =
				position_of(answer->command, answer->length, ground->span.start);
			buffer_printf(out, "line %u, column %u: ", at.line, at.column);
		}
		ground_add_text(out, ground);
		buffer_add_char(out, '\n');
		VECTOR_EACH(detail, ground->details)
			buffer_printf(out, "    %s\n", text_visible(out->arena, *detail));
	}
	if (answer->grounds.count > MOST_SHOWN + 1)
		buffer_add_text(out, "  and more: --json lists them\n");
}

void answer_add_text(struct buffer *out, const struct answer *answer, bool colour)
{
	static const char *const colours[] = {[DECISION_ALLOW] = "\033[1;32m",
	                                      [DECISION_ASK] = "\033[1;33m",
	                                      [DECISION_DENY] = "\033[1;31m",
	                                      [DECISION_SANDBOX] = "\033[1;36m"};

	buffer_printf(out, "%s%s%s (%s): ", colour ? colours[answer->decision] : "",
	              policy_decision_names[answer->decision], colour ? "\033[0m" : "",
	              verdict_name(answer->proof->verdict));
	ground_add_text(out, &answer->grounds.items[0]);
	buffer_add_char(out, '\n');
	answer_add_reasons(out, answer, colour);
	if (answer->decision == DECISION_ASK || answer->decision == DECISION_SANDBOX)
		buffer_printf(out, "%s: %s\n",
		              answer->decision == DECISION_ASK ? "a yes runs it with" : "runs with",
		              profile_text(out->arena, &answer->profile));
}
