/* Programs whose output follows from their words: basename, cat, date, dirname, mktemp and seq. */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/prover/prover.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

program_handler handle_basename, handle_cat, handle_date, handle_dirname, handle_mktemp, handle_seq;

static bool has_plain_operands(const struct command_line *line, size_t most)
{
	VECTOR_EACH(operand, line->operands)
		if (!value_as_text(operand).text)
			return false;
	return !line->doubtful && !line->options.count && line->operands.count &&
	       line->operands.count <= most;
}

static size_t without_final_slashes(const char *path, size_t length)
{
	while (length > 1 && path[length - 1] == '/')
		length--;
	return length;
}

void handle_basename(struct call *call, const struct command_line *line)
{
	if (!has_plain_operands(line, 2))
		return;
	const char *path = line->operands.items[0].text;
	const char *suffix = line->operands.count > 1 ? line->operands.items[1].text : "";
	const char *name = path_last_name(
		arena_strndup(call->arena, path, without_final_slashes(path, strlen(path))));
	const size_t cut =
		text_ends_with(name, suffix) && !text_equal(name, suffix) ? strlen(suffix) : 0;
	if (*name && !(*suffix && strstr(name, RANDOM_LETTERS)))
		call->output = stream_from(
			arena_printf(call->arena, "%.*s\n", (int)(strlen(name) - cut), name));
}

void handle_dirname(struct call *call, const struct command_line *line)
{
	if (!has_plain_operands(line, 1))
		return;
	const char *path = line->operands.items[0].text;
	size_t length = without_final_slashes(path, strlen(path));
	while (length && path[length - 1] != '/')
		length--;
	length = without_final_slashes(path, length);
	call->output = stream_from(length ? arena_printf(call->arena, "%.*s\n", (int)length, path)
	                                  : ".\n");
}

void handle_cat(struct call *call, const struct command_line *line)
{
	if (!line->doubtful && !line->options.count && !line->operands.count)
		call->output = call->input;
}

/* Numbers, with letters and mild punctuation between them, as in a file's name. */
static bool prints_one_name(const char *format)
{
	for (const char *at = format; *at; at++) {
		const bool converts = *at == '%';
		at += converts;
		if (!*at || !(converts ? strchr("sYymdjHMSFTN", *at) != NULL
		                       : isalnum((unsigned char)*at) || strchr("_:.-", *at)))
			return false;
	}
	return *format == '%';
}

/* Only the format's own text can bring a wildcard. */
void handle_date(struct call *call, const struct command_line *line)
{
	const char *format = line->operands.count ? value_as_text(line->operands.items).text : "+";

	if (!format || *format++ != '+' || line->operands.count > 1 ||
	    !command_line_has_only(line, "-u -I -R --rfc-3339 -d -r -v"))
		return;
	call->output.traits = text_traits(format) & TRAIT_NO_WILDCARD;
	if (prints_one_name(format) && command_line_has_only(line, "-u"))
		call->output.traits =
			TRAITS_OF_HASH | (text_equal(format, "%s") ? TRAIT_INTEGER : 0);
}

void handle_seq(struct call *call, const struct command_line *line)
{
	struct buffer text = {.arena = call->arena};
	long numbers[3] = {0};
	bool small = has_plain_operands(line, 3);

	if (!call->output_used || line->doubtful || line->options.count)
		return;
	call->output.traits = TRAITS_OF_HASH;
	for (size_t i = 0; i < line->operands.count; i++) {
		const struct argument *operand = &line->operands.items[i];
		const unsigned traits = value_traits(operand);
		call->output.traits &= traits & TRAIT_INTEGER ? traits : 0;
		small = small && (traits & TRAIT_INTEGER) && (traits & TRAIT_NO_DASH) &&
		        strlen(operand->text) <= 4;
		if (small)
			numbers[i] = strtol(operand->text, NULL, 10);
	}
	if (!small)
		return;
	const size_t count = line->operands.count;
	const long first = count > 1 ? numbers[0] : 1, step = count > 2 ? numbers[1] : 1,
		   last = numbers[count - 1];
	/* BSD's counts down where GNU's prints nothing. */
	if (first > last || !step)
		return;
	for (long number = first; number <= last; number += step)
		buffer_printf(&text, "%ld\n", number);
	call->output = stream_from(buffer_text(&text));
}

/* After a word and a sign, as in tmp.XXXXXX, the letters can't be options or conversions. */
static bool shields_its_letters(const char *name)
{
	const char *letters = strstr(name, RANDOM_NAME);

	if (!letters || letters == name || !isalpha((unsigned char)name[*name == '.']))
		return false;
	for (const char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("._-", *at))
			return false;
	return strchr("._-", letters[-1]) && !strstr(letters + strspn(letters, "X"), RANDOM_NAME);
}

static bool uses_tmpdir(const struct command_line *line)
{
	return command_line_option(line, "-t") ||
	       (!command_line_option(line, "-p") &&
	        (command_line_option(line, "--tmpdir") || !line->operands.count));
}

/* NULL if it isn't known. */
static const char *temporary_name(struct call *call, const struct command_line *line)
{
	const struct given_option *folder = command_line_option(line, "-p"),
				  *suffix = command_line_option(line, "--suffix");
	const bool in_temp = uses_tmpdir(line);
	const struct given_option *other = command_line_option(line, "--tmpdir");
	const char *name = line->operands.count ? line->operands.items[0].text : "tmp.XXXXXXXXXX";
	const char *parent = NULL;

	if (!name || line->operands.count > 1 ||
	    (suffix && (!suffix->value.text || strchr(suffix->value.text, '/'))) ||
	    (folder && (command_line_option(line, "-t") || other)) || (other && other->has_value))
		return NULL;
	/* With fewer, the random name could be a protected one. */
	const char *last = strrchr(path_last_name(name), *RANDOM_LETTERS);
	if (!last || (suffix && last[1]) ||
	    !text_ends_with(arena_strndup(call->arena, name, (size_t)(last + 1 - name)),
	                    RANDOM_NAME))
		return NULL;
	if (!shields_its_letters(path_last_name(name)) ||
	    ((folder || in_temp) && strchr(name, '/')))
		return NULL;
	if (folder && (!(parent = folder->value.text) || !*parent))
		return NULL;
	if (!folder && in_temp) {
		if (!call_variable(call, "TMPDIR", &parent))
			return NULL;
		parent = parent && *parent ? parent : "/tmp";
	}
	return arena_printf(call->arena, "%s%s%s%s", parent ? parent : "",
	                    parent && !text_ends_with(parent, "/") ? "/" : "", name,
	                    suffix ? suffix->value.text : "");
}

/* If mktemp failed, "$(mktemp -d)/x" would be /x. */
static bool is_sure_to_be_made(struct call *call, const char *name)
{
	struct tree *tree = &call->prover->tree;

	if ((*name != '/' && !call->world->cwd) || strlen(name) > NAME_MAX || strstr(name, ".."))
		return false;
	const struct resolution found = resolve_path(tree, call->world->cwd, name, false);
	if (found.problem || found.places.count != 1 || found.missing.count ||
	    found.places.items[0].entry.preexisting)
		return false;
	const char *folder = path_parent(call->arena, found.places.items[0].path);
	const bool is_unchanged = roots_is_temp(call->request->roots, folder)
	                                  ? !tree_entry(tree, folder).altered
	                                  : !tree->revision;
	return is_unchanged && tree_entry(tree, folder).kinds == KIND_FOLDER &&
	       access(folder, W_OK | X_OK) == 0;
}

void handle_mktemp(struct call *call, const struct command_line *line)
{
	const struct argument path =
		argument_from(temporary_name(call, line), call->invocation->span);

	if (command_line_option(line, "--version") || command_line_option(line, "--help"))
		return;
	call->prover->has_random_name = true;
	call->prover->uses_passing_temp |= !call->request->roots->chat_temp && uses_tmpdir(line) &&
	                                   !world_variable(call->world, "TMPDIR");
	if (path.text && !line->doubtful && is_sure_to_be_made(call, path.text))
		call->output = stream_from(arena_printf(call->arena, "%s\n", path.text));
	call_touch(call, &path, EFFECT_CREATE,
	           TOUCH_NO_FOLLOW | (command_line_option(line, "-d") ? TOUCH_FOLDER : 0U));
}
