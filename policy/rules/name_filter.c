#include "policy/rules/name_filter.h"

#include "policy/rules/access.h"
#include "policy/rules/path_sieve.h"
#include "policy/rules/places.h"

static void add_places(struct arena *arena, struct name_filter *names,
                       const struct place_list *places)
{
	for (size_t i = 0; i < places->count; i++) {
		if (places->items[i].anchor != ANCHOR_ANYWHERE)
			continue;
		const char *last = path_last_name(places->items[i].text);
		const uint64_t start = path_sieve_start(last), end = path_sieve_end(last);
		VECTOR_PUSH(arena, names->list, (struct name_filter_entry){last, start, end});
		if (start == UINT64_MAX)
			names->ends |= end;
		else
			names->starts |= start;
	}
}

struct name_filter name_filter_new(struct arena *arena)
{
	struct name_filter names = {0};

	add_places(arena, &names, &places_protected);
	add_places(arena, &names, &places_secret);
	return names;
}

struct name_filter name_filter_with(struct arena *arena, const struct filesystem_rules *rules)
{
	struct name_filter names = name_filter_new(arena);

	VECTOR_EACH(rule, rules->protect)
		add_places(arena, &names, &(struct place_list){&rule->pattern, 1});
	return names;
}

bool name_filter_passes(const struct name_filter *names, const char *name)
{
	const uint64_t start = path_sieve_start(name), end = path_sieve_end(name);

	if (!(start & names->starts) && !(end & names->ends))
		return false;
	VECTOR_EACH(each, names->list)
		if ((start & each->start) && (end & each->end) &&
		    path_name_matches(each->pattern, name, CASE_FOLDED))
			return true;
	return false;
}
