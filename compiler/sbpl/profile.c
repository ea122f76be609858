/* The whole profile: base.sb, then programs, the network and files. And what it can't do. */
#include "compiler/sbpl/profile.h"

#include "compiler/sbpl/parts.h"
#include "policy/rules/domain.h"

/* One compiled rule may not pass 65,535 bytes. */
enum { RULE_TEXT_LIMIT = 4000 };

extern const unsigned char sbpl_base[];
extern const size_t sbpl_base_size;

void sbpl_add_rules(struct buffer *out, const char *head, const string_list *filters,
                    const char *also)
{
	for (size_t next = 0; next < filters->count;) {
		const size_t start = out->length;
		buffer_printf(out, also ? "(%s (require-all (require-any" : "(%s", head);
		do
			buffer_printf(out, "\n  %s", filters->items[next++]);
		while (next < filters->count && out->length - start < RULE_TEXT_LIMIT);
		if (also)
			buffer_printf(out, ")%s%s)", *also == '\n' ? "" : "\n  ", also);
		buffer_add_text(out, ")\n");
	}
}

string_list sbpl_filters_of_rules(struct arena *arena, const path_rules *rules,
                                  enum path_case folding)
{
	string_list filters = {0};

	VECTOR_EACH(rule, *rules)
		VECTOR_PUSH(
			arena, filters,
			sbpl_filter_covering(arena, sbpl_shape_of(arena, rule->pattern), folding));
	return filters;
}

static void add_unix_sockets(struct buffer *out, const struct network_rules *rules)
{
	const string_list listed =
		sbpl_filters_of_rules(out->arena, &rules->unix_sockets, CASE_EXACT);

	buffer_add_text(
		out,
		"(allow system-socket (socket-domain AF_UNIX))\n"
		"(allow network-bind network-inbound"
		" (local unix-socket (subpath (param \"TMPDIR\"))))\n"
		"(allow network-outbound (remote unix-socket (subpath (param \"TMPDIR\"))))\n");
	VECTOR_EACH(filter, listed)
		buffer_printf(out, "(allow network-outbound (remote unix-socket %s))\n", *filter);
}

/* Names are the proxy's to judge, so with denied names even `open` goes through it. */
static void add_open_network(struct buffer *out, const struct network_rules *rules)
{
	if (network_is_confined(rules, NETWORK_OPEN) ||
	    (rules->mode != NETWORK_OPEN && rules->ceiling != NETWORK_OPEN))
		return;
	buffer_printf(out,
	              "(if (equal? (or (param \"NETWORK\") \"%s\") \"direct\") (begin\n"
	              "(allow network-outbound (remote ip \"*:*\"))\n"
	              "(allow network-outbound (remote unix-socket"
	              " (literal \"/private/var/run/mDNSResponder\")))\n"
	              "(allow system-socket (socket-domain AF_SYSTEM) (socket-domain AF_ROUTE))\n"
	              "(allow mach-lookup\n"
	              "  (global-name \"com.apple.trustd.agent\")\n"
	              "  (global-name \"com.apple.ocspd\")\n"
	              "  (global-name \"com.apple.networkd\")\n"
	              "  (global-name \"com.apple.dnssd.service\"))))\n",
	              rules->mode == NETWORK_OPEN ? "direct" : "closed");
}

/*
 * Go verifies certificates through trustd. That service fetches the addresses in a certificate
 * itself, around the proxy, so it stays closed where only a managed list of domains counts.
 */
static void add_proxy(struct buffer *out, const struct network_rules *rules)
{
	if (rules->mode == NETWORK_OFF && rules->ceiling == NETWORK_OFF)
		return;
	buffer_add_text(out,
	                "(if (param \"PROXY_PORT\") (allow network-outbound\n"
	                "  (remote ip (string-append \"localhost:\" (param \"PROXY_PORT\")))))\n");
	if (!rules->managed_domains_only)
		buffer_add_text(
			out, "(if (param \"PROXY_PORT\")\n"
			     "  (allow mach-lookup (global-name \"com.apple.trustd.agent\")))\n");
}

/* Outbound rules never look at the local address: an unbound socket counts as localhost. */
static void add_network_rules(struct buffer *out, const struct sandbox_rules *sandbox)
{
	const struct network_rules *rules = &sandbox->network;

	buffer_add_text(out, "\n; Network\n(if (not (param \"NO_SOCKETS\")) (begin\n");
	add_unix_sockets(out, rules);
	if (rules->allow_local_binding)
		buffer_add_text(
			out, "(allow network-bind network-inbound (local ip \"localhost:*\"))\n");
	/* A Mac has one loopback: reaching the command's own servers means reaching the host's. */
	if (rules->allow_local_binding && sandbox->allow_degraded)
		buffer_add_text(out, "(allow network-outbound (remote ip \"localhost:*\"))\n");
	VECTOR_EACH(port, rules->host_ports)
		buffer_printf(out, "(allow network-outbound (remote ip \"localhost:%u\"))\n",
		              *port);
	add_proxy(out, rules);
	add_open_network(out, rules);
	buffer_add_text(out, "))\n");
}

const char *sbpl_profile(struct arena *arena, const struct sandbox_rules *rules)
{
	struct buffer out = {.arena = arena};

	buffer_add(&out, sbpl_base, sbpl_base_size);
	buffer_add_char(&out, '\n');
	for (enum path_anchor anchor = ANCHOR_HOME; anchor < ANCHOR_ANYWHERE; anchor++)
		buffer_printf(
			&out,
			"(define %s-regex (string-append \"^\" (regex-quote (param \"%s\"))))\n",
			sbpl_anchor_parameter(anchor), sbpl_anchor_parameter(anchor));
	buffer_printf(&out, "\n; Programs\n(allow process-exec%s)\n",
	              rules->exec ? "" : " (literal (param \"PROGRAM\"))");
	add_network_rules(&out, rules);
	sbpl_add_file_rules(&out, &rules->filesystem);
	return buffer_text(&out);
}

/* The folders that ** stands for can't be pinned: that is harmless only if it starts at /. */
static void find_unpinned(struct arena *arena, const char *key, const path_rules *denials,
                          sbpl_gaps *gaps)
{
	VECTOR_EACH(denial, *denials) {
		const struct shape shape = sbpl_shape_of(arena, denial->pattern);
		if (shape.stars && (shape.anchor != ANCHOR_ROOT || shape.stars > 1 ||
		                    !text_equal(*shape.components.items, "**")))
			VECTOR_PUSH(arena, *gaps,
			            (struct sbpl_gap){key,
			                              "a writable folder below ** can be renamed "
			                              "out of this rule's reach",
			                              denial->origin});
	}
}

static void find_path_gaps(struct arena *arena, const struct filesystem_rules *rules,
                           sbpl_gaps *gaps)
{
	/* Whether a grant can reopen a denial depends only on the denial's anchor and its stars. */
	struct shape kinds[ANCHOR_ANYWHERE][2] = {0};

	find_unpinned(arena, "sandbox.filesystem.denyWrite", &rules->deny_write, gaps);
	find_unpinned(arena, "sandbox.filesystem.protect", &rules->protect, gaps);
	find_unpinned(arena, "sandbox.filesystem.denyRead", &rules->deny_read, gaps);
	VECTOR_EACH(denial, rules->deny_read) {
		const struct shape shape = sbpl_shape_of(arena, denial->pattern);
		if (!denial->final && shape.components.count)
			kinds[shape.anchor][shape.stars > 0] = shape;
	}
	VECTOR_EACH(grant, rules->allow_read) {
		const struct shape shape = sbpl_shape_of(arena, grant->pattern);
		bool exact = true;
		for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
			const struct shape denial = kinds[i / 2][i % 2];
			exact &= !denial.components.count || sbpl_can_reopen(denial, shape);
		}
		if (!exact)
			VECTOR_PUSH(arena, *gaps,
			            (struct sbpl_gap){
					    "sandbox.filesystem.allowRead",
					    "where ** is involved, this entry reopens less of "
					    "denyRead than on Linux",
					    grant->origin});
	}
}

sbpl_gaps sbpl_find_gaps(struct arena *arena, const struct sandbox_rules *rules,
                         bool has_syscall_rules)
{
	const struct {
		bool applies;
		const char *key, *text;
	} settings[] = {
		{has_syscall_rules, "sandbox.syscalls",
	         "there is no syscall filter; polrun refuses to start without allowDegraded"},
		{rules->limits.memory_bytes, "sandbox.limits.memory",
	         "it isn't enforced; polrun refuses to start without allowDegraded"},
		{rules->limits.processes && rules->limits.processes != DEFAULT_PROCESS_LIMIT,
	         "sandbox.limits.processes",
	         "it isn't enforced; polrun refuses to start without allowDegraded"},
		{!rules->exec, "sandbox.exec", "the program can still start itself again"},
		{!rules->filesystem.shared_temp, "sandbox.filesystem.sharedTemp",
	         "there is no private /tmp, so /tmp is closed and only TMPDIR is left"},
		{rules->network.managed_domains_only, "sandbox.network.allowManagedDomainsOnly",
	         "programs that verify certificates through the system, such as gh and go, fail"},
		{rules->network.allow_local_binding && rules->allow_degraded,
	         "sandbox.allowDegraded",
	         "with allowLocalBinding, every loopback port of the host can be reached"},
	};
	sbpl_gaps gaps = {0};

	for (size_t i = 0; i < COUNT_OF(settings); i++)
		if (settings[i].applies)
			VECTOR_PUSH(arena, gaps,
			            (struct sbpl_gap){.key = settings[i].key,
			                              .text = settings[i].text});
	if (!rules->filesystem.disabled)
		find_path_gaps(arena, &rules->filesystem, &gaps);
	return gaps;
}
