/* What --batch uses of the library besides cmdcheck.h. It is not exported. */
#pragma once

#include "analyzer/decision/checker.h"
#include "cmdcheck/library/cmdcheck.h"

/* As cmdcheck_check(). The question's texts must outlast the call. */
struct cmdcheck_answer *library_check(const struct cmdcheck *checker, struct question question);
