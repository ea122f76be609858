/* Putting a name to the host as a JSON line, and waiting for its answer. */
#pragma once

#include "runtime/network/event.h"

#include <pthread.h>

enum { QUESTION_LIMIT = 128 };

enum answer { ANSWER_PENDING, ANSWER_YES, ANSWER_NO, ANSWER_NEVER };

struct asker {
	int question_fd, answer_fd;
	pthread_mutex_t lock;
	pthread_cond_t answered;
	bool closed; /* nobody is there, or no longer */
	size_t count;
	struct question {
		struct endpoint endpoint;
		enum answer answer;
	} questions[QUESTION_LIMIT]; /* the id is the index plus one */
};

void asker_open(struct asker *asker, int question_fd, int answer_fd);
/* Blocks. Each endpoint is asked about once; ANSWER_PENDING means that the limit is reached. */
enum answer asker_ask(struct asker *asker, const struct endpoint *endpoint);
/* Every open question, and every later one, gets ANSWER_NEVER. */
void asker_close(struct asker *asker);
/* Reads {"id": N, "allow": BOOLEAN}. Other members may hold strings, numbers and literals. */
bool asker_parse_answer(const char *line, size_t *id, bool *allow);
