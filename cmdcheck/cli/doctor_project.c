#include "cmdcheck/cli/doctor_project.h"

#include "analyzer/decision/child.h"
#include "analyzer/decision/grants.h"
#include "analyzer/decision/saved/store.h"
#include "base/file.h"
#include "grammar/git_obeyed.h"
#include "policy/rules/git_layout.h"
#include "policy/rules/search.h"
#include "policy/rules/secret_files.h"

#include <regex.h>
#include <stdlib.h>
#include <strings.h>

enum { FILE_LIMIT = 1 << 20, MOST_NEEDS = 20, MOST_GROUPS = 8 };

#define SERVICES "postgres[a-z]*|mysql|mariadb|rediss?|mongodb|amqps?|sqlserver|memcached"
#define LOOPBACK "(localhost|127\\.0\\.0\\.1)"

/* How settings name a service on this machine. The project's own web server needs no grant. */
static const struct port_sign {
	const char *pattern;
	size_t group;      /* that holds the port */
	const char *usual; /* the port, where the text has none */
} port_signs[] = {
	{"(" SERVICES ")[+a-z0-9]*://([^ /]*@)?" LOOPBACK ":([0-9]+)", 4, NULL},
	{"postgres[+a-z0-9]*://([^ /]*@)?" LOOPBACK "([/?\"' \r]|$)", 0, "5432"},
	{"(mysql|mariadb)[+a-z0-9]*://([^ /]*@)?" LOOPBACK "([/?\"' \r]|$)", 0, "3306"},
	{"redis://([^ /]*@)?" LOOPBACK "([/?\"' \r]|$)", 0, "6379"},
	{"mongodb://([^ /]*@)?" LOOPBACK "([/?\"' \r]|$)", 0, "27017"},
	{"(PG|DB_|DATABASE_|POSTGRES_|MYSQL_|REDIS_|MONGO_)PORT *= *[\"']?([0-9]+)", 2, NULL},
	/* A port that Compose publishes for a database, a cache or a queue. */
	{"[[ ,][\"']?(127\\.0\\.0\\.1:)?([0-9]+):(5432|3306|6379|27017|5672|1433|9200|11211)([^0-9]|$)",
         2, NULL},
};

static const char *const settings_files[] = {
	".env",
	".env.local",
	".env.development",
	".env.test",
	".env.example",
	"compose.yaml",
	"compose.yml",
	"docker-compose.yaml",
	"docker-compose.yml",
	"alembic.ini",
	"config/database.yml",
	"src/main/resources/application.properties",
	"src/main/resources/application.yml",
};

struct survey {
	struct arena *arena;
	const struct checker *checker;
	grant_list known; /* saved, in the policy, or listed already */
	project_needs needs;
};

static void need_grant(struct survey *survey, struct grant grant, const char *message)
{
	struct arena *arena = survey->arena;
	const char *kind = grant_spellings[grant.kind].name;

	if (grant_is_covered(&survey->known, grant) || survey->needs.count == MOST_NEEDS)
		return;
	grant_add(arena, &survey->known, grant);
	if (!survey->checker->saved->counts || !grants_are_permitted(survey->checker, grant))
		VECTOR_PUSH(arena, survey->needs,
		            (struct project_need){
				    kind,
				    arena_printf(arena, "%s, and the policy keeps it so", message),
				    NULL});
	else
		VECTOR_PUSH(
			arena, survey->needs,
			(struct project_need){kind, message,
		                              arena_printf(arena, "cmdcheck rules add %s %s", kind,
		                                           text_shell_quoted(arena, grant.value))});
}

/* Programs load these by themselves. Keys and tokens are better left closed until they are named.
 */
static void find_env_files(struct survey *survey)
{
	struct arena *arena = survey->arena;
	const struct path_roots *roots = &survey->checker->roots;
	const struct filesystem_rules *rules = &survey->checker->policy->sandbox.filesystem;
	const struct search_result result =
		search_run(arena, &(struct search_request){.rules = rules, .roots = roots});
	struct secret_files files = {.arena = arena, .roots = roots};

	VECTOR_EACH(found, result.findings) {
		const char *path = path_join(arena, found->folder, found->name);
		if (found->is_folder || found->in_dependency ||
		    !text_starts_with(found->name, ".env") ||
		    !path_is_within(path, roots->workspace) ||
		    secret_file_access(&files, access_to_read, rules, path).outcome !=
		            ACCESS_SECRET ||
		    secret_file_is_committed(&files, path))
			continue;
		need_grant(survey, (struct grant){GRANT_READ, path},
		           arena_printf(arena, "programs can't read %s, which is a secret",
		                        path + strlen(roots->workspace) + 1));
	}
}

static void find_ports_in(struct survey *survey, const char *name, const char *text,
                          const struct port_sign *sign)
{
	struct arena *arena = survey->arena;
	regmatch_t groups[MOST_GROUPS];
	regex_t pattern;

	if (regcomp(&pattern, sign->pattern, REG_EXTENDED | REG_NEWLINE) != 0)
		arena_fail(arena);
	for (; regexec(&pattern, text, MOST_GROUPS, groups, 0) == 0; text += groups[0].rm_eo) {
		const regmatch_t digits = groups[sign->group];
		const char *port = sign->usual
		                           ? sign->usual
		                           : arena_strndup(arena, text + digits.rm_so,
		                                           (size_t)(digits.rm_eo - digits.rm_so));
		struct grant grant;
		if (!grant_parse(arena, GRANT_PORT, port, &grant))
			need_grant(
				survey, grant,
				arena_printf(
					arena,
					"programs can't reach port %s of this machine, which %s names",
					grant.value, name));
	}
	regfree(&pattern);
}

static void find_ports(struct survey *survey)
{
	struct arena *arena = survey->arena;
	const struct network_rules *rules = &survey->checker->policy->sandbox.network;

	if (rules->mode == NETWORK_OPEN)
		return;
	VECTOR_EACH(port, rules->host_ports)
		grant_add(arena, &survey->known,
		          (struct grant){GRANT_PORT, arena_printf(arena, "%u", *port)});
	for (size_t i = 0; i < COUNT_OF(settings_files); i++) {
		struct buffer text = {.arena = arena};
		if (file_read(path_join(arena, survey->checker->roots.workspace, settings_files[i]),
		              FILE_LIMIT, &text) != 0)
			continue;
		for (size_t k = 0; k < COUNT_OF(port_signs); k++)
			find_ports_in(survey, settings_files[i], buffer_text(&text),
			              &port_signs[k]);
	}
}

static const char *last_value(const struct git_obeyed *obeyed, const char *section, const char *key)
{
	const char *value = "";

	VECTOR_EACH(setting, obeyed->settings)
		if (!setting->subsection && text_equal(setting->section, section) &&
		    text_equal(setting->key, key))
			value = setting->value ? setting->value : "true";
	return value;
}

static void find_signing(struct survey *survey)
{
	static const char *const truths[] = {"true", "yes", "on", "1"};
	struct arena *arena = survey->arena;
	const struct path_roots *roots = &survey->checker->roots;
	const struct git_layout layout = git_layout_at(arena, roots->workspace);
	struct git_obeyed obeyed = {.arena = arena, .home = roots->home};
	bool signs = false;

	if (!layout.top)
		return;
	git_obeyed_add_user(&obeyed, roots->config, child_own_environment());
	git_obeyed_add_file(&obeyed, path_join(arena, layout.common, "config"));
	for (size_t i = 0; i < COUNT_OF(truths); i++)
		signs |= strcasecmp(last_value(&obeyed, "commit", "gpgsign"), truths[i]) == 0;
	if (!signs)
		return;
	VECTOR_PUSH(
		arena, survey->needs,
		(struct project_need){
			"signing",
			text_equal(last_value(&obeyed, "gpg", "format"), "x509")
				? "commits will fail, because the sandbox can't sign with X.509"
				: "commits are signed, which needs no grant: cmdcheck signs them outside the sandbox",
			NULL});
}

project_needs project_needs_find(struct arena *arena, const struct checker *checker)
{
	struct survey survey = {arena, checker, .known = saved_grants(arena, checker->saved)};

	if (!checker->roots.workspace)
		return survey.needs;
	find_signing(&survey);
	find_ports(&survey);
	if (!checker->policy->sandbox.filesystem.disabled)
		find_env_files(&survey);
	return survey.needs;
}
