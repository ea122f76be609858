#include "cmdcheck/session/undo/hard_links.h"

#include "analyzer/decision/evaluation.h"
#include "base/table.h"

/* Each costs a mount. Past this, the folders around them are closed instead. */
enum { MOST_PATHS = 500 };

/* The proof lists what described programs write, and git never writes into a file that exists. */
static bool runs_unknown_code(const struct proof *proof)
{
	const unsigned listed = WALLED_REASONS | REASON_BIT(GIT_COMMITS) | REASON_BIT(PROTECTED) |
	                        REASON_BIT(OUTSIDE) | REASON_BIT(SECRET) | REASON_BIT(HARD_LINK);

	VECTOR_EACH(reason, proof->reasons)
		if (!(1U << reason->code & listed))
			return true;
	return false;
}

/* A write that the proof lists has had its question. */
static bool is_listed(const struct proof *proof, const char *path)
{
	VECTOR_EACH(effect, proof->effects) {
		if (effect->kind != EFFECT_WRITE || !effect->path ||
		    !text_equal(effect->path, path))
			continue;
		VECTOR_EACH(reason, proof->reasons)
			if (reason->code == REASON_HARD_LINK &&
			    reason->span.start == effect->span.start)
				return true;
	}
	return false;
}

static string_list cut_to_depth(struct arena *arena, const string_list *paths, int depth)
{
	struct table seen = {0};
	string_list cut = {0};

	VECTOR_EACH(each, *paths) {
		const char *path = *each;
		while (path_depth(path) > depth)
			path = path_parent(arena, path);
		void **slot = table_slot(arena, &seen, path, strlen(path));
		if (!*slot)
			VECTOR_PUSH(arena, cut, path);
		*slot = &seen;
	}
	return cut;
}

void hard_links_close(struct arena *arena, const struct checker *checker,
                      const struct answer *answer, const string_list *files,
                      string_list *polrun_flags)
{
	const char *workspace = checker->roots.workspace;
	string_list paths = {0};
	int depth = 0;

	if (!files->count || answer->profile.filesystem == PROFILE_NONE ||
	    !runs_unknown_code(answer->proof))
		return;
	VECTOR_EACH(file, *files) {
		const char *path = path_join(arena, workspace, *file);
		if (is_listed(answer->proof, path))
			continue;
		VECTOR_PUSH(arena, paths, path);
		depth = path_depth(path) > depth ? path_depth(path) : depth;
	}
	while (paths.count > MOST_PATHS && --depth > path_depth(workspace))
		paths = cut_to_depth(arena, &paths, depth);
	VECTOR_EACH(path, paths)
		VECTOR_PUSH(arena, *polrun_flags, arena_printf(arena, "--deny-write=%s", *path));
}
