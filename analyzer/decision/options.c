/* A checker's options by name: the command line and the library take the same ones. */
#include "analyzer/decision/checker.h"

const char *const shell_names[] = {"bash", "sh", "zsh"};

int text_index_in(const char *text, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (text_equal(text, names[i]))
			return (int)i;
	return -1;
}

const char *checker_option_set(struct arena *arena, struct checker_options *options,
                               const char *name, const char *value)
{
	const struct {
		const char *name, **text;
		string_list *list;
	} plain[] = {
		{"workspace", &options->workspace, NULL},
		{"cwd", &options->cwd, NULL},
		{"chat", &options->chat, NULL},
		{"tools", &options->tools, NULL},
		{"managed", NULL, &options->managed_files},
		{"policy", NULL, &options->user_files},
		{"project", NULL, &options->project_files},
	};

	if (!*value)
		return arena_printf(arena, "%s is empty", name);
	if (text_equal(name, "mode")) {
		const int mode =
			text_index_in(value, policy_mode_names, COUNT_OF(policy_mode_names));
		if (mode < 0)
			return arena_printf(arena,
			                    "mode is plan, manual, smart, auto or full, not '%s'",
			                    value);
		options->has_mode = true;
		options->mode = (enum mode)mode;
		return NULL;
	}
	if (text_equal(name, "shell")) {
		const int shell = text_index_in(value, shell_names, COUNT_OF(shell_names));
		if (shell < 0)
			return arena_printf(arena, "shell is bash, sh or zsh, not '%s'", value);
		options->shell = (enum shell)shell;
		return NULL;
	}
	if (text_equal(name, "no-disk")) {
		options->no_disk = text_equal(value, "true");
		return options->no_disk || text_equal(value, "false")
		               ? NULL
		               : arena_printf(arena, "no-disk is true or false, not '%s'", value);
	}
	for (size_t i = 0; i < COUNT_OF(plain); i++) {
		if (!text_equal(name, plain[i].name))
			continue;
		if (plain[i].text)
			*plain[i].text = arena_strdup(arena, value);
		if (plain[i].list)
			VECTOR_PUSH(arena, *plain[i].list, arena_strdup(arena, value));
		return NULL;
	}
	return arena_printf(arena, "%s is not a setting", name);
}
