/* SOCKS5 (RFC 1928): CONNECT, without a password. */
#pragma once

#include "policy/rules/domain.h"
#include "runtime/proxy/stream.h"

enum { SOCKS_VERSION = 5 };

enum socks_status {
	SOCKS_GRANTED = 0,
	SOCKS_FAILED = 1,
	SOCKS_NOT_ALLOWED = 2,
	SOCKS_UNREACHABLE = 4,
	SOCKS_BAD_COMMAND = 7,
	SOCKS_BAD_ADDRESS = 8,
};

/* Answers the greeting on `replies`; false if the client needs a method that we lack. */
bool socks_greet(struct stream *client, int replies);
enum socks_status socks_read_request(struct stream *client, struct endpoint *endpoint);
bool socks_reply(int replies, enum socks_status status);
