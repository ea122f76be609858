/* polc why: the rule that decides one access, asked of the same functions that enforce it. */
#include "compiler/cli/polc.h"
#include "policy/layers/suggest.h"
#include "policy/rules/address.h"
#include "policy/rules/domain.h"
#include "policy/rules/home.h"
#include "policy/rules/secret_files.h"

#include <limits.h>
#include <netdb.h>
#include <unistd.h>

enum { MAX_LINKS = 40, HTTPS_PORT = 443 };

struct explanation {
	const char *answer; /* allowed, denied, ask or depends */
	const char *subject;
	const char *rule;
	struct origin origin;
	string_list notes;
};

struct inquiry {
	struct job *job;
	const struct policy *policy;
	const char *operand;
	struct explanation found;
};

/* As the kernel would, but a name that isn't there yet is kept. NULL for a loop of links. */
static const char *resolve(struct arena *arena, const char *folder, const char *path, int *links)
{
	if (*path == '/')
		folder = "/";
	while (folder && *path) {
		const size_t length = strcspn(path, "/");
		const char *next = path_clean(arena, folder, arena_strndup(arena, path, length));
		char target[PATH_MAX];
		const ssize_t size = readlink(next, target, sizeof target);
		path += length + (path[length] == '/');
		if (size < 0)
			folder = next;
		else if (++*links > MAX_LINKS)
			folder = NULL;
		else
			folder = resolve(arena, folder, arena_strndup(arena, target, (size_t)size),
			                 links);
	}
	return folder;
}

static void by_setting(struct inquiry *inquiry, enum key_id key)
{
	const struct setting *setting = merged_value(inquiry->policy->merged, key);
	struct arena *arena = inquiry->job->arena;

	inquiry->found.rule =
		arena_printf(arena, "%s: %s", policy_keys[key].name, setting_text(arena, setting));
	inquiry->found.origin = setting->origin;
}

static void by_entry(struct inquiry *inquiry, const char *key, const char *written,
                     struct origin origin)
{
	inquiry->found.rule = arena_printf(inquiry->job->arena, "%s: %s", key, written);
	inquiry->found.origin = origin;
}

static const char *key_of_rule(const struct policy *policy, const struct path_rule *rule)
{
	for (enum key_id key = KEY_ALLOW_WRITE; key <= KEY_ALLOW_READ; key++)
		VECTOR_EACH(entry, policy->merged->settings[key])
			if ((*entry)->node->text == rule->written)
				return policy_keys[key].name;
	return "permissions";
}

static void explain_default(struct inquiry *inquiry, bool writes, bool granted)
{
	const struct path_roots *roots = &inquiry->job->roots;
	const char *path = inquiry->found.subject;
	const bool in_home = path_is_within(path, roots->home);

	if (writes && path_is_within(path, roots->workspace) && inquiry->policy->trust.read_only)
		inquiry->found.rule = "this folder is trusted read-only";
	else if (writes && path_is_within(path, roots->workspace))
		by_setting(inquiry, KEY_WORKSPACE);
	else if (writes && !in_home && path_is_within(path, roots->temp))
		by_setting(inquiry, KEY_SHARED_TEMP);
	else if (writes)
		inquiry->found.rule = "outside the workspace, and no rule makes it writable";
	else if (path_is_within(path, roots->workspace))
		inquiry->found.rule = "inside the workspace";
	else if (in_home || !granted)
		by_setting(inquiry, KEY_HOME);
	else
		inquiry->found.rule = "nothing hides it";
}

static void explain_access(struct inquiry *inquiry, struct access access, bool writes)
{
	static const char *const lists[] = {[ACCESS_GRANTED] = "toolchain",
	                                    [ACCESS_PROTECTED] = "protected path",
	                                    [ACCESS_SECRET] = "secret"};
	const bool granted = access.outcome == ACCESS_GRANTED;

	inquiry->found.answer = granted ? "allowed" : "denied";
	if (access.rule)
		by_entry(inquiry, key_of_rule(inquiry->policy, access.rule), access.rule->written,
		         access.rule->origin);
	else if (access.builtin)
		by_entry(inquiry, lists[access.outcome],
		         rule_path_text(inquiry->job->arena, *access.builtin), (struct origin){0});
	else
		explain_default(inquiry, writes, granted);
}

static void add_note(struct inquiry *inquiry, const char *note)
{
	VECTOR_PUSH(inquiry->job->arena, inquiry->found.notes, note);
}

static void explain_granted(struct inquiry *inquiry, bool writes)
{
	const struct policy *policy = inquiry->policy;
	const struct path_roots *roots = &inquiry->job->roots;
	const char *path = inquiry->found.subject;

	VECTOR_EACH(rule, policy->permissions.ask)
		if (rule->tool == (writes ? TOOL_EDIT : TOOL_READ) &&
		    path_pattern_depth(rule->path, roots, path, CASE_FOLDED) >= 0) {
			inquiry->found.answer = "ask";
			by_entry(inquiry, policy_keys[KEY_ASK].name, rule->written, rule->origin);
			return;
		}
	struct secret_files files = {.arena = inquiry->job->arena, .roots = roots};
	if (!writes &&
	    secret_file_access(&files, access_to_read_in_proof, &policy->sandbox.filesystem, path)
	                    .outcome != ACCESS_GRANTED)
		add_note(inquiry, "in the sandbox only: a command that reads it is not proven");
}

/* What the walls open or close on top of the lists. Returns whether that decides. */
static bool explain_walls(struct inquiry *inquiry, struct access access, bool writes)
{
	static const char *const for_commits[] = {".git/index", ".git/objects", ".git/refs"};
	const struct filesystem_rules *rules = &inquiry->policy->sandbox.filesystem;
	const struct path_roots *roots = &inquiry->job->roots;
	const char *path = inquiry->found.subject;
	const bool in_home = path_is_within(path, roots->home);

	if (access.outcome == ACCESS_PROTECTED && rules->git_commits &&
	    !rules->workspace_read_only && path_is_within(path, roots->workspace))
		for (size_t i = 0; i < COUNT_OF(for_commits); i++)
			if (path_is_within(path, path_join(inquiry->job->arena, roots->workspace,
			                                   for_commits[i]))) {
				inquiry->found.answer = "allowed";
				by_setting(inquiry, KEY_GIT);
				return true;
			}
	if (!writes && access.outcome == ACCESS_GRANTED && !access.rule && !rules->shared_temp &&
	    !rules->disabled && !in_home && path_is_within(path, roots->temp) &&
	    !path_is_within(path, roots->workspace)) {
		inquiry->found.answer = "denied";
		by_setting(inquiry, KEY_SHARED_TEMP);
		return true;
	}
	if (writes && access.outcome == ACCESS_OUTSIDE && in_home && rules->caches == CACHES_SHARED)
		add_note(inquiry, "under caches: shared, the sandbox opens the package caches");
	return false;
}

static bool is_always_open(const char *path)
{
	static const char *const devices[] = {"/dev/null",   "/dev/zero",    "/dev/full",
	                                      "/dev/random", "/dev/urandom", "/dev/stdin",
	                                      "/dev/stdout", "/dev/stderr"};

	return TEXT_IN(path, devices);
}

/* A query may start as a policy's paths do. */
static const char *without_anchor(struct job *job, const char *given)
{
	for (enum path_anchor anchor = ANCHOR_HOME; anchor < ANCHOR_ANYWHERE; anchor++) {
		const struct path_pattern start = {anchor, ""};
		const char *name = rule_path_text(job->arena, start);
		const char *folder = path_pattern_base(job->arena, start, &job->roots);
		if (folder && text_starts_with(given, name) && strchr("/", given[strlen(name)]))
			return arena_printf(job->arena, "%s%s", folder, given + strlen(name));
	}
	return given;
}

static int why_path(struct inquiry *inquiry, bool writes)
{
	struct job *job = inquiry->job;
	struct filesystem_rules guarded = inquiry->policy->sandbox.filesystem;
	const struct filesystem_rules *rules = &guarded;
	const char *given = without_anchor(job, inquiry->operand);
	int links = 0;

	if (is_always_open(given)) {
		inquiry->found =
			(struct explanation){"allowed", given, .rule = "a harmless device"};
		return 0;
	}
	const char *path = inquiry->found.subject = resolve(job->arena, job->cwd, given, &links);
	if (!path)
		return job_fail(job, EXIT_BAD_POLICY, "%s: too many levels of links", given);
	if (links)
		add_note(inquiry, arena_printf(job->arena, "%s leads there through a link", given));

	struct secret_files files = {.arena = job->arena, .roots = &job->roots};
	guarded.home_guard = &(struct home_guard){.arena = job->arena};
	const struct access access =
		secret_file_access(&files, writes ? access_to_write : access_to_read, rules, path);
	explain_access(inquiry, access, writes);
	if (!writes && access.outcome == ACCESS_OUTSIDE)
		add_note(inquiry, "sandbox.filesystem.allowRead opens it");
	if (!writes && home_copy_at(home_view_for(rules, &job->roots, path), path))
		add_note(inquiry, "the sandbox shows a copy without the credentials");
	if (explain_walls(inquiry, access, writes))
		return 0;
	if (access.outcome == ACCESS_GRANTED)
		explain_granted(inquiry, writes);
	else if (rules->disabled)
		add_note(inquiry, "sandbox.filesystem.disabled is true: only proofs hold to this");
	else if (access.builtin && text_equal(access.builtin->text, ".git") && rules->git_commits)
		add_note(inquiry,
		         "under git: commits, the sandbox opens the index, objects and refs");
	return 0;
}

static int why_write(struct inquiry *inquiry)
{
	return why_path(inquiry, true);
}

static int why_read(struct inquiry *inquiry)
{
	return why_path(inquiry, false);
}

/* A forwarded port doesn't pass the proxy, so no name rule sees it. */
static bool explain_host_port(struct inquiry *inquiry, const struct endpoint *endpoint)
{
	VECTOR_EACH(port, inquiry->policy->merged->settings[KEY_HOST_PORTS]) {
		if ((*port)->number != endpoint->port || !address_is_loopback(endpoint->host))
			continue;
		inquiry->found.answer = "allowed";
		by_entry(inquiry, policy_keys[KEY_HOST_PORTS].name, (*port)->node->text,
		         (*port)->origin);
		return true;
	}
	return false;
}

static bool read_endpoint(const char *given, struct endpoint *endpoint)
{
	if (endpoint_from_url(given, endpoint) ||
	    endpoint_from_authority(given, strlen(given), HTTPS_PORT, endpoint))
		return true;
	if (strchr(given, '@'))
		return endpoint_from_scp(given, endpoint);
	endpoint->port = HTTPS_PORT;
	return domain_normalize(given, strlen(given), endpoint->host);
}

/* As the proxy does it: one refused address among those of a name is enough. */
static const char *refusal_by_lookup(struct inquiry *inquiry, const struct endpoint *endpoint)
{
	const struct network_rules *rules = &inquiry->policy->sandbox.network;
	const char *refusal = NULL;
	struct addrinfo *found;

	if (getaddrinfo(endpoint->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM},
	                &found)) {
		if (!domain_private_listing(rules, endpoint))
			add_note(
				inquiry,
				"the name has no address here; a private one would need an exact entry");
		return NULL;
	}
	for (const struct addrinfo *each = found; each && !refusal; each = each->ai_next)
		refusal = domain_address_refusal(rules, endpoint, address_refusal(each->ai_addr));
	freeaddrinfo(found);
	return refusal;
}

/* Returns whether the proxy refuses the address, whatever the verdict on the name allows. */
static bool explain_address(struct inquiry *inquiry, const struct endpoint *endpoint,
                            enum domain_outcome outcome)
{
	const struct network_rules *rules = &inquiry->policy->sandbox.network;
	struct arena *arena = inquiry->job->arena;

	if (!network_is_confined(rules, rules->mode) || outcome == DOMAIN_DENIED)
		return false;
	const char *kind =
		domain_address_refusal(rules, endpoint, address_refusal_of_host(endpoint->host));
	const char *verb = kind ? "is" : "leads to";
	if (!kind && (outcome == DOMAIN_ALLOWED || outcome == DOMAIN_ASK))
		kind = refusal_by_lookup(inquiry, endpoint);
	if (!kind)
		return false;
	const bool is_private = address_refusal_is_private(kind);
	inquiry->found.answer = "denied";
	inquiry->found.rule =
		arena_printf(arena, "it %s %s, which %s", verb, kind,
	                     is_private                            ? "only an exact entry opens"
	                     : address_is_loopback(endpoint->host) ? "only hostPorts can open"
	                                                           : "no list can open");
	if (is_private)
		add_note(inquiry,
		         arena_printf(
				 arena, "add \"%s\" to sandbox.network.allowedDomains, in %s",
				 inquiry->found.subject,
				 rules->managed_domains_only ||
						 policy_is_locked(inquiry->policy,
		                                                  "sandbox.network.allowedDomains")
					 ? "a managed policy"
					 : "your own policy or a managed one"));
	return true;
}

static int why_connect(struct inquiry *inquiry)
{
	const struct network_rules *rules = &inquiry->policy->sandbox.network;
	const char *given = inquiry->operand;
	struct endpoint endpoint;

	if (!read_endpoint(given, &endpoint))
		return job_fail(inquiry->job, EXIT_USAGE, "'%s' is not HOST, HOST:PORT or a URL",
		                given);
	const struct domain_verdict verdict = domain_judge(rules, rules->mode, &endpoint);

	inquiry->found.subject = endpoint_text(inquiry->job->arena, &endpoint);
	if (explain_host_port(inquiry, &endpoint) ||
	    explain_address(inquiry, &endpoint, verdict.outcome))
		return 0;
	inquiry->found.answer = verdict.outcome == DOMAIN_ALLOWED ? "allowed"
	                        : verdict.outcome == DOMAIN_ASK   ? "ask"
	                                                          : "denied";
	const enum key_id key = key_find(verdict.setting);
	if (verdict.rule)
		by_entry(inquiry, verdict.setting, verdict.rule->pattern, verdict.rule->origin);
	else if (inquiry->policy->commands.offline)
		by_setting(inquiry, KEY_OFFLINE);
	else
		by_setting(inquiry, key != KEY_COUNT && key_shape(key) == SHAPE_SINGLE
		                            ? key
		                            : KEY_NETWORK_MODE);
	if (verdict.outcome == DOMAIN_ASK || verdict.outcome == DOMAIN_UNLISTED)
		add_note(inquiry, "no list names it");
	if (verdict.outcome != DOMAIN_ALLOWED && !verdict.rule && !rules->registries.count &&
	    rules->mode == NETWORK_REGISTRIES)
		add_note(inquiry,
		         "with no registries listed, the package managers' own are reached");
	return 0;
}

static int why_syscall(struct inquiry *inquiry)
{
	static const char *const answers[] = {[SYSCALL_ALLOWED] = "allowed",
	                                      [SYSCALL_REFUSED] = "denied",
	                                      [SYSCALL_DEPENDS] = "depends"};
	struct job *job = inquiry->job;
	struct buffer rules = {.arena = job->arena};
	const enum syscall_answer answer =
		backend_why_syscall(job->arena, inquiry->policy, job->build.architecture,
	                            inquiry->operand, &rules, &job->messages);

	if (answer == SYSCALL_ERROR)
		return EXIT_BAD_POLICY;
	inquiry->found.answer = answers[answer];
	inquiry->found.subject = inquiry->operand;
	for (const char *line = buffer_text(&rules); *(line += strspn(line, " \n"));) {
		const size_t length = strcspn(line, "\n");
		add_note(inquiry, arena_strndup(job->arena, line, length));
		line += length;
	}
	return 0;
}

static void print_explanation(struct job *job, const char *verb, const struct explanation *found)
{
	struct arena *arena = job->arena;
	const char *source = origin_text(arena, found->origin);

	if (job->json) {
		json_t *notes = json_array();
		VECTOR_EACH(note, found->notes)
			json_array_append_new(notes, job_json_text(arena, *note));
		job_print_json(
			job, json_pack("{si ss so ss so? so? so}", "version", 1, "query", verb,
		                       "subject", job_json_text(arena, found->subject), "answer",
		                       found->answer, "rule",
		                       found->rule ? job_json_text(arena, found->rule) : NULL,
		                       "source", found->rule ? job_json_text(arena, source) : NULL,
		                       "details", notes));
		return;
	}
	buffer_printf(&job->out, "%s: %s %s\n", found->answer, verb,
	              text_visible(arena, found->subject));
	if (found->rule)
		buffer_printf(&job->out, "  %s (%s)\n", text_visible(arena, found->rule),
		              text_visible(arena, source));
	VECTOR_EACH(note, found->notes)
		buffer_printf(&job->out, "  %s\n", text_visible(arena, *note));
}

int polc_why(struct job *job)
{
	static const struct {
		const char *verb;
		int (*explain)(struct inquiry *inquiry);
	} queries[] = {{"write", why_write},
	               {"read", why_read},
	               {"connect", why_connect},
	               {"syscall", why_syscall}};
	struct suggestion guess = {.written = job->operands.items[0]};

	for (size_t i = 0; i < COUNT_OF(queries); i++) {
		suggest_closest(&guess, queries[i].verb);
		if (!text_equal(guess.written, queries[i].verb))
			continue;
		struct inquiry inquiry = {
			job, job_load(job, &job->layers), job->operands.items[1], {0}};
		const int status = inquiry.policy ? queries[i].explain(&inquiry) : EXIT_BAD_POLICY;
		if (!status)
			print_explanation(job, queries[i].verb, &inquiry.found);
		return status;
	}
	return job_fail(job, EXIT_USAGE, "a query is write, read, connect or syscall, not '%s'%s",
	                guess.written, suggest_hint(job->arena, &guess));
}
