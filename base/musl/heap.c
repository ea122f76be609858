/*
 * musl's allocator maps and unmaps memory for each request, which doubles the time of a batch.
 * This one keeps what is freed, by size, up to a point. It serves one thread: neither program has
 * more.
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
enum { STOCK = 76 << 10 };

/* Beyond so many, a stock that falls empty goes back to the system. */
enum { STOCKS_KEPT = 48 };

enum { IN_USE = 0x75736564 };

struct stock {
	size_t in_use, cut; /* pieces, and bytes */
	max_align_t bytes[];
};

struct piece {
	size_t room;
	uint32_t state;
	uint32_t offset; /* from the start of its stock */
	max_align_t bytes[];
};

/* What a free piece holds. */
struct links {
	struct piece *next, **from;
};

static struct piece *free_pieces[RANKS];
static struct stock *newest;
static size_t stocks;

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

static struct links *links_of(struct piece *piece)
{
	return (struct links *)piece->bytes;
}

static struct stock *stock_of(struct piece *piece)
{
	return (void *)((char *)piece - piece->offset);
}

static void enlist(struct piece *piece)
{
	struct piece **list = &free_pieces[rank_of(piece->room)];

	*links_of(piece) = (struct links){*list, list};
	if (*list)
		links_of(*list)->from = &links_of(piece)->next;
	*list = piece;
}

static void unlist(struct piece *piece)
{
	const struct links links = *links_of(piece);

	if (*links.from != piece)
		abort();
	*links.from = links.next;
	if (links.next)
		links_of(links.next)->from = links.from;
}

static struct piece *cut_piece(size_t room)
{
	if (!newest || STOCK - newest->cut < sizeof(struct piece) + room) {
		struct stock *stock = map(STOCK, newest ? 0 : MAP_POPULATE);
		if (!stock)
			return NULL;
		stock->cut = sizeof *stock;
		newest = stock;
		stocks++;
	}
	struct piece *piece = (void *)((char *)newest + newest->cut);
	*piece = (struct piece){.room = room, .offset = (uint32_t)newest->cut};
	newest->cut += sizeof *piece + room;
	return piece;
}

static struct piece *small_piece(unsigned rank)
{
	struct piece *piece = free_pieces[rank];

	if (piece)
		unlist(piece);
	else
		piece = cut_piece((size_t)SMALLEST << rank);
	if (piece)
		stock_of(piece)->in_use++;
	return piece;
}

static void give_back(struct stock *stock)
{
	for (size_t at = sizeof *stock; at < stock->cut;) {
		struct piece *piece = (void *)((char *)stock + at);
		unlist(piece);
		at += sizeof *piece + piece->room;
	}
	munmap(stock, STOCK);
	stocks--;
}

static struct piece *piece_in_use(void *memory)
{
	struct piece *piece = (struct piece *)memory - 1;

	if (piece->state != IN_USE)
		abort();
	return piece;
}

static void *obtain(size_t size)
{
	struct piece *piece = NULL;

	if (size <= LARGEST)
		piece = small_piece(rank_of(size));
	else if (size < PTRDIFF_MAX / 2 && (piece = map(sizeof *piece + size, 0)))
		piece->room = size;
	if (!piece) {
		errno = ENOMEM;
		return NULL;
	}
	piece->state = IN_USE;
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
	struct stock *stock = stock_of(piece);
	piece->state = 0;
	enlist(piece);
	if (--stock->in_use == 0 && stocks > STOCKS_KEPT && stock != newest)
		give_back(stock);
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
