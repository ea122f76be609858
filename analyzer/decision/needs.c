/* Whether a command fits the policy's sandbox, and the profiles that follow from what it needs. */
#include "analyzer/decision/consent.h"
#include "analyzer/decision/trial.h"
#include "base/domain.h"

enum { MOST_GROUNDS = 16 };

static void need(struct trial *trial, bool *what, struct ground ground)
{
	*what = true;
	if (trial->needs->grounds.count < MOST_GROUNDS)
		VECTOR_PUSH(trial->arena, trial->needs->grounds, ground);
}

bool walls_are_required(const struct policy *policy)
{
	return policy->commands.offline || policy->trust.read_only;
}

bool git_commits_can_be_granted(const struct policy *policy)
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
static bool only_git_is_unproven(const struct trial *trial)
{
	const unsigned harmless = REASON_BIT(GIT_COMMITS) | REASON_BIT(AFTER_CODE) |
	                          REASON_BIT(PROTECTED) | REASON_BIT(NETWORK) | MASKED_REASONS;

	VECTOR_EACH(reason, trial->proof->reasons)
		if (!(1U << reason->code & harmless))
			return false;
	return trial->proof->complete;
}

static void weigh_git_write(struct trial *trial, struct span span)
{
	const struct policy *policy = trial->policy;
	struct needs *needs = trial->needs;

	if (needs->git_commits)
		return;
	needs->git_commits = true;
	if (!git_commits_can_be_granted(policy))
		need(trial, &needs->outside,
		     ground_by_setting(
			     trial,
			     ground_new(trial, "needs-git", span,
		                        "it writes to .git, which the sandbox keeps read-only"),
			     "sandbox.filesystem.git", "read-only"));
	else if (!policy->sandbox.filesystem.git_commits && !only_git_is_unproven(trial))
		need(trial, &needs->git_commits,
		     ground_by_setting(
			     trial,
			     ground_new(trial, "needs-git", span,
		                        "it writes to .git, and other code on the line could too"),
			     "sandbox.filesystem.git", "read-only"));
}

static struct ground refusal(struct trial *trial, const struct effect *effect, struct access access)
{
	static const char *const why[] = {
		[ACCESS_OUTSIDE] = "outside the places that the sandbox opens",
		[ACCESS_PROTECTED] = "protected",
		[ACCESS_SECRET] = "a secret",
		[ACCESS_DENIED] = "closed by the policy",
	};
	const bool read_only = access.outcome == ACCESS_OUTSIDE &&
	                       path_is_within(effect->path, trial->checker->roots.workspace);
	struct ground ground = ground_new(
		trial, "needs-path", effect->span, "it %s %s, which is %s",
		effect_changes(effect) ? "changes" : "reads", shown_path(trial, effect->path),
		read_only ? "in a read-only workspace" : why[access.outcome]);

	if (read_only)
		return ground_by_setting(trial, ground, "sandbox.filesystem.workspace",
		                         "read-only");
	if (access.rule) {
		ground.rule = access.rule->written;
		ground.origin = access.rule->origin;
	}
	return ground;
}

static void weigh_change(struct trial *trial, const struct effect *effect)
{
	const struct path_roots *roots = &trial->checker->roots;
	const struct access access = effect->access;

	if (access.outcome == ACCESS_GRANTED)
		return;
	if (is_in_git_folder(effect) && is_named(effect->by, "git") &&
	    reasons_of(trial, effect->by) & REASON_BIT(GIT_COMMITS)) {
		weigh_git_write(trial, effect->span);
		return;
	}
	/* Without sharedTemp the command still has a /tmp: its own. */
	if (access.outcome == ACCESS_OUTSIDE && path_is_within(effect->path, roots->temp) &&
	    !path_is_within(effect->path, roots->workspace) &&
	    !path_is_within(effect->path, roots->home))
		return;
	trial->needs->path = true;
	need(trial, &trial->needs->outside, refusal(trial, effect, access));
}

static void weigh_read(struct trial *trial, const struct effect *effect)
{
	if (effect->access.outcome == ACCESS_GRANTED)
		return;
	const struct access access = access_to_read(&trial->policy->sandbox.filesystem,
	                                            &trial->checker->roots, effect->path);
	if (access.outcome == ACCESS_GRANTED ||
	    (reasons_of(trial, effect->by) & REASON_BIT(UNNAMED_SECRET) && effect->recursive))
		return;
	trial->needs->path = true;
	need(trial, &trial->needs->outside, refusal(trial, effect, access));
}

static void weigh_mount(struct trial *trial, const struct effect *effect)
{
	const struct path_roots *roots = &trial->checker->roots;

	if (effect->path && path_is_within(effect->path, roots->workspace) &&
	    access_to_write(&trial->policy->sandbox.filesystem, roots, effect->path).outcome ==
	            ACCESS_GRANTED)
		return;
	trial->needs->outside = true;
	need(trial, &trial->needs->mount,
	     ground_new(trial, "needs-mount", effect->span,
	                "it gives a container %s, which is not one of the project's own files",
	                shown_path(trial, effect->path)));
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

static bool is_host_port(const struct network_rules *rules, const struct endpoint *endpoint)
{
	static const char *const loopback[] = {"localhost", "127.0.0.1", "::1"};

	VECTOR_EACH(port, rules->host_ports)
		if (*port == endpoint->port && TEXT_IN(endpoint->host, loopback))
			return true;
	return false;
}

/* These are useless without the keys and tokens that the sandbox masks. */
static bool needs_login(const struct invocation *command, const char *address)
{
	static const char *const programs[] = {"aws",     "az",  "gcloud", "gh", "glab",
	                                       "kubectl", "scp", "sftp",   "ssh"};

	if (is_named(command, "git"))
		return text_equal(git_subcommand(command), "push") ||
		       (address && !text_starts_with(address, "http"));
	return command && command->name && TEXT_IN(command->name, programs);
}

enum network_mode network_ceiling(const struct policy *policy)
{
	return policy->commands.offline ? NETWORK_OFF : policy->sandbox.network.ceiling;
}

static struct ground network_ground(struct trial *trial, const struct effect *effect,
                                    struct domain_verdict verdict)
{
	const struct policy *policy = trial->policy;
	const char *address =
		effect->path ? address_without_login(trial->arena, effect->path) : NULL;
	const bool hopeless =
		network_ceiling(policy) == NETWORK_OFF || verdict.outcome == DOMAIN_DENIED;
	struct ground ground =
		ground_new(trial, "needs-network", effect->span, "it needs the network%s%s%s",
	                   address ? ", to reach " : "", address ? address : "",
	                   hopeless ? "; the policy rules that out, even after a yes" : "");

	if (policy->commands.offline)
		return ground_by_setting(trial, ground, "commands.offline", "true");
	if (!verdict.rule)
		return ground_by_setting(trial, ground, "sandbox.network.mode",
		                         profile_network_names[policy->sandbox.network.mode]);
	ground.rule = arena_printf(trial->arena, "%s: %s", verdict.setting, verdict.rule->pattern);
	ground.origin = verdict.rule->origin;
	return ground;
}

/* An address that isn't known is left to the proxy, if there is any network at all. */
static void weigh_connection(struct trial *trial, const struct effect *effect)
{
	const struct network_rules *rules = &trial->policy->sandbox.network;
	struct domain_verdict verdict = {.outcome = rules->mode ? DOMAIN_ALLOWED : DOMAIN_OFF};
	struct needs *needs = trial->needs;
	struct endpoint endpoint;

	if (effect->path && endpoint_of(effect->path, &endpoint)) {
		verdict = domain_judge(rules, rules->mode, &endpoint);
		if (is_host_port(rules, &endpoint) ||
		    (verdict.outcome == DOMAIN_ASK &&
		     consent_allows_website(trial->checker->consent, &endpoint)))
			return;
		if (domain_judge(rules, NETWORK_ALLOWLIST, &endpoint).outcome == DOMAIN_ASK)
			VECTOR_PUSH(trial->arena, needs->hosts,
			            arena_strdup(trial->arena, endpoint.host));
	} else if (effect->path && strstr(effect->path, "://") && rules->mode != NETWORK_OPEN) {
		verdict.outcome = DOMAIN_UNLISTED;
	}
	if (verdict.outcome == DOMAIN_ALLOWED)
		return;
	needs->barred |=
		verdict.outcome == DOMAIN_DENIED || network_ceiling(trial->policy) != NETWORK_OPEN;
	needs->useless_inside |=
		verdict.outcome != DOMAIN_DENIED && needs_login(effect->by, effect->path);
	need(trial, &needs->network, network_ground(trial, effect, verdict));
}

static void weigh_effect(struct trial *trial, const struct effect *effect)
{
	if (effect->kind == EFFECT_CONNECT)
		weigh_connection(trial, effect);
	else if (effect->kind == EFFECT_MOUNT)
		weigh_mount(trial, effect);
	else if (effect->path && effect_changes(effect))
		weigh_change(trial, effect);
	else if (effect->path && effect->kind != EFFECT_INSPECT)
		weigh_read(trial, effect);
}

const struct needs *trial_needs(struct trial *trial)
{
	if (trial->needs)
		return trial->needs;
	struct needs *needs = trial->needs = ARENA_NEW(trial->arena, struct needs);
	if (trial->proof->verdict != VERDICT_UNPROVEN)
		return needs;

	VECTOR_EACH(effect, trial->proof->effects)
		weigh_effect(trial, effect);
	VECTOR_EACH(reason, trial->proof->reasons) {
		if (reason->code == REASON_HARD_LINK)
			need(trial, &needs->outside, ground_of_reason(reason));
		else if (reason->code == REASON_GIT_COMMITS)
			weigh_git_write(trial, reason->span);
		needs->useless_inside |= reason->code == REASON_CONTAINER;
	}
	VECTOR_EACH(each, trial->proof->invocations)
		if (!needs->network && fetches_packages(trial, *each))
			weigh_connection(trial,
			                 &(struct effect){.span = (*each)->span, .by = *each});
	return needs;
}

struct profile profile_without_walls(void)
{
	return (struct profile){.filesystem = PROFILE_NONE, .network = NETWORK_OPEN};
}

struct profile profile_within_policy(struct trial *trial)
{
	const struct sandbox_rules *rules = &trial->policy->sandbox;
	bool changes = false, known = true;

	VECTOR_EACH(effect, trial->proof->effects)
		changes |= effect_changes(effect);
	VECTOR_EACH(reason, trial->proof->reasons)
		known &= (1U << reason->code & MASKED_REASONS) != 0;
	changes |= !known || trial->proof->verdict == VERDICT_CONFINED;
	return (struct profile){
		.filesystem = changes && !rules->filesystem.workspace_read_only ? PROFILE_WORKSPACE
	                                                                        : PROFILE_READ_ONLY,
		.network = known ? NETWORK_OFF : rules->network.mode,
		.git_commits = trial_needs(trial)->git_commits &&
	                       git_commits_can_be_granted(trial->policy),
	};
}

struct profile profile_on_yes(struct trial *trial)
{
	const struct policy *policy = trial->policy;
	const struct needs *needs = trial_needs(trial);
	const enum network_mode ceiling = network_ceiling(policy);
	struct profile profile = profile_within_policy(trial);
	struct ground secret;

	if (!checker_sandbox_works(trial->checker))
		return profile_without_walls();
	if (!walls_are_required(policy) && !needs->barred &&
	    (needs->outside || (policy->allow_unsandboxed_commands && ceiling == NETWORK_OPEN &&
	                        (needs->useless_inside || names_secret(trial, &secret)))))
		return profile_without_walls();
	if (needs->network && ceiling > profile.network)
		profile.network = ceiling;
	if (needs->network && profile.network == NETWORK_ALLOWLIST)
		profile.domains = needs->hosts;
	return profile;
}
