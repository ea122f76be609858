/* cmdcheck log: the audit log, with each decision and its outcome on one line. */
#include "cmdcheck/cli/log_files.h"
#include "cmdcheck/cli/log_index.h"
#include "cmdcheck/hosts/settings.h"

#include <stdlib.h>

enum { OUTPUT_CHUNK = 64 << 10 };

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
	struct log_index *index;
};

static void take_line(struct arena *arena, const struct batch_line *line, struct buffer *out,
                      void *data)
{
	struct listing *listing = data;
	const char *event = log_event(&listing->reading, line);
	const char *id = settings_text(line->object, "id");
	const char *decision = settings_text(line->object, "decision");

	(void)arena, (void)out;
	if (!event || !id) {
		log_skip(&listing->reading, line,
		         line->object ? "not an audit record" : line->error);
	} else if (text_equal(event, "outcome")) {
		log_index_add_outcome(listing->index, id, log_place_of(&listing->reading, line));
	} else if (decision && (!listing->decision || text_equal(decision, listing->decision))) {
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

static void add_record(struct arena *arena, struct buffer *out, const json_t *record)
{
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
	struct listing listing = {0};
	const char *last = NULL;
	const struct cli_flag flags[] = {{"last", .value = &last},
	                                 {"decision", .value = &listing.decision}};
	const struct cli_options options =
		cli_parse(arena, argc, argv,
	                  &(struct cli_syntax){help, CLI_CHECKER | CLI_JSON, flags, COUNT_OF(flags),
	                                       SIZE_MAX});
	const size_t most = log_count_flag("last", last, SIZE_MAX);
	struct arena *scratch = ARENA_NEW(arena, struct arena);
	struct buffer out = {.arena = arena};

	if (listing.decision && !TEXT_IN(listing.decision, policy_decision_names))
		cli_fail(EXIT_USAGE, "--decision is allow, sandbox, ask or deny");
	/* Only the default place depends on the policy, which may be what is broken. */
	listing.reading = log_files(
		arena, &options, options.operands.count ? NULL : cli_open_checker(arena, &options));
	listing.reading.keeps_lines = true;
	listing.index = log_index_new(arena, most);
	log_read(&listing.reading, take_line, &listing);

	const size_t count = log_index_count(listing.index);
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
