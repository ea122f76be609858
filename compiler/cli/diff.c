/* polc diff: loads two versions of a layer, and prints what becomes allowed or denied. */
#include "compiler/cli/compare.h"

static const struct setting *report_only_setting(const struct side *side, const char *file)
{
	VECTOR_EACH(layer, side->merged->layers)
		VECTOR_EACH(setting, (*layer)->settings)
			if ((*layer)->file == file && (*setting)->key == KEY_ENFORCE &&
			    !(*setting)->number)
				return *setting;
	return NULL;
}

/* What a layer with `enforce: false` says decides nothing yet, so its changes are only listed. */
static bool compare_trials(struct job *job, const struct document versions[2],
                           struct comparison *comparison)
{
	struct arena *arena = job->arena;
	const struct setting *old = report_only_setting(&comparison->old, versions[0].file);
	const struct setting *new = report_only_setting(&comparison->new, versions[1].file);
	static const char *const effects[] = {[NEITHER] = "",
	                                      [LOOSENS] = "; loosens once enforced",
	                                      [TIGHTENS] = "; tightens once enforced"};

	if (!old != !new)
		VECTOR_PUSH(arena, comparison->changes,
		            (struct change){new ? LOOSENS : TIGHTENS, policy_keys[KEY_ENFORCE].name,
		                            new ? "true -> false" : "false -> true",
		                            (new ? new : old)->origin});
	if (!old || !new)
		return true;
	struct comparison trial = {
		arena,
		compare_side_of(arena, policy_if_enforced(arena, comparison->old.policy)),
		compare_side_of(arena, policy_if_enforced(arena, comparison->new.policy)),
		{0}};
	if (!compare_policies(job, &trial))
		return false;
	VECTOR_EACH(change, trial.changes)
		if (!key_is_within(change->key, "audit"))
			VECTOR_PUSH(arena, comparison->changes,
			            (struct change){NEITHER, change->key,
			                            arena_printf(arena, "%s%s", change->text,
			                                         effects[change->direction]),
			                            change->origin});
	return true;
}

static string_list *files_of_kind(struct policy_request *layers, const char *kind)
{
	if (text_equal(kind, "managed"))
		return &layers->managed_files;
	if (text_equal(kind, "user"))
		return &layers->user_files;
	return text_equal(kind, "project") ? &layers->project_files : NULL;
}

/* The two files are versions of one, so the relative paths of both start from NEW's folder. */
static bool load_side(struct job *job, const char *kind, const struct document *version,
                      struct side *side)
{
	struct policy_request layers = job->layers;
	string_list *files = files_of_kind(&layers, kind);

	layers.flags_only = layers.portable = true;
	layers.compared = version;
	layers.compared_place = job->operands.items[1];
	VECTOR_PUSH(job->arena, *files, version->file);
	const struct policy *policy = job_load(job, &layers);
	if (policy)
		*side = compare_side_of(job->arena, policy);
	return policy;
}

static bool compare_as(struct job *job, const char *kind, const struct document versions[2],
                       struct comparison *comparison)
{
	*comparison = (struct comparison){.arena = job->arena};
	const bool old_loads = load_side(job, kind, &versions[0], &comparison->old);

	return load_side(job, kind, &versions[1], &comparison->new) && old_loads &&
	       compare_policies(job, comparison) && compare_trials(job, versions, comparison);
}

static bool anything_loosens(const struct comparison *comparison)
{
	VECTOR_EACH(change, comparison->changes)
		if (change->direction == LOOSENS)
			return true;
	return false;
}

/* Nothing in a file need show that it will be shipped as a managed layer. */
static void try_as_managed(struct job *job, const struct document versions[2])
{
	const size_t said = job->messages.length;
	struct comparison comparison;
	const bool loosens =
		compare_as(job, "managed", versions, &comparison) && anything_loosens(&comparison);

	job->messages.length = said;
	if (loosens)
		buffer_add_text(&job->messages, "polc: warning: compared as user layers; in a "
		                                "managed layer this loosens: see --as managed\n");
}

static int print_changes(struct job *job, const struct comparison *comparison)
{
	static const char *const words[] = {
		[NEITHER] = "changes", [LOOSENS] = "loosens", [TIGHTENS] = "tightens"};
	struct arena *arena = job->arena;
	json_t *list = job->json ? json_array() : NULL;
	const bool loosens = anything_loosens(comparison);

	VECTOR_EACH(change, comparison->changes) {
		const char *source =
			change->origin.file ? origin_text(arena, change->origin) : NULL;
		if (job->json) {
			json_array_append_new(
				list,
				json_pack("{ss ss so so?}", "effect", words[change->direction],
			                  "key", change->key, "change",
			                  job_json_text(arena, change->text), "source",
			                  source ? job_json_text(arena, source) : NULL));
			continue;
		}
		buffer_printf(&job->out, "%-8s %s: %s", words[change->direction], change->key,
		              text_visible(arena, change->text));
		if (source)
			buffer_printf(&job->out, " (%s)", text_visible(arena, source));
		buffer_add_char(&job->out, '\n');
	}
	if (job->json)
		job_print_json(job, json_pack("{si sb so}", "version", 1, "loosens", loosens,
		                              "changes", list));
	else if (!comparison->changes.count)
		buffer_add_text(&job->out, "no difference\n");
	return loosens ? EXIT_FINDING : 0;
}

int polc_diff(struct job *job)
{
	struct document versions[2];
	struct comparison comparison;
	const char *kind = job->layer_kind;

	if (kind && !files_of_kind(&job->layers, kind))
		return job_fail(job, EXIT_USAGE, "--as is managed, user or project, not '%s'",
		                kind);
	for (size_t i = 0; i < COUNT_OF(versions); i++) {
		if (!job_read(job, job->operands.items[i], &versions[i]))
			return EXIT_BAD_POLICY;
		if (!kind && job_document_is_managed(job->arena, &versions[i]))
			kind = "managed";
	}
	if (!compare_as(job, kind ? kind : "user", versions, &comparison))
		return EXIT_BAD_POLICY;
	if (!kind && !anything_loosens(&comparison))
		try_as_managed(job, versions);
	return print_changes(job, &comparison);
}
