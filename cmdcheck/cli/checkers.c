#include "cmdcheck/cli/checkers.h"

#include "cmdcheck/cli/cli.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_OPEN = 32, POLICY_MEMORY = 512 << 20 };

struct slot {
	struct arena name_arena, arena;
	const char *name; /* of the workspace and the chat */
	const struct checker *checker;
	struct disk_cache disk_cache;
	enum walls walls; /* outlasts the checker, since probing costs as much as a launch */
	bool was_opened;
};

struct checkers {
	struct checker_options flags;
	struct slot slots[MOST_OPEN]; /* a ring: the oldest makes room */
	size_t opened;
	bool walls_are_full; /* which, unlike the other results, holds under every policy */
};

static void close_checker(struct checkers *checkers, struct slot *slot)
{
	if (slot->checker)
		slot->walls = atomic_load(slot->checker->probe);
	checkers->walls_are_full |= slot->walls == WALLS_FULL;
	slot->checker = NULL;
	disk_cache_clear(&slot->disk_cache);
	arena_free(&slot->arena);
}

void checkers_forget(struct checkers *checkers)
{
	for (size_t i = 0; i < MOST_OPEN && i < checkers->opened; i++)
		close_checker(checkers, &checkers->slots[i]);
}

static void close_all(void *data)
{
	struct checkers *checkers = data;

	checkers_forget(checkers);
	for (size_t i = 0; i < MOST_OPEN; i++)
		arena_free(&checkers->slots[i].name_arena);
}

struct checkers *checkers_new(struct arena *arena, const struct checker_options *flags)
{
	struct checkers *checkers = ARENA_NEW(arena, struct checkers);

	checkers->flags = *flags;
	arena_defer(arena, close_all, checkers);
	return checkers;
}

static const char *name_of(struct arena *arena, const struct checker_options *options)
{
	const char *const parts[] = {options->workspace, options->cwd, options->chat};
	struct buffer name = {.arena = arena};

	buffer_add_char(&name, options->no_disk ? 'n' : 'd');
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		buffer_printf(&name, "%zu %s", parts[i] ? strlen(parts[i]) : 0,
		              parts[i] ? parts[i] : "");
	return buffer_text(&name);
}

static struct slot *slot_for(struct checkers *checkers, struct arena *arena, const char *name)
{
	for (size_t i = 0; i < MOST_OPEN; i++)
		if (checkers->slots[i].name && text_equal(checkers->slots[i].name, name))
			return &checkers->slots[i];

	struct slot *slot = &checkers->slots[checkers->opened++ % MOST_OPEN];
	close_checker(checkers, slot);
	arena_free(&slot->name_arena);
	*slot = (struct slot){.name_arena.escape = arena->escape};
	slot->name = arena_strdup(&slot->name_arena, name);
	return slot;
}

struct opening {
	struct slot *slot;
	struct checker_options options;
	const char *messages;
};

static void open_checker(void *data)
{
	struct opening *opening = data;
	struct arena *arena = &opening->slot->arena;
	struct buffer messages = {.arena = arena};
	const char **const texts[] = {&opening->options.workspace, &opening->options.cwd,
	                              &opening->options.chat};

	/* The checker outlasts the line. */
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		*texts[i] = *texts[i] ? arena_strdup(arena, *texts[i]) : NULL;
	const struct checker *checker = checker_open(arena, &opening->options, &messages);
	opening->messages = buffer_text(&messages);
	opening->slot->checker = checker;
}

/* Returns NULL, or why it can't be opened. */
static const char *fill(struct checkers *checkers, struct slot *slot,
                        const struct checker_options *options)
{
	struct opening opening = {slot, *options, "cmdcheck: out of memory\n"};

	arena_free(&slot->arena);
	slot->arena.limit = POLICY_MEMORY;
	arena_try(&slot->arena, open_checker, &opening);
	if (!slot->checker)
		return opening.messages;
	if (!slot->was_opened)
		fputs(opening.messages, stderr);
	slot->was_opened = true;
	for (size_t i = 0; i < MOST_OPEN; i++)
		checkers->walls_are_full |=
			checkers->slots[i].checker &&
			atomic_load(checkers->slots[i].checker->probe) == WALLS_FULL;
	if (checkers->walls_are_full || slot->walls != WALLS_BROKEN)
		atomic_store(slot->checker->probe,
		             checkers->walls_are_full ? WALLS_FULL : slot->walls);
	return NULL;
}

/* As in `--workspace DIR --cwd DIR`, but a relative one means the same folder in both. */
static void move_to(struct checker_options *options, const char *workspace, const char *around)
{
	options->workspace = workspace;
	options->cwd = options->no_disk && workspace ? NULL : workspace ? workspace : around;
}

struct line_checker checkers_get(struct checkers *checkers, struct arena *arena,
                                 const struct line_settings *settings)
{
	struct checker_options options = checkers->flags;
	const char *problem =
		settings->mode ? checker_option_set(arena, &options, "mode", settings->mode) : NULL;

	if (problem)
		return (struct line_checker){.problem = problem};
	options.no_disk |= settings->no_disk;
	if (settings->workspace || settings->around)
		move_to(&options, settings->workspace, settings->around);
	if (settings->chat)
		options.chat = settings->chat;
	struct slot *slot = slot_for(checkers, arena, name_of(arena, &options));
	if (!slot->checker && (problem = fill(checkers, slot, &options)))
		return (struct line_checker){.problem = problem};

	/* The mode counts only when a command is judged, so all modes share one checker. */
	struct checker *checker = ARENA_NEW(arena, struct checker);
	*checker = *slot->checker;
	checker->options.has_mode = options.has_mode;
	checker->options.mode = options.mode;
	return (struct line_checker){checker, &slot->disk_cache, NULL};
}

const struct checker *checkers_get_first(struct checkers *checkers, struct arena *arena)
{
	const struct line_checker found = checkers_get(checkers, arena, &(struct line_settings){0});

	if (found.problem) {
		fputs(found.problem, stderr);
		exit(EXIT_BAD_INPUT);
	}
	return found.checker;
}

const char *line_settings_read(struct arena *arena, const json_t *line,
                               struct line_settings *settings)
{
	const struct {
		const char *name, **text;
	} fields[] = {{"workspace", &settings->workspace},
	              {"mode", &settings->mode},
	              {"chat", &settings->chat}};
	const char *key;
	json_t *value;

	*settings = (struct line_settings){0};
	json_object_foreach((json_t *)(uintptr_t)line, key, value)
	{
		for (size_t i = 0; i < COUNT_OF(fields); i++) {
			if (strcasecmp(key, fields[i].name) != 0 || json_is_null(value))
				continue;
			const char *text = *fields[i].text = json_string_value(value);
			if (!text_equal(key, fields[i].name))
				return arena_printf(arena, "\"%s\" must be written \"%s\"", key,
				                    fields[i].name);
			if (!text)
				return arena_printf(arena, "\"%s\" is not a string", key);
			if (!*text || strlen(text) != json_string_length(value))
				return arena_printf(arena, "\"%s\" is empty or holds a NUL byte",
				                    key);
		}
	}
	return NULL;
}
