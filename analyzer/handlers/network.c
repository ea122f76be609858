/* Programs that use the network are never proven; this lists where they go and what they carry. */
#include "analyzer/catalogue/tables.h"
#include "analyzer/handlers/exclusions.h"

#include <strings.h>

program_handler handle_curl, handle_nc, handle_remote_copy, handle_ssh;

/* curl's options whose value names a file after an @. */
static const struct upload {
	const char *option;
	bool after_name; /* name=@file */
} uploads[] = {
	{"-d", false},     {"--data-ascii", false}, {"--data-binary", false},
	{"--json", false}, {"-H", false},           {"--data-urlencode", true},
	{"-F", true},
};

static void report_upload(struct call *call, const struct given_option *option)
{
	const char *text = option->value.text;
	for (size_t i = 0; text && i < COUNT_OF(uploads); i++) {
		if (!text_equal(uploads[i].option, option->name))
			continue;
		const char *mark = text + (uploads[i].after_name ? strcspn(text, "=@") : 0);
		if (text_equal(option->name, "-F") && *mark == '=' &&
		    (mark[1] == '@' || mark[1] == '<'))
			mark++;
		else if (*mark != '@')
			return;
		struct argument file = argument_from(
			arena_strndup(call->arena, mark + 1, strcspn(mark + 1, ";")), option->span);
		call_touch_unless_dash(call, &file, EFFECT_READ);
	}
}

/* An address that is known up to the slash after its host still says where it goes. */
static const char *known_url(const struct argument *url)
{
	const char *host = !url->many && url->prefix ? strstr(url->prefix, "://") : NULL;
	return host && strchr(host + strlen("://"), '/') ? url->prefix : url->text;
}

static void report_url(struct call *call, const struct argument *url)
{
	if (url->text && strncasecmp(url->text, "file:///", strlen("file:///")) == 0)
		call_note(call, EFFECT_READ, url->text + strlen("file://"), url->span);
	else if (url->choices.count)
		VECTOR_EACH(choice, url->choices)
			call_connect(call, *choice, url->span);
	else
		call_connect(call, known_url(url), url->span);
}

void handle_curl(struct call *call, const struct command_line *line)
{
	VECTOR_EACH(option, line->options) {
		report_upload(call, option);
		if (text_equal(option->name, "--url"))
			report_url(call, &option->value);
	}
	VECTOR_EACH(operand, line->operands)
		report_url(call, operand);
}

/* `host` may start with "user@". */
static void connect_by_ssh(struct call *call, const char *host, const struct given_option *port,
                           struct span span)
{
	if (!host || (port && !port->value.text))
		call_connect(call, NULL, span);
	else if (strstr(host, "://"))
		call_connect(call, host, span);
	else
		call_connect(call,
		             arena_printf(call->arena, "ssh://%s%s%s", host, port ? ":" : "",
		                          port ? port->value.text : ""),
		             span);
}

void handle_ssh(struct call *call, const struct command_line *line)
{
	if (line->operands.count)
		connect_by_ssh(call, line->operands.items[0].text, command_line_option(line, "-p"),
		               line->operands.items[0].span);
}

/* The colon that ends the host in "host:path", or NULL for a local path. */
static const char *remote_colon(const char *text)
{
	const char *bracket = strstr(text, "]:");
	const char *colon = bracket ? bracket + 1 : strchr(text, ':');
	return colon && colon > text && !memchr(text, '/', (size_t)(colon - text)) ? colon : NULL;
}

static bool has_option_like(const struct command_line *line, const char *start)
{
	VECTOR_EACH(option, line->options)
		if (text_starts_with(option->name, start))
			return true;
	return false;
}

static void report_remote(struct call *call, const struct command_line *line,
                          const struct argument *operand, const char *colon)
{
	const struct given_option *port = command_line_option(line, "-P");
	const char *host =
		arena_strndup(call->arena, operand->text, (size_t)(colon - operand->text));
	if (text_starts_with(colon, "://"))
		call_connect(call, operand->text, operand->span);
	else if (colon[1] == ':')
		call_connect(call, arena_printf(call->arena, "rsync://%s:873", host),
		             operand->span);
	else
		connect_by_ssh(call, host, port && port->has_value ? port : NULL, operand->span);
}

/* scp and rsync. */
void handle_remote_copy(struct call *call, const struct command_line *line)
{
	bool recursive = command_line_option(line, "-r") || command_line_option(line, "-a");
	/* rsync obeys the first rule that matches, and other rules may let a name back in. */
	const struct walk_filter filter =
		has_option_like(line, "--include") || command_line_option(line, "-f")
			? (struct walk_filter){0}
			: exclusions_before(call, line, line->operands.count);
	VECTOR_EACH(operand, line->operands) {
		const char *colon = operand->text ? remote_colon(operand->text) : NULL;
		bool is_target = line->operands.count > 1 &&
		                 operand == &line->operands.items[line->operands.count - 1];
		if (colon) {
			report_remote(call, line, operand, colon);
			continue;
		}
		if (is_target)
			call_note(call, EFFECT_WRITE, operand->text, operand->span);
		else
			call_walk(call, operand, EFFECT_READ, recursive ? TOUCH_RECURSIVE : 0,
			          &filter);
		if (has_option_like(line, is_target ? "--delete" : "--remove-source-files"))
			call_note(call, EFFECT_DELETE, operand->text, operand->span);
	}
}

void handle_nc(struct call *call, const struct command_line *line)
{
	if (!line->operands.count || command_line_option(line, "-l"))
		return;
	const struct argument *host = &line->operands.items[0];
	const char *port = line->operands.count == 2 ? host[1].text : NULL;
	bool joins =
		host->text && port && !port[strspn(port, "0123456789")] && !strchr(host->text, ':');
	call_connect(call,
	             joins ? arena_printf(call->arena, "%s:%s", host->text, port) : host->text,
	             host->span);
}
