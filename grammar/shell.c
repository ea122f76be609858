/* The shell parser's entry, and its bookkeeping: spans, notes, failures and limits. */
#include "grammar/shell_parser.h"

enum { REREAD_FACTOR = 8, REREAD_ALLOWANCE = 64 * 1024 };

static uint32_t offset_of(const struct shell_parser *parser, const char *byte)
{
	const size_t index = (size_t)(byte - parser->source.text);

	return parser->source.offsets ? parser->source.offsets[index] : (uint32_t)index;
}

struct span shell_span(const struct shell_parser *parser, const char *start, const char *end)
{
	return (struct span){offset_of(parser, start), offset_of(parser, end)};
}

struct span shell_span_from(const struct shell_parser *parser, const char *start)
{
	return shell_span(parser, start, parser->source.at);
}

static void keep_first(struct dialect_note *note, const char *what, struct span span)
{
	if (!note->what || span.start < note->span.start)
		*note = (struct dialect_note){what, span};
}

void shell_note(struct shell_parser *parser, unsigned dialects, const char *what, struct span span)
{
	if (dialects & NOT_POSIX)
		keep_first(&parser->script->not_posix, what, span);
	if (dialects & NOT_ZSH)
		keep_first(&parser->script->not_zsh, what, span);
	if (dialects & DOUBTFUL)
		keep_first(&parser->script->doubtful, what, span);
}

void shell_note_zsh_extension(struct shell_parser *parser, const char *start)
{
	const char *what = parser->script->not_zsh.what ? NULL : shell_scan_zsh_extension(start);

	if (what)
		shell_note(parser, NOT_ZSH, what, shell_span_from(parser, start));
}

_Noreturn void shell_fail(struct shell_parser *parser, const char *message, struct span span)
{
	parser->error->message = message;
	parser->error->span = span;
	longjmp(*parser->escape, 1);
}

_Noreturn void shell_fail_unclosed(struct shell_parser *parser, const char *start, const char *what)
{
	shell_fail(parser, arena_printf(parser->arena, "this %s is never closed", what),
	           shell_span(parser, start, start + 1));
}

static _Noreturn void fail_over_limit(struct shell_parser *parser, const char *message,
                                      struct span span)
{
	parser->error->over_limit = true;
	shell_fail(parser, message, span);
}

_Noreturn void shell_fail_too_deep(struct shell_parser *parser, struct span span)
{
	fail_over_limit(parser,
	                arena_printf(parser->arena, "the nesting is past the limit of %d levels",
	                             SHELL_MAX_DEPTH),
	                span);
}

void shell_descend(struct shell_parser *parser, struct span span)
{
	if (++parser->depth > SHELL_MAX_DEPTH)
		shell_fail_too_deep(parser, span);
}

static void spend(struct shell_parser *parser, const char *start, const char *end)
{
	if ((size_t)(end - start) > parser->budget)
		fail_over_limit(
			parser,
			arena_printf(parser->arena,
		                     "the nesting is past the limit of %d readings of the text",
		                     REREAD_FACTOR),
			shell_span(parser, start, end));
	parser->budget -= (size_t)(end - start);
}

void shell_rewind(struct shell_parser *parser, const char *to)
{
	spend(parser, to, parser->source.at);
	parser->source.at = to;
}

const char *shell_joined(struct shell_parser *parser, const char *start, const char *end)
{
	char *text = arena_alloc(parser->arena, (size_t)(end - start) + 1, 1), *out = text;

	for (shell_scan_continuations(&start); start < end; shell_scan_continuations(&start))
		*out++ = *start++;
	return text;
}

struct source_copy shell_copy_start(struct shell_parser *parser, const char *start, const char *end)
{
	const size_t room = (size_t)(end - start) + 1;

	spend(parser, start, end);
	return (struct source_copy){.text = arena_alloc(parser->arena, room, 1),
	                            .offsets = ARENA_ARRAY(parser->arena, uint32_t, room)};
}

void shell_copy_byte(const struct shell_parser *parser, struct source_copy *copy, const char *byte)
{
	copy->text[copy->length] = *byte;
	copy->offsets[copy->length++] = offset_of(parser, byte);
}

static bool attempt(struct shell_parser *parser, void (*read)(struct shell_parser *, void *),
                    void *data)
{
	jmp_buf escape, *const outer = parser->escape;

	if (setjmp(escape)) {
		parser->escape = outer;
		return false;
	}
	parser->escape = &escape;
	read(parser, data);
	parser->escape = outer;
	return true;
}

void shell_read_copy(struct shell_parser *parser, struct source_copy *copy, const char *end,
                     void (*read)(struct shell_parser *, void *), void *data)
{
	const struct source source = parser->source;
	struct level *level = parser->level;
	const unsigned depth = parser->depth, substitutions = parser->substitutions;

	copy->offsets[copy->length] = offset_of(parser, end);
	parser->source = (struct source){copy->text, copy->text, copy->offsets};
	if (!attempt(parser, read, data)) {
		if (parser->error->over_limit)
			longjmp(*parser->escape, 1);
		shell_note(parser, DOUBTFUL, "a syntax error that bash finds only when it runs",
		           parser->error->span);
		*parser->error = (struct syntax_error){0};
	}
	parser->source = source;
	parser->level = level;
	parser->depth = depth;
	parser->substitutions = substitutions;
}

/* In $(cat <<END), bash looks for the body after the line that holds the substitution. */
static void pass_on_here_documents(struct shell_parser *parser, const struct level *level)
{
	VECTOR_EACH(document, level->pending) {
		shell_note(parser, DOUBTFUL,
		           "a here-document whose body is outside its substitution",
		           document->redirect->span);
		if (level->outer && level->outer->text == level->text)
			VECTOR_PUSH(parser->arena, level->outer->pending, *document);
	}
}

struct command *shell_read_commands(struct shell_parser *parser, bool ends_at_parenthesis)
{
	struct level level = {.outer = parser->level,
	                      .text = parser->source.text,
	                      .ends_at_parenthesis = ends_at_parenthesis};

	parser->level = &level;
	shell_engine_run(parser);
	parser->level = level.outer;
	pass_on_here_documents(parser, &level);

	/* bash 5.2 prints a substitution and reads it again, and can lose a ; on the way. */
	if (ends_at_parenthesis && level.has_here_document &&
	    level.result->kind != COMMAND_SIMPLE && level.result->kind != COMMAND_PIPELINE)
		shell_note(parser, DOUBTFUL,
		           "a here-document among other commands in a substitution",
		           level.result->span);
	return level.result;
}

static void check_bytes(struct shell_parser *parser, const char *text, size_t length)
{
	for (uint32_t i = 0, character; i < length;) {
		const unsigned char byte = (unsigned char)text[i];
		const size_t size = byte < 0x80 ? 1 : utf8_decode(text + i, length - i, &character);
		const struct span span = {i, i + 1};

		if (byte == 0)
			shell_fail(parser, "a command can't hold a NUL byte", span);
		if (byte == 0x01 || byte == 0x7f)
			shell_note(parser, DOUBTFUL, "a byte that bash uses as its own marker",
			           span);
		if (size == 0)
			shell_note(parser, DOUBTFUL, "invalid UTF-8", span);
		i += size ? (uint32_t)size : 1;
	}
}

struct input {
	const char *text;
	size_t length;
};

static void read_script(struct shell_parser *parser, void *data)
{
	const struct input *input = data;

	if (input->length > SHELL_MAX_LENGTH)
		fail_over_limit(parser,
		                arena_printf(parser->arena,
		                             "the length is past the limit of %d bytes",
		                             SHELL_MAX_LENGTH),
		                (struct span){SHELL_MAX_LENGTH, SHELL_MAX_LENGTH + 1});
	check_bytes(parser, input->text, input->length);
	parser->source.text = arena_strndup(parser->arena, input->text, input->length);
	parser->source.at = parser->source.text;
	parser->budget = REREAD_FACTOR * input->length + REREAD_ALLOWANCE;
	parser->script->command = shell_read_commands(parser, false);
}

bool shell_parse(struct arena *arena, const char *text, size_t length, struct script *script,
                 struct syntax_error *error)
{
	struct shell_parser parser = {
		.arena = arena, .script = script, .error = error, .scratch = {.arena = arena}};

	*script = (struct script){0};
	*error = (struct syntax_error){0};
	return attempt(&parser, read_script, &(struct input){text, length});
}
