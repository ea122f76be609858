/* musl's memcpy() starts too slowly for names and paths, which are most of what is copied. */
#include <stddef.h>

enum { WIDE = 16, NARROW = 4, SHORT_COPY = 256 };

/* The linker's --wrap gives these names their meaning. */
void *quick_copy(void *to, const void *from, size_t size) __asm__("__wrap_memcpy");
void *musl_copy(void *to, const void *from, size_t size) __asm__("__real_memcpy");

/* The last step may overlap the one before it. */
#define COPY_IN_STEPS(step)                                                                        \
	do {                                                                                       \
		for (size_t done = 0; done + (step) < size; done += (step))                        \
			__builtin_memcpy(target + done, source + done, step);                      \
		__builtin_memcpy(target + size - (step), source + size - (step), step);            \
	} while (0)

void *quick_copy(void *to, const void *from, size_t size)
{
	char *target = to;
	const char *source = from;

	if (size > SHORT_COPY)
		return musl_copy(to, from, size);
	if (size >= WIDE)
		COPY_IN_STEPS(WIDE);
	else if (size >= NARROW)
		COPY_IN_STEPS(NARROW);
	else if (size)
		COPY_IN_STEPS(1);
	return to;
}
