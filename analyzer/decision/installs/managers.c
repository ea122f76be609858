#include "analyzer/decision/installs/managers.h"

#include "analyzer/catalogue/tables.h"

#include <ctype.h>
#include <strings.h>

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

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
	/* Without a version control program, go takes modules from its proxy alone. */
	static const char *const go[] = {"GOVCS=*:off", NULL}, *const rust[] = {NULL};
	static const char *const *const all[] = {[ECOSYSTEM_NODE] = node,
	                                         [ECOSYSTEM_PYTHON] = python,
	                                         [ECOSYSTEM_GO] = go,
	                                         [ECOSYSTEM_RUST] = rust};

	return all[ecosystem];
}

bool install_word_is_listed(const char *word, size_t length, const char *list)
{
	for (const char *at = list; *at; at += strcspn(at + 1, " ") + 1)
		if (length && strncmp(at + 1, word, length) == 0 && at[length + 1] == ' ')
			return !memchr(word, ' ', length);
	return false;
}

static size_t after_words(const struct invocation *command, const char *words)
{
	size_t index = 1;

	for (size_t length; *words; words += length + (words[length] == ' '), index++) {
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
	struct manager manager;

	for (size_t i = 0; traits_manager(command->name, i, &manager); i++) {
		const size_t first = after_words(command, manager.before);
		size_t at = first;
		if (at == 0)
			continue;
		while (*invocation_word(command, at) == '-')
			at++;
		const char *word = invocation_word(command, at);
		if (words_contain(manager.installs, word) ||
		    (manager.installs_bare && at == command->arguments.count &&
		     !only_tells(command)))
			return (struct install_form){manager, first, at};
		/* `npm --registry URL install`: an option's value stood where the subcommand
		 * should. */
		for (size_t k = at + 1;
		     *invocation_word(command, at - 1) == '-' && k < command->arguments.count; k++)
			if (text_equal(invocation_word(command, k), "install") ||
			    text_equal(invocation_word(command, k), "add"))
				return (struct install_form){manager, first, k};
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
	if (ecosystem == ECOSYSTEM_GO)
		return isalnum((unsigned char)*word) &&
		       !word[strspn(word, LETTERS_AND_DIGITS "._-/@+")];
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
