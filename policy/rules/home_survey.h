/* What the files that make a view of HOME share. */
#pragma once

#include "base/table.h"
#include "policy/rules/home.h"

struct survey {
	struct arena *arena;
	const struct path_roots *roots;
	struct filesystem_rules rules; /* the widest that an earlier command may have had */
	struct home_view *view;
	struct table types;    /* by path */
	struct table listings; /* by folder */
	struct table scanned;  /* programs and their folders */
};

/* Where a path leads. */
struct survey_end {
	const char *path;   /* NULL if nothing is there, or a command could have made a link */
	unsigned char type; /* a DT_ value */
	string_list links;
};

/* home_disk.c */
/* The paths of a resolved folder's entries. */
const string_list *survey_list(struct survey *survey, const char *folder);
/* A DT_ value; DT_UNKNOWN if nothing is there. */
unsigned char survey_type(struct survey *survey, const char *path);
/* A relative path starts in HOME. */
struct survey_end survey_follow(struct survey *survey, const char *path);
bool survey_is_writable(const struct survey *survey, const char *path);
bool survey_is_shared(const struct survey *survey, const char *folder);
/* Opens the end and the way to it, but never a whole shared folder. */
void survey_open(struct survey *survey, const struct survey_end *end);
/* A variable's value if it is an absolute path; else NULL. */
const char *survey_variable(const char *name);
/*
 * The places that a name below HOME stands for: itself, and the same below an XDG folder that
 * lies elsewhere, since some tools obey those variables and some don't.
 */
string_list survey_spellings(struct survey *survey, const char *name);

/* home_programs.c */
void survey_open_programs(struct survey *survey);
/* home_settings.c */
void survey_settings(struct survey *survey);
