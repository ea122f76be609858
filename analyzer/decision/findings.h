/* A command's answer names the first thing of each kind. A script's names them all. */
#pragma once

#include "analyzer/decision/evaluation.h"

enum { MOST_FINDINGS = 10000 };

/* Completes the reasons of a script's answer, and puts all but the first in the script's order. */
void findings_complete(struct evaluation *eval, struct answer *answer);
