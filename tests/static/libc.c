/* static-libc TRIAL: exits with 0 if the C library did its work, and dies where it should. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

int checked_sprintf(char *to, int level, size_t room, const char *format,
                    ...) __asm__("__sprintf_chk");

static int copies(void)
{
	unsigned char from[600], to[600];

	for (size_t i = 0; i < sizeof from; i++)
		from[i] = (unsigned char)(i % 251 + 1);
	for (size_t size = 0; size < 500; size++) {
		for (size_t at = 0; at < 20; at++) {
			memset(to, 0, sizeof to);
			if (memcpy(to + at, from + 3, size) != to + at)
				return 1;
			for (size_t i = 0; i < sizeof to; i++)
				if (to[i] != (i >= at && i < at + size ? from[i - at + 3] : 0))
					return 1;
		}
	}
	return 0;
}

static int holds(const unsigned char *bytes, size_t size, size_t value)
{
	while (size && bytes[size - 1] == value)
		size--;
	return size == 0;
}

static int allocates(void)
{
	static struct {
		unsigned char *bytes;
		size_t size;
	} held[200];
	uint32_t random = 1;

	for (int step = 0; step < 20000; step++) {
		random = random * 1664525 + 1013904223;
		const size_t at = (random >> 8) % 200, size = 1 + (random >> (14 + step % 18));
		const size_t kept = step % 2 && held[at].size > size ? size : held[at].size;
		if (step % 2)
			held[at].bytes = realloc(held[at].bytes, size);
		if (!holds(held[at].bytes, kept, at))
			return 1;
		if (step % 2 == 0) {
			free(held[at].bytes);
			held[at].bytes = calloc(size, 1);
			if (!holds(held[at].bytes, size, 0))
				return 1;
		}
		if ((uintptr_t)held[at].bytes % 16)
			return 1;
		memset(held[at].bytes, (int)at, held[at].size = size);
	}
	return malloc(SIZE_MAX - 8) || calloc(SIZE_MAX / 2 + 2, 2);
}

/* Each round takes most of what the process may have, in pieces of another size. */
static int gives_back(void)
{
	enum { ROUND = 32 << 20 };
	static unsigned char *held[ROUND / 2000];

	if (setrlimit(RLIMIT_AS, &(struct rlimit){64 << 20, 64 << 20}) != 0)
		return 1;
	for (size_t size = 2000; size <= 64000; size *= 2) {
		const size_t count = ROUND / size;
		for (size_t i = 0; i < count; i++) {
			held[i] = malloc(size);
			if (!held[i])
				return 1;
			memset(held[i], (int)(i % 251), size);
		}
		for (size_t start = 0; start < 3; start++) {
			for (size_t i = start; i < count; i += 3) {
				if (!holds(held[i], size, i % 251))
					return 1;
				free(held[i]);
			}
		}
	}
	return allocates();
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the fault is what is tried */
static int frees_twice(void)
{
	void *memory = malloc(10);

	free(memory);
	free(memory);
	return 0;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

static int prints(void)
{
	char room[4];

	return checked_sprintf(room, 1, sizeof room, "%d", 123) != 3 ||
	       checked_sprintf(room, 1, SIZE_MAX, "%d", 45) != 2 || strcmp(room, "45") != 0;
}

static int prints_too_much(void)
{
	char room[4];

	checked_sprintf(room, 1, sizeof room, "%d", 1234);
	return 0;
}

static int writes_a_table(void);

static const struct {
	const char *name;
	int (*run)(void);
} trials[] = {{"copies", copies},
              {"allocates", allocates},
              {"gives-back", gives_back},
              {"frees-twice", frees_twice},
              {"prints", prints},
              {"prints-too-much", prints_too_much},
              {"writes-a-table", writes_a_table}};

static int writes_a_table(void)
{
	const char *volatile *volatile place = (const char *volatile *)&trials[0].name;

	*place = "";
	return 0;
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 2 && i < sizeof trials / sizeof *trials; i++)
		if (strcmp(argv[1], trials[i].name) == 0)
			return trials[i].run();
	return 2;
}
