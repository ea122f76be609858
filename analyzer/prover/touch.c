/* From a path argument to effects: resolve it, judge each place, remember the change. */
#include "analyzer/prover/touch.h"

#include "base/file.h"

enum { STEPS_A_LINK = 4 };

static bool opens_for_writing(const struct touch *touch)
{
	const unsigned by_name = TOUCH_REPLACE | TOUCH_FOLDER | TOUCH_NO_FOLLOW;

	return (touch->kind == EFFECT_WRITE || touch->kind == EFFECT_CREATE) &&
	       !(touch->flags & by_name);
}

static void list_effect(const struct touch *touch, enum effect_kind kind, const char *path,
                        struct access access)
{
	prover_effect(touch->call->prover,
	              (struct effect){kind, path, (touch->flags & TOUCH_RECURSIVE) != 0,
	                              touch->span, access, touch->call->invocation,
	                              opens_for_writing(touch),
	                              (touch->flags & TOUCH_SKIP_HIDDEN) != 0});
}

static void note_unknown_path(struct call *call, enum effect_kind kind, struct span span)
{
	prover_effect(call->prover, (struct effect){.kind = kind,
	                                            .span = span,
	                                            .access.outcome = ACCESS_OUTSIDE,
	                                            .by = call->invocation});
}

string_list touch_texts(struct call *call, const struct argument *path, enum effect_kind kind)
{
	if (!value_is_known(path)) {
		note_unknown_path(call, kind, path->span);
		call_unproven(call, path->span, REASON_VALUE,
		              "this path isn't known until the command runs");
	}
	return value_texts(call->arena, path);
}

void touch_refuse(const struct touch *touch, const char *path, struct access access,
                  const char *message)
{
	struct prover *prover = touch->call->prover;
	enum reason_code code = path_access_reason(access);

	touch->call->prover->found_refusal |= touch->found && effect_changes_tree(touch->kind);
	if (touch->found && !effect_changes_tree(touch->kind) &&
	    (code == REASON_SECRET || code == REASON_DENIED)) {
		code = REASON_UNNAMED_SECRET;
		VECTOR_PUSH(prover->arena, prover->proof->unnamed_secrets,
		            (struct effect){touch->kind, path, false,
		                            prover->outer_span ? *prover->outer_span : touch->span,
		                            access, .by = touch->call->invocation});
	} else {
		list_effect(touch, touch->kind, path, access);
	}
	prover_reason(prover, (struct reason){code, message, touch->span, access.rule,
	                                      .by = touch->call->invocation});
}

static bool leaves_by_its_text(const char *path)
{
	return *path == '/' || text_equal(path, "..") || text_starts_with(path, "../") ||
	       text_ends_with(path, "/..") || strstr(path, "/../");
}

/* A link that is itself a secret or protected name counts as that, wherever it leads. */
static void check_links(const struct touch *touch, const struct resolution *resolution)
{
	static const struct entry link = {.kinds = KIND_LINK};
	struct prover *prover = touch->call->prover;

	VECTOR_EACH(followed, resolution->links) {
		const struct access access =
			path_access_of(prover, followed->path, &link, touch->kind);
		if (access.outcome != ACCESS_GRANTED && access.outcome != ACCESS_OUTSIDE)
			touch_refuse(
				touch, followed->path, access,
				arena_printf(prover->arena, "%s is %s",
			                     prover_shown_path(prover, followed->path),
			                     path_access_text(prover, access, followed->path)));
	}
}

struct resolution touch_resolve(const struct touch *touch)
{
	struct call *call = touch->call;
	struct tree *tree = &call->prover->tree;
	const char *cwd = call->world->cwd;

	if (!prover_step(call->prover, touch->span) || !*touch->written)
		return (struct resolution){0};
	if (*touch->written != '/' && (!cwd || tree_is_moved(tree, cwd))) {
		note_unknown_path(call, touch->kind, touch->span);
		call_unproven(call, touch->span, REASON_VALUE,
		              "the folder that %s is relative to isn't known", touch->written);
		return (struct resolution){0};
	}
	const struct resolution resolution =
		resolve_path(tree, cwd, touch->written, !(touch->flags & TOUCH_NO_FOLLOW));
	if (resolution.problem) {
		note_unknown_path(call, touch->kind, touch->span);
		call_unproven(call, touch->span, REASON_LIMIT, "%.200s %s", touch->written,
		              resolution.problem);
	}
	/* Each link is judged as a path, and a loop makes forty of them. */
	call->prover->steps += resolution.links.count * STEPS_A_LINK;
	check_links(touch, &resolution);
	return resolution;
}

/* A program gives free numbers, and often 0, to files and folders that it opens itself. */
static void check_descriptor(const struct touch *touch, int descriptor)
{
	const bool writes = touch->kind == EFFECT_WRITE;
	const bool lists = touch->kind == EFFECT_LIST || (touch->flags & TOUCH_RECURSIVE);

	if (!touch->call->invocation || touch->written == value_of_process_substitution ||
	    !(writes || lists))
		return;
	if (!prover_holds_descriptor(touch->call->prover, descriptor) || (writes && !descriptor))
		call_unproven(touch->call, touch->span, REASON_VALUE,
		              "%s may be something that the program has opened itself",
		              touch->written);
}

static bool use_of_device(const struct touch *touch, const char *path)
{
	static const char *const devices[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random",
	                                      "/dev/urandom"};
	struct prover *prover = touch->call->prover;
	const int descriptor = resolve_descriptor(path);

	if (descriptor < 0 && !TEXT_IN(path, devices))
		return false;
	if (effect_changes_tree(touch->kind) &&
	    (touch->kind != EFFECT_WRITE ||
	     (touch->flags & (TOUCH_REPLACE | TOUCH_METADATA | TOUCH_NO_FOLLOW))))
		return false;
	if (descriptor < 0)
		return true;
	/* A copy of the link itself would lead to whatever the descriptor does. */
	if (touch->kind == EFFECT_READ && (touch->flags & TOUCH_NO_FOLLOW))
		return false;
	check_descriptor(touch, descriptor);
	prover->input->being_read = true;
	if (touch->kind == EFFECT_WRITE) {
		prover->stray_output++;
		prover->descriptors.span = prover->outer_span ? *prover->outer_span : touch->span;
		*(descriptor == 1 || descriptor == 2 ? &prover->descriptors.wrote_output
		                                     : &prover->descriptors.wrote_other) = true;
	}
	return true;
}

static const char *refusal_message(const struct touch *touch, const struct resolution *resolution,
                                   const char *path, struct access access)
{
	struct prover *prover = touch->call->prover;
	const char *standing = path_access_text(prover, access, path);

	VECTOR_EACH(link, resolution->links)
		if (path_is_within(link->path, prover->request->roots->workspace))
			return arena_printf(prover->arena, "%s is a link to %s, %s",
			                    prover_shown_path(prover, link->path), link->target,
			                    standing);
	return arena_printf(prover->arena, "%s is %s", touch->written, standing);
}

static void check_granted(const struct touch *touch, const struct place *place)
{
	struct call *call = touch->call;
	const bool opens =
		touch->kind == EFFECT_READ ||
		(touch->kind == EFFECT_WRITE && !(touch->flags & (TOUCH_METADATA | TOUCH_REPLACE)));

	if (call->prover->tainted)
		call_unproven(call, touch->span, REASON_AFTER_CODE,
		              "unproven code may have changed where %s leads", touch->written);
	if (touch->kind == EFFECT_WRITE && place->entry.hard_linked &&
	    !(touch->flags & TOUCH_REPLACE))
		call_unproven(call, touch->span, REASON_HARD_LINK,
		              "%s has a second hard link, which may be outside the workspace",
		              touch->written);
	if (opens && (place->entry.kinds & KIND_SPECIAL))
		call_unproven(call, touch->span, REASON_OUTSIDE,
		              "%s is a device, FIFO or socket, which leads to something else",
		              touch->written);
}

bool touch_judge(const struct touch *touch, const struct resolution *resolution,
                 const struct place *place)
{
	struct call *call = touch->call;
	struct touch actual = *touch;

	if (use_of_device(touch, place->path))
		return false;
	if (call->request->policy->proofs.relative_paths && leaves_by_its_text(touch->written))
		call_unproven(call, touch->span, REASON_POLICY,
		              "proofs.paths is relative, and %s is not a plain relative path",
		              touch->written);
	if (touch->kind == EFFECT_WRITE && !place->entry.preexisting)
		actual.kind = EFFECT_CREATE;
	if (touch->kind == EFFECT_CREATE)
		actual.flags |= TOUCH_NO_FOLLOW; /* it fails on any name that is taken */
	if (!(place->entry.kinds & (KIND_FOLDER | KIND_ABSENT)))
		actual.flags &= ~(unsigned)TOUCH_RECURSIVE;
	const struct access access =
		path_access_of(call->prover, place->path, &place->entry, touch->kind);
	if (access.outcome != ACCESS_GRANTED) {
		touch_refuse(&actual, place->path, access,
		             refusal_message(touch, resolution, place->path, access));
		return false;
	}
	list_effect(&actual, actual.kind, place->path, access);
	check_granted(touch, place);
	if ((touch->flags & (TOUCH_RECURSIVE | TOUCH_TOP_ONLY)) == TOUCH_RECURSIVE &&
	    (place->entry.kinds & KIND_FOLDER))
		touch_below(touch, place->path);
	return true;
}

static void remember(const struct touch *touch, const struct place *place)
{
	struct tree *tree = &touch->call->prover->tree;
	const unsigned kinds = place->entry.kinds;

	if (!effect_changes_tree(touch->kind) ||
	    (kinds == KIND_SPECIAL && path_is_within(place->path, "/dev")))
		return;
	if (touch->kind == EFFECT_DELETE)
		tree_remove(tree, place->path);
	else if ((touch->flags & TOUCH_FOLDER) || kinds == KIND_FOLDER)
		tree_write(tree, place->path, KIND_FOLDER);
	else
		tree_write(tree, place->path, KIND_FILE);
}

static void make_parents(const struct touch *touch, const struct resolution *resolution)
{
	struct touch making = *touch;

	making.kind = EFFECT_CREATE;
	making.flags = TOUCH_FOLDER;
	VECTOR_EACH(path, resolution->missing) {
		const struct place folder = {*path, {.kinds = KIND_ABSENT}};
		touch_judge(&making, resolution, &folder);
		remember(&making, &folder);
	}
}

static void touch_one(const struct touch *touch)
{
	const struct resolution resolution = touch_resolve(touch);

	VECTOR_EACH(place, resolution.places) {
		touch_judge(touch, &resolution, place);
		remember(touch, place);
	}
	if (!(touch->flags & TOUCH_PARENTS))
		return;
	if (touch->kind != EFFECT_DELETE) {
		make_parents(touch, &resolution);
		return;
	}
	struct touch parent = *touch;
	parent.written = path_parent(touch->call->arena, touch->written);
	if (strchr(touch->written, '/') && !text_equal(parent.written, "/"))
		touch_one(&parent);
}

void call_walk(struct call *call, const struct argument *path, enum effect_kind kind,
               unsigned flags, const struct walk_filter *filter)
{
	const string_list texts = touch_texts(call, path, kind);

	VECTOR_EACH(text, texts) {
		if (!prover_affords_choice(call, path)) {
			note_unknown_path(call, kind, path->span);
			return;
		}
		struct touch touch = {call,  *text, path->span,
		                      kind,  flags, (path->traits & TRAIT_FOUND) != 0,
		                      filter};
		touch_one(&touch);
		/* With a final slash, systems differ on whether the link or its target is meant. */
		size_t length = strlen(*text);
		if (!(flags & TOUCH_NO_FOLLOW) || length < 2 || (*text)[length - 1] != '/')
			continue;
		while (length > 1 && (*text)[length - 1] == '/')
			length--;
		touch.written = arena_strndup(call->arena, *text, length);
		touch_one(&touch);
	}
}

void call_touch(struct call *call, const struct argument *path, enum effect_kind kind,
                unsigned flags)
{
	call_walk(call, path, kind, flags, NULL);
}

void call_note(struct call *call, enum effect_kind kind, const char *target, struct span span)
{
	struct prover *prover = call->prover;
	struct effect effect = {.kind = kind,
	                        .path = target,
	                        .span = span,
	                        .access.outcome = ACCESS_OUTSIDE,
	                        .by = call->invocation};

	if (kind == EFFECT_CONNECT || !target) {
		prover_effect(prover, effect);
		return;
	}
	const struct resolution found = *target == '/' || call->world->cwd
	                                        ? resolve_path(&prover->tree, call->world->cwd,
	                                                       target, kind != EFFECT_DELETE)
	                                        : (struct resolution){0};
	if (found.problem || !found.places.count)
		note_unknown_path(call, kind, span);
	VECTOR_EACH(place, found.places) {
		effect.path = place->path;
		effect.access = path_access_of(prover, place->path, &place->entry,
		                               kind == EFFECT_MOUNT ? EFFECT_WRITE : kind);
		prover_effect(prover, effect);
	}
}

const char *call_file_text(struct call *call, const struct argument *path)
{
	struct buffer content = {.arena = call->arena};

	if (!path->text || (*path->text != '/' && !call->world->cwd) || call->prover->tainted)
		return NULL;
	const struct resolution found =
		resolve_path(&call->prover->tree, call->world->cwd, path->text, true);
	if (found.problem || found.places.count != 1)
		return NULL;
	const struct place *file = &found.places.items[0];
	if (file->entry.kinds != KIND_FILE || file->entry.altered ||
	    path_access_of(call->prover, file->path, &file->entry, EFFECT_READ).outcome !=
	            ACCESS_GRANTED ||
	    file_read(file->path, MAX_FILE, &content) != 0)
		return NULL;
	return strlen(buffer_text(&content)) == content.length ? buffer_text(&content) : NULL;
}

struct call call_in_folder(struct call *call, const struct argument *folder)
{
	struct call moved = *call;
	const char *cwd = NULL;

	if (folder->text && !*folder->text)
		return moved;
	if (folder->text) {
		const struct touch touch = {call, folder->text, folder->span, EFFECT_INSPECT,
		                            0,    false,        NULL};
		const struct resolution found = touch_resolve(&touch);
		VECTOR_EACH(place, found.places)
			touch_judge(&touch, &found, place);
		if (found.places.count == 1 && !found.problem)
			cwd = found.places.items[0].path;
	} else {
		call_touch(call, folder, EFFECT_INSPECT, 0);
	}
	/* A program that moves leaves PWD as it is. */
	const char *pwd = call->world->pwd ? call->world->pwd : "";
	moved.world = world_in_folder(call->arena, call->world, cwd, cwd ? pwd : NULL);
	return moved;
}
