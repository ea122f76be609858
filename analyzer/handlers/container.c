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
	static const char *const keys[] = {"source=", "src=", "device=", "volume-opt=device="};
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
	else if (words_contain("--mount --mount-add -o --opt", name))
		report_mount(call, value);
}

/* The length of -v, or of a cluster that ends in it, at the start of a word; or 0. */
static size_t volume_option_length(const char *text)
{
	const size_t flags = *text == '-' ? 1 + strspn(text + 1, "diqtPT") : 0;

	return flags && text[flags] == 'v' ? flags + 1 : 0;
}

/* An unknown option's value looks like the image's name, so more options may follow it. */
static void search_operands(struct call *call, const argument_list *words)
{
	VECTOR_EACH(word, *words) {
		const char *text = word->text ? word->text : word->prefix;
		if (!text)
			continue;
		const size_t cluster = volume_option_length(text);
		const size_t length = cluster ? cluster : strcspn(text, "=");
		const char *name = cluster ? "-v" : arena_strndup(call->arena, text, length);
		const char *rest = text + length + (text[length] == '=');
		if (!word->text)
			report_option(call, name,
			              &(struct argument){.prefix = rest, .span = word->span});
		else if (text[length])
			report_option(call, name,
			              &(struct argument){.text = rest, .span = word->span});
		else if (word + 1 < words->items + words->count)
			report_option(call, name, word + 1);
	}
}

/* docker-compose run, service create and their like, whose options aren't described. */
static bool may_start_container(const argument_list *words)
{
	VECTOR_EACH(word, *words)
		if (word->text && words_contain("run create update", word->text))
			return true;
	return false;
}

void handle_container(struct call *call, const struct command_line *line)
{
	VECTOR_EACH(option, line->options)
		report_option(call, option->name, &option->value);
	const bool is_exec = line->subcommand && text_ends_with(line->subcommand, "exec");
	if (line->doubtful ||
	    (!line->options.count && !is_exec && may_start_container(&line->operands)))
		search_operands(call, &line->operands);
}
