/*
 * polrun's report lists what the proxy and the supervisor refused. The rest shows only in the
 * command's error messages, so each path in one is checked: it counts only if the sandbox closes it
 * while the same step would have worked outside.
 */
#include "cmdcheck/session/obstacles.h"

#include "analyzer/decision/child.h"
#include "cmdcheck/session/complaints.h"
#include "policy/rules/address.h"
#include "policy/rules/domain.h"
#include "policy/rules/home.h"
#include "policy/rules/places.h"

#include <errno.h>
#include <limits.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_OBSTACLES = 32, MOST_SHOWN = 4 };

struct search {
	struct arena *arena;
	const struct evidence *evidence;
	const struct path_roots *roots;
	struct filesystem_rules rules; /* with the command's grants */
	string_list folders;           /* where a relative path may start */
	unsigned complained;           /* every kind of complaint in the output */
	bool makes_folders;
	obstacle_list found;
	size_t hits; /* repeated ones too */
};

static void add(struct search *search, enum obstacle_kind kind, struct grant grant,
                const char *message)
{
	search->hits++;
	VECTOR_EACH(known, search->found)
		if (text_equal(known->message, message))
			return;
	if (search->found.count < MOST_OBSTACLES)
		VECTOR_PUSH(search->arena, search->found,
		            (struct obstacle){kind, grant, message, search->makes_folders});
}

static bool has_kind(const obstacle_list *obstacles, enum grant_kind kind)
{
	VECTOR_EACH(obstacle, *obstacles)
		if (obstacle->grant.kind == kind)
			return true;
	return false;
}

static const char *text_of(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static bool is_mentioned(const struct search *search, const char *word)
{
	return complaints_mention(search->evidence->output.bytes, search->evidence->output.length,
	                          word);
}

static const char *shown(const struct search *search, const char *path)
{
	return roots_short_path(search->arena, search->roots, path);
}

static bool is_own_file(const struct search *search, const char *path)
{
	for (size_t i = 0; i < places_protected.count; i++)
		if (strstr(places_protected.items[i].text, "cmdcheck") &&
		    path_pattern_depth(places_protected.items[i], search->roots, path,
		                       CASE_FOLDED) >= 0)
			return true;
	return false;
}

/* A Read() or Edit() rule is a wall too, and its message belongs with the refusal. */
static const char *advice_of(const struct search *search, const struct path_rule *wall)
{
	VECTOR_EACH(rule, search->evidence->checker->policy->permissions.deny)
		if (wall && rule->message && text_equal(rule->written, wall->written))
			return arena_printf(search->arena, ": %s", rule->message);
	return "";
}

static void add_path(struct search *search, struct grant grant, struct access access,
                     const char *how)
{
	/* allowWrite doesn't lift a mask. */
	const bool writes = grant.kind == GRANT_WRITE && access.outcome != ACCESS_SECRET;
	const char *setting =
		access.rule ? arena_printf(search->arena, "%s, %s", access.rule->written,
	                                   origin_text(search->arena, access.rule->origin))
		: access.outcome == ACCESS_PROTECTED ? "it is protected"
		: writes                             ? "sandbox.filesystem.allowWrite"
						     : "sandbox.filesystem.allowRead";
	/* Whoever can write cmdcheck's own files decides every later command. */
	const bool is_own = is_own_file(search, grant.value);
	const bool is_login = access.outcome == ACCESS_SECRET &&
	                      !path_is_within(grant.value, search->roots->workspace);

	add(search,
	    is_own     ? OBSTACLE_FINAL
	    : is_login ? OBSTACLE_LOGIN
	               : OBSTACLE_GRANT,
	    grant,
	    arena_printf(search->arena, "the sandbox %s %s (%s)%s", how, shown(search, grant.value),
	                 setting, advice_of(search, access.rule)));
}

static bool is_masked(const struct search *search, const char *path)
{
	const json_t *masks = json_object_get(search->evidence->report, "masked");

	for (size_t i = 0; i < json_array_size(masks); i++)
		if (text_equal(path, text_of(json_array_get(masks, i), "path")))
			return true;
	return false;
}

/* `may_be_new` is false for a bare word, which is a path only if something has that name. */
static void try_path(struct search *search, unsigned kinds, const char *named, bool may_be_new)
{
	const char *path = roots_resolve(search->arena, named), *existing = path;
	struct stat status;

	while (may_be_new && existing[1] && access(existing, F_OK) != 0)
		existing = path_parent(search->arena, existing);
	const bool exists = existing == path;
	if (stat(existing, &status) != 0 || !existing[1])
		return;
	if (exists && S_ISSOCK(status.st_mode)) {
		if (access(path, W_OK) == 0 && !(kinds & COMPLAINT_READ_ONLY) &&
		    !grant_is_covered(&search->rules.grants, (struct grant){GRANT_SOCKET, path}))
			add(search, OBSTACLE_GRANT, (struct grant){GRANT_SOCKET, path},
			    arena_printf(
				    search->arena,
				    "the sandbox closed the socket %s (sandbox.network.allowUnixSockets)",
				    shown(search, path)));
		return;
	}
	const struct access read = access_to_read(&search->rules, search->roots, path);
	/* A secret's name proves no mask, unless its folder is closed too. */
	const bool by_name =
		read.builtin && read.builtin->anchor == ANCHOR_ANYWHERE &&
		access_to_read(&search->rules, search->roots, path_parent(search->arena, path))
				.outcome == ACCESS_GRANTED;
	if (exists && kinds & (COMPLAINT_DENIED | COMPLAINT_ABSENT) && access(path, R_OK) == 0 &&
	    (is_masked(search, path) || (read.outcome != ACCESS_GRANTED && !by_name))) {
		add_path(search, (struct grant){GRANT_READ, path}, read, "masked");
		return;
	}
	const struct access write = access_to_write(&search->rules, search->roots, path);
	const bool is_git_commit = search->evidence->answer->profile.git_commits && write.builtin &&
	                           text_equal(write.builtin->text, ".git") &&
	                           !(kinds & (COMPLAINT_READ_ONLY | COMPLAINT_BUSY));
	if (kinds & (COMPLAINT_READ_ONLY | COMPLAINT_DENIED | COMPLAINT_BUSY) && !is_git_commit &&
	    write.outcome != ACCESS_GRANTED && access(existing, W_OK) == 0 &&
	    (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		add_path(search, (struct grant){GRANT_WRITE, path}, write, "refused a write to");
	else if (kinds & (COMPLAINT_READ_ONLY | COMPLAINT_BUSY) && exists &&
	         S_ISREG(status.st_mode) && status.st_nlink > 1 &&
	         path_is_within(path, search->roots->workspace))
		add(search, OBSTACLE_GRANT, (struct grant){GRANT_WRITE, path},
		    arena_printf(
			    search->arena,
			    "the sandbox refused a write to %s (it has a second hard link, which "
			    "may be outside the workspace)",
			    shown(search, path)));
}

static void try_word(struct search *search, unsigned kinds, const char *word)
{
	struct arena *arena = search->arena;
	const json_t *masks = json_object_get(search->evidence->report, "masked");
	const size_t before = search->hits;

	if (text_starts_with(word, "~/"))
		word = path_join(arena, search->roots->home, word + 2);
	/* The // of unix:///run/docker.sock is harmless, but that of a web address is no path. */
	if (strlen(word) >= PATH_MAX || (text_starts_with(word, "//") && word[2] != '/'))
		return;
	VECTOR_EACH(folder, search->folders)
		if (search->hits == before)
			try_path(search, kinds, path_clean(arena, *folder, word),
			         strchr(word, '/') && (!strchr(word, ' ') || strchr("/.", *word)));
	/* A script may have changed its folder, which leaves only the end of the path to go by. */
	for (size_t i = 0;
	     i < json_array_size(masks) && search->hits == before && kinds & COMPLAINT_DENIED;
	     i++) {
		const char *mask = text_of(json_array_get(masks, i), "path");
		if (*word != '/' && text_ends_with(mask, path_clean(arena, "/", word)))
			try_path(search, kinds, mask, false);
	}
}

/* Something listens there if the port can't be bound. Connecting would show up in its log. */
static bool is_taken(const struct sockaddr *address, socklen_t length)
{
	const int probe = socket(address->sa_family, SOCK_STREAM, 0);

	setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
	const bool taken = bind(probe, address, length) != 0 && errno == EADDRINUSE;
	close(probe);
	return taken;
}

/* A server on "localhost" may have taken only ::1. */
static bool host_listens_on(uint16_t port)
{
	const struct sockaddr_in v4 = {.sin_family = AF_INET,
	                               .sin_port = htons(port),
	                               .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	const struct sockaddr_in6 v6 = {
		.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};

	return is_taken((const struct sockaddr *)&v4, sizeof v4) ||
	       is_taken((const struct sockaddr *)&v6, sizeof v6);
}

static void try_port(struct search *search, uint16_t port)
{
	const struct grant grant = {GRANT_PORT, arena_printf(search->arena, "%u", port)};
	const json_t *published = json_object_get(search->evidence->report, "published");

	for (size_t i = 0; i < json_array_size(published); i++)
		if (json_integer_value(json_array_get(published, i)) == port)
			return;
	VECTOR_EACH(open, search->evidence->checker->policy->sandbox.network.host_ports)
		if (*open == port)
			return;
	if (port && search->evidence->answer->profile.network != NETWORK_OPEN &&
	    !grant_is_covered(&search->rules.grants, grant) && host_listens_on(port))
		add(search, OBSTACLE_GRANT, grant,
		    arena_printf(
			    search->arena,
			    "the sandbox kept it from port %u of this machine (sandbox.network.hostPorts)",
			    port));
}

/* Without a proxy, only the message says which website it was. */
static void try_website(struct search *search, const struct complaint *complaint, const char *word)
{
	char host[DOMAIN_SIZE];

	if (search->evidence->answer->profile.network != NETWORK_OFF || !strchr(word, '.') ||
	    !domain_normalize(word, strlen(word), host) || domain_is_address(host) ||
	    address_refusal_of_host(host) || !complaints_name_host(complaint->line, word))
		return;
	const char *kept = arena_strdup(search->arena, host);
	add(search, OBSTACLE_GRANT, (struct grant){GRANT_HOST, kept},
	    arena_printf(search->arena, "the sandbox kept it from %s (sandbox.network.mode)",
	                 kept));
}

static void read_complaints(struct search *search)
{
	const struct buffer *output = &search->evidence->output;
	const complaint_list complaints =
		complaints_in(search->arena, output->bytes, output->length);

	VECTOR_EACH(complaint, complaints) {
		search->complained |= complaint->kinds;
		/* A line such as "./tool: line 2: ~/x: …" starts with the name of its own program.
		 */
		const size_t speaker = strcspn(complaint->line, ": ");
		const bool has_subject = strchr(complaint->line + speaker, '/');
		const char *path = "";
		VECTOR_EACH(word, complaint->words) {
			const size_t before = search->hits;
			/* Quoted texts come first, and a part of a path that counts is no other
			 * path. */
			if (strstr(path, *word) || (has_subject && strlen(*word) == speaker &&
			                            text_starts_with(complaint->line, *word)))
				continue;
			if (complaint->kinds & COMPLAINT_REFUSED)
				try_port(search, port_from_text(path_last_name(*word),
				                                strlen(path_last_name(*word))));
			if (complaint->kinds & COMPLAINT_NO_NETWORK)
				try_website(search, complaint, *word);
			else if (!search->rules.disabled)
				try_word(search, complaint->kinds, *word);
			path = search->hits > before ? *word : path;
		}
	}
}

static void read_network_refusal(struct search *search, const json_t *refusal)
{
	const char *host = text_of(refusal, "host"), *reason = text_of(refusal, "reason");
	const uint16_t port = (uint16_t)json_integer_value(json_object_get(refusal, "port"));
	const struct grant grant = {GRANT_HOST, *host ? host : NULL};
	const bool is_port = text_equal(text_of(refusal, "kind"), "port") ||
	                     (text_equal(reason, "address") && address_is_loopback(host));
	/* A name may lead to this machine. No yes opens any other address that is refused. */
	const bool around_proxy = text_equal(reason, "direct") ||
	                          text_ends_with(text_of(refusal, "setting"), ".hostPorts");

	/* Many tools try to call home, and succeed without it. */
	if (!search->evidence->status && !is_mentioned(search, host) &&
	    !(search->complained & (is_port ? COMPLAINT_REFUSED : COMPLAINT_NO_NETWORK)))
		return;
	if (is_port)
		try_port(search, port);
	else if (*host || !has_kind(&search->found, GRANT_HOST))
		add(search,
		    around_proxy                     ? OBSTACLE_NETWORK
		    : text_equal(reason, "unlisted") ? OBSTACLE_GRANT
		                                     : OBSTACLE_FINAL,
		    grant, text_of(refusal, "message"));
}

static void read_report(struct search *search)
{
	const json_t *refusals = json_object_get(search->evidence->report, "refusals");

	for (size_t i = 0; i < json_array_size(refusals); i++) {
		const json_t *refusal = json_array_get(refusals, i);
		const char *path = text_of(refusal, "path");
		if (!*path)
			read_network_refusal(search, refusal);
		else
			add_path(search, (struct grant){GRANT_WRITE, path},
			         access_to_write(&search->rules, search->roots, path),
			         "refused a write to");
	}
}

static bool is_listed(const string_list *patterns, const char *name)
{
	VECTOR_EACH(pattern, *patterns)
		if (path_name_matches(*pattern, name, CASE_EXACT))
			return true;
	return false;
}

static void find_dropped_variables(struct search *search)
{
	const struct environment_rules *rules =
		&search->evidence->checker->policy->sandbox.environment;

	for (const char *const *entry = child_own_environment(); *entry; entry++) {
		const struct grant grant = {
			GRANT_VARIABLE, arena_strndup(search->arena, *entry, strcspn(*entry, "="))};
		const bool by_policy = is_listed(&rules->drop, grant.value);
		if ((by_policy || (variable_is_credential(grant.value) &&
		                   !is_listed(&rules->pass, grant.value) &&
		                   !grant_is_covered(&search->rules.grants, grant))) &&
		    is_mentioned(search, grant.value))
			add(search, by_policy ? OBSTACLE_FINAL : OBSTACLE_GRANT, grant,
			    arena_printf(search->arena,
			                 "the sandbox left out the variable %s (sandbox.env.%s)",
			                 grant.value, by_policy ? "drop" : "pass"));
	}
}

obstacle_list obstacles_find(struct arena *arena, const struct evidence *evidence)
{
	const struct answer *answer = evidence->answer;
	struct search search = {arena, evidence, &evidence->checker->roots,
	                        .rules = evidence->checker->policy->sandbox.filesystem};

	search.makes_folders =
		is_mentioned(&search, "mkdir") || is_mentioned(&search, "mkdirSync") ||
		is_mentioned(&search, "makedirs") || is_mentioned(&search, "create directory") ||
		is_mentioned(&search, "create dir");
	search.rules.grants = answer->profile.grants;
	search.rules.home_guard = &(struct home_guard){.arena = arena};
	VECTOR_PUSH(arena, search.folders, answer->cwd);
	VECTOR_EACH(each, answer->proof->invocations)
		if ((*each)->cwd && search.folders.count < MOST_SHOWN &&
		    !text_is_one_of((*each)->cwd, search.folders.items, search.folders.count))
			VECTOR_PUSH(arena, search.folders, (*each)->cwd);
	read_complaints(&search);
	read_report(&search);
	if (evidence->status)
		find_dropped_variables(&search);
	if (search.complained & COMPLAINT_LINK && answer->profile.guard.linkless.count)
		add(&search, OBSTACLE_FINAL, (struct grant){.kind = GRANT_READ},
		    "while a command has your login, the sandbox follows no symbolic link in the project");
	/* Without a path these prove little, unless the command has failed too. */
	if (evidence->status && search.complained & COMPLAINT_READ_ONLY &&
	    !has_kind(&search.found, GRANT_WRITE))
		add(&search, OBSTACLE_SANDBOX, (struct grant){.kind = GRANT_WRITE},
		    search.roots->workspace
		            ? "the sandbox refused a write (sandbox.filesystem.allowWrite)"
		            : "there is no workspace to write in, as ~ and / never count (--workspace)");
	if (search.complained & COMPLAINT_NO_NETWORK && evidence->status &&
	    !has_kind(&search.found, GRANT_HOST) && answer->profile.network != NETWORK_OPEN)
		add(&search, OBSTACLE_NETWORK, (struct grant){.kind = GRANT_HOST},
		    "the sandbox kept it from the network (sandbox.network.mode)");
	return search.found;
}

const char *obstacles_text(struct arena *arena, const obstacle_list *obstacles)
{
	struct buffer out = {.arena = arena};
	const size_t first = obstacles->count > MOST_SHOWN ? obstacles->count - MOST_SHOWN : 0;

	for (size_t i = first; i < obstacles->count; i++)
		buffer_printf(&out, "%s%s", i > first ? "; " : "",
		              text_visible(arena, obstacles->items[i].message));
	if (first)
		buffer_printf(&out, "; and %zu more", first);
	return buffer_text(&out);
}
