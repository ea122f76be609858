/* The sockets that the bundle can't know of: grants, links' targets, and the project's own. */
#include "runtime/darwin/rules.h"

#define BIND "network-bind network-inbound (local"
#define CONNECT "network-outbound (remote"
#define JVM_OPTIONS "JAVA_TOOL_OPTIONS="
#define PREFER_IPV4 "-Djava.net.preferIPv4Stack=true"

static void add_place(struct buffer *out, bool allows, const char *use, const char *path)
{
	buffer_printf(out, "\n(%s %s unix-socket %s))", allows ? "allow" : "deny", use,
	              filter_of_path(out->arena, "subpath", path));
}

static bool is_listed(const struct launch *launch, const char *path)
{
	VECTOR_EACH(rule, launch->bundle.rules.network.unix_sockets)
		if (path_pattern_depth(rule->pattern, &launch->roots, path, CASE_EXACT) >= 0)
			return true;
	return false;
}

/*
 * A profile can't tell whose a socket is. In the workspace, the search has found the host's. It
 * doesn't look deep into /tmp, where ssh-agent and tmux listen, so nothing is reached there.
 */
static void open_workspace(struct buffer *out, const struct launch *launch)
{
	const struct plan *plan = &launch->plan;
	const char *workspace = launch->roots.workspace;

	if (!workspace || plan->rules.disabled || plan->walk_stopped_early ||
	    plan_view(plan, workspace) != VIEW_WRITABLE)
		return;
	add_place(out, true, CONNECT, workspace);
	VECTOR_EACH(step, plan->steps)
		if (step->view != VIEW_WRITABLE && step->kind != PLACE_LINK &&
		    path_is_within(step->path, workspace) && !is_listed(launch, step->path))
			add_place(out, false, CONNECT, step->path);
}

static void open_listed_sockets(struct buffer *out, struct launch *launch)
{
	struct plan *plan = &launch->plan;

	VECTOR_EACH(rule, launch->bundle.rules.network.unix_sockets) {
		const char *base = path_pattern_base(out->arena, rule->pattern, &launch->roots);
		if (!base || !path_pattern_is_literal(rule->pattern))
			continue;
		const struct trail trail = plan_follow(plan, "/", base);
		if (trail.path && !plan_distrusts(plan, &trail))
			add_place(out, true, CONNECT, trail.path);
	}
}

void sockets_add_rules(struct buffer *out, struct launch *launch)
{
	if (launch->options.no_sockets)
		return;
	/* Binding makes a file, so the denials of writing hold inside these places too. */
	VECTOR_EACH(step, launch->plan.steps)
		if (step->view == VIEW_WRITABLE)
			add_place(out, true, BIND, step->path);
	if (launch->plan.root == VIEW_WRITABLE)
		add_place(out, true, BIND, "/");
	open_workspace(out, launch);
	open_listed_sockets(out, launch);
	VECTOR_EACH(port, launch->bundle.rules.network.host_ports)
		buffer_printf(out, "\n(allow " CONNECT " ip \"localhost:%u\"))", *port);
}

/* A JVM speaks of 127.0.0.1 as ::ffff:127.0.0.1, which a profile's "localhost" doesn't match. */
void sockets_keep_jvms_to_ipv4(struct launch *launch)
{
	const struct network_rules *rules = &launch->bundle.rules.network;
	string_list *environment = &launch->environment;

	if (launch->options.no_sockets || !network_is_confined(rules, rules->mode))
		return;
	VECTOR_EACH(entry, *environment)
		if (text_starts_with(*entry, JVM_OPTIONS)) {
			*entry = arena_printf(launch->arena, "%s " PREFER_IPV4, *entry);
			return;
		}
	VECTOR_PUSH(launch->arena, *environment, JVM_OPTIONS PREFER_IPV4);
	VECTOR_PUSH(launch->arena, *environment, NULL);
	environment->count--;
}
