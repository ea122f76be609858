#include "analyzer/prover/variables.h"

#include "analyzer/prover/outer_shell.h"
#include "policy/rules/places.h"

enum value_rule { PLAIN_WORD, LOCALE_NAME, ZONE_NAME, NO_PAGER, NO_EDITOR, ANY_TEXT };

static const struct harmless {
	const char *pattern;
	enum value_rule rule;
} harmless[] = {
	{"LANG", LOCALE_NAME},
	{"LC_*", LOCALE_NAME},
	{"TZ", ZONE_NAME},
	{"NO_COLOR", PLAIN_WORD},
	{"FORCE_COLOR", PLAIN_WORD},
	{"CLICOLOR", PLAIN_WORD},
	{"CLICOLOR_FORCE", PLAIN_WORD},
	{"CI", PLAIN_WORD},
	{"TERM", PLAIN_WORD},
	{"GIT_OPTIONAL_LOCKS", PLAIN_WORD},
	{"GIT_TERMINAL_PROMPT", PLAIN_WORD},
	{"GIT_AUTHOR_*", ANY_TEXT},
	{"GIT_COMMITTER_*", ANY_TEXT},
	{"GIT_EDITOR", NO_EDITOR},
	{"GIT_SEQUENCE_EDITOR", NO_EDITOR},
	{"PAGER", NO_PAGER},
	{"GIT_PAGER", NO_PAGER},
	{"GH_PAGER", NO_PAGER},
};

/* zsh evaluates what is assigned to these as arithmetic. */
static const char *const harmless_numbers[] = {"COLUMNS", "LINES"};

/* The shell obeys these, or sets them itself. */
static const char *const of_any_shell[] = {
	"_",
	"BASH*",
	"CDPATH",
	"CHILD_MAX",
	"COMP_*",
	"COMPREPLY",
	"COPROC",
	"DIRSTACK",
	"EMACS",
	"ENV",
	"EPOCH*",
	"EUID",
	"EXECIGNORE",
	"FCEDIT",
	"FIGNORE",
	"FUNCNAME",
	"FUNCNEST",
	"GLOBIGNORE",
	"GLOBSORT",
	"GROUPS",
	"HIST*",
	"histchars",
	"HOME",
	"HOSTFILE",
	"IFS",
	"IGNOREEOF",
	"INPUTRC",
	"LINENO",
	"MAIL*",
	"MAPFILE",
	"OLDPWD",
	"OPTARG",
	"OPTERR",
	"OPTIND",
	"PATH",
	"PIPESTATUS",
	"POSIXLY_CORRECT",
	"POSIX_PEDANTIC",
	"PPID",
	"PROMPT*",
	"PS[0-9]",
	"PWD",
	"RANDOM",
	"READLINE_*",
	"SECONDS",
	"SHELL",
	"SHELLOPTS",
	"SHLVL",
	"SRANDOM",
	"TEXTDOMAIN*",
	"TIMEFORMAT",
	"TMOUT",
	"TMPDIR",
	"UID",
	"auto_resume",
	"*_functions",
	"COLUMNS",
	"LINES",
};

static const char *const of_zsh[] = {
	"ARGC",      "ARGV0",        "argv",        "*aliases",  "builtins",    "cdpath",
	"commands",  "DIRSTACKSIZE", "dirstack",    "dis_*",     "EGID",        "ERRNO",
	"fignore",   "FPATH",        "fpath",       "func*",     "GID",         "history*",
	"job*",      "KEY*",         "keymaps",     "LISTMAX",   "LOGCHECK",    "mailpath",
	"manpath",   "MODULE_PATH",  "module_path", "modules",   "nameddirs",   "*NULLCMD",
	"options",   "parameters",   "patchars",    "path",      "pipestatus",  "prompt",
	"PSVAR",     "psvar",        "REPORT*",     "reswords",  "RPROMPT*",    "RPS[12]",
	"SAVEHIST",  "signals",      "SPROMPT",     "status",    "STTY",        "termcap",
	"terminfo",  "TIMEFMT",      "TMPPREFIX",   "TMPSUFFIX", "TRY_BLOCK_*", "TTY*",
	"userdirs",  "usergroups",   "USERNAME",    "WATCH*",    "watch",       "widgets",
	"WORDCHARS", "ZDOTDIR",      "ZLE_*",       "zle_*",     "ZSH*",        "zsh_*",
	"ZBEEP",     "PERIOD",       "BAUD",        "MATCH",     "MBEGIN",      "MEND",
	"match",     "mbegin",       "mend",
};

/* Programs obey these, and the agent's shell may export one that this process doesn't have. */
static const char *const of_programs[] = {
	"LD_*",       "DYLD_*",        "GIT_*",   "GCONV_PATH",    "GLIBC_*",      "LANG*",
	"LC_*",       "LOCPATH",       "NLSPATH", "MALLOC_*",      "TZ*",          "TERM*",
	"*PAGER",     "*EDITOR",       "VISUAL",  "LESS*",         "XDG_*",        "SSH_*",
	"PYTHON*",    "PIP_*",         "NODE_*",  "NPM_CONFIG_*",  "npm_config_*", "PERL*",
	"RUBY*",      "GO[A-Z]*",      "CARGO_*", "RUST*",         "JAVA_*",       "*_OPTIONS",
	"*_OPTS",     "*_CONFIG_PATH", "AWK*",    "*_PROXY",       "*_proxy",      "VIRTUAL_ENV",
	"CMDCHECK_*", "UV_*",          "YARN_*",  "pnpm_config_*",
};

static const char *const integers[] = {
	"BASHPID", "EPOCHSECONDS", "EUID",    "LINENO", "PIPESTATUS",
	"PPID",    "RANDOM",       "SECONDS", "UID",
};

/* Earlier words of the command end up in these. */
static const char *const echoes[] = {"_",      "BASH_*", "DIRSTACK", "FUNCNAME", "MAPFILE",
                                     "OLDPWD", "OPTARG", "REPLY",    "PWD"};

static bool matches_any(const char *name, const char *const *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if ((*patterns[i] == '*' || *patterns[i] == *name) &&
		    path_name_matches(patterns[i], name, CASE_EXACT))
			return true;
	return false;
}

#define MATCHES_ANY(name, table) matches_any(name, table, COUNT_OF(table))

static bool is_made_of(const char *text, const char *others)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

	for (; *text; text++)
		if (!strchr(letters, *text) && !strchr(others, *text))
			return false;
	return true;
}

static bool obeys_rule(const char *text, enum value_rule rule)
{
	switch (rule) {
	case LOCALE_NAME:
		/* In Big5 and its like, a quote or a backslash can be the second byte of a letter.
		 */
		return is_made_of(text, ".") &&
		       (!*text || text_equal(text, "C") || text_equal(text, "POSIX") ||
		        text_ends_with(text, ".UTF-8") || text_ends_with(text, ".utf8"));
	case ZONE_NAME:
		return *text != '/' && is_made_of(text, "/+");
	case NO_PAGER:
		return !*text || text_equal(text, "cat");
	case NO_EDITOR:
		return text_equal(text, "true") || text_equal(text, ":");
	case ANY_TEXT:
		return true;
	default:
		return is_made_of(text, "");
	}
}

bool variable_is_harmless(const char *name, const struct argument *value)
{
	if (TEXT_IN(name, harmless_numbers))
		return value_traits(value) & TRAIT_INTEGER;
	for (const struct harmless *entry = harmless; entry < harmless + COUNT_OF(harmless);
	     entry++) {
		if (!path_name_matches(entry->pattern, name, CASE_EXACT))
			continue;
		bool obeys = value_is_known(value) && !value->many &&
		             (!value->text || obeys_rule(value->text, entry->rule));
		VECTOR_EACH(choice, value->choices)
			obeys &= obeys_rule(*choice, entry->rule);
		return obeys;
	}
	return false;
}

/* The TMPDIR that the launcher will set, if it outlasts the command; else NULL. */
static const char *lasting_temp(const struct proof_request *request)
{
	VECTOR_EACH(entry, request->policy->sandbox.environment.set)
		if (text_starts_with(*entry, "TMPDIR="))
			return request->roots->chat_temp ? *entry + strlen("TMPDIR=") : NULL;
	return request->roots->chat_temp;
}

bool variable_is_harmless_in_sandbox(const char *name)
{
	/* These only change how the code that a program would run anyway is found, or behaves. */
	static const char *const settings[] = {
		"PYTHONPATH",
		"PYTHONHASHSEED",
		"PYTHONIOENCODING",
		"PYTHONUTF8",
		"PYTHONFAULTHANDLER",
		"PYTHONDEVMODE",
		"PYTHONDONTWRITEBYTECODE",
		"PYTHONUNBUFFERED",
		"NODE_PATH",
		"NODE_ENV",
		"NODE_NO_WARNINGS",
		"RUBYLIB",
		"PERL5LIB",
		"GOOS",
		"GOARCH",
		"GOMAXPROCS",
		"GOCACHE",
		"CARGO_TARGET_DIR",
		"CARGO_TERM_COLOR",
		"RUST_*",
		"VIRTUAL_ENV",
		"LANG*",
		"LC_*",
		"TZ",
		"TERM",
		"COLUMNS",
		"LINES",
	};
	/* These name a program to start, or give one options that can. */
	static const char *const starting[] = {
		"CC",        "CXX",       "CPP",        "LD",       "AR",        "MAKE*",
		"*FLAGS",    "*OPTS",     "*OPT",       "*_ARGS",   "*COMMAND*", "*_CMD",
		"*SHELL*",   "*WRAPPER*", "*LAUNCHER*", "*ASKPASS", "BROWSER",   "*_BIN",
		"*_PROGRAM", "*PLUGINS",  "*PRELOAD*",  "*_HOME",   "*_CONFIG*", "*_config_*",
		"*RC",       "*_RSH",
	};

	return MATCHES_ANY(name, settings) ||
	       !(MATCHES_ANY(name, of_any_shell) || MATCHES_ANY(name, of_zsh) ||
	         MATCHES_ANY(name, of_programs) || MATCHES_ANY(name, starting));
}

bool variable_may_steer(const char *name, const char *text)
{
	const struct argument value = argument_from(text, (struct span){0});

	return !variable_is_harmless(name, &value) &&
	       (MATCHES_ANY(name, of_any_shell) || MATCHES_ANY(name, of_zsh) ||
	        MATCHES_ANY(name, of_programs));
}

const char *variable_inherited(const struct proof_request *request, const char *name)
{
	const size_t length = strlen(name);

	if (text_equal(name, "TMPDIR") && lasting_temp(request))
		return lasting_temp(request);
	for (const char *const *entry = request->environment; *entry; entry++)
		if (**entry == *name && strncmp(*entry, name, length) == 0 &&
		    (*entry)[length] == '=')
			return *entry + length + 1;
	return NULL;
}

bool call_variable(const struct call *call, const char *name, const char **text)
{
	const struct binding *binding = world_variable(call->world, name);

	*text = binding ? binding->value.text : variable_inherited(call->request, name);
	return !binding || (binding->exported && *text);
}

struct argument variable_home(struct prover *prover, const struct world *world, struct span span)
{
	const struct binding *binding = world_variable(world, "HOME");

	return argument_from(
		binding ? binding->value.text : variable_inherited(prover->request, "HOME"), span);
}

static bool belongs_to_shell(const struct prover *prover, const char *name)
{
	return MATCHES_ANY(name, of_any_shell) ||
	       (prover->shell == SHELL_ZSH && MATCHES_ANY(name, of_zsh));
}

struct argument variable_value(struct prover *prover, const struct world *world, const char *name,
                               struct span span)
{
	const struct binding *binding = world_variable(world, name);
	struct argument value = {.span = span};

	if (binding && (value_is_known(&binding->value) || binding->value.traits))
		return binding->value;
	if (text_equal(name, "HOME"))
		return variable_home(prover, world, span);
	if (text_equal(name, "TMPDIR") && !binding && lasting_temp(prover->request))
		return argument_from(lasting_temp(prover->request), span);
	prover->uses_passing_temp |= text_equal(name, "TMPDIR") && !binding;
	if (text_equal(name, "PWD") && !binding)
		return argument_from(world->pwd, span);
	outer_shell_check_variable(prover, name, span);
	/* One that is set on some paths only may still hold what was inherited. */
	if (variable_is_credential(name) && (!binding || variable_inherited(prover->request, name)))
		prover_reason(prover, (struct reason){REASON_SECRET,
		                                      arena_printf(prover->arena,
		                                                   "$%s holds a credential", name),
		                                      span, .variable = name});
	if (prover->shell == SHELL_ZSH && MATCHES_ANY(name, of_zsh))
		prover_unproven(prover, span, REASON_VARIABLE, "zsh gives $%s a meaning of its own",
		                name);
	if (binding || MATCHES_ANY(name, echoes))
		return value;
	const char *inherited = variable_inherited(prover->request, name);
	if (TEXT_IN(name, integers) && !inherited)
		value.traits = TRAITS_OF_NUMBER | TRAIT_NO_DASH;
	else
		value.traits = text_traits(inherited ? inherited : "") & TRAIT_NO_WILDCARD;
	return value;
}

static const struct world *bind_within_limit(struct prover *prover, const struct world *world,
                                             struct binding binding, struct span span)
{
	if (strstr(binding.name, RANDOM_NAME))
		prover_unproven(prover, span, REASON_VALUE, "%s may be a name that mktemp picks",
		                binding.name);
	binding.value.span = span;
	world = world_bind(prover->arena, world, binding);
	if (world_size(world) > MAX_VARIABLES)
		prover_give_up(prover, span, "variables and functions", MAX_VARIABLES);
	return world;
}

const struct world *variable_bind(struct prover *prover, const struct world *world,
                                  struct binding binding, struct span span)
{
	if (binding.is_function)
		return bind_within_limit(prover, world, binding, span);
	/* The usual name for a value that isn't wanted; every command overwrites it. */
	if (text_equal(binding.name, "_") && !binding.exported && !binding.is_array)
		return world;
	const struct binding *before = world_variable(world, binding.name);

	binding.exported |= (before && before->exported) ||
	                    belongs_to_shell(prover, binding.name) ||
	                    MATCHES_ANY(binding.name, of_programs) ||
	                    variable_inherited(prover->request, binding.name);
	if (binding.exported &&
	    (binding.is_array || !variable_is_harmless(binding.name, &binding.value)))
		prover_reason(
			prover,
			(struct reason){
				REASON_VARIABLE,
				arena_printf(
					prover->arena,
					"setting %s can change what the shell or a program does",
					binding.name),
				span, .variable = binding.name});
	return bind_within_limit(prover, world, binding, span);
}

const struct world *variable_assign(struct prover *prover, const struct world *world,
                                    const char *name, const struct argument *value,
                                    struct span span)
{
	return variable_bind(prover, world, (struct binding){.name = name, .value = *value}, span);
}

const struct world *variable_lend(struct prover *prover, const struct world *world,
                                  const char *name, const struct argument *value)
{
	return bind_within_limit(prover, world,
	                         (struct binding){.name = name, .exported = true, .value = *value},
	                         value->span);
}
