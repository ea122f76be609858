/*
 * The use is written as a command and given to the prover, so that links, secrets and the files
 * that git obeys count exactly as they do for commands.
 */
#include "cmdcheck/hosts/file_use.h"

#include "analyzer/decision/child.h"
#include "policy/rules/home.h"

#include <sys/stat.h>

#define TRY_SHELL ". If it is needed, use a shell command, and the user will be asked"
#define TRY_SHELL_SEARCH ". Search with a shell command such as rg, which passes over closed files"

/* Where a host keeps the model's notes, long outputs and skills. Its own permissions cover those.
 */
static const struct own_folder {
	const struct host *host;
	const char *path; /* below the host's folder, or with ~/ below HOME */
	bool writable;
} own_folders[] = {
	{&host_claude, "plans", true},
	{&host_claude, "projects", true},
	{&host_claude, "plugins", false},
	{&host_gemini, "tmp", true},
	{&host_gemini, "extensions", false},
	{&host_copilot, "session-state", true},
	{&host_copilot, "installed-plugins", false},
	{&host_opencode, "~/.local/share/opencode/plans", true},
	{&host_opencode, "~/.local/share/opencode/tool-output", false},
	{NULL, "skills", false},
	{NULL, "~/.agents/skills", false},
};

static bool is_hosts_own(struct arena *arena, const struct path_roots *roots,
                         const struct file_use *use, const char *path)
{
	const char *folder = host_folder(arena, use->host, roots->home);

	for (const struct own_folder *own = own_folders; own < own_folders + COUNT_OF(own_folders);
	     own++) {
		if ((own->host && own->host != use->host) ||
		    (use->action == FILE_WRITE && !own->writable))
			continue;
		const char *place = *own->path == '~' ? path_join(arena, roots->home, own->path + 2)
		                                      : path_join(arena, folder, own->path);
		if (path_is_within(path, roots_resolve(arena, place)))
			return true;
	}
	return false;
}

bool file_use_changes_mode(struct arena *arena, const struct path_roots *roots,
                           const struct file_use *use)
{
	const char *record = use->host->mode_record;

	if (!record || use->action != FILE_WRITE)
		return false;
	const char *path = roots_resolve(arena, use->path);
	const char *folder = path_join(arena, host_folder(arena, use->host, roots->home),
	                               arena_strndup(arena, record, strcspn(record, "/")));
	return path_is_within(path, roots_resolve(arena, folder)) &&
	       path_name_matches(path_last_name(record), path_last_name(path), CASE_FOLDED);
}

static const char *command_for(struct arena *arena, const struct file_use *use, bool is_folder)
{
	const char *path = text_shell_quoted(arena, use->path);

	if (is_folder && use->action == FILE_READ)
		return arena_printf(arena, "test -d %s", path);
	if (!is_folder || use->action == FILE_WRITE)
		return arena_printf(arena, ": %c %s", use->action == FILE_WRITE ? '>' : '<', path);
	/* A host may cut such a glob into several, and a glob brings ignored files back. */
	const bool is_list = use->glob && (strchr(use->glob, ' ') ||
	                                   (strchr(use->glob, ',') && !strchr(use->glob, '{')));
	const char *glob = use->glob && *use->glob && !is_list ? use->glob : NULL;

	return arena_printf(arena, "rg --no-config --hidden %s %s%s -e x %s",
	                    is_list || use->ignores_nothing ? "--no-ignore" : "", glob ? "-g " : "",
	                    glob ? text_shell_quoted(arena, glob) : "", path);
}

/* The policy's limits on what a proof may look like are about commands. */
static struct policy *policy_for_files(struct arena *arena, const struct policy *policy)
{
	struct policy *copy = ARENA_NEW(arena, struct policy);
	struct home_guard *guard = ARENA_NEW(arena, struct home_guard);

	*copy = *policy;
	copy->proofs.simple_syntax = copy->proofs.relative_paths = copy->proofs.only_is_set = false;
	guard->arena = arena;
	copy->sandbox.filesystem.home_guard = guard;
	return copy;
}

static const struct permission_rule *rule_against(const struct checker *checker,
                                                  const permission_rules *rules,
                                                  const struct file_use *use, const char *path)
{
	VECTOR_EACH(rule, *rules) {
		if (rule->tool == TOOL_BASH ||
		    (rule->tool == TOOL_EDIT && use->action != FILE_WRITE))
			continue;
		if (path_pattern_depth(rule->path, &checker->roots, path, CASE_FOLDED) >= 0)
			return rule;
	}
	return NULL;
}

static const char *refusal_by_rule(struct arena *arena, const struct checker *checker,
                                   const struct file_use *use, const char *path,
                                   const struct permission_rule **found)
{
	const struct policy *policy = checker->policy;
	const struct permission_rule *deny =
		rule_against(checker, &policy->permissions.deny, use, path);
	const struct permission_rule *rule =
		deny ? deny : rule_against(checker, &policy->permissions.ask, use, path);

	if (!rule)
		return NULL;
	*found = rule;
	return arena_printf(arena, "the %s rule %s matches %s%s%s [%s]%s", deny ? "deny" : "ask",
	                    rule->written, path, rule->message ? ": " : "",
	                    rule->message ? rule->message : "", origin_text(arena, rule->origin),
	                    deny ? "" : TRY_SHELL);
}

/* A search can't be kept from a file that a rule covers, so there the rule is a wall like any. */
static void add_read_rules(struct arena *arena, const permission_rules *rules, path_rules *walls)
{
	walls->capacity = walls->count; /* so that a push copies the policy's list */
	VECTOR_EACH(rule, *rules)
		if (rule->tool == TOOL_READ)
			VECTOR_PUSH(arena, *walls,
			            (struct path_rule){.pattern = rule->path,
			                               .written = rule->written,
			                               .origin = rule->origin,
			                               .final = true});
}

/* Proofs know fewer places than a command in the sandbox can use. */
static bool is_open_anyway(struct arena *arena, const struct proof_request *request,
                           const struct file_use *use, const struct effect *effect)
{
	const struct path_roots *roots = request->roots;

	if (!effect->path || effect->access.outcome == ACCESS_SECRET ||
	    effect->access.outcome == ACCESS_DENIED)
		return false;
	if (is_hosts_own(arena, roots, use, effect->path))
		return true;
	/* A host would see its own process there, with its keys, and its own devices. */
	if (effect->access.outcome != ACCESS_OUTSIDE || effect->recursive ||
	    path_is_within(effect->path, "/proc") || path_is_within(effect->path, "/dev"))
		return false;
	if (use->action == FILE_WRITE)
		return path_is_within(effect->path, roots->temp) &&
		       !path_is_within(effect->path, roots->home) &&
		       !path_is_within(effect->path, roots->workspace);
	return access_to_read(&request->policy->sandbox.filesystem, roots, effect->path).outcome ==
	       ACCESS_GRANTED;
}

static const char *refusal_by_walls(struct arena *arena, const struct proof_request *request,
                                    const struct file_use *use, const struct proof *proof)
{
	bool excused = false;

	VECTOR_EACH(effect, proof->effects) {
		if (effect->access.outcome == ACCESS_GRANTED)
			continue;
		excused = is_open_anyway(arena, request, use, effect);
		if (!excused)
			break;
	}
	VECTOR_EACH(reason, proof->reasons)
		if (!excused ||
		    (reason->code != REASON_OUTSIDE && reason->code != REASON_PROTECTED))
			return reason->message;
	return proof->effects.count ? NULL
	                            : arena_printf(arena, "%s is not an ordinary file", use->path);
}

const char *file_use_refusal(struct arena *arena, const struct checker *checker,
                             const struct file_use *use, const struct permission_rule **rule)
{
	struct stat status;
	const bool is_folder = stat(use->path, &status) == 0 && S_ISDIR(status.st_mode);
	const bool searches = is_folder && use->action == FILE_SEARCH;
	const char *command = command_for(arena, use, is_folder);
	struct policy *policy = policy_for_files(arena, checker->policy);
	const struct proof_request request = {.command = command,
	                                      .length = strlen(command),
	                                      .cwd = checker->cwd,
	                                      .roots = &checker->roots,
	                                      .policy = policy,
	                                      .catalogue = checker->catalogue,
	                                      .environment = child_own_environment()};

	if (searches)
		add_read_rules(arena, &policy->permissions.ask,
		               &policy->sandbox.filesystem.deny_read);
	const struct proof *proof = prover_prove(arena, &request);
	const char *refusal =
		refusal_by_rule(arena, checker, use, path_clean(arena, "/", use->path), rule);
	VECTOR_EACH(effect, proof->effects)
		if (!refusal && effect->path)
			refusal = refusal_by_rule(arena, checker, use, effect->path, rule);
	if (refusal)
		return refusal;
	refusal = refusal_by_walls(arena, &request, use, proof);
	if (!refusal || (policy->held_read_only && !searches))
		return refusal;
	return arena_printf(arena, "%s%s", refusal, searches ? TRY_SHELL_SEARCH : TRY_SHELL);
}
