/* Where TMPDIR can't be a mount that ends with the command, it is a folder to be removed. */
#include "runtime/launch.h"

#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

void temp_remove(struct arena *arena, const char *folder)
{
	char *const starts[] = {arena_strdup(arena, folder), NULL};
	FTS *tree = fts_open(starts, FTS_PHYSICAL | FTS_XDEV, NULL);

	if (!tree)
		return;
	for (const FTSENT *entry; (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_D)
			chmod(entry->fts_accpath, S_IRWXU);
		else if (entry->fts_info == FTS_DP)
			rmdir(entry->fts_accpath);
		else
			unlink(entry->fts_accpath);
	}
	fts_close(tree);
}
