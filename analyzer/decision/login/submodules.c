/*
 * A fetch also enters the active submodules that the fetched commits list, at the paths that those
 * commits give. A command may have left a clone there, whose settings would then get the login. The
 * proof has judged the submodules in the index, and git enters those whether or not they are
 * active.
 */
#include "analyzer/decision/login/parts.h"

#include "analyzer/catalogue/tables.h"
#include "policy/rules/layer_files.h"

static git_settings submodule_settings(struct arena *arena,
                                       const struct login_repository *repository)
{
	const git_settings *const layers[] = {&repository->user.settings,
	                                      &repository->local.settings};
	git_settings found = {0};

	for (size_t i = 0; i < COUNT_OF(layers); i++)
		VECTOR_EACH(setting, *layers[i])
			if (text_equal(setting->section, "submodule"))
				VECTOR_PUSH(arena, found, *setting);
	return found;
}

/* Whether it may check submodules out, which it does only for the active ones. */
static bool may_update(const struct invocation *git, const git_settings *settings)
{
	bool updates = text_equal(git_subcommand(git), "submodule");

	VECTOR_EACH(setting, *settings)
		updates |= text_equal(setting->key, "recurse") &&
		           !(setting->value && text_equal(setting->value, "false"));
	for (size_t i = 1; i < git->arguments.count; i++)
		updates |= text_starts_with(invocation_word(git, i), "--recurse-s");
	return updates && !words_contain("fetch remote ls-remote", git_subcommand(git));
}

void login_pin_submodules(struct evaluation *eval, string_list *environment)
{
	struct arena *arena = eval->arena;
	const struct login_repository *repository =
		login_repository_at(eval, eval->checker->roots.workspace);
	const git_settings settings = submodule_settings(arena, repository);
	bool fetches = false, updates = false, has_any = false;

	VECTOR_EACH(each, eval->proof->invocations) {
		fetches |= words_contain("fetch pull remote", git_subcommand(*each));
		updates |= invocation_is_named(*each, "git") && may_update(*each, &settings);
	}
	if (!fetches || !repository->top)
		return;
	VECTOR_EACH(setting, settings)
		has_any |= words_contain("url active", setting->key);
	/* Whatever the index lists by the time git reads it is a clone that nobody has judged. */
	if (!has_any && !layer_file_exists(path_join(arena, repository->common, "modules")))
		login_add_git_setting(eval, environment, "fetch.recurseSubmodules", "false");
	if (updates)
		return;
	VECTOR_EACH(setting, settings)
		if (setting->subsection && text_equal(setting->key, "active"))
			login_add_git_setting(
				eval, environment,
				arena_printf(arena, "submodule.%s.active", setting->subsection),
				"false");
	if (has_any)
		login_add_git_setting(eval, environment, "submodule.active", ":(exclude)*");
}
