/* Counts messages, and stops showing them when there are too many to read. */
#pragma once

#include "policy/layers/document.h"

enum { REPORT_MAX_SHOWN = 200 };

struct report {
	struct buffer *messages;
	size_t errors, warnings;
	/* One entry can stand for several settings; it is told of once. */
	const struct node *last_warned;
	const char *last_warning;
};

void report_error(struct report *report, const struct node *node, const char *format, ...)
	PRINTF_LIKE(3, 4);
void report_warning(struct report *report, const struct node *node, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Whether the next error would only be counted. */
bool report_is_full(const struct report *report);
/* An error about a whole file. */
void report_file_error(struct report *report, const char *file, const char *problem);
