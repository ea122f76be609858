#include "cmdcheck/session/git/backstop.h"

#include "analyzer/catalogue/tables.h"
#include "analyzer/decision/git/protected.h"
#include "base/file.h"
#include "grammar/git_index.h"
#include "policy/rules/layer_files.h"
#include "policy/rules/secret_files.h"

#include <stdio.h>

enum { TODO_LIMIT = 16 << 20 };

struct backstop {
	struct arena *arena;
	const struct checker *checker;
	const struct answer *answer;
	struct git_layout layout;
	struct git_index *before; /* git replaces the file, so this mapping keeps the old one */
	const char *todo_path;
	string_list todo;
};

static struct git_index *open_index(const struct backstop *backstop)
{
	return git_index_open(backstop->arena,
	                      path_join(backstop->arena, backstop->layout.folder, "index"));
}

static string_list read_todo(const struct backstop *backstop)
{
	struct buffer text = {.arena = backstop->arena};

	file_read(backstop->todo_path, TODO_LIMIT, &text);
	return words_split(backstop->arena, buffer_text(&text), "\n");
}

struct backstop *backstop_begin(struct arena *arena, const struct checker *checker,
                                const struct answer *answer, struct git_layout layout)
{
	struct backstop *backstop = ARENA_NEW(arena, struct backstop);

	*backstop = (struct backstop){
		arena, checker, answer, layout,
		.todo_path = path_join(arena, layout.folder, "rebase-merge/git-rebase-todo")};
	backstop->before = open_index(backstop);
	backstop->todo = read_todo(backstop);
	return backstop;
}

/* `git reset` and `git rm --cached` are meant to leave the index different from the files. */
static bool may_change_index_alone(const struct backstop *backstop)
{
	const struct proof *proof = backstop->answer->proof;

	VECTOR_EACH(each, proof->invocations)
		if (words_contain("add stage commit reset rm restore apply read-tree update-index",
		                  git_subcommand(*each)) &&
		    !git_edits_files(proof, *each))
			return true;
	return false;
}

static const struct git_index_entry *next_entry(struct git_index *index)
{
	return index ? git_index_next(index) : NULL;
}

/* The files whose entries were added or changed, and those whose entries were removed. */
static void compare_indexes(const struct backstop *backstop, string_list *changed,
                            string_list *removed)
{
	struct arena *arena = backstop->arena;
	struct git_index *after = open_index(backstop);
	struct buffer kept = {.arena = arena};
	const struct git_index_entry *old = next_entry(backstop->before), *new = next_entry(after);

	while (after && (old || new)) {
		const int order = !old ? 1 : !new ? -1 : strcmp(old->name, new->name);
		/* A file in conflict has several entries. */
		if (order < 0 && old->kind != GIT_ENTRY_SUBMODULE &&
		    !text_equal(old->name, buffer_text(&kept)))
			VECTOR_PUSH(arena, *removed,
			            path_clean(arena, backstop->layout.top, old->name));
		else if (order >= 0 && new->kind == GIT_ENTRY_FILE &&
		         (order > 0 || old->hash_kind != new->hash_kind ||
		          memcmp(old->hash, new->hash, new->hash_kind) != 0))
			VECTOR_PUSH(arena, *changed,
			            path_clean(arena, backstop->layout.top, new->name));
		if (order == 0) {
			kept.length = 0;
			buffer_add_text(&kept, old->name);
		}
		old = order <= 0 ? next_entry(backstop->before) : old;
		new = order >= 0 ? next_entry(after) : new;
	}
}

/* Adds the paths as shell words. */
static void add_out_of_step(const struct backstop *backstop, const string_list *paths, bool tracked,
                            struct buffer *words)
{
	struct arena *arena = backstop->arena;
	struct secret_files files = {.arena = arena, .roots = &backstop->checker->roots};
	const string_list closed = git_protected_among(arena, backstop->checker, paths);
	const char *cwd = backstop->answer->cwd;

	VECTOR_EACH(path, closed) {
		if (grant_is_covered(&backstop->answer->profile.grants,
		                     (struct grant){GRANT_WRITE, *path}) ||
		    (tracked ? secret_file_is_committed(&files, *path) : !layer_file_exists(*path)))
			continue;
		const char *shown = path_is_within(*path, cwd) ? *path + strlen(cwd) + 1 : *path;
		buffer_printf(words, " %s", text_visible(arena, text_shell_quoted(arena, shown)));
	}
}

static bool files_are_in_step(const struct backstop *backstop)
{
	struct buffer stale = {.arena = backstop->arena}, left = {.arena = backstop->arena};
	string_list changed = {0}, removed = {0};

	compare_indexes(backstop, &changed, &removed);
	add_out_of_step(backstop, &changed, true, &stale);
	add_out_of_step(backstop, &removed, false, &left);
	if (!stale.length && !left.length)
		return true;
	fprintf(stderr,
	        "cmdcheck: git couldn't change protected files, and they are now out of step with the index. Don't commit yet. To finish, send this, and the user will be asked: %s%s%s%s%s\n",
	        stale.length ? "git restore --" : "", buffer_text(&stale),
	        stale.length && left.length ? " && " : "", left.length ? "git clean -fx --" : "",
	        buffer_text(&left));
	return false;
}

static bool asks_for_exec_lines(const struct answer *answer)
{
	VECTOR_EACH(each, answer->proof->invocations)
		for (size_t i = 0; i < (*each)->arguments.count; i++)
			if (text_equal(git_subcommand(*each), "rebase") &&
			    (text_starts_with(invocation_word(*each, i), "-x") ||
			     text_starts_with(invocation_word(*each, i), "--exec")))
				return true;
	return false;
}

/* Whoever continues a stopped rebase runs its `exec` lines, perhaps outside the sandbox. */
static bool todo_gained_no_command(const struct backstop *backstop)
{
	const string_list lines = read_todo(backstop);
	struct buffer kept = {.arena = backstop->arena};
	bool gained = false;

	VECTOR_EACH(line, lines) {
		const string_list words = words_split(backstop->arena, *line, " \t\r");
		const bool is_new =
			words.count && words_contain("exec x", words.items[0]) &&
			!text_is_one_of(*line, backstop->todo.items, backstop->todo.count);
		buffer_printf(&kept, "%s%s\n", is_new ? "# " : "", *line);
		gained |= is_new;
	}
	if (!gained || asks_for_exec_lines(backstop->answer))
		return true;
	const char *folder = path_parent(backstop->arena, backstop->todo_path);
	const bool mended = text_equal(roots_resolve(backstop->arena, folder), folder) &&
	                    file_replace(backstop->todo_path, kept.bytes, kept.length, 0644) == 0;
	fprintf(stderr, "cmdcheck: the command left `exec` lines in the rebase's todo list. %s\n",
	        mended ? "They are now comments" : "Don't continue the rebase: abort it");
	return false;
}

bool backstop_end(struct backstop *backstop, bool complained)
{
	const bool todo_is_safe = todo_gained_no_command(backstop);

	return ((may_change_index_alone(backstop) && !complained) || files_are_in_step(backstop)) &&
	       todo_is_safe;
}
