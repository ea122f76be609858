#include "grammar/git_index.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	HEADER_SIZE = 12,
	EXTENSION_HEADER_SIZE = 8,
	MTIME_OFFSET = 8,
	MODE_OFFSET = 24,
	SIZE_OFFSET = 36,
	STATUS_SIZE = 40,
	FLAG_EXTENDED = 0x4000,
	FLAG_NAME_LENGTH = 0x0fff,
};

struct git_index {
	uint8_t *bytes;
	size_t size, hash_size;
	uint32_t version, count, taken;
	size_t next;
	struct git_index_entry entry; /* the one read last */
	char *name;                   /* PATH_MAX bytes, in version 4 */
};

static uint32_t big_endian(const uint8_t *bytes, size_t size)
{
	uint32_t value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[i];
	return value;
}

void git_index_rewind(struct git_index *index, enum git_hash hash)
{
	if (hash != GIT_HASH_UNKNOWN)
		index->hash_size = hash;
	index->next = HEADER_SIZE;
	index->taken = 0;
	index->entry = (struct git_index_entry){.name = ""};
}

/* Version 4 says how much of the name before to drop; no name here needs more than two bytes. */
static size_t take_dropped_length(const uint8_t *bytes, size_t *at)
{
	const uint8_t first = bytes[(*at)++];

	if (first < 0x80)
		return first;
	const uint8_t second = bytes[(*at)++];
	return second < 0x80 ? ((size_t)(first & 0x7f) + 1) << 7 | second : SIZE_MAX;
}

const struct git_index_entry *git_index_next(struct git_index *index)
{
	struct git_index_entry *entry = &index->entry;
	const size_t start = index->next;
	size_t at = start + STATUS_SIZE + index->hash_size, kept = 0;

	/* The checksum at the end leaves room for the fields before the name. */
	if (index->taken == index->count || at + GIT_HASH_SHA1 > index->size)
		return NULL;
	const uint32_t flags = big_endian(index->bytes + at, 2);
	at += flags & FLAG_EXTENDED ? 4 : 2;
	if (index->version == 4) {
		const size_t dropped = take_dropped_length(index->bytes, &at);
		if (dropped > entry->name_length)
			return NULL;
		kept = entry->name_length - dropped;
	}
	const char *text = (const char *)index->bytes + at;
	const size_t length = flags & FLAG_NAME_LENGTH, added = length - kept;
	if (!length || length < kept || length >= PATH_MAX || at + added >= index->size ||
	    strnlen(text, added + 1) != added)
		return NULL;
	if (index->version == 4)
		memcpy(index->name + kept, text, added + 1);
	*entry = (struct git_index_entry){
		.name = index->version == 4 ? index->name : text,
		.name_length = length,
		.kind = (enum git_entry_kind)(index->bytes[start + MODE_OFFSET + 2] >> 4),
		.hash = (const char *)index->bytes + start + STATUS_SIZE,
		.hash_kind = git_index_hash(index),
		.size = big_endian(index->bytes + start + SIZE_OFFSET, 4),
		.mtime_seconds = big_endian(index->bytes + start + MTIME_OFFSET, 4),
	};
	at += added;
	index->next = index->version == 4 ? at + 1 : start + ((at - start + 8) & ~(size_t)7);
	index->taken++;
	return entry;
}

/* git looks for this extension at a fixed distance from the end, and takes its word. */
static bool end_marker_agrees(const struct git_index *index)
{
	const size_t distance = EXTENSION_HEADER_SIZE + 4 + 2 * index->hash_size;

	if (index->size < distance)
		return true;
	const uint8_t *marker = index->bytes + index->size - distance;
	return memcmp(marker, "EOIE", 4) != 0 ||
	       big_endian(marker + EXTENSION_HEADER_SIZE, 4) == index->next;
}

bool git_index_is_whole(const struct git_index *index)
{
	uint64_t at = index->next;

	while (at + EXTENSION_HEADER_SIZE + index->hash_size <= index->size) {
		const uint8_t *name = index->bytes + at;
		/* "link" adds the entries of another file, and IEOT says anew where entries lie. */
		const bool optional = *name >= 'A' && *name <= 'Z';
		if (optional ? memcmp(name, "IEOT", 4) == 0 : memcmp(name, "sdir", 4) != 0)
			return false;
		at += EXTENSION_HEADER_SIZE + (uint64_t)big_endian(name + 4, 4);
	}
	return index->taken == index->count && at + index->hash_size == index->size &&
	       end_marker_agrees(index);
}

static void unmap(void *resource)
{
	const struct git_index *index = resource;

	munmap(index->bytes, index->size);
}

struct git_index *git_index_open(struct arena *arena, const char *path)
{
	struct git_index *index = ARENA_NEW(arena, struct git_index);
	const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (file < 0)
		return NULL;
	index->bytes = MAP_FAILED;
	if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > HEADER_SIZE) {
		index->size = (size_t)status.st_size;
		index->bytes = mmap(NULL, index->size, PROT_READ, MAP_PRIVATE, file, 0);
	}
	close(file);
	if (index->bytes == MAP_FAILED)
		return NULL;
	arena_defer(arena, unmap, index);
	index->version = big_endian(index->bytes + 4, 4);
	index->count = big_endian(index->bytes + 8, 4);
	if (memcmp(index->bytes, "DIRC", 4) != 0 || index->version < 2 || index->version > 4)
		return NULL;
	if (index->version == 4)
		index->name = arena_alloc(arena, PATH_MAX, 1);
	/* The header doesn't name the hash; only the right size makes the first entry add up. */
	git_index_rewind(index, GIT_HASH_SHA1);
	git_index_rewind(index, git_index_next(index) ? GIT_HASH_SHA1 : GIT_HASH_SHA256);
	return index;
}

const struct git_index_entry *git_index_find(struct git_index *index, const char *name)
{
	if (strcmp(index->entry.name, name) > 0)
		git_index_rewind(index, GIT_HASH_UNKNOWN);
	while (strcmp(index->entry.name, name) < 0)
		if (!git_index_next(index))
			return NULL;
	return text_equal(index->entry.name, name) ? &index->entry : NULL;
}

enum git_hash git_index_hash(const struct git_index *index)
{
	return (enum git_hash)index->hash_size;
}
