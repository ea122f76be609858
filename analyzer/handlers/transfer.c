/* cp, mv and ln: each gives a new name to what a source holds, links and all. */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/prover/touch.h"
#include "analyzer/prover/variables.h"
#include "analyzer/prover/walk.h"

program_handler handle_cp, handle_mv, handle_ln;

#ifdef __linux__
static const bool may_be_bsd = false;
#else
static const bool may_be_bsd = true;
#endif

struct transfer {
	struct call *call;
	const struct command_line *line;
	void (*carry)(struct transfer *transfer);
	bool replaces;
	struct argument source, target; /* one of each, with known text */
};

struct copying {
	struct transfer *transfer;
	const char *folder; /* the new one */
	bool is_fresh;      /* nothing can be in it yet */
	bool judges_all;
};

static bool has(const struct transfer *transfer, const char *option)
{
	return command_line_option(transfer->line, option) != NULL;
}

static struct touch touch_of(const struct transfer *transfer, const struct argument *path,
                             enum effect_kind kind, unsigned flags)
{
	return (struct touch){transfer->call,
	                      path->text,
	                      path->span,
	                      kind,
	                      flags,
	                      (path->traits & TRAIT_FOUND) != 0,
	                      NULL};
}

static struct resolution resolve_quietly(const struct transfer *transfer, const char *path,
                                         bool follow_last)
{
	const char *cwd = transfer->call->world->cwd;

	return *path == '/' || cwd
	               ? resolve_path(&transfer->call->prover->tree, cwd, path, follow_last)
	               : (struct resolution){0};
}

/* 0 if that isn't known. */
static unsigned kinds_at(const struct transfer *transfer, const char *path, bool follow_last)
{
	const struct resolution found = resolve_quietly(transfer, path, follow_last);
	unsigned kinds = 0;

	VECTOR_EACH(place, found.places)
		kinds |= place->entry.kinds;
	return found.problem ? 0 : kinds;
}

static void check_link_at(const struct touch *touch, const char *path)
{
	struct prover *prover = touch->call->prover;
	const struct access access = path_access_behind_link(prover, path);

	if (access.outcome != ACCESS_GRANTED)
		touch_refuse(touch, path, access,
		             arena_printf(prover->arena, "behind a link at %s lies what is %s",
		                          prover_shown_path(prover, path),
		                          path_access_text(prover, access, path)));
}

/* Judges a name that is made, or put in the place of another. Returns where that may be. */
static struct resolution judge_new_name(const struct transfer *transfer,
                                        const struct argument *name, const struct place *source,
                                        unsigned flags)
{
	struct touch touch = touch_of(transfer, name, EFFECT_CREATE, TOUCH_NO_FOLLOW);
	const struct resolution found = touch_resolve(&touch);

	VECTOR_EACH(place, found.places) {
		const bool merges = (flags & TOUCH_FOLDER) && place->entry.kinds == KIND_FOLDER;
		touch.kind = EFFECT_DELETE;
		if (transfer->replaces && !merges &&
		    tree_holds_other(&transfer->call->prover->tree, place->path, source->path))
			touch_judge(&touch, &found, place);
		struct touch making =
			touch_of(transfer, name, merges ? EFFECT_WRITE : EFFECT_CREATE,
		                 TOUCH_NO_FOLLOW | TOUCH_TOP_ONLY | (flags & TOUCH_RECURSIVE));
		touch_judge(&making, &found, place);
		if (source->entry.kinds & KIND_LINK)
			check_link_at(&making, place->path);
	}
	return found;
}

/* cp opens the target, so it writes through a link; with -f it may replace the link instead. */
static void overwrite(const struct transfer *transfer, const struct argument *name)
{
	const struct touch touch = touch_of(transfer, name, EFFECT_DELETE, 0);
	const struct resolution found = touch_resolve(&touch);

	VECTOR_EACH(place, found.places)
		if (transfer->replaces && place->entry.preexisting &&
		    (place->entry.kinds & KIND_FILE))
			touch_judge(&touch, &found, place);
	call_touch(transfer->call, name, EFFECT_WRITE, 0);
	if (has(transfer, "-p") || has(transfer, "-a"))
		call_touch(transfer->call, name, EFFECT_WRITE, TOUCH_METADATA);
	if (found.links.count && has(transfer, "-f"))
		call_touch(transfer->call, name, EFFECT_WRITE, TOUCH_NO_FOLLOW | TOUCH_REPLACE);
	/* These keep hard links: the source's other names become names of the link itself. */
	if ((has(transfer, "-a") || has(transfer, "-d")) &&
	    (kinds_at(transfer, name->text, false) & KIND_LINK))
		call_unproven(transfer->call, name->span, REASON_VALUE,
		              "cp may give the link %s another name, in another folder",
		              name->text);
}

static void copy_entry(const struct transfer *transfer, const struct place *source,
                       const struct argument *name)
{
	const unsigned kinds = source->entry.kinds;

	if (kinds & KIND_FILE)
		overwrite(transfer, name);
	if (!(kinds & ~(unsigned)(KIND_FILE | KIND_ABSENT)))
		return;
	const struct resolution found =
		judge_new_name(transfer, name, source, kinds & KIND_FOLDER ? TOUCH_FOLDER : 0);
	VECTOR_EACH(place, found.places)
		if (kinds & (KIND_LINK | KIND_SPECIAL))
			tree_graft(&transfer->call->prover->tree, place->path, source->path,
			           GRAFT_COPY);
	if (kinds & KIND_FOLDER)
		call_touch(transfer->call, name, EFFECT_CREATE, TOUCH_FOLDER);
}

static enum walk_step meet(void *data, const struct visit *visit)
{
	struct copying *copying = data;
	const struct transfer *transfer = copying->transfer;
	const struct place source = {visit->path, {.kinds = visit->kinds}};

	if (transfer->call->prover->exhausted)
		return WALK_STOP;
	if (copying->is_fresh && !copying->judges_all &&
	    !path_access_varies_by_name(transfer->call->prover, visit->name) &&
	    !(visit->kinds & KIND_LINK))
		return WALK_ON;
	const struct argument name =
		argument_from(path_join(transfer->call->arena, copying->folder, visit->relative),
	                      transfer->target.span);
	if (!copying->is_fresh) {
		copy_entry(transfer, &source, &name);
		return WALK_ON;
	}
	const struct touch touch = touch_of(transfer, &name, EFFECT_CREATE, TOUCH_NO_FOLLOW);
	struct prover *prover = transfer->call->prover;
	const struct access access =
		path_access_of(prover, name.text, &source.entry, EFFECT_CREATE);
	if (visit->kinds & KIND_LINK)
		check_link_at(&touch, name.text);
	if (access.outcome == ACCESS_GRANTED)
		return WALK_ON;
	touch_refuse(&touch, name.text, access,
	             arena_printf(prover->arena, "this would make %s, which is %s",
	                          prover_shown_path(prover, name.text),
	                          path_access_text(prover, access, name.text)));
	return WALK_STOP;
}

static void carry_below(struct transfer *transfer, const struct place *source, const char *folder,
                        bool is_fresh)
{
	struct prover *prover = transfer->call->prover;
	struct copying copying = {transfer, folder, is_fresh, false};

	if (!(source->entry.kinds & KIND_FOLDER))
		return;
	copying.judges_all = is_fresh && path_access_varies_below(prover, folder, EFFECT_CREATE);
	if (walk_tree(&prover->tree, source->path,
	              &(struct walker){meet, &copying, .needs_all = true}))
		return;
	const char *limit = tree_passed_limit(&prover->tree);
	call_unproven(transfer->call, transfer->source.span, REASON_LIMIT,
	              "%s can't be checked whole: %s%s", transfer->source.text,
	              limit ? "it is past " : "it can't be looked at", limit ? limit : "");
}

/* The source appears whole under the target's name. */
static void graft(struct transfer *transfer, const struct place *source, enum graft_kind kind)
{
	const struct resolution found =
		judge_new_name(transfer, &transfer->target, source,
	                       source->entry.kinds & KIND_FOLDER ? TOUCH_RECURSIVE : 0);

	VECTOR_EACH(place, found.places) {
		carry_below(transfer, source, place->path, true);
		/* A folder can't be put inside itself. */
		if (!path_is_within(place->path, source->path))
			tree_graft(&transfer->call->prover->tree, place->path, source->path, kind);
		else if (kind == GRAFT_COPY && (source->entry.kinds & KIND_FOLDER))
			call_unproven(transfer->call, transfer->target.span, REASON_VALUE,
			              "this copies a folder into itself");
	}
}

/* A walk of such a source would meet its own copies, without end. */
static bool holds_target(const struct transfer *transfer, const struct place *source)
{
	const struct resolution found = resolve_quietly(transfer, transfer->target.text, true);

	VECTOR_EACH(place, found.places)
		if ((source->entry.kinds & KIND_FOLDER) &&
		    path_is_within(place->path, source->path))
			return true;
	return false;
}

static void copy(struct transfer *transfer)
{
	const bool recursive = has(transfer, "-r") || has(transfer, "-a");

	if (!recursive && !has(transfer, "-P") && !has(transfer, "-d")) {
		call_touch(transfer->call, &transfer->source, EFFECT_READ, 0);
		overwrite(transfer, &transfer->target);
		return;
	}
	call_touch(transfer->call, &transfer->source, EFFECT_READ,
	           TOUCH_NO_FOLLOW | (recursive ? TOUCH_RECURSIVE : 0U));
	const struct resolution sources = resolve_quietly(transfer, transfer->source.text, false);
	const bool is_fresh = kinds_at(transfer, transfer->target.text, false) == KIND_ABSENT;
	if (!sources.places.count)
		overwrite(transfer, &transfer->target);
	VECTOR_EACH(source, sources.places) {
		if (is_fresh) {
			graft(transfer, source, GRAFT_COPY);
			continue;
		}
		struct place top = *source;
		top.entry.kinds |= top.entry.kinds == KIND_ABSENT ? KIND_FILE : 0;
		copy_entry(transfer, &top, &transfer->target);
		if (holds_target(transfer, source))
			call_unproven(transfer->call, transfer->target.span, REASON_VALUE,
			              "this copies a folder into itself");
		else
			carry_below(transfer, &top, transfer->target.text, false);
	}
}

static void move(struct transfer *transfer)
{
	struct touch touch = touch_of(transfer, &transfer->source, EFFECT_WRITE,
	                              TOUCH_NO_FOLLOW | TOUCH_REPLACE | TOUCH_RECURSIVE);
	const struct resolution sources = touch_resolve(&touch);

	/* Systems differ on whether "link/" is the link or the folder. */
	if (text_ends_with(transfer->source.text, "/") && sources.links.count)
		call_unproven(transfer->call, touch.span, REASON_VALUE,
		              "with its final slash, %s may mean a link or its folder",
		              touch.written);
	VECTOR_EACH(source, sources.places) {
		const bool may_go = path_access_of(transfer->call->prover, source->path,
		                                   &source->entry, EFFECT_DELETE)
		                            .outcome == ACCESS_GRANTED;
		touch.kind = may_go ? EFFECT_WRITE : EFFECT_DELETE;
		touch_judge(&touch, &sources, source);
		graft(transfer, source, GRAFT_MOVE);
	}
}

static void link_symbolically(struct transfer *transfer)
{
	const struct place link = {"", {.kinds = KIND_LINK}};
	const struct resolution found = judge_new_name(transfer, &transfer->target, &link, 0);

	VECTOR_EACH(place, found.places)
		if (*transfer->source.text)
			tree_link(&transfer->call->prover->tree, place->path,
			          transfer->source.text);
}

/* The new name gives all that the old one does. BSD's ln follows a link, and GNU's doesn't. */
static void link_hard(struct transfer *transfer)
{
	for (unsigned follows = 0; follows <= may_be_bsd; follows++) {
		const struct touch touch =
			touch_of(transfer, &transfer->source, EFFECT_WRITE,
		                 TOUCH_METADATA | (follows ? 0U : TOUCH_NO_FOLLOW));
		const struct resolution sources = touch_resolve(&touch);
		VECTOR_EACH(source, sources.places) {
			touch_judge(&touch, &sources, source);
			graft(transfer, source, GRAFT_HARD_LINK);
		}
	}
}

static void carry_to(struct transfer *transfer, const char *target)
{
	transfer->target.text = target;
	if (prover_step(transfer->call->prover, transfer->target.span))
		transfer->carry(transfer);
}

static void carry_into(struct transfer *transfer, const char *folder)
{
	struct arena *arena = transfer->call->arena;
	const char *source = transfer->source.text;
	size_t length = strlen(source);

	while (length && source[length - 1] == '/')
		length--;
	const char *name = path_last_name(arena_strndup(arena, source, length));
	if (!*name || text_equal(name, "..") || resolve_descriptor(source) >= 0)
		call_unproven(transfer->call, transfer->source.span, REASON_VALUE,
		              "the name that %s gets in the folder isn't known", source);
	/* BSD's cp takes "folder/" for what the folder holds. */
	if (may_be_bsd && source[length] && transfer->carry == copy)
		carry_to(transfer, folder);
	carry_to(transfer, arena_printf(arena, "%s%s%s", folder,
	                                text_ends_with(folder, "/") ? "" : "/", name));
}

static void carry_one(struct transfer *transfer, const char *destination, bool surely_folder)
{
	const bool follows =
		transfer->carry == copy || transfer->carry == move || !has(transfer, "-n");
	const unsigned kinds = surely_folder         ? KIND_FOLDER
	                       : has(transfer, "-T") ? KIND_FILE
	                                             : kinds_at(transfer, destination, follows);

	if (!*destination)
		call_unproven(transfer->call, transfer->target.span, REASON_VALUE,
		              "the destination is empty");
	/* A folder that can't be entered is taken for a file's name, and so is a link to one. */
	if (kinds != KIND_FOLDER || (!surely_folder && transfer->call->prover->tree.revision &&
	                             kinds_at(transfer, destination, false) != KIND_FOLDER))
		carry_to(transfer, destination);
	if (kinds & KIND_FOLDER)
		carry_into(transfer, destination);
}

/*
 * Whether a file at this path, or with NULL at an unknown one, may vanish when the command ends.
 * Such a TMPDIR is the sandbox's own, which the prover takes for the caller's.
 */
static bool is_in_passing_temp(const struct call *call, const char *text)
{
	const struct proof_request *request = call->request;
	const struct path_roots *roots = request->roots;
	const char *callers = variable_inherited(request, "TMPDIR");

	if (!text || (*text != '/' && !call->world->cwd))
		return call->prover->uses_passing_temp;
	const char *path = path_clean(call->arena, *text == '/' ? "/" : call->world->cwd, text);
	const char *temp =
		callers && *callers == '/' ? path_clean(call->arena, "/", callers) : roots->temp;
	if (call->prover->uses_passing_temp && path_is_within(path, temp) &&
	    strstr(path + strlen(temp), RANDOM_NAME))
		return true;
	return !request->policy->sandbox.filesystem.shared_temp &&
	       path_is_within(path, roots->temp) && !path_is_within(path, roots->workspace) &&
	       !path_is_within(path, roots->home) && !path_is_within(path, roots->chat_temp);
}

/* Moving a file to where it vanishes deletes it. */
static void note_lost_sources(struct call *call, const struct argument *source,
                              const string_list *sources, const string_list *destinations)
{
	bool loses = !destinations->count && is_in_passing_temp(call, NULL);

	VECTOR_EACH(text, *destinations)
		loses |= is_in_passing_temp(call, *text);
	if (loses && !sources->count && destinations->count)
		call_note(call, EFFECT_DELETE, NULL, source->span);
	VECTOR_EACH(text, *sources)
		if (loses && !is_in_passing_temp(call, *text))
			call_note(call, EFFECT_DELETE, *text, source->span);
}

static void carry_each(struct transfer *transfer, const struct argument *sources, size_t count,
                       const struct argument *destination, bool surely_folder)
{
	struct call *call = transfer->call;
	const string_list destinations = touch_texts(call, destination, EFFECT_WRITE);

	for (const struct argument *source = sources; source < sources + count; source++) {
		const string_list texts = touch_texts(call, source, EFFECT_READ);
		const size_t pairs = texts.count * destinations.count;
		size_t done = 0;
		if (transfer->carry == move)
			note_lost_sources(call, source, &texts, &destinations);
		for (; done < pairs && !call->prover->exhausted &&
		       prover_affords_choice(call, source) &&
		       prover_affords_choice(call, destination);
		     done++) {
			transfer->source =
				(struct argument){.text = texts.items[done / destinations.count],
			                          .traits = source->traits,
			                          .span = source->span};
			transfer->target.span = destination->span;
			carry_one(transfer, destinations.items[done % destinations.count],
			          surely_folder);
		}
		if (!pairs || done < pairs) {
			call_note(call, EFFECT_WRITE, destination->text, destination->span);
			call_note(call, transfer->carry == move ? EFFECT_WRITE : EFFECT_READ,
			          source->text, source->span);
		}
	}
}

static void carry_all(struct transfer *transfer)
{
	const struct given_option *folder = command_line_option(transfer->line, "-t");
	const argument_list *operands = &transfer->line->operands;
	const struct argument here = argument_from(".", transfer->call->invocation->span);
	const bool links = transfer->carry != copy && transfer->carry != move;
	size_t certain = 0;

	if (!operands->count)
		return;
	VECTOR_EACH(operand, *operands)
		certain += !operand->many;
	const struct argument *last = &operands->items[operands->count - 1];
	const struct argument destination = value_as_text(last);
	if (folder) {
		carry_each(transfer, operands->items, operands->count, &folder->value, true);
		return;
	}
	if (last->many)
		call_unproven(transfer->call, last->span, REASON_VALUE,
		              "which of these words is the destination isn't known");
	else if (links && operands->count == 1)
		carry_each(transfer, last, 1, &here, true);
	else
		carry_each(transfer, operands->items, operands->count - 1, &destination,
		           certain > 2);
	/* If the words before it come to none, the last is a source. */
	if (links && certain == 1 && operands->count > 1 && !last->many)
		carry_each(transfer, last, 1, &here, true);
}

/* A file that -u passes over is still linked to the other names of its source, whatever it is. */
static void check_update(const struct transfer *transfer)
{
	const argument_list *operands = &transfer->line->operands;
	const struct argument *source = operands->items;
	const unsigned kinds = source && source->text ? kinds_at(transfer, source->text, true) : 0;

	if (operands->count > (has(transfer, "-t") ? 1 : 2) || !kinds || (kinds & KIND_FOLDER))
		call_unproven(transfer->call, transfer->call->invocation->span, REASON_OPTION,
		              "%s -u is proven only for one file",
		              transfer->call->invocation->name);
}

/* What is carried first can be in the way of what comes next, in either order. */
static void carry_until_settled(struct transfer *transfer)
{
	struct prover *prover = transfer->call->prover;
	bool unordered = false;

	VECTOR_EACH(operand, transfer->line->operands)
		unordered |= operand->many;
	if (has(transfer, "-u"))
		check_update(transfer);
	carry_all(transfer);
	if (unordered && !prover->exhausted)
		carry_all(transfer);
}

/* The last of -f, -i and -n wins. */
static bool keeps_existing(const struct command_line *line)
{
	return command_line_option(line, "-n") && !command_line_option(line, "-f") &&
	       !command_line_option(line, "-i") && !command_line_option(line, "-u");
}

void handle_cp(struct call *call, const struct command_line *line)
{
	carry_until_settled(&(struct transfer){
		.call = call, .line = line, .carry = copy, .replaces = !keeps_existing(line)});
}

void handle_mv(struct call *call, const struct command_line *line)
{
	carry_until_settled(&(struct transfer){
		.call = call, .line = line, .carry = move, .replaces = !keeps_existing(line)});
}

void handle_ln(struct call *call, const struct command_line *line)
{
	carry_until_settled(&(struct transfer){
		.call = call,
		.line = line,
		.carry = command_line_option(line, "-s") ? link_symbolically : link_hard,
		.replaces = command_line_option(line, "-f") != NULL});
}
