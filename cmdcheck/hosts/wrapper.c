#include "cmdcheck/hosts/wrapper.h"

#include "base/own_path.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/session/audit/audit.h"
#include "policy/rules/places.h"

const char *wrapper_find(struct arena *arena, const struct path_roots *roots,
                         struct wrapper *wrapper)
{
	wrapper->program = path_of_own_program_to_keep(arena);
	wrapper->store = path_join(arena, roots->state, TICKET_STORE);
	if (!wrapper->program)
		return "the system doesn't tell where this program is";
	if (!utf8_is_valid(wrapper->program, strlen(wrapper->program)) ||
	    !utf8_is_valid(wrapper->store, strlen(wrapper->store)))
		return "the paths of this program and its state must be UTF-8 for a host to call it";
	return NULL;
}

const char *wrapper_prefix(struct arena *arena, const struct wrapper *wrapper,
                           enum ticket_kind kind)
{
	return arena_printf(arena, "%s exec %s %s", text_shell_quoted(arena, wrapper->program),
	                    text_shell_quoted(arena, wrapper->store),
	                    ticket_kind_name(kind == TICKET_HELD ? TICKET_ASKED : kind));
}

const char *wrapper_move_script(struct arena *arena, const char *store, const char *id)
{
	return arena_printf(arena, "%s/%s.cd", store, id);
}

static const char *move_suffix(struct arena *arena, const struct wrapper *wrapper, const char *id)
{
	return arena_printf(
		arena, "; . %s",
		text_shell_quoted(arena, wrapper_move_script(arena, wrapper->store, id)));
}

const char *wrapper_line(struct arena *arena, const struct wrapper *wrapper,
                         const struct ticket *ticket)
{
	return arena_printf(arena, "%s %s %s%s", wrapper_prefix(arena, wrapper, ticket->kind),
	                    ticket->id, text_shell_quoted(arena, ticket->call.command),
	                    ticket->moves ? move_suffix(arena, wrapper, ticket->id) : "");
}

bool wrapper_is_called(struct arena *arena, const struct wrapper *wrapper, const char *text)
{
	const char *program = text_shell_quoted(arena, wrapper->program);

	return text_starts_with(text, program) &&
	       text_starts_with(text + strlen(program), " exec ");
}

/* Undoes text_shell_quoted(). The caller checks the result by quoting it again. */
static const char *unquoted(struct arena *arena, const char *word, size_t length)
{
	struct buffer out = {.arena = arena};
	char quote = '\0';

	for (size_t i = 0; i < length; i++) {
		if (quote && word[i] == quote)
			quote = '\0';
		else if (!quote && (word[i] == '\'' || word[i] == '"'))
			quote = word[i];
		else
			buffer_add_char(&out, word[i]);
	}
	return buffer_text(&out);
}

bool wrapper_read_line(struct arena *arena, const struct wrapper *wrapper, const char *text,
                       struct ticket *ticket)
{
	for (ticket->kind = TICKET_START; ticket->kind < TICKET_HELD; ticket->kind++) {
		const char *prefix = wrapper_prefix(arena, wrapper, ticket->kind);
		const size_t head = strlen(prefix) + 1 + AUDIT_ID_LENGTH + 1;
		if (!text_starts_with(text, prefix) || strlen(text) < head)
			continue;
		ticket->id = arena_strndup(arena, text + strlen(prefix) + 1, AUDIT_ID_LENGTH);
		const char *word = text + head, *suffix = move_suffix(arena, wrapper, ticket->id);
		ticket->moves = text_ends_with(word, suffix);
		ticket->call.command =
			unquoted(arena, word, strlen(word) - (ticket->moves ? strlen(suffix) : 0));
		return ticket_id_is_valid(ticket->id) &&
		       text_equal(text, wrapper_line(arena, wrapper, ticket));
	}
	return false;
}

const char *wrapper_rules_path(struct arena *arena, const struct host *host, const char *home)
{
	return path_join(arena, host_folder(arena, host, home), host->wrapper_rules_file);
}

const char *wrapper_rules_text(struct arena *arena, const struct host *host,
                               const struct wrapper *wrapper)
{
	struct buffer out = {.arena = arena};

	buffer_printf(&out,
	              "# Written by `cmdcheck install %s`, which replaces this file.\n"
	              "# The wrapper starts only what the hook has left a ticket for.\n",
	              host->name);
	host->write_wrapper_rules(&out, wrapper);
	return buffer_text(&out);
}

bool wrapper_rules_are_current(struct arena *arena, const struct host *host,
                               const struct wrapper *wrapper, const char *home)
{
	const char *text;

	settings_read_text(arena, wrapper_rules_path(arena, host, home), &text);
	return text && text_equal(text, wrapper_rules_text(arena, host, wrapper));
}
