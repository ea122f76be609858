#include "cmdcheck/hosts/wrapper_form.h"

#include "cmdcheck/session/caller_shell.h"
#include "policy/rules/places.h"

#include <stdlib.h>

#define DELIMITER "COMMAND"
#define MOVE "builtin cd "
/* Without -q, zsh would run the user's chpwd function, which may read files that commands wrote. */
#define MOVE_IN_ZSH MOVE "-q "
/* This keeps a failure's status, and the host reads that as one of `test`. */
#define FORGIVE "[ 1 ]"

static const char *const ending_rules[] = {"Bash(" MOVE "/*)", "Bash(" MOVE_IN_ZSH "/*)",
                                           "Bash(" FORGIVE ")"};

enum form { FORM_QUOTED, FORM_READABLE, FORM_HEX };

const char *wrapper_usual_store(struct arena *arena, const char *home)
{
	return path_join(arena, roots_resolve(arena, path_clean(arena, home, ".local/state")),
	                 TICKET_STORE);
}

/* Shells treat some control characters in a here-document in ways of their own. */
static bool fits_here_document(const char *command)
{
	for (const char *at = command; *at; at++)
		if (((unsigned char)*at < ' ' && *at != '\n' && *at != '\t') || *at == '\x7f')
			return false;
	return true;
}

static enum form form_of(const struct host_request *request, const struct ticket *ticket)
{
	if (ticket->kind == TICKET_START && request->rule_must_match)
		return FORM_HEX;
	return ticket->kind == TICKET_ASKED && request->call.host->traits & HOST_SHOWS_WRAPPER &&
	                       fits_here_document(ticket->call.command)
	               ? FORM_READABLE
	               : FORM_QUOTED;
}

static void add_call(struct buffer *line, const struct wrapper *wrapper, enum form form,
                     const struct ticket *ticket, const char *home)
{
	struct arena *arena = line->arena;

	if (form == FORM_READABLE && text_equal(wrapper->store, wrapper_usual_store(arena, home)))
		buffer_printf(line, "%s exec %s %s", text_shell_quoted(arena, wrapper->program),
		              ticket_kind_name(ticket->kind), ticket->id);
	else
		buffer_printf(line, "%s %s", wrapper_prefix(arena, wrapper, ticket->kind),
		              ticket->id);
	if (form == FORM_QUOTED)
		buffer_printf(line, " %s", text_shell_quoted(arena, ticket->call.command));
	if (form != FORM_HEX)
		return;
	buffer_add_text(line, " hex ");
	for (const char *at = ticket->call.command; *at; at++)
		buffer_printf(line, "%02x", (unsigned char)*at);
	if (!*ticket->call.command)
		buffer_add_text(line, "''");
}

/* Where a rule must match, the host also asks about a `cd` that leaves its project. */
static bool can_name_folder(enum form form, const struct answer *answer)
{
	const char *folder = answer->proof->final_folder;

	return form != FORM_QUOTED && folder && !strchr(folder, '\n') &&
	       !answer->proof->uses_outer_shell &&
	       (form != FORM_HEX || path_is_within(folder, answer->checker->roots.workspace));
}

/* The host keeps a folder only after a success, so a `cd` will do in place of the script. */
static void add_move(struct buffer *line, const struct wrapper *wrapper, enum form form,
                     const struct answer *answer, struct ticket *ticket)
{
	struct arena *arena = line->arena;
	const struct proof *proof = answer->proof;

	if (!(ticket->call.host->traits & HOST_KEEPS_FOLDER) ||
	    !(proof->moves || (proof->uses_outer_shell && form == FORM_QUOTED)))
		return;
	if (can_name_folder(form, answer)) {
		buffer_printf(line, " && %s%s",
		              answer->checker->options.shell == SHELL_ZSH ? MOVE_IN_ZSH : MOVE,
		              text_shell_quoted(arena, proof->final_folder));
	} else if (form == FORM_HEX) {
		ticket->tells_move = true;
	} else {
		const char *script = wrapper_move_script(arena, wrapper->store, ticket->id);
		ticket->moves = true;
		buffer_printf(line, "; . %s", text_shell_quoted(arena, script));
	}
}

const char *wrapper_form(struct arena *arena, const struct wrapper *wrapper,
                         const struct host_request *request, const struct answer *answer,
                         struct ticket *ticket)
{
	const enum form form = form_of(request, ticket);
	const char *command = ticket->call.command, *end = DELIMITER;
	struct buffer line = {.arena = arena};

	add_call(&line, wrapper, form, ticket, answer->checker->roots.home);
	/* A person is spared the listing where the command can have no use for it. */
	ticket->gets_listing = ticket->known_shell && form != FORM_HEX &&
	                       ticket->call.host->traits & HOST_PASSES_ALIASES &&
	                       (form == FORM_QUOTED || caller_shell_is_for(answer->proof));
	if (ticket->gets_listing)
		buffer_printf(&line, " %d< <(%s)", CALLER_SHELL_DESCRIPTOR,
		              caller_shell_listing(request->shell));
	/* A body that ended early would run outside the sandbox. Nobody can foresee the id. */
	if (strstr(command, DELIMITER))
		end = arena_printf(arena, DELIMITER "_%s", ticket->id);
	if (form == FORM_READABLE)
		buffer_printf(&line, " <<'%s'", end);
	add_move(&line, wrapper, form, answer, ticket);
	if (request->forgives_status_one)
		buffer_add_text(&line, " && " FORGIVE);
	if (form == FORM_READABLE)
		buffer_printf(&line, "\n%s\n%s", command, end);
	return buffer_text(&line);
}

const char *wrapper_from_hex(struct arena *arena, const char *hex)
{
	struct buffer text = {.arena = arena};

	if (hex[strspn(hex, "0123456789abcdef")] || strlen(hex) % 2)
		return NULL;
	for (; *hex; hex += 2)
		buffer_add_char(&text, (char)strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16));
	return strlen(buffer_text(&text)) == text.length ? buffer_text(&text) : NULL;
}

string_list wrapper_allow_rules(struct arena *arena, const struct wrapper *wrapper)
{
	string_list rules = {0};

	VECTOR_PUSH(
		arena, rules,
		arena_printf(arena, "Bash(%s *)", wrapper_prefix(arena, wrapper, TICKET_START)));
	for (size_t i = 0; i < COUNT_OF(ending_rules); i++)
		VECTOR_PUSH(arena, rules, ending_rules[i]);
	return rules;
}

static bool is_start_rule(const char *rule)
{
	return rule && text_starts_with(rule, "Bash(") && strstr(rule, " exec ") &&
	       strstr(rule, TICKET_STORE) && text_ends_with(rule, " start *)");
}

bool wrapper_is_allow_rule(const char *rule)
{
	return is_start_rule(rule) || (rule && TEXT_IN(rule, ending_rules));
}
