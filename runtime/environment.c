/* The command's variables: the caller's without credentials, then ours, the policy's and --env. */
#include "runtime/launch.h"

#include "policy/rules/places.h"
#include "policy/rules/settings_copy.h"
#include "runtime/plan/caches.h"
#include "runtime/plan/home.h"

#include <strings.h>

extern char **environ;

static bool is_listed(const string_list *patterns, const char *name)
{
	VECTOR_EACH(pattern, *patterns)
		if (path_name_matches(*pattern, name, CASE_EXACT))
			return true;
	return false;
}

/* SSH_AUTH_SOCK is no credential once the policy lets its socket through. */
static bool names_listed_socket(const struct launch *launch, const char *value)
{
	VECTOR_EACH(rule, launch->bundle.rules.network.unix_sockets)
		if (*value == '/' &&
		    path_pattern_depth(rule->pattern, &launch->roots, value, CASE_EXACT) >= 0)
			return true;
	return false;
}

/* What the command gets of one of the caller's variables, or NULL. */
static const char *passed_form(const struct launch *launch, const char *entry)
{
	const struct environment_rules *rules = &launch->bundle.rules.environment;
	const size_t length = strcspn(entry, "=");
	const char *name = arena_strndup(launch->arena, entry, length);

	if (!entry[length] || is_listed(&rules->drop, name))
		return NULL;
	if (is_listed(&rules->pass, name) || names_listed_socket(launch, entry + length + 1))
		return entry;
	/* git refuses to start if one of these is missing. */
	const bool is_gits = text_starts_with(name, "GIT_CONFIG_");
	if (is_gits && strcasestr(entry, "authorization:"))
		return arena_strndup(launch->arena, entry, length + 1);
	return is_gits || !variable_is_credential(name)
	               ? settings_without_logins(launch->arena, entry)
	               : NULL;
}

/* A name without a value removes the variable. */
static void set(struct arena *arena, string_list *environment, const char *entry)
{
	const size_t length = strcspn(entry, "=");
	size_t kept = 0;

	VECTOR_EACH(old, *environment)
		if (strncmp(*old, entry, length) != 0 || (*old)[length] != '=')
			environment->items[kept++] = *old;
	environment->count = kept;
	if (entry[length])
		VECTOR_PUSH(arena, *environment, entry);
}

string_list launch_environment(const struct launch *launch, const char *temp)
{
	struct arena *arena = launch->arena;
	const struct environment_rules *rules = &launch->bundle.rules.environment;
	string_list environment = {0}, own = {0};

	for (char **entry = environ; *entry; entry++) {
		const char *passed = passed_form(launch, *entry);
		if (passed)
			VECTOR_PUSH(arena, environment, passed);
	}
	network_edit_environment(launch->network, launch->jvms_find_proxy, &environment);
	VECTOR_PUSH(arena, own, arena_printf(arena, "TMPDIR=%s", temp));
	/* zsh keeps here-documents there, not in TMPDIR. */
	VECTOR_PUSH(arena, own, arena_printf(arena, "TMPPREFIX=%s/zsh", temp));
	/* Chromium won't start without a folder for its profile, and the user's is a secret. */
	VECTOR_PUSH(arena, own, arena_printf(arena, "CHROME_CONFIG_HOME=%s/chromium", temp));
	/* Either of these shows that the sandbox has mounts. Otherwise the copies go to `temp`. */
	plan_point_at_copies(&launch->plan, temp,
	                     path_is_within(temp, "/dev") || launch->shares_network, &own);
	if (launch->plan.caches_in_temp)
		plan_point_caches_at(arena, path_join(arena, temp, "caches"), &own);

	const string_list *const layers[] = {&own, &launch->plan.variables, &rules->set,
	                                     &launch->options.variables};
	for (size_t i = 0; i < COUNT_OF(layers); i++)
		VECTOR_EACH(entry, *layers[i])
			set(arena, &environment, *entry);
	VECTOR_PUSH(arena, environment, NULL);
	environment.count--;
	return environment;
}
