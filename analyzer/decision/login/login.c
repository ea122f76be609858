#include "analyzer/decision/login/login.h"

#include "analyzer/catalogue/tables.h"
#include "analyzer/decision/grants.h"
#include "analyzer/decision/login/parts.h"

/* A line with more commands than this gets no login for the rest. */
enum { MOST_USES = 64 };

static const struct {
	const char *name;
	void (*find)(struct login_search *search);
} finders[] = {{"git", login_for_git}, {"ssh", login_for_ssh}, {"npm", login_for_npm}};

static bool only_tells(const struct invocation *command)
{
	const size_t count = command->arguments.count;
	const char *last = invocation_word(command, count - 1);

	/* What follows is another program's, as in `kubectl exec pod -- ls --help`. */
	for (size_t i = 1; i < count; i++)
		if (text_equal(invocation_word(command, i), "--"))
			return false;
	return count == 1 || words_contain("--help --version --client", last) ||
	       (count == 2 && words_contain("help -v", last));
}

static bool needs_service(struct evaluation *eval, const struct invocation *command)
{
	const struct catalogue *catalogue = eval->request->catalogue;
	const unsigned reasons = evaluation_reason_bits(eval, command);

	if (command->remote.form != REMOTE_UNKNOWN)
		return command->remote.form != REMOTE_NONE;
	if (only_tells(command) ||
	    traits_subcommand_has(catalogue, command->name, invocation_word(command, 1),
	                          PROGRAM_WORKS_LOCALLY))
		return false;
	if (reasons & (REASON_BIT(NETWORK) | REASON_BIT(CONTAINER)) ||
	    traits_has(catalogue, command->name, PROGRAM_NEEDS_LOGIN))
		return true;
	for (size_t i = 1; i < command->arguments.count; i++)
		if (traits_subcommand_has(catalogue, command->name, invocation_word(command, i),
		                          PROGRAM_NEEDS_LOGIN))
			return true;
	return false;
}

static void find_use(struct evaluation *eval, struct logins *logins,
                     const struct invocation *command)
{
	struct login_use use = {.by = command, .reads_own = command->remote.form == REMOTE_READS};
	struct login_search search = {eval, eval->arena, &use, &logins->environment, 0};
	struct program_login login;

	if (!evaluation_reason_bits(eval, command) ||
	    !traits_login(eval->request->catalogue, command->name, &login))
		return;
	/* Which login it needs follows from its settings, so a yes hands over none. */
	if (eval->checker->roots.no_disk) {
		use.required = true;
		use.note = "it may need a login, which can't be found without the disk";
		if (!text_equal(login.kind, "npm") && needs_service(eval, command))
			VECTOR_PUSH(eval->arena, logins->uses, use);
		return;
	}
	for (size_t i = 0; i < COUNT_OF(finders); i++)
		if (text_equal(login.kind, finders[i].name))
			finders[i].find(&search);
	if (!*login.kind && needs_service(eval, command))
		login_for_service(&search, &login);
	if (use.routed || use.grants.count || use.note || use.problem || use.reads_own)
		VECTOR_PUSH(eval->arena, logins->uses, use);
}

static const char *what_it_needs(const struct login_use *use)
{
	VECTOR_EACH(grant, use->grants)
		if (grant->kind == GRANT_SOCKET && !use->routed)
			return "its service's socket, and no sandbox holds what that service does";
	return "your login, which the sandbox hides";
}

static void add_reason(struct evaluation *eval, struct logins *logins, struct span span,
                       const char *message)
{
	VECTOR_EACH(reason, logins->reasons)
		if (text_equal(reason->message, message))
			return;
	VECTOR_PUSH(eval->arena, logins->reasons,
	            reason_new(eval, "needs-login", span, "%s", message));
}

static void hand_over(struct evaluation *eval, struct logins *logins, const struct login_use *use)
{
	const char *name = use->by->name, *remark = use->problem ? use->problem : use->note;

	logins->refused |= use->problem != NULL;
	VECTOR_EACH(grant, use->grants) {
		if (grants_are_permitted(eval->checker, *grant))
			grant_add(eval->arena, &logins->grants, *grant);
		else
			logins->refused |= use->required;
	}
	if (use->required && remark)
		add_reason(eval, logins, use->by->span,
		           arena_printf(eval->arena, "%s: %s", name, remark));
	else if (use->required && use->grants.count)
		add_reason(eval, logins, use->by->span,
		           arena_printf(eval->arena, "%s needs %s", name, what_it_needs(use)));
}

const struct logins *logins_of(struct evaluation *eval)
{
	struct span span = {0};

	if (eval->logins)
		return eval->logins;
	struct logins *logins = eval->logins = ARENA_NEW(eval->arena, struct logins);
	VECTOR_EACH(each, eval->proof->invocations)
		if (logins->uses.count < MOST_USES)
			find_use(eval, logins, *each);
	if (!logins->uses.count)
		return logins;
	const char *code =
		eval->checker->roots.no_disk ? NULL : login_find_exposure(eval, logins, &span);
	/* What is likely to work without a login doesn't get one if other code would have it too.
	 */
	VECTOR_EACH(use, logins->uses)
		if (use->required || use->reads_own || logins->described)
			hand_over(eval, logins, use);
	if (code && logins->grants.count)
		logins->warning =
			reason_new(eval, "shares-login", span, "%s would get your login too", code);
	else if (logins->grants.count)
		login_guard(eval, logins);
	return logins;
}

bool logins_route(struct evaluation *eval, const struct invocation *command)
{
	VECTOR_EACH(use, logins_of(eval)->uses)
		if (use->by == command)
			return use->routed;
	return false;
}

bool logins_only_read(struct evaluation *eval)
{
	const struct logins *logins = logins_of(eval);

	VECTOR_EACH(use, logins->uses)
		if (!use->reads_own)
			return false;
	return logins->uses.count && logins->described && !logins->refused;
}

bool logins_are_reached(struct evaluation *eval, const struct profile *profile)
{
	const struct network_rules *rules = &eval->policy->sandbox.network;
	struct endpoint endpoint;

	VECTOR_EACH(use, logins_of(eval)->uses) {
		VECTOR_EACH(route, use->routes) {
			if (!route->host || !grants_host_endpoint(route->host, &endpoint))
				return false;
			const enum domain_outcome outcome =
				domain_judge(rules, profile->network, &endpoint).outcome;
			if (outcome != DOMAIN_ALLOWED && outcome != DOMAIN_ASK)
				return false;
		}
	}
	/* The open network is more than a read needs, unless the policy gives it anyway. */
	return profile->network != NETWORK_OPEN || rules->mode == NETWORK_OPEN;
}

bool logins_serve_install(struct evaluation *eval)
{
	const struct logins *logins = logins_of(eval);

	/* Another process could change the project's .npmrc, and so send a variable anywhere. */
	VECTOR_EACH(grant, logins->grants)
		if (grant->kind == GRANT_VARIABLE)
			return false;
	return logins->described && logins->grants.count;
}

void logins_add_to_profile(struct evaluation *eval, struct profile *profile)
{
	const struct logins *logins = logins_of(eval);
	const struct install *install = install_of(eval);
	string_list environment = {0};

	if (!logins->grants.count)
		return;
	VECTOR_EACH(grant, logins->grants)
		grant_add(eval->arena, &profile->grants, *grant);
	profile->guard = logins->guard;
	/* An install that has a token keeps its scripts off. */
	if (install->plain) {
		profile->environment = install->environment;
		profile->command = install->command;
	}
	VECTOR_EACH(variable, profile->environment)
		VECTOR_PUSH(eval->arena, environment, *variable);
	VECTOR_EACH(variable, logins->environment)
		VECTOR_PUSH(eval->arena, environment, *variable);
	profile->environment = environment;
}
