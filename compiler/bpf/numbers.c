/* System calls' numbers: libseccomp's, and those that its older releases lack. */
#include "compiler/bpf/names.h"
#include "compiler/bpf/rules.h"

#include <stdlib.h>

const struct architecture_facts syscall_architectures[ARCH_COUNT] = {
	[ARCH_X86_64] = {"x86_64", "amd64", 0xc000003e, 336, true},
	[ARCH_AARCH64] = {"aarch64", "arm64", 0xc00000b7, 294, false},
};

/* Those below FIRST_SHARED_NUMBER are x86_64's. */
static const struct {
	const char *name;
	uint32_t number;
} recent_calls[] = {
	{"uretprobe", 335},         {"uprobe", 336},
	{"quotactl_fd", 443},       {"landlock_create_ruleset", 444},
	{"landlock_add_rule", 445}, {"landlock_restrict_self", 446},
	{"memfd_secret", 447},      {"process_mrelease", 448},
	{"futex_waitv", 449},       {"set_mempolicy_home_node", 450},
	{"cachestat", 451},         {"fchmodat2", 452},
	{"map_shadow_stack", 453},  {"futex_wake", 454},
	{"futex_wait", 455},        {"futex_requeue", 456},
	{"statmount", 457},         {"listmount", 458},
	{"lsm_get_self_attr", 459}, {"lsm_set_self_attr", 460},
	{"lsm_list_modules", 461},  {"mseal", 462},
	{"setxattrat", 463},        {"getxattrat", 464},
	{"listxattrat", 465},       {"removexattrat", 466},
	{"open_tree_attr", 467},    {"file_getattr", 468},
	{"file_setattr", 469},      {"listns", 470},
	{"rseq_slice_yield", 471},
};

static const char *const recent_foreign_calls[] = {"riscv_hwprobe", "riscv_flush_icache",
                                                   "swapcontext", "s390_guarded_storage"};

#ifdef __linux__
#include <seccomp.h>

/* Negative for a call of another architecture, and -1 for none. Its tokens are audit values. */
static int library_number(enum architecture architecture, const char *name)
{
	return seccomp_syscall_resolve_name_arch(syscall_architectures[architecture].audit, name);
}

static char *library_name(enum architecture architecture, uint32_t number)
{
	return seccomp_syscall_resolve_num_arch(syscall_architectures[architecture].audit,
	                                        (int)number);
}
#else
static int library_number(enum architecture architecture, const char *name)
{
	(void)architecture, (void)name;
	return -1;
}

static char *library_name(enum architecture architecture, uint32_t number)
{
	(void)architecture, (void)number;
	return NULL;
}
#endif

bool syscall_is_known(enum architecture architecture, uint32_t number)
{
	return number <= syscall_architectures[architecture].last_own_number ||
	       (number >= FIRST_SHARED_NUMBER && number <= LAST_KNOWN_NUMBER);
}

bool syscall_number(enum architecture architecture, const char *name, uint32_t *number)
{
	const int found = library_number(architecture, name);

	*number = (uint32_t)found;
	for (size_t i = 0; found < 0 && i < COUNT_OF(recent_calls); i++)
		if (text_equal(recent_calls[i].name, name))
			*number = recent_calls[i].number;
	return syscall_is_known(architecture, *number);
}

const char *syscall_name(struct arena *arena, enum architecture architecture, uint32_t number)
{
	if (!syscall_is_known(architecture, number))
		return NULL;
	for (size_t i = 0; i < COUNT_OF(recent_calls); i++)
		if (recent_calls[i].number == number)
			return recent_calls[i].name;
	char *name = library_name(architecture, number);
	if (name)
		arena_defer(arena, free, name);
	return name;
}

bool syscall_exists_elsewhere(const char *name)
{
	return library_number(ARCH_X86_64, name) != -1 || TEXT_IN(name, recent_foreign_calls);
}
