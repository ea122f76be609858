#include "analyzer/decision/saved/automatic.h"

/* An answer lifts the mode that it was given under. A stricter one was chosen afterwards. */
static enum mode strictest_lifted(const struct saved_answer *answer)
{
	return text_equal(answer->text, policy_mode_names[MODE_MANUAL]) ? MODE_MANUAL : MODE_SMART;
}

const struct policy *automatic_apply(struct arena *arena, const struct policy *policy,
                                     const struct saved_answer *answer, struct buffer *messages)
{
	struct saved_setting settings[2];
	size_t count = 0;

	if (policy->mode < strictest_lifted(answer))
		return policy;
	if (answer->kind == SAVED_PROJECT)
		settings[count++] =
			(struct saved_setting){"commands.packageInstalls", "true", answer->origin};
	if (policy->mode < MODE_AUTO)
		settings[count++] = (struct saved_setting){"mode", "auto", answer->origin};
	return policy_with_saved(arena, policy, settings, count, messages);
}

const struct policy *automatic_apply_saved(struct arena *arena, const struct checker *checker,
                                           struct buffer *messages)
{
	const struct policy *policy = checker->policy;

	VECTOR_EACH(answer, checker->saved->project)
		if (policy && checker->saved->counts &&
		    (answer->kind == SAVED_PROJECT || answer->kind == SAVED_AUTO))
			policy = automatic_apply(arena, policy, answer, messages);
	return policy;
}
