/*
 * Signing without a key in the sandbox. There, git is told that cmdcheck is its signing program.
 * That stand-in hands the commit to the session over an inherited socket, and the session has the
 * user's real program sign it. Only commits and tags are signed.
 */
#pragma once

#include "analyzer/decision/checker.h"
#include "cmdcheck/session/process.h"

/* Holds the number of the socket's descriptor. */
#define SIGNER_VARIABLE "CMDCHECK_SIGNER"

/*
 * For each signature, the stand-in sends one end of a new socket pair over that socket. A request
 * on it is the program's kind, the folder, the key and the text. A reply is "0" or "1", the
 * signature and the messages. NULs separate the fields.
 */
enum { SIGNER_MESSAGE_LIMIT = 16 << 20 };

/* NULL unless the command may sign. Adds polrun's flags, and git's settings as key=value. */
struct signer *signer_open(struct arena *arena, const struct checker *checker,
                           const struct answer *answer, string_list *flags, string_list *settings,
                           process_watches *watches);
void signer_close(struct signer *signer);

/* stand_in.c: whether git has started cmdcheck as its signing program, and what it then does. */
bool signer_stand_in_is_called(int argc, char **argv);
int signer_stand_in_main(struct arena *arena, int argc, char **argv);
