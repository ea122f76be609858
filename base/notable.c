#include "base/notable.h"

#include "base/path_sieve.h"
#include "base/places.h"

static void add_places(struct arena *arena, struct notable_names *names,
                       const struct place_list *places)
{
	for (size_t i = 0; i < places->count; i++) {
		if (places->items[i].anchor != ANCHOR_ANYWHERE)
			continue;
		const char *last = path_last_name(places->items[i].text);
		const uint64_t start = path_sieve_start(last);
		VECTOR_PUSH(arena, names->list, (struct notable_name){last, start});
		names->starts |= start;
	}
}

struct notable_names notable_names(struct arena *arena)
{
	struct notable_names names = {0};

	add_places(arena, &names, &protected_places);
	add_places(arena, &names, &secret_places);
	return names;
}

bool name_is_notable(const struct notable_names *names, const char *name)
{
	const uint64_t start = path_sieve_start(name);

	if (!(start & names->starts))
		return false;
	VECTOR_EACH(each, names->list)
		if ((start & each->start) && path_name_matches(each->pattern, name, CASE_FOLDED))
			return true;
	return false;
}
