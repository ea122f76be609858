/* Finds the install in a package manager's words, and says what makes one plain. */
#pragma once

#include "analyzer/catalogue/traits.h"
#include "analyzer/decision/evaluation.h"

/* How a command line installs. */
struct install_form {
	struct manager manager;
	size_t first;      /* the first word after those of `before` */
	size_t subcommand; /* 0 if it is no install */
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
/* A member of the monorepo that has programs of its own ("bin"); or NULL. */
const char *install_member_with_programs(struct evaluation *eval, const struct invocation *command);
