/* What is known of package managers: how each installs, and what makes an install plain. */
#pragma once

#include "analyzer/decision/evaluation.h"

enum ecosystem { ECOSYSTEM_NODE, ECOSYSTEM_PYTHON };

/* The lists are words with a space before and after each. */
struct manager {
	const char *program;
	const char *before; /* the words between the program and the subcommand */
	const char *installs;
	const char *flags, *valued_flags;
	enum ecosystem ecosystem;
	bool needs_names;
	const char *added_flag; /* where no variable turns scripts or builds off */
};

/* How a command line installs. */
struct install_form {
	const struct manager *manager; /* NULL if it is no install */
	size_t subcommand;
};

struct install_form install_form_of(const struct invocation *command);
bool install_word_is_listed(const char *word, size_t length, const char *list);
/* Whether it names a package of the registry, not a path, a URL or a repository. */
bool install_package_is_plain(const char *word, enum ecosystem ecosystem);
/* The same for what follows the name, as package.json has it. */
bool install_version_is_plain(const char *version);
/* The variables that turn scripts and source builds off; it ends in NULL. */
const char *const *install_environment(enum ecosystem ecosystem);

/* files.c: what the project's files or the environment change about an install; or NULL. */
const char *install_surroundings_problem(struct evaluation *eval, const struct manager *manager,
                                         const char *folder);
bool install_file_is_known(const char *name);
