/* Strict on purpose: what two parsers might read differently is refused (RFC 9112, 11.2). */
#include "runtime/proxy/http.h"

#include "runtime/network/wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"
#define TOKEN DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&'*+-.^_`|~"

enum { HEAD_LIMIT = 64 * 1024, NUMBER_DIGITS = 15, INTERIM_LIMIT = 16, HTTP_PORT = 80 };

/* About one hop alone. */
static const char *const hop_headers[] = {
	"Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authorization", "Upgrade", "TE",
};

/* The value, if the line is that header; else NULL. */
static const char *header_value(const char *line, const char *name)
{
	size_t length = strlen(name);

	if (strncasecmp(line, name, length) != 0 || line[length] != ':')
		return NULL;
	return line + length + 1 + strspn(line + length + 1, " \t");
}

static bool is_hop_header(const char *line)
{
	for (size_t i = 0; i < COUNT_OF(hop_headers); i++)
		if (header_value(line, hop_headers[i]))
			return true;
	return false;
}

static const char *read_target(struct arena *arena, const char *target,
                               struct http_request *request)
{
	for (const char *next = target; *next; next++)
		if ((unsigned char)*next <= ' ' || *next == '\x7f')
			return "the request's target holds a control character";
	if (request->tunnel) {
		if (!endpoint_from_authority(target, strlen(target), 0, &request->endpoint) ||
		    !request->endpoint.port)
			return "CONNECT needs a valid host and port";
		return NULL;
	}
	if (strncasecmp(target, "http://", strlen("http://")) != 0)
		return "this is a proxy: it takes http:// URLs, and CONNECT for anything else";
	if (!endpoint_from_url(target, &request->endpoint))
		return "the URL has no valid host and port";
	target += strlen("http://");
	target += strcspn(target, "/?#");
	request->path = arena_printf(arena, "%s%s", *target == '/' ? "" : "/", target);
	return NULL;
}

static const char *read_request_line(struct arena *arena, const char *line,
                                     struct http_request *request)
{
	size_t method = line ? strspn(line, TOKEN) : 0;
	const char *last = line ? strrchr(line, ' ') : NULL;

	if (method == 0 || line[method] != ' ' || last == line + method ||
	    !(text_equal(last, " HTTP/1.1") || text_equal(last, " HTTP/1.0")))
		return "not an HTTP/1 request line of at most 32 KiB";
	request->method = arena_strndup(arena, line, method);
	request->version = arena_strdup(arena, last + 1);
	request->tunnel = text_equal(request->method, "CONNECT");
	line += method + 1;
	return read_target(arena, arena_strndup(arena, line, (size_t)(last - line)), request);
}

/* Notes how the body is measured. `count` counts the headers that say so. */
static bool read_framing(const char *line, struct http_request *request, unsigned *count)
{
	const char *value;

	if ((value = header_value(line, "Transfer-Encoding"))) {
		request->chunked = true;
		return ++*count == 1 && strcasecmp(value, "chunked") == 0 &&
		       text_equal(request->version, "HTTP/1.1");
	}
	if ((value = header_value(line, "Content-Length"))) {
		size_t digits = strspn(value, DIGITS);

		request->body_length = strtoull(value, NULL, 10);
		return ++*count == 1 && digits > 0 && digits <= NUMBER_DIGITS && !value[digits];
	}
	return true;
}

const char *http_read_request(struct arena *arena, struct stream *client,
                              struct http_request *request)
{
	struct buffer headers = {.arena = arena};
	unsigned framings = 0;

	*request = (struct http_request){0};

	const char *problem = read_request_line(arena, stream_line(client), request);

	if (problem)
		return problem;
	for (size_t size = 0; size < HEAD_LIMIT;) {
		const char *line = stream_line(client);

		if (!line)
			return "a header is cut short, malformed or longer than 32 KiB";
		if (!*line) {
			request->headers = buffer_text(&headers);
			return NULL;
		}
		if (*line == ':' || line[strspn(line, TOKEN)] != ':')
			return "a header has no valid name";
		if (!read_framing(line, request, &framings))
			return "the body's length is unclear";
		if (!is_hop_header(line) && !header_value(line, "Host"))
			buffer_printf(&headers, "%s\r\n", line);
		size += strlen(line);
	}
	return "the headers are longer than 64 KiB";
}

const char *http_request_head(struct arena *arena, const struct http_request *request,
                              const char *proxy_headers)
{
	struct endpoint named = request->endpoint;

	if (named.port == HTTP_PORT)
		named.port = 0;

	/* The host that was judged, whatever the client's own Host header said. */
	const char *host = endpoint_text(arena, &named);

	return arena_printf(arena, "%s %s%s%s %s\r\nHost: %s\r\n%s%sConnection: close\r\n\r\n",
	                    request->method, proxy_headers ? "http://" : "",
	                    proxy_headers ? host : "", request->path, request->version, host,
	                    request->headers, proxy_headers ? proxy_headers : "");
}

static bool send_text(int to, const char *text)
{
	return socket_send_all(to, text, strlen(text));
}

/* Reads headers up to the empty line; those that go on are sent to `to`, unless that is -1. */
static bool pass_headers(struct stream *from, int to)
{
	for (size_t size = 0; size < HEAD_LIMIT;) {
		const char *line = stream_line(from);

		if (!line || !*line)
			return line != NULL;
		if (to >= 0 && !is_hop_header(line) &&
		    !(send_text(to, line) && send_text(to, "\r\n")))
			return false;
		size += strlen(line);
	}
	return false;
}

/* Sizes are written anew, and extensions and trailers are left out. */
static bool pass_chunks(struct stream *from, int to)
{
	for (;;) {
		const char *line = stream_line(from);
		size_t digits = line ? strspn(line, DIGITS "abcdefABCDEF") : 0;
		char written[32];

		if (digits == 0 || digits > NUMBER_DIGITS || (line[digits] && line[digits] != ';'))
			return false;

		unsigned long long size = strtoull(line, NULL, 16);

		if (size == 0)
			return pass_headers(from, -1) && send_text(to, "0\r\n\r\n");
		snprintf(written, sizeof written, "%llx\r\n", size);
		if (!send_text(to, written) || !stream_copy(from, to, size) ||
		    !(line = stream_line(from)) || *line || !send_text(to, "\r\n"))
			return false;
	}
}

bool http_pump_request(struct stream *from, int to, const void *context)
{
	const struct http_request *request = context;
	bool whole = request->chunked ? pass_chunks(from, to)
	                              : stream_copy(from, to, request->body_length);

	/* Many servers take a half-close for the client leaving: wait until it does, or says more.
	 */
	if (whole)
		stream_peek(from);
	return whole;
}

static unsigned status_of(const char *line)
{
	size_t start = strlen("HTTP/1.1 ");

	if (!line || !text_starts_with(line, "HTTP/1.") || strlen(line) < start ||
	    strspn(line + start, DIGITS) != 3)
		return 0;
	return (unsigned)strtoul(line + start, NULL, 10);
}

unsigned http_read_status(struct stream *server)
{
	unsigned status = status_of(stream_line(server));

	return status && pass_headers(server, -1) ? status : 0;
}

bool http_pump_response(struct stream *from, int to, const void *context)
{
	(void)context;
	for (int i = 0; i < INTERIM_LIMIT; i++) {
		const char *line = stream_line(from);
		unsigned status = status_of(line);

		if (!status || !send_text(to, line) || !send_text(to, "\r\n") ||
		    !pass_headers(from, to))
			return false;
		if (status >= 200)
			return send_text(to, "Connection: close\r\n\r\n") &&
			       stream_copy(from, to, STREAM_TO_END);
		if (!send_text(to, "\r\n"))
			return false;
	}
	return false;
}

const char *http_failure(struct arena *arena, unsigned status, const char *message)
{
	/* In the status line too: after a CONNECT, that is the most that any client shows. */
	return arena_printf(arena,
	                    "HTTP/1.1 %u polrun: %s\r\nContent-Type: text/plain; charset=utf-8\r\n"
	                    "Content-Length: %zu\r\nConnection: close\r\n\r\npolrun: %s\n",
	                    status, message, strlen("polrun: \n") + strlen(message), message);
}
