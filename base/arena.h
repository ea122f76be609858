/*
 * One arena per request. Allocation never returns NULL: when memory or the arena's limit runs
 * out, control leaves through arena_try(), so no caller can go on with half a result.
 */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* A zeroed arena is ready for use. */
struct arena {
	size_t limit; /* in bytes; 0 means none */
	size_t reserved;
	char *next, *end;
	struct arena_block *blocks;
	struct arena_cleanup *cleanups;
	jmp_buf *escape;
};

/* Runs work(data); false if the arena ran out. Running out outside any arena_try() aborts. */
bool arena_try(struct arena *arena, void (*work)(void *), void *data);
/* Leaves as if the arena had run out: for an allocation that failed inside a library. */
_Noreturn void arena_fail(struct arena *arena);
/* Has release(resource) called when the arena is freed, last registered first. */
void arena_defer(struct arena *arena, void (*release)(void *), void *resource);
/* Frees everything; the arena can then be used again. */
void arena_free(struct arena *arena);

/* Memory that isn't zeroed: pages of it that are never used cost nothing. */
__attribute__((returns_nonnull)) void *arena_reserve(struct arena *arena, size_t size);
/* Zeroed memory. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

char *arena_strdup(struct arena *arena, const char *text);
/* Copies exactly `length` bytes and ends them with a NUL. */
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list values) PRINTF_LIKE(2, 0);

/* A growing array; zeroed means empty. Pushing may move the items. */
#define VECTOR(type)                                                                               \
	struct {                                                                                   \
		type *items; /* NOLINT(bugprone-macro-parentheses): a type takes none */           \
		size_t count, capacity;                                                            \
	}

#define VECTOR_PUSH(arena, vector, ...)                                                            \
	do {                                                                                       \
		(vector).items = arena_grow(arena, (vector).items, (vector).count,                 \
		                            &(vector).capacity, sizeof *(vector).items);           \
		(vector).items[(vector).count] = (__VA_ARGS__);                                    \
		(vector).count++;                                                                  \
	} while (0)

/* Points `item` at each element in turn; `vector` is evaluated once. The body must not push. */
/* NOLINTBEGIN(bugprone-macro-parentheses): declares its argument */
#define VECTOR_EACH(item, vector)                                                                  \
	for (__typeof__(vector) *item##_among = &(vector), *item##_done = item##_among + 1;        \
	     item##_among != item##_done; item##_done = item##_among)                              \
		for (__typeof__(*(vector).items) *item = item##_among->items;                      \
		     item && item < item##_among->items + item##_among->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef VECTOR(const char *) string_list;

__attribute__((returns_nonnull)) void *arena_grow(struct arena *arena, void *items, size_t count,
                                                  size_t *capacity, size_t size);
