#include "cmdcheck/cli/replay_report.h"

#include "base/json_text.h"

enum { EXAMPLE_WIDTH = 60 };

static void add_json_list(struct buffer *out, const char *name, const char *key,
                          const struct tally *tally)
{
	buffer_printf(out, ",\"%s\":[", name);
	VECTOR_EACH(entry, tally->entries) {
		buffer_printf(out, "%s{\"%s\":", entry == tally->entries.items ? "" : ",", key);
		buffer_add_json(out, entry->key);
		buffer_printf(out, ",\"count\":%zu,\"example\":", entry->count);
		buffer_add_json(out, entry->example);
		buffer_add_char(out, '}');
	}
	buffer_add_char(out, ']');
}

void replay_report_add_json(struct buffer *out, const struct replay_report *report)
{
	buffer_printf(out, "{\"version\":1,\"commands\":%zu,\"skipped\":%zu,\"redacted\":%zu",
	              report->commands, report->skipped, report->redacted);
	for (size_t i = 0; i < COUNT_OF(report->decisions); i++)
		buffer_printf(out, "%s\"%s\":%zu", i ? "," : ",\"decisions\":{",
		              policy_decision_names[i], report->decisions[i]);
	buffer_printf(out, "},\"askedBefore\":%zu,\"saved\":%zu,\"added\":%zu",
	              report->asked_before, report->saved, report->added);
	buffer_printf(out, ",\"fromTranscripts\":%zu,\"withoutDisk\":%zu", report->from_transcripts,
	              report->without_disk);
	buffer_printf(out, ",\"maybeAsked\":%zu", report->maybe_asked);
	add_json_list(out, "stillAsks", "reason", &report->causes);
	add_json_list(out, "rules", "rule", &report->rules);
	add_json_list(out, "answers", "rule", &report->answers);
	buffer_add_text(out, "}\n");
}

static const char *shortened(struct arena *arena, const char *text)
{
	size_t length = EXAMPLE_WIDTH;

	if (strlen(text) <= length)
		return text_visible(arena, text);
	while ((text[length] & 0xc0) == 0x80)
		length--;
	return text_visible(arena, arena_printf(arena, "%.*s...", (int)length, text));
}

static void add_rules(struct buffer *out, const char *heading, const struct tally *rules)
{
	if (rules->entries.count)
		buffer_printf(out, "\n%s\n", heading);
	VECTOR_EACH(entry, rules->entries)
		buffer_printf(out, "%7zu  %s\n", entry->count,
		              text_visible(out->arena, entry->key));
}

static void add_saving(struct buffer *out, const struct replay_report *report)
{
	if (!report->maybe_asked) {
		buffer_printf(out, "This policy saves %zu of %zu questions, and adds %zu.\n",
		              report->saved, report->asked_before, report->added);
		return;
	}
	buffer_printf(out, "This policy saves at most %zu questions, and adds at least %zu.\n",
	              report->saved, report->added);
	buffer_printf(out, "For %zu commands, the transcripts don't show whether the host asked.\n",
	              report->maybe_asked);
}

void replay_report_add_text(struct buffer *out, const struct replay_report *report)
{
	static const struct {
		enum decision decision;
		const char *meaning;
	} rows[] = {{DECISION_ALLOW, "start at once"},
	            {DECISION_SANDBOX, "start in the sandbox"},
	            {DECISION_ASK, "ask"},
	            {DECISION_DENY, "are denied"}};

	buffer_printf(out, "%zu commands\n", report->commands);
	for (size_t i = 0; report->commands && i < COUNT_OF(rows); i++) {
		const size_t count = report->decisions[rows[i].decision];
		buffer_printf(out, "%7zu %5.1f%%  %s\n", count,
		              100.0 * (double)count / (double)report->commands, rows[i].meaning);
	}
	add_saving(out, report);
	if (report->without_disk)
		buffer_printf(
			out,
			"Commands that were judged without the disk, as their folders are gone: %zu.\n",
			report->without_disk);
	if (report->redacted)
		buffer_printf(
			out,
			"Commands that were judged with REDACTED in place of some text: %zu.\n",
			report->redacted);
	if (report->skipped)
		buffer_printf(out, "%zu lines were skipped.\n", report->skipped);
	if (report->causes.entries.count)
		buffer_add_text(out, "\nWhat still asks\n");
	VECTOR_EACH(entry, report->causes.entries)
		buffer_printf(out, "%7zu  %-20s  %s\n", entry->count,
		              text_visible(out->arena, entry->key),
		              shortened(out->arena, entry->example));
	add_rules(out, "Allow rules that would save most", &report->rules);
	add_rules(
		out,
		"No allow rule saves these, but a saved answer does: cmdcheck rules add exact COMMAND",
		&report->answers);
}
