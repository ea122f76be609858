/* The files that may be secrets in any folder. secret_files.h judges one on the disk. */
#pragma once

#include "policy/rules/path_pattern.h"

enum secret_test {
	SECRET_BY_NAME,    /* whatever it holds, and before it exists */
	SECRET_IF_PRESENT, /* tools make these, so a name that is still free is no secret */
	SECRET_IF_KEY,     /* certificates and public keys have the same names */
	SECRET_IF_TOKEN,   /* settings that may include a login */
};

/* The first match decides. These rows end places_secret, so that a secret folder wins over them. */
#define SECRET_NAMES(X)                                                                            \
	X(".env", BY_NAME)                                                                         \
	X(".env.*", BY_NAME)                                                                       \
	X(".netrc", BY_NAME)                                                                       \
	X(".pgpass", BY_NAME)                                                                      \
	X(".pypirc", BY_NAME)                                                                      \
	X(".git-credentials", BY_NAME)                                                             \
	X("id_rsa", IF_PRESENT)                                                                    \
	X("id_dsa", IF_PRESENT)                                                                    \
	X("id_ecdsa", IF_PRESENT)                                                                  \
	X("id_ed25519", IF_PRESENT)                                                                \
	X("*.tfstate", IF_PRESENT)                                                                 \
	X("*.tfstate.backup", IF_PRESENT)                                                          \
	X("*.tfstate.*.backup", IF_PRESENT)                                                        \
	X("*.tfstate.bak", IF_PRESENT)                                                             \
	X("*.p12", IF_PRESENT)                                                                     \
	X("*.pfx", IF_PRESENT)                                                                     \
	X("*.jks", IF_PRESENT)                                                                     \
	X("*.keystore", IF_PRESENT)                                                                \
	X("*.ppk", IF_PRESENT)                                                                     \
	X("*.kdbx", IF_PRESENT)                                                                    \
	X("id_*", IF_KEY)                                                                          \
	X("*_rsa", IF_KEY)                                                                         \
	X("*_ecdsa", IF_KEY)                                                                       \
	X("*_ed25519", IF_KEY)                                                                     \
	X("*_key", IF_KEY)                                                                         \
	X("*-key", IF_KEY)                                                                         \
	X("*.key", IF_KEY)                                                                         \
	X("*.pem", IF_KEY)                                                                         \
	X("*.p8", IF_KEY)                                                                          \
	X("*.pk8", IF_KEY)                                                                         \
	X("*.der", IF_KEY)                                                                         \
	X("*.asc", IF_KEY)                                                                         \
	X("*.priv", IF_KEY)                                                                        \
	X(".npmrc", IF_TOKEN)                                                                      \
	X(".yarnrc", IF_TOKEN)                                                                     \
	X(".yarnrc.yml", IF_TOKEN)

/* The test of an entry of places_secret. A place that is anchored is a secret by its name. */
enum secret_test secret_test_of(const struct path_pattern *place);
/* Whether a file's content makes it a secret under that test. A NUL must follow the bytes. */
bool secret_test_finds(enum secret_test test, const char *bytes, size_t length);
