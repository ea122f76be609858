#include "policy/rules/secret_files.h"

#include "base/file.h"
#include "base/sha1.h"
#include "base/sha256.h"
#include "grammar/git_index.h"
#include "policy/rules/name_filter.h"
#include "policy/rules/secret_names.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A larger file is judged by its start, and never counts as committed. */
enum { CONTENT_LIMIT = 1 << 20 };

struct repository {
	const char *top;
	struct git_index *index; /* NULL if there is none */
	bool listed;
	VECTOR(struct git_index_entry) candidates; /* the entries that have a secret's name */
	struct table blobs;                        /* their hashes */
};

static const char *git_folder_of(struct arena *arena, const char *top)
{
	static const char prefix[] = "gitdir: ";
	const char *path = path_join(arena, top, ".git");
	struct buffer pointer = {.arena = arena};
	struct stat status;

	if (stat(path, &status) != 0)
		return NULL;
	if (S_ISDIR(status.st_mode))
		return path;
	if (file_read(path, PATH_MAX, &pointer) != 0 ||
	    !text_starts_with(buffer_text(&pointer), prefix))
		return NULL;
	const char *target = pointer.bytes + strlen(prefix);
	target = arena_strndup(arena, target, strcspn(target, "\r\n"));
	return *target == '/' ? target : path_join(arena, top, target);
}

static struct repository *repository_around(struct secret_files *files, const char *folder)
{
	struct arena *arena = files->arena;
	struct repository *found = table_get(&files->repositories, folder, strlen(folder));

	if (found)
		return found;
	const char *git = folder[1] ? git_folder_of(arena, folder) : NULL;
	if (!git && folder[1]) {
		found = repository_around(files, path_parent(arena, folder));
	} else {
		found = ARENA_NEW(arena, struct repository);
		found->top = folder;
		found->index = git ? git_index_open(arena, path_join(arena, git, "index")) : NULL;
	}
	*table_slot(arena, &files->repositories, folder, strlen(folder)) = found;
	return found;
}

/* NULL outside the workspace, and where nothing is tracked. */
static struct repository *repository_of(struct secret_files *files, const char *path)
{
	if (!files->trusts_every_index && !path_is_within(path, files->roots->workspace))
		return NULL;
	struct repository *repository = repository_around(files, path_parent(files->arena, path));
	return repository->index ? repository : NULL;
}

static const struct git_index_entry *entry_of(struct secret_files *files, const char *path)
{
	const struct repository *repository = repository_of(files, path);

	return repository ? git_index_find(repository->index, path + strlen(repository->top) + 1)
	                  : NULL;
}

static int read_content(struct secret_files *files, const char *path)
{
	files->content.arena = files->arena;
	files->content.length = 0;
	return file_read(path, CONTENT_LIMIT, &files->content);
}

/* The name that git gives the content read last. */
static struct digest blob_hash(struct secret_files *files, enum git_hash kind, bool drop_returns)
{
	const char *bytes = buffer_text(&files->content);
	struct buffer body = {.arena = files->arena}, blob = {.arena = files->arena};
	struct digest hash = {0};

	for (size_t i = 0; i < files->content.length; i++)
		if (!drop_returns || bytes[i] != '\r' || bytes[i + 1] != '\n')
			buffer_add_char(&body, bytes[i]);
	buffer_printf(&blob, "blob %zu", body.length);
	buffer_add_char(&blob, '\0');
	buffer_add(&blob, buffer_text(&body), body.length);
	if (kind == GIT_HASH_SHA256)
		return sha256(blob.bytes, blob.length);
	sha1(blob.bytes, blob.length, hash.bytes);
	return hash;
}

/*
 * Only the hash counts, never the entry's flags or stat data: a command may write the index, but
 * can't name content that it has never read. git may have checked the file out with CRLF.
 */
static bool content_is_among(struct secret_files *files, const struct table *hashes,
                             enum git_hash kind)
{
	return table_get(hashes, (const char *)blob_hash(files, kind, false).bytes, kind) ||
	       table_get(hashes, (const char *)blob_hash(files, kind, true).bytes, kind);
}

bool secret_file_is_committed(struct secret_files *files, const char *path)
{
	const struct git_index_entry *entry = entry_of(files, path);
	struct table hashes = {0};

	if (!entry || read_content(files, path) != 0)
		return false;
	*table_slot(files->arena, &hashes, entry->hash, entry->hash_kind) = files;
	return content_is_among(files, &hashes, entry->hash_kind);
}

static void list_candidates(struct secret_files *files, struct repository *repository)
{
	struct arena *arena = files->arena;

	if (repository->listed)
		return;
	repository->listed = true;
	const struct name_filter names = name_filter_new(arena);
	git_index_rewind(repository->index, GIT_HASH_UNKNOWN);
	for (const struct git_index_entry *entry; (entry = git_index_next(repository->index));) {
		const char *slash = strrchr(entry->name, '/');
		if (entry->kind != GIT_ENTRY_FILE ||
		    !name_filter_passes(&names, slash ? slash + 1 : entry->name))
			continue;
		struct git_index_entry kept = *entry;
		kept.name = arena_strdup(arena, entry->name);
		VECTOR_PUSH(arena, repository->candidates, kept);
		*table_slot(arena, &repository->blobs, entry->hash, entry->hash_kind) = repository;
	}
}

/* Builds copy their test keys, so any tracked file with the content read last will do. */
static bool is_test_data(struct secret_files *files, const char *path)
{
	struct repository *repository = repository_of(files, path);

	if (!repository)
		return false;
	/* Listing another project's whole index would slow every launch. */
	if (files->trusts_every_index)
		return secret_file_is_committed(files, path);
	list_candidates(files, repository);
	return content_is_among(files, &repository->blobs, git_index_hash(repository->index));
}

/* The keys that a package ships are as public as the package. */
static bool is_in_package(const struct secret_files *files, const char *path)
{
	const char *workspace = files->roots->workspace;

	path += path_is_within(path, workspace) && workspace[1] ? strlen(workspace) : 0;
	return strstr(path, "/node_modules/") || strstr(path, "/site-packages/");
}

enum secrecy secret_file_judge(struct secret_files *files, const struct path_pattern *place,
                               const char *path)
{
	const enum secret_test test = secret_test_of(place);
	char target[PATH_MAX];
	struct stat status;

	if (place->anchor != ANCHOR_ANYWHERE || files->roots->no_disk)
		return SECRECY_SECRET;
	if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && realpath(path, target))
		path = target;
	if (stat(path, &status) != 0)
		return test == SECRET_BY_NAME || errno == EACCES ? SECRECY_SECRET : SECRECY_NONE;
	/* A folder called .env is a Python environment. */
	if (S_ISDIR(status.st_mode))
		return SECRECY_NONE;
	if (test == SECRET_BY_NAME)
		return secret_file_is_committed(files, path) ? SECRECY_COMMITTED : SECRECY_SECRET;
	if (!S_ISREG(status.st_mode) || (!files->doubts_packages && is_in_package(files, path)))
		return SECRECY_NONE;
	const int error = read_content(files, path);
	if (error && error != EFBIG)
		return SECRECY_SECRET;
	if (!secret_test_finds(test, buffer_text(&files->content), files->content.length))
		return SECRECY_NONE;
	return !error && is_test_data(files, path) ? SECRECY_COMMITTED : SECRECY_SECRET;
}

struct access secret_file_access(struct secret_files *files, access_judge *judge,
                                 const struct filesystem_rules *rules, const char *path)
{
	const struct access access = judge(rules, files->roots, path);

	if (access.outcome != ACCESS_SECRET ||
	    secret_file_judge(files, access.builtin, path) == SECRECY_SECRET)
		return access;
	/* Every other rule covers what is below its match, and a secret's name does not. */
	return judge(rules, files->roots, path_join(files->arena, path, "-"));
}

changed_secrets secret_files_changed(struct secret_files *files,
                                     const struct filesystem_rules *rules, const char *folder)
{
	struct repository *repository = repository_of(files, path_join(files->arena, folder, "-"));
	changed_secrets changed = {0};
	char real[PATH_MAX];

	if (!repository)
		return changed;
	list_candidates(files, repository);
	VECTOR_EACH(entry, repository->candidates) {
		const char *path = path_clean(files->arena, repository->top, entry->name);
		if (!path_is_within(path, files->roots->workspace) ||
		    secret_file_access(files, access_to_read, rules, path).outcome !=
		            ACCESS_SECRET ||
		    !realpath(path, real) || !text_equal(real, path))
			continue;
		files->content = (struct buffer){.arena = files->arena};
		const struct digest empty = blob_hash(files, entry->hash_kind, false);
		VECTOR_PUSH(files->arena, changed,
		            (struct changed_secret){
				    path, memcmp(empty.bytes, entry->hash, entry->hash_kind) == 0});
	}
	return changed;
}
