/* fd -x and -X: the command gets every name that fd may find, as far as its filters are plain. */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/catalogue/tables.h"
#include "analyzer/handlers/names.h"
#include "analyzer/prover/touch.h"

#include <ctype.h>

program_handler handle_fd;

struct search {
	struct touch touch;
	const char *pattern; /* a wildcard that every name found matches, in some case */
	string_list endings; /* wildcards too; if there are any, one of them matches */
	unsigned kinds;
	const char *lead; /* before each name */
	string_list names;
};

static bool is_plain(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '-';
}

/* Anything but plain text, dots and the two anchors makes it a pattern that matches all. */
static const char *wildcard_of_regex(struct arena *arena, const char *regex)
{
	struct buffer out = {.arena = arena};

	buffer_add_text(&out, *regex == '^' ? "" : "*");
	for (const char *at = regex + (*regex == '^'); *at; at++) {
		if (text_equal(at, "$"))
			return buffer_text(&out);
		if (text_starts_with(at, "\\."))
			buffer_add_char(&out, *++at);
		else if (*at == '.' || is_plain(*at))
			buffer_add(&out, *at == '.' ? "*" : at, 1);
		else
			return "*";
	}
	buffer_add_char(&out, '*');
	return buffer_text(&out);
}

static bool is_plain_but_for(const char *text, const char *others)
{
	while (*text && (is_plain(*text) || strchr(others, *text)))
		text++;
	return !*text;
}

static const char *pattern_of(struct arena *arena, const struct command_line *line)
{
	const char *text = line->operands.count ? line->operands.items->text : NULL;
	const bool is_glob = command_line_option(line, "-g");

	if (!text || !*text || command_line_option(line, "-p") || command_line_option(line, "-F") ||
	    (is_glob && command_line_option(line, "--regex")))
		return "*";
	if (is_glob)
		return is_plain_but_for(text, "*.") ? text : "*";
	return wildcard_of_regex(arena, text);
}

static unsigned kinds_of_type(const char *type)
{
	if (type && words_contain("f file", type))
		return KIND_FILE;
	if (type && words_contain("d dir directory", type))
		return KIND_FOLDER;
	return type && words_contain("l symlink", type) ? KIND_LINK : ~0U;
}

static struct search search_of(struct call *call, const struct command_line *line)
{
	const bool shows_hidden = command_line_option(line, "-H") ||
	                          command_line_option(line, "-u") ||
	                          command_line_option(line, "--ignore-file");
	struct search search = {.touch = {call, .flags = shows_hidden ? 0 : TOUCH_SKIP_HIDDEN},
	                        .pattern = pattern_of(call->arena, line)};

	VECTOR_EACH(option, line->options) {
		const char *text = option->value.text;
		if (text_equal(option->name, "-t"))
			search.kinds |= kinds_of_type(text);
		if (text_equal(option->name, "-e"))
			VECTOR_PUSH(call->arena, search.endings,
			            text && is_plain_but_for(text, ".")
			                    ? arena_printf(call->arena, "*.%s",
			                                   text + strspn(text, "."))
			                    : "*");
	}
	search.kinds = search.kinds ? search.kinds : ~0U;
	return search;
}

static bool may_match(struct arena *arena, const char *pattern, const char *name)
{
	char *plain = arena_strdup(arena, name);

	/* Beyond ASCII, only the long s and the kelvin sign fold to a letter of a plain pattern. */
	if (strstr(name, "\xc5\xbf") || strstr(name, "\xe2\x84\xaa"))
		return true;
	for (char *at = plain; *at; at++)
		if (*at & 0x80)
			*at = '~';
	return wildcard_match(arena, pattern, plain, CASE_FOLDED) != TRUTH_NO;
}

static enum walk_step meet(void *data, const struct visit *visit)
{
	struct search *search = data;
	struct arena *arena = search->touch.call->arena;
	bool has_ending = !search->endings.count;

	if (touch_passes_over(&search->touch, visit))
		return WALK_SKIP_BELOW;
	search->touch.call->prover->tree.work += COST_LOOKUP * (1 + search->endings.count);
	VECTOR_EACH(ending, search->endings)
		has_ending |= may_match(arena, *ending, visit->name);
	if (!has_ending || !(visit->kinds & search->kinds) ||
	    !may_match(arena, search->pattern, visit->name))
		return WALK_ON;
	VECTOR_PUSH(arena, search->names,
	            arena_printf(arena, "%s%s", search->lead, visit->relative));
	/* Releases before 8.3 leave the "./" out. */
	if (text_equal(search->lead, "./") && strchr("-+@", *visit->relative))
		VECTOR_PUSH(arena, search->names, visit->relative);
	return WALK_ON;
}

static bool walk_from(struct search *search, const char *start, bool follows)
{
	struct call *call = search->touch.call;
	struct tree *tree = &call->prover->tree;

	if (!call->world->cwd || !*start || text_equal(start, "-"))
		return false;
	const struct resolution found = resolve_path(tree, call->world->cwd, start, true);
	bool known = !found.problem;
	search->touch.written = start;
	search->lead = text_ends_with(start, "/") ? start : arena_printf(call->arena, "%s/", start);
	VECTOR_EACH(place, found.places)
		known = known && !(place->entry.kinds & KIND_SPECIAL) &&
		        (!(place->entry.kinds & KIND_FOLDER) ||
		         walk_tree(tree, place->path,
		                   &(struct walker){meet, search, follows, false}));
	return known;
}

static struct argument names_found(struct call *call, const struct command_line *line)
{
	struct search search = search_of(call, line);
	struct argument names = {.many = true, .span = call->invocation->span};
	const bool follows = command_line_option(line, "-L");
	bool has_start = false, known = !line->doubtful && !command_line_option(line, "-a") &&
	                                !(line->operands.count && line->operands.items->many);

	for (size_t i = 1; i < line->operands.count; i++) {
		const struct argument start = value_as_text(&line->operands.items[i]);
		const string_list texts = value_texts(call->arena, &start);
		known &= texts.count > 0;
		has_start |= !start.many;
		VECTOR_EACH(text, texts)
			known = known && walk_from(&search, *text, follows);
	}
	if (!known || (!has_start && !walk_from(&search, ".", follows)))
		return names;
	/* With no name at all, or no disk, one stands in, so that the verdict is the command's. */
	if (!search.names.count || call->prover->tree.unseen)
		VECTOR_PUSH(call->arena, search.names,
		            arena_printf(call->arena, "%s{}", search.lead));
	names.choices = search.names;
	names.traits = TRAIT_FOUND;
	return names;
}

static bool holds_part_of_name(const char *text)
{
	return strstr(text, "{/}") || strstr(text, "{//}") || strstr(text, "{.}") ||
	       strstr(text, "{/.}");
}

/* The command's words. One with a part of the name in it is unknown; "{}" is left for the caller.
 */
static argument_list command_of(struct call *call, const struct command_line *line, bool *has_mark)
{
	argument_list words = {0};

	VECTOR_EACH(word, line->rest) {
		const char *text = word->text;
		if (text && text_equal(text, ";") &&
		    word + 1 == line->rest.items + line->rest.count)
			break;
		/* After a semicolon, fd reads options again. Its releases differ on double braces.
		 */
		if (!text || text_equal(text, ";") || strstr(text, "{{") || strstr(text, "}}")) {
			call_unproven(call, word->span, REASON_VALUE,
			              "what fd makes of this word isn't known");
			call->prover->proof->complete = false;
		}
		const bool is_part = text && holds_part_of_name(text);
		*has_mark |= is_part || (text && strstr(text, "{}"));
		VECTOR_PUSH(call->arena, words,
		            is_part ? (struct argument){.span = word->span} : *word);
	}
	return words;
}

/* Under -X, the word with the mark becomes one word for each name. */
static void start_once(struct call *call, const argument_list *words, const struct argument *names)
{
	argument_list all = {0};

	VECTOR_EACH(word, *words) {
		struct argument run = {.many = true};
		if (word->text && text_equal(word->text, "{}"))
			run = *names;
		run.span = word->span;
		VECTOR_PUSH(call->arena, all,
		            word->text && !strstr(word->text, "{}") ? *word : run);
	}
	call_start(call, all.items, all.count);
}

void handle_fd(struct call *call, const struct command_line *line)
{
	bool has_mark = false;
	argument_list words = command_of(call, line, &has_mark);
	size_t revision, pass = 0;

	call->prover->proof->complete &= !line->doubtful || !words.count;
	if (!words.count)
		return;
	if (!has_mark)
		VECTOR_PUSH(call->arena, words, argument_from("{}", call->invocation->span));
	call->input = (struct stream){0};
	call->input_is_pipe = false;
	do {
		revision = call->prover->tree.revision;
		const struct argument names = names_found(call, line);
		if (command_line_option(line, "-X"))
			start_once(call, &words, &names);
		else
			names_start_each(call, words.items, words.count, "{}", &names);
	} while (names_need_another_pass(call, revision, ++pass));
}
