#include "cmdcheck/session/undo/undo.h"

#include "analyzer/catalogue/traits.h"
#include "analyzer/decision/carried.h"
#include "analyzer/decision/steps.h"
#include "analyzer/prover/value.h"
#include "base/table.h"
#include "cmdcheck/session/audit/redact.h"
#include "cmdcheck/session/undo/cover.h"
#include "cmdcheck/session/undo/hard_links.h"
#include "cmdcheck/session/undo/project.h"
#include "cmdcheck/session/undo/recording.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

enum { COMMAND_LIMIT = 2000, MOST_NAMED = 3 };

struct undo_watch {
	struct arena arena; /* its own, so that a huge tree can't exhaust the command's */
	const struct checker *checker;
	const struct answer *answer;
	struct undo_recording recording;
	int error;
};

/* A proof lists every path that may change, except that it can't know the name that mktemp picks.
 */
static undo_places places_of(struct arena *arena, const struct checker *checker,
                             const struct answer *answer)
{
	const char *workspace = checker->roots.workspace;
	undo_places places = {0};
	bool whole = answer->proof->verdict == VERDICT_UNPROVEN;

	VECTOR_EACH(effect, answer->proof->effects) {
		if (!effect_changes(effect) || !effect->path)
			continue;
		if (path_is_within(workspace, effect->path))
			whole |= effect->recursive;
		else if (path_is_within(effect->path, workspace) &&
		         strstr(effect->path, RANDOM_NAME))
			whole = true;
		else if (path_is_within(effect->path, workspace))
			VECTOR_PUSH(arena, places,
			            (struct undo_place){effect->path + strlen(workspace) + 1,
			                                effect->recursive});
	}
	if (whole)
		VECTOR_PUSH(arena, places, (struct undo_place){"", true});
	return places;
}

static bool is_move(const struct checker *checker, const struct effect *effect)
{
	return effect_changes(effect) && effect->path && effect->by && effect->by->name &&
	       traits_has(checker->catalogue, effect->by->name, PROGRAM_MOVES);
}

/* The workspace's side of each move that reaches outside it. Temp files are only drafts. */
static string_list arrivals_of(struct arena *arena, const struct checker *checker,
                               const struct proof *proof)
{
	const struct path_roots *roots = &checker->roots;
	string_list places = {0};

	VECTOR_EACH(outer, proof->effects) {
		if (!is_move(checker, outer) || path_is_within(outer->path, roots->workspace) ||
		    path_is_within(outer->path, roots->chat_temp) ||
		    (path_is_within(outer->path, roots->temp) &&
		     !path_is_within(outer->path, roots->home)))
			continue;
		VECTOR_EACH(inner, proof->effects)
			if (inner->by == outer->by && is_move(checker, inner) &&
			    path_is_within(path_parent(arena, inner->path), roots->workspace))
				VECTOR_PUSH(arena, places,
				            inner->path + strlen(roots->workspace) + 1);
	}
	return places;
}

static const char *command_to_keep(struct arena *arena, const struct undo_watch *watch)
{
	if (!watch->checker->policy->audit.keep_commands)
		return NULL;
	const char *text = watch->answer->command;
	carried_take(arena, watch->checker, &text);
	text = redact_command(arena, text);
	return strlen(text) > COMMAND_LIMIT ? arena_printf(arena, "%.*s...", COMMAND_LIMIT, text)
	                                    : text;
}

static void begin(void *data)
{
	struct undo_watch *watch = data;
	struct undo_recording *recording = &watch->recording;

	watch->error = undo_store_open(&watch->arena, watch->checker, true, &recording->store);
	if (watch->error || (watch->error = undo_store_lock(recording->store)))
		return;
	recording->record.command = command_to_keep(&watch->arena, watch);
	recording->arrivals = arrivals_of(&watch->arena, watch->checker, watch->answer->proof);
	recording->record.chat = watch->checker->options.chat;
	undo_recover(recording->store);
	watch->error = undo_recording_begin(recording);
	if (watch->error || recording->before.error)
		undo_prune(recording->store);
	undo_store_unlock(recording->store);
}

/* Past a limit on the size of files, a write should fail and not kill this process. */
static void attempt(struct undo_watch *watch, void (*work)(void *))
{
	struct sigaction before;

	sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
	if (!arena_try(&watch->arena, work, watch))
		watch->error = ENOMEM;
	sigaction(SIGXFSZ, &before, NULL);
}

static const char *uncovered_in(struct arena *arena, const struct undo_watch *watch,
                                const struct answer *answer)
{
	const string_list paths =
		answer->row == ROW_AUTO
			? deletions_in_workspace(arena, &watch->checker->roots, answer->proof)
			: (string_list){0};

	if (!paths.count)
		return NULL;
	const char *problem =
		undo_cover_check(arena, watch->checker, &watch->recording.before.tree, &paths);
	const int error = watch->error ? watch->error : problem ? watch->recording.before.error : 0;
	return error ? arena_printf(arena, "what it deletes can't be recorded for undo (%s)",
	                            strerror(error))
	             : problem;
}

/* A deletion that `auto` lets start unasked relies on the record. */
static const char *deletion_problem(struct arena *arena, const struct undo_watch *watch)
{
	const struct steps *steps = watch->answer->steps;
	const char *problem = steps ? NULL : uncovered_in(arena, watch, watch->answer);

	for (size_t i = 0; steps && !problem && i < steps->list.count; i++)
		problem = uncovered_in(arena, watch, steps->list.items[i].answer);
	return problem;
}

bool undo_before(struct arena *arena, const struct checker *checker, const struct answer *answer,
                 struct launch_options *options, struct undo_watch **result)
{
	*result = NULL;
	if (answer->proof->verdict == VERDICT_READ_ONLY || !checker->policy->undo.enabled ||
	    answer->profile.filesystem == PROFILE_READ_ONLY || !checker->roots.workspace)
		return true;
	const undo_places places = places_of(arena, checker, answer);
	if (!places.count)
		return true;
	struct undo_watch *watch = ARENA_NEW(arena, struct undo_watch);
	*watch = (struct undo_watch){
		.checker = checker,
		.answer = answer,
		.recording.record = {.places = places, .long_running = options->is_server}};
	attempt(watch, begin);
	const char *problem = deletion_problem(arena, watch);
	const int error = watch->error ? watch->error : watch->recording.before.error;
	if (problem) {
		fprintf(stderr,
		        "cmdcheck: not started, because %s. Send the command again, and the user will be asked\n",
		        text_visible(arena, problem));
		undo_cover_suspend(arena, checker);
		if (!watch->error)
			undo_recording_drop(&watch->recording);
	} else if (error) {
		fprintf(stderr, "cmdcheck: undo doesn't %scover this command: %s: %s\n",
		        watch->error ? "" : "fully ",
		        text_visible(arena, undo_store_path(arena, &checker->roots)),
		        strerror(error));
	}
	hard_links_close(arena, checker, answer, &watch->recording.before.linked_out,
	                 &options->polrun_flags);
	if (problem || watch->error)
		arena_free(&watch->arena);
	else
		*result = watch;
	return !problem;
}

static const char *some_of(struct arena *arena, const string_list *paths)
{
	struct buffer text = {.arena = arena};

	for (size_t i = 0; i < paths->count && i < MOST_NAMED; i++)
		buffer_printf(&text, "%s%s", i ? ", " : "", text_visible(arena, paths->items[i]));
	if (paths->count > MOST_NAMED)
		buffer_printf(&text, " and %zu more", paths->count - MOST_NAMED);
	return buffer_text(&text);
}

/* A file that went to the chat's TMPDIR, or elsewhere outside the workspace, still exists. */
static bool was_moved_away(struct undo_watch *watch, const struct undo_change *change)
{
	const char *path = path_join(&watch->arena, watch->checker->roots.workspace, change->path);
	bool moved = false;

	VECTOR_EACH(effect, watch->answer->proof->effects) {
		if (effect->kind == EFFECT_DELETE)
			return false;
		moved |= is_move(watch->checker, effect) && effect->kind == EFFECT_WRITE &&
		         path_is_within(path, effect->path);
	}
	return moved && !change->after.mode;
}

static void tell(struct undo_watch *watch, const undo_changes *changes)
{
	struct arena *arena = &watch->arena;
	struct undo_project project = {arena, &watch->checker->roots, {0}};
	struct table moved = {0};
	string_list kept = {0}, lost = {0};

	VECTOR_EACH(change, *changes) {
		const struct undo_state *after = &change->after;
		if (after->keeping)
			*table_slot(arena, &moved, (const char *)after->content, SHA1_SIZE) =
				change;
	}
	VECTOR_EACH(change, *changes) {
		const struct undo_state *before = &change->before;
		if (!before->mode || before->is_output || undo_same_content(before, &change->after))
			continue;
		if (!before->keeping)
			VECTOR_PUSH(arena, lost, change->path);
		else if (S_ISREG(before->mode) && before->size &&
		         before->keeping == KEPT_IN_STORE &&
		         !(S_ISREG(change->after.mode) && change->after.size) &&
		         !was_moved_away(watch, change) &&
		         !table_get(&moved, (const char *)before->content, SHA1_SIZE) &&
		         !undo_project_has_blob(&project, change->path, before->content))
			VECTOR_PUSH(arena, kept, change->path);
	}
	if (kept.count)
		fprintf(stderr,
		        "cmdcheck: this deleted or emptied work that git doesn't have (%s). "
		        "The user can get it back with `cmdcheck undo`\n",
		        some_of(arena, &kept));
	if (lost.count)
		fprintf(stderr,
		        "cmdcheck: this changed what undo doesn't cover, as it was too large or "
		        "couldn't be read or stored (%s)\n",
		        some_of(arena, &lost));
}

static void end(void *data)
{
	struct undo_watch *watch = data;
	struct undo_recording *recording = &watch->recording;

	if ((watch->error = undo_store_lock(recording->store)))
		return;
	watch->error = undo_recording_end(recording);
	undo_prune(recording->store);
	undo_store_unlock(recording->store);
	if (!watch->error)
		tell(watch, &recording->record.changes);
}

void undo_after(struct undo_watch *watch)
{
	if (!watch)
		return;
	attempt(watch, end);
	if (watch->error)
		fprintf(stderr, "cmdcheck: the record for `cmdcheck undo` isn't finished: %s\n",
		        strerror(watch->error));
	arena_free(&watch->arena);
}
