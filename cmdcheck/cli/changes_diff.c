/* The diff of one change. Its reader may be an agent, so it never shows a secret. */
#include "analyzer/decision/child.h"
#include "analyzer/decision/git/key_text.h"
#include "cmdcheck/cli/changes.h"

enum { FILE_LIMIT = 1 << 20, DIFF_SECONDS = 10, DIFFERENT = 1 };

static bool is_closed(const struct undo_store *store, const char *path)
{
	const struct checker *checker = store->checker;

	return access_to_read(&checker->policy->sandbox.filesystem, &checker->roots,
	                      path_join(store->arena, checker->roots.workspace, path))
	               .outcome != ACCESS_GRANTED;
}

static bool share_content(const struct undo_change *left, const struct undo_change *right)
{
	const struct undo_state *const ours[] = {&left->before, &left->after};

	for (size_t i = 0; i < COUNT_OF(ours); i++)
		if (ours[i]->size && (undo_same_content(ours[i], &right->before) ||
		                      undo_same_content(ours[i], &right->after)))
			return true;
	return false;
}

/* Also under the name that it was moved to. */
static bool is_secret(const struct undo_store *store, const undo_records *all,
                      const struct undo_change *change)
{
	VECTOR_EACH(record, *all)
		VECTOR_EACH(other, record->changes)
			if (share_content(change, other) && is_closed(store, other->path))
				return true;
	return is_closed(store, change->path);
}

static const char *compare(struct undo_store *store, const struct undo_change *change)
{
	struct arena *arena = store->arena;
	const char *program = child_find_program(arena, store->checker, "diff");
	const struct undo_state *const sides[] = {&change->before, &change->after};
	struct child_request request = {.seconds = DIFF_SECONDS, .limit = 8 * (size_t)FILE_LIMIT};
	struct buffer output = {.arena = arena};

	if (!program)
		return "diff is not installed";
	VECTOR_PUSH(arena, request.arguments, program);
	VECTOR_PUSH(arena, request.arguments, "-u");
	for (size_t i = 0; i < COUNT_OF(sides); i++)
		VECTOR_PUSH(arena, request.arguments,
		            undo_has_content(sides[i])
		                    ? arena_printf(arena, "--label=%c/%s", "ab"[i],
		                                   text_visible(arena, change->path))
		                    : "--label=/dev/null");
	for (size_t i = 0; i < COUNT_OF(sides); i++) {
		const bool has_content = undo_has_content(sides[i]);
		if (has_content && !undo_content_is_stored(store, sides[i]))
			return "its content wasn't kept";
		if (sides[i]->size > FILE_LIMIT)
			return "too large to show";
		VECTOR_PUSH(arena, request.arguments,
		            has_content ? undo_content_path(store, sides[i]) : "/dev/null");
	}
	const int status = child_capture(request, &output);
	if (status != 0 && status != DIFFERENT)
		return "diff failed";
	if (key_text_find(buffer_text(&output), output.length))
		return "it holds what looks like a key, so it isn't shown";
	return output.length && !text_starts_with(output.bytes, "--- ") ? "a binary file"
	                                                                : buffer_text(&output);
}

const char *changes_diff(struct undo_store *store, const undo_records *all,
                         const struct undo_change *change)
{
	struct arena *arena = store->arena;
	const struct undo_state *before = &change->before, *after = &change->after;
	const char *path = changes_shown_path(arena, change);
	const char *modes = before->mode && after->mode && before->mode != after->mode
	                            ? arena_printf(arena, "%s: mode %o became %o\n", path,
	                                           before->mode, after->mode)
	                            : "";

	if (undo_same_content(before, after) ||
	    !(undo_has_content(before) || undo_has_content(after)))
		return modes;
	const char *text = is_secret(store, all, change) ? "a secret, so it isn't shown"
	                                                 : compare(store, change);
	return !*text || text_starts_with(text, "--- ")
	               ? arena_printf(arena, "%s%s", modes, text)
	               : arena_printf(arena, "%s%s: %s\n", modes, path, text);
}
