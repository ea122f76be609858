/* Reading folders. One listing of a root answers for the many guarded names that aren't in it. */
#include "runtime/plan/plan.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static unsigned char type_of(DIR *folder, const struct dirent *entry)
{
	struct stat status;

	if (entry->d_type != DT_UNKNOWN ||
	    fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
		return entry->d_type;
	return (unsigned char)IFTODT(status.st_mode);
}

struct listing plan_read_folder(struct plan *plan, const char *folder, size_t limit)
{
	struct listing listing = {0};

	VECTOR_EACH(root, plan->listed)
		if (text_equal(root->path, folder) && root->listing.names.count <= limit)
			return root->listing;
	DIR *stream = opendir(folder);
	if (!stream)
		return (struct listing){.error = errno};
	for (const struct dirent *entry; !listing.error && (errno = 0, entry = readdir(stream));) {
		if (path_name_is_dots(entry->d_name))
			continue;
		if (listing.names.count == limit)
			listing.error = EFBIG;
		else
			VECTOR_PUSH(plan->arena, listing.names,
			            (struct listed_name){arena_strdup(plan->arena, entry->d_name),
			                                 type_of(stream, entry)});
	}
	if (!listing.error)
		listing.error = errno;
	closedir(stream);
	return listing;
}

void plan_list(struct plan *plan, const char *folder, unsigned char type,
               void (*found)(struct plan *, const char *, const char *))
{
	const struct listing listing = plan_read_folder(plan, folder, LISTING_LIMIT);

	VECTOR_EACH(name, listing.names)
		if (name->type == type)
			found(plan, folder, name->text);
}

/* The same for spellings that a volume may take for one name; HASH_COUNT if it isn't ASCII. */
static size_t hash_of(const char *name)
{
	size_t hash = 0;

	for (; *name && *name != '/'; name++) {
		if (*name & 0x80)
			return HASH_COUNT;
		hash = hash * 31 + (size_t)(*name | 0x20);
	}
	return hash % HASH_COUNT;
}

void plan_list_root(struct plan *plan, const char *folder)
{
	struct listed_root root = {folder, strlen(folder),
	                           plan_read_folder(plan, folder, LISTING_LIMIT), NULL};

	if (root.listing.error)
		return;
	root.has_hash = ARENA_ARRAY(plan->arena, bool, HASH_COUNT + 1);
	root.has_hash[HASH_COUNT] = true;
	VECTOR_EACH(name, root.listing.names) {
		const size_t hash = hash_of(name->text);
		root.has_hash[hash < HASH_COUNT ? hash
		                                : hash_of(path_folded(plan->arena, name->text))] =
			true;
	}
	VECTOR_PUSH(plan->arena, plan->listed, root);
}

bool plan_knows_absent(const struct plan *plan, const char *folder, const char *path)
{
	const size_t length = strlen(folder);

	VECTOR_EACH(root, plan->listed)
		if (root->path == folder ||
		    (root->length == length && text_equal(root->path, folder)))
			return !root->has_hash[hash_of(path)];
	return false;
}
