/* What the files about logins share. */
#pragma once

#include "analyzer/catalogue/traits.h"
#include "analyzer/decision/login/login.h"
#include "analyzer/decision/login/repository.h"

/* The use that is being worked out. */
struct login_search {
	struct evaluation *eval;
	struct arena *arena;
	struct login_use *use;
	string_list *environment;
	unsigned depth; /* of helpers that lead to other programs' logins */
};

/* places.c: each adds a grant only for what exists, and what the sandbox would hide. */

/* A variable of the caller's; NULL if it is unset or empty. */
const char *login_variable(const struct evaluation *eval, const char *name);
/* Expands a leading ~, $CONFIG or $NAME. NULL unless that makes an absolute path. */
const char *login_path(const struct evaluation *eval, const char *written);
/* Up to a limit; "" if it can't be read. */
const char *login_file_text(struct arena *arena, const char *path);
void login_add_path(struct login_search *search, enum grant_kind kind, const char *written);
void login_add_variable(struct login_search *search, const char *name);
/* Whether there is such a socket. */
bool login_add_socket(struct login_search *search, const char *written);
void login_add_keyring(struct login_search *search);
/* `host` is NULL for the open network. */
void login_add_route(struct login_search *search, const char *address, const char *host);
void login_add_setting(struct login_search *search, const char *assignment);

/* service.c: the login that a description gives. */

/* Another program's login, as for a credential helper. False if it has no login. */
bool login_add_credentials(struct login_search *search, const char *program);
void login_for_service(struct login_search *search, const struct program_login *login);

/* git.c, ssh.c and npm.c: logins that depend on the user's settings. */

void login_for_git(struct login_search *search);
void login_for_git_address(struct login_search *search, const struct login_repository *repository,
                           const char *url);
void login_for_ssh(struct login_search *search);
/* Adds the keys for a host as it is written, and returns the name that ssh connects to. */
const char *login_add_ssh_keys(struct login_search *search, const char *alias);
/* The same name, with only the settings granted. */
const char *login_ssh_host(struct login_search *search, const char *alias);
void login_for_npm(struct login_search *search);

/* links.c */

/* A symbolic link among git's own files, or NULL. */
const char *login_find_link(struct evaluation *eval, const struct login_repository *repository);
/* Where other commands could put a link that a program with a login would follow. */
string_list login_linkless_folders(struct evaluation *eval);

/* exposure.c */

/* Fills in `described` and `shared`. Returns which code would get a login, or NULL. */
const char *login_find_exposure(struct evaluation *eval, struct logins *logins, struct span *span);
bool login_is_used_by(const struct logins *logins, const struct invocation *command);
/* Whether some login is a file or a variable, which a program could be made to print. */
bool login_has_readable_grant(const struct logins *logins);
bool login_reads_git_files(const struct evaluation *eval, const struct logins *logins,
                           const struct invocation *command);

/* submodules.c */

/* Keeps a fetch to the submodules that the proof has judged. */
void login_pin_submodules(struct evaluation *eval, string_list *environment);

/* guard.c */

/* For a login that is handed over without a warning. */
void login_guard(struct evaluation *eval, struct logins *logins);
/* Adds a setting for every git on the line. */
void login_add_git_setting(struct evaluation *eval, string_list *environment, const char *key,
                           const char *value);
