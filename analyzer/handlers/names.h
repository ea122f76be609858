/* Names that a search prints, and starting a command for each, as find and xargs do. */
#pragma once

#include "analyzer/prover/prover.h"

/* How a program such as grep -l walks, and prints the files that it picks. */
struct name_search {
	unsigned flags; /* enum touch_flag */
	const struct walk_filter *filter;
	char terminator;
	const char *for_input; /* what it prints if, given no path, it searches its input */
};

/* Every file that it may print. With no path it searches the working folder. */
struct stream names_of_search(struct call *call, const struct argument *paths, size_t count,
                              const struct name_search *search);
/* Starts the command with `names` after its words. */
void names_start_with(struct call *call, const struct argument *words, size_t count,
                      const struct argument *names);
/* Starts it for each name, which is put wherever its words hold the mark. */
void names_start_each(struct call *call, const struct argument *words, size_t count,
                      const char *mark, const struct argument *names);

struct folder_names {
	struct argument folder, names;
};

typedef VECTOR(struct folder_names) folder_list;

/* The names as find -execdir gives them, each in its own folder. Unknown ones get an unknown one.
 */
folder_list names_by_folder(struct arena *arena, const struct argument *names);
/* Whether a pass that began at this revision of the tree has to be repeated, since one run can
 * affect the next. */
bool names_need_another_pass(struct call *call, size_t revision, size_t pass);
