/* cmdcheck parse: the syntax of a command, and nothing about what it does. */
#include "base/json_text.h"
#include "cmdcheck/cli/batch.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/cli/parse_tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct cli_syntax syntax = {
	.help = "Usage: cmdcheck parse (-c COMMAND | -f FILE | --batch)\n"
		"Print a command's syntax tree as JSON. Nothing is run or looked up.\n"
		"Exits with 1 on a syntax error; --batch exits with 0 once all is answered.\n"
		"\n"
		"Examples:\n"
		"  cmdcheck parse -c 'ls -l | wc -l' | jq .tree\n"
		"  cmdcheck parse --batch <commands.jsonl | jq .ok\n",
	.groups = CLI_COMMAND | CLI_BATCH | CLI_JSON,
};

static void open_answer(struct buffer *out, const char *id, bool ok)
{
	buffer_printf(out, "{\"version\":1,\"ok\":%s", ok ? "true" : "false");
	if (id)
		buffer_printf(out, ",\"id\":%s", id);
}

static void open_error(struct buffer *out, const char *code, const char *message)
{
	buffer_printf(out, ",\"error\":{\"code\":\"%s\",\"message\":", code);
	buffer_add_json(out, message);
}

static void add_syntax_error(struct buffer *out, const char *text, size_t length,
                             const struct syntax_error *error)
{
	const struct position position = diagnostic_position(text, length, error->span.start);
	struct buffer caret = {.arena = out->arena};

	open_error(out, error->over_limit ? "limit" : "syntax", error->message);
	buffer_printf(out, ",\"line\":%u,\"column\":%u", position.line, position.column);
	parse_tree_add_span(out, error->span);
	buffer_add_excerpt(&caret, text, length, error->span, false);
	buffer_add_text(out, ",\"caret\":");
	buffer_add_json(out, buffer_text(&caret));
	buffer_add_char(out, '}');
}

static bool add_answer(struct buffer *out, const char *id, const char *text, size_t length,
                       struct syntax_error *error)
{
	struct script script;
	const bool ok = shell_parse(out->arena, text, length, &script, error);

	open_answer(out, id, ok);
	if (ok)
		parse_tree_add(out, &script);
	else
		add_syntax_error(out, text, length, error);
	buffer_add_char(out, '}');
	return ok;
}

static void answer_line(struct arena *arena, const struct batch_line *line, struct buffer *out,
                        void *data)
{
	struct syntax_error error;

	(void)arena;
	(void)data;
	if (!line->error) {
		add_answer(out, line->id, line->command, line->length, &error);
		return;
	}
	open_answer(out, line->id, false);
	open_error(out, "input", line->error);
	buffer_add_text(out, "}}");
}

static void show_error(const struct buffer *text, const struct syntax_error *error)
{
	const struct position position =
		diagnostic_position(text->bytes, text->length, error->span.start);
	struct buffer out = {.arena = text->arena};

	buffer_printf(&out, "cmdcheck: line %u, column %u: %s\n", position.line, position.column,
	              error->message);
	buffer_add_excerpt(&out, text->bytes, text->length, error->span,
	                   diagnostic_wants_colour(STDERR_FILENO));
	fputs(buffer_text(&out), stderr);
}

int cli_parse_main(struct arena *arena, int argc, char **argv)
{
	const struct cli_options options = cli_parse(arena, argc, argv, &syntax);
	struct buffer out = {.arena = arena};
	struct syntax_error error;

	if (options.batch) {
		batch_serve(STDIN_FILENO, answer_line, NULL);
		return EXIT_SUCCESS;
	}
	const struct buffer text = cli_command_text(arena, &options);
	const bool ok = add_answer(&out, NULL, text.bytes, text.length, &error);

	buffer_add_char(&out, '\n');
	cli_print(&out);
	if (!ok && !options.json)
		show_error(&text, &error);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
