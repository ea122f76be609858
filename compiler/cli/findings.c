/*
 * Errors and warnings as JSON. They come from the loader, the back ends and cmdcheck, which is
 * another process, so the printed form is the one that they share.
 */
#include "compiler/cli/polc.h"

#include <stdlib.h>

/* Takes a final ":NUMBER" off the place; 0 if there is none. */
static json_int_t take_number(char *place)
{
	char *colon = strrchr(place, ':');

	if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
		return 0;
	*colon = '\0';
	return strtoll(colon + 1, NULL, 10);
}

/* Where "SEVERITY: " first stands, at the start or after a place. */
static char *find_severity(char *line, const char **severity)
{
	static const char *const words[] = {"error", "warning", "note"};

	for (char *at = line; at; at = strstr(at, ": ") ? strstr(at, ": ") + 2 : NULL)
		for (size_t i = 0; i < COUNT_OF(words); i++)
			if (text_starts_with(at, words[i]) &&
			    text_starts_with(at + strlen(words[i]), ": ")) {
				*severity = words[i];
				return at;
			}
	return NULL;
}

static json_t *finding_of(struct arena *arena, char *line)
{
	const char *severity = "error";
	char *word = find_severity(line, &severity);
	const char *message = word ? word + strlen(severity) + 2 : line;
	json_t *finding = json_pack("{ss so}", "severity", severity, "message",
	                            job_json_text(arena, message));

	if (!word || word == line || text_starts_with(line, "polc: "))
		return finding;
	word[-2] = '\0';
	const json_int_t last = take_number(line), first = last ? take_number(line) : 0;
	json_object_set_new(finding, "file", job_json_text(arena, line));
	if (last)
		json_object_set_new(finding, "line", json_integer(first ? first : last));
	if (first)
		json_object_set_new(finding, "column", json_integer(last));
	return finding;
}

json_t *job_take_findings(struct job *job)
{
	json_t *findings = json_array();
	char *rest = arena_strdup(job->arena, buffer_text(&job->messages));

	/* An indented line is an excerpt, or the caret under one. */
	for (char *line; (line = strsep(&rest, "\n"));)
		if (*line && !text_starts_with(line, "  "))
			json_array_append_new(findings, finding_of(job->arena, line));
	job->messages.length = 0;
	return findings;
}
