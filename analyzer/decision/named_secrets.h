#pragma once

#include "analyzer/decision/evaluation.h"

/*
 * Adds a grant for each secret file or variable that the command names, where the proof lists no
 * effect: `python3 x.py .env`, `echo $TOKEN`. False if the policy permits no grant for one.
 */
bool named_secrets_grant(struct evaluation *eval, grant_list *grants);
