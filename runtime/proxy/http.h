/*
 * HTTP as a proxy sees it. A connection carries one request: its head is written anew, its body is
 * measured, and nothing after that is passed on. So no second request can name another host.
 */
#pragma once

#include "policy/rules/domain.h"
#include "runtime/proxy/stream.h"

struct http_request {
	struct endpoint endpoint;
	bool tunnel; /* CONNECT; nothing below is set */
	const char *method, *path, *version;
	const char *headers; /* those to pass on, each with its CRLF */
	bool chunked;
	uint64_t body_length;
};

/* Returns NULL, or what is wrong with the request. */
const char *http_read_request(struct arena *arena, struct stream *client,
                              struct http_request *request);
/* The head to send on. `proxy_headers` is NULL unless it goes to another proxy. */
const char *http_request_head(struct arena *arena, const struct http_request *request,
                              const char *proxy_headers);
/* Reads a response's head, and returns its status; 0 if it isn't one. */
unsigned http_read_status(struct stream *server);
/* A whole response that explains a failure. */
const char *http_failure(struct arena *arena, unsigned status, const char *message);

/* The context of the first is the request. */
stream_pump http_pump_request, http_pump_response;
