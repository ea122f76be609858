/* The login that a program's description gives: docs/descriptions.md, "Logins". */
#include "analyzer/decision/login/parts.h"

#include "analyzer/catalogue/tables.h"
#include "policy/rules/address.h"

#include <strings.h>

enum { MOST_DEPTH = 2 };

/* Of `a|b`, the first whose variable is set. A variable may hold several, between colons. */
static string_list paths_in(struct login_search *search, const char *list)
{
	const string_list entries = words_split(search->arena, list, " ");
	string_list paths = {0};

	VECTOR_EACH(entry, entries) {
		const string_list choices = words_split(search->arena, *entry, "|");
		const char *chosen = NULL;
		for (size_t i = 0; !chosen && i < choices.count; i++)
			chosen = login_path(search->eval, choices.items[i]);
		const string_list parts = words_split(search->arena, chosen ? chosen : "", ":");
		VECTOR_EACH(part, parts)
			VECTOR_PUSH(search->arena, paths, *part);
	}
	return paths;
}

/* The values of lines such as "server: https://…" in the login's files. */
static string_list values_in_files(struct login_search *search, const struct program_login *login,
                                   const char *key)
{
	const string_list files = paths_in(search, login->files);
	string_list values = {0};

	for (size_t i = 0; *key && i < files.count; i++) {
		const string_list words =
			words_split(search->arena, login_file_text(search->arena, files.items[i]),
		                    " \t\r\n\"',{}");
		for (size_t k = 0; k + 1 < words.count; k++) {
			const char *word = words.items[k];
			/* In JSON, a quote stands between a key and its colon. */
			if (k + 2 < words.count && text_equal(words.items[k + 1], ":"))
				word = arena_printf(search->arena, "%s:", words.items[k++]);
			if (text_equal(word, key))
				VECTOR_PUSH(search->arena, values, words.items[k + 1]);
		}
	}
	return values;
}

/* Whether any is set. */
static bool add_variables(struct login_search *search, const char *list)
{
	const string_list patterns = words_split(search->arena, list, " ");
	bool any = false;

	for (const char *const *entry = search->eval->request->environment; *entry; entry++) {
		const char *name = arena_strndup(search->arena, *entry, strcspn(*entry, "="));
		VECTOR_EACH(pattern, patterns) {
			if (!path_name_matches(*pattern, name, CASE_EXACT))
				continue;
			login_add_variable(search, name);
			any |= login_variable(search->eval, name) != NULL;
		}
	}
	return any;
}

static void add_fixed_hosts(struct login_search *search, const char *list)
{
	const string_list hosts = words_split(search->arena, list, " ");

	VECTOR_EACH(host, hosts)
		if (!text_equal(*host, "remotes"))
			login_add_route(search, text_equal(*host, "*") ? NULL : *host,
			                text_equal(*host, "*") ? NULL : *host);
}

static bool is_replaceable(const struct login_search *search, const char *path)
{
	const struct evaluation *eval = search->eval;
	const struct path_roots *roots = &eval->checker->roots;
	const char *real = roots_resolve(search->arena, path);

	return path_is_within(path, roots->workspace) || path_is_within(real, roots->workspace) ||
	       access_to_write(&eval->policy->sandbox.filesystem, roots, real).outcome ==
	               ACCESS_GRANTED;
}

/* The program that a login's file names is started with that login. */
static void check_helpers(struct login_search *search, const string_list *files,
                          const string_list *helpers)
{
	struct login_use *use = search->use;

	use->starts_helper |= helpers->count > 0;
	VECTOR_EACH(file, *files)
		if (is_replaceable(search, *file))
			use->other_code = arena_printf(search->arena, "a program that %s names",
			                               evaluation_shown_path(search->eval, *file));
	VECTOR_EACH(helper, *helpers)
		if (**helper == '/' &&
		    is_replaceable(search, path_clean(search->arena, "/", *helper)))
			use->other_code = evaluation_shown_path(search->eval, *helper);
}

static void add_credentials(struct login_search *search, const struct program_login *login)
{
	const string_list files = paths_in(search, login->files);
	const string_list state = paths_in(search, login->state);
	bool has_file = false;

	VECTOR_EACH(file, files) {
		login_add_path(search, GRANT_READ, *file);
		has_file |= *login_file_text(search->arena, *file) != '\0';
	}
	for (size_t i = 0; search->use->by->remote.form != REMOTE_READS && i < state.count; i++)
		login_add_path(search, GRANT_WRITE, state.items[i]);
	if (!add_variables(search, login->variables) && *login->token_key && has_file &&
	    !values_in_files(search, login, login->token_key).count)
		login_add_keyring(search);

	string_list helpers = values_in_files(search, login, login->helper_key);
	if (*login->helper_key)
		check_helpers(search, &files, &helpers);
	const string_list used = words_split(search->arena, login->uses, " ");
	VECTOR_EACH(name, used)
		VECTOR_PUSH(search->arena, helpers, *name);
	VECTOR_EACH(helper, helpers)
		login_add_credentials(search, path_last_name(*helper));
}

static void add_sockets(struct login_search *search, const struct program_login *login)
{
	const string_list entries = words_split(search->arena, login->sockets, " ");
	const char *named = *login->socket_variable
	                            ? login_variable(search->eval, login->socket_variable)
	                            : NULL;
	const char *found = NULL;

	if (named && !text_starts_with(named, "unix:")) {
		login_add_route(search, named, NULL);
		return;
	}
	if (named &&
	    login_add_socket(search, arena_printf(search->arena, "$%s", login->socket_variable)))
		return;
	for (size_t i = 0; !named && i < entries.count; i++)
		if (login_add_socket(search, entries.items[i]) && !found)
			found = login_path(search->eval, entries.items[i]);
	if (found && login->sets_socket_variable)
		login_add_setting(search, arena_printf(search->arena, "%s=unix://%s",
		                                       login->socket_variable, found));
	if (!found && (named || entries.count)) {
		search->use->note = "it works through its service's socket, and none was found";
		search->use->reads_own = false;
	}
}

/* A cluster on this machine needs only its port. */
static void add_servers(struct login_search *search, const struct program_login *login)
{
	const string_list servers = values_in_files(search, login, login->server_key);
	struct endpoint endpoint;

	VECTOR_EACH(server, servers) {
		if (!endpoint_from_url(*server, &endpoint))
			continue;
		if (address_is_loopback(endpoint.host) || text_equal(endpoint.host, "localhost"))
			grant_add(search->arena, &search->use->grants,
			          (struct grant){GRANT_PORT,
			                         arena_printf(search->arena, "%u", endpoint.port)});
		else
			login_add_route(search, *server, endpoint.host);
	}
	if (*login->server_key && !servers.count)
		login_add_route(search, NULL, NULL);
}

bool login_add_credentials(struct login_search *search, const char *program)
{
	struct program_login login;

	if (search->depth == MOST_DEPTH ||
	    !traits_login(search->eval->request->catalogue, program, &login))
		return false;
	search->depth++;
	add_credentials(search, &login);
	add_sockets(search, &login);
	add_servers(search, &login);
	add_fixed_hosts(search, login.hosts);
	search->depth--;
	return true;
}

/* `api` has entries such as github.com=api.github.com. */
static void add_forge(struct login_search *search, const struct program_login *login,
                      const char *host)
{
	const string_list moved = words_split(search->arena, login->api, " ");
	const char *lead = arena_printf(search->arena, "%s=", host);

	VECTOR_EACH(entry, moved)
		if (text_starts_with(*entry, lead))
			host = *entry + strlen(lead);
	login_add_route(search, arena_printf(search->arena, "https://%s", host), host);
}

/* The repository's remotes, each as "host/owner/name". */
static string_list projects_of(struct login_search *search,
                               const struct login_repository *repository)
{
	const string_list urls = login_remote_urls(search->arena, repository);
	string_list projects = {0};
	struct endpoint endpoint;

	VECTOR_EACH(url, urls) {
		if (!login_url_endpoint(*url, &endpoint))
			continue;
		const char *host = text_starts_with(*url, "http")
		                           ? endpoint.host
		                           : login_ssh_host(search, endpoint.host);
		/* Forges offer ssh on port 443 under such a name. */
		host += text_starts_with(host, "ssh.") ? strlen("ssh.") : 0;
		VECTOR_PUSH(search->arena, projects,
		            arena_printf(search->arena, "%s/%s", host,
		                         login_url_project(search->arena, *url)));
	}
	return projects;
}

static bool holds_project(const string_list *projects, const char *project)
{
	VECTOR_EACH(each, *projects)
		if (strcasecmp(*each, project) == 0)
			return true;
	return false;
}

/* Without a host, a name means the usual one, unless the user is logged in to another. */
static const char *with_own_host(const struct program_login *login, const string_list *own,
                                 const char *project)
{
	const size_t length = strcspn(login->api, "=");

	if (!length || strncmp(project, login->api, length) != 0 || project[length] != '/' ||
	    holds_project(own, project))
		return project;
	VECTOR_EACH(each, *own)
		if (strcasecmp(strchr(*each, '/'), project + length) == 0)
			return *each;
	return project;
}

/* A forge's program works on the repositories that it names, or else on those of its folder. */
static void add_repositories(struct login_search *search, const struct program_login *login)
{
	struct evaluation *eval = search->eval;
	struct login_use *use = search->use;
	const struct remote_use *remote = &use->by->remote;
	const struct login_repository *here = login_repository_at(eval, use->by->cwd);
	const string_list own =
		projects_of(search, login_repository_at(eval, eval->checker->roots.workspace));
	const string_list projects =
		remote->repositories.count ? remote->repositories : projects_of(search, here);

	use->reads_own &= projects.count && (here->own || remote->repositories.count);
	VECTOR_EACH(named, projects) {
		const char *project = with_own_host(login, &own, *named);
		const char *host = arena_strndup(search->arena, project, strcspn(project, "/"));
		use->reads_own &= holds_project(&own, project);
		if (*host)
			add_forge(search, login, host);
		if (*host && remote->starts_git)
			login_for_git_address(search, here,
			                      arena_printf(search->arena, "https://%s", project));
		if (!*host)
			login_add_route(search, NULL, NULL);
	}
	if (!projects.count && *login->api)
		add_forge(search, login,
		          arena_strndup(search->arena, login->api, strcspn(login->api, "=")));
	else if (!projects.count)
		login_add_route(search, NULL, NULL);
	const string_list urls = login_remote_urls(search->arena, here);
	for (size_t i = 0; remote->starts_git && i < urls.count; i++)
		login_for_git_address(search, here, urls.items[i]);
}

void login_for_service(struct login_search *search, const struct program_login *login)
{
	const struct remote_use *remote = &search->use->by->remote;

	search->use->required = true;
	add_credentials(search, login);
	add_sockets(search, login);
	add_servers(search, login);
	if (words_contain(login->hosts, "remotes"))
		add_repositories(search, login);
	else if (!*login->sockets)
		search->use->reads_own = false;
	add_fixed_hosts(search, login->hosts);
	VECTOR_EACH(host, remote->hosts)
		login_add_route(search, *host, *host);
}
