/*
 * Each starting folder is searched breadth-first, for all patterns at once. Of a folder's names,
 * only its subfolders and the candidates are kept, and those are remembered until it changes.
 *
 * A dependency folder is known by its name alone. The folders above a mask can't be renamed, so no
 * command can carry a secret into one.
 */
#include "policy/rules/search.h"

#include "base/version.h"
#include "policy/rules/name_filter.h"
#include "policy/rules/places.h"
#include "policy/rules/search_memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const dependency_folders[] = {"node_modules", "site-packages"};
static const char *const kernel_folders[] = {"/proc", "/sys", "/dev"};

/* What is looked for. Each includes the ones before it. */
enum reach {
	REACH_GLOBS,      /* globs that start from a folder */
	REACH_DEPENDENCY, /* globs that may match anywhere */
	REACH_TOP,        /* the built-in names, in this folder alone */
	REACH_PROJECT,    /* and below it, except in dependency folders and .git */
	REACH_WHOLE,
};

/* A kept name starts with one byte of these. */
enum {
	TAG_FOLDER = 1 << 0,
	TAG_NAME = 1 << 1,
	TAG_SOCKET = 1 << 2,
	TAG_DENIAL = 1 << 3,
	TAG_GRANT = 1 << 4,
};

struct stop {
	const char *path;
	enum reach reach;
	bool in_dependency;
};

struct glob {
	struct path_pattern pattern;
	const char *last_name;
	unsigned tag;
};

struct search {
	struct arena *arena;
	const struct search_request *request;
	struct search_result result;
	struct name_filter name_filter;
	VECTOR(struct glob) globs;
	VECTOR(struct stop) starts, queue;
	size_t policy_starts; /* how many of the starts no other search enters */
	size_t folders;
	struct search_memory memory;
	struct buffer names; /* of the folder that is being read */
	DIR *stream;
	int start; /* the starting folder, if it is open: short paths are quicker to look up */
};

static void give_up(struct search *search, const char *folder, const char *why)
{
	if (!search->result.problem)
		search->result.problem = arena_printf(
			search->arena, "the search for secrets can't finish in %.200s: %s", folder,
			why);
}

static bool is_past_limit(struct search *search)
{
	const struct {
		size_t count, limit;
		const char *what;
	} limits[] = {
		{search->folders, SEARCH_FOLDER_LIMIT, "folders"},
		{search->result.names_read, SEARCH_NAME_LIMIT, "names"},
		{search->result.findings.count, SEARCH_FINDING_LIMIT, "names that may need a wall"},
	};

	for (size_t i = 0; i < COUNT_OF(limits); i++)
		if (limits[i].count > limits[i].limit) {
			give_up(search, search->memory.root,
			        arena_printf(search->arena, "there are more than %zu %s",
			                     limits[i].limit, limits[i].what));
			return true;
		}
	return false;
}

static void note_closed(struct search *search, const char *folder)
{
	const struct search_request *request = search->request;
	struct stat status;

	/* It is a folder above that can't be entered. */
	while (lstat(folder, &status) != 0) {
		if (errno != EACCES || !folder[1])
			return;
		folder = path_parent(search->arena, folder);
	}
	if (access_to_read(request->rules, request->roots, folder).outcome == ACCESS_DENIED)
		return;
	const bool own = status.st_uid == getuid();
	const bool can_be_opened =
		(access(folder, X_OK) == 0 || (own && request->may_chmod)) &&
		!text_equal(folder, request->roots->temp) &&
		access_to_write(request->rules, request->roots, folder).outcome == ACCESS_GRANTED;
	if (own || can_be_opened)
		VECTOR_PUSH(search->arena, search->result.closed,
		            (struct closed_folder){folder, can_be_opened});
}

static void note_error(struct search *search, const char *folder, int error)
{
	if (error == EACCES || error == EPERM)
		note_closed(search, folder);
	else if (error != ENOENT && error != ENOTDIR && error != ELOOP)
		give_up(search, folder, strerror(error));
}

static unsigned tags_of(struct search *search, const char *folder, const struct dirent *entry)
{
	const char *name = entry->d_name;
	unsigned char type = entry->d_type;
	struct stat status;

	/* What can't be told is tried as a folder. */
	if (type == DT_UNKNOWN)
		type = fstatat(dirfd(search->stream), name, &status, AT_SYMLINK_NOFOLLOW) == 0
		               ? (unsigned char)IFTODT(status.st_mode)
		               : DT_DIR;
	unsigned tags = type == DT_DIR ? TAG_FOLDER : 0;
	if (type == DT_SOCK)
		tags |= TAG_SOCKET;
	else if (name_filter_passes(&search->name_filter, name))
		tags |= TAG_NAME;
	VECTOR_EACH(glob, search->globs)
		if (!(tags & glob->tag) && path_name_matches(glob->last_name, name, CASE_FOLDED) &&
		    path_pattern_depth(glob->pattern, search->request->roots,
		                       path_join(search->arena, folder, name), CASE_FOLDED) >= 0)
			tags |= glob->tag;
	return tags;
}

static void close_stream(struct search *search)
{
	if (search->stream)
		closedir(search->stream);
	search->stream = NULL;
}

static void close_all(void *data)
{
	struct search *search = data;

	close_stream(search);
	if (search->start >= 0)
		close(search->start);
	search->start = -1;
}

/* Fills search->names. Returns whether it got to the end. */
static bool read_names(struct search *search, const char *folder)
{
	search->names.length = 0;
	for (const struct dirent *entry; (errno = 0, entry = readdir(search->stream));) {
		if (path_name_is_dots(entry->d_name))
			continue;
		if (++search->result.names_read > SEARCH_NAME_LIMIT)
			return false;
		const unsigned tags = tags_of(search, folder, entry);
		if (!tags)
			continue;
		buffer_add_char(&search->names, (char)tags);
		buffer_add(&search->names, entry->d_name, strlen(entry->d_name) + 1);
	}
	const int error = errno;
	if (error)
		note_error(search, folder, error);
	return !error;
}

static const struct folder_record *read_folder(struct search *search, const char *folder)
{
	const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	const size_t names_before = search->result.names_read;
	struct stat status;

	/* The stamp comes before the names, so a change in between shows the next time. */
	if (descriptor < 0 || fstatat(descriptor, ".", &status, 0) != 0 ||
	    !(search->stream = fdopendir(descriptor))) {
		const int error = errno;
		if (descriptor >= 0)
			close(descriptor);
		note_error(search, folder, error);
		return NULL;
	}
	const bool whole = read_names(search, folder);
	const size_t size = (search->names.length + 7) / 8 * 8;
	struct folder_record *record = arena_alloc(search->arena, 1, sizeof *record + size);
	record->stamp = search_memory_stamp(folder, &status);
	record->size = size;
	memcpy(record->names, buffer_text(&search->names), search->names.length);
	if (whole)
		search_memory_put(&search->memory, record, descriptor,
		                  search->result.names_read - names_before);
	close_stream(search);
	return record;
}

static const struct folder_record *record_of(struct search *search, const char *folder)
{
	struct stat status;

	const char *below = folder + strlen(search->memory.root);
	below += *below == '/';
	if (search->start >= 0 &&
	    fstatat(search->start, *below ? below : ".", &status, AT_SYMLINK_NOFOLLOW) == 0) {
		const struct folder_stamp stamp = search_memory_stamp(folder, &status);
		const struct folder_record *record = search_memory_get(&search->memory, &stamp);
		if (record)
			return record;
	}
	return read_folder(search, folder);
}

static bool glob_reaches_below(const struct search *search, const struct stop *stop)
{
	VECTOR_EACH(glob, search->globs)
		if (glob->pattern.anchor == ANCHOR_ANYWHERE
		            ? stop->reach == REACH_DEPENDENCY
		            : path_pattern_reaches_below(glob->pattern, search->request->roots,
		                                         stop->path, CASE_FOLDED))
			return true;
	return false;
}

static void queue_folder(struct search *search, const struct stop *parent, const char *name)
{
	struct stop stop = {path_join(search->arena, parent->path, name), parent->reach,
	                    parent->in_dependency || TEXT_IN(name, dependency_folders)};

	if (!parent->path[1] && TEXT_IN(stop.path, kernel_folders))
		return;
	for (size_t i = 0; i < search->policy_starts; i++)
		if (search->starts.items[i].reach >= stop.reach &&
		    text_equal(search->starts.items[i].path, stop.path))
			return;
	if (stop.reach == REACH_TOP || (stop.reach != REACH_WHOLE && text_equal(name, ".git")))
		stop.reach = REACH_GLOBS;
	else if (stop.reach == REACH_PROJECT && stop.in_dependency)
		stop.reach = REACH_DEPENDENCY;
	if (stop.reach > REACH_TOP || glob_reaches_below(search, &stop)) {
		VECTOR_PUSH(search->arena, search->queue, stop);
		search->folders++;
	}
}

static void visit_name(struct search *search, const struct stop *stop, unsigned tags,
                       const char *name)
{
	static const unsigned tag_of[] = {[FOUND_NAME] = TAG_NAME,
	                                  [FOUND_SOCKET] = TAG_SOCKET,
	                                  [FOUND_DENIAL] = TAG_DENIAL,
	                                  [FOUND_GRANT] = TAG_GRANT};

	if (stop->reach < REACH_TOP)
		tags &= ~(unsigned)(TAG_NAME | TAG_SOCKET);
	/* No wall can be put on a path that no system call takes. */
	if (tags & ~(unsigned)TAG_FOLDER && strlen(stop->path) + 1 + strlen(name) >= PATH_MAX)
		give_up(search, stop->path, strerror(ENAMETOOLONG));
	for (enum finding_kind kind = 0; kind < COUNT_OF(tag_of); kind++)
		if (tags & tag_of[kind] && search->result.findings.count <= SEARCH_FINDING_LIMIT)
			VECTOR_PUSH(search->arena, search->result.findings,
			            (struct finding){kind, stop->path, name, tags & TAG_FOLDER,
			                             stop->in_dependency});
	if (tags & TAG_FOLDER)
		queue_folder(search, stop, name);
}

static void add_line(struct buffer *text, unsigned number, const char *line)
{
	buffer_printf(text, "%u %zu %s\n", number, strlen(line), line);
}

/* A new list of names, or other globs, make another question, which has its own memory. */
static struct digest question_for(const struct search *search, const struct stop *start)
{
	struct buffer text = {.arena = search->arena};

	add_line(&text, SEARCH_MEMORY_VERSION, CMDCHECK_VERSION);
	add_line(&text, start->reach, start->path);
	VECTOR_EACH(entry, search->name_filter.list)
		add_line(&text, TAG_NAME, entry->pattern);
	VECTOR_EACH(glob, search->globs) {
		const char *from = path_anchor_folder(glob->pattern.anchor, search->request->roots);
		add_line(&text, glob->pattern.anchor, from ? from : "");
		add_line(&text, glob->tag, glob->pattern.text);
	}
	return sha256(text.bytes, text.length);
}

static void search_from(struct search *search, const struct stop *start)
{
	search->memory = search_memory_open(search->arena, search->request->roots->state,
	                                    start->path, question_for(search, start));
	if (search->memory.first)
		search->start = open(start->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	search->queue.count = 0;
	VECTOR_PUSH(search->arena, search->queue, *start);
	for (size_t next = 0; !is_past_limit(search) && next < search->queue.count; next++) {
		const struct stop stop = search->queue.items[next];
		const struct folder_record *record = record_of(search, stop.path);
		for (size_t at = 0; record && at < record->size && record->names[at];
		     at += strlen(record->names + at) + 1)
			visit_name(search, &stop, (unsigned char)record->names[at],
			           record->names + at + 1);
	}
	close_all(search);
	search_memory_save(&search->memory);
}

static void start_at(struct search *search, const char *path, enum reach reach)
{
	if (!path)
		return;
	for (size_t i = 0; i < COUNT_OF(kernel_folders); i++)
		if (path_is_within(path, kernel_folders[i]) && !path_is_within(path, "/dev/shm") &&
		    !path_is_within(path, search->request->roots->workspace))
			return;
	if (reach == REACH_PROJECT && search->request->with_dependencies)
		reach = REACH_WHOLE;
	VECTOR_EACH(start, search->starts) {
		if (text_equal(start->path, path)) {
			start->reach = reach > start->reach ? reach : start->reach;
			return;
		}
		/* A search for names follows the globs too. */
		if (reach == REACH_GLOBS && start->reach >= REACH_PROJECT &&
		    path_is_within(path, start->path))
			return;
	}
	VECTOR_PUSH(search->arena, search->starts, (struct stop){path, reach, false});
}

/* Only where no link is on the way: the launcher repeats such a rule for the link's target. */
static void start_at_base(struct search *search, struct path_pattern pattern, enum reach reach)
{
	const char *base = path_pattern_base(search->arena, pattern, search->request->roots);
	char real[PATH_MAX];
	struct stat status;

	if (base && stat(base, &status) == 0 && S_ISDIR(status.st_mode) && realpath(base, real) &&
	    text_equal(real, base))
		start_at(search, base, reach);
}

/* Installed software holds none of the user's secrets, and is large. */
static bool is_software(const struct search *search, const struct path_rule *rule)
{
	const struct search_request *request = search->request;
	const char *base = path_pattern_base(search->arena, rule->pattern, request->roots);

	/* The launcher's own rules, which let toolchains through, come from no file. */
	if (base && !rule->origin.file)
		return !grant_is_covered(&request->rules->grants, (struct grant){GRANT_READ, base});
	for (size_t i = 0; base && i < places_software.count; i++)
		if (path_pattern_depth(places_software.items[i], request->roots, base,
		                       CASE_EXACT) >= 0)
			return true;
	return false;
}

static void add_rules(struct search *search, const path_rules *rules, unsigned tag)
{
	VECTOR_EACH(rule, *rules) {
		struct path_pattern pattern = rule->pattern;
		/* A pattern covers what is below its matches already. */
		while (text_ends_with(pattern.text, "/**"))
			pattern.text = arena_strndup(search->arena, pattern.text,
			                             strlen(pattern.text) - 3);
		if (!path_pattern_is_literal(pattern) && !text_equal(pattern.text, "**"))
			VECTOR_PUSH(search->arena, search->globs,
			            (struct glob){pattern, path_last_name(pattern.text), tag});
		else if (tag == TAG_GRANT && !(rules == &search->request->rules->allow_read &&
		                               is_software(search, rule)))
			start_at_base(search, pattern, REACH_PROJECT);
	}
}

static void add_starts(struct search *search)
{
	const struct search_request *request = search->request;
	const struct filesystem_rules *rules = request->rules;

	start_at(search, request->roots->workspace, REACH_PROJECT);
	add_rules(search, &rules->allow_write, TAG_GRANT);
	add_rules(search, &rules->allow_read, TAG_GRANT);
	add_rules(search, &rules->deny_write, TAG_DENIAL);
	add_rules(search, &rules->deny_read, TAG_DENIAL);
	start_at(search, request->roots->home, REACH_TOP);
	if (rules->shared_temp)
		start_at(search, request->roots->temp, REACH_TOP);
	VECTOR_EACH(glob, search->globs)
		start_at_base(search, glob->pattern, REACH_GLOBS);
	search->policy_starts = search->starts.count;
	VECTOR_EACH(folder, request->whole_folders)
		start_at(search, *folder, REACH_WHOLE);
}

/* What a glob grants is searched like any other granted folder. */
static void start_at_grants(struct search *search, size_t first_finding)
{
	for (size_t i = first_finding; i < search->result.findings.count; i++) {
		const struct finding *found = &search->result.findings.items[i];
		if (found->kind == FOUND_GRANT && found->is_folder &&
		    !path_is_within(found->folder, search->request->roots->workspace))
			start_at(search, path_join(search->arena, found->folder, found->name),
			         REACH_PROJECT);
	}
}

struct search_result search_run(struct arena *arena, const struct search_request *request)
{
	struct search *search = ARENA_NEW(arena, struct search);

	*search = (struct search){.arena = arena,
	                          .request = request,
	                          .name_filter = name_filter_new(arena),
	                          .names.arena = arena,
	                          .start = -1};
	arena_defer(arena, close_all, search);
	add_starts(search);
	for (size_t i = 0; i < search->starts.count; i++) {
		const struct stop start = search->starts.items[i];
		const size_t found_before = search->result.findings.count;
		search_from(search, &start);
		if (start.reach <= REACH_TOP)
			start_at_grants(search, found_before);
	}
	return search->result;
}
