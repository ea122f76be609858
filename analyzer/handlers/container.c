/* docker run and its like are never proven; this lists the host's folders that they mount. */
#include "analyzer/catalogue/tables.h"

#include <strings.h>

program_handler handle_container;

static bool is_podman(const struct call *call)
{
	return text_starts_with(call->invocation->name, "podman");
}

/* "source:target[:mode]". A source that is a plain name is a volume of the service's own. In
 * podman's mode, upperdir= names one more folder. */
static void report_volume(struct call *call, const struct argument *value, bool is_device)
{
	const char *text = value->text ? value->text : value->prefix;
	const char *colon = text ? strchr(text, ':') : NULL;
	/* In -v=/a:/b the sign is no part of the value. */
	if (text && *text == '=')
		text++;
	if ((text && strstr(text, "upperdir=")) ||
	    (!value->text && (!colon || value->many || is_podman(call))))
		call_note(call, EFFECT_MOUNT, NULL, value->span);
	else if ((colon || is_device) && (*text == '/' || *text == '.'))
		call_note(call, EFFECT_MOUNT, arena_strndup(call->arena, text, strcspn(text, ":")),
		          value->span);
}

/* "type=bind,source=…,target=…". A volume's driver can be told to bind or overlay folders too. */
static void report_mount(struct call *call, const struct argument *value)
{
	static const char *const keys[] = {"source=", "src=", "device=", "volume-opt=device="};
	if (!value->text || strchr(value->text, '"') || strstr(value->text, "lowerdir")) {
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
	if (words_contain("-v --volume --device", name))
		report_volume(call, value, text_equal(name, "--device"));
	else if (words_contain("--mount --mount-add", name))
		report_mount(call, value);
	else if (text_equal(name, "--rootfs")) /* podman then takes the image's name for a folder */
		call_note(call, EFFECT_MOUNT, NULL, value->span);
}

/* The length of -v or -o, or of a cluster that ends in one, at the start of a word; or 0. */
static size_t short_option_length(const char *text)
{
	const size_t flags = *text == '-' ? 1 + strspn(text + 1, "diqtPT") : 0;

	return flags && (text[flags] == 'v' || text[flags] == 'o') ? flags + 1 : 0;
}

static bool has_word(const argument_list *words, const char *choices)
{
	VECTOR_EACH(word, *words)
		if (word->text && words_contain(choices, word->text))
			return true;
	return false;
}

/* Where an option isn't described, any word may be an option or a value. */
static void search_words(struct call *call, const argument_list *words, bool makes_volume)
{
	VECTOR_EACH(word, *words) {
		const char *text = word->text ? word->text : word->prefix;
		if (!text)
			continue;
		const size_t cluster = short_option_length(text);
		const size_t length = cluster ? cluster : strcspn(text, "=");
		const char *name = cluster ? arena_printf(call->arena, "-%c", text[cluster - 1])
		                           : arena_strndup(call->arena, text, length);
		const char *rest = text + length + (text[length] == '=');
		if (makes_volume && words_contain("-o --opt", name))
			name = "--mount";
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

/* The second of two plain words is no option's value, so the options of `run` end there. */
static void report_unknown_options(struct call *call, const argument_list *words, bool runs,
                                   bool verb_is_known)
{
	size_t plain = 0;

	VECTOR_EACH(word, *words) {
		if (!verb_is_known && word->text && text_equal(word->text, "run")) {
			runs = true;
			plain = 1;
		} else if (runs && plain >= 2) {
			continue;
		} else if (word->text) {
			plain = *word->text == '-' ? 0 : plain + 1;
			verb_is_known |=
				words_contain("build create update clone init", word->text);
		} else if (word->many || argument_may_be_option(word)) {
			call_note(call, EFFECT_MOUNT, NULL, word->span);
		}
	}
}

/* After an option, the verb may stand anywhere. */
static bool verb_may_be(const argument_list *words, size_t at, const char *verbs)
{
	const char *text = at < words->count ? words->items[at].text : "";

	return !text || *text == '-' || (*text && words_contain(verbs, text));
}

static bool starts_with_word(const argument_list *words, const char *choices)
{
	return words->count && words->items[0].text && words_contain(choices, words->items[0].text);
}

/* Only podman has these mounts, but it may be installed as docker. */
static bool may_mount_in_podman(const argument_list *words)
{
	return starts_with_word(words, "build") ||
	       (starts_with_word(words, "image builder buildx farm machine") &&
	        verb_may_be(words, 1, "build init"));
}

/* A value that can't add an option may still vanish, and a later value then stands for one. */
static void report_split_values(struct call *call, const given_options *options, bool *shifted)
{
	VECTOR_EACH(option, *options) {
		const struct argument *value = &option->value;
		if ((value->many && !(value->traits & TRAIT_NO_DASH)) ||
		    (*shifted && option->has_value && !value->text &&
		     argument_may_be_option(value)))
			call_note(call, EFFECT_MOUNT, NULL, option->span);
		*shifted |= value->many;
	}
}

void handle_container(struct call *call, const struct command_line *line)
{
	const char *subcommand = line->subcommand ? line->subcommand : "";
	const argument_list *words = &line->operands, *all = &call->invocation->arguments;
	const bool runs = text_ends_with(subcommand, "run");
	const bool creates = line->subcommand && words_contain("service volume", subcommand) &&
	                     verb_may_be(words, 0, "create update clone");
	const bool builds = !line->subcommand && may_mount_in_podman(words);
	bool shifted = false;

	if (call->invocation->remote.form == REMOTE_READS && !line->outer_options.count)
		return;
	report_split_values(call, &line->outer_options, &shifted);
	report_split_values(call, &line->options, &shifted);
	const bool doubtful = line->doubtful || shifted;
	if (runs)
		VECTOR_EACH(option, line->options)
			report_option(call, option->name, &option->value);
	if (doubtful || creates || builds)
		search_words(call, all, !builds && has_word(all, "volume"));
	if (doubtful || creates || (builds && is_podman(call)))
		report_unknown_options(call, words, runs, runs || creates || builds);
}
