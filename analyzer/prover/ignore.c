/* Reads the ignore files of ripgrep and fd: all their negations, and their plainest patterns. */
#include "analyzer/prover/ignore.h"

#include "analyzer/catalogue/tables.h"
#include "analyzer/prover/path_access.h"
#include "base/file.h"

#include <fnmatch.h>

/* ripgrep drops all of a file whose patterns are too large to compile. */
enum { MOST_TRUSTED_BYTES = 64 << 10 };

static const struct ignore_file {
	const char *name;
	bool hides; /* if not, only its negations are read */
	bool needs_git;
} ignore_files[] = {
	{".rgignore", true, false},         {".ignore", true, false},    {".gitignore", true, true},
	{".git/info/exclude", false, true}, {".fdignore", false, false},
};

struct ignore_rule {
	const char *pattern;
	bool anchored; /* it matches the path from the file's folder, not the last name */
	bool needs_git;
};

struct ignore_folder {
	const struct ignore_folder *parent;
	size_t length, revision;
	VECTOR(struct ignore_rule) rules;
	string_list negations;
	bool may_reveal_all;
	bool altered;       /* it or one above: chmod -R may have closed its files */
	bool in_repository; /* surely */
	bool may_be_top;    /* of a repository: a .gitignore further up doesn't count */
};

static bool is_printable_ascii(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

static char *without_ending(char *text, const char *bytes)
{
	for (size_t length = strlen(text); length && strchr(bytes, text[length - 1]);)
		text[--length] = '\0';
	return text;
}

/* Only the last component counts. A pattern with more than * in it is taken to match. */
static void add_negation(struct arena *arena, struct ignore_folder *folder, char *pattern)
{
	const char *slash = strrchr(without_ending(pattern, " \t\r\v\f/"), '/');

	folder->may_reveal_all |=
		!*pattern || !is_printable_ascii(pattern) || strpbrk(pattern, "{[\\?");
	VECTOR_PUSH(arena, folder->negations, slash ? slash + 1 : pattern);
}

static void add_rule(struct arena *arena, struct ignore_folder *folder, char *line, bool needs_git)
{
	struct ignore_rule rule = {.pattern = without_ending(line, " \r"), .needs_git = needs_git};

	if (!is_printable_ascii(line) || strpbrk(line, "[]\\?") || strstr(line, "//"))
		return;
	without_ending(line, "/");
	if (text_starts_with(line, "**/") && !strchr(line + 3, '/'))
		rule.pattern += 3;
	rule.anchored = strchr(rule.pattern, '/') != NULL;
	rule.pattern += *line == '/';
	if (*rule.pattern && !strstr(rule.pattern, "**"))
		VECTOR_PUSH(arena, folder->rules, rule);
}

static bool has_invalid_utf8(const char *line)
{
	uint32_t character;
	const char *end = line + strlen(line);

	for (size_t size; line < end; line += size)
		if (!(size = utf8_decode(line, (size_t)(end - line), &character)))
			return true;
	return false;
}

static void read_lines(struct arena *arena, struct ignore_folder *folder, const char *text,
                       const struct ignore_file *file, bool trusted)
{
	const size_t earlier = folder->rules.count;
	const string_list lines = words_split(arena, text, "\n");

	VECTOR_EACH(line, lines) {
		const char *unmarked = *line + strspn(*line, "\xef\xbb\xbf"); /* byte order mark */
		/* ripgrep stops at a line that isn't UTF-8, and its releases differ on braces. */
		trusted &= !has_invalid_utf8(*line) && (**line == '#' || !strpbrk(*line, "{}"));
		if (*unmarked == '!')
			add_negation(arena, folder, arena_strdup(arena, unmarked + 1));
		else if (**line != '#')
			add_rule(arena, folder, arena_strdup(arena, *line), file->needs_git);
	}
	if (!trusted)
		folder->rules.count = earlier;
}

static void read_file(struct prover *prover, struct ignore_folder *folder, const char *path,
                      const struct ignore_file *file)
{
	const struct resolution found = resolve_path(&prover->tree, path, file->name, true);

	folder->may_reveal_all |= found.problem != NULL;
	VECTOR_EACH(place, found.places) {
		struct buffer text = {.arena = prover->arena};
		if (place->entry.kinds == KIND_ABSENT)
			continue;
		if (place->entry.kinds != KIND_FILE || place->entry.altered ||
		    (place->entry.hard_linked && prover->tree.revision) ||
		    file_read(place->path, MAX_FILE, &text) ||
		    strlen(buffer_text(&text)) != text.length) {
			folder->may_reveal_all = true;
			continue;
		}
		prover->tree.work += COST_FOLDER + text.length * COST_MATCH;
		/* In the sandbox, a file that may not be read looks empty. */
		const bool trusted =
			file->hides && !folder->altered && !found.links.count &&
			text.length <= MOST_TRUSTED_BYTES &&
			path_access_of(prover, place->path, &place->entry, EFFECT_READ).outcome ==
				ACCESS_GRANTED;
		read_lines(prover->arena, folder, buffer_text(&text), file, trusted);
	}
}

static void read_folder(struct prover *prover, struct ignore_folder *folder, const char *path)
{
	struct tree *tree = &prover->tree;
	const unsigned git = tree_entry(tree, path_join(prover->arena, path, ".git")).kinds;

	/* The sandbox may hide a repository that lies around the workspace. */
	folder->in_repository |= (git == KIND_FOLDER || git == KIND_FILE) &&
	                         path_is_within(path, prover->request->roots->workspace);
	folder->may_be_top =
		git != KIND_ABSENT ||
		tree_entry(tree, path_join(prover->arena, path, ".jj")).kinds != KIND_ABSENT;
	for (size_t i = 0; i < COUNT_OF(ignore_files); i++)
		read_file(prover, folder, path, &ignore_files[i]);
}

static const struct ignore_folder *folder_above(struct prover *prover, const char *inner)
{
	const char *path = path_parent(prover->arena, inner);
	const size_t length = strlen(path);
	struct ignore_folder *folder = table_get(&prover->ignore_folders, path, length);

	if (folder && folder->revision == prover->tree.revision)
		return folder;
	const struct ignore_folder *parent = length > 1 ? folder_above(prover, path) : NULL;
	folder = ARENA_NEW(prover->arena, struct ignore_folder);
	*folder = (struct ignore_folder){.parent = parent,
	                                 .length = length > 1 ? length : 0,
	                                 .revision = prover->tree.revision,
	                                 .altered = (parent && parent->altered) ||
	                                            tree_entry(&prover->tree, path).altered,
	                                 .in_repository = parent && parent->in_repository};
	if (tree_may_hold_hidden(&prover->tree, path))
		read_folder(prover, folder, path);
	*table_slot(prover->arena, &prover->ignore_folders, path, length) = folder;
	return folder;
}

bool ignore_files_may_reveal(struct prover *prover, const char *path)
{
	const char *name = path_last_name(path);

	for (const struct ignore_folder *folder = folder_above(prover, path); folder;
	     folder = folder->parent) {
		if (folder->may_reveal_all)
			return true;
		prover->tree.work += folder->negations.count * COST_MATCH;
		/* Some releases drop a name's first dot when they match it against a file above. */
		VECTOR_EACH(pattern, folder->negations)
			if (fnmatch(*pattern, name, FNM_CASEFOLD) == 0 ||
			    (*name == '.' && fnmatch(*pattern, name + 1, FNM_CASEFOLD) == 0))
				return true;
	}
	return false;
}

static bool rule_matches(const struct ignore_rule *rule, const char *subject)
{
	return (*rule->pattern == '*' || *rule->pattern == *subject) &&
	       fnmatch(rule->pattern, subject, FNM_PATHNAME) == 0;
}

/*
 * ripgrep matches paths as it spells them. So it may miss a pattern with a slash if the start is
 * spelled oddly or lies below the file, and some releases miss a name that ends in a dot.
 */
bool ignore_files_surely_hide(struct prover *prover, const char *start, const struct visit *visit)
{
	const bool plain_start = !strstr(start, "/.") && !strstr(start, "//");
	const struct ignore_folder *folder = folder_above(prover, visit->path);
	bool obeys_git = folder->in_repository;

	if (!is_printable_ascii(visit->name) || text_ends_with(visit->name, "."))
		return false;
	for (unsigned height = 1; folder; folder = folder->parent, height++) {
		const bool in_walk = height <= visit->depth;
		if (!in_walk && *visit->name == '.')
			break;
		prover->tree.work += folder->rules.count * COST_MATCH;
		VECTOR_EACH(rule, folder->rules)
			if ((obeys_git || !rule->needs_git) &&
			    (!rule->anchored || (in_walk && plain_start)) &&
			    rule_matches(rule, rule->anchored ? visit->path + folder->length + 1
			                                      : visit->name))
				return !ignore_files_may_reveal(prover, visit->path);
		obeys_git &= !folder->may_be_top;
	}
	return false;
}
