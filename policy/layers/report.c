#include "policy/layers/report.h"

static void show(struct report *report, size_t count, const char *severity, const struct node *node,
                 const char *text)
{
	if (count <= REPORT_MAX_SHOWN)
		node_report(report->messages, node, severity, text);
	else if (count == REPORT_MAX_SHOWN + 1)
		buffer_printf(report->messages, "note: only the first %d %ss are shown\n",
		              REPORT_MAX_SHOWN, severity);
}

void report_error(struct report *report, const struct node *node, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	const char *text = arena_vprintf(report->messages->arena, format, values);
	va_end(values);
	show(report, ++report->errors, "error", node, text);
}

void report_warning(struct report *report, const struct node *node, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	const char *text = arena_vprintf(report->messages->arena, format, values);
	va_end(values);
	if (node == report->last_warned && text_equal(text, report->last_warning))
		return;
	report->last_warned = node;
	report->last_warning = text;
	show(report, ++report->warnings, "warning", node, text);
}

void report_file_error(struct report *report, const char *file, const char *problem)
{
	struct arena *arena = report->messages->arena;

	report->errors++;
	buffer_printf(report->messages, "%s: error: %s\n", text_visible(arena, file),
	              text_visible(arena, problem));
}

bool report_is_full(const struct report *report)
{
	return report->errors >= REPORT_MAX_SHOWN;
}
