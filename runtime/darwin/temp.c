#include "runtime/darwin/temp.h"

#include "base/file.h"
#include "runtime/darwin/rules.h"
#include "runtime/darwin/seatbelt.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define RANDOM_PAIR "[A-Za-z0-9][A-Za-z0-9]"

enum { XCRUN_CACHE_LIMIT = 16 << 20 };

/*
 * /usr/bin/git and cc ask xcrun where the real program is, which takes seconds without its cache.
 * Whoever writes that cache chooses the program, so each command gets a copy of its own.
 */
static const char *copy_xcrun_cache(struct arena *arena, const struct temp *temp)
{
	const char *copy = path_join(arena, temp->own, "xcrun_db");
	struct buffer cache = {.arena = arena};

	if (file_read(path_join(arena, temp->users, "xcrun_db"), XCRUN_CACHE_LIMIT, &cache) == 0)
		file_replace(copy, cache.bytes, cache.length, 0600);
	return copy;
}

bool temp_make(struct launch *launch, struct temp *temp)
{
	struct arena *arena = launch->arena;
	const char *users = seatbelt_user_temp(arena);
	char resolved[PATH_MAX];

	/* Profiles match resolved paths, and /var is a link. */
	if (!users || !realpath(users, resolved))
		return false;
	temp->users = arena_strdup(arena, resolved);
	temp->own = mkdtemp(arena_printf(arena, "%s/polrun.XXXXXX", resolved));
	if (!temp->own)
		return false;
	temp->tmpdir = launch->roots.chat_temp ? launch->roots.chat_temp : temp->own;

	const char *const variables[] = {
		/* Java and Foundation ask confstr(), which takes TMPDIR if it can't use this name.
	         */
		"DIRHELPER_USER_DIR_SUFFIX=polrun/none",
		arena_printf(arena, "xcrun_db=%s", copy_xcrun_cache(arena, temp)),
		arena_printf(arena, "CLANG_MODULE_CACHE_PATH=%s/clang-modules", temp->tmpdir),
		/* The sockets in /tmp are closed, since the user's own tmux has one there. */
		arena_printf(arena, "TMUX_TMPDIR=%s", temp->tmpdir),
	};
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		VECTOR_PUSH(arena, launch->plan.variables, variables[i]);
	return true;
}

/*
 * Apple's mktemp writes to the user's folder whatever any variable says, and ends a name with eight
 * or ten random characters. Like /tmp, such names are shared. Applications' folders, which have
 * names like com.apple.Terminal, are not.
 */
const char *temp_filter_of_mktemp(const struct launch *launch, const struct temp *temp)
{
	if (launch->plan.read_only || !launch->plan.rules.shared_temp)
		return NULL;
	return filter_in_shared(launch->arena, temp->users,
	                        "/[^/.]+(\\.X+)?\\." RANDOM_PAIR RANDOM_PAIR RANDOM_PAIR RANDOM_PAIR
	                        "(" RANDOM_PAIR ")?(/|$)");
}

/*
 * bash 3.2 puts a here-document in the first of /var/tmp and /tmp that access() calls writable.
 * Shells outside use /var/tmp, so opening /tmp gives a command no way into theirs.
 */
static void open_here_documents(struct buffer *out, const char *folder)
{
	rule_add_path(out, "allow file-write-data", "literal", folder);
	rule_add(out, "allow file-read* file-write*",
	         arena_printf(out->arena, "(require-all (vnode-type REGULAR-FILE) %s)",
	                      filter_below(out->arena, folder, "/sh-thd[-.][^/]+$")));
}

void temp_add_shared_rules(struct buffer *out, const struct launch *launch, const struct temp *temp)
{
	const char *made_by_mktemp = temp_filter_of_mktemp(launch, temp);

	if (made_by_mktemp)
		rule_add(out, "allow " SBPL_WRITE, made_by_mktemp);
	rule_add(out, "deny " SBPL_READ " " SBPL_WRITE,
	         filter_in_shared(out->arena, temp->users, "/polrun\\.[^/]+/"));
}

void temp_add_own_rules(struct buffer *out, const struct launch *launch, const struct temp *temp)
{
	const char *const folders[] = {temp->own, temp->tmpdir};

	if (plan_view(&launch->plan, launch->roots.temp) != VIEW_WRITABLE)
		open_here_documents(out, launch->roots.temp);
	for (size_t i = 0; i < COUNT_OF(folders); i++) {
		rule_add_path(out, "allow " SBPL_READ " " SBPL_WRITE, "subpath", folders[i]);
		rule_add_path(out, "deny " SBPL_REPLACE, "literal", folders[i]);
	}
}
