/* Looks up traits. A policy may describe a program that has built-in traits; then both count. */
#include "analyzer/catalogue/traits.h"

#include "analyzer/catalogue/tables.h"

#include <limits.h>

/* The row of python3.15 is that of python3. */
static const struct program *find_versioned(const struct tables *tables, const char *name)
{
	char shorter[NAME_MAX + 1];
	size_t length = strlen(name);

	if (length > NAME_MAX)
		return NULL;
	memcpy(shorter, name, length);
	while (length > 1 && strchr("0123456789.", name[length - 1])) {
		shorter[--length] = '\0';
		const struct program *program = tables_find_program(tables, shorter);
		if (program && program->traits & PROGRAM_VERSIONED)
			return program;
	}
	return NULL;
}

const struct program *traits_find(const struct tables *tables, const char *name)
{
	if (!tables || !name)
		return NULL;
	const struct program *program = tables_find_program(tables, name);
	return program ? program : find_versioned(tables, name);
}

static unsigned traits_in(const struct tables *tables, const char *name)
{
	const struct program *program = traits_find(tables, name);
	unsigned traits = 0;

	if (program)
		return program->traits;
	for (size_t i = 0; tables && name && i < tables->program_count; i++) {
		program = &tables->programs[i];
		if (program->is_pattern &&
		    path_name_matches(tables_text(tables, program->name.text), name, CASE_EXACT))
			traits |= program->traits;
	}
	return traits;
}

bool traits_has(const struct catalogue *catalogue, const char *name, unsigned traits)
{
	return traits & (traits_in(&catalogue_builtin_tables, name) |
	                 traits_in(catalogue_policy_tables(catalogue), name));
}

static unsigned subcommand_traits_in(const struct tables *tables, const char *name,
                                     const char *subcommand)
{
	const struct program *program = traits_find(tables, name);
	const struct name_entry *entry =
		program ? tables_find_name(tables, program->subcommand_traits, subcommand) : NULL;

	return entry ? entry->index : 0;
}

bool traits_subcommand_has(const struct catalogue *catalogue, const char *name,
                           const char *subcommand, unsigned traits)
{
	return traits &
	       (subcommand_traits_in(&catalogue_builtin_tables, name, subcommand) |
	        subcommand_traits_in(catalogue_policy_tables(catalogue), name, subcommand));
}

static bool has_subcommands_in(const struct tables *tables, const char *name)
{
	const struct program *program = traits_find(tables, name);

	return program &&
	       (program->subcommand_traits.count ||
	        (program->described && tables->commands[program->name.index].subcommands.count));
}

bool traits_has_subcommands(const struct catalogue *catalogue, const char *name)
{
	return has_subcommands_in(&catalogue_builtin_tables, name) ||
	       has_subcommands_in(catalogue_policy_tables(catalogue), name);
}

static const char *main_name_in(const struct tables *tables, const char *name)
{
	const struct program *program = traits_find(tables, name);

	return program ? tables_text(tables, program->main_name) : name;
}

const char *traits_main_name(const struct catalogue *catalogue, const char *name)
{
	return main_name_in(&catalogue_builtin_tables,
	                    main_name_in(catalogue_policy_tables(catalogue), name));
}

const struct program *traits_redacting_program(const char *name)
{
	const struct program *program = traits_find(&catalogue_builtin_tables, name);

	return program && program->redactions.count ? program : NULL;
}

enum redaction_kind traits_redaction(const struct program *program, const char *option)
{
	const struct name_entry *entry =
		tables_find_name(&catalogue_builtin_tables, program->redactions, option);

	return entry ? (enum redaction_kind)entry->index : REDACT_NOTHING;
}

static bool login_in(const struct tables *tables, const char *name, struct program_login *login)
{
	const struct program *program = traits_find(tables, name);

	if (!program || !program->login.present)
		return false;
	const struct login_entry *entry = &program->login;
	*login = (struct program_login){
		.kind = tables_text(tables, entry->kind),
		.hosts = tables_text(tables, entry->hosts),
		.api = tables_text(tables, entry->api),
		.files = tables_text(tables, entry->files),
		.state = tables_text(tables, entry->state),
		.variables = tables_text(tables, entry->variables),
		.sockets = tables_text(tables, entry->sockets),
		.socket_variable = tables_text(tables, entry->socket_variable),
		.token_key = tables_text(tables, entry->token_key),
		.server_key = tables_text(tables, entry->server_key),
		.helper_key = tables_text(tables, entry->helper_key),
		.uses = tables_text(tables, entry->uses),
		.sets_socket_variable = entry->sets_socket_variable,
	};
	return true;
}

bool traits_login(const struct catalogue *catalogue, const char *name, struct program_login *login)
{
	return login_in(catalogue_policy_tables(catalogue), name, login) ||
	       login_in(&catalogue_builtin_tables, name, login);
}

bool traits_manager(const char *name, size_t index, struct manager *manager)
{
	const struct tables *tables = &catalogue_builtin_tables;
	const struct program *program = traits_find(tables, name);

	if (!program || index >= program->installs.count)
		return false;
	const struct install_entry *entry = &tables->installs[program->installs.first + index];
	*manager = (struct manager){
		.before = tables_text(tables, entry->before),
		.installs = tables_text(tables, entry->subcommands),
		.flags = tables_text(tables, entry->flags),
		.valued_flags = tables_text(tables, entry->values),
		.files = tables_text(tables, entry->files),
		.added_flag = tables_text(tables, entry->added_flag),
		.unset = tables_text(tables, entry->unset),
		.rebuild = tables_text(tables, entry->rebuild),
		.ecosystem = (enum ecosystem)entry->ecosystem,
		.needs_names = entry->form & INSTALL_NEEDS_NAMES,
		.installs_bare = entry->form & INSTALL_BARE,
		.flag_follows_name = entry->form & INSTALL_FLAG_FOLLOWS_NAME,
	};
	return true;
}
