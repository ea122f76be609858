#include "cmdcheck/session/undo/record.h"

#include "base/file.h"
#include "base/json_text.h"
#include "base/table.h"
#include "policy/layers/json_hold.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { RECORD_LIMIT = 512 << 20 };

static const char *const keeping_names[] = {"nowhere", "store", "git"};

/* JSON holds only UTF-8, and a file's name may be any bytes. */
static void add_path(struct buffer *out, const char *path)
{
	buffer_add_char(out, '"');
	for (; *path; path++) {
		if (*path < ' ' || *path > '~' || strchr("%\"\\", *path))
			buffer_printf(out, "%%%02x", (unsigned char)*path);
		else
			buffer_add_char(out, *path);
	}
	buffer_add_char(out, '"');
}

/* -1 unless two hex digits stand there. */
static int hex_byte(const char *text)
{
	if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
		return -1;
	return (int)strtol((const char[]){text[0], text[1], '\0'}, NULL, 16);
}

/* NULL unless it is a plain path inside the workspace. */
static const char *read_path(struct arena *arena, const char *text)
{
	struct buffer path = {.arena = arena};

	for (buffer_add_char(&path, '/'); *text; text += *text == '%' ? 3 : 1) {
		const int byte = *text == '%' ? hex_byte(text + 1) : (unsigned char)*text;
		if (byte <= 0)
			return NULL;
		buffer_add_char(&path, (char)byte);
	}
	const char *whole = buffer_text(&path);
	return text_equal(path_clean(arena, "/", whole), whole) ? whole + 1 : NULL;
}

static void add_state(struct buffer *out, const char *key, const struct undo_state *state)
{
	if (!state->mode)
		return;
	buffer_printf(out,
	              ", \"%s\": {\"mode\": %" PRIu32 ", \"size\": %" PRIu64 ", \"mtime\": %" PRId64
	              ", \"kept\": \"%s\"",
	              key, state->mode, state->size, state->mtime, keeping_names[state->keeping]);
	if (state->keeping && undo_has_content(state))
		buffer_printf(out, ", \"content\": \"%s\"", undo_content_hex(out->arena, state));
	buffer_add_text(out, state->is_output ? ", \"output\": true}" : "}");
}

static bool read_state(json_t *object, struct undo_state *state)
{
	json_int_t mode, size, mtime;
	const char *kept, *content = "";
	int output = 0;

	if (!object)
		return true;
	if (json_unpack(object, "{s:I, s:I, s:I, s:s, s?s, s?b}", "mode", &mode, "size", &size,
	                "mtime", &mtime, "kept", &kept, "content", &content, "output", &output))
		return false;
	const int keeping = text_index_in(kept, keeping_names, COUNT_OF(keeping_names));
	*state = (struct undo_state){.size = (uint64_t)size,
	                             .mtime = mtime,
	                             .mode = (uint32_t)mode,
	                             .keeping = (uint8_t)keeping,
	                             .is_output = output};
	for (size_t i = 0; keeping && undo_has_content(state) && i < SHA1_SIZE; i++) {
		const int byte = hex_byte(content + 2 * i);
		if (byte < 0 || state->size > UNDO_FILE_LIMIT)
			return false;
		state->content[i] = (uint8_t)byte;
	}
	return keeping >= 0;
}

const char *undo_record_text(struct arena *arena, const struct undo_record *record)
{
	struct buffer out = {.arena = arena};

	buffer_printf(&out,
	              "{\"version\": %d, \"began\": %" PRId64 ", \"ended\": %" PRId64
	              ", \"interrupted\": %s, \"command\": ",
	              UNDO_VERSION, record->began, record->ended,
	              record->interrupted ? "true" : "false");
	buffer_add_json(&out, record->command);
	buffer_add_text(&out, ", \"chat\": ");
	buffer_add_json(&out, record->chat);
	buffer_add_text(&out, record->long_running ? ", \"longRunning\": true" : "");
	if (record->is_undo) {
		buffer_add_text(&out, ", \"undoes\": [");
		VECTOR_EACH(id, record->undoes)
			buffer_printf(&out, "%s%" PRIu64, id == record->undoes.items ? "" : ", ",
			              *id);
		buffer_add_char(&out, ']');
	}
	buffer_add_text(&out, ",\n\"places\": [");
	VECTOR_EACH(place, record->places) {
		buffer_add_text(&out,
		                place == record->places.items ? "{\"path\": " : ", {\"path\": ");
		add_path(&out, place->path);
		buffer_printf(&out, ", \"recursive\": %s}", place->recursive ? "true" : "false");
	}
	buffer_add_text(&out, "],\n\"changes\": [");
	VECTOR_EACH(change, record->changes) {
		buffer_add_text(&out, change == record->changes.items ? "\n{\"path\": "
		                                                      : ",\n{\"path\": ");
		add_path(&out, change->path);
		add_state(&out, "before", &change->before);
		add_state(&out, "after", &change->after);
		buffer_add_text(&out, change->moved_in ? ", \"movedIn\": true}" : "}");
	}
	buffer_add_text(&out, "]}\n");
	return buffer_text(&out);
}

static const char *path_in(struct arena *arena, const json_t *object)
{
	const char *text = json_string_value(json_object_get(object, "path"));

	return text ? read_path(arena, text) : NULL;
}

static bool read_lists(struct arena *arena, const json_t *object, struct undo_record *record)
{
	json_t *each;
	size_t index;

	json_array_foreach(json_object_get(object, "undoes"), index, each)
		VECTOR_PUSH(arena, record->undoes, (uint64_t)json_integer_value(each));
	json_array_foreach(json_object_get(object, "places"), index, each)
	{
		const struct undo_place place = {path_in(arena, each),
		                                 json_is_true(json_object_get(each, "recursive"))};
		if (!place.path)
			return false;
		VECTOR_PUSH(arena, record->places, place);
	}
	json_array_foreach(json_object_get(object, "changes"), index, each)
	{
		struct undo_change change = {
			.path = path_in(arena, each),
			.moved_in = json_is_true(json_object_get(each, "movedIn"))};
		if (!change.path || !*change.path ||
		    !read_state(json_object_get(each, "before"), &change.before) ||
		    !read_state(json_object_get(each, "after"), &change.after))
			return false;
		VECTOR_PUSH(arena, record->changes, change);
	}
	return true;
}

static const char *text_in(struct arena *arena, const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? arena_strdup(arena, text) : NULL;
}

bool undo_record_read(const struct undo_store *store, const char *name, struct undo_record *record)
{
	struct arena *arena = store->arena, scratch = {0};
	struct buffer text = {.arena = &scratch};
	const json_t *object =
		file_read(path_join(arena, store->path, name), RECORD_LIMIT, &text)
			? NULL
			: json_hold(&scratch, json_loadb(buffer_text(&text), text.length, 0, NULL));

	*record = (struct undo_record){
		.id = strtoull(path_last_name(name), NULL, 10),
		.began = json_integer_value(json_object_get(object, "began")),
		.ended = json_integer_value(json_object_get(object, "ended")),
		.command = text_in(arena, object, "command"),
		.chat = text_in(arena, object, "chat"),
		.is_undo = json_object_get(object, "undoes") != NULL,
		.long_running = json_is_true(json_object_get(object, "longRunning")),
		.interrupted = json_is_true(json_object_get(object, "interrupted"))};
	const bool whole = json_integer_value(json_object_get(object, "version")) == UNDO_VERSION &&
	                   read_lists(arena, object, record);
	arena_free(&scratch);
	return whole;
}

const char *undo_record_name(struct arena *arena, uint64_t id)
{
	return arena_printf(arena, "records/%010" PRIu64 ".json", id);
}

int undo_record_add(struct undo_store *store, struct undo_record *record)
{
	const string_list names = undo_list_folder(store->arena, store->folder, "records");
	const char *text = undo_record_text(store->arena, record);

	record->id = 1;
	VECTOR_EACH(name, names) {
		const uint64_t id = strtoull(*name, NULL, 10);
		record->id = id < record->id ? record->id : id + 1;
	}
	store->added += undo_disk_size(strlen(text));
	return undo_store_write(store, undo_record_name(store->arena, record->id), text,
	                        strlen(text));
}

undo_records undo_records_read(const struct undo_store *store, int64_t since)
{
	struct arena *arena = store->arena;
	const string_list names = undo_list_folder(arena, store->folder, "records");
	undo_records records = {0};
	struct table undone = {0};
	struct undo_record record;

	for (size_t i = names.count; i--;) {
		if (!undo_record_read(store, path_join(arena, "records", names.items[i]), &record))
			continue;
		if (record.ended < since)
			break;
		record.undone = table_get(&undone, (const char *)&record.id, sizeof record.id);
		VECTOR_EACH(id, record.undoes)
			if (!record.undone)
				*table_slot(arena, &undone, (const char *)id, sizeof *id) = id;
		VECTOR_PUSH(arena, records, record);
	}
	return records;
}

static int by_path(const void *left, const void *right)
{
	return strcmp(((const struct undo_change *)left)->path,
	              ((const struct undo_change *)right)->path);
}

undo_changes undo_records_merge(struct arena *arena, const undo_records *records)
{
	VECTOR(struct undo_change *) chains = {0};
	struct table chain_of = {0};
	undo_changes merged = {0};

	for (size_t i = records->count; i--;) {
		VECTOR_EACH(change, records->items[i].changes) {
			void **slot =
				table_slot(arena, &chain_of, change->path, strlen(change->path));
			if (!*slot) {
				*slot = ARENA_NEW(arena, struct undo_change);
				VECTOR_PUSH(arena, chains, *slot);
			}
			struct undo_change *chain = *slot;
			if (chain->path && undo_same_state(&chain->after, &change->before))
				chain->after = change->after;
			else
				*chain = *change;
		}
	}
	VECTOR_EACH(chain, chains)
		if (!undo_same_state(&(*chain)->before, &(*chain)->after))
			VECTOR_PUSH(arena, merged, **chain);
	if (merged.count)
		qsort(merged.items, merged.count, sizeof *merged.items, by_path);
	return merged;
}
