/*
 * The plan: the policy laid over the disk as it is now. Whatever may need a wall is marked, each
 * mark is judged by policy/rules/access.h, and those that differ from what surrounds them become
 * steps. Nothing here knows how a platform builds a step.
 */
#pragma once

#include "policy/rules/search.h"
#include "policy/rules/secret_files.h"

#include <sys/types.h>

/* How a place looks from inside. Up to VIEW_EMPTY, each is stricter than the one before. */
enum view {
	VIEW_JUDGED, /* only in a mark: whatever the rules say */
	VIEW_WRITABLE,
	VIEW_READ_ONLY,
	VIEW_EMPTY,
	VIEW_PRIVATE, /* a new writable folder that ends with the command */
};

enum place_kind { PLACE_FOLDER, PLACE_FILE, PLACE_SOCKET, PLACE_DEVICE, PLACE_LINK, PLACE_ABSENT };

struct step {
	const char *path; /* clean, with no link on the way */
	enum place_kind kind;
	enum view view;
	bool grant;           /* may be looser than what surrounds it */
	const char *setting;  /* of a mask: the key that reopens it */
	const char *stand_in; /* of a mask: it shows this text, even inside an emptied folder */
	const char *link_to;  /* of a read-only file: it looks like a link with this text */
	const struct cache_layer *layer; /* of a cache: it takes the changes; see caches.h */
	enum view outer;                 /* of what surrounds it; set by plan_finish() */
	size_t around; /* the number of the step that surrounds it; set by plan_finish() */
	size_t turn;   /* among the marks; set by plan_finish() */
};

typedef VECTOR(struct step) step_list;

/* A guarded name that doesn't exist, below a writable folder that can't be moved. */
struct absent_name {
	const char *path, *root;
};

/* What lstat() said. */
struct stat_result {
	const char *path;
	mode_t mode; /* 0 if it failed */
	int error;
};

enum { LISTING_LIMIT = 512, HASH_COUNT = 1021 };

struct listed_name {
	const char *text;
	unsigned char type; /* a DT_ value */
};

struct listing {
	VECTOR(struct listed_name) names;
	int error; /* EFBIG if there are more */
};

struct listed_root {
	const char *path;
	size_t length;
	struct listing listing;
	bool *has_hash;
};

struct plan {
	struct arena *arena;
	const struct path_roots *roots;
	struct filesystem_rules rules; /* the policy's, and the same again for links' targets */
	bool read_only;                /* --read-only */
	bool partial_search;           /* --partial-search */
	bool offline;                  /* nothing can be downloaded */
	step_list marks;
	string_list absent;           /* guarded names that don't exist */
	struct stat_result seen[128]; /* by a hash of the path */
	VECTOR(struct listed_root) listed;
	struct secret_files secret_files;
	string_list projects;     /* the workspace, then the trusted folders that it may change */
	string_list repositories; /* the work trees that are marked */
	size_t submodules;
	const char *own_git; /* the workspace's common folder, once it is open for commits */
	string_list open_git_folders;                           /* all that are open for commits */
	const char *git_config_copy;                            /* --git-config-copy */
	bool git_rebase;                                        /* --git-rebase */
	string_list replaced, opened_folders, new_repositories; /* see replaced.c */

	enum view root;   /* of all that no step covers */
	step_list steps;  /* each before those inside it */
	string_list pins; /* writable names that must not be renamed or replaced */
	VECTOR(struct absent_name) absent_names;
	string_list sockets;   /* the host's that allowUnixSockets names, or their folders */
	string_list variables; /* NAME=value, for the package caches */
	bool caches_in_temp;
	string_list warnings;
	bool walk_stopped_early;
	size_t walked;             /* names seen */
	searched_folders searched; /* none if the search didn't finish */
};

/* Where a path leads, and through which links. */
struct trail {
	const char *path; /* NULL for a loop of links, or a folder that can't be searched */
	enum place_kind kind;
	string_list links;
};

/* plan.c */
void plan_mark(struct plan *plan, struct step mark);
enum view plan_judge(struct plan *plan, const char *path, enum place_kind kind,
                     const char **setting);
/* Turns the marks into steps, pins and absent names. */
void plan_finish(struct plan *plan);
/* How a path looks under the finished plan. */
enum view plan_view(const struct plan *plan, const char *path);

/* links.c. A `folder` is clean and has no link in it; `path` starts there if relative. */
struct trail plan_follow(struct plan *plan, const char *folder, const char *path);
bool plan_make_folders(struct plan *plan, const char *path);
/* Whether some command could have made one of the links. */
bool plan_distrusts(const struct plan *plan, const struct trail *trail);
void plan_add_rule(struct plan *plan, path_rules *list, const char *path);
/* Marks the end of a trail, and its links, as places to let through. */
void plan_grant(struct plan *plan, const struct trail *trail, enum view view);
/* Marks the end of a trail, there or not, and holds its links in place. */
void plan_guard(struct plan *plan, const struct trail *trail);
/* Guards a protected name, and what it leads to. */
struct trail plan_protect(struct plan *plan, const char *folder, const char *name);
/* Guards a built-in secret, and what it leads to. */
void plan_hide(struct plan *plan, const char *folder, const char *name);
/* For a folder of the user's own that can't be looked into: a command could chmod it. */
void plan_hide_closed_folder(struct plan *plan, const char *folder);

/* policy.c: marks what the policy and the built-in lists name. */
void plan_mark_policy(struct plan *plan);
/* findings.c */
void plan_hide_socket(struct plan *plan, const char *folder, const char *name);
/* listing.c */
struct listing plan_read_folder(struct plan *plan, const char *folder, size_t limit);
/* Calls found() for the names in a folder that have the type DT_LNK or DT_SOCK. */
void plan_list(struct plan *plan, const char *folder, unsigned char type,
               void (*found)(struct plan *, const char *folder, const char *name));
/* Keeps the listing of a folder, if it is a short one, for plan_knows_absent(). */
void plan_list_root(struct plan *plan, const char *folder);
/* Whether the folder's listing lacks the first name of a clean, relative path. */
bool plan_knows_absent(const struct plan *plan, const char *folder, const char *path);
/* git.c */
void plan_mark_repository(struct plan *plan, const char *folder);
/* replaced.c */
void plan_open_replaced_files(struct plan *plan);
/* Whether a new name must be refused in a folder that is open only for the sake of other files. */
bool plan_keeps_beside_replaced(const struct plan *plan, const char *path, bool is_link);
