/* The walls that a command met. One is named only on evidence that this command ran into it. */
#pragma once

#include "analyzer/decision/checker.h"

#include <jansson.h>

/* From the narrowest way past it to the widest. */
enum obstacle_kind {
	OBSTACLE_GRANT,   /* its grant would get the command past it */
	OBSTACLE_LOGIN,   /* the same, but that is one of the user's keys or logins */
	OBSTACLE_NETWORK, /* a connection that no proxy saw, so the address isn't known */
	OBSTACLE_SANDBOX, /* a refused write whose path isn't known */
	OBSTACLE_FINAL,   /* the policy or a person has ruled it out */
};

struct obstacle {
	enum obstacle_kind kind;
	struct grant grant; /* what was refused; its value is NULL if that isn't known */
	const char *message;
	bool is_folder; /* of a path that isn't there: the command seems to have tried to make a
	                   folder */
};

typedef VECTOR(struct obstacle) obstacle_list;

struct evidence {
	const struct checker *checker;
	const struct answer *answer;
	const json_t *report; /* polrun's */
	struct buffer output; /* the end of both streams */
	int status;
};

/* In the order in which the command met them, as far as that is known. */
obstacle_list obstacles_find(struct arena *arena, const struct evidence *evidence);
/* One line, safe for a terminal. */
const char *obstacles_text(struct arena *arena, const obstacle_list *obstacles);
