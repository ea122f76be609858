/*
 * The system's static libyaml and jansson were compiled for glibc, whose checked functions they
 * call. These give musl the same, checks included.
 */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GLIBC_NAME(name) __asm__("__" #name "_chk")
#define PRINTS(format, values) __attribute__((__format__(printf, format, values)))

int checked_vsnprintf(char *to, size_t size, int level, size_t room, const char *format,
                      va_list values) GLIBC_NAME(vsnprintf) PRINTS(5, 0);
int checked_snprintf(char *to, size_t size, int level, size_t room, const char *format, ...)
	GLIBC_NAME(snprintf) PRINTS(5, 6);
int checked_sprintf(char *to, int level, size_t room, const char *format, ...) GLIBC_NAME(sprintf)
	PRINTS(4, 5);
char *checked_strncpy(char *to, const char *from, size_t size, size_t room) GLIBC_NAME(strncpy);

int checked_vsnprintf(char *to, size_t size, int level, size_t room, const char *format,
                      va_list values)
{
	(void)level;
	if (size > room)
		abort();
	return vsnprintf(to, size, format, values);
}

int checked_snprintf(char *to, size_t size, int level, size_t room, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	const int length = checked_vsnprintf(to, size, level, room, format, values);
	va_end(values);
	return length;
}

int checked_sprintf(char *to, int level, size_t room, const char *format, ...)
{
	/* A room that isn't known is SIZE_MAX, which vsnprintf() refuses. */
	const size_t size = room < INT_MAX ? room : INT_MAX;
	va_list values;

	va_start(values, format);
	const int length = checked_vsnprintf(to, size, level, room, format, values);
	va_end(values);
	if (length >= 0 && (size_t)length >= size)
		abort();
	return length;
}

char *checked_strncpy(char *to, const char *from, size_t size, size_t room)
{
	if (size > room)
		abort();
	return strncpy(to, from, size);
}
