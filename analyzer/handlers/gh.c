/* gh: which repositories a call is about, and whether `gh api` only reads. */
#include "analyzer/catalogue/tables.h"
#include "analyzer/handlers/graphql.h"
#include "analyzer/handlers/jq.h"
#include "analyzer/prover/run.h"
#include "policy/rules/domain.h"

#include <strings.h>

#define DOWNLOAD_HOSTS "*.githubusercontent.com *.blob.core.windows.net codeload.github.com"

program_handler handle_gh;

struct gh_call {
	struct call *call;
	struct arena *arena;
	const struct command_line *line;
	const char *subcommand;
	const char *host; /* where a name without one is looked for; "" if that isn't known */
	struct remote_use *remote;
};

static bool is(const struct gh_call *gh, const char *subcommands)
{
	const string_list names = words_split(gh->arena, subcommands, "|");

	return text_is_one_of(gh->subcommand, names.items, names.count);
}

/* Without a project, it is about something else on that host. */
static void add_project(const struct gh_call *gh, const char *host, const char *project)
{
	char normal[DOMAIN_SIZE];

	VECTOR_PUSH(gh->arena, gh->remote->repositories,
	            arena_printf(gh->arena, "%s/%s",
	                         domain_normalize(host, strlen(host), normal) ? normal : "",
	                         project));
}

/* [HOST/]OWNER/NAME, or a web address that starts so. `text` is NULL if it isn't known. */
static void add_repository(const struct gh_call *gh, const char *text)
{
	const bool is_url = text && text_starts_with(text, "https://");
	const string_list parts =
		words_split(gh->arena, !text ? "" : text + (is_url ? strlen("https://") : 0), "/");
	const bool has_host = is_url ? parts.count >= 3 : parts.count == 3;

	if (!text || strpbrk(text + (is_url ? strlen("https://") : 0), ":@,"))
		add_project(gh, "", "");
	else if (has_host || (!is_url && parts.count == 2))
		add_project(gh, has_host ? parts.items[0] : gh->host,
		            arena_printf(gh->arena, "%s/%s", parts.items[has_host],
		                         parts.items[has_host + 1]));
	else
		add_project(gh, gh->host, "");
}

static void add_each(const struct gh_call *gh, const struct argument *word)
{
	const string_list texts = value_texts(gh->arena, word);

	if (!texts.count)
		add_repository(gh, NULL);
	VECTOR_EACH(text, texts)
		add_repository(gh, *text);
}

static void add_downloads(const struct gh_call *gh, const char *hosts)
{
	gh->remote->hosts = words_split(gh->arena, hosts, " ");
}

/* A search's words can name more places to look in. */
static void check_search(const struct gh_call *gh, const struct argument *word)
{
	static const char *const widening[] = {"repo:", "org:", "user:", "owner:", " OR "};
	bool widens = !word->text || text_equal(word->text, "OR");

	for (size_t i = 0; !widens && i < COUNT_OF(widening); i++)
		widens = strcasestr(word->text, widening[i]) != NULL;
	if (widens)
		add_project(gh, gh->host, "");
}

/*
 * A pull request or an issue may be given by its address, or as OWNER/NAME#1. A tag, a run or a
 * job goes into the request's path as it is, where ".." leads out of the repository.
 */
static void check_selector(const struct gh_call *gh, const struct argument *word)
{
	const string_list texts = value_texts(gh->arena, word);
	const bool takes_address = text_starts_with(gh->subcommand, "pr ") ||
	                           text_starts_with(gh->subcommand, "issue ");

	if (!texts.count && !(value_traits(word) & (TRAIT_INTEGER | TRAIT_NO_PATH)))
		add_project(gh, gh->host, "");
	VECTOR_EACH(text, texts)
		if (strstr(*text, "://") || strstr(*text, "..") ||
		    (**text != '#' && strpbrk(*text, "#%")))
			add_repository(gh, takes_address && text_starts_with(*text, "https://")
			                           ? *text
			                           : NULL);
}

static void note_git(const struct gh_call *gh, const char *folder)
{
	const struct span span = gh->call->invocation->span;

	gh->remote->starts_git = true;
	if (!is(gh, "repo clone")) {
		call_note(gh->call, EFFECT_WRITE, NULL, span);
		call_note(gh->call, EFFECT_WRITE, folder, span);
	} else {
		call_note(gh->call, EFFECT_CREATE, folder, span);
		if (folder)
			call_note(gh->call, EFFECT_CREATE, path_join(gh->arena, folder, ".git"),
			          span);
	}
}

static void judge_words(const struct gh_call *gh)
{
	const struct command_line *line = gh->line;
	const argument_list *operands = &line->operands;
	const char *workspace = gh->call->request->roots->workspace;
	const char *last = operands->count ? operands->items[operands->count - 1].text : NULL;
	const bool searches = text_starts_with(gh->subcommand, "search ");

	if (searches && (!gh->remote->repositories.count || command_line_option(line, "--owner")))
		add_project(gh, gh->host, "");
	VECTOR_EACH(option, line->options)
		if (text_equal(option->name, "-S") ||
		    (searches && option->has_value && !words_contain("-q -t -R", option->name)))
			check_search(gh, &option->value);
		else if (text_equal(option->name, "-j"))
			check_selector(gh, &option->value);
	VECTOR_EACH(operand, *operands) {
		if (searches)
			check_search(gh, operand);
		else if (operand == operands->items && is(gh, "repo view|repo clone"))
			add_each(gh, operand);
		else if (operand == operands->items && !strchr(gh->subcommand, '*'))
			check_selector(gh, operand);
	}
	if (is(gh, "repo clone"))
		note_git(gh, last && operands->count == 1 ? path_last_name(last) : last);
	else if (workspace && (is(gh, "pr checkout") ||
	                       (is(gh, "pr merge|pr close") && command_line_option(line, "-d"))))
		note_git(gh, path_join(gh->arena, workspace, ".git"));
	if (is(gh, "run *|release *") || command_line_option(line, "--log") ||
	    command_line_option(line, "--log-failed"))
		add_downloads(gh, DOWNLOAD_HOSTS);
	else if (is(gh, "release create"))
		add_downloads(gh, "uploads.github.com");
	gh->remote->starts_git |= is(gh, "repo *");
}

/* gh fills these in from the folder's repository. */
static bool is_placeholder(const char *project)
{
	return text_equal(project, "{owner}/{repo}") || text_equal(project, ":owner/:repo");
}

static void add_endpoint(const struct gh_call *gh, const char *path)
{
	struct endpoint endpoint;
	const char *host = gh->host;

	if (strstr(path, "://")) {
		const bool usual = text_starts_with(path, "https://api.github.com/");
		if (!usual) {
			add_project(gh, endpoint_from_url(path, &endpoint) ? endpoint.host : "",
			            "");
			return;
		}
		host = "github.com";
		path += strlen("https://api.github.com/");
	}
	const char *plain = arena_strndup(gh->arena, path, strcspn(path, "?"));
	const string_list parts = words_split(gh->arena, plain, "/");
	/* gh fills in the branch's name, which may spell ".." with escapes. */
	const bool in_repository = parts.count >= 3 && text_equal(parts.items[0], "repos") &&
	                           !strstr(plain, "/..") && !strcasestr(plain, "%2e") &&
	                           !strchr(plain, '\\') && !strstr(plain, "{branch}") &&
	                           !strstr(plain, ":branch");
	const char *project =
		in_repository ? arena_printf(gh->arena, "%s/%s", parts.items[1], parts.items[2])
			      : "";

	if (!is_placeholder(project) || !text_equal(host, "github.com"))
		add_project(gh, host, project);
	if (text_ends_with(plain, "/logs") || text_ends_with(plain, "/zip") ||
	    strstr(plain, "ball") || strstr(plain, "/assets/"))
		add_downloads(gh, DOWNLOAD_HOSTS);
}

static bool is_harmless_header(const char *header)
{
	static const char *const names[] = {"Accept:", "X-GitHub-Api-Version:"};

	for (size_t i = 0; header && i < COUNT_OF(names); i++)
		if (strncasecmp(header, names[i], strlen(names[i])) == 0)
			return true;
	return false;
}

/* Collects the fields as "name=value". False if one isn't known, or comes from a file. */
static bool read_fields(const struct gh_call *gh, string_list *fields)
{
	bool known = true;

	VECTOR_EACH(option, gh->line->options) {
		if (!words_contain("-f -F", option->name))
			continue;
		const char *text = option->value.text, *value = text ? strstr(text, "=@") : NULL;
		const bool from_file = value && text_equal(option->name, "-F");
		if (from_file)
			call_touch_unless_dash(
				gh->call,
				&(struct argument){.text = value + 2, .span = option->span},
				EFFECT_READ);
		known &= text && !from_file && *text != '=';
		VECTOR_PUSH(gh->arena, *fields, text ? text : "");
	}
	return known;
}

static bool query_only_reads(const struct gh_call *gh, const string_list *fields)
{
	string_list projects = {0};
	size_t queries = 0;
	bool reads = true;

	VECTOR_EACH(field, *fields) {
		if (!text_starts_with(*field, "query"))
			continue;
		queries++;
		reads &= text_starts_with(*field, "query=") &&
		         graphql_reads_repositories(gh->arena, *field + strlen("query="), fields,
		                                    &projects);
	}
	VECTOR_EACH(project, projects)
		if (!is_placeholder(*project) || !text_equal(gh->host, "github.com"))
			add_project(gh, gh->host, *project);
	return reads && queries == 1;
}

/* Any field makes the request a POST, unless a method is given. */
static void judge_api(const struct gh_call *gh)
{
	const struct command_line *line = gh->line;
	const struct given_option *method = command_line_option(line, "-X");
	const char *verb = !method ? NULL : method->value.text ? method->value.text : "";
	const string_list paths = line->operands.count
	                                  ? value_texts(gh->arena, line->operands.items)
	                                  : (string_list){0};
	string_list fields = {0};
	bool reads = read_fields(gh, &fields) && !command_line_option(line, "--input");

	VECTOR_EACH(option, line->options)
		reads &= !text_equal(option->name, "-H") || is_harmless_header(option->value.text);
	if (paths.count == 1 && text_equal(paths.items[0], "graphql")) {
		reads &= query_only_reads(gh, &fields) && (!verb || strcasecmp(verb, "POST") == 0);
	} else {
		reads &= verb ? strcasecmp(verb, "GET") == 0 || strcasecmp(verb, "HEAD") == 0
		              : !fields.count;
		if (!paths.count)
			add_project(gh, gh->host, "");
		VECTOR_EACH(path, paths)
			add_endpoint(gh, *path);
	}
	if (!reads)
		gh->remote->form = REMOTE_WRITES;
}

static const char *default_host(const struct call *call, const struct command_line *line)
{
	const struct given_option *named = command_line_option(line, "--hostname");
	const char *host = NULL;

	if (!named && line->subcommand && text_starts_with(line->subcommand, "auth "))
		named = command_line_option(line, "-h");
	if (named)
		return named->value.text ? named->value.text : "";
	return !call_variable(call, "GH_HOST", &host) ? "" : host && *host ? host : "github.com";
}

static void add_named_repositories(const struct gh_call *gh)
{
	const given_options *const levels[] = {&gh->line->outer_options, &gh->line->options};
	const argument_list *words = &gh->line->operands;
	const char *inherited = NULL;

	for (size_t i = 0; i < COUNT_OF(levels); i++)
		VECTOR_EACH(option, *levels[i])
			if (text_equal(option->name, "-R"))
				add_each(gh, &option->value);
	/* A subcommand that isn't described has all its words as operands. */
	for (size_t i = 1; strchr(gh->subcommand, '*') && i < words->count; i++)
		if (words->items[i - 1].text &&
		    words_contain("-R --repo", words->items[i - 1].text))
			add_each(gh, &words->items[i]);
	if (!call_variable(gh->call, "GH_REPO", &inherited) || (inherited && *inherited))
		add_repository(gh, inherited);
	if (text_starts_with(gh->subcommand, "auth ") && command_line_option(gh->line, "-h"))
		add_project(gh, gh->host, "");
}

static bool asks_for_help(const struct invocation *invocation)
{
	const char *last = invocation->arguments.items[invocation->arguments.count - 1].text;

	/* After an option, the word may be that option's value. */
	for (size_t i = 1; i + 1 < invocation->arguments.count; i++)
		if (argument_may_be_option(&invocation->arguments.items[i]))
			return false;
	return last && words_contain("--help -h", last);
}

void handle_gh(struct call *call, const struct command_line *line)
{
	struct invocation *invocation = call->invocation;
	const struct gh_call gh = {call,
	                           call->arena,
	                           line,
	                           line->subcommand ? line->subcommand : "",
	                           default_host(call, line),
	                           &invocation->remote};

	if (is(&gh, "version") && line->operands.count)
		call_unproven(call, invocation->span, REASON_OPTION, "gh version takes no words");
	if (is(&gh, "version|help") || (!line->subcommand && !line->operands.count) ||
	    asks_for_help(invocation)) {
		invocation->remote.form = REMOTE_NONE;
		return;
	}
	add_named_repositories(&gh);
	if (is(&gh, "api"))
		judge_api(&gh);
	else
		judge_words(&gh);
	VECTOR_EACH(option, line->options)
		if (text_equal(option->name, "-q"))
			jq_check_filter(call, option->value.text, option->value.span);

	const string_list *named = &gh.remote->repositories;
	const char *host = named->count ? arena_strndup(gh.arena, named->items[0],
	                                                strcspn(named->items[0], "/"))
	                                : gh.host;
	call_connect(call,
	             !*host ? NULL
	                    : arena_printf(gh.arena, "https://%s%s",
	                                   text_equal(host, "github.com") ? "api." : "", host),
	             invocation->span);
}
