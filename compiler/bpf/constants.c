/* Linux's named constants, as numbers: the compiler may run on another system than the filter. */
#include "compiler/bpf/names.h"

struct constant {
	const char *name;
	int64_t value;
};

/* clang-format off */
static const struct constant constants[] = {
	{"ADDR_NO_RANDOMIZE", 0x40000}, {"AF_ALG", 38}, {"AF_APPLETALK", 5}, {"AF_ASH", 18},
	{"AF_ATMPVC", 8}, {"AF_ATMSVC", 20}, {"AF_AX25", 3}, {"AF_BLUETOOTH", 31},
	{"AF_BRIDGE", 7}, {"AF_CAIF", 37}, {"AF_CAN", 29}, {"AF_ECONET", 19}, {"AF_IB", 27},
	{"AF_IEEE802154", 36}, {"AF_INET", 2}, {"AF_INET6", 10}, {"AF_IPX", 4}, {"AF_IRDA", 23},
	{"AF_ISDN", 34}, {"AF_IUCV", 32}, {"AF_KCM", 41}, {"AF_KEY", 15}, {"AF_LLC", 26},
	{"AF_LOCAL", 1}, {"AF_MCTP", 45}, {"AF_MPLS", 28}, {"AF_NETBEUI", 13}, {"AF_NETLINK", 16},
	{"AF_NETROM", 6}, {"AF_NFC", 39}, {"AF_PACKET", 17}, {"AF_PHONET", 35}, {"AF_PPPOX", 24},
	{"AF_QIPCRTR", 42}, {"AF_RDS", 21}, {"AF_ROSE", 11}, {"AF_RXRPC", 33}, {"AF_SECURITY", 14},
	{"AF_SMC", 43}, {"AF_SNA", 22}, {"AF_TIPC", 30}, {"AF_UNIX", 1}, {"AF_UNSPEC", 0},
	{"AF_VSOCK", 40}, {"AF_WANPIPE", 25}, {"AF_X25", 9}, {"AF_XDP", 44},
	{"AT_EMPTY_PATH", 0x1000}, {"AT_FDCWD", -100}, {"AT_REMOVEDIR", 0x200},
	{"AT_SYMLINK_FOLLOW", 0x400}, {"AT_SYMLINK_NOFOLLOW", 0x100},
	{"CLONE_CHILD_CLEARTID", 0x200000}, {"CLONE_CHILD_SETTID", 0x1000000},
	{"CLONE_DETACHED", 0x400000}, {"CLONE_FILES", 0x400}, {"CLONE_FS", 0x200},
	{"CLONE_IO", 0x80000000}, {"CLONE_NEWCGROUP", 0x2000000}, {"CLONE_NEWIPC", 0x8000000},
	{"CLONE_NEWNET", 0x40000000}, {"CLONE_NEWNS", 0x20000}, {"CLONE_NEWPID", 0x20000000},
	{"CLONE_NEWTIME", 128}, {"CLONE_NEWUSER", 0x10000000}, {"CLONE_NEWUTS", 0x4000000},
	{"CLONE_PARENT", 0x8000}, {"CLONE_PARENT_SETTID", 0x100000}, {"CLONE_PIDFD", 0x1000},
	{"CLONE_PTRACE", 0x2000}, {"CLONE_SETTLS", 0x80000}, {"CLONE_SIGHAND", 0x800},
	{"CLONE_SYSVSEM", 0x40000}, {"CLONE_THREAD", 0x10000}, {"CLONE_UNTRACED", 0x800000},
	{"CLONE_VFORK", 0x4000}, {"CLONE_VM", 0x100}, {"FIOCLEX", 0x5451}, {"FIONBIO", 0x5421},
	{"FIONCLEX", 0x5450}, {"FIONREAD", 0x541b}, {"F_ADD_SEALS", 0x409}, {"F_DUPFD", 0},
	{"F_DUPFD_CLOEXEC", 0x406}, {"F_GETFD", 1}, {"F_GETFL", 3}, {"F_GETLK", 5},
	{"F_NOTIFY", 0x402}, {"F_SETFD", 2}, {"F_SETFL", 4}, {"F_SETLEASE", 0x400}, {"F_SETLK", 6},
	{"F_SETLKW", 7}, {"F_SETOWN", 8}, {"F_SETPIPE_SZ", 0x407}, {"F_SETSIG", 10},
	{"IPPROTO_DCCP", 33}, {"IPPROTO_ICMP", 1}, {"IPPROTO_ICMPV6", 58}, {"IPPROTO_IP", 0},
	{"IPPROTO_IPV6", 41}, {"IPPROTO_MPTCP", 0x106}, {"IPPROTO_RAW", 255},
	{"IPPROTO_SCTP", 132}, {"IPPROTO_TCP", 6}, {"IPPROTO_UDP", 17}, {"IPPROTO_UDPLITE", 136},
	{"MADV_DONTNEED", 4}, {"MADV_FREE", 8}, {"MADV_HUGEPAGE", 14}, {"MADV_HWPOISON", 100},
	{"MADV_MERGEABLE", 12}, {"MADV_NORMAL", 0}, {"MADV_REMOVE", 9}, {"MAP_ANONYMOUS", 32},
	{"MAP_FIXED", 16}, {"MAP_FIXED_NOREPLACE", 0x100000}, {"MAP_GROWSDOWN", 0x100},
	{"MAP_HUGETLB", 0x40000}, {"MAP_LOCKED", 0x2000}, {"MAP_NORESERVE", 0x4000},
	{"MAP_POPULATE", 0x8000}, {"MAP_PRIVATE", 2}, {"MAP_SHARED", 1}, {"MAP_STACK", 0x20000},
	{"MFD_ALLOW_SEALING", 2}, {"MFD_CLOEXEC", 1}, {"MFD_HUGETLB", 4}, {"MSG_DONTWAIT", 64},
	{"MSG_FASTOPEN", 0x20000000}, {"MSG_NOSIGNAL", 0x4000}, {"MSG_OOB", 1}, {"MSG_PEEK", 2},
	{"MSG_ZEROCOPY", 0x4000000}, {"NETLINK_AUDIT", 9}, {"NETLINK_CRYPTO", 21},
	{"NETLINK_GENERIC", 16}, {"NETLINK_KOBJECT_UEVENT", 15}, {"NETLINK_NETFILTER", 12},
	{"NETLINK_ROUTE", 0}, {"NETLINK_SOCK_DIAG", 4}, {"NETLINK_XFRM", 6}, {"O_ACCMODE", 3},
	{"O_APPEND", 0x400}, {"O_ASYNC", 0x2000}, {"O_CLOEXEC", 0x80000}, {"O_CREAT", 64},
	{"O_DIRECT", 0x4000}, {"O_DIRECTORY", 0x10000}, {"O_DSYNC", 0x1000}, {"O_EXCL", 128},
	{"O_NOATIME", 0x40000}, {"O_NOCTTY", 0x100}, {"O_NOFOLLOW", 0x20000},
	{"O_NONBLOCK", 0x800}, {"O_PATH", 0x200000}, {"O_RDONLY", 0}, {"O_RDWR", 2},
	{"O_SYNC", 0x101000}, {"O_TMPFILE", 0x410000}, {"O_TRUNC", 0x200}, {"O_WRONLY", 1},
	{"PER_LINUX", 0}, {"PER_LINUX32", 8}, {"PROT_EXEC", 4}, {"PROT_NONE", 0}, {"PROT_READ", 1},
	{"PROT_WRITE", 2}, {"PR_CAPBSET_DROP", 24}, {"PR_CAPBSET_READ", 23},
	{"PR_CAP_AMBIENT", 47}, {"PR_GET_CHILD_SUBREAPER", 37}, {"PR_GET_DUMPABLE", 3},
	{"PR_GET_NAME", 16}, {"PR_GET_NO_NEW_PRIVS", 39}, {"PR_GET_PDEATHSIG", 2},
	{"PR_GET_SECCOMP", 21}, {"PR_SET_CHILD_SUBREAPER", 36}, {"PR_SET_DUMPABLE", 4},
	{"PR_SET_KEEPCAPS", 8}, {"PR_SET_MM", 35}, {"PR_SET_NAME", 15},
	{"PR_SET_NO_NEW_PRIVS", 38}, {"PR_SET_PDEATHSIG", 1}, {"PR_SET_PTRACER", 0x59616d61},
	{"PR_SET_SECCOMP", 22}, {"PR_SET_VMA", 0x53564d41}, {"PTRACE_SEIZE", 0x4206},
	{"READ_IMPLIES_EXEC", 0x400000}, {"RLIMIT_AS", 9}, {"RLIMIT_CORE", 4}, {"RLIMIT_CPU", 0},
	{"RLIMIT_DATA", 2}, {"RLIMIT_FSIZE", 1}, {"RLIMIT_MEMLOCK", 8}, {"RLIMIT_NOFILE", 7},
	{"RLIMIT_NPROC", 6}, {"RLIMIT_STACK", 3}, {"SECCOMP_SET_MODE_FILTER", 1},
	{"SECCOMP_SET_MODE_STRICT", 0}, {"SIGABRT", 6}, {"SIGALRM", 14}, {"SIGBUS", 7},
	{"SIGCHLD", 17}, {"SIGCONT", 18}, {"SIGFPE", 8}, {"SIGHUP", 1}, {"SIGILL", 4},
	{"SIGINT", 2}, {"SIGKILL", 9}, {"SIGPIPE", 13}, {"SIGQUIT", 3}, {"SIGSEGV", 11},
	{"SIGSTOP", 19}, {"SIGSYS", 31}, {"SIGTERM", 15}, {"SIGTRAP", 5}, {"SIGTSTP", 20},
	{"SIGUSR1", 10}, {"SIGUSR2", 12}, {"SIGWINCH", 28}, {"SOCK_CLOEXEC", 0x80000},
	{"SOCK_DCCP", 6}, {"SOCK_DGRAM", 2}, {"SOCK_NONBLOCK", 0x800}, {"SOCK_PACKET", 10},
	{"SOCK_RAW", 3}, {"SOCK_RDM", 4}, {"SOCK_SEQPACKET", 5}, {"SOCK_STREAM", 1},
	{"SOL_SOCKET", 1}, {"SO_ATTACH_BPF", 50}, {"SO_ATTACH_FILTER", 26},
	{"SO_BINDTODEVICE", 25}, {"SO_BROADCAST", 6}, {"SO_MARK", 36}, {"SO_REUSEADDR", 2},
	{"SO_REUSEPORT", 15}, {"S_IFBLK", 0x6000}, {"S_IFCHR", 0x2000}, {"S_IFDIR", 0x4000},
	{"S_IFIFO", 0x1000}, {"S_IFMT", 0xf000}, {"S_IFREG", 0x8000}, {"S_IFSOCK", 0xc000},
	{"S_ISGID", 0x400}, {"S_ISUID", 0x800}, {"S_ISVTX", 0x200}, {"S_IWGRP", 16},
	{"S_IWOTH", 2}, {"TCGETS", 0x5401}, {"TCSETS", 0x5402}, {"TCSETSF", 0x5404},
	{"TCSETSW", 0x5403}, {"TIOCCONS", 0x541d}, {"TIOCGPGRP", 0x540f}, {"TIOCGWINSZ", 0x5413},
	{"TIOCLINUX", 0x541c}, {"TIOCNOTTY", 0x5422}, {"TIOCSCTTY", 0x540e}, {"TIOCSETD", 0x5423},
	{"TIOCSPGRP", 0x5410}, {"TIOCSTI", 0x5412}, {"TIOCSWINSZ", 0x5414},
};

static const struct constant errors[] = {
	{"EPERM", 1}, {"ENOENT", 2}, {"ESRCH", 3}, {"EINTR", 4}, {"EIO", 5}, {"ENXIO", 6},
	{"E2BIG", 7}, {"ENOEXEC", 8}, {"EBADF", 9}, {"ECHILD", 10}, {"EAGAIN", 11}, {"ENOMEM", 12},
	{"EACCES", 13}, {"EFAULT", 14}, {"ENOTBLK", 15}, {"EBUSY", 16}, {"EEXIST", 17},
	{"EXDEV", 18}, {"ENODEV", 19}, {"ENOTDIR", 20}, {"EISDIR", 21}, {"EINVAL", 22},
	{"ENFILE", 23}, {"EMFILE", 24}, {"ENOTTY", 25}, {"ETXTBSY", 26}, {"EFBIG", 27},
	{"ENOSPC", 28}, {"ESPIPE", 29}, {"EROFS", 30}, {"EMLINK", 31}, {"EPIPE", 32}, {"EDOM", 33},
	{"ERANGE", 34}, {"EDEADLK", 35}, {"ENAMETOOLONG", 36}, {"ENOLCK", 37}, {"ENOSYS", 38},
	{"ENOTEMPTY", 39}, {"ELOOP", 40}, {"ENOMSG", 42}, {"EIDRM", 43}, {"ECHRNG", 44},
	{"EL2NSYNC", 45}, {"EL3HLT", 46}, {"EL3RST", 47}, {"ELNRNG", 48}, {"EUNATCH", 49},
	{"ENOCSI", 50}, {"EL2HLT", 51}, {"EBADE", 52}, {"EBADR", 53}, {"EXFULL", 54},
	{"ENOANO", 55}, {"EBADRQC", 56}, {"EBADSLT", 57}, {"EBFONT", 59}, {"ENOSTR", 60},
	{"ENODATA", 61}, {"ETIME", 62}, {"ENOSR", 63}, {"ENONET", 64}, {"ENOPKG", 65},
	{"EREMOTE", 66}, {"ENOLINK", 67}, {"EADV", 68}, {"ESRMNT", 69}, {"ECOMM", 70},
	{"EPROTO", 71}, {"EMULTIHOP", 72}, {"EDOTDOT", 73}, {"EBADMSG", 74}, {"EOVERFLOW", 75},
	{"ENOTUNIQ", 76}, {"EBADFD", 77}, {"EREMCHG", 78}, {"ELIBACC", 79}, {"ELIBBAD", 80},
	{"ELIBSCN", 81}, {"ELIBMAX", 82}, {"ELIBEXEC", 83}, {"EILSEQ", 84}, {"ERESTART", 85},
	{"ESTRPIPE", 86}, {"EUSERS", 87}, {"ENOTSOCK", 88}, {"EDESTADDRREQ", 89}, {"EMSGSIZE", 90},
	{"EPROTOTYPE", 91}, {"ENOPROTOOPT", 92}, {"EPROTONOSUPPORT", 93}, {"ESOCKTNOSUPPORT", 94},
	{"EOPNOTSUPP", 95}, {"EPFNOSUPPORT", 96}, {"EAFNOSUPPORT", 97}, {"EADDRINUSE", 98},
	{"EADDRNOTAVAIL", 99}, {"ENETDOWN", 100}, {"ENETUNREACH", 101}, {"ENETRESET", 102},
	{"ECONNABORTED", 103}, {"ECONNRESET", 104}, {"ENOBUFS", 105}, {"EISCONN", 106},
	{"ENOTCONN", 107}, {"ESHUTDOWN", 108}, {"ETOOMANYREFS", 109}, {"ETIMEDOUT", 110},
	{"ECONNREFUSED", 111}, {"EHOSTDOWN", 112}, {"EHOSTUNREACH", 113}, {"EALREADY", 114},
	{"EINPROGRESS", 115}, {"ESTALE", 116}, {"EUCLEAN", 117}, {"ENOTNAM", 118},
	{"ENAVAIL", 119}, {"EISNAM", 120}, {"EREMOTEIO", 121}, {"EDQUOT", 122}, {"ENOMEDIUM", 123},
	{"EMEDIUMTYPE", 124}, {"ECANCELED", 125}, {"ENOKEY", 126}, {"EKEYEXPIRED", 127},
	{"EKEYREVOKED", 128}, {"EKEYREJECTED", 129}, {"EOWNERDEAD", 130}, {"ENOTRECOVERABLE", 131},
	{"ERFKILL", 132}, {"EHWPOISON", 133}, {"EWOULDBLOCK", 11}, {"ENOTSUP", 95},
};
/* clang-format on */

/* Where aarch64 differs from the first table, which is x86_64's. */
static const struct constant aarch64_constants[] = {
	{"O_DIRECT", 0x10000},
	{"O_DIRECTORY", 0x4000},
	{"O_NOFOLLOW", 0x8000},
	{"O_TMPFILE", 0x404000},
};

static const struct constant *find(const struct constant *table, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (text_equal(table[i].name, name))
			return &table[i];
	return NULL;
}

static string_list names_of(struct arena *arena, const struct constant *table, size_t count)
{
	string_list names = {0};

	for (size_t i = 0; i < count; i++)
		VECTOR_PUSH(arena, names, table[i].name);
	return names;
}

bool constant_value(enum architecture architecture, const char *name, uint64_t *value)
{
	const struct constant *found = NULL;

	if (architecture == ARCH_AARCH64)
		found = find(aarch64_constants, COUNT_OF(aarch64_constants), name);
	if (!found)
		found = find(constants, COUNT_OF(constants), name);
	if (found)
		*value = (uint64_t)found->value;
	return found;
}

string_list constant_names(struct arena *arena)
{
	return names_of(arena, constants, COUNT_OF(constants));
}

bool errno_value(const char *name, uint32_t *value)
{
	const struct constant *found = find(errors, COUNT_OF(errors), name);

	if (found)
		*value = (uint32_t)found->value;
	return found;
}

const char *errno_name(uint32_t value)
{
	for (size_t i = 0; i < COUNT_OF(errors); i++)
		if (errors[i].value == value)
			return errors[i].name;
	return NULL;
}

string_list errno_names(struct arena *arena)
{
	return names_of(arena, errors, COUNT_OF(errors));
}
