/* polc build and polc check. */
#include "base/file.h"
#include "compiler/cli/polc.h"
#include "policy/rules/layer_files.h"

#include <unistd.h>

static int save_current(struct job *job)
{
	const char *path = layer_current_bundle(job->arena, &job->roots);
	const int error = file_make_folders(path_parent(job->arena, path), 0700);

	if (!error)
		return job_save(job, path, 0600);
	job->out.length = 0;
	return job_fail(job, EXIT_SYSTEM, "can't write %s: %s", path, strerror(error));
}

int polc_build(struct job *job)
{
	const enum emit_kind emit = job->build.emit;

	job->layers.portable = true;
	job->build.current = emit == EMIT_BUNDLE && !job->output;
	const bool prints = job->output ? text_equal(job->output, "-") : !job->build.current;
	if (prints && (emit == EMIT_BUNDLE || emit == EMIT_BPF) && isatty(STDOUT_FILENO))
		return job_fail(job, EXIT_USAGE, "the output is binary: name a file with -o");

	struct buffer unhashed = {.arena = job->arena};
	const bool hashed = backend_find_sources(job->arena, &job->layers, &job->build, &unhashed);
	const struct policy *policy = job_load(job, &job->layers);
	if (!policy)
		return EXIT_BAD_POLICY;
	if (!hashed) {
		buffer_add_text(&job->messages, buffer_text(&unhashed));
		return EXIT_BAD_POLICY;
	}
	policy_lint(job->arena, policy, &job->messages);
	if (!backend_build(job->arena, policy, &job->build, &job->out, &job->messages)) {
		job->out.length = 0;
		return EXIT_BAD_POLICY;
	}
	return job->build.current ? save_current(job) : job_save(job, job->output, 0644);
}

static int check(struct job *job, const struct policy *policy)
{
	/* A layer that only reports is checked as it will be once it counts. */
	const struct policy *enforced = policy_if_enforced(job->arena, policy);

	policy = enforced ? enforced : policy;
	policy_lint(job->arena, policy, &job->messages);
	if (!backend_check(job->arena, policy, &job->messages))
		return EXIT_BAD_POLICY;
	const int status = job_check_programs(job, policy);
	return status ? status : job->strict && job->messages.length ? EXIT_FINDING : 0;
}

int polc_check(struct job *job)
{
	const struct policy *policy = job_load(job, &job->layers);
	const int status = policy ? check(job, policy) : EXIT_BAD_POLICY;
	const bool valid = status == 0 || status == EXIT_FINDING;
	const size_t layers = valid ? policy->merged->layers.count : 0;
	const char *hash = valid ? policy_hash(job->arena, policy) : NULL;

	if (job->json)
		job_print_json(job, json_pack("{si sb ss? so}", "version", 1, "ok", !status, "hash",
		                              hash, "findings", job_take_findings(job)));
	else if (!status)
		buffer_printf(&job->out, "ok: %zu layer%s, hash %s\n", layers,
		              layers == 1 ? "" : "s", hash);
	return status;
}
