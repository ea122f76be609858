/* Turns the parts of a login into grants. */
#include "analyzer/decision/login/parts.h"

#include "analyzer/prover/variables.h"
#include "base/file.h"
#include "policy/rules/address.h"
#include "policy/rules/places.h"

#include <sys/stat.h>

enum { FILE_LIMIT = 4 << 20 };

const char *login_variable(const struct evaluation *eval, const char *name)
{
	const char *value = variable_inherited(eval->request, name);

	return value && *value ? value : NULL;
}

const char *login_path(const struct evaluation *eval, const char *written)
{
	struct arena *arena = eval->arena;
	const struct path_roots *roots = &eval->checker->roots;
	const size_t length = strcspn(written, "/");
	const char *first = arena_strndup(arena, written, length);
	const char *start = text_equal(first, "~")         ? roots->home
	                    : text_equal(first, "$CONFIG") ? roots->config
	                    : *first == '$'                ? login_variable(eval, first + 1)
	                                                   : first;

	if (!start)
		return NULL;
	/* A socket's variable holds unix:///path or unix:path=/path,guid=…. */
	if (text_starts_with(start, "unix:") && strchr(start, '/')) {
		start = strchr(start, '/');
		start = arena_strndup(arena, start, strcspn(start, ",;"));
	}
	const char *path = arena_printf(arena, "%s%s", start, written + length);
	return *path == '/' ? path_clean(arena, "/", path) : NULL;
}

const char *login_file_text(struct arena *arena, const char *path)
{
	struct buffer text = {.arena = arena};

	return path && file_read(path, FILE_LIMIT, &text) == 0 ? buffer_text(&text) : "";
}

static void add(struct login_search *search, enum grant_kind kind, const char *value)
{
	grant_add(search->arena, &search->use->grants, (struct grant){kind, value});
}

void login_add_path(struct login_search *search, enum grant_kind kind, const char *written)
{
	const struct evaluation *eval = search->eval;
	const char *path = login_path(eval, written);
	struct stat status;

	if (!path || stat(path, &status) != 0)
		return;
	path = roots_resolve(search->arena, path);
	const enum access_outcome outcome =
		(kind == GRANT_WRITE ? access_to_write : access_to_read)(
			&eval->policy->sandbox.filesystem, &eval->checker->roots, path)
			.outcome;
	/* What the policy closes by a rule of its own stays closed. */
	if (outcome == ACCESS_SECRET || outcome == ACCESS_OUTSIDE)
		add(search, kind, path);
}

static bool is_listed(const string_list *patterns, const char *name)
{
	VECTOR_EACH(pattern, *patterns)
		if (path_name_matches(*pattern, name, CASE_EXACT))
			return true;
	return false;
}

void login_add_variable(struct login_search *search, const char *name)
{
	const struct environment_rules *rules = &search->eval->policy->sandbox.environment;

	if (login_variable(search->eval, name) && variable_is_credential(name) &&
	    !is_listed(&rules->pass, name) && !is_listed(&rules->drop, name))
		add(search, GRANT_VARIABLE, name);
}

bool login_add_socket(struct login_search *search, const char *written)
{
	const struct evaluation *eval = search->eval;
	const char *path = login_path(eval, written);
	struct stat status;

	if (!path || stat(path, &status) != 0 || !S_ISSOCK(status.st_mode))
		return false;
	const char *real = roots_resolve(search->arena, path);
	VECTOR_EACH(rule, eval->policy->sandbox.network.unix_sockets)
		if (path_pattern_depth(rule->pattern, &eval->checker->roots, path, CASE_EXACT) >=
		            0 ||
		    path_pattern_depth(rule->pattern, &eval->checker->roots, real, CASE_EXACT) >= 0)
			return true;
	add(search, GRANT_SOCKET, real);
	return true;
}

void login_add_keyring(struct login_search *search)
{
#ifdef __APPLE__
	search->use->problem = "its login is in the keychain, which the sandbox closes";
#else
	if (!login_add_socket(search, "$DBUS_SESSION_BUS_ADDRESS"))
		login_add_socket(search, "$XDG_RUNTIME_DIR/bus");
#endif
}

/* What to ask the proxy for; NULL for this machine. An intranet's entry may name a port. */
static const char *through_proxy(struct login_search *search, const char *address, const char *host)
{
	const struct network_rules *rules = &search->eval->policy->sandbox.network;
	struct endpoint endpoint = {0}, stated;

	if (!domain_normalize(host, strlen(host), endpoint.host))
		return host;
	if (address_is_loopback(endpoint.host))
		return NULL;
	if (address && (endpoint_from_url(address, &stated) || endpoint_from_scp(address, &stated)))
		endpoint.port = stated.port;
	const struct domain_rule *listed = domain_private_listing(rules, &endpoint);
	return listed && domain_pattern_matches(listed->pattern, &endpoint) ? listed->pattern
	                                                                    : host;
}

void login_add_route(struct login_search *search, const char *address, const char *host)
{
	struct login_use *use = search->use;

	host = host ? through_proxy(search, address, host) : NULL;
	use->routed = true;
	use->reads_own &= host != NULL;
	VECTOR_EACH(route, use->routes)
		if (host && route->host && text_equal(route->host, host))
			return;
	VECTOR_PUSH(search->arena, use->routes,
	            (struct login_route){{.kind = EFFECT_CONNECT,
	                                  .path = address,
	                                  .span = use->by->span,
	                                  .by = use->by},
	                                 host ? arena_strdup(search->arena, host) : NULL});
}

void login_add_setting(struct login_search *search, const char *assignment)
{
	string_list *environment = search->environment;

	if (!text_is_one_of(assignment, environment->items, environment->count))
		VECTOR_PUSH(search->arena, *environment, assignment);
}
