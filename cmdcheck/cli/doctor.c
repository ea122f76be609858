/* cmdcheck doctor: gathers its findings as JSON, and prints that or a reading of it. */
#include "base/file.h"
#include "base/version.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/cli/doctor_project.h"
#include "cmdcheck/cli/doctor_sandbox.h"
#include "cmdcheck/hosts/hook_try.h"
#include "cmdcheck/hosts/install.h"
#include "cmdcheck/hosts/managed.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/session/audit/audit.h"
#include "policy/layers/merge.h"
#include "policy/rules/layer_files.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
	"Usage: cmdcheck doctor [OPTIONS]\n"
	"Shows the policy's layers and hash, what the sandbox can enforce here, whether each host's\n"
	"hook answers, and which grants this project is likely to need. Exits with 1 if the policy or\n"
	"an installed hook doesn't work, if the state folder or the audit log can't be written, or if\n"
	"the policy needs a sandbox and there is none.\n"
	"\n"
	"Example:\n"
	"  cmdcheck doctor --json\n";

/* Paths and messages need not be UTF-8, as JSON must. */
static const char *shown(struct arena *arena, const char *text)
{
	return !text || utf8_is_valid(text, strlen(text)) ? text : text_visible(arena, text);
}

static void add_layer(struct arena *arena, json_t *layers, const char *kind, const char *path,
                      const char *state)
{
	if (path)
		json_array_append_new(layers,
		                      json_pack("{s:s, s:s, s:s}", "kind", kind, "path",
		                                shown(arena, path), "state",
		                                layer_file_exists(path) ? state : "absent"));
}

static bool only_reports(const struct policy *policy, const char *path)
{
	VECTOR_EACH(layer, policy->merged->layers)
		if ((*layer)->reports_only && text_equal((*layer)->file, path))
			return true;
	return false;
}

static void add_layers(struct arena *arena, json_t *layers, const struct policy *policy,
                       const char *kind, string_list paths)
{
	VECTOR_EACH(path, paths)
		add_layer(arena, layers, kind, *path,
		          policy && only_reports(policy, *path) ? "report-only" : "found");
}

static const char *project_state(const struct policy *policy)
{
	if (!policy || policy->trust.level != TRUST_NONE)
		return "found";
	return policy->trust.changed ? "changed since it was trusted" : "not trusted";
}

static json_t *examine_layers(struct arena *arena, const struct checker *checker)
{
	const struct path_roots *roots = &checker->roots;
	json_t *layers = json_array();
	string_list managed = {0};

	layer_managed_files(arena, MANAGED_FOLDER, &managed);
	if (!managed.count)
		VECTOR_PUSH(arena, managed, MANAGED_FOLDER "/policy.yaml");
	add_layers(arena, layers, checker->policy, "managed", managed);
	add_layers(arena, layers, checker->policy, "managed", checker->options.managed_files);
	add_layer(arena, layers, "user", layer_user_file(arena, roots), "found");
	add_layers(arena, layers, checker->policy, "user", checker->options.user_files);
	add_layer(arena, layers, "project", layer_project_file(arena, roots),
	          project_state(checker->policy));
	add_layers(arena, layers, checker->policy, "project", checker->options.project_files);
	add_layer(arena, layers, "answers", layer_answers_file(arena, roots), "found");
	return layers;
}

static json_t *examine_policy(struct arena *arena, const struct policy *policy,
                              const char *messages)
{
	return json_pack("{s:b, s:s?, s:s?, s:s}", "valid", policy != NULL, "hash",
	                 policy ? policy_hash(arena, policy) : NULL, "mode",
	                 policy ? policy_mode_names[policy->mode] : NULL, "messages",
	                 shown(arena, messages));
}

/* The first of a host's settings files that has our hook; otherwise the user's own. */
static const char *find_hook(struct arena *arena, const struct checker *checker,
                             const struct host *host, struct installation *installation,
                             struct hook_state *state)
{
	string_list files = host_managed_files(arena, host);
	const char *problem = NULL;

	VECTOR_PUSH(arena, files, NULL);
	for (size_t i = 0; i < files.count && !state->command; i++) {
		problem = install_plan(arena, host, &checker->roots, files.items[i],
		                       (string_list){0}, installation);
		if (!problem)
			problem = install_inspect(arena, installation, state);
	}
	return problem;
}

static json_t *examine_hook(struct arena *arena, const struct checker *checker,
                            const struct host *host)
{
	struct installation installation = {0};
	struct hook_state state = {0};
	const char *problem = find_hook(arena, checker, host, &installation, &state);
	const char *failure =
		state.command ? hook_try(arena, host, state.command, checker->cwd) : NULL;
	if (!problem)
		problem = failure ? failure : state.obstacle;
	return json_pack("{s:s, s:s, s:b, s:b, s:s?}", "host", host->name, "settings",
	                 shown(arena, installation.file), "installed", state.command != NULL,
	                 "answers", state.command && !failure, "problem", shown(arena, problem));
}

/* It writes a byte, because a full disk still takes an empty file. Others may share the folder. */
static int try_folder(struct arena *arena, const char *folder)
{
	char *path = arena_printf(arena, "%s/.doctor-XXXXXX", folder);
	int error = file_make_folders(folder, 0700);

	if (error)
		return error;
	const int descriptor = mkstemp(path);
	if (descriptor < 0)
		return errno;
	unlink(path);
	error = file_write_all(descriptor, "\n", 1);
	close(descriptor);
	return error;
}

static void add_storage_problem(struct arena *arena, json_t *problems, const char *what,
                                const char *path, int error)
{
	if (error)
		json_array_append_new(
			problems,
			json_string(shown(arena, arena_printf(arena, "%s %s can't be written: %s",
		                                              what, path, strerror(error)))));
}

static json_t *examine_storage(struct arena *arena, const struct checker *checker)
{
	const char *state = path_join(arena, checker->roots.state, "cmdcheck");
	json_t *problems = json_array();

	add_storage_problem(arena, problems, "the state folder", state, try_folder(arena, state));
	if (!checker->policy)
		return problems;
	const char *log = audit_path(arena, checker);
	const int error = audit_try_file(arena, checker);
	add_storage_problem(arena, problems, "the audit log", log,
	                    error == ENOENT ? try_folder(arena, path_parent(arena, log)) : error);
	if (checker->policy->audit.syslog)
		add_storage_problem(arena, problems, "the system's log", "(audit.syslog)",
		                    audit_try_syslog());
	return problems;
}

static json_t *examine_project(struct arena *arena, const struct checker *checker)
{
	const project_needs needs = project_needs_find(arena, checker);
	json_t *list = json_array();

	VECTOR_EACH(need, needs)
		json_array_append_new(list, json_pack("{s:s, s:s, s:s?}", "kind", need->kind,
		                                      "message", shown(arena, need->message), "fix",
		                                      shown(arena, need->fix)));
	return list;
}

static json_t *examine(struct arena *arena, const struct checker *checker, const char *messages)
{
	const struct policy *policy = checker->policy;
	json_t *sandbox = doctor_sandbox_examine(arena, checker), *hooks = json_array();
	json_t *storage = examine_storage(arena, checker);
	bool healthy = policy && !json_array_size(storage) &&
	               (settings_is_true(sandbox, "inUse") ||
	                (policy->sandbox_enabled != SWITCH_ON && !policy->commands.offline));

	for (const struct host *const *host = host_table; *host; host++) {
		json_t *hook = examine_hook(arena, checker, *host);
		healthy &= !settings_is_true(hook, "installed") || !settings_text(hook, "problem");
		json_array_append_new(hooks, hook);
	}
	return json_pack("{s:i, s:s, s:b, s:s?, s:o, s:o, s:o, s:o, s:s?, s:o, s:o}", "version", 1,
	                 "release", CMDCHECK_VERSION, "ok", healthy, "workspace",
	                 shown(arena, checker->roots.workspace), "layers",
	                 examine_layers(arena, checker), "policy",
	                 examine_policy(arena, policy, messages), "sandbox", sandbox, "hooks",
	                 hooks, "audit", policy ? shown(arena, audit_path(arena, checker)) : NULL,
	                 "storageProblems", storage, "needs",
	                 settings_is_true(sandbox, "inUse") ? examine_project(arena, checker)
	                                                    : json_array());
}

static void add_sandbox(struct buffer *out, const json_t *sandbox)
{
	const json_t *limit;

	doctor_sandbox_describe(out, sandbox);
	SETTINGS_EACH(limit, json_object_get(sandbox, "limits"))
		doctor_add_row(out, "  limit", json_string_value(limit));
}

static void add_report(struct buffer *out, const json_t *report)
{
	const json_t *policy = json_object_get(report, "policy"), *item;
	const char *workspace = settings_text(report, "workspace");
	bool has_hook = false;

	doctor_add_row(out, "cmdcheck", settings_text(report, "release"));
	doctor_add_row(out, "workspace", workspace ? workspace : "none: " NO_WORKSPACE_ADVICE);
	SETTINGS_EACH(item, json_object_get(report, "layers"))
		doctor_add_row(out, settings_text(item, "kind"),
		               arena_printf(out->arena, "%s: %s", settings_text(item, "path"),
		                            settings_text(item, "state")));
	doctor_add_row(out, "policy",
	               settings_is_true(policy, "valid")
	                       ? arena_printf(out->arena, "mode %s, hash %s",
	                                      settings_text(policy, "mode"),
	                                      settings_text(policy, "hash"))
	                       : "can't be read: every command is blocked");
	buffer_add_text(out, settings_text(policy, "messages"));
	/* polrun has no walls to try without a policy, and its complaint would only mislead. */
	if (settings_is_true(policy, "valid"))
		add_sandbox(out, json_object_get(report, "sandbox"));
	else
		doctor_add_row(out, "sandbox", "can't be checked until the policy is mended");
	SETTINGS_EACH(item, json_object_get(report, "hooks")) {
		const char *state = settings_is_true(item, "answers") ? "the hook answers"
		                                                      : "the hook is broken";
		doctor_add_row(out, settings_text(item, "host"),
		               settings_is_true(item, "installed") ? state : "no hook");
		doctor_add_row(out, "", settings_text(item, "problem"));
		has_hook |= settings_is_true(item, "installed");
	}
	doctor_add_row(out, "", has_hook ? NULL : "to connect an agent: cmdcheck install HOST");
	doctor_add_row(out, "audit log", settings_text(report, "audit"));
	SETTINGS_EACH(item, json_object_get(report, "storageProblems"))
		doctor_add_row(out, "problem", json_string_value(item));
	SETTINGS_EACH(item, json_object_get(report, "needs")) {
		const char *fix = settings_text(item, "fix");
		doctor_add_row(out, "note", settings_text(item, "message"));
		doctor_add_row(out, "",
		               fix ? arena_printf(out->arena, "to allow it: %s", fix) : NULL);
	}
}

int cli_doctor_main(struct arena *arena, int argc, char **argv)
{
	struct cli_options options =
		cli_parse(arena, argc, argv,
	                  &(struct cli_syntax){.help = help, .groups = CLI_CHECKER | CLI_JSON});
	struct buffer messages = {.arena = arena}, out = {.arena = arena};

	/* So that hooks learn what the probe finds. */
	options.checker.launches = true;
	const struct checker *checker = checker_open(arena, &options.checker, &messages);
	const json_t *report = json_hold(
		arena, examine(arena, checker ? checker : cli_locate_checker(arena, &options),
	                       buffer_text(&messages)));

	if (!report)
		arena_fail(arena);
	if (options.json)
		buffer_printf(&out, "%s\n", settings_dump(arena, report, JSON_COMPACT));
	else
		add_report(&out, report);
	cli_print(&out);
	return settings_is_true(report, "ok") ? EXIT_SUCCESS : EXIT_FAILURE;
}
