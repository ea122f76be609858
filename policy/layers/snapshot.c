#include "policy/layers/snapshot.h"

#include "base/json_text.h"
#include "policy/layers/json_hold.h"
#include "policy/layers/merge.h"

#include <inttypes.h>

/* How the log is kept says nothing of what a running command may do. */
static bool counts(enum key_id key)
{
	return !(policy_keys[key].flags & INERT) &&
	       !key_is_within(policy_keys[key].name, "audit") &&
	       (policy_keys[key].direction != NEITHER || key_shape(key) == SHAPE_OPAQUE);
}

/* JSON's integers are signed. */
static int64_t number_of(const struct policy *policy, enum key_id key)
{
	const struct setting *setting = merged_value(policy->merged, key);

	if (key == KEY_NETWORK_MODE) /* its default follows another key */
		return policy->sandbox.network.mode;
	if (!setting)
		return 0;
	return setting->number > INT64_MAX ? INT64_MAX : (int64_t)setting->number;
}

void policy_add_snapshot(struct buffer *out, const struct policy *policy)
{
	const char *before = "{";

	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		const setting_list *entries = &policy->merged->settings[key];
		if (!counts(key))
			continue;
		buffer_printf(out, "%s\"%s\": ", before, policy_keys[key].name);
		before = ", ";
		if (key_shape(key) == SHAPE_SINGLE) {
			buffer_printf(out, "%" PRId64, number_of(policy, key));
			continue;
		}
		buffer_add_char(out, '[');
		VECTOR_EACH(entry, *entries) {
			buffer_add_text(out, entry == entries->items ? "" : ", ");
			buffer_add_json(out, setting_text(out->arena, *entry));
		}
		buffer_add_char(out, ']');
	}
	buffer_add_char(out, '}');
}

static bool includes(const json_t *all, const json_t *some)
{
	for (size_t i = 0; i < json_array_size(some); i++) {
		size_t at = 0;
		while (at < json_array_size(all) &&
		       !json_equal(json_array_get(all, at), json_array_get(some, i)))
			at++;
		if (at == json_array_size(all))
			return false;
	}
	return true;
}

static bool tightens(enum key_id key, const json_t *old, const json_t *new)
{
	if (!counts(key) || !old || json_equal(old, new))
		return false;
	if (key_shape(key) == SHAPE_SINGLE)
		return !key_loosens(key, (uint64_t)json_integer_value(old),
		                    (uint64_t)json_integer_value(new));
	if (key_shape(key) == SHAPE_OPAQUE)
		return true;
	return policy_keys[key].direction == LOOSENS ? !includes(new, old) : !includes(old, new);
}

bool policy_is_stricter_than(struct arena *arena, const struct policy *policy,
                             const json_t *snapshot)
{
	struct buffer text = {.arena = arena};

	policy_add_snapshot(&text, policy);
	const json_t *now = json_hold(arena, json_loadb(text.bytes, text.length, 0, NULL));
	for (enum key_id key = 0; key < KEY_COUNT; key++)
		if (tightens(key, json_object_get(snapshot, policy_keys[key].name),
		             json_object_get(now, policy_keys[key].name)))
			return true;
	return false;
}
