/* docker run and its like are never proven; this lists the host's folders that they mount. */
#include "analyzer/catalogue/tables.h"

#include <strings.h>

program_handler handle_container;

/* "source:target[:mode]". A source that is a plain name is a volume of the service's own. */
static void report_volume(struct call *call, const struct argument *value, bool is_device)
{
	const char *text = value->text ? value->text : value->prefix;
	const char *colon = text ? strchr(text, ':') : NULL;
	if (!value->text && (!colon || value->many))
		call_note(call, EFFECT_MOUNT, NULL, value->span);
	else if ((colon || is_device) && (*text == '/' || *text == '.'))
		call_note(call, EFFECT_MOUNT, arena_strndup(call->arena, text, strcspn(text, ":")),
		          value->span);
}

/* "type=bind,source=…,target=…". A volume's driver can be told to bind a folder too. */
static void report_mount(struct call *call, const struct argument *value)
{
	static const char *const keys[] = {"source=", "src=", "volume-opt=device="};
	if (!value->text || strchr(value->text, '"')) {
		call_note(call, EFFECT_MOUNT, NULL, value->span);
		return;
	}
	string_list fields = words_split(call->arena, value->text, ",");
	VECTOR_EACH(field, fields) {
		for (size_t i = 0; i < COUNT_OF(keys); i++) {
			if (strncasecmp(*field, keys[i], strlen(keys[i])) != 0)
				continue;
			const char *source = *field + strlen(keys[i]);
			if (*source == '/' || *source == '.' ||
			    strcasestr(value->text, "type=bind"))
				call_note(call, EFFECT_MOUNT, source, value->span);
		}
	}
}

static void report_option(struct call *call, const char *name, const struct argument *value)
{
	if (text_equal(name, "-v") || text_equal(name, "--volume") || text_equal(name, "--device"))
		report_volume(call, value, text_equal(name, "--device"));
	else if (text_equal(name, "--mount"))
		report_mount(call, value);
}

/* An unknown option's value looks like the image's name, so more options may follow it. */
static void search_operands(struct call *call, const argument_list *words)
{
	for (size_t i = 0; i < words->count; i++) {
		const char *text = words->items[i].text;
		const char *equals = text ? strchr(text, '=') : NULL;
		if (text && text_starts_with(text, "-v") && text[2] && text[2] != '=') {
			const struct argument value = argument_from(text + 2, words->items[i].span);
			report_volume(call, &value, false);
		} else if (equals) {
			struct argument value = argument_from(equals + 1, words->items[i].span);
			report_option(call,
			              arena_strndup(call->arena, text, (size_t)(equals - text)),
			              &value);
		} else if (text && i + 1 < words->count) {
			report_option(call, text, &words->items[i + 1]);
		}
	}
}

/* compose run, service create, pod create and their like, whose options aren't described. */
static bool may_start_container(const argument_list *words)
{
	VECTOR_EACH(word, *words)
		if (word->text && words_contain("run create", word->text))
			return true;
	return false;
}

void handle_container(struct call *call, const struct command_line *line)
{
	VECTOR_EACH(option, line->options)
		report_option(call, option->name, &option->value);
	if (line->doubtful || (!line->options.count && may_start_container(&line->operands)))
		search_operands(call, &line->operands);
}
