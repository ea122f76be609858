#include "policy/rules/grant.h"

#include "base/json_text.h"
#include "policy/rules/domain.h"

const struct grant_spelling grant_spellings[] = {
#define X(kind, name, field, flag) {name, field, flag},
	GRANT_KINDS(X)
#undef X
};

const char *grant_text(struct arena *arena, struct grant grant)
{
	static const char *const verbs[] = {
		[GRANT_READ] = "may read",
		[GRANT_WRITE] = "may change",
		[GRANT_HOST] = "may reach",
		[GRANT_PORT] = "may reach this machine's port",
		[GRANT_SOCKET] = "may use the socket",
		[GRANT_VARIABLE] = "gets the variable",
	};

	return arena_printf(arena, "%s %s", verbs[grant.kind], text_visible(arena, grant.value));
}

void grant_add_json(struct buffer *out, const grant_list *list)
{
	buffer_add_char(out, '[');
	VECTOR_EACH(grant, *list) {
		const struct grant_spelling *spelling = &grant_spellings[grant->kind];
		buffer_printf(out,
		              "%s{\"kind\": \"%s\", \"%s\": ", grant == list->items ? "" : ", ",
		              spelling->name, spelling->field);
		(grant->kind == GRANT_PORT ? buffer_add_text : buffer_add_json)(out, grant->value);
		buffer_add_char(out, '}');
	}
	buffer_add_char(out, ']');
}

const char *grant_parse(struct arena *arena, enum grant_kind kind, const char *text,
                        struct grant *grant)
{
	const uint16_t port = port_from_text(text, strlen(text));

	grant->kind = kind;
	switch (kind) {
	case GRANT_HOST:
		grant->value = domain_pattern_normalize(arena, text);
		return grant->value ? NULL : "a name such as example.org or *.example.org";
	case GRANT_PORT:
		grant->value = arena_printf(arena, "%u", port);
		return port ? NULL : "a port from 1 to 65535";
	case GRANT_VARIABLE:
		grant->value = arena_strdup(arena, text);
		return *text && !strpbrk(text, "=*?[\\") ? NULL : "the name of one variable";
	default:
		grant->value = path_clean(arena, "/", text);
		return *text == '/' ? NULL : "an absolute path";
	}
}

bool grant_kind_find(const char *name, enum grant_kind *kind)
{
	for (*kind = 0; *kind < GRANT_KIND_COUNT; ++*kind)
		if (text_equal(name, grant_spellings[*kind].name))
			return true;
	return false;
}

/* A folder's grant leaves the secrets and protected names inside it closed, so it covers none. */
static bool covers(struct grant wide, struct grant grant)
{
	return (wide.kind == grant.kind ||
	        (wide.kind == GRANT_WRITE && grant.kind == GRANT_READ)) &&
	       text_equal(wide.value, grant.value);
}

bool grant_is_covered(const grant_list *list, struct grant grant)
{
	VECTOR_EACH(each, *list)
		if (covers(*each, grant))
			return true;
	return false;
}

bool grant_all_covered(const grant_list *list, const grant_list *wanted)
{
	VECTOR_EACH(grant, *wanted)
		if (!grant_is_covered(list, *grant))
			return false;
	return true;
}

void grant_add(struct arena *arena, grant_list *list, struct grant grant)
{
	grant_list wider = {0};

	if (grant_is_covered(list, grant))
		return;
	VECTOR_EACH(each, *list)
		if (!covers(grant, *each))
			VECTOR_PUSH(arena, wider, *each);
	VECTOR_PUSH(arena, wider, grant);
	*list = wider;
}
