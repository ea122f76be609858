/* cmdcheck log: the audit log, with each decision and its outcome on one line. */
#include "cmdcheck/cli/log_files.h"
#include "cmdcheck/cli/log_index.h"
#include "cmdcheck/cli/log_since.h"
#include "cmdcheck/hosts/settings.h"

#include <stdio.h>
#include <stdlib.h>

enum { OUTPUT_CHUNK = 64 << 10, MOST_REFUSALS = 3 };

static const char help[] =
	"Usage: cmdcheck log [FILE...] [--last N] [--since TIME] [--decision DECISION] [OPTIONS]\n"
	"Shows what was decided and what came of it, oldest first. Times are in UTC.\n"
	"\n"
	"  --last N             only the last N\n"
	"  --since TIME         only from then on: 30m, 2h, 7d, today, 2030-01-31, 2030-01-31T14:00\n"
	"  --decision DECISION  only allow, sandbox, ask or deny\n"
	"  --would DECISION     only where a layer with enforce: false would decide this instead\n"
	"\n"
	"Examples:\n"
	"  cmdcheck log --last 20\n"
	"  cmdcheck log --since 7d --would deny\n"
	"  cmdcheck log --decision deny --json\n";

struct listing {
	struct log_reading reading;
	const char *decision, *would, *since, *chat; /* each NULL, or what is listed */
	struct log_index *index;
	char dropped_until[sizeof "2000-01-01T00:00:00Z"];
};

/* What a layer that only reports would have decided, if that is something else. */
static const json_t *other_decision(const json_t *record)
{
	const json_t *report = json_object_get(record, "reportOnly");

	return json_equal(json_object_get(report, "decision"), json_object_get(record, "decision"))
	               ? NULL
	               : report;
}

static bool has(const json_t *record, const char *key, const char *wanted)
{
	const char *text = settings_text(record, key);

	return !wanted || (text && text_equal(text, wanted));
}

static bool is_recent(const struct listing *listing, const char *time)
{
	return !listing->since || (time && strcmp(time, listing->since) >= 0);
}

static bool is_wanted(const struct listing *listing, const json_t *record)
{
	return settings_text(record, "decision") && has(record, "decision", listing->decision) &&
	       has(record, "chat", listing->chat) &&
	       has(other_decision(record), "decision", listing->would) &&
	       is_recent(listing, settings_text(record, "time"));
}

static void note_dropped(struct listing *listing, const json_t *files)
{
	for (size_t i = 0; i < json_array_size(files); i++) {
		const char *until = settings_text(json_array_get(files, i), "until");
		if (until && is_recent(listing, until) && strcmp(until, listing->dropped_until) > 0)
			snprintf(listing->dropped_until, sizeof listing->dropped_until, "%s",
			         until);
	}
}

static void take_line(struct arena *arena, const struct batch_line *line, struct buffer *out,
                      void *data)
{
	struct listing *listing = data;
	const char *event = log_event(&listing->reading, line);
	const char *id = settings_text(line->object, "id");

	(void)arena, (void)out;
	if (!event || !id) {
		log_skip(&listing->reading, line,
		         line->object ? "not an audit record" : line->error);
	} else if (text_equal(event, "outcome")) {
		log_index_add_outcome(listing->index, id, log_place_of(&listing->reading, line));
	} else if (text_equal(event, "rotation")) {
		note_dropped(listing, json_object_get(line->object, "dropped"));
	} else if (is_wanted(listing, line->object)) {
		log_index_add_decision(listing->index, id, log_place_of(&listing->reading, line));
	}
}

static const json_t *read_record(struct arena *arena, struct log_entry entry)
{
	json_t *record = log_read_again(arena, entry.decision);

	if (!entry.outcome.size)
		return record;
	json_t *outcome = log_read_again(arena, entry.outcome);
	json_object_del(outcome, "event");
	json_object_del(outcome, "time");
	json_object_del(outcome, "policyHash");
	if (json_object_update(record, outcome) != 0)
		arena_fail(arena);
	return record;
}

static const char *field(struct arena *arena, const json_t *record, const char *key,
                         const char *otherwise)
{
	const char *text = settings_text(record, key);

	return text ? text_visible(arena, text) : otherwise;
}

static const char *outcome_of(struct arena *arena, const json_t *record)
{
	const char *outcome = field(arena, record, "outcome", "-");

	if (!text_equal(outcome, "ran"))
		return outcome;
	return arena_printf(arena, "exit %lld, %.0f ms",
	                    (long long)json_integer_value(json_object_get(record, "exit")),
	                    json_number_value(json_object_get(record, "durationMs")));
}

static const char *rule_of(struct arena *arena, const json_t *record)
{
	const char *source = field(arena, record, "source", "built-in");

	return text_equal(source, "built-in")
	               ? NULL
	               : arena_printf(arena, "%s at %s", field(arena, record, "rule", "a rule"),
	                              source);
}

static void add_refusals(struct arena *arena, struct buffer *out, const json_t *connections)
{
	const size_t count = json_array_size(connections);

	for (size_t i = 0; i < count && i < MOST_REFUSALS; i++) {
		const json_t *each = json_array_get(connections, i);
		const long long port = json_integer_value(json_object_get(each, "port"));
		const char *host = field(arena, each, "host", "a direct connection");
		buffer_add_text(out, i ? ", " : "  [refused ");
		buffer_printf(out, strchr(host, ':') ? "[%s]" : "%s", host);
		if (port)
			buffer_printf(out, ":%lld", port);
	}
	if (count > MOST_REFUSALS)
		buffer_printf(out, " and %zu more", count - MOST_REFUSALS);
	buffer_add_text(out, count ? "]" : "");
}

static const char *subject_of(struct arena *arena, const json_t *record)
{
	const char *tool = field(arena, record, "tool", NULL);

	return tool ? arena_printf(arena, "(tool %s) %s", tool,
	                           field(arena, record, "path", "(not kept)"))
	            : field(arena, record, "command", "(not kept)");
}

static void add_record(struct arena *arena, struct buffer *out, const json_t *record)
{
	buffer_printf(out, "%s  %-7s  %-7s  %-16s  %s", field(arena, record, "time", "-"),
	              field(arena, record, "caller", "-"), field(arena, record, "decision", "-"),
	              outcome_of(arena, record), subject_of(arena, record));
	const char *rule = rule_of(arena, record);
	if (rule)
		buffer_printf(out, "  [%s]", rule);
	const json_t *other = other_decision(record);
	if (other) {
		rule = rule_of(arena, other);
		buffer_printf(out, "  [would be %s%s%s]", field(arena, other, "decision", "-"),
		              rule ? ": " : "", rule ? rule : "");
	}
	add_refusals(arena, out, json_object_get(record, "refusedConnections"));
	buffer_add_char(out, '\n');
}

int cli_log_main(struct arena *arena, int argc, char **argv)
{
	struct listing listing = {0};
	const char *last = NULL;
	const struct cli_flag flags[] = {{"last", .value = &last},
	                                 {"since", .value = &listing.since},
	                                 {"decision", .value = &listing.decision},
	                                 {"would", .value = &listing.would}};
	const struct cli_options options =
		cli_parse(arena, argc, argv,
	                  &(struct cli_syntax){help, CLI_CHECKER | CLI_JSON, flags, COUNT_OF(flags),
	                                       SIZE_MAX});
	const size_t most = log_count_flag("last", last, SIZE_MAX);
	struct arena *scratch = ARENA_NEW(arena, struct arena);
	struct buffer out = {.arena = arena};

	if (listing.decision && !TEXT_IN(listing.decision, policy_decision_names))
		cli_fail(EXIT_USAGE, "--decision is allow, sandbox, ask or deny");
	if (listing.would && !TEXT_IN(listing.would, policy_decision_names))
		cli_fail(EXIT_USAGE, "--would is allow, sandbox, ask or deny");
	listing.since = listing.since ? log_since(arena, listing.since) : NULL;
	listing.chat = options.checker.chat;
	/* Only the default place depends on the policy, which may be what is broken. */
	listing.reading = log_files(
		arena, &options, options.operands.count ? NULL : cli_open_checker(arena, &options));
	listing.reading.keeps_lines = true;
	listing.index = log_index_new(arena, most);
	log_read(&listing.reading, take_line, &listing);

	const size_t count = log_index_count(listing.index);
	if (*listing.dropped_until && count < most)
		fprintf(stderr,
		        "cmdcheck: records up to %s were dropped when the log was rotated (audit.keepFiles)\n",
		        text_visible(arena, listing.dropped_until));
	scratch->escape = arena->escape;
	for (size_t i = 0; i < count; i++) {
		const json_t *record = read_record(scratch, log_index_get(listing.index, i));
		if (options.json)
			buffer_printf(&out, "%s\n",
			              settings_dump(scratch, record,
			                            JSON_COMPACT | JSON_REAL_PRECISION(15)));
		else
			add_record(scratch, &out, record);
		arena_free(scratch);
		if (out.length >= OUTPUT_CHUNK)
			cli_print(&out);
	}
	cli_print(&out);
	return !count && listing.reading.skipped ? EXIT_BAD_INPUT : EXIT_SUCCESS;
}
