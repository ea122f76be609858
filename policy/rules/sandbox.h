/*
 * The `sandbox` settings that polrun enforces. The policy loader fills this structure, the bundle
 * carries it, and polrun reads the same structure back. Enum values are stored: add to the end.
 */
#pragma once

#include "policy/rules/access.h"

/* In order of reach. */
enum network_mode { NETWORK_OFF, NETWORK_REGISTRIES, NETWORK_ALLOWLIST, NETWORK_OPEN };

/* A name or "*.name", in lower case and without a final dot; perhaps with ":port". */
struct domain_rule {
	const char *pattern;
	struct origin origin;
};

typedef VECTOR(struct domain_rule) domain_rules;

struct network_rules {
	enum network_mode mode;
	enum network_mode ceiling; /* the most that the managed layer lets a flag or a yes grant */
	domain_rules allowed_domains, denied_domains, registries;
	bool strict_allowlist;
	bool managed_domains_only;
	bool allow_local_binding;
	VECTOR(uint16_t) host_ports;
	path_rules unix_sockets;
};

struct environment_rules {
	string_list pass, drop; /* names, which may hold wildcards */
	string_list set;        /* NAME=value */
};

/* 0 means no limit. */
struct resource_limits {
	uint64_t timeout_seconds, memory_bytes, cpu_seconds, processes, file_size_bytes;
};

struct sandbox_rules {
	bool allow_degraded;
	bool exec;
	struct filesystem_rules filesystem;
	struct network_rules network;
	struct environment_rules environment;
	struct resource_limits limits;
};
