/* Finds the repository as git does (gitrepository-layout), and judges where its parts lie. */
#include "analyzer/handlers/git/git.h"
#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* git's own limit. */
enum { MAX_ALTERNATE_DEPTH = 5 };

void git_doubt(const struct git_call *git, const char *path, const char *problem)
{
	call_unproven(git->call, git->span, REASON_GIT_CONFIG, "git obeys %s, which %s",
	              prover_shown_path(git->call->prover, path), problem);
}

void **git_remembered(const struct git_call *git, char what, const char *path)
{
	struct buffer *key = &git->call->prover->key;

	key->length = 0;
	buffer_add_char(key, what);
	buffer_add_text(key, path);
	return table_slot(git->arena, &git->call->prover->git_files, key->bytes, key->length);
}

static unsigned kinds_of(const struct resolution *found)
{
	unsigned kinds = found->problem ? KIND_UNKNOWN : 0;

	VECTOR_EACH(place, found->places)
		kinds |= place->entry.kinds;
	return kinds;
}

unsigned git_kinds_at(const struct git_call *git, const char *path)
{
	const char *cwd = git->call->world->cwd;

	if (!cwd)
		return KIND_UNKNOWN;
	const struct resolution found = resolve_path(&git->call->prover->tree, cwd, path, false);
	return kinds_of(&found);
}

bool git_may_exist(const struct git_call *git, const char *path)
{
	return git_kinds_at(git, path) != KIND_ABSENT;
}

enum git_presence git_look(struct git_call *git, const char *folder, const char *name,
                           struct place *place)
{
	struct prover *prover = git->call->prover;

	if (!prover_step(prover, git->span))
		return GIT_IN_DOUBT;
	if (prover->tree.unseen)
		return GIT_ABSENT;
	const struct resolution found = resolve_path(&prover->tree, folder, name, true);
	if (kinds_of(&found) == KIND_ABSENT)
		return GIT_ABSENT;
	bool altered = found.places.count != 1 || found.places.items[0].entry.altered;
	VECTOR_EACH(link, found.links)
		altered |= tree_entry(&prover->tree, link->path).altered;
	if (found.problem || altered) {
		git_doubt(git, path_clean(git->arena, folder, name),
		          found.problem ? found.problem : "the command itself may change");
		return GIT_IN_DOUBT;
	}
	*place = found.places.items[0];
	return GIT_PRESENT;
}

static const char *problem_reading(const struct git_call *git, const char *path,
                                   struct buffer *content)
{
	struct disk_cache *disk_cache = git->call->prover->tree.disk_cache;
	const struct disk_cache_entry *kept = disk_cache_get(disk_cache, CACHED_TEXT, path);

	if (kept) {
		buffer_add(content, kept->bytes, kept->length);
		return NULL;
	}
	const int error = file_read(path, MAX_FILE, content);
	if (error)
		return error == EFBIG ? "is too large to check" : "can't be read";
	if (strlen(buffer_text(content)) != content->length)
		return "holds a NUL byte";
	disk_cache_put(
		disk_cache, CACHED_TEXT, path,
		(struct disk_cache_entry){.bytes = content->bytes, .length = content->length});
	return NULL;
}

static const char *problem_with_file(const struct git_call *git, const struct place *file,
                                     const char **text)
{
	struct buffer content = {.arena = git->arena};

	if (file->entry.kinds != KIND_FILE)
		return "is not a regular file";
	/* Through its other name, the command could change it unseen. */
	if (file->entry.hard_linked && git->call->prover->tree.revision)
		return "has a second hard link";
	if ((*text = *git_remembered(git, 't', file->path)))
		return NULL;
	const char *problem = problem_reading(git, file->path, &content);
	if (!problem)
		*text = *git_remembered(git, 't', file->path) =
			arena_strdup(git->arena, buffer_text(&content));
	return problem;
}

enum git_presence git_file_text(struct git_call *git, const char *folder, const char *name,
                                struct place *place, const char **text)
{
	const enum git_presence presence = git_look(git, folder, name, place);
	const char *problem = presence == GIT_PRESENT ? problem_with_file(git, place, text) : NULL;

	if (!problem)
		return presence;
	git_doubt(git, path_clean(git->arena, folder, name), problem);
	return GIT_IN_DOUBT;
}

static const char *without_line_ends(struct arena *arena, const char *text)
{
	size_t length = strlen(text);

	while (length && (text[length - 1] == '\n' || text[length - 1] == '\r'))
		length--;
	return arena_strndup(arena, text, length);
}

/* The folder that a file such as commondir names, starting from `folder`. */
static const char *follow_pointer(struct git_call *git, const char *folder, const char *file,
                                  const char *text)
{
	struct place target;
	const enum git_presence presence =
		git_look(git, folder, without_line_ends(git->arena, text), &target);

	if (presence == GIT_PRESENT && target.entry.kinds == KIND_FOLDER && *text)
		return target.path;
	if (presence != GIT_IN_DOUBT)
		git_doubt(git, file, "names no folder");
	return NULL;
}

static enum git_presence find_common_folder(struct git_call *git, struct git_repository *repository)
{
	struct place file;
	const char *text = NULL;
	const enum git_presence presence =
		git_file_text(git, repository->folder, "commondir", &file, &text);

	repository->common = presence == GIT_PRESENT
	                             ? follow_pointer(git, repository->folder, file.path, text)
	                             : repository->folder;
	return presence == GIT_IN_DOUBT || !repository->common ? GIT_IN_DOUBT : GIT_PRESENT;
}

static enum git_presence find_store(struct git_call *git, const char *common, const char *name)
{
	struct place store;
	const enum git_presence presence = git_look(git, common, name, &store);

	if (presence != GIT_PRESENT ||
	    (store.entry.kinds == KIND_FOLDER && access(store.path, X_OK) == 0))
		return presence;
	git_doubt(git, store.path, "is no folder that it can enter");
	return GIT_IN_DOUBT;
}

static enum git_presence read_head(struct git_call *git, struct git_repository *repository)
{
	static const char branches[] = "ref: refs/heads/";
	struct place file;
	const char *text = NULL;

	if (git_file_text(git, repository->folder, "HEAD", &file, &text) != GIT_PRESENT)
		return GIT_IN_DOUBT;
	text = without_line_ends(git->arena, text);
	const size_t digits = strspn(text, "0123456789abcdef");
	if (text_starts_with(text, branches))
		repository->branch = text + strlen(branches);
	if (text_starts_with(text, "ref: refs/") ||
	    (!text[digits] && (digits == 40 || digits == 64)))
		return GIT_PRESENT;
	git_doubt(git, file.path, "is damaged");
	return GIT_IN_DOUBT;
}

/* Whether git takes the folder for a repository. It must be exact: if not, git looks further up. */
static enum git_presence recognise(struct git_call *git, struct git_repository *repository)
{
	const char *head = path_join(git->arena, repository->folder, "HEAD");
	const unsigned kinds = tree_entry(&git->call->prover->tree, head).kinds;

	if (kinds == KIND_ABSENT)
		return GIT_ABSENT;
	enum git_presence presence = find_common_folder(git, repository);
	if (presence == GIT_PRESENT)
		presence = find_store(git, repository->common, "objects");
	if (presence == GIT_PRESENT)
		presence = find_store(git, repository->common, "refs");
	if (presence != GIT_PRESENT)
		return presence;
	if (!(kinds & KIND_LINK))
		return read_head(git, repository);
	git_doubt(git, head, "is a link");
	return GIT_IN_DOUBT;
}

/* Through top/.git: a folder, or a file that names one. */
static enum git_presence locate(struct git_call *git, const char *top,
                                struct git_repository *repository)
{
	static const char lead[] = "gitdir: ";
	struct place marker;
	const char *text = NULL;
	const enum git_presence presence = git_look(git, top, ".git", &marker);

	if (presence != GIT_PRESENT)
		return presence;
	*repository = (struct git_repository){.top = top, .folder = marker.path};
	if (marker.entry.kinds == KIND_FOLDER)
		return recognise(git, repository);
	if (git_file_text(git, top, ".git", &marker, &text) != GIT_PRESENT)
		return GIT_IN_DOUBT;
	repository->folder = follow_pointer(
		git, top, marker.path, text_starts_with(text, lead) ? text + strlen(lead) : "");
	const enum git_presence found =
		repository->folder ? recognise(git, repository) : GIT_IN_DOUBT;
	if (found == GIT_ABSENT)
		git_doubt(git, marker.path, "names no repository");
	return found == GIT_PRESENT ? GIT_PRESENT : GIT_IN_DOUBT;
}

static bool reach(const struct git_call *git, const char *folder, bool own)
{
	static const struct entry entry = {.kinds = KIND_FOLDER};
	struct prover *prover = git->call->prover;
	struct access access = path_access_of(prover, folder, &entry, EFFECT_READ);
	const struct touch touch = {.call = git->call,
	                            .written = folder,
	                            .span = git->span,
	                            .kind = EFFECT_READ,
	                            .flags = TOUCH_RECURSIVE};

	if (own && access.outcome == ACCESS_OUTSIDE)
		access = (struct access){.outcome = ACCESS_GRANTED};
	if (access.outcome == ACCESS_GRANTED)
		prover_effect(prover, (struct effect){EFFECT_READ, folder, true, git->span, access,
		                                      .by = git->call->invocation});
	else
		touch_refuse(&touch, folder, access,
		             arena_printf(git->arena, "git uses %s, which is %s",
		                          prover_shown_path(prover, folder),
		                          path_access_text(prover, access, folder)));
	return access.outcome == ACCESS_GRANTED;
}

bool git_reach(const struct git_call *git, const char *folder)
{
	return reach(git, folder, false);
}

/* The workspace's .git is protected, so wherever it leads, a person chose that. */
static bool is_own(struct git_call *git, const struct git_repository *repository,
                   const char *folder)
{
	const struct proof_request *request = git->call->request;
	const char *workspace = request->roots->workspace;
	struct git_repository own = *repository;

	if (!workspace)
		return false;
	if (path_is_within(folder, path_join(git->arena, workspace, ".git")))
		return true;
	if ((!own.top || !text_equal(own.top, workspace)) &&
	    locate(git, workspace, &own) != GIT_PRESENT)
		return false;
	return (path_is_within(folder, own.common) || text_equal(folder, own.folder)) &&
	       access_to_write(&request->policy->sandbox.filesystem, request->roots, folder)
	                       .outcome != ACCESS_GRANTED;
}

/* git quotes what it can't parse, so a link among a stranger's files could show any file. */
static void judge_store(struct git_call *git, const char *folder, bool own)
{
	static const char *const opaque[] = {"??", "lfs", "modules", "hooks"};
	const struct argument path = argument_from(folder, git->span);
	struct walk_filter filter = {0};

	if (!reach(git, folder, own) || own)
		return;
	for (size_t i = 0; i < COUNT_OF(opaque); i++)
		VECTOR_PUSH(git->arena, filter.skip_folders, opaque[i]);
	call_walk(git->call, &path, EFFECT_READ, TOUCH_RECURSIVE | TOUCH_FOLLOW_BELOW, &filter);
}

static void judge_alternates(struct git_call *git, const char *objects, unsigned depth)
{
	struct place file, other;
	const char *text = NULL;

	if (git_file_text(git, objects, "info/alternates", &file, &text) != GIT_PRESENT)
		return;
	const string_list lines = words_split(git->arena, text, "\n");
	VECTOR_EACH(line, lines) {
		if (**line == '"' || depth > MAX_ALTERNATE_DEPTH) {
			git_doubt(git, file.path,
			          "names other objects in a way that isn't followed");
			return;
		}
		if (**line == '#' || git_look(git, objects, *line, &other) != GIT_PRESENT)
			continue;
		judge_store(git, other.path, false);
		judge_alternates(git, other.path, depth + 1);
	}
}

static struct git_repository *judged(struct git_call *git, const struct git_repository *found)
{
	struct git_repository *repository = ARENA_NEW(git->arena, struct git_repository);
	struct place objects;

	*repository = *found;
	repository->hash = GIT_HASH_SHA1;
	repository->own = is_own(git, found, found->common);
	judge_store(git, found->common, repository->own);
	if (!path_is_within(found->folder, found->common)) {
		const bool own = is_own(git, found, found->folder);
		judge_store(git, found->folder, own);
		repository->own &= own;
	}
	if (git_look(git, found->common, "objects", &objects) == GIT_PRESENT)
		judge_alternates(git, objects.path, 0);
	return repository;
}

struct git_repository *git_open(struct git_call *git, const char *top)
{
	struct git_repository found;

	return locate(git, top, &found) == GIT_PRESENT ? judged(git, &found) : NULL;
}

/* Without the disk, git is taken to find a repository whose settings may start anything. */
static struct git_repository *assumed(struct git_call *git, const char *folder)
{
	const char *workspace = git->call->request->roots->workspace;
	struct git_repository *repository = ARENA_NEW(git->arena, struct git_repository);

	repository->top = path_is_within(folder, workspace) ? workspace : folder;
	repository->folder = repository->common = path_join(git->arena, repository->top, ".git");
	repository->unusual = git->call->prover->proof->guessed = true;
	git_reach(git, repository->common);
	return repository;
}

struct git_repository *git_discover(struct git_call *git)
{
	const char *folder = git->call->world->cwd;

	if (!folder || tree_is_moved(&git->call->prover->tree, folder)) {
		call_unproven(
			git->call, git->span, REASON_VALUE,
			"the folder that git starts in isn't known, so nor is its repository");
		return NULL;
	}
	if (git->call->prover->tree.unseen)
		return assumed(git, folder);
	for (;; folder = path_parent(git->arena, folder)) {
		struct git_repository found;
		enum git_presence presence = locate(git, folder, &found);
		if (presence == GIT_ABSENT) {
			found = (struct git_repository){.folder = folder};
			presence = recognise(git, &found);
		}
		if (presence == GIT_PRESENT)
			return judged(git, &found);
		if (presence == GIT_IN_DOUBT || !folder[1])
			return NULL;
	}
}

static bool is_users(const char *path, struct stat *status)
{
	return lstat(path, status) == 0 && status->st_uid == geteuid();
}

static bool is_unset(const struct git_call *git, const char *variable)
{
	const char *text = NULL;

	return call_variable(git->call, variable, &text) && !text;
}

/* git passes over a repository that is another user's, or beyond a mount point or a ceiling. */
bool git_surely_finds_repository(const struct git_call *git)
{
	const struct git_repository *repository = git->repository;
	struct stat top, other;

	if (!repository || !repository->top || repository->unusual ||
	    !is_unset(git, "GIT_CEILING_DIRECTORIES") || !is_unset(git, "GIT_DIR") ||
	    !is_users(repository->top, &top) || !is_users(repository->folder, &other) ||
	    !is_users(path_join(git->arena, repository->top, ".git"), &other))
		return false;
	for (const char *folder = git->call->world->cwd; !text_equal(folder, repository->top);
	     folder = path_parent(git->arena, folder))
		if (lstat(folder, &other) == 0 && other.st_dev != top.st_dev)
			return false;
	return true;
}
