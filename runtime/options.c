#include "runtime/options.h"

#include "policy/rules/domain.h"

#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>

const char options_help[] =
	"Usage: polrun [OPTIONS] -c 'COMMAND'\n"
	"       polrun [OPTIONS] -- PROGRAM [ARGUMENT...]\n"
	"       polrun [OPTIONS] --probe[=quick|machine]\n"
	"       polrun --self-test\n"
	"Runs a command inside the walls that a compiled policy describes.\n"
	"\n"
	"  -p, --bundle FILE       the policy, from polc build (default: the current bundle)\n"
	"      --policy-hash HASH  refuse a bundle that was made from another policy\n"
	"  -w, --workspace DIR     default: the enclosing repository, else the current folder\n"
	"      --read-only         nothing is writable but the command's own TMPDIR\n"
	"      --git-commits       git may write its index, objects and refs\n"
	"      --git-config-copy NAME  with that: .git/config looks like a link to cmdcheck's copy\n"
	"      --git-rebase        with that: a rebase that has stopped can go on\n"
	"      --git-alone         with that: no other command may write to .git meanwhile\n"
	"      --network MODE      off, registries, allowlist or open\n"
	"      --allow-domain NAME one more allowed domain\n"
	"      --allow-read PATH   this may be read, even if it is a secret\n"
	"      --allow-write PATH  this may be changed, even if it is protected\n"
	"      --allow-port PORT   this port of the host's loopback can be reached\n"
	"      --allow-socket PATH this unix socket of the host's can be reached\n"
	"      --allow-variable NAME  this variable is passed on, even if it is a credential\n"
	"      --deny-write PATH   make this file or folder read-only too\n"
	"      --mask PATH         hide this file or folder too\n"
	"      --no-links DIR      follow no symbolic link that lies in this folder (Linux)\n"
	"      --search DIR        search this folder for secrets too, node_modules and all\n"
	"      --partial-search    start even if the search for secrets can't finish\n"
	"      --ask-fd N|OUT,IN   ask about new domains on this socket, or these pipes\n"
	"      --publish PORT      open this port of the command's on the host's 127.0.0.1\n"
	"      --no-sockets        no network and no loopback either: starts faster\n"
	"      --no-caches         leave the real caches read-only, with no private layer\n"
	"      --env NAME=VALUE    set a variable\n"
	"      --unset NAME        remove one\n"
	"      --keep-fd N         leave this descriptor open in the command\n"
	"      --shell PROGRAM     what runs -c (default: bash)\n"
	"      --timeout SECONDS   end the command after this long\n"
	"      --detached          go on when the calling process ends\n"
	"      --chat DIR          share processes, loopback and TMPDIR with this chat's commands\n"
	"      --label TEXT        what the chat's list of running commands calls this one\n"
	"      --server            count against the chat's limit on servers from the start\n"
	"      --keeps-running     tell the command's new files from yours, which slows it a little\n"
	"      --socket-owners     let lsof and the like see which process of the chat has a socket\n"
	"      --no-wait           end a moment sooner, and leave the caller one orphan to reap\n"
	"      --report FILE       write what happened, as JSON\n"
	"      --quiet             no hint after a failed command\n"
	"      --probe             set the sandbox up, run nothing, and say in JSON what holds\n"
	"      --probe=quick       the same, answered by the exit status alone\n"
	"      --probe=machine     with no policy or workspace: 0 all walls, 1 weaker ones, 2 none\n"
	"      --self-test         try each wall and some everyday tools, and print a report\n"
	"      --help, --version\n"
	"\n"
	"Exit status: the command's; 128+N after signal N; 124 after a time-out; 125 if polrun\n"
	"itself fails; 126 if the program can't be run; 127 if it isn't found.\n"
	"\n"
	"Examples:\n"
	"  polrun -c 'npm test'\n"
	"  polrun --read-only --timeout 30 -- grep -rn TODO .\n"
	"  polrun --network registries --report /tmp/run.json -c 'npm install'\n";

static const char *const mode_names[] = {
	[NETWORK_OFF] = "off",
	[NETWORK_REGISTRIES] = "registries",
	[NETWORK_ALLOWLIST] = "allowlist",
	[NETWORK_OPEN] = "open",
};

/* The letters after the first three only tell the long options apart. */
static const struct option known[] = {
/* These come first, so that a grant's kind is its index. */
#define X(kind, name, field, flag) {flag, required_argument, NULL, 'G'},
	GRANT_KINDS(X)
#undef X
		{"command", required_argument, NULL, 'c'},
	{"bundle", required_argument, NULL, 'p'},
	{"workspace", required_argument, NULL, 'w'},
	{"policy-hash", required_argument, NULL, '#'},
	{"read-only", no_argument, NULL, 'r'},
	{"git-commits", no_argument, NULL, 'g'},
	{"git-config-copy", required_argument, NULL, 'y'},
	{"git-rebase", no_argument, NULL, 'b'},
	{"git-alone", no_argument, NULL, 'A'},
	{"no-links", required_argument, NULL, 'l'},
	{"network", required_argument, NULL, 'n'},
	{"deny-write", required_argument, NULL, 'W'},
	{"mask", required_argument, NULL, 'm'},
	{"search", required_argument, NULL, 'f'},
	{"partial-search", no_argument, NULL, 'F'},
	{"ask-fd", required_argument, NULL, 'a'},
	{"publish", required_argument, NULL, 'u'},
	{"no-sockets", no_argument, NULL, 'S'},
	{"no-caches", no_argument, NULL, 'E'},
	{"socket-owners", no_argument, NULL, 'O'},
	{"env", required_argument, NULL, 'e'},
	{"unset", required_argument, NULL, 'U'},
	{"keep-fd", required_argument, NULL, 'k'},
	{"shell", required_argument, NULL, 's'},
	{"timeout", required_argument, NULL, 't'},
	{"detached", no_argument, NULL, 'D'},
	{"chat", required_argument, NULL, 'C'},
	{"label", required_argument, NULL, 'L'},
	{"server", no_argument, NULL, 'R'},
	{"keeps-running", no_argument, NULL, 'K'},
	{"hold", required_argument, NULL, 'H'},
	{"no-wait", no_argument, NULL, 'N'},
	{"report", required_argument, NULL, 'o'},
	{"quiet", no_argument, NULL, 'q'},
	{"probe", optional_argument, NULL, 'P'},
	{"self-test", no_argument, NULL, 'T'},
	{"help", no_argument, NULL, 'h'},
	{"version", no_argument, NULL, 'V'},
	{0},
};

const char *network_mode_text(enum network_mode mode)
{
	return mode_names[mode];
}

int options_number(const char *text, char stop)
{
	char *end;
	const long value = strtol(text, &end, 10);

	return *text >= '0' && *text <= '9' && *end == stop && value < INT_MAX ? (int)value : -1;
}

static int open_descriptor(const char *text, char stop)
{
	const int descriptor = options_number(text, stop);

	return descriptor > 2 && fcntl(descriptor, F_GETFD) >= 0 ? descriptor : -1;
}

/* Returns NULL, or what the option takes. */
static const char *take_value(struct arena *arena, int option, const char *value,
                              struct options *options)
{
	const char *comma = strchr(value, ',');

	switch (option) {
	case 'y':
		options->git_config_copy = value;
		return text_starts_with(value, "config.") && !strchr(value, '/')
		               ? NULL
		               : "a file name that starts with \"config.\"";
	case 'n':
		for (size_t i = 0; i < COUNT_OF(mode_names); i++) {
			if (text_equal(value, mode_names[i])) {
				options->network = (enum network_mode)i;
				options->sets_network = true;
				return NULL;
			}
		}
		return "off, registries, allowlist or open";
	case 'W':
		VECTOR_PUSH(arena, options->unwritable, path_clean(arena, "/", value));
		return *value == '/' ? NULL : "an absolute path";
	case 'm':
		VECTOR_PUSH(arena, options->masks, path_clean(arena, "/", value));
		return *value == '/' ? NULL : "an absolute path";
	case 'l':
		VECTOR_PUSH(arena, options->linkless, path_clean(arena, "/", value));
		return *value == '/' ? NULL : "an absolute path";
	case 'C':
	case 'H':
		options->chat = value;
		options->action = option == 'H' ? ACTION_HOLD : options->action;
		return *value == '/' ? NULL : "an absolute path";
	case 'f':
		VECTOR_PUSH(arena, options->search.folders, value);
		return *value == '/' ? NULL : "an absolute path";
	case 'a':
		options->question_fd = open_descriptor(value, comma ? ',' : '\0');
		options->answer_fd = open_descriptor(comma ? comma + 1 : value, '\0');
		return options->question_fd >= 0 && options->answer_fd >= 0
		               ? NULL
		               : "one or two open descriptors above 2";
	case 'u':
		VECTOR_PUSH(arena, options->publish, port_from_text(value, strlen(value)));
		return port_from_text(value, strlen(value)) ? NULL : "a port from 1 to 65535";
	case 'e':
		VECTOR_PUSH(arena, options->variables, value);
		return *value != '=' && strchr(value, '=') ? NULL : "NAME=VALUE";
	case 'U':
		VECTOR_PUSH(arena, options->variables, value);
		return *value && !strchr(value, '=') ? NULL : "a variable's name";
	case 'k':
		VECTOR_PUSH(arena, options->kept_descriptors, open_descriptor(value, '\0'));
		return open_descriptor(value, '\0') >= 0 ? NULL : "an open descriptor above 2";
	case 't':
		options->timeout_seconds = (uint64_t)options_number(value, '\0');
		return options_number(value, '\0') > 0 ? NULL : "a whole number of seconds above 0";
	default:
		options->action =
			text_equal(value, "quick") ? ACTION_QUICK_PROBE : ACTION_MACHINE_PROBE;
		return text_equal(value, "quick") || text_equal(value, "machine")
		               ? NULL
		               : "quick, machine or no value";
	}
}

static const char *take_grant(struct arena *arena, enum grant_kind kind, const char *text,
                              struct options *options)
{
	struct grant grant;
	const char *wanted = grant_parse(arena, kind, text, &grant);

	if (!wanted)
		grant_add(arena, &options->grants, grant);
	return wanted;
}

static const char *take_command(struct arena *arena, const char *shell, const char *script,
                                char **words, struct options *options)
{
	if (script && *words)
		return "give -c COMMAND or -- PROGRAM, not both";
	VECTOR_PUSH(arena, options->command, NULL);
	if (script) {
		const char *const start[] = {shell, "-c", "--", script};
		for (size_t i = 0; i < COUNT_OF(start); i++)
			VECTOR_PUSH(arena, options->command, start[i]);
	}
	for (; *words; words++)
		VECTOR_PUSH(arena, options->command, *words);
	VECTOR_PUSH(arena, options->command, NULL);
	options->command.items++;
	options->command.count -= 2;
	if (!options->command.count && options->action == ACTION_RUN)
		return "nothing to run: give -c COMMAND or -- PROGRAM (see --help)";
	return NULL;
}

const char *options_parse(struct arena *arena, int count, char **words, struct options *options)
{
	const char *shell = "bash", *script = NULL;
	bool *const switches[CHAR_MAX] = {
		['r'] = &options->read_only,      ['g'] = &options->git_commits,
		['q'] = &options->quiet,          ['D'] = &options->detached,
		['S'] = &options->no_sockets,     ['N'] = &options->no_wait,
		['F'] = &options->search.partial, ['R'] = &options->server,
		['K'] = &options->keeps_running,  ['E'] = &options->no_caches,
		['O'] = &options->socket_owners,  ['b'] = &options->git_rebase,
		['A'] = &options->git_alone,
	};
	const char **const texts[CHAR_MAX] = {
		['#'] = &options->policy_hash, ['p'] = &options->bundle,
		['w'] = &options->workspace,   ['s'] = &shell,
		['o'] = &options->report,      ['c'] = &script,
		['L'] = &options->label,
	};
	int index = 0;

	*options = (struct options){.question_fd = -1, .answer_fd = -1};
	for (int option, at = 1;
	     (option = getopt_long(count, words, "+:c:p:w:h", known, &index)) > 0; at = optind) {
		const char *wanted = NULL;
		if (option == '?' || option == ':')
			return arena_printf(arena, "%s: %s (see --help)", words[at],
			                    option == ':' ? "needs a value" : "unknown option");
		if (switches[option])
			*switches[option] = true;
		else if (texts[option])
			*texts[option] = optarg;
		else if (option == 'h' || option == 'V')
			options->action = option == 'h' ? ACTION_HELP : ACTION_VERSION;
		else if (option == 'T' && count > 2)
			return "--self-test takes no other option or command";
		else if (option == 'T')
			options->action = ACTION_SELF_TEST;
		else if (option == 'P' && !optarg)
			options->action = ACTION_PROBE;
		else if (option == 'G')
			wanted = take_grant(arena, (enum grant_kind)index, optarg, options);
		else
			wanted = take_value(arena, option, optarg, options);
		if (wanted)
			return arena_printf(arena, "--%s takes %s, not '%s'", known[index].name,
			                    wanted, optarg);
	}
	return take_command(arena, shell, script, words + optind, options);
}

static bool has_grant(const struct options *options, enum grant_kind kind)
{
	VECTOR_EACH(grant, options->grants)
		if (grant->kind == kind)
			return true;
	return false;
}

/* Paths are left to the plan, which has to follow their links first. */
static void apply_grant(struct arena *arena, struct grant grant, struct sandbox_rules *rules)
{
	if (grant.kind == GRANT_HOST)
		VECTOR_PUSH(arena, rules->network.allowed_domains,
		            (struct domain_rule){.pattern = grant.value});
	else if (grant.kind == GRANT_PORT)
		VECTOR_PUSH(arena, rules->network.host_ports,
		            port_from_text(grant.value, strlen(grant.value)));
	else if (grant.kind == GRANT_SOCKET)
		VECTOR_PUSH(arena, rules->network.unix_sockets,
		            (struct path_rule){.pattern = path_pattern_of(arena, grant.value),
		                               .written = grant.value});
	else if (grant.kind == GRANT_VARIABLE)
		VECTOR_PUSH(arena, rules->environment.pass, grant.value);
}

static const char *apply_network(struct arena *arena, const struct options *options,
                                 struct network_rules *rules)
{
	const bool has_domains = has_grant(options, GRANT_HOST);

	if (options->no_sockets) {
		if (options->network != NETWORK_OFF || has_domains || options->publish.count ||
		    has_grant(options, GRANT_PORT) || has_grant(options, GRANT_SOCKET))
			return "--no-sockets rules out --network, --allow-domain, --allow-port, "
			       "--allow-socket and --publish";
		*rules = (struct network_rules){.mode = NETWORK_OFF};
		return NULL;
	}
	if (has_domains && rules->managed_domains_only)
		return "--allow-domain: the managed policy allows only its own domains";
	if (options->sets_network)
		rules->mode = options->network;
	else if (has_domains && rules->mode < NETWORK_ALLOWLIST)
		rules->mode = NETWORK_ALLOWLIST;
	if (rules->mode > rules->ceiling)
		return arena_printf(arena, "network mode %s: the managed policy allows at most %s",
		                    mode_names[rules->mode], mode_names[rules->ceiling]);
	return NULL;
}

const char *options_apply(struct arena *arena, const struct options *options, struct bundle *bundle)
{
	struct filesystem_rules *files = &bundle->rules.filesystem;

	if (options->policy_hash && !text_equal(options->policy_hash, bundle->policy_hash))
		return "the bundle was made from another policy than the one that decided; run polc build with the same layers";
	if (options->git_commits && bundle->held & HELD_GIT)
		return "--git-commits: the managed policy keeps git read-only";
	if (options->publish.count && bundle->held & HELD_PORTS)
		return "--publish: the managed policy sets allowLocalBinding to false";
	if (has_grant(options, GRANT_HOST) && bundle->held & HELD_DOMAINS)
		return "--allow-domain: the managed policy allows only the domains that it lists";
	VECTOR_EACH(grant, options->grants) {
		if (bundle->held & (unsigned)HELD_GRANTS << grant->kind)
			return arena_printf(arena, "--%s: the managed policy rules such grants out",
			                    grant_spellings[grant->kind].flag);
		apply_grant(arena, *grant, &bundle->rules);
	}
	VECTOR_EACH(path, options->unwritable)
		VECTOR_PUSH(arena, files->deny_write,
		            (struct path_rule){.pattern = path_pattern_of(arena, *path),
		                               .written = *path});
	files->git_commits |= options->git_commits;
	if (options->no_caches)
		files->caches = CACHES_NONE;
	if (options->read_only)
		files->disabled = false;
	return apply_network(arena, options, &bundle->rules.network);
}

uint64_t options_timeout(const struct options *options, const struct bundle *bundle)
{
	const uint64_t limit = bundle->rules.limits.timeout_seconds,
		       asked = options->timeout_seconds;

	return asked && (!limit || asked < limit) ? asked : limit;
}
