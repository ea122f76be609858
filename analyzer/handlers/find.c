/* find. Where an action needs the names, its walk is done here, and its tests as far as they can
 * be. */
#include "analyzer/handlers/find.h"

#include "analyzer/catalogue/catalogue.h"
#include "analyzer/handlers/names.h"
#include "analyzer/prover/match.h"
#include "analyzer/prover/path_access.h"
#include "analyzer/prover/walk.h"

#include <limits.h>
#include <stdlib.h>

program_handler handle_find;

struct finder {
	struct call *call;
	argument_list starts;
	struct find_expression expression;
	bool follows_starts, follows_all, peeks, depth_first, has_action, acts_on_names;
	unsigned min_depth, max_depth;
	string_list *reached; /* for each primary; the last list is what is printed by default */
	const char *start;
};

struct candidate {
	const char *path, *name;
	unsigned kinds;
	bool pruned;
};

static enum truth has_type(const char *letters, unsigned kinds)
{
	unsigned wanted = 0;

	if (!letters || strpbrk(letters, "bcpsD"))
		return TRUTH_MAYBE;
	wanted |= strchr(letters, 'f') ? KIND_FILE : 0;
	wanted |= strchr(letters, 'd') ? KIND_FOLDER : 0;
	wanted |= strchr(letters, 'l') ? KIND_LINK : 0;
	kinds &= ~(unsigned)KIND_ABSENT;
	return !(kinds & wanted) ? TRUTH_NO : kinds & ~wanted ? TRUTH_MAYBE : TRUTH_YES;
}

static enum truth matches(const struct finder *finder, const struct find_node *node,
                          const char *subject)
{
	const char *pattern = node->word[1].text;

	if (!pattern || !subject || text_ends_with(pattern, "\\"))
		return TRUTH_MAYBE;
	return wildcard_match(finder->call->arena, pattern, subject,
	                      node->word->text[1] == 'i' ? CASE_FOLDED : CASE_EXACT);
}

/* `certain`: whether find is sure to get this far with the candidate. */
static enum truth try_node(struct finder *finder, const struct find_node *node,
                           struct candidate *candidate, bool certain)
{
	const enum truth left =
		node->left ? try_node(finder, node->left, candidate, certain) : TRUTH_MAYBE;
	const enum truth stop = node->primary == FIND_AND ? TRUTH_NO : TRUTH_YES;

	switch (node->primary) {
	case FIND_AND:
	case FIND_OR: {
		if (left == stop)
			return stop;
		const enum truth right =
			try_node(finder, node->right, candidate, certain && left != TRUTH_MAYBE);
		return left == TRUTH_MAYBE && right != stop ? TRUTH_MAYBE : right;
	}
	case FIND_THEN:
		/* GNU's optimiser may swap the two sides. */
		return try_node(finder, node->right, candidate, certain) == left ? left
		                                                                 : TRUTH_MAYBE;
	case FIND_NOT:
		return left == TRUTH_MAYBE ? left : left == TRUTH_YES ? TRUTH_NO : TRUTH_YES;
	case FIND_FALSE:
		return TRUTH_NO;
	case FIND_NAME:
		return matches(finder, node, candidate->name);
	case FIND_PATH:
		/* GNU and BSD spell what is below "folder/" differently. */
		return text_ends_with(finder->start, "/") ? TRUTH_MAYBE
		                                          : matches(finder, node, candidate->path);
	case FIND_TYPE:
		return has_type(node->word[1].text, candidate->kinds);
	case FIND_PRUNE:
		candidate->pruned |= certain && !finder->depth_first;
		return TRUTH_YES;
	case FIND_MAX_DEPTH:
	case FIND_MIN_DEPTH:
		return TRUTH_YES;
	default:
		if (node->primary >= FIND_PRINT)
			VECTOR_PUSH(finder->call->arena, finder->reached[node->index],
			            candidate->path);
		return TRUTH_MAYBE;
	}
}

static enum walk_step try_candidate(struct finder *finder, struct candidate candidate,
                                    unsigned depth)
{
	const struct find_expression *expression = &finder->expression;

	if (depth >= finder->min_depth &&
	    (!expression->root ||
	     try_node(finder, expression->root, &candidate, true) != TRUTH_NO) &&
	    !finder->has_action)
		VECTOR_PUSH(finder->call->arena, finder->reached[expression->primaries.count],
		            candidate.path);
	finder->call->prover->steps += expression->primaries.count / 32;
	finder->call->prover->tree.work += COST_LOOKUP * (1 + expression->primaries.count);
	return candidate.pruned || depth >= finder->max_depth ? WALK_SKIP_BELOW : WALK_ON;
}

static const char *below_start(const struct finder *finder, const char *relative)
{
	return arena_printf(finder->call->arena, "%s%s%s", finder->start,
	                    text_ends_with(finder->start, "/") ? "" : "/", relative);
}

static enum walk_step meet(void *data, const struct visit *visit)
{
	struct finder *finder = data;

	if (finder->call->prover->steps > MAX_STEPS)
		return WALK_STOP;
	return try_candidate(finder,
	                     (struct candidate){below_start(finder, visit->relative), visit->name,
	                                        visit->kinds, false},
	                     visit->depth);
}

static bool walk_from(struct finder *finder, const char *start)
{
	struct tree *tree = &finder->call->prover->tree;
	const char *cwd = finder->call->world->cwd;

	if (*start != '/' && !cwd)
		return false;
	const struct resolution found = resolve_path(tree, cwd, start, finder->follows_starts);
	bool complete = !found.problem;
	finder->start = start;
	VECTOR_EACH(place, found.places) {
		/* Under -H or -L, a link that leads nowhere is found as itself. */
		const unsigned kinds =
			place->entry.kinds |
			(found.links.count && (place->entry.kinds & KIND_ABSENT) ? KIND_LINK : 0);
		const struct candidate top = {
			start, text_ends_with(start, "/") ? NULL : path_last_name(start), kinds,
			false};
		complete &= !(kinds & KIND_SPECIAL);
		/* It is unproven already, and `find /` would walk to the limit for nothing. */
		if (!finder->acts_on_names &&
		    path_access_of(finder->call->prover, place->path, &place->entry, EFFECT_LIST)
		                    .outcome == ACCESS_OUTSIDE)
			return false;
		if (kinds != KIND_ABSENT && try_candidate(finder, top, 0) == WALK_ON &&
		    (kinds & KIND_FOLDER))
			complete &= walk_tree(
				tree, place->path,
				&(struct walker){meet, finder, finder->follows_all, false});
	}
	return complete && prover_step(finder->call->prover, finder->call->invocation->span);
}

static bool gather_names(struct finder *finder)
{
	bool complete = finder->expression.understood;

	finder->reached = ARENA_ARRAY(finder->call->arena, string_list,
	                              finder->expression.primaries.count + 1);
	VECTOR_EACH(start, finder->starts) {
		const string_list texts = value_texts(finder->call->arena, start);
		complete &= texts.count > 0;
		VECTOR_EACH(text, texts)
			complete = complete && walk_from(finder, *text);
	}
	return complete;
}

/* With no name at all, or no disk, one stands in, so that the verdict is that of the action. */
static struct argument names_at(struct finder *finder, size_t index, bool complete,
                                struct span span)
{
	if (!complete)
		return (struct argument){.many = true, .span = span};
	if (!finder->reached[index].count || finder->call->prover->tree.unseen)
		VECTOR_PUSH(finder->call->arena, finder->reached[index], below_start(finder, "{}"));
	return (struct argument){.choices = finder->reached[index],
	                         .traits = TRAIT_FOUND,
	                         .many = true,
	                         .span = span};
}

static void execute(struct call *call, const struct find_node *node, const struct argument *names)
{
	if (node->value_count > 1 && text_equal(node->word[node->value_count].text, "+"))
		names_start_with(call, node->word + 1, node->value_count - 2, names);
	else if (node->value_count > 1)
		names_start_each(call, node->word + 1, node->value_count - 1, "{}", names);
}

static void execute_beside(struct call *call, const struct find_node *node,
                           const struct argument *names)
{
	const folder_list folders = names_by_folder(call->arena, names);

	VECTOR_EACH(each, folders) {
		const bool affords = prover_affords_choice(call, names);
		struct call there = call_in_folder(
			call, affords ? &each->folder : &(struct argument){.span = names->span});
		execute(&there, node, &each->names);
		if (!affords || call->prover->exhausted)
			return;
	}
}

static void act(struct finder *finder, const struct find_node *node, bool complete)
{
	struct call *call = finder->call;
	const struct argument names =
		names_at(finder, node->index, complete && node->primary != FIND_EXECUTE_ASKING,
	                 node->word->span);

	call->input = (struct stream){0};
	if (node->primary == FIND_DELETE)
		call_touch(call, &names, EFFECT_DELETE, TOUCH_NO_FOLLOW);
	else
		(node->primary == FIND_EXECUTE_BESIDE ? execute_beside : execute)(call, node,
		                                                                  &names);
	if (node->primary == FIND_EXECUTE_ASKING)
		call_unproven(call, node->word->span, REASON_RUNS_CODE,
		              "find %s asks before it starts a command", node->word->text);
}

static struct stream printed(struct finder *finder)
{
	const struct find_node *printer = NULL;

	VECTOR_EACH(node, finder->expression.primaries) {
		if ((*node)->primary < FIND_PRINT)
			continue;
		if (printer || (*node)->primary > FIND_PRINT_0)
			return (struct stream){0};
		printer = *node;
	}
	const struct argument names =
		names_at(finder, printer ? printer->index : finder->expression.primaries.count,
	                 true, (struct span){0});
	const char terminator = printer && printer->primary == FIND_PRINT_0 ? '\0' : '\n';
	VECTOR_EACH(name, names.choices)
		if (terminator && strchr(*name, '\n'))
			return (struct stream){0};
	return (struct stream){STREAM_LINES, NULL, names.choices, terminator, TRAIT_FOUND};
}

static void read_depth(const struct find_node *node, unsigned *depth, unsigned unknown)
{
	const char *text = node->word[1].text;

	*depth = text && *text && strlen(text) < 6 && !text[strspn(text, "0123456789")]
	                 ? (unsigned)strtoul(text, NULL, 10)
	                 : unknown;
}

static void read_settings(struct finder *finder, const struct find_node *node)
{
	const struct argument *last = &node->word[node->value_count];

	finder->has_action |= node->primary >= FIND_PRINT;
	finder->acts_on_names |= node->primary >= FIND_DELETE;
	finder->depth_first |= node->primary == FIND_DEPTH_FIRST || node->primary == FIND_DELETE;
	finder->peeks |= node->primary == FIND_PEEK;
	if (node->primary == FIND_FOLLOW)
		finder->follows_all = finder->follows_starts = true;
	if (node->primary == FIND_MAX_DEPTH)
		read_depth(node, &finder->max_depth, UINT_MAX);
	if (node->primary == FIND_MIN_DEPTH)
		read_depth(node, &finder->min_depth, 0);
	if (node->primary == FIND_COMPARE) {
		call_touch(finder->call, last, EFFECT_INSPECT, 0);
		call_touch(finder->call, last, EFFECT_INSPECT, TOUCH_NO_FOLLOW);
	}
	/* GNU's find keeps that file open. */
	if (node->primary == FIND_COMPARE && text_equal(node->word->text, "-samefile"))
		call_touch(finder->call, last, EFFECT_READ, 0);
	if (node->primary == FIND_WRITE)
		call_touch(finder->call, node->word + 1, EFFECT_WRITE, 0);
	/* %Y in a format is the type of what a link leads to. */
	if (node->primary == FIND_DESCRIBE || node->primary == FIND_WRITE)
		finder->peeks |= text_ends_with(node->word->text, "printf") &&
		                 (!last->text || strchr(last->text, 'Y'));
}

static bool may_start_expression(const struct argument *word)
{
	VECTOR_EACH(choice, word->choices)
		if (strchr("(!),", **choice))
			return true;
	return argument_may_be_option(word) ||
	       (word->text && *word->text && strchr("(!),", *word->text));
}

static void read_words(struct finder *finder, const struct argument *at, const struct argument *end)
{
	static const char *const link_options[] = {"-H", "-L", "-P"};
	struct call *call = finder->call;
	bool has_start = false;

	for (; at < end && at->text && TEXT_IN(at->text, link_options); at++) {
		finder->follows_all = at->text[1] == 'L';
		finder->follows_starts = at->text[1] != 'P';
	}
	for (; at < end && !may_start_expression(at); at++) {
		VECTOR_PUSH(call->arena, finder->starts, value_as_text(at));
		has_start |= !at->many;
	}
	if (!has_start)
		VECTOR_PUSH(call->arena, finder->starts,
		            argument_from(".", call->invocation->span));
	finder->expression = find_expression_read(call, at, (size_t)(end - at));
	VECTOR_EACH(node, finder->expression.primaries)
		read_settings(finder, *node);
}

static void list_starts(struct finder *finder)
{
	const struct walk_filter filter = {
		.max_depth = finder->max_depth == UINT_MAX ? 0 : finder->max_depth};
	const bool follows_below = finder->follows_all || finder->peeks;
	const unsigned flags = (finder->max_depth ? TOUCH_RECURSIVE : 0U) |
	                       (follows_below ? TOUCH_FOLLOW_BELOW : 0U) |
	                       (finder->follows_starts || follows_below ? 0U : TOUCH_NO_FOLLOW);

	VECTOR_EACH(start, finder->starts)
		call_walk(finder->call, start, EFFECT_LIST, flags, &filter);
}

void handle_find(struct call *call, const struct command_line *line)
{
	struct finder finder = {.call = call, .max_depth = UINT_MAX};
	const argument_list *words = &call->invocation->arguments;
	size_t revision, pass = 0;

	(void)line;
	if (words->count == 2 && words->items[1].text &&
	    text_equal(words->items[1].text, "--version"))
		return;
	read_words(&finder, words->items + 1, words->items + words->count);
	call->prover->proof->complete &= finder.expression.understood;
	call->ignores_input = true;
	do {
		revision = call->prover->tree.revision;
		list_starts(&finder);
		if (!finder.acts_on_names && !call->output_used)
			return;
		const bool complete = gather_names(&finder);
		const char *limit = tree_passed_limit(&call->prover->tree);
		if (finder.acts_on_names && limit)
			call_unproven(call, call->invocation->span, REASON_LIMIT,
			              "find's names can't be checked: past %s", limit);
		VECTOR_EACH(node, finder.expression.primaries)
			if ((*node)->primary >= FIND_DELETE)
				act(&finder, *node, complete);
		if (complete && !finder.acts_on_names)
			call->output = printed(&finder);
	} while (names_need_another_pass(call, revision, ++pass));
}
