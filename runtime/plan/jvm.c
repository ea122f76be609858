/*
 * A JVM reads no proxy variable. It does read JAVA_TOOL_OPTIONS, but then announces that on its
 * error stream, which changes every command's output and upsets tools that talk to a child JVM. So
 * the sandbox shows each JVM a net.properties that names the proxy.
 */
#include "runtime/plan/jvm.h"

#include "base/file.h"

#include <stdlib.h>
#include <unistd.h>

enum { SETTINGS_LIMIT = 1 << 20, MOST_NEIGHBOURS = 64 };

static bool mark_settings(struct plan *plan, const char *jvm, const char *name, uint16_t port)
{
	const struct trail trail = plan_follow(plan, "/", path_join(plan->arena, jvm, name));
	struct buffer text = {.arena = plan->arena};

	if (trail.kind != PLACE_FILE || plan_distrusts(plan, &trail) ||
	    access_to_read(&plan->rules, plan->roots, trail.path).outcome != ACCESS_GRANTED ||
	    access_to_write(&plan->rules, plan->roots, trail.path).outcome != ACCESS_OUTSIDE ||
	    file_read(trail.path, SETTINGS_LIMIT, &text) != 0)
		return false;
	buffer_printf(&text,
	              "\n\nhttp.proxyHost=127.0.0.1\nhttp.proxyPort=%u\n"
	              "https.proxyHost=127.0.0.1\nhttps.proxyPort=%u\n",
	              port, port);
	plan_mark(plan, (struct step){trail.path, PLACE_FILE, VIEW_EMPTY,
	                              .stand_in = buffer_text(&text)});
	return true;
}

/* Before Java 9, the file was in lib. */
static bool mark_jvm(struct plan *plan, const char *jvm, uint16_t port)
{
	return mark_settings(plan, jvm, "conf/net.properties", port) ||
	       mark_settings(plan, jvm, "lib/net.properties", port) ||
	       mark_settings(plan, jvm, "jre/lib/net.properties", port);
}

/* A build may choose another of the installed versions, and those lie side by side. */
static bool mark_with_neighbours(struct plan *plan, const char *jvm, uint16_t port)
{
	const char *folder = path_parent(plan->arena, jvm);

	if (!mark_jvm(plan, jvm, port))
		return false;
	const struct listing listing = plan_read_folder(plan, folder, MOST_NEIGHBOURS);
	VECTOR_EACH(name, listing.names)
		mark_jvm(plan, path_join(plan->arena, folder, name->text), port);
	return true;
}

/* NULL if there is none. A version manager's shim leads to no JVM. */
static const char *jvm_on_path(struct plan *plan)
{
	for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
		const int length = (int)strcspn(at, ":");
		const char *program = arena_printf(plan->arena, "%.*s/java", length, at);
		if (*at == '/' && access(program, X_OK) == 0)
			return path_clean(plan->arena, roots_resolve(plan->arena, program),
			                  "../..");
		at += length;
	}
	return NULL;
}

bool plan_point_jvms_at_proxy(struct plan *plan, uint16_t port)
{
	const char *named = getenv("JAVA_HOME"), *found = jvm_on_path(plan);

	if (!found || plan->rules.disabled || !mark_with_neighbours(plan, found, port))
		return false;
	return !named || *named != '/' ||
	       mark_with_neighbours(plan, path_clean(plan->arena, "/", named), port);
}
