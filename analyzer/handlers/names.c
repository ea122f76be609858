#include "analyzer/handlers/names.h"

#include "analyzer/prover/touch.h"

#include <ctype.h>

struct gathering {
	struct touch touch;
	const char *lead; /* before each name */
	string_list names;
};

static enum walk_step gather_name(void *data, const struct visit *visit)
{
	struct gathering *gathering = data;
	struct arena *arena = gathering->touch.call->arena;

	if (touch_passes_over(&gathering->touch, visit))
		return WALK_SKIP_BELOW;
	if (visit->kinds & (KIND_FILE | KIND_SPECIAL))
		VECTOR_PUSH(arena, gathering->names,
		            arena_printf(arena, "%s%s", gathering->lead, visit->relative));
	return WALK_ON;
}

/* `path` is "" for the working folder when it isn't named. False if the names aren't known. */
static bool gather_names(struct gathering *gathering, const char *path)
{
	struct call *call = gathering->touch.call;
	struct tree *tree = &call->prover->tree;

	if (!call->world->cwd || text_equal(path, "-") || text_ends_with(path, "//"))
		return false;
	const struct resolution found = resolve_path(tree, call->world->cwd, path, true);
	bool known = !found.problem;
	gathering->touch.written = path;
	gathering->lead =
		*path && !text_ends_with(path, "/") ? arena_printf(call->arena, "%s/", path) : path;
	VECTOR_EACH(place, found.places) {
		const bool descends = gathering->touch.flags & TOUCH_RECURSIVE;
		known &= !(place->entry.kinds & KIND_SPECIAL);
		if (place->entry.kinds != KIND_FOLDER || !descends)
			VECTOR_PUSH(call->arena, gathering->names, path);
		if (known && descends && (place->entry.kinds & KIND_FOLDER))
			known = walk_tree(tree, place->path,
			                  &(struct walker){gather_name, gathering, false, false});
	}
	return known;
}

struct stream names_of_search(struct call *call, const struct argument *paths, size_t count,
                              const struct name_search *search)
{
	struct gathering gathering = {
		.touch = {.call = call, .flags = search->flags, .filter = search->filter}};
	bool known = true, has_path = false;

	for (size_t i = 0; i < count; i++) {
		const struct argument path = value_as_text(&paths[i]);
		const string_list texts = value_texts(call->arena, &path);
		known &= texts.count > 0;
		has_path |= !path.many;
		VECTOR_EACH(text, texts)
			known = known && gather_names(&gathering, *text);
	}
	if (!has_path)
		known = known && (search->flags & TOUCH_RECURSIVE) && gather_names(&gathering, "");
	if (!has_path && search->for_input)
		VECTOR_PUSH(call->arena, gathering.names, search->for_input);
	/* With no name at all, or no disk, one stands in, so that the verdict is that of what
	 * follows. */
	if (!gathering.names.count || call->prover->tree.unseen)
		VECTOR_PUSH(call->arena, gathering.names, "{}");
	VECTOR_EACH(name, gathering.names)
		known &= !search->terminator || !strchr(*name, '\n');
	return known ? (struct stream){STREAM_LINES, NULL, gathering.names, search->terminator,
	                               TRAIT_FOUND}
	             : (struct stream){0};
}

void names_start_with(struct call *call, const struct argument *words, size_t count,
                      const struct argument *names)
{
	argument_list all = {0};

	for (size_t i = 0; i < count; i++)
		VECTOR_PUSH(call->arena, all, words[i]);
	VECTOR_PUSH(call->arena, all, *names);
	all.items[count].many = true;
	call_start(call, all.items, all.count);
}

/* The mark may be among the letters that mktemp picks, or only among those that stand for them. */
static bool may_hide_mark(const char *text, const char *mark)
{
	while (*mark && !isalnum((unsigned char)*mark))
		mark++;
	return *mark && strstr(text, RANDOM_NAME);
}

static struct argument with_name(struct arena *arena, const struct argument *word, const char *mark,
                                 const struct argument *name)
{
	struct buffer text = {.arena = arena};
	const struct argument unknown = {.many = word->many, .span = word->span};

	VECTOR_EACH(choice, word->choices)
		if (strstr(*choice, mark) || may_hide_mark(*choice, mark))
			return unknown;
	if (word->text && may_hide_mark(word->text, mark))
		return unknown;
	if (!word->text || !strstr(word->text, mark))
		return value_is_known(word) ? *word : unknown;
	struct argument result = *name;
	result.many = false;
	result.span = word->span;
	if (text_equal(word->text, mark))
		return result;
	if (!name->text)
		return (struct argument){
			.prefix = arena_strndup(arena, word->text,
		                                (size_t)(strstr(word->text, mark) - word->text)),
			.span = word->span};
	const char *rest = word->text;
	for (const char *at; (at = strstr(rest, mark)); rest = at + strlen(mark)) {
		buffer_printf(&text, "%.*s%s", (int)(at - rest), rest, name->text);
		if (text.length > MAX_TEXT)
			return unknown;
	}
	buffer_add_text(&text, rest);
	result.text = buffer_text(&text);
	return result;
}

static void start_with_one(struct call *call, const struct argument *words, size_t count,
                           const char *mark, const struct argument *name)
{
	argument_list all = {0};

	for (size_t i = 0; i < count; i++) {
		VECTOR_PUSH(call->arena, all, with_name(call->arena, &words[i], mark, name));
		prover_weigh(call->prover, &all.items[i]);
	}
	/* Programs differ on whether the mark counts in the command's own name. */
	if (count && words->text && strstr(words->text, mark))
		call_unproven(call, words->span, REASON_RUNS_CODE,
		              "the program is whatever name %s comes to", call->invocation->name);
	call_start(call, all.items, all.count);
}

void names_start_each(struct call *call, const struct argument *words, size_t count,
                      const char *mark, const struct argument *names)
{
	size_t uses = 0;

	for (size_t i = 0; i < count; i++)
		if (words[i].text && strstr(words[i].text, mark))
			uses += text_equal(words[i].text, mark) ? 1 : 2;
	if (uses <= 1 || !names->choices.count) {
		start_with_one(call, words, count, mark, names);
		return;
	}
	for (size_t i = 0; i < names->choices.count && !call->prover->exhausted; i++) {
		if (!prover_affords_choice(call, names)) {
			start_with_one(call, words, count, mark, &(struct argument){0});
			return;
		}
		start_with_one(call, words, count, mark,
		               &(struct argument){.text = names->choices.items[i],
		                                  .traits = names->traits});
	}
}

static void add_beside(struct arena *arena, string_list *names, const char *name)
{
	VECTOR_PUSH(arena, *names, *name == '/' ? name : arena_printf(arena, "./%s", name));
#ifndef __linux__
	/* BSD's find leaves the "./" out. */
	VECTOR_PUSH(arena, *names, name);
#endif
}

folder_list names_by_folder(struct arena *arena, const struct argument *names)
{
	struct folder_names fresh = {{.span = names->span}, *names};
	struct table places = {0};
	VECTOR(struct folder_names *) found = {0};
	folder_list folders = {0};

	fresh.names.choices = (string_list){0};
	if (!names->choices.count)
		VECTOR_PUSH(arena, folders, fresh);
	VECTOR_EACH(path, names->choices) {
		size_t length = strlen(*path);
		while (length && (*path)[length - 1] == '/')
			length--;
		while (length && (*path)[length - 1] != '/')
			length--;
		fresh.folder.text = length          ? arena_strndup(arena, *path, length)
		                    : **path == '/' ? "/"
		                                    : ".";
		void **place =
			table_slot(arena, &places, fresh.folder.text, strlen(fresh.folder.text));
		if (!*place) {
			*place =
				memcpy(ARENA_NEW(arena, struct folder_names), &fresh, sizeof fresh);
			VECTOR_PUSH(arena, found, *place);
		}
		add_beside(arena, &((struct folder_names *)*place)->names.choices, *path + length);
	}
	VECTOR_EACH(folder, found)
		VECTOR_PUSH(arena, folders, **folder);
	return folders;
}

bool names_need_another_pass(struct call *call, size_t revision, size_t pass)
{
	if (revision == call->prover->tree.revision)
		return false;
	if (pass == MAX_PASSES)
		prover_give_up(call->prover, call->invocation->span,
		               "passes over what one program repeats", MAX_PASSES);
	return !call->prover->exhausted;
}
