#include "cmdcheck/session/undo/store.h"

#include "base/file.h"
#include "base/sha256.h"
#include "policy/rules/places.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/fs.h>
#endif

enum { BLOCK = 4096, LOCK_SECONDS = 30, LOCK_PAUSE_MICROSECONDS = 2000, HEADER_ROOM = 32 };

/* One name will do, since only the holder of the lock writes. */
static const char draft_name[] = "draft";

int64_t undo_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * UNDO_NANOSECONDS + now.tv_nsec;
}

uint64_t undo_max_size(const struct checker *checker)
{
	return checker->policy->undo.max_size ? checker->policy->undo.max_size : INT64_MAX;
}

uint64_t undo_disk_size(uint64_t size)
{
	return (size / BLOCK + 1) * BLOCK;
}

static int by_name(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

string_list undo_list_folder(struct arena *arena, int parent, const char *name)
{
	const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *listing = folder < 0 ? NULL : fdopendir(folder);
	string_list names = {0};

	if (!listing) {
		if (folder >= 0)
			close(folder);
		return names;
	}
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (!path_name_is_dots(entry->d_name))
			VECTOR_PUSH(arena, names, arena_strdup(arena, entry->d_name));
	closedir(listing);
	if (names.count)
		qsort(names.items, names.count, sizeof *names.items, by_name);
	return names;
}

const char *undo_store_path(struct arena *arena, const struct path_roots *roots)
{
	const char *key = digest_hex(arena, sha256(roots->workspace, strlen(roots->workspace)));

	return arena_printf(arena, "%s/" UNDO_STORE "/v%d/%.32s", roots->state, UNDO_VERSION, key);
}

static void close_store(void *data)
{
	struct undo_store *store = data;

	undo_store_unlock(store);
	close(store->folder);
}

int undo_store_open(struct arena *arena, const struct checker *checker, bool create,
                    struct undo_store **store)
{
	const char *path = undo_store_path(arena, &checker->roots);
	int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (folder < 0 && errno == ENOENT && create) {
		const int error = file_make_folders(path, 0700);
		if (error)
			return error;
		folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	}
	if (folder < 0)
		return errno;
	*store = ARENA_NEW(arena, struct undo_store);
	**store = (struct undo_store){arena, checker, path, folder, -1, 0};
	arena_defer(arena, close_store, *store);
	return 0;
}

/* A holder that was stopped must not hold up every later command for good. */
int undo_store_lock(struct undo_store *store)
{
	const int64_t deadline = undo_now() + LOCK_SECONDS * UNDO_NANOSECONDS;

	/* A descriptor of its own, so that no process forked in between shares the lock. */
	store->lock = openat(store->folder, ".", O_RDONLY | O_CLOEXEC);
	while (flock(store->lock, LOCK_EX | LOCK_NB) != 0) {
		if (errno != EWOULDBLOCK)
			return errno;
		if (undo_now() > deadline)
			return EBUSY;
		usleep(LOCK_PAUSE_MICROSECONDS);
	}
	return 0;
}

void undo_store_unlock(struct undo_store *store)
{
	if (store->lock >= 0)
		close(store->lock);
	store->lock = -1;
}

static int open_draft(const struct undo_store *store)
{
	return openat(store->folder, draft_name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

static int publish_draft(struct undo_store *store, int draft, int error, const char *name)
{
	if (close(draft) != 0 && !error)
		error = errno;
	if (!error && renameat(store->folder, draft_name, store->folder, name) != 0) {
		mkdirat(store->folder, arena_strndup(store->arena, name, strcspn(name, "/")), 0700);
		if (renameat(store->folder, draft_name, store->folder, name) != 0)
			error = errno;
	}
	if (error)
		unlinkat(store->folder, draft_name, 0);
	return error;
}

int undo_store_write(struct undo_store *store, const char *name, const void *bytes, size_t length)
{
	const int draft = open_draft(store);

	return draft < 0 ? errno
	                 : publish_draft(store, draft, file_write_all(draft, bytes, length), name);
}

int undo_store_write_tree(struct undo_store *store, const char *name, const undo_tree *tree)
{
	const int draft = open_draft(store);

	if (draft < 0)
		return errno;
	const int error = undo_tree_write(store->arena, tree, draft);
	/* ext4 writes a file out at once if it is renamed over another. A tree can be made again.
	 */
	unlinkat(store->folder, name, 0);
	return publish_draft(store, draft, error, name);
}

const char *undo_content_hex(struct arena *arena, const struct undo_state *state)
{
	struct digest digest = {0};

	memcpy(digest.bytes, state->content, SHA1_SIZE);
	return arena_strndup(arena, digest_hex(arena, digest), 2 * (size_t)SHA1_SIZE);
}

static const char *file_name(const struct undo_store *store, const struct undo_state *state)
{
	return path_join(store->arena, "contents", undo_content_hex(store->arena, state));
}

const char *undo_content_path(const struct undo_store *store, const struct undo_state *state)
{
	return path_join(store->arena, store->path, file_name(store, state));
}

bool undo_content_is_stored(const struct undo_store *store, const struct undo_state *state)
{
	struct stat status;

	return state->keeping && fstatat(store->folder, file_name(store, state), &status, 0) == 0 &&
	       (uint64_t)status.st_size == state->size;
}

/* A clone counts only if it holds the bytes that were named: the file may have changed since. */
static bool clone_file(struct undo_store *store, int draft, int source, const void *bytes,
                       size_t size)
{
#ifdef FICLONE
	if (source < 0 || size < BLOCK || ioctl(draft, FICLONE, source) != 0)
		return false;
	struct arena arena = {0};
	struct buffer copy = {.arena = &arena};
	const bool same = !file_read(path_join(&arena, store->path, draft_name), size, &copy) &&
	                  copy.length == size && memcmp(copy.bytes, bytes, size) == 0;
	arena_free(&arena);
	if (!same)
		(void)!ftruncate(draft, 0);
	return same;
#else
	(void)store, (void)draft, (void)source, (void)bytes, (void)size;
	return false;
#endif
}

int undo_content_add(struct undo_store *store, const struct undo_state *state, const void *bytes,
                     int source)
{
	if (undo_content_is_stored(store, state))
		return 0;
	const int draft = open_draft(store);
	if (draft < 0)
		return errno;
	const int error = clone_file(store, draft, source, bytes, state->size)
	                          ? 0
	                          : file_write_all(draft, bytes, state->size);
	store->added += undo_disk_size(state->size);
	return publish_draft(store, draft, error, file_name(store, state));
}

/* git hashes a header and then the content, so the content is put where the header fits before it.
 */
char *undo_content_room(struct buffer *scratch, size_t size)
{
	if (scratch->capacity < HEADER_ROOM + size) {
		scratch->capacity = 2 * (HEADER_ROOM + size);
		scratch->bytes = arena_reserve(scratch->arena, scratch->capacity);
	}
	return scratch->bytes + HEADER_ROOM;
}

void undo_content_name(struct buffer *scratch, struct undo_state *state)
{
	char header[HEADER_ROOM];
	const size_t length =
		(size_t)snprintf(header, sizeof header, "blob %zu", (size_t)state->size) + 1;
	char *start = scratch->bytes + HEADER_ROOM - length;

	memcpy(start, header, length);
	sha1(start, length + state->size, state->content);
}

int undo_content_read(struct undo_store *store, const struct undo_state *state, struct buffer *out)
{
	struct buffer scratch = {.arena = out->arena};
	struct undo_state found = *state;
	const int error = file_read(undo_content_path(store, state), state->size, out);

	if (error || out->length != state->size)
		return error && error != EFBIG ? error : EBADMSG;
	memcpy(undo_content_room(&scratch, out->length), buffer_text(out), out->length);
	undo_content_name(&scratch, &found);
	return undo_same_content(&found, state) ? 0 : EBADMSG;
}
