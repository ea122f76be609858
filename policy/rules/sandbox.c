#include "policy/rules/sandbox.h"

#include "base/version.h"
#include "policy/rules/places.h"

/* clang-format off */
const struct key sandbox_keys[SANDBOX_KEY_COUNT] = {
#define X(in, id, name, type, direction, c_type, field, ...) \
	{name, type, direction, offsetof(struct sandbox_rules, in field), sizeof(c_type), \
	 .summary = __VA_ARGS__},
	SANDBOX_KEYS(X, SANDBOX_KEY_SKIP)
#undef X
};
/* clang-format on */

const struct key *sandbox_key_find(const char *name)
{
	for (size_t i = 0; i < SANDBOX_KEY_COUNT; i++)
		if (text_equal(sandbox_keys[i].name, name))
			return &sandbox_keys[i];
	return NULL;
}

uint64_t sandbox_key_get(const struct key *key, const void *field)
{
	return key->size == sizeof(bool)       ? *(const bool *)field
	       : key->size == sizeof(uint64_t) ? *(const uint64_t *)field
	                                       : *(const unsigned *)field;
}

void sandbox_key_set(const struct key *key, void *field, uint64_t number)
{
	if (key->size == sizeof(bool))
		*(bool *)field = number;
	else if (key->size == sizeof(uint64_t))
		*(uint64_t *)field = number;
	else
		*(unsigned *)field = (unsigned)number;
}

/* FNV-1a: it only has to tell one build from another. */
static uint64_t stamp_add(uint64_t stamp, const char *text, uint64_t number)
{
	static const uint64_t prime = 0x100000001b3;

	for (; *text; text++)
		stamp = (stamp ^ (unsigned char)*text) * prime;
	return (stamp ^ number) * prime;
}

uint64_t sandbox_defaults_stamp(void)
{
	/* A bundle's macOS profile spells these out. */
	const struct place_list *const lists[] = {&places_protected, &places_secret,
	                                          &places_secret_exceptions, &places_toolchain};
	uint64_t stamp = stamp_add(0xcbf29ce484222325, CMDCHECK_VERSION, 0);

	for (const struct key *key = sandbox_keys; key < sandbox_keys + SANDBOX_KEY_COUNT; key++)
		stamp = stamp_add(stamp, key->name,
		                  key->choices ? key->choices[key->initial].stored : key->initial);
	for (size_t list = 0; list < COUNT_OF(lists); list++)
		for (size_t i = 0; i < lists[list]->count; i++)
			stamp = stamp_add(stamp, lists[list]->items[i].text,
			                  lists[list]->items[i].anchor);
	return stamp;
}
