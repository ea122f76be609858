/* Turning the proxy's events into the report and the hint line. */
#include "runtime/network/event.h"

#include "policy/rules/address.h"

#include <stdio.h>

enum { REFUSAL_LIMIT = 256, HINT_LIMIT = 5 };

/* A message is the endpoint, `before`, the event's detail, and `after`. */
static const struct wording {
	const char *reason, *before, *after;
	bool detail_is_setting;
} wordings[EVENT_KINDS] = {
	[EVENT_DENIED] = {"denied", "is denied by ", "", true},
	[EVENT_UNLISTED] = {"unlisted", "is in none of the lists in force, and ",
                            " rules out asking", true},
	[EVENT_DECLINED] = {"declined", "was declined when asked, and is not in ", "", true},
	[EVENT_UNANSWERED] = {"unlisted", "is not in ", ", and nobody answered for it", true},
	[EVENT_ADDRESS] = {"address", "leads to ", ", which the proxy never connects to", false},
	[EVENT_UNPUBLISHED] = {"publish", "was not published: ", "", false},
	[EVENT_LIMIT] = {"limit", "is past the proxy's limit of ", "", false},
	[EVENT_PROXY] = {"proxy", "can't be served: ", "", false},
	[EVENT_DIRECT] = {"direct", "found no way out: ", "", false},
	[EVENT_UNREACHABLE] = {"unreachable", "can't be reached: ", "", false},
};

void event_set(struct event *event, enum event_kind kind, const char *format, ...)
{
	va_list values;

	event->kind = kind;
	va_start(values, format);
	vsnprintf(event->detail, sizeof event->detail, format, values);
	va_end(values);
}

struct network_refusal event_describe(struct arena *arena, const struct event *event)
{
	const struct wording *wording = &wordings[event->kind];
	const char *detail = text_visible(arena, arena_strdup(arena, event->detail));
	const char *subject =
		event->endpoint.host[0] ? endpoint_text(arena, &event->endpoint) : "a connection";
	struct network_refusal refusal = {
		.endpoint = event->endpoint,
		.reason = wording->reason,
		.setting = wording->detail_is_setting ? detail : NULL,
		.message = arena_printf(arena, "%s %s%s%s", subject, wording->before, detail,
	                                wording->after),
		.count = 1,
	};

	if (event->kind == EVENT_DIRECT)
		refusal.setting = "sandbox.network.mode";
	if (event->kind == EVENT_ADDRESS && address_refusal_is_private(detail)) {
		refusal.setting = "sandbox.network.allowedDomains";
		refusal.message = arena_printf(
			arena,
			"%s leads to %s, which only an exact entry opens: add \"%s\" to %s, in your own policy or a managed one",
			subject, detail, subject, refusal.setting);
	}
	if (event->kind == EVENT_ADDRESS && strstr(detail, "loopback")) {
		refusal.setting = "sandbox.network.hostPorts";
		refusal.message = arena_printf(arena, "%s (%s opens a port of this machine)",
		                               refusal.message, refusal.setting);
	}
	return refusal;
}

static void record_published(struct arena *arena, uint16_t port, struct network_report *report)
{
	VECTOR_EACH(known, report->published)
		if (*known == port)
			return;
	if (report->published.count < REFUSAL_LIMIT)
		VECTOR_PUSH(arena, report->published, port);
}

void event_record(struct arena *arena, const struct event *event, struct network_report *report)
{
	if (event->kind == EVENT_PUBLISHED) {
		record_published(arena, event->endpoint.port, report);
		return;
	}
	VECTOR_EACH(known, report->refusals) {
		if (text_equal(known->reason, wordings[event->kind].reason) &&
		    text_equal(known->endpoint.host, event->endpoint.host) &&
		    known->endpoint.port == event->endpoint.port) {
			known->count++;
			return;
		}
	}
	if (report->refusals.count < REFUSAL_LIMIT)
		VECTOR_PUSH(arena, report->refusals, event_describe(arena, event));
	else
		report->unlisted_refusals++;
}

const char *network_hint(struct arena *arena, const struct network_report *report)
{
	struct buffer line = {.arena = arena};
	size_t count = report->refusals.count;

	for (size_t i = 0; i < count && i < HINT_LIMIT; i++)
		buffer_printf(&line, "%s%s", i ? "; " : "", report->refusals.items[i].message);
	if (count > HINT_LIMIT)
		buffer_printf(&line, "; and %zu more",
		              count - HINT_LIMIT + report->unlisted_refusals);
	return count ? buffer_text(&line) : NULL;
}
