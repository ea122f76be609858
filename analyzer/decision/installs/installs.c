/* Whether a line is a plain package install: named packages from the registries, and nothing else.
 */
#include "analyzer/catalogue/tables.h"
#include "analyzer/decision/installs/managers.h"
#include "policy/rules/layer_files.h"

#include <limits.h>
#include <stdlib.h>

/* Programs that fetch a package in order to run it, unless the project has it already. */
static bool runs_fetched_package(struct evaluation *eval, const struct invocation *command)
{
	static const char *const plain_options[] = {"--",           "-y",       "--yes",   "--no",
	                                            "--no-install", "-q",       "--quiet", "--bun",
	                                            "-v",           "--version"};
	const struct catalogue *catalogue = eval->request->catalogue;
	const char *name = command->name, *second = invocation_word(command, 1),
		   *third = invocation_word(command, 2);
	size_t at = 1;

	if (traits_has(catalogue, name, PROGRAM_FETCHES) ||
	    traits_subcommand_has(catalogue, name, second, PROGRAM_FETCHES) ||
	    (traits_subcommand_has(catalogue, name, second, PROGRAM_FETCHES_NAMED) && *third &&
	     *third != '-'))
		return true;
	if (traits_subcommand_has(catalogue, name, second, PROGRAM_FETCHES_MISSING))
		at = 2;
	else if (!traits_has(catalogue, name, PROGRAM_FETCHES_MISSING))
		return false;
	for (; *invocation_word(command, at) == '-'; at++)
		if (!TEXT_IN(invocation_word(command, at), plain_options))
			return true;
	if (at == command->arguments.count)
		return false;
	if (eval->checker->roots.no_disk)
		return true;
	const char *local =
		arena_printf(eval->arena, "node_modules/.bin/%s", invocation_word(command, at));
	for (const char *folder = command->cwd;
	     folder && path_is_within(folder, eval->checker->roots.workspace);
	     folder = path_parent(eval->arena, folder))
		if (*invocation_word(command, at) &&
		    layer_file_exists(path_join(eval->arena, folder, local)))
			return false;
	return true;
}

bool install_is_offline(const struct evaluation *eval, const struct invocation *command)
{
	const struct checker_options *options = &eval->checker->options;
	const enum mode asked = options->has_mode ? options->mode : eval->policy->mode;

	if (asked != MODE_AUTO || !install_form_of(command).subcommand)
		return false;
	for (size_t i = 1; i < command->arguments.count; i++)
		if (text_equal(invocation_word(command, i), "--offline"))
			return true;
	return false;
}

bool install_fetches_packages(struct evaluation *eval, const struct invocation *command)
{
	return evaluation_reason_bits(eval, command) && !install_is_offline(eval, command) &&
	       (install_form_of(command).subcommand || runs_fetched_package(eval, command));
}

static bool refuse(struct evaluation *eval, struct span span, const char *why)
{
	eval->install->reason =
		reason_new(eval, "not-plain-install", span, "not a plain install: %s", why);
	return false;
}

static bool words_are_plain(struct evaluation *eval, const struct invocation *command,
                            struct install_form form)
{
	const struct manager *manager = &form.manager;
	size_t names = 0;

	for (size_t i = form.first; i < command->arguments.count; i++) {
		const char *word = invocation_word(command, i);
		const struct span span = command->arguments.items[i].span;
		if (i == form.subcommand || words_contain(manager->flags, word))
			continue;
		if (words_contain(manager->valued_flags,
		                  arena_strndup(eval->arena, word, strcspn(word, "=")))) {
			word = strchr(word, '=') ? strchr(word, '=') + 1
			                         : invocation_word(command, ++i);
			if (!install_package_is_plain(word, manager->ecosystem))
				return refuse(eval, span, "this option's value isn't a plain word");
		} else if (*word == '-') {
			return refuse(eval, span,
			              arena_printf(eval->arena, "the option %.*s",
			                           (int)strcspn(word, "="), word));
		} else if (i < form.subcommand ||
		           !install_package_is_plain(word, manager->ecosystem) ||
		           text_equal(word, "false")) {
			return refuse(eval, span,
			              "this is not the name of a package in the registry");
		} else {
			names++;
		}
	}
	return names || !manager->needs_names || refuse(eval, command->span, "it names no package");
}

/* Whether the word is a path such as .venv/bin/pip, into a virtual environment of the project. */
static bool is_in_environment(struct evaluation *eval, const struct invocation *command,
                              size_t index)
{
	struct arena *arena = eval->arena;
	const char *word = invocation_word(command, index);

	if (!command->cwd || !strchr(word, '/'))
		return false;
	const char *folder = path_parent(arena, path_clean(arena, command->cwd, word));
	return text_equal(path_last_name(folder), "bin") &&
	       path_is_within(roots_resolve(arena, folder), eval->checker->roots.workspace) &&
	       layer_file_exists(path_join(arena, path_parent(arena, folder), "pyvenv.cfg"));
}

/* It is the environment's own code, as that environment's pip is. */
static bool activates_environment(struct evaluation *eval, const struct invocation *command)
{
	return command &&
	       (invocation_is_named(command, "source") || invocation_is_named(command, ".")) &&
	       command->arguments.count == 2 &&
	       text_ends_with(invocation_word(command, 1), "/activate") &&
	       is_in_environment(eval, command, 1);
}

/* A virtual environment lies in the workspace, and its pip is the one that is meant. */
static bool is_the_real_program(struct evaluation *eval, const struct invocation *command,
                                const struct manager *manager)
{
	return !command->foreign ||
	       (manager->ecosystem == ECOSYSTEM_PYTHON &&
	        (is_in_environment(eval, command, 0) ||
	         (getenv("VIRTUAL_ENV") && !strchr(invocation_word(command, 0), '/'))));
}

/* Puts the flag after the subcommand, in the text itself. */
static bool add_flag(struct evaluation *eval, const struct invocation *command,
                     struct install_form form)
{
	/* yarn alone has no subcommand, and python's flag is its own, not pip's. */
	const bool after_name =
		form.subcommand == command->arguments.count || form.manager.flag_follows_name;
	const size_t at = after_name ? 0 : form.subcommand;
	const char *text = eval->request->command, *word = invocation_word(command, at);
	const struct span span = command->arguments.items[at].span;

	for (size_t i = 1; i < command->arguments.count; i++)
		if (text_equal(invocation_word(command, i), form.manager.added_flag))
			return true;
	if (span.end > eval->request->length || span.end - span.start != strlen(word) ||
	    memcmp(text + span.start, word, strlen(word)) != 0)
		return refuse(eval, span, "scripts can't be turned off for it as it is written");
	VECTOR_PUSH(eval->arena, eval->install->insertions,
	            (struct insertion){span.end, form.manager.added_flag});
	if (*form.manager.unset)
		eval->install->unset = form.manager.unset;
	return true;
}

static int by_place(const void *left, const void *right)
{
	const struct insertion *first = left, *second = right;

	return (first->at > second->at) - (first->at < second->at);
}

static const char *with_insertions(struct evaluation *eval)
{
	const struct install *install = eval->install;
	const char *text = eval->request->command;
	struct buffer out = {.arena = eval->arena};
	const struct insertion *last = NULL;

	qsort(install->insertions.items, install->insertions.count, sizeof *last, by_place);
	if (install->unset)
		buffer_printf(&out, "unset %s; ", install->unset);
	VECTOR_EACH(each, install->insertions) {
		const uint32_t done = last ? last->at : 0;
		/* One word may be met on several paths through the line. */
		if (last && each->at == done && each->flag == last->flag)
			continue;
		buffer_printf(&out, "%.*s %s", (int)(each->at - done), text + done, each->flag);
		last = each;
	}
	buffer_add_text(&out, text + (last ? last->at : 0));
	return buffer_text(&out);
}

static bool command_is_plain(struct evaluation *eval, const struct invocation *command)
{
	const struct install_form form = install_form_of(command);
	char folder[PATH_MAX];

	if (!form.subcommand)
		return refuse(eval, command->span, "it fetches a package in order to run it");
	if (eval->checker->roots.no_disk)
		return refuse(eval, command->span,
		              "without the disk, the project's package settings can't be checked");
	if (!is_the_real_program(eval, command, &form.manager))
		return refuse(eval, command->span, "this may not be the installed package manager");
	/* A wrapper could clear the variables that keep scripts off. */
	for (const struct invocation *wrapper = command->wrapper; wrapper;
	     wrapper = wrapper->wrapper)
		if (!traits_has(eval->request->catalogue, wrapper->name, PROGRAM_KEEPS_ENVIRONMENT))
			return refuse(eval, wrapper->span, "another program starts it");
	VECTOR_EACH(variable, command->assigned)
		if (!text_starts_with(*variable, "CI=") &&
		    !text_starts_with(*variable, "NODE_ENV="))
			return refuse(eval, command->span,
			              arena_printf(eval->arena, "it sets the variable %.*s",
			                           (int)strcspn(*variable, "="), *variable));
	if (!words_are_plain(eval, command, form))
		return false;
	if (!command->cwd || !realpath(command->cwd, folder) ||
	    !path_is_within(folder, eval->checker->roots.workspace))
		return refuse(eval, command->span, "it may not run inside the workspace");
	const char *problem = install_surroundings_problem(eval, &form.manager,
	                                                   arena_strdup(eval->arena, folder));
	if (problem)
		return refuse(eval, command->span, problem);
	return !*form.manager.added_flag || add_flag(eval, command, form);
}

static bool is_install(const struct invocation *command)
{
	return command && install_form_of(command).subcommand;
}

/* Nothing beside the install may be unproven, or change the files or variables that it obeys. */
static bool stands_alone(struct evaluation *eval)
{
	if (!rules_commands_are_known(eval))
		return refuse(eval, evaluation_whole_span(eval),
		              "not all that runs beside it is known");
	bool only_python = true;
	VECTOR_EACH(each, eval->proof->invocations)
		only_python &= !install_form_of(*each).subcommand ||
		               install_form_of(*each).manager.ecosystem == ECOSYSTEM_PYTHON;
	VECTOR_EACH(reason, eval->proof->reasons)
		if (!is_install(reason->by) &&
		    !(only_python && activates_environment(eval, reason->by)))
			return refuse(eval, reason->span, "something unproven stands beside it");
	VECTOR_EACH(effect, eval->proof->effects) {
		const bool new_and_idle =
			effect->kind == EFFECT_CREATE && effect->path &&
			!install_file_is_known(path_last_name(effect->path)) &&
			(!effect->by || traits_has(eval->request->catalogue, effect->by->name,
		                                   PROGRAM_SAFE_BESIDE_INSTALL));
		if (effect_changes(effect) && !new_and_idle && !is_install(effect->by))
			return refuse(eval, effect->span, "the line also changes files");
	}
	VECTOR_EACH(each, eval->proof->invocations)
		if (traits_has(eval->request->catalogue, (*each)->name, PROGRAM_SETS_VARIABLES))
			return refuse(eval, (*each)->span, "the line also changes variables");
	return true;
}

const struct install *install_of(struct evaluation *eval)
{
	bool used[ECOSYSTEM_RUST + 1] = {false}, plain = true;

	if (eval->install)
		return eval->install;
	struct install *install = eval->install = ARENA_NEW(eval->arena, struct install);
	VECTOR_EACH(each, eval->proof->invocations) {
		if (!plain || !install_fetches_packages(eval, *each))
			continue;
		install->attempted = true;
		plain = command_is_plain(eval, *each);
		if (plain)
			used[install_form_of(*each).manager.ecosystem] = true;
	}
	install->plain = install->attempted && plain && stands_alone(eval);
	if (install->insertions.count)
		install->command = with_insertions(eval);
	for (enum ecosystem each = ECOSYSTEM_NODE; each <= ECOSYSTEM_RUST; each++)
		for (const char *const *variable = install_environment(each);
		     used[each] && *variable; variable++)
			VECTOR_PUSH(eval->arena, install->environment, *variable);
	return install;
}
