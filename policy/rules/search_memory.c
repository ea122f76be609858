/* A memory is one file: a header, the path of the searched folder, and a record for each folder. */
#include "policy/rules/search_memory.h"

#include "base/file.h"
#include "base/path.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include <linux/magic.h>
#else
#include <sys/mount.h>
#endif

enum {
	SIZE_LIMIT = 256 << 20,
	KEPT_SECONDS = 30 * 24 * 60 * 60,
	/* More than one tick of a file system's clock: a fine one, and one that counts seconds. */
	FINE_TICK_MS = 25,
	COARSE_TICK_MS = 3000,
	/* Opening a folder, and writing a memory, take about as long as reading so many names. */
	FOLDER_WORK = 12,
	SAVE_WORK = 400,
};

struct header {
	uint64_t checksum; /* of all that follows it */
	char root[PATH_MAX];
};

uint64_t search_memory_hash(uint64_t seed, const char *bytes, size_t length)
{
	uint64_t hash = seed + length;

	for (size_t at = 0; at < length; at += sizeof hash) {
		uint64_t chunk = 0;
		memcpy(&chunk, bytes + at, length - at < sizeof chunk ? length - at : sizeof chunk);
		hash = (hash ^ chunk) * 0x9e3779b97f4a7c15U;
		hash ^= hash >> 32;
	}
	return hash;
}

struct folder_stamp search_memory_stamp(const char *path, const struct stat *status)
{
#ifdef __linux__
	const struct timespec changed = status->st_ctim;
#else
	const struct timespec changed = status->st_ctimespec;
#endif

	return (struct folder_stamp){search_memory_hash(0, path, strlen(path)),
	                             (uint64_t)status->st_dev, status->st_ino, changed.tv_sec,
	                             changed.tv_nsec};
}

bool search_memory_look(int folder, const char *name, const char *path, struct folder_stamp *stamp)
{
	struct stat status = {0};
#ifdef __linux__
	struct statx seen;

	if (statx(folder, name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC,
	          STATX_INO | STATX_CTIME, &seen) != 0)
		return false;
	status.st_dev = makedev(seen.stx_dev_major, seen.stx_dev_minor);
	status.st_ino = seen.stx_ino;
	status.st_ctim = (struct timespec){seen.stx_ctime.tv_sec, seen.stx_ctime.tv_nsec};
#else
	if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
		return false;
#endif
	*stamp = search_memory_stamp(path, &status);
	return true;
}

/* FAT has no ctime, and network and FUSE file systems may cache it or make it up. */
static bool has_true_ctime(int folder)
{
	struct statfs volume;

	if (fstatfs(folder, &volume) != 0)
		return false;
#ifdef __linux__
	static const uint32_t types[] = {
		EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC,  BTRFS_SUPER_MAGIC,    TMPFS_MAGIC,
		OVERLAYFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, 0x2fc12fc1 /* ZFS */,
	};
	for (size_t i = 0; i < COUNT_OF(types); i++)
		if ((uint32_t)volume.f_type == types[i])
			return true;
	return false;
#else
	return text_equal(volume.f_fstypename, "apfs");
#endif
}

static const struct folder_record *record_at(const char *at)
{
	return (const struct folder_record *)(const void *)at;
}

static size_t size_of(const struct folder_record *record)
{
	return sizeof *record + record->size;
}

static bool is_whole(const struct search_memory *memory, const char *bytes, size_t size)
{
	uint64_t checksum;

	memcpy(&checksum, bytes, sizeof checksum);
	if (checksum !=
	    search_memory_hash(memory->seed, bytes + sizeof checksum, size - sizeof checksum))
		return false;
	for (size_t at = sizeof(struct header); at < size; at += size_of(record_at(bytes + at))) {
		const struct folder_record *record = record_at(bytes + at);
		if (size - at < sizeof *record || record->size > size - at - sizeof *record ||
		    record->size % sizeof(uint64_t) ||
		    (record->size && record->names[record->size - 1]))
			return false;
	}
	return true;
}

static int open_file(int folder, const char *name)
{
	return openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static void load(struct search_memory *memory)
{
	struct stat status;

	if (lstat(memory->file, &status) != 0 || status.st_size < (off_t)sizeof(struct header) ||
	    status.st_size > SIZE_LIMIT)
		return;
	const size_t size = (size_t)status.st_size;
	char *bytes = arena_reserve(memory->arena, size);
	const int file = open_file(AT_FDCWD, memory->file);
	if (file < 0)
		return;
	if (fstat(file, &status) == 0 && status.st_uid == geteuid() &&
	    !(status.st_mode & (S_IWGRP | S_IWOTH)) && read(file, bytes, size) == (ssize_t)size &&
	    is_whole(memory, bytes, size)) {
		memory->first = memory->next = bytes + sizeof(struct header);
		memory->end = bytes + size;
	}
	close(file);
}

struct search_memory search_memory_open(struct arena *arena, const char *state, const char *root,
                                        struct digest question)
{
	struct search_memory memory = {.arena = arena,
	                               .store = path_join(arena, state, SEARCH_MEMORY_STORE),
	                               .root = root};
	struct timespec now = {0};

	clock_gettime(CLOCK_REALTIME, &now);
	memory.opened_at = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
	memory.file = path_join(arena, memory.store, digest_hex(arena, question));
	memcpy(&memory.seed, question.bytes, sizeof memory.seed);
	load(&memory);
	return memory;
}

/* Folders are mostly met in the order in which they were stored. */
static const char *find(struct search_memory *memory, const struct folder_stamp *stamp)
{
	if (memory->next != memory->end && memcmp(memory->next, stamp, sizeof *stamp) == 0)
		return memory->next;
	if (!memory->by_stamp.count)
		for (const char *at = memory->first; at != memory->end;
		     at += size_of(record_at(at)))
			*table_slot(memory->arena, &memory->by_stamp, at, sizeof *stamp) =
				(void *)(uintptr_t)at; /* NOLINT(performance-no-int-to-ptr) */
	return table_get(&memory->by_stamp, (const char *)stamp, sizeof *stamp);
}

const struct folder_record *search_memory_get(struct search_memory *memory,
                                              const struct folder_stamp *stamp)
{
	if (memory->next != memory->end) {
		const struct folder_record *expected = record_at(memory->next);
		/* The expected folder, but changed: the next one is still in order. */
		if (expected->stamp.path_hash == stamp->path_hash &&
		    memcmp(&expected->stamp, stamp, sizeof *stamp) != 0) {
			memory->next += size_of(expected);
			return NULL;
		}
	}
	const char *found = find(memory, stamp);
	if (!found)
		return NULL;
	memory->next = found + size_of(record_at(found));
	VECTOR_PUSH(memory->arena, memory->kept, record_at(found));
	return record_at(found);
}

void search_memory_put(struct search_memory *memory, const struct folder_record *record, int folder,
                       size_t names_read)
{
	const struct folder_stamp *stamp = &record->stamp;
	const int64_t settled =
		memory->opened_at - (stamp->nanoseconds ? FINE_TICK_MS : COARSE_TICK_MS);

	/* A second change within the same tick would leave the ctime as it is. */
	if (stamp->seconds < 0 || stamp->seconds > settled / 1000 ||
	    stamp->seconds * 1000 + stamp->nanoseconds / 1000000 >= settled ||
	    !has_true_ctime(folder))
		return;
	VECTOR_PUSH(memory->arena, memory->kept, record);
	memory->work_to_save += FOLDER_WORK + names_read;
}

/* One that is merely old may be for an earlier policy. If it is in use, it is made again. */
static bool is_stale(int store, const char *name, time_t now)
{
	const int file = open_file(store, name);
	struct header header;
	struct stat status;

	if (file < 0)
		return true;
	const bool recent = fstat(file, &status) == 0 && status.st_mtime > now - KEPT_SECONDS &&
	                    read(file, &header, sizeof header) == (ssize_t)sizeof header;
	close(file);
	header.root[sizeof header.root - 1] = '\0';
	return !recent || access(header.root, F_OK) != 0;
}

static void remove_stale(const struct search_memory *memory)
{
	DIR *store = opendir(memory->store);

	if (!store)
		return;
	for (const struct dirent *entry; (entry = readdir(store));)
		if (!path_name_is_dots(entry->d_name) &&
		    is_stale(dirfd(store), entry->d_name, (time_t)(memory->opened_at / 1000)))
			unlinkat(dirfd(store), entry->d_name, 0);
	closedir(store);
}

/* Unlike file_replace(), this doesn't wait for the disk: the checksum catches a torn file. */
static void replace_file(const struct search_memory *memory, const struct buffer *content)
{
	char *draft = arena_printf(memory->arena, "%s.XXXXXX", memory->file);
	struct rlimit limit;

	/* A write past the caller's limit would end the process. */
	if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || content->length > limit.rlim_cur ||
	    content->length > SIZE_LIMIT || file_make_folders(memory->store, 0700) != 0)
		return;
	const int file = mkostemp(draft, O_CLOEXEC);
	if (file < 0)
		return;
	if (file_write_all(file, content->bytes, content->length) != 0 ||
	    rename(draft, memory->file) != 0)
		unlink(draft);
	close(file);
}

void search_memory_save(struct search_memory *memory)
{
	struct buffer content = {.arena = memory->arena};
	const size_t skipped = offsetof(struct header, root);

	if (memory->work_to_save < SAVE_WORK + memory->kept.count / 4)
		return;
	struct header header = {0};
	snprintf(header.root, sizeof header.root, "%s", memory->root);
	buffer_add(&content, &header, sizeof header);
	VECTOR_EACH(record, memory->kept)
		buffer_add(&content, *record, size_of(*record));
	header.checksum =
		search_memory_hash(memory->seed, content.bytes + skipped, content.length - skipped);
	memcpy(content.bytes, &header.checksum, sizeof header.checksum);
	replace_file(memory, &content);
	remove_stale(memory);
}
