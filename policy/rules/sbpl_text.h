/* Text in a macOS sandbox profile. The compiler writes the profile, and the launcher adds to it. */
#pragma once

#include "base/text.h"

/* A specific operation beats its wildcard, so every rule names these the same way. */
#define SBPL_READ "file-read* file-clone"
#define SBPL_WRITE "file-write* file-link"
/* What moves a folder away, or puts another in its place. */
#define SBPL_REPLACE "file-write-unlink file-write-create"

/* The line in front of which the launcher puts this run's own grants, ahead of all denials. */
#define SBPL_GRANTS_MARK "\n; Denials: these beat every grant above\n"

/*
 * Two filters that match nothing, unless the launcher defines them again in front of that line:
 * where the names of secrets mean nothing, and where protected names mean nothing.
 */
#define SBPL_SCRATCH "scratch-places"
#define SBPL_UNPROTECTED "unprotected-places"

/* Adds an expression whose value is exactly this text, whatever it holds and however long it is. */
void sbpl_add_string(struct buffer *out, const char *text);
