/* What the proxy tells the supervisor, and the words for it that both of them use. */
#pragma once

#include "runtime/network/network.h"

enum event_kind {
	EVENT_NONE,
	/* The detail of these four is the setting that decided. */
	EVENT_DENIED,
	EVENT_UNLISTED,
	EVENT_DECLINED,
	EVENT_UNANSWERED,
	EVENT_ADDRESS, /* detail: the kind of address */
	/* The detail of these is the cause, in words. */
	EVENT_UNPUBLISHED,
	EVENT_LIMIT,
	EVENT_PROXY,
	EVENT_DIRECT,      /* the kernel refused it, so the endpoint is empty */
	EVENT_UNREACHABLE, /* not a refusal: only the client is told */
	EVENT_PUBLISHED,
	EVENT_KINDS,
};

/* Small enough to be sent in one piece. */
struct event {
	enum event_kind kind;
	struct endpoint endpoint; /* may be empty */
	char detail[200];
};

void event_set(struct event *event, enum event_kind kind, const char *format, ...)
	PRINTF_LIKE(3, 4);
struct network_refusal event_describe(struct arena *arena, const struct event *event);
/* Adds an event to the report, or counts it if it is there already. */
void event_record(struct arena *arena, const struct event *event, struct network_report *report);
