/* The questions that a forecast puts to git. */
#include "analyzer/decision/git/forecast_parts.h"
#include "base/file.h"

enum { STATE_LIMIT = 1 << 20 };

const char *forecast_value_of(const struct forecast *forecast, const char *names)
{
	for (size_t i = forecast->options.count; i > 0; i -= 2)
		if (words_contain(names, forecast->options.items[i - 2]))
			return forecast->options.items[i - 1];
	return NULL;
}

bool forecast_has(const struct forecast *forecast, const char *names)
{
	return forecast_value_of(forecast, names) != NULL;
}

const char *forecast_operand(const struct forecast *forecast, size_t index, const char *otherwise)
{
	return index < forecast->operands.count ? forecast->operands.items[index] : otherwise;
}

string_list forecast_operands_from(const struct forecast *forecast, size_t first)
{
	string_list words = {0};

	for (size_t i = first; i < forecast->operands.count; i++)
		VECTOR_PUSH(forecast->arena, words, forecast->operands.items[i]);
	return words;
}

const char *forecast_first_line(struct forecast *forecast, const char *words, const char *last)
{
	struct buffer output;
	const int status =
		git_query_run(&forecast->query, words, &(string_list){&last, 1, 1}, &output);
	const char *text = buffer_text(&output);

	forecast->unknown |= status < 0;
	return status == 0 && *text ? arena_strndup(forecast->arena, text, strcspn(text, "\n"))
	                            : NULL;
}

const char *forecast_resolve(struct forecast *forecast, const char *revision)
{
	const char *name = revision && text_equal(revision, "-") ? "@{-1}" : revision;

	return name && *name != '-' ? forecast_first_line(forecast, "rev-parse -q --verify", name)
	                            : NULL;
}

string_list forecast_list(struct forecast *forecast, const char *words, const string_list *more)
{
	struct buffer output;
	string_list paths = {0};
	const int status = git_query_run(&forecast->query, words, more, &output);
	const char *text = buffer_text(&output);

	forecast->unknown |= status < 0;
	for (size_t at = 0; status == 0 && at < output.length; at += strlen(text + at) + 1)
		if (text[at])
			VECTOR_PUSH(forecast->arena, paths,
			            path_clean(forecast->arena, forecast->layout.top, text + at));
	return paths;
}

void forecast_add(struct forecast *forecast, const char *words, const string_list *more)
{
	const string_list paths = forecast_list(forecast, words, more);

	VECTOR_EACH(path, paths)
		VECTOR_PUSH(forecast->arena, *forecast->paths, *path);
}

const char *forecast_diff_words(struct forecast *forecast, const char *revisions)
{
	return arena_printf(forecast->arena, "diff" NAMES " %s%s--", revisions,
	                    *revisions ? " " : "");
}

void forecast_add_tree(struct forecast *forecast, const char *hash)
{
	if (hash)
		forecast_add(forecast, "ls-tree -r -z --name-only --full-tree",
		             &(string_list){&hash, 1, 1});
}

/* git removes the old files before it finds that it can't fetch the new ones. */
static void note_missing_objects(struct forecast *forecast, const char *hash)
{
	struct arena *arena = forecast->arena;
	struct buffer config = {.arena = arena}, objects;

	file_read(path_join(arena, forecast->layout.common, "config"), STATE_LIMIT, &config);
	if (!hash || !*hash || *hash == '-' || !strstr(buffer_text(&config), "promisor") ||
	    !git_query_text(
		    &forecast->query,
		    arena_printf(
			    arena,
			    "rev-list --objects --quiet --missing=print %s^{tree} ^HEAD^{tree}",
			    hash),
		    NULL, &objects) ||
	    !strchr(buffer_text(&objects), '?'))
		return;
	const char *key = forecast_first_line(forecast, "config --name-only --get-regexp",
	                                      "^remote\\..*\\.promisor$");
	const char *address =
		key ? forecast_first_line(forecast, "config --get",
	                                  arena_printf(arena, "%.*surl",
	                                               (int)(strlen(key) - strlen("promisor")),
	                                               key))
		    : NULL;
	if (address && strchr(address, ':') && !text_starts_with(address, "file:")) {
		forecast->course->lazy_remote = address;
		forecast->course->lazy_command = forecast->command;
	}
}

void forecast_add_move(struct forecast *forecast, const char *hash)
{
	note_missing_objects(forecast, hash);
	if (hash && forecast_resolve(forecast, "HEAD"))
		forecast_add(forecast,
		             forecast_diff_words(forecast,
		                                 arena_printf(forecast->arena, "HEAD %s", hash)),
		             NULL);
	else
		forecast_add_tree(forecast, hash);
}

void forecast_add_overwrite(struct forecast *forecast, const char *hash, const string_list *paths)
{
	if (!paths)
		note_missing_objects(forecast, hash);
	if (hash)
		forecast_add(forecast, forecast_diff_words(forecast, hash), paths);
}

static void add_commits(struct forecast *forecast, const char *from, const char *to)
{
	if (from && to)
		forecast_add(forecast, arena_printf(forecast->arena, LOG " %s..%s --", from, to),
		             NULL);
}

const char *forecast_state(const struct forecast *forecast, const char *name)
{
	struct buffer text = {.arena = forecast->arena};

	file_read(path_join(forecast->arena, forecast->layout.folder, name), STATE_LIMIT, &text);
	return buffer_text(&text);
}

const char *forecast_resolve_state(struct forecast *forecast, const char *name)
{
	const char *text = forecast_state(forecast, name);

	return *text ? forecast_resolve(forecast,
	                                arena_strndup(forecast->arena, text, strcspn(text, "\n")))
	             : NULL;
}

bool forecast_is_set(struct forecast *forecast, const char *key)
{
	const char *value = forecast_first_line(forecast, "config --get", key);

	return value && !words_contain("false no off 0", value);
}

void forecast_add_autostash(struct forecast *forecast, const char *key)
{
	if (forecast_has(forecast, "--autostash") ||
	    (!forecast_has(forecast, "--no-autostash") && forecast_is_set(forecast, key)))
		forecast_add_overwrite(forecast, "HEAD", NULL);
}

const char *forecast_resolve_branch(struct forecast *forecast, const char *name)
{
	const char *dots = name ? strstr(name, "...") : NULL;

	if (dots) {
		const char *left = forecast_resolve(
			forecast,
			dots > name ? arena_strndup(forecast->arena, name, (size_t)(dots - name))
				    : "HEAD");
		const char *right = forecast_resolve(forecast, dots[3] ? dots + 3 : "HEAD");
		return left && right ? forecast_first_line(
					       forecast,
					       arena_printf(forecast->arena, "merge-base %s", left),
					       right)
		                     : NULL;
	}
	const char *hash = forecast_resolve(forecast, name);
	if (hash || !name || strpbrk(name, "*?["))
		return hash;
	return forecast_first_line(forecast, "for-each-ref --format=%(objectname)",
	                           arena_printf(forecast->arena, "refs/remotes/*/%s", name));
}

void forecast_add_merge(struct forecast *forecast, const char *hash)
{
	struct arena *arena = forecast->arena;
	struct table theirs = {0};

	if (!hash || forecast->course->moved ||
	    !forecast_first_line(forecast, "merge-base HEAD", hash)) {
		forecast_add_move(forecast, hash);
		return;
	}
	note_missing_objects(forecast, hash);
	const string_list changed = forecast_list(
		forecast, forecast_diff_words(forecast, arena_printf(arena, "HEAD...%s", hash)),
		NULL);
	const string_list different = forecast_list(
		forecast, forecast_diff_words(forecast, arena_printf(arena, "HEAD %s", hash)),
		NULL);
	VECTOR_EACH(path, changed)
		*table_slot(arena, &theirs, *path, strlen(*path)) = forecast;
	VECTOR_EACH(path, different)
		if (*table_slot(arena, &theirs, *path, strlen(*path)))
			VECTOR_PUSH(arena, *forecast->paths, *path);
}

const char *forecast_upstream(const struct forecast *forecast)
{
	const char *branch = forecast->course->branch;

	return arena_printf(forecast->arena, "%s@{upstream}",
	                    !branch                   ? ""
	                    : text_equal(branch, "-") ? "@{-1}"
	                                              : branch);
}

void forecast_add_undo(struct forecast *forecast)
{
	forecast_add_overwrite(forecast, "--cached", NULL);
}

void forecast_add_rebase(struct forecast *forecast, const char *base, const char *onto,
                         const char *tip)
{
	const char *fork =
		base && tip
			? forecast_first_line(forecast,
	                                      arena_printf(forecast->arena, "merge-base %s", base),
	                                      tip)
			: NULL;

	if (fork && onto && text_equal(fork, onto) &&
	    !forecast_has(forecast,
	                  "-i --interactive -f --force-rebase --no-ff --autosquash --signoff") &&
	    !forecast_first_line(forecast, "rev-list --merges -1",
	                         arena_printf(forecast->arena, "%s..%s", base, tip)))
		return;
	forecast_add_move(forecast, onto);
	add_commits(forecast, base, tip);
	forecast_add_autostash(forecast, "rebase.autoStash");
}

void forecast_add_todo(struct forecast *forecast, const char *file)
{
	const string_list lines =
		words_split(forecast->arena, forecast_state(forecast, file), "\n");
	string_list hashes = {0};

	VECTOR_EACH(line, lines) {
		const string_list words = words_split(forecast->arena, *line, " \t");
		for (size_t i = 1; **line != '#' && i < words.count && i < 3; i++)
			if (strlen(words.items[i]) >= 4 &&
			    !words.items[i][strspn(words.items[i], "0123456789abcdef")])
				VECTOR_PUSH(forecast->arena, hashes, words.items[i]);
	}
	if (hashes.count)
		forecast_add(forecast, LOG " --no-walk --ignore-missing", &hashes);
}

const char *forecast_fetched(struct forecast *forecast, const char *branch)
{
	const string_list lines =
		words_split(forecast->arena, forecast_state(forecast, "FETCH_HEAD"), "\n");
	const char *note = arena_printf(forecast->arena, "\t\tbranch '%s' of ", branch);

	VECTOR_EACH(line, lines)
		if (strstr(*line, note))
			return forecast_resolve(forecast, arena_strndup(forecast->arena, *line,
			                                                strcspn(*line, "\t")));
	return NULL;
}

const char *forecast_configured_branch(struct forecast *forecast)
{
	const char *branch = forecast->course->branch;

	if (!branch || text_equal(branch, "-"))
		branch = forecast_first_line(forecast, "rev-parse --abbrev-ref",
		                             branch ? "@{-1}" : "HEAD");
	return branch ? forecast_first_line(
				forecast, "config --get",
				arena_printf(forecast->arena, "branch.%s.merge", branch))
	              : NULL;
}

void forecast_add_listed(struct forecast *forecast, const char *kind, const string_list *paths)
{
	const char *everything = ":/";

	forecast_add(forecast, arena_printf(forecast->arena, "ls-files -z --full-name %s --", kind),
	             paths->count ? paths : &(string_list){&everything, 1, 1});
}

void forecast_add_untracked(struct forecast *forecast, bool ignored_too, const string_list *paths)
{
	forecast_add_listed(forecast, ignored_too ? "--others" : "--others --exclude-standard",
	                    paths);
}

void forecast_add_patched(struct forecast *forecast, const char *patch)
{
	static const char *const headers[] = {"--- ",         "+++ ",       "diff --git ",
	                                      "rename from ", "rename to ", "copy to "};
	struct arena *arena = forecast->arena;
	const string_list lines = words_split(arena, patch, "\r\n");
	const char *strip = forecast_value_of(forecast, "-p");

	VECTOR_EACH(line, lines)
		for (size_t i = 0; i < COUNT_OF(headers); i++) {
			if (!text_starts_with(*line, headers[i]))
				continue;
			const char *name = *line + strlen(headers[i]);
			if (i == 2 && strstr(name, " b/"))
				name = strstr(name, " b/") + 1;
			name += *name == '"';
			if (text_starts_with(name, "/dev/null"))
				continue;
			if (i <= 2 && !(strip && *strip == '0') && strchr(name, '/'))
				name = strchr(name, '/') + 1;
			VECTOR_PUSH(arena, *forecast->paths,
			            path_clean(arena, forecast->layout.top,
			                       arena_strndup(arena, name, strcspn(name, "\t\""))));
		}
}
