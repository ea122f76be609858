#include "cmdcheck/hosts/install_entries.h"

#include "cmdcheck/hosts/file_tools.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/hosts/wrapper_form.h"

const char *entries_with_file_tools(struct arena *arena, const struct installation *installation,
                                    const char *tools)
{
	const char *more =
		file_tools_names(arena, installation->host, installation->file_tools != NULL);

	return more ? arena_printf(arena, "%s|%s", tools, more) : tools;
}

/* Also one that was written by hand, or by a copy of this program elsewhere. */
static bool is_our_hook(const struct host *host, const json_t *entry)
{
	const char *command = settings_text(entry, host->command_key);

	if (!command)
		return false;
	const size_t program = strcspn(command, " ");
	return text_ends_with(command, ON_FAILURE) ||
	       (!strpbrk(command, ";&|\n") && program >= strlen("cmdcheck") &&
	        text_starts_with(command + program - strlen("cmdcheck"), "cmdcheck hook "));
}

json_t *install_find_hook(const struct host *host, json_t *entries)
{
	json_t *entry, *found = NULL;

	SETTINGS_EACH(entry, entries)
		if (!found)
			found = is_our_hook(host, entry)
			                ? entry
			                : install_find_hook(host, json_object_get(entry, "hooks"));
	return found;
}

static bool remove_ours(const struct host *host, json_t *entries)
{
	bool removed = false;

	for (size_t i = json_array_size(entries); i--;) {
		json_t *entry = json_array_get(entries, i),
		       *group = json_object_get(entry, "hooks");
		const bool had_ours = remove_ours(host, group) || is_our_hook(host, entry);
		if (had_ours && !json_array_size(group))
			json_array_remove(entries, i);
		removed |= had_ours;
	}
	return removed;
}

/* Returns whether that leaves the event with no hook at all. */
static bool remove_event(const struct host *host, const struct host_event *event, json_t *hooks)
{
	json_t *entries = json_object_get(hooks, event->name);

	return remove_ours(host, entries) && !json_array_size(entries) &&
	       json_object_del(hooks, event->name) == 0;
}

static void remove_allow_rules(json_t *settings)
{
	json_t *permissions = json_object_get(settings, "permissions");
	json_t *rules = json_object_get(permissions, "allow");
	const size_t before = json_array_size(rules);

	for (size_t i = before; i--;)
		if (wrapper_is_allow_rule(json_string_value(json_array_get(rules, i))))
			json_array_remove(rules, i);
	if (before && !json_array_size(rules) && json_object_del(permissions, "allow") == 0 &&
	    !json_object_size(permissions))
		json_object_del(settings, "permissions");
}

void entries_remove_all(const struct host *host, json_t *settings)
{
	json_t *hooks = json_object_get(settings, "hooks");
	bool removed = remove_event(host, &host->end_event, hooks);

	HOST_EACH_EVENT(event, host)
		removed |= remove_event(host, event, hooks);
	if (removed && !json_object_size(hooks))
		json_object_del(settings, "hooks");
	if (host->traits & HOST_LISTS_WRAPPER)
		remove_allow_rules(settings);
}

/* Takes `absent` over. */
static json_t *member_or(struct arena *arena, json_t *object, const char *key, json_t *absent)
{
	json_hold(arena, absent);
	if (!json_object_get(object, key) && json_object_set(object, key, absent) != 0)
		arena_fail(arena);
	return json_object_get(object, key);
}

static json_t *new_entry(struct arena *arena, const struct installation *installation,
                         const struct host_event *event)
{
	json_t *entry = json_hold(arena, json_loads(event->entry, 0, NULL));
	json_t *grouped = json_array_get(json_object_get(entry, "hooks"), 0);
	const char *tools = settings_text(entry, "matcher");

	if (tools &&
	    json_object_set_new(entry, "matcher",
	                        json_string(entries_with_file_tools(arena, installation, tools))))
		arena_fail(arena);
	if (json_object_set_new(grouped ? grouped : entry, installation->host->command_key,
	                        json_string(installation->command)) != 0)
		arena_fail(arena);
	return entry;
}

static bool holds(const json_t *entries, const json_t *wanted)
{
	const json_t *entry;

	SETTINGS_EACH(entry, entries)
		if (json_equal(entry, wanted))
			return true;
	return false;
}

/* An entry that is already right stays in its place, by which Codex knows that it is trusted. */
static const char *add_event(struct arena *arena, const struct installation *installation,
                             const struct host_event *event, json_t *hooks)
{
	json_t *entries = member_or(arena, hooks, event->name, json_array());
	json_t *entry = new_entry(arena, installation, event);

	if (!json_is_array(entries))
		return arena_printf(arena, "%s: hooks.%s is not a list", installation->file,
		                    event->name);
	if (holds(entries, entry))
		return NULL;
	remove_ours(installation->host, entries);
	if (json_array_append(entries, entry) != 0)
		arena_fail(arena);
	return NULL;
}

static const char *add_allow_rules(struct arena *arena, const struct installation *installation,
                                   json_t *settings)
{
	const json_t *old = json_object_get(json_object_get(settings, "permissions"), "allow");
	const string_list texts = wrapper_allow_rules(arena, &installation->wrapper);
	json_t *wanted = json_hold(arena, json_array());
	bool has_all = true;

	VECTOR_EACH(text, texts) {
		json_t *rule = json_hold(arena, json_string(*text));
		if (json_array_append(wanted, rule) != 0)
			arena_fail(arena);
		has_all &= holds(old, rule);
	}
	if (has_all)
		return NULL;
	remove_allow_rules(settings);
	json_t *permissions = member_or(arena, settings, "permissions", json_object());
	if (!json_is_object(permissions))
		return arena_printf(arena, "%s: permissions is not an object", installation->file);
	json_t *rules = member_or(arena, permissions, "allow", json_array());
	if (!json_is_array(rules))
		return arena_printf(arena, "%s: permissions.allow is not a list",
		                    installation->file);
	if (json_array_extend(rules, wanted) != 0)
		arena_fail(arena);
	return NULL;
}

const char *entries_add_all(struct arena *arena, const struct installation *installation,
                            json_t *settings)
{
	const struct host *host = installation->host;

	if (host->settings_have_version)
		member_or(arena, settings, "version", json_integer(1));
	if (host->needs[0]) {
		json_t *section = member_or(arena, settings, host->needs[0], json_object());
		if (!json_is_object(section))
			return arena_printf(arena, "%s: %s is not an object", installation->file,
			                    host->needs[0]);
		member_or(arena, section, host->needs[1], json_true());
	}
	json_t *hooks = member_or(arena, settings, "hooks", json_object());
	if (!json_is_object(hooks))
		return arena_printf(arena, "%s: hooks is not an object", installation->file);
	HOST_EACH_EVENT(event, host) {
		const char *problem = add_event(arena, installation, event, hooks);
		if (problem)
			return problem;
	}
	const char *problem = add_event(arena, installation, &host->end_event, hooks);
	return problem || !(host->traits & HOST_LISTS_WRAPPER)
	               ? problem
	               : add_allow_rules(arena, installation, settings);
}
