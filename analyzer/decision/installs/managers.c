#include "analyzer/decision/installs/managers.h"

#include <ctype.h>
#include <strings.h>

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define PIP_FLAGS                                                                                        \
	" -U --upgrade -q -qq --quiet -v --verbose --no-deps --pre --no-cache-dir --no-cache --dry-run " \
	"--force-reinstall --reinstall --no-input --no-color --disable-pip-version-check --no-build "    \
	"--only-binary=:all: --prefer-binary --no-warn-script-location --no-progress "

/* Each Yarn has its own flag. A later one refuses the first one's, so a wrong answer is safe. */
#define YARN_FLAG                                                                                  \
	"$(yarn --version | grep -q '^[2-9]' && echo --mode=skip-build || echo --ignore-scripts)"

static const struct manager managers[] = {
	{"npm", "", " install i add ci ",
         " -D -P -O -E -S -s -q --save --save-dev --save-prod --save-optional --save-peer --save-exact --no-save "
         "--production --legacy-peer-deps --no-audit --no-fund --no-progress --silent --quiet --verbose --dry-run "
         "--ignore-scripts --ignore-scripts=true --prefer-offline --prefer-online --offline --no-package-lock "
         "--package-lock-only --no-optional --workspaces ",
         " --omit --include --loglevel ", ECOSYSTEM_NODE, false, NULL},
	{"pnpm", "", " install i add ",
         " -D -P -O -E -w -r -s --save-dev --save-prod --save-optional --save-peer --save-exact --prod --dev --silent "
         "--frozen-lockfile --no-frozen-lockfile --lockfile-only --prefer-offline --offline --ignore-scripts "
         "--no-optional --workspace-root --recursive ",
         " --loglevel ", ECOSYSTEM_NODE, false, "--ignore-scripts --ignore-pnpmfile"},
	{"yarn", "", " install add ",
         " -D -P -O -E -T -W -s --dev --peer --optional --exact --tilde --production --frozen-lockfile --immutable "
         "--pure-lockfile --prefer-offline --offline --ignore-scripts --ignore-engines --non-interactive --silent "
         "--no-progress ",
         " ", ECOSYSTEM_NODE, false, YARN_FLAG},
	{"bun", "", " install i add a ",
         " -d -D -E -p --dev --optional --peer --exact --production --frozen-lockfile --no-save --dry-run --silent "
         "--verbose --no-progress --no-summary --ignore-scripts --lockfile-only ",
         " --omit ", ECOSYSTEM_NODE, false, "--ignore-scripts"},
	{"pip", "", " install ", PIP_FLAGS, " --progress-bar ", ECOSYSTEM_PYTHON, true, NULL},
	/* Before 3.11, only -I keeps the working folder's modules from being imported. */
	{"python", "-m pip ", " install ", PIP_FLAGS, " --progress-bar ", ECOSYSTEM_PYTHON, true,
         "-I"},
	{"uv", "pip ", " install ", PIP_FLAGS, " ", ECOSYSTEM_PYTHON, true, "--no-build"},
	{"uv", "", " add ", " --dev -q --quiet -U --upgrade --no-sync --no-build --no-progress ",
         " --group --optional ", ECOSYSTEM_PYTHON, true, NULL},
};

const char *const *install_environment(enum ecosystem ecosystem)
{
	static const char *const node[] = {
		"npm_config_ignore_scripts=true",
		"pnpm_config_ignore_scripts=true",
		"YARN_ENABLE_SCRIPTS=false",
		"YARN_IGNORE_SCRIPTS=true",
		"YARN_IGNORE_PATH=1",
		NULL,
	};
	static const char *const python[] = {"PIP_ONLY_BINARY=:all:", "UV_NO_BUILD=1",
	                                     "PYTHONSAFEPATH=1", NULL};

	return ecosystem == ECOSYSTEM_NODE ? node : python;
}

bool install_word_is_listed(const char *word, size_t length, const char *list)
{
	for (const char *at = list; *at; at += strcspn(at + 1, " ") + 1)
		if (length && strncmp(at + 1, word, length) == 0 && at[length + 1] == ' ')
			return !memchr(word, ' ', length);
	return false;
}

/* pip3 and python3.12 are pip and python. */
static bool is_program(const char *name, const char *program)
{
	return *name == *program && text_starts_with(name, program) &&
	       !name[strlen(program) + strspn(name + strlen(program), "0123456789.")];
}

static size_t after_words(const struct invocation *command, const char *words)
{
	size_t index = 1;

	for (size_t length; *words; words += length + 1, index++) {
		length = strcspn(words, " ");
		if (strlen(invocation_word(command, index)) != length ||
		    strncmp(invocation_word(command, index), words, length) != 0)
			return 0;
	}
	return index;
}

static bool only_tells(const struct invocation *command)
{
	static const char *const options[] = {"-v", "--version", "-h", "--help"};

	return TEXT_IN(invocation_word(command, 1), options);
}

struct install_form install_form_of(const struct invocation *command)
{
	for (size_t i = 0; command->name && i < COUNT_OF(managers); i++) {
		const struct manager *manager = &managers[i];
		size_t at = is_program(command->name, manager->program)
		                    ? after_words(command, manager->before)
		                    : 0;
		if (at == 0)
			continue;
		while (*invocation_word(command, at) == '-')
			at++;
		const char *word = invocation_word(command, at);
		if (install_word_is_listed(word, strlen(word), manager->installs) ||
		    (text_equal(manager->program, "yarn") && at == command->arguments.count &&
		     !only_tells(command)))
			return (struct install_form){manager, at};
		/* `npm --registry URL install`: an option's value stood where the subcommand
		 * should. */
		for (size_t k = at + 1;
		     *invocation_word(command, at - 1) == '-' && k < command->arguments.count; k++)
			if (text_equal(invocation_word(command, k), "install") ||
			    text_equal(invocation_word(command, k), "add"))
				return (struct install_form){manager, k};
	}
	return (struct install_form){0};
}

static bool is_archive(const char *word)
{
	static const char *const endings[] = {".tgz", ".tar",  ".gz",  ".bz2", ".xz",
	                                      ".zip", ".whl",  ".tbz", ".txz", ".tlz",
	                                      ".lz",  ".lzma", ".zst", ".egg", ".git"};
	const size_t length = strcspn(word, "[");

	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (length >= strlen(endings[i]) &&
		    strncasecmp(word + length - strlen(endings[i]), endings[i],
		                strlen(endings[i])) == 0)
			return true;
	return false;
}

bool install_version_is_plain(const char *version)
{
	if (text_starts_with(version, "npm:"))
		return !strchr(version + 4, ':') &&
		       install_package_is_plain(version + 4, ECOSYSTEM_NODE);
	return *version != '.' && !version[strspn(version, LETTERS_AND_DIGITS ".-+^~<>=*| ")] &&
	       !is_archive(version);
}

bool install_package_is_plain(const char *word, enum ecosystem ecosystem)
{
	if (ecosystem == ECOSYSTEM_NODE && *word == '@') {
		word += 1 + strspn(word + 1, LETTERS_AND_DIGITS "._-");
		if (*word++ != '/')
			return false;
	}
	const char *rest = word + strspn(word, LETTERS_AND_DIGITS "._-");
	if (!isalnum((unsigned char)*word) || is_archive(word))
		return false;
	if (ecosystem == ECOSYSTEM_NODE)
		return !*rest || (*rest == '@' && install_version_is_plain(rest + 1));
	return !rest[strspn(rest, LETTERS_AND_DIGITS "._-[],<>=!~*+ ")];
}
