/* Whether a line is a plain package install: named packages from the registries, and nothing else.
 */
#include "analyzer/decision/managers.h"
#include "base/layers.h"

#include <limits.h>
#include <stdlib.h>

/* Programs that fetch a package in order to run it, unless the project has it already. */
static bool runs_fetched_package(struct trial *trial, const struct invocation *command)
{
	static const char *const managers[] = {"npm", "pnpm", "yarn", "bun"};
	static const char *const plain_options[] = {"--",           "-y",       "--yes",   "--no",
	                                            "--no-install", "-q",       "--quiet", "--bun",
	                                            "-v",           "--version"};
	const char *second = word_at(command, 1);
	size_t at = 1;

	if (is_named(command, "uvx") || is_named(command, "pnpx"))
		return true;
	if (command->name && TEXT_IN(command->name, managers)) {
		if (text_equal(second, "create") || text_equal(second, "dlx") ||
		    (text_equal(second, "init") && *word_at(command, 2) &&
		     *word_at(command, 2) != '-'))
			return true;
		if (!text_equal(second, "x") &&
		    !(text_equal(second, "exec") && is_named(command, "npm")))
			return false;
		at = 2;
	} else if (!is_named(command, "npx") && !is_named(command, "bunx")) {
		return false;
	}
	for (; *word_at(command, at) == '-'; at++)
		if (!TEXT_IN(word_at(command, at), plain_options))
			return true;
	if (at == command->arguments.count)
		return false;
	const char *local =
		arena_printf(trial->arena, "node_modules/.bin/%s", word_at(command, at));
	for (const char *folder = command->cwd;
	     folder && path_is_within(folder, trial->checker->roots.workspace);
	     folder = path_parent(trial->arena, folder))
		if (*word_at(command, at) &&
		    layer_file_exists(path_join(trial->arena, folder, local)))
			return false;
	return true;
}

bool fetches_packages(struct trial *trial, const struct invocation *command)
{
	return reasons_of(trial, command) &&
	       (install_form_of(command).manager || runs_fetched_package(trial, command));
}

static bool refuse(struct trial *trial, struct span span, const char *why)
{
	trial->install->ground =
		ground_new(trial, "not-plain-install", span, "not a plain install: %s", why);
	return false;
}

static bool words_are_plain(struct trial *trial, const struct invocation *command,
                            struct install_form form)
{
	const struct manager *manager = form.manager;
	const bool by_module = text_equal(manager->program, "python"),
		   by_pip = text_equal(manager->before, "pip ");
	size_t names = 0;

	for (size_t i = by_module ? 3 : by_pip ? 2 : 1; i < command->arguments.count; i++) {
		const char *word = word_at(command, i);
		const struct span span = command->arguments.items[i].span;
		if (i == form.subcommand || word_is_listed(word, strlen(word), manager->flags))
			continue;
		if (word_is_listed(word, strcspn(word, "="), manager->valued_flags)) {
			word = strchr(word, '=') ? strchr(word, '=') + 1 : word_at(command, ++i);
			if (!package_is_plain(word, manager->ecosystem))
				return refuse(trial, span,
				              "this option's value isn't a plain word");
		} else if (*word == '-') {
			return refuse(trial, span,
			              arena_printf(trial->arena, "the option %.*s",
			                           (int)strcspn(word, "="), word));
		} else if (i < form.subcommand || !package_is_plain(word, manager->ecosystem) ||
		           text_equal(word, "false")) {
			return refuse(trial, span,
			              "this is not the name of a package in the registry");
		} else {
			names++;
		}
	}
	return names || !manager->needs_names ||
	       refuse(trial, command->span, "it names no package");
}

/* An activated virtual environment lies in the workspace, and its pip is the one that is meant. */
static bool is_the_real_program(const struct invocation *command, const struct manager *manager)
{
	return !command->foreign || (manager->ecosystem == ECOSYSTEM_PYTHON &&
	                             getenv("VIRTUAL_ENV") && !strchr(word_at(command, 0), '/'));
}

/* Puts the flag after the subcommand, in the text itself. */
static bool add_flag(struct trial *trial, const struct invocation *command,
                     struct install_form form)
{
	/* yarn alone has no subcommand, and python's flag is its own, not pip's. */
	const bool after_name = form.subcommand == command->arguments.count ||
	                        text_equal(form.manager->program, "python");
	const size_t at = after_name ? 0 : form.subcommand;
	const char *text = trial->request->command, *word = word_at(command, at);
	const struct span span = command->arguments.items[at].span;

	for (size_t i = 1; i < command->arguments.count; i++)
		if (text_equal(word_at(command, i), form.manager->added_flag))
			return true;
	if (span.end > trial->request->length || span.end - span.start != strlen(word) ||
	    memcmp(text + span.start, word, strlen(word)) != 0)
		return refuse(trial, span, "scripts can't be turned off for it as it is written");
	VECTOR_PUSH(trial->arena, trial->install->insertions,
	            (struct insertion){span.end, form.manager->added_flag});
	trial->install->has_yarn |= is_named(command, "yarn");
	return true;
}

static int by_place(const void *left, const void *right)
{
	const struct insertion *first = left, *second = right;

	return (first->at > second->at) - (first->at < second->at);
}

static const char *with_insertions(struct trial *trial)
{
	const struct install *install = trial->install;
	const char *text = trial->request->command;
	struct buffer out = {.arena = trial->arena};
	const struct insertion *last = NULL;

	qsort(install->insertions.items, install->insertions.count, sizeof *last, by_place);
	/* Yarn 2 and later refuse to start with the variable that Yarn 1 obeys. */
	buffer_add_text(&out, install->has_yarn ? "unset YARN_IGNORE_SCRIPTS; " : "");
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

static bool command_is_plain(struct trial *trial, const struct invocation *command)
{
	const struct install_form form = install_form_of(command);
	char folder[PATH_MAX];

	if (!form.manager)
		return refuse(trial, command->span, "it fetches a package in order to run it");
	if (!is_the_real_program(command, form.manager))
		return refuse(trial, command->span,
		              "this may not be the installed package manager");
	/* A wrapper could clear the variables that keep scripts off. */
	for (const struct invocation *wrapper = command->wrapper; wrapper;
	     wrapper = wrapper->wrapper)
		if (!is_named(wrapper, "timeout") && !is_named(wrapper, "nice") &&
		    !is_named(wrapper, "time"))
			return refuse(trial, wrapper->span, "another program starts it");
	VECTOR_EACH(variable, command->assigned)
		if (!text_starts_with(*variable, "CI=") &&
		    !text_starts_with(*variable, "NODE_ENV="))
			return refuse(trial, command->span,
			              arena_printf(trial->arena, "it sets the variable %.*s",
			                           (int)strcspn(*variable, "="), *variable));
	if (!words_are_plain(trial, command, form))
		return false;
	if (!command->cwd || !realpath(command->cwd, folder) ||
	    !path_is_within(folder, trial->checker->roots.workspace))
		return refuse(trial, command->span, "it may not run inside the workspace");
	const char *problem = install_surroundings_problem(trial, form.manager,
	                                                   arena_strdup(trial->arena, folder));
	if (problem)
		return refuse(trial, command->span, problem);
	return !form.manager->added_flag || add_flag(trial, command, form);
}

static bool is_install(const struct invocation *command)
{
	return command && install_form_of(command).manager;
}

/* Nothing beside the install may be unproven, or change the files or variables that it obeys. */
static bool stands_alone(struct trial *trial)
{
	static const char *const setters[] = {"unset", "export",   "declare", "typeset",
	                                      "local", "readonly", "read"};

	if (!commands_are_known(trial))
		return refuse(trial, whole_span(trial), "not all that runs beside it is known");
	VECTOR_EACH(reason, trial->proof->reasons)
		if (!is_install(reason->by))
			return refuse(trial, reason->span, "something unproven stands beside it");
	VECTOR_EACH(effect, trial->proof->effects) {
		const bool new_and_idle = effect->kind == EFFECT_CREATE && effect->path &&
		                          !is_install_file(path_last_name(effect->path)) &&
		                          (!effect->by || is_named(effect->by, "mkdir") ||
		                           is_named(effect->by, "tee"));
		if (effect_changes(effect) && !new_and_idle && !is_install(effect->by))
			return refuse(trial, effect->span, "the line also changes files");
	}
	VECTOR_EACH(each, trial->proof->invocations)
		if (TEXT_IN((*each)->name, setters))
			return refuse(trial, (*each)->span, "the line also changes variables");
	return true;
}

const struct install *trial_install(struct trial *trial)
{
	bool used[ECOSYSTEM_PYTHON + 1] = {false}, plain = true;

	if (trial->install)
		return trial->install;
	struct install *install = trial->install = ARENA_NEW(trial->arena, struct install);
	VECTOR_EACH(each, trial->proof->invocations) {
		if (!plain || !fetches_packages(trial, *each))
			continue;
		install->attempted = true;
		plain = command_is_plain(trial, *each);
		if (plain)
			used[install_form_of(*each).manager->ecosystem] = true;
	}
	install->plain = install->attempted && plain && stands_alone(trial);
	if (install->insertions.count)
		install->command = with_insertions(trial);
	for (enum ecosystem each = ECOSYSTEM_NODE; each <= ECOSYSTEM_PYTHON; each++)
		for (const char *const *variable = install_environment(each);
		     used[each] && *variable; variable++)
			VECTOR_PUSH(trial->arena, install->environment, *variable);
	return install;
}
