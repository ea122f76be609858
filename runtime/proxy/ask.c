/* Only a well-formed yes to an open question lets a connection through. */
#include "runtime/proxy/ask.h"

#include "base/file.h"
#include "runtime/proxy/stream.h"

#include <stdio.h>

struct token {
	const char *text;
	size_t length;
};

/* A string with its quotes, a number or literal, or any other single byte; empty at the end. */
static struct token next_token(const char **cursor)
{
	const char *start = *cursor + strspn(*cursor, " \t");
	const char *end = start + strspn(start, "0123456789+-.Eabcdefghijklmnopqrstuvwxyz");

	if (*start == '"') {
		for (end++; *end && *end != '"'; end++)
			end += end[0] == '\\' && end[1];
		end += *end == '"';
	} else if (end == start && *start) {
		end++;
	}
	*cursor = end;
	return (struct token){start, (size_t)(end - start)};
}

static bool token_is(struct token token, const char *text)
{
	return token.length == strlen(text) && memcmp(token.text, text, token.length) == 0;
}

bool asker_parse_answer(const char *line, size_t *id, bool *allow)
{
	unsigned ids = 0, verdicts = 0;
	struct token separator;

	if (!token_is(next_token(&line), "{"))
		return false;
	do {
		struct token key = next_token(&line), colon = next_token(&line);
		struct token value = next_token(&line);

		if (*key.text != '"' || !token_is(colon, ":") || strchr("{}[],:", *value.text))
			return false;
		if (token_is(key, "\"id\"")) {
			*id = port_from_text(value.text, value.length);
			ids++;
		} else if (token_is(key, "\"allow\"")) {
			*allow = token_is(value, "true");
			if (!*allow && !token_is(value, "false"))
				return false;
			verdicts++;
		}
		separator = next_token(&line);
	} while (token_is(separator, ","));
	return token_is(separator, "}") && next_token(&line).length == 0 && ids == 1 &&
	       verdicts == 1 && *id > 0;
}

static void settle(struct asker *asker, size_t id, enum answer answer)
{
	pthread_mutex_lock(&asker->lock);
	if (id <= asker->count && asker->questions[id - 1].answer == ANSWER_PENDING)
		asker->questions[id - 1].answer = answer;
	pthread_cond_broadcast(&asker->answered);
	pthread_mutex_unlock(&asker->lock);
}

void asker_close(struct asker *asker)
{
	pthread_mutex_lock(&asker->lock);
	asker->closed = true;
	pthread_cond_broadcast(&asker->answered);
	pthread_mutex_unlock(&asker->lock);
}

static void *read_answers(void *data)
{
	struct asker *asker = data;
	struct stream answers;
	const char *line;
	size_t id;
	bool allow;

	stream_open(&answers, asker->answer_fd);
	while ((line = stream_line(&answers)) && asker_parse_answer(line, &id, &allow))
		settle(asker, id, allow ? ANSWER_YES : ANSWER_NO);
	asker_close(asker);
	return NULL;
}

void asker_open(struct asker *asker, int question_fd, int answer_fd)
{
	asker->question_fd = question_fd;
	asker->answer_fd = answer_fd;
	asker->closed = question_fd < 0 || answer_fd < 0;
	asker->count = 0;
	pthread_mutex_init(&asker->lock, NULL);
	pthread_cond_init(&asker->answered, NULL);
}

/* A normalised host needs no escapes, and a line this short is written in one piece. */
static void put(struct asker *asker, size_t id, const struct endpoint *endpoint)
{
	char line[2 * DOMAIN_SIZE];
	int length = snprintf(
		line, sizeof line,
		"{\"version\":1,\"id\":%zu,\"kind\":\"network\",\"host\":\"%s\",\"port\":%u}\n", id,
		endpoint->host, endpoint->port);

	if (file_write_all(asker->question_fd, line, (size_t)length) != 0 ||
	    (id == 1 && !stream_start_thread(read_answers, asker)))
		asker_close(asker);
}

enum answer asker_ask(struct asker *asker, const struct endpoint *endpoint)
{
	struct question *question = asker->questions;
	enum answer answer;

	pthread_mutex_lock(&asker->lock);
	while (question < asker->questions + asker->count &&
	       !(text_equal(question->endpoint.host, endpoint->host) &&
	         question->endpoint.port == endpoint->port))
		question++;
	if (question == asker->questions + asker->count) {
		if (asker->closed || asker->count == QUESTION_LIMIT) {
			answer = asker->closed ? ANSWER_NEVER : ANSWER_PENDING;
			pthread_mutex_unlock(&asker->lock);
			return answer;
		}
		*question = (struct question){*endpoint, ANSWER_PENDING};

		size_t id = ++asker->count;

		pthread_mutex_unlock(&asker->lock);
		put(asker, id, endpoint);
		pthread_mutex_lock(&asker->lock);
	}
	while (question->answer == ANSWER_PENDING && !asker->closed)
		pthread_cond_wait(&asker->answered, &asker->lock);
	answer = question->answer == ANSWER_PENDING ? ANSWER_NEVER : question->answer;
	pthread_mutex_unlock(&asker->lock);
	return answer;
}
