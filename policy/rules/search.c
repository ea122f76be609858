/*
 * Each starting folder is searched breadth-first, for all patterns at once. Of a folder's names,
 * only its subfolders and the candidates are kept, and those are remembered until it changes.
 *
 * A dependency folder is known by its name alone. The folders above a mask can't be renamed, so no
 * command can carry a secret into one. It could put a link to one in a folder's place, and wait for
 * a secret to be written there, so the project's links to folders are followed.
 */
#include "base/version.h"
#include "policy/rules/search_state.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

void search_give_up(struct search *search, const char *folder, const char *why)
{
	if (!search->result.problem)
		search->result.problem = arena_printf(
			search->arena, "the search for secrets can't finish in %.200s: %s", folder,
			why);
}

static size_t own_findings(const struct search *search)
{
	return search->result.findings.count - search->nearby_findings;
}

static bool is_past_limit(struct search *search)
{
	const struct {
		size_t count, limit;
		const char *what;
	} limits[] = {
		{search->folders, SEARCH_FOLDER_LIMIT, "folders"},
		{search->result.names_read, SEARCH_NAME_LIMIT, "names"},
		{own_findings(search), SEARCH_FINDING_LIMIT, "names that may need a wall"},
	};

	for (size_t i = 0; i < COUNT_OF(limits); i++)
		if (limits[i].count > limits[i].limit) {
			search_give_up(search, search->memory.root,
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
	if (search->area == AREA_NEARBY)
		return;
	if (error == EACCES || error == EPERM)
		note_closed(search, folder);
	else if (error != ENOENT && error != ENOTDIR && error != ELOOP)
		search_give_up(search, folder, strerror(error));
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
	unsigned tags = type == DT_DIR ? TAG_FOLDER : type == DT_LNK ? TAG_LINK : 0;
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
		search->nearby_names += search->area == AREA_NEARBY;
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
	const char *below = folder + strlen(search->memory.root);
	struct folder_stamp stamp;

	below += *below == '/';
	const bool stamped =
		search->start >= 0 &&
		search_memory_look(search->start, *below ? below : ".", folder, &stamp);
	/* What is mounted beside the project may be a slow or dead network share. */
	if (search->area == AREA_NEARBY) {
		if (!stamped || (*below && stamp.device != search->device))
			return NULL;
		search->device = stamp.device;
	}
	const struct folder_record *record =
		stamped ? search_memory_get(&search->memory, &stamp) : NULL;
	if (record || (search->area == AREA_NEARBY && search->nearby_names >= NEARBY_NAMES))
		return record;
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
	                    parent->in_dependency || search_is_dependency_folder(name),
	                    parent->area};

	if (!parent->path[1] && search_is_kernel_folder(stop.path))
		return;
	for (size_t i = 0; i < search->policy_starts; i++)
		if (search->starts.items[i].reach >= stop.reach &&
		    text_equal(search->starts.items[i].path, stop.path))
			return;
	if (stop.area == AREA_NEARBY) {
		if (!stop.in_dependency && !text_equal(name, ".git") &&
		    search->queue.count < NEARBY_FOLDERS_EACH &&
		    search->nearby_folders < NEARBY_FOLDERS &&
		    !search_is_no_project(search, stop.path)) {
			VECTOR_PUSH(search->arena, search->queue, stop);
			search->nearby_folders++;
		}
		return;
	}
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
	if (tags & ~(unsigned)(TAG_FOLDER | TAG_LINK) &&
	    strlen(stop->path) + 1 + strlen(name) >= PATH_MAX)
		search_give_up(search, stop->path, strerror(ENAMETOOLONG));
	for (enum finding_kind kind = 0; kind < COUNT_OF(tag_of); kind++)
		if (tags & tag_of[kind] && own_findings(search) <= SEARCH_FINDING_LIMIT)
			VECTOR_PUSH(search->arena, search->result.findings,
			            (struct finding){kind, stop->path, name, tags & TAG_FOLDER,
			                             stop->in_dependency, stop->area});
	if (tags & TAG_FOLDER)
		queue_folder(search, stop, name);
	else if (tags & TAG_LINK && stop->reach >= REACH_PROJECT && !stop->in_dependency &&
	         (stop->area == AREA_LINKED ||
	          path_is_within(stop->path, search->request->roots->workspace)))
		search_start_at_link(search, path_join(search->arena, stop->path, name));
}

static const char *next_name(const struct folder_record *record, const char *name)
{
	name = name ? name + strlen(name) + 1 : record->names;
	return name < record->names + record->size && *name ? name : NULL;
}

/* A folder with very many subfolders holds data, and would use up the whole nearby search. */
static void visit_nearby(struct search *search, const struct stop *stop,
                         const struct folder_record *record)
{
	size_t subfolders = 0, findings = 0;

	for (const char *at = NULL; (at = next_name(record, at));)
		subfolders += (*at & TAG_FOLDER) != 0;
	for (const char *at = NULL; (at = next_name(record, at));) {
		if (*at & TAG_FOLDER && subfolders <= NEARBY_SUBFOLDERS)
			queue_folder(search, stop, at + 1);
		/* Dot-names are few, and no crowd of id_1.jpg and its like may push .env out. */
		if ((*at & (TAG_NAME | TAG_FOLDER)) != TAG_NAME ||
		    (at[1] != '.' && ++findings > NEARBY_FINDINGS_EACH) ||
		    search->nearby_findings == NEARBY_FINDINGS)
			continue;
		search->nearby_findings++;
		VECTOR_PUSH(search->arena, search->result.findings,
		            (struct finding){FOUND_NAME, stop->path, at + 1, .area = AREA_NEARBY});
	}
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
	add_line(&text, start->area, "");
	VECTOR_EACH(entry, search->name_filter.list)
		add_line(&text, TAG_NAME, entry->pattern);
	VECTOR_EACH(glob, search->globs) {
		const char *from = path_anchor_folder(glob->pattern.anchor, search->request->roots);
		add_line(&text, glob->pattern.anchor, from ? from : "");
		add_line(&text, glob->tag, glob->pattern.text);
	}
	return sha256(text.bytes, text.length);
}

/* The memory keeps exactly the records whose stamps will show a change. */
static void note_searched(struct search *search, const struct stop *stop,
                          const struct folder_record *record)
{
	const size_t kept = search->memory.kept.count;
	const bool is_kept = record && kept && search->memory.kept.items[kept - 1] == record;

	if (stop->reach >= REACH_PROJECT &&
	    (stop->area == AREA_OWN ||
	     path_is_within(stop->path, search->request->roots->workspace)))
		VECTOR_PUSH(search->arena, search->result.folders,
		            (struct searched_folder){stop->path, is_kept ? &record->stamp : NULL});
}

bool search_folder_has_changed(const struct searched_folder *folder, int top, const char *top_path)
{
	const char *below = folder->path + strlen(top_path);
	struct folder_stamp now;

	below += *below == '/';
	return !folder->stamp ||
	       !search_memory_look(top, *below ? below : ".", folder->path, &now) ||
	       memcmp(&now, folder->stamp, sizeof now) != 0;
}

static void search_from(struct search *search, const struct stop *start)
{
	search->memory = search_memory_open(search->arena, search->request->roots->state,
	                                    start->path, question_for(search, start));
	search->area = start->area;
	search->device = 0;
	if (search->memory.first || start->area == AREA_NEARBY)
		search->start = open(start->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	search->queue.count = 0;
	VECTOR_PUSH(search->arena, search->queue, *start);
	for (size_t next = 0; !is_past_limit(search) && next < search->queue.count; next++) {
		const struct stop stop = search->queue.items[next];
		const struct folder_record *record = record_of(search, stop.path);
		note_searched(search, &stop, record);
		if (record && stop.area == AREA_NEARBY)
			visit_nearby(search, &stop, record);
		else if (record)
			for (const char *at = NULL; (at = next_name(record, at));)
				visit_name(search, &stop, (unsigned char)*at, at + 1);
	}
	close_all(search);
	search_memory_save(&search->memory);
}

struct search_result search_run(struct arena *arena, const struct search_request *request)
{
	struct search *search = ARENA_NEW(arena, struct search);

	*search = (struct search){.arena = arena,
	                          .request = request,
	                          .name_filter = name_filter_with(arena, request->rules),
	                          .names.arena = arena,
	                          .start = -1};
	arena_defer(arena, close_all, search);
	search_add_starts(search);
	for (size_t i = 0; i < search->starts.count; i++) {
		const struct stop start = search->starts.items[i];
		const size_t found_before = search->result.findings.count;
		search_from(search, &start);
		if (start.reach <= REACH_TOP)
			search_start_at_grants(search, found_before);
	}
	return search->result;
}
