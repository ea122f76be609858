/* One line of the audit log, and the places that it is sent to. */
#pragma once

#include "analyzer/decision/checker.h"

/* Starts an object with the fields that every record has. */
struct buffer audit_record_begin(struct arena *arena, const struct checker *checker,
                                 const char *event, const char *id);
/* Adds nothing for NULL. */
void audit_record_add_text(struct buffer *line, const char *key, const char *value);
/* Ends the object and sends it. Returns 0, or the errno value of the log's file. */
int audit_record_send(const struct checker *checker, struct buffer *line);

/* syslog.c: sends a finished line to the system's log. Returns 0 or an errno value. */
int audit_syslog_send(const struct buffer *line);
/* rotate.c: moves a full log aside. Returns the unfinished record of that; empty if it failed. */
struct buffer audit_rotate(struct arena *arena, const struct checker *checker, const char *log);
