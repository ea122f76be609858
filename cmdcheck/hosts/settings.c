#include "cmdcheck/hosts/settings.h"

static int add_bytes(const char *bytes, size_t length, void *out)
{
	buffer_add(out, bytes, length);
	return 0;
}

const char *settings_dump(struct arena *arena, const json_t *value, size_t flags)
{
	struct buffer out = {.arena = arena};

	if (!value || json_dump_callback(value, add_bytes, &out, flags) != 0)
		arena_fail(arena);
	return buffer_text(&out);
}

const char *settings_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

bool settings_has(const json_t *object, const char *key, const char *text)
{
	const char *value = settings_text(object, key);

	return value && text_equal(value, text);
}

bool settings_is_true(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}
