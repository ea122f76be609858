/*
 * musl's allocator maps and unmaps memory for each request, which doubles the time of a batch.
 * This one keeps what is freed, by size. It serves one thread: neither program has more.
 */
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A piece holds SMALLEST << rank bytes; larger ones are mappings of their own. */
enum { SMALLEST = 16, RANKS = 13, LARGEST = SMALLEST << (RANKS - 1) };

/* What a short run needs. The first stock's pages come at once, which costs less than faults. */
enum { STOCK = 104 << 10 };

struct piece {
	size_t room;
	struct piece *next_free; /* itself while in use */
	max_align_t bytes[];
};

static struct piece *free_pieces[RANKS];
static char *stock;
static size_t stock_left;

static void *map(size_t size, int flags)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags,
	                    -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static unsigned rank_of(size_t size)
{
	unsigned rank = 0;

	while ((size_t)SMALLEST << rank < size)
		rank++;
	return rank;
}

static struct piece *small_piece(unsigned rank)
{
	const size_t size = sizeof(struct piece) + ((size_t)SMALLEST << rank);
	struct piece *piece = free_pieces[rank];

	if (piece) {
		free_pieces[rank] = piece->next_free;
		return piece;
	}
	if (stock_left < size) {
		stock = map(STOCK, stock ? 0 : MAP_POPULATE);
		stock_left = stock ? STOCK : 0;
		if (!stock)
			return NULL;
	}
	piece = (struct piece *)(void *)stock;
	stock += size;
	stock_left -= size;
	return piece;
}

static struct piece *piece_in_use(void *memory)
{
	struct piece *piece = (struct piece *)memory - 1;

	if (piece->next_free != piece)
		abort();
	return piece;
}

static void *obtain(size_t size)
{
	struct piece *piece = NULL;

	if (size <= LARGEST) {
		const unsigned rank = rank_of(size);
		size = (size_t)SMALLEST << rank;
		piece = small_piece(rank);
	} else if (size < PTRDIFF_MAX / 2) {
		piece = map(sizeof *piece + size, 0);
	}
	if (!piece) {
		errno = ENOMEM;
		return NULL;
	}
	*piece = (struct piece){size, piece};
	return piece->bytes;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each libc has its own */
void *malloc(size_t size)
{
	return obtain(size);
}

void *calloc(size_t count, size_t size)
{
	size_t total;
	void *memory = obtain(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);

	return memory ? memset(memory, 0, total) : NULL;
}

void free(void *memory)
{
	if (!memory)
		return;
	struct piece *piece = piece_in_use(memory);
	if (piece->room > LARGEST) {
		munmap(piece, sizeof *piece + piece->room);
		return;
	}
	struct piece **list = &free_pieces[rank_of(piece->room)];
	piece->next_free = *list;
	*list = piece;
}

void *realloc(void *memory, size_t size)
{
	if (!memory)
		return obtain(size);
	const size_t room = piece_in_use(memory)->room;
	if (size <= room)
		return memory;
	void *larger = obtain(size);
	if (larger) {
		memcpy(larger, memory, room);
		free(memory);
	}
	return larger;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
