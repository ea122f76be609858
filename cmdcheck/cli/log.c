/* cmdcheck log: the audit log, with each decision and its outcome on one line. */
#include "cmdcheck/cli/log_files.h"
#include "cmdcheck/hosts/settings.h"

#include <stdlib.h>

static const char help[] =
	"Usage: cmdcheck log [FILE...] [--last N] [--decision DECISION] [OPTIONS]\n"
	"Shows what was decided and what came of it, oldest first. Times are in UTC.\n"
	"\n"
	"  --last N             only the last N\n"
	"  --decision DECISION  only allow, sandbox, ask or deny\n"
	"\n"
	"Examples:\n"
	"  cmdcheck log --last 20\n"
	"  cmdcheck log --decision deny --json\n";

struct listing {
	struct log_reading reading;
	const char *decision;
	json_t *records, *by_id;
};

static bool add_outcome(json_t *record, const json_t *outcome)
{
	json_t *copy = json_deep_copy(outcome);

	json_object_del(copy, "event");
	json_object_del(copy, "time");
	return json_object_update_new(record, copy) == 0;
}

static void take_line(struct arena *arena, const struct batch_line *line, struct buffer *out,
                      void *data)
{
	struct listing *listing = data;
	const char *event = log_event(&listing->reading, line);
	const char *id = settings_text(line->object, "id");
	const char *decision = settings_text(line->object, "decision");

	(void)out;
	if (!event || !id) {
		log_skip(&listing->reading, line,
		         line->object ? "not an audit record" : line->error);
	} else if (text_equal(event, "outcome")) {
		json_t *record = json_object_get(listing->by_id, id);
		if (record && !add_outcome(record, line->object))
			arena_fail(arena);
	} else if (decision && (!listing->decision || text_equal(decision, listing->decision))) {
		json_t *record = json_deep_copy(line->object);
		if (json_array_append_new(listing->records, record) != 0 ||
		    json_object_set(listing->by_id, id, record) != 0)
			arena_fail(arena);
	}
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

static void add_record(struct buffer *out, const json_t *record)
{
	struct arena *arena = out->arena;

	buffer_printf(out, "%s  %-7s  %-7s  %-16s  %s", field(arena, record, "time", "-"),
	              field(arena, record, "caller", "-"), field(arena, record, "decision", "-"),
	              outcome_of(arena, record), field(arena, record, "command", "(not kept)"));
	const char *source = field(arena, record, "source", "built-in");
	if (!text_equal(source, "built-in"))
		buffer_printf(out, "  [%s at %s]", field(arena, record, "rule", "a rule"), source);
	buffer_add_char(out, '\n');
}

int cli_log_main(struct arena *arena, int argc, char **argv)
{
	struct listing listing = {.records = json_hold(arena, json_array()),
	                          .by_id = json_hold(arena, json_object())};
	const char *last = NULL;
	const struct cli_flag flags[] = {{"last", .value = &last},
	                                 {"decision", .value = &listing.decision}};
	const struct cli_options options =
		cli_parse(arena, argc, argv,
	                  &(struct cli_syntax){help, CLI_CHECKER | CLI_JSON, flags, COUNT_OF(flags),
	                                       SIZE_MAX});
	const size_t most = log_count_flag("last", last, SIZE_MAX);
	struct buffer out = {.arena = arena};

	if (listing.decision && !TEXT_IN(listing.decision, policy_decision_names))
		cli_fail(EXIT_USAGE, "--decision is allow, sandbox, ask or deny");
	/* Only the default place depends on the policy, which may be what is broken. */
	listing.reading = log_files(
		arena, &options, options.operands.count ? NULL : cli_open_checker(arena, &options));
	log_read(&listing.reading, take_line, &listing);

	const size_t count = json_array_size(listing.records);
	for (size_t i = count > most ? count - most : 0; i < count; i++) {
		const json_t *record = json_array_get(listing.records, i);
		if (options.json)
			buffer_printf(&out, "%s\n",
			              settings_dump(arena, record,
			                            JSON_COMPACT | JSON_REAL_PRECISION(15)));
		else
			add_record(&out, record);
	}
	cli_print(&out);
	return !count && listing.reading.skipped ? EXIT_BAD_INPUT : EXIT_SUCCESS;
}
