/* Everything that the proxy parses, read from a file and written to socket pairs: no network. */
#include "base/file.h"
#include "policy/rules/address.h"
#include "runtime/network/wire.h"
#include "runtime/proxy/ask.h"
#include "runtime/proxy/http.h"
#include "runtime/proxy/socks.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

/* A normalised host is its own normal form, and is safe in a header and in JSON. */
static void check_host(const char *host)
{
	char again[DOMAIN_SIZE];

	FUZZ_REQUIRE(domain_normalize(host, strlen(host), again) && text_equal(host, again));
	FUZZ_REQUIRE(!host[strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789-_.:")]);
	FUZZ_REQUIRE(!domain_is_address(host) || address_is_within(host, "0.0.0.0/0") ||
	             address_is_within(host, "::/0"));
}

/* The writing end doesn't block: once it is full, the code under test sees a failure. */
static void open_output(int pair[2])
{
	FUZZ_REQUIRE(socket_pair(pair));
	descriptor_set_blocking(pair[1], false);
}

/* What would go to a company proxy reads back as one request, for the same host, and no more. */
static void check_request(struct arena *arena, struct stream *input)
{
	struct http_request request, again;
	struct stream *passed = ARENA_NEW(arena, struct stream);
	int pair[2];

	if (http_read_request(arena, input, &request))
		return;
	check_host(request.endpoint.host);

	const char *head = request.tunnel ? NULL : http_request_head(arena, &request, "");

	/* Written anew, a head may be a little longer than the limit that it came in under. */
	if (!head || strlen(head) >= STREAM_SIZE)
		return;
	open_output(pair);

	bool whole = socket_send_all(pair[1], head, strlen(head)) &&
	             http_pump_request(input, pair[1], &request);

	close(pair[1]);
	stream_open(passed, pair[0]);
	if (whole) {
		int sink[2];

		FUZZ_REQUIRE(!http_read_request(arena, passed, &again));
		FUZZ_REQUIRE(text_equal(again.endpoint.host, request.endpoint.host));
		FUZZ_REQUIRE(again.endpoint.port == request.endpoint.port);
		open_output(sink);
		if (http_pump_request(passed, sink[1], &again))
			FUZZ_REQUIRE(stream_peek(passed) < 0);
		close(sink[0]);
		close(sink[1]);
	}
	close(pair[0]);
}

static void check_stream(struct arena *arena, struct stream *input)
{
	struct endpoint endpoint;
	int pair[2];

	open_output(pair);
	if (stream_peek(input) == SOCKS_VERSION) {
		if (socks_greet(input, pair[1]) &&
		    socks_read_request(input, &endpoint) == SOCKS_GRANTED)
			check_host(endpoint.host);
	} else if (stream_peek(input) == 'H') {
		http_pump_response(input, pair[1], NULL);
	} else {
		check_request(arena, input);
	}
	close(pair[0]);
	close(pair[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct stream *input = ARENA_NEW(&arena, struct stream);
	const char *text = fuzz_text(&arena, data, size);
	FILE *file = tmpfile();
	struct endpoint endpoint;

	FUZZ_REQUIRE(file && file_write_all(fileno(file), data, size) == 0);
	lseek(fileno(file), 0, SEEK_SET);
	stream_open(input, fileno(file));
	check_stream(&arena, input);
	fclose(file);
	if (endpoint_from_url(text, &endpoint) || endpoint_from_scp(text, &endpoint))
		check_host(endpoint.host);
	domain_pattern_normalize(&arena, text);
	asker_parse_answer(text, &(size_t){0}, &(bool){false});
	arena_free(&arena);
	return 0;
}
