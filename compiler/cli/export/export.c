/* polc export: the policy's rules in a host's own format, and all that the host won't enforce. */
#include "compiler/cli/export/exporter.h"
#include "policy/layers/suggest.h"

/* Rules are compared in pairs. */
enum { MOST_RULES = 10000 };

static const struct export_host *const hosts[] = {&export_claude, &export_codex,
                                                  &export_gemini, &export_opencode,
                                                  &export_cursor, &export_copilot};

void export_remark(struct exporter *exporter, enum remark_kind kind, const struct setting *setting,
                   const char *format, ...)
{
	static const char *const labels[] = {"note", "stricter", "looser"};
	struct arena *arena = exporter->arena;
	va_list values;

	va_start(values, format);
	const char *text = arena_vprintf(arena, format, values);
	va_end(values);
	if (setting)
		text = arena_printf(arena, "%s %s (%s): %s", policy_keys[setting->key].name,
		                    key_shape(setting->key) == SHAPE_OPAQUE
		                            ? "rules"
		                            : setting_text(arena, setting),
		                    origin_text(arena, setting->origin), text);
	buffer_printf(&exporter->remarks, "%s: %s\n", labels[kind], text_visible(arena, text));
	exporter->looser += kind == REMARK_LOOSER;
}

const struct setting *export_layer_value(const struct exporter *exporter, enum key_id key)
{
	const struct setting *value = merged_value(exporter->policy->merged, key);

	return value && value->tier != TIER_DEFAULT ? value : NULL;
}

enum mode export_mode_ceiling(const struct policy *policy)
{
	return policy->has_managed_mode && policy->managed_mode < policy->max_mode
	               ? policy->managed_mode
	               : policy->max_mode;
}

const char *export_path_text(const struct exporter *exporter, struct path_pattern path,
                             const char *root, const char *workspace)
{
	struct arena *arena = exporter->arena;
	const struct path_roots *roots = exporter->policy->merged->roots;
	const char *text = *path.text ? path.text : "**";

	if (path.anchor == ANCHOR_WORKSPACE)
		return arena_printf(arena, "%s%s", workspace, text);
	if (path.anchor == ANCHOR_ROOT || path.anchor == ANCHOR_ANYWHERE)
		return arena_printf(arena, "%s%s%s", root, path.anchor == ANCHOR_ROOT ? "" : "**/",
		                    text);
	const char *folder = path_anchor_folder(path.anchor, roots);
	if (path_is_within(folder, roots->home))
		return arena_printf(arena, "~%s/%s", folder + strlen(roots->home), text);
	return arena_printf(arena, "%s%s/%s", root, folder + 1, text);
}

void export_append(struct arena *arena, json_t *root, const char *name, const char *text)
{
	json_t *list = root;

	for (char *rest = arena_strdup(arena, name); rest;)
		list = json_object_get(list, strsep(&rest, "."));
	if (!list)
		job_json_set(arena, root, name, list = json_array());
	for (size_t i = 0; i < json_array_size(list); i++)
		if (text_equal(json_string_value(json_array_get(list, i)), text))
			return;
	json_array_append_new(list, job_json_text(arena, text));
}

/* Whether a layer's value asks for more than the default does, or keeps users from loosening it. */
static bool restricts(const struct merged *merged, const struct setting *setting)
{
	const struct key *key = &policy_keys[setting->key];

	if (key->flags & INERT || setting->key == KEY_PROGRAMS)
		return false;
	if (key_shape(setting->key) != SHAPE_SINGLE)
		return key->direction != LOOSENS || setting->key == KEY_ONLY ||
		       setting->key == KEY_REGISTRIES || setting->key == KEY_ENV_SET;
	if (setting->key == KEY_NETWORK_MODE)
		return setting->number != NETWORK_OPEN;
	if (key->type == TYPE_FILE || key_loosens(setting->key, setting->number, key->initial))
		return true;
	return !(key->flags & FORCED) && merged_hold(merged, setting->key);
}

static void remark_if_lost(struct exporter *exporter, const struct setting *setting)
{
	if (setting && !exporter->written[setting->key] &&
	    restricts(exporter->policy->merged, setting))
		export_remark(exporter, REMARK_LOOSER, setting, "this can't be written for %s",
		              exporter->host->title);
}

static void remark_on_the_rest(struct exporter *exporter)
{
	const struct merged *merged = exporter->policy->merged;
	const char *title = exporter->host->title;

	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		if (key_shape(key) == SHAPE_SINGLE)
			remark_if_lost(exporter, export_layer_value(exporter, key));
		else
			VECTOR_EACH(entry, merged->settings[key])
				remark_if_lost(exporter, *entry);
	}
	if (!exporter->written[KEY_NETWORK_MODE] &&
	    !export_layer_value(exporter, KEY_NETWORK_MODE) &&
	    merged->settings[KEY_ALLOWED_DOMAINS].count)
		export_remark(
			exporter, REMARK_LOOSER, NULL,
			"sandbox.network.allowedDomains: nothing keeps commands to these names");
	VECTOR_EACH(layer, merged->layers)
		if ((*layer)->reports_only)
			export_remark(exporter, REMARK_NOTE, NULL,
			              "%s says enforce: false, so its rules are left out",
			              (*layer)->file);
	export_remark(
		exporter, REMARK_NOTE, NULL,
		"%s matches a command's text, so another spelling can get past a rule. The built-in "
		"walls and proofs aren't exported; the hook enforces the whole policy",
		title);
	export_remark(exporter, REMARK_NOTE, NULL, "the output belongs in %s",
	              exporter->host->place);
}

static int find_host(struct job *job, const char *name, const struct export_host **host)
{
	struct suggestion guess = {.written = name};

	for (size_t i = 0; i < COUNT_OF(hosts); i++) {
		*host = hosts[i];
		if (text_equal(name, hosts[i]->name))
			return 0;
		suggest_closest(&guess, hosts[i]->name);
	}
	return job_fail(
		job, EXIT_USAGE,
		"the host is claude, codex, gemini, opencode, cursor or copilot, not '%s'%s", name,
		suggest_hint(job->arena, &guess));
}

int polc_export(struct job *job)
{
	struct exporter exporter = {.arena = job->arena, .remarks = {.arena = job->arena}};

	if (find_host(job, job->operands.items[0], &exporter.host))
		return EXIT_USAGE;
	job->layers.flags_only = job_names_layers(job);
	job->layers.portable = true;
	exporter.policy = job_load(job, &job->layers);
	if (!exporter.policy)
		return EXIT_BAD_POLICY;
	size_t entries = 0;
	for (enum key_id key = 0; key < KEY_TESTS; key++)
		entries += key_shape(key) == SHAPE_LIST
		                   ? exporter.policy->merged->settings[key].count
		                   : 0;
	if (entries > MOST_RULES)
		return job_fail(job, EXIT_BAD_POLICY,
		                "the policy is past the limit of %d rules to export", MOST_RULES);
	export_rules(&exporter);
	exporter.host->write(&exporter, job);
	remark_on_the_rest(&exporter);
	buffer_add_text(&job->messages, buffer_text(&exporter.remarks));
	const int status = job_save(job, job->output, 0644);
	return status ? status : exporter.looser ? EXIT_FINDING : 0;
}
