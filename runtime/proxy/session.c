/* One connection, from its first byte to its end. */
#include "runtime/proxy/http.h"
#include "runtime/proxy/proxy.h"
#include "runtime/proxy/socks.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SESSION_MEMORY = 2 * 1024 * 1024, LINGER_BYTES = 1024 * 1024 };

struct session {
	struct proxy *proxy;
	struct entrance entrance;
	struct arena arena;
	struct event event;
	const char *proxy_headers;
	struct stream client, server;
};

static bool open_route(struct session *session, bool tunnel)
{
	if (route_open(session->proxy, &session->arena, tunnel, &session->server,
	               &session->proxy_headers, &session->event))
		return true;
	/* Before the client hears of it, so that the report has it however soon the command ends.
	 */
	if (session->event.kind != EVENT_UNREACHABLE)
		proxy_report(session->proxy, &session->event);
	return false;
}

static bool was_refused(const struct session *session)
{
	return session->event.kind != EVENT_UNREACHABLE && session->event.kind != EVENT_PROXY;
}

static void join(struct session *session)
{
	stream_join(&session->client, &session->server, stream_pump_all, stream_pump_all, NULL);
}

static bool send_text(const struct stream *to, const char *text)
{
	return socket_send_all(to->descriptor, text, strlen(text));
}

/* Closing with bytes unread would reset the connection, and the client might lose our answer. */
static void linger(struct stream *client)
{
	shutdown(client->descriptor, SHUT_WR);
	stream_set_patience(client, 1);
	for (size_t total = 0; total < LINGER_BYTES && stream_peek(client) >= 0;) {
		total += client->end - client->start;
		client->start = client->end;
	}
}

static void serve_http(struct session *session)
{
	struct arena *arena = &session->arena;
	struct http_request request;
	const char *problem = http_read_request(arena, &session->client, &request);

	session->event.endpoint = request.endpoint;
	if (problem) {
		send_text(&session->client, http_failure(arena, 400, problem));
	} else if (!open_route(session, request.tunnel)) {
		send_text(&session->client,
		          http_failure(arena, was_refused(session) ? 403 : 502,
		                       event_describe(arena, &session->event).message));
	} else if (request.tunnel) {
		if (send_text(&session->client, "HTTP/1.1 200 Connection established\r\n\r\n"))
			join(session);
	} else if (send_text(&session->server,
	                     http_request_head(arena, &request, session->proxy_headers))) {
		stream_join(&session->client, &session->server, http_pump_request,
		            http_pump_response, &request);
	}
}

static void serve_socks(struct session *session)
{
	if (!socks_greet(&session->client, session->client.descriptor))
		return;

	enum socks_status status = socks_read_request(&session->client, &session->event.endpoint);

	if (status == SOCKS_GRANTED && !open_route(session, true))
		status = was_refused(session) ? SOCKS_NOT_ALLOWED : SOCKS_UNREACHABLE;
	if (socks_reply(session->client.descriptor, status) && status == SOCKS_GRANTED)
		join(session);
}

/* To the same port of the other side's loopback. */
static void forward(struct session *session)
{
	static const int families[] = {AF_INET, AF_INET6};
	int *server = &session->server.descriptor;

	for (size_t i = 0; i < COUNT_OF(families); i++) {
		*server = session->entrance.kind == WIRE_PUBLISHED
		                  ? inside_socket(&session->proxy->inside, families[i])
		                  : socket_open(families[i]);
		if (*server >= 0 &&
		    socket_connect_loopback(*server, families[i], session->entrance.port)) {
			join(session);
			return;
		}
		descriptor_close(server);
	}
}

static void serve(void *data)
{
	struct session *session = data;

	if (session->entrance.kind != WIRE_PROXY) {
		forward(session);
		return;
	}
	stream_set_patience(&session->client, HANDSHAKE_SECONDS);

	int first = stream_peek(&session->client);

	if (first == SOCKS_VERSION)
		serve_socks(session);
	else if (first >= 0)
		serve_http(session);
	linger(&session->client);
}

static void *run(void *data)
{
	struct session *session = data;
	struct proxy *proxy = session->proxy;

	arena_try(&session->arena, serve, session);
	arena_free(&session->arena);
	descriptor_close(&session->client.descriptor);
	descriptor_close(&session->server.descriptor);
	free(session);
	proxy->connections--;
	return NULL;
}

void session_start(struct proxy *proxy, const struct entrance *entrance, int client)
{
	struct session *session = calloc(1, sizeof *session);
	struct event event = {0};

	proxy->connections++;
	if (session) {
		session->proxy = proxy;
		session->entrance = *entrance;
		session->arena.limit = SESSION_MEMORY;
		stream_open(&session->client, client);
		stream_open(&session->server, -1);
		descriptor_set_blocking(client, true); /* BSD sockets inherit the listener's mode */
		if (stream_start_thread(run, session))
			return;
	}
	event_set(&event, EVENT_PROXY, "the proxy is out of memory or threads");
	proxy_report(proxy, &event);
	free(session);
	close(client);
	proxy->connections--;
}
