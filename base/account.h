#pragma once

#include <pwd.h>

/* This user's entry, until the next call. On Linux, NULL unless /etc/passwd itself has it. */
const struct passwd *account_own(void);
