/*
 * The host's unix sockets, which no read-only mount keeps a command from. Landlock does from ABI 9;
 * before that, /run and each socket that can be found at launch are masked.
 */
#include "base/file.h"
#include "policy/rules/moved_secrets.h"
#include "runtime/linux/walls.h"

#include <dirent.h>
#include <stdlib.h>

enum { SOCKET_TABLE_LIMIT = 64 << 20 };

/* What programs need from /run, on one distribution or another. */
static const char *const kept_in_run[] = {
	"/etc/resolv.conf",   "/run/current-system", "/run/booted-system",
	"/run/opengl-driver", "/run/wrappers",       "/run/media",
};

static bool is_listed(const struct launch *launch, const char *path)
{
	VECTOR_EACH(rule, launch->bundle.rules.network.unix_sockets)
		if (path_pattern_depth(rule->pattern, &launch->roots, path, CASE_EXACT) >= 0)
			return true;
	VECTOR_EACH(place, launch->plan.sockets)
		if (path_is_within(path, *place))
			return true;
	return false;
}

static void let_through(struct plan *plan, const struct trail *trail)
{
	if (trail->kind == PLACE_ABSENT || plan_distrusts(plan, trail))
		return;
	VECTOR_PUSH(plan->arena, plan->sockets, trail->path);
	plan_grant(plan, trail, trail->kind == PLACE_SOCKET ? VIEW_READ_ONLY : VIEW_JUDGED);
}

static void mark_socket(struct launch *launch, const char *path)
{
	struct plan *plan = &launch->plan;
	const bool listed = is_listed(launch, path);

	if (!listed && path_is_within(path, "/run") && !plan->rules.disabled)
		return;
	const struct trail trail = plan_follow(plan, "/", path);
	if (trail.kind == PLACE_SOCKET && listed)
		let_through(plan, &trail);
	else if (trail.kind == PLACE_SOCKET)
		plan_hide_socket(plan, path_parent(plan->arena, trail.path),
		                 path_last_name(trail.path));
}

/* The table has a line for each socket, ending in the path that it was bound to, if any. */
static void mark_bound_sockets(struct launch *launch)
{
	struct buffer table = {.arena = launch->arena};
	const char *last = "";

	file_read("/proc/net/unix", SOCKET_TABLE_LIMIT, &table);
	for (const char *line = buffer_text(&table); *line; line += *line == '\n') {
		const char *end = strchrnul(line, '\n');
		const char *start = memchr(line, '/', (size_t)(end - line));
		line = end;
		if (!start || start[-1] != ' ')
			continue;
		const char *path = arena_strndup(launch->arena, start, (size_t)(end - start));
		if (!text_equal(path, last))
			mark_socket(launch, last = path);
	}
}

/* The table lacks those that were passed into a container, or renamed. */
static void mark_announced_sockets(struct launch *launch)
{
	for (size_t i = 0; i < socket_variable_count; i++) {
		const char *value = getenv(socket_variables[i]);
		const char *start = value ? strchr(value, '/') : NULL;
		if (start)
			mark_socket(launch, path_clean(launch->arena, "/",
			                               arena_strndup(launch->arena, start,
			                                             strcspn(start, ",;"))));
	}
	plan_list(&launch->plan, path_join(launch->arena, launch->roots.temp, ".X11-unix"), DT_SOCK,
	          plan_hide_socket);
}

static void keep_if_in_run(struct plan *plan, const char *path)
{
	const struct trail trail = plan_follow(plan, "/", path);

	if (trail.path && !text_equal(trail.path, "/run") && !plan_distrusts(plan, &trail) &&
	    (trail.links.count || path_is_within(trail.path, "/run")))
		plan_grant(plan, &trail, VIEW_JUDGED);
}

static void mask_run(struct plan *plan)
{
	if (plan_follow(plan, "/", "/run").kind != PLACE_FOLDER)
		return;
	plan_mark(plan, (struct step){.path = "/run", .view = VIEW_EMPTY});
	for (size_t i = 0; i < COUNT_OF(kept_in_run); i++)
		keep_if_in_run(plan, kept_in_run[i]);
	/* Version managers such as fnm put a link of their own there on PATH. */
	for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
		const size_t length = strcspn(at, ":");
		if (text_starts_with(at, "/run/"))
			keep_if_in_run(plan, arena_strndup(plan->arena, at, length));
		at += length;
	}
}

void sockets_mark(struct launch *launch)
{
	struct plan *plan = &launch->plan;
	const bool masks = !launch->options.no_sockets && landlock_abi() < ABI_SOCKET_FILES;
	bool has_glob = false;
	size_t kept = 0;

	VECTOR_EACH(rule, launch->bundle.rules.network.unix_sockets) {
		const char *base = path_pattern_base(plan->arena, rule->pattern, plan->roots);
		has_glob |= !path_pattern_is_literal(rule->pattern);
		if (base && path_pattern_is_literal(rule->pattern)) {
			const struct trail trail = plan_follow(plan, "/", base);
			let_through(plan, &trail);
		}
	}
	if (masks || has_glob) {
		mark_bound_sockets(launch);
		mark_announced_sockets(launch);
	}
	if (masks && !plan->rules.disabled)
		mask_run(plan);
	VECTOR_EACH(mark, plan->marks) {
		const bool hides_socket = mark->kind == PLACE_SOCKET && mark->view == VIEW_EMPTY;
		if (!hides_socket || (masks && !is_listed(launch, mark->path)))
			plan->marks.items[kept++] = *mark;
	}
	plan->marks.count = kept;
}
