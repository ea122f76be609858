/* What Linux calls things on each architecture: system calls, their arguments, and constants. */
#pragma once

#include "policy/rules/bundle.h"

/* libseccomp supplies the numbers. Where it doesn't exist, no filter can be built. */
#ifdef __linux__
#define SYSCALL_NUMBERS_KNOWN true
#else
#define SYSCALL_NUMBERS_KNOWN false
#endif

/* Numbers from here on are the same on every architecture; the last is that of Linux 7.0. */
enum { FIRST_SHARED_NUMBER = 424, LAST_KNOWN_NUMBER = 471 };

struct architecture_facts {
	const char *name;
	const char *oci_name;
	uint32_t audit;           /* AUDIT_ARCH_ */
	uint32_t last_own_number; /* below the shared ones */
	bool has_x32;
};

extern const struct architecture_facts syscall_architectures[ARCH_COUNT];

/* False if this architecture has no such call. */
bool syscall_number(enum architecture architecture, const char *name, uint32_t *number);
/* NULL for a number without a name. */
const char *syscall_name(struct arena *arena, enum architecture architecture, uint32_t number);
/* False for the numbers that a later kernel may give a meaning. */
bool syscall_is_known(enum architecture architecture, uint32_t number);
/* Whether it names a call of x86_64 or aarch64. */
bool syscall_exists(const char *name);
/* Whether it names a call of some other architecture, such as chown32. */
bool syscall_exists_elsewhere(const char *name);
string_list syscall_names(struct arena *arena);
/* The bits of an argument that the kernel looks at; all, where that isn't known. */
uint64_t syscall_argument_mask(const char *name, unsigned argument);

bool constant_value(enum architecture architecture, const char *name, uint64_t *value);
string_list constant_names(struct arena *arena);
bool errno_value(const char *name, uint32_t *value);
/* NULL for a number without a name. */
const char *errno_name(uint32_t value);
string_list errno_names(struct arena *arena);
