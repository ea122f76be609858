/*
 * How wide each system call's arguments are. The kernel ignores the rest of the register, so a
 * filter that compared it would let 2^32 + n slip past a denial of n.
 */
#include "compiler/bpf/names.h"

#include <stdlib.h>

/*
 * A letter for each argument: s is 16 bits, i is 32, l is 64; those left off are 64. From the
 * kernel's prototypes, except where it declares a long and uses an int (descriptors, process ids,
 * clone's flags, mbind's mode). In byte order of the names.
 */
static const struct signature {
	const char *name, *widths;
} signatures[] = {
	/* clang-format off */
	{"_sysctl", ""}, {"accept", "i"}, {"accept4", "illi"}, {"access", "li"}, {"acct", ""},
	{"add_key", "lllli"}, {"adjtimex", ""}, {"afs_syscall", ""}, {"alarm", "i"},
	{"arch_prctl", "i"}, {"bind", "ili"}, {"bpf", "ili"}, {"brk", ""}, {"cachestat", "illi"},
	{"capget", ""}, {"capset", ""}, {"chdir", ""}, {"chmod", "ls"}, {"chown", "lii"},
	{"chroot", ""}, {"clock_adjtime", "i"}, {"clock_getres", "i"}, {"clock_gettime", "i"},
	{"clock_nanosleep", "ii"}, {"clock_settime", "i"}, {"clone", "i"}, {"clone3", ""},
	{"close", "i"}, {"close_range", "iii"}, {"connect", "ili"}, {"copy_file_range", "ililli"},
	{"creat", "ls"}, {"create_module", ""}, {"delete_module", "li"}, {"dup", "i"},
	{"dup2", "ii"}, {"dup3", "iii"}, {"epoll_create", "i"}, {"epoll_create1", "i"},
	{"epoll_ctl", "iii"}, {"epoll_ctl_old", ""}, {"epoll_pwait", "ilii"},
	{"epoll_pwait2", "ili"}, {"epoll_wait", "ilii"}, {"epoll_wait_old", ""}, {"eventfd", "i"},
	{"eventfd2", "ii"}, {"execve", ""}, {"execveat", "illli"}, {"exit", "i"},
	{"exit_group", "i"}, {"faccessat", "ili"}, {"faccessat2", "ilii"}, {"fadvise64", "illi"},
	{"fallocate", "ii"}, {"fanotify_init", "ii"}, {"fanotify_mark", "iili"}, {"fchdir", "i"},
	{"fchmod", "is"}, {"fchmodat", "ils"}, {"fchmodat2", "ilsi"}, {"fchown", "iii"},
	{"fchownat", "iliii"}, {"fcntl", "ii"}, {"fdatasync", "i"}, {"fgetxattr", "i"},
	{"file_getattr", "illli"}, {"file_setattr", "illli"}, {"finit_module", "ili"},
	{"flistxattr", "i"}, {"flock", "ii"}, {"fork", ""}, {"fremovexattr", "i"},
	{"fsconfig", "iilli"}, {"fsetxattr", "illli"}, {"fsmount", "iii"}, {"fsopen", "li"},
	{"fspick", "ili"}, {"fstat", "i"}, {"fstatfs", "i"}, {"fsync", "i"}, {"ftruncate", "i"},
	{"futex", "liilli"}, {"futex_requeue", "liii"}, {"futex_wait", "lllili"},
	{"futex_waitv", "liili"}, {"futex_wake", "llii"}, {"futimesat", "i"},
	{"get_kernel_syms", ""}, {"get_mempolicy", ""}, {"get_robust_list", "i"},
	{"get_thread_area", ""}, {"getcpu", ""}, {"getcwd", ""}, {"getdents", "ili"},
	{"getdents64", "ili"}, {"getegid", ""}, {"geteuid", ""}, {"getgid", ""},
	{"getgroups", "i"}, {"getitimer", "i"}, {"getpeername", "i"}, {"getpgid", "i"},
	{"getpgrp", ""}, {"getpid", ""}, {"getpmsg", ""}, {"getppid", ""}, {"getpriority", "ii"},
	{"getrandom", "lli"}, {"getresgid", ""}, {"getresuid", ""}, {"getrlimit", "i"},
	{"getrusage", "i"}, {"getsid", "i"}, {"getsockname", "i"}, {"getsockopt", "iii"},
	{"gettid", ""}, {"gettimeofday", ""}, {"getuid", ""}, {"getxattr", ""},
	{"getxattrat", "ili"}, {"init_module", ""}, {"inotify_add_watch", "ili"},
	{"inotify_init", ""}, {"inotify_init1", "i"}, {"inotify_rm_watch", "ii"},
	{"io_cancel", ""}, {"io_destroy", ""}, {"io_getevents", ""}, {"io_pgetevents", ""},
	{"io_setup", "i"}, {"io_submit", ""}, {"io_uring_enter", "iiii"},
	{"io_uring_register", "iili"}, {"io_uring_setup", "i"}, {"ioctl", "ii"}, {"ioperm", "lli"},
	{"iopl", "i"}, {"ioprio_get", "ii"}, {"ioprio_set", "iii"}, {"kcmp", "iii"},
	{"kexec_file_load", "ii"}, {"kexec_load", ""}, {"keyctl", "i"}, {"kill", "ii"},
	{"landlock_add_rule", "iili"}, {"landlock_create_ruleset", "lli"},
	{"landlock_restrict_self", "ii"}, {"lchown", "lii"}, {"lgetxattr", ""}, {"link", ""},
	{"linkat", "ilili"}, {"listen", "ii"}, {"listmount", "llli"}, {"listns", "llli"},
	{"listxattr", ""}, {"listxattrat", "ili"}, {"llistxattr", ""}, {"lookup_dcookie", ""},
	{"lremovexattr", ""}, {"lseek", "ili"}, {"lsetxattr", "lllli"},
	{"lsm_get_self_attr", "illi"}, {"lsm_list_modules", "lli"}, {"lsm_set_self_attr", "ilii"},
	{"lstat", ""}, {"madvise", "lli"}, {"map_shadow_stack", "lli"}, {"mbind", "llilli"},
	{"membarrier", "iii"}, {"memfd_create", "li"}, {"memfd_secret", "i"},
	{"migrate_pages", "i"}, {"mincore", ""}, {"mkdir", "ls"}, {"mkdirat", "ils"},
	{"mknod", "lsi"}, {"mknodat", "ilsi"}, {"mlock", ""}, {"mlock2", "lli"}, {"mlockall", "i"},
	{"mmap", "lllli"}, {"modify_ldt", "i"}, {"mount", ""}, {"mount_setattr", "ili"},
	{"move_mount", "ilili"}, {"move_pages", "illlli"}, {"mprotect", ""},
	{"mq_getsetattr", "i"}, {"mq_notify", "i"}, {"mq_open", "lis"}, {"mq_timedreceive", "i"},
	{"mq_timedsend", "illi"}, {"mq_unlink", ""}, {"mremap", ""}, {"mseal", ""},
	{"msgctl", "ii"}, {"msgget", "ii"}, {"msgrcv", "illli"}, {"msgsnd", "illi"},
	{"msync", "lli"}, {"munlock", ""}, {"munlockall", ""}, {"munmap", ""},
	{"name_to_handle_at", "illli"}, {"nanosleep", ""}, {"newfstatat", "illi"},
	{"nfsservctl", ""}, {"open", "lis"}, {"open_by_handle_at", "ili"}, {"open_tree", "ili"},
	{"open_tree_attr", "ili"}, {"openat", "ilis"}, {"openat2", "i"}, {"pause", ""},
	{"perf_event_open", "liii"}, {"personality", "i"}, {"pidfd_getfd", "iii"},
	{"pidfd_open", "ii"}, {"pidfd_send_signal", "iili"}, {"pipe", ""}, {"pipe2", "li"},
	{"pivot_root", ""}, {"pkey_alloc", ""}, {"pkey_free", "i"}, {"pkey_mprotect", "llli"},
	{"poll", "lii"}, {"ppoll", "li"}, {"prctl", "i"}, {"pread64", "i"}, {"preadv", "i"},
	{"preadv2", "illlli"}, {"prlimit64", "ii"}, {"process_madvise", "illii"},
	{"process_mrelease", "ii"}, {"process_vm_readv", "i"}, {"process_vm_writev", "i"},
	{"pselect6", "i"}, {"ptrace", "li"}, {"putpmsg", ""}, {"pwrite64", "i"}, {"pwritev", "i"},
	{"pwritev2", "illlli"}, {"query_module", ""}, {"quotactl", "ili"}, {"quotactl_fd", "iii"},
	{"read", "i"}, {"readahead", "i"}, {"readlink", "lli"}, {"readlinkat", "illi"},
	{"readv", "i"}, {"reboot", "iii"}, {"recvfrom", "illi"}, {"recvmmsg", "ilii"},
	{"recvmsg", "ili"}, {"remap_file_pages", ""}, {"removexattr", ""},
	{"removexattrat", "ili"}, {"rename", ""}, {"renameat", "ili"}, {"renameat2", "ilili"},
	{"request_key", "llli"}, {"restart_syscall", ""}, {"rmdir", ""}, {"rseq", "liii"},
	{"rseq_slice_yield", ""}, {"rt_sigaction", "i"}, {"rt_sigpending", ""},
	{"rt_sigprocmask", "i"}, {"rt_sigqueueinfo", "ii"}, {"rt_sigreturn", ""},
	{"rt_sigsuspend", ""}, {"rt_sigtimedwait", ""}, {"rt_tgsigqueueinfo", "iii"},
	{"sched_get_priority_max", "i"}, {"sched_get_priority_min", "i"},
	{"sched_getaffinity", "ii"}, {"sched_getattr", "ilii"}, {"sched_getparam", "i"},
	{"sched_getscheduler", "i"}, {"sched_rr_get_interval", "i"}, {"sched_setaffinity", "ii"},
	{"sched_setattr", "ili"}, {"sched_setparam", "i"}, {"sched_setscheduler", "ii"},
	{"sched_yield", ""}, {"seccomp", "ii"}, {"security", ""}, {"select", "i"},
	{"semctl", "iii"}, {"semget", "iii"}, {"semop", "ili"}, {"semtimedop", "ili"},
	{"sendfile", "ii"}, {"sendmmsg", "ilii"}, {"sendmsg", "ili"}, {"sendto", "illili"},
	{"set_mempolicy", "i"}, {"set_mempolicy_home_node", ""}, {"set_robust_list", ""},
	{"set_thread_area", ""}, {"set_tid_address", ""}, {"setdomainname", "li"},
	{"setfsgid", "i"}, {"setfsuid", "i"}, {"setgid", "i"}, {"setgroups", "i"},
	{"sethostname", "li"}, {"setitimer", "i"}, {"setns", "ii"}, {"setpgid", "ii"},
	{"setpriority", "iii"}, {"setregid", "ii"}, {"setresgid", "iii"}, {"setresuid", "iii"},
	{"setreuid", "ii"}, {"setrlimit", "i"}, {"setsid", ""}, {"setsockopt", "iiili"},
	{"settimeofday", ""}, {"setuid", "i"}, {"setxattr", "lllli"}, {"setxattrat", "ili"},
	{"shmat", "ili"}, {"shmctl", "ii"}, {"shmdt", ""}, {"shmget", "ili"}, {"shutdown", "ii"},
	{"sigaltstack", ""}, {"signalfd", "i"}, {"signalfd4", "illi"}, {"socket", "iii"},
	{"socketpair", "iii"}, {"splice", "ililli"}, {"stat", ""}, {"statfs", ""},
	{"statmount", "llli"}, {"statx", "ilii"}, {"swapoff", ""}, {"swapon", "li"},
	{"symlink", ""}, {"symlinkat", "li"}, {"sync", ""}, {"sync_file_range", "illi"},
	{"syncfs", "i"}, {"sysfs", "i"}, {"sysinfo", ""}, {"syslog", "ili"}, {"tee", "iili"},
	{"tgkill", "iii"}, {"time", ""}, {"timer_create", "i"}, {"timer_delete", "i"},
	{"timer_getoverrun", "i"}, {"timer_gettime", "i"}, {"timer_settime", "ii"},
	{"timerfd_create", "ii"}, {"timerfd_gettime", "i"}, {"timerfd_settime", "ii"},
	{"times", ""}, {"tkill", "ii"}, {"truncate", ""}, {"tuxcall", ""}, {"umask", "i"},
	{"umount2", "li"}, {"uname", ""}, {"unlink", ""}, {"unlinkat", "ili"}, {"unshare", ""},
	{"uprobe", ""}, {"uretprobe", ""}, {"uselib", ""}, {"userfaultfd", "i"}, {"ustat", "i"},
	{"utime", ""}, {"utimensat", "illi"}, {"utimes", ""}, {"vfork", ""}, {"vhangup", ""},
	{"vmsplice", "illi"}, {"vserver", ""}, {"wait4", "ili"}, {"waitid", "iili"},
	{"write", "i"}, {"writev", "i"},
	/* clang-format on */
};

static int compare_name(const void *name, const void *signature)
{
	return strcmp(name, ((const struct signature *)signature)->name);
}

static const struct signature *find_signature(const char *name)
{
	return bsearch(name, signatures, COUNT_OF(signatures), sizeof *signatures, compare_name);
}

bool syscall_exists(const char *name)
{
	return find_signature(name);
}

string_list syscall_names(struct arena *arena)
{
	string_list names = {0};

	for (size_t i = 0; i < COUNT_OF(signatures); i++)
		VECTOR_PUSH(arena, names, signatures[i].name);
	return names;
}

uint64_t syscall_argument_mask(const char *name, unsigned argument)
{
	const struct signature *signature = find_signature(name);

	if (!signature || argument >= strlen(signature->widths) ||
	    signature->widths[argument] == 'l')
		return UINT64_MAX;
	return signature->widths[argument] == 'i' ? UINT32_MAX : UINT16_MAX;
}
