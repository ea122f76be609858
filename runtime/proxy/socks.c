/* The server's side of the SOCKS5 handshake. */
#include "runtime/proxy/socks.h"

#include "runtime/network/wire.h"

#include <arpa/inet.h>
#include <sys/socket.h>

enum { METHOD_NONE = 0, METHOD_UNACCEPTABLE = 0xff, COMMAND_CONNECT = 1 };
enum { TYPE_IPV4 = 1, TYPE_NAME = 3, TYPE_IPV6 = 4 };

bool socks_greet(struct stream *client, int replies)
{
	uint8_t start[2], methods[UINT8_MAX];

	if (!stream_read(client, start, sizeof start) || !stream_read(client, methods, start[1]))
		return false;

	bool possible = memchr(methods, METHOD_NONE, start[1]) != NULL;
	uint8_t reply[] = {SOCKS_VERSION, possible ? METHOD_NONE : METHOD_UNACCEPTABLE};

	return socket_send_all(replies, reply, sizeof reply) && possible;
}

static bool read_host(struct stream *client, uint8_t type, char host[DOMAIN_SIZE])
{
	char text[UINT8_MAX];
	uint8_t bytes[16], length;

	if (type == TYPE_NAME)
		return stream_read(client, &length, 1) && stream_read(client, text, length) &&
		       domain_normalize(text, length, host);
	return (type == TYPE_IPV4 || type == TYPE_IPV6) &&
	       stream_read(client, bytes, type == TYPE_IPV4 ? 4 : 16) &&
	       inet_ntop(type == TYPE_IPV4 ? AF_INET : AF_INET6, bytes, text, sizeof text) &&
	       domain_normalize(text, strlen(text), host);
}

enum socks_status socks_read_request(struct stream *client, struct endpoint *endpoint)
{
	struct {
		uint8_t version, command, reserved, type;
	} start;
	uint8_t port[2];

	if (!stream_read(client, &start, sizeof start) || start.version != SOCKS_VERSION)
		return SOCKS_FAILED;
	if (!read_host(client, start.type, endpoint->host) ||
	    !stream_read(client, port, sizeof port))
		return SOCKS_BAD_ADDRESS;
	if (start.command != COMMAND_CONNECT)
		return SOCKS_BAD_COMMAND;
	endpoint->port = (uint16_t)(port[0] << 8 | port[1]);
	return endpoint->port ? SOCKS_GRANTED : SOCKS_BAD_ADDRESS;
}

bool socks_reply(int replies, enum socks_status status)
{
	/* The bound address is left at zero: the host's addresses are not the sandbox's business.
	 */
	uint8_t reply[10] = {SOCKS_VERSION, (uint8_t)status, 0, TYPE_IPV4};

	return socket_send_all(replies, reply, sizeof reply);
}
