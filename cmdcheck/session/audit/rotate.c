/* A full log becomes part 1, the older parts move up, and those past audit.keepFiles go. */
#include "base/json_text.h"
#include "cmdcheck/session/audit/audit.h"
#include "cmdcheck/session/audit/place.h"
#include "cmdcheck/session/audit/record.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct contents {
	unsigned long long records, bytes;
	char from[AUDIT_TIME_SIZE], until[AUDIT_TIME_SIZE];
};

/* Inside a JSON string these quotes would be escaped, so no command's text can look like this. */
static void note_time(const char *line, struct contents *contents)
{
	static const char field[] = "\"time\":\"";
	const char *found = strstr(line, field);

	if (!found)
		return;
	snprintf(contents->until, sizeof contents->until, "%s", found + strlen(field));
	if (!*contents->from)
		memcpy(contents->from, contents->until, sizeof contents->from);
}

static struct contents contents_of(const char *path)
{
	FILE *file = fopen(path, "re");
	struct contents contents = {0};
	char *line = NULL;
	size_t room = 0;

	if (!file)
		return contents;
	for (ssize_t length; (length = getline(&line, &room, file)) > 0;) {
		contents.records++;
		contents.bytes += (size_t)length;
		note_time(line, &contents);
	}
	free(line);
	fclose(file);
	return contents;
}

static void drop(struct buffer *dropped, const char *path)
{
	const struct contents contents = contents_of(path);

	if (unlink(path) != 0)
		return;
	buffer_add_text(dropped, dropped->length ? ",{\"file\":" : "{\"file\":");
	buffer_add_json(dropped, path);
	buffer_printf(dropped, ",\"records\":%llu,\"bytes\":%llu", contents.records,
	              contents.bytes);
	audit_record_add_text(dropped, "from", *contents.from ? contents.from : NULL);
	audit_record_add_text(dropped, "until", *contents.until ? contents.until : NULL);
	buffer_add_char(dropped, '}');
}

/*
 * Each part below the first free number takes the place of the next older one, which passes over
 * names that other users hold. Returns where the log went, or NULL.
 */
static const char *move_up(struct arena *arena, const char *log, const audit_parts *parts)
{
	unsigned long number = 0;
	struct stat status;
	const char *hole;

	do
		hole = arena_printf(arena, "%s.%lu", log, ++number);
	while (lstat(hole, &status) == 0);
	for (size_t i = parts->count; i-- > 0;) {
		if (parts->items[i].number > number)
			continue;
		if (rename(parts->items[i].path, hole) != 0)
			return NULL;
		hole = parts->items[i].path;
	}
	return rename(log, hole) == 0 ? hole : NULL;
}

struct buffer audit_rotate(struct arena *arena, const struct checker *checker, const char *log)
{
	const uint64_t kept = checker->policy->audit.keep_files;
	audit_parts parts = audit_place_parts(arena, log);
	struct buffer dropped = {.arena = arena};

	while (kept && parts.count >= kept)
		drop(&dropped, parts.items[--parts.count].path);
	const char *moved = move_up(arena, log, &parts);
	if (!moved && !dropped.length)
		return (struct buffer){0};
	/* In a shared folder, this keeps the name. */
	if (moved)
		close(open(log, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));

	struct buffer line = audit_record_begin(arena, checker, "rotation", audit_new_id(arena));
	audit_record_add_text(&line, "movedTo", moved);
	buffer_printf(&line, ",\"dropped\":[%s]", buffer_text(&dropped));
	return line;
}
