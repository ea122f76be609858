/*
 * Read denials. An allowRead reopens what lies deeper than the denial's own match, and SBPL knows
 * nothing of depth. So rules are put in classes of one anchor and depth, and each class of denials
 * excepts the classes of grants that are deeper: the text grows with the rules, not with their
 * pairs.
 */
#include "compiler/sbpl/parts.h"
#include "policy/rules/secret_names.h"

#define DENY_ALL "deny " SBPL_READ " " SBPL_WRITE

/* Patterns with ** have no fixed depth, and each is a class of its own. */
struct rule_class {
	struct shape shape; /* of its first member */
	bool managed;
	bool special; /* of denials: no grant reopens them; of grants: they have no wildcard */
	string_list filters, exact_filters;
};

typedef VECTOR(struct rule_class) class_list;

static struct rule_class *class_for(struct arena *arena, class_list *classes,
                                    struct rule_class wanted)
{
	if (!wanted.shape.stars)
		VECTOR_EACH(class, *classes)
			if (!class->shape.stars && class->shape.anchor == wanted.shape.anchor &&
			    class->shape.components.count == wanted.shape.components.count &&
			    class->managed == wanted.managed && class->special == wanted.special)
				return class;
	VECTOR_PUSH(arena, *classes, wanted);
	return &classes->items[classes->count - 1];
}

static void classify(struct arena *arena, class_list *classes, const struct path_rule *rule,
                     enum path_case folding)
{
	const struct shape shape = sbpl_shape_of(arena, rule->pattern);
	const bool special =
		folding == CASE_FOLDED ? rule->final : path_pattern_is_literal(rule->pattern);
	struct rule_class *class = class_for(arena, classes,
	                                     (struct rule_class){.shape = shape,
	                                                         .managed = rule->origin.managed,
	                                                         .special = special});

	VECTOR_PUSH(arena, class->filters, sbpl_filter_covering(arena, shape, folding));
	if (folding == CASE_EXACT && special)
		VECTOR_PUSH(arena, class->exact_filters,
		            sbpl_filter_matching(arena, shape, folding));
}

static void define_filter(struct buffer *out, const char *name, size_t index,
                          const string_list *filters)
{
	if (!filters->count)
		return;
	buffer_printf(out, "(define %s-%zu (require-any", name, index);
	VECTOR_EACH(filter, *filters)
		buffer_printf(out, "\n  %s", *filter);
	buffer_add_text(out, "))\n");
}

static const char *depth_text(struct arena *arena, struct shape shape, size_t more)
{
	const char *parameter = sbpl_anchor_parameter(shape.anchor);
	const size_t depth = shape.components.count + more;

	return parameter ? arena_printf(arena, "(+ (string->number (param \"%s_DEPTH\")) %zu)",
	                                parameter, depth)
	                 : arena_printf(arena, "%zu", depth);
}

/* Whether the last component of `loose` names something more than `depth` below the anchor. */
static const char *occurs_below(struct arena *arena, struct shape loose, enum path_case folding,
                                enum path_anchor anchor, size_t depth)
{
	const char *const tail[] = {"**", loose.components.items[loose.components.count - 1]};
	struct buffer regex = {.arena = arena};

	for (size_t i = 0; i < depth; i++)
		buffer_add_text(&regex, "/[^/]+");
	buffer_printf(&regex, "%s(/|$)",
	              sbpl_regex_of_components(arena, tail, COUNT_OF(tail), folding));
	return sbpl_filter_of_regex(arena, anchor, buffer_text(&regex));
}

bool sbpl_can_reopen(struct shape denial, struct shape grant)
{
	const string_list *names = &grant.components;

	if (!grant.stars)
		return !denial.stars || names->count || grant.anchor == denial.anchor ||
		       grant.anchor == ANCHOR_ROOT;
	return !denial.stars && text_equal(names->items[names->count - 2], "**");
}

/* Adds the filter for what a class of grants leaves denied. `slack` is 1 if equal depth reopens. */
static void add_exception(struct buffer *out, struct shape denial, struct shape grant, size_t index,
                          size_t slack)
{
	struct arena *arena = out->arena;
	const size_t depth = grant.components.count;

	if (!sbpl_can_reopen(denial, grant))
		return;
	if (grant.stars)
		buffer_printf(out, "\n  (require-not (require-all reopened-%zu %s))", index,
		              occurs_below(arena, grant, CASE_EXACT, denial.anchor,
		                           denial.components.count));
	else if (denial.stars && depth)
		buffer_printf(out, "\n  (require-any (require-not reopened-%zu) %s)", index,
		              occurs_below(arena, denial, CASE_FOLDED, grant.anchor, depth - 1));
	else if (!denial.stars && denial.anchor != grant.anchor)
		buffer_printf(out, "\n  (if (> %s %s) (require-not reopened-%zu) (subpath \"/\"))",
		              depth_text(arena, grant, slack), depth_text(arena, denial, 0), index);
	else if (!denial.stars && depth + slack > denial.components.count)
		buffer_printf(out, "\n  (require-not reopened-%zu)", index);
}

static void add_denials(struct buffer *out, const struct rule_class *denials,
                        const class_list *grants)
{
	struct buffer also = {.arena = out->arena};

	for (size_t i = 0; i < grants->count && !denials->special; i++)
		if (grants->items[i].managed || !denials->managed)
			add_exception(&also, denials->shape, grants->items[i].shape, i, 0);
	sbpl_add_rules(out, DENY_ALL, &denials->filters, also.length ? buffer_text(&also) : NULL);
}

/*
 * A secret that may be anywhere is a file, and is reopened by naming it. Those that only the disk
 * can tell, such as a key in a .pem file, are left to the launcher's plan.
 */
static void add_secret_files(struct buffer *out, const class_list *grants)
{
	struct arena *arena = out->arena;
	struct buffer also = {.arena = arena};
	string_list names = {0};

	for (size_t i = 0; i < places_secret.count; i++)
		if (places_secret.items[i].anchor == ANCHOR_ANYWHERE &&
		    secret_test_of(&places_secret.items[i]) == SECRET_BY_NAME)
			VECTOR_PUSH(arena, names,
			            sbpl_filter_matching(
					    arena, sbpl_shape_of(arena, places_secret.items[i]),
					    CASE_FOLDED));
	buffer_add_text(&also,
	                "\n  (require-not (vnode-type DIRECTORY)) (require-not " SBPL_SCRATCH ")");
	for (size_t i = 0; i < places_secret_exceptions.count; i++)
		buffer_printf(&also, "\n  (require-not %s)",
		              sbpl_filter_matching(
				      arena,
				      sbpl_shape_of(arena, places_secret_exceptions.items[i]),
				      CASE_EXACT));
	for (size_t i = 0; i < grants->count; i++)
		if (grants->items[i].special)
			buffer_printf(&also, "\n  (require-not named-%zu)", i);
	sbpl_add_rules(out, DENY_ALL, &names, buffer_text(&also));
}

static void add_secret_places(struct buffer *out, const class_list *grants)
{
	class_list secrets = {0};

	for (size_t i = 0; i < places_secret.count; i++)
		if (places_secret.items[i].anchor != ANCHOR_ANYWHERE)
			classify(out->arena, &secrets,
			         &(struct path_rule){.pattern = places_secret.items[i]},
			         CASE_FOLDED);
	VECTOR_EACH(class, secrets) {
		struct buffer also = {.arena = out->arena};
		for (size_t i = 0; i < grants->count; i++)
			if (grants->items[i].special)
				add_exception(&also, class->shape, grants->items[i].shape, i, 1);
		sbpl_add_rules(out, DENY_ALL, &class->filters,
		               also.length ? buffer_text(&also) : NULL);
	}
}

void sbpl_add_read_denials(struct buffer *out, const struct filesystem_rules *rules)
{
	class_list grants = {0}, denials = {0};

	buffer_add_text(out, "\n; What can't be read can't be written, moved or replaced either\n");
	VECTOR_EACH(rule, rules->allow_read)
		classify(out->arena, &grants, rule, CASE_EXACT);
	VECTOR_EACH(rule, rules->deny_read)
		classify(out->arena, &denials, rule, CASE_FOLDED);
	for (size_t i = 0; i < grants.count; i++) {
		define_filter(out, "reopened", i, &grants.items[i].filters);
		define_filter(out, "named", i, &grants.items[i].exact_filters);
	}
	VECTOR_EACH(class, denials)
		add_denials(out, class, &grants);
	add_secret_files(out, &grants);
	add_secret_places(out, &grants);
}
