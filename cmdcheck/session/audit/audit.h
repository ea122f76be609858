/*
 * The audit log: JSON lines, appended to by `cmdcheck run` and the hooks. A decision is written
 * before its command starts, and its outcome afterwards under the same id.
 */
#pragma once

#include "analyzer/decision/checker.h"

#include <jansson.h>
#include <time.h>

enum { AUDIT_VERSION = 1, AUDIT_ID_LENGTH = 24, AUDIT_TIME_SIZE = sizeof "2000-01-01T00:00:00Z" };

#define AUDIT_OUTCOMES(X)                                                                          \
	X(RAN, "ran")                                                                              \
	X(TIMED_OUT, "timed-out")                                                                  \
	X(DECLINED, "declined")       /* the person said no */                                     \
	X(NOT_STARTED, "not-started") /* nobody to ask, or the launch failed */

enum audit_outcome {
#define X(name, text) OUTCOME_##name,
	AUDIT_OUTCOMES(X)
#undef X
};

/* One that the sandbox refused. The host is "" if it was tried without the proxy. */
struct audit_connection {
	const char *host, *reason;
	int port;
	json_int_t count;
};

typedef VECTOR(struct audit_connection) audit_connections;

struct audit_result {
	enum audit_outcome outcome;
	int status; /* of a command that started */
	bool sandboxed;
	const char *answer;    /* what the person chose, such as "once"; or NULL */
	uint64_t microseconds; /* how long it ran */
	grant_list refused;    /* what the sandbox is known to have kept from it */
	audit_connections connections;
};

/* Of a call of a host's own tool for files. */
struct file_refusal {
	const char *tool;
	const char *message;                /* NULL if the call isn't refused */
	const char *path;                   /* NULL if it names none */
	const struct permission_rule *rule; /* NULL unless one decided */
};

/* A monotonic clock in microseconds, for durations. */
uint64_t audit_clock(void);
/* AUDIT_ID_LENGTH hex digits that nobody can guess; NULL if the system has no randomness. */
const char *audit_new_id(struct arena *arena);
/* A moment as records spell it. */
const char *audit_time_text(struct arena *arena, time_t moment);
/* The file that this user's next record goes to: see audit.path. It may not exist yet. */
const char *audit_path(struct arena *arena, const struct checker *checker);
/* The files that hold this user's records, oldest first. */
string_list audit_files(struct arena *arena, const struct checker *checker);
/* What would keep a record from that file, as an errno value: ENOENT if it isn't there yet. */
int audit_try_file(struct arena *arena, const struct checker *checker);
/* The same for the system's log. Neither writes a record. */
int audit_try_syslog(void);
/* Those of polrun's report, which may be NULL. */
audit_connections audit_connections_in(struct arena *arena, const json_t *report);

/*
 * These append one whole line or nothing, and return 0 or an errno value. `caller` is "run" or a
 * host's name, and `microseconds` is what the check took. A `deny` needs no outcome.
 */
int audit_decision(struct arena *arena, const struct checker *checker, const char *id,
                   const char *caller, const struct answer *answer, uint64_t microseconds);
int audit_file_refusal(struct arena *arena, const struct checker *checker, const char *caller,
                       const char *cwd, const struct file_refusal *refusal);
int audit_outcome(struct arena *arena, const struct checker *checker, const char *id,
                  const struct audit_result *result);
