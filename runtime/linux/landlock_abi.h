/* The kernel's interface to Landlock, which is newer than distributions' headers. */
#pragma once

#include <stdint.h>

/* The ABI that brought each feature. */
enum {
	ABI_REFER = 2,
	ABI_TRUNCATE = 3,
	ABI_TCP_PORTS = 4,
	ABI_DEVICE_CALLS = 5,
	ABI_SCOPES = 6, /* signals and abstract sockets */
	ABI_SOCKET_FILES = 9,
};

enum {
	FS_WRITE_FILE = 1 << 1,
	FS_READ_FILE = 1 << 2,
	FS_READ_DIR = 1 << 3,
	FS_REMOVE = 1 << 4 | 1 << 5,
	FS_MAKE_DEVICE = 1 << 6 | 1 << 11,
	FS_MAKE_OTHERS = 1 << 7 | 1 << 8 | 1 << 9 | 1 << 10 | 1 << 12,
	FS_ALL_OF_ABI_1 = (1 << 13) - 1,
	FS_REFER = 1 << 13,
	FS_TRUNCATE = 1 << 14,
	FS_IOCTL_DEV = 1 << 15,
	FS_RESOLVE_UNIX = 1 << 16,
	NET_BIND_TCP = 1 << 0,
	NET_CONNECT_TCP = 1 << 1,
	SCOPE_ABSTRACT_SOCKETS = 1 << 0,
	SCOPE_SIGNALS = 1 << 1,
	RULE_PATH = 1,
	RULE_PORT = 2,
	ASK_VERSION = 1,
};

/* What a ruleset refuses unless a rule grants it. */
struct landlock_handled {
	uint64_t files, network, scopes;
};

struct __attribute__((packed)) landlock_path_grant {
	uint64_t rights;
	int32_t place;
};

struct landlock_port_grant {
	uint64_t rights, port;
};

/* All that an ABI can refuse, apart from the network. */
static inline struct landlock_handled landlock_handled_by(int abi)
{
	return (struct landlock_handled){
		.files = FS_ALL_OF_ABI_1 | (abi >= ABI_REFER ? FS_REFER : 0u) |
	                 (abi >= ABI_TRUNCATE ? FS_TRUNCATE : 0u) |
	                 (abi >= ABI_DEVICE_CALLS ? FS_IOCTL_DEV : 0u) |
	                 (abi >= ABI_SOCKET_FILES ? FS_RESOLVE_UNIX : 0u),
		.scopes = abi >= ABI_SCOPES ? SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS : 0};
}
