/* The tokens in .npmrc, which npm, pnpm, Yarn and Bun all read. */
#include "analyzer/decision/login/parts.h"

#include "analyzer/catalogue/tables.h"

/* Whether the settings choose this registry, given as "//host/". */
static bool is_chosen(struct login_search *search, const string_list *lines, const char *registry)
{
	static const char *const variables[] = {"npm_config_registry", "NPM_CONFIG_REGISTRY"};
	const char *host = arena_strndup(search->arena, registry, 2 + strcspn(registry + 2, "/"));

	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *value = login_variable(search->eval, variables[i]);
		if (value && strstr(value, host))
			return true;
	}
	VECTOR_EACH(line, *lines)
		if (!strchr("/#;", **line) && strstr(*line, "registry") && strstr(*line, host))
			return true;
	return false;
}

void login_for_npm(struct login_search *search)
{
	struct arena *arena = search->arena;
	struct evaluation *eval = search->eval;
	struct login_use *use = search->use;
	const char *workspace = eval->checker->roots.workspace;
	const char *moved = login_path(eval, "$NPM_CONFIG_USERCONFIG");
	const char *own = moved ? moved : login_path(eval, "~/.npmrc");
	const char *project = workspace ? path_join(arena, workspace, ".npmrc") : NULL;
	const string_list lines =
		words_split(arena,
	                    arena_printf(arena, "%s\n%s", login_file_text(arena, own),
	                                 login_file_text(arena, project)),
	                    "\r\n");
	const bool acts_as_user =
		traits_subcommand_has(eval->request->catalogue, use->by->name,
	                              invocation_word(use->by, 1), PROGRAM_NEEDS_LOGIN);

	use->reads_own = false;
	if (!acts_as_user && !install_fetches_packages(eval, use->by))
		return;
	VECTOR_EACH(line, lines) {
		if (!text_starts_with(*line, "//") || !strstr(*line, ":_"))
			continue;
		const bool needed = acts_as_user || is_chosen(search, &lines, *line);
		const char *variable = strstr(*line, "${");
		use->required |= needed;
		if (variable && needed)
			login_add_variable(search, arena_strndup(arena, variable + 2,
			                                         strcspn(variable + 2, "?}")));
		if (variable && !needed)
			continue;
		login_add_path(search, GRANT_READ, own);
		if (project && needed)
			login_add_path(search, GRANT_READ, project);
	}
}
