/* Whether a command fits the policy's sandbox, and the profiles that follow from what it needs. */
#include "analyzer/catalogue/traits.h"
#include "analyzer/decision/evaluation.h"
#include "analyzer/decision/git/protected.h"
#include "analyzer/decision/grants.h"
#include "analyzer/decision/home.h"
#include "analyzer/decision/login/login.h"
#include "analyzer/decision/named_secrets.h"
#include "analyzer/decision/path_grants.h"
#include "analyzer/decision/saved/store.h"
#include "analyzer/decision/secrets.h"
#include "policy/rules/address.h"
#include "policy/rules/caches.h"
#include "policy/rules/chat_places.h"
#include "policy/rules/domain.h"

enum { MOST_REASONS = 16 };

static void need(struct evaluation *eval, bool *what, struct decision_reason reason)
{
	*what = true;
	if (eval->needs->reasons.count < MOST_REASONS || eval->question->is_script)
		VECTOR_PUSH(eval->arena, eval->needs->reasons, reason);
}

bool needs_sandbox_is_required(const struct policy *policy)
{
	return policy->commands.offline || policy->trust.read_only || policy->held_read_only;
}

bool needs_git_commits_grantable(const struct policy *policy)
{
	static const char key[] = "sandbox.filesystem.git";
	const struct filesystem_rules *rules = &policy->sandbox.filesystem;

	return !rules->workspace_read_only &&
	       (rules->git_commits ||
	        !(policy_origin(policy, key).managed || policy_is_locked(policy, key)));
}

static bool is_in_git_folder(const struct effect *effect)
{
	return effect->access.outcome == ACCESS_PROTECTED && effect->access.builtin &&
	       text_equal(effect->access.builtin->text, ".git");
}

/* No other code may run beside it: that code would get the opened .git as well. */
static bool only_git_is_unproven(const struct evaluation *eval)
{
	const unsigned harmless = REASON_BIT(GIT_COMMITS) | REASON_BIT(AFTER_CODE) |
	                          REASON_BIT(PROTECTED) | REASON_BIT(NETWORK) | MASKED_REASONS;

	VECTOR_EACH(reason, eval->proof->reasons)
		if (!(1U << reason->code & harmless))
			return false;
	return eval->proof->complete;
}

static void weigh_git_write(struct evaluation *eval, struct span span)
{
	const struct policy *policy = eval->policy;
	struct needs *needs = eval->needs;

	if (needs->git_commits)
		return;
	needs->git_commits = true;
	if (!needs_git_commits_grantable(policy))
		need(eval, &needs->outside,
		     reason_with_setting(
			     eval,
			     reason_new(eval, "needs-git", span,
		                        "it writes to .git, which the sandbox keeps read-only"),
			     "sandbox.filesystem.git", "read-only"));
	else if (!policy->sandbox.filesystem.git_commits && !only_git_is_unproven(eval))
		need(eval, &needs->git_commits,
		     reason_with_setting(
			     eval,
			     reason_new(eval, "needs-git", span,
		                        "it writes to .git, and other code on the line could too"),
			     "sandbox.filesystem.git", "read-only"));
}

static struct decision_reason refusal(struct evaluation *eval, const struct effect *effect,
                                      struct access access)
{
	static const char *const why[] = {
		[ACCESS_OUTSIDE] = "outside the places that the sandbox opens",
		[ACCESS_PROTECTED] = "protected",
		[ACCESS_SECRET] = "a secret",
		[ACCESS_DENIED] = "closed by the policy",
	};
	const bool read_only = access.outcome == ACCESS_OUTSIDE &&
	                       path_is_within(effect->path, eval->checker->roots.workspace);
	if (access.outcome == ACCESS_OUTSIDE && !effect_changes(effect) &&
	    eval->policy->sandbox.filesystem.home == HOME_GUARDED)
		return reason_with_setting(
			eval,
			reason_new(eval, "needs-path", effect->span,
		                   "it reads %s, and the sandbox closes HOME's dot-files",
		                   evaluation_shown_path(eval, effect->path)),
			"sandbox.filesystem.home", "guarded");
	struct decision_reason reason =
		reason_new(eval, "needs-path", effect->span, "it %s %s, which is %s",
	                   effect_changes(effect) ? "changes" : "reads",
	                   evaluation_shown_path(eval, effect->path),
	                   read_only ? "in a read-only workspace" : why[access.outcome]);

	if (read_only)
		return reason_with_setting(eval, reason, "sandbox.filesystem.workspace",
		                           "read-only");
	if (access.rule) {
		reason.rule = access.rule->written;
		reason.origin = access.rule->origin;
	}
	return reason;
}

static void need_path(struct evaluation *eval, const struct effect *effect, struct access access)
{
	struct needs *needs = eval->needs;

	needs->secret |= access.outcome == ACCESS_SECRET;
	if (!git_grants_for_itself(eval, effect))
		needs->outside |= !path_grants_add(eval, effect);
	need(eval, &needs->path, refusal(eval, effect, access));
}

/* Those that the person has given to every unproven command, as far as the policy permits them. */
static grant_list lasting_grants(const struct evaluation *eval)
{
	const grant_list saved = saved_grants(eval->arena, eval->checker->saved);
	grant_list permitted = {0};

	VECTOR_EACH(grant, saved)
		if (grants_are_permitted(eval->checker, *grant))
			grant_add(eval->arena, &permitted, *grant);
	return permitted;
}

static void weigh_change(struct evaluation *eval, const struct effect *effect)
{
	const struct path_roots *roots = &eval->checker->roots;
	const struct access access = effect->access;
	struct filesystem_rules rules = eval->policy->sandbox.filesystem;

	rules.grants = eval->needs->lasting;
	if (access.outcome == ACCESS_GRANTED ||
	    (access.outcome == ACCESS_OUTSIDE && rules.grants.count &&
	     access_to_write(&rules, roots, effect->path).outcome == ACCESS_GRANTED))
		return;
	if (invocation_is_named(effect->by, "git") &&
	    evaluation_reason_bits(eval, effect->by) & REASON_BIT(GIT_COMMITS) &&
	    !text_ends_with(effect->path, "/config") &&
	    (is_in_git_folder(effect) || git_is_common_folder(eval, effect))) {
		weigh_git_write(eval, effect->span);
		return;
	}
	if (access.outcome == ACCESS_OUTSIDE &&
	    cache_takes_change(eval->arena, &rules, roots, &eval->needs->cache_folders,
	                       effect->path, effect->kind == EFFECT_DELETE))
		return;
	/* Without sharedTemp the command still has a /tmp: its own. */
	if (access.outcome == ACCESS_OUTSIDE && path_is_within(effect->path, roots->temp) &&
	    !path_is_within(effect->path, roots->workspace) &&
	    !path_is_within(effect->path, roots->home))
		return;
	need_path(eval, effect, access);
}

static void weigh_read(struct evaluation *eval, const struct effect *effect)
{
	if (effect->access.outcome == ACCESS_GRANTED)
		return;
	if (evaluation_misses_closed_names(eval, effect)) {
		const struct grant whole = {GRANT_READ, effect->path};
		eval->needs->outside |= !grants_are_permitted(eval->checker, whole);
		grant_add(eval->arena, &eval->needs->grants, whole);
		need_path(eval, effect, (struct access){.outcome = ACCESS_OUTSIDE});
		return;
	}
	const struct filesystem_rules *rules = &eval->policy->sandbox.filesystem;
	const struct access access =
		effect->access.outcome == ACCESS_SECRET
			? access_to_read(rules, &eval->checker->roots, effect->path)
			: secret_file_access(&secrets_used(eval)->files, access_to_read, rules,
	                                     effect->path);
	if (access.outcome == ACCESS_GRANTED ||
	    (evaluation_reason_bits(eval, effect->by) & REASON_BIT(UNNAMED_SECRET) &&
	     effect->recursive))
		return;
	need_path(eval, effect, access);
}

static void weigh_mount(struct evaluation *eval, const struct effect *effect)
{
	const struct path_roots *roots = &eval->checker->roots;

	if (effect->path && path_is_within(effect->path, roots->workspace) &&
	    access_to_write(&eval->policy->sandbox.filesystem, roots, effect->path).outcome ==
	            ACCESS_GRANTED)
		return;
	need(eval, &eval->needs->mount,
	     reason_new(eval, "needs-mount", effect->span,
	                "it gives a container %s, which is not one of the project's own files",
	                evaluation_shown_path(eval, effect->path)));
}

static bool endpoint_of(const char *address, struct endpoint *endpoint)
{
	const char *user = strchr(address, '@');

	if (strstr(address, "://"))
		return endpoint_from_url(address, endpoint);
	const char *host = user && user < address + strcspn(address, "/") ? user + 1 : address;
	return endpoint_from_authority(host, strcspn(host, "/"), 0, endpoint) ||
	       endpoint_from_scp(address, endpoint);
}

static bool is_host_port(const struct evaluation *eval, const struct endpoint *endpoint)
{
	static const char *const loopback[] = {"localhost", "127.0.0.1", "::1"};
	bool open = grant_is_covered(
		&eval->needs->lasting,
		(struct grant){GRANT_PORT, arena_printf(eval->arena, "%u", endpoint->port)});

	VECTOR_EACH(port, eval->policy->sandbox.network.host_ports)
		open |= *port == endpoint->port;
	return open && TEXT_IN(endpoint->host, loopback);
}

/* A chat has a loopback of its own. If only the host listens there, the retry asks for the port. */
static bool is_chat_port(const struct evaluation *eval, const struct endpoint *endpoint)
{
	return eval->checker->roots.chat_temp && chat_has_own_loopback() &&
	       (address_is_loopback(endpoint->host) || text_equal(endpoint->host, "0.0.0.0")) &&
	       checker_walls(eval->checker) == WALLS_FULL;
}

enum network_mode needs_network_ceiling(const struct policy *policy)
{
	return policy->commands.offline ? NETWORK_OFF : policy->sandbox.network.ceiling;
}

static struct decision_reason network_reason(struct evaluation *eval, const struct effect *effect,
                                             struct domain_verdict verdict)
{
	const struct policy *policy = eval->policy;
	const char *address = effect->path ? url_without_login(eval->arena, effect->path) : NULL;
	const bool hopeless =
		needs_network_ceiling(policy) == NETWORK_OFF || verdict.outcome == DOMAIN_DENIED;
	struct decision_reason reason =
		reason_new(eval, "needs-network", effect->span, "it needs the network%s%s%s",
	                   address ? ", to reach " : "", address ? address : "",
	                   hopeless ? "; the policy rules that out, even after a yes" : "");

	if (policy->commands.offline)
		return reason_with_setting(eval, reason, "commands.offline", "true");
	if (!verdict.rule)
		return reason_with_setting(eval, reason, "sandbox.network.mode",
		                           profile_network_names[policy->sandbox.network.mode]);
	reason.rule = arena_printf(eval->arena, "%s: %s", verdict.setting, verdict.rule->pattern);
	reason.origin = verdict.rule->origin;
	return reason;
}

/* Why the proxy will refuse it even after a yes; NULL unless the address itself shows that. */
static const char *closed_address(struct evaluation *eval, const struct endpoint *endpoint)
{
	const char *kind = domain_address_refusal(&eval->policy->sandbox.network, endpoint,
	                                          address_refusal_of_host(endpoint->host));
	const char *text = endpoint_text(eval->arena, endpoint);

	if (!address_refusal_is_private(kind))
		return kind ? arena_printf(eval->arena, "it needs %s, %s, which no yes opens", text,
		                           kind)
		            : NULL;
	return arena_printf(
		eval->arena,
		"it needs %s, which no yes opens: add \"%s\" to sandbox.network.allowedDomains, in your own policy or a managed one",
		kind, text);
}

/*
 * An address that isn't known is left to the proxy, if there is any network at all. `route` is the
 * host that the program is known to ask the proxy for, or NULL.
 */
static void weigh_connection(struct evaluation *eval, const struct effect *effect,
                             const char *route)
{
	const struct network_rules *rules = &eval->policy->sandbox.network;
	struct domain_verdict verdict = {.outcome = rules->mode ? DOMAIN_ALLOWED : DOMAIN_OFF};
	struct needs *needs = eval->needs;
	struct endpoint endpoint;
	const char *closed = NULL;
	/* The least that serves it: only some programs use a proxy, which reaches no
	 * loopback. */
	enum network_mode mode = effect->by && install_fetches_packages(eval, effect->by)
	                                 ? NETWORK_REGISTRIES
	                                 : NETWORK_OPEN;

	if (route ? grants_host_endpoint(route, &endpoint)
	          : effect->path && endpoint_of(effect->path, &endpoint)) {
		const struct grant host = {
			GRANT_HOST, route ? route : arena_strdup(eval->arena, endpoint.host)};
		verdict = domain_judge(rules, rules->mode, &endpoint);
		if (is_host_port(eval, &endpoint) ||
		    (verdict.outcome != DOMAIN_DENIED && is_chat_port(eval, &endpoint)) ||
		    grant_is_covered(&needs->lasting, host) ||
		    (verdict.outcome == DOMAIN_ASK &&
		     saved_allows_website(eval->checker->saved, &endpoint)))
			return;
		if (domain_judge(rules, NETWORK_ALLOWLIST, &endpoint).outcome == DOMAIN_ASK)
			grant_add(eval->arena, &needs->grants, host);
		const bool by_proxy = (route || text_starts_with(effect->path, "http://") ||
		                       text_starts_with(effect->path, "https://")) &&
		                      !address_is_loopback(endpoint.host);
		closed = by_proxy ? closed_address(eval, &endpoint) : NULL;
		mode = by_proxy && grants_are_permitted(eval->checker, host) ? NETWORK_ALLOWLIST
		                                                             : NETWORK_OPEN;
		if (closed)
			mode = NETWORK_ALLOWLIST;
	} else if (effect->path && strstr(effect->path, "://") && rules->mode != NETWORK_OPEN) {
		verdict.outcome = DOMAIN_UNLISTED;
	}
	if (verdict.outcome == DOMAIN_ALLOWED)
		return;
	if (mode > needs->network_mode)
		needs->network_mode = mode;
	needs->barred |= verdict.outcome == DOMAIN_DENIED ||
	                 needs_network_ceiling(eval->policy) != NETWORK_OPEN;
	struct decision_reason reason = network_reason(eval, effect, verdict);
	if (closed && verdict.outcome != DOMAIN_DENIED)
		reason.message = closed;
	need(eval, &needs->network, reason);
}

static void weigh_logins(struct evaluation *eval)
{
	const struct logins *logins = logins_of(eval);

	VECTOR_EACH(reason, logins->reasons)
		need(eval, &eval->needs->login, *reason);
	VECTOR_EACH(use, logins->uses)
		VECTOR_EACH(route, use->routes)
			weigh_connection(eval, &route->connection, route->host);
	eval->needs->useless_inside |= logins->refused;
	VECTOR_EACH(each, eval->proof->invocations)
		if (traits_has(eval->request->catalogue, (*each)->name, PROGRAM_LEAVES_SANDBOX))
			need(eval, &eval->needs->outside,
			     reason_new(eval, "needs-outside", (*each)->span,
			                "%s can't work inside the sandbox", (*each)->name));
}

static void weigh_effect(struct evaluation *eval, const struct effect *effect)
{
	if (effect->kind == EFFECT_CONNECT && logins_route(eval, effect->by))
		return;
	if (effect->kind == EFFECT_CONNECT && effect->by && install_is_offline(eval, effect->by))
		return;
	if (effect->kind == EFFECT_CONNECT)
		weigh_connection(eval, effect, NULL);
	else if (effect->kind == EFFECT_MOUNT)
		weigh_mount(eval, effect);
	else if (effect->path && effect_changes(effect))
		weigh_change(eval, effect);
	else if (effect->path && effect->kind != EFFECT_INSPECT)
		weigh_read(eval, effect);
}

const struct needs *needs_of(struct evaluation *eval)
{
	if (eval->needs)
		return eval->needs;
	struct needs *needs = eval->needs = ARENA_NEW(eval->arena, struct needs);
	if (eval->proof->verdict != VERDICT_UNPROVEN)
		return needs;

	needs->lasting = lasting_grants(eval);
	weigh_logins(eval);
	VECTOR_EACH(effect, eval->proof->effects)
		weigh_effect(eval, effect);
	if (needs->path && !needs->outside)
		needs->outside = !path_grants_add_below(eval);
	VECTOR_EACH(reason, eval->proof->reasons) {
		if (reason->code == REASON_HARD_LINK)
			need(eval, &needs->path, reason_from_proof(reason));
		else if (reason->code == REASON_GIT_COMMITS)
			weigh_git_write(eval, reason->span);
	}
	VECTOR_EACH(each, eval->proof->invocations)
		if ((*each)->locks_index)
			weigh_git_write(eval, (*each)->span);
	const struct effect lazy_fetch = git_weigh_protected_files(eval);
	if (lazy_fetch.path)
		weigh_connection(eval, &lazy_fetch, NULL);
	VECTOR_EACH(each, eval->proof->invocations)
		if (!needs->network && install_fetches_packages(eval, *each))
			weigh_connection(eval, &(struct effect){.span = (*each)->span, .by = *each},
			                 NULL);
	return needs;
}

struct profile profile_without_walls(void)
{
	return (struct profile){.filesystem = PROFILE_NONE, .network = NETWORK_OPEN};
}

struct profile profile_within_policy(struct evaluation *eval)
{
	const struct sandbox_rules *rules = &eval->policy->sandbox;
	bool changes = false, known = true, searches = false;

	VECTOR_EACH(effect, eval->proof->effects)
		changes |= effect_changes(effect);
	VECTOR_EACH(reason, eval->proof->reasons) {
		known &= (1U << reason->code & MASKED_REASONS) != 0;
		searches |= (1U << reason->code & MASKED_REASONS) != 0;
	}
	changes |= !known || eval->proof->verdict == VERDICT_CONFINED;
	struct profile profile = {
		.filesystem = changes && !rules->filesystem.workspace_read_only ? PROFILE_WORKSPACE
	                                                                        : PROFILE_READ_ONLY,
		.network = known ? NETWORK_OFF : rules->network.mode,
		.git_commits =
			needs_of(eval)->git_commits && needs_git_commits_grantable(eval->policy),
	};
	/* No other code gets the opened .git, since all of the line is known. */
	VECTOR_EACH(each, eval->proof->invocations) {
		if (known && (*each)->locks_index && needs_git_commits_grantable(eval->policy)) {
			profile.filesystem = PROFILE_WORKSPACE;
			profile.git_commits = true;
		}
	}
	/* A secret that was granted to programs must not be printed by a search on the same line.
	 */
	VECTOR_EACH(grant, needs_of(eval)->lasting)
		if (!known && !(searches && grant->kind == GRANT_READ))
			grants_add_to_profile(eval->arena, &profile, *grant);
	return profile;
}

struct profile profile_on_yes(struct evaluation *eval)
{
	const struct policy *policy = eval->policy;
	const struct needs *needs = needs_of(eval);
	const enum network_mode ceiling = needs_network_ceiling(policy);
	struct profile profile = profile_within_policy(eval);
	const grant_list *secrets = &secrets_used(eval)->grants;
	const bool grantable = secrets_are_grantable(policy);
	grant_list grants = needs->grants;
	const bool opens_named = named_secrets_grant(eval, &grants);

	if (!checker_sandbox_works(eval->checker))
		return profile_without_walls();
	if (!needs_sandbox_is_required(policy) && !needs->barred &&
	    (needs->outside || (secrets->count && !grantable) ||
	     (policy->allow_unsandboxed_commands && ceiling == NETWORK_OPEN &&
	      (needs->useless_inside || !opens_named))))
		return profile_without_walls();
	const enum network_mode wanted =
		needs->network_mode < ceiling ? needs->network_mode : ceiling;
	if (wanted > profile.network)
		profile.network = wanted;
	logins_add_to_profile(eval, &profile);
	VECTOR_EACH(grant, grants)
		if (grant->kind != GRANT_HOST ||
		    (needs->network && profile.network == NETWORK_ALLOWLIST))
			grant_add(eval->arena, &profile.grants, *grant);
	for (size_t i = 0; grantable && i < secrets->count; i++)
		grant_add(eval->arena, &profile.grants, secrets->items[i]);
	return profile;
}
