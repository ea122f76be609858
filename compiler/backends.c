#include "compiler/backends.h"

#include "base/file.h"
#include "compiler/bpf/explain.h"
#include "compiler/bpf/filter.h"
#include "compiler/bpf/meaning.h"
#include "compiler/bpf/names.h"
#include "compiler/bpf/reading.h"
#include "compiler/bundle/writer.h"
#include "compiler/sbpl/profile.h"
#include "policy/layers/grant_bounds.h"
#include "policy/layers/merge.h"
#include "policy/rules/layer_files.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* compiler/bpf/built_in.yaml */
extern const unsigned char built_in_rules[];
extern const size_t built_in_rules_size;

struct job {
	struct arena *arena;
	struct buffer *messages;
	const struct policy *policy;
	const struct node *built_in;
	const struct node *profile; /* from --seccomp-json, or NULL */
};

static bool fail(struct buffer *messages, const char *problem)
{
	buffer_printf(messages, "error: %s\n", problem);
	return false;
}

bool architecture_from_name(const char *name, enum architecture *architecture)
{
	for (*architecture = 0; *architecture < ARCH_COUNT; ++*architecture)
		if (text_equal(syscall_architectures[*architecture].name, name))
			return true;
	return false;
}

static const char *add_flag_sources(struct arena *arena, enum source_kind kind,
                                    const string_list *files, bundle_sources *sources)
{
	char *folder = getcwd(NULL, 0);
	const char *problem = NULL;

	arena_defer(arena, free, folder);
	/* Links stay unresolved, so that pointing one at another file counts as a change. */
	for (size_t i = 0; i < files->count && !problem; i++) {
		const char *file = files->items[i];
		problem = bundle_add_source(
			arena, kind,
			*file == '/' || !folder ? file : path_join(arena, folder, file), sources);
	}
	return problem;
}

bool backend_find_sources(struct arena *arena, const struct policy_request *layers,
                          struct build_request *request, struct buffer *messages)
{
	const string_list profile = {&request->seccomp_json, request->seccomp_json != NULL, 1};
	const string_list *const lists[] = {&layers->managed_files, &layers->user_files,
	                                    &layers->project_files, &profile};
	const char *problem =
		bundle_survey(arena, MANAGED_FOLDER, layers->roots, &request->sources);

	for (size_t i = 0; i < COUNT_OF(lists) && !problem; i++)
		problem = add_flag_sources(arena, i ? SOURCE_FLAG : SOURCE_MANAGED_FLAG, lists[i],
		                           &request->sources);
	return !problem || fail(messages, problem);
}

static const struct node *parse(struct job *job, struct document text)
{
	struct document *document = ARENA_NEW(job->arena, struct document);

	*document = text;
	return document_parse(job->arena, document, job->messages);
}

static bool start_job(struct job *job, struct arena *arena, const struct policy *policy,
                      struct buffer *messages)
{
	*job = (struct job){.arena = arena, .messages = messages, .policy = policy};
	job->built_in = parse(job, (struct document){"built-in", (const char *)built_in_rules,
	                                             built_in_rules_size});
	return job->built_in;
}

static bool load_profile(struct job *job, const char *path)
{
	struct buffer text = {.arena = job->arena};
	const int error = file_read(path, DOCUMENT_MAX_BYTES, &text);

	if (policy_is_locked(job->policy, "sandbox.syscalls"))
		return fail(job->messages,
		            "--seccomp-json would replace syscall rules that a managed "
		            "layer has locked");
	if (error)
		return fail(job->messages,
		            arena_printf(job->arena, "can't read %s: %s",
		                         text_visible(job->arena, path),
		                         error == EFBIG ? "it is past the limit of 4 MiB"
		                                        : strerror(error)));
	job->profile = parse(job, (struct document){path, buffer_text(&text), text.length});
	return job->profile;
}

static void finish_group(struct rule_reader *reader, struct ruleset *ruleset)
{
	ruleset_add(reader->arena, ruleset, reader->group);
	reader->group = (struct rule_group){0};
}

static bool read_ruleset(const struct job *job, enum architecture architecture,
                         enum filter_kind kind, struct ruleset *ruleset)
{
	struct rule_reader reader = {.arena = job->arena,
	                             .architecture = architecture,
	                             .report.messages = job->messages};

	*ruleset = (struct ruleset){.architecture = architecture};
	if (kind == FILTER_MAIN && job->profile) {
		reader_oci_profile(&reader, job->profile);
	} else {
		reader_syscall_settings(&reader, job->built_in->items.items[kind]);
		reader.group.built_in = kind == FILTER_MAIN;
	}
	finish_group(&reader, ruleset);
	if (kind != FILTER_MAIN)
		return !reader.report.errors;
	VECTOR_EACH(layer, job->policy->syscalls) {
		reader_syscall_settings(&reader, layer->node);
		finish_group(&reader, ruleset);
	}
	return !reader.report.errors;
}

/* The proof's diagrams are large and short-lived, so they get an arena of their own. */
struct proving {
	struct arena scratch;
	const struct job *job;
	const struct ruleset *ruleset;
	struct filter *filter;
	bool advise, proven;
};

static void compile_and_prove(void *data)
{
	struct proving *proving = data;
	const struct job *job = proving->job;
	struct filter made;
	const char *problem = filter_compile(&proving->scratch, proving->ruleset, &made);

	if (!problem)
		problem = filter_prove(&proving->scratch, proving->ruleset, made);
	if (problem) {
		buffer_printf(job->messages, "error: %s: %s\n",
		              syscall_architectures[proving->ruleset->architecture].name, problem);
		return;
	}
	if (proving->advise)
		explain_idle_rules(&proving->scratch, proving->ruleset, job->messages);
	*proving->filter = (struct filter){ARENA_ARRAY(job->arena, struct instruction, made.count),
	                                   made.count};
	memcpy(proving->filter->instructions, made.instructions,
	       made.count * sizeof *made.instructions);
	proving->proven = true;
}

static void release_scratch(void *scratch)
{
	arena_free(scratch);
}

/* Without `advise`, warnings are left out: another architecture has already given them. */
static bool make_filter(const struct job *job, enum architecture architecture,
                        enum filter_kind kind, bool advise, struct filter *filter)
{
	struct proving *proving = ARENA_NEW(job->arena, struct proving);
	const size_t said = job->messages->length;
	struct ruleset ruleset;

	if (!read_ruleset(job, architecture, kind, &ruleset))
		return false;
	if (!advise)
		job->messages->length = said;
	*proving = (struct proving){
		.job = job, .ruleset = &ruleset, .filter = filter, .advise = advise};
	arena_defer(job->arena, release_scratch, &proving->scratch);
	if (!arena_try(&proving->scratch, compile_and_prove, proving))
		arena_fail(job->arena);
	arena_free(&proving->scratch);
	return proving->proven;
}

static bool has_syscall_rules(const struct job *job)
{
	VECTOR_EACH(layer, job->policy->syscalls)
		if (layer->node->items.count)
			return true;
	return job->profile;
}

static bool is_same_gap(const struct sbpl_gap *left, const struct sbpl_gap *right)
{
	return left->origin.file == right->origin.file && left->origin.line == right->origin.line &&
	       text_equal(left->key, right->key) && text_equal(left->text, right->text);
}

static void report_gaps(const struct job *job)
{
	const sbpl_gaps gaps =
		sbpl_find_gaps(job->arena, &job->policy->sandbox, has_syscall_rules(job));

	VECTOR_EACH(gap, gaps) {
		if (gap > gaps.items && is_same_gap(gap, gap - 1))
			continue;
		struct origin origin =
			gap->origin.file ? gap->origin : policy_origin(job->policy, gap->key);
		if (text_equal(gap->key, "sandbox.syscalls") && job->policy->syscalls.count)
			origin = job->policy->syscalls.items->origin;
		if (origin.file)
			buffer_printf(job->messages, "%s: ",
			              text_visible(job->arena, origin_text(job->arena, origin)));
		buffer_printf(job->messages, "warning: %s on macOS: %s\n", gap->key, gap->text);
	}
}

static bool make_filters(const struct job *job, struct bundle *bundle)
{
	struct ruleset checked;

	if (!SYSCALL_NUMBERS_KNOWN)
		return read_ruleset(job, ARCH_NATIVE, FILTER_MAIN, &checked);
	for (enum architecture architecture = 0; architecture < ARCH_COUNT; architecture++)
		for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++)
			if (!make_filter(job, architecture, kind,
			                 !architecture && kind == FILTER_MAIN,
			                 &bundle->filters[architecture][kind]))
				return false;
	return true;
}

static unsigned managed_holds(const struct policy *policy)
{
	static const struct {
		enum key_id key;
		uint64_t value;
		enum hold hold;
	} holds[] = {{KEY_SANDBOX_ENABLED, true, HELD_SANDBOX},
	             {KEY_GIT, 0, HELD_GIT},
	             {KEY_WORKSPACE, 0, HELD_GIT},
	             {KEY_LOCAL_BINDING, false, HELD_PORTS},
	             {KEY_STRICT_ALLOWLIST, true, HELD_DOMAINS}};
	unsigned held = 0;

	for (size_t i = 0; i < COUNT_OF(holds); i++) {
		const struct setting *setting = merged_managed_value(policy->merged, holds[i].key);
		if (setting && setting->number == holds[i].value)
			held |= holds[i].hold;
	}
	for (enum grant_kind kind = 0; kind < GRANT_KIND_COUNT; kind++)
		if (!grant_bounds_permit(policy, kind))
			held |= (unsigned)HELD_GRANTS << kind;
	return policy->merged->locks[KEY_ALLOWED_DOMAINS] ? held : held & ~(unsigned)HELD_DOMAINS;
}

static bool emit_bundle(const struct job *job, const struct build_request *request,
                        struct buffer *out)
{
	const struct policy *policy = job->policy;
	struct bundle bundle = {
		.policy_hash = policy_hash(job->arena, policy),
		.held = managed_holds(policy),
		.has_syscall_rules = has_syscall_rules(job),
		.rules = policy->sandbox,
		.sbpl = sbpl_profile(job->arena, &policy->sandbox),
		.sources = request->sources,
	};

	if (!make_filters(job, &bundle))
		return false;
	if (!SYSCALL_NUMBERS_KNOWN) {
		report_gaps(job);
		if (!request->current)
			buffer_add_text(job->messages,
			                "warning: a bundle that is built on macOS has no "
			                "syscall filter, and Linux will refuse it\n");
	}
	bundle_encode(&bundle, request->current, out);
	return out->length <= BUNDLE_SIZE_LIMIT ||
	       fail(job->messages, "the bundle would be past the limit of 64 MiB");
}

static bool needs_numbers(struct buffer *messages)
{
	return SYSCALL_NUMBERS_KNOWN ||
	       fail(messages, "this needs libseccomp's syscall numbers: run polc on Linux");
}

bool backend_build(struct arena *arena, const struct policy *policy,
                   const struct build_request *request, struct buffer *out, struct buffer *messages)
{
	struct filter filter;
	struct job job;

	if (!start_job(&job, arena, policy, messages) ||
	    (request->seccomp_json && !load_profile(&job, request->seccomp_json)))
		return false;
	if (request->emit == EMIT_BUNDLE)
		return emit_bundle(&job, request, out);
	if (request->emit == EMIT_SBPL) {
		report_gaps(&job);
		buffer_add_text(out, sbpl_profile(arena, &policy->sandbox));
		return true;
	}
	if (!needs_numbers(messages) ||
	    !make_filter(&job, request->architecture, FILTER_MAIN, true, &filter))
		return false;
	if (request->emit == EMIT_ASM)
		filter_list(filter, request->architecture, out);
	else
		filter_encode(filter, out);
	return true;
}

bool backend_validate(struct arena *arena, const struct policy *policy, struct buffer *messages)
{
	struct ruleset ruleset;
	struct job job;

	return start_job(&job, arena, policy, messages) &&
	       read_ruleset(&job, ARCH_NATIVE, FILTER_MAIN, &ruleset);
}

bool backend_check(struct arena *arena, const struct policy *policy, struct buffer *messages)
{
	struct bundle bundle;
	struct job job;

	if (!start_job(&job, arena, policy, messages) || !make_filters(&job, &bundle))
		return false;
	report_gaps(&job);
	return true;
}

enum syscall_answer backend_why_syscall(struct arena *arena, const struct policy *policy,
                                        enum architecture architecture, const char *name,
                                        struct buffer *out, struct buffer *messages)
{
	struct rule_reader hinter = {.arena = arena};
	struct ruleset ruleset;
	struct job job;
	uint32_t number;

	if (!needs_numbers(messages) || !start_job(&job, arena, policy, messages) ||
	    !read_ruleset(&job, architecture, FILTER_MAIN, &ruleset))
		return SYSCALL_ERROR;
	if (!syscall_number(architecture, name, &number)) {
		fail(messages, arena_printf(arena, "%s has no system call '%s'%s",
		                            syscall_architectures[architecture].name,
		                            text_visible(arena, name),
		                            syscall_exists(name)
		                                    ? ""
		                                    : reader_hint(&hinter, name, syscall_names)));
		return SYSCALL_ERROR;
	}
	const enum syscall_answer answer = explain_call(&ruleset, number, out);
	if (answer == SYSCALL_ERROR)
		fail(messages, MEANING_TOO_COMPLEX);
	return answer;
}

static bool is_listed(const syscall_changes *changes, const char *text)
{
	VECTOR_EACH(change, *changes)
		if (text_equal(change->text, text))
			return true;
	return false;
}

bool backend_diff_syscalls(struct arena *arena, const struct policy *before,
                           const struct policy *after, syscall_changes *changes,
                           struct buffer *messages)
{
	struct job old, new;

	if (!before->syscalls.count && !after->syscalls.count)
		return true;
	if (!needs_numbers(messages) || !start_job(&old, arena, before, messages) ||
	    !start_job(&new, arena, after, messages))
		return false;
	for (enum architecture architecture = 0; architecture < ARCH_COUNT; architecture++) {
		struct ruleset was, is;
		syscall_changes found = {0};
		if (!read_ruleset(&old, architecture, FILTER_MAIN, &was) ||
		    !read_ruleset(&new, architecture, FILTER_MAIN, &is))
			return false;
		if (!explain_changes(arena, &was, &is, &found))
			return fail(messages, MEANING_TOO_COMPLEX);
		VECTOR_EACH(change, found) {
			if (is_listed(changes, change->text))
				continue;
			if (architecture)
				change->text =
					arena_printf(arena, "%s (on %s)", change->text,
				                     syscall_architectures[architecture].name);
			VECTOR_PUSH(arena, *changes, *change);
		}
	}
	return true;
}
