/* Makes the view of HOME: opens toolchains and caches, then closes what closed names lead to. */
#include "policy/rules/home_survey.h"

#include "policy/rules/caches.h"
#include "policy/rules/places.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINK_SEARCH_DEPTH = 3, MOST_SEARCHED_FOLDERS = 300 };

/* Beside places_toolchain and the caches. Settings with a credential are in home_settings.c. */
/* clang-format off */
static const char *const open_names[] = {
	/* toolchains */
	".cargo/env", ".fnm", ".nodenv", ".n", ".npm-global", ".npm-packages", ".config/nvm",
	".config/yarn/global", ".yarn/bin", ".yarn/releases", ".local/share/virtualenvs",
	".local/share/pypoetry", ".local/share/pdm", ".local/share/hatch", ".local/share/mamba",
	".local/share/gem", ".local/share/rtx", ".local/share/aquaproj-aqua",
	".local/share/jupyter/kernels", ".local/share/coursier", ".local/share/fonts", ".local/pipx",
	".local/include", ".local/libexec", ".local/lib64", ".local/share/pkgconfig",
	".local/state/mise", ".local/state/fnm_multishells", ".local/state/nix/profiles",
	".nix-profile", ".virtualenvs", ".venv", ".venvs", ".rye", ".pixi/bin", ".pixi/envs",
	".conda/envs", ".conda/pkgs", ".conda/environments.txt", ".miniconda", ".miniconda3",
	".miniforge3", ".anaconda3", ".mamba", ".micromamba", ".rvm", ".rubies", ".gem/ruby",
	".goenv", ".gvm", ".jenv", ".jdks", ".jabba", ".konan", ".dotnet/sdk", ".dotnet/tools",
	".cabal/bin", ".cabal/store", ".stack/programs", ".stack/snapshots", ".elan", ".juliaup",
	".julia/packages", ".julia/artifacts", ".julia/compiled", ".julia/environments",
	".julia/juliaup", ".mix/archives", ".luarocks", ".linuxbrew", ".swiftly", ".fonts",
	".terminfo", "Library/Python", "Library/pnpm", "Library/Java", "Library/Fonts",
	"Library/Android/sdk", "Library/Developer/Toolchains", "Library/Application Support/fnm",
	"Library/Application Support/pipx", "Library/Application Support/pypoetry",
	"Library/Caches",
	/* settings that have no place for a credential */
	".config/git/ignore", ".config/git/attributes", ".gitignore", ".gitignore_global", ".ignore",
	".rgignore", ".fdignore", ".config/fd", ".ripgreprc", ".editorconfig", ".tool-versions",
	".nvmrc", ".node-version", ".python-version", ".ruby-version", ".asdfrc", ".jq",
	".m2/toolchains.xml", ".config/ruff", ".config/black", ".config/flake8", ".pylintrc",
	".config/pycodestyle", ".config/mypy", ".mypy.ini", ".config/rustfmt", ".rustfmt.toml",
	".clang-format", ".clang-tidy", ".prettierrc", ".shellcheckrc", ".rubocop.yml", ".rspec",
	".config/fontconfig", ".config/go/telemetry/mode",
};

/* Each names a toolchain, a cache, or a file that tools need. */
static const char *const open_variables[] = {
	"NVM_DIR", "FNM_DIR", "VOLTA_HOME", "PNPM_HOME", "BUN_INSTALL", "COREPACK_HOME", "PYENV_ROOT",
	"VIRTUAL_ENV", "WORKON_HOME", "PIPX_HOME", "UV_TOOL_DIR", "UV_PYTHON_INSTALL_DIR",
	"CONDA_PREFIX", "MAMBA_ROOT_PREFIX", "MISE_DATA_DIR", "ASDF_DIR", "ASDF_DATA_DIR",
	"RBENV_ROOT", "RUSTUP_HOME", "GOROOT", "GOPATH", "GOMODCACHE", "JAVA_HOME", "SDKMAN_DIR",
	"ANDROID_HOME", "DOTNET_ROOT", "PLAYWRIGHT_BROWSERS_PATH", "RIPGREP_CONFIG_PATH",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE",
	"CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
};

static const char *const shared_names[] = {
	".config", ".local/share", ".local/state", ".local/opt", "Library/Application Support",
};
/* clang-format on */

static void open_path(struct survey *survey, const char *path)
{
	const struct survey_end end = survey_follow(survey, path);

	survey_open(survey, &end);
}

static void open_name(struct survey *survey, const char *name)
{
	const string_list spellings = survey_spellings(survey, name);

	VECTOR_EACH(spelling, spellings)
		open_path(survey, *spelling);
}

static void open_cache(struct survey *survey, const struct cache *cache)
{
	if (cache->traits & (CACHE_MIXED | CACHE_SCRATCH))
		return;
	const char *path = cache_path(survey->arena, survey->roots, cache);
	const struct survey_end end = survey_follow(survey, path);
	/* One that the user lacks may be in the sandbox all the same. */
	if (!end.path && cache->traits & CACHE_PROVIDED && !survey_is_shared(survey, path) &&
	    survey_type(survey, path) == DT_UNKNOWN)
		VECTOR_PUSH(survey->arena, survey->view->opened, path);
	else
		survey_open(survey, &end);
}

static void open_tables(struct survey *survey)
{
	for (size_t i = 0; i < places_toolchain.count; i++) {
		const struct path_pattern place = places_toolchain.items[i];
		open_name(survey, place.anchor == ANCHOR_CONFIG
		                          ? path_join(survey->arena, ".config", place.text)
		                          : place.text);
	}
	for (size_t i = 0; i < COUNT_OF(open_names); i++)
		open_name(survey, open_names[i]);
	for (size_t i = 0; i < cache_count; i++)
		open_cache(survey, &caches[i]);
	for (size_t i = 0; i < COUNT_OF(open_variables); i++) {
		const char *value = survey_variable(open_variables[i]);
		if (value)
			open_path(survey, arena_strndup(survey->arena, value, strcspn(value, ":")));
	}
}

/* Places that commands need whole, and that most checks never leave. */
static bool is_always_open(const struct path_roots *roots, const char *path)
{
	if (path_is_within(path, roots->workspace) || path_is_within(roots->home, path))
		return true;
	if (roots->home[1] && path_is_within(path, roots->home))
		return false;
	for (size_t i = 0; i < places_software.count; i++)
		if (path_pattern_depth(places_software.items[i], roots, path, CASE_EXACT) >= 0)
			return true;
	return path_is_within(path, "/dev") || path_is_within(roots->temp, path) ||
	       (path_is_within(path, roots->temp) && !path_is_within(roots->home, roots->temp));
}

static bool can_close(const struct survey *survey, const char *path)
{
	struct stat status;

	return !is_always_open(survey->roots, path) &&
	       !home_closes(survey->view, survey->roots, path) && lstat(path, &status) == 0 &&
	       status.st_uid == geteuid() &&
	       (S_ISREG(status.st_mode) || (S_ISDIR(status.st_mode) && path_depth(path) > 1));
}

/* An XDG folder is closed wherever it lies. */
static void find_shared_folders(struct survey *survey)
{
	VECTOR_PUSH(survey->arena, survey->view->shared, survey->roots->home);
	const struct survey_end local = survey_follow(survey, ".local");
	if (local.path)
		VECTOR_PUSH(survey->arena, survey->view->shared, local.path);
	for (size_t i = 0; i < COUNT_OF(shared_names); i++) {
		const string_list spellings = survey_spellings(survey, shared_names[i]);
		VECTOR_EACH(spelling, spellings) {
			const struct survey_end end = survey_follow(survey, *spelling);
			if (end.type != DT_DIR)
				continue;
			VECTOR_PUSH(survey->arena, survey->view->shared, end.path);
			if (survey->rules.home == HOME_GUARDED && can_close(survey, end.path))
				VECTOR_PUSH(survey->arena, survey->view->closed, end.path);
		}
	}
}

static bool is_opened(const struct survey *survey, const char *path)
{
	VECTOR_EACH(opened, survey->view->opened)
		if (path_is_within(path, *opened))
			return true;
	return false;
}

/* A dotfiles repository's history holds the closed file as well. */
static void close_history(struct survey *survey, const char *path)
{
	for (const char *top = path_parent(survey->arena, path);
	     !path_is_within(survey->roots->home, top); top = path_parent(survey->arena, top)) {
		const char *git = path_join(survey->arena, top, ".git");
		if (survey_type(survey, git) != DT_DIR)
			continue;
		/* A workspace inside the repository needs it. */
		const char *workspace = survey->roots->workspace;
		if (!(workspace && path_is_within(workspace, top)) && can_close(survey, git))
			VECTOR_PUSH(survey->arena, survey->view->closed, git);
		return;
	}
}

static void close_target(struct survey *survey, const char *link)
{
	struct arena *arena = survey->arena;
	const struct survey_end end = survey_follow(survey, link);

	if (!end.path || text_is_one_of(link, survey->view->links.items, survey->view->links.count))
		return;
	VECTOR_EACH(name, end.links)
		VECTOR_PUSH(arena, survey->view->closed_links, (struct home_link){*name, end.path});
	/* Deeper down, a link to a folder is a bookmark, as to ~/Downloads, and no dotfile. */
	if ((end.type == DT_DIR && !survey_is_shared(survey, path_parent(arena, link))) ||
	    is_opened(survey, end.path) || !can_close(survey, end.path))
		return;
	VECTOR_PUSH(arena, survey->view->closed, end.path);
	close_history(survey, end.path);
}

static void close_targets_in(struct survey *survey, const char *folder, int depth)
{
	VECTOR_EACH(path, *survey_list(survey, folder)) {
		const unsigned char type = survey_type(survey, *path);
		const bool descends = type == DT_DIR && depth > 1 &&
		                      survey->listings.count < MOST_SEARCHED_FOLDERS;
		if ((type != DT_LNK && !descends) ||
		    path_is_within(*path, survey->roots->workspace) ||
		    !home_closes(survey->view, survey->roots, *path))
			continue;
		if (descends)
			close_targets_in(survey, *path, depth - 1);
		else
			close_target(survey, *path);
	}
}

/* Links are sought deeper only where the first ones show that a dotfile manager is at work. */
static void close_link_targets(struct survey *survey)
{
	const struct path_roots *roots = survey->roots;
	const size_t closed = survey->view->closed.count;

	close_targets_in(survey, roots->home, 1);
	close_targets_in(survey, roots->config, 2);
	if (survey->view->closed.count == closed)
		return;
	close_targets_in(survey, roots->config, LINK_SEARCH_DEPTH);
	for (int depth = 2; depth <= LINK_SEARCH_DEPTH; depth++)
		close_targets_in(survey, roots->home, depth);
}

const struct home_view *home_survey(struct arena *arena, const struct filesystem_rules *rules,
                                    const struct path_roots *roots)
{
	struct survey survey = {arena, roots, *rules, .view = ARENA_NEW(arena, struct home_view)};

	survey.rules.home_guard = NULL;
	survey.rules.workspace_read_only = false;
	survey.rules.shared_temp = true;
	/* The root can't be covered, so a HOME of / has its dot-names closed one by one. */
	VECTOR_EACH(path, *survey_list(&survey, roots->home))
		if (home_closes_by_name(roots, *path))
			VECTOR_PUSH(arena, survey.view->entries, *path);
		else if (!roots->home[1] && (*path)[1] == '.' && rules->home == HOME_GUARDED)
			VECTOR_PUSH(arena, survey.view->closed, *path);
	survey_list(&survey, roots->config);
	find_shared_folders(&survey);
	survey_settings(&survey);
	if (rules->home == HOME_GUARDED) {
		open_tables(&survey);
		survey_open_programs(&survey);
		close_link_targets(&survey);
		VECTOR_EACH(copy, survey.view->copies)
			if (!text_equal(copy->name, copy->path))
				close_history(&survey, copy->path);
	}
	return survey.view;
}

const struct home_view *home_view_for(const struct filesystem_rules *rules,
                                      const struct path_roots *roots, const char *path)
{
	struct home_guard *guard = rules->home_guard;

	if (!guard || is_always_open(roots, path))
		return NULL;
	if (!guard->view)
		guard->view = home_survey(guard->arena, rules, roots);
	return guard->view;
}
