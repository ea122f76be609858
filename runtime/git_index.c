#include "runtime/git_index.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	HEADER_SIZE = 12,
	FILE_SIZE_OFFSET = 36,
	STATUS_SIZE = 40,
	SHA1_SIZE = 20,
	SHA2_SIZE = 32,
	FLAG_EXTENDED = 0x4000,
	FLAG_NAME_LENGTH = 0x0fff,
};

struct git_index {
	uint8_t *bytes;
	size_t size, hash_size;
	uint32_t version, count;

	/* The entry read last. */
	size_t next, name_length;
	uint32_t taken, file_size;
	char name[PATH_MAX];
};

static uint32_t big_endian(const uint8_t *bytes, size_t size)
{
	uint32_t value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[i];
	return value;
}

static void rewind_index(struct git_index *index)
{
	index->next = HEADER_SIZE;
	index->taken = 0;
	index->name[index->name_length = 0] = '\0';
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

static bool take_entry(struct git_index *index)
{
	const size_t start = index->next;
	size_t at = start + STATUS_SIZE + index->hash_size, kept = 0;

	/* The checksum at the end leaves room for the fields before the name. */
	if (index->taken == index->count || at + SHA1_SIZE > index->size)
		return false;
	const uint32_t flags = big_endian(index->bytes + at, 2);
	at += flags & FLAG_EXTENDED ? 4 : 2;
	if (index->version == 4) {
		const size_t dropped = take_dropped_length(index->bytes, &at);
		if (dropped > index->name_length)
			return false;
		kept = index->name_length - dropped;
	}
	const size_t length = flags & FLAG_NAME_LENGTH, added = length - kept;
	if (!length || length < kept || length >= sizeof index->name || at + added >= index->size ||
	    strnlen((const char *)index->bytes + at, added + 1) != added)
		return false;
	memcpy(index->name + kept, index->bytes + at, added);
	index->name[index->name_length = length] = '\0';
	index->file_size = big_endian(index->bytes + start + FILE_SIZE_OFFSET, 4);
	at += added;
	index->next = index->version == 4 ? at + 1 : start + ((at - start + 8) & ~(size_t)7);
	index->taken++;
	return true;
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
	/* The header doesn't name the hash; only the right size makes the first entry add up. */
	index->hash_size = SHA1_SIZE;
	rewind_index(index);
	if (!take_entry(index))
		index->hash_size = SHA2_SIZE;
	rewind_index(index);
	return index;
}

bool git_index_tracks(struct git_index *index, const char *name)
{
	if (strcmp(index->name, name) > 0)
		rewind_index(index);
	while (strcmp(index->name, name) < 0)
		if (!take_entry(index))
			return false;
	return text_equal(index->name, name) && index->file_size != 0;
}
