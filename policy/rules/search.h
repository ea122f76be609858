/*
 * The search for what may need a wall at any depth: secrets, protected names, nested repositories,
 * sockets and the matches of the policy's globs. It finds names, and its caller judges them.
 */
#pragma once

#include "policy/rules/access.h"

/* Past any of these the search is unfinished. docs/sandbox.md lists them for users. */
enum {
	SEARCH_FOLDER_LIMIT = 500000,
	SEARCH_NAME_LIMIT = 10000000,
	SEARCH_FINDING_LIMIT = 30000,
	SEARCH_START_LIMIT = 2000,
};

/* Every launch pays for the search of other projects, so it ends quietly at these. */
enum {
	NEARBY_FOLDERS = 2500,
	NEARBY_FOLDERS_EACH = 1000, /* below one starting folder */
	NEARBY_SUBFOLDERS = 400,
	NEARBY_NAMES = 100000, /* read from the disk */
	NEARBY_FINDINGS = 2000,
	NEARBY_FINDINGS_EACH = 50, /* in one folder */
};

enum search_area {
	AREA_OWN,    /* the workspace, and what the policy or the caller names */
	AREA_LINKED, /* a writable folder that only a link of the project leads to */
	AREA_NEARBY, /* other projects, which commands can only read */
};

struct search_request {
	const struct filesystem_rules *rules;
	const struct path_roots *roots;
	string_list whole_folders; /* searched too, dependency folders and all. Clean, no links */
	bool with_dependencies;    /* also look into every other dependency folder */
	bool may_chmod;            /* the command could open a closed folder of the user's */
	bool nearby;               /* also look around the workspace and in HOME */
};

enum finding_kind {
	FOUND_NAME, /* may be a built-in secret or protected name */
	FOUND_SOCKET,
	FOUND_DENIAL, /* matches a glob of denyRead or denyWrite */
	FOUND_GRANT,  /* matches a glob of allowRead or allowWrite */
};

struct finding {
	enum finding_kind kind;
	const char *folder, *name;
	bool is_folder;
	bool in_dependency;
	enum search_area area;
};

/* A folder that can't be listed, though some command might open the files in it. */
struct closed_folder {
	const char *path;
	bool can_be_opened; /* by this command, and it lies in a writable place */
};

struct searched_folder {
	const char *path;
	const struct folder_stamp *stamp; /* NULL if a change might not show in it */
};

typedef VECTOR(struct searched_folder) searched_folders;

struct search_result {
	searched_folders folders;        /* of the workspace and the granted folders */
	VECTOR(struct finding) findings; /* the same one may come twice */
	VECTOR(struct closed_folder) closed;
	const char *problem; /* why it is unfinished; NULL if it finished */
	size_t names_read;   /* from the disk, not from the memory */
};

struct search_result search_run(struct arena *arena, const struct search_request *request);
/* Whether its names may differ from what the search saw. `top` is the open folder `top_path`. */
bool search_folder_has_changed(const struct searched_folder *folder, int top, const char *top_path);
