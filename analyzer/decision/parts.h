/* A line's top-level list, cut at each ;, && and ||, with what each part leaves for later ones. */
#pragma once

#include "base/arena.h"
#include "grammar/shell.h"

/* A part that is nothing but one of these commands. */
enum setter { SETS_NOTHING, SETS_FOLDER, SETS_ASSIGNMENT, SETS_EXPORT, SETS_UNSET };

struct line_part {
	struct span span; /* with the bodies of its here-documents */
	enum joint joint; /* JOINT_NONE for ; and a newline */
	enum setter setter;
	string_list names; /* the variables that it may set in the line's own shell */
	bool reads_status; /* $? */
	bool shares_more;  /* it may end that shell, or change it in another way */
};

typedef VECTOR(struct line_part) line_parts;

/* Empty if the line is no list, or if its parts can only run in one shell, as for `a & wait`. */
line_parts parts_of_line(struct arena *arena, const char *text, size_t length);
