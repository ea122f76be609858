#include "policy/layers/trust.h"

#include "base/file.h"
#include "policy/layers/json_hold.h"
#include "policy/rules/layer_files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { TRUST_VERSION = 1, TRUST_MAX_BYTES = 64 << 10 };

static const char *const level_names[] = {[TRUST_READ_ONLY] = "read-only", [TRUST_FULL] = "full"};
static const char no_workspace[] = "there is no workspace here: HOME and / can't be trusted";

static bool digest_from_hex(const char *hex, struct digest *digest)
{
	if (!hex || strlen(hex) != sizeof *digest * 2 || hex[strspn(hex, "0123456789abcdef")])
		return false;
	for (size_t i = 0; i < sizeof *digest; i++)
		digest->bytes[i] =
			(uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
	return true;
}

static const char *decode(struct arena *arena, struct buffer *content, struct trust_record *record)
{
	json_t *root =
		json_loadb(buffer_text(content), content->length, JSON_REJECT_DUPLICATES, NULL);
	const char *folder, *level;
	json_t *policy;
	int version;

	json_hold(arena, root);
	if (json_unpack(root, "{si}", "version", &version) != 0)
		return "is damaged";
	if (version != TRUST_VERSION)
		return "is from another release";
	if (json_unpack(root, "{ss ss so}", "folder", &folder, "level", &level, "policy", &policy))
		return "is damaged";
	record->folder = folder;
	record->has_policy = !json_is_null(policy);
	if (record->has_policy && !digest_from_hex(json_string_value(policy), &record->policy))
		return "is damaged";
	for (enum trust_level known = TRUST_READ_ONLY; known <= TRUST_FULL; known++)
		if (text_equal(level, level_names[known]))
			record->level = known;
	return record->level == TRUST_NONE ? "is damaged" : NULL;
}

static const char *read_record(struct arena *arena, const char *file, struct trust_record *record)
{
	struct buffer content = {.arena = arena};

	*record = (struct trust_record){0};
	const int error = file ? file_read(file, TRUST_MAX_BYTES, &content) : ENOENT;
	if (error == ENOENT || error == ENOTDIR)
		return NULL;
	if (error)
		return arena_printf(arena, "%s: %s", file, strerror(error));
	const char *problem = decode(arena, &content, record);
	return problem ? arena_printf(arena, "the trust record %s %s; run cmdcheck trust again",
	                              file, problem)
	               : NULL;
}

const char *trust_read(struct arena *arena, const struct path_roots *roots,
                       struct trust_record *record)
{
	return read_record(arena, layer_trust_file(arena, roots), record);
}

const char *trust_grant(struct arena *arena, const struct path_roots *roots, enum trust_level level,
                        const struct buffer *policy)
{
	const char *file = layer_own_trust_file(arena, roots);

	if (!file)
		return no_workspace;
	if (level == TRUST_NONE)
		return trust_revoke(arena, roots);
	const char *hash = policy ? digest_hex(arena, sha256(policy->length ? policy->bytes : "",
	                                                     policy->length))
	                          : NULL;
	/* The file's name identifies the folder; this spelling is for people. */
	json_t *root = json_pack("{si ss ss ss?}", "version", TRUST_VERSION, "folder",
	                         text_visible(arena, roots->workspace), "level", level_names[level],
	                         "policy", hash);
	json_hold(arena, root);
	char *text = json_dumps(root, 0);
	if (!text)
		arena_fail(arena);
	arena_defer(arena, free, text);

	const char *line = arena_printf(arena, "%s\n", text);
	int error = file_make_folders(path_parent(arena, file), 0700);
	if (!error)
		error = file_replace(file, line, strlen(line), 0600);
	return error ? arena_printf(arena, "%s: %s", file, strerror(error)) : NULL;
}

const char *trust_revoke(struct arena *arena, const struct path_roots *roots)
{
	const char *file = layer_trust_file(arena, roots);

	if (!file)
		return no_workspace;
	if (unlink(file) == 0 || errno == ENOENT)
		return NULL;
	return arena_printf(arena, "%s: %s", file, strerror(errno));
}

static void close_listing(void *listing)
{
	closedir(listing);
}

static int compare_folders(const void *left, const void *right)
{
	return strcmp(((const struct trust_record *)left)->folder,
	              ((const struct trust_record *)right)->folder);
}

const char *trust_list(struct arena *arena, const struct path_roots *roots, trust_records *records)
{
	/* Every project's folder lies beside that of any one workspace. */
	const struct path_roots any = {.workspace = "/", .state = roots->state};
	const char *example = layer_trust_file(arena, &any);
	const char *projects = path_parent(arena, path_parent(arena, example));
	DIR *listing = opendir(projects);

	if (!listing)
		return errno == ENOENT ? NULL
		                       : arena_printf(arena, "%s: %s", projects, strerror(errno));
	arena_defer(arena, close_listing, listing);
	for (const struct dirent *entry; (entry = readdir(listing));) {
		struct trust_record record;
		const char *problem =
			read_record(arena,
		                    arena_printf(arena, "%s/%s/%s", projects, entry->d_name,
		                                 path_last_name(example)),
		                    &record);
		if (problem)
			return problem;
		if (record.level != TRUST_NONE)
			VECTOR_PUSH(arena, *records, record);
	}
	if (records->count)
		qsort(records->items, records->count, sizeof *records->items, compare_folders);
	return NULL;
}
