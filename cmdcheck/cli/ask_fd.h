/* cmdcheck run --ask-fd: cards as JSON lines. docs/library.md describes the protocol. */
#pragma once

#include "cmdcheck/cli/card.h"

struct ask_fd;

/*
 * Takes over the descriptors that "N" or "OUT,IN" names, so that no command inherits them. Exits on
 * wrong usage. With `seconds` above 0, a question waits no longer than that.
 */
struct ask_fd *ask_fd_open(struct arena *arena, const char *descriptors, unsigned seconds);
/* Returns the host's choice. Anything but a timely and well-formed yes gives NULL. */
const struct choice *ask_fd_put(struct ask_fd *host, struct card *card, const char *explanation);
/* Sends a last line, unless the host has stopped reading. */
void ask_fd_finish(struct ask_fd *host, const char *line);
