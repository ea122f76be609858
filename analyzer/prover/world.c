#include "analyzer/prover/world.h"

#include "analyzer/prover/bounds.h"

static int compare_bindings(const struct binding *left, const struct binding *right)
{
	if (left->is_function != right->is_function)
		return left->is_function ? 1 : -1;
	return strcmp(left->name, right->name);
}

static const struct binding *find(const struct world *world, const struct binding *wanted)
{
	for (const struct binding *each = world->bindings; each; each = each->next)
		if (compare_bindings(each, wanted) == 0)
			return each;
	return NULL;
}

const struct binding *world_variable(const struct world *world, const char *name)
{
	return find(world, &(struct binding){.name = name});
}

const struct binding *world_function(const struct world *world, const char *name)
{
	return find(world, &(struct binding){.name = name, .is_function = true});
}

size_t world_size(const struct world *world)
{
	size_t size = 0;

	for (const struct binding *each = world->bindings; each; each = each->next)
		size++;
	return size;
}

static struct world *copy_of(struct arena *arena, const struct world *world)
{
	struct world *copy = ARENA_NEW(arena, struct world);

	*copy = *world;
	return copy;
}

static const struct binding **append(struct arena *arena, const struct binding **end,
                                     struct binding binding)
{
	struct binding *copy = ARENA_NEW(arena, struct binding);

	*copy = binding;
	*end = copy;
	return &copy->next;
}

const struct world *world_bind(struct arena *arena, const struct world *world,
                               struct binding binding)
{
	struct world *result = copy_of(arena, world);
	const struct binding **end = &result->bindings, *rest = world->bindings;

	for (; rest && compare_bindings(rest, &binding) < 0; rest = rest->next)
		end = append(arena, end, *rest);
	const bool replaces = rest && compare_bindings(rest, &binding) == 0;
	binding.was_array |= binding.is_array || (replaces && rest->was_array);
	binding.next = replaces ? rest->next : rest;
	append(arena, end, binding);
	return result;
}

const struct world *world_unbind(struct arena *arena, const struct world *world, const char *name)
{
	const struct binding *unwanted = world_variable(world, name), *rest = world->bindings;
	struct world *result = copy_of(arena, world);
	const struct binding **end = &result->bindings;

	if (!unwanted)
		return world;
	for (; rest != unwanted; rest = rest->next)
		end = append(arena, end, *rest);
	*end = unwanted->next;
	return result;
}

const struct world *world_in_folder(struct arena *arena, const struct world *world, const char *cwd,
                                    const char *pwd)
{
	struct world *result = copy_of(arena, world);

	result->cwd = cwd;
	result->pwd = pwd;
	return result;
}

const struct world *world_with_positional(struct arena *arena, const struct world *world,
                                          const argument_list *positional)
{
	struct world *result = copy_of(arena, world);

	result->positional = positional;
	return result;
}

static bool same_folder(const struct world *left, const struct world *right)
{
	if (!left->cwd || !right->cwd)
		return left->cwd == right->cwd;
	return text_equal(left->cwd, right->cwd) && text_equal(left->pwd, right->pwd);
}

static bool world_equal(const struct world *left, const struct world *right)
{
	const struct binding *one = left->bindings, *other = right->bindings;

	if (!same_folder(left, right) || left->positional != right->positional)
		return false;
	for (; one != other; one = one->next, other = other->next)
		if (!one || !other || compare_bindings(one, other) != 0 ||
		    one->is_array != other->is_array || one->was_array != other->was_array ||
		    one->exported != other->exported || one->function != other->function ||
		    !value_equal(&one->value, &other->value))
			return false;
	return true;
}

static struct binding join_bindings(struct arena *arena, struct binding joined,
                                    const struct binding *other)
{
	/* Where one path never set it, it is whatever the shell inherited. */
	static const struct binding inherited = {0};

	other = other ? other : &inherited;
	joined.value = value_join(arena, &joined.value, &other->value);
	if (joined.is_array != other->is_array)
		joined.value = (struct argument){.span = joined.value.span};
	joined.is_array |= other->is_array;
	joined.was_array |= other->was_array;
	joined.exported |= other->exported;
	if (joined.function != other->function)
		joined.function = NULL;
	return joined;
}

const struct world *world_join(struct arena *arena, const struct world *left,
                               const struct world *right)
{
	if (left == right)
		return left;
	struct world *result = copy_of(arena, left);
	const struct binding **end = &result->bindings, *one = left->bindings,
			     *other = right->bindings;

	if (!same_folder(left, right))
		result->cwd = result->pwd = NULL;
	if (left->positional != right->positional)
		result->positional = NULL;
	while (one != other) {
		const int order = !one ? 1 : !other ? -1 : compare_bindings(one, other);
		end = append(arena, end,
		             join_bindings(arena, order <= 0 ? *one : *other,
		                           order == 0 ? other : NULL));
		one = order <= 0 ? one->next : one;
		other = order >= 0 ? other->next : other;
	}
	*end = one;
	return result;
}

static bool widen_with(struct arena *arena, world_set *set, const struct world *world)
{
	VECTOR_EACH(known, *set) {
		if ((*known)->cwd && !same_folder(*known, world))
			continue;
		const struct world *before = *known;
		*known = world_join(arena, before, world);
		return !world_equal(before, *known);
	}
	if (set->count >= MAX_WORLDS / 2) {
		VECTOR_EACH(known, *set)
			world = world_join(arena, world, *known);
		set->count = 0;
	}
	VECTOR_PUSH(arena, *set, world);
	return true;
}

bool worlds_widen(struct arena *arena, world_set *set, const world_set *more)
{
	bool grew = false;

	VECTOR_EACH(world, *more)
		grew |= widen_with(arena, set, *world);
	return grew;
}

void worlds_add(struct arena *arena, world_set *set, const struct world *world)
{
	VECTOR_EACH(known, *set)
		if (*known == world || world_equal(*known, world))
			return;
	VECTOR_PUSH(arena, *set, world);
	if (set->count > MAX_WORLDS) {
		const world_set all = *set;
		*set = (world_set){0};
		worlds_widen(arena, set, &all);
	}
}

void worlds_add_all(struct arena *arena, world_set *set, const world_set *more)
{
	VECTOR_EACH(world, *more)
		worlds_add(arena, set, *world);
}
