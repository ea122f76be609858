#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation is a block of its own, so that overruns are seen. */
#if defined(CMDCHECK_SANITIZED)
enum { BLOCK_SIZE = 0, ALIGNMENT = 1 };
#else
/* With its header, a block is a power of two. */
enum { BLOCK_SIZE = (8 << 10) - sizeof(max_align_t), ALIGNMENT = alignof(max_align_t) };
#endif

struct arena_block {
	struct arena_block *previous;
	max_align_t bytes[];
};

struct arena_cleanup {
	struct arena_cleanup *previous;
	void (*release)(void *);
	void *resource;
};

bool arena_try(struct arena *arena, void (*work)(void *), void *data)
{
	jmp_buf escape;
	jmp_buf *const outer = arena->escape;

	if (setjmp(escape)) {
		arena->escape = outer;
		return false;
	}
	arena->escape = &escape;
	work(data);
	arena->escape = outer;
	return true;
}

_Noreturn void arena_fail(struct arena *arena)
{
	if (!arena->escape)
		abort();
	longjmp(*arena->escape, 1);
}

static void *add_block(struct arena *arena, size_t room)
{
	if (arena->limit && arena->reserved + room > arena->limit)
		return NULL;
	struct arena_block *block = malloc(sizeof *block + room);
	if (!block)
		return NULL;
	block->previous = arena->blocks;
	arena->blocks = block;
	arena->reserved += room;
	return block->bytes;
}

static void *take(struct arena *arena, size_t size)
{
	if (size > SIZE_MAX / 2)
		return NULL;
	size = size ? (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
	if (!arena->next || size > (size_t)(arena->end - arena->next)) {
		/* What is left of the current block stays in use. */
		if (size > BLOCK_SIZE / 4)
			return add_block(arena, size);
		char *fresh = add_block(arena, BLOCK_SIZE);
		if (!fresh)
			return NULL;
		arena->next = fresh;
		arena->end = fresh + BLOCK_SIZE;
	}
	void *memory = arena->next;
	arena->next += size;
	return memory;
}

void arena_defer(struct arena *arena, void (*release)(void *), void *resource)
{
	struct arena_cleanup *cleanup = take(arena, sizeof *cleanup);

	if (!cleanup) {
		release(resource);
		arena_fail(arena);
	}
	*cleanup = (struct arena_cleanup){arena->cleanups, release, resource};
	arena->cleanups = cleanup;
}

void arena_free(struct arena *arena)
{
	for (const struct arena_cleanup *each = arena->cleanups; each; each = each->previous)
		each->release(each->resource);
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;
		arena->blocks = block->previous;
		free(block);
	}
	*arena = (struct arena){.limit = arena->limit, .escape = arena->escape};
}

void *arena_reserve(struct arena *arena, size_t size)
{
	void *memory = take(arena, size);

	if (!memory)
		arena_fail(arena);
	return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total))
		arena_fail(arena);
	return memset(arena_reserve(arena, total), 0, total);
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
	if (items && count < *capacity)
		return items;
	*capacity = count ? count * 2 : 4;
	void *larger = arena_alloc(arena, *capacity, size);
	return items ? memcpy(larger, items, count * size) : larger;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_alloc(arena, length + 1, 1);

	return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list values)
{
	char small[256];
	va_list again;

	va_copy(again, values);
	const int length = vsnprintf(small, sizeof small, format, again);
	va_end(again);
	if (length < 0)
		arena_fail(arena);
	if ((size_t)length < sizeof small)
		return arena_strndup(arena, small, (size_t)length);
	char *text = arena_alloc(arena, (size_t)length + 1, 1);
	vsnprintf(text, (size_t)length + 1, format, values);
	return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	char *text = arena_vprintf(arena, format, values);
	va_end(values);
	return text;
}
