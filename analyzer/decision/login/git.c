/* What git logs in with: credential helpers for https (gitcredentials(7)), and keys for ssh. */
#include "analyzer/decision/login/parts.h"

#include "analyzer/catalogue/tables.h"
#include "policy/rules/layer_files.h"

#include <strings.h>

/* Those that come with git. Any other is looked up by its program's description. */
static const struct helper {
	const char *names, *files, *sockets;
	bool uses_keyring;
} helpers[] = {
	{"store", "~/.git-credentials $CONFIG/git/credentials", "", false},
	{"cache", "",
         "~/.git-credential-cache/socket $XDG_CACHE_HOME/git/credential/socket "
         "~/.cache/git/credential/socket",
         false},
	{"libsecret gnome-keyring osxkeychain manager manager-core", "~/.gcm", "", true},
};

static bool applies_to(const struct git_setting *setting, const char *host)
{
	const char *name = setting->subsection, *scheme = name ? strstr(name, "://") : NULL;
	char pattern[DOMAIN_SIZE];

	if (!name)
		return true;
	name = scheme ? scheme + 3 : name;
	name += name[strcspn(name, "@/")] == '@' ? strcspn(name, "@") + 1 : 0;
	const size_t length = strcspn(name, ":/");
	if (length >= sizeof pattern)
		return false;
	memcpy(pattern, name, length);
	pattern[length] = '\0';
	return path_name_matches(pattern, host, CASE_FOLDED);
}

/* An empty value starts the list afresh. */
static string_list helpers_for(struct arena *arena, const struct login_repository *repository,
                               const char *host)
{
	const git_settings *const layers[] = {&repository->user.settings,
	                                      &repository->local.settings};
	string_list found = {0};

	for (size_t i = 0; i < COUNT_OF(layers); i++) {
		VECTOR_EACH(setting, *layers[i]) {
			if (!login_setting_is(setting, "credential", "helper") ||
			    !applies_to(setting, host))
				continue;
			if (*setting->value)
				VECTOR_PUSH(arena, found, setting->value);
			else
				found.count = 0;
		}
	}
	return found;
}

static void add_helper(struct login_search *search, const char *command)
{
	struct arena *arena = search->arena;
	const string_list words = words_split(arena, command, " \t!=\"'{};");
	const char *name = words.count ? path_last_name(words.items[0]) : "";
	bool names_place = false;

	name += text_starts_with(name, "git-credential-") ? strlen("git-credential-") : 0;
	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i];
		if (*word == '$')
			login_add_variable(search, word + 1);
		if (i && text_equal(words.items[i - 1], "--file"))
			login_add_path(search, GRANT_READ, word);
		else if (i && text_equal(words.items[i - 1], "--socket"))
			login_add_socket(search, word);
		else
			continue;
		names_place = true;
	}
	for (size_t i = 0; !names_place && i < COUNT_OF(helpers); i++) {
		if (!words_contain(helpers[i].names, name))
			continue;
		const string_list files = words_split(arena, helpers[i].files, " ");
		const string_list sockets = words_split(arena, helpers[i].sockets, " ");
		VECTOR_EACH(file, files)
			login_add_path(search, GRANT_READ, *file);
		VECTOR_EACH(socket, sockets)
			login_add_socket(search, *socket);
		if (helpers[i].uses_keyring)
			login_add_keyring(search);
	}
	login_add_credentials(search, name);
}

/* The sandbox shows the user's settings without their credentials, such as a header's token. */
static void add_own_settings(struct login_search *search, const struct login_repository *repository)
{
	const struct evaluation *eval = search->eval;

	VECTOR_EACH(file, repository->user.files)
		if (layer_file_exists(*file) &&
		    access_to_read(
			    &eval->policy->sandbox.filesystem, &eval->checker->roots,
			    roots_resolve(search->arena, path_clean(search->arena, "/", *file)))
		                    .outcome == ACCESS_SECRET)
			login_add_path(search, GRANT_READ, *file);
}

static void add_https(struct login_search *search, const struct login_repository *repository,
                      const char *host)
{
	const string_list commands = helpers_for(search->arena, repository, host);

	VECTOR_EACH(command, commands)
		add_helper(search, *command);
	/* After each success `store` rewrites its file, and complains that it can't. */
	if (commands.count == 1 && text_starts_with(commands.items[0], "store")) {
		const char *key = arena_printf(search->arena, "credential.https://%s.helper", host);
		login_add_git_setting(search->eval, search->environment, key, "");
		login_add_git_setting(
			search->eval, search->environment, key,
			arena_printf(search->arena,
		                     "!f() { test \"$1\" != get || git credential-%s get; }; f",
		                     commands.items[0]));
	}
	if (strstr(login_file_text(search->arena, login_path(search->eval, "~/.netrc")), host))
		login_add_path(search, GRANT_READ, "~/.netrc");
	add_own_settings(search, repository);
}

static const char *users_ssh_command(struct login_search *search,
                                     const struct login_repository *repository)
{
	const git_settings *const layers[] = {&repository->user.settings,
	                                      &repository->local.settings};
	const char *command = login_variable(search->eval, "GIT_SSH_COMMAND"), *set = "ssh";

	for (size_t i = 0; i < COUNT_OF(layers); i++)
		VECTOR_EACH(setting, *layers[i])
			if (login_setting_is(setting, "core", "sshcommand"))
				set = setting->value;
	return command ? command : set;
}

static const char *add_ssh(struct login_search *search, const struct login_repository *repository,
                           const char *alias)
{
	struct arena *arena = search->arena;
	const char *command = users_ssh_command(search, repository);
	const char *settings = login_path(search->eval, "~/.ssh/config");
	const string_list words = words_split(arena, command, " \t=\"'");
	bool names_settings = false;

	for (size_t i = 1; i < words.count; i++) {
		if (words_contain("-i -F IdentityFile UserKnownHostsFile", words.items[i - 1]))
			login_add_path(search, GRANT_READ, words.items[i]);
		names_settings |= text_equal(words.items[i], "-F");
	}
	/*
	 * In a user namespace the system's settings seem to be a stranger's, and ssh refuses those
	 * that they include. Nor can it write in ~/.ssh. polrun's option leads it to the proxy.
	 */
	login_add_setting(
		search,
		arena_printf(arena,
	                     "GIT_SSH_COMMAND=%s%s%s -o ControlPath=none -o UpdateHostKeys=no "
	                     "${POLRUN_SSH_OPTION:+-o \"$POLRUN_SSH_OPTION\"}",
	                     command, names_settings ? "" : " -F ",
	                     names_settings                ? ""
	                     : layer_file_exists(settings) ? text_shell_quoted(arena, settings)
	                                                   : "/dev/null"));
	search->use->required = true;
	return login_add_ssh_keys(search, alias);
}

static bool is_ssh(const char *url)
{
	return !strstr(url, "://") || text_starts_with(url, "ssh://") ||
	       text_starts_with(url, "git+ssh://");
}

void login_for_git_address(struct login_search *search, const struct login_repository *repository,
                           const char *url)
{
	struct endpoint endpoint;

	if (!url || !login_url_endpoint(url, &endpoint) ||
	    !(is_ssh(url) || text_starts_with(url, "http"))) {
		login_add_route(search, url, NULL);
	} else if (is_ssh(url)) {
		login_add_route(search, url, add_ssh(search, repository, endpoint.host));
	} else {
		add_https(search, repository, endpoint.host);
		login_add_route(search, url, endpoint.host);
	}
}

/* The same project over https counts too, but not another port or a plainer protocol. */
static bool is_own(struct arena *arena, const string_list *own, const char *url)
{
	struct endpoint wanted, known;

	VECTOR_EACH(each, *own)
		if (text_equal(*each, url) ||
		    (text_starts_with(url, "https://") && endpoint_from_url(url, &wanted) &&
		     wanted.port == 443 && login_url_endpoint(*each, &known) &&
		     text_equal(wanted.host, known.host) &&
		     strcasecmp(login_url_project(arena, url), login_url_project(arena, *each)) ==
		             0))
			return true;
	return false;
}

void login_for_git(struct login_search *search)
{
	struct evaluation *eval = search->eval;
	struct login_use *use = search->use;
	const struct login_repository *repository =
		login_repository_at(eval, login_git_folder(eval, use->by));
	const string_list own = login_remote_urls(search->arena, repository);
	const bool pushes = use->by->remote.form == REMOTE_WRITES;

	use->required = pushes;
	use->reads_own &= repository->own;
	VECTOR_EACH(effect, eval->proof->effects) {
		if (effect->by != use->by || effect->kind != EFFECT_CONNECT)
			continue;
		const char *url = effect->path ? login_rewritten_url(search->arena,
		                                                     &repository->user.settings,
		                                                     effect->path, pushes)
		                               : NULL;
		use->reads_own &= url && is_own(search->arena, &own, url);
		login_for_git_address(search, repository, url);
		/* An address that isn't known yet is most likely on a host like the others. */
		for (size_t i = 0; !url && i < own.count; i++)
			login_for_git_address(search, repository, own.items[i]);
		if (!url && !own.count && pushes) {
			add_https(search, repository, "unknown.invalid");
			add_ssh(search, repository, "");
		}
	}
	use->reads_own &= use->routed;
}
