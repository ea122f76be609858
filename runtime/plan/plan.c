/* From marks to steps. */
#include "runtime/plan/plan.h"

#include "runtime/plan/grants.h"

#include <stdlib.h>

void plan_mark(struct plan *plan, struct step mark)
{
	VECTOR_PUSH(plan->arena, plan->marks, mark);
}

/* A name that may be a secret anywhere is one only for a file. */
static struct access access_on_disk(struct plan *plan, access_judge *judge, const char *path,
                                    enum place_kind kind)
{
	const struct access access = judge(&plan->rules, plan->roots, path);

	if (access.outcome != ACCESS_SECRET)
		return access;
	return kind == PLACE_FOLDER
	               ? judge(&plan->rules, plan->roots, path_join(plan->arena, path, "-"))
	               : secret_file_access(&plan->secret_files, judge, &plan->rules, path);
}

static enum view judge_reading(struct plan *plan, const char *path, enum place_kind kind,
                               const char **setting)
{
	const struct access read = access_on_disk(plan, access_to_read, path, kind);

	if (read.outcome != ACCESS_GRANTED) {
		*setting = read.rule && read.rule->final ? "permissions.deny"
		                                         : "sandbox.filesystem.allowRead";
		return VIEW_EMPTY;
	}
	return VIEW_READ_ONLY;
}

enum view plan_judge(struct plan *plan, const char *path, enum place_kind kind,
                     const char **setting)
{
	const enum view view = judge_reading(plan, path, kind, setting);

	if (view == VIEW_EMPTY || plan->read_only)
		return view;
	const struct access write = access_on_disk(plan, access_to_write, path, kind);
	return write.outcome == ACCESS_GRANTED ? VIEW_WRITABLE : VIEW_READ_ONLY;
}

/* A slash sorts first, so that everything inside a folder follows it directly. */
static int compare_paths(const char *left, const char *right)
{
	while (*left && *left == *right) {
		left++;
		right++;
	}
	if (!*left || !*right)
		return (unsigned char)*left - (unsigned char)*right;
	return (*left == '/' ? 0 : (unsigned char)*left) -
	       (*right == '/' ? 0 : (unsigned char)*right);
}

/* Of the marks on one path, the one with the strictest fixed view comes first, and decides. */
static int compare_marks(const void *first, const void *second)
{
	const struct step *left = first, *right = second;
	const int order = compare_paths(left->path, right->path);

	if (order)
		return order;
	if (left->view != right->view)
		return (int)right->view - (int)left->view;
	if (!left->stand_in != !right->stand_in)
		return left->stand_in ? -1 : 1;
	return (left->turn > right->turn) - (left->turn < right->turn);
}

/* Renaming a folder would carry a wall away, and free the guarded path for something else. */
static void pin(struct plan *plan, const char *path, const char *root)
{
	if (text_equal(path, root))
		return;
	/* Paths come in order, so a folder is pinned already if the last pin lies in it. */
	if (plan->pins.count && path_is_within(plan->pins.items[plan->pins.count - 1], path))
		return;
	pin(plan, path_parent(plan->arena, path), root);
	VECTOR_PUSH(plan->arena, plan->pins, path);
}

/* denyWrite holds in a cache's private layer too. */
static bool must_stay_unchanged(const struct plan *plan, const struct step *mark,
                                const struct step *outer)
{
	return outer->layer && mark->view == VIEW_READ_ONLY &&
	       access_to_write(&plan->rules, plan->roots, mark->path).outcome == ACCESS_DENIED;
}

/* Whether the mark becomes a step. */
static bool settle(struct plan *plan, struct step *mark, const struct step *outer)
{
	const bool covered = outer->view >= VIEW_EMPTY, writable = outer->view == VIEW_WRITABLE;

	mark->outer = outer->view;
	if (covered && mark->stand_in)
		return true;
	if (covered && !mark->grant)
		return false;
	if (mark->kind == PLACE_LINK) {
		if (writable)
			pin(plan, mark->path, outer->path);
		return covered;
	}
	/* Only a grant opens a place inside one that isn't writable. */
	if (mark->view == VIEW_JUDGED)
		mark->view = (writable || mark->grant ? plan_judge : judge_reading)(
			plan, mark->path, mark->kind, &mark->setting);
	if (mark->view == VIEW_WRITABLE && writable && mark->grant)
		pin(plan, mark->path, outer->path);
	if (mark->view == VIEW_EMPTY && covered)
		return false;
	if (mark->view != VIEW_PRIVATE && !mark->layer && !must_stay_unchanged(plan, mark, outer) &&
	    (mark->view == outer->view || (mark->view < outer->view && !mark->grant)))
		return false;
	if (writable)
		pin(plan, path_parent(plan->arena, mark->path), outer->path);
	return true;
}

/* Steps are numbered from 1, and 0 stands for the root. */
static struct step step_numbered(const struct plan *plan, size_t number)
{
	return number ? plan->steps.items[number - 1]
	              : (struct step){.path = "/", .view = plan->root};
}

/* What holds a path also holds, or is, the last step that sorts before that path. */
static size_t number_around(const struct plan *plan, size_t last_before, const char *path)
{
	for (size_t number = last_before; number;) {
		const struct step *step = &plan->steps.items[number - 1];
		if (step->kind != PLACE_LINK && path_is_within(path, step->path))
			return number;
		number = step->around;
	}
	return 0;
}

static struct step innermost_step(const struct plan *plan, const char *path)
{
	size_t low = 0, high = plan->steps.count;

	while (low < high) {
		const size_t middle = (low + high) / 2;
		if (compare_paths(plan->steps.items[middle].path, path) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return step_numbered(plan, number_around(plan, low, path));
}

enum view plan_view(const struct plan *plan, const char *path)
{
	return innermost_step(plan, path).view;
}

static void find_absent_names(struct plan *plan)
{
	VECTOR_EACH(path, plan->absent) {
		const struct step outer = innermost_step(plan, *path);
		if (outer.view == VIEW_WRITABLE)
			VECTOR_PUSH(plan->arena, plan->absent_names,
			            (struct absent_name){*path, outer.path});
	}
}

void plan_finish(struct plan *plan)
{
	const char *setting;

	plan_open_grants(plan);
	plan->root = plan_judge(plan, "/", PLACE_FOLDER, &setting);
	for (size_t i = 0; i < plan->marks.count; i++)
		plan->marks.items[i].turn = i;
	qsort(plan->marks.items, plan->marks.count, sizeof *plan->marks.items, compare_marks);
	for (size_t i = 0; i < plan->marks.count;) {
		struct step mark = plan->marks.items[i];
		for (; i < plan->marks.count && text_equal(plan->marks.items[i].path, mark.path);
		     i++)
			mark.grant |= plan->marks.items[i].grant;
		mark.around = number_around(plan, plan->steps.count, mark.path);
		const struct step outer = step_numbered(plan, mark.around);
		if (mark.path[1] && settle(plan, &mark, &outer))
			VECTOR_PUSH(plan->arena, plan->steps, mark);
	}
	find_absent_names(plan);
}
