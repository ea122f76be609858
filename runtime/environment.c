/* The command's variables: the caller's without credentials, then ours, the policy's and --env. */
#include "runtime/launch.h"

#include "base/places.h"

extern char **environ;

static bool is_listed(const string_list *patterns, const char *name)
{
	VECTOR_EACH(pattern, *patterns)
		if (path_name_matches(*pattern, name, CASE_EXACT))
			return true;
	return false;
}

static bool is_passed(const struct environment_rules *rules, const char *name)
{
	return !is_listed(&rules->drop, name) &&
	       (is_listed(&rules->pass, name) || !variable_is_credential(name));
}

static void set(struct arena *arena, string_list *environment, const char *entry)
{
	const size_t length = strcspn(entry, "=") + 1;
	size_t kept = 0;

	VECTOR_EACH(old, *environment)
		if (strncmp(*old, entry, length) != 0)
			environment->items[kept++] = *old;
	environment->count = kept;
	VECTOR_PUSH(arena, *environment, entry);
}

string_list environment_for(const struct launch *launch, const char *temp)
{
	struct arena *arena = launch->arena;
	const struct environment_rules *rules = &launch->bundle.rules.environment;
	string_list environment = {0}, own = {0};

	for (char **entry = environ; *entry; entry++)
		if (is_passed(rules, arena_strndup(arena, *entry, strcspn(*entry, "="))))
			VECTOR_PUSH(arena, environment, *entry);
	network_edit_environment(launch->network, &environment);
	VECTOR_PUSH(arena, own, arena_printf(arena, "TMPDIR=%s", temp));
	/* zsh keeps here-documents there, not in TMPDIR. */
	VECTOR_PUSH(arena, own, arena_printf(arena, "TMPPREFIX=%s/zsh", temp));
	if (launch->plan.caches_in_temp)
		caches_point_at(arena, path_join(arena, temp, "caches"), &own);

	const string_list *const layers[] = {&own, &launch->plan.variables, &rules->set,
	                                     &launch->options.variables};
	for (size_t i = 0; i < COUNT_OF(layers); i++)
		VECTOR_EACH(entry, *layers[i])
			set(arena, &environment, *entry);
	VECTOR_PUSH(arena, environment, NULL);
	environment.count--;
	return environment;
}
