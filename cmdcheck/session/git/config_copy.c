#include "cmdcheck/session/git/config_copy.h"

#include "analyzer/catalogue/tables.h"
#include "analyzer/decision/child.h"
#include "analyzer/decision/git/protected.h"
#include "analyzer/handlers/git/keys.h"
#include "base/file.h"
#include "base/remove_tree.h"
#include "cmdcheck/session/audit/audit.h"
#include "policy/rules/git_layout.h"
#include "policy/rules/places.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define COPY_PREFIX "config.sandbox-"

enum { CONFIG_LIMIT = 1 << 20, MOST_KEYS = 500, GIT_SECONDS = 5, STALE_SECONDS = 7 * 24 * 60 * 60 };

struct config_copy {
	struct arena *arena;
	const struct checker *checker;
	const char *real, *path, *text;
};

/* All values of one key, before and after the command. */
struct config_key {
	const char *name;
	const struct git_setting *setting;
	string_list values[2];
};

typedef VECTOR(struct config_key *) key_list;

const char *config_copy_name(struct arena *arena)
{
	const char *id = audit_new_id(arena);

	return id ? arena_printf(arena, COPY_PREFIX "%s", id) : NULL;
}

/* NULL unless it is a regular file with no link on its path. */
static const char *read_plain_file(struct arena *arena, const char *path)
{
	struct buffer text = {.arena = arena};

	return text_equal(roots_resolve(arena, path), path) &&
	                       file_read(path, CONFIG_LIMIT, &text) == 0
	               ? buffer_text(&text)
	               : NULL;
}

/* Copies stay behind if their wrapper is killed, or a background process still reads them. */
void config_copy_remove(struct arena *arena, const struct checker *checker, const char *name)
{
	const char *store = path_join(arena, checker->roots.state, TICKET_STORE);
	DIR *listing = opendir(store);
	struct stat status;

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (text_starts_with(entry->d_name, COPY_PREFIX) &&
		    fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    (text_equal(entry->d_name, name) ||
		     time(NULL) - status.st_mtime > STALE_SECONDS))
			remove_tree(arena, path_join(arena, store, entry->d_name));
	closedir(listing);
}

struct config_copy *config_copy_make(struct arena *arena, const struct checker *checker,
                                     const struct answer *answer, const char *common,
                                     const char *name)
{
	struct config_copy *copy = ARENA_NEW(arena, struct config_copy);
	const char *folder = git_config_copy_folder(
		arena, roots_resolve(arena, checker->roots.state), name, common);

	*copy = (struct config_copy){arena, checker, path_join(arena, common, "config"),
	                             .path = path_join(arena, folder, "config")};
	if (grant_is_covered(&answer->profile.grants, (struct grant){GRANT_WRITE, copy->real}) ||
	    grant_is_covered(&answer->profile.grants, (struct grant){GRANT_WRITE, common}) ||
	    access_to_read(&checker->policy->sandbox.filesystem, &checker->roots, copy->real)
	                    .outcome > ACCESS_OUTSIDE ||
	    !git_is_opened_for_commits(arena, checker, common) ||
	    !(copy->text = read_plain_file(arena, copy->real)))
		return NULL;
	if (file_make_folders(folder, 0700) != 0)
		return NULL;
	const int file = open(copy->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (file < 0)
		return NULL;
	const int error = file_write_all(file, copy->text, strlen(copy->text));
	close(file);
	if (error)
		unlink(copy->path);
	return error ? NULL : copy;
}

static bool add_keys(struct arena *arena, const char *text, int side, struct table *index,
                     key_list *keys)
{
	git_settings settings = {0};
	struct syntax_error error;

	if (!text || !git_config_parse(arena, text, &settings, &error))
		return false;
	VECTOR_EACH(setting, settings) {
		const char *name = arena_printf(arena, "%s.%s%s%s", setting->section,
		                                setting->subsection ? setting->subsection : "",
		                                setting->subsection ? "." : "", setting->key);
		void **slot = table_slot(arena, index, name, strlen(name));
		if (!*slot) {
			*slot = ARENA_NEW(arena, struct config_key);
			*(struct config_key *)*slot = (struct config_key){name, .setting = setting};
			VECTOR_PUSH(arena, *keys, *slot);
		}
		VECTOR_PUSH(arena, ((struct config_key *)*slot)->values[side],
		            setting->value ? setting->value : "true");
	}
	return true;
}

static bool has_changed(const struct config_key *key)
{
	bool changed = key->values[0].count != key->values[1].count;

	for (size_t i = 0; !changed && i < key->values[0].count; i++)
		changed = !text_equal(key->values[0].items[i], key->values[1].items[i]);
	return changed;
}

/* An address in place of a remote's name would choose where the next push goes. */
static bool names_a_remote(const key_list *keys, const char *value)
{
	VECTOR_EACH(key, *keys)
		if (text_equal((*key)->setting->section, "remote") && (*key)->setting->subsection &&
		    (*key)->values[0].count && text_equal((*key)->setting->subsection, value))
			return true;
	return text_equal(value, ".");
}

/* What git and Git LFS note down by themselves in the course of other work. */
static bool is_harmless(const key_list *keys, const struct config_key *key)
{
	const struct git_setting *setting = key->setting;

	if (text_equal(setting->section, "lfs"))
		return words_contain("repositoryformatversion access locksverify", setting->key);
	if (!text_equal(setting->section, "branch") || !setting->subsection)
		return false;
	VECTOR_EACH(value, key->values[1])
		if (git_key_of(setting)->kind != KEY_HARMLESS ||
		    (words_contain("remote pushremote", setting->key) &&
		     !names_a_remote(keys, *value)))
			return false;
	return true;
}

/* git does the writing, so that its lock is honoured and the rest of the file stays as it is. */
static bool run_git_config(const struct config_copy *copy, const char *action, const char *name,
                           const char *value)
{
	enum { NO_SUCH_KEY = 5 };
	const char *words[] = {child_find_program(copy->arena, copy->checker, "git"),
	                       "-C",
	                       "/",
	                       "config",
	                       "--file",
	                       copy->real,
	                       action,
	                       "--",
	                       name,
	                       value};
	struct buffer output = {.arena = copy->arena};
	const size_t count = COUNT_OF(words) - !value;
	const int status = child_capture((struct child_request){.arguments = {words, count, count},
	                                                        .seconds = GIT_SECONDS,
	                                                        .limit = CONFIG_LIMIT},
	                                 &output);

	return status == 0 || (!value && status == NO_SUCH_KEY);
}

static bool save(const struct config_copy *copy, const struct config_key *key)
{
	const string_list *values = &key->values[1];
	bool saved = read_plain_file(copy->arena, copy->real) &&
	             run_git_config(copy, values->count ? "--replace-all" : "--unset-all",
	                            key->name, values->count ? values->items[0] : NULL);

	for (size_t i = 1; saved && i < values->count; i++)
		saved = run_git_config(copy, "--add", key->name, values->items[i]);
	return saved;
}

bool config_copy_take_back(struct config_copy *copy, struct buffer *output)
{
	struct arena *arena = copy->arena;
	const char *text = read_plain_file(arena, copy->path), *refused = NULL;
	struct table index = {0};
	key_list keys = {0};
	size_t changed = 0;

	if (text && text_equal(text, copy->text))
		return true;
	if (!add_keys(arena, copy->text, 0, &index, &keys) ||
	    !add_keys(arena, text, 1, &index, &keys))
		refused = "a change";
	/* All or nothing: the parts of one change may make no sense alone. */
	VECTOR_EACH(key, keys)
		if (!refused && has_changed(*key) &&
		    (++changed > MOST_KEYS || !is_harmless(&keys, *key)))
			refused = (*key)->name;
	VECTOR_EACH(key, keys)
		if (!refused && has_changed(*key) && !save(copy, *key))
			refused = (*key)->name;
	if (!refused)
		return true;
	const char *line = arena_printf(arena, "cmdcheck: %s was not saved in '%s': %s\n",
	                                text_visible(arena, refused),
	                                text_visible(arena, copy->real), strerror(EROFS));
	fputs(line, stderr);
	buffer_printf(output, "\n%s", line);
	return false;
}
