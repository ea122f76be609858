/* A repository's remotes and hooks, as its settings and the user's name them. */
#pragma once

#include "analyzer/decision/evaluation.h"
#include "grammar/git_obeyed.h"
#include "policy/rules/domain.h"

struct login_repository {
	const char *top, *common; /* NULL if there is no repository */
	struct git_obeyed user, local;
	bool own; /* it is the workspace's, whose settings no command can change unasked */
};

/* The one around a folder, which may be NULL. */
const struct login_repository *login_repository_at(struct evaluation *eval, const char *folder);
/* Where git looks for its repository, after its -C options. NULL if that isn't known. */
const char *login_git_folder(struct evaluation *eval, const struct invocation *git);
/* An address after the url.*.insteadOf settings. */
const char *login_rewritten_url(struct arena *arena, const git_settings *settings, const char *url,
                                bool pushes);
/* The addresses that it fetches from, as git would rewrite them. */
string_list login_remote_urls(struct arena *arena, const struct login_repository *repository);
/* False for a path, and for whatever else names no host. */
bool login_url_endpoint(const char *url, struct endpoint *endpoint);
/* "owner/name" of an address, without ".git". */
const char *login_url_project(struct arena *arena, const char *url);
/* Whether it is origin or upstream, or a remote that has been fetched from or pushed to. */
bool login_remote_is_usual(struct evaluation *eval, const char *url);
/* The path of the first of these hooks that git would start; `names` ends in NULL. */
const char *login_find_hook(struct arena *arena, const struct login_repository *repository,
                            const char *const *names);

static inline bool login_setting_is(const struct git_setting *setting, const char *section,
                                    const char *key)
{
	return setting->value && text_equal(setting->section, section) &&
	       text_equal(setting->key, key);
}
