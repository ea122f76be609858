/*
 * Gets blobs from git. A repository's configuration can start programs, so git never sees it: git
 * runs in an empty repository of ours that borrows only the object folder. No filter applies
 * either.
 */
#include "analyzer/decision/child.h"
#include "cmdcheck/session/undo/project.h"
#include "cmdcheck/session/undo/store.h"

#include <fcntl.h>
#include <unistd.h>

enum { GIT_SECONDS = 20, BATCH_FILES = 1000, BATCH_BYTES = 32 << 20 };

struct batch {
	struct undo_store *store;
	const char *git, *objects;
	VECTOR(struct undo_state *) states;
	size_t bytes;
};

static bool make_empty_repository(struct undo_store *store)
{
	static const char head[] = "ref: refs/heads/none\n";

	if (faccessat(store->folder, "git/HEAD", F_OK, 0) == 0)
		return true;
	mkdirat(store->folder, "git", 0700);
	mkdirat(store->folder, "git/refs", 0700);
	return undo_store_write(store, "git/HEAD", head, strlen(head)) == 0;
}

/* `git show` prints blobs one after the other, with nothing between them. */
static bool fetch(const struct batch *batch, struct undo_state **states, size_t count)
{
	struct arena arena = {0};
	struct buffer output = {.arena = &arena}, scratch = {.arena = &arena};
	const char *const environment[] = {
		arena_printf(&arena, "GIT_DIR=%s/git", batch->store->path),
		arena_printf(&arena, "GIT_OBJECT_DIRECTORY=%s", batch->objects),
		"GIT_CONFIG_NOSYSTEM=1", NULL};
	struct child_request request = {.environment = environment, .seconds = GIT_SECONDS};

	VECTOR_PUSH(&arena, request.arguments, batch->git);
	VECTOR_PUSH(&arena, request.arguments, "show");
	for (size_t i = 0; i < count; i++) {
		VECTOR_PUSH(&arena, request.arguments, undo_content_hex(&arena, states[i]));
		request.limit += states[i]->size;
	}
	const size_t expected = request.limit++;
	const bool whole = child_capture(request, &output) == 0 && output.length == expected;
	const char *next = buffer_text(&output);
	for (size_t i = 0; whole && i < count; next += states[i++]->size) {
		struct undo_state found = *states[i];
		memcpy(undo_content_room(&scratch, found.size), next, found.size);
		undo_content_name(&scratch, &found);
		if (undo_same_content(&found, states[i]))
			undo_content_add(batch->store, &found, next, -1);
	}
	arena_free(&arena);
	return whole;
}

/* One missing blob fails all that were asked for with it. */
static void fetch_or_halve(const struct batch *batch, struct undo_state **states, size_t count)
{
	if (!count || fetch(batch, states, count) || count == 1)
		return;
	fetch_or_halve(batch, states, count / 2);
	fetch_or_halve(batch, states + count / 2, count - count / 2);
}

static void flush(struct batch *batch)
{
	struct undo_store *store = batch->store;

	if (batch->states.count && !batch->git)
		batch->git = child_find_program(store->arena, store->checker, "git");
	if (batch->git && make_empty_repository(store))
		fetch_or_halve(batch, batch->states.items, batch->states.count);
	batch->states.count = batch->bytes = 0;
}

void undo_fetch_from_git(struct undo_store *store, undo_changes *changes, bool also_after)
{
	struct undo_project project = {store->arena, &store->checker->roots, {0}};
	struct batch batch = {.store = store};
	struct table asked = {0};

	VECTOR_EACH(change, *changes) {
		struct undo_state *const states[] = {&change->before, &change->after};
		for (size_t i = 0; i <= also_after; i++) {
			if (states[i]->keeping != KEPT_IN_GIT ||
			    undo_content_is_stored(store, states[i]))
				continue;
			/* git shows a blob once, however often it is named. */
			void **seen = table_slot(store->arena, &asked,
			                         (const char *)states[i]->content, SHA1_SIZE);
			const char *objects = undo_project_objects(&project, change->path);
			if (*seen || !objects)
				continue;
			*seen = change;
			if (batch.states.count &&
			    (batch.states.count == BATCH_FILES || batch.bytes > BATCH_BYTES ||
			     !text_equal(objects, batch.objects)))
				flush(&batch);
			batch.objects = objects;
			batch.bytes += states[i]->size;
			VECTOR_PUSH(store->arena, batch.states, states[i]);
		}
	}
	flush(&batch);
}
