/* ssh's ProxyCommand. It speaks CONNECT rather than SOCKS, because a refusal then has words. */
#include "runtime/proxy/proxy.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static void *pass_input(void *data)
{
	const struct stream *server = data;
	struct stream input;

	stream_open(&input, STDIN_FILENO);
	stream_copy(&input, server->descriptor, STREAM_TO_END);
	shutdown(server->descriptor, SHUT_WR);
	return NULL;
}

const char *tunnel_standard_streams(struct arena *arena, const char *host, const char *port)
{
	struct endpoint target = {.port = port_from_text(port, strlen(port))}, proxy;
	struct stream *server = ARENA_NEW(arena, struct stream);
	const char *url = getenv("ALL_PROXY"), *line;

	if (!target.port || !domain_normalize(host, strlen(host), target.host))
		return "connect needs a valid host and port";
	if (!url || !endpoint_from_url(url, &proxy) || !text_equal(proxy.host, "127.0.0.1"))
		return "ALL_PROXY doesn't name polrun's proxy: is this inside polrun, with a network?";

	const char *head =
		arena_printf(arena, "CONNECT %s HTTP/1.1\r\n\r\n", endpoint_text(arena, &target));

	stream_open(server, socket_open(AF_INET));
	if (server->descriptor < 0 ||
	    !socket_connect_loopback(server->descriptor, AF_INET, proxy.port) ||
	    !socket_send_all(server->descriptor, head, strlen(head)))
		return arena_printf(arena, "can't reach the proxy: %s", strerror(errno));
	if (!(line = stream_line(server)))
		return "the proxy closed the connection";
	if (!text_starts_with(line, "HTTP/1.1 200 "))
		return text_visible(arena, line);
	if (!stream_line(server) || !stream_start_thread(pass_input, server) ||
	    !stream_copy(server, STDOUT_FILENO, STREAM_TO_END))
		return "the connection broke off";
	return NULL;
}
