/* The way out: the name is judged, resolved once, and its checked addresses are connected to. */
#include "policy/rules/address.h"
#include "runtime/proxy/http.h"
#include "runtime/proxy/proxy.h"

#include <errno.h>
#include <netdb.h>

enum { ATTEMPT_LIMIT = 16, STAGGER_MS = 250, CONNECT_TIMEOUT_MS = 30000 };

/* No name is looked up before this passes: a query alone would carry data out. */
static bool name_is_allowed(struct proxy *proxy, struct event *event)
{
	struct domain_verdict verdict =
		domain_judge(&proxy->rules, proxy->rules.mode, &event->endpoint);
	const char *refusal = domain_address_refusal(&proxy->rules, &event->endpoint,
	                                             address_refusal_of_host(event->endpoint.host));

	if (verdict.outcome == DOMAIN_DENIED || verdict.outcome == DOMAIN_OFF) {
		event_set(event, EVENT_DENIED, "%s", verdict.setting);
	} else if (refusal) {
		event_set(event, EVENT_ADDRESS, "%s", refusal);
	} else if (verdict.outcome == DOMAIN_UNLISTED) {
		event_set(event, EVENT_UNLISTED, "%s", verdict.setting);
	} else if (verdict.outcome == DOMAIN_ASK) {
		enum answer answer = asker_ask(&proxy->asker, &event->endpoint);

		if (answer == ANSWER_PENDING)
			event_set(event, EVENT_LIMIT, "%d questions", QUESTION_LIMIT);
		else if (answer != ANSWER_YES)
			event_set(event, answer == ANSWER_NO ? EVENT_DECLINED : EVENT_UNANSWERED,
			          "%s", verdict.setting);
	}
	return event->kind == EVENT_NONE;
}

static void release_addresses(void *addresses)
{
	freeaddrinfo(addresses);
}

static int resolve(struct arena *arena, const struct endpoint *endpoint, struct addrinfo **found)
{
	struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
	int error = getaddrinfo(endpoint->host, arena_printf(arena, "%u", endpoint->port), &hints,
	                        found);

	if (error)
		*found = NULL;
	else
		arena_defer(arena, release_addresses, *found);
	return error;
}

static int begin_attempt(const struct addrinfo *address)
{
	int descriptor = socket_open(address->ai_family);

	if (descriptor < 0)
		return -1;
	descriptor_set_blocking(descriptor, false);
	if (connect(descriptor, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS)
		descriptor_close(&descriptor);
	return descriptor;
}

/* The first to connect wins. Attempts overlap, so that a dead IPv6 route costs a moment only. */
static int connect_to_any(const struct addrinfo *next)
{
	struct pollfd attempts[ATTEMPT_LIMIT];
	int winner = -1, error = ETIMEDOUT;
	nfds_t count = 0;

	while (winner < 0 && (next || count > 0)) {
		if (next && count < ATTEMPT_LIMIT) {
			attempts[count] = (struct pollfd){begin_attempt(next), POLLOUT, 0};
			next = next->ai_next;
			if (attempts[count].fd < 0) {
				error = errno;
				continue;
			}
			count++;
		}

		bool more = next && count < ATTEMPT_LIMIT;

		if (poll(attempts, count, more ? STAGGER_MS : CONNECT_TIMEOUT_MS) <= 0 && !more)
			break;
		for (nfds_t i = count; i-- > 0 && winner < 0;) {
			if (!attempts[i].revents)
				continue;
			if (getsockopt(attempts[i].fd, SOL_SOCKET, SO_ERROR, &error,
			               &(socklen_t){sizeof error}) == 0 &&
			    error == 0)
				winner = attempts[i].fd;
			else
				descriptor_close(&attempts[i].fd);
			attempts[i] = attempts[--count];
		}
	}
	while (count > 0)
		descriptor_close(&attempts[--count].fd);
	if (winner >= 0)
		descriptor_set_blocking(winner, true);
	errno = error;
	return winner;
}

/* `whom` starts the explanation of a failure. */
static bool open_stream(const struct addrinfo *addresses, int lookup_error, const char *whom,
                        struct stream *server, struct event *event)
{
	if (lookup_error) {
		event_set(event, EVENT_UNREACHABLE, "%s%s", whom, gai_strerror(lookup_error));
		return false;
	}
	stream_open(server, connect_to_any(addresses));
	if (server->descriptor < 0)
		event_set(event, EVENT_UNREACHABLE, "%s%s", whom, strerror(errno));
	return server->descriptor >= 0;
}

/* The user chose this address, so it may be a private one. */
static bool open_upstream(struct arena *arena, const struct upstream *upstream, bool tunnel,
                          struct stream *server, struct event *event)
{
	struct addrinfo *addresses;

	if (upstream->problem) {
		event_set(event, EVENT_PROXY, "%s", upstream->problem);
		return false;
	}

	int error = resolve(arena, &upstream->endpoint, &addresses);

	if (!open_stream(addresses, error, "the upstream proxy: ", server, event))
		return false;
	if (!tunnel)
		return true;

	const char *target = endpoint_text(arena, &event->endpoint);
	const char *head = arena_printf(arena, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", target,
	                                target, upstream->headers);
	unsigned status = 0;

	stream_set_patience(server, HANDSHAKE_SECONDS);
	if (socket_send_all(server->descriptor, head, strlen(head)))
		status = http_read_status(server);
	if (status == 0)
		event_set(event, EVENT_PROXY, "the upstream proxy gave no valid answer");
	else if (status / 100 != 2)
		event_set(event, EVENT_PROXY, "the upstream proxy answered %u", status);
	return status / 100 == 2;
}

bool route_open(struct proxy *proxy, struct arena *arena, bool tunnel, struct stream *server,
                const char **proxy_headers, struct event *event)
{
	const struct upstream *upstream =
		upstreams_choose(&proxy->upstreams, &event->endpoint, tunnel);
	struct addrinfo *addresses;

	*proxy_headers = upstream && !tunnel ? upstream->headers : NULL;
	if (!name_is_allowed(proxy, event))
		return false;

	int error = resolve(arena, &event->endpoint, &addresses);

	for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
		const char *refusal = domain_address_refusal(&proxy->rules, &event->endpoint,
		                                             address_refusal(address->ai_addr));

		if (refusal) {
			event_set(event, EVENT_ADDRESS, "%s", refusal);
			return false;
		}
	}
	/* Behind a company proxy, outside names often don't resolve here at all. */
	if (upstream)
		return open_upstream(arena, upstream, tunnel, server, event);
	return open_stream(addresses, error, "", server, event);
}
