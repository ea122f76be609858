/* A line's steps as JSON and as text for a person. */
#include "analyzer/decision/steps.h"
#include "base/json_text.h"

enum { TITLE_LENGTH = 60 };

const char *step_title(struct arena *arena, const struct steps *steps, const struct step *step)
{
	const struct span span = step_span(step);
	const char *text = steps->whole->command + span.start;
	const size_t whole = span.end - span.start, line = strcspn(text, "\n");
	size_t length = line < whole ? line : whole;
	struct buffer out = {.arena = arena};

	if (length > TITLE_LENGTH)
		for (length = TITLE_LENGTH; length && (text[length] & 0xc0) == 0x80;)
			length--;
	buffer_add_char(&out, '`');
	buffer_add_visible(&out, text, length);
	buffer_add_text(&out, length < whole ? "...`" : "`");
	return buffer_text(&out);
}

const char *steps_text(struct arena *arena, const struct steps *steps, const char *separator)
{
	struct buffer out = {.arena = arena};

	VECTOR_EACH(step, steps->list)
		buffer_printf(&out, "%sstep %td, %s: %s", separator, step - steps->list.items + 1,
		              step_title(arena, steps, step), profile_text(arena, &step->profile));
	return buffer_text(&out);
}

void steps_add_json(struct buffer *out, const struct steps *steps)
{
	static const char *const joints[] = {
		[JOINT_NONE] = ";", [JOINT_AND] = "&&", [JOINT_OR] = "||"};

	buffer_printf(out, ", \"decisionInSteps\": \"%s\", \"steps\": [",
	              policy_decision_names[steps->line->decision]);
	VECTOR_EACH(step, steps->list) {
		const struct span span = step_span(step);
		buffer_add_text(out,
		                step == steps->list.items ? "{\"command\": " : ", {\"command\": ");
		buffer_add_json_bytes(out, steps->whole->command + span.start,
		                      span.end - span.start);
		buffer_printf(
			out,
			", \"span\": [%u, %u], \"joint\": \"%s\", \"decision\": \"%s\", \"row\": \"%s\", \"profile\": ",
			span.start, span.end, joints[step->first->joint],
			policy_decision_names[step->answer->decision],
			decision_row_name(step->answer->row));
		profile_add_json(out, &step->profile);
		buffer_add_char(out, '}');
	}
	buffer_add_char(out, ']');
}
