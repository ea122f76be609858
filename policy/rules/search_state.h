/* What search.c and search_starts.c share. */
#pragma once

#include "policy/rules/name_filter.h"
#include "policy/rules/search.h"
#include "policy/rules/search_memory.h"

#include <dirent.h>

/* What is looked for. Each includes the ones before it. */
enum reach {
	REACH_GLOBS,      /* globs that start from a folder */
	REACH_DEPENDENCY, /* globs that may match anywhere */
	REACH_TOP,        /* the built-in names, in this folder alone */
	REACH_PROJECT,    /* and below it, except in dependency folders and .git */
	REACH_WHOLE,
};

/* A kept name starts with one byte of these. */
enum {
	TAG_FOLDER = 1 << 0,
	TAG_NAME = 1 << 1,
	TAG_SOCKET = 1 << 2,
	TAG_DENIAL = 1 << 3,
	TAG_GRANT = 1 << 4,
	TAG_LINK = 1 << 5,
};

struct stop {
	const char *path;
	enum reach reach;
	bool in_dependency;
	enum search_area area;
};

struct glob {
	struct path_pattern pattern;
	const char *last_name;
	unsigned tag;
};

struct search {
	struct arena *arena;
	const struct search_request *request;
	struct search_result result;
	struct name_filter name_filter;
	VECTOR(struct glob) globs;
	VECTOR(struct stop) starts, queue;
	size_t policy_starts; /* how many of the starts no other search enters */
	size_t folders;
	size_t nearby_folders, nearby_names, nearby_findings;
	enum search_area area; /* of the starting folder */
	uint64_t device;       /* of the starting folder, in a nearby search */
	struct search_memory memory;
	struct buffer names; /* of the folder that is being read */
	DIR *stream;
	int start; /* the starting folder, if it is open: short paths are quicker to look up */
};

/* search.c */
void search_give_up(struct search *search, const char *folder, const char *why);

/* search_starts.c */
bool search_is_dependency_folder(const char *name);
bool search_is_kernel_folder(const char *path);
/* Whether a nearby search passes over the folder, as one that holds no project of the user's. */
bool search_is_no_project(const struct search *search, const char *folder);
/* The workspace, and what the policy and the caller name. */
void search_add_starts(struct search *search);
/* What a glob grants is searched like any other granted folder. */
void search_start_at_grants(struct search *search, size_t first_finding);
/* Where a link of the project leads, if that is a folder which no other search enters. */
void search_start_at_link(struct search *search, const char *link);
