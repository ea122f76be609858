/* Which keys ssh uses for a host, by the user's settings (ssh_config(5)). */
#include "analyzer/decision/login/parts.h"

#include "analyzer/catalogue/tables.h"

#include <glob.h>
#include <strings.h>

enum { MOST_DEPTH = 4 };

static const char *const usual_keys[] = {"id_rsa",     "id_ecdsa",      "id_ecdsa_sk",
                                         "id_ed25519", "id_ed25519_sk", "id_dsa"};

struct ssh_settings {
	const char *host, *agent, *proxy;
	string_list keys, known_hosts;
};

static bool host_matches(const string_list *words, const char *alias)
{
	bool matches = false;

	for (size_t i = 1; i < words->count; i++) {
		const bool negated = *words->items[i] == '!';
		if (path_name_matches(words->items[i] + negated, alias, CASE_FOLDED)) {
			if (negated)
				return false;
			matches = true;
		}
	}
	return matches;
}

static void read_settings(struct login_search *search, const char *path, const char *alias,
                          struct ssh_settings *settings, unsigned depth);

static void free_matches(void *matches)
{
	globfree(matches);
}

static void read_included(struct login_search *search, const char *written, const char *alias,
                          struct ssh_settings *settings, unsigned depth)
{
	const char *pattern = login_path(
		search->eval,
		strchr("/~", *written) ? written : path_join(search->arena, "~/.ssh", written));
	glob_t *matches = ARENA_NEW(search->arena, glob_t);

	arena_defer(search->arena, free_matches, matches);
	if (pattern && glob(pattern, 0, NULL, matches) == 0)
		for (size_t i = 0; i < matches->gl_pathc; i++)
			read_settings(search, matches->gl_pathv[i], alias, settings, depth + 1);
}

/* For each key the first value counts. */
static void take_first(const char **setting, const char *key, const char *wanted, const char *value)
{
	if (!*setting && strcasecmp(key, wanted) == 0)
		*setting = value;
}

/* A Match block may run a command, so it is passed over. A key that it names stays closed. */
static void read_settings(struct login_search *search, const char *path, const char *alias,
                          struct ssh_settings *settings, unsigned depth)
{
	struct arena *arena = search->arena;
	const string_list lines =
		words_split(arena, depth > MOST_DEPTH ? "" : login_file_text(arena, path), "\r\n");
	bool applies = true;

	login_add_path(search, GRANT_READ, path);
	VECTOR_EACH(line, lines) {
		const string_list words = words_split(arena, *line, " \t=\"");
		if (words.count < 2)
			continue;
		const char *key = words.items[0], *value = words.items[1];
		if (strcasecmp(key, "Host") == 0 || strcasecmp(key, "Match") == 0)
			applies = strcasecmp(key, "Host") == 0 && host_matches(&words, alias);
		if (!applies)
			continue;
		take_first(&settings->host, key, "HostName", value);
		take_first(&settings->agent, key, "IdentityAgent", value);
		take_first(&settings->proxy, key, "ProxyJump", value);
		take_first(&settings->proxy, key, "ProxyCommand", value);
		for (size_t i = 1; i < words.count; i++) {
			if (strcasecmp(key, "Include") == 0)
				read_included(search, words.items[i], alias, settings, depth);
			else if (strcasecmp(key, "UserKnownHostsFile") == 0)
				VECTOR_PUSH(arena, settings->known_hosts, words.items[i]);
			else if (strcasecmp(key, "IdentityFile") == 0 ||
			         strcasecmp(key, "CertificateFile") == 0)
				VECTOR_PUSH(arena, settings->keys, words.items[i]);
		}
	}
}

static struct ssh_settings settings_for(struct login_search *search, const char *alias)
{
	struct ssh_settings settings = {0};
	char host[DOMAIN_SIZE];

	read_settings(search, login_path(search->eval, "~/.ssh/config"), alias, &settings, 0);
	settings.host = arena_strdup(
		search->arena,
		settings.host && domain_normalize(settings.host, strlen(settings.host), host)
			? host
			: alias);
	return settings;
}

const char *login_ssh_host(struct login_search *search, const char *alias)
{
	return settings_for(search, alias).host;
}

const char *login_add_ssh_keys(struct login_search *search, const char *alias)
{
	static const char *const endings[] = {"", ".pub", "-cert.pub"};
	struct arena *arena = search->arena;
	struct ssh_settings settings = settings_for(search, alias);
	const bool names_keys = settings.keys.count > 0;

	for (size_t i = 0; !names_keys && i < COUNT_OF(usual_keys); i++)
		VECTOR_PUSH(arena, settings.keys, path_join(arena, "~/.ssh", usual_keys[i]));
	VECTOR_EACH(key, settings.keys)
		for (size_t i = 0; i < COUNT_OF(endings); i++)
			login_add_path(search, GRANT_READ,
			               arena_printf(arena, "%s%s", *key, endings[i]));
	if (!settings.known_hosts.count)
		VECTOR_PUSH(arena, settings.known_hosts, "~/.ssh/known_hosts");
	VECTOR_EACH(file, settings.known_hosts)
		login_add_path(search, GRANT_READ, *file);
	if (settings.agent && !text_ends_with(settings.agent, "SSH_AUTH_SOCK"))
		login_add_socket(search, settings.agent);
	else if (login_add_socket(search, "$SSH_AUTH_SOCK"))
		login_add_variable(search, "SSH_AUTH_SOCK");
	if (settings.proxy && strcasecmp(settings.proxy, "none") != 0)
		search->use->problem = "ssh reaches this host through another host or a program";
	return settings.host;
}

/* ssh, scp, sftp and rsync use no proxy, so their connections are weighed like any other. */
void login_for_ssh(struct login_search *search)
{
	struct endpoint endpoint;

	search->use->reads_own = false;
	VECTOR_EACH(effect, search->eval->proof->effects) {
		if (effect->by != search->use->by || effect->kind != EFFECT_CONNECT ||
		    (effect->path && text_starts_with(effect->path, "rsync:")))
			continue;
		const char *url =
			!effect->path || strstr(effect->path, "://")
				? effect->path
				: arena_printf(search->arena, "ssh://%.*s",
		                               (int)strcspn(effect->path, ":"), effect->path);
		search->use->required = true;
		login_add_ssh_keys(search,
		                   url && endpoint_from_url(url, &endpoint) ? endpoint.host : "");
	}
}
