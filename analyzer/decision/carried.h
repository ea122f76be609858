/*
 * The statements, such as `export NAME=value`, that a session puts in front of a command. They are
 * judged with it. But nobody typed their values, which may be secrets that a script has read, so
 * those stay out of records and of the arguments that other users can list.
 */
#pragma once

#include "analyzer/decision/checker.h"

/* Returns the statements that the text starts with, and moves the text past them. */
string_list carried_take(struct arena *arena, const struct checker *checker, const char **text);
